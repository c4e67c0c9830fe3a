"""The standard errors and t intervals that other programs print, for comparing with them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from labnoise.labelling.agreement.interval import Terms
from labnoise.stats.estimate import Estimate


@dataclass(frozen=True)
class Textbook:
    """An interval that covers too seldom on small or skewed samples. F intervals have no error."""

    low: float | None
    high: float | None
    standard_error: float | None = None


def linearised(coefficient: Estimate, terms: Terms, n_answered: int) -> Textbook:
    """Gwet's linearised standard error, as in R's irrCAC. `terms` has a row per item."""
    if coefficient.value is None:
        return Textbook(None, None)
    expected, ratio = terms.expected[0], terms.observed[0] / terms.expected[0]
    a, b = terms.within_weight, terms.apart_weight
    moves = (a * (expected - terms.within) + 2 * ratio * b * (terms.apart - expected)) / expected
    moves -= (1 - ratio) * b
    n = np.count_nonzero(b)
    error = float(np.sqrt(moves @ moves * n / max(n - 1, 1)))
    half = float(stdtrit(max(n_answered - 1, 1), 0.975)) * error
    return Textbook(coefficient.value - half, min(coefficient.value + half, 1.0), error)
