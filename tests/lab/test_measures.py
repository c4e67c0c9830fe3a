import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from labnoise.lab.limits import count_draws, rates_at_loss, resample
from labnoise.lab.metrics import COUNT_METRICS, one_row, score
from labnoise.lab.paired import paired_tests

RATES = [0, 0.1, 0.2, 0.3, 0.4]


def rates_from(metric, test, rates, predictions):
    draws = [[count_draws(metric, test, predicted) for predicted in runs] for runs in predictions]
    return rates_at_loss(rates, draws)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=60))
def test_metrics_match_scikit_learn(rows):
    key, predicted = np.array(rows).T
    macro = {"average": "macro", "labels": np.unique(key), "zero_division": 0}
    expected = [
        metrics.accuracy_score(key, predicted),
        metrics.recall_score(key, predicted, **macro),
        metrics.f1_score(key, predicted, **macro),
    ]
    assert [score(metric, key, predicted, 5) for metric in COUNT_METRICS] == pytest.approx(expected)


def test_ties_are_dropped_from_the_sign_test():
    scores = {"a": [0.9] * 8, "b": [0.8] * 6 + [0.9, 0.95]}
    frame = pd.DataFrame(
        {"model": "m", "rate": 0.1, "kind": kind, "seed": seed, "score": value}
        for kind in scores
        for seed, value in enumerate(scores[kind])
    )
    (test,) = paired_tests(frame, ("a", "b"))
    assert (test.wins, test.ties, test.hurts_more) == ((6, 1), 1, None)
    assert test.p_value == pytest.approx(2 * 8 / 128)


def test_the_rate_is_interpolated_or_said_to_lie_beyond():
    key = np.zeros(1000, int)
    runs = [[(np.arange(1000) < wrong).astype(int)] for wrong in (0, 5, 15, 20, 30)]
    found = rates_from("accuracy", resample(key, np.arange(1000), 2), RATES, runs)
    assert found[1].value == pytest.approx(0.15)
    assert found[5].value is None
    assert "beyond 40%" in found[5].reason


@pytest.mark.parametrize(
    ("metric", "group_size"),
    [("accuracy", 1), ("accuracy", 4), ("balanced_accuracy", 1), ("macro_f1", 1)],
)
def test_the_interval_covers_the_true_rate(metric, group_size):
    """A world where a model errs on 10% + rate/4 of rows, so 5 points are lost at 20% noise."""
    rng, key, covered = np.random.default_rng(0), np.arange(600) % 2, []
    units = np.arange(600) // group_size
    test = resample(key, units, 2)
    for _ in range(200):
        hardness = rng.random(600)[units]  # the luck of the test rows, shared by every run
        runs = [
            [key ^ (hardness < 0.1 + rate / 4 * rng.normal(1, 0.2)) for _ in range(10)]
            for rate in RATES
        ]
        rate = rates_from(metric, test, RATES, runs)[5]
        covered.append(rate.value is None or rate.low <= 0.2 <= (rate.high or 1))
    # 95%, less two standard errors of 200 trials
    assert np.mean(covered) >= 0.92


def test_the_interval_does_not_trust_a_straight_line_across_a_wide_step():
    """The model could have lost nothing until 39%, or everything by 1%."""
    key = np.zeros(1000, int)
    runs = [[(np.arange(1000) < wrong).astype(int)] for wrong in (0, 300)]
    found = rates_from("accuracy", resample(key, np.arange(1000), 2), [0, 0.4], runs)[5]
    assert (found.low, found.high) == (0, 0.4)


def test_a_class_of_one_test_row_does_not_blind_the_gate():
    key = np.repeat(range(3), [150, 150, 1])
    assert one_row("balanced_accuracy", key) == pytest.approx(1 / 30)


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_the_interval_covers_when_a_few_seeds_are_the_main_luck(seeds):
    rng, key, covered = np.random.default_rng(0), np.arange(3000) % 2, []
    test = resample(key, np.arange(3000), 2)
    for _ in range(100):
        hardness = rng.random(3000)
        runs = [
            [key ^ (hardness < 0.1 + rate / 4 * rng.normal(1, 0.3)) for _ in range(seeds)]
            for rate in RATES
        ]
        rate = rates_from("accuracy", test, RATES, runs)[5]
        covered.append(rate.value is None or rate.low <= 0.2 <= (rate.high or 1))
    # 95%, less two standard errors of 100 trials
    assert np.mean(covered) >= 0.9
