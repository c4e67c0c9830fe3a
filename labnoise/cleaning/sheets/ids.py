"""Find the row of the data that each line of a sheet is about, though its id may be mangled."""

import math
import re

import numpy as np
import pandas as pd

from labnoise.cleaning.sheets.sheet import NUMBER, VERDICT, Verdicts, as_texts
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.tables.cells import MAX_EXACT_DIGITS, TEXT
from labnoise.errors import InputError
from labnoise.stats.arrays import Ints

LONG = 1e11  # from here on, a spreadsheet shows 1.23457E+11


def ids_of(dataset: Dataset) -> pd.Series:
    """The user's ids, or else row numbers, named after the sheet's id column."""
    ids = pd.Series(range(dataset.n_rows)) if dataset.ids is None else dataset.ids
    return ids.reset_index(drop=True).rename("id" if ids.name is None else str(ids.name))


def id_order(dataset: Dataset) -> Ints:
    """Positions sorted by id, the same whatever the order or the format of the data."""
    return as_texts(ids_of(dataset)).argsort().to_numpy()


def rows_of_lines(verdicts: Verdicts, id_column: str, known: pd.Index) -> Ints:
    """Each line's position in `known`, the data's ids as text; `GAP` for a line about no row."""
    sheet, record = verdicts.sheet, verdicts.record
    typed = as_texts(sheet[id_column])
    numbers = as_texts(sheet[NUMBER]) if NUMBER in sheet else pd.Series("", index=typed.index)
    asked = dict(zip(record.numbers, record.ids, strict=True)) if record else {}
    numbered = (numbers != "").to_numpy()
    meant = numbers.str.lower().map(asked).astype(TEXT).fillna("")
    for position in np.flatnonzero(numbered & ((meant != typed) | (meant == "")).to_numpy()):
        cell, name = typed[position], meant[position]
        # An id read as a date or a formula comes back as anything, but not as another id.
        garbled = cell not in known and math.isnan(_number(cell) + _number(name))
        if not name or not (garbled or _mangles_to(name, cell, known)):
            was = f"was given to id {name!r}" if name else "was never handed out"
            raise InputError(
                f"On {verdicts.line(int(position))} the id is {cell!r}, but that {NUMBER} {was}. "
                "Were only some columns sorted, or two sheets "
                "mixed? Put each line back together."
            )

    names = meant.where(numbered, typed).tolist()
    used = ((typed != "") | (as_texts(sheet[VERDICT]) != "")).to_numpy()
    unnumbered = np.flatnonzero(~numbered & used)
    absent = _fragile(pd.Index(sorted(set(asked.values()) - set(names)), dtype=TEXT))
    fragile = _fragile(known) if len(unnumbered) else []
    for position in unnumbered:
        cell = names[position]
        fits = {cell} if cell in known else set()
        fits |= {name for name in absent if _mangles_to(name, cell, known)}
        fits = fits or {name for name in fragile if _mangles_to(name, cell, known)}
        names[position] = _only(fits, cell, verdicts.line(int(position)))
    return known.get_indexer(pd.Index(names))


def _only(fits: set[str], cell: str, line: str) -> str:
    if len(fits) == 1:
        return fits.pop()
    options = " or ".join(repr(name) for name in sorted(fits)[:4])
    problem = f"could be {options}" if fits else "is not in the data"
    raise InputError(
        f"On {line} the id {cell!r} {problem}. A spreadsheet drops leading zeros and rounds long "
        f"numbers: format the column as text and type the id again, or keep the {NUMBER} column."
    )


def _fragile(ids: pd.Index) -> list[str]:
    """The ids that a spreadsheet reads as numbers and writes back differently."""
    fragile = r"(?:[0+]\d+|\d{12,}|\d*\.\d*0|[\d.]+[eE][-+]?\d+)"
    return ids[ids.str.fullmatch(fragile, na=False)].tolist()


def _mangles_to(name: str, cell: str, known: pd.Index) -> bool:
    """Whether a spreadsheet could have made `cell` of the id `name`."""
    digits = len(re.sub(r"[eE].*|\D", "", cell).strip("0"))
    if cell in known and (re.match(r"0\d", cell) or digits > MAX_EXACT_DIGITS):
        return False  # no spreadsheet writes such a number, so this id is intact
    rounded = abs(_number(name)) >= LONG and (cell not in known or cell.endswith("000"))
    tolerance = 10.0 ** (1 - min(max(digits, 3), MAX_EXACT_DIGITS)) if rounded else 0
    return math.isclose(_number(name), _number(cell), rel_tol=tolerance)


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan
