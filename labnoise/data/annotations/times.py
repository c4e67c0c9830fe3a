"""Read the time taken, the time allowed and the timestamps of answers."""

import numpy as np
import pandas as pd

from labnoise.data.tables.cells import as_text, narrowed
from labnoise.data.tables.dates import Times, counted_times, parse_dates
from labnoise.data.tables.numbers import DecimalMark, parse_numbers, share_of_numbers
from labnoise.data.tables.origin import first_cell
from labnoise.errors import InputError
from labnoise.stats.arrays import Floats

NO_LIMIT = ("unlimited", "no limit")


def read_seconds(column: pd.Series, mark: DecimalMark, notes: list[str]) -> Floats:
    """Seconds from `12.5`, `12.5 s`, `0:12` or `0:00:12`; NaN where unknown."""
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    seconds, unread = parse_numbers(narrowed(column), mark)
    if unread.any():
        texts = as_text(column).str.strip().str.lower()
        bare = texts.str.replace(r" ?(s|secs?|seconds?)$", "", regex=True)
        seconds, unread = parse_numbers(bare.mask(texts.isin(NO_LIMIT)), mark)
        clock = texts[unread].str.extract(r"^(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)$").astype(float)
        seconds = seconds.copy()
        seconds[unread] = clock[0].fillna(0) * 3600 + clock[1] * 60 + clock[2]
        if (unread := unread & np.isnan(seconds)).any():
            raise InputError(f"{first_cell(column, unread)}. Give seconds, or leave it empty.")
    if (impossible := (seconds < 0) | np.isinf(seconds)).any():
        notes.append(f"{first_cell(column, impossible)}, which was read as unknown.")
        seconds = np.where(impossible, np.nan, seconds)
    return seconds


def read_times(column: pd.Series, mark: DecimalMark, notes: list[str]) -> Times | None:
    """Timestamps in UTC; None for a column that holds something else."""
    column = narrowed(column)
    if column.dtype.kind != "M" and share_of_numbers(column.dropna().head(100)) > 0.5:
        numbers, unread = parse_numbers(column, mark)
        times = counted_times(numbers)
    else:
        times, unread = parse_dates(column)
    if times is None or (unread.any() and np.isnat(times).all()):
        notes.append(
            f"Column {str(column.name)!r} holds no dates, and was not used."
            " Time taken belongs in a column named 'seconds'."
        )
        return None
    if unread.any():
        raise InputError(
            f"{first_cell(column, unread)}. Give a time such as 2026-01-31 09:30, or none."
        )
    return times


def with_times_read(long: pd.DataFrame, mark: DecimalMark, notes: list[str]) -> pd.DataFrame:
    for role in long.columns.intersection(["seconds", "time_limit"]):
        long[role] = read_seconds(long[role], mark, notes)
    for role in long.columns.intersection(["time", "edited"]):
        times = read_times(long[role], mark, notes)
        if times is None:
            del long[role]
        else:
            long[role] = times
    return long
