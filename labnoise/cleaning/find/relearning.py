"""Learn from corrected labels: guess which labels are wrong, correct them, and learn again."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from labnoise.cleaning.find.folds import Folds
from labnoise.cleaning.find.smoothers import Smoother
from labnoise.stats.arrays import Floats
from labnoise.stats.counts import confusion_counts

ROUNDS = 4
# Scores are roughly shares. A lead of 0.2 counts as odds of 7 to 1.
SHARPNESS = 10
UNSEEN_SWAP = 0.1


def relearnt(
    guides: Sequence[Smoother], learners: Sequence[Smoother], folds: Folds
) -> list[Floats]:
    """Held-out scores of each learner, taught with the labels as the guides correct them.

    The correcting starts afresh for each fold, without that fold. Otherwise a wrong label would
    bend its neighbours' corrections, and they would then vouch for it.
    """
    views = [np.zeros_like(folds.targets) for _ in learners]
    for fold, rows in enumerate(folds.held):
        targets = _corrected(guides, folds, fold)
        for view, learner in zip(views, learners, strict=True):
            view[rows] = learner(fold, targets)[rows]
    return views


def _corrected(guides: Sequence[Smoother], folds: Folds, fold: int) -> Floats:
    weights = folds.weights_without(folds.held[fold])
    teachers = np.flatnonzero(weights)
    given = folds.codes[teachers]
    class_sizes = weights @ folds.targets
    targets = folds.targets
    for _ in range(ROUNDS):
        scores = np.mean([guide(fold, targets)[teachers] for guide in guides], axis=0)
        noise = confusion_counts(scores.argmax(axis=1), given, folds.n_classes) + UNSEEN_SWAP
        noise /= noise.sum(axis=1, keepdims=True)
        chances = softmax(SHARPNESS * scores + np.log(noise).T[given], axis=1)
        # Classes keep their sizes, or a large one would swallow its neighbour round by round.
        chances *= class_sizes / np.maximum(weights[teachers] @ chances, 1e-3)
        targets = np.zeros_like(folds.targets)
        targets[teachers] = chances
    return targets
