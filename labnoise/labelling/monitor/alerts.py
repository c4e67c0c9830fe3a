"""When a share that is tracked from batch to batch raises an alert, clears it, or is ok.

A *check* is a batch that brings evidence. At each, we look at the newest check, the newest two
together, and so on: short windows catch a sharp fall, long ones a slow slide. Within a window an
item counts once, with its latest outcome. A verdict never depends on later batches.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.estimate import Z95
from labnoise.stats.exact import probability_at_least, probability_at_most
from labnoise.stats.intervals import mean_of_shares

LONGEST_WINDOW = 26  # checks
RECENT_CHECKS = 12
RECENT_ITEMS = 500
RECENT_MISSES = 25  # a window grows until the threshold allows this many misses

# Significance levels for an alert. There are many small windows, nearly independent, so they get
# the strict level. It rises to ALERT_LEVEL for windows of SMALL_WINDOW items.
STRICT_ALERT_LEVEL, ALERT_LEVEL, SMALL_WINDOW = 0.001, 0.01, 100
DOUBT_LEVEL = 0.05
CLEARING_LEVEL = 0.025
POOR_ODDS = 1.5  # times the threshold's odds of a miss: 92.7% for a threshold of 95%


class State(IntEnum):
    """From best to worst."""

    CLEAR = 0  # the recent interval lies above the threshold
    OPEN = 1  # too little evidence either way
    DOUBTFUL = 2  # looks below the threshold
    ALERT = 3


@dataclass(frozen=True, eq=False)
class Outcomes:
    """One entry per outcome, in the order of batches. Higher shares are better.

    Attributes:
        subject: What was tested, such as an item. A later outcome takes the place of an earlier.
        series: Which of several shares it counts for, such as a class; negative for none.
    """

    batch: Ints
    subject: Ints
    series: Ints
    hits: Floats
    trials: Floats


@dataclass(frozen=True, eq=False)
class CheckStates:
    """Each series' state after one check, and the window of batches that it rests on."""

    batch: int
    state: Ints
    first: Ints
    last: Ints
    hits: Floats
    trials: Floats


def watch(
    outcomes: Outcomes, threshold: float, *, averaged: bool = False, shared: bool = False
) -> Iterator[CheckStates]:
    """Judge every series against `threshold`, or their plain mean if `averaged`, at each check.

    If `shared`, the series so far split the alert level, and so raise no more alarms than one.
    """
    batches, check = np.unique(outcomes.batch, return_inverse=True)
    n_series = int(outcomes.series.max(initial=0)) + 1
    judge = _Judge(1 if averaged else n_series, threshold)
    first_check = np.full(n_series, len(batches))
    np.minimum.at(first_check, outcomes.series[outcomes.series >= 0], check[outcomes.series >= 0])
    for now, (hits, trials) in enumerate(_windows(outcomes, check, n_series, len(batches))):
        if averaged:
            hits, trials = (row[None] for row in mean_of_shares(hits, trials))
        judge.shared_by = max(int((first_check <= now).sum()), 1) if shared else 1
        state, first, last, *counts = judge.update(now, hits, trials)
        yield CheckStates(int(batches[now]), state, batches[first], batches[last], *counts)


def _windows(outcomes: Outcomes, check: Ints, n_series: int, n_checks: int) -> Iterator[Floats]:
    """For each check: (hits, trials) × series × windows, from the shortest to the longest."""
    by_subject = np.argsort(outcomes.subject, kind="stable")
    again = np.diff(outcomes.subject[by_subject]) == 0
    replaces = np.full(len(check), -1)
    replaces[by_subject[1:][again]] = by_subject[:-1][again]
    counts = np.stack([outcomes.hits, outcomes.trials]) * (outcomes.series >= 0)
    starts = np.searchsorted(check, np.arange(n_checks + 1))
    series = np.maximum(outcomes.series, 0)
    by_age = np.zeros((2, n_series, LONGEST_WINDOW))
    for now in range(n_checks):
        new = slice(starts[now], starts[now + 1])
        old = replaces[new]
        old = old[(old >= 0) & (now - check[old] < LONGEST_WINDOW)]
        by_age[:, :, 1:] = by_age[:, :, :-1]
        for layer, count in zip(by_age, counts, strict=True):
            layer[:, 0] = np.bincount(series[new], count[new], n_series)
            if len(old):
                np.subtract.at(layer, (series[old], now - check[old]), count[old])
        yield by_age[:, :, : now + 1].cumsum(axis=2).round(8)


class _Judge:
    """Carries each series' standing alert from one check to the next."""

    def __init__(self, n_series: int, threshold: float) -> None:
        self.threshold, self.shared_by = threshold, 1
        self.rows = np.arange(n_series)
        self.standing = np.zeros(n_series, bool)
        self.raised = np.zeros(n_series, int)
        # The first check that still counts: evidence from before a recovery is dropped.
        self.fresh_from = np.zeros(n_series, int)
        self.first, self.last = np.zeros((2, n_series), int)
        self.hits, self.trials = np.zeros((2, n_series))

    def update(
        self, now: int, hits: Floats, trials: Floats
    ) -> tuple[Ints, Ints, Ints, Floats, Floats]:
        starts = now - np.arange(hits.shape[1])
        # Standard errors above the threshold. At Z95, Wilson's interval clears it.
        error = np.sqrt(self.threshold * (1 - self.threshold) * np.abs(trials))
        lead = (hits - self.threshold * trials).round(6) / np.maximum(error, 1e-12)
        # The exact test is slow, and within one standard error it is far from any level here.
        short = lead < -1
        p_values, any_short = np.ones(hits.shape), short.any()
        if any_short:
            p_values[short] = probability_at_most(hits[short], trials[short], self.threshold)
        if self.standing.any():
            self._clear_recovered(starts, hits, trials, p_values)

        window = self._recent_window(now, trials)
        state = np.where(lead[self.rows, window] >= Z95, int(State.CLEAR), int(State.OPEN))
        if any_short:
            p_values[starts < self.fresh_from[:, None]] = 1
            self._flag_shortfalls(state, window, p_values, trials)

        alarmed = state == int(State.ALERT)
        self.raised[alarmed & ~self.standing] = now
        kept = self.standing & ~alarmed
        self.standing = self.standing | alarmed
        state[self.standing] = State.ALERT
        self.first = np.where(kept, self.first, starts[window])
        self.last = np.where(kept, self.last, now)
        self.hits = np.where(kept, self.hits, hits[self.rows, window])
        self.trials = np.where(kept, self.trials, trials[self.rows, window])
        return state, self.first, self.last, self.hits, self.trials

    def _flag_shortfalls(self, state: Ints, window: Ints, p_values: Floats, trials: Floats) -> None:
        """Lower the `state` of each series that falls short, and move its `window` to show it."""
        recent = np.where(np.arange(p_values.shape[1]) <= window[:, None], p_values, 1)
        level = (ALERT_LEVEL * (trials / SMALL_WINDOW) ** 2).clip(STRICT_ALERT_LEVEL, ALERT_LEVEL)
        for verdict, surprise in (
            (State.DOUBTFUL, recent / DOUBT_LEVEL),
            (State.ALERT, p_values / level * self.shared_by),
        ):
            found = surprise.min(axis=1) <= 1
            state[found], window[found] = verdict, surprise.argmin(axis=1)[found]

    def _recent_window(self, now: int, trials: Floats) -> Ints:
        """The shortest window with enough items, so that a good past cannot hide a bad batch."""
        enough = max(RECENT_ITEMS, RECENT_MISSES / max(1 - self.threshold, 1e-9))
        longest = np.minimum(now - self.fresh_from, RECENT_CHECKS - 1)
        return np.minimum((trials < enough - 1e-6).sum(axis=1), longest)

    def _clear_recovered(
        self, starts: Ints, hits: Floats, trials: Floats, p_values: Floats
    ) -> None:
        """Lift each alert if later checks meet the threshold, and not by luck.

        Proving the threshold itself would take more gold than most teams have. It is enough to
        rule out work that is somewhat worse than the threshold.
        """
        poor = self.threshold / (self.threshold + POOR_ODDS * (1 - self.threshold))
        meets = hits >= self.threshold * trials - 1e-6
        later = meets & self.standing[:, None] & (starts > self.raised[:, None])
        luck = np.ones_like(hits)
        luck[later] = probability_at_least(hits[later], trials[later], poor)
        best = luck.argmin(axis=1)
        steady = np.minimum.accumulate(p_values, axis=1)[self.rows, best] >= DOUBT_LEVEL
        recovered = steady & (luck.min(axis=1) <= CLEARING_LEVEL)
        # A class with a handful of gold items could never rule luck out. Its alert goes when the
        # very window that raised it, brought up to date, meets the threshold.
        whole = np.minimum(starts[0] - self.first, len(starts) - 1)
        in_view = (self.first >= starts[-1]) | (trials[:, -1] >= self.trials)
        redone = self.standing & in_view & meets[self.rows, whole]
        self.fresh_from[redone] = self.raised[redone] + 1
        self.fresh_from[recovered] = starts[best][recovered]
        self.standing = self.standing & ~recovered & ~redone
