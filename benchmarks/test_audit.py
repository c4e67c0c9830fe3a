"""How often the audit's intervals hold the truth, and how wide they are, with 200 verdicts."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from labnoise.cleaning.audit.design import draw, plain_design, stratified_design
from labnoise.cleaning.audit.estimands import UNKNOWN, accuracy_of, estimate, rows_to_settle
from labnoise.lab.study import PAIRS, digits
from labnoise.noise import inject
from labnoise.stats.intervals import wilson_bounds

DRAWS, VERDICTS = 2_000, 200
MIN_COVERAGE, MAX_WIDTH = 0.93, 0.7
NOISE_SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 20))]


def samples(design, n_draws=DRAWS):
    rng, everyone = np.random.default_rng(0), np.arange(len(design.strata))
    return [draw(design, everyone[:0], VERDICTS, everyone, rng)[0] for _ in range(n_draws)]


def trial(design, drawn, key, truth, gains, loses=None, verdicts=None):
    """Coverage, mean width, and the mean estimate's distance from the truth in standard errors."""
    verdicts = truth if verdicts is None else verdicts
    true = np.mean(gains == truth) - (0 if loses is None else np.mean(loses == truth))
    of = accuracy_of(design, key, gains, loses)
    estimates = [estimate(of, rows, verdicts[rows][None]) for rows in drawn]
    low, value, high = np.array([(e.low, e.value, e.high) for e in estimates]).T - true
    bias = abs(value.mean()) / max(value.std() / np.sqrt(len(drawn)), 1e-9)
    return float(np.mean((low <= 1e-9) & (high >= -1e-9))), float(np.mean(high - low)), bias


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


@pytest.mark.parametrize("kind", ["random", "lookalike"])
@pytest.mark.parametrize("seed", NOISE_SEEDS)
def test_digits_with_a_tenth_of_the_key_wrong(kind, seed, baseline):
    truth, (logistic, neighbours) = digits_test_set()
    key = np.asarray(inject(truth, kind, 0.1, seed=seed, pairs=PAIRS).labels)
    measures = {"accuracy": [logistic], "difference": [logistic, neighbours], "key": [key]}
    for name, labels in measures.items():
        models = [logistic] if name == "accuracy" else [logistic, neighbours]
        design = stratified_design(key, np.array(models))
        coverage, _, bias = trial(design, samples(design), key, truth, *labels)
        assert coverage >= MIN_COVERAGE
        assert bias < 4
        baseline.check_value(f"audit/digits/{kind}/{seed}/{name}", coverage, tolerance=0.03)


@pytest.mark.parametrize("given", ["predictions", "probabilities"])
def test_cifar(cifar, given, baseline):
    key, truth, probabilities = cifar
    model = probabilities.argmax(axis=1)
    design = stratified_design(key, model[None], probabilities if given != "predictions" else None)
    drawn = samples(design)
    coverage, width, bias = trial(design, drawn, key, truth, model)
    key_coverage = trial(design, drawn, key, truth, key)[0]
    right = np.random.default_rng(0).binomial(VERDICTS, np.mean(model == truth), 100_000)
    low, high = wilson_bounds(right, VERDICTS)
    ratio = width / float(np.mean(high - low))
    assert min(coverage, key_coverage) >= MIN_COVERAGE
    assert ratio <= MAX_WIDTH
    assert bias < 4
    figures = {"coverage": coverage, "key_coverage": key_coverage, "width_over_wilson": ratio}
    for name, value in figures.items():
        baseline.check_value(f"audit/cifar/{given}/{name}", value, tolerance=0.015)
    baseline.check_value(f"audit/cifar/{given}/width", width, tolerance=0.001)


@pytest.mark.parametrize("case", ["plain", "half_filled", "hard_rows_unsure", "later_model"])
def test_cifar_in_other_hands(cifar, case, baseline):
    key, truth, probabilities = cifar
    model, verdicts = probabilities.argmax(axis=1), truth
    design = plain_design(key) if case == "plain" else stratified_design(key, model[None])
    drawn = samples(design, 1_000)
    if case == "half_filled":
        drawn = [rows[: VERDICTS // 2] for rows in drawn]
    elif case == "hard_rows_unsure":  # on every other row that the model gets wrong
        verdicts = np.where((model != truth) & (np.arange(len(key)) % 2 == 0), UNKNOWN, truth)
    elif case == "later_model":  # one that had no part in the draw
        model = np.argmax(
            probabilities + np.random.default_rng(0).normal(0, 0.1, (len(key), 10)), 1
        )
    coverage, width, _ = trial(design, drawn, key, truth, model, verdicts=verdicts)
    assert coverage >= MIN_COVERAGE
    baseline.check_value(f"audit/cifar/{case}/coverage", coverage, tolerance=0.02)
    baseline.check_value(f"audit/cifar/{case}/width", width, tolerance=0.002)


@pytest.mark.parametrize(
    "blur", [0.1, *(pytest.param(blur, marks=pytest.mark.slow) for blur in (0.07, 0.13))]
)
def test_the_rows_said_to_settle_a_close_call(cifar, blur, baseline):
    """The advice is enough for the gap that was seen. The true gap may be smaller than that."""
    key, truth, probabilities = cifar
    noise = np.random.default_rng(0).normal(0, blur, probabilities.shape)
    models = np.array([probabilities.argmax(axis=1), (probabilities + noise).argmax(axis=1)])
    design, rng = stratified_design(key, models), np.random.default_rng(1)
    lead, outcomes = accuracy_of(design, key, *models), []
    for rows in samples(design, 100):
        gap = estimate(lead, rows, truth[rows][None])
        if gap.low <= 0 <= gap.high and (more := rows_to_settle(lead, rows, truth[rows][None])):
            rows = np.append(rows, draw(design, rows, more, np.arange(len(key)), rng)[0])
            later = estimate(lead, rows, truth[rows][None])
            outcomes.append((later.high - later.low < 2 * abs(gap.value), later.low > 0))
    narrow_enough, settled = np.mean(outcomes, axis=0)
    assert len(outcomes) >= 30
    assert narrow_enough >= 0.8
    baseline.check_value(f"audit/cifar/close_calls_settled/{blur}", settled, tolerance=0.15)
