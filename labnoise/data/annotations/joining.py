"""Join tables of answers in any layouts into one, with times read and copies dropped."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from labnoise.data.annotations.exports.questions import refuse_several_questions
from labnoise.data.annotations.layouts import long_table
from labnoise.data.annotations.repeats import one_name_each, same_record_again
from labnoise.data.annotations.roles import Roles
from labnoise.data.annotations.times import with_times_read
from labnoise.data.tables.cells import is_text, trimmed
from labnoise.data.tables.numbers import NO_CLUE, DecimalMark, decimal_mark
from labnoise.data.tables.origin import first_cell, naming, origin_of
from labnoise.data.tables.stacking import stacked
from labnoise.errors import InputError


def join_tables(
    tables: Sequence[pd.DataFrame], roles: Roles, notes: list[str]
) -> tuple[pd.DataFrame, DecimalMark]:
    """A long table with a `status` where a row is not a vote; and how its numbers are written."""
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
        answers["annotator"] = one_name_each(answers)
        if (again := same_record_again(answers)).any():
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
        if is_text(ids) and ids.dropna().str.fullmatch(r"\d+\.0").all():
            long[role] = ids.str.removesuffix(".0")
    return long
