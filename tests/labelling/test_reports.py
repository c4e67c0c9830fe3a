"""What the reports on answers show: the items themselves, subsets, and how thin the evidence is."""

import numpy as np
import pandas as pd
import pytest

from labnoise import InputError, agreement, annotators, consensus, monitor
from tests.support.answers import answered, items
from tests.support.teams import gold_of, simulate

TASKS = items("t", 120).assign(topic=["easy", "easy", "hard"] * 40)
GOLD = TASKS[["item", "label"]]


def team():
    """ann is always right. On the hard topic bob and cyd are wrong, each in their own way."""
    is_easy = TASKS["topic"] == "easy"
    bob = answered(TASKS["label"], is_easy)
    labels = {"ann": TASKS["label"], "bob": bob, "cyd": answered(bob, is_easy)}
    return pd.concat([TASKS.assign(annotator=name, label=x) for name, x in labels.items()])


def prose(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("where", ["answers", "tasks", "wide"])
@pytest.mark.parametrize("command", [agreement, consensus, monitor])
def test_items_to_read_have_their_text_and_who_said_what(command, where):
    answers, reading = team(), {}
    if where == "tasks":
        answers, reading = answers.drop(columns="text"), {"tasks": TASKS.drop(columns="label")}
    elif where == "wide":
        answers = answers.pivot(index=["item", "text"], columns="annotator", values="label")
        answers, reading = answers.reset_index(), {"columns": "ann,bob,cyd"}
    page = command(answers, **reading).to_html()
    assert TASKS["text"][101] in page
    assert "dog (ann); fox (bob); owl (cyd)" in page


def test_a_persons_own_remarks_are_not_taken_for_the_text():
    answers = team().drop(columns="text")
    answers["message"] = [f"my remark {number}" for number in range(len(answers))]
    assert agreement(answers).to_read[0].text is None
    assert agreement(answers, show="topic").to_read[0].text == "hard"


def test_someone_who_is_named_comes_with_their_mistakes():
    answers, truth = simulate([0.95] * 5, faults=["random"])
    samples = annotators(answers, gold=gold_of(truth, range(len(truth)))).samples["a000"]
    assert len(samples) == 5
    for item in samples:
        (given,) = (
            label for (label, _), who in zip(item.votes, item.people, strict=True) if "a000" in who
        )
        assert given != item.gold == truth[item.item]


@pytest.mark.parametrize("is_apart", [False, True])
def test_figures_by_subset(is_apart):
    answers, by = team(), {"by": "topic"}
    if is_apart:
        answers, by = answers.drop(columns="topic"), by | {"tasks": TASKS}
    result = agreement(answers, **by)
    alone = agreement(team().query("topic == 'hard'")).krippendorff_alpha.value
    assert result.subsets[["subset", "n_items", "alpha"]].values.tolist() == [
        ["easy", 80, 1],
        ["hard", 40, pytest.approx(alone)],
    ]
    assert result.annotators["agreement"].tolist() == pytest.approx([2 / 3] * 3)
    assert consensus(answers, **by).subsets["n_in_doubt"].tolist() == [0, 40]
    assert monitor(answers, gold=GOLD, config=False, **by).subsets["accuracy"].tolist() == [1, 0]
    assert annotators(answers, gold=GOLD, **by).subsets["accuracy"].tolist() == [1, 1, 1, 1, 0, 0]


def test_an_unknown_column_of_subsets_is_refused():
    with pytest.raises(InputError, match="Did you mean 'topic'"):
        agreement(team(), by="topics")


def test_the_interval_of_an_annotators_agreement_covers():
    rng, covered = np.random.default_rng(0), []
    for _ in range(100):
        truth = rng.integers(2, size=(40, 1))
        table = agreement(
            np.where(rng.random((40, 3)) < 0.85, truth, 1 - truth), layout="wide"
        ).annotators
        covered += list((table["agreement_low"] <= 0.745) & (table["agreement_high"] >= 0.745))
    assert np.mean(covered) >= 0.95


@pytest.mark.parametrize("command", [monitor, annotators, consensus])
def test_gold_that_everyone_contradicts_is_put_forward(command):
    answers = team().query("topic == 'easy'")
    gold = GOLD.assign(label=answered(GOLD["label"], ~GOLD["item"].isin(["t0", "t1"])))
    result = command(answers, gold=gold)
    assert [one.item for one in result.doubtful_gold] == ["t0", "t1"]
    assert "2 gold labels, which are probably wrong" in prose(result)


def test_a_weak_teams_shared_misses_are_not_blamed_on_gold():
    answers, truth = simulate([0.55] * 4, shares=(0.5, 0.5))
    assert not annotators(answers, gold=gold_of(truth, range(len(truth)))).doubtful_gold


def test_thin_evidence_is_said_to_be_that():
    ratings = [["a", "a"]] * 2 + [["a", None], [None, "b"]] * 20
    said = prose(agreement(ratings))
    assert said.startswith("There are too few items to judge agreement: only 2 of the 42")
    assert "get more overlap" in said
    answers = team().query("topic == 'easy' and (annotator != 'cyd' or item == 't0')")
    assert "too little evidence to judge cyd" in prose(annotators(answers, gold=GOLD))


def test_ac1_counts_the_classes_that_were_declared():
    result = agreement([["a"] * 3] * 2, classes="a,b")
    assert (result.gwet_ac1.value, result.fleiss_kappa.value) == (1, None)
    # Two thirds of pairs match, and chance gives 2 × 1/2 × 1/2, over the classes less one.
    ratings = [["a", "a"], ["b", "b"], ["a", "b"]]
    assert agreement(ratings).gwet_ac1.value == pytest.approx(1 / 3)
    assert agreement(ratings, classes="a,b,c").gwet_ac1.value == pytest.approx(5 / 9)
