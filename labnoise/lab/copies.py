"""Tell copies of a row, which must not straddle a split, from rows that are equal by chance."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from labnoise.cleaning.find.rows import copies_in
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.tables.cells import rows_as_array
from labnoise.lab.comparable import comparable
from labnoise.stats.arrays import Ints
from labnoise.stats.seeding import rng_for

CHANCE_TWINS = 0.01
FEW_DISTINCT_ROWS = 0.05
# Wider sparse rows are taken for texts, which do not coincide.
MAX_SPARSE_COLUMNS = 200


def copies_of(features: Any) -> Ints:
    """A number per row, shared by identical rows, unless chance alone would make rows identical.

    A table of ages and a few categories repeats itself naturally, and so will the rows it meets
    in use.
    """
    frame = _as_frame(features)
    columns, rows = [], np.zeros(len(frame), np.int64)
    for _, column in frame.items():
        typed = column.astype(str) if column.dtype == object else column
        values, distinct = pd.factorize(typed, use_na_sentinel=False)
        columns.append(_equal_pairs(values))
        rows, seen = pd.factorize(rows * len(distinct) + values)
        if len(seen) == len(frame):
            return rows
    # Copies agree in every column, so they are left out of the chance of agreeing in one. If
    # there are only a few distinct rows, though, repeating is all that the table does.
    few = rows.max() < FEW_DISTINCT_ROWS * len(rows)
    twins = 0 if few else _equal_pairs(rows)
    chances = (np.array(columns) - twins) / (len(rows) * (len(rows) - 1) - twins or 1)
    return rows if len(rows) * chances.prod() < CHANCE_TWINS else np.arange(len(rows))


def near_copies_of(dataset: Dataset) -> Ints:
    """A number per row, from 0, shared by the copies and near copies that `find` holds together.

    Most rows are alone in their set, and all are where nearness has no meaning, as with paths.
    The labels serve only to tell a class from a set of copies.
    """
    readable = comparable(dataset)
    return np.arange(dataset.n_rows) if readable is None else copies_in(readable)


def _equal_pairs(codes: Ints) -> int:
    sizes = np.bincount(codes)
    return int(sizes @ (sizes - 1))


def _as_frame(features: Any) -> pd.DataFrame:
    if isinstance(features, pd.DataFrame | pd.Series):
        return pd.DataFrame(features)
    if not sparse.issparse(features):
        return pd.DataFrame(rows_as_array(features).reshape(len(features), -1))
    if features.shape[1] <= MAX_SPARSE_COLUMNS:
        return pd.DataFrame(features.toarray())
    # A generic projection tells different rows apart, in time linear in the entries.
    return pd.DataFrame(features @ rng_for("copies").random(features.shape[1]))
