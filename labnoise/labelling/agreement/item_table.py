"""The table of items, the most disputed first, in the user's own ids and labels."""

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.tables.coded import GAP
from labnoise.labelling.agreement.units import Units
from labnoise.labelling.agreement.votes import Votes
from labnoise.stats.arrays import Ints

MAX_LABELS_SHOWN = 5


def item_table(annotations: Annotations, units: Units, votes: Votes, rows: Ints) -> pd.DataFrame:
    """The given rows of `votes`. `disagreement` is the share of pairs of answers that differ."""
    chosen = Votes(votes.counts[rows], votes.rounds[rows])
    table = {"item": annotations.item.decode(units.item[rows])}
    for name, occasion in units.occasions.items():
        table[name] = occasion.decode(occasion.codes[rows])
    table["answers"] = chosen.answers.astype(int)
    table["disagreement"] = np.where(chosen.usable, chosen.pairs_differing, np.nan)
    if annotations.scale in ("nominal", "ordinal"):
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
