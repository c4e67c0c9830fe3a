"""Find rows that are copies or near copies, which must not vouch for each other's labels."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from labnoise.cleaning.finder.canonical import Hashes
from labnoise.cleaning.finder.neighbours import nearest
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.counts import sparse_counts

MOST_NEAR_COPIES = 24
# Near copies lie within this share of the distance to the next row, and so near that evenly
# scattered rows would do so only with this chance.
GAP_RATIO = 0.6
CHANCE = 1e-3
MOST_DIMENSIONS_ASSUMED = 5
BUNCHES_AS_A_RULE = 0.2
# A tight bunch that holds this much of a class is what the class looks like.
SHARE_OF_A_CLASS = 0.25
LEAST_EXPECTED_REPEATS = 0.05


def copy_sets(points: Floats, hashes: Hashes, coincidences: Bools, codes: Ints) -> Ints:
    """Each row's set of copies, numbered from 0. Most rows are alone in theirs.

    Args:
        hashes: Equal for rows with equal content.
        coincidences: Rows that repeat only because the columns have few values.
    """
    _, first, distinct = np.unique(hashes, return_index=True, return_inverse=True)
    sets = _near_copies(points[first])[distinct]
    sets = np.where(_is_a_class(sets, codes), sets.max() + 1 + distinct, sets)
    alone = coincidences | _is_a_class(sets, codes)
    return np.unique(np.where(alone, -1 - np.arange(len(sets)), sets), return_inverse=True)[1]


def repeats_by_chance(table: pd.DataFrame, hashes: Hashes) -> Bools:
    """Rows that would repeat about as often if each column were drawn on its own."""
    _, distinct, repeats = np.unique(hashes, return_inverse=True, return_counts=True)
    expected = len(table) / repeats[distinct]
    for _, column in table.items():
        if not ((expected >= LEAST_EXPECTED_REPEATS) & (repeats[distinct] > 1)).any():
            break
        values = pd.factorize(column, use_na_sentinel=False)[0]
        expected *= np.bincount(values)[values] / len(table)
    return (expected >= LEAST_EXPECTED_REPEATS) & (repeats[distinct] > 1)


def joined_sets(sets: Ints, others: Ints) -> Ints:
    """The smallest sets that split none of either kind."""
    size = sets.max() + others.max() + 2
    links = sparse_counts(sets, sets.max() + 1 + others, (size, size))
    return connected_components(links, directed=False)[1][sets]


def _near_copies(points: Floats) -> Ints:
    n_rows = len(points)
    if n_rows < 4 or not points.shape[1]:
        return np.arange(n_rows)
    near = nearest(points, min(MOST_NEAR_COPIES + 1, n_rows // 2), searches=1)
    inner, outer = near.distances[:, :-1], near.distances[:, 1:]
    # Among evenly scattered rows, the nearest j all lie within ratio r with chance r ** (j * d).
    powers = np.arange(1, near.rows.shape[1]) * min(points.shape[1], MOST_DIMENSIONS_ASSUMED)
    ratios = np.minimum(CHANCE ** (1 / powers), GAP_RATIO).astype(np.float32)
    gap_after = (inner < ratios * outer) & (inner < GAP_RATIO * np.median(outer[:, -1]))
    if points.shape[1] < MOST_DIMENSIONS_ASSUMED:
        gap_after &= inner > 0  # rows that share an age or a rating, and differ in a category
    linked = np.logical_or.accumulate(gap_after[:, ::-1], axis=1)[:, ::-1]
    # Where bunches are the rule, rows as close as theirs are copies too, clear gap or not.
    bunched = linked[linked[:, :2].sum(axis=1) == 2].sum(axis=1)
    if len(bunched) > BUNCHES_AS_A_RULE * n_rows:
        usual = int(np.median(bunched))
        linked[:, :usual] |= inner[:, :usual] <= inner[linked].max()
    rows, ranks = np.nonzero(linked)
    links = sparse_counts(rows, near.rows[rows, ranks], (n_rows, n_rows))
    return connected_components(sparse.csr_array(links * links.T), directed=False)[1]


def _is_a_class(sets: Ints, codes: Ints) -> Bools:
    labelled = codes >= 0
    counts = sparse_counts(sets[labelled], codes[labelled], (sets.max() + 1, codes.max() + 1))
    cells = counts.tocoo()
    large = cells.data > SHARE_OF_A_CLASS * counts.sum(axis=0)[cells.col]
    leading = 2 * cells.data >= counts.sum(axis=1)[cells.row]
    return np.isin(sets, cells.row[large & leading & (cells.data > 1)])
