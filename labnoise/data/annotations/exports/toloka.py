"""Toloka's results, as TSV or from `get_assignments_df`."""

import pandas as pd

from labnoise.data.annotations.exports.interface import Export, one_question, seconds_each
from labnoise.data.annotations.roles import DRAFTS, REJECTED, SKIPPED, Roles, as_ids
from labnoise.data.tables.cells import trimmed
from labnoise.data.tables.dates import parse_dates

WORKER, TASK, PAGE = "ASSIGNMENT:worker_id", "ASSIGNMENT:task_id", "ASSIGNMENT:assignment_id"
STATUSES = {"REJECTED": REJECTED, "SKIPPED": SKIPPED, "EXPIRED": "expired", "ACTIVE": DRAFTS}


def recognises(table: pd.DataFrame) -> bool:
    return WORKER in table and bool(_fields(table, "OUTPUT:"))


def read(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    inputs, outputs = _fields(table, "INPUT:"), _fields(table, "OUTPUT:")
    asked = roles.named.get("label")
    answered = [name for name, column in outputs.items() if column.notna().any()]
    question = one_question(answered, asked and asked.removeprefix("OUTPUT:"))
    about = table.assign(**inputs)
    items = roles.item_columns(about, TASK)
    # Tasks may be uploaded again for each worker, and task ids are left out unless asked for.
    if "item" not in roles.named and inputs and (not items or table[TASK].is_unique):
        items = list(inputs)
    long = {
        "item": as_ids(about[items]) if items else None,
        "annotator": roles.annotators(table, table[WORKER]),
        "label": outputs[question],
        "question": question,
        "gold": table.get(f"GOLDEN:{question}"),
        "record": table.get(PAGE),
    }
    if (status := table.get("ASSIGNMENT:status")) is not None:
        long["status"] = trimmed(status).str.upper().map(STATUSES)
    if (submitted := table.get("ASSIGNMENT:submitted")) is not None:
        long["time"] = submitted
        if (started := table.get("ASSIGNMENT:started")) is not None and PAGE in table:
            start, end = parse_dates(started)[0], parse_dates(submitted)[0]
            long["seconds"] = seconds_each(start, end, table[PAGE])
    notes.append(f"Read the question {question!r} of Toloka results.")
    return pd.DataFrame(
        {**long, **roles.optional(about), **roles.about_items(about, table.columns)}
    )


def _fields(table: pd.DataFrame, prefix: str) -> dict[str, pd.Series]:
    names = [name for name in table.columns if str(name).startswith(prefix)]
    return {name.removeprefix(prefix): table[name] for name in names}


EXPORT = Export((WORKER,), recognises, read)
