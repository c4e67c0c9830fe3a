"""Find the classes that a model confuses most, for users who name no lookalike pairs."""

import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression

from labnoise.models.folds import FOLDS, out_of_fold
from labnoise.models.interface import as_model
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import sparse_counts
from labnoise.stats.seeding import rng_for

MAX_ROWS = 10_000
AIM_TO_COVER = 0.75
MUST_COVER = 0.5


def confused_pairs(
    points: Floats, truth: Ints, units: Ints, n_classes: int
) -> list[tuple[int, int]]:
    """Pairs of class codes, most confused first, until they hold three rows in four.

    The model is always logistic regression, so that a change to the user's own model does not
    change the noise. A class is paired twice only if half the rows would otherwise have no partner.
    """
    rows = rng_for("pairs").permutation(len(truth))[:MAX_ROWS]
    with warnings.catch_warnings(action="ignore"):  # a rough fit ranks the pairs well enough
        model, classes = as_model(LogisticRegression()), np.arange(n_classes)
        probabilities = out_of_fold(model, points[rows], truth[rows], classes, 0, units[rows])
    # Mean probabilities, unlike counts of mistakes, do not tie.
    members = sparse_counts(truth[rows], np.arange(len(rows)), (n_classes, len(rows)))
    confusion = members @ probabilities / np.maximum(members.sum(axis=1), 1)[:, None]
    firsts, seconds = np.triu_indices(n_classes, 1)
    ranked = np.argsort(-(confusion + confusion.T)[firsts, seconds], kind="stable")
    sizes = np.bincount(truth, minlength=n_classes)
    shares = sizes / len(truth)
    pairs: list[tuple[int, int]] = []
    paired = np.zeros(n_classes, bool)
    # A class of a few rows looks confused by luck, and would be swamped by its partner's rows.
    for cover, most_paired, fewest_rows in (
        (AIM_TO_COVER, 0, FOLDS),
        (MUST_COVER, 1, FOLDS),
        (MUST_COVER, 1, 1),
    ):
        for pair in np.c_[firsts, seconds][ranked]:
            if shares[paired].sum() >= cover:
                break
            if paired[pair].sum() <= most_paired and sizes[pair].min() >= fewest_rows:
                pairs.append((int(pair[0]), int(pair[1])))
                paired[pair] = True
    return pairs
