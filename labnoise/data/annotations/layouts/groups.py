"""Find the columns that hold answers to one question, and measure how far they agree."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.column_names import families
from labnoise.data.tables.cells import is_nested
from labnoise.data.tables.numbers import GAP_WORDS
from labnoise.data.tables.spellings import folded
from labnoise.stats.arrays import Bools, Floats, Ints

NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?")
ROWS_SAMPLED, CELLS_SAMPLED, MIN_CELLS = 1000, 200_000, 20
SHORT_FORMS = {"y": "yes", "n": "no", "true": "1", "false": "0"}
MAX_POINTS = 11  # of a rating scale
MAX_COMPARED = 300  # columns that each other one is compared with


@dataclass(frozen=True, eq=False)
class Sample:
    """Some rows of some columns.

    Attributes:
        codes: Equal for equal answers in any column; -1 for a gap.
        numbers: NaN where a cell is no number.
    """

    names: list[Any]
    codes: Ints
    numbers: Floats

    def of(self, names: list[Any]) -> "Sample":
        places = pd.Index(self.names).get_indexer(pd.Index(names))
        return Sample(names, self.codes[:, places], self.numbers[:, places])

    def transposed(self) -> "Sample":
        return Sample(list(range(len(self.codes))), self.codes.T, self.numbers.T)

    @property
    def filled(self) -> Bools:
        return self.codes >= 0

    @property
    def is_numeric(self) -> Bools:
        """For each column. A stray word does not change it."""
        return (~np.isnan(self.numbers)).sum(axis=0) > 0.8 * self.filled.sum(axis=0)


def sample_of(table: pd.DataFrame, names: list[Any]) -> Sample:
    """Rows from all over the table, and a few more for each column that is seldom filled."""
    most = min(ROWS_SAMPLED, max(MIN_CELLS, CELLS_SAMPLED // max(1, len(names))))
    names = [name for name in names if not is_nested(table[name].head(most))]
    chosen = np.zeros(len(table), bool)
    chosen[np.random.default_rng(0).choice(len(table), min(most, len(table)), replace=False)] = True
    for name in names:
        if table[name].iloc[np.flatnonzero(chosen)].count() < MIN_CELLS:
            chosen[np.flatnonzero(table[name].notna())[:3]] = True
    cells = table.loc[chosen, names].to_numpy(object)
    codes, values = pd.factorize(cells.ravel())
    words = pd.Series([folded(str(value)) for value in values], dtype=object).replace(SHORT_FORMS)
    merged, words_used = pd.factorize(words.mask(words.isin(["", *GAP_WORDS]) & (words != "none")))
    codes = np.append(merged, -1)[codes].reshape(cells.shape)
    numbers = [float(x.replace(",", ".")) if NUMBER.fullmatch(x) else np.nan for x in words_used]
    return Sample(names, codes, np.append(numbers, np.nan)[codes])


def answer_groups(sample: Sample) -> list[list[Any]]:
    """Sets of two or more columns that draw on the same labels or scale. The likeliest first."""
    linked = _links(sample)
    group = np.arange(len(sample.names))
    while True:
        # Each column takes the lowest group among those it is linked to.
        lowest = group.copy()
        for one, other in (linked, linked[::-1]):
            np.minimum.at(lowest, one, group[other])
        if np.array_equal(lowest, group):
            break
        group = lowest
    found = [
        [name for name, own in zip(sample.names, group, strict=True) if own == number]
        for number, size in Counter(group.tolist()).items()
        if size > 1
    ]
    answers = [names for names in found if not _is_content(sample.of(names))]
    if found and not answers:  # such as items on which everyone agrees, a column each
        return [[name for name in sample.names if any(name in names for names in found)]]
    return sorted(answers, key=lambda names: -agreement(sample.of(names)))


def agreement(sample: Sample) -> float:
    """Beyond chance: on exact matches or, for numbers, by their variance if that gives more."""
    rows = np.nonzero(sample.filled)[0]
    exact = agreement_within(rows, sample.codes[sample.filled])
    known = ~np.isnan(sample.numbers)
    if not sample.is_numeric.all() or not known.any():
        return exact
    values = pd.Series(sample.numbers[known])
    within = values.groupby(np.nonzero(known)[0]).var().mean()
    return max(exact, 1 - within / values.var()) if values.var() > 0 and within >= 0 else exact


def agreement_within(group: Ints, codes: Ints) -> float:
    """How often two values of one group match, beyond chance."""
    if not (n_pairs := _n_pairs(group)):
        return 0.0
    matching = _n_pairs(group.astype(np.int64) * (codes.max() + 1) + codes) / n_pairs
    chance = _n_pairs(codes) / _n_pairs(np.zeros(len(codes), np.intp))
    return 1.0 if chance == 1 else (matching - chance) / (1 - chance)


def _n_pairs(keys: Ints) -> float:
    sizes = np.unique(keys, return_counts=True)[1].astype(float)
    return float(sizes @ (sizes - 1))


def _links(sample: Sample) -> tuple[Ints, Ints]:
    """Pairs of columns whose values could be answers to the same question."""
    n_columns, numeric = len(sample.names), sample.is_numeric
    fullest = np.argsort(-sample.filled.sum(axis=0), kind="stable")[:MAX_COMPARED]
    shared, in_range = np.zeros((2, n_columns, len(fullest)))
    n_filled = np.maximum(sample.filled.sum(axis=0), 1)
    for at, other in enumerate(fullest):
        values = np.unique(sample.codes[sample.filled[:, other], other])
        shared[:, at] = np.isin(sample.codes, values).sum(axis=0) / n_filled
        if numeric[other]:
            low, high = np.nanmin(sample.numbers[:, other]), np.nanmax(sample.numbers[:, other])
            near = np.abs(sample.numbers - (low + high) / 2) <= 1.5 * np.maximum(high - low, 1)
            in_range[:, at] = near.sum(axis=0) / n_filled
    # Ratings lie within the range of row numbers too, so scores must fit both ways.
    fits = in_range >= 0.8
    fits[fullest] &= fits[fullest].T
    n_values = np.array([len(set(column[column >= 0])) for column in sample.codes.T])
    is_scale = n_values[fullest] <= np.minimum(MAX_POINTS, n_filled[fullest] / 2)
    both_numeric = numeric[:, None] & numeric[fullest]
    alike = np.where(both_numeric, fits | ((shared >= 0.8) & is_scale), shared >= 0.2)
    ones, others = np.nonzero(alike)
    pairs = [np.column_stack([ones, fullest[others]])]
    for family in families(np.array(sample.names, object)[numeric]):
        places = pd.Index(sample.names).get_indexer(pd.Index(family))
        if all(re.search(r"\d", str(name)) for name in family):
            pairs.append(np.column_stack([places[:-1], places[1:]]))
    both = np.concatenate(pairs)
    return both[:, 0], both[:, 1]


def _is_content(sample: Sample) -> bool:
    """Constants; or columns of many words or ids, which hardly ever match within a row."""
    n_values = len(np.unique(sample.codes[sample.filled]))
    many = n_values > max(MAX_POINTS, len(sample.codes) / 10)
    return n_values == 1 or (many and agreement(sample) < 0.05)
