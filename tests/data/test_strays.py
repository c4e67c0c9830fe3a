"""Answers that are no class are set aside; a class that the gold happens to lack is not."""

import pandas as pd
import pytest

from labnoise import InputError, annotators, as_annotations, consensus

CLASSES = ["billing", "delivery", "returns"]
GOLD = {f"t{number}": CLASSES[number % 3] for number in range(30)}


def answers(*others):
    """Three flawless people on 90 items, and further rows."""
    rows = [(f"t{n}", name, CLASSES[n % 3]) for n in range(90) for name in ("ann", "bob", "cyd")]
    return pd.DataFrame([*rows, *others], columns=["item", "annotator", "label"])


def strays(table, **reading):
    return sorted(as_annotations(table, **reading).strays["label"].unique())


def by_all(label, count):
    return [(f"x{n}", name, label) for n in range(count) for name in ("ann", "bob")]


@pytest.mark.parametrize("reading", [{"gold": GOLD}, {"classes": CLASSES}, {}])
def test_a_habitual_typo_is_listed_and_costs_no_accuracy(reading):
    table = answers()
    table.loc[(table["annotator"] == "ann") & (table["label"] == "returns"), "label"] = "return"
    result = annotators(table, **reading)
    assert result.frame["accuracy"].tolist() == [1, 1, 1]
    listed = result.annotations.strays.value_counts(["annotator", "label", "nearest"])
    assert listed.to_dict() == {("ann", "return", "returns"): 30}


@pytest.mark.parametrize("reading", [{"gold": GOLD}, {"classes": CLASSES}])
@pytest.mark.parametrize("word", ["?", "skip", "can't tell", "banana", "billing;returns"])
def test_a_word_that_is_no_class_never_becomes_a_label(reading, word):
    result = consensus(answers(*by_all(word, 1)), **reading)
    assert set(result.frame["label"].dropna()) == set(CLASSES)
    assert word in str(result)


def test_a_class_that_the_team_shares_survives_gold_that_lacks_it():
    assert strays(answers(*by_all("spam", 5), ("y", "ann", "legal")), gold=GOLD) == []
    assert strays(answers(*by_all("spam", 5)), classes=CLASSES) == ["spam"]
    assert strays(answers(("y", "ann", "legal")), gold={"t0": "billing", "t1": "delivery"}) == []


@pytest.mark.parametrize(
    ("common", "rare"), [("grade a", "grade b"), ("class10", "class11"), ("cat", "car")]
)
def test_classes_that_are_spelt_alike_are_no_typos(common, rare):
    table = answers(*by_all(common, 5), ("x0", "cyd", rare))
    assert strays(table) == []


def test_a_class_that_was_forgotten_in_the_list_gets_a_question():
    with pytest.raises(InputError, match="'returns' is not among the --classes"):
        as_annotations(answers(), classes=CLASSES[:2])


def test_a_typo_that_was_corrected_since_is_not_listed():
    assert strays(answers(("t0", "ann", "biling")), gold=GOLD) == []


def test_one_persons_abbreviations_are_set_aside_however_many():
    table = answers()
    table["label"] = table["label"].mask(table["annotator"] == "ann", table["label"].str[:3])
    assert strays(table, gold=GOLD) == ["bil", "del", "ret"]
