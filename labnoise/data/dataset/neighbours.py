"""Each row's nearest rows, in time and memory linear in the rows.

The points are rounded to whole numbers, small enough that every sum of products is exact. The
answer then depends neither on the processor's order of adding nor on its way of sorting ties,
which scikit-learn's search does not promise.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.seeding import rng_for

MAX_ROWS_EXACT = 6_000
CELL_ROWS = 1_024
ROWS_AT_ONCE = 256
# A squared distance takes 40 bits and a position in a cell 13, which fills a double's 53.
MAX_LENGTH = 2**19
POSITIONS = 2**13


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Rows × k, nearest first, without the row itself."""

    rows: Ints
    distances: Floats


def squared_distances(points: Floats, others: Floats) -> Floats:
    squares = points @ (-2 * others.T)
    squares += np.einsum("ij,ij->i", points, points)[:, None]
    squares += np.einsum("ij,ij->i", others, others)
    return np.maximum(squares, 0, out=squares)


def _quantised(points: Floats) -> tuple[Floats, float]:
    """Whole numbers, centred and no longer than `MAX_LENGTH`, and the size of their unit."""
    low, high = points.min(axis=0), points.max(axis=0)
    unit = _unit(high / 2 - low / 2)
    return np.rint((points - (low / 2 + high / 2)) / unit).astype(np.float32, copy=False), unit


def nearest(points: Floats, k: int, *, searches: int = 3) -> Neighbours:
    """Exact for small data. Large data is cut into cells and searched within each, a few times."""
    points, unit = _quantised(points)
    k = min(k, len(points) - 1)
    rng = rng_for("cells")
    exact = len(points) <= MAX_ROWS_EXACT
    rows = np.zeros((1 if exact else searches, len(points), k), np.int32)
    squares = np.zeros(rows.shape, np.float32)
    for search in range(len(rows)):
        # Shuffled, since ties go to the earlier row and equal rows may be sorted by label.
        everyone = rng.permutation(len(points))
        for cell in [everyone] if exact else _cells(points, everyone):
            best, squares[search, cell] = _search(points[cell].astype(float), k)
            rows[search, cell] = cell[best]
    for start in range(0, len(points) if len(rows) > 1 else 0, ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        rows[0, part], squares[0, part] = _best_distinct(rows[:, part], squares[:, part])
    return Neighbours(rows=rows[0], distances=np.sqrt(squares[0]) * np.float32(unit))


def nearest_in_sample(points: Floats, sample: Ints, k: int) -> tuple[Ints, Neighbours]:
    """Each row's nearest row of `sample`, and the `k` nearest of those among themselves.

    Both are positions in `sample`, and distances are in arbitrary units.
    """
    points = _quantised(points)[0]
    chosen = points[sample].astype(float)
    half_lengths = (chosen**2).sum(axis=1) / 2
    closest = np.empty(len(points), np.int64)
    for start in range(0, len(points) if len(sample) < len(points) else 0, ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        closest[part] = (points[part] @ chosen.T - half_lengths).argmax(axis=1)
    closest[sample] = np.arange(len(sample))
    return closest, nearest(chosen, k)


def _unit(reach: Floats) -> float:
    """The unit in which `reach` is no longer than `MAX_LENGTH`. A power of two divides exactly."""
    longest = float(np.abs(reach).max()) * np.sqrt(len(reach))
    return float(np.ldexp(1.0, np.frexp(longest / (MAX_LENGTH - len(reach) ** 0.5))[1]))


def _search(points: Floats, k: int) -> tuple[Ints, Floats]:
    """The positions of each point's nearest, and their squared distances."""
    lengths = np.einsum("ij,ij->i", points, points)
    # With the position in its last bits, no key ties with another.
    offsets = lengths * POSITIONS + np.arange(len(points))
    others = -2 * POSITIONS * points.T
    best = np.empty((len(points), k), np.int64)
    for start in range(0, len(points), ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        keys = points[part] @ others
        keys += offsets
        np.fill_diagonal(keys[:, part], np.inf)
        keys.partition(k - 1, axis=1)
        best[part] = np.sort(keys[:, :k], axis=1)
    return best % POSITIONS, best // POSITIONS + lengths[:, None]


def _cells(points: Floats, rows: Ints) -> Iterator[Ints]:
    """Halve the shuffled rows again and again, across a direction in which they are widely spread.

    The halves keep their order, so a row that changes sides seldom changes the next direction.
    """
    if len(rows) <= CELL_ROWS:
        yield rows
        return
    sample = points[rows[:64]].astype(float)
    sample -= np.rint(sample.mean(axis=0))
    direction = sample[0]
    for factor in (sample, sample.T):
        direction = factor @ direction
        direction = np.rint(direction / _unit(direction))
    lower = np.zeros(len(rows), bool)
    lower[np.argsort(points[rows] @ direction, kind="stable")[: len(rows) // 2]] = True
    yield from _cells(points, rows[lower])
    yield from _cells(points, rows[~lower])


def _best_distinct(by_search: Ints, squares: Floats) -> tuple[Ints, Floats]:
    """Merge searches × rows × k into rows × k: the nearest, each counted once."""
    rows, squares = np.hstack(list(by_search)), np.hstack(list(squares))
    by_row = np.argsort(rows, axis=1, kind="stable")
    again = np.zeros(rows.shape, bool)
    np.put_along_axis(again, by_row[:, 1:], np.diff(np.take_along_axis(rows, by_row, 1)) == 0, 1)
    squares[again] = np.inf
    order = np.argsort(squares, axis=1, kind="stable")[:, : by_search.shape[2]]
    return np.take_along_axis(rows, order, 1), np.take_along_axis(squares, order, 1)
