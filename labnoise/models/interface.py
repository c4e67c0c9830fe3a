"""One way to fit an estimator, an object with `fit` and `predict`, or a train function."""

import copy
import inspect
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone, is_regressor

from labnoise.errors import InputError
from labnoise.models.predictions import Fitted
from labnoise.models.seeding import run_seeded, unset_seeds
from labnoise.models.structure import estimators_in, is_estimator, libraries_of
from labnoise.stats.arrays import Ints

EXPECTED = (
    "a scikit-learn classifier, an object with fit and predict, a class or function that makes "
    "one without arguments, or a function train(features, labels)"
)
# These start a thread for each core, whatever limit is set around them.
THREAD_SETTINGS = {"lightgbm": "n_jobs", "catboost": "thread_count"}


class Form(Enum):
    ESTIMATOR = auto()  # cloned for each fit
    OBJECT = auto()  # deep-copied for each fit
    FACTORY = auto()  # called for each fit, so that a network's first weights follow the seed
    TRAIN_FUNCTION = auto()


@dataclass(frozen=True, eq=False)
class Model:
    """Build one with `as_model`. `source` is never fitted or changed."""

    source: Any
    form: Form

    @cached_property
    def takes_seed(self) -> bool:
        if self.form is Form.TRAIN_FUNCTION:
            return "seed" in inspect.signature(self.source).parameters
        return self.form is Form.ESTIMATOR and bool(unset_seeds(self.source))

    @cached_property
    def libraries(self) -> set[str]:
        return libraries_of(self.source)

    def fit(self, features: Any, codes: Ints, classes: NDArray[Any], seed: int) -> Fitted:
        """`classes` has the user's label for each code. Call it through `run_seeded`."""
        seen, position = np.unique(codes, return_inverse=True)
        values = self._labels_for(seen, classes)
        predictor = self._trained(features, values[position], seed)
        if not hasattr(predictor, "predict"):
            raise TypeError(
                f"A train function must return something with predict, not {predictor!r:.60}."
            )
        return Fitted(predictor, seen, values, len(classes))

    def _labels_for(self, seen: Ints, classes: NDArray[Any]) -> NDArray[Any]:
        """The user's own labels, except for the libraries that take only codes."""
        if "xgboost" in self.libraries:
            return np.arange(len(seen))  # with none skipped, though a fold may lack a class
        if "skorch" in self.libraries:
            names = (base.__name__ for e in estimators_in(self.source) for base in type(e).__mro__)
            return seen.astype(np.float32 if "NeuralNetBinaryClassifier" in names else np.int64)
        return classes[seen]

    def _trained(self, features: Any, labels: NDArray[Any], seed: int) -> Any:
        if self.form is Form.TRAIN_FUNCTION:
            # Some libraries take only signed 32-bit seeds.
            options = {"seed": seed % 2**31} if self.takes_seed else {}
            return self.source(features, labels, **options)
        if self.form is Form.ESTIMATOR:
            fresh = seeded_clone(self.source, seed)
        else:
            fresh = self.source() if self.form is Form.FACTORY else copy.deepcopy(self.source)
        fitted = fresh.fit(features, labels)
        return fitted if hasattr(fitted, "predict") else fresh


def as_model(given: Any, name: str = "The model") -> Model:
    """Refuses what is not a classifier. `name` starts the message."""
    if isinstance(given, type) or (callable(given) and not hasattr(given, "fit")):
        if not isinstance(given, type) and _takes_training_rows(given):
            return Model(given, Form.TRAIN_FUNCTION)
        made = _made_by(given, name)
        _check_classifier(made, name)
        if not is_estimator(made):
            return Model(given, Form.FACTORY)
        given = made
    _check_classifier(given, name)
    if not is_estimator(given):
        return Model(given, Form.OBJECT)
    return Model(_on_one_thread(_unfitted(given)), Form.ESTIMATOR)


def seeded_clone(estimator: Any, seed: Any) -> Any:
    """An unfitted copy, with `seed` wherever `random_state` is unset."""
    fresh = _unfitted(estimator)
    if names := unset_seeds(fresh):
        fresh.set_params(**dict.fromkeys(names, seed))
    return fresh


def class_values(names: pd.Index) -> NDArray[Any]:
    """The user's own labels, which settings such as `class_weight` name.

    scikit-learn refuses fractions and mixed types as classes, so those become text.
    """
    values = np.array(names.tolist())
    fractions = values.dtype.kind == "f" and (values % 1 != 0).any()
    return values.astype(str) if fractions or values.dtype.kind not in "biuf" else values


def _unfitted(estimator: Any) -> Any:
    try:
        return clone(estimator)
    except (RuntimeError, TypeError):  # as when CatBoost's constructor copies `cat_features`
        return copy.deepcopy(estimator)


def _on_one_thread(estimator: Any) -> Any:
    for part in estimators_in(estimator):
        setting = THREAD_SETTINGS.get(type(part).__module__.partition(".")[0])
        if setting and part.get_params().get(setting) is None:
            part.set_params(**{setting: 1})
    return estimator


def _takes_training_rows(function: Any) -> bool:
    """Whether it requires arguments: a train function does, and a model's factory does not."""
    try:
        inspect.signature(function).bind()
    except TypeError:
        return True
    except ValueError:  # it has no signature
        pass
    return False


def _made_by(factory: Any, name: str) -> Any:
    try:
        return run_seeded(factory, 0)[0]
    except Exception as error:  # the user's code may raise anything
        raise InputError(f"{name} must be {EXPECTED}. {type(error).__name__}: {error}") from error


def _check_classifier(model: Any, name: str) -> None:
    if not hasattr(model, "fit"):
        raise InputError(f"{name} must be {EXPECTED}, not {model!r:.60}.")
    tagged = hasattr(model, "__sklearn_tags__") and is_estimator(model)
    if not hasattr(model, "predict") or (tagged and is_regressor(model)):
        raise InputError(f"{name} is a {type(model).__name__}, which is not a classifier.")
