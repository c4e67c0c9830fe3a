"""How often the audit's intervals hold the truth, and how wide they are, with 200 verdicts.

Every draw is a whole `labnoise.audit`, so the published figures come from the `slow` tests. The
others take the first few draws of the same runs.
"""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from labnoise import audit
from labnoise.lab.study import PAIRS, digits
from labnoise.noise import inject
from labnoise.stats.intervals import wilson_bounds

VERDICTS, FEW_DRAWS, DRAWS_ON_DIGITS = 200, 40, 250
MIN_COVERAGE, MAX_WIDTH = 0.93, 0.7


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def audited(labels, answers, models, seed, *, rounds=(VERDICTS,), filled=None, later=None, **draw):
    """The result once a reviewer has given `answers` for the first `filled` rows, or for all.

    `later` are the models to judge, if not those that the rows were drawn for.
    """
    verdicts = None
    for size in rounds:
        drawn = audit(
            None, labels, prediction=models, verdicts=verdicts, next=size, seed=seed, **draw
        )
        rows = drawn.frame["id"].to_numpy(int)[:filled]
        verdicts = drawn.verdicts.filled(dict(zip(rows, answers[rows], strict=True)))
    return audit(None, labels, prediction=later or models, verdicts=verdicts)


def lead(result):
    """The accuracy of model `a` less that of `b`, as low, value and high."""
    (pair,) = result.comparisons
    ends = np.array(bounds(pair.difference))
    return ends if pair.first == "a" else -ends[::-1]


def bounds(estimate):
    return estimate.low, estimate.value, estimate.high


def trial(intervals, true):
    """Coverage, mean width, and the mean estimate's distance from the truth in standard errors."""
    low, value, high = np.array(intervals).T - true
    coverage = float(np.mean((low <= 1e-9) & (high >= -1e-9)))
    # A few draws can only show that coverage is far too low.
    few = len(low) <= FEW_DRAWS
    assert coverage >= (binom.ppf(0.01, len(low), MIN_COVERAGE) / len(low) if few else MIN_COVERAGE)
    bias = abs(value.mean()) / max(value.std() / np.sqrt(len(low)), 1e-9)
    return coverage, float(np.mean(high - low)), bias


@cache
def digits_test_set():
    """The study's 600 test rows: their labels, and two models' predictions."""
    data = digits()
    labels, test = data.labels.codes, data.is_test
    models = (LogisticRegression(max_iter=1_000), KNeighborsClassifier(15))
    fitted = [model.fit(data.features[~test], labels[~test]) for model in models]
    return labels[test], np.array([model.predict(data.features[test]) for model in fitted])


@pytest.fixture(scope="module")
def cifar(real_data):
    table = pd.read_parquet(real_data / "features/cifar10n_aggregate/data.parquet")
    probabilities = table[[f"p{number}" for number in range(10)]].to_numpy()
    return table["label"].to_numpy(), table["truth"].to_numpy(), probabilities


def blurred(probabilities, blur):
    """The predictions of a slightly worse model."""
    return np.argmax(
        probabilities + np.random.default_rng(0).normal(0, blur, probabilities.shape), axis=1
    )


@pytest.mark.parametrize("kind", ["random", "lookalike"])
@pytest.mark.parametrize(
    ("seed", "draws"), [(0, FEW_DRAWS), *(slow(seed, DRAWS_ON_DIGITS) for seed in range(20))]
)
def test_digits_with_a_tenth_of_the_key_wrong(kind, seed, draws, baseline):
    truth, (a, b) = digits_test_set()
    key = np.asarray(inject(truth, kind, 0.1, seed=seed, pairs=PAIRS).labels)
    alone = [audited(key, truth, {"a": a}, draw) for draw in range(draws)]
    paired = [audited(key, truth, {"a": a, "b": b}, draw) for draw in range(draws)]
    figures = {
        "accuracy": ([bounds(r.models["a"].accuracy) for r in alone], np.mean(a == truth)),
        "difference": ([lead(r) for r in paired], np.mean(a == truth) - np.mean(b == truth)),
        "key": ([bounds(r.ceiling) for r in paired], np.mean(key == truth)),
    }
    for name, (intervals, true) in figures.items():
        coverage, _, bias = trial(intervals, true)
        assert bias < 4
        if draws > FEW_DRAWS:
            baseline.check_value(f"audit/digits/{kind}/{seed}/{name}", coverage, tolerance=0.03)


@pytest.mark.parametrize("given", ["predictions", "probabilities"])
@pytest.mark.parametrize("draws", [FEW_DRAWS, slow(2_000)])
def test_cifar(cifar, given, draws, baseline):
    key, truth, probabilities = cifar
    model = probabilities.argmax(axis=1)
    options = {"probabilities": probabilities} if given == "probabilities" else {}
    results = (audited(key, truth, {"a": model}, draw, **options) for draw in range(draws))
    intervals = np.array([(bounds(r.models["a"].accuracy), bounds(r.ceiling)) for r in results])
    coverage, width, bias = trial(intervals[:, 0], np.mean(model == truth))
    key_coverage = trial(intervals[:, 1], np.mean(key == truth))[0]
    right = np.random.default_rng(0).binomial(VERDICTS, np.mean(model == truth), 100_000)
    low, high = wilson_bounds(right, VERDICTS)
    ratio = width / float(np.mean(high - low))
    assert bias < 4
    if draws == FEW_DRAWS:
        baseline.check_value(f"audit/cifar/{given}/width_of_first_draws", width, tolerance=0.001)
        return
    assert ratio <= MAX_WIDTH
    figures = {"coverage": coverage, "key_coverage": key_coverage, "width_over_wilson": ratio}
    for name, value in figures.items():
        baseline.check_value(f"audit/cifar/{given}/{name}", value, tolerance=0.015)
    baseline.check_value(f"audit/cifar/{given}/width", width, tolerance=0.001)


@pytest.mark.parametrize("case", ["plain", "half_filled", "hard_rows_unsure", "later_model"])
@pytest.mark.parametrize("draws", [FEW_DRAWS, slow(1_000)])
def test_cifar_in_other_hands(cifar, case, draws, baseline):
    key, truth, probabilities = cifar
    judged = model = probabilities.argmax(axis=1)
    answers, options = truth.astype(object), {}
    if case == "plain":
        options["sample"] = "random"
    elif case == "half_filled":
        options["filled"] = VERDICTS // 2
    elif case == "hard_rows_unsure":  # on every other row that the model gets wrong
        answers[(model != truth) & (np.arange(len(key)) % 2 == 0)] = "can't tell"
    elif case == "later_model":  # one that had no part in the draw
        judged = blurred(probabilities, 0.1)
        options["later"] = {"a": judged}
    results = (audited(key, answers, {"a": model}, draw, **options) for draw in range(draws))
    intervals = [bounds(result.models["a"].accuracy) for result in results]
    coverage, width, _ = trial(intervals, np.mean(judged == truth))
    if draws == FEW_DRAWS:
        baseline.check_value(f"audit/cifar/{case}/width_of_first_draws", width, tolerance=0.002)
        return
    baseline.check_value(f"audit/cifar/{case}/coverage", coverage, tolerance=0.02)
    baseline.check_value(f"audit/cifar/{case}/width", width, tolerance=0.002)


@pytest.mark.slow
@pytest.mark.parametrize("blur", [0.07, 0.1, 0.13])
def test_the_rows_said_to_settle_a_close_call(cifar, blur, baseline):
    """The advice is enough for the gap that was seen. The true gap may be smaller than that."""
    key, truth, probabilities = cifar
    models, outcomes = {"a": probabilities.argmax(axis=1), "b": blurred(probabilities, blur)}, []
    for draw in range(100):
        (pair,) = audited(key, truth, models, draw).comparisons
        if more := pair.rows_to_settle:
            low, _, high = lead(audited(key, truth, models, draw, rounds=(VERDICTS, more)))
            outcomes.append((high - low < 2 * abs(pair.difference.value), low > 0))
    narrow_enough, settled = np.mean(outcomes, axis=0)
    assert len(outcomes) >= 30
    assert narrow_enough >= 0.8
    baseline.check_value(f"audit/cifar/close_calls_settled/{blur}", settled, tolerance=0.15)
