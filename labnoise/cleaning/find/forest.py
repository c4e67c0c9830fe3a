"""A random forest, and a kernel on the columns that the forest found useful."""

from itertools import combinations

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from labnoise.cleaning.find.folds import Folds
from labnoise.cleaning.find.smoothers import gaussian_predictions
from labnoise.stats.arrays import Floats
from labnoise.stats.seeding import rng_for

TREES_PER_FIT = 5
MAX_ROWS_PER_FIT = 10_000
# A tree stores a share of every class in every node.
MAX_CELLS_PER_FIT = 4_000_000


def forest_views(points: Floats, folds: Folds) -> list[Floats]:
    """Held-out scores that cope with thresholds and with columns that mean nothing.

    Each fit leaves out two folds, so that every tree serves twice as many rows.
    """
    n_folds = len(folds.held)
    most_rows = min(MAX_ROWS_PER_FIT, MAX_CELLS_PER_FIT // folds.n_classes)
    votes, focused = np.zeros_like(folds.targets), np.zeros_like(folds.targets)
    fits = np.zeros((len(points), 1), np.float32)
    usefulness = np.zeros((n_folds, points.shape[1]), np.float32)
    for left_out in combinations(range(n_folds), 2 if n_folds > 3 else 1):
        held = np.concatenate([folds.held[fold] for fold in left_out])
        weights = folds.weights_without(held)
        rng = rng_for("forest", left_out)
        rows = rng.permutation(np.flatnonzero(weights))[:most_rows]
        if not len(rows):
            continue
        forest = RandomForestClassifier(
            TREES_PER_FIT, min_samples_leaf=3, bootstrap=False, random_state=rng.integers(2**31)
        ).fit(points[rows], folds.codes[rows], weights[rows])
        votes[np.ix_(held, forest.classes_)] += forest.predict_proba(points[held])
        fits[held] += 1
        usefulness[list(left_out)] += forest.feature_importances_
    for useful, rows in zip(usefulness, folds.held, strict=True):
        weights = folds.weights_without(rows)
        focused[rows] = gaussian_predictions(points * useful, folds.targets, weights, rows)
    return [votes / np.maximum(fits, 1), focused]
