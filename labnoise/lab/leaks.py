"""Signs in the data that test rows reached a fit. Accuracy rarely shows a leak."""

from typing import Any

import numpy as np
import pandas as pd

from labnoise.lab.split import Split
from labnoise.stats.arrays import Bools

SHARED_ROWS = 0.05
MAX_STEPS = 256


def data_leaks(split: Split) -> list[str]:
    leaks = []
    shared = np.isin(split.test_units, split.train_units)
    if shared.mean() > SHARED_ROWS:
        leaks.append(
            f"{shared.sum():,} of {len(shared):,} test rows are copies of training rows, or in a "
            "group with one. Take them out of the test set."
        )
    if scaling := _scaled_with_test_rows(split):
        leaks.append(
            f"The features were {scaling}. Give the lab unscaled features, and put the scaler in "
            "the model's pipeline."
        )
    return leaks


def _scaled_with_test_rows(split: Split) -> str | None:
    sides = (split.features.train, split.features.test)
    if not isinstance(sides[0], np.ndarray | pd.DataFrame) or sides[0].ndim != 2:
        return None
    tables = [pd.DataFrame(side).select_dtypes(np.floating) for side in sides]
    train, test = (table.to_numpy(float, na_value=np.nan) for table in tables)
    whole = np.vstack([train, test])
    # Whole numbers, such as -1 and 1, can balance exactly by design.
    usable = (np.abs(whole - np.round(whole)) > 0).any(axis=0) & ~np.isinf(whole).any(axis=0)
    usable &= np.isfinite(train).any(axis=0) & np.isfinite(test).any(axis=0)
    whole, train, test = whole[:, usable], train[:, usable], test[:, usable]

    def naming(how: str, found: Bools) -> str:
        name = tables[0].columns[usable][found.argmax()]
        first = f"`{name}`" if isinstance(name, str) else f"column {name}"
        others = f" and {found.sum() - 1:,} more" if found.sum() > 1 else ""
        return f"{how} ({first}{others})"

    if (found := _is_standard(whole) & (np.abs(np.nanmean(train, axis=0)) > 1e-5)).any():
        return naming("standardised over the training and test rows together", found)
    if (found := _is_standard(test)).any() and _is_standard(train).any():
        return naming("standardised separately in the training and test rows", found)
    if found.any() and not _is_standard(whole).any():
        return naming("standardised by the test rows' own mean and spread", found)
    lowest, highest = np.nanmin(whole, axis=0), np.nanmax(whole, axis=0)
    spans_one = (np.abs(lowest) < 1e-6) & (np.abs(highest - 1) < 1e-6)
    span = np.nanmax(train, axis=0) - np.nanmin(train, axis=0)
    only_with_test = (span < 1 - 1e-6) & (span > 0)
    if len(spans_one) > 2 and spans_one.all() and only_with_test.any() and not _one_scale(whole):
        return naming("scaled from 0 to 1 over the training and test rows together", spans_one)
    return None


def _one_scale(columns: Any) -> bool:
    """Whether all are steps of one fixed scale, such as pixels ÷ 255 or marks out of ten."""
    values = np.unique(columns[~np.isnan(columns)].round(6))
    steps = round(1 / np.diff(values).min())
    return steps <= MAX_STEPS and np.allclose(values * steps, np.round(values * steps), atol=1e-3)


def _is_standard(columns: Any) -> Any:
    """Mean 0 and variance 1, more exactly than chance allows, whether divided by n or n - 1."""
    variance, pandas_variance = np.nanvar(columns, axis=0), 1 - 1 / np.isfinite(columns).sum(axis=0)
    unit = (np.abs(variance - 1) < 1e-5) | (np.abs(variance - pandas_variance) < 1e-5)
    return unit & (variance > 0) & (np.abs(np.nanmean(columns, axis=0)) < 1e-6)
