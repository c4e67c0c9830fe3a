"""How each annotator's labels follow from the true class, learnt from held-out evidence.

Every annotator has the team's noise matrix with their own log odds of being right, from a normal
distribution whose mean and spread make the labels likeliest. Their own confusions then move it as
far as their number of labels allows. A label is always judged by its annotator's other labels.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import log_softmax, logsumexp, softmax

from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import sparse_counts

SKILLS = np.linspace(-3, 3, 13)  # log odds of being right, beside the team's
MEANS, SPREADS = (-0.5, -0.25, 0, 0.25, 0.5, 0.75, 1), (0.25, 0.5, 0.75, 1, 1.5, 2)
PRIOR_LABELS = 30  # of each true class, behind the confusions that an annotator starts with
ROUNDS = 5


@dataclass(frozen=True, eq=False)
class AnnotatorNoise:
    """
    Attributes:
        likelihoods: Labels × classes: the probability of each label, were that class the true one.
        gain: In log likelihood of held-out labels, over one noise matrix for everyone.
    """

    likelihoods: Floats
    gain: float


def fit_annotator_noise(
    evidence: Floats, noise: Floats, given: Ints, annotator: Ints
) -> AnnotatorNoise:
    """`evidence` is labels × classes, and `noise` the team's: true class × given class."""
    pooled = noise.T[given]
    by_skill = _with_skills(evidence, noise, given, annotator)
    n_labels, likelihoods = len(given), by_skill
    pair = pd.factorize(annotator.astype(np.int64) * len(noise) + given)[0]
    of_pair, of_annotator = (
        sparse_counts(group, np.arange(n_labels), (group.max() + 1, n_labels))
        for group in (pair, annotator)
    )
    for _ in range(ROUNDS):
        posterior = evidence * likelihoods
        posterior /= posterior.sum(axis=1, keepdims=True)
        same_label = (of_pair @ posterior)[pair] - posterior
        any_label = (of_annotator @ posterior)[annotator] - posterior
        likelihoods = (same_label.clip(0) + PRIOR_LABELS * by_skill) / (any_label + PRIOR_LABELS)
    ratios = (evidence * likelihoods).sum(axis=1) / (evidence * pooled).sum(axis=1)
    return AnnotatorNoise(likelihoods, float(np.log(ratios).sum()))


def _with_skills(evidence: Floats, noise: Floats, given: Ints, annotator: Ints) -> Floats:
    rows, factors, pooled = np.arange(len(given)), np.exp(SKILLS), noise.T[given]
    scales = 1 / (1 + np.outer(factors - 1, noise.diagonal()))  # so that each row still sums to 1
    joint = evidence * pooled
    own = joint[rows, given][:, None] * (factors - 1) * scales.T[given]
    fits = np.log(np.maximum(joint @ scales.T + own, 1e-300))
    totals = sparse_counts(annotator, rows, (annotator.max() + 1, len(rows))) @ fits
    priors = (log_softmax(-(((SKILLS - m) / s) ** 2) / 2) for m, s in product(MEANS, SPREADS))
    prior = max(priors, key=lambda one: logsumexp(totals + one, axis=1).sum())
    weights = softmax(totals[annotator] - fits + prior, axis=1)
    tilted = weights @ scales
    tilted[rows, given] = (weights * factors * scales.T[given]).sum(axis=1)
    return pooled * tilted
