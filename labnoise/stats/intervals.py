"""Intervals for shares, of independent rows or of rows that come in clusters."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.estimate import Z95, Estimate

NOTHING = "nothing to count"


def wilson_bounds(hits: ArrayLike, trials: ArrayLike, z: float = Z95) -> tuple[Floats, Floats]:
    """Wilson's score interval, element by element. Counts may be fractional; no trials is 0..1."""
    hit, total = np.asarray(hits, float), np.asarray(trials, float)
    centre = (hit + z**2 / 2) / (total + z**2)
    spread = hit * (total - hit) / np.where(total > 0, total, 1)
    half = z * np.sqrt(spread + z**2 / 4) / (total + z**2)
    return np.where(hit > 0, centre - half, 0.0), np.where(hit < total, centre + half, 1.0)


def wilson_figures(hits: ArrayLike, trials: ArrayLike) -> Floats:
    """`hits / trials`, its low and its high, stacked; NaN where there are no trials."""
    total = np.where(np.greater(trials, 0), trials, np.nan)
    return np.where(total > 0, [np.divide(hits, total), *wilson_bounds(hits, trials)], np.nan)


def proportion(hits: float, trials: float, *, if_empty: str = NOTHING) -> Estimate:
    """`hits / trials` with its Wilson interval."""
    return Estimate.of(*wilson_figures(hits, trials), if_empty=if_empty)


def proportions(hits: Floats, trials: Floats, *, if_empty: str = NOTHING) -> list[Estimate]:
    return [Estimate.of(*row, if_empty=if_empty) for row in wilson_figures(hits, trials).T.tolist()]


def difference(first: Estimate, second: Estimate) -> Estimate:
    """Of independent estimates, by Newcombe's square-and-add method."""
    (a, a_low, a_high), (b, b_low, b_high) = first.figures, second.figures
    below, above = np.hypot(a - a_low, b_high - b), np.hypot(a_high - a, b - b_low)
    return Estimate.of(a - b, a - b - below, a - b + above, if_empty=first.reason or second.reason)


def figures_of(estimates: Iterable[Estimate]) -> Floats:
    """The values, the lows and the highs, stacked; NaN where an estimate is undefined."""
    return np.array([one.figures for one in estimates]).reshape(-1, 3).T


def interval_columns(name: str, figures: Floats) -> dict[str, Floats]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True))


def effective_trials(low: ArrayLike, high: ArrayLike) -> Floats:
    """The number of trials behind a 95% Wilson interval with these bounds; 0 where they are NaN.

    Wilson's bounds satisfy √(low·high) + √((1 − low)(1 − high)) = √(n / (n + z²)).
    """
    low, high = np.asarray(low, float), np.asarray(high, float)
    ratio = (np.sqrt(low * high) + np.sqrt((1 - low) * (1 - high))) ** 2
    return np.nan_to_num(Z95**2 * ratio / np.maximum(1 - ratio, 1e-12))


def mean_of_shares(hits: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """The hits and trials of one share that stands for the plain mean of the rows' shares.

    Rows without trials are left out. A row with few trials lowers the effective number of trials,
    and more so if its share varies more than those of the large rows.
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


def clustered_shares(
    outcome: Floats, cluster: Ints, group: Ints, n_groups: int, *, if_empty: str = NOTHING
) -> list[Estimate]:
    """Each group's mean of outcomes from 0 to 1. Rows whose outcome is NaN are left out.

    The interval is Wilson's, on the number of independent rows that would give the same variance.
    """
    total, rows, scatter, squared_sizes = cluster_sums(outcome, cluster, group, n_groups)
    mean = total / np.maximum(rows, 1)
    # The design effect is at most the size of a typical row's cluster. Its estimate is unreliable
    # when few clusters hold the rarer outcome, so add one pseudo-cluster at that maximum, and a
    # safety margin that shrinks as such clusters become more numerous.
    worst, independent = squared_sizes / np.maximum(rows, 1), total * (1 - mean)
    margin = 1 + worst / np.maximum(independent, 1e-9)
    design_effect = np.minimum((scatter + worst) / (independent + 1) * margin, worst)
    trials = rows / np.where(rows > 0, design_effect, 1)
    return proportions(mean * trials, trials, if_empty=if_empty)


def clustered_share(outcome: Floats, cluster: Ints, *, if_empty: str = NOTHING) -> Estimate:
    return clustered_shares(outcome, cluster, np.zeros_like(cluster), 1, if_empty=if_empty)[0]


def cluster_sums(
    outcome: Floats, cluster: Ints, group: Ints, n_groups: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Per group: the total, the rows, and its clusters' squared residuals and squared sizes."""
    if (unknown := np.isnan(outcome)).any():
        outcome, cluster, group = outcome[~unknown], cluster[~unknown], group[~unknown]
    # Two counts in one pass: outcomes add up in the real part, and rows in the imaginary part.
    shape = (int(cluster.max(initial=0)) + 1, n_groups)
    cells = sparse.csr_array((outcome + 1j, (cluster, group)), shape=shape)
    cell_group, sums, sizes = cells.indices.astype(np.intp), cells.data.real, cells.data.imag

    def by_group(by_cell: Floats) -> Floats:
        return np.bincount(cell_group, by_cell, n_groups).astype(float)

    total, rows = by_group(sums), by_group(sizes)
    residuals = sums - sizes * (total / np.maximum(rows, 1))[cell_group]
    return total, rows, by_group(residuals**2), by_group(sizes**2)
