"""The rate of noise at which a model has lost 1 point, and 5."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from labnoise.lab.metrics import from_counts
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import sparse_counts
from labnoise.stats.estimate import Estimate
from labnoise.stats.seeding import rng_for

POINTS = (1, 5)
DRAWS = 400
# Across a wider step between rates, a straight line says little about the curve.
WIDEST_STEP = 0.1 + 1e-9


@dataclass(frozen=True)
class Limit:
    """`rate.high` is None where the interval runs past the highest rate tried."""

    model: str
    kind: str
    points: int
    rate: Estimate


@dataclass(frozen=True, eq=False)
class Resampled:
    """Test rows × draws: how much each row counts in each draw. Draw 0 is the test set itself."""

    labels: Ints
    weights: Floats
    class_rows: Floats


def resample(labels: Ints, units: Ints, n_classes: int) -> Resampled:
    """A Bayesian bootstrap over units, in which no class ever drops out of a draw."""
    unit_of_row = np.unique(units, return_inverse=True)[1]
    shape = (unit_of_row.max() + 1, DRAWS + 1)
    weights = rng_for("test rows").standard_exponential(shape, dtype=np.float32)[unit_of_row]
    weights[:, 0] = 1
    return Resampled(
        labels, weights, _per_class(labels, np.arange(len(labels)), weights, n_classes)
    )


def rates_at_loss(rates: Sequence[float], draws: Iterable[Iterable[Floats]]) -> dict[int, Estimate]:
    """Interpolate between `rates`, which start at 0. `draws` of scores are by rate, then by seed.

    The interval redraws both the test rows and the seeds, and takes in the whole of a wide step.
    """
    rng, means = rng_for("seeds"), []
    for runs in draws:
        scores = np.array(list(runs))
        means.append(scores.mean(axis=0) + _luck_of_seeds(scores[:, 0], rng))
    losses = means[0] - np.array(means)
    return {points: _estimate(_crossings(rates, losses, points / 100), rates) for points in POINTS}


def _luck_of_seeds(scores: Floats, rng: np.random.Generator) -> Floats:
    """Errors of a mean, from Student's t: resampling a few seeds would understate them."""
    luck = np.zeros(DRAWS + 1)
    if (seeds := len(scores)) > 1:
        luck[1:] = rng.standard_t(seeds - 1, DRAWS) * scores.std(ddof=1) / np.sqrt(seeds)
    return luck


def jackknife_draws(value: float, deviations: Sequence[float]) -> Floats:
    """Any score, on the test rows and then on redrawn ones, from `Measure.deviations`."""
    return value + np.asarray(deviations) @ _block_weights(len(deviations))


@cache
def _block_weights(n_blocks: int) -> Floats:
    """The same for every case, as they share the test rows. Few blocks make the tails heavy."""
    rng, freedom = rng_for("blocks"), max(n_blocks - 1, 1)
    weights = rng.normal(size=(n_blocks, DRAWS + 1))
    weights[:, 0] = 0
    return weights / np.sqrt(rng.chisquare(freedom, DRAWS + 1) / freedom)


def count_draws(metric: str, test: Resampled, predicted: Ints) -> Floats:
    """A score that comes from counts, on the test rows and then on redrawn ones."""
    wrong, n_classes = np.flatnonzero(predicted != test.labels), len(test.class_rows)
    missed = _per_class(test.labels[wrong], wrong, test.weights, n_classes)
    if metric != "macro_f1":
        return from_counts(metric, test.class_rows, missed, missed)
    mistaken_for = _per_class(predicted[wrong], wrong, test.weights, n_classes)
    return from_counts(metric, test.class_rows, missed, mistaken_for)


def _per_class(codes: Ints, rows: Ints, weights: Floats, n_classes: int) -> Floats:
    ones = np.ones(len(rows), np.float32)
    return (sparse_counts(codes, rows, (n_classes, len(weights)), ones) @ weights).astype(float)


def _crossings(rates: Sequence[float], losses: Floats, loss: float) -> Floats:
    """For each draw, where its curve first reaches `loss`; infinite if it never does."""
    grid, reached = np.asarray(rates), losses >= loss - 1e-9
    draws = np.flatnonzero(reached.any(axis=0))
    after = reached.argmax(axis=0)[draws]
    below, above = losses[after - 1, draws], losses[after, draws]
    crossings = np.full(losses.shape[1], np.inf)
    crossings[draws] = grid[after - 1] + (loss - below) / (above - below) * np.diff(grid)[after - 1]
    return crossings


def _estimate(crossings: Floats, rates: Sequence[float]) -> Estimate:
    low = float(np.quantile(crossings[1:], 0.025, method="lower"))
    high = float(np.quantile(crossings[1:], 0.975, method="higher"))
    for start, end in pairwise(rates):
        if end - start > WIDEST_STEP:
            low = start if start < low <= end + 1e-9 else low
            high = end if start < high < end else high
    value, beyond = float(crossings[0]), f"beyond {100 * rates[-1]:g}%"
    if np.isinf(value):
        return Estimate.undefined(beyond + (f" (perhaps from {low:.1%})" if low < np.inf else ""))
    if np.isinf(high):
        return Estimate(value, min(low, value), None, beyond)
    return Estimate.of(value, min(low, value), max(high, value))
