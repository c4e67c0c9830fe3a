"""Notice task ids that earlier batches had: every command takes one id for one item."""

import base64
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from labnoise.errors import InputError, listed
from labnoise.labelling.plan.gold_leaks import is_free_text
from labnoise.labelling.plan.ledger import PlannedBatch

MARK = np.dtype([("id", "<u8"), ("content", "<u2")])


def task_marks(tasks: pd.DataFrame) -> str:
    """A short hash of each task's id and of what there is to label, as text for the ledger."""
    texts = [name for name in tasks if is_free_text(tasks[name])] or list(tasks)
    marks = np.zeros(len(tasks), MARK)
    marks["id"] = pd.util.hash_array(tasks.index.to_numpy(object), categorize=False)
    if texts:
        content = tasks[texts[0]].fillna("").to_numpy(object)
        marks["content"] = pd.util.hash_array(content, categorize=False) % 65_535 + 1
    return base64.b64encode(marks.tobytes()).decode()


def reuse_warnings(
    entry: PlannedBatch, ids: pd.Index, others: Sequence[PlannedBatch]
) -> Iterator[str]:
    """Warn of tasks that go out again, and refuse old ids on new tasks."""
    ours, again, names = _unpacked(entry), np.zeros(len(ids), bool), []
    our_ids = pd.Index(ours["id"])
    for other in others:
        theirs = _unpacked(other)
        rows = our_ids.get_indexer(theirs["id"])
        was, rows = theirs["content"][rows >= 0], rows[rows >= 0]
        if not len(rows):
            continue
        changed = (was != ours["content"][rows]) & (was > 0) & (ours["content"][rows] > 0)
        if changed.mean() > 0.5:  # a few may have been corrected
            raise InputError(
                f"Other tasks had the ids {listed(ids[rows[changed]], 3)} in {other.name}, and"
                " their answers would be merged. Give new tasks ids of their own."
            )
        again[rows] = True
        names.append(other.name)
    if names:
        yield (
            f"Tasks that were planned before, in {listed(names, 3)}, go out again"
            f" ({again.sum():,}): {listed(ids[again], 3)}. To take the place of a batch that never"
            " went out, name it with --batch and add --replace."
        )


def _unpacked(batch: PlannedBatch) -> np.ndarray:
    return np.frombuffer(base64.b64decode(batch.tasks), MARK)
