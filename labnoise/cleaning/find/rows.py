"""Put the rows in an order of their own, and decide which of them are held out together."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.dataset.canonical import canonical_form, with_typed_features
from labnoise.data.dataset.column_kinds import LeftOut
from labnoise.data.dataset.copies.detect import copy_sets, joined_sets
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.encoder import Embedding, embed
from labnoise.data.images.folder import SUFFIXES
from labnoise.data.tables.cells import is_text
from labnoise.errors import InputError, flags
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.counts import sparse_counts

# Where this share of the sets of copies hold different labels, each label counts in full.
MIN_DISPUTED_IF_INDEPENDENT = 0.1


@dataclass(frozen=True, eq=False)
class SortedRows:
    """The rows sorted by what they hold, so that the order of the input changes nothing.

    Attributes:
        order: Where each row stands in the input. All other arrays are in the sorted order.
        identical: Equal for rows that differ in nothing: content, label and group.
        copies: Each row's set of copies and near copies.
        blocks: Each row's block. A block holds whole groups and whole sets of copies.
        copies_apart: Whether copies link so many groups that `blocks` had to ignore them.
    """

    order: Ints
    embedding: Embedding
    codes: Ints
    identical: Ints
    copies: Ints
    blocks: Ints
    copies_apart: bool

    @property
    def weights(self) -> Floats:
        """A set of copies weighs as one row in a fit, and a row without a label weighs nothing.

        If copies often have different labels, they were labelled one by one and count in full.
        """
        labelled = self.codes >= 0
        sizes = np.bincount(self.copies, labelled)
        disputed = self._is_disputed.sum() / max((sizes > 1).sum(), 1)
        sharing = max(1 - disputed / MIN_DISPUTED_IF_INDEPENDENT, 0)
        return labelled / (1 + sharing * np.maximum(sizes - 1, 0))[self.copies]

    @property
    def conflicts(self) -> Ints:
        """As in `Evidence`."""
        return (self._is_disputed * self._is_disputed.cumsum())[self.copies] * (self.codes >= 0)

    @cached_property
    def _is_disputed(self) -> Bools:
        """For each set of copies, whether it has several labels."""
        labelled, shape = self.codes >= 0, (self.copies.max() + 1, self.codes.max() + 1)
        return np.diff(sparse_counts(self.copies[labelled], self.codes[labelled], shape).indptr) > 1

    def in_input_order(self, values: Any) -> Any:
        restored = np.empty_like(values)
        restored[self.order] = values
        return restored


def arrange(dataset: Dataset) -> SortedRows:
    typed, _ = with_typed_features(dataset)
    if not typed.features.shape[1]:
        unused = "; ".join(f"{column.name}: {column.reason}" for column in typed.columns[:8])
        giveaways = [column.name for column in typed.columns if column.reason is LeftOut.GIVEAWAY]
        raise InputError(
            f"There is no column to learn from{unused and f' ({unused})'}."
            " Add columns that describe each row, or pass --probabilities.",
            {flags(use=name): "it was not made from the labels" for name in giveaways}
            | {flags(image=name): "it holds images" for name in _image_columns(typed)},
        )
    form = canonical_form(typed)
    order, copies = form.order, copy_sets(form, dataset.labels.codes, dataset.pretrained)
    hashes, codes = form.hashes[order], dataset.labels.codes[order]
    groups = np.zeros_like(codes) if dataset.groups is None else dataset.groups.codes[order]
    blocks, copies_apart = copies, False
    if dataset.groups is not None:
        blocks = joined_sets(groups, copies)
        largest = np.bincount(blocks).max()
        if copies_apart := bool(largest > max(len(codes) / 2, np.bincount(groups).max())):
            blocks = groups
    changes = (np.diff(hashes) != 0) | (np.diff(codes) != 0) | (np.diff(groups) != 0)
    return SortedRows(
        order=order,
        embedding=embed(form, dataset.pretrained),
        codes=codes,
        identical=np.r_[0, np.cumsum(changes)],
        copies=copies,
        blocks=blocks,
        copies_apart=copies_apart,
    )


def _image_columns(dataset: Dataset) -> list[str]:
    names = [column.name for column in dataset.columns if column.reason is LeftOut.BYTES]
    table = pd.DataFrame() if dataset.table is None else dataset.table.head()
    names += [
        str(name)
        for name, cells in table.items()
        if is_text(cells) and cells.str.lower().str.endswith(SUFFIXES, na=False).any()
    ]
    return [name for name in names if name != "id"] or names


@dataclass(frozen=True, eq=False)
class Folds:
    """The labels, and how the rows are held out.

    Attributes:
        codes: Each row's given class, or `GAP`.
        fold: Each row's fold. Groups and copies share one.
        weights: Each row's weight in a fit, as in `SortedRows.weights`.
    """

    codes: Ints
    n_classes: int
    fold: Ints
    weights: Floats

    @cached_property
    def targets(self) -> Floats:
        """Rows × classes: one for the given class."""
        return (self.codes[:, None] == np.arange(self.n_classes)).astype(np.float32)

    @cached_property
    def held(self) -> list[Ints]:
        """The rows of each fold."""
        return [np.flatnonzero(self.fold == fold) for fold in np.unique(self.fold)]

    def weights_without(self, rows: Ints) -> Floats:
        weights = self.weights.astype(np.float32)
        weights[rows] = 0
        return weights

    def merged(self, n_folds: int) -> "Folds":
        """Fewer and larger folds, for models that must be fitted afresh for each."""
        return replace(self, fold=self.fold % n_folds)

    def take(self, rows: Ints) -> "Folds":
        return replace(
            self, codes=self.codes[rows], fold=self.fold[rows], weights=self.weights[rows]
        )
