"""Which rows the random draws of a review speak for, once the data has changed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labnoise.cleaning.sheets.checks import Checks
from labnoise.cleaning.sheets.snapshot import hashes, labels_in, labels_now
from labnoise.cleaning.sheets.words import BLANK, UNSURE
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.tables.coded import GAP
from labnoise.stats.arrays import Bools, Ints

WIDTH_OF_ONE = 1.4  # a 95% interval for a share of 15% is this wide, over the root of its rows


@dataclass(frozen=True, eq=False)
class Scope:
    """The labelled rows of one round's data. A row leaves when it is removed or relabelled.

    Rounds count from 1, and the present is the round after the last.

    Attributes:
        sizes: By round, the rows in scope; 0 before the first round that counts.
        labels: For each of the sheet's entries, its label while in scope.
        until: For each entry, the last round that it was in scope; -1 if it never was.
        sampled: The entries that are a random sample of the scope.
        n_uncovered: Labelled rows of the present data that are neither in scope nor settled.
        n_left: Rows that left the scope with no verdict.
    """

    sizes: Ints
    labels: Ints
    until: Ints
    sampled: Bools
    n_uncovered: int
    n_left: int


def scope_of(dataset: Dataset, checks: Checks) -> Scope:
    """Start at the round that leaves the least doubt about the present data.

    An early start has more random rows, and a late one fewer rows that came or went. No verdict's
    content enters the choice, so the interval keeps its coverage.
    """
    record, states = checks.verdicts.record, {}
    snapshots = [handed_out.snapshot for handed_out in record.rounds] if record else []
    for number, snapshot in enumerate(snapshots, 1):
        if snapshot and (number == 1 or snapshot != snapshots[number - 2]):
            states[number] = labels_in(snapshot, dataset.labels)
    states[checks.n_rounds + 1] = labels_now(dataset)
    scopes = [_scope_from(first, states, checks) for first in states]

    def doubt(scope: Scope) -> float:
        return (
            scope.n_uncovered
            + scope.n_left
            + (WIDTH_OF_ONE * scope.sizes.max() / np.sqrt(scope.sampled.sum()))
        )

    # Where every row is settled, the present needs no sample.
    is_settled = ~np.isin(checks.codes, (BLANK, UNSURE)) & (
        dataset.labels.codes[checks.rows] != GAP
    )
    if is_settled.sum() == scopes[-1].sizes[-1]:
        return scopes[-1]
    return min((s for s in scopes if s.sampled.any()), key=doubt, default=scopes[-1])


def _scope_from(first: int, states: dict[int, pd.Series], checks: Checks) -> Scope:
    entries, present = checks.entries, checks.n_rounds + 1
    start = states[first][states[first] != GAP]
    until = np.full(len(start), present)
    for number in sorted((n for n in states if n > first), reverse=True):
        until[states[number].reindex(start.index).to_numpy() != start.to_numpy()] = number - 1
    sizes = np.cumsum(np.bincount(until, minlength=present + 1)[::-1])[::-1]
    sizes[:first] = 0

    places = start.index.get_indexer(pd.Index(hashes(entries.ids)))
    own_until = np.append(until, -1)[places]
    is_drawn = entries.is_random & entries.is_reached & (entries.rounds >= first)
    is_uncovered = states[present].to_numpy() != GAP
    is_uncovered &= ~states[present].index.isin(start.index[until == present])
    is_uncovered[checks.rows[~np.isin(checks.codes, (BLANK, UNSURE))]] = False
    answered_and_left = entries.is_answered & (own_until >= 0) & (own_until < present)
    return Scope(
        sizes=sizes,
        labels=np.append(start.to_numpy(), GAP)[places],
        until=own_until,
        sampled=is_drawn & (own_until >= entries.rounds),
        n_uncovered=int(is_uncovered.sum()),
        n_left=int((until < present).sum() - answered_and_left.sum()),
    )
