"""Whether an annotator is less accurate than colleagues: for `annotators`, `monitor`, `timing`."""

import numpy as np

from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.exact import probability_at_least, probability_at_most

SIGNIFICANT = 0.05  # one-sided


def colleagues_counts(
    right: Floats | Bools, group: Ints, own: Ints, counted: Bools | bool = True
) -> tuple[Floats, Floats]:
    """Per answer: how many answers of other annotators in its `group` are right, and of how many.

    A group holds comparable answers, such as those on one item. `own` has a code that one
    annotator's answers in one group share. Only `counted` answers are used.
    """
    hits, trials = (
        (np.bincount(group, weight)[group] - np.bincount(own, weight)[own]).astype(float)
        for weight in (right * counted, np.ones(len(right)) * counted)
    )
    return hits, trials


def shortfall_p_values(hits: Floats, trials: Floats, expected: Floats) -> Floats:
    """Per annotator, the probability of so few right answers at the `expected` accuracy.

    This is the one-sided binomial mid-p value: the observed count itself has half its weight.
    """
    # The tail is slow to compute, and never significant within one standard error.
    expected = np.clip(expected, 0, 1)
    low = hits < trials * expected - np.sqrt(trials * expected * (1 - expected))
    counts, p_values = (hits[low], trials[low], expected[low]), np.ones(len(hits))
    p_values[low] = (probability_at_most(*counts) + 1 - probability_at_least(*counts)) / 2
    return p_values
