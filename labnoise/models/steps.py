"""Fit a pipeline's preprocessing step by step, and tell which steps any fit could share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import _safe_indexing

from labnoise.models.interface import seeded_clone
from labnoise.models.predictions import copied
from labnoise.models.seeding import run_seeded


@dataclass(frozen=True, eq=False)
class Step:
    """A fitted step, and what it makes of the training rows and of the test rows."""

    name: str
    fitted: Any
    train: Any
    test: Any


class _NoLabels:
    """Stands in for the labels, and notes any use of them, even a use whose error is caught."""

    def __init__(self, uses: list[str]) -> None:
        self.uses = uses

    def __getattribute__(self, name: str) -> NoReturn:
        object.__getattribute__(self, "uses").append(name)
        raise TypeError("This step reads the labels.")

    def _use(self, *_: Any) -> Any:
        return self.values

    __len__ = __iter__ = __getitem__ = __eq__ = __ne__ = __bool__ = __repr__ = _use


class _SharedGenerator(np.random.RandomState):
    """Stays one generator when a step clones its parts, so that any draw shows."""

    def __deepcopy__(self, memo: Any) -> "_SharedGenerator":
        return self


def flat_steps(pipeline: Pipeline) -> list[tuple[str, Any]]:
    """The steps that do something, also where the classifier is a pipeline of its own."""
    *first, (name, last) = pipeline.steps
    ending = [(name, last)]
    if type(last) is Pipeline:
        ending = [(f"{name}__{inner}", step) for inner, step in flat_steps(last)]
    return [*((name, step) for name, step in first if _does_something(step)), *ending]


def preprocessing(pipeline: Pipeline) -> list[tuple[str, Any]]:
    return flat_steps(pipeline)[:-1]


def pipeline_of(steps: Iterable[tuple[str, Any]]) -> Pipeline:
    """From `flat_steps`, whose nested names a pipeline would refuse."""
    return Pipeline([(name.replace("__", "-"), step) for name, step in steps])


def step_names(path: str, model: Any) -> Iterator[str]:
    """The path of each step, as `set_params` would spell it."""
    parts: list[tuple[Any, ...]] = []
    for listing in ("steps", "transformers", "transformer_list"):
        if isinstance(model, Pipeline | ColumnTransformer | FeatureUnion):
            parts += getattr(model, listing, [])
    for name, part, *_ in parts:
        if _does_something(part):
            yield path + name
            yield from step_names(f"{path}{name}__", part)


def fit_step(name: str, step: Any, train: Any, test: Any, labels: Any, seed: Any) -> Step:
    """As `Pipeline` would, but on copies, since a step may work in place."""
    fresh, train, test = seeded_clone(step, seed), copied(train), copied(test)
    if hasattr(fresh, "fit_transform"):
        output = fresh.fit_transform(train, labels)
    else:
        output = fresh.fit(train, labels).transform(train)
    return Step(name, fresh, output, fresh.transform(test))


def fit_without_labels(name: str, step: Any, train: Any, test: Any) -> Step | None:
    """The step, if it can be fitted without reading a label or drawing a random number."""
    uses: list[str] = []
    generator = _SharedGenerator(0)
    try:
        fitted, draws = run_seeded(
            lambda: fit_step(name, step, train, test, _NoLabels(uses), generator), 0
        )
    except Exception:  # if it fails with labels too, the real fit will say so
        return None
    drew = draws.numpy or draws.other or generator.random() != _SharedGenerator(0).random()
    return None if uses or drew else fitted


def inner_steps(name: str, fitted: Any, train: Any, test: Any) -> Iterator[Step]:
    """The steps inside a fitted step, in the order that the rows pass them, given its input."""
    if isinstance(fitted, Pipeline):
        for inner, part in fitted.steps:
            if _does_something(part):
                *nested, last = _transformed(f"{name}__{inner}", part, train, test)
                yield from (*nested, last)
                train, test = last.train, last.test
    elif isinstance(fitted, FeatureUnion):
        for inner, part in fitted.transformer_list:
            if _does_something(part):
                yield from _transformed(f"{name}__{inner}", part, train, test)
    elif isinstance(fitted, ColumnTransformer):
        for inner, part, columns in fitted.transformers_:
            place = fitted.output_indices_[inner]
            if _does_something(part) and place.stop > place.start:
                sides = (_safe_indexing(side, columns, axis=1) for side in (train, test))
                yield from _transformed(f"{name}__{inner}", part, *sides)


def columns_dropped(fitted: Any, table: Any) -> set[str]:
    """The names of the columns that a `ColumnTransformer` passes to none of its branches."""
    if not (isinstance(fitted, ColumnTransformer) and isinstance(table, pd.DataFrame)):
        return set()
    used = {
        name
        for _, part, columns in fitted.transformers_
        if not (isinstance(part, str) and part == "drop")
        for name in pd.DataFrame(_safe_indexing(table.head(1), columns, axis=1)).columns
    }
    return {str(name) for name in table.columns if name not in used}


def _transformed(name: str, fitted: Any, train: Any, test: Any) -> list[Step]:
    steps = list(inner_steps(name, fitted, train, test))
    if isinstance(fitted, Pipeline) and steps:
        return steps  # its output is that of its last step
    outputs = (fitted.transform(copied(side)) for side in (train, test))
    return [*steps, Step(name, fitted, *outputs)]


def _does_something(step: Any) -> bool:
    return step is not None and not isinstance(step, str)  # "passthrough" or "drop"
