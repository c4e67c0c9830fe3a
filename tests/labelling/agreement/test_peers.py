"""Random tables give the same figures as statsmodels, krippendorff and scikit-learn."""

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import f_oneway
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa

from labnoise import agreement
from labnoise.data.tables.coded import code_ids
from labnoise.labelling.agreement.distances import Relative
from labnoise.labelling.agreement.kappa import grouped_agreement
from labnoise.labelling.label_counts import count_labels
from tests.labelling.agreement.tables import from_ratings

seeded = settings(max_examples=50, derandomize=True, deadline=None, database=None)
GRADES = [0.0, 1.0, 2.0, 3.0, 4.0]
UNEVEN = [0.0, 0.25, 1.0, 3.0, 40.0, np.nan]


def tables(cells, most_people=5):
    shapes = st.tuples(st.integers(2, 12), st.integers(2, most_people))
    return arrays(float, shapes, elements=st.sampled_from(cells), fill=st.nothing())


def comparable(ratings):
    usable = ratings[np.isfinite(ratings).sum(axis=1) > 1]
    return len(usable) > 1 and np.nanmin(usable) < np.nanmax(usable)


def close(value):
    return pytest.approx(value, abs=1e-8)


@seeded
@given(tables(GRADES))
def test_fleiss_kappa_overall_and_per_class(ratings):
    assume(comparable(ratings))
    result = agreement(from_ratings(ratings))
    assert result.fleiss_kappa.value == close(fleiss_kappa(aggregate_raters(ratings)[0]))
    for label, kappa in result.kappa_per_class.items():
        assert kappa.value == close(fleiss_kappa(aggregate_raters(ratings == label)[0]))


@pytest.mark.parametrize("scale", ["nominal", "ordinal", "interval", "ratio"])
@seeded
@given(tables(UNEVEN))
def test_alpha_with_gaps(scale, ratings):
    assume(comparable(ratings))
    result = agreement(from_ratings(ratings), scale=scale)
    peer = krippendorff.alpha(ratings.T, level_of_measurement=scale)
    assert result.krippendorff_alpha.value == close(peer)
    every = [result.krippendorff_alpha, result.fleiss_kappa, result.gwet_ac1, result.raw_agreement]
    for each in [*every, *result.icc.values(), *result.cohen_kappas.values()]:
        assert each.reason or each.low - 1e-9 <= each.value <= each.high + 1e-9 <= 1 + 2e-9
    assert "nan" not in str(result)


@seeded
@given(tables([*GRADES, np.nan], most_people=2))
def test_cohen_kappa(ratings):
    assume(comparable(ratings))
    kappas = agreement(from_ratings(ratings), scale="ordinal").cohen_kappas
    labels = np.unique(ratings[np.isfinite(ratings)])
    first, second = ratings[np.isfinite(ratings).all(axis=1)].T
    for name, weights in (("unweighted", None), ("linear", "linear"), ("quadratic", "quadratic")):
        peer = cohen_kappa_score(first, second, labels=labels, weights=weights)
        assert kappas[name].value == close(peer)


def test_cohen_interval_meets_statsmodels_on_a_large_sample():
    counts = 100 * np.array([[88, 14, 18], [10, 40, 10], [2, 6, 12]])
    ratings = np.repeat(list(np.ndindex(3, 3)), counts.ravel(), axis=0)
    kappas = agreement(from_ratings(ratings), scale="ordinal").cohen_kappas
    for name, weights in (("unweighted", None), ("linear", "linear"), ("quadratic", "quadratic")):
        peer = cohens_kappa(counts, wt=weights)
        bounds = (peer.kappa_low, peer.kappa_upp)
        assert (kappas[name].low, kappas[name].high) == pytest.approx(bounds, abs=2e-4)


def test_one_way_icc_with_gaps_follows_from_scipys_f():
    groups = [[1, 2, 4], [5, 6], [2, 2, 3, 9], [8, 7]]
    f, size = f_oneway(*groups).statistic, (11 - 33 / 11) / 3
    icc = agreement(from_ratings(groups), scale="interval").icc
    assert icc["icc_1_1"].value == close((f - 1) / (f + size - 1))
    assert icc["icc_1_k"].value == close(1 - 1 / f)
    assert "every item" in icc["icc_2_1"].reason


@settings(seeded, max_examples=15)
@given(tables(UNEVEN))
def test_a_class_is_judged_as_if_the_others_were_merged(ratings):
    assume(comparable(ratings))
    answers = from_ratings(ratings)
    for label, kappa in agreement(answers).kappa_per_class.items():
        merged = agreement(answers.assign(label=answers["label"] == label)).fleiss_kappa
        assert (kappa.value, kappa.low, kappa.high) == pytest.approx(
            (merged.value, merged.low, merged.high), abs=1e-6
        )


def test_each_batch_is_judged_as_if_alone():
    rng = np.random.default_rng(0)
    answers = from_ratings(np.where(rng.random((90, 4)) < 0.3, None, rng.integers(0, 3, (90, 4))))
    item, label = answers["item"].to_numpy(), answers["label"].to_numpy()
    *batches, empty = grouped_agreement(
        count_labels(code_ids(item), code_ids(label)), np.arange(90) // 30, 4
    )
    for code, batch in enumerate(batches):
        alone = agreement(answers[item // 30 == code])
        assert batch.disagreement == alone.disagreement
        assert (batch.kappa.value, batch.kappa.low, batch.kappa.high) == close(
            (alone.fleiss_kappa.value, alone.fleiss_kappa.low, alone.fleiss_kappa.high)
        )
    assert empty.kappa.value is None
    assert empty.disagreement.value is None


@pytest.mark.parametrize("values", [np.append(0, np.logspace(-9, 12, 60)), 1e6 + np.arange(50.0)])
def test_ratio_distances_equal_the_sum_over_every_pair(values):
    shares, codes = np.random.default_rng(0).dirichlet(np.ones(len(values))), np.arange(len(values))
    plain = Relative(values).between(codes[:, None], codes) @ shares
    assert Relative(values).to_random(shares) == pytest.approx(plain, rel=1e-8, abs=0)
