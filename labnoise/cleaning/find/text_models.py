"""Text as counts of words and of pieces of words, and the models that suit such counts."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from labnoise.cleaning.find.folds import Folds
from labnoise.stats.arrays import Floats

SMOOTHINGS = (0.1, 0.5)
RIDGE_PENALTY = 1.5
MAX_CLASSES_FOR_RIDGE = 200


def term_views(terms: sparse.csr_array, folds: Folds, merged: Folds) -> list[Floats]:
    """Held-out scores of naive Bayes, and of ridge regression on the `merged` folds."""
    views = _naive_bayes(abs(terms), folds)
    if folds.n_classes <= MAX_CLASSES_FOR_RIDGE:
        views.append(_ridge(terms, merged))
    return views


def _naive_bayes(terms: sparse.csr_array, folds: Folds) -> list[Floats]:
    views = [np.zeros_like(folds.targets) for _ in SMOOTHINGS]
    taught = sparse.csr_array(folds.targets * folds.weights[:, None])
    everyone = (terms.T @ taught).toarray()
    for rows in folds.held:
        held = terms[rows]
        counts = np.maximum(everyone - (held.T @ taught[rows]).toarray(), 0)
        # As if classes were of one size, or smoothing would drown the small ones.
        sizes = counts.sum(axis=0) + 1
        counts *= sizes.mean() / sizes
        for view, smoothing in zip(views, SMOOTHINGS, strict=True):
            view[rows] = held @ np.log1p(counts / smoothing)
    return views


def _ridge(terms: sparse.csr_array, folds: Folds) -> Floats:
    view = np.zeros_like(folds.targets)
    for rows in folds.held:
        weights = folds.weights_without(rows)
        if len(taught := np.flatnonzero(weights)):
            model = Ridge(RIDGE_PENALTY, solver="sparse_cg", tol=1e-2)
            model.fit(terms[taught], folds.targets[taught], weights[taught])
            view[rows] = model.predict(terms[rows])
    return view
