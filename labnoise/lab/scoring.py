"""Score a fit on the test rows: the value, what one row is worth, and the sampling error."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import _safe_indexing

from labnoise.lab.cases import Measure
from labnoise.lab.fitting import Fit
from labnoise.lab.metrics import ROC_AUC, one_row, roc_auc, score
from labnoise.lab.scorers import Metric, Replay
from labnoise.models.predictions import Prediction, copied
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.seeding import rng_for


@dataclass(frozen=True, eq=False)
class Scoring:
    """One metric on one set of test rows. `classes` has the user's label for each code."""

    metric: Metric
    labels: Ints
    units: Ints
    features: Any
    classes: NDArray[Any]

    def measures(self, fit: Fit) -> dict[str, Measure]:
        """The metric, and beside it the ROC AUC of the model's scores.

        With a rare class, a model can lose all its skill and still predict the same labels.
        """
        found = {self.metric.name: self.measure(fit)}
        if fit.prediction.scores is not None and self.labels.min() < self.labels.max():
            found.setdefault(ROC_AUC, replace(self, metric=Metric(ROC_AUC)).measure(fit))
        return found

    def measure(self, fit: Fit) -> Measure:
        value, row = self.value(fit), one_row(self.metric.name, self.labels)
        deviations = _Jackknife(self, fit)
        if self.metric.scorer is None:
            return Measure(value, row, deviations=deviations)
        return Measure(value, self._one_row(fit, value), 1 / row, deviations)

    def value(self, fit: Fit, rows: Ints | None = None) -> float:
        labels, prediction = self.labels, fit.prediction
        if rows is not None:
            labels, prediction = labels[rows], prediction.take(rows)
        if self.metric.scorer is None:
            if self.metric.name == ROC_AUC:
                return roc_auc(labels, prediction)
            return score(self.metric.name, labels, prediction.codes, len(self.classes))
        features = labels  # a scorer that reads only the answers needs just a stand-in
        if self.metric.needs_model:
            whole = rows is None
            features = copied(self.features) if whole else _safe_indexing(self.features, rows)
        model = Replay(prediction, features, self.classes, fit.fitted)
        with warnings.catch_warnings(action="ignore"):  # such as precision without a positive
            return float(self.metric.scorer(model, features, self.classes[labels]))

    def of_a_guess(self, truth: Ints) -> float:
        """The score of always answering the commonest class; NaN if the scorer needs a model."""
        if self.metric.needs_model:
            return np.nan
        shares = np.bincount(truth, minlength=len(self.classes)) / len(truth)
        codes = np.full(len(self.labels), shares.argmax())
        return self.value(Fit(Prediction(codes, np.tile(shares, (len(codes), 1))), (), False))

    def _one_row(self, fit: Fit, value: float) -> float:
        """A scorer has units of its own, so try it: move a typical row to another class."""
        classes, sizes = np.unique(self.labels, return_counts=True)
        ends = classes[np.argsort(sizes, kind="stable")[[0, -1]]]
        moves = [abs(value) / len(self.labels), np.finfo(float).eps]
        for own, other in (ends, ends[::-1]):
            if len(rows := np.flatnonzero(self.labels == own)) > 1:
                skill = fit.prediction.probabilities(len(self.classes))[rows, own]
                labels = self.labels.copy()
                labels[rows[np.argsort(skill, kind="stable")[len(rows) // 2]]] = other
                moves.append(abs(replace(self, labels=labels).value(fit) - value))
        return float(np.nanmax(moves))


@dataclass(frozen=True, eq=False)
class _Jackknife:
    """Leave out each of some random blocks of units in turn. See `Measure.deviations`."""

    scoring: Scoring
    fit: Fit

    def __call__(self, n_blocks: int) -> Floats:
        unit_of_row = np.unique(self.scoring.units, return_inverse=True)[1]
        n_blocks = min(n_blocks, unit_of_row.max() + 1)
        blocks = rng_for("blocks").permutation(unit_of_row.max() + 1)[unit_of_row] % n_blocks
        values = np.array([self._without(blocks == block) for block in range(n_blocks)])
        if np.isnan(values).all():
            return np.zeros(n_blocks)
        return np.nan_to_num(values - np.nanmean(values)) * np.sqrt(1 - 1 / n_blocks)

    def _without(self, left_out: NDArray[np.bool_]) -> float:
        labels = self.scoring.labels
        if len(np.unique(labels[~left_out])) < len(np.unique(labels)):
            return np.nan  # a metric may mean something else, or nothing, with a class gone
        return self.scoring.value(self.fit, np.flatnonzero(~left_out))
