"""Build one batch's work lists, with ids and orders that tell annotators nothing about an item."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from labnoise.data.annotations.keys import BETWEEN_NAMES, CHOICES, joined_names
from labnoise.data.tables.cells import TEXT, from_arrow
from labnoise.data.tables.coded import count_codes
from labnoise.errors import InputError
from labnoise.labelling.plan.content import ListContent
from labnoise.labelling.plan.gold_pool import Exposure, choose_gold
from labnoise.labelling.plan.team import Team
from labnoise.labelling.plan.workload import (
    Workload,
    assign,
    assign_fresh,
    cap_in_answers,
    share_out,
)
from labnoise.stats.arrays import Ints

# No vowels and no digits: an id never spells a word, and no spreadsheet takes it for a number or
# a date. Two of a million ids are alike less than once in a million programmes.
LETTERS = np.array(list("bcdfghjkmnpqrstvwxyz"))
ID_LENGTH = 14
LONGEST_OFFER = 300  # characters; more classes than fit get a file beside the lists
CLASSES_FILE = "classes.txt"


@dataclass(frozen=True, eq=False)
class WorkLists:
    """
    Attributes:
        tasks_assigned: Tasks × places: positions in the team, or -1 where nobody new was left.
        gold_assigned: The same for each `chosen` row of the pool.
    """

    lists: dict[str, pd.DataFrame]
    key: pd.DataFrame
    load: Workload
    chosen: Ints
    tasks_assigned: Ints
    gold_assigned: Ints
    fingerprint: str


def build_work_lists(
    name: str,
    content: ListContent,
    team: Team,
    history: Exposure,
    had: pd.DataFrame,
    *,
    n_gold: int,
    per_task: int,
    cap: int | float | str | None,
) -> WorkLists:
    """`had` is as in `Repeats`."""
    n_tasks = len(content.tasks)
    if n_tasks + n_gold == 0:
        raise InputError("Every task is gold, and --gold-items is 0: there is nothing to plan.")
    labels = [str(label) for label in content.classes.decode(content.classes.codes)]
    rules = filter(None, [content.rules.instructions, content.rules.classes])
    # The seed depends on the whole gold pool, so annotators cannot reproduce the draws.
    inputs = digest(name, cells_of(content.tasks), cells_of(content.pool), labels, *rules)
    rng = secret_rng(inputs)
    chosen = choose_gold(content.classes.codes, history, n_gold, rng)
    limit = cap_in_answers(cap, (n_tasks + len(chosen)) * per_task)

    again = np.unique(had["task"][had["annotator"].isin(team.names)].to_numpy(int))
    of_tasks = np.full((n_tasks, per_task), -1)
    if len(again):
        of_tasks[again] = _assign_again(again, had, team, per_task, limit, rng)
    taken = count_codes(of_tasks.ravel(), team.size)
    seen = history.seen.sum(axis=0)
    load = share_out(team, n_tasks - len(again), len(chosen), per_task, limit, seen, taken)
    of_gold = assign(load.gold, per_task, team.doubted, rng, history.seen[chosen])
    of_tasks[np.setdiff1d(np.arange(n_tasks), again)] = assign(
        load.tasks, per_task, team.doubted, rng
    )
    if n_tasks and (of_tasks < 0).all():
        raise InputError(
            "Everyone on the team has had all of these tasks. Add someone new; or, to have them"
            " labelled again under new rules, name those with --instructions."
        )
    assigned = np.concatenate([of_tasks, of_gold])
    items = pd.concat([content.tasks, content.pool.iloc[chosen]])

    # A plan that differs in any way shares no id with this one, so no key can be misapplied.
    secret = digest(inputs, team.names.tolist(), chosen.tolist(), assigned.ravel().tolist())
    ids = opaque_ids(secret, len(items))
    trusted = pd.array([None] * n_tasks + [labels[row] for row in chosen], TEXT)
    key = pd.DataFrame({"item": ids, "original": items.index, "label": trusted, "batch": name})
    key = key.assign(annotators=_names_by_item(assigned, team.names))[assigned[:, 0] >= 0]
    if content.offered:
        items = items.assign(**{CHOICES: offer_in_a_cell(content.offered)})
    return WorkLists(
        lists=_shuffle_lists(items, ids, assigned, team.names, rng),
        key=key.reset_index(drop=True),
        load=replace(load, tasks=load.tasks + taken),
        chosen=chosen,
        tasks_assigned=of_tasks,
        gold_assigned=of_gold,
        fingerprint=digest("fingerprint", secret),
    )


def offer_in_a_cell(classes: Sequence[str]) -> str:
    line = " | ".join(classes)
    return line if len(line) <= LONGEST_OFFER else f"see {CLASSES_FILE}"


def _assign_again(
    tasks: Ints,
    had: pd.DataFrame,
    team: Team,
    per_task: int,
    cap: int | None,
    rng: np.random.Generator,
) -> Ints:
    had = had.assign(task=pd.Index(tasks).get_indexer(pd.Index(had["task"])))
    room = np.full(team.size, cap or len(tasks))
    assigned = assign_fresh(np.full(len(tasks), per_task), had, team, room, rng)
    members = had[had["annotator"].isin(team.names)].drop_duplicates()
    possible = np.minimum(team.size - np.bincount(members["task"]), per_task)
    if ((assigned >= 0).sum(axis=1) < possible).any():
        raise InputError(
            f"At no more than {cap:,} each, too few people are left who have not had these tasks."
            " Add to the team, raise --cap, or plan fewer tasks."
        )
    return assigned


def _names_by_item(assigned: Ints, names: pd.Index) -> pd.Series:
    cells = pa.array([joined_names([name]) for name in names])
    people = np.sort(assigned, axis=1)
    starts = np.append(0, (people >= 0).sum(axis=1).cumsum())
    lists = pa.ListArray.from_arrays(starts, cells.take(people[people >= 0]))
    return from_arrow(pc.binary_join(lists, BETWEEN_NAMES))


def _shuffle_lists(
    items: pd.DataFrame, ids: pd.Index, assigned: Ints, names: pd.Index, rng: np.random.Generator
) -> dict[str, pd.DataFrame]:
    """Each annotator's list, shuffled separately."""
    slots = rng.permutation(assigned.size)
    slots = slots[assigned.ravel()[slots] >= 0]
    slots = slots[np.argsort(assigned.ravel()[slots], kind="stable")]
    row, annotator = slots // assigned.shape[1], assigned.ravel()[slots]
    fixed = pd.DataFrame({"item": ids[row], "annotator": names[annotator], "label": None})
    work = pd.concat([fixed, items.iloc[row].reset_index(drop=True)], axis=1)
    ends = np.searchsorted(annotator, np.arange(len(names) + 1))
    return {
        name: work.iloc[start:stop].reset_index(drop=True)
        for name, start, stop in zip(names, ends[:-1], ends[1:], strict=True)
        if stop > start
    }


def digest(*parts: Any) -> str:
    """SHA-256 of text, numbers and lists of them."""
    return hashlib.sha256(json.dumps(parts, ensure_ascii=False).encode()).hexdigest()


def cells_of(table: pd.DataFrame) -> list[Any]:
    columns = [[name, table[name].fillna("").tolist()] for name in table]
    return [table.index.tolist(), *columns]


def opaque_ids(secret: str, count: int) -> pd.Index:
    """A cryptographic stream, so that no number of ids tells anything of the others."""
    stream = hashlib.shake_256(f"ids {secret}".encode()).digest(count * ID_LENGTH)
    letters = LETTERS[np.frombuffer(stream, np.uint8) % len(LETTERS)]
    return pd.Index(letters.view(f"U{ID_LENGTH}"), dtype=TEXT)


def secret_rng(secret: str) -> np.random.Generator:
    # All 256 bits: a 32-bit seed could be found by trying each against the order of a list.
    return np.random.default_rng(int(digest("draws", secret), 16))
