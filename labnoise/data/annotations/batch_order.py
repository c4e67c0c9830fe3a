"""Batches and versions of the instructions, earliest first."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.tables.cells import as_text, recoded
from labnoise.data.tables.coded import GAP, Coded, code_ids, code_names
from labnoise.data.tables.dates import Times, parse_dates, share_of_dates
from labnoise.data.tables.labels import match_labels
from labnoise.errors import InputError, flags, listed
from labnoise.stats.arrays import Floats, Ints

UNNAMED = "(none)"
MONTHS = "january february march april may june july august september october november december"
# Numbers that start again at New Year: from where they are near the end, how many there are, and
# the gap that may just be a missing batch.
WEEKS_AND_MONTHS, MONTH_NAMES, QUARTERS = ((49, 53, 2), (11, 12, 2)), ((1, 12, 1),), ((3, 4, 1),)
PERIOD_WORDS = {"", "w", "wk", "week", "cw", "kw", "m", "month", "q", "quarter"}
DATE_FORMATS = {
    4: ("%m%d", "%d%m"),
    6: ("%y%m%d", "%d%m%y", "%m%d%y"),
    8: ("%d%m%Y", "%m%d%Y"),
}
MAX_YEARS = 5
MAX_NAMES_SUGGESTED = 60


class AssumedOrder(str):
    """A note that the order is a guess. A result that depends on it raises `question`."""

    role: str
    question: InputError


def in_sequence(
    column: pd.Series,
    clues: Sequence[Any],
    notes: list[str],
    *,
    stated: Sequence[Any] = (),
    planned: Sequence[str] = (),
) -> Coded:
    """In the order that the user `stated`; else the plan's, else that of time, else of the names.

    Args:
        column: Named after its role. An ordered categorical one keeps its own order.
        clues: When each row was answered, in one way or several; the first that tells is used.
    """
    role = str(column.name)
    coded = code_names(as_text(column) if column.dtype.kind == "M" else column)
    notes += coded.notes
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        planned = [UNNAMED, *column.cat.categories]
    if (unnamed := coded.codes == GAP).any():
        notes.append(f"Answers with no {role} ({unnamed.sum():,}) go together, as {UNNAMED}.")
        coded = Coded(coded.codes + 1, pd.Index([UNNAMED, *as_text(pd.Series(coded.names))]))
    if coded.n_names == 1:
        return coded
    for names in (stated, [UNNAMED] * (role == "instructions") + list(planned)):
        order = pd.unique(match_labels(list(names), coded))
        if len(order := order[order != GAP]) == coded.n_names:
            return coded.with_only(order)
    if role == "batch" and (match_labels(list(stated), coded) != GAP).any():
        lacking = coded.names.delete(match_labels(list(stated), coded).clip(0))
        raise InputError(
            f"--batch-order lacks {listed(lacking)}. List every batch, earliest first."
        )
    by_name, *others = _orders_by_name(coded, role)
    # The number of a version says more than when people happened to work under it.
    is_settled = role == "instructions" and not others
    by_time = None if is_settled else _order_by_clues(coded, clues, by_name, is_sure=not others)
    found = by_name if by_time is None else by_time
    found[np.isin(found, order)] = order  # those that were planned keep their order
    if by_time is None and others:
        notes.append(_assumed(role, coded.names, [found, *others]))
    return coded.with_only(found)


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


def version_ranks(names: Sequence[str], known: Sequence[str]) -> Floats:
    """Where each version stands among the `known` ones. Others fall between them, by name."""
    found = match_labels(
        list(names), Coded(np.zeros(0, np.intp), pd.Index(list(known), dtype=object))
    )
    ranks = found.astype(float)
    others = sorted(
        {name for name, at in zip(names, found, strict=True) if at == GAP}, key=_natural
    )
    for at in np.flatnonzero(found == GAP).tolist():
        before = sum(x == UNNAMED or _natural(x) < _natural(names[at]) for x in known)
        ranks[at] = before - 1 + (others.index(names[at]) + 1) / (len(others) + 1)
    return ranks


def _order_by_clues(
    coded: Coded, clues: Sequence[Any], by_name: Ints, *, is_sure: bool
) -> Ints | None:
    """By each one's middle answer, so that a late list moves nothing. Names settle ties."""
    place = recoded(coded.codes, np.argsort(by_name))
    for clue in clues:
        middle = pd.Series(clue).groupby(place).median().reindex(range(coded.n_names))
        if middle.notna().all() and (is_sure or middle.is_unique):
            return by_name[np.argsort(middle.to_numpy(), kind="stable")]
    return None


def _orders_by_name(coded: Coded, role: str) -> list[Ints]:
    """One order if the names leave no doubt; otherwise several, which may be alike."""
    if coded.names[0] == UNNAMED:
        named = Coded(np.maximum(coded.codes - 1, GAP), coded.names[1:])
        orders = [order + 1 for order in _orders_by_name(named, role)]
        first = [np.append(0, order) for order in orders]
        # Answers from before anyone numbered the instructions are the oldest.
        return first if role == "instructions" else first + [np.append(x, 0) for x in orders]
    names = as_text(pd.Series(coded.names, name=role))
    if share_of_dates(names) == 1:
        days, unread = parse_dates(names)
        if not unread.any():
            return [np.argsort(days, kind="stable")]
    natural = _sorted_by([_natural(name) for name in names])
    if len(names) == 1 or (coded.names.dtype.kind == "f"):
        return [natural]
    if all(months := [_month(name) for name in names]):
        orders = _numbered_orders(months, MONTH_NAMES)
        # A whole year may have begun in any month.
        return orders * 2 if sorted(months) == [(month,) for month in range(1, 13)] else orders
    numbers = [tuple(map(int, re.findall(r"[0-9]{1,18}", name))) for name in names]
    words = {re.sub(r"[\d\W_]+", "", name.lower()) for name in names}
    if len(words) == 1 and len(set(map(len, numbers))) == 1 and numbers[0]:
        orders = [_sorted_by(_year_first(numbers))]
        if role == "batch":
            cycles = QUARTERS if words <= {"q", "quarter"} else WEEKS_AND_MONTHS
            orders = _numbered_orders(numbers, cycles) if words <= PERIOD_WORDS else orders
            orders += _orders_as_dates([re.sub(r"[^0-9]", "", name) for name in names])
        return [np.array(order) for order in dict.fromkeys(map(tuple, orders))]
    if len(words) == 1 or len({re.sub(r"(\b|_)[a-z]$", "", x.lower()) for x in names}) == 1:
        return [natural]  # 1, 1.1 and 2; or batch a, batch b
    named = coded.codes[coded.codes != GAP]
    return [pd.unique(named), natural]


def _numbered_orders(
    numbers: list[tuple[int, ...]], cycles: Sequence[tuple[int, int, int]]
) -> list[Ints]:
    """Such as `52`, `W01 2026` or `12/25`."""
    dated = _year_first(numbers)
    orders = [_sorted_by(dated)]
    if min(dated)[0] >= 1900:
        return orders
    if len(numbers[0]) > 1:  # 12/25 may be a month and a year, or a day
        orders.append(_sorted_by([parts[::-1] for parts in numbers]))
    for order, at in zip(list(orders), (0, -1), strict=False):
        leading = [numbers[one][at] for one in order]
        gaps = [later - earlier for earlier, later in pairwise(leading)]
        for near_end, length, harmless in cycles:
            over_new_year = max(leading[0] + length - leading[-1], harmless)
            if leading[0] > 0 and near_end <= leading[-1] <= length and max(gaps) > over_new_year:
                orders.append(np.roll(order, -1 - int(np.argmax(gaps))))
    return orders


def _orders_as_dates(digits: list[str]) -> list[Ints]:
    """One for each way in which the digits of all names are dates, as 281226 is."""
    orders = []
    for layout in DATE_FORMATS.get(len(digits[0]), ()) if len(set(map(len, digits))) == 1 else ():
        with suppress(ValueError):
            if "y" in layout.lower():
                dates = [datetime.strptime(text, layout) for text in digits]
                # Batches lie within a few years of each other.
                if max(dates).year - min(dates).year <= MAX_YEARS:
                    orders.append(_sorted_by(dates))
            else:
                dates = [datetime.strptime(f"2024{text}", f"%Y{layout}") for text in digits]
                by_month = _numbered_orders([(one.month,) for one in sorted(dates)], MONTH_NAMES)
                orders += [_sorted_by(dates)[order] for order in by_month]
    return orders


def _year_first(numbers: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    ends_in_a_year = all(1900 <= parts[-1] < 2200 for parts in numbers)
    return [(parts[-1], *parts[:-1]) for parts in numbers] if ends_in_a_year else numbers


def _assumed(role: str, names: pd.Index, orders: list[Ints]) -> AssumedOrder:
    what = "batches" if role == "batch" else "versions of the instructions"
    note = AssumedOrder(f"Took the {role} order to be {listed(names[orders[0]], 5)}.")
    choices = {flags(batch_order=names[order].tolist()): "earliest first" for order in orders}
    note.role, note.question = (
        role,
        InputError(
            f"Neither a plan nor timestamps give the order of the {what} {listed(names, 6)},"
            " and their names leave doubt. List them with --batch-order.",
            choices if len(names) <= MAX_NAMES_SUGGESTED else {},
        ),
    )
    return note


def _sorted_by(keys: Sequence[Any]) -> Ints:
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))


def _natural(name: str) -> list[Any]:
    parts = re.split(r"([0-9]{1,18})", name.lower())
    return [int(part) if at % 2 else part.strip(" _-") for at, part in enumerate(parts)]


def _month(name: str) -> tuple[int, ...]:
    """The year and month of `Mar 2026`, or the month of `March`; else nothing."""
    found = re.fullmatch(r"([a-z]{3,})\W*(\d{4})?", name.lower())
    for number, month in enumerate(MONTHS.split(), 1):
        if found and month.startswith(found[1]):
            return (int(found[2]), number) if found[2] else (number,)
    return ()
