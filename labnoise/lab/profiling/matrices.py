"""The profile of many columns at once: a step's output, or a wide input."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from labnoise.lab.profile import VARIED, MatrixProfile, MatrixSummary
from labnoise.lab.profiling.association import association
from labnoise.lab.profiling.cells import as_table, cells_of, plain_column
from labnoise.lab.profiling.columns import RowLayout, significant
from labnoise.lab.profiling.skew import cohens_h, number_skew
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import sparse_counts
from labnoise.stats.seeding import rng_for

# Means pick this many columns for a closer look.
MAX_SUSPECTS = 24
# A step that bins or encodes moves a whole bin of rows by a little, which is no skew.
SLACK = 0.1
MAX_MAGNITUDE = 1e100


def as_matrix(features: Any) -> Any:
    """Rows × numbers, sparse if it was. A text stands as a number drawn from its hash."""
    if sparse.issparse(features):
        return sparse.csr_array(features, dtype=float)
    table = as_table(features)
    if all(dtype.kind in "biuf" for dtype in table.dtypes):
        numbers = table.to_numpy(float, na_value=np.nan)
        return np.where(np.abs(numbers) < MAX_MAGNITUDE, numbers, np.nan)
    cells = (cells_of(plain_column(column)) for _, column in table.items())
    return np.column_stack(
        [
            np.where(each.codes < 0, np.nan, each.hashes() / 2**64)
            if each.is_text
            else each.numbers
            for each in cells
        ]
    )


def matrix_profile(
    name: str,
    train: Any,
    test: Any,
    layout: RowLayout,
    *,
    is_fixed: bool = True,
    is_input: bool = False,
) -> MatrixProfile:
    """`train` and `test` are from `as_matrix`."""
    first, second = (layout.sample[side] for side in layout.sampled_sides)
    one, other = train[first], test[second - len(layout.train)]
    skew, skewed_column = _most_skewed(one, other)
    giveaway, giveaway_column = _most_telling(one, layout.labels[first]) if is_input else (0, 0)
    return MatrixProfile(
        name=name,
        width=train.shape[1],
        train=_summary(one),
        test=_summary(other),
        skew=round(skew, 3),
        skewed_column=skewed_column,
        giveaway=round(giveaway, 2),
        giveaway_column=giveaway_column,
        is_fixed=is_fixed,
    )


def row_hashes(matrix: Any) -> Ints:
    """Equal for equal rows, to single precision."""
    factors = rng_for("columns").integers(2**63, size=matrix.shape[1], dtype=np.uint64) * 2 + 1
    rows = sparse.coo_array(matrix)
    with np.errstate(over="ignore"):
        terms = pd.util.hash_array(rows.data.astype(np.float32)) * factors[rows.col]
    hashes = np.zeros(matrix.shape[0], np.uint64)
    np.add.at(hashes, rows.row, terms * (rows.data != 0))
    return hashes


def _summary(matrix: Any) -> MatrixSummary:
    n_rows, width = matrix.shape
    filled, gaps = _without_gaps(matrix)
    sizes = np.sqrt((filled * filled).mean(axis=0))
    used = sizes > 1e-9
    scales, weights = np.where(used, sizes, 1), rng_for("columns").normal(size=width)
    weights /= np.sqrt(max(width, 1))
    pattern = rng_for("rows").normal(size=n_rows) @ (filled @ (weights / scales)) / np.sqrt(n_rows)
    if sparse.issparse(matrix):
        top = 1 - (filled != 0).mean(axis=0)
        top[(filled.min(axis=0) - filled.max(axis=0)).toarray().ravel() == 0] = 1
    else:  # a value that most rows hold is their median
        top = np.isclose(filled, np.median(filled, axis=0), rtol=1e-9, atol=1e-12).mean(axis=0)
    return MatrixSummary(
        scale=significant(np.median(np.sqrt((filled * filled).sum(axis=1)))),
        sketch=(round(float(pattern), 4), round(float(np.log(scales) @ weights), 4)),
        constant=int((top == 1).sum()),
        varied=int((top < VARIED).sum()),
        gaps=significant(gaps.sum() / max(width, 1)),
    )


def _most_skewed(one: Any, other: Any) -> tuple[float, int]:
    """The skew and its column, which is -1 for the rows' lengths."""
    if one.shape[1] != other.shape[1]:
        return np.pi, -1
    (first, first_gaps), (second, second_gaps) = _without_gaps(one), _without_gaps(other)
    sizes = np.sqrt((first * first).mean(axis=0)), np.sqrt((second * second).mean(axis=0))
    moved = np.abs(first.mean(axis=0) - second.mean(axis=0)) + np.abs(sizes[0] - sizes[1])
    spread = np.sqrt(np.maximum(sizes[0] ** 2 - first.mean(axis=0) ** 2, 0)) + moved + 1e-12
    # A word that a few rows hold differs by chance, but too few rows differ for it to count.
    used = np.sqrt(np.maximum((first != 0).mean(axis=0), (second != 0).mean(axis=0)))
    suspicion = used * moved / spread + np.abs(first_gaps - second_gaps)
    lengths = [np.sqrt((side * side).sum(axis=1)) for side in (first, second)]
    found = [(number_skew(lengths[0], lengths[1], SLACK), -1)]
    for column in _highest(suspicion):
        values = number_skew(_column(one, column), _column(other, column), SLACK)
        found.append((max(values, cohens_h(first_gaps[column], second_gaps[column])), column))
    return max(found)


def _most_telling(matrix: Any, labels: Ints) -> tuple[float, int]:
    filled = _without_gaps(matrix)[0]
    classes = sparse_counts(labels, np.arange(len(labels)), (labels.max() + 1, len(labels)))
    sums, sizes = classes @ filled, np.maximum(np.bincount(labels), 1)[:, None]
    sums, mean = sums.toarray() if sparse.issparse(sums) else sums, filled.mean(axis=0)
    between = (sizes * (sums / sizes - mean) ** 2).sum(axis=0) / len(labels)
    total = np.maximum((filled * filled).mean(axis=0) - mean**2, 1e-12)
    return max(
        (association(cells_of(pd.Series(_column(matrix, column))), labels)[1], column)
        for column in _highest(between / total)
    )


def _without_gaps(matrix: Any) -> tuple[Any, Floats]:
    """With 0 for a gap; and each column's share of gaps."""
    if not sparse.issparse(matrix):
        return np.nan_to_num(matrix), np.isnan(matrix).mean(axis=0)
    filled, is_gap = matrix.copy(), ~np.isfinite(matrix.data)
    filled.data[is_gap] = 0
    return filled, np.bincount(matrix.indices[is_gap], minlength=matrix.shape[1]) / matrix.shape[0]


def _highest(by_column: Floats) -> list[int]:
    return np.argsort(-by_column, kind="stable")[:MAX_SUSPECTS].tolist()


def _column(matrix: Any, column: int) -> Floats:
    return matrix[:, [column]].toarray()[:, 0] if sparse.issparse(matrix) else matrix[:, column]
