"""How often each item got each label, in memory linear in the answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from labnoise.data.tables.coded import Coded
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.counts import sparse_counts


@dataclass(frozen=True, eq=False)
class LabelCounts:
    """Items × labels. A cell is one label that one item got, however many times.

    Attributes:
        units_per_item: For each row, how many rows are units of the same item. Intervals count
            those as one observation.
    """

    table: sparse.csr_array
    units_per_item: Floats

    @property
    def n_items(self) -> int:
        return self.table.shape[0]

    @property
    def n_labels(self) -> int:
        return self.table.shape[1]

    @cached_property
    def cell_item(self) -> Ints:
        return rows_of(self.table)

    @cached_property
    def cell_label(self) -> Ints:
        return self.table.indices.astype(np.intp)

    @cached_property
    def cell_share(self) -> Floats:
        """Each cell's share of its item's answers."""
        return self.table.data / self.answers[self.cell_item]

    @cached_property
    def labels_given(self) -> Ints:
        """The number of different labels on each item."""
        return np.diff(self.table.indptr)

    @cached_property
    def answers(self) -> Floats:
        return self.item_sums(self.table.data)

    @cached_property
    def usable(self) -> Bools:
        """The items on which annotators can agree or disagree."""
        return self.answers >= 2

    @cached_property
    def pairs_differing(self) -> Floats:
        """The share of each item's pairs of answers that differ; 0 where there is no pair."""
        return self.per_pair(self.answers**2 - self.item_sums(self.table.data**2))

    @cached_property
    def label_totals(self) -> Floats:
        """How often each label was given on usable items."""
        return self.usable.astype(float) @ self.table

    def take(self, rows: Ints) -> "LabelCounts":
        return LabelCounts(self.table[rows], self.units_per_item[rows])

    def tally(self, row: int) -> list[tuple[int, int]]:
        """One item's (label code, count) pairs, the most given first."""
        cells = slice(self.table.indptr[row], self.table.indptr[row + 1])
        labels, counts = self.table.indices[cells].tolist(), self.table.data[cells].tolist()
        return sorted(zip(labels, map(int, counts), strict=True), key=lambda cell: -cell[1])

    def item_sums(self, by_cell: Floats) -> Floats:
        return np.bincount(self.cell_item, by_cell, self.n_items).astype(float, copy=False)

    def item_means(self, by_label: Floats) -> Floats:
        """The mean over each item's answers of a figure that belongs to the label."""
        return self.table @ by_label / np.maximum(self.answers, 1)

    def per_pair(self, totals: Floats) -> Floats:
        """Each item's total over its ordered pairs of answers, as a mean."""
        return totals / np.maximum(self.answers * (self.answers - 1), 1)


def count_labels(item: Coded, label: Coded, units_per_item: Floats | None = None) -> LabelCounts:
    """`item` and `label` have an entry per answer. Their codes number the rows and columns."""
    table = sparse_counts(item.codes, label.codes, (item.n_names, label.n_names))
    return LabelCounts(table, np.ones(item.n_names) if units_per_item is None else units_per_item)


def rows_of(table: sparse.csr_array) -> Ints:
    """The row of each stored value."""
    return np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))


def values_at(table: sparse.csr_array, columns: Ints) -> Floats:
    """Each row's value in the column given for it; 0 for `GAP`."""
    row = rows_of(table)
    chosen = table.data * (table.indices == columns[row])
    return np.bincount(row, chosen, table.shape[0]).astype(float)
