"""The features as the user's own model gets them."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.dataset.dataset import Dataset
from labnoise.data.tables.cells import as_text, is_text
from labnoise.data.tables.numbers import decimal_mark, parse_numbers
from labnoise.data.tables.origin import origin_of
from labnoise.data.tables.reading import format_of

HAS_A_UNIT = "[$€£¥%]"


def given_features(dataset: Dataset) -> tuple[Any, ...]:
    """All the rows as one part, or the user's training rows and then their test rows."""
    numeric = {column.name for column in dataset.columns if column.use == "numeric"}
    not_numeric = {c.name for c in dataset.columns if c.use in ("category", "date", "text")}
    return tuple(
        _with_numbers(part, numeric, not_numeric) if _is_from_untyped_file(part) else part
        for part in dataset.given or (dataset.features,)
    )


def _is_from_untyped_file(part: Any) -> bool:
    source = origin_of(part).path if isinstance(part, pd.DataFrame) else None
    return source is not None and format_of(Path(source)) != ".parquet"


def _with_numbers(table: pd.DataFrame, numeric: set[str], not_numeric: set[str]) -> pd.DataFrame:
    """`read_table` keeps cells as text, where `pandas.read_csv` would have given numbers.

    Dates, categories, texts and amounts with a unit stay as they are written.
    """
    mark, read = decimal_mark(table), table.copy()
    for name, column in table.items():
        if isinstance(column.dtype, pd.Int64Dtype):
            read[name] = column.to_numpy(float, na_value=np.nan)
        elif is_text(column) and str(name) not in not_numeric:
            numbers, unread = parse_numbers(column, mark)
            is_numbers = str(name) in numeric or not unread.any()
            if is_numbers and not as_text(column).str.contains(HAS_A_UNIT, na=False).any():
                read[name] = numbers
    return read
