"""Whether rows agree more closely than the values in their columns would make them by chance.

Agreeing in a column is as surprising as it is rare: -log of the share of rows that would do so.
A column with few values therefore says little, however exactly two rows agree in it.
"""

import numpy as np
import pandas as pd
from pandas.util import hash_array
from scipy.special import gammaincc

from labnoise.data.dataset.canonical import Hashes
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.seeding import rng_for

FALSE_DISCOVERY_RATE = 0.05
MAX_COINCIDENCES_PER_ROW = 0.01
FEW_DISTINCT_ROWS = 0.05
RANKS_PER_KNOT = 8
MIN_RANK_GAP = 0.01
RANDOM_PAIRS = 4_000
# Correlations below this are within the noise of so many pairs.
MIN_CORRELATION = 0.05
# Further columns could only add to the surprise, and their correlations are costly.
MAX_COLUMNS = 512
# A row is a common pattern if, for this many columns, another row differs from it there alone.
MIN_COLUMNS_CROWDED = 2


def discoveries(p_values: Floats, n_tests: int) -> Bools:
    """The p-values that pass the Benjamini-Hochberg procedure, out of `n_tests`."""
    ordered = np.sort(p_values)
    passed = ordered <= FALSE_DISCOVERY_RATE * np.arange(1, len(ordered) + 1) / n_tests
    return p_values <= ordered[passed].max(initial=-1)


def expected_as_near(points: Floats, rows: Ints, others: Ints, pair_set: Ints) -> Floats:
    """For each set of pairs, how many rows would agree as closely by chance as its pairs do.

    Pair `i` is `rows[i]` and `others[i]`, and belongs to the set `pair_set[i]`.
    The total surprise of a random pair is taken to follow a gamma distribution (Brown's method).
    """
    n_rows = len(points)
    ones, twos = _random_pairs(n_rows)
    varied = np.flatnonzero(np.ptp(points, axis=0))[:MAX_COLUMNS]

    def surprise(span: tuple[Floats, Floats], one: Ints, two: Ints) -> Floats:
        low, high = span
        ranks = np.maximum(high[one], high[two]) - np.minimum(low[one], low[two])
        between = np.maximum(ranks, MIN_RANK_GAP) / n_rows
        return -np.log(between * (2 - between))  # the chance that two random ranks are as close

    usual = np.empty((len(varied), RANDOM_PAIRS))
    own = np.empty((len(varied), len(rows)), np.float32)
    for at, column in enumerate(varied):
        span = _rank_spans(points[:, column])
        usual[at], own[at] = surprise(span, ones, twos), surprise(span, rows, others)
    # Squaring discounts weak correlations, which the gap test in `near_numbers` allows for.
    weights = _independence(usual, power=2)
    mean, variance = weights @ usual.mean(axis=1), weights @ usual.var(axis=1) + 1e-12
    total = np.zeros(len(rows))
    for weight, surprises in zip(weights, own, strict=True):
        total += weight * surprises
    average = np.bincount(pair_set, total) / np.bincount(pair_set)
    return n_rows * gammaincc(mean**2 / variance, average * mean / variance)


def equal_pairs(codes: Ints) -> int:
    """How many ordered pairs of rows have the same code."""
    sizes = np.bincount(codes)
    return int(sizes @ (sizes - 1))


def table_repeats_by_chance(rows: Ints, by_column: list[int]) -> bool:
    """Whether independent columns would make identical rows, as ages and a few categories do.

    `rows` has a code for each row's whole content, and `by_column` each column's `equal_pairs`.
    """
    # Copies agree in every column, so they are left out of the probability of agreeing in one.
    # With only a few distinct rows, though, they are all the evidence that there is.
    identical = 0 if rows.max() < FEW_DISTINCT_ROWS * len(rows) else equal_pairs(rows)
    agreeing = (np.array(by_column) - identical) / (len(rows) * (len(rows) - 1) - identical or 1)
    return bool(len(rows) * agreeing.prod() >= MAX_COINCIDENCES_PER_ROW)


def rows_repeat_by_chance(table: pd.DataFrame, hashes: Hashes) -> Bools:
    """Rows that have an identical row, where values as common as theirs would explain that."""
    _, first, distinct, repeats = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    repeated = np.flatnonzero(repeats > 1)
    if not len(repeated) or len(first) == 1:
        return repeats[distinct] > 1
    ones, twos = _random_pairs(len(first))
    own, usual, cells = [], [], []
    for position, (_, column) in enumerate(table.iloc[first, :MAX_COLUMNS].items()):
        values = pd.factorize(column, use_na_sentinel=False)[0]
        own.append(_surprise_of_values(np.bincount(values))[values[repeated]])
        usual.append(values[ones] == values[twos])
        cells.append(hash_array(values * MAX_COLUMNS + position))
    total = _independence(np.array(usual, float), power=1) @ np.array(own)
    # Any single value can recur, so the rarest column may not lower this below the repeats seen.
    rarest = np.max(own, axis=0)
    expected = np.maximum(len(table) * np.exp(-rarest), repeats[repeated]) * np.exp(rarest - total)
    expected[_one_cell_apart(cells)[repeated] >= MIN_COLUMNS_CROWDED] = 1
    by_chance = np.zeros(len(first), bool)
    by_chance[repeated] = ~discoveries(expected, len(first))
    return by_chance[distinct]


def _one_cell_apart(cells: list[Hashes]) -> Ints:
    """For each row, in how many columns some other row differs from it there alone."""
    whole, counts = sum(cells), np.zeros(len(cells[0]), np.int64)
    for column in cells:
        counts += pd.Index(whole - column).duplicated(keep=False)
    return counts


def _surprise_of_values(counts: Ints) -> Floats:
    """-log of each value's share. A value seen once gets the rate at which any two rows agree."""
    n_rows = counts.sum()
    any_two = min((counts @ (counts - 1) + 1) / n_rows**2, 1 / n_rows)
    shares = np.where(counts > 1, counts / n_rows, any_two)
    # A value that most rows hold, such as a one-hot column's zero, is no evidence of copying.
    return np.where(shares > 2 / 3, 0, -np.log(shares))


def _random_pairs(n_rows: int) -> tuple[Ints, Ints]:
    rng = rng_for("pairs")
    ones = rng.integers(n_rows, size=RANDOM_PAIRS)
    return ones, (ones + rng.integers(1, n_rows, size=RANDOM_PAIRS)) % n_rows


def _rank_spans(values: Floats) -> tuple[Floats, Floats]:
    """The first and last rank of the rows that hold each value.

    A value held once has its rank interpolated, so that it can be nearer than one rank to another.
    """
    distinct, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    middle = np.cumsum(counts) - (counts + 1) / 2
    knots = (counts > 1) | (np.arange(len(counts)) % RANKS_PER_KNOT == 0)
    knots[-1] = True
    middle = np.interp(distinct, distinct[knots], middle[knots])
    return (middle - (counts - 1) / 2)[position], (middle + (counts - 1) / 2)[position]


def _independence(agreements: Floats, power: int) -> Floats:
    """A weight per column, from columns × random pairs. Columns that say the same share one."""
    centred = agreements - agreements.mean(axis=1, keepdims=True)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6
    shared = np.maximum(centred @ centred.T - MIN_CORRELATION, 0) / (1 - MIN_CORRELATION)
    return 1 / np.maximum((shared**power).sum(axis=1), 1)
