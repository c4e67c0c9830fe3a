"""The units that `monitor` scores: one per item, batch and version of the instructions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.scales import NUMERIC, Scale
from labnoise.data.annotations.units import split_into_units
from labnoise.data.tables.coded import GAP, Coded
from labnoise.errors import InputError
from labnoise.labelling.consensus.methods import labels_by, method_named, method_on
from labnoise.labelling.label_counts import LabelCounts, count_labels
from labnoise.labelling.monitor.periods import merge_late_answers
from labnoise.stats.arrays import Bools, Ints

ONLY_BATCH = "all"
MAX_NUMERIC_LABELS = 101


@dataclass(frozen=True, eq=False)
class ScoredUnits:
    """One entry per unit, in the order of batches, then of versions.

    Attributes:
        label: The consensus, reached without gold; `GAP` for a tie, which is never right.
        answers: The input, sorted by unit, whose `item` codes are positions in these arrays.
    """

    batch: Ints
    version: Ints
    item: Ints
    gold: Ints
    label: Ints
    answers: Annotations
    batch_names: pd.Index
    item_names: list[Any]

    @cached_property
    def label_names(self) -> list[Any]:
        return self.answers.label.names.tolist()

    @cached_property
    def counts(self) -> LabelCounts:
        return count_labels(self.answers.item, self.answers.label)

    @cached_property
    def scored(self) -> Ints:
        """The units of gold."""
        return np.flatnonzero(self.gold != GAP)

    @cached_property
    def right(self) -> Bools:
        return (self.label == self.gold) & (self.gold != GAP)

    @cached_property
    def gold_answers(self) -> Ints:
        """The rows of `answers` that are on gold."""
        return np.flatnonzero(self.gold[self.answers.item.codes] != GAP)

    def span(self, first: int, last: int) -> tuple[int, int]:
        """Where the units of batches `first` to `last` start and stop."""
        start, stop = np.searchsorted(self.batch, [first, last + 1])
        return int(start), int(stop)

    def latest_gold(self, first: int, last: int) -> Ints:
        """The latest unit of each gold item in batches `first` to `last`."""
        start, stop = self.span(first, last)
        rows = self.scored[slice(*self.scored.searchsorted([start, stop]))]
        return rows[self._served_next[rows] >= stop]

    def answers_on(self, rows: Ints) -> Ints:
        """The rows of `answers` that belong to these units."""
        starts, sizes = self._answer_starts[rows], self._answer_starts[rows + 1]
        sizes = sizes - starts
        return np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())

    @cached_property
    def _served_next(self) -> Ints:
        """For gold, the item's next unit; past the end if there is none."""
        following = np.full(len(self.item), len(self.item))
        rows = pd.Series(self.scored).groupby(self.item[self.scored])
        following[self.scored] = rows.shift(-1, fill_value=len(self.item))
        return following

    @cached_property
    def _answer_starts(self) -> Ints:
        return np.searchsorted(self.answers.item.codes, np.arange(len(self.item) + 1))


def is_latest(subjects: Ints) -> Bools:
    """Marks the last occurrence of each subject."""
    return ~pd.Index(subjects).duplicated(keep="last")


def score_units(annotations: Annotations, method: str) -> ScoredUnits:
    method = method_named(method)
    if annotations.scale != Scale.NOMINAL and annotations.label.n_names > MAX_NUMERIC_LABELS:
        raise InputError(
            f"monitor compares labels exactly, and these ratings take {annotations.label.n_names:,}"
            f" values. Round them to at most {MAX_NUMERIC_LABELS} levels, or use `agreement`."
        )
    only = Coded(np.zeros(annotations.n_answers, np.intp), pd.Index([ONLY_BATCH]))
    versions = annotations.instructions or only
    batches = annotations.batch or versions
    batches, waiting = merge_late_answers(annotations, batches, versions.codes)
    unit, (batch, version, item) = split_into_units(batches, versions, annotations.item)
    order = np.argsort(unit, kind="stable")
    answers = Annotations(
        item=Coded(unit[order], pd.RangeIndex(len(item.codes))),
        annotator=annotations.annotator.take(order),
        label=annotations.label.take(order),
        # Ratings are compared exactly, so they are combined as ordered classes, never averaged.
        scale=Scale.ORDINAL if annotations.scale in NUMERIC else annotations.scale,
        values=annotations.values,
    )
    labels = labels_by(method_on(answers.scale, method), answers, use_gold=False)
    gold = annotations.gold_codes[item.codes]
    gold[unit[waiting]] = GAP
    return ScoredUnits(
        batch=batch.codes,
        version=version.codes,
        item=item.codes,
        gold=gold,
        label=np.where(labels.tied, GAP, labels.codes),
        answers=answers,
        batch_names=batches.names,
        item_names=item.names.tolist(),
    )
