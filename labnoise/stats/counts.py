"""Counts and medians by code: dense, sparse and by group."""

import numpy as np
import pandas as pd
from scipy import sparse

from labnoise.stats.arrays import Floats, Ints


def confusion_counts(truth: Ints, given: Ints, n_classes: int) -> Ints:
    """Classes × classes: how often true class `row` was given as class `column`."""
    cells = truth.astype(np.int64) * n_classes + given
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def sparse_counts(
    rows: Ints, columns: Ints, shape: tuple[int, int], weights: Floats | None = None
) -> sparse.csr_array:
    """How often each (row, column) occurs, in memory linear in the number of pairs."""
    values = np.ones(len(rows)) if weights is None else weights
    return sparse.csr_array((values, (rows, columns)), shape=shape)


def group_medians(values: Floats, group: Ints, n_groups: int) -> Floats:
    """NaN values are skipped, and a group without any has NaN."""
    groups = pd.Series(pd.Categorical.from_codes(group, pd.RangeIndex(n_groups)))
    return pd.Series(values).groupby(groups, observed=False).median().to_numpy()
