"""The base models' out-of-fold scores. No one model suits all data, so the blend weighs them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge

from labnoise.cleaning.find.rows import Folds
from labnoise.cleaning.find.smoothers import (
    MAX_ROWS_EXACT,
    Smoother,
    gaussian_predictions,
    gaussian_ridge,
    held_out,
    label_propagation,
    linear_ridge,
)
from labnoise.data.dataset.encoder import Embedding
from labnoise.data.dataset.neighbours import nearest
from labnoise.stats.arrays import Floats
from labnoise.stats.counts import confusion_counts
from labnoise.stats.seeding import rng_for

REFITS = 5  # folds, for the models that must be fitted afresh for each
NEIGHBOURS = 7
BROAD = {"sharpness": 2.0, "penalty": 3.0}
NARROW = {"sharpness": 4.0, "penalty": 0.5}
MAX_CLASSES_RELEARNT = 120
MAX_COLUMNS_LINEAR = 2_048
RELEARNING_ROUNDS = 4
# Turns scores into log odds when labels are corrected: a lead of 0.2 becomes odds of 7 to 1.
SHARPNESS = 10
UNSEEN_SWAP = 0.1  # added to each count of the noise matrix, so that none is 0
TREES_PER_FIT = 5
MAX_ROWS_PER_FIT = 10_000
# A tree stores a share of every class in every node.
MAX_CELLS_PER_FIT = 4_000_000
SMOOTHINGS = (0.1, 0.5)
RIDGE_PENALTY = 1.5
MAX_CLASSES_FOR_RIDGE = 200
EDGE_SHARES = (0, 0.25, 0.5)


@dataclass(frozen=True, eq=False)
class BaseScores:
    """Rows × classes for each model: `relearnt` from corrected labels, `plain` from the given."""

    relearnt: list[Floats]
    plain: list[Floats]


def fit_base_models(embedding: Embedding, folds: Folds) -> BaseScores:
    spaces = [embedding.points, embedding.ranked()] if embedding.n_numbers else [embedding.points]
    broad = [gaussian_ridge(space, folds, **BROAD) for space in spaces]
    plain = [held_out(smoother, folds) for smoother in broad]
    errors = [_squared_error(scores, folds) for scores in plain]
    best = np.argmin(errors)

    # The guides correct the labels that all smoothers then learn again.
    guides = [broad[best], label_propagation(nearest(spaces[best], NEIGHBOURS), folds)]
    del broad  # a smoother of many rows is large
    others = [gaussian_ridge(spaces[best], folds, **NARROW)]
    if (n_columns := embedding.points.shape[1]) <= MAX_COLUMNS_LINEAR:
        others.append(linear_ridge(embedding.points, folds, penalty=n_columns))
    plain += [held_out(smoother, folds) for smoother in (guides[1], *others)]
    corrected = []
    if folds.n_classes <= MAX_CLASSES_RELEARNT:
        corrected = _relearn(guides, guides + others, folds)
    del guides, others

    if embedding.n_topics < n_columns:  # topics alone have no thresholds for trees to find
        plain += _forest_scores(spaces[-1], folds.merged(REFITS))
    if embedding.terms is not None:
        plain += _naive_bayes(abs(embedding.terms), folds)
        if folds.n_classes <= MAX_CLASSES_FOR_RIDGE:
            plain.append(_ridge(embedding.terms, folds.merged(REFITS)))
    return BaseScores(relearnt=corrected, plain=plain)


def with_best_view(embedding: Embedding, folds: Folds) -> Embedding:
    """Photographs are told apart by their looks, and drawings rather by their edges."""
    if not embedding.n_edges:
        return embedding
    labelled = np.flatnonzero(folds.codes >= 0)
    rows = labelled[:: len(labelled) // (MAX_ROWS_EXACT + 1) + 1]
    sample, some = embedding.take(rows), folds.take(rows)

    def error(share: float) -> float:
        smoother = gaussian_ridge(sample.weighing_edges(share).points, some, **BROAD)
        return _squared_error(held_out(smoother, some), some)

    return embedding.weighing_edges(min(EDGE_SHARES, key=error))


def _squared_error(scores: Floats, folds: Folds) -> float:
    return float(folds.weights @ ((scores - folds.targets) ** 2).sum(axis=1))


def _relearn(
    guides: Sequence[Smoother], learners: Sequence[Smoother], folds: Folds
) -> list[Floats]:
    """Held-out scores of each learner, fitted to the labels as the guides correct them.

    The correcting starts afresh for each fold, without that fold. Otherwise a wrong label would
    sway its neighbours' corrected labels, and they would then make it look right.
    """
    by_model = [np.zeros_like(folds.targets) for _ in learners]
    for fold, rows in enumerate(folds.held):
        targets = _correct_labels(guides, folds, fold)
        for result, learner in zip(by_model, learners, strict=True):
            result[rows] = learner(fold, targets)[rows]
    return by_model


def _correct_labels(guides: Sequence[Smoother], folds: Folds, fold: int) -> Floats:
    weights = folds.weights_without(folds.held[fold])
    train = np.flatnonzero(weights)
    given = folds.codes[train]
    class_sizes = weights @ folds.targets
    targets = folds.targets
    for _ in range(RELEARNING_ROUNDS):
        scores = np.mean([guide(fold, targets)[train] for guide in guides], axis=0)
        noise = confusion_counts(scores.argmax(axis=1), given, folds.n_classes) + UNSEEN_SWAP
        noise /= noise.sum(axis=1, keepdims=True)
        probabilities = softmax(SHARPNESS * scores + np.log(noise).T[given], axis=1)
        # Classes keep their sizes, or a large one would swallow its neighbour round by round.
        probabilities *= class_sizes / np.maximum(weights[train] @ probabilities, 1e-3)
        targets = np.zeros_like(folds.targets)
        targets[train] = probabilities
    return targets


def _forest_scores(points: Floats, folds: Folds) -> list[Floats]:
    """Held-out scores of a random forest, and of a kernel on the columns that it found useful.

    Each fit leaves out two folds, so that every tree serves twice as many rows.
    """
    n_folds = len(folds.held)
    max_rows = min(MAX_ROWS_PER_FIT, MAX_CELLS_PER_FIT // folds.n_classes)
    votes, focused = np.zeros_like(folds.targets), np.zeros_like(folds.targets)
    fits = np.zeros((len(points), 1), np.float32)
    usefulness = np.zeros((n_folds, points.shape[1]), np.float32)
    for left_out in combinations(range(n_folds), 2 if n_folds > 3 else 1):
        held = np.concatenate([folds.held[fold] for fold in left_out])
        weights = folds.weights_without(held)
        rng = rng_for("forest", left_out)
        rows = rng.permutation(np.flatnonzero(weights))[:max_rows]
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


def _naive_bayes(terms: sparse.csr_array, folds: Folds) -> list[Floats]:
    """Held-out scores for each of the `SMOOTHINGS`."""
    by_model = [np.zeros_like(folds.targets) for _ in SMOOTHINGS]
    taught = sparse.csr_array(folds.targets * folds.weights[:, None])
    everyone = (terms.T @ taught).toarray()
    for rows in folds.held:
        held = terms[rows]
        counts = np.maximum(everyone - (held.T @ taught[rows]).toarray(), 0)
        # As if classes were of one size, or smoothing would drown the small ones.
        sizes = counts.sum(axis=0) + 1
        counts *= sizes.mean() / sizes
        for result, smoothing in zip(by_model, SMOOTHINGS, strict=True):
            result[rows] = held @ np.log1p(counts / smoothing)
    return by_model


def _ridge(terms: sparse.csr_array, folds: Folds) -> Floats:
    result = np.zeros_like(folds.targets)
    for rows in folds.held:
        weights = folds.weights_without(rows)
        if len(taught := np.flatnonzero(weights)):
            model = Ridge(RIDGE_PENALTY, solver="sparse_cg", tol=1e-2)
            model.fit(terms[taught], folds.targets[taught], weights[taught])
            result[rows] = model.predict(terms[rows])
    return result
