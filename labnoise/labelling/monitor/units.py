"""The units that `monitor` scores: one per item, batch and version of the instructions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.scales import NUMERIC, Scale
from labnoise.data.annotations.units import split_into_units
from labnoise.data.tables.coded import GAP, Coded, match_ids
from labnoise.errors import InputError
from labnoise.labelling.consensus.methods import labels_by, method_named, method_on
from labnoise.labelling.label_counts import LabelCounts, count_labels, values_at
from labnoise.labelling.monitor.periods import merge_late_answers
from labnoise.stats.arrays import Bools, Ints

ONLY_BATCH = "all"
MAX_NUMERIC_LABELS = 101
FEW_OUT = 0.02  # of a batch's answers. So few empty cells seldom come back, and count as skips.


@dataclass(frozen=True, eq=False)
class ScoredUnits:
    """One entry per unit, in the order of batches, then of versions.

    Attributes:
        label: The consensus, reached without gold; `GAP` for a tie, which is never right.
        n_out: The answers that are still to come. Until they have, the vote is not scored.
        answers: The input, sorted by unit, whose `item` codes are positions in these arrays.
    """

    batch: Ints
    version: Ints
    item: Ints
    gold: Ints
    label: Ints
    n_out: Ints
    answers: Annotations
    batch_names: pd.Index
    n_items: int

    @cached_property
    def label_names(self) -> list[Any]:
        return self.answers.label.names.tolist()

    @cached_property
    def counts(self) -> LabelCounts:
        return count_labels(self.answers.item, self.answers.label)

    @cached_property
    def scored(self) -> Ints:
        """The units of gold that have all their answers."""
        return np.flatnonzero((self.gold != GAP) & (self.n_out == 0))

    def at_best(self) -> "ScoredUnits":
        """As if every answer that is still out came back right."""
        counts = self.counts
        rivals = counts.table.copy()
        rivals.data[counts.cell_label == self.gold[counts.cell_item]] = 0
        wins = (
            values_at(counts.table, self.gold) + self.n_out > rivals.max(axis=1).toarray().ravel()
        )
        label = np.where((self.n_out > 0) & wins, self.gold, self.label)
        return replace(self, label=label, n_out=np.zeros_like(self.n_out))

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
    gold = np.full(len(item.codes), GAP)
    np.maximum.at(gold, unit, annotations.answer_gold)
    gold[unit[waiting]] = GAP
    answers = replace(
        annotations.regrouped(unit, item.codes).take(order),
        gold=gold,
        earlier_gold=None,
        # Ratings are compared exactly, so they are combined as ordered classes, never averaged.
        scale=Scale.ORDINAL if annotations.scale in NUMERIC else annotations.scale,
    )
    labels = labels_by(method_on(answers.scale, method), answers, use_gold=False)
    return ScoredUnits(
        batch=batch.codes,
        version=version.codes,
        item=item.codes,
        gold=gold,
        label=np.where(labels.tied, GAP, labels.codes),
        n_out=_answers_out(annotations.progress.owed, batch, item, batches.codes),
        answers=answers,
        batch_names=batches.names,
        n_items=item.n_names,
    )


def owed_by_batch(units: ScoredUnits) -> Ints:
    """For each answer that is owed, its batch; the last, if the batches are not the plan's."""
    owed = units.answers.progress.owed
    found = match_ids(owed["batch"], Coded(units.batch, units.batch_names))
    return np.where(found == GAP, len(units.batch_names) - 1, found)


def _answers_out(owed: pd.DataFrame, batch: Coded, item: Coded, given: Ints) -> Ints:
    """`batch` and `item` have an entry for each unit, and `given` the batch of each answer."""
    if owed.empty:
        return np.zeros(len(item.codes), int)
    units = pd.DataFrame({"item": item.codes, "batch": batch.codes}).reset_index(names="unit")
    # Where the batches are not the plan's, an answer is owed to the item's latest unit.
    latest = units.drop_duplicates("item", keep="last").assign(batch=GAP)
    codes = {"item": match_ids(owed["item"], item), "batch": match_ids(owed["batch"], batch)}
    found = pd.DataFrame(codes).merge(pd.concat([units, latest]))
    n_out = np.bincount(found["unit"], minlength=len(units))
    is_late = np.bincount(batch.codes, n_out) > FEW_OUT * np.bincount(given)
    return n_out * is_late[batch.codes]
