"""Who is getting worse."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import xlogy

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.tables.coded import GAP
from labnoise.labelling.annotators.marks import Marks
from labnoise.labelling.consensus.ballots import TOKEN_WEIGHT
from labnoise.stats.arrays import Bools, Floats, Ints

CLEAR_FALL = 20  # a likelihood ratio, averaged over the moments at which the fall may have come
CLEAR_OF_COLLEAGUES = 2.75  # standard errors
MIN_FALL = 0.1
MIN_EACH_SIDE = 5


@dataclass(frozen=True, eq=False)
class Decline:
    """One entry per annotator: their accuracy on either side of their likeliest fall."""

    worse: Bools
    before: Floats
    after: Floats


def moments(annotations: Annotations) -> Ints | None:
    """Per answer, its place in time or `GAP`; None if nothing but row order could tell."""
    if annotations.time is not None:
        places, distinct = pd.factorize(annotations.time, sort=True)
        if len(distinct) > 1:
            return places
    if annotations.batch is not None and annotations.batch.n_names > 1:
        return annotations.batch.codes
    return None


def decline(marks: Marks, when: Ints, n_classes: int) -> Decline:
    """Find each person's best split into a better past and a worse present, and test it.

    The fall must also exceed that of colleagues over the same period, or else the items got
    harder or the reference got worse.
    """
    plain = marks.where(when[marks.rows] != GAP)
    marks = _weighted_by_trust(plain, n_classes)
    when = when[marks.rows].astype(np.int64)
    span = when.max(initial=0) + 1
    steps, step = np.unique(marks.person * span + when, return_inverse=True)
    person = steps // span
    sums = pd.DataFrame(
        {
            "n": np.bincount(step, marks.weight),
            "hits": np.bincount(step, marks.weight * marks.right),
        }
    )
    n, hits = sums.groupby(person).cumsum().to_numpy(float).T
    n_all, hits_all = marks.total()[person], marks.total(marks.right)[person]
    n_late, hits_late = n_all - n, hits_all - hits
    falls = (np.minimum(n, n_late) >= MIN_EACH_SIDE) & (hits * n_late > hits_late * n)
    gain = _log_likelihood(hits, n) + _log_likelihood(hits_late, n_late)
    deviance = np.where(falls, 2 * (gain - _log_likelihood(hits_all, n_all)), 0).round(6)

    best = pd.Series(deviance).groupby(person).idxmax().to_numpy(int)
    split = np.full(marks.n_people, span)
    split[person[best]] = steps[best] % span
    ratios = np.bincount(person, np.exp(np.minimum(deviance / 2, 100)), marks.n_people)
    clear = ratios > CLEAR_FALL * np.bincount(person, minlength=marks.n_people)
    late = when > split[marks.person]
    before, after = _shares(marks, ~late, marks.right), _shares(marks, late, marks.right)

    excess = before - after - np.fmax(_fall_of_colleagues(marks, when, split, late), 0)
    n_before, n_after = np.maximum([marks.total(~late), marks.total(late)], 1)
    error = np.sqrt(before * (1 - before) / n_before + after * (1 - after) / n_after)
    own_fall = excess > np.maximum(MIN_FALL, CLEAR_OF_COLLEAGUES * error)
    return Decline(clear & own_fall, *(_shares(plain, side, plain.right) for side in (~late, late)))


def _weighted_by_trust(marks: Marks, n_classes: int) -> Marks:
    """A doubtful reference shows little. A person's weights sum to their effective sample size."""
    worth = np.maximum(marks.trust - (1 - marks.trust) / max(n_classes - 1, 1), TOKEN_WEIGHT)
    scale = marks.mean(worth) / marks.mean(worth**2)
    return replace(marks, weight=marks.weight * worth * scale[marks.person])


def _fall_of_colleagues(marks: Marks, when: Ints, split: Ints, late: Bools) -> Floats:
    """How far everyone else fell across each person's split, while that person was at work."""
    first, last = np.full(marks.n_people, when.max(initial=0)), np.zeros(marks.n_people, int)
    np.minimum.at(first, marks.person, when)
    np.maximum.at(last, marks.person, when)

    def either_side(values: Bools) -> Floats:
        running = np.append(0, np.cumsum(np.bincount(when, marks.weight * values, 1)))
        team = np.diff(running[[first, np.minimum(split, last) + 1, last + 1]], axis=0)
        return team - [marks.total(values & ~late), marks.total(values & late)]

    count = either_side(np.ones(len(when), bool))
    before, after = either_side(marks.right) / np.where(count > 0.5, count, np.nan)
    return before - after


def _log_likelihood(hits: Floats, trials: Floats) -> Floats:
    hits, misses = np.maximum(hits, 0), np.maximum(trials - hits, 0)
    return xlogy(hits, hits) + xlogy(misses, misses) - xlogy(hits + misses, hits + misses)


def _shares(marks: Marks, kept: Bools, values: Bools) -> Floats:
    count = marks.total(kept)
    return np.minimum(marks.total(values * kept) / np.where(count > 0, count, np.nan), 1)
