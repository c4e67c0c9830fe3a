"""The record of planned batches: who was given which gold, and which tasks."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.tables.writing import write_text
from labnoise.errors import InputError, newer_format
from labnoise.labelling.plan.gold_leaks import is_free_text
from labnoise.stats.arrays import Ints

FORMAT = 2
TASK_HASH = np.dtype([("id", "<u8"), ("content", "<u2")])

Given = Mapping[str, Sequence[str]]  # for each item's real id, the annotators who got it


@dataclass(frozen=True)
class PlannedBatch:
    """One batch. Format 1 has the fields up to `tasks`.

    Attributes:
        task_ids: A digest of its tasks' ids, by which it is known when it is planned again.
        fingerprint: A digest of its work lists.
        tasks: Hashes of each task, by which later batches notice an id that comes back.
        given: Tasks × places, packed: each annotator's number in `team`, from 1, or 0 for nobody.
        classes: The allowed labels, if the user named them.
    """

    name: str
    task_ids: str
    fingerprint: str
    gold: Given
    tasks: str
    team: Sequence[str] = ()
    given: str = ""
    instructions: str | None = None
    classes: Sequence[str] = ()

    def task_annotators(self) -> pd.DataFrame:
        """`task`, a position in `tasks`, and `annotator`."""
        numbers = np.frombuffer(base64.b64decode(self.given), _number_type(len(self.team)))
        numbers = numbers.reshape(max(len(unpack_hashes(self.tasks)), 1), -1 if len(numbers) else 0)
        rows, places = np.nonzero(numbers)
        return pd.DataFrame(
            {"task": rows, "annotator": pd.Index(self.team)[numbers[rows, places] - 1]}
        )


@dataclass(frozen=True)
class Handover:
    """Work of some `batches` that went to others, `after` so many had been planned."""

    after: int
    batches: Sequence[str]
    given: Given
    instructions: str | None


@dataclass(frozen=True)
class Ledger:
    """The batches in the order in which they were first planned."""

    batches: tuple[PlannedBatch, ...] = ()
    handovers: tuple[Handover, ...] = ()

    def find(self, name: str) -> PlannedBatch | None:
        return next((batch for batch in self.batches if batch.name == name), None)

    def before(self, name: str) -> "Ledger":
        """As it was when this batch was first planned; as it is, if the batch is new."""
        if (known := self.find(name)) is None:
            return self
        place = self.batches.index(known)
        return Ledger(self.batches[:place], tuple(x for x in self.handovers if x.after <= place))

    def with_batch(self, batch: PlannedBatch) -> "Ledger":
        """Add the batch, or put it in the place of the one with its name."""
        earlier = self.before(batch.name).batches
        return replace(self, batches=(*earlier, batch, *self.batches[len(earlier) + 1 :]))


def read_ledger(path: Path) -> Ledger:
    """An empty ledger if there is no file yet."""
    if not path.exists():
        return Ledger()
    try:
        content = json.loads(path.read_bytes())
        if content["format"] <= FORMAT:
            handovers = map(_stored_handover, content.get("handovers", ()))
            return Ledger(tuple(map(_stored_batch, content["batches"])), tuple(handovers))
    except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
        raise InputError(
            f"The ledger {path} is damaged ({error!r}). Restore it, or start a new one with"
            " --private."
        ) from error
    raise newer_format(f"The ledger {path}", content["format"], FORMAT)


def write_ledger(ledger: Ledger, path: Path) -> None:
    """JSON with a line per batch, so that a new batch is a one-line change."""
    batches, handovers = (
        ",\n".join(json.dumps(vars(entry), ensure_ascii=False) for entry in entries)
        for entries in (ledger.batches, ledger.handovers)
    )
    text = f'{{"format": {FORMAT}, "batches": [\n{batches}\n], "handovers": [\n{handovers}]}}\n'
    write_text(path, text)


def task_hashes(tasks: pd.DataFrame) -> str:
    """A short hash of each task's id and of what there is to label, as text for the ledger."""
    texts = [name for name in tasks if is_free_text(tasks[name])] or list(tasks)
    hashes = np.zeros(len(tasks), TASK_HASH)
    hashes["id"] = pd.util.hash_array(tasks.index.to_numpy(object), categorize=False)
    if texts:
        content = tasks[texts[0]].fillna("").to_numpy(object)
        hashes["content"] = pd.util.hash_array(content, categorize=False) % 65_535 + 1
    return base64.b64encode(hashes.tobytes()).decode()


def unpack_hashes(packed: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(packed, validate=True), TASK_HASH)


def pack_annotators(assigned: Ints, team_size: int) -> str:
    """`assigned` is tasks × places, with positions in the team, or -1 for nobody."""
    return base64.b64encode((assigned + 1).astype(_number_type(team_size)).tobytes()).decode()


def _number_type(team_size: int) -> np.dtype[Any]:
    return np.min_scalar_type(team_size).newbyteorder("<")


def _stored_batch(stored: dict[str, Any]) -> PlannedBatch:
    name, task_ids, fingerprint = (str(stored[key]) for key in ("name", "task_ids", "fingerprint"))
    batch = PlannedBatch(
        name,
        task_ids,
        fingerprint,
        gold=_stored_given(stored["gold"]),
        tasks=stored["tasks"],
        team=tuple(stored.get("team", ())),
        given=stored.get("given", ""),
        instructions=stored.get("instructions"),
        classes=tuple(stored.get("classes", ())),
    )
    if len(base64.b64decode(batch.given, validate=True)) % max(len(unpack_hashes(batch.tasks)), 1):
        raise ValueError("a batch's annotators are cut short")
    return batch


def _stored_handover(stored: dict[str, Any]) -> Handover:
    given = _stored_given(stored["given"])
    return Handover(int(stored["after"]), tuple(stored["batches"]), given, stored["instructions"])


def _stored_given(stored: dict[str, Any]) -> Given:
    return {item: tuple(map(str, annotators)) for item, annotators in stored.items()}
