"""Choose the columns that a person reads to judge a row's label, on a sheet or in a report."""

from collections.abc import Collection, Sequence

import pandas as pd

from labnoise.data.dataset.column_kinds import Column, LeftOut
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.tables.cells import is_nested, is_text
from labnoise.data.tables.columns import column_named

MAX_NUMBERS = 100  # more are an embedding or pixels, which nobody reads
ROWS_SAMPLED = 100


def readable_columns(
    dataset: Dataset,
    show: Sequence[str] = (),
    *,
    left_out: Collection[LeftOut] = (LeftOut.ID,),
    max_numbers: int = MAX_NUMBERS,
) -> pd.DataFrame:
    """The columns in `show`, or else the features, words before numbers. Rows count from 0.

    Args:
        left_out: Also show the columns that models ignore for these reasons. File names and links
            count as ids, and may be just what a reviewer needs.
        max_numbers: With more columns of numbers than this, none of them is shown.
    """
    table = dataset.features if dataset.table is None else dataset.table
    if not isinstance(table, pd.DataFrame | pd.Series):
        table = pd.DataFrame(index=range(dataset.n_rows))
    table = pd.DataFrame(table).rename(columns=str).reset_index(drop=True)
    if show:
        return table[list(dict.fromkeys(column_named(table, name, "--show") for name in show))]
    shown = {c.name: c for c in dataset.columns if c.reason in (None, *left_out)}
    if images := dataset.images:
        is_id = dataset.ids is not None and dataset.ids.name == images.column
        if is_id or not is_text(table[images.column]):
            del shown[images.column]
    names = [name for name in table.columns if name in shown or dataset.table is None]
    is_numeric = {name: _is_numeric(table[name], shown.get(name)) for name in names}
    numbers = [name for name in names if is_numeric[name]]
    words = [name for name in names if not is_numeric[name] and not is_nested(table[name])]
    return table[words + (numbers if len(numbers) <= max_numbers else [])]


def names_of_columns(dataset: Dataset) -> set[str]:
    """All that the data has, whatever their role."""
    table = dataset.features if dataset.table is None else dataset.table
    return set(map(str, getattr(table, "columns", ())))


def as_numbers(column: pd.Series) -> pd.Series | None:
    """None unless every cell is a number or a gap."""
    try:
        return column.astype(float)
    except (ValueError, TypeError):
        return None


def _is_numeric(cells: pd.Series, column: Column | None) -> bool:
    if column and column.reason in (None, LeftOut.ID):
        return column.use == "numeric"
    return as_numbers(cells.dropna()[:ROWS_SAMPLED]) is not None
