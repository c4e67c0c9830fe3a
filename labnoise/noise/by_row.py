"""Noise that depends on the row, so that similar rows get the same mistake."""

from dataclasses import dataclass

import numpy as np

from labnoise.stats.arrays import Floats, Ints

PATCHES_PER_CLASS = 10


@dataclass(frozen=True, eq=False)
class Patch:
    """Rows of class `code` within `reach` (a squared distance) of `centre` are given `mistake`."""

    code: int
    centre: Floats
    reach: float
    mistake: int


def corrupt_by_row(
    codes: Ints, points: Floats, count: int, order: Ints
) -> tuple[Ints, list[Patch]]:
    """Change exactly `count` rows, in patches around the first rows of a random `order`.

    A patch is a random row and its nearest classmates, a tenth of the class in all. They take the
    label of the nearest row of another class, as a person who misreads one would misread them all.
    """
    noisy, sizes, patches = codes.copy(), np.bincount(codes), []
    for row in order:
        if count == 0:
            break
        code = codes[row]
        if noisy[row] != code:
            continue
        distance = _distances(points, points[row])
        free = np.flatnonzero((codes == code) & (noisy == code))
        size = min(count, -(-sizes[code] // PATCHES_PER_CLASS))
        members = free[np.argsort(distance[free], kind="stable")[:size]]
        mistake = codes[np.argmin(np.where(codes == code, np.inf, distance))]
        noisy[members] = mistake
        patches.append(Patch(code, points[row], distance[members[-1]], mistake))
        count -= len(members)
    return noisy, patches


def repeat_mistakes(patches: list[Patch], codes: Ints, points: Floats) -> Ints:
    """Give other rows, such as a test set's, the mistake of the patch that they fall in."""
    noisy = codes.copy()
    for patch in patches:
        free = np.flatnonzero((codes == patch.code) & (noisy == patch.code))
        noisy[free[_distances(points[free], patch.centre) <= patch.reach]] = patch.mistake
    return noisy


def _distances(points: Floats, centre: Floats) -> Floats:
    # Rounded, so that equal distances tie by row number under any BLAS kernel.
    lengths = np.einsum("ij,ij->i", points, points)
    return np.round(lengths - 2 * (points @ centre) + centre @ centre, 6)
