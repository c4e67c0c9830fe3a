"""Build one batch's work lists, with ids and orders that tell annotators nothing about an item."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.tables.cells import TEXT
from labnoise.errors import InputError
from labnoise.labelling.plan.content import ListContent
from labnoise.labelling.plan.gold_pool import Exposure, choose_gold
from labnoise.labelling.plan.team import Team
from labnoise.labelling.plan.workload import Workload, assign, share_out
from labnoise.stats.arrays import Ints

# No vowels and no digits: an id never spells a word, and no spreadsheet takes it for a number or
# a date. Two of a million ids are alike less than once in a million programmes.
LETTERS = np.array(list("bcdfghjkmnpqrstvwxyz"))
ID_LENGTH = 14


@dataclass(frozen=True, eq=False)
class WorkLists:
    """`gold_assigned` has the annotators for each `chosen` row of the pool."""

    lists: dict[str, pd.DataFrame]
    key: pd.DataFrame
    load: Workload
    chosen: Ints
    gold_assigned: Ints
    fingerprint: str


def build_work_lists(
    name: str,
    content: ListContent,
    team: Team,
    history: Exposure,
    *,
    n_gold: int,
    per_task: int,
    cap: int | float | str | None,
) -> WorkLists:
    n_tasks = len(content.tasks)
    if n_tasks + n_gold == 0:
        raise InputError("Every task is gold, and --gold-items is 0: there is nothing to plan.")
    labels = [str(label) for label in content.classes.decode(content.classes.codes)]
    # The seed depends on the whole gold pool, so annotators cannot reproduce the draws.
    inputs = digest(name, cells_of(content.tasks), cells_of(content.pool), labels)
    rng = secret_rng(inputs)
    chosen = choose_gold(content.classes.codes, history, n_gold, rng)
    load = share_out(team, n_tasks, len(chosen), per_task, cap, history.seen.sum(axis=0))
    gold_assigned = assign(load.gold, per_task, team.doubted, rng, history.seen[chosen])
    assigned = np.concatenate([assign(load.tasks, per_task, team.doubted, rng), gold_assigned])
    items = pd.concat([content.tasks, content.pool.iloc[chosen]])

    # A plan that differs in any way shares no id with this one, so no key can be misapplied.
    secret = digest(inputs, team.names.tolist(), chosen.tolist(), assigned.ravel().tolist())
    ids = opaque_ids(secret, len(items))
    trusted = pd.array([None] * n_tasks + [labels[row] for row in chosen], TEXT)
    key = pd.DataFrame({"item": ids, "original": items.index, "label": trusted, "batch": name})
    lists = _shuffle_lists(items, ids, assigned, team.names, rng)
    return WorkLists(lists, key, load, chosen, gold_assigned, digest("fingerprint", secret))


def _shuffle_lists(
    items: pd.DataFrame, ids: pd.Index, assigned: Ints, names: pd.Index, rng: np.random.Generator
) -> dict[str, pd.DataFrame]:
    """Each annotator's list, shuffled separately."""
    slots = rng.permutation(assigned.size)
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
