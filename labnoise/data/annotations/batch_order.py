"""Batches and versions of the instructions, earliest first."""

import re
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.tables.cells import as_text, recoded
from labnoise.data.tables.coded import GAP, Coded, code_ids, code_names
from labnoise.data.tables.dates import Times, parse_dates, share_of_dates
from labnoise.errors import InputError, listed

UNNAMED = "(none)"
MONTHS = "january february march april may june july august september october november december"


class AssumedOrder(str):
    """A note that the order of batches or instructions is a guess. `monitor` shows it first."""


def in_sequence(column: pd.Series, time: Times | None, notes: list[str]) -> Coded:
    """Names in order of their date or their numbers; other names by when they were answered.

    An ordered categorical column keeps its own order.
    """
    if column.dtype.kind == "M":
        column = as_text(column)
    coded = code_names(column)
    notes += coded.notes
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        coded = coded.with_only(_in_order_of(column.cat.codes.to_numpy(), coded))
    elif coded.names.dtype.kind not in "iuf" and coded.n_names > 1:
        coded = coded.with_only(_order(coded, str(column.name), time, notes))
    if not (n_unnamed := (coded.codes == GAP).sum()):
        return coded
    notes.append(f"Answers with no {column.name} ({n_unnamed:,}) were put first, as {UNNAMED}.")
    return Coded(coded.codes + 1, pd.Index([UNNAMED, *as_text(pd.Series(coded.names))]))


def by_period(time: Times | None, period: str) -> Coded:
    """Days, or weeks from Monday, in UTC."""
    if time is None or np.isnat(time).any():
        which = "there is no column named 'time'" if time is None else "some answers have none"
        raise InputError(
            f"--batch {period} needs a timestamp for every answer, but {which}."
            " Add them, or name a column of batches."
        )
    days = time.astype("datetime64[D]").astype(np.int64)
    if period == "week":
        days -= (days + 3) % 7  # 1 January 1970 was a Thursday
    coded = code_ids(days)
    starts = pd.to_datetime(coded.names, unit="D")
    return Coded(coded.codes, starts.strftime("%G-W%V" if period == "week" else "%Y-%m-%d"))


def _order(coded: Coded, role: str, time: Times | None, notes: list[str]) -> Any:
    names = as_text(pd.Series(coded.names, name=role))
    if share_of_dates(names) == 1:
        days, unread = parse_dates(names)
        if not unread.any():
            return np.argsort(days, kind="stable")
    keys = [_natural(name) for name in names]
    natural = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    if len({re.sub(r"[\d\W_]+", "", name.lower()) for name in names}) == 1:
        return natural  # batch 9, batch 10
    if time is not None:
        position = recoded(coded.codes, np.argsort(natural))
        middle = pd.Series(time).groupby(position).median().reindex(range(len(keys)))
        if middle.notna().all():
            return natural[np.argsort(middle.to_numpy(), kind="stable")]
    months = [_month(name) for name in names]
    if all(months):
        return np.array(sorted(range(len(keys)), key=months.__getitem__))
    named = coded.codes[coded.codes != GAP]
    appended = np.count_nonzero(np.diff(named)) == coded.n_names - 1  # one block of rows each
    order = pd.unique(named) if appended else natural
    notes.append(
        AssumedOrder(
            f"Took the {role} order to be {listed(names[order], 5)},"
            f" {'as in the rows' if appended else 'by name'}."
            " Number the names, or add timestamps, if it is another."
        )
    )
    return order


def _in_order_of(ranks: Any, coded: Coded) -> Any:
    return (
        pd.Series(ranks).groupby(coded.codes).min().drop(GAP, errors="ignore").argsort().to_numpy()
    )


def _natural(name: str) -> list[Any]:
    parts = re.split(r"([0-9]{1,18})", name.lower())
    return [int(part) if at % 2 else part.strip(" _-") for at, part in enumerate(parts)]


def _month(name: str) -> tuple[int, ...]:
    """The year and month of `March` or `Mar 2026`; empty for any other name."""
    found = re.fullmatch(r"([a-z]{3,})\W*(\d{4})?", name.lower())
    for number, month in enumerate(MONTHS.split()):
        if found and month.startswith(found[1]):
            return int(found[2] or 0), number
    return ()
