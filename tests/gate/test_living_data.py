"""Rows may come, go and move without failing the gate, and without blinding it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import FunctionTransformer

from labnoise import Dataset, Lab
from tests.gate.churn import checks_of, customers, judge, lab_of, pipeline, record

TABLE = customers()
LIVING = {
    "shuffled": TABLE.sample(frac=1, random_state=1),
    "sorted": TABLE.sort_values("debt"),
    "a new week": pd.concat([TABLE, customers(100, seed=1)]),
    "a rolling window": pd.concat([TABLE[300:], customers(300, seed=1)]),
    "all new": customers(seed=2),
}


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize("change", LIVING)
def test_living_rows_pass_and_the_comparison_is_named(change, ids):
    verdict = judge(lab_of(LIVING[change], ids=ids), record(lab_of(TABLE, ids=ids)))
    assert verdict.passed
    if ids and change in ("shuffled", "sorted"):
        assert (verdict.comparisons, verdict.lines) == ({"tight"}, [])
    else:
        assert verdict.comparisons == {"resampled"}
        assert "allowing for resampling" in verdict.lines[0]


def test_with_ids_a_shuffle_changes_nothing_even_for_a_forest():
    forest = pipeline(classifier=RandomForestClassifier(5))
    before, after = (lab_of(rows, model=forest, ids=True) for rows in (TABLE, LIVING["shuffled"]))
    assert [entry.values for entry in record(after).values()] == [
        entry.values for entry in record(before).values()
    ]


def test_the_same_rows_are_held_tightly_though_a_column_changed():
    verdict = judge(lab_of(TABLE.assign(debt=TABLE["debt"] ** 3)), record(lab_of(TABLE)))
    assert (verdict.passed, verdict.comparisons) == (False, {"tight"})
    assert verdict.lead.startswith("`debt` changed")


def test_sorted_labels_do_not_make_new_rows_the_same_rows():
    def lab(seed):
        labels = np.repeat([0, 1], 200)
        features = np.random.default_rng(seed).normal(size=(400, 3)) + labels[:, None]
        return Lab(Dataset.from_arrays(features, labels), models=["knn15"], rates=[0], seeds=1)

    assert judge(lab(1), record(lab(0))).comparisons == {"resampled"}


def test_a_broken_model_still_fails_on_other_rows():
    blank = pipeline(scale=FunctionTransformer(np.sin))
    verdict = judge(lab_of(LIVING["a new week"], model=blank), record(lab_of(TABLE)))
    assert not verdict.passed
    assert "scale" in verdict.lead


def test_corrected_labels_pass_but_moved_ones_do_not():
    recorded, labels = record(lab_of(TABLE, ids=True)), TABLE["churn"]
    surely = (labels == "no") & (TABLE["tenure"] < 5) & (TABLE["debt"] > 1500)
    assert surely.any()
    assert judge(lab_of(TABLE.assign(churn=labels.mask(surely, "yes")), ids=True), recorded).passed
    late = TABLE.assign(churn=np.r_[labels[:-100], np.roll(labels[-100:], 1)])
    assert judge(lab_of(late, ids=True), recorded).lead.startswith("Labels have moved")


def test_a_drift_that_was_recorded_may_go_on():
    def weeks(start):
        rows = customers(3000)[start : start + 1500]
        rows = rows.assign(debt=rows["debt"] * (1 + rows.index / 1500))
        rows.loc[(rows.index < 200) & (rows["plan"] == "year"), "plan"] = "launch offer"
        return rows[:1100], rows[1100:]

    recorded, (train, test) = record(lab_of(*weeks(0))), weeks(400)
    assert judge(lab_of(train, test), recorded).passed
    verdict = judge(lab_of(train, test.assign(debt=test["debt"] * 1000)), recorded)
    assert verdict.lead.startswith("`debt` is ")


def test_a_test_set_from_an_easier_season_passes():
    rng, day = np.random.default_rng(0), np.arange(6000)
    warmth = np.sin(2 * np.pi * day / 3000)
    table = pd.DataFrame({"warmth": warmth + rng.normal(0, 0.1, 6000), "x": rng.normal(size=6000)})
    table["holiday"] = (day % 1000 < 40) * 1
    table["y"] = rng.logistic(size=6000) < 2 * (warmth + 1) + table["x"] / 2

    def lab(start):
        train, test = table[start : start + 3500], table[start + 3500 : start + 4100]
        dataset = Dataset.from_table(train, "y", test=test)
        return Lab(dataset, models={"m": LogisticRegression()}, rates=[0], seeds=1)

    recorded, later = record(lab(0)), lab(1500)
    (before,), (after,) = (entries.values() for entries in (recorded, record(later)))
    assert before.values["accuracy"] - after.values["accuracy"] > 0.3
    assert judge(later, recorded).passed


def test_a_few_amended_cells_are_allowed_to_move_a_forest_but_many_are_not():
    def lab(every):
        debt = TABLE["debt"].mask(TABLE.index % every == 1, TABLE["debt"] * 1.01)
        return lab_of(TABLE.assign(debt=debt), model=pipeline(classifier=RandomForestClassifier(5)))

    recorded = record(lab(1))
    verdict = judge(lab(200), recorded)
    assert (verdict.passed, verdict.comparisons) == (True, {"refitted"})
    assert judge(lab(4), recorded).comparisons == {"tight"}


def test_two_corrections_that_cancel_out_pass():
    labels = TABLE["churn"].copy()
    labels.loc[[(labels == "yes").idxmax(), (labels == "no").idxmax()]] = ["no", "yes"]
    assert judge(
        lab_of(TABLE.assign(churn=labels), ids=True), record(lab_of(TABLE, ids=True))
    ).passed


def test_another_precision_is_allowed_to_send_a_network_another_way():
    features, labels = make_blobs(300, 4, centers=2, cluster_std=6, random_state=0)

    def lab(dtype):
        dataset = Dataset.from_arrays(features.astype(dtype), labels)
        return Lab(dataset, models={"m": MLPClassifier(4, max_iter=20)}, rates=[0.2], seeds=2)

    verdict = judge(lab(np.float32), record(lab(float)))
    assert (verdict.passed, verdict.comparisons) == (True, {"refitted"})


def test_scores_under_other_lookalike_pairs_are_not_compared():
    def lab(centres):
        rng, labels = np.random.default_rng(len(centres) + centres[1]), np.arange(400) % 4
        labels = rng.permutation(labels)
        features = np.array(centres)[labels, None] + rng.normal(size=(400, 2))
        return Lab(Dataset.from_arrays(features, labels), models=["knn1"], rates=[0.2], seeds=1)

    verdict = judge(lab([0, 9, 1, 10]), record(lab([0, 1, 9, 10])))
    assert verdict.comparisons == {"resampled", "other pairs"}


@pytest.mark.parametrize("metric", ["accuracy", "neg_log_loss"])
def test_the_allowance_for_resampling_is_about_four_standard_errors(metric):
    """Between fresh samples, scores should spread by at most a quarter of their tolerance."""

    def lab(seed):
        rng = np.random.default_rng(seed)
        features = rng.normal(size=(600, 3))
        dataset = Dataset.from_arrays(features, rng.logistic(size=600) < features.sum(axis=1))
        return Lab(dataset, models={"m": LogisticRegression()}, rates=[0], seeds=1, metric=metric)

    moves = []
    for seed in range(0, 60, 2):
        recorded = record(lab(seed))
        (check,) = checks_of(lab(seed + 1), recorded)
        move = check.entry.values[metric] - recorded[check.name].values[metric]
        moves.append(move / check.tolerances[metric])
    assert 0.1 < np.std(moves) < 0.25
    assert np.max(np.abs(moves)) < 1
