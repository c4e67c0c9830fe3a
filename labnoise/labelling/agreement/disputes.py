"""The items and the pairs of labels that people disagree on most."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.scales import NUMERIC
from labnoise.data.tables.coded import GAP
from labnoise.labelling.agreement.units import Units
from labnoise.labelling.label_counts import Votes
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.intervals import wilson_bounds

MAX_LABELS_SHOWN = 5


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


def item_table(annotations: Annotations, units: Units, votes: Votes, rows: Ints) -> pd.DataFrame:
    """The given rows of `votes`. `disagreement` is the share of pairs of answers that differ."""
    chosen = votes.take(rows)
    table = {"item": annotations.item.decode(units.item[rows])}
    for name, part in units.context.items():
        table[name] = part.decode(part.codes[rows])
    table["answers"] = chosen.answers.astype(int)
    table["disagreement"] = np.where(chosen.usable, chosen.pairs_differing, np.nan)
    if annotations.scale not in NUMERIC:
        table["votes"] = _tallies(chosen, annotations.label.names)
    else:
        labels, edges = np.append(chosen.cell_label, GAP), chosen.counts.indptr
        for name, cell in (("lowest", edges[:-1]), ("highest", edges[1:] - 1)):
            table[name] = annotations.label.decode(np.where(chosen.answers > 0, labels[cell], GAP))
    return pd.DataFrame(table)


def _tallies(votes: Votes, names: pd.Index) -> np.ndarray:
    """`cat (3), dog (2)` for each item."""
    counts = votes.counts.data.astype(np.int64)
    order = np.lexsort((-counts, votes.cell_item))
    base = int(counts.max(initial=0)) + 1
    kind, kinds = pd.factorize((votes.cell_label * base + counts)[order])
    spelt = names.to_numpy()[kinds // base]
    texts = np.array([f"{a} ({b})" for a, b in zip(spelt, kinds % base, strict=True)], object)
    tallies = np.full(votes.n_items, "", object)
    for rank in range(MAX_LABELS_SHOWN):
        items = np.flatnonzero(votes.labels_given > rank)
        tallies[items] += (", " if rank else "") + texts[kind[votes.counts.indptr[items] + rank]]
    tallies[votes.labels_given > MAX_LABELS_SHOWN] += ", ..."
    return tallies
