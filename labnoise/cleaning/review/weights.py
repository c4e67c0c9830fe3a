"""Learn from the verdicts how much each signal is worth: a conditional logit with a prior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from labnoise.stats.arrays import Floats, Ints

SLIP = 0.03  # the share of verdicts taken to be slips, so that no single one can swing the fit


@dataclass(frozen=True, eq=False)
class Signal:
    """Rows × classes of support, in log odds, and its weight before any verdict."""

    support: Floats
    expected: float
    give_or_take: float


@dataclass(frozen=True, eq=False)
class Weights:
    """A weight per signal, and their covariance by Laplace's approximation."""

    values: Floats
    covariance: Floats


def support_of(signals: Sequence[Signal], rows: Ints) -> Floats:
    """`rows` × classes × signals."""
    return np.stack([signal.support[rows] for signal in signals], axis=-1)


def fit_weights(signals: Sequence[Signal], rows: Ints, codes: Ints) -> Weights:
    """The likeliest weights, given that `rows` were found to be of the classes `codes`.

    The fit is conditional on the signals, so choosing rows by them does not bias it.
    """
    support, each = support_of(signals, rows), np.arange(len(rows))
    expected = np.array([signal.expected for signal in signals])
    precision = np.array([signal.give_or_take for signal in signals]) ** -2.0

    def loss(weights: Floats) -> tuple[float, Floats]:
        chances = softmax(support @ weights, axis=1)
        surprise = support[each, codes] - np.einsum("rc,rcs->rs", chances, support)
        likelihood = (1 - SLIP) * chances[each, codes] + SLIP / support.shape[1]
        pull = precision * (weights - expected)
        value = pull @ (weights - expected) / 2 - np.log(likelihood).sum()
        return value, pull - _soundness(chances, codes) @ surprise

    values = minimize(loss, expected, jac=True, method="L-BFGS-B").x
    chances = softmax(support @ values, axis=1)
    centred = support - np.einsum("rc,rcs->rs", chances, support)[:, None]
    share = chances * _soundness(chances, codes)[:, None]
    scaled = (centred * np.sqrt(share)[..., None]).reshape(-1, len(signals))
    return Weights(values, np.linalg.inv(scaled.T @ scaled + np.diag(precision)))


def _soundness(chances: Floats, codes: Ints) -> Floats:
    """For each verdict, the chance that it is no slip."""
    meant = (1 - SLIP) * chances[np.arange(len(codes)), codes]
    return meant / (meant + SLIP / chances.shape[1])
