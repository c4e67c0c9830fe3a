"""Read a fitted model's answers as class codes, whatever form it gives them in."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax

from labnoise.data.tables.coded import GAP
from labnoise.errors import listed
from labnoise.stats.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Prediction:
    """`scores` is rows × classes: probabilities or margins, or None if the model gives neither."""

    codes: Ints
    scores: Floats | None = None
    are_margins: bool = False

    def take(self, rows: Ints) -> "Prediction":
        scores = None if self.scores is None else self.scores[rows]
        return Prediction(self.codes[rows], scores, self.are_margins)

    def probabilities(self, n_classes: int) -> Floats:
        if self.scores is None:
            return np.eye(n_classes)[self.codes]
        return softmax(self.scores, axis=1) if self.are_margins else self.scores


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fitted model.

    Attributes:
        seen: The codes of the classes that it was fitted on.
        values: The label that it was given for each of those.
    """

    predictor: Any
    seen: Ints
    values: NDArray[Any]
    n_classes: int

    def predict(self, features: Any) -> Prediction:
        answers = _as_array(self.predictor.predict(copied(features)))
        scored = self.scored(features)
        if answers.shape[:1] != (n_rows(features),):
            raise ValueError(f"predict gave shape {answers.shape} for {n_rows(features):,} rows.")
        flat = answers.reshape(len(answers), -1)
        if flat.shape[1] == 1 and (codes := self._codes(flat[:, 0])).min() != GAP:
            return Prediction(codes) if scored is None else Prediction(codes, *scored)
        # A booster or a network may answer `predict` with probabilities.
        are_probabilities = flat.dtype.kind == "f" and flat.min() >= 0 and flat.max() <= 1
        if are_probabilities and (scores := self._by_class(flat, are_margins=False)) is not None:
            return Prediction(scores.argmax(axis=1), scores)
        raise ValueError(
            f"predict must give one of {listed(self.values)} for each row, but gave "
            f"{listed(pd.unique(flat.ravel()), 4)}."
        )

    def likeliest(self, features: Any) -> Prediction:
        """The class with the highest score, which saves a call where `predict` is not at issue."""
        if (scored := self.scored(features)) is None:
            return self.predict(features)
        return Prediction(scored[0].argmax(axis=1), *scored)

    def scored(self, features: Any) -> tuple[Floats, bool] | None:
        """Rows × classes, and whether they are margins."""
        for method, are_margins in (("predict_proba", False), ("decision_function", True)):
            if hasattr(self.predictor, method):
                given = _as_array(getattr(self.predictor, method)(copied(features))).astype(float)
                if np.isnan(given).any():
                    raise ValueError(f"{method} gave NaN.")
                scores = self._by_class(given.reshape(len(given), -1), are_margins=are_margins)
                return None if scores is None else (scores, are_margins)
        return None

    def _by_class(self, given: Floats, *, are_margins: bool) -> Floats | None:
        """With a column for each class; None if the given columns are not classes."""
        if given.shape[1] == 1 and len(self.seen) == 2:
            given = np.hstack([-given if are_margins else 1 - given, given])
        if given.shape[1] != len(self.seen):
            # A network has an output for every class, also for one that it was not shown.
            return given if given.shape[1] == self.n_classes else None
        declared = getattr(self.predictor, "classes_", None)
        columns = self._codes(np.sort(self.values) if declared is None else _as_array(declared))
        if len(columns) != len(self.seen) or (columns == GAP).any():
            columns = self._codes(np.sort(self.values))  # it coded the labels for itself
        scores = np.full((len(given), self.n_classes), -np.inf if are_margins else 0.0)
        scores[:, columns] = given
        return scores

    def _codes(self, labels: NDArray[Any]) -> Ints:
        found = pd.Index(self.values, dtype=object).get_indexer(labels.astype(object))
        if (found == GAP).any():  # CatBoost answers True with 'True'
            found = pd.Index(self.values.astype(str)).get_indexer(labels.astype(str))
        return np.append(self.seen, GAP)[found]


def n_rows(features: Any) -> int:
    return features.shape[0] if hasattr(features, "shape") else len(features)


def copied(features: Any) -> Any:
    """What a model is handed, so that a step that works in place spoils no later call."""
    is_container = hasattr(features, "copy") and not isinstance(features, list)
    return features.copy() if is_container else copy.deepcopy(features)


def _as_array(answers: Any) -> NDArray[Any]:
    return np.asarray(answers.detach().cpu() if hasattr(answers, "detach") else answers)
