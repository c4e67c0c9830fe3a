"""Blend base models' scores into probabilities of the true class, and fit a noise matrix.

The true class follows a softmax of the weighted scores, and the given label follows from the true
class by a noise matrix. Both are fitted together, to make the given labels likely.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import softmax

from labnoise.stats.arrays import Floats, Ints

# Priors, as standard deviations on the log-odds scale. Each kind of swap is held near the common
# rate until the data shows otherwise, and no class is favoured.
WEIGHT_SPREAD = 5.0
BIAS_SPREAD = 0.3
SWAP_SPREAD = 1.0
ODDS_SPREAD = 1.5
ODDS_RIGHT = 9.0
MAX_STEPS = 300
# The fit ends when no slope exceeds this, in log likelihood per rough standard error.
MAX_SLOPE = 1e-3


@dataclass(frozen=True, eq=False)
class Blend:
    """A fitted blend.

    Attributes:
        noise: Classes × classes: the probability that true class `row` is given as class `column`.
        loss: The negative log likelihood of the given labels, with the priors.
    """

    weights: Floats
    bias: Floats
    noise: Floats
    loss: float

    def predict(self, base_scores: Sequence[Floats]) -> Floats:
        """Rows × classes: the probability of each true class."""
        # With classes along the first axis, numpy sums over them many times faster.
        logits = np.zeros(base_scores[0].shape[::-1], np.float32)
        for weight, one in zip(self.weights, base_scores, strict=True):
            if weight:
                logits += np.float32(weight) * one.T
        logits += self.bias[:, None].astype(np.float32)
        return _softmax(logits).T


def fit_blend(base_scores: Sequence[Floats], codes: Ints, weights: Floats) -> Blend:
    """`base_scores` are each labelled rows × classes. `weights` say how much each row counts."""
    n_models, (n_rows, n_classes) = len(base_scores), base_scores[0].shape
    scores = np.array([one.T - one.mean(axis=1) for one in base_scores], float).reshape(
        n_models, -1
    )
    spreads = scores.std(axis=1) + 1e-6
    scores /= spreads[:, None]
    given = np.eye(n_classes)[codes]
    log_sizes = np.log(weights @ given + 1)
    log_sizes -= log_sizes.mean()
    identity = np.eye(n_classes)
    usual = np.log(ODDS_RIGHT * (n_classes - 1))
    sizes = [n_models, 1, n_classes, 1, n_classes**2]
    spread = np.repeat([WEIGHT_SPREAD, WEIGHT_SPREAD, BIAS_SPREAD, ODDS_SPREAD, SWAP_SPREAD], sizes)

    def unpack(values: Floats) -> tuple[Floats, Floats, Floats]:
        mix, by_size, bias, odds, swaps = np.split(values, np.cumsum(sizes)[:-1])
        noise = softmax((usual + odds) * identity + swaps.reshape(identity.shape), axis=1)
        return mix, bias + by_size * log_sizes, noise

    def loss_and_slope(values: Floats) -> tuple[float, Floats]:
        mix, bias, noise = unpack(values)
        probabilities = _softmax((mix @ scores).reshape(n_classes, n_rows) + bias[:, None])
        posterior = probabilities * noise[:, codes]
        likelihood = posterior.sum(axis=0)
        posterior *= weights / likelihood
        by_logit = probabilities * weights - posterior
        by_bias = by_logit.sum(axis=1)
        counts = posterior @ given
        by_swap = noise * counts.sum(axis=1, keepdims=True) - counts
        slope = np.r_[
            scores @ by_logit.ravel(),
            by_bias @ log_sizes,
            by_bias,
            by_swap.trace(),
            by_swap.ravel(),
        ]
        prior = np.sum((values / spread) ** 2) / 2
        return prior - weights @ np.log(likelihood), slope + values / spread**2

    # Scaling each parameter by its rough standard error makes the fit converge much sooner.
    rows_each = [1, 1 / 10, 1 / n_classes, 1 / 2, 1 / n_classes**2]
    errors = (np.repeat(rows_each, sizes) * weights.sum() / 10 + spread**-2) ** -0.5

    def in_errors(steps: Floats) -> tuple[float, Floats]:
        loss, slope = loss_and_slope(steps * errors)
        return loss, slope * errors

    start, least = np.zeros(sum(sizes)), np.full(sum(sizes), -np.inf)
    start[:n_models], least[:n_models] = 2 / n_models, 0
    # `ftol` is 0 because a step that hits a bound can gain next to nothing while still far from
    # the optimum. Only a small gradient ends the fit.
    fit = minimize(
        in_errors,
        start / errors,
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(least, np.inf),
        options={"maxiter": MAX_STEPS, "ftol": 0, "gtol": MAX_SLOPE, "maxcor": 30},
    )
    mix, bias, noise = unpack(fit.x * errors)
    return Blend(weights=mix / spreads, bias=bias, noise=noise, loss=fit.fun)


def _softmax(logits: Floats) -> Floats:
    """Softmax over the first axis, in place."""
    logits -= logits.max(axis=0)
    np.exp(np.maximum(logits, -50, out=logits), out=logits)
    logits /= logits.sum(axis=0)
    return logits
