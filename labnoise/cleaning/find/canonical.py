"""An order of the columns, and a hash of each row, that follow from the values alone.

Columns are sorted by a hash of the values that they hold. Those that tie, as one-hot columns of
equal counts do, are told apart by the rows in which they hold them (colour refinement).
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.util import hash_array, hash_pandas_object
from scipy import sparse

from labnoise.stats.arrays import Ints

MAX_REFINEMENTS = 4

Hashes = NDArray[np.uint64]


def with_sorted_columns(features: Any, codes: Ints) -> Any:
    """A typed frame or a sparse matrix, the same whatever the order of its columns and rows."""
    if sparse.issparse(features):
        matrix = sparse.csr_array(features, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return matrix[:, _sparse_order(matrix.tocoo(), codes)].sorted_indices()
    if features.shape[1] == 1:
        return features
    table = features[sorted(features.columns)]  # names settle what the values cannot
    return table.iloc[:, _table_order(table, codes)]


def row_hashes(features: Any) -> Hashes:
    """Equal for rows with equal content."""
    if not sparse.issparse(features):
        return hash_pandas_object(features, index=False, categorize=False).to_numpy()
    cells = features.tocoo()
    mixed = hash_array(hash_array(cells.data.astype(float)) + cells.col.astype(np.uint64))
    return _sums(cells.row, mixed, features.shape[0])


def some_columns(array: NDArray[Any], count: int) -> Ints:
    """A sample of the columns that vary, the same whatever the order of the columns and rows."""
    keys = np.zeros(array.shape[1], np.uint64)
    for row in array:
        cells = hash_array(row.astype(float))
        keys += hash_array(cells + cells.sum())
    varied = np.flatnonzero((array != array[0]).any(axis=0))
    return varied[np.argsort(keys[varied], kind="stable")[:count]]


def _table_order(table: pd.DataFrame, codes: Ints) -> Ints:
    def cells(position: int, keys: Any) -> Hashes:
        column = table.iloc[:, position]
        return hash_array(hash_pandas_object(column, index=False).to_numpy() + keys)

    def of_columns(rows: Hashes) -> Hashes:
        return np.array([cells(at, rows).sum() for at in range(table.shape[1])], np.uint64)

    def of_rows(columns: Hashes) -> Hashes:
        return np.asarray(sum(cells(at, key) for at, key in enumerate(columns)))

    return _refined_order(of_columns, of_rows, codes)


def _sparse_order(cells: sparse.coo_array, codes: Ints) -> Ints:
    values = hash_array(cells.data.astype(float))
    return _refined_order(
        lambda rows: _sums(cells.col, hash_array(values + rows[cells.row]), cells.shape[1]),
        lambda columns: _sums(cells.row, hash_array(values + columns[cells.col]), cells.shape[0]),
        codes,
    )


def _refined_order(
    of_columns: Callable[[Hashes], Hashes], of_rows: Callable[[Hashes], Hashes], codes: Ints
) -> Ints:
    """Labels come last, so that other labels on the same rows seldom give another order."""
    keys = of_columns(np.zeros(len(codes), np.uint64))
    for labels in (np.uint64(0), hash_array(codes.astype(np.int64))):
        for _ in range(MAX_REFINEMENTS):
            if (n_distinct := len(np.unique(keys))) == len(keys):
                break
            refined = hash_array(keys) + of_columns(of_rows(keys) + labels)
            if len(np.unique(refined)) == n_distinct:
                break
            keys = refined
    return np.argsort(keys, kind="stable")


def _sums(where: Ints, hashes: Hashes, size: int) -> Hashes:
    """Sums wrap round, so unlike those of floats they do not depend on the order of the terms."""
    sums = np.zeros(size, np.uint64)
    np.add.at(sums, where, hashes)
    return sums
