"""Fleiss' kappa for each class against all the others."""

import numpy as np
import pandas as pd

from labnoise.labelling.agreement.interval import Terms, estimates
from labnoise.labelling.agreement.votes import Votes
from labnoise.stats.estimate import Estimate

NEVER_COMPARED = "never given on an item with two or more answers"


def kappa_per_class(votes: Votes) -> list[Estimate]:
    """One estimate per label code. The overall kappa must be defined."""
    n_labels, answered = votes.n_labels, votes.answers > 0
    # To one class, items differ only in their size and in their votes for it. So one row stands
    # for all items alike, and the many that lack the class are never visited.
    size_code, sizes = pd.factorize(votes.answers)
    n_slots, most = n_labels * len(sizes), int(sizes.max()) + 1
    slot = votes.cell_label * len(sizes) + size_code[votes.cell_item]
    kind, kinds = pd.factorize(slot * most + votes.counts.data.astype(np.int64))
    slots = np.concatenate([kinds // most, np.arange(n_slots)])
    given = np.concatenate([kinds % most, np.zeros(n_slots)])
    label, size = slots // len(sizes), sizes[slots % len(sizes)]

    counted = []
    for by_item in (np.ones(votes.n_items), votes.rounds):
        having = np.bincount(kind, by_item[votes.cell_item])
        of_size = np.tile(np.bincount(size_code, by_item), n_labels)
        counted.append(np.append(having, of_size - np.bincount(kinds // most, having, n_slots)))
    items, copies = counted

    within_weight, apart_weight = (size >= 2) / votes.usable.sum(), (size > 0) / answered.sum()
    own_share = given / np.maximum(size, 1)
    share = np.bincount(label, items * apart_weight * own_share).astype(float)
    within = 2 * given * (size - given) / np.maximum(size * (size - 1), 1)
    terms = Terms(
        label,
        size,
        within,
        own_share * (1 - share[label]) + (1 - own_share) * share[label],
        within_weight,
        apart_weight,
        copies,
        observed=np.bincount(label, items * within_weight * within).astype(float),
        expected=2 * share * (1 - share),
        label_variance=share * (1 - share) * (1 - 2 * share) ** 2,
    )
    return estimates(terms, [None if total else NEVER_COMPARED for total in votes.label_totals])
