"""Which of a batch's tasks have gone out before, and to whom."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labnoise.errors import InputError, listed
from labnoise.labelling.plan.ledger import Ledger, PlannedBatch, task_hashes, unpack_hashes
from labnoise.stats.arrays import Bools

# For a batch of format 1, whose entry names nobody: its `item`s and `annotator`s, if known.
Recover = Callable[[str], pd.DataFrame | None]


@dataclass(frozen=True, eq=False)
class Repeats:
    """
    Attributes:
        had: `task`, a position among the tasks, and `annotator`, for each time that one went out
            under today's instructions.
    """

    had: pd.DataFrame
    warnings: tuple[str, ...]


def find_repeats(
    tasks: pd.DataFrame, past: Ledger, instructions: str | None, recover: Recover
) -> Repeats:
    """Refuses old ids on new tasks."""
    ours, ids = unpack_hashes(task_hashes(tasks)), tasks.index
    again, names, untraced = np.zeros(len(ids), bool), [], []
    by_id = [
        (item, name)
        for one in past.handovers
        for item, given in one.given.items()
        for name in given
        if one.instructions == instructions
    ]
    had = []
    for batch in past.batches:
        theirs = unpack_hashes(batch.tasks)
        rows = pd.Index(ours["id"]).get_indexer(theirs["id"])
        if batch.instructions == instructions:
            by_id += [(item, name) for item, given in batch.gold.items() for name in given]
        if not (shared := rows >= 0).any():
            continue
        _refuse_other_content(
            ids[rows[shared]], theirs["content"][shared], ours["content"][rows[shared]], batch
        )
        if batch.instructions != instructions:
            continue
        again[rows[shared]] = True
        names.append(batch.name)
        if batch.team:
            given = batch.task_annotators()
            had.append(given.assign(task=rows[given["task"]]))
        elif (found := recover(batch.name)) is not None:
            by_id += zip(found["item"], found["annotator"], strict=True)
        else:
            untraced.append(batch.name)
    others = pd.DataFrame(by_id, columns=["task", "annotator"])
    had.append(others.assign(task=ids.get_indexer(pd.Index(others["task"], dtype=ids.dtype))))
    pairs = pd.concat(had, ignore_index=True)
    return Repeats(pairs[pairs["task"] >= 0], _warnings(ids, again, names, untraced))


def _refuse_other_content(
    ids: pd.Index, before: np.ndarray, now: np.ndarray, batch: PlannedBatch
) -> None:
    changed = (before != now) & (before > 0) & (now > 0)
    if changed.mean() > 0.5:  # a few may have been corrected
        raise InputError(
            f"Other tasks had the ids {listed(ids[changed], 3)} in {batch.name}, and"
            " their answers would be merged. Give new tasks ids of their own."
        )


def _warnings(
    ids: pd.Index, again: Bools, batches: Sequence[str], untraced: Sequence[str]
) -> tuple[str, ...]:
    if not batches:
        return ()
    whom = "Each goes to people who have not had it."
    if untraced:
        whom = (
            f"The lists of {listed(untraced, 3)} are not in --out-dir, and its key names nobody, so"
            " some may go to the same people again."
        )
    return (
        f"Tasks that were planned before, in {listed(batches, 3)}, go out again"
        f" ({again.sum():,}): {listed(ids[again], 3)}. {whom} To take the place of a batch that"
        " never went out, name it with --batch and add --replace.",
    )
