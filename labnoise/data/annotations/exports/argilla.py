"""Argilla's records: flat or nested from version 2, and the feedback datasets of version 1."""

from typing import Any

import pandas as pd

from labnoise.data.annotations.exports.interface import Export, one_label, one_question
from labnoise.data.annotations.roles import DRAFTS, NO_ANSWER, Roles, as_ids
from labnoise.data.tables.cells import as_series, narrowed
from labnoise.data.tables.several import unpacked
from labnoise.errors import InputError

USERS = ".responses.users"
STATUSES = {"draft": DRAFTS, "discarded": "discarded"}

Responses = list[list[dict[str, Any]]]  # for each record: `user_id`, `value` and `status`


def recognises(table: pd.DataFrame) -> bool:
    names = list(map(str, table.columns))
    if {"fields", "responses"} <= set(names):
        return any(isinstance(unpacked(cell), dict) for cell in table["responses"].head(100))
    return any(name.endswith((USERS, "-suggestion-metadata")) for name in names)


def read(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    try:
        questions = {name: found for name, found in _questions(table).items() if any(found)}
        asked = roles.named.get("label")
        question = one_question(list(questions), asked and asked.removesuffix(".responses"))
        rows = [
            (at, one.get("user_id"), _value(one["value"]), STATUSES.get(one.get("status", "")))
            for at, responses in enumerate(questions[question])
            for one in responses or [{"value": None}]
        ]
    except (AttributeError, KeyError, TypeError):
        raise InputError("The responses are not laid out as in an Argilla export.") from None
    records, users, values, statuses = zip(*rows, strict=True)
    about = table.assign(**_inside(table, "metadata"), **_inside(table, "fields"))
    ids = about[roles.item_columns(about, "id", "external_id")]
    items = as_ids(ids) if ids.shape[1] and ids.notna().all(axis=None) else about.index.to_series()
    per_record = {"item": items, **roles.optional(about), **roles.about_items(about)}
    long = pd.DataFrame({role: x.array[list(records)] for role, x in per_record.items()})
    cells = zip(values, long["item"], statuses, strict=True)
    labels = as_series([None if status else one_label(x, item) for x, item, status in cells])
    status = as_series(statuses).mask(labels.isna() & as_series(statuses).isna(), NO_ANSWER)
    notes.append(f"Read the question {question!r} of an Argilla export.")
    if "responses" in table:
        notes.append("This form hides which answers are drafts; export with flatten=True to tell.")
    annotators = roles.annotators(long, as_series(users))
    return long.assign(annotator=annotators, label=labels, status=status, question=question)


def _questions(table: pd.DataFrame) -> dict[str, Responses]:
    if "responses" in table:
        return {name: _lists(column) for name, column in _inside(table, "responses").items()}
    questions = {}
    for name in map(str, table.columns):
        if (question := name.removesuffix("-suggestion-metadata")) != name:
            questions[question] = _lists(table[question])
        elif (question := name.removesuffix(USERS)) != name:
            parts = [
                table.get(f"{question}.responses{x}", table[name])
                for x in ("", ".users", ".status")
            ]
            questions[question] = [
                [
                    dict(zip(("value", "user_id", "status"), one, strict=True))
                    for one in zip(*record, strict=False)
                ]
                for record in zip(*map(_lists, parts), strict=True)
            ]
    return questions


def _lists(column: pd.Series) -> list[list[Any]]:
    return [cell if isinstance(cell, list) else [] for cell in map(unpacked, column.tolist())]


def _inside(table: pd.DataFrame, name: str) -> dict[str, pd.Series]:
    """The fields of a column of objects."""
    cells = map(unpacked, table[name].tolist()) if name in table else ()
    fields = pd.DataFrame([cell if isinstance(cell, dict) else {} for cell in cells], dtype=object)
    return {str(key): narrowed(column) for key, column in fields.items()}


def _value(value: Any) -> Any:
    value = value if isinstance(value, str) else unpacked(value)
    if isinstance(value, list) and any(isinstance(part, dict) for part in value):
        raise InputError("The answers are spans or rankings. Only labels and ratings can be read.")
    return value


EXPORT = Export((), recognises, read)
