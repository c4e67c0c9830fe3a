"""Accuracy and disagreement of quick answers beside slow ones. Nothing here shows a cause."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labnoise.labelling.timing.marks import TimedMarks
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import group_medians
from labnoise.stats.estimate import Estimate
from labnoise.stats.intervals import clustered_shares, difference

MAX_BANDS = 5
MIN_IN_A_BAND = 20
UNMARKED = "too few timed answers have gold, or other answers to be marked against"
ALIKE = "there are no different times to compare"
UNPAIRED = "too few timed answers share their item with another"


@dataclass(frozen=True)
class Band:
    """Answers that took a similar time. `differing` is how often another on the item differs."""

    shortest: float
    median: float
    longest: float
    n_answers: int
    accuracy: Estimate
    differing: Estimate


@dataclass(frozen=True)
class Contrast:
    """The slower half of the answers less the quicker half, as differences of shares."""

    accuracy: Estimate
    differing: Estimate


def slower_against_quicker(marks: TimedMarks, item: Ints, *, within: Ints) -> Contrast:
    """Answers are split in half within each code of `within`."""
    half = split_in_halves(marks.seconds, within, int(within.max()) + 1)
    everyone = np.zeros_like(item)
    accuracy, differing = (
        slower_minus_quicker(outcome, half, item, everyone, 1, reason if half.any() else ALIKE)[0]
        for outcome, reason in ((marks.right, UNMARKED), (marks.differing, UNPAIRED))
    )
    return Contrast(accuracy, differing)


def time_bands(marks: TimedMarks, item: Ints) -> list[Band]:
    """Bands of about equal size, the quickest first. Equal times share a band."""
    timed = ~np.isnan(marks.seconds)
    seconds, item = marks.seconds[timed], item[timed]
    if not len(seconds):
        return []
    wanted = int(np.clip(len(seconds) // MIN_IN_A_BAND, 1, MAX_BANDS))
    edges = np.quantile(seconds, np.arange(1, wanted) / wanted)
    # A time so common that several edges fall on it gets a band of its own.
    on_several = edges.searchsorted(seconds, "right") - edges.searchsorted(seconds) > 1
    band = pd.factorize(2 * edges.searchsorted(seconds) + on_several, sort=True)[0]
    spans = pd.Series(seconds).groupby(band).agg(["min", "median", "max", "size"])
    accuracy = clustered_shares(marks.right[timed], item, band, len(spans), if_empty=UNMARKED)
    differing = clustered_shares(marks.differing[timed], item, band, len(spans), if_empty=UNPAIRED)
    return [
        Band(shortest, median, longest, size, accuracy[at], differing[at])
        for at, shortest, median, longest, size in spans.itertuples()
    ]


def split_in_halves(seconds: Floats, within: Ints, n_groups: int) -> Ints:
    """1 for the slower half of each group, -1 for the quicker, 0 if it has no two times."""
    side = np.sign(seconds - group_medians(seconds, within, n_groups)[within])
    slower, quicker = (np.bincount(within, side == sign, n_groups) for sign in (1, -1))
    middle = np.where(slower < quicker, 1, -1) * (slower + quicker > 0)
    return np.nan_to_num(np.where(side == 0, middle[within], side)).astype(int)


def slower_minus_quicker(
    outcome: Floats, half: Ints, item: Ints, group: Ints, n_groups: int, if_empty: str = UNMARKED
) -> list[Estimate]:
    """For each group, the mean outcome of its slower answers less that of its quicker ones."""
    outcome, side = np.where(half, outcome, np.nan), 2 * group + (half > 0)
    both = clustered_shares(outcome, item, side, 2 * n_groups, if_empty=if_empty)
    return list(map(difference, both[1::2], both[::2]))
