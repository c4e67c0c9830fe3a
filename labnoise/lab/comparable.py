"""Whatever the lab is given as features, in a form in which rows can be near each other."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from scipy import sparse

from labnoise.cleaning.find.canonical import some_columns
from labnoise.cleaning.find.chance import MAX_COLUMNS
from labnoise.data.dataset.column_kinds import Column
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.tables.cells import TEXT, rows_as_array

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def comparable(dataset: Dataset) -> Dataset | None:
    """The dataset with features that the finder can read, or None if it has none."""
    features = dataset.features
    if features is None:
        return None
    if dataset.columns:
        return dataset
    if sparse.issparse(features):
        return dataset if features.ndim == 2 and features.dtype.kind in "biuf" else None
    table = _as_table(features)
    if all(dtype.kind in "biuf" for dtype in table.dtypes):
        if table.shape[1] > MAX_COLUMNS:  # a sample of an image's pixels tells as much as all
            table = table.iloc[:, some_columns(_numbers(table), MAX_COLUMNS)]
        return replace(dataset, features=_uniquely_named(table))
    columns = [found for _, column in table.items() if (found := _readable(column)) is not None]
    if not columns:
        return None
    if len(columns) == 1 and _is_plainly_prose(columns[0]):
        # Typing the column would take as long as the search.
        texts = columns[0].fillna("").str.strip().to_frame("text")
        return replace(dataset, features=texts, columns=(Column("text", "text"),))
    return replace(dataset, features=_uniquely_named(pd.concat(columns, axis=1)))


def _as_table(features: Any) -> pd.DataFrame:
    if isinstance(features, pd.DataFrame | pd.Series):
        return pd.DataFrame(features).reset_index(drop=True)
    try:
        rows = rows_as_array(features)
    except (ValueError, TypeError):  # rows of unequal shapes
        return pd.DataFrame()
    if rows.dtype.kind == "V" or not rows.ndim:
        return pd.DataFrame()
    tokens = rows.dtype.kind == "U" and rows.ndim == 2 and isinstance(features, list | tuple)
    if tokens and all(isinstance(token, str) for row in features for token in row):
        return pd.DataFrame({"text": pd.Series(list(features), dtype=object)})
    kind = object if rows.dtype.kind in "OUS" else None
    return pd.DataFrame(rows.reshape(len(rows), -1), dtype=kind, copy=False)


def _numbers(table: pd.DataFrame) -> Any:
    plain = all(isinstance(dtype, np.dtype) for dtype in table.dtypes)
    return table.to_numpy(None if table.dtypes.nunique() == 1 and plain else float)


def _uniquely_named(table: pd.DataFrame) -> pd.DataFrame:
    """Names mark ids and row numbers, so they are kept where they can be."""
    names = pd.Index([str(name) for name in table.columns])
    own = [f"column {position}" for position in range(len(names))]
    return table.set_axis(np.where(names.duplicated(keep=False), own, names), axis=1)


def _readable(column: pd.Series) -> pd.Series | None:
    """Numbers, times, texts, categories or vectors. Lists of tokens become texts."""
    if column.dtype.kind in "biufmM" or isinstance(column.dtype, pd.StringDtype):
        return column
    column = column.astype(object)
    kind = infer_dtype(column, skipna=True)
    if kind == "string":
        return _texts(column)
    if kind in (*NUMBERS, "boolean"):
        return column.where(column.notna()).astype(float)
    filled = column.dropna()
    if not len(filled) or not all(isinstance(cell, list | tuple | np.ndarray) for cell in filled):
        return None
    try:
        return _texts(column.map(" ".join, na_action="ignore"))
    except TypeError:  # not words, but perhaps embeddings
        return column


def _texts(column: pd.Series) -> pd.Series:
    try:
        return column.astype(TEXT)
    except UnicodeEncodeError:  # half of a surrogate pair
        mended = column.map(lambda text: text.encode(errors="replace").decode(), na_action="ignore")
        return mended.astype(TEXT)


def _is_plainly_prose(column: pd.Series) -> bool:
    if not isinstance(column.dtype, pd.StringDtype):
        return False
    sentences = column.str.contains(" ", regex=False, na=False)
    return bool(sentences.mean() > 0.5 and column.nunique() > len(column) / 2)
