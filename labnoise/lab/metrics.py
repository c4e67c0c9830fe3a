"""The built-in metrics. Three come from counts per class, so that resampling is quick."""

import numpy as np
from scipy.stats import rankdata

from labnoise.models.predictions import Prediction
from labnoise.stats.arrays import Floats, Ints

COUNT_METRICS = ("accuracy", "balanced_accuracy", "macro_f1")
ROC_AUC = "roc_auc"
MIN_ROWS_COUNTED = 10


def from_counts(metric: str, rows: Floats, missed: Floats, mistaken_for: Floats) -> Floats:
    """Classes run along the first axis of each count.

    Args:
        rows: The test rows of each class. Means are over the classes that have any.
        missed: Those that were predicted as another class.
        mistaken_for: Rows of other classes that were predicted as this one.
    """
    right = rows - missed
    if metric == "accuracy":
        return right.sum(axis=0) / rows.sum(axis=0)
    out_of = rows if metric == "balanced_accuracy" else (rows + right + mistaken_for) / 2
    per_class = np.divide(right, out_of, out=np.zeros(right.shape), where=rows > 0)
    return per_class.sum(axis=0) / (rows > 0).sum(axis=0)


def score(metric: str, labels: Ints, predictions: Ints, n_classes: int) -> float:
    wrong = labels != predictions
    counts = (
        np.bincount(codes, minlength=n_classes).astype(float)
        for codes in (labels, labels[wrong], predictions[wrong])
    )
    return float(from_counts(metric, *counts))


def roc_auc(labels: Ints, prediction: Prediction) -> float:
    """Each class against the rest, as a mean over the classes of the test rows.

    A model without scores is ranked by its predictions. With one class there is nothing to rank.
    """
    classes, sizes = np.unique(labels, return_counts=True)
    if len(classes) < 2:
        return np.nan
    if prediction.scores is None:
        scores = prediction.codes[:, None] == classes
    else:
        scores = prediction.scores[:, classes]
    if len(classes) == 2 == (2 if prediction.scores is None else prediction.scores.shape[1]):
        classes, sizes, scores = classes[1:], sizes[1:], scores[:, 1:]  # the two are equal
    rank_sums = (rankdata(scores, axis=0) * (labels[:, None] == classes)).sum(axis=0)
    return float(np.mean((rank_sums - sizes * (sizes + 1) / 2) / (sizes * (len(labels) - sizes))))


def one_row(metric: str, labels: Ints) -> float:
    """About the most that one test row can move the metric.

    A class of very few rows counts as a larger one, or the gate would tolerate any change.
    """
    if metric == "accuracy":
        return 1 / len(labels)
    sizes = np.unique(labels, return_counts=True)[1]
    return float(1 / min(len(labels), len(sizes) * max(sizes.min(), MIN_ROWS_COUNTED)))
