"""Put the rows in an order of their own, and decide which of them are held out together."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from labnoise.data.dataset.canonical import canonical_form, with_typed_features
from labnoise.data.dataset.copies.detect import copy_sets, joined_sets
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.encoder import Embedding, embed
from labnoise.errors import InputError
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import sparse_counts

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
    embedding: Embedding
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
    typed, notes = with_typed_features(dataset)
    if not typed.features.shape[1]:
        unused = "; ".join(f"{column.name}: {column.reason}" for column in typed.columns[:8])
        raise InputError(
            f"There is no column to learn from{unused and f' ({unused})'}."
            " Add columns that describe each row, or pass --probabilities."
        )
    form = canonical_form(typed)
    order, copies = form.order, copy_sets(form, dataset.labels.codes)
    hashes, codes = form.hashes[order], dataset.labels.codes[order]
    groups = np.zeros_like(codes) if dataset.groups is None else dataset.groups.codes[order]
    blocks, copies_apart = copies, False
    if dataset.groups is not None:
        blocks = joined_sets(groups, copies)
        largest = np.bincount(blocks).max()
        if copies_apart := bool(largest > max(len(codes) / 2, np.bincount(groups).max())):
            blocks = groups
    changes = (np.diff(hashes) != 0) | (np.diff(codes) != 0) | (np.diff(groups) != 0)
    return Rows(
        order=order,
        embedding=embed(form),
        codes=codes,
        alike=np.r_[0, np.cumsum(changes)],
        copies=copies,
        blocks=blocks,
        copies_apart=copies_apart,
        notes=tuple(notes),
    )
