"""Decide how each column of a table is used."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

import numpy as np
import pandas as pd

from labnoise.data.dataset import vectors
from labnoise.data.tables.cells import TEXT, as_text, is_nested, is_text, narrowed, trimmed
from labnoise.data.tables.coded import GAP, Coded, code_names
from labnoise.data.tables.columns import folded_name
from labnoise.data.tables.dates import parse_dates, share_of_dates
from labnoise.data.tables.labels import match_labels
from labnoise.data.tables.numbers import DecimalMark, decimal_mark, parse_numbers, share_of_numbers
from labnoise.data.tables.origin import first_cell, renumbered

Use = Literal["numeric", "category", "date", "text", "image", "left out"]

ROWS_SAMPLED = 500
MOSTLY = 0.9
MIN_ROWS_TO_TELL = 8
MAX_CATEGORIES_OF_SENTENCES = 12
NO_BREAK_SPACE = "[\xa0\u2007\u202f]"
# About one word of a script without spaces: Chinese, Japanese kana, or Thai and its neighbours.
UNSPACED_WORD = (
    "[\u3400-\u9fff]{1,2}|[\u3040-\u30ff]{1,3}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,4}"
)
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid))$|[a-z](Id|ID)$")
ROW_NUMBER_NAME = re.compile(r"(?i)unnamed: \d+|index|idx|row([ _]?(number|num|no))?|#")


class LeftOut(StrEnum):
    """Why a column is not learnt from, in the words of the reports."""

    ASKED = "as asked"
    EMPTY = "empty"
    CONSTANT = "the same in every row"
    ID = "an id"
    ROW_NUMBER = "a row number"
    LABEL_COPY = "a copy of the label"
    GIVEAWAY = "nearly gives the label away"
    LISTS = "lists"
    BYTES = "bytes; if they are images, name the column with --image"
    ABBREVIATED = "vectors cut short with '...'; save them whole, as lists or in Parquet"


OVERRULED = (LeftOut.ID, LeftOut.ROW_NUMBER, LeftOut.LABEL_COPY)  # by `--use`


@dataclass(frozen=True)
class Column:
    """How one column is used; `reason` says why, if it was left out."""

    name: str
    use: Use
    reason: LeftOut | None = None

    def is_among(self, names: Collection[str]) -> bool:
        """By its own name, or by that of the column of vectors that it is a part of."""
        return self.name in names or (
            self.name.endswith("]") and self.name.rpartition("[")[0] in names
        )


def choose_features(
    table: pd.DataFrame,
    labels: Coded | None = None,
    n_train: int | None = None,
    insisted: Collection[str] = (),
) -> tuple[pd.DataFrame, list[Column], list[str]]:
    """The typed columns that can be learnt from, how each column is used, and notes.

    Row numbers and ids are looked for in the first `n_train` rows, since a test file's start again.
    The `insisted` columns are never taken for those, or for a copy of the label.
    """
    mark = decimal_mark(table)
    features, columns = {}, []
    notes: list[str] = []
    for given in _flat_columns(table, notes):
        if isinstance(given, Column):
            columns.append(given)
            continue
        name = str(given.name)
        if folded_name(name) == "id" and name not in insisted:
            columns.append(Column(name, "left out", LeftOut.ID))
            continue
        use, values, unread = typed(given, mark)
        reason = _uselessness(name, use, values.iloc[:n_train])
        if not reason and labels is not None and _is_copy(values, labels):
            reason = LeftOut.LABEL_COPY
        if reason in OVERRULED and Column(name, use).is_among(insisted):
            reason = None
        if reason:
            columns.append(Column(name, "left out", reason))
            continue
        if use == "numeric" and ID_NAME.search(name) and name not in insisted:
            use, values = "category", as_text(values)
        if unread.any():
            notes.append(f"{first_cell(given, unread)}, which was read as a gap.")
        may_be_copy = use == "category" and name not in insisted
        if may_be_copy and labels is not None and _is_near_copy(values, labels):
            notes.append(
                f"Column {name!r} nearly always equals the label. If it was made from the label,"
                " it vouches for wrong labels too: leave it out with --ignore."
            )
        features[name] = values.fillna("") if use == "text" else values
        columns.append(Column(name, use))
    return pd.DataFrame(features, index=pd.RangeIndex(len(table))), columns, notes


def typed(column: pd.Series, mark: DecimalMark) -> tuple[Use, pd.Series, Any]:
    """What a column holds, its values in that type, and the cells that did not fit."""
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    sample = column if column.dtype.kind in "iufM" else _sample(column)
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    if column.dtype.kind in "iuf" or (not is_category and _holds_numbers(sample)):
        numbers, unread = parse_numbers(column, mark)
        endless = np.isinf(numbers)
        return "numeric", pd.Series(np.where(endless, np.nan, numbers)), unread | endless
    if column.dtype.kind == "M" or share_of_dates(sample) >= MOSTLY:
        times, unread = parse_dates(column)
        if unread.mean() < 0.5:
            return "date", pd.Series(times), unread
    texts, all_read = _plainly_spaced(column), np.zeros(len(column), bool)
    if _holds_prose(_plainly_spaced(sample), texts.nunique(), texts.count()):
        return "text", texts, all_read
    names = code_names(texts)
    return "category", pd.Series(names.decode(names.codes), dtype=TEXT), all_read


def _flat_columns(table: pd.DataFrame, notes: list[str]) -> Iterator[pd.Series | Column]:
    """Each column; one of equally long lists of numbers, such as embeddings, as several.

    Any other lists come as a `Column` that is left out. Appends to `notes`.
    """
    for name, given in renumbered(table).items():
        column = narrowed(given)
        if _holds_bytes(column):
            yield Column(str(name), "left out", LeftOut.BYTES)
            continue
        if _holds_written_vectors(column):
            if vectors.is_abbreviated(column):
                yield Column(str(name), "left out", LeftOut.ABBREVIATED)
                continue
            written, column = column, vectors.from_text(column)
            if (unread := column.isna() & trimmed(written).notna()).any():
                notes.append(f"{first_cell(written, unread)}, which was read as a gap.")
        if not is_nested(column):
            yield column
        elif (matrix := vectors.as_matrix(column)) is None:
            yield Column(str(name), "left out", LeftOut.LISTS)
        else:
            names = vectors.part_names(name, matrix.shape[1])
            yield from (pd.Series(part, name=n) for n, part in zip(names, matrix.T, strict=True))


def _holds_bytes(column: pd.Series) -> bool:
    """Other than text that was left undecoded. Hugging Face keeps an image's under `bytes`."""
    if column.dtype.kind in "biufmM" or is_text(column):
        return False
    cells = (
        cell.get("bytes") if isinstance(cell, dict) else cell for cell in column.dropna().head()
    )
    return any(isinstance(cell, bytes) and b"\0" in cell for cell in cells)


def _holds_written_vectors(column: pd.Series) -> bool:
    """In accounts, `(1,234)` is one negative number."""
    if not is_text(column) or (sample := trimmed(_sample(column)).dropna()).empty:
        return False
    return vectors.is_written_vector(sample).mean() >= MOSTLY and not _holds_numbers(sample)


def _plainly_spaced(column: pd.Series) -> pd.Series:
    return trimmed(column).str.replace(NO_BREAK_SPACE, " ", regex=True)


def _sample(column: pd.Series) -> pd.Series:
    filled = column.dropna()
    return filled.iloc[:: max(1, len(filled) // ROWS_SAMPLED)]


def _holds_numbers(sample: pd.Series) -> bool:
    """Codes with leading zeros, such as postcodes, are not amounts."""
    return (
        share_of_numbers(sample) >= MOSTLY
        and not as_text(sample).str.fullmatch(r"0\d+", na=False).any()
    )


def _holds_prose(sample: pd.Series, n_distinct: int, n_filled: int) -> bool:
    varied = n_distinct > n_filled / 2
    if n_distinct <= MAX_CATEGORIES_OF_SENTENCES and not varied:
        return False
    words = np.maximum(sample.str.count(" ") + 1, sample.str.count(UNSPACED_WORD))
    return varied or words.mean() >= 3 or sample.str.len().mean() >= 30


def _uselessness(name: str, use: Use, values: pd.Series) -> LeftOut | None:
    """Why a model must not, or cannot, learn from a column; None if it can."""
    filled = values.dropna()
    if filled.empty:
        return LeftOut.EMPTY
    if len(filled) == len(values) and (filled == filled.iloc[0]).all():
        return LeftOut.CONSTANT
    if len(filled) < MIN_ROWS_TO_TELL:
        return LeftOut.ROW_NUMBER if ROW_NUMBER_NAME.fullmatch(name) else None
    if use == "numeric" and _is_row_number(name, filled.to_numpy(), len(values)):
        return LeftOut.ROW_NUMBER
    # File names, hashes and serial numbers: one word with a digit in it.
    codes = (
        use == "text"
        and _sample(filled).str.fullmatch(r"[!-~]*\d[!-~]*", na=False).mean() >= MOSTLY
    )
    if (codes or ID_NAME.search(name)) and filled.nunique() >= MOSTLY * len(filled):
        return LeftOut.ID
    return None


def _is_row_number(name: str, numbers: Any, n_rows: int) -> bool:
    """Whole numbers with no repeats that count the rows, even after a shuffle or a filter."""
    head = numbers[:ROWS_SAMPLED]
    if (head % 1).any() or (numbers % 1).any():
        return False
    if ROW_NUMBER_NAME.fullmatch(name):
        return len(np.unique(numbers)) >= len(numbers) / 2
    if len(numbers) < MOSTLY * n_rows:  # a count of the rows skips none
        return False
    if len(np.unique(head)) < len(head) or len(np.unique(numbers)) < len(numbers):
        return False
    span = np.ptp(numbers) + 1
    return bool(span == len(numbers) or (len(numbers) >= 50 and span <= 3 * len(numbers)))


def _is_copy(values: pd.Series, labels: Coded) -> bool:
    """Whether the values and the classes pair off one to one, under any names."""
    if values.head(max(ROWS_SAMPLED, 2 * labels.n_names)).nunique() > labels.n_names + 1:
        return False
    codes = pd.factorize(values)[0]
    both = (codes != GAP) & (labels.codes != GAP)
    if both.sum() < max((labels.codes != GAP).sum() / 2, 2 * labels.n_names):
        return False
    codes, classes = codes[both], labels.codes[both]
    n_pairs = len(pd.unique(codes * labels.n_names + classes))
    return 1 < n_pairs == len(pd.unique(codes)) == len(pd.unique(classes))


def _is_near_copy(values: pd.Series, labels: Coded) -> bool:
    rows = np.flatnonzero(labels.codes != GAP)
    rows = rows[:: max(1, len(rows) // ROWS_SAMPLED)]
    return bool((match_labels(values.iloc[rows], labels) == labels.codes[rows]).mean() >= MOSTLY)
