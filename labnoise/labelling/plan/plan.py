"""Turn a batch of tasks into one work list per annotator, with gold mixed in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labnoise.errors import InputError
from labnoise.labelling.plan.content import prepare_content
from labnoise.labelling.plan.files import (
    Destination,
    PlanFiles,
    batch_folder,
    ledger_path,
    save_plan,
)
from labnoise.labelling.plan.gold_pool import (
    Exposure,
    count_exposure,
    gold_by_class,
    gold_is_due,
    pool_warnings,
)
from labnoise.labelling.plan.ledger import (
    Ledger,
    PlannedBatch,
    read_ledger,
    reuse_warnings,
    task_hashes,
)
from labnoise.labelling.plan.team import Team, as_team
from labnoise.labelling.plan.work_lists import WorkLists, build_work_lists, digest
from labnoise.labelling.plan.workload import Workload
from labnoise.result import Result


@dataclass(frozen=True, eq=False)
class Plan(Result):
    """One batch, ready to hand out.

    Attributes:
        lists: Each annotator's work: `item`, `annotator`, an empty `label`, and the content.
        key: Private. Maps `item` to `original`, `batch`, and `label` for gold. `position` is
            the batch's place among those planned.
        ledger: Private. With this batch recorded; pass it to the next call.
        frame: A row per annotator, with their load.
        gold_by_class: The gold items of each class in the `batch`, in the `pool`, and `unseen` in
            any batch up to this one.
        left_out: The tasks' columns that the lists do not show, with the reason.
        again: The ledger held this very plan already.
        files: Where it was saved, if it was.
    """

    page = "plan"

    batch: str
    lists: Mapping[str, pd.DataFrame]
    key: pd.DataFrame
    ledger: Ledger
    frame: pd.DataFrame
    gold_by_class: pd.DataFrame
    per_task: int
    cap: int
    left_out: Mapping[str, str]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    again: bool
    files: PlanFiles | None

    @property
    def n_gold(self) -> int:
        return int(self.gold_by_class["batch"].sum())

    @property
    def n_tasks(self) -> int:
        return len(self.key) - self.n_gold


class _Draft(NamedTuple):
    entry: PlannedBatch
    work: WorkLists
    history: Exposure
    n_gold: int


def plan(
    tasks: Any,
    *,
    gold: Any,
    team: Any,
    out_dir: str | Path | None = None,
    private: str | Path | None = None,
    ledger: Ledger | None = None,
    batch: object = None,
    per_task: int = 3,
    cap: int | float | str | None = None,
    gold_items: int = 50,
    gold_every: int | None = None,
    classes: Sequence[Any] = (),
    id: str | None = None,
    show: Sequence[str] = (),
    spellings: str | None = None,
    format: str = "csv",
    replace: bool = False,
) -> Plan:
    """Plan one batch. The same input gives the same lists.

    Args:
        tasks: A frame of `item` and the content to be labelled.
        gold: A frame of `item`, `label` and the same content, unless the tasks hold it.
        team: Names, a frame with `annotator`, or what `annotators` returns.
        out_dir: Write the lists here. Without it, nothing is written.
        private: The folder of the ledger and the keys, the same for every batch.
        ledger: In place of `private`, to work without files: the last plan's `.ledger`.
        batch: Its name. By default `batch-1`, `batch-2`…, and tasks that were planned before keep
            theirs. Batches named by date get gold once a week.
        cap: The most for one annotator: a count, or a share of the batch's answers. By default
            twice an even share.
        gold_every: Put gold into one batch in so many.
        classes: All that there are, so that gold can be checked for a missing one.
        show: The content columns, if not all those that keep gold hidden.
        replace: Allow a batch that the ledger holds to be planned differently.
    """
    _check_counts(per_task=(per_task, 1), gold_items=(gold_items, 0), gold_every=(gold_every, 1))
    past = _starting_ledger(ledger, private, out_dir)
    members = as_team(team)
    content = prepare_content(tasks, gold, id, [show] if isinstance(show, str) else show, spellings)
    task_ids, hashes = digest(content.task_ids.tolist()), task_hashes(content.tasks)

    def draft(name: str) -> _Draft:
        earlier = past.before(name)
        history = count_exposure(earlier, content.pool.index, members.names)
        due = gold_is_due(name, earlier, gold_every) or not len(content.tasks)
        n_gold = gold_items if due else 0
        work = build_work_lists(
            name, content, members, history, n_gold=n_gold, per_task=per_task, cap=cap
        )
        served = zip(content.pool.index[work.chosen], np.sort(work.gold_assigned), strict=True)
        who_saw = {item: tuple(members.names[codes]) for item, codes in served}
        entry = PlannedBatch(name, task_ids, work.fingerprint, who_saw, hashes)
        return _Draft(entry, work, history, n_gold)

    if batch is None:
        entry, work, history, n_gold = _draft_unnamed(draft, task_ids, past, out_dir, replace)
    elif str(batch).strip():
        entry, work, history, n_gold = draft(str(batch).strip())
    else:
        raise InputError("--batch is empty. Give the batch a name, or leave the flag out.")
    name, known = entry.name, past.find(entry.name)
    reused = tuple(reuse_warnings(entry, content.tasks.index, past.before(name)))
    if known and known != entry and not replace:
        raise InputError(_planned_otherwise(known, entry))
    key = work.key.assign(position=len(past.before(name)) + 1)
    ledger, files = past.with_batch(entry), None
    if out_dir is not None and private is not None:
        destination = Destination(Path(out_dir), Path(private), format, replace)
        files = save_plan(name, work.lists, key, ledger, destination)
    worn = pool_warnings(content, history, work.chosen, work.gold_assigned, n_gold, classes)
    return Plan(
        batch=name,
        lists=work.lists,
        key=key,
        ledger=ledger,
        frame=_load_table(members, work.load),
        gold_by_class=gold_by_class(content, history, work.chosen),
        per_task=per_task,
        cap=work.load.cap,
        left_out=content.left_out,
        notes=content.notes,
        warnings=(*content.warnings, *reused, *worn),
        again=known == entry,
        files=files,
    )


def _starting_ledger(
    given: Ledger | None, private: str | Path | None, out_dir: str | Path | None
) -> Ledger:
    if private is None and out_dir is not None:
        raise InputError(
            "Give `private` with `out_dir`: a folder for the key and the ledger, which annotators"
            " must not see."
        )
    if given is not None and (private is not None or not isinstance(given, Ledger)):
        raise InputError(
            "Give either `ledger`, an earlier plan's `.ledger`, or a `private` folder."
        )
    return (given or Ledger()) if private is None else read_ledger(ledger_path(Path(private)))


def _check_counts(**counts: tuple[Any, int]) -> None:
    for name, (value, least) in counts.items():
        if value is not None and (not isinstance(value, int | np.integer) or value < least):
            raise InputError(
                f"--{name.replace('_', '-')} must be a whole number from {least}, but is {value!r}."
            )


def _draft_unnamed(
    draft: Callable[[str], _Draft],
    task_ids: str,
    ledger: Ledger,
    out_dir: str | Path | None,
    replace: bool,
) -> _Draft:
    """Reuse the name of an earlier batch with these tasks, or else take the next `batch-N`.

    A different plan for the same tasks, written to another folder, is a new batch.
    """
    same = [one for one in reversed(ledger.batches) if one.task_ids == task_ids]
    here = [one for one in same if not out_dir or batch_folder(Path(out_dir), one.name).exists()]
    for known in here or same:
        if (drafted := draft(known.name)).entry == known:
            return drafted
    if same and (here or replace):
        return draft((here or same)[0].name)
    numbered = (f"batch-{number}" for number in count(len(ledger.batches) + 1))
    return draft(next(name for name in numbered if not ledger.find(name)))


def _planned_otherwise(known: PlannedBatch, entry: PlannedBatch) -> str:
    what = (
        "tasks" if known.task_ids != entry.task_ids else "team, records, gold, content or options"
    )
    return (
        f"The ledger holds {known.name} already, planned with other {what}, and its lists may be"
        " out. Add --replace to plan it anew, or name a new batch with --batch."
    )


def _load_table(team: Team, load: Workload) -> pd.DataFrame:
    answers = load.tasks + load.gold
    return pd.DataFrame(
        {
            "annotator": team.names,
            "n_items": answers,
            "n_gold": load.gold,
            "share": answers / answers.sum(),
            "accuracy": team.accuracy,
            "new": team.is_new,
            "concern": team.concern,
        }
    )
