"""Consensus on numbers: the mean, the median, and a mean weighted by reliability."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.scales import Scale
from labnoise.data.tables.coded import GAP
from labnoise.labelling.consensus.sorted_answers import (
    MAX_ITERATIONS,
    PRIOR_ANSWERS,
    SortedAnswers,
    has_converged,
    sort_answers,
)
from labnoise.stats.arrays import Floats

CLOSE_IN_DEVIATIONS = 0.5
MEDIAN_ERROR_OVER_MEANS = np.sqrt(np.pi / 2)


@dataclass(frozen=True, eq=False)
class Numbers:
    """A value per item with its 95% interval; NaN where the answers do not tell.

    `confidence` is the probability that the value lies within `close` of the item's true value.
    """

    values: Floats
    low: Floats
    high: Floats
    confidence: Floats
    close: float
    converged: bool = True


@dataclass(frozen=True, eq=False)
class Reliability:
    """Per answer, the number less its author's bias beside the team, and its weight.

    `team_bias` is how far the whole team reads above gold.
    """

    corrected: Floats
    weights: Floats
    team_bias: float = 0.0
    converged: bool = True


def numbers_of(annotations: Annotations) -> Floats:
    """The number behind each label code. A final NaN makes `GAP` (-1) index to NaN."""
    assert annotations.values is not None
    return np.append(annotations.values, np.nan)


def close_enough(annotations: Annotations) -> float:
    """How near two numbers must be to count as the same: half the answers' standard deviation."""
    given = np.sort(numbers_of(annotations)[annotations.label.codes])
    return float(CLOSE_IN_DEVIATIONS * given.std())


def average(annotations: Annotations, method: str, *, use_gold: bool) -> Numbers:
    """`method` is `mean`, `median` or `weighted-mean`."""
    answers, numbers = sort_answers(annotations, use_gold=use_gold), numbers_of(annotations)
    given = numbers[answers.label]
    by_item = pd.Series(given).groupby(answers.item)
    items = np.arange(answers.n_items)
    plain = Reliability(given, np.ones(len(given)))
    fit = fit_reliability(answers, numbers) if method == "weighted-mean" else plain
    values = _weighted_means(answers, fit.corrected, fit.weights)
    error, freedom = _standard_errors(answers, fit, values)
    if method == "median":
        values = by_item.median().reindex(items).to_numpy()
        error = error * np.where(answers.per_item() > 2, MEDIAN_ERROR_OVER_MEANS, 1)
    else:
        # Where everyone says 5, the answer is 5, whatever their biases elsewhere.
        least, most = by_item.min().reindex(items), by_item.max().reindex(items)
        values = np.clip(values, least.to_numpy(), most.to_numpy()) - fit.team_bias

    half, close = stdtrit(freedom, 0.975) * error, close_enough(annotations)
    with np.errstate(divide="ignore", invalid="ignore"):
        confidence = np.where(error == 0, 1, 2 * stdtr(freedom, close / error) - 1)
    lowest = 0 if annotations.scale == Scale.RATIO else -np.inf
    values, low, high = np.maximum([values, values - half, values + half], lowest)
    return Numbers(values, low, high, confidence, close, fit.converged)


def fit_reliability(answers: SortedAnswers, numbers: Floats) -> Reliability:
    """Each answer is its item's value, plus its author's bias and noise. Fitted by EM."""
    given, gold, annotator = numbers[answers.label], numbers[answers.gold], answers.annotator
    checked, has_gold = answers.checked[answers.item], answers.gold[answers.item] != GAP
    if not checked.any() or given.min() == given.max():
        return Reliability(given, np.ones(len(given)))
    marked = answers.per_annotator(1.0 * checked) + PRIOR_ANSWERS
    least_variance = 1e-12 * given.var()
    corrected, weights = given, np.full(len(given), 1 / given.var())
    history: list[float] = []
    while len(history) < MAX_ITERATIONS and not has_converged(history, len(given)):
        means = _weighted_means(answers, corrected, weights)
        team_bias = _shown_bias(means - gold)
        misses = given - np.where(answers.gold != GAP, gold + team_bias, means)[answers.item]
        bias = answers.per_annotator(misses * checked) / marked
        bias -= bias[annotator][checked].mean()
        # Add the variance of the item's mean. Otherwise the annotator with the most weight pulls
        # the mean to their own answers, and so appears to make no error.
        doubt = np.where(has_gold, 0, 1 / answers.per_item(weights)[answers.item])
        squares = ((misses - bias[annotator]) ** 2 + doubt) * checked
        pooled = max(squares.sum() / checked.sum(), least_variance)
        variance = (answers.per_annotator(squares) + PRIOR_ANSWERS * pooled) / marked
        corrected, weights = given - bias[annotator], 1 / variance[annotator]
        history.append(np.log(weights).sum() / 2)
    return Reliability(corrected, weights, team_bias, has_converged(history, len(given)))


def _weighted_means(answers: SortedAnswers, given: Floats, weights: Floats) -> Floats:
    total = answers.per_item(weights)
    return answers.per_item(weights * given) / np.where(total > 0, total, np.nan)


def _shown_bias(misses: Floats) -> float:
    """The mean error on gold, shrunk towards 0, and 0 if within two standard errors."""
    misses = misses[~np.isnan(misses)]
    if len(misses) < PRIOR_ANSWERS or misses.mean() == 0:
        return 0.0
    noise = 4 * misses.var(ddof=1) / len(misses)
    return float(misses.mean() * max(0, 1 - noise / misses.mean() ** 2))


def _standard_errors(
    answers: SortedAnswers, fit: Reliability, means: Floats
) -> tuple[Floats, Floats]:
    """Per item, from its own scatter pooled with the usual one; and the degrees of freedom."""
    freedom = np.maximum(answers.per_item() - 1, 0)
    squares = answers.per_item(fit.weights * (fit.corrected - means[answers.item]) ** 2)
    usual = squares.sum() / freedom.sum() if freedom.any() else np.nan
    borrowed = np.clip(freedom.sum() - freedom, 0, 2 * PRIOR_ANSWERS)
    freedom = np.maximum(freedom + borrowed, 1)
    total = np.where(np.isnan(means), np.nan, answers.per_item(fit.weights))
    return np.sqrt((squares + borrowed * usual) / freedom / total), freedom
