"""How many wrong labels remain, from the rows drawn at random and nothing else.

A round's random rows are an even draw from its pool: the rows not handed out or chosen by then.
That pool held the mistakes found since, which are known, and those that remain. So each round gives
a hypergeometric likelihood for the one unknown count, however the other rows were chosen.
"""

from typing import Any

import numpy as np
from scipy.special import gammaln

from labnoise.cleaning.review.scope import Scope
from labnoise.cleaning.sheets.checks import Checks
from labnoise.cleaning.sheets.words import BLANK, UNSURE
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.estimate import Z95, Estimate

MAX_COUNTS_TRIED = 2000


def pool_facts(checks: Checks) -> dict[str, Any]:
    """What a new round must remember: rows that a reviewer added since, and so left its pool."""
    known = {name for facts in checks.facts for name in facts.get("added", ())}
    added = checks.entries.ids[checks.entries.rounds == 0]
    return {"added": [name for name in added if name not in known]}


def remaining_wrong(checks: Checks, scope: Scope, p_wrong: Floats) -> Estimate:
    """Labels that the reviewer would overrule, among the rows in scope that are not settled.

    Rows that were skipped, answered "can't tell" or changed since count as right for the lower end
    and as wrong for the upper. Rows that left the scope unchecked may have taken any share of the
    mistakes with them. Only the middle value uses `p_wrong`, each row's probability of being wrong.
    """
    entries, sampled = checks.entries, scope.sampled
    is_open = np.isin(entries.codes, (BLANK, UNSURE)) | entries.is_changed
    is_wrong, stays = entries.codes != scope.labels, scope.until > checks.n_rounds
    is_open |= entries.is_relabelled & stays  # its verdict is about a label from before the scope
    rounds = np.unique(entries.rounds[sampled])
    last_pool = np.minimum(_last_pool(checks), scope.until)
    # An open row is `loose` if it was sampled, or has left the pool. Other open rows were in
    # every pool so far, so they count among the rest, like rows never asked.
    loose = is_open & (sampled | (stays & (last_pool < rounds.max(initial=0))))
    listed = (scope.until >= 0) & (loose | ~is_open)
    n_rest = int(scope.sizes[-1] - (listed & stays).sum())
    if n_rest and not len(rounds):
        if (entries.is_random & entries.is_answered).any():
            return Estimate.undefined("the data has changed since the random rows were drawn")
        return Estimate.undefined("no row drawn at random has a verdict yet")

    def up_to(last: Ints, weights: Any) -> Floats:
        """For each round, the sum over the listed rows whose `last` round is no earlier."""
        by_last = np.bincount(last[listed], weights[listed], checks.n_rounds + 2)
        return np.cumsum(by_last[::-1])[::-1][rounds].astype(float)

    def in_samples(weights: Any) -> Floats:
        return np.bincount(entries.rounds[sampled], weights[sampled])[rounds].astype(float)

    ones = np.ones(len(loose))
    n_left = scope.sizes[rounds] - up_to(scope.until, ones) - n_rest

    def bounds(if_loose: Any, if_left: float) -> Floats:
        wrong, tried = np.where(loose, if_loose, is_wrong), _counts_to_try(n_rest)
        wrong_in_pool = tried[:, None] + up_to(last_pool, wrong) + if_left * n_left
        right_in_pool = n_rest + up_to(last_pool, ones) + n_left - wrong_in_pool
        ways = _log_draws(wrong_in_pool, in_samples(wrong))
        ways += _log_draws(right_in_pool, in_samples(ones - wrong))
        return _interval_and_median(tried, ways.sum(axis=1)) + wrong[loose & stays].sum()

    share = (is_wrong & sampled & ~is_open).sum() / max((sampled & ~is_open).sum(), 1)
    low, high = bounds(0.0, 1.0)[0], bounds(1.0, 0.0)[2]
    middle = bounds(np.where(entries.is_gone, share, p_wrong[entries.rows]), share)[1]
    return Estimate.of(np.clip(round(middle), low, high), low, high)


def _last_pool(checks: Checks) -> Ints:
    """For each row asked, the last round that could have drawn it at random."""
    entries = checks.entries
    last, is_added = entries.rounds - ~entries.is_random, entries.rounds == 0
    left = {name: r for r, facts in enumerate(checks.facts) for name in facts.get("added", ())}
    last[is_added] = [left.get(name, checks.n_rounds) for name in entries.ids[is_added]]
    return last


def _counts_to_try(most: int) -> Floats:
    if most <= MAX_COUNTS_TRIED:
        return np.arange(most + 1.0)
    return np.unique(np.round(most * np.linspace(0, 1, MAX_COUNTS_TRIED) ** 2))


def _log_draws(available: Floats, drawn: Floats) -> Floats:
    return gammaln(available + 1) - gammaln(available - drawn + 1)


def _interval_and_median(tried: Floats, log_likelihood: Floats) -> Floats:
    """The lower end, middle and upper end.

    The interval is the union of two. The likelihood-ratio interval can reach 0, but is too narrow
    where few rows of one kind were drawn. The flat-prior interval then matches Clopper-Pearson.
    The middle is the median under Jeffreys' prior.
    """
    drop = log_likelihood - log_likelihood.max()
    mass = np.exp(drop) * np.diff(tried, prepend=-1)

    def quantile(weights: Floats, share: float) -> float:
        return tried[np.searchsorted(np.cumsum(weights), share * weights.sum())]

    jeffreys = mass / np.sqrt((tried + 0.5) * (tried[-1] - tried + 0.5))
    ends = [*tried[drop >= -(Z95**2) / 2], quantile(mass, 0.025), quantile(mass, 0.975)]
    return np.array([min(ends), quantile(jeffreys, 0.5), max(ends)])
