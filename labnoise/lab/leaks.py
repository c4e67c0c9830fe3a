"""Signs that test rows reached a fit. Accuracy rarely shows a leak, so these read structure."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from labnoise.lab.split import Split
from labnoise.models.interface import Model

LEARNS_NOTHING = (
    "The model learns nothing from the training labels. It was fitted beforehand, perhaps on the "
    "test rows. Leave it unfitted, so that each case fits it."
)
SHARED_ROWS = 0.05
MOST_STEPS = 256
# Where scalers, decompositions and neighbours record how many rows they were fitted on.
ROW_COUNTS = ("n_samples_seen_", "n_samples_", "n_samples_fit_")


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


def model_leaks(model: Model, split: Split) -> list[str]:
    """Steps that stay fitted when the model is cloned, and were fitted on the test rows.

    A step fitted on any other number of rows may be pretrained on other data, which is fine.
    """
    train, test = len(split.truth), len(split.key)
    tainted = {train + test: f"all {train + test:,} rows, test rows included"}
    if test != train:
        tainted[test] = f"{test:,} rows, as many as the test set has"
    leaks = (
        f"The model's {type(step).__name__} was fitted beforehand on {tainted[seen]}. "
        "Leave it unfitted, so that each case fits it."
        for step in _steps(model.source, set())
        for count in ROW_COUNTS
        if np.asarray(rows := vars(step).get(count)).dtype.kind in "iuf"
        and (seen := int(np.max(rows, initial=0))) in tainted
    )
    return [*dict.fromkeys(leaks), *([LEARNS_NOTHING] if _is_frozen(model.source) else [])]


def _is_frozen(model: Any) -> bool:
    if isinstance(model, Pipeline):
        return _is_frozen(model.steps[-1][1])
    return isinstance(model, FrozenEstimator)


def _steps(part: Any, visited: set[int]) -> Iterator[Any]:
    """Every estimator inside a model. `get_params` would not look inside a frozen one."""
    if id(part) in visited:
        return
    visited.add(id(part))
    if isinstance(part, list | tuple):
        for inner in part:
            yield from _steps(inner, visited)
    elif hasattr(part, "get_params") and hasattr(part, "__dict__") and not isinstance(part, type):
        yield part
        for inner in vars(part).values():
            yield from _steps(inner, visited)
    elif hasattr(part, "__self__"):  # such as FunctionTransformer(scaler.transform)
        yield from _steps(part.__self__, visited)


def _scaled_with_test_rows(split: Split) -> str | None:
    sides = (split.features.train, split.features.test)
    if not isinstance(sides[0], np.ndarray | pd.DataFrame) or sides[0].ndim != 2:
        return None
    train, test = (pd.DataFrame(side).select_dtypes("floating").to_numpy(float) for side in sides)
    whole = np.vstack([train, test])
    # Whole numbers, such as -1 and 1, can balance exactly by design.
    usable = np.isfinite(whole).all(axis=0) & (whole != np.round(whole)).any(axis=0)
    whole, train, test = whole[:, usable], train[:, usable], test[:, usable]
    if (_is_standard(whole) & (np.abs(train.mean(axis=0)) > 1e-5)).any():
        return "standardised over the training and test rows together"
    if _is_standard(test).any() and not _is_standard(whole).any():
        return "standardised by the test rows' own mean and spread"
    if _is_standard(test).any() and _is_standard(train).any():
        return "standardised separately in the training and test rows"
    spans_one = (np.abs(whole.min(axis=0)) < 1e-6) & (np.abs(whole.max(axis=0) - 1) < 1e-6)
    only_with_test = (np.ptp(train, axis=0) < 1 - 1e-6) & (np.ptp(train, axis=0) > 0)
    if len(spans_one) > 2 and spans_one.all() and only_with_test.any() and not _one_scale(whole):
        return "scaled from 0 to 1 over the training and test rows together"
    return None


def _one_scale(columns: Any) -> bool:
    """Whether all are steps of one fixed scale, such as pixels ÷ 255 or marks out of ten."""
    values = np.unique(columns.round(6))
    steps = round(1 / np.diff(values).min())
    return steps <= MOST_STEPS and np.allclose(values * steps, np.round(values * steps), atol=1e-3)


def _is_standard(columns: Any) -> Any:
    """Mean 0 and variance 1, more exactly than chance allows, whether divided by n or n - 1."""
    variance, pandas_variance = columns.var(axis=0), 1 - 1 / len(columns)
    unit = (np.abs(variance - 1) < 1e-5) | (np.abs(variance - pandas_variance) < 1e-5)
    return unit & (variance > 0) & (np.abs(columns.mean(axis=0)) < 1e-6)
