"""The people, label pairs and items behind a batch's figures."""

from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from labnoise.data.tables.coded import GAP
from labnoise.labelling.agreement.disputes import disputed_pairs, most_disputed
from labnoise.labelling.agreement.votes import Votes, count_votes
from labnoise.labelling.monitor.findings import Finding
from labnoise.labelling.monitor.servings import Servings, is_latest
from labnoise.stats.arrays import Ints
from labnoise.stats.exact import chance_of_at_most

MAX_LISTED = 10
MAX_SERVINGS_READ = 5_000  # of earlier batches; the newest is always read whole
STANDING_OUT = 0.05  # shared among the people compared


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


def disputed_by_batch(servings: Servings, votes: Votes) -> list[Ints]:
    """Each batch's most disputed servings."""
    rows = most_disputed(votes, votes.pairs_differing)
    rows = rows[votes.labels_given[rows] > 1]
    rows = rows[np.argsort(servings.batch[rows], kind="stable")]
    starts = servings.batch[rows].searchsorted(np.arange(1, len(servings.batch_names)))
    return [part[:MAX_LISTED] for part in np.split(rows, starts)]


def find_causes(
    servings: Servings, votes: Votes, disputed: list[Ints], batch: int, worst: Finding | None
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
        rows = earliest + np.flatnonzero(votes.usable[earliest:stop])
        rows = rows[is_latest(servings.item[rows])]
        people, pairs = _culprits(servings, rows, servings.label), _disputes(servings, rows)
    return Causes(
        on_gold,
        people,
        pairs,
        items_to_read(servings, votes, missed[:MAX_LISTED]),
        items_to_read(servings, votes, disputed[last]),
    )


def items_to_read(servings: Servings, votes: Votes, rows: Ints) -> tuple[ItemToRead, ...]:
    names, counts, found = servings.label_names, votes.counts, []
    cells = counts.indptr[rows], counts.indptr[rows + 1], servings.item[rows], servings.gold[rows]
    for start, stop, item, gold in np.array(cells).T.tolist():
        given = zip(
            counts.indices[start:stop].tolist(), counts.data[start:stop].tolist(), strict=True
        )
        ranked = sorted(given, key=itemgetter(1), reverse=True)
        cast = tuple([(names[label], int(count)) for label, count in ranked])
        found.append(
            ItemToRead(servings.item_names[item], None if gold == GAP else names[gold], cast)
        )
    return tuple(found)


def _culprits(servings: Servings, rows: Ints, reference: Ints) -> tuple[Culprit, ...]:
    answers, at = servings.answers, servings.answers_on(rows)
    right = answers.label.codes[at] == reference[answers.item.codes[at]]
    trials = np.bincount(answers.annotator.codes[at])
    people = np.flatnonzero(trials)
    if len(people) < 2:
        return ()
    hits, trials = np.bincount(answers.annotator.codes[at], right)[people], trials[people]
    # Smoothed, so that one slip among flawless colleagues is not impossible.
    others = (hits.sum() - hits + 1) / (trials.sum() - trials + 2)
    # The exact test is slow, and can only find those who are well below the others.
    chance, low = (
        np.ones(len(people)),
        hits < trials * others - np.sqrt(trials * others * (1 - others)),
    )
    chance[low] = chance_of_at_most(hits[low], trials[low], others[low])
    ranked = np.argsort(chance, kind="stable")[:MAX_LISTED]
    return tuple(
        Culprit(
            answers.annotator.names[people[one]],
            int(trials[one] - hits[one]),
            int(trials[one]),
            float(1 - (hits.sum() - hits[one]) / (trials.sum() - trials[one])),
        )
        for one in ranked[chance[ranked] < STANDING_OUT / len(people)]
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
    if not len(rows):
        return ()
    answers, at = servings.answers, servings.answers_on(rows)
    votes = count_votes(answers.item.codes[at] - rows[0], answers.label.codes[at])
    names = servings.label_names
    return tuple(
        LabelPair(names[pair.first], names[pair.second], pair.n_items)
        for pair in disputed_pairs(votes, MAX_LISTED)
    )
