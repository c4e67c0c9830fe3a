"""The review loop on real human mistakes, with a reviewer who gives the true label.

`pytest benchmarks/test_review.py -m "" -s` prints the published figures. The digits are in the lab.
"""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import ComplementNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from labnoise import apply, review

# cleanlab's best classifier of five for each set, and the share of the wrong labels that its
# ranking then finds. `test_cleanlab_finds_what_we_say` measures them.
CLEANLAB = {
    "amazon_isbook": (LogisticRegression(), 0.509),
    "cifar10n_aggregate": (None, 0.792),
    "leaves6": (KNeighborsClassifier(15), 0.857),
    "music_genre": (SVC(probability=True, random_state=0), 0.774),
    "noisy_agnews": (ComplementNB(), 0.592),
    "roman_numerals": (None, 0.417),
    "sentiment_polarity": (ComplementNB(), 0.486),
}
INFERENCE_MUST_HELP = ("leaves6", "cifar10n_aggregate")


def read(folder, name):
    table = pd.read_parquet(folder / "features" / name / "data.parquet")
    return table, table.pop("truth")


@cache
def unreviewed(folder, name):
    """A review with no verdicts, which saves finding again, and the given and true labels by id."""
    table, truth = read(folder, name)
    start = review(table, "label", id="id", probabilities="p" if "p0" in table else None)
    return start, table["label"].set_axis(table["id"]), truth.set_axis(table["id"])


@cache
def run(folder, name, checks, seed):
    """One review in rounds of 10, or of a tenth of `checks`. None checks as many as are wrong."""
    result, given, truth = unreviewed(folder, name)
    n_wrong = int((given != truth).sum())
    checks = checks or n_wrong
    size, verdicts = max(10, checks // 10), None
    for done in range(0, checks, size):
        last = result = review(result, verdicts=verdicts, next=min(size, checks - done), seed=seed)
        verdicts = truth.loc[result.frame["id"].tail(result.n_added)]
    result = review(last, verdicts=verdicts)
    left, remaining, forecast = n_wrong - result.n_found, result.remaining_wrong, last.next_yield
    corrected = apply(result, infer=True).frame["label"].to_numpy()
    gain = left - (corrected != truth.to_numpy()).sum()
    return {
        "found": result.n_found / n_wrong,
        "left": left,
        "covered": remaining.low <= left <= remaining.high,
        "width": remaining.high - remaining.low,
        "forecast_covered": forecast.low <= result.n_found - last.n_found <= forecast.high,
        "gain": gain,
        "worse": gain < 0,
    }


def runs(folder, name, checks, seeds):
    return pd.DataFrame([run(folder, name, checks, seed) for seed in range(seeds)])


def test_it_finds_more_than_cleanlab(real_data, baseline):
    ours = {name: runs(real_data, name, None, 2)["found"].mean() for name in CLEANLAB}
    assert np.mean(list(ours.values())) > np.mean([share for _, share in CLEANLAB.values()])
    for name, share in ours.items():
        # Each choice leads to the next, so a rounding difference can change a few rows.
        baseline.check_value(f"review/found/{name}", share, tolerance=0.04)


def test_the_interval_and_inference_after_60_checks(real_data, baseline):
    by_set = {name: runs(real_data, name, 60, 8) for name in CLEANLAB}
    pooled = pd.concat(by_set).mean()
    assert pooled["covered"] >= 0.93
    assert pooled["worse"] <= 0.05
    for name, results in by_set.items():
        assert results["gain"].mean() >= (name in INFERENCE_MUST_HELP)
        share = (results["gain"] / results["left"]).mean()
        baseline.check_value(f"review/inferred/{name}", share, tolerance=0.08)


@pytest.mark.slow
@pytest.mark.parametrize(("checks", "seeds"), [(60, 60), (None, 15)])
def test_many_runs(real_data, checks, seeds):
    means = pd.DataFrame({name: runs(real_data, name, checks, seeds).mean() for name in CLEANLAB}).T
    print(f"\n{checks=}, {seeds=}\n{means.round(3).to_string()}\n{means.mean().round(3)}")
    assert means["covered"].mean() >= 0.93
    assert means["forecast_covered"].mean() >= 0.93
    assert means["worse"].mean() <= 0.05
    assert (means["gain"] >= 0).all()
    if checks:  # after the longer review, no clear mistake is left to infer on cifar10n_aggregate
        assert (means.loc[list(INFERENCE_MUST_HELP), "gain"] > 0).all()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("name", CLEANLAB)
def test_cleanlab_finds_what_we_say(real_data, name):
    rank = pytest.importorskip("cleanlab.rank")
    (table, truth), (model, share) = read(real_data, name), CLEANLAB[name]
    codes = pd.factorize(table["label"], sort=True)[0]
    features = table["text"] if "text" in table else table.drop(columns=["id", "label"]).to_numpy()
    if model is None:
        probabilities = features
    else:
        words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
        features = (words if "text" in table else StandardScaler()).fit_transform(features)
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        probabilities = cross_val_predict(model, features, codes, cv=folds, method="predict_proba")
    wrong = (table["label"] != truth).to_numpy()
    worst_first = np.argsort(rank.get_label_quality_scores(codes, probabilities), kind="stable")
    assert wrong[worst_first[: wrong.sum()]].mean() == pytest.approx(share, abs=0.003)
