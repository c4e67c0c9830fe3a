"""Rows of no class, duplicates whose labels conflict, and who gave the label."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from labnoise import InputError, find, review
from labnoise.cleaning.find.by_annotator import NO_DIFFERENCE, WEIGHED


def clusters(n_rows, apart, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.arange(n_rows) % 3
    points = rng.normal(size=(n_rows, 8)) + apart * np.eye(8)[truth]
    return pd.DataFrame(points).add_prefix("x").assign(y=truth), rng


def test_blank_rows_and_strangers_have_no_class():
    table, rng = clusters(600, 5)
    table.iloc[:3, :8] = np.nan
    table.iloc[3:6, 3:8] = 12 * rng.choice([-1, 1], (3, 5))
    table.iloc[3:6, :3] = 0
    found = find(table, "y")
    assert np.flatnonzero(found.no_class).tolist() == list(range(6))
    assert found.frame["finding"][:6].eq("no class").all()
    assert not found.conflicts.any()
    assert found.frame["suggested"][:6].isna().all()
    assert "remove" in review(table, "y", next=20).verdicts.sheet["suggested"].tolist()


def test_blank_rows_that_are_a_class_are_left_alone():
    table, _ = clusters(300, 5)
    table.loc[table["y"] == 2, table.columns[:8]] = np.nan
    assert not find(table, "y").flagged[table["y"] == 2].any()


@pytest.mark.parametrize("n_rare", [4, 8, 20])
def test_a_rare_class_far_from_the_others_is_no_junk(n_rare):
    table, _ = clusters(900, 5)
    table.iloc[:n_rare, 7] += 15
    table.loc[: n_rare - 1, "y"] = 3
    assert not find(table, "y").no_class[:n_rare].any()


def test_only_duplicates_whose_labels_differ_conflict():
    table, _ = clusters(300, 5)
    copies = table[:3].assign(y=[0, 2, 0])
    conflicts = find(pd.concat([table, copies], ignore_index=True), "y").frame["conflict"].dropna()
    assert sorted(rows.tolist() for rows in conflicts.groupby(conflicts).groups.values()) == [
        [1, 301],
        [2, 302],
    ]


def test_a_review_never_suggests_a_label_that_is_flagged():
    found = find(labelled_by([0.05], seed=0)[0], "y", ignore="who")
    sheet = review(found, next=300, random=0).frame.query("suggested == label")
    assert len(sheet)
    assert not found.flagged[sheet["id"]].any()


def labelled_by(error_rates, seed):
    table, rng = clusters(1_200, 2, seed)
    who = rng.integers(len(error_rates), size=len(table))
    wrong = rng.random(len(table)) < np.array(error_rates)[who]
    table["y"] = (table["y"] + wrong * rng.integers(1, 3, len(table))) % 3
    return table.assign(who=[f"p{person}" for person in who]), wrong


def test_a_careless_annotators_labels_count_for_less():
    table, wrong = labelled_by([0.02] * 5 + [0.55], seed=0)
    weighed, plain = find(table, "y", annotator="who"), find(table, "y", ignore="who")
    precisions = [average_precision_score(wrong, found.score) for found in (weighed, plain)]
    assert precisions[0] > precisions[1] + 0.05
    assert WEIGHED in weighed.notes
    assert weighed.annotators["annotator"][0] == "p5"


@pytest.mark.parametrize("n_people", [6, 1_000])
def test_annotators_who_are_alike_change_no_score(n_people):
    table, _ = labelled_by([0.15] * n_people, seed=1)
    weighed = find(table, "y", annotator="who")
    assert NO_DIFFERENCE in weighed.notes
    assert np.array_equal(weighed.score, find(table, "y", ignore="who").score)


def test_a_simple_rule_refuses_annotators():
    with pytest.raises(InputError, match="Leave out --annotator"):
        find(labelled_by([0.1, 0.1], seed=0)[0], "y", annotator="who", rule="disagree")
