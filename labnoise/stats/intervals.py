"""Intervals for a share."""

import numpy as np
from numpy.typing import ArrayLike

from labnoise.stats.arrays import Floats
from labnoise.stats.estimate import Z95, Estimate


def wilson_bounds(hits: ArrayLike, trials: ArrayLike, z: float = Z95) -> tuple[Floats, Floats]:
    """Wilson's score interval, element by element. Counts may be fractional; no trials is 0..1."""
    hit, total = np.asarray(hits, float), np.asarray(trials, float)
    centre = (hit + z**2 / 2) / (total + z**2)
    spread = hit * (total - hit) / np.where(total > 0, total, 1)
    half = z * np.sqrt(spread + z**2 / 4) / (total + z**2)
    return np.where(hit > 0, centre - half, 0.0), np.where(hit < total, centre + half, 1.0)


def proportion(hits: float, trials: float, *, if_empty: str = "nothing to count") -> Estimate:
    """`hits / trials` with its Wilson interval."""
    if trials <= 0:
        return Estimate.undefined(if_empty)
    low, high = wilson_bounds(hits, trials)
    return Estimate.of(hits / trials, float(low), float(high))


def effective_trials(low: ArrayLike, high: ArrayLike) -> Floats:
    """The number of trials behind a 95% Wilson interval with these bounds; 0 where they are NaN.

    Wilson's bounds satisfy √(low·high) + √((1 − low)(1 − high)) = √(n / (n + z²)).
    """
    low, high = np.asarray(low, float), np.asarray(high, float)
    ratio = (np.sqrt(low * high) + np.sqrt((1 - low) * (1 - high))) ** 2
    return np.nan_to_num(Z95**2 * ratio / np.maximum(1 - ratio, 1e-12))


def mean_of_shares(hits: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """The hits and trials of one share that stands for the plain mean of the rows' shares.

    Rows without trials are left out. Small rows cost trials, the more so where they vary more than
    the large ones.
    """
    present = trials > 1e-9
    total = np.where(present, trials, 1)
    n_rows = np.maximum(present.sum(axis=0), 1)
    mean = (present * hits / total).sum(axis=0) / n_rows
    # A small row with no misses has not shown that it has no variance: add two of each outcome.
    smoothed = (hits + 2) / (total + 4)
    variance = present * smoothed * (1 - smoothed)
    alike = (present / total).sum(axis=0)
    weighted = n_rows * (variance / total).sum(axis=0) / np.maximum(variance.sum(axis=0), 1e-12)
    cost = np.maximum(alike, weighted)
    effective = np.where(cost > 0, n_rows**2 / np.where(cost > 0, cost, 1), 0)
    return mean * effective, effective
