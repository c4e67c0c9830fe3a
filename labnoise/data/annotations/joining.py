"""Join any number of tables, in any layouts, into one long table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.exports.exports import export_of
from labnoise.data.annotations.exports.interface import refuse_several_questions
from labnoise.data.annotations.ids import with_ids_matched
from labnoise.data.annotations.layouts.choose import long_table
from labnoise.data.annotations.layouts.long import UnclearLayout
from labnoise.data.annotations.layouts.second_look import (
    refuse_hidden_question,
    refuse_prefilled_labels,
)
from labnoise.data.annotations.layouts.suggestions import readings
from labnoise.data.annotations.records import find_duplicate_records, with_names_unified
from labnoise.data.annotations.roles import REQUIRED, Roles
from labnoise.data.annotations.times import with_times_read
from labnoise.data.tables.cells import as_text, narrowed, trimmed
from labnoise.data.tables.columns import column_named
from labnoise.data.tables.decoding import refuse_damaged
from labnoise.data.tables.frames import as_pandas
from labnoise.data.tables.labels import among
from labnoise.data.tables.numbers import NO_CLUE, DecimalMark, decimal_mark
from labnoise.data.tables.origin import first_cell, naming, origin_of, set_origin
from labnoise.data.tables.stacking import stacked
from labnoise.errors import InputError, unknown_name


def join_tables(
    tables: Sequence[pd.DataFrame], roles: Roles, notes: list[str], spellings: str | None
) -> tuple[pd.DataFrame, DecimalMark]:
    """A long table with a `status` where a row is set aside; and how its numbers are written."""
    notes += [note for table in tables for note in origin_of(table).notes]
    filled = [table for table in tables if not table.empty]
    if not filled:
        with naming(tables[0] if len(tables) == 1 else None):
            raise InputError("There are no answers: no table has any rows.")
    parts, marks = [], [decimal_mark(table) for table in filled]
    for table, mark in zip(filled, marks, strict=True):
        with naming(table):
            parts.append(with_times_read(_long(table, filled, roles, notes), mark, notes))
    if len(parts) > 1:
        parts = with_ids_matched(_with_short_names(parts, filled), spellings)
    checks = {export.check for table in filled if (export := export_of(table, roles))}
    answers = stacked(parts)
    if checks or len(parts) > 1:
        numbers = [at for at, table in enumerate(tables) if not table.empty]
        answers["source"] = np.repeat(numbers, [len(part) for part in parts])
    if "question" in answers:
        refuse_several_questions(answers["question"])
    if "record" in answers and len(parts) > 1:
        answers = with_names_unified(answers)
    for check in checks:
        check(answers, roles)
    if "record" in answers and (again := find_duplicate_records(answers)).any():
        notes.append(f"Records that were exported twice ({again.sum():,}) count once.")
        answers = answers[~again].reset_index(drop=True)
    return answers, marks[0] if len(set(marks)) == 1 else NO_CLUE


def chosen_rows(tables: list[pd.DataFrame], roles: Roles) -> list[pd.DataFrame]:
    """Those that `--where` asks for."""
    if roles.where is None:
        return tables
    name, equals, value = str(roles.where).partition("=")
    if not equals:
        raise InputError(f"--where takes a column and a value, as in part=test, not {name!r}.")
    chosen, columns = [], []
    for table in tables:
        with naming(table):
            columns.append(trimmed(table[column_named(table, name, "--where")]))
        chosen.append(table[among(columns[-1], [value])])
    if all(table.empty for table in chosen):
        raise unknown_name(f"--where {name}", value, pd.concat(columns).dropna().unique())
    return chosen


def refuse_other_readings(tables: Sequence[pd.DataFrame], roles: Roles, *, repeats: bool) -> None:
    """For answers with many `repeats`, or else with no disagreement at all."""
    plain = [table for table in tables if len(table) and not export_of(table, roles)]
    if not plain or roles.layout is not None or roles.columns is not None:
        return
    for table in plain if repeats else ():
        with naming(table):
            refuse_hidden_question(table, replace(roles, source=_owner(table, roles)))
    if not repeats and "label" not in roles.named and all(roles.find(x, "label") for x in plain):
        long = stacked([_long(table, tables, roles, [])[["item", "annotator"]] for table in plain])
        if len(long) == sum(map(len, plain)):
            refuse_prefilled_labels(stacked(plain), long, roles)


def refuse_unowned(tables: Sequence[pd.DataFrame], roles: Roles, role: str) -> None:
    """Say which file and row holds an answer with no item, or no annotator."""
    for table in tables:
        if table.empty:
            continue
        with naming(table):
            long = _long(table, tables, roles, [])
            unowned = trimmed(long[role]).isna() & trimmed(long["label"]).notna()
            if np.any(unowned & long["status"].isna() if "status" in long else unowned):
                raise InputError(
                    f"{first_cell(long[role], unowned)}. Every answer needs an {role}:"
                    " fill it in, or delete the row."
                )


def as_tables(answers: Any) -> list[pd.DataFrame]:
    """Frames, from one, several, some by name, records, a mapping of columns or a matrix."""
    answers = as_pandas(answers)
    if isinstance(answers, pd.DataFrame):
        # `pivot` puts the name of the values above those of the annotators.
        is_pivoted = answers.columns.nlevels == 2 and answers.columns.unique(0).size == 1
        if answers.columns.nlevels > 1 and not is_pivoted:
            raise InputError(
                "The columns have several levels. Select one question's, or flatten them."
            )
        return [answers.droplevel(0, axis=1) if is_pivoted else answers]
    if isinstance(answers, Mapping | list | tuple) and answers:
        parts = list(map(as_pandas, answers.values() if isinstance(answers, Mapping) else answers))
        if all(isinstance(part, pd.DataFrame) for part in parts):
            return list(map(_as_sheet, parts, answers)) if isinstance(answers, Mapping) else parts
        if isinstance(answers, Mapping):
            answers = dict(zip(answers, parts, strict=True))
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
    typed = pd.DataFrame({name: narrowed(column) for name, column in table.items()})
    return [typed.set_axis(table.columns, axis=1)]  # a matrix is known by its numbered columns


def _as_sheet(table: pd.DataFrame, name: object) -> pd.DataFrame:
    table = table.copy(deep=False)
    set_origin(table, sheet=str(name))
    return table


def _long(
    table: pd.DataFrame, tables: Sequence[pd.DataFrame], roles: Roles, notes: list[str]
) -> pd.DataFrame:
    roles = replace(roles, source=_owner(table, roles), is_one_of_several=len(tables) > 1)
    try:
        long = long_table(table, roles, notes)
    except UnclearLayout as error:
        raise InputError(error.problem, readings(table, tables, roles)) from None
    for role in REQUIRED:
        refuse_damaged(long[role])
    return long


def _owner(table: pd.DataFrame, roles: Roles) -> str | None:
    """Whose work the table is, if it is one person's."""
    origin, asked = origin_of(table), roles.named.get("annotator")
    if asked == "folder" and origin.path:
        return Path(origin.path).resolve().parent.name
    return origin.sheet or origin.path if asked == "sheet" else origin.path or origin.sheet


def _with_short_names(
    parts: list[pd.DataFrame], tables: Sequence[pd.DataFrame]
) -> list[pd.DataFrame]:
    """Name people after their files: `week1/ann.csv` and `week2/ann.csv` are both ann's.

    Files of one name that hold the same items are different people's, and keep their paths.
    """
    stems = {}
    for at, (part, table) in enumerate(zip(parts, tables, strict=True)):
        path = origin_of(table).path
        if (
            path
            and part["annotator"].dtype.kind == "O"
            and part["annotator"].iloc[:1].isin([path]).all()
        ):
            stems[at] = Path(path.removesuffix(".gz")).stem
    if not stems:
        return parts
    items = [
        pd.DataFrame({"who": stem, "item": as_text(parts[at]["item"]).unique()})
        for at, stem in stems.items()
    ]
    if pd.concat(items).duplicated().mean() > 0.2:
        return parts
    return [
        part.assign(annotator=stems[at]) if at in stems else part for at, part in enumerate(parts)
    ]
