"""Two simple rules that flag labels from out-of-fold probabilities."""

import numpy as np

from labnoise.stats.arrays import Bools, Floats, Ints


def flag_disagreements(probabilities: Floats, codes: Ints) -> Bools:
    """Rows for which another class is likelier than the given one."""
    return probabilities[np.arange(len(codes)), codes] < probabilities.max(axis=1)


def flag_least_likely(probabilities: Floats, codes: Ints, count: int) -> Bools:
    """The `count` rows whose given label is least likely."""
    flagged = np.zeros(len(codes), bool)
    flagged[np.argsort(probabilities[np.arange(len(codes)), codes], kind="stable")[:count]] = True
    return flagged
