"""Exact tests and intervals for counts."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, betainc, betaincinv, gammaln

from labnoise.stats.arrays import Floats


def probability_at_most(hits: ArrayLike, trials: ArrayLike, share: ArrayLike) -> Floats:
    """The binomial chance of no more than `hits`, element by element. Counts may be fractional."""
    hit, total = np.maximum(hits, 0.0), np.asarray(trials, float)
    some_missed = total - hit > 1e-9
    tail = betainc(np.where(some_missed, total - hit, 1), hit + 1, 1 - np.asarray(share, float))
    return np.where(some_missed, tail, 1.0)


def probability_at_least(hits: ArrayLike, trials: ArrayLike, share: ArrayLike) -> Floats:
    misses = np.asarray(trials, float) - np.asarray(hits, float)
    return probability_at_most(misses, trials, 1 - np.asarray(share, float))


def exact_bounds(hits: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """Clopper and Pearson's 95% interval. Wider than Wilson's, whose coverage can dip to 92%."""
    misses = trials - hits
    low = betaincinv(np.maximum(hits, 1e-9), misses + 1, 0.025)
    high = betaincinv(hits + 1, np.maximum(misses, 1e-9), 0.975)
    return np.where(hits > 0, low, 0.0), np.where(misses > 0, high, 1.0)


def fisher_test(hits: int, trials: int, other_hits: int, other_trials: int) -> float:
    """Fisher's two-sided p-value for two shares being equal: twice the smaller tail."""
    both = hits + other_hits
    ours = np.arange(max(0, both - other_trials), min(both, trials) + 1)
    theirs = both - ours
    cells = np.stack([ours, trials - ours, theirs, other_trials - theirs])
    log_weight = -gammaln(cells + 1).sum(axis=0)
    weight = np.exp(log_weight - log_weight.max())
    tail = min(weight[ours <= hits].sum(), weight[ours >= hits].sum())
    return min(1.0, float(2 * tail / weight.sum()))


def sign_test(wins: int, losses: int, *, two_sided: bool = True) -> float:
    """The p-value for wins and losses being equally likely. Drop ties before calling.

    One-sided, it is the probability of at least this many wins.
    """
    if wins + losses == 0:
        return 1.0
    if two_sided:
        return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
    return float(bdtr(losses, wins + losses, 0.5))
