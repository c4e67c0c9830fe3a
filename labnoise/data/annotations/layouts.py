"""Recognise how a table holds its answers, and give them one to a row."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations import wide
from labnoise.data.annotations.exports import label_studio, mturk, prodigy
from labnoise.data.annotations.roles import USUAL_NAMES, Roles
from labnoise.data.tables.cells import narrowed
from labnoise.data.tables.columns import check_distinct_names, find_column
from labnoise.data.tables.formats.header import Headers
from labnoise.data.tables.origin import renumbered, set_origin
from labnoise.errors import InputError, unknown_name

REQUIRED = ("item", "annotator", "label")


def answer_headers(**named: str | None) -> Headers:
    """The sets of column names that mark the header of a table of answers."""
    names = [[name] if (name := named.get(role)) else USUAL_NAMES[role] for role in REQUIRED]
    return [*product(*names), mturk.COLUMNS, label_studio.FLAT_COLUMNS]


def as_tables(answers: Any) -> list[pd.DataFrame]:
    """Frames, from one, several, records, a mapping of columns or a matrix."""
    if isinstance(answers, pd.DataFrame):
        return [answers]
    if isinstance(answers, list | tuple) and answers:
        if all(isinstance(part, pd.DataFrame) for part in answers):
            return list(answers)
    elif not isinstance(answers, dict) and getattr(answers, "ndim", 0) != 2:
        raise InputError(
            "Expected the answers as a table of item, annotator and label, or as a matrix of"
            f" items × annotators, not {type(answers).__name__} {str(answers)[:40]!r}."
            " To read a file, use labnoise.read_table."
        )
    if isinstance(answers, np.ndarray) and answers.dtype.kind in "iuf":
        return [pd.DataFrame(answers, copy=False)]
    try:
        table = pd.DataFrame(answers, dtype=object)
    except ValueError as error:
        raise InputError(f"The answers do not form a table ({error}).") from None
    return [pd.DataFrame({name: narrowed(column) for name, column in table.items()})]


def long_table(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    """The answers under the column names of `roles.USUAL_NAMES`. Appends to `notes`."""
    check_distinct_names(table.columns)
    for recognises, read in (
        (label_studio.is_nested_export, label_studio.from_tasks),
        (label_studio.is_flat_export, label_studio.from_rows),
        (mturk.is_export, mturk.from_rows),
        (prodigy.is_export, prodigy.from_rows),
    ):
        if recognises(table):
            return _row_for_row(read(renumbered(table), roles, notes), table)
    found = {role: roles.find(table, role) for role in REQUIRED}
    if found["annotator"] is None and found["label"] is None:
        return wide.from_columns(table, roles, notes)
    for role in REQUIRED:
        if found[role] is None and find_column(pd.DataFrame(columns=table.index.names), role):
            return long_table(table.reset_index(), roles, notes)
        if found[role] is None:
            missing = unknown_name("column", role, table.columns)
            raise InputError(f"{missing} Name the {role} column with --{role}.")
    if len(set(found.values())) < len(found):
        raise InputError("--item, --annotator and --label must name three different columns.")
    columns = {role: table[name] for role, name in found.items()} | roles.optional(table)
    return _row_for_row(pd.DataFrame(columns, copy=False).reset_index(drop=True), table)


def _row_for_row(long: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Pass on the file's line numbers, for messages."""
    set_origin(long, renumbered(table))
    return long
