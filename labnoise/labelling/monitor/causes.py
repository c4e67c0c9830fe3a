"""The people, label pairs and items behind a batch's figures."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from labnoise.data.tables.coded import GAP
from labnoise.labelling.agreement.disputes import disputed_pairs, most_disputed
from labnoise.labelling.annotators.colleagues import SIGNIFICANT, shortfall_p_values
from labnoise.labelling.monitor.findings import Finding
from labnoise.labelling.monitor.servings import Servings, is_latest
from labnoise.stats.arrays import Ints

MAX_LISTED = 10
MAX_SERVINGS_READ = 5_000  # of earlier batches; the newest is always read whole


@dataclass(frozen=True)
class Culprit:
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
class ItemToRead:
    """`votes` holds (label, count), the most given first. `gold` is None for an ordinary task."""

    item: Any
    gold: Any
    votes: tuple[tuple[Any, int], ...]


@dataclass(frozen=True)
class Causes:
    """Each list has the most telling first. `on_gold` says what people and pairs were judged by."""

    on_gold: bool
    annotators: tuple[Culprit, ...]
    label_pairs: tuple[LabelPair, ...]
    missed_gold: tuple[ItemToRead, ...]
    disputed_items: tuple[ItemToRead, ...]


def disputed_by_batch(servings: Servings) -> list[Ints]:
    """Each batch's most disputed servings."""
    votes = servings.votes
    rows = most_disputed(votes, votes.pairs_differing)
    rows = rows[votes.labels_given[rows] > 1]
    rows = rows[np.argsort(servings.batch[rows], kind="stable")]
    starts = servings.batch[rows].searchsorted(np.arange(1, len(servings.batch_names)))
    return [part[:MAX_LISTED] for part in np.split(rows, starts)]


def find_causes(
    servings: Servings, disputed: list[Ints], batch: int, worst: Finding | None
) -> Causes:
    """From the batches that `worst`, a shortfall, rests on; without one, from `batch` alone."""
    first, last = (worst.first, worst.last) if worst else (batch, batch)
    gold = servings.latest_gold(first, last)
    on_gold = worst.on_gold if worst else len(gold) > 0
    if worst and worst.measure in ("recall", "precision") and worst.member is not None:
        codes = servings.gold if worst.measure == "recall" else servings.label
        gold = gold[codes[gold] == servings.answers.label.names.get_loc(worst.member)]
    missed = gold[~servings.right[gold]][::-1]
    if on_gold:
        people, pairs = _culprits(servings, gold, servings.gold), _confusions(servings, missed)
    else:
        start, stop = servings.span(last, last)
        earliest = max(servings.span(first, last)[0], start - MAX_SERVINGS_READ)
        rows = earliest + np.flatnonzero(servings.votes.usable[earliest:stop])
        rows = rows[is_latest(servings.item[rows])]
        people, pairs = _culprits(servings, rows, servings.label), _disputes(servings, rows)
    return Causes(
        on_gold=on_gold,
        annotators=people,
        label_pairs=pairs,
        missed_gold=items_to_read(servings, missed[:MAX_LISTED]),
        disputed_items=items_to_read(servings, disputed[last]),
    )


def items_to_read(servings: Servings, rows: Ints) -> tuple[ItemToRead, ...]:
    names = servings.label_names
    return tuple(
        ItemToRead(
            item=servings.item_names[servings.item[row]],
            gold=None if servings.gold[row] == GAP else names[servings.gold[row]],
            votes=tuple((names[label], count) for label, count in servings.votes.tally(row)),
        )
        for row in rows.tolist()
    )


def _culprits(servings: Servings, rows: Ints, reference: Ints) -> tuple[Culprit, ...]:
    answers, at = servings.answers, servings.answers_on(rows)
    right = answers.label.codes[at] == reference[answers.item.codes[at]]
    trials = np.bincount(answers.annotator.codes[at])
    people = np.flatnonzero(trials)
    if len(people) < 2:
        return ()
    hits = np.bincount(answers.annotator.codes[at], right)[people].astype(float)
    trials = trials[people]
    # Smoothed, so that one slip among flawless colleagues is not impossible.
    others = (hits.sum() - hits + 1) / (trials.sum() - trials + 2)
    p_values = shortfall_p_values(hits, trials.astype(float), others)
    # Every annotator is tested, so they share the significance level (Bonferroni).
    ranked = np.argsort(p_values, kind="stable")[:MAX_LISTED]
    return tuple(
        Culprit(
            answers.annotator.names[people[one]],
            int(trials[one] - hits[one]),
            int(trials[one]),
            float(1 - (hits.sum() - hits[one]) / (trials.sum() - trials[one])),
        )
        for one in ranked[p_values[ranked] < SIGNIFICANT / len(people)]
    )


def _confusions(servings: Servings, missed: Ints) -> tuple[LabelPair, ...]:
    """Each wrong label that was given, so that a tie shows its pair too."""
    if not len(missed):
        return ()
    answers, at = servings.answers, servings.answers_on(missed)
    names, size = servings.label_names, answers.label.n_names
    row, given = np.divmod(np.unique(answers.item.codes[at] * size + answers.label.codes[at]), size)
    decided = servings.label[row]
    wrong = (given != servings.gold[row]) & ((given == decided) | (decided == GAP))
    cells, counts = np.unique((servings.gold[row] * size + given)[wrong], return_counts=True)
    return tuple(
        LabelPair(names[cells[one] // size], names[cells[one] % size], int(counts[one]))
        for one in np.argsort(-counts, kind="stable")[:MAX_LISTED]
    )


def _disputes(servings: Servings, rows: Ints) -> tuple[LabelPair, ...]:
    names = servings.label_names
    return tuple(
        LabelPair(names[pair.first], names[pair.second], pair.n_items)
        for pair in disputed_pairs(servings.votes.take(rows), MAX_LISTED)
    )
