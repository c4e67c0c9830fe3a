"""What the work lists show: the same columns, written the same way, for tasks and gold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from labnoise.data.annotations.gold_tables import GOLD_NAMES
from labnoise.data.annotations.keys import CHOICES
from labnoise.data.annotations.roles import OPTIONAL, USUAL_NAMES
from labnoise.data.tables.cells import TEXT
from labnoise.data.tables.coded import Coded
from labnoise.data.tables.columns import column_named, find_column, folded_name
from labnoise.data.tables.labels import code_labels
from labnoise.errors import InputError, flags, listed
from labnoise.labelling.plan.gold_leaks import describe_leak, is_content, is_free_text
from labnoise.labelling.plan.rules import Rules, classes_on_offer, gold_in_force
from labnoise.labelling.plan.tables import as_text_table, needed_column, unique_ids

ID_NAMES = (*USUAL_NAMES["item"], "id")
NEVER_SHOWN = {
    **dict.fromkeys(
        map(folded_name, ("label", CHOICES, *USUAL_NAMES["annotator"])), "the lists have their own"
    ),
    **dict.fromkeys(("item", "itemid", "taskid", "id", "original"), "it is an id"),
}
# Columns with these names get a prefix, or `time`, say, would be read back as the answer's time.
RENAMED = {"task", *(folded_name(name) for role in OPTIONAL for name in USUAL_NAMES[role])}
GIVES_GOLD_AWAY = "it gives gold away"
PLAIN_NUMBER = r"-?(0|[1-9]\d*)(\.\d+)?"


@dataclass(frozen=True, eq=False)
class ListContent:
    """`tasks` and `pool` have the same columns, and the real ids as their index.

    Attributes:
        classes: The trusted label of each row of `pool`.
        offered: The classes that the lists offer.
        left_out: The tasks' columns that are not shown, with the reason.
    """

    tasks: pd.DataFrame
    pool: pd.DataFrame
    classes: Coded
    task_ids: pd.Index
    rules: Rules
    offered: tuple[str, ...]
    left_out: Mapping[str, str]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def prepare_content(
    tasks: pd.DataFrame,
    gold: Any,
    rules: Rules,
    show: Sequence[str],
    reveal: Sequence[str],
    spellings: str | None,
) -> ListContent:
    pool, labels = _read_gold(gold, tasks, rules)
    task_ids, both = tasks.index, tasks.index.intersection(pool.index)
    notes, warnings = [], []
    show = [column_named(tasks, name, "--show") for name in show]
    candidates, left_out = _candidates(tasks, show)
    pool = pool.rename(columns={find_column(pool, name): name for name in candidates})
    tasks, pool = _format_alike(tasks[candidates], pool.reindex(columns=candidates).astype(TEXT))
    _check_same_items(tasks.loc[both], pool.loc[both])
    pool = pool.fillna(tasks.loc[both])
    tasks = tasks.drop(both)
    if len(both):
        notes.append(f"Tasks that are gold ({len(both):,}) are served as gold only, in their turn.")
    if candidates and pool.isna().all(axis=None):
        raise InputError(
            f"The gold has none of the tasks' columns ({listed(candidates, 5)}), so it would stand"
            " out as blank. Add them to the gold, or put the gold items among the tasks."
        )

    filled = pool.dropna(how="all") if candidates else pool
    revealed = [column_named(tasks, name, "--reveal") for name in reveal]
    checked = [name for name in candidates if name not in revealed and len(tasks)]
    codes = pd.factorize(labels[filled.index])[0]
    leaks = {
        x: why for x in checked if (why := describe_leak(tasks[x], filled[x], codes, len(checked)))
    }
    _refuse_leaking_content(leaks, tasks, filled, show)
    left_out |= {name: f"{GIVES_GOLD_AWAY}: {why}" for name, why in leaks.items()}
    shown = [name for name in candidates if name not in left_out]
    if not shown:
        warnings.append("The lists have nothing to look at but ids, which only the key maps back.")

    expected = [name for name in shown if tasks[name].notna().all() and filled[name].notna().any()]
    usable = labels.notna() & pool.index.isin(filled.index) & pool[expected].notna().all(axis=1)
    if not usable.any():
        raise InputError("No gold item has both a label and the tasks' columns. Fill them in.")
    if not usable.all():
        warnings.append(
            "Gold without a label, or blank where no task is, cannot be served:"
            f" {listed(pool.index[~usable], 3)}."
        )
    classes = code_labels(labels.dropna(), spellings=spellings)
    names = {name: f"task_{name}" for name in shown if folded_name(name) in RENAMED}
    return ListContent(
        tasks=tasks[shown].rename(columns=names),
        pool=pool.loc[usable, shown].rename(columns=names),
        classes=classes.take(usable[labels.notna()].to_numpy()),
        task_ids=task_ids,
        rules=rules,
        offered=classes_on_offer(rules, classes),
        left_out=left_out,
        notes=(*notes, *classes.notes),
        warnings=tuple(warnings),
    )


def read_tasks(given: Any, id: str | None) -> pd.DataFrame:
    """Indexed by id."""
    if isinstance(given, list | tuple) and given and not isinstance(given[0], Mapping):
        given = {"item": given}
    tasks = as_text_table(given, "tasks")
    task, number = find_column(tasks, "task"), find_column(tasks, "id")
    if not id and task and number and tasks[task].str.contains(" ", na=False).any():
        id = find_column(tasks, "item") or number  # here `task` is the text, not its name
    return unique_ids(tasks, needed_column(tasks, "tasks", *([id] if id else ID_NAMES)), "tasks")


def _read_gold(given: Any, tasks: pd.DataFrame, rules: Rules) -> tuple[pd.DataFrame, pd.Series]:
    if isinstance(given, Mapping) and "label" not in given:
        given = {"item": list(given), "label": list(given.values())}
    gold = as_text_table(given, "gold")
    ids, version = (
        needed_column(gold, "gold", str(tasks.index.name), *ID_NAMES),
        find_column(gold, "instructions"),
    )
    if version is not None and find_column(tasks, version) is None:  # else it is content
        gold = gold_in_force(gold, ids, version, rules)
    gold = unique_ids(gold, ids, "gold")
    label = needed_column(gold, "gold", *GOLD_NAMES["label"])
    return gold.drop(columns=label), gold[label]


def _candidates(tasks: pd.DataFrame, show: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The columns that might be shown, and the reason for each that may not."""
    for name in show:
        if why := NEVER_SHOWN.get(folded_name(name)):
            raise InputError(f"Cannot show {name!r}: {why}. Give the column another name.")
    if show:
        return list(dict.fromkeys(show)), {}
    left_out = {}
    for name in tasks.columns:
        if why := NEVER_SHOWN.get(folded_name(name)):
            left_out[name] = why
        elif tasks[name].isna().all():
            left_out[name] = "it is empty"
        elif (tasks[name] == tasks.index).all():
            left_out[name] = "it is a copy of the id"
    return [name for name in tasks.columns if name not in left_out], left_out


def _refuse_leaking_content(
    leaks: Mapping[str, str], tasks: pd.DataFrame, gold: pd.DataFrame, show: Sequence[str]
) -> None:
    """Any other column can be left out unasked."""
    others = [name for name in tasks.columns if name not in leaks]
    has_other_content = any(is_content(tasks[name]) for name in others)
    for name, why in leaks.items():
        is_blank = gold[name].isna().all()
        is_needed = is_content(tasks[name]) or (is_free_text(tasks[name]) and not has_other_content)
        if name in show or not others or (is_needed and not (is_blank and has_other_content)):
            rest = " ".join(flags(show=other) for other in others)
            choices = {rest: "people can label without it"} if others else {}
            if not is_blank:
                choices[flags(reveal=name)] = "that tells them nothing"
            raise InputError(
                f"Column {name!r} would give gold away: {why}. Write gold and tasks alike.", choices
            )


def _format_alike(tasks: pd.DataFrame, pool: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Drop the trailing zeros of a column of numbers if the two tables differ in having them."""
    tasks, pool = tasks.copy(), pool.copy()
    for name in tasks:
        sides = [table[name].dropna() for table in (pool, tasks)]
        if len(sides[0]) and all(
            side.str.fullmatch(PLAIN_NUMBER, na=False).all() for side in sides
        ):
            padded = [side.str.contains(r"\.\d*0$", na=False).any() for side in sides]
            places = [side.str.replace(r"^[^.]*", "", regex=True).str.len().max() for side in sides]
            if padded[0] != padded[1] or (padded[0] and places[0] != places[1]):
                for table in (tasks, pool):
                    table[name] = table[name].str.replace(
                        r"\.0+$|(\.\d*[1-9])0+$", r"\1", regex=True
                    )
    return tasks, pool


def _check_same_items(tasks: pd.DataFrame, pool: pd.DataFrame) -> None:
    """A task that took a gold item's id would be scored against that item's label."""
    telling = [name for name in tasks if is_free_text(tasks[name])] or list(tasks)
    for name in telling:
        ours, theirs = tasks[name].str.strip(), pool[name].str.strip()
        if (differ := ours.notna() & theirs.notna() & (ours != theirs)).any():
            raise InputError(
                f"Tasks and gold share ids but differ in {name!r}:"
                f" {listed(tasks.index[differ], 5)}. Give different items different ids."
            )
