"""Rewrite the cells that `--decimal` and `--dates` settle, so that each has only one reading."""

from collections.abc import Collection

import pandas as pd

from labnoise.data.tables.cells import is_text, trimmed
from labnoise.data.tables.dates import DATE, DATE_ORDERS, YEAR_LAST, year_first
from labnoise.data.tables.formats.tidying import with_whole_numbers
from labnoise.data.tables.numbers import MARKS
from labnoise.errors import unknown_name

# Such as 1,234 or 1.234, with any sign or unit. The mark goes in place of MARK.
ONE_OR_A_THOUSAND = r"^([-+−–($€£¥ ]*[1-9]\d{0,2})[MARK](\d{3})([-)$€£¥% ]*| ?s[a-z]{0,6})$"


def settle(
    table: pd.DataFrame, *, decimal: str | None, dates: str | None, keep: Collection[object] = ()
) -> pd.DataFrame:
    """With a decimal comma, `1.100` becomes `1100` and `1,234` `1,2340`. Dates go year first.

    The columns in `keep`, such as ids, stay as they are written.
    """
    for flag, given, allowed in (("--decimal", decimal, MARKS), ("--dates", dates, DATE_ORDERS)):
        if given is not None and given not in allowed:
            raise unknown_name(f"{flag} choice", given, allowed)
    table = table.copy(deep=False)
    for name, column in table.items():
        if (decimal or dates) and is_text(column) and name not in keep:
            written = cells = trimmed(column)
            cells = _settle_numbers(cells, decimal) if decimal else cells
            cells = _settle_dates(cells, dates) if dates else cells
            if (changed := (cells != written) & written.notna()).any():
                table[name] = with_whole_numbers(column.mask(changed, cells).to_frame())[name]
    return table


def _settle_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    mark, thousands = MARKS[decimal]
    cells = cells.str.replace(ONE_OR_A_THOUSAND.replace("MARK", thousands), r"\1\2\3", regex=True)
    # A fourth digit shows that the mark does not set off thousands.
    parts = cells.str.extract(ONE_OR_A_THOUSAND.replace("MARK", mark))
    return cells.mask(parts[0].notna(), parts[0] + mark + parts[1] + "0" + parts[2].fillna(""))


def _settle_dates(cells: pd.Series, order: str) -> pd.Series:
    year_last = cells.str.match(YEAR_LAST, na=False) & cells.str.fullmatch(DATE, na=False)
    return cells.mask(year_last, year_first(cells.where(year_last), order, cells.name))
