"""The items and the pairs of labels that people disagree on most."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from labnoise.labelling.agreement.votes import Votes
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.intervals import wilson_bounds


@dataclass(frozen=True)
class DisputedPair:
    """Two label codes, the items that got both, and the pair's share of all disagreement."""

    first: int
    second: int
    n_items: int
    share: float


def most_disputed(votes: Votes, distance: Floats) -> Ints:
    """Every row, the most disputed first. `distance` is each item's, from 0 to 1.

    Ranked by a lower bound, so that five against five comes before one against one.
    """
    trials = np.maximum(votes.answers - 1, 0)
    surely = wilson_bounds(np.minimum(distance, 1) * trials, trials)[0]
    # Single precision, so that rounding cannot settle a tie.
    return np.lexsort((-surely.astype(np.float32), votes.labels_given < 2))


def disputed_pairs(votes: Votes, most: int) -> list[DisputedPair]:
    """Up to `most` pairs of labels, by their share of the disagreement. Items weigh the same."""
    counts = votes.counts
    weight = votes.per_pair(np.ones(votes.n_items))[votes.cell_item]
    weighted = sparse.csr_array((counts.data * weight, counts.indices, counts.indptr), counts.shape)
    pairs = sparse.triu(counts.T @ weighted, k=1, format="coo")
    if not pairs.nnz:
        return []
    shares = pairs.data / pairs.data.sum()
    # Rounded, so that the order of a sum cannot settle a tie.
    top = np.lexsort((pairs.col, pairs.row, -shares.round(12)))[:most]
    first, second = pairs.row[top], pairs.col[top]
    both = items_with_both(votes)[first, second]
    return [
        DisputedPair(int(a), int(b), int(n), float(share))
        for a, b, n, share in zip(first, second, both, shares[top], strict=True)
    ]


def items_with_both(votes: Votes) -> sparse.csr_array:
    """Labels × labels: the number of items that got both."""
    given = votes.counts.sign()
    return sparse.csr_array(given.T @ given)
