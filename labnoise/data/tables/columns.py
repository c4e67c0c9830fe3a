"""Find a table's columns by name."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from labnoise.errors import InputError, listed, unknown_name


def folded_name(name: object) -> str:
    """`Time Limit`, `time_limit` and `timeLimit` are one name."""
    return re.sub(r"[\s_\-\ufeff]+", "", str(name)).casefold()


def find_column(table: pd.DataFrame, *names: Any) -> Any:
    """The table's own spelling of the first of `names` that it has, or None."""
    for name in names:
        if name in table.columns:
            return name
        alike = [column for column in table.columns if folded_name(column) == folded_name(name)]
        if len(alike) > 1:
            raise InputError(f"{name!r} could be the column {listed(alike)}. Name one exactly.")
        if alike:
            return alike[0]
    return None


def column_named(table: pd.DataFrame, name: Any, flag: str = "") -> Any:
    """The table's own spelling of a column that it must have."""
    found = find_column(table, name)
    if found is None:
        raise unknown_name(f"{flag} column".strip(), name, table.columns)
    return found


def check_distinct_names(names: Iterable[Any]) -> None:
    header = pd.Index(list(names), dtype=object)
    if header.has_duplicates:
        twice = header[header.duplicated()].unique()
        raise InputError(f"More than one column is named {listed(twice)}. Rename or remove one.")
