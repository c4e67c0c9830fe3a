"""Krippendorff's alpha on all four scales."""

import numpy as np

from labnoise.data.annotations.scales import Scale
from labnoise.labelling.agreement.distances import (
    Distance,
    Relative,
    Squared,
    Unordered,
    from_zero_to_one,
    within_items,
)
from labnoise.labelling.agreement.interval import Terms, estimate, pooled_terms
from labnoise.labelling.label_counts import LabelCounts
from labnoise.stats.arrays import Floats
from labnoise.stats.estimate import Estimate


def alpha_distance(counts: LabelCounts, scale: Scale, values: Floats | None) -> Distance:
    """`values` holds the number behind each label code."""
    if scale == Scale.NOMINAL or values is None:
        return Unordered()
    if scale == Scale.ORDINAL:
        # Krippendorff's ordinal distance is the squared gap between mid-ranks.
        totals = counts.label_totals
        return Squared(from_zero_to_one(np.cumsum(totals) - totals / 2))
    return Squared(from_zero_to_one(values)) if scale == Scale.INTERVAL else Relative(values)


def alpha_terms(counts: LabelCounts, distance: Distance) -> Terms:
    """Every answer on a usable item has the same weight. Those must hold two labels or more."""
    n_answers = counts.label_totals.sum()
    shares = counts.label_totals / n_answers
    to_random = distance.to_random(shares)
    weight = counts.answers * counts.usable / n_answers
    return pooled_terms(
        counts.answers,
        within_items(counts, distance),
        counts.item_means(to_random),
        weight,
        counts.units_per_item,
        label_variance=shares @ (to_random - shares @ to_random) ** 2,
    )


def krippendorff_alpha(counts: LabelCounts, terms: Terms) -> Estimate:
    # Alpha's expected disagreement is over pairs of answers drawn without replacement.
    return estimate(terms.scaled(1 - 1 / counts.label_totals.sum()))
