"""The lab's `metric`: a built-in one, or any scikit-learn scorer."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import get_scorer, get_scorer_names, make_scorer
from sklearn.utils import ClassifierTags, Tags, TargetTags

from labnoise.data.tables.coded import GAP, Coded, match_labels
from labnoise.errors import InputError, unknown_name
from labnoise.lab.metrics import COUNT_METRICS, ROC_AUC
from labnoise.lab.models import imported
from labnoise.models.interface import class_values
from labnoise.models.predictions import Fitted, Prediction

SYNONYMS = {"f1_macro": "macro_f1", "roc_auc_ovr": ROC_AUC}
# Pairs of labels that say by themselves which one is the positive class: the second.
SIGNED_PAIRS = (("no", "yes"), ("n", "y"), ("false", "true"), ("negative", "positive"))


@dataclass(frozen=True)
class Metric:
    """`scorer` is `scorer(estimator, features, labels)`, or None for a built-in metric."""

    name: str
    scorer: Any = None
    # One from `make_scorer` reads only the answers that a fit keeps. A function may read anything.
    needs_model: bool = False


def as_metric(given: Any, labels: Coded, positive: Any = None) -> Metric:
    if isinstance(given, str) and ":" in given:
        given = imported(given, "metric")
    if callable(given):
        return _from_callable(given, labels, positive)
    name = str(given).strip().lower().replace("-", "_").replace(" ", "_")
    name = SYNONYMS.get(name, name)
    if name in (*COUNT_METRICS, ROC_AUC):
        return Metric(name)
    if name not in get_scorer_names():
        raise unknown_name("metric", given, dict.fromkeys([*COUNT_METRICS, *get_scorer_names()]))
    return _from_scorer(get_scorer(name), name, labels, positive)


def _from_callable(scorer: Any, labels: Coded, positive: Any) -> Metric:
    function = getattr(scorer, "_score_func", scorer)
    function = getattr(function, "func", function)  # a partial
    name = getattr(function, "__name__", type(function).__name__).removesuffix("_score")
    if not name.isidentifier():  # a lambda
        name = "score"
    elif name in (*COUNT_METRICS, ROC_AUC):  # it may differ from the built-in one
        name += "_score"
    if hasattr(scorer, "_score_func"):
        name = f"neg_{name}" if scorer._sign < 0 else name
        return _from_scorer(scorer, name, labels, positive)
    try:
        inspect.signature(scorer).bind("estimator", "features", "labels")
    except TypeError:
        raise InputError(
            "A metric is called as metric(estimator, features, labels). Wrap a function of labels "
            "and predictions in sklearn.metrics.make_scorer."
        ) from None
    return Metric(name, scorer, needs_model=True)


def _from_scorer(scorer: Any, name: str, labels: Coded, positive: Any) -> Metric:
    # A fit keeps probabilities. With several classes, margins rank the rows in another order.
    wants_margins = "decision_function" in scorer._response_method and labels.n_names > 2
    needs_model = wants_margins or scorer._response_method == "decision_function"
    return Metric(name, _with_positive_class(scorer, name, labels, positive), needs_model)


def _with_positive_class(scorer: Any, name: str, labels: Coded, positive: Any) -> Any:
    """A scorer for two classes takes the label 1 as the positive one, unless it is told another."""
    parameters = inspect.signature(scorer._score_func).parameters
    options = scorer._kwargs
    is_binary = options.get("average", "binary") == "binary" and labels.n_names == 2
    if "pos_label" not in parameters or not is_binary or options.get("pos_label") is not None:
        return scorer
    classes = class_values(labels.names)
    if positive is not None:
        (code,) = match_labels(pd.Series([positive]), labels)
        if code == GAP:
            raise unknown_name("--positive class", positive, labels.names)
    elif 1 in classes.tolist():
        return scorer
    elif tuple(str(label).casefold() for label in classes) in SIGNED_PAIRS:
        code = 1
    else:
        flags = " or ".join(f"--positive {str(label)!r}" for label in classes)
        raise InputError(f"{name} depends on which class is the positive one. Add {flags}.")
    return make_scorer(
        scorer._score_func,
        response_method=scorer._response_method,
        greater_is_better=scorer._sign > 0,
        **{**options, "pos_label": classes[code]},
    )


class Replay:
    """Stands in for a fitted model before a scorer, and answers for `features` from memory.

    It speaks the user's labels, also for a model that was given codes.
    """

    def __init__(
        self, prediction: Prediction, features: Any, classes: NDArray[Any], fitted: Fitted | None
    ) -> None:
        self._prediction, self._features, self._fitted = prediction, features, fitted
        self.classes_ = classes

    def __sklearn_tags__(self) -> Tags:
        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def predict(self, features: Any) -> NDArray[Any]:
        return self.classes_[self.answers(features).codes]

    def __getattr__(self, name: str) -> Any:
        own = "decision_function" if self._prediction.are_margins else "predict_proba"
        if name == own and self._prediction.scores is not None:
            return getattr(_Scores(self), name)
        if self._fitted is None or name.startswith("__"):
            raise AttributeError(f"The model has no {name}.")
        return getattr(self._fitted.predictor, name)

    def __getitem__(self, step: Any) -> Any:
        assert self._fitted is not None  # only a scorer that needs the model asks for a step
        return self._fitted.predictor[step]

    def answers(self, features: Any) -> Prediction:
        if features is self._features or self._fitted is None:
            return self._prediction
        return self._fitted.predict(features)


@dataclass(frozen=True)
class _Scores:
    """scikit-learn goes by a method's name, and by whether a model has it at all."""

    replay: Replay

    def predict_proba(self, features: Any) -> Any:
        return self.replay.answers(features).scores

    def decision_function(self, features: Any) -> Any:
        margins = self.predict_proba(features)
        return margins[:, 1] if margins.shape[1] == 2 else np.nan_to_num(margins)
