"""Parts of a model that stay fitted when it is cloned, and that have seen the test rows."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from labnoise.data.dataset.own_test_set import joined_features
from labnoise.lab.fitting import Learner
from labnoise.lab.profiling.matrices import as_matrix
from labnoise.lab.split import Split
from labnoise.models.seeding import run_seeded
from labnoise.models.steps import fit_step, preprocessing, step_names
from labnoise.models.structure import is_estimator

LEARNS_NOTHING = (
    "The model learns nothing from the training labels. It was fitted beforehand, perhaps on the "
    "test rows. Leave it unfitted, so that each case fits it."
)
ADVICE = "Leave it unfitted, so that each case fits it."
# Where scalers, decompositions and neighbours record how many rows they were fitted on.
ROW_COUNTS = ("n_samples_seen_", "n_samples_", "n_samples_fit_")


def model_leaks(learner: Learner, split: Split) -> list[str]:
    """A step that was fitted on other rows may be pretrained, which is fine."""
    model = learner.model.source
    leaks = [*_by_row_counts(model, split)] or [*_by_refitting(learner, split)]
    return [*dict.fromkeys(leaks), *([LEARNS_NOTHING] if _is_frozen(model) else [])]


def _by_row_counts(model: Any, split: Split) -> Iterator[str]:
    train, test = len(split.train_labels), len(split.test_labels)
    tainted = {train + test: f"all {train + test:,} rows, test rows included"}
    if test != train:
        tainted[test] = f"{test:,} rows, as many as the test set has"
    parameters = model.get_params() if is_estimator(model) else {}
    visited: set[int] = set()
    # The innermost steps come first, as theirs are the most useful names.
    for name in [*reversed(list(step_names("", model))), ""]:
        for part in _parts(parameters.get(name, None if name else model), visited):
            for count in ROW_COUNTS:
                rows = np.asarray(vars(part).get(count))
                if rows.dtype.kind in "iuf" and (seen := int(np.max(rows, initial=0))) in tainted:
                    step = f" (step `{name}`)" if name else ""
                    what = f"The model's {type(part).__name__}{step}"
                    yield f"{what} was fitted beforehand on {tainted[seen]}. {ADVICE}"


def _by_refitting(learner: Learner, split: Split) -> Iterator[str]:
    """Most steps keep no count. But fitted on all the rows again, they give the same output."""
    model = learner.model.source
    steps = preprocessing(model) if isinstance(model, Pipeline) else []
    while steps and not isinstance(steps[-1][1], FrozenEstimator):
        steps.pop()
    found = []
    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # the cases will show it
        found = run_seeded(lambda: list(_fitted_on_all(steps, learner, split)), 0)[0]
    for name in found:
        yield f"Step `{name}` was fitted beforehand on all rows, test rows included. {ADVICE}"


def _fitted_on_all(steps: list[tuple[str, Any]], learner: Learner, split: Split) -> Iterator[str]:
    train, test = learner.features.train, learner.features.test
    labels, all_labels = (
        learner.classes[x]
        for x in (split.train_labels, np.r_[split.train_labels, split.test_labels])
    )
    for name, step in steps:
        given = fit_step(name, step, train, test, labels, 0)
        if isinstance(step, FrozenEstimator):
            on_all = fit_step(
                name, step.estimator, joined_features(train, test), test, all_labels, 0
            )
            on_train = fit_step(name, step.estimator, train, test, labels, 0)
            if _same(given.test, on_all.test) and not _same(given.test, on_train.test):
                yield name
        train, test = given.train, given.test


def _same(first: Any, second: Any) -> bool:
    one, other = as_matrix(first), as_matrix(second)
    return one.shape == other.shape and not (abs(one - other) > 1e-8).sum()


def _is_frozen(model: Any) -> bool:
    if isinstance(model, Pipeline):
        return _is_frozen(model.steps[-1][1])
    return isinstance(model, FrozenEstimator)


def _parts(part: Any, visited: set[int]) -> Iterator[Any]:
    """Every estimator inside a model. `get_params` would not look inside a frozen one."""
    if id(part) in visited:
        return
    visited.add(id(part))
    if isinstance(part, list | tuple):
        for inner in part:
            yield from _parts(inner, visited)
    elif is_estimator(part) and hasattr(part, "__dict__"):
        yield part
        for inner in vars(part).values():
            yield from _parts(inner, visited)
    elif hasattr(part, "__self__"):  # such as FunctionTransformer(scaler.transform)
        yield from _parts(part.__self__, visited)
