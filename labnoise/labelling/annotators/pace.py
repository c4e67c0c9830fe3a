"""How fast each annotator works beside the team, and who is far too fast."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.stats.arrays import Bools, Floats
from labnoise.stats.counts import group_medians
from labnoise.stats.exact import probability_at_most

FAR_TOO_FAST = 1 / 3
CLEARLY_FAST = 1 / 2
FALSE_ALARM = 0.002
POLISHING_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class Pace:
    """One entry per annotator.

    Attributes:
        ratio: Their usual time over the typical colleague's on like items; NaN without times.
        too_fast: The ratio is under a third, and enough answers show that it is no accident.
    """

    ratio: Floats
    too_fast: Bools


def measure_pace(annotations: Annotations) -> Pace:
    """Fit log time as an item effect plus an annotator effect: easy items make nobody fast."""
    n_annotators = annotations.annotator.n_names
    seconds = annotations.seconds
    if seconds is None or not (seconds > 0).any():
        return Pace(np.full(n_annotators, np.nan), np.zeros(n_annotators, bool))
    timed = np.isfinite(seconds) & (seconds >= 0)
    annotator, item = annotations.annotator.codes[timed], annotations.item.codes[timed]
    # A clock that rounds down gives zeros, which have no logarithm.
    logs = np.log(np.maximum(seconds[timed], seconds[seconds > 0].min() / 2))
    if annotations.time_limit is not None:
        limit, limits = pd.factorize(annotations.time_limit[timed], use_na_sentinel=False)
        logs -= group_medians(logs, limit, len(limits))[limit]

    own = logs
    for _ in range(POLISHING_ROUNDS):
        rest = logs - group_medians(own, annotator, n_annotators)[annotator]
        own = logs - group_medians(rest, item, annotations.item.n_names)[item]
    usual = group_medians(own, annotator, n_annotators)
    typical = np.nanmedian(usual)

    answers = np.bincount(annotator, minlength=n_annotators)
    unhurried = np.bincount(annotator, own - typical >= np.log(CLEARLY_FAST), n_annotators)
    ratio = np.exp(usual - typical)
    consistent = probability_at_most(unhurried, answers, 0.5) < FALSE_ALARM
    return Pace(ratio, (ratio < FAR_TOO_FAST) & consistent)
