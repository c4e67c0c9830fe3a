"""Recognise how each table holds its answers, and join the tables into one long table."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations import wide
from labnoise.data.annotations.exports import label_studio, mturk, prodigy
from labnoise.data.annotations.exports.questions import refuse_several_questions
from labnoise.data.annotations.roles import USUAL_NAMES, Roles
from labnoise.data.annotations.times import with_times_read
from labnoise.data.tables.cells import as_text, is_text, narrowed, trimmed
from labnoise.data.tables.columns import check_distinct_names, find_column
from labnoise.data.tables.formats.header import Headers
from labnoise.data.tables.numbers import NO_CLUE, DecimalMark, decimal_mark
from labnoise.data.tables.origin import first_cell, naming, origin_of, renumbered, set_origin
from labnoise.data.tables.stacking import stacked
from labnoise.errors import InputError, unknown_name
from labnoise.stats.arrays import Bools

REQUIRED = ("item", "annotator", "label")


def join_tables(
    tables: Sequence[pd.DataFrame], roles: Roles, notes: list[str]
) -> tuple[pd.DataFrame, DecimalMark]:
    """A long table with a `status` where a row is set aside; and how its numbers are written."""
    parts, marks = [], []
    for table in tables:
        with naming(table):
            notes += origin_of(table).notes
            if table.empty:
                if len(tables) == 1:
                    raise InputError("There are no answers: the table has no rows.")
                continue
            long = long_table(table, roles, notes)
            marks.append(decimal_mark(table))
            parts.append(with_times_read(long, marks[-1], notes))
    if not parts:
        raise InputError("There are no answers: the tables have no rows.")
    answers = stacked(parts if len(parts) == 1 else [_with_whole_ids(part) for part in parts])
    if "question" in answers:
        refuse_several_questions(answers["question"])
    if "record" in answers:
        answers["annotator"] = unify_annotator_names(answers)
        if (again := find_duplicate_records(answers)).any():
            notes.append(f"Records that were exported twice ({again.sum():,}) count once.")
            answers = answers[~again].reset_index(drop=True)
    return answers, marks[0] if len(set(marks)) == 1 else NO_CLUE


def refuse_unowned(tables: Sequence[pd.DataFrame], roles: Roles, role: str) -> None:
    """Say which file and row holds an answer with no item, or no annotator."""
    for table in tables:
        if table.empty:
            continue
        with naming(table):
            long = long_table(table, roles, [])
            unowned = trimmed(long[role]).isna() & trimmed(long["label"]).notna()
            if np.any(unowned):
                raise InputError(
                    f"{first_cell(long[role], unowned)}. Every answer needs an {role}:"
                    " fill it in, or delete the row."
                )


def _with_whole_ids(long: pd.DataFrame) -> pd.DataFrame:
    """A file that has passed through floats says 7.0 throughout, where the others say 7."""
    for role in ("item", "annotator"):
        ids = long[role]
        if is_text(ids) and ids.dropna().str.fullmatch(r"\d+\.0", na=False).all():
            long[role] = ids.str.removesuffix(".0")
    return long


def unify_annotator_names(answers: pd.DataFrame) -> pd.Series:
    """The annotators. One export may have an annotator's number and another their email address."""
    annotators = as_text(answers["annotator"])
    has_address = annotators.str.contains("@", regex=False, na=False)
    if not has_address.any() or not annotators.str.isdigit().any():
        return answers["annotator"]
    keys = _record_keys(answers)[answers["record"].notna()]
    numbered, addressed = keys[keys["annotator"].str.isdigit()], keys[has_address[keys.index]]
    both = numbered.merge(addressed, on=["item", "record", "made"], suffixes=("", " address"))
    return annotators.replace(dict(zip(both["annotator"], both["annotator address"], strict=True)))


def find_duplicate_records(answers: pd.DataFrame) -> Bools:
    """The copies of an answer that two exports both hold. Its last version is the one to keep."""
    known = answers[answers["record"].notna()]
    keys = _record_keys(known)
    identity = keys.groupby(["item", "annotator", "record"], sort=False).ngroup()
    if (keys["made"].groupby(identity).nunique() > 1).any():
        raise InputError(
            "Different answers have the same id and annotator, as in exports from separate Label"
            " Studio installations. If each file is one person's work, say --annotator file; if"
            " their task ids differ, name a field of the task's data with --item."
        )
    edited = known.get("edited", pd.Series(pd.NaT, index=known.index))
    # Work that a later export shows as rejected was rejected, though it has not been edited.
    version = pd.DataFrame({"edited": edited, "withdrawn": known["status"].notna()})
    rank = version.groupby(list(version), dropna=False).ngroup()
    outdated = rank < rank.groupby(identity).transform("max")
    copy = pd.DataFrame(
        {"id": identity, "rank": rank, "label": as_text(known["label"])}
    ).duplicated()
    return (outdated | copy).reindex(answers.index, fill_value=False).to_numpy()


def _record_keys(answers: pd.DataFrame) -> pd.DataFrame:
    keys = answers[["item", "annotator", "record"]].apply(as_text).fillna("")
    return keys.assign(made=answers["time"].dt.floor("s") if "time" in answers else 0)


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
