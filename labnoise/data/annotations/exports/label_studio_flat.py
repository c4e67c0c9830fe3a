"""Label Studio's flat exports: CSV, TSV and JSON-MIN."""

import json
from typing import Any

import pandas as pd

from labnoise.data.annotations.exports.interface import Export, one_label, one_question
from labnoise.data.annotations.exports.label_studio_tasks import (
    KINDS,
    check_tasks,
    chosen_in,
    items_and_data,
    with_statuses,
)
from labnoise.data.annotations.keys import CHOICES
from labnoise.data.annotations.roles import NO_ANSWER, Roles
from labnoise.data.tables.cells import as_series, as_text, trimmed
from labnoise.data.tables.columns import as_list, column_named, find_column
from labnoise.data.tables.numbers import share_of_numbers
from labnoise.errors import InputError

HEADER = ("id", "annotator", "annotation_id")
TIMES = {"seconds": "lead_time", "time": "created_at", "edited": "updated_at"}
DELETED = "None"


def recognises(table: pd.DataFrame) -> bool:
    return all(find_column(table, name) is not None for name in (*HEADER, "lead_time"))


def read(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    names = (*HEADER, *TIMES.values())
    own = {name: table[found] for name in names if (found := find_column(table, name))}
    rest = table.drop(columns=[column.name for column in own.values()])
    if "label" in roles.named:
        question = column_named(table, roles.named["label"], "--label")
    else:
        asked = as_list(roles.named.get("item", "item" if roles.has_key else []))
        known = [
            *(x.name for x in roles.optional(rest).values()),
            *(find_column(rest, x) for x in asked),
            *([CHOICES] if roles.has_key else []),
        ]
        unknown = rest.drop(columns=known, errors="ignore")
        # Work lists make a task for each person's copy of an item.
        items = rest.get("item", own["id"]) if roles.has_key else own["id"]
        question = _question(unknown, items, own["annotation_id"])
    per_task = items_and_data(rest.drop(columns=question, errors="ignore"), own["id"], roles)
    labels = table[question]
    if labels.dtype.kind not in "iufb":
        cells = zip(as_text(labels), own["id"], strict=True)
        labels = as_series([_label(cell, item) for cell, item in cells])
    accounts = own["annotator"]
    if (deleted := as_text(accounts) == DELETED).any():
        accounts = accounts.mask(deleted)
    notes.append(f"Read the question {question!r} of a Label Studio export.")
    long = {
        **per_task,
        **{role: own[name] for role, name in TIMES.items() if name in own},
        "annotator": roles.annotators(table, accounts),
        "question": question,
        "label": labels,
        "record": own["annotation_id"],
        "status": own["annotation_id"].isna().map({True: NO_ANSWER}),
        "imported": trimmed(own["lead_time"]).isna() & own["annotation_id"].notna(),
    }
    return with_statuses(pd.DataFrame(long), notes)


def _question(rest: pd.DataFrame, tasks: pd.Series, records: pd.Series) -> str:
    """A flat export mixes the task's data with the questions. Data never varies within a task."""
    texts = pd.DataFrame({name: trimmed(column) for name, column in rest.items()}, rest.index)
    texts = texts.loc[:, texts.notna().any() & texts[records.isna()].isna().all()]
    texts = texts.drop(columns="history", errors="ignore")[records.notna()]
    if "agreement" in texts and share_of_numbers(texts["agreement"]) == 1:
        texts = texts.drop(columns="agreement")  # the paid edition's score
    by_task = texts.groupby(tasks[records.notna()].to_numpy()).nunique()
    n_values, varying = texts.nunique(), texts.columns[by_task.gt(1).any()]
    repeating = texts.columns[(n_values < 0.9 * len(by_task)) & (n_values > 1)]
    if len(varying) == 1:
        # A question that everyone agrees on looks like data, and then a comment is all that varies.
        answers = texts[varying[0]]
        is_comment = answers.isna().mean() > 0.1 or (answers.value_counts() == 1).mean() > 0.5
        if not is_comment and by_task[varying[0]].gt(1).mean() < 0.8:
            return varying[0]
    likely = [name for name in texts.columns if name in varying or name in repeating]
    return one_question(likely or list(texts.columns), None)


def _label(cell: Any, item: Any) -> Any:
    """One choice is bare text, and a nested one a list. Anything else is an object."""
    if not isinstance(cell, str) or not cell.startswith(('{"', '[{"', '["')):
        return cell
    try:
        parsed = json.loads(cell)
        parts = parsed if isinstance(parsed, list) else [parsed]
        if all(isinstance(part, str) for part in parts):
            parts = [{"choices": [parts]}]
        chosen: list[Any] = [label for part in parts for label in chosen_in(part)]
    except (ValueError, TypeError, RecursionError):
        return cell
    if not chosen and not any(kind in cell for kind in KINDS):
        raise InputError(f"The answer to item {item} is a region or free text, not a choice.")
    return one_label(chosen, item)


EXPORT = Export(HEADER, recognises, read, check_tasks)
