"""Turn a batch of tasks into one work list per annotator, with gold mixed in."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labnoise.data.annotations.keys import KEY_COLUMNS, KeyHeader
from labnoise.errors import InputError, listed
from labnoise.labelling.plan.content import ListContent, prepare_content, read_tasks
from labnoise.labelling.plan.files import (
    Destination,
    PlanFiles,
    batch_folder,
    kept_ledger,
    listed_annotators,
    save_plan,
)
from labnoise.labelling.plan.gold_pool import (
    Exposure,
    count_exposure,
    gold_by_class,
    gold_is_due,
    pool_warnings,
)
from labnoise.labelling.plan.history import find_repeats
from labnoise.labelling.plan.ledger import (
    Ledger,
    PlannedBatch,
    pack_annotators,
    task_hashes,
)
from labnoise.labelling.plan.rules import rules_of
from labnoise.labelling.plan.team import Team, as_team
from labnoise.labelling.plan.work_lists import WorkLists, build_work_lists, digest
from labnoise.labelling.plan.workload import Workload
from labnoise.result import Result


@dataclass(frozen=True, eq=False)
class Plan(Result):
    """One batch, ready to hand out.

    Attributes:
        lists: Each annotator's work: `item`, `annotator`, an empty `label`, the content, and
            the `allowed_labels`.
        key: Private. Maps `item` to `original`, `batch`, and `label` for gold. `position` is
            the batch's place among those planned, and `annotators` who got the item.
        ledger: Private. With this batch recorded; pass it to the next call.
        frame: A row per annotator, with their load.
        gold_by_class: The gold items of each class in the `batch`, in the `pool`, and `unseen` in
            any batch up to this one.
        classes: Those that the lists offer: the user's if `classes_named`, or else the gold's.
        joined, left: Who is new since the last batch; and who is gone, or not active.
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
    instructions: str | None
    classes: tuple[str, ...]
    classes_named: bool
    joined: tuple[str, ...]
    left: tuple[str, ...]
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
    content: ListContent
    work: WorkLists
    history: Exposure
    warnings: tuple[str, ...]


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
    classes: str | Sequence[Any] | None = None,
    instructions: object = None,
    id: str | None = None,
    show: Sequence[str] = (),
    reveal: Sequence[str] = (),
    spellings: str | None = None,
    format: str = "csv",
    replace: bool = False,
) -> Plan:
    """Plan one batch. The same input gives the same lists.

    A task that went out before, under the same instructions, goes to people who have not had it.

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
        classes: The allowed labels; other answers will be set aside. By default the last batch's.
        instructions: Their version; by default the last batch's. Gold may differ by version, in a
            column of that name.
        show: The content columns, if not all those that keep gold hidden.
        reveal: Columns to show even though they may give gold away.
        replace: Allow a batch that the ledger holds to be planned differently.
    """
    _check_counts(per_task=(per_task, 1), gold_items=(gold_items, 0), gold_every=(gold_every, 1))
    if batch is not None and not str(batch).strip():
        raise InputError("--batch is empty. Give the batch a name, or leave the flag out.")
    members = as_team(team)
    tasks = read_tasks(tasks, id)
    show, reveal = ([names] if isinstance(names, str) else names for names in (show, reveal))
    content_under = cache(
        partial(prepare_content, tasks, gold, show=show, reveal=reveal, spellings=spellings)
    )

    def recover(name: str) -> pd.DataFrame | None:
        return (
            listed_annotators(name, Path(private), Path(out_dir)) if private and out_dir else None
        )

    def draft(name: str) -> _Draft:
        earlier = past.before(name)
        content = content_under(rules_of(earlier, instructions, () if classes is None else classes))
        history = count_exposure(earlier, content.pool.index, members.names)
        repeats = find_repeats(content.tasks, earlier, content.rules.instructions, recover)
        due = gold_is_due(name, earlier.batches, gold_every) or not len(content.tasks)
        n_gold = gold_items if due else 0
        work = build_work_lists(
            name, content, members, history, repeats.had, n_gold=n_gold, per_task=per_task, cap=cap
        )
        warnings = (
            *content.warnings,
            *repeats.warnings,
            *_short_of_people(content, work),
            *pool_warnings(content, history, work.chosen, work.gold_assigned, n_gold),
        )
        return _Draft(_entry(name, content, members, work), content, work, history, warnings)

    with kept_ledger(ledger, private, out_dir) as past:
        if batch is None:
            entry, content, work, history, warnings = _draft_unnamed(
                draft, digest(tasks.index.tolist()), past, out_dir, replace
            )
        else:
            entry, content, work, history, warnings = draft(str(batch).strip())
        name, known, earlier = entry.name, past.find(entry.name), past.before(entry.name).batches
        again = known is not None and known.fingerprint == entry.fingerprint
        if known and not again:
            _check_replaceable(known, entry, past, replace)
        key = _full_key(work.key, len(earlier) + 1, content, members)
        ledger, files = past.with_batch(entry), None
        if out_dir is not None and private is not None:
            destination = Destination(Path(out_dir), Path(private), format, replace)
            files = save_plan(name, work.lists, key, ledger, destination, content.offered)
    before = earlier[-1].team if earlier else ()
    return Plan(
        batch=name,
        lists=work.lists,
        key=key,
        ledger=ledger,
        frame=_load_table(members, work.load),
        gold_by_class=gold_by_class(content, history, work.chosen),
        per_task=per_task,
        cap=work.load.cap,
        instructions=content.rules.instructions,
        classes=content.offered,
        classes_named=bool(content.rules.classes),
        joined=tuple(members.names.difference(pd.Index(before))) if before else (),
        left=tuple(sorted({*before, *members.inactive} - set(members.names))),
        left_out=content.left_out,
        notes=content.notes,
        warnings=warnings,
        again=again,
        files=files,
    )


def _entry(name: str, content: ListContent, team: Team, work: WorkLists) -> PlannedBatch:
    served = zip(content.pool.index[work.chosen], np.sort(work.gold_assigned), strict=True)
    return PlannedBatch(
        name=name,
        task_ids=digest(content.task_ids.tolist()),
        fingerprint=work.fingerprint,
        gold={item: tuple(team.names[codes]) for item, codes in served},
        tasks=task_hashes(content.tasks),
        team=tuple(team.names),
        given=pack_annotators(work.tasks_assigned, team.size),
        instructions=content.rules.instructions,
        classes=content.rules.classes,
    )


def _full_key(key: pd.DataFrame, position: int, content: ListContent, team: Team) -> pd.DataFrame:
    header = KeyHeader(
        position,
        team=team.names.tolist(),
        team_file=team.file,
        classes=content.offered,
        are_all=bool(content.rules.classes),
    )
    key = key[list(KEY_COLUMNS)].assign(position=position, annotators=key["annotators"])
    if content.rules.instructions:
        key["instructions"] = content.rules.instructions
    return key.assign(plan=header.as_column(len(key)))


def _short_of_people(content: ListContent, work: WorkLists) -> Iterator[str]:
    n_people = (work.tasks_assigned >= 0).sum(axis=1)
    if (is_short := n_people < work.tasks_assigned.shape[1]).any():
        none = n_people == 0
        yield (
            f"Too few people are new to {listed(content.tasks.index[is_short], 3)}, so"
            f" those get fewer answers{f', and {none.sum():,} of them none' * bool(none.any())}."
        )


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
        if (drafted := draft(known.name)).entry.fingerprint == known.fingerprint:
            return drafted
    if same and (here or replace):
        return draft((here or same)[0].name)
    numbered = (f"batch-{number}" for number in count(len(ledger.batches) + 1))
    return draft(next(name for name in numbered if not ledger.find(name)))


def _check_replaceable(
    known: PlannedBatch, entry: PlannedBatch, past: Ledger, replace: bool
) -> None:
    if any(known.name in handover.batches for handover in past.handovers):
        raise InputError(
            f"Work of {known.name} has been handed over, so it cannot be planned anew."
            " Name a new batch with --batch."
        )
    if not replace:
        is_same = known.task_ids == entry.task_ids
        what = "team, records, gold, content or options" if is_same else "tasks"
        raise InputError(
            f"The ledger holds {known.name} already, planned with other {what}, and its lists may"
            " be out. Add --replace to plan it anew, or name a new batch with --batch."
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
