import tracemalloc

import numpy as np
import pandas as pd
import pytest

from labnoise import InputError, agreement
from tests.labelling.agreement.tables import from_counts, from_ratings

COEFFICIENTS = ("fleiss_kappa", "krippendorff_alpha", "gwet_ac1", "cohen_kappa")


def long(text, *extra):
    """A word per answer: `item,annotator,label`, then the `extra` columns."""
    rows = [row.split(",") for row in text.split()]
    return pd.DataFrame(rows, columns=["item", "annotator", "label", *extra])


def prose(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("scale", ["nominal", "ordinal", "interval", "ratio"])
def test_one_label_throughout_is_undefined_beside_full_raw_agreement(scale):
    result = agreement([[3, 3]] * 20, scale=scale)
    for each in [*(getattr(result, name) for name in COEFFICIENTS), *result.icc.values()]:
        assert each.value is None
        assert "same label" in each.reason
    assert (result.raw_agreement.value, result.disagreement.value) == (1, 0)
    assert "Raw agreement is 100.0%" in prose(result)
    with pytest.raises(TypeError):
        assert not result.fleiss_kappa.value < 0.6


@pytest.mark.parametrize(
    ("ratings", "usable"),
    [([[1, 1], [2, None]], "1 item has"), ([[1, None], [None, 2]], "0 items")],
)
def test_too_few_usable_items_are_counted_in_the_reason(ratings, usable):
    result = agreement(ratings)
    assert all(usable in getattr(result, name).reason for name in COEFFICIENTS)
    assert "get more overlap" in prose(result)


def test_a_gap_is_never_a_category():
    assert agreement([[0, 0, None], [1, None, 1]]).krippendorff_alpha.value == 1


def test_unequal_counts_take_gwets_form():
    result = agreement(from_counts([[3, 0], [0, 2], [1, 1], [1, 0], [0, 1]]))
    assert result.disagreement.value == pytest.approx(1 / 3)
    for each in (result, agreement(from_counts([[3, 0], [0, 2], [1, 1]]))):
        assert each.fleiss_kappa.value == pytest.approx(1 / 3)


def test_skew_is_explained_beside_raw_agreement_and_ac1():
    result = agreement([[0, 0]] * 9 + [[0, 1]])
    assert result.krippendorff_alpha.value == pytest.approx(0)
    assert result.raw_agreement.value == pytest.approx(0.9)
    assert result.gwet_ac1.value == pytest.approx(1 - 0.1 / 0.905)
    assert all(words in prose(result) for words in ("skewed", "90.0%", "AC1 0.89"))


def test_alpha_is_not_clipped_at_zero():
    result = agreement([["a", "b"], ["b", "a"]])
    assert result.krippendorff_alpha.value == pytest.approx(-0.5)


def test_full_agreement_on_few_items_is_not_certainty():
    few, many = (agreement([["a", "a"], ["b", "b"]] * n).fleiss_kappa for n in (5, 500))
    assert few.value == few.high == many.value == 1
    assert few.low < 0.5 < 0.99 < many.low < 1
    assert prose(agreement([["a", "a"], ["b", "b"]] * 2)).startswith("There are too few items")


def test_words_on_an_ordinal_scale_need_their_order():
    words = [["low", "mid"], ["mid", "mid"], ["high", "high"], ["low", "low"], ["mid", "high"]]
    with pytest.raises(InputError, match="order"):
        agreement(words, scale="ordinal")
    ordered = agreement(words, scale="ordinal", order=["low", "mid", "high"])
    numbers = agreement([[1, 2], [2, 2], [3, 3], [1, 1], [2, 3]], scale="ordinal")
    assert ordered.krippendorff_alpha == numbers.krippendorff_alpha
    assert ordered.cohen_kappa == numbers.cohen_kappa


def test_negative_amounts_are_refused_on_a_ratio_scale():
    with pytest.raises(InputError, match="ratio"):
        agreement([[1, -1], [2, 3]], scale="ratio")


@pytest.mark.parametrize("scale", ["ordinal", "interval", "ratio"])
def test_memory_is_linear_when_every_score_is_distinct(scale):
    rng = np.random.default_rng(0)
    answers = from_ratings(rng.uniform(10, 100, (10_000, 1)) + rng.normal(size=(10_000, 3)))
    tracemalloc.start()
    result = agreement(answers, scale=scale)
    str(result)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(answers)
    assert result.krippendorff_alpha.value > 0.95


def test_a_large_offset_costs_no_precision():
    ratings = np.array([[1, 2, 2], [4, 4, 5], [3, 1, 2], [5, 5, 5.0]])
    near, far = (agreement(ratings + offset, scale="interval") for offset in (0, 1e12))
    assert far.krippendorff_alpha.value == pytest.approx(near.krippendorff_alpha.value)
    assert far.icc["icc_2_1"].value == pytest.approx(near.icc["icc_2_1"].value)


def test_more_answers_on_the_same_items_cannot_stand_in_for_more_items():
    ratings = np.array([[0, 0], [1, 1], [0, 1], [0, 0], [1, 1]] * 4)
    kappa = agreement(np.tile(ratings, 50)).fleiss_kappa
    assert kappa.high - kappa.low > 0.25


def test_the_latest_of_a_persons_answers_counts():
    rows = "1,a,cat,2026-01-02 1,a,dog,2026-01-01 1,b,cat,2026-01-01"
    answers = long(rows + " 2,a,dog,2026-01-01 2,b,dog,2026-01-01", "time")
    for ordered in (answers, answers[::-1]):
        assert agreement(ordered).krippendorff_alpha.value == 1


def test_gold_served_again_is_a_new_answer_but_not_new_evidence():
    once = from_ratings([[0, 0], [1, 1], [0, 1], [1, 1], [0, 0]] * 6)
    again = pd.concat([once.assign(batch=week) for week in range(1, 5)])
    first, repeated = agreement(once), agreement(again)
    assert (repeated.n_usable, repeated.n_disputed) == (120, 24)
    assert list(repeated.frame["batch"][:4]) == [1, 2, 3, 4]
    for name in ("disagreement", "fleiss_kappa", "cohen_kappa"):
        a, b = getattr(first, name), getattr(repeated, name)
        assert (a.value, a.low, a.high) == pytest.approx((b.value, b.low, b.high))
    assert repeated.kappa_per_class[0].low == pytest.approx(first.fleiss_kappa.low)


def test_nobody_agrees_with_themselves():
    assert agreement(long("1,a,cat,w1 1,a,cat,w2 2,a,dog,w1 2,a,dog,w2", "batch")).n_usable == 0


def test_kept_repeats_are_votes_and_the_summary_says_so():
    answers = long("1,a,cat 1,a,dog 1,b,cat 2,a,dog 2,b,dog")
    result = agreement(answers, keep_repeats=True)
    assert list(result.frame["votes"]) == ["cat (2), dog (1)", "dog (2)"]
    assert result.cohen_kappa.value is None
    assert "--keep-repeats" in prose(result)


def test_people_who_worked_in_different_batches_are_compared():
    assert agreement(long("1,a,cat,w1 1,b,cat,w2 2,a,dog,w1 2,b,dog,w2", "batch")).n_usable == 2


def test_disputed_items_and_pairs_come_most_disputed_first():
    counts = [[3, 0, 0], [1, 1, 0], [5, 5, 0], [9, 0, 1], [0, 0, 1]]
    result = agreement(from_counts(counts).replace({"label": {0: "cat", 1: "dog", 2: "fox"}}))
    assert list(result.frame["item"]) == [2, 1, 3, 0, 4]
    assert list(result.disputed_items["votes"]) == [
        "cat (5), dog (5)",
        "cat (1), dog (1)",
        "cat (9), fox (1)",
    ]
    assert np.isnan(result.frame["disagreement"].iloc[-1])
    top = result.disputed_pairs.iloc[0]
    assert (top["first"], top["second"], top["items"]) == ("cat", "dog", 2)
    assert top["share"] == pytest.approx((1 + 5 / 9) / (1 + 5 / 9 + 0.2))


def test_on_a_numeric_scale_the_widest_miss_leads():
    items = agreement([[1, 2], [1, 9], [5, 5]], scale="interval").disputed_items
    assert items[["lowest", "highest"]].to_numpy().tolist() == [[1, 9], [1, 2]]


def test_an_item_with_no_votes_stays_in_the_table():
    answers = long("1,a,cat 1,b,dog 2,a,dog 2,b,dog 3,a,cat")
    answers.loc[4, "label"] = None
    assert list(agreement(answers).frame["answers"]) == [2, 2, 0]


def test_row_order_and_annotators_names_change_nothing():
    answers = from_ratings(np.random.default_rng(0).integers(0, 4, (40, 3)))
    shuffled = answers.sample(frac=1, random_state=0)
    renamed = shuffled.assign(annotator=9 - shuffled["annotator"])
    assert str(agreement(shuffled)) == str(agreement(answers))
    first, second = agreement(renamed), agreement(answers)
    assert first.krippendorff_alpha == second.krippendorff_alpha
    pd.testing.assert_frame_equal(first.frame, second.frame)
