"""Raw disagreement, Fleiss' kappa and Gwet's AC1: labels either match or they do not.

With unequal numbers of answers, kappa takes Gwet's form: every item has the same weight, and an
item with one answer adds to the label shares only.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from labnoise.labelling.agreement.interval import Terms, estimates
from labnoise.labelling.label_counts import LabelCounts
from labnoise.stats.arrays import Bools, Ints
from labnoise.stats.estimate import Estimate
from labnoise.stats.exact import exact_bounds

NO_PAIRS = "no item has two or more answers"
ONE_LABEL = "every answer that can be compared is the same label, so chance alone would agree"
NEVER_COMPARED = "never given on an item with two or more answers"


@dataclass(frozen=True)
class BatchAgreement:
    """`n_usable` items have two or more answers, and `n_disputed` of those have any that differ."""

    n_usable: int
    n_disputed: int
    disagreement: Estimate
    kappa: Estimate


def grouped_agreement(counts: LabelCounts, group: Ints, n_groups: int) -> list[BatchAgreement]:
    """Disagreement and kappa within each group, in one pass. `group` has a code for each item."""
    return agreement_of(counts, kappa_terms(counts, group, n_groups))


def agreement_of(counts: LabelCounts, terms: Terms) -> list[BatchAgreement]:
    """One entry for each group of the `kappa_terms`."""
    group, n_groups = terms.group, len(terms.expected)
    usable = np.bincount(group, counts.usable, n_groups)
    disputed = np.bincount(group, counts.labels_given > 1, n_groups)
    n_units = np.bincount(group, counts.usable * counts.units_per_item, n_groups)
    independent = usable / np.maximum(n_units, 1)
    low, high = exact_bounds(disputed * independent, usable * independent)
    reasons = list(map(why_undefined, usable.astype(int), _varied(counts, group, n_groups)))
    kappas = estimates(terms, reasons)
    return [
        BatchAgreement(
            int(n),
            int(disputed[at]),
            Estimate.of(disputed[at] / n, low[at], high[at]) if n else Estimate.undefined(NO_PAIRS),
            kappas[at],
        )
        for at, n in enumerate(usable)
    ]


def why_undefined(n_usable: int, varied: bool) -> str | None:
    """Why no chance-corrected coefficient exists, if none does."""
    if n_usable < 2:
        have = "1 item has" if n_usable else "0 items have"
        return f"{have} two or more answers, and it takes at least 2"
    return None if varied else ONE_LABEL


def kappa_terms(counts: LabelCounts, group: Ints, n_groups: int) -> Terms:
    """`group` has a code for each row of `counts`."""
    answered = counts.answers > 0
    within_weight, apart_weight = (
        counted / np.maximum(np.bincount(group, counted, n_groups), 1)[group]
        for counted in (counts.usable, answered)
    )
    cell_group = group[counts.cell_item]
    slot = counts.cell_label
    if n_groups > 1:
        slot = pd.factorize(cell_group.astype(np.int64) * counts.n_labels + slot)[0]
    cell_weight = counts.cell_share * apart_weight[counts.cell_item]
    distance = 1 - np.bincount(slot, cell_weight)[slot]
    apart = counts.item_sums(counts.cell_share * distance)
    expected = np.bincount(group, apart_weight * apart, n_groups).astype(float)
    return Terms(
        group,
        counts.answers,
        counts.pairs_differing,
        apart,
        within_weight,
        apart_weight,
        counts.units_per_item,
        observed=np.bincount(group, within_weight * counts.pairs_differing, n_groups).astype(float),
        expected=expected,
        label_variance=np.bincount(
            cell_group, cell_weight * (distance - expected[cell_group]) ** 2, n_groups
        ).astype(float),
    )


def ac1_terms(kappa: Terms, n_labels: int) -> Terms:
    """AC1's chance agreement is kappa's chance disagreement, over the number of labels less 1."""
    return _with_chance(kappa, 1 / (n_labels - 1))


def raw_terms(kappa: Terms) -> Terms:
    """The share of pairs of answers that match: a coefficient with no allowance for chance."""
    return _with_chance(kappa, 0)


def _with_chance(kappa: Terms, factor: float) -> Terms:
    return replace(
        kappa,
        apart=1 - factor * kappa.apart,
        expected=1 - factor * kappa.expected,
        label_variance=factor**2 * kappa.label_variance,
    )


def _varied(counts: LabelCounts, group: Ints, n_groups: int) -> Bools:
    """Whether the usable items of each group have more than one label between them."""
    cells = counts.usable[counts.cell_item]
    cell_group, label = group[counts.cell_item[cells]], counts.cell_label[cells]
    any_one = np.zeros(n_groups, np.intp)
    any_one[cell_group] = label
    return np.bincount(cell_group, label != any_one[cell_group], n_groups) > 0


def kappa_per_class(counts: LabelCounts) -> list[Estimate]:
    """One estimate per label code. The overall kappa must be defined."""
    n_labels, answered = counts.n_labels, counts.answers > 0
    # For one class, all that matters of an item is its number of answers and how many gave the
    # class. Items that are equal in both share a row, which keeps the cost linear in the answers.
    size_code, sizes = pd.factorize(counts.answers)
    n_slots, most = n_labels * len(sizes), int(sizes.max()) + 1
    slot = counts.cell_label * len(sizes) + size_code[counts.cell_item]
    kind, kinds = pd.factorize(slot * most + counts.table.data.astype(np.int64))
    slots = np.concatenate([kinds // most, np.arange(n_slots)])
    given = np.concatenate([kinds % most, np.zeros(n_slots)])
    label, size = slots // len(sizes), sizes[slots % len(sizes)]

    counted = []
    for by_item in (np.ones(counts.n_items), counts.units_per_item):
        having = np.bincount(kind, by_item[counts.cell_item])
        of_size = np.tile(np.bincount(size_code, by_item), n_labels)
        counted.append(np.append(having, of_size - np.bincount(kinds // most, having, n_slots)))
    items, copies = counted

    within_weight, apart_weight = (size >= 2) / counts.usable.sum(), (size > 0) / answered.sum()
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
    return estimates(terms, [None if total else NEVER_COMPARED for total in counts.label_totals])
