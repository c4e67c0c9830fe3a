"""Find rows that are copies or near copies, which must not vouch for each other's labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from labnoise.cleaning.find import near_numbers, near_words
from labnoise.cleaning.find.canonical import Hashes
from labnoise.cleaning.find.chance import repeats_by_chance
from labnoise.cleaning.find.content import scaled
from labnoise.data.dataset.column_kinds import Column
from labnoise.stats.arrays import Bools, Ints
from labnoise.stats.counts import sparse_counts

# More distinct rows than this are a cluster, or texts from one template.
MAX_NEAR_COPIES = 25
# So are more than a few, if they are this much of all rows.
MAX_SHARE_OF_ROWS = 0.05
A_FEW = 10
# A tight bunch that holds this much of a class is what the class looks like.
SHARE_OF_A_CLASS = 0.25
# A sparse matrix that is wider and emptier than this holds words, not measurements.
MAX_COLUMNS_AS_NUMBERS = 200
MIN_DENSITY_AS_NUMBERS = 0.1


def copy_sets(
    features: Any, columns: tuple[Column, ...], hashes: Hashes, codes: Ints, order: Ints
) -> Ints:
    """The set of copies of each row in `order`, numbered from 0. Most rows are alone in theirs.

    Args:
        features: A sparse matrix, or a typed frame that `columns` describes.
        hashes: Equal for rows with equal content. Like `codes`, they are in input order.
    """
    if sparse.issparse(features) and _holds_numbers(features):
        features = pd.DataFrame(features.toarray() * 1.0).rename(columns=str)
        columns = tuple(Column(name, "numeric") for name in features)
    _, first, distinct = np.unique(hashes[order], return_index=True, return_inverse=True)
    sets = _near_copies(features, columns, order[first])
    has_near_copies = (np.bincount(sets)[sets] > 1)[distinct]
    sets, codes = sets[distinct], codes[order]
    is_class = _is_a_class(sets, codes)
    sets = np.where(is_class, sets.max() + 1 + distinct, sets)
    alone = _coincidences(features, columns, hashes)[order] & (is_class | ~has_near_copies)
    alone |= _is_a_class(sets, codes)
    return np.unique(np.where(alone, -1 - np.arange(len(sets)), sets), return_inverse=True)[1]


def joined_sets(sets: Ints, others: Ints) -> Ints:
    """The smallest sets that split none of either kind."""
    size = sets.max() + others.max() + 2
    links = sparse_counts(sets, sets.max() + 1 + others, (size, size))
    return connected_components(links, directed=False)[1][sets]


def _holds_numbers(matrix: sparse.csr_array) -> bool:
    n_rows, n_columns = matrix.shape
    dense = matrix.nnz >= MIN_DENSITY_AS_NUMBERS * n_rows * n_columns
    return dense or n_columns <= MAX_COLUMNS_AS_NUMBERS


def _near_copies(features: Any, columns: tuple[Column, ...], rows: Ints) -> Ints:
    """A set number for each of the distinct `rows`."""
    sets: Ints = np.arange(len(rows))
    max_size = min(MAX_NEAR_COPIES, max(A_FEW, int(MAX_SHARE_OF_ROWS * len(rows))))
    for ones, others in _near_pairs(features, columns, rows, max_size):
        if len(ones):
            links = sparse_counts(ones, others, (len(rows), len(rows)))
            found = connected_components(links, directed=False)[1]
            too_many = np.bincount(found)[found] > max_size
            sets = joined_sets(sets, np.where(too_many, len(rows) + np.arange(len(rows)), found))
    return sets


def _near_pairs(
    features: Any, columns: tuple[Column, ...], rows: Ints, max_size: int
) -> Iterator[tuple[Ints, Ints]]:
    """By numbers and by words. Nearness has no meaning in categories."""
    if sparse.issparse(features):
        yield near_words.near_pairs(features[rows].astype(bool), max_size)
    if numbers := [column.name for column in columns if column.use == "numeric"]:
        yield near_numbers.near_pairs(scaled(features[numbers], rows), max_size)
    if texts := [features[column.name].iloc[rows] for column in columns if column.use == "text"]:
        yield near_words.near_pairs(near_words.word_sets(texts), max_size)


def _coincidences(features: Any, columns: tuple[Column, ...], hashes: Hashes) -> Bools:
    if sparse.issparse(features) or any(column.use == "text" for column in columns):
        return np.zeros(len(hashes), bool)
    return repeats_by_chance(features, hashes)


def _is_a_class(sets: Ints, codes: Ints) -> Bools:
    labelled = (codes >= 0) & (np.bincount(sets)[sets] > 1)
    if not labelled.any():
        return labelled
    counts = sparse_counts(sets[labelled], codes[labelled], (sets.max() + 1, codes.max() + 1))
    cells = counts.tocoo()
    large = cells.data > SHARE_OF_A_CLASS * np.bincount(codes[codes >= 0])[cells.col]
    leading = 2 * cells.data >= counts.sum(axis=1)[cells.row]
    return np.isin(sets, cells.row[large & leading & (cells.data > 1)])
