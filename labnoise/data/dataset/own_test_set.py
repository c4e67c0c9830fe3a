"""Join the user's own test rows to the training rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from labnoise.data.tables.columns import check_distinct_names, find_column
from labnoise.data.tables.origin import naming, set_origin
from labnoise.errors import InputError, listed


def aligned(test: pd.DataFrame, train: pd.DataFrame) -> pd.DataFrame:
    """The test rows under the training table's column names."""
    with naming(test):
        check_distinct_names(test.columns)
        found = {name: find_column(test, name) for name in train.columns}
    shared = {name: test[own] for name, own in found.items() if own is not None}
    table = pd.DataFrame(shared, index=test.index)
    set_origin(table, test)
    return table


def without(table: pd.DataFrame, names: Sequence[Any]) -> pd.DataFrame:
    """The table less these columns, however it spells them, and otherwise as it is."""
    found = (find_column(table, name) for name in names)
    return table.drop(columns=[name for name in found if name is not None])


def check_test_columns(test: pd.DataFrame, needed: Sequence[Any]) -> None:
    missing = [name for name in needed if name is not None and find_column(test, name) is None]
    if missing:
        raise InputError(
            f"The test rows lack the column {listed(missing)}. Add it, or --ignore it."
        )
    if test.empty:
        raise InputError("There are no test rows.")


def joined_features(train: Any, test: Any) -> Any:
    if isinstance(train, pd.DataFrame) and isinstance(test, pd.DataFrame):
        if len(odd := train.columns.symmetric_difference(test.columns, sort=False)):
            raise InputError(
                f"Only one of the training and test sets has the column {listed(odd)}."
            )
        return pd.concat([train, test[train.columns]])
    if isinstance(train, pd.Series) and isinstance(test, pd.Series):
        return pd.concat([train, test])
    if isinstance(train, list) and isinstance(test, list):
        return train + test
    shapes = [np.shape(part)[1:] for part in (train, test)]
    if shapes[0] != shapes[1]:
        raise InputError(f"Training rows have shape {shapes[0]} but test rows have {shapes[1]}.")
    if sparse.issparse(train) or sparse.issparse(test):
        return sparse.vstack([train, test], format="csr")
    return np.concatenate([train, test])
