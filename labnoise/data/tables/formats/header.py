"""Find the header among the first rows of a file, below any title."""

from collections.abc import Sequence
from statistics import median_low
from typing import Any

from labnoise.data.tables.cells import PADDING
from labnoise.data.tables.columns import check_distinct_names, folded_name

# Each entry is a set of column names that marks a row as the header.
Headers = Sequence[Sequence[str]]
Row = Sequence[Any]

ROWS_SEARCHED = 50
MAX_CELLS_IN_A_TITLE = 2


def filled(row: Row) -> list[str]:
    return [text for cell in row if cell is not None and (text := str(cell).strip(PADDING))]


def named_header(rows: Sequence[Row], headers: Headers) -> int | None:
    """The first row that holds the columns asked for."""
    wanted = [{folded_name(name) for name in header} for header in headers if header]
    alone = None  # a title may be the very word that was asked for
    for at, row in enumerate(rows if wanted else ()):
        names = {folded_name(cell) for cell in filled(row)}
        if any(header <= names for header in wanted) and not _is_data(rows, at):
            if len(names) > 1:
                return at
            alone = at if alone is None else alone
    return alone


def find_header(rows: Sequence[Row], headers: Headers) -> int:
    """The row that holds the columns asked for, or else the first that is not a title."""
    named = named_header(rows, headers)
    if named is not None:
        return named
    sizes = [len(filled(row)) for row in rows]
    usual = median_low([size for size in sizes if size] or [0])
    for at, (row, size) in enumerate(zip(rows, sizes, strict=True)):
        unnamed_index = size > 0 and not filled(row[:1]) and bool(filled(row[1:2]))
        if size > MAX_CELLS_IN_A_TITLE or (size and size + unnamed_index >= usual):
            return at
    return 0


def column_names(header: Row) -> list[str]:
    names = ["" if cell is None else str(cell).strip(PADDING) for cell in header]
    names = [name or f"Unnamed: {at}" for at, name in enumerate(names)]
    check_distinct_names(names)
    return names


def _is_data(rows: Sequence[Row], at: int) -> bool:
    """A class may be asked for as if it were a column. Its row looks like the rows around it."""
    row, size = rows[at], len(filled(rows[at]))
    as_full = sum(len(filled(above)) >= size for above in rows[:at])
    so_far = {cell for seen in rows[1 : at + 1] for cell in enumerate(seen) if filled(cell[1:])}
    below = [other for other in rows[at + 1 :] if other != row]
    recurs = as_full > 0 and any(cell in so_far for other in below for cell in enumerate(other))
    return recurs or (as_full > 1 and size > MAX_CELLS_IN_A_TITLE)


def title_notes(above: Sequence[Row]) -> list[str]:
    count = sum(bool(filled(row)) for row in above)
    return [f"Skipped {count} line{'s' * (count > 1)} above the header."] if count else []
