"""One interval for every coefficient of the form 1 − observed / expected disagreement.

The usual estimate ± t standard errors has no width when a sample holds no disagreement, or no
agreement on a rare class. So this is a score interval, like Wilson's for a share: it holds every
candidate value that the data do not reject, given the variance that this value would imply.

To find that variance, the observed items are mixed with unanimous items (for a higher candidate)
or with items answered at random (for a lower one). Neither changes the label shares.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.estimate import Z95, Estimate

SECTIONS, REFINEMENTS = 16, 8
TINY = 1e-100


@dataclass(frozen=True, eq=False)
class Terms:
    """What items add to one coefficient, or to one per group. Distances run from 0 to 1.

    Attributes:
        group: The coefficient that each row belongs to. A row is an item, or several alike.
        answers: The number of answers on the row's item.
        within: The mean distance between two of them.
        apart: The mean distance from one of them to a random answer on any item.
        within_weight: The weight of one such item in its group's observed disagreement.
        apart_weight: Its weight in the group's label shares.
        copies: How many items the row stands for, times the number of units of each item.
        observed: Per group, the weighted mean of `within`.
        expected: Per group, the weighted mean of `apart`.
        label_variance: Per group, the variance over answers of the distance to a random answer.
    """

    group: Ints
    answers: Floats
    within: Floats
    apart: Floats
    within_weight: Floats
    apart_weight: Floats
    copies: Floats
    observed: Floats
    expected: Floats
    label_variance: Floats

    def total(self, by_row: Floats) -> Floats:
        if len(self.expected) == 1:
            return np.array([self.copies @ by_row])  # ten times quicker than one long bin
        return np.bincount(self.group, self.copies * by_row, len(self.expected)).astype(float)

    def scaled(self, factor: float) -> "Terms":
        """With the observed disagreement multiplied by a small-sample correction."""
        return replace(self, within=self.within * factor, observed=self.observed * factor)


def pooled_terms(
    answers: Floats,
    within: Floats,
    apart: Floats,
    weight: Floats,
    copies: Floats,
    *,
    label_variance: float,
) -> Terms:
    """The terms of a single coefficient, from a row per item and weights that sum to 1."""
    return Terms(
        np.zeros(len(answers), np.intp),
        answers,
        within,
        apart,
        weight,
        weight,
        copies,
        observed=np.array([weight @ within]),
        expected=np.array([weight @ apart]),
        label_variance=np.array([label_variance]),
    )


def ratio_bounds(terms: Terms, ceiling: float = 2) -> tuple[Floats, Floats]:
    """95% bounds on observed / expected disagreement, for each group."""
    expected = np.where(terms.expected > 0, terms.expected, 1)
    ratio = terms.observed / expected
    seen, unanimous, by_chance = (
        sums[:, None, None] for sums in (_seen_moments(terms), *_model_moments(terms))
    )
    # Disagreement comes in steps of one item. Without allowing half a step, one unlucky item
    # among a few would rule out a high coefficient.
    step = seen[0] / np.maximum(terms.observed, TINY)

    def fits(candidate: Floats) -> Bools:
        below, above = np.maximum(ratio - candidate, 0), np.maximum(candidate - ratio, 0)
        to_unanimous = below / np.maximum(ratio, TINY)
        to_chance = np.minimum(above / np.maximum(1 - ratio, TINY), 1)
        xx, xy, yy = seen + to_unanimous * (unanimous - seen) + to_chance * (by_chance - seen)
        variance = xx - 2 * candidate * xy + candidate**2 * yy
        gap = np.maximum(above * expected, below * expected - step / 2)
        return (gap <= 0) | (gap**2 <= Z95**2 * variance)

    # Grid search for both bounds: each pass zooms in on the outermost candidate that fits.
    inside = np.stack([ratio, ratio])
    width = np.stack([-ratio, np.maximum(ceiling - ratio, 0)])
    sections = np.arange(1, SECTIONS)[:, None, None]
    for _ in range(REFINEMENTS):
        width /= SECTIONS
        inside += (sections * fits(inside + sections * width)).max(axis=0) * width
    least, most = inside + width
    return np.where(least > 1e-12, least, 0), np.minimum(most, np.maximum(ratio, ceiling))


def estimate(terms: Terms, floor: float = -1) -> Estimate:
    """The coefficient of terms that have one group."""
    return estimates(terms, [None], floor)[0]


def estimates(terms: Terms, reasons: list[str | None], floor: float = -1) -> list[Estimate]:
    """Each group's coefficient, or undefined where `reasons` has one."""
    least, most = ratio_bounds(terms, 1 - floor)
    ratio = terms.observed / np.where(terms.expected > 0, terms.expected, 1)
    return [
        Estimate.undefined(reason) if reason else Estimate.of(value, low, high)
        for reason, value, low, high in zip(reasons, 1 - ratio, 1 - most, 1 - least, strict=True)
    ]


def _seen_moments(terms: Terms) -> Floats:
    """Sums of x², xy and y², where an item moves observed − ratio × expected by x − ratio × y."""
    expected = terms.expected[terms.group]
    x = terms.within_weight * terms.within
    y = terms.within_weight * expected + 2 * terms.apart_weight * (terms.apart - expected)
    return np.stack([terms.total(x * x), terms.total(x * y), terms.total(y * y)])


def _model_moments(terms: Terms) -> tuple[Floats, Floats]:
    """What those sums would be if every item were unanimous, and if answered by chance."""
    a, b, size = terms.within_weight, terms.apart_weight, np.maximum(terms.answers, 1)
    expected, spread = terms.expected, terms.label_variance
    base = terms.total(a * a) * expected**2
    zero = np.zeros_like(base)
    unanimous = np.stack([zero, zero, base + 4 * spread * terms.total(b * b)])
    # A mean over pairs is a U-statistic. The variance of one pair's distance is the first of these
    # for squared differences and the second for classes; both bound it for the other distances.
    pair = np.minimum(2 * spread + expected**2, expected * (1 - expected))
    per_pair = a * a / (size * np.maximum(size - 1, 1))
    within = 4 * spread * terms.total(per_pair * (size - 2)) + 2 * pair * terms.total(per_pair)
    shared, apart = (4 * spread * terms.total(weight * b / size) for weight in (a, b))
    return unanimous, base + np.stack([within, shared, apart])


def textbook_estimate(coefficient: Estimate, terms: Terms, n_answered: int) -> Estimate:
    """The t interval on Gwet's linearised standard error, as R's irrCAC prints it.

    It covers too seldom on small or skewed samples. `terms` has a row per item.
    """
    if coefficient.value is None:
        return coefficient
    expected, ratio = terms.expected[0], terms.observed[0] / terms.expected[0]
    a, b = terms.within_weight, terms.apart_weight
    moves = (a * (expected - terms.within) + 2 * ratio * b * (terms.apart - expected)) / expected
    moves -= (1 - ratio) * b
    n = np.count_nonzero(b)
    error = float(np.sqrt(moves @ moves * n / max(n - 1, 1)))
    half = float(stdtrit(max(n_answered - 1, 1), 0.975)) * error
    low, high = coefficient.value - half, min(coefficient.value + half, 1.0)
    return Estimate(coefficient.value, low, high, standard_error=error)
