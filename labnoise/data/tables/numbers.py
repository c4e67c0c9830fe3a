"""Numbers as people and spreadsheets write them."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from labnoise.data.tables.cells import as_text, distinct, is_text, trimmed
from labnoise.data.tables.origin import origin_of, quoted
from labnoise.errors import InputError
from labnoise.stats.arrays import Bools, Floats

GAP_WORDS = (
    "na", "n/a", "n.a.", "nan", "<na>", "nat", "null", "none", "missing", "-", "--", "–", "?", ".",
    "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
)  # fmt: skip
MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, and the one for thousands
TIDYING = (
    (r"[−–]", "-"),
    (r"^\((.+)\)$|^(.*\d)-$", r"-\1\2"),
    (r"^([+-]?)[$€£¥] ?| ?[$€£¥%]$", r"\1"),
    (r"(\d)[ '’](\d{3})\b", r"\1\2"),
    (r"(\d)[ '’](\d{3})\b", r"\1\2"),  # again, since neighbouring groups overlap
)
CLEAR = re.compile(r"\s*-?(?:\d+([.,])(?:\d\d?|\d{4,})|0([.,])\d+)\s*")  # cannot be thousands
NUMBER_LIKE = r"(?:[^a-df-z:/]*[0-9][^a-df-z:/]*|[+-]?inf(?:inity)?)"
ROWS_SAMPLED, COLUMNS_SAMPLED = 200, 50


@dataclass(frozen=True)
class DecimalMark:
    """How to read `1,234` and `1.234`, when the column that holds them gives no clue.

    Attributes:
        given: `point` or `comma`, if the mark is known.
        seen: The mark that the table's other columns use.
        doubt_points: The table is in a style where `1.234` is often a thousand and more.
    """

    given: str | None = None
    seen: str | None = None
    doubt_points: bool = False


NO_CLUE = DecimalMark()


def decimal_mark(table: pd.DataFrame) -> DecimalMark:
    head = table.iloc[:ROWS_SAMPLED, :COLUMNS_SAMPLED]
    cells = [cell for _, column in head.items() if is_text(column) for cell in column.tolist()]
    marks = {found[1] or found[2] for cell in set(cells) if (found := CLEAR.fullmatch(str(cell)))}
    seen = [name for name, (mark, _) in MARKS.items() if mark in marks]
    return DecimalMark(
        seen=seen[0] if len(seen) == 1 else None,
        doubt_points="point" not in seen and ("comma" in seen or origin_of(table).separator == ";"),
    )


def parse_numbers(column: pd.Series, mark: DecimalMark = NO_CLUE) -> tuple[Floats, Bools]:
    """The numbers, NaN for a gap; and which cells hold something that is neither."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan), np.zeros(len(column), bool)
    texts = as_text(column)
    if mark.given == "point" or not (mark.given or mark.doubt_points):
        try:
            pa.array(texts)[:100].cast(pa.float64())  # failing is slow on many rows
            numbers = pa.array(texts).cast(pa.float64()).to_numpy(zero_copy_only=False)
            return numbers, np.zeros(len(column), bool)
        except pa.ArrowInvalid:
            pass
    codes, found = distinct(texts)
    found = trimmed(found).str.normalize("NFKC").str.lower()
    numbers, likely = (
        np.full(len(found), np.nan),
        found.str.fullmatch(NUMBER_LIKE, na=False).to_numpy(),
    )
    if likely.any():
        numbers[likely] = _read(found[likely], mark, column.name)
    unread = np.isnan(numbers) & (found.notna() & ~found.isin(GAP_WORDS)).to_numpy()
    return np.append(numbers, np.nan)[codes], np.append(unread, False)[codes]


def share_of_numbers(column: pd.Series) -> float:
    """The share of the filled cells that are numbers, whichever the decimal mark."""
    if is_text(column) and not column.str.contains("[0-9\uff10-\uff19]", na=False).any():
        return 0.0
    point, unread = parse_numbers(column, DecimalMark("point"))
    read = ~np.isnan(point)
    if unread.any() and as_text(column[unread]).str.contains("[,.]", na=False).any():
        read |= ~np.isnan(parse_numbers(column, DecimalMark("comma"))[0])
    return float(read.sum() / max((read | unread).sum(), 1))


def _read(texts: pd.Series, mark: DecimalMark, column: object) -> Floats:
    scale = np.where(texts.str.endswith("%", na=False), 100, 1)
    tidy = texts
    for pattern, replacement in TIDYING:
        tidy = tidy.str.replace(pattern, replacement, regex=True)
    read = {name: _read_with(tidy, *marks) / scale for name, marks in MARKS.items()}
    if mark.given:
        return read[mark.given]
    point, comma = read["point"], read["comma"]
    only = {
        "point": np.isnan(comma) & ~np.isnan(point),
        "comma": np.isnan(point) & ~np.isnan(comma),
    }
    numbers = np.where(only["comma"], comma, point)
    either = (point != comma) & ~np.isnan(point) & ~np.isnan(comma)
    if not either.any():
        return numbers
    shown = [name for name in MARKS if only[name].any()]
    chosen = shown[0] if len(shown) == 1 else None
    if not chosen and not mark.doubt_points and not tidy[either].str.contains(",", na=False).any():
        chosen = "point"
    chosen = chosen or (None if shown else mark.seen)
    if not chosen:
        first = either.argmax()
        where = "" if column is None else f" in column {str(column)!r}"
        raise InputError(
            f"{quoted(texts.iloc[first])}{where} could be {point[first]:g} or {comma[first]:g}."
            " Say which mark is the decimal one, with --decimal point or --decimal comma."
        )
    return np.where(either, read[chosen], numbers)


def _read_with(texts: pd.Series, decimal: str, thousands: str) -> Floats:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{thousands}][0-9]{{3}})+)"
    fraction = rf"[{decimal}][0-9]+"
    number = rf"[+-]?(({whole}({fraction}|[{decimal}])?|{fraction})(e[+-]?[0-9]+)?|inf|infinity)"
    bare = texts.where(texts.str.fullmatch(number, na=False)).str.replace(
        thousands, "", regex=False
    )
    bare = bare.str.replace(decimal, ".", regex=False)
    return pa.array(bare).cast(pa.float64()).to_numpy(zero_copy_only=False)
