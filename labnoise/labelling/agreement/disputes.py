"""The items and the pairs of labels that annotators disagree on most, and the table of items."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.scales import NUMERIC
from labnoise.data.tables.coded import GAP
from labnoise.labelling.agreement.units import Units
from labnoise.labelling.label_counts import LabelCounts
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


def most_disputed(counts: LabelCounts, distance: Floats) -> Ints:
    """Every row, the most disputed first. `distance` is each item's, from 0 to 1.

    Ranked by the lower confidence bound, so that a 5:5 split comes before a 1:1 split.
    """
    trials = np.maximum(counts.answers - 1, 0)
    lower = wilson_bounds(np.minimum(distance, 1) * trials, trials)[0]
    # Single precision, so that rounding cannot settle a tie.
    return np.lexsort((-lower.astype(np.float32), counts.labels_given < 2))


def disputed_pairs(counts: LabelCounts, most: int) -> list[DisputedPair]:
    """Up to `most` pairs of labels, by their share of the disagreement. Items weigh the same."""
    table = counts.table
    weight = counts.per_pair(np.ones(counts.n_items))[counts.cell_item]
    weighted = sparse.csr_array((table.data * weight, table.indices, table.indptr), table.shape)
    pairs = sparse.triu(table.T @ weighted, k=1, format="coo")
    if not pairs.nnz:
        return []
    shares = pairs.data / pairs.data.sum()
    # Rounded, so that the order of a sum cannot settle a tie.
    top = np.lexsort((pairs.col, pairs.row, -shares.round(12)))[:most]
    first, second = pairs.row[top], pairs.col[top]
    both = items_with_both(counts)[first, second]
    return [
        DisputedPair(int(a), int(b), int(n), float(share))
        for a, b, n, share in zip(first, second, both, shares[top], strict=True)
    ]


def items_with_both(counts: LabelCounts) -> sparse.csr_array:
    """Labels × labels: the number of items that got both."""
    given = counts.table.sign()
    return sparse.csr_array(given.T @ given)


def item_table(
    annotations: Annotations, units: Units, counts: LabelCounts, rows: Ints
) -> pd.DataFrame:
    """The given rows of `counts`. `disagreement` is the share of pairs of answers that differ."""
    chosen = counts.take(rows)
    table: dict[str, Any] = {"item": annotations.item.decode(units.item[rows])}
    for name, part in units.context.items():
        table[name] = part.decode(part.codes[rows])
    table["answers"] = chosen.answers.astype(int)
    table["disagreement"] = np.where(chosen.usable, chosen.pairs_differing, np.nan)
    if annotations.scale not in NUMERIC:
        table["votes"] = _tallies(chosen, annotations.label.names)
    else:
        labels, edges = np.append(chosen.cell_label, GAP), chosen.table.indptr
        for name, cell in (("lowest", edges[:-1]), ("highest", edges[1:] - 1)):
            table[name] = annotations.label.decode(np.where(chosen.answers > 0, labels[cell], GAP))
    if annotations.texts is not None:
        table["text"] = annotations.texts.array[units.item[rows]]
    return pd.DataFrame(table)


def _tallies(counts: LabelCounts, names: pd.Index) -> np.ndarray:
    """`cat (3), dog (2)` for each item."""
    given = counts.table.data.astype(np.int64)
    order = np.lexsort((-given, counts.cell_item))
    base = int(given.max(initial=0)) + 1
    # Each distinct (label, count) is formatted once, however many items have it.
    kind, kinds = pd.factorize((counts.cell_label * base + given)[order])
    spelt = names.to_numpy()[kinds // base]
    texts = np.array([f"{a} ({b})" for a, b in zip(spelt, kinds % base, strict=True)], object)
    tallies = np.full(counts.n_items, "", object)
    for rank in range(MAX_LABELS_SHOWN):
        items = np.flatnonzero(counts.labels_given > rank)
        tallies[items] += (", " if rank else "") + texts[kind[counts.table.indptr[items] + rank]]
    tallies[counts.labels_given > MAX_LABELS_SHOWN] += ", ..."
    return tallies
