"""Models whose scores are linear in the labels, so that leaving a fold out costs almost nothing.

A smoother is called with a fold's number and rows × classes targets. It returns scores for every
row, none of which depends on the targets of that fold.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse

from labnoise.cleaning.find.rows import Folds
from labnoise.data.dataset.neighbours import Neighbours, squared_distances
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.seeding import rng_for

Smoother = Callable[[int, Floats], Floats]

MAX_ROWS_EXACT = 3_000
LANDMARKS = 1_000
# A row without a label gets this weight in place of none, which keeps the kernel invertible.
MIN_WEIGHT = 1e-6
PROPAGATION_STEPS = 12
PROPAGATION_DECAY = 0.95
ONE_SIDED_LINK = 0.05


def held_out(smoother: Smoother, folds: Folds) -> Floats:
    """Rows × classes: each row's scores from the fit that left its fold out."""
    scores = np.zeros_like(folds.targets)
    for fold, rows in enumerate(folds.held):
        scores[rows] = smoother(fold, folds.targets)[rows]
    return scores


def gaussian_ridge(points: Floats, folds: Folds, sharpness: float, penalty: float) -> Smoother:
    """Kernel ridge regression. The RBF kernel of two typical rows is exp(-sharpness)."""
    points = _stretched(points, sharpness)
    if len(points) <= MAX_ROWS_EXACT:
        return _kernel_ridge(_rbf_kernel(points, points), folds, penalty)
    # Nyström: describe each row by its similarity to a few landmark rows.
    landmarks = points[rng_for("landmarks").choice(len(points), LANDMARKS, replace=False)]
    among = _rbf_kernel(landmarks, landmarks).astype(float) + 1e-3 * np.eye(LANDMARKS)
    root = linalg.cholesky(among, lower=True).astype(np.float32)
    features = linalg.solve_triangular(
        root, _rbf_kernel(points, landmarks).T, lower=True, overwrite_b=True, check_finite=False
    )
    return linear_ridge(features.T, folds, penalty)


def gaussian_predictions(points: Floats, targets: Floats, weights: Floats, rows: Ints) -> Floats:
    """Kernel ridge scores for `rows` alone, from one fit to a sample of the rows with weight."""
    points = _stretched(points, sharpness=2)
    taught = rng_for("sample").permutation(np.flatnonzero(weights))[:MAX_ROWS_EXACT]
    kernel = _rbf_kernel(points[taught], points[taught]) + 1
    kernel[np.diag_indices_from(kernel)] += 1 / weights[taught]
    factor = linalg.cho_factor(kernel.T, overwrite_a=True, check_finite=False)
    slopes = linalg.cho_solve(factor, targets[taught], check_finite=False)
    return _rbf_kernel(points[rows], points[taught]) @ slopes + slopes.sum(axis=0)


def _stretched(points: Floats, sharpness: float) -> Floats:
    points = points - points.mean(axis=0)
    mean_square = 2 * float(points.var(axis=0).sum())
    return points * np.float32(np.sqrt(sharpness / (mean_square or 1)))


def _rbf_kernel(points: Floats, others: Floats) -> Floats:
    # The cap keeps products out of the subnormal range, where arithmetic is very slow.
    squares = squared_distances(points, others)
    np.minimum(squares, 20, out=squares)
    return np.exp(np.negative(squares, out=squares), out=squares)


def _kernel_ridge(kernel: Floats, folds: Folds, penalty: float) -> Smoother:
    """One inverse serves all folds. Rows outside the fold get about their leave-one-out score."""
    kernel += 1  # an intercept
    kernel[np.diag_indices_from(kernel)] += penalty / np.maximum(folds.weights, MIN_WEIGHT)
    inverse = _symmetric_inverse(kernel)
    diagonal = np.diag(inverse)[:, None]
    undo = [np.linalg.inv(inverse[np.ix_(rows, rows)]) for rows in folds.held]
    given = inverse @ folds.targets

    def smooth(fold: int, targets: Floats) -> Floats:
        rows = folds.held[fold]
        residuals = given if targets is folds.targets else inverse @ targets
        misses = undo[fold] @ residuals[rows]
        scores = targets - (residuals - inverse[rows].T @ misses) / diagonal
        scores[rows] = targets[rows] - misses
        return scores

    return smooth


def _symmetric_inverse(matrix: Floats) -> Floats:
    """Invert a positive definite matrix, with half the work of a general inverse."""
    factor = linalg.cholesky(matrix, check_finite=False)
    inverse = linalg.get_lapack_funcs("potri", (factor,))(factor, overwrite_c=True)[0]
    inverse += np.triu(inverse, 1).T  # LAPACK fills in only the upper triangle
    return np.ascontiguousarray(inverse)


def linear_ridge(features: Floats, folds: Folds, penalty: float) -> Smoother:
    """Ridge regression, from sums of products that each fold contributes once."""
    features = np.hstack([features, np.ones((len(features), 1), np.float32)])
    products = []
    for rows in folds.held:
        part = features[rows] * np.sqrt(folds.weights[rows, None], dtype=np.float32)
        products.append(part.T @ part)
    total = sum(products, start=penalty * np.eye(features.shape[1]))
    solvers = [linalg.lu_factor(total - own, check_finite=False) for own in products]

    def smooth(fold: int, targets: Floats) -> Floats:
        weighted = targets * folds.weights_without(folds.held[fold])[:, None]
        slopes = linalg.lu_solve(solvers[fold], (weighted.T @ features).T, check_finite=False)
        return features @ slopes.astype(np.float32)

    return smooth


def label_propagation(neighbours: Neighbours, folds: Folds) -> Smoother:
    """Spread labels a few steps between neighbours. Only mutual neighbours are linked strongly."""
    n_rows, k = neighbours.rows.shape
    links = sparse.csr_array(
        (np.ones(n_rows * k, np.float32), neighbours.rows.ravel(), np.arange(n_rows + 1) * k),
        shape=(n_rows, n_rows),
    )
    links = links * links.T + ONE_SIDED_LINK * (links + links.T)
    scale = np.sqrt(PROPAGATION_DECAY / links.sum(axis=1))
    step = (links * scale[:, None] * scale).tocsr().astype(np.float32)

    def smooth(fold: int, targets: Floats) -> Floats:
        spreading = targets * folds.weights_without(folds.held[fold])[:, None]
        reached = np.full_like(spreading, 1e-6)
        for _ in range(PROPAGATION_STEPS):
            spreading = step @ spreading
            reached += spreading
        return reached / reached.sum(axis=1, keepdims=True)

    return smooth
