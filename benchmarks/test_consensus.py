"""The default consensus on public data with known truth, and on simulated teams."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from benchmarks import crowd_sets
from labnoise import consensus
from tests.support.teams import SORTS, team_of_sort


@cache
def scored(data, name):
    answers, truth = crowd_sets.read(data, name)
    frame = consensus(answers).frame.set_index("item")
    return crowd_sets.scores(frame["label"], frame["confidence"], truth)


@pytest.mark.parametrize("name", crowd_sets.CATEGORICAL + crowd_sets.HELD_OUT)
def test_accuracy_and_calibration(name, real_data, baseline):
    accuracy, error = scored(real_data, name)
    two_items = max(2 / len(crowd_sets.read(real_data, name)[1]), 0.002)
    baseline.check_value(f"consensus/{name}/accuracy", accuracy, tolerance=two_items)
    baseline.check_value(f"consensus/{name}/calibration-error", error, tolerance=0.005 + two_items)


def test_the_targets(real_data):
    accuracy = np.array([scored(real_data, name)[0] for name in crowd_sets.CATEGORICAL])
    vote = crowd_sets.peers_vote(real_data)[list(crowd_sets.CATEGORICAL)]
    assert accuracy.mean() >= 0.812
    assert (vote - accuracy).max() <= crowd_sets.MAX_BELOW_VOTE


@pytest.mark.parametrize("name", crowd_sets.NUMERIC)
def test_numbers_beat_the_plain_mean(name, real_data, baseline):
    answers, truth = crowd_sets.read(real_data, name)
    ours = consensus(answers, scale="interval").frame.set_index("item")["label"] - truth
    plain = answers.groupby("item")["label"].mean() - truth
    assert ours.abs().mean() < plain.abs().mean()
    assert (ours**2).mean() < (plain**2).mean()
    baseline.check_value(f"consensus/{name}/rmse", (ours**2).mean() ** 0.5, tolerance=0.005)


def one_coin(answers, rounds=30):
    """Labels from the textbook model with one accuracy per annotator and even mistakes."""
    item, label = answers["item"].to_numpy(), answers["label"].to_numpy()
    annotator = pd.factorize(answers["annotator"])[0]
    given = np.eye(label.max() + 1)[label]
    probabilities = pd.DataFrame(given).groupby(item).mean().to_numpy()
    for _ in range(rounds):
        accuracy = (np.bincount(annotator, probabilities[item, label]) + 2) / (
            np.bincount(annotator) + 3
        )
        weights = np.log(accuracy / (1 - accuracy) * (given.shape[1] - 1))[annotator, None]
        odds = np.exp(pd.DataFrame(given * weights).groupby(item).sum().to_numpy())
        odds *= probabilities.mean(axis=0)
        probabilities = odds / odds.sum(axis=1, keepdims=True)
    return probabilities.argmax(axis=1)


@pytest.mark.parametrize("sort", SORTS)
def test_near_the_best_method_on_each_sort_of_team(sort):
    runs = []
    for seed in range(5):
        answers, truth = team_of_sort(seed, **SORTS[sort])
        default = consensus(answers).frame
        labels = {
            "default": default["label"],
            "vote": consensus(answers, method="majority").frame["label"],
            "one-coin": one_coin(answers),
            "dawid-skene": consensus(answers, method="dawid-skene").frame["label"],
        }
        run = {name: np.mean(found == truth) for name, found in labels.items()}
        runs.append(run | {"confidence": default["confidence"].mean()})
    mean = pd.DataFrame(runs).mean()
    print(sort, mean.round(3).to_dict())
    assert mean["default"] >= mean.drop("confidence").max() - 0.02
    assert mean["confidence"] == pytest.approx(mean["default"], abs=0.08)
