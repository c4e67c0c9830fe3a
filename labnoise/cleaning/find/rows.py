"""Put the rows in an order of their own, and decide which of them are held out together."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from labnoise.cleaning.find.canonical import Hashes, row_hashes, with_sorted_columns
from labnoise.cleaning.find.content import Content, read_content
from labnoise.cleaning.find.copies import copy_sets, joined_sets
from labnoise.data.dataset.column_kinds import Column, LeftOut, choose_features
from labnoise.data.dataset.dataset import Dataset
from labnoise.errors import InputError
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import sparse_counts

HARMLESS = (LeftOut.EMPTY, LeftOut.CONSTANT)
# Where this share of the sets of copies hold different labels, each label counts in full.
MIN_DISPUTED_IF_INDEPENDENT = 0.1


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows sorted by what they hold, so that the order of the input changes nothing.

    Attributes:
        order: Where each row stands in the input. All other arrays are in the sorted order.
        alike: Equal for rows that differ in nothing: content, label and group.
        copies: Each row's set of copies and near copies.
        blocks: Each row's block. A block holds whole groups and whole sets of copies.
        copies_apart: Whether copies chain the groups together, so that blocks had to ignore them.
    """

    order: Ints
    content: Content
    codes: Ints
    alike: Ints
    copies: Ints
    blocks: Ints
    copies_apart: bool
    notes: tuple[str, ...]

    @property
    def weights(self) -> Floats:
        """Copies share one vote, and a row without a label has none.

        Copies whose labels often differ were labelled one by one, though, so each keeps its own.
        """
        labelled = self.codes >= 0
        sizes = np.bincount(self.copies, labelled)
        shape = (len(sizes), self.codes.max() + 1)
        n_labels = np.diff(sparse_counts(self.copies[labelled], self.codes[labelled], shape).indptr)
        disputed = (n_labels > 1).sum() / max((sizes > 1).sum(), 1)
        sharing = max(1 - disputed / MIN_DISPUTED_IF_INDEPENDENT, 0)
        return labelled / (1 + sharing * np.maximum(sizes - 1, 0))[self.copies]

    def in_input_order(self, values: Any) -> Any:
        restored = np.empty_like(values)
        restored[self.order] = values
        return restored


def arrange(dataset: Dataset) -> Rows:
    features, columns, notes = _typed(dataset)
    _check_columns(features, columns)
    features, columns = _in_own_order(features, columns, dataset.labels.codes)
    hashes, order = _row_order(features, dataset)
    content = read_content(features, columns, order)
    copies = copy_sets(features, columns, hashes, dataset.labels.codes, order)

    hashes, codes, groups = hashes[order], dataset.labels.codes[order], _groups(dataset)[order]
    blocks, copies_apart = copies, False
    if dataset.groups is not None:
        blocks = joined_sets(groups, copies)
        largest = np.bincount(blocks).max()
        if copies_apart := bool(largest > max(len(codes) / 2, np.bincount(groups).max())):
            blocks = groups
    changes = (np.diff(hashes) != 0) | (np.diff(codes) != 0) | (np.diff(groups) != 0)
    alike = np.r_[0, np.cumsum(changes)]
    return Rows(order, content, codes, alike, copies, blocks, copies_apart, notes)


def copies_in(dataset: Dataset) -> Ints:
    """The `copies` that `arrange` finds, in input order, without the cost of the rest."""
    features, columns, _ = _typed(dataset)
    sets = np.arange(dataset.n_rows)
    if features.shape[1]:
        features, columns = _in_own_order(features, columns, dataset.labels.codes)
        hashes, order = _row_order(features, dataset)
        sets[order] = copy_sets(features, columns, hashes, dataset.labels.codes, order)
    return sets


def _in_own_order(
    features: Any, columns: tuple[Column, ...], codes: Ints
) -> tuple[Any, tuple[Column, ...]]:
    features = with_sorted_columns(features, codes)
    named = {column.name: column for column in columns if not column.reason}
    return features, tuple(named[name] for name in features) if columns else ()


def _row_order(features: Any, dataset: Dataset) -> tuple[Hashes, Ints]:
    hashes = row_hashes(features)
    return hashes, np.lexsort((_groups(dataset), dataset.labels.codes, hashes))


def _groups(dataset: Dataset) -> Ints:
    return np.zeros_like(dataset.labels.codes) if dataset.groups is None else dataset.groups.codes


def _typed(dataset: Dataset) -> tuple[Any, tuple[Column, ...], tuple[str, ...]]:
    """Features from Python get the same typing, and the same search for leaks, as a table's."""
    features, columns = dataset.features, dataset.columns
    notes: list[str] = []
    if features is None:
        raise InputError("There are no features to learn from. Pass some, or probabilities.")
    if not columns and not sparse.issparse(features):
        if np.ndim(features) > 2:
            features = np.reshape(features, (dataset.n_rows, -1))
        table = pd.DataFrame(features, copy=False)
        features, chosen, notes = choose_features(table, dataset.labels)
        columns = tuple(chosen)
        leaks = [column for column in columns if column.reason not in (None, *HARMLESS)]
        notes += [f"Left out column {column.name}: {column.reason}." for column in leaks]
    return features, columns, tuple(notes)


def _check_columns(features: Any, columns: tuple[Column, ...]) -> None:
    if not features.shape[1]:
        unused = "; ".join(f"{column.name}: {column.reason}" for column in columns[:8])
        raise InputError(
            f"There is no column to learn from{unused and f' ({unused})'}."
            " Add columns that describe each row, or pass --probabilities."
        )
