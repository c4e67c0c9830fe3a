"""Put the rows in an order of their own, and decide which of them are held out together."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from labnoise.cleaning.finder.canonical import row_hashes, with_sorted_columns
from labnoise.cleaning.finder.content import Content, read_content
from labnoise.cleaning.finder.copies import copy_sets, joined_sets, repeats_by_chance
from labnoise.data.dataset import Dataset
from labnoise.data.features import Column, choose_features
from labnoise.errors import InputError
from labnoise.stats.arrays import Floats, Ints

HARMLESS = ("empty", "the same in every row")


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
        """Copies share one vote, and a row without a label has none."""
        labelled = self.codes >= 0
        return labelled / np.maximum(np.bincount(self.copies, labelled), 1)[self.copies]

    def in_input_order(self, values: Any) -> Any:
        restored = np.empty_like(values)
        restored[self.order] = values
        return restored


def arrange(dataset: Dataset) -> Rows:
    features, columns, notes = _typed(dataset)
    codes = dataset.labels.codes
    groups = np.zeros_like(codes) if dataset.groups is None else dataset.groups.codes
    features = with_sorted_columns(features, codes)
    if columns:
        named = {column.name: column for column in columns if not column.reason}
        columns = tuple(named[name] for name in features)
    hashes = row_hashes(features)
    coincidences = np.zeros(len(codes), bool)
    if columns and all(column.use != "text" for column in columns):
        coincidences = repeats_by_chance(features, hashes)
    order = np.lexsort((groups, codes, hashes))
    hashes, codes, groups = hashes[order], codes[order], groups[order]
    content = read_content(features, columns, order)

    copies = copy_sets(content.measures(), hashes, coincidences[order], codes)
    blocks, copies_apart = copies, False
    if dataset.groups is not None:
        blocks = joined_sets(groups, copies)
        largest = np.bincount(blocks).max()
        if copies_apart := bool(largest > max(len(codes) / 2, np.bincount(groups).max())):
            blocks = groups
    changes = (np.diff(hashes) != 0) | (np.diff(codes) != 0) | (np.diff(groups) != 0)
    alike = np.r_[0, np.cumsum(changes)]
    return Rows(order, content, codes, alike, copies, blocks, copies_apart, notes)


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
        leaks = [column for column in columns if column.reason not in ("", *HARMLESS)]
        notes += [f"Left out column {column.name}: {column.reason}." for column in leaks]
    if not features.shape[1]:
        unused = "; ".join(f"{column.name}: {column.reason}" for column in columns[:8])
        raise InputError(
            f"There is no column to learn from{unused and f' ({unused})'}."
            " Add columns that describe each row, or pass --probabilities."
        )
    return features, columns, tuple(notes)
