"""Shares for many groups at once, where rows that share a cluster are not independent."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.estimate import Estimate
from labnoise.stats.intervals import wilson_bounds


@dataclass(frozen=True, eq=False)
class Bounded:
    """A value and its 95% interval for each group; NaN where there is nothing to count."""

    value: Floats
    low: Floats
    high: Floats

    def at(self, group: int, if_empty: str) -> Estimate:
        if not np.isfinite(self.value[group]):
            return Estimate.undefined(if_empty)
        return Estimate.of(self.value[group], self.low[group], self.high[group])

    def columns(self, name: str) -> dict[str, Floats]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def minus(self, other: "Bounded") -> "Bounded":
        """The difference of independent estimates, by Newcombe's square-and-add."""
        value = self.value - other.value
        return Bounded(
            value,
            value - np.hypot(self.value - self.low, other.high - other.value),
            value + np.hypot(self.high - self.value, other.value - other.low),
        )

    def over(self, other: "Bounded") -> "Bounded":
        """The ratio of independent estimates that are above zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            top, bottom = (Bounded(*np.log([b.value, b.low, b.high])) for b in (self, other))
            ratio = top.minus(bottom)
        return Bounded(*np.exp([ratio.value, ratio.low, ratio.high]))


def shares_of(hits: Floats | Ints, trials: Floats | Ints) -> Bounded:
    """Wilson intervals from counts, which may be fractional."""
    defined = np.where(trials > 0, 1, np.nan)
    low, high = wilson_bounds(hits, trials)
    return Bounded(hits / (trials * defined), low * defined, high * defined)


def clustered_shares(outcome: Floats, cluster: Ints, group: Ints, n_groups: int) -> Bounded:
    """Each group's mean of outcomes from 0 to 1. Rows whose outcome is NaN are left out.

    The interval is Wilson's, on the number of independent rows that would give the same variance.
    """
    total, rows, scatter, squared_sizes = cluster_sums(outcome, cluster, group, n_groups)
    mean = total / np.maximum(rows, 1)
    # The design effect is at worst the size of a typical row's cluster. It is estimated from the
    # clusters with the rarer outcome, and a few of those cannot show it to be small: so add one
    # imagined cluster at the worst, and a margin that fades as they grow in number.
    worst, independent = squared_sizes / np.maximum(rows, 1), total * (1 - mean)
    margin = 1 + worst / np.maximum(independent, 1e-9)
    design_effect = np.minimum((scatter + worst) / (independent + 1) * margin, worst)
    trials = rows / np.where(rows > 0, design_effect, 1)
    return shares_of(mean * trials, trials)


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
