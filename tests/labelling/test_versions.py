"""Answers that are given again, under rules and gold that change."""

import pandas as pd
import pytest

from labnoise import InputError, annotators, consensus, monitor, plan, timing
from tests.support.answers import annotator_names, items, tasks

V1 = items("g", 80)
V2 = V1.assign(label=V1["label"].replace("fox", "dog"))
TEAM = pd.DataFrame({"annotator": annotator_names(3)})
BOTH = pd.concat([V1.assign(instructions="v1"), V2.assign(instructions="v2")], ignore_index=True)
ANSWERS = BOTH.merge(TEAM, how="cross")


def rows(*cells):
    return pd.DataFrame(cells, columns=["item", "annotator", "label", "batch"])


def test_answers_under_newer_instructions_win_even_if_fewer():
    answers = ANSWERS[(ANSWERS["instructions"] == "v1") | (ANSWERS["annotator"] == "a1")]
    labels = consensus(answers).frame.set_index("item")
    assert labels["label"][V2["item"]].tolist() == V2["label"].tolist()
    assert set(labels["answers"]) == {1}


def test_versions_with_no_order_get_a_question():
    answers = ANSWERS.replace({"instructions": {"v1": "short", "v2": "long"}})
    with pytest.raises(InputError, match="versions of the instructions"):
        consensus(answers)
    assert "fox" not in set(consensus(answers, batch_order="short,long").frame["label"])


@pytest.mark.parametrize("method", ["auto", "majority", "dawid-skene"])
def test_a_person_has_one_vote_and_it_is_their_latest(method):
    same = rows(("x", "ann", "a", 1), ("x", "bob", "b", 1), ("x", "ann", "a", 2))
    assert consensus(same, method=method).frame[["tied", "answers"]].values.tolist() == [[True, 2]]
    changed = rows(("x", "ann", "a", 1), ("x", "bob", "b", 1), ("x", "ann", "b", 2))
    assert consensus(changed, method=method).frame["votes"].tolist() == [2]
    assert consensus(changed, method=method, keep_repeats=True).frame["answers"].tolist() == [3]


@pytest.mark.parametrize(
    "gold",
    [BOTH, BOTH.drop_duplicates(["item", "label"]), BOTH.replace({"instructions": {"v1": None}})],
)
def test_each_version_is_marked_against_its_own_gold(gold):
    result = monitor(ANSWERS, gold=gold, config=False)
    assert [pilot.accuracy.value for pilot in result.pilots] == [1, 1]
    assert not result.doubtful_gold
    assert annotators(ANSWERS, gold=gold).frame["accuracy"].tolist() == [1, 1, 1]
    assert timing(ANSWERS.assign(seconds=5), gold=gold).frame["accuracy"].tolist() == [1, 1, 1]
    assert "fox" not in set(consensus(ANSWERS, gold=gold).frame["label"])


def test_without_gold_nobody_is_marked_against_another_versions_answers():
    assert annotators(ANSWERS).frame["accuracy"].tolist() == [1, 1, 1]


def test_gold_by_version_needs_versions_beside_it():
    with pytest.raises(InputError, match="column 'instructions' of both"):
        monitor(V2.merge(TEAM, how="cross"), gold=BOTH, config=False)
    with pytest.raises(InputError, match="--instructions v2"):
        plan(tasks(), gold=BOTH, team=TEAM)


def two_batches(**options):
    first = plan(tasks(20), gold=V1, team=TEAM, gold_items=80)
    second = plan(tasks(20, "u"), gold=V2, team=TEAM, gold_items=80, ledger=first.ledger, **options)
    answers = []
    for result in (first, second):
        work = pd.concat(result.lists.values())
        right = result.key.set_index("item")["label"].fillna("cat")
        answers.append(work.assign(label=work["item"].map(right)))
    return answers, [first.key, second.key]


def test_a_finished_batch_keeps_its_status_until_it_is_marked_again():
    answers, keys = two_batches()
    kept = monitor(answers, key=keys, config=False)
    assert kept.frame["accuracy"].tolist() == [1, 1]
    assert "earlier batches keep their own" in str(kept)
    again = monitor(answers, key=keys, gold=V2, config=False)
    assert again.frame["accuracy"].tolist() == [0.75, 1]
    assert "marked again" in str(again)


def test_todays_gold_leaves_earlier_instructions_alone():
    answers, keys = two_batches(instructions="v2")
    assert monitor(answers, key=keys, gold=V2, config=False).frame["accuracy"].tolist() == [1, 1]


def test_newcomers_change_no_earlier_status():
    first = V1.assign(annotator="a1", batch=1, label=["elk"] * 26 + V1["label"][26:].tolist())
    crowd = V1.merge(pd.DataFrame({"annotator": annotator_names(60)[1:]}), how="cross")
    options = {"gold": V1, "classes": "cat,dog,fox,owl,elk", "min_accuracy": 0.1, "config": False}
    statuses = [
        monitor(answers, min_annotator_accuracy=0.8, **options).frame["status"][0]
        for answers in ([first], [first, crowd.assign(batch=2)])
    ]
    assert statuses == ["alert", "alert"]
