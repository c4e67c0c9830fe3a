"""Find copies and near copies, which must not fall on both sides of a split or of a fold.

Each function gives every row a number, which is shared by the rows of one set of copies.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from labnoise.data.dataset.canonical import (
    CanonicalForm,
    Hashes,
    canonical_form,
    with_typed_features,
)
from labnoise.data.dataset.column_kinds import Column
from labnoise.data.dataset.copies import near_numbers, near_words
from labnoise.data.dataset.copies.by_chance import (
    equal_pairs,
    rows_repeat_by_chance,
    table_repeats_by_chance,
)
from labnoise.data.dataset.copies.comparable import comparable
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.encoder import directions, scaled
from labnoise.data.dataset.pretrained import Pretrained
from labnoise.data.tables.cells import rows_as_array
from labnoise.stats.arrays import Bools, Ints
from labnoise.stats.counts import sparse_counts
from labnoise.stats.seeding import rng_for

# A set with more distinct rows than this is a cluster, or texts from one template: not copies.
MAX_NEAR_COPIES = 25
# In small data the limit falls to this share of the rows, but never below `A_FEW`.
MAX_SHARE_OF_ROWS = 0.05
A_FEW = 10
# A set that holds more than this share of a class is the class itself: not copies.
SHARE_OF_A_CLASS = 0.25
# A sparse matrix that is wider and emptier than this holds words, not measurements.
MAX_COLUMNS_AS_NUMBERS = 200
MIN_DENSITY_AS_NUMBERS = 0.1


def exact_copies(features: Any) -> Ints:
    """Identical rows of any features, numbered in order, unless the table repeats by chance.

    The lab splits by these numbers, so changing them would move users' stored baselines.
    """
    table = _cells(features)
    rows, by_column = np.zeros(len(table), np.int64), []
    for _, column in table.items():
        typed = column.astype(str) if column.dtype == object else column
        values, distinct = pd.factorize(typed, use_na_sentinel=False)
        by_column.append(equal_pairs(values))
        rows, seen = pd.factorize(rows * len(distinct) + values)
        if len(seen) == len(table):
            return rows
    return np.arange(len(rows)) if table_repeats_by_chance(rows, by_column) else rows


def copies_in(dataset: Dataset) -> Ints:
    """`copy_sets` for any features, in input order. Rows that cannot be compared are alone."""
    sets = np.arange(dataset.n_rows)
    if (usable := comparable(dataset)) is not None:
        typed, _ = with_typed_features(usable)
        if typed.features.shape[1]:
            form = canonical_form(typed)
            sets[form.order] = copy_sets(form, dataset.labels.codes, dataset.pretrained)
    return sets


def copy_sets(form: CanonicalForm, codes: Ints, pretrained: Pretrained | None = None) -> Ints:
    """Copies and near copies, for the rows in `form.order`. Most rows are alone in their set.

    The labels, `codes`, are in input order. They only serve to tell a class from a set of copies.
    """
    features, columns, hashes, order = form.features, form.columns, form.hashes, form.order
    if sparse.issparse(features) and _holds_numbers(features):
        features = pd.DataFrame(features.toarray() * 1.0).rename(columns=str)
        columns = tuple(Column(name, "numeric") for name in features.columns)
    _, first, distinct = np.unique(hashes[order], return_index=True, return_inverse=True)
    sets = _near_copies(features, columns, order[first], pretrained)
    has_near_copies = (np.bincount(sets)[sets] > 1)[distinct]
    sets, codes = sets[distinct], codes[order]
    is_class = _is_a_class(sets, codes)
    # Such a set falls apart into its identical rows, which may still be copies of each other.
    sets = np.where(is_class, sets.max() + 1 + distinct, sets)
    alone = _coincidences(features, columns, hashes)[order] & (is_class | ~has_near_copies)
    alone |= _is_a_class(sets, codes)
    return np.unique(np.where(alone, -1 - np.arange(len(sets)), sets), return_inverse=True)[1]


def joined_sets(sets: Ints, others: Ints) -> Ints:
    """Merge two numberings: rows that share a number in either one end up in the same set."""
    size = sets.max() + others.max() + 2
    links = sparse_counts(sets, sets.max() + 1 + others, (size, size))
    return connected_components(links, directed=False)[1][sets]


def _cells(features: Any) -> pd.DataFrame:
    if isinstance(features, pd.DataFrame | pd.Series):
        return pd.DataFrame(features)
    if not sparse.issparse(features):
        return pd.DataFrame(rows_as_array(features).reshape(len(features), -1))
    if features.shape[1] <= MAX_COLUMNS_AS_NUMBERS:
        return pd.DataFrame(features.toarray())
    # A random projection tells different rows apart, in time linear in the entries.
    return pd.DataFrame(features @ rng_for("copies").random(features.shape[1]))


def _holds_numbers(matrix: sparse.csr_array) -> bool:
    n_rows, n_columns = matrix.shape
    dense = matrix.nnz >= MIN_DENSITY_AS_NUMBERS * n_rows * n_columns
    return dense or n_columns <= MAX_COLUMNS_AS_NUMBERS


def _near_copies(
    features: Any, columns: tuple[Column, ...], rows: Ints, pretrained: Pretrained | None
) -> Ints:
    """A set number for each of the distinct `rows`."""
    sets: Ints = np.arange(len(rows))
    max_size = min(MAX_NEAR_COPIES, max(A_FEW, int(MAX_SHARE_OF_ROWS * len(rows))))
    for ones, others in _near_pairs(features, columns, rows, max_size, pretrained):
        if len(ones):
            links = sparse_counts(ones, others, (len(rows), len(rows)))
            found = connected_components(links, directed=False)[1]
            too_many = np.bincount(found)[found] > max_size
            sets = joined_sets(sets, np.where(too_many, len(rows) + np.arange(len(rows)), found))
    return sets


def _near_pairs(
    features: Any,
    columns: tuple[Column, ...],
    rows: Ints,
    max_size: int,
    pretrained: Pretrained | None,
) -> Iterator[tuple[Ints, Ints]]:
    """By numbers, by words and by images. Nearness has no meaning in categories."""
    if pretrained is not None and pretrained.edges is not None:
        yield near_numbers.near_pairs(directions(pretrained.edges[rows]), max_size)
    if sparse.issparse(features):
        yield near_words.near_pairs(features[rows].astype(bool), max_size)
    if numbers := [column.name for column in columns if column.use == "numeric"]:
        yield near_numbers.near_pairs(scaled(features[numbers], rows), max_size)
    if texts := [features[column.name].iloc[rows] for column in columns if column.use == "text"]:
        yield near_words.near_pairs(near_words.word_sets(texts), max_size)


def _coincidences(features: Any, columns: tuple[Column, ...], hashes: Hashes) -> Bools:
    """Rows that are identical by chance. Texts and images never are."""
    if sparse.issparse(features) or any(column.use in ("text", "image") for column in columns):
        return np.zeros(len(hashes), bool)
    return rows_repeat_by_chance(features, hashes)


def _is_a_class(sets: Ints, codes: Ints) -> Bools:
    """Rows whose set holds a large share of one class, and is mostly of that class."""
    labelled = (codes >= 0) & (np.bincount(sets)[sets] > 1)
    if not labelled.any():
        return labelled
    counts = sparse_counts(sets[labelled], codes[labelled], (sets.max() + 1, codes.max() + 1))
    cells = counts.tocoo()
    large = cells.data > SHARE_OF_A_CLASS * np.bincount(codes[codes >= 0])[cells.col]
    leading = 2 * cells.data >= counts.sum(axis=1)[cells.row]
    return np.isin(sets, cells.row[large & leading & (cells.data > 1)])
