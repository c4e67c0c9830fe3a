"""Near copies among rows of numbers: small sets of rows that stand apart, and not by chance.

Two tests must both pass, since each has a blind spot. A gap around a set means nothing where
coarse columns leave gaps everywhere. Close agreement in every column means nothing where the rows
lie in clusters, or along a curve.
"""

import numpy as np
from scipy.special import gammainc

from labnoise.data.dataset.copies.by_chance import discoveries, expected_as_near
from labnoise.data.dataset.neighbours import Neighbours, nearest
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import sparse_counts

# Near copies lie within this share of the distance to the next row.
MAX_GAP_RATIO = 0.6
# The rows beyond a set show how wide a gap is usual there.
MIN_ROWS_BEYOND = 8
MIN_SHARE_WITH_COPIES = 0.25


def near_pairs(points: Floats, max_size: int) -> tuple[Ints, Ints]:
    """Pairs of rows that each count the other as a near copy, in sets of up to `max_size`."""
    n_rows = len(points)
    if n_rows < 2 * MIN_ROWS_BEYOND or not np.ptp(points, axis=0).any():
        return np.arange(0), np.arange(0)
    near = nearest(points, max_size - 1 + MIN_ROWS_BEYOND, searches=2)
    n_copies = _count_near_copies(points, near)
    if np.mean(n_copies > 0) > MIN_SHARE_WITH_COPIES:
        # Near copies are common here, so any rows as close as theirs count too, even without a gap.
        copied = np.flatnonzero(n_copies)
        reach = np.quantile(near.distances[copied, n_copies[copied] - 1], 0.99)
        usual = near.distances[:, : int(np.median(n_copies[copied]))]
        n_copies = np.maximum(n_copies, (usual <= reach).sum(axis=1))
    rows, ranks = np.nonzero(np.arange(max_size) < n_copies[:, None])
    links = sparse_counts(rows, near.rows[rows, ranks], (n_rows, n_rows))
    return (links * links.T).nonzero()


def _count_near_copies(points: Floats, near: Neighbours) -> Ints:
    """How many of each row's nearest rows are its near copies."""
    n_copies = np.zeros(len(points), np.int64)
    rows, sizes, by_gap = _gaps(near.distances, points.shape[1])
    if not len(rows):
        return n_copies
    gap, ranks = np.nonzero(np.arange(sizes.max()) < sizes[:, None])
    expected = expected_as_near(points, rows[gap], near.rows[rows[gap], ranks], gap)
    # Each size is a test of its own: a Bonferroni correction, with weights 1 / (size * (size + 1)).
    p_values = np.maximum(by_gap, gammainc(sizes, expected)) * sizes * (sizes + 1)
    real = discoveries(p_values, len(points))
    np.maximum.at(n_copies, rows[real], sizes[real])
    return n_copies


def _gaps(distances: Floats, n_columns: int) -> tuple[Ints, Ints, Floats]:
    """Each wide gap's row, the neighbours within it, and the chance of so wide a gap.

    Among rows scattered in d dimensions, j * log(distance[j + 1] / distance[j]) is exponential with
    mean 1 / d (Levina and Bickel). The steps beyond a gap give d there, so it need not be assumed.
    """
    n_sizes = distances.shape[1] - MIN_ROWS_BEYOND
    outer = np.minimum(distances[:, 1 : n_sizes + 1], np.median(distances[:, -1]))
    wide = distances[:, :n_sizes] < MAX_GAP_RATIO * outer
    with_gap = np.flatnonzero(wide.any(axis=1))
    rows, ranks = np.nonzero(wide[with_gap])
    logs = np.log(distances[with_gap].astype(float) + 1e-12)
    steps = np.diff(logs, axis=1) * np.arange(1, distances.shape[1])
    n_beyond = steps.shape[1] - 1 - ranks
    beyond = np.cumsum(steps[:, ::-1], axis=1)[rows, n_beyond - 1]
    beyond = np.maximum(beyond, n_beyond / n_columns)  # ties must not push d above n_columns
    return with_gap[rows], ranks + 1, (1 + steps[rows, ranks] / beyond) ** -n_beyond
