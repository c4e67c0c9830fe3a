"""A row per item and a column per annotator; or, transposed, the other way round."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.column_names import ITEM_ID, NOT_AN_ANNOTATOR, PERSON_ID, is_named
from labnoise.data.annotations.layouts import objections
from labnoise.data.annotations.layouts.groups import (
    MAX_COMPARED,
    Sample,
    agreement,
    answer_groups,
    sample_of,
)
from labnoise.data.annotations.layouts.long import UnclearLayout
from labnoise.data.annotations.layouts.objections import Objection
from labnoise.data.annotations.roles import NO_ANSWER, SOURCES, Roles, as_ids
from labnoise.data.annotations.times import with_times_read
from labnoise.data.tables.coded import code_ids
from labnoise.data.tables.columns import columns_named, find_column, folded_name
from labnoise.data.tables.numbers import decimal_mark
from labnoise.data.tables.origin import origin_of
from labnoise.data.tables.stacking import stacked
from labnoise.errors import InputError, listed

MIN_ROWS_TO_TELL = 6


def read(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    if roles.layout is None and roles.columns is None and origin_of(table).path is None:
        _refuse_turned_matrix(table)
    if isinstance(table.columns, pd.RangeIndex) and roles.columns is None:  # a bare matrix
        return melted(roles.filled(table), "annotator", {"item": table.index.to_series()})
    names = answer_columns(table, roles)
    per_row = {"item": row_items(table, roles, names), **_per_row(table, roles, notes)}
    notes.append(f"Read a column per annotator: {listed(names, 6)}.")
    used = [*names, *(column.name for column in per_row.values()), *roles.item_columns(table)]
    long = melted(roles.filled(table[names]), "annotator", per_row | roles.about_items(table, used))
    if "annotator" in roles.named:
        used += (people := _paired(table, roles, "annotator", names))
        long["annotator"] = _cell_by_cell(table[people], long)
    notes += _left_out(table, used)
    return long.drop(columns=["row", "column"]).assign(wide=True)


def read_transposed(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    names = answer_columns(table, roles)
    per_row = {"annotator": _row_annotators(table, roles, names), **_per_row(table, roles, notes)}
    notes.append(f"Read a row per annotator and a column per item: {listed(names, 3)}.")
    notes += _left_out(table, [*names, *(column.name for column in per_row.values())])
    long = melted(roles.filled(table[names]), "item", per_row)
    long = long[long["status"].isna()]  # a person who answered nothing is no annotator
    if len(page := roles.item_columns(table) if "item" in roles.named else []) == len(names):
        long["item"] = _cell_by_cell(table[page], long)
    elif page:
        ids = as_ids(table[page]).array[long["row"]]
        long["item"] = as_ids(long[["item"]].assign(page=ids).iloc[:, ::-1])
    return long.drop(columns=["row", "column"]).assign(wide=True).reset_index(drop=True)


def answer_columns(table: pd.DataFrame, roles: Roles) -> list[Any]:
    """Those that were named; or else the only ones that fit, if nothing speaks against them."""
    if roles.columns is not None:
        return columns_named(table, roles.columns, "--columns")
    if isinstance(table.columns, pd.RangeIndex):
        return list(table.columns)
    if roles.layout is None and is_crosstab(table):
        raise UnclearLayout("The rows are named like the columns, as in a table of counts.")
    sample = candidates(table, roles)
    groups = answer_groups(sample)
    if not groups:
        raise UnclearLayout(
            "Expected the columns item, annotator and label, or a row per item with a column per"
            f" annotator, but found {listed(table.columns)}."
            " Name the columns with --item, --annotator and --label."
        )
    if objection := next(_objections(table, roles, sample, groups), None):
        raise UnclearLayout(
            f"The columns {listed(groups[0], 6)} may not be one annotator each: {objection.reason}."
        )
    return groups[0]


def is_crosstab(table: pd.DataFrame) -> bool:
    if len(table) != table.shape[1] - 1 or len(table) < 2:
        return False
    return list(map(folded_name, table.iloc[:, 0])) == list(map(folded_name, table.columns[1:]))


def candidates(table: pd.DataFrame, roles: Roles) -> Sample:
    """The columns that have no other role."""
    taken = [column.name for column in roles.optional(table).values()]
    taken += roles.item_columns(table) or [_id_column(table)]
    if "annotator" in roles.named and roles.named["annotator"] not in SOURCES:
        taken += columns_named(table, roles.named["annotator"], "--annotator")
    rest = [name for name in table.columns if name not in taken]
    return sample_of(table, [name for name in rest if not is_named(name, NOT_AN_ANNOTATOR)])


def row_items(table: pd.DataFrame, roles: Roles, answers: list[Any]) -> pd.Series:
    """The ids, or a first column that tells the rows apart; failing those, the frame's index."""
    if names := roles.item_columns(table):
        return as_ids(table[names])
    name, first = _id_column(table), table.columns[0]
    if name is None and first not in answers and code_ids(table[first]).n_names == len(table):
        name = first
    return table.index.to_series() if name is None or name in answers else table[name]


def melted(table: pd.DataFrame, role: str, per_row: dict[str, pd.Series]) -> pd.DataFrame:
    """The filled cells, and one for each row that has none. The columns' names take the role."""
    if table.empty:
        raise InputError("There are no answers.")
    filled = table.notna().to_numpy(copy=True)
    unanswered = filled.sum(axis=1) == 0
    filled[unanswered, 0] = True
    if set(table.dtypes) <= {np.dtype(float), np.dtype(np.int64)}:
        rows, columns = np.nonzero(filled)
        labels = pd.Series(table.to_numpy()[rows, columns])
    else:
        columns, rows = np.nonzero(filled.T)
        parts = [table.iloc[filled[:, at], at].to_frame("label") for at in range(table.shape[1])]
        numeric = all(dtype.kind in "iuf" for dtype in table.dtypes)
        labels = (pd.concat(parts, ignore_index=True) if numeric else stacked(parts))["label"]
    if labels.dtype.kind == "f" and not filled.all() and (labels.dropna() % 1 == 0).all():
        labels = labels.astype("Int64")  # the gaps are what made them floats
    long = {
        role: table.columns[columns],
        "label": labels,
        "status": pd.Categorical.from_codes(unanswered[rows] - 1, pd.Index([NO_ANSWER])),
        "row": rows,
        "column": columns,
        **{name: column.array[rows] for name, column in per_row.items()},
    }
    return pd.DataFrame(long, copy=False)


def _objections(
    table: pd.DataFrame, roles: Roles, sample: Sample, groups: list[list[Any]]
) -> Iterator[Objection]:
    names = groups[0]
    if len(groups) > 1:
        yield Objection(f"{listed(groups[1], 4)} may be answers too")
    if roles.layout not in (None, "wide"):
        return
    if origin_of(table).path is None and names == list(table.columns):
        yield from objections.to_sums(sample)  # a matrix with named columns, built in Python
        if not any(is_named(name, PERSON_ID) for name in names):
            return
    if roles.layout is None:
        rounds = [roles.optional(table).get(role) for role in ("batch", "instructions")]
        parts = [row_items(table, roles, names), *(part for part in rounds if part is not None)]
        if (
            pd.DataFrame(dict(enumerate(code_ids(x).codes for x in parts))).duplicated().mean()
            > 0.25
        ):
            yield Objection("the items have several rows each")
        yield from objections.to_layout(sample, names, len(table))
    yield from objections.to_columns(sample, names)


def _refuse_turned_matrix(table: pd.DataFrame) -> None:
    """Some libraries take annotators × items. Only a clear case is questioned."""
    if table.shape[1] < max(objections.MIN_ROWS, 3 * len(table)):
        return
    sample = sample_of(table, list(table.columns[:MAX_COMPARED]))
    if agreement(sample) < 0.1 and agreement(sample.transposed()) > 0.3:
        raise InputError(
            "The rows agree with each other, and the columns do not.",
            {"--layout transposed": "each row is an annotator", "--layout wide": "each is an item"},
        )


def _left_out(table: pd.DataFrame, used: list[Any]) -> list[str]:
    others = table.columns.difference(pd.Index(used, dtype=object), sort=False)
    return [f"Left out {listed(others, 6)}: not an annotator's answers."] if len(others) else []


def _id_column(table: pd.DataFrame) -> Any:
    """`id`, or a first column that is named like one or counts up."""
    first = table.iloc[:, 0]
    counts_up = (
        first.dtype == np.int64 and len(first) >= MIN_ROWS_TO_TELL and (np.diff(first) == 1).all()
    )
    is_id = (is_named(first.name, ITEM_ID) or counts_up) and not is_named(first.name, PERSON_ID)
    return find_column(table, "id") or (first.name if is_id else None)


def _row_annotators(table: pd.DataFrame, roles: Roles, answers: list[Any]) -> pd.Series:
    if (people := roles.annotators(table)) is not None:
        return people
    others = [name for name in table.columns if name not in answers]
    named = [name for name in others if is_named(name, PERSON_ID) or folded_name(name) == "name"]
    timed = roles.find(table, "time")
    for name in [
        *named,
        *(first for first in table.columns[:1] if first in others and first != timed),
    ]:
        if not table[name].hasnans and (name in named or table[name].is_unique):
            return table[name]
    return table.index.to_series()


def _per_row(table: pd.DataFrame, roles: Roles, notes: list[str]) -> dict[str, pd.Series]:
    optional = roles.optional(table)
    optional.pop("seconds", None)  # a time per row belongs to no single answer
    names = [column.name for column in optional.values()]
    read = with_times_read(
        table[names].set_axis(list(optional), axis=1), decimal_mark(table), notes
    )
    return {
        str(role): pd.Series(column, name=optional[str(role)].name) for role, column in read.items()
    }


def _paired(table: pd.DataFrame, roles: Roles, role: str, answers: list[Any]) -> list[Any]:
    names = columns_named(table, roles.named[role], f"--{role}")
    if len(names) != len(answers):
        raise InputError(
            f"--{role} must name a column for each of the {len(answers)} columns of answers."
            " If each row is one person's, say --layout transposed or --layout one-hot."
        )
    return names


def _cell_by_cell(columns: pd.DataFrame, long: pd.DataFrame) -> Any:
    """For each answer, the cell in its row of the column that is paired with its own."""
    cells = stacked([column.to_frame("cell") for _, column in columns.items()])["cell"]
    return cells.array[long["column"].to_numpy() * len(columns) + long["row"].to_numpy()]
