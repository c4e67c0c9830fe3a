"""The chance that a label is right, allowing for mistakes that people share."""

import numpy as np
from scipy import sparse

from labnoise.data.tables.coded import GAP
from labnoise.labelling.consensus.ballots import Ballots
from labnoise.labelling.consensus.vote import TIE, rows_of, values_at
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import sparse_counts

# With three answers an item or fewer, a fit absorbs shared mistakes and they cannot be seen.
MIN_DOUBT = 0.15
MAX_DOUBT = 0.5


def confidence_in(
    codes: Ints, posterior: sparse.csr_array, votes: sparse.csr_array, overcounting: float
) -> Floats:
    """The model's probability, moved towards the vote's share as far as mistakes go together."""
    chance, support = values_at(posterior, codes), values_at(votes, codes)
    doubt = min(MIN_DOUBT + 1 - 1 / overcounting, MAX_DOUBT)
    # A few votes that agree are no proof, so they never lift the model's figure past even odds.
    confidence = np.minimum(chance + doubt * (support - chance), np.maximum(chance, 0.5))
    return np.where(codes == GAP, np.nan, np.minimum(confidence, 1))


def overcounting(ballots: Ballots, posterior: sparse.csr_array) -> float:
    """How many answers it takes to be worth an independent one: 1 if nobody shares mistakes.

    Shared mistakes make the number of right answers on an item vary more than independent ones
    would. The ratio of the two variances is the design effect of survey sampling.
    """
    checked = 1.0 * ballots.checked[ballots.item]
    right = ballots.per_person(posterior[ballots.item, ballots.label] * checked)
    accuracy = (right / np.maximum(ballots.per_person(checked), 1))[ballots.person] * checked
    expected, independent = ballots.per_item(accuracy), accuracy @ (1 - accuracy)
    counts = sparse_counts(ballots.item, ballots.label, posterior.shape, checked)
    backed = posterior * counts
    squares = (backed * counts).sum() - 2 * backed.data @ expected[rows_of(backed)]
    observed = squares + expected @ expected
    return max(float(observed / independent), 1.0) if independent > TIE else 1.0
