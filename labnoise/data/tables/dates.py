"""Dates and times as people and spreadsheets write them."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from labnoise.data.tables.cells import as_text, distinct, trimmed
from labnoise.data.tables.numbers import GAP_WORDS
from labnoise.data.tables.origin import quoted
from labnoise.errors import InputError
from labnoise.stats.arrays import Bools, Floats

Times = NDArray[np.datetime64]

UNIT = "datetime64[us]"
DATE_ORDERS = ("day-first", "month-first")
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
YEAR_LAST = r"^(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)\b"
CLOCK = r"(,?[ t]\d\d?:\d\d[\d:.,]*( ?[ap]m)?( ?(z|[a-z]{3,4}|[+-][\d:]+))?)?"
DATE = (
    r"(?i)([a-z]{3,9},? )?("
    r"\d{4}[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{4}|\d\d?/\d\d?/\d\d|\d\d[.-]\d\d[.-]\d\d"
    rf"|\d\d?(st|nd|rd|th|\.)?[ -]{MONTH},?[ -]\d\d(\d\d)?|{MONTH} \d\d?(st|nd|rd|th)?,? \d{{4}}"
    rf"|{MONTH} +\d\d? [\d:]+ ([a-z]{{3}} )?\d{{4}}"
    rf"){CLOCK}"
)
ZONES = {"PST": "-0800", "PDT": "-0700"}  # as in Mechanical Turk's results
# The range of each way to count time, in this era; its first day; and its unit in seconds.
COUNTS = (
    (3e4, 6e4, "1899-12-30", 86_400),  # a spreadsheet's serial days
    (1e8, 1e10, "1970-01-01", 1),
    (1e11, 1e13, "1970-01-01", 1e-3),
)


def parse_dates(column: pd.Series) -> tuple[Times, Bools]:
    """The times in UTC, NaT for a gap; and which cells hold something that is neither.

    A time with no zone is taken as UTC.
    """
    if column.dtype.kind == "M":
        return _in_utc(pd.to_datetime(column, utc=True)), np.zeros(len(column), bool)
    texts = as_text(column)
    for zone in (None, "UTC"):
        try:
            pa.array(texts.head(100)).cast(pa.timestamp("us", zone))  # failing is slow on many rows
            times = pa.array(texts).cast(pa.timestamp("us", zone))
            return times.to_numpy(zero_copy_only=False), np.zeros(len(column), bool)
        except pa.ArrowInvalid:
            pass
    codes, found = distinct(texts)
    found = trimmed(found).str.normalize("NFKC")
    times = _read(year_first(found.where(found.str.fullmatch(DATE, na=False)), None, column.name))
    unread = np.isnat(times) & (found.notna() & ~found.str.lower().isin(GAP_WORDS)).to_numpy()
    return np.append(times, np.datetime64("NaT"))[codes], np.append(unread, False)[codes]


def share_of_dates(column: pd.Series) -> float:
    """The share of the filled cells that are written like a date."""
    texts = trimmed(column).dropna().str.normalize("NFKC")
    texts = texts[~texts.str.lower().isin(GAP_WORDS)]
    return float(texts.str.fullmatch(DATE, na=False).mean()) if len(texts) else 0.0


def counted_times(numbers: Floats) -> Times | None:
    """Unix seconds or milliseconds, or a spreadsheet's serial days; None if they are none."""
    known = numbers[~np.isnan(numbers)]
    for low, high, start, unit in COUNTS:
        if len(known) and low <= known.min() and known.max() < high:
            milliseconds = np.round(numbers * unit * 1000).astype("timedelta64[ms]")
            return (np.datetime64(start) + milliseconds).astype(UNIT)
    return None


def year_first(texts: pd.Series, order: str | None, column: object) -> pd.Series:
    """Rewrite 31/01/2024 and 1/31/2024 as 2024-01-31, one way for the whole column."""
    dated = texts[texts.str.match(YEAR_LAST, na=False)]
    if dated.empty:
        return texts
    first, second = (
        dated.str.replace(YEAR_LAST + ".*", part, regex=True).astype(int) for part in (r"\1", r"\2")
    )
    if order is None and ((first > 12).any() or dated.str.contains(r"^\d+\.", na=False).all()):
        order = "day-first"  # nobody writes the month first with dots
    elif order is None and ((second > 12).any() or (first == second).all()):
        order = "month-first"
    if order is None:
        raise InputError(
            f"{quoted(dated[first != second].iloc[0])} in column {str(column)!r} could have the"
            " day or the month first. Say which, with --dates day-first or --dates month-first."
        )
    month_day = r"\2-\1" if order == "day-first" else r"\1-\2"
    texts = texts.str.replace(YEAR_LAST, rf"\3-{month_day}", regex=True)
    short_year = texts.index.isin(dated.index) & texts.str.contains(r"^\d\d-", na=False)
    return texts.mask(short_year, np.where(texts < "69", "20", "19") + texts)


def _read(texts: pd.Series) -> Times:
    for zone, offset in ZONES.items():
        texts = texts.str.replace(f" {zone}", f" {offset}", regex=False)
    # pandas would read a thirteenth month as a day.
    texts = texts.mask(texts.str.contains(r"^\d{4}[/.-](?:1[3-9]|[2-9]\d)", na=False))
    times = np.full(len(texts), np.datetime64("NaT"), UNIT)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # advice on formats; what is not read is reported instead
        usual = [guess_datetime_format(text) for text in texts.dropna().head(1)]
        for layout in filter(None, ("ISO8601", *usual, "mixed")):  # the quickest first
            rest = np.isnat(times) & texts.notna().to_numpy()
            parsed = pd.to_datetime(texts[rest], format=layout, utc=True, errors="coerce")
            times[rest] = _in_utc(parsed)
    return times


def _in_utc(times: Any) -> Times:
    return times.dt.tz_localize(None).to_numpy(UNIT, na_value=np.datetime64("NaT"))
