"""The annotators, label pairs and items behind a batch's figures."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from labnoise.data.tables.coded import GAP
from labnoise.labelling.agreement.disputes import disputed_pairs, most_disputed
from labnoise.labelling.annotators.accuracy import SIGNIFICANT, shortfall_p_values
from labnoise.labelling.monitor.findings import Finding
from labnoise.labelling.monitor.units import ScoredUnits, is_latest
from labnoise.labelling.to_read import ItemToRead, items_to_read
from labnoise.stats.arrays import Ints

MAX_LISTED = 10
MAX_UNITS_READ = 5_000  # of earlier batches; the newest is always read whole


@dataclass(frozen=True)
class WeakAnnotator:
    """Someone who misses more than the others: misses gold, or else the consensus."""

    annotator: Any
    n_missed: int
    n_answers: int
    others_missed: float


@dataclass(frozen=True)
class LabelPair:
    """On gold, `first` was right and `second` was given; otherwise both were given."""

    first: Any
    second: Any
    n_items: int


@dataclass(frozen=True)
class Causes:
    """Each list has the worst first. `on_gold` says what annotators and pairs were judged by."""

    on_gold: bool
    annotators: tuple[WeakAnnotator, ...]
    label_pairs: tuple[LabelPair, ...]
    missed_gold: tuple[ItemToRead, ...]
    disputed_items: tuple[ItemToRead, ...]


def disputed_by_batch(units: ScoredUnits) -> list[Ints]:
    """Each batch's most disputed units."""
    counts = units.counts
    rows = most_disputed(counts, counts.pairs_differing)
    rows = rows[counts.labels_given[rows] > 1]
    rows = rows[np.argsort(units.batch[rows], kind="stable")]
    starts = units.batch[rows].searchsorted(np.arange(1, len(units.batch_names)))
    return [part[:MAX_LISTED] for part in np.split(rows, starts)]


def find_causes(
    units: ScoredUnits, disputed: list[Ints], batch: int, worst: Finding | None
) -> Causes:
    """From the batches that `worst`, a shortfall, rests on; without one, from `batch` alone."""
    first, last = (worst.first, worst.last) if worst else (batch, batch)
    gold = units.latest_gold(first, last)
    on_gold = worst.on_gold if worst else len(gold) > 0
    if worst and worst.measure in ("recall", "precision") and worst.member is not None:
        codes = units.gold if worst.measure == "recall" else units.label
        gold = gold[codes[gold] == units.answers.label.names.get_loc(worst.member)]
    missed = gold[~units.right[gold]][::-1]
    if on_gold:
        annotators = _find_weak_annotators(units, gold, units.gold)
        pairs = _confusions(units, missed)
    else:
        start, stop = units.span(last, last)
        earliest = max(units.span(first, last)[0], start - MAX_UNITS_READ)
        rows = earliest + np.flatnonzero(units.counts.usable[earliest:stop])
        rows = rows[is_latest(units.item[rows])]
        annotators, pairs = _find_weak_annotators(units, rows, units.label), _disputes(units, rows)
    return Causes(
        on_gold=on_gold,
        annotators=annotators,
        label_pairs=pairs,
        missed_gold=units_to_read(units, missed[:MAX_LISTED]),
        disputed_items=units_to_read(units, disputed[last]),
    )


def units_to_read(units: ScoredUnits, rows: Ints) -> tuple[ItemToRead, ...]:
    return items_to_read(units.answers, rows, units.answers_on(rows))


def _find_weak_annotators(
    units: ScoredUnits, rows: Ints, reference: Ints
) -> tuple[WeakAnnotator, ...]:
    answers, at = units.answers, units.answers_on(rows)
    right = answers.label.codes[at] == reference[answers.item.codes[at]]
    trials = np.bincount(answers.annotator.codes[at])
    annotators = np.flatnonzero(trials)
    if len(annotators) < 2:
        return ()
    hits = np.bincount(answers.annotator.codes[at], right)[annotators].astype(float)
    trials = trials[annotators]
    # Smoothed, so that one slip among flawless colleagues is not impossible.
    others = (hits.sum() - hits + 1) / (trials.sum() - trials + 2)
    p_values = shortfall_p_values(hits, trials.astype(float), others)
    # Every annotator is tested, so they share the significance level (Bonferroni).
    ranked = np.argsort(p_values, kind="stable")[:MAX_LISTED]
    return tuple(
        WeakAnnotator(
            annotator=answers.annotator.names[annotators[one]],
            n_missed=int(trials[one] - hits[one]),
            n_answers=int(trials[one]),
            others_missed=float(1 - (hits.sum() - hits[one]) / (trials.sum() - trials[one])),
        )
        for one in ranked[p_values[ranked] < SIGNIFICANT / len(annotators)]
    )


def _confusions(units: ScoredUnits, missed: Ints) -> tuple[LabelPair, ...]:
    """Each wrong label that was given, so that a tie shows its pair too."""
    if not len(missed):
        return ()
    answers, at = units.answers, units.answers_on(missed)
    names, size = units.label_names, answers.label.n_names
    row, given = np.divmod(np.unique(answers.item.codes[at] * size + answers.label.codes[at]), size)
    decided = units.label[row]
    wrong = (given != units.gold[row]) & ((given == decided) | (decided == GAP))
    cells, counts = np.unique((units.gold[row] * size + given)[wrong], return_counts=True)
    return tuple(
        LabelPair(names[cells[one] // size], names[cells[one] % size], int(counts[one]))
        for one in np.argsort(-counts, kind="stable")[:MAX_LISTED]
    )


def _disputes(units: ScoredUnits, rows: Ints) -> tuple[LabelPair, ...]:
    names = units.label_names
    return tuple(
        LabelPair(names[pair.first], names[pair.second], pair.n_items)
        for pair in disputed_pairs(units.counts.take(rows), MAX_LISTED)
    )
