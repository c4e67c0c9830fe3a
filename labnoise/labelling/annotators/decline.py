"""Who is getting worse."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import xlogy

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.tables.coded import GAP
from labnoise.labelling.annotators.marks import Marks
from labnoise.labelling.consensus.sorted_answers import TOKEN_WEIGHT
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


def rank_by_time(annotations: Annotations) -> Ints | None:
    """Per answer, its place in time or `GAP`; None if nothing but row order could tell."""
    if annotations.time is not None:
        places, distinct = pd.factorize(annotations.time, sort=True)
        if len(distinct) > 1:
            return places
    batch = annotations.batch
    if batch is not None and np.ptp(batch.codes) and not annotations.doubt_about_order("batch"):
        return batch.codes
    return None


def detect_decline(marks: Marks, when: Ints, n_classes: int) -> Decline:
    """Find each annotator's best split into a better past and a worse present, and test it.

    The fall must also exceed that of colleagues over the same period, or else the items got
    harder or the reference got worse.
    """
    plain = marks.where(when[marks.rows] != GAP)
    marks = _weight_by_trust(plain, n_classes)
    when = when[marks.rows].astype(np.int64)
    span = when.max(initial=0) + 1
    steps, step = np.unique(marks.annotator * span + when, return_inverse=True)
    annotator = steps // span
    n, hits = np.bincount(step, marks.weight), np.bincount(step, marks.weight * marks.right)
    sums = pd.DataFrame({"n": n, "hits": hits})
    n, hits = sums.groupby(annotator).cumsum().to_numpy(float).T
    n_all, hits_all = marks.total()[annotator], marks.total(marks.right)[annotator]
    n_late, hits_late = n_all - n, hits_all - hits
    falls = (np.minimum(n, n_late) >= MIN_EACH_SIDE) & (hits * n_late > hits_late * n)
    gain = _log_likelihood(hits, n) + _log_likelihood(hits_late, n_late)
    deviance = np.where(falls, 2 * (gain - _log_likelihood(hits_all, n_all)), 0).round(6)

    best = pd.Series(deviance).groupby(annotator).idxmax().to_numpy(int)
    split = np.full(marks.n_annotators, span)
    split[annotator[best]] = steps[best] % span
    ratios = np.bincount(annotator, np.exp(np.minimum(deviance / 2, 100)), marks.n_annotators)
    clear = ratios > CLEAR_FALL * np.bincount(annotator, minlength=marks.n_annotators)
    late = when > split[marks.annotator]
    before, after = _shares(marks, ~late, marks.right), _shares(marks, late, marks.right)

    excess = before - after - np.fmax(_fall_of_colleagues(marks, when, split, late), 0)
    n_before, n_after = np.maximum([marks.total(~late), marks.total(late)], 1)
    error = np.sqrt(before * (1 - before) / n_before + after * (1 - after) / n_after)
    own_fall = excess > np.maximum(MIN_FALL, CLEAR_OF_COLLEAGUES * error)
    return Decline(clear & own_fall, *(_shares(plain, side, plain.right) for side in (~late, late)))


def _weight_by_trust(marks: Marks, n_classes: int) -> Marks:
    """Weight marks by their reference's certainty, to sum to each effective sample size."""
    worth = np.maximum(marks.trust - (1 - marks.trust) / max(n_classes - 1, 1), TOKEN_WEIGHT)
    scale = marks.mean(worth) / marks.mean(worth**2)
    return replace(marks, weight=marks.weight * worth * scale[marks.annotator])


def _fall_of_colleagues(marks: Marks, when: Ints, split: Ints, late: Bools) -> Floats:
    """How far everyone else fell across each annotator's split, during their time at work."""
    first = np.full(marks.n_annotators, when.max(initial=0))
    last = np.zeros(marks.n_annotators, int)
    np.minimum.at(first, marks.annotator, when)
    np.maximum.at(last, marks.annotator, when)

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
