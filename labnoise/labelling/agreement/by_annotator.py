"""How far each annotator agrees with the others."""

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.scales import NUMERIC
from labnoise.labelling.agreement.units import Units
from labnoise.labelling.label_counts import LabelCounts
from labnoise.stats.intervals import interval_columns, wilson_figures


def by_annotator(annotations: Annotations, units: Units, counts: LabelCounts) -> pd.DataFrame:
    """`annotator`, the `items` that they share with others, and their `agreement` on those.

    That is the share of the others' answers that match theirs. On a numeric scale they have `gap`
    in its place: their mean distance from the others' mean. The least agreeing come first.
    """
    people, unit, label = annotations.annotator, units.of_answer, annotations.label.codes
    others = counts.answers[unit] - 1
    # An item that was served again is no fresh evidence.
    weight = (others > 0) / counts.units_per_item[unit]
    shared = np.bincount(people.codes, others > 0, people.n_names)
    table = pd.DataFrame({"annotator": people.names, "items": shared.astype(int)})
    if annotations.scale in NUMERIC and annotations.values is not None:
        own = annotations.values[label]
        gaps = abs(own - (np.bincount(unit, own)[unit] - own) / np.maximum(others, 1))
        total = np.bincount(people.codes, gaps * (others > 0), people.n_names)
        table["gap"] = total / np.where(shared > 0, shared, np.nan)
        return table.sort_values("gap", ascending=False, kind="stable", ignore_index=True)
    matching = (counts.table[unit, label] - 1) / np.maximum(others, 1)
    trials = np.bincount(people.codes, weight, people.n_names)
    hits = np.minimum(np.bincount(people.codes, weight * matching, people.n_names), trials)
    table = table.assign(**interval_columns("agreement", wilson_figures(hits, trials)))
    return table.sort_values("agreement_high", kind="stable", ignore_index=True)
