"""How fast each person works beside the team, and who is far too fast."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.stats.arrays import Bools, Floats
from labnoise.stats.counts import group_medians
from labnoise.stats.exact import chance_of_at_most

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


def pace(annotations: Annotations) -> Pace:
    """Split log times into an item's part and a person's, so easy items make nobody look fast."""
    n_people = annotations.annotator.n_names
    seconds = annotations.seconds
    if seconds is None or not (seconds > 0).any():
        return Pace(np.full(n_people, np.nan), np.zeros(n_people, bool))
    timed = np.isfinite(seconds) & (seconds >= 0)
    person, item = annotations.annotator.codes[timed], annotations.item.codes[timed]
    # A clock that rounds down gives zeros, which have no logarithm.
    logs = np.log(np.maximum(seconds[timed], seconds[seconds > 0].min() / 2))
    if annotations.time_limit is not None:
        limit, limits = pd.factorize(annotations.time_limit[timed], use_na_sentinel=False)
        logs -= group_medians(logs, limit, len(limits))[limit]

    own = logs
    for _ in range(POLISHING_ROUNDS):
        rest = logs - group_medians(own, person, n_people)[person]
        own = logs - group_medians(rest, item, annotations.item.n_names)[item]
    usual = group_medians(own, person, n_people)
    typical = np.nanmedian(usual)

    answers = np.bincount(person, minlength=n_people)
    unhurried = np.bincount(person[own - typical >= np.log(CLEARLY_FAST)], minlength=n_people)
    ratio = np.exp(usual - typical)
    return Pace(
        ratio, (ratio < FAR_TOO_FAST) & (chance_of_at_most(unhurried, answers, 0.5) < FALSE_ALARM)
    )
