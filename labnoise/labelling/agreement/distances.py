"""How far apart two labels are on each scale. Nothing here builds a labels × labels matrix.

Distances are scaled to run from 0 to 1, which changes no coefficient.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from labnoise.labelling.label_counts import LabelCounts
from labnoise.stats.arrays import Floats, Ints

# The trapezoid rule in log t. These keep the relative error of a ratio distance under 1e-9.
LOG_STEP, LOG_MARGIN_BELOW, LOG_MARGIN_ABOVE = 0.35, 12.0, 3.5


class Distance(Protocol):
    def between(self, first: Ints, second: Ints) -> Floats:
        """The distance between two arrays of label codes."""

    def to_random(self, shares: Floats) -> Floats:
        """Each label's mean distance to a label drawn with these shares."""


class Unordered:
    """0 for the same label, 1 for any other."""

    def between(self, first: Ints, second: Ints) -> Floats:
        return (first != second).astype(float)

    def to_random(self, shares: Floats) -> Floats:
        return 1 - shares


@dataclass(frozen=True, eq=False)
class Linear:
    """The gap between two positions, which rise with the label code."""

    positions: Floats

    def between(self, first: Ints, second: Ints) -> Floats:
        return np.abs(self.positions[first] - self.positions[second])

    def to_random(self, shares: Floats) -> Floats:
        below, mass_below = np.cumsum(shares), np.cumsum(shares * self.positions)
        return self.positions * (2 * below - 1) + mass_below[-1] - 2 * mass_below


@dataclass(frozen=True, eq=False)
class Squared:
    """The squared gap between two positions."""

    positions: Floats

    def between(self, first: Ints, second: Ints) -> Floats:
        return (self.positions[first] - self.positions[second]) ** 2

    def to_random(self, shares: Floats) -> Floats:
        squares = (self.positions - shares @ self.positions) ** 2
        return squares + shares @ squares


@dataclass(frozen=True, eq=False)
class Relative:
    """((a − b) / (a + b))², for values that are not negative."""

    values: Floats

    def between(self, first: Ints, second: Ints) -> Floats:
        a, b = self.values[first], self.values[second]
        return ((a - b) / np.where(a + b > 0, a + b, 1)) ** 2

    def to_random(self, shares: Floats) -> Floats:
        # 1 / (a + b)² is the integral of t exp(−ta) exp(−tb), which separates a from b: each t
        # costs one pass over the values, where the plain sum would visit every pair.
        logs = np.log(self.values[self.values > 0])
        total = np.zeros(len(self.values))
        for log_t in np.arange(
            -logs.max() - LOG_MARGIN_BELOW, -logs.min() + LOG_MARGIN_ABOVE, LOG_STEP
        ):
            scaled = np.minimum(self.values * np.exp(log_t), 500)
            decay = np.exp(-scaled)
            weights = shares * decay
            if (mass := weights.sum()) > 0:
                squares = (scaled - weights @ scaled / mass) ** 2
                total += decay * (mass * squares + weights @ squares)
        return total * LOG_STEP


def from_zero_to_one(values: Floats) -> Floats:
    return (values - values.min()) / (np.ptp(values) or 1)


def within_items(counts: LabelCounts, distance: Distance) -> Floats:
    """The mean distance between two answers on each item; 0 where there is no pair."""
    if isinstance(distance, Unordered):
        return counts.pairs_differing
    given, label = counts.table.data, counts.cell_label
    if isinstance(distance, Squared):
        means = counts.item_means(distance.positions)
        offsets = distance.positions[label] - means[counts.cell_item]
        totals = 2 * counts.answers * counts.item_sums(given * offsets**2)
        return counts.per_pair(totals) * (counts.labels_given > 1)
    cells, ends = np.arange(len(label)), counts.table.indptr[1:][counts.cell_item]
    totals = np.zeros(len(label))
    for lag in range(1, int(counts.labels_given.max())):
        cells = cells[cells + lag < ends[cells]]
        totals[cells] += given[cells + lag] * distance.between(label[cells], label[cells + lag])
    return counts.per_pair(2 * counts.item_sums(given * totals))
