"""The record of which batches were planned, and who was given which gold in each."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labnoise.data.tables.writing import replacing
from labnoise.errors import InputError

FORMAT = 1
BYTES_PER_TASK = 10


@dataclass(frozen=True)
class PlannedBatch:
    """One batch.

    Attributes:
        task_ids: A digest of its tasks' ids, by which it is known when it is planned again.
        fingerprint: A digest of its work lists.
        gold: For each gold item in it, the people who got it.
        tasks: Hashes of each task, by which later batches notice an id that comes back.
    """

    name: str
    task_ids: str
    fingerprint: str
    gold: Mapping[str, Sequence[str]]
    tasks: str


@dataclass(frozen=True)
class Ledger:
    """The batches in the order in which they were first planned."""

    batches: tuple[PlannedBatch, ...] = ()

    def find(self, name: str) -> PlannedBatch | None:
        return next((batch for batch in self.batches if batch.name == name), None)

    def before(self, name: str) -> tuple[PlannedBatch, ...]:
        """The batches planned before this one; all of them if it is new."""
        known = self.find(name)
        return self.batches[: self.batches.index(known)] if known else self.batches

    def with_batch(self, batch: PlannedBatch) -> "Ledger":
        """Add the batch, or put it in the place of the one with its name."""
        earlier = self.before(batch.name)
        return Ledger((*earlier, batch, *self.batches[len(earlier) + 1 :]))


def read_ledger(path: Path) -> Ledger:
    """An empty ledger if there is no file yet."""
    if not path.exists():
        return Ledger()
    try:
        content = json.loads(path.read_bytes())
        if content["format"] <= FORMAT:
            return Ledger(tuple(map(_stored_batch, content["batches"])))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"The ledger {path} is damaged ({error!r}). Restore it, or start a new one with"
            " --private."
        ) from error
    raise InputError(
        f"The ledger {path} has format {content['format']}, and this labnoise reads up to {FORMAT}."
        " Upgrade labnoise."
    )


def write_ledger(ledger: Ledger, path: Path) -> None:
    """JSON with a line per batch, so that a new batch is a one-line change."""
    lines = ",\n".join(json.dumps(vars(batch), ensure_ascii=False) for batch in ledger.batches)
    with replacing(path) as draft:
        draft.write_text(f'{{"format": {FORMAT}, "batches": [\n{lines}\n]}}\n', encoding="utf-8")


def _stored_batch(stored: dict[str, Any]) -> PlannedBatch:
    if len(base64.b64decode(stored["tasks"], validate=True)) % BYTES_PER_TASK:
        raise ValueError("a batch's tasks are cut short")
    gold = {item: tuple(map(str, people)) for item, people in stored["gold"].items()}
    name, task_ids, fingerprint = (str(stored[key]) for key in ("name", "task_ids", "fingerprint"))
    return PlannedBatch(name, task_ids, fingerprint, gold, stored["tasks"])
