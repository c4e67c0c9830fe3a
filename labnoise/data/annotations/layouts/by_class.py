"""A column per class: with counts of votes on an item, or with a tick for one answer."""

from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.layouts.lists import unnamed_votes
from labnoise.data.annotations.layouts.long import with_owners
from labnoise.data.annotations.layouts.wide import answer_columns, is_crosstab, row_items
from labnoise.data.annotations.roles import Roles
from labnoise.data.tables.cells import as_series, trimmed
from labnoise.data.tables.numbers import parse_numbers
from labnoise.data.tables.origin import first_cell, place
from labnoise.errors import InputError, listed
from labnoise.stats.arrays import Floats, Ints

MAX_VOTES = 50_000_000
TICKS = {"true": "1", "yes": "1", "x": "1", "false": "0", "no": "0"}


def read_counts(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    names = answer_columns(table, roles)
    counts = _counts(table, names)
    notes.append(f"Read counts of votes for {listed(names, 6)}.")
    classes = np.tile(np.arange(len(names)), len(table)).repeat(counts.ravel())
    labels = _class_names(names).take(classes)
    per_row = {"item": row_items(table, roles, names), **roles.optional(table)}
    per_row |= roles.about_items(table, [per_row["item"].name])
    return unnamed_votes(labels, counts.sum(axis=1), per_row)


def read_crosstab(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    """One annotator's labels down the first column, the other's across, and counts of items."""
    names = list(table.columns[1:])
    if not is_crosstab(table):
        raise InputError("The first column must list the other columns' names, in their order.")
    counts = _counts(table, names).ravel()
    first, second = np.divmod(np.arange(len(counts)).repeat(counts), len(names))
    notes.append("Read two annotators' labels from a table of counts.")
    return pd.DataFrame(
        {
            "item": np.tile(np.arange(len(first)), 2),
            "annotator": np.repeat(["rows", "columns"], len(first)),
            "label": as_series(names).take(np.append(first, second)).array,
        }
    )


def read_one_hot(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    long, names = with_owners(table, roles), answer_columns(table, roles)
    ticks = np.column_stack([_whole_numbers(table[name], 1) for name in names]) == 1
    if len(several := np.flatnonzero(ticks.sum(axis=1) > 1)):
        ticked = [name for name, tick in zip(names, ticks[several[0]], strict=True) if tick]
        raise InputError(
            f"In {place(table, several[0])}, {listed(ticked)} are several labels at once, and"
            " multi-label data is not supported. Check one column at a time, with --label in place"
            " of --layout and --columns."
        )
    notes.append(f"Read a column per class: {listed(names, 6)}.")
    labels = _class_names(names).take(ticks.argmax(axis=1)).set_axis(table.index)
    return long.assign(label=labels.where(ticks.any(axis=1)))


def _counts(table: pd.DataFrame, names: list[Any]) -> Ints:
    counts = np.column_stack([_whole_numbers(table[name], MAX_VOTES) for name in names])
    if counts.sum() > MAX_VOTES:
        raise InputError(f"The counts add up to more than {MAX_VOTES:,} votes, which is the limit.")
    return counts.astype(np.intp)


def _class_names(columns: list[Any]) -> pd.Series:
    """Without what all start with: `stars.1` and `stars.2` are the labels 1 and 2."""
    names = as_series(columns)
    if not all(isinstance(name, str) for name in columns):
        return names
    parts = names.str.extract(r"^([^.:_ ]*[.:_ ])(.+)$")
    while parts[0].notna().all() and parts[0].nunique() == 1:
        names, parts = parts[1], parts[1].str.extract(r"^([^.:_ ]*[.:_ ])(.+)$")
    return names


def _whole_numbers(column: pd.Series, most: int) -> Floats:
    cells = column if column.dtype.kind in "iuf" else trimmed(column).str.lower().replace(TICKS)
    numbers, unread = parse_numbers(cells)
    numbers = np.nan_to_num(numbers)
    if (odd := unread | (numbers % 1 != 0) | (numbers < 0) | (numbers > most)).any():
        raise InputError(
            f"{first_cell(column, odd)}, which is not {'0 or 1' if most == 1 else 'a count'}."
        )
    return numbers
