"""Time against accuracy on the four real sets that record seconds."""

import pandas as pd
import pytest

from labnoise import timing

RUSHES = "rushes, and is less accurate"
WITH_OVERLAP = ("sentiment_amt", "weather_amt", "zencrowd")


def read(real_data, name):
    folder = real_data / "crowd" / name
    return pd.read_csv(folder / "annotations.csv.gz"), pd.read_csv(folder / "truth.csv.gz")


def true_accuracy(answers, truth):
    right = answers["label"] == answers["item"].map(truth.set_index("item")["label"])
    return right.groupby(answers["annotator"]).mean(), right.mean()


@pytest.mark.parametrize("name", [*WITH_OVERLAP, "cifar100n"])
def test_against_the_truth(name, real_data, baseline):
    answers, truth = read(real_data, name)
    result = timing(answers, gold=truth)
    accuracy = result.frame.set_index("annotator")["accuracy"].dropna()
    expected = true_accuracy(answers, truth)[0][accuracy.index]
    assert len(accuracy) > 50
    assert accuracy.to_numpy() == pytest.approx(expected.to_numpy())
    assert result.shortest_limit is None
    figures = {
        "slower_minus_quicker": result.overall.accuracy.value,
        "on_the_same_item": result.same_item.accuracy.value,
    }
    for figure, value in figures.items():
        if value is not None:
            baseline.check_value(f"timing/{name}/{figure}", round(value, 5), tolerance=1e-4)
    baseline.check_value(f"timing/{name}/concerns", len(result.concerns), tolerance=0)


@pytest.mark.parametrize("name", WITH_OVERLAP)
def test_those_named_as_rushing_without_gold_are_less_accurate(name, real_data, baseline):
    answers, truth = read(real_data, name)
    rushers = [person for person, why in timing(answers).concerns.items() if why == RUSHES]
    accuracy, overall = true_accuracy(answers, truth)
    assert rushers
    assert accuracy[rushers].mean() < overall
    gap = round(accuracy[rushers].mean() - overall, 5)
    baseline.check_value(f"timing/{name}/rushers_without_gold", len(rushers), tolerance=0)
    baseline.check_value(f"timing/{name}/rushers_true_gap", gap, tolerance=1e-4)
