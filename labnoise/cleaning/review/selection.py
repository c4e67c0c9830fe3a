"""Choose a round: the rows most worth a check, and some at random."""

from dataclasses import dataclass

import numpy as np

from labnoise.cleaning.review.finder_output import Clues
from labnoise.cleaning.review.posterior import Belief
from labnoise.cleaning.sheets import Checks
from labnoise.data.tables.coded import GAP
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.seeding import rng_for

# A random row finds fewer mistakes than a chosen one, and each adds less than the one before.
EARLY_ROWS, EARLY_SHARE, LATER_SHARE = 100, 0.2, 0.05
EXPLORATION_WEIGHT = 2.0  # what settling the neighbours is worth, per unit of the graph's weight
MAX_SPREAD_OUT = 100  # rows of one round that are picked one at a time


@dataclass(frozen=True, eq=False)
class Batch:
    """Shuffled rows, with each one's chance of being drawn; NaN for a chosen row."""

    rows: Ints
    chances: Floats


def unasked(clues: Clues, checks: Checks) -> Ints:
    """The labelled rows that are not on the sheet, in the order of their ids."""
    is_free = clues.given != GAP
    is_free[checks.rows] = False
    return clues.order[is_free[clues.order]]


def next_batch(
    clues: Clues,
    belief: Belief,
    checks: Checks,
    size: int,
    *,
    random: float | None = None,
    seed: int = 0,
) -> Batch:
    """Up to `size` new rows. The random ones are drawn evenly from all that were not chosen."""
    free, before = unasked(clues, checks), int((checks.rounds > 0).sum())
    size = min(size, len(free))
    if random is None:
        n_random = _random_quota(before + size) - _random_quota(before)
    else:
        n_random = int(np.ceil(round(random * size, 6)))
    chosen = _most_worth_checking(clues, belief, checks, free, size - n_random)
    pool = free[~np.isin(free, chosen)]
    rng = rng_for("review", seed, before)
    rows = np.concatenate([chosen, rng.choice(pool, n_random, replace=False)])
    chances = np.repeat([np.nan, n_random / max(len(pool), 1)], [len(chosen), n_random])
    shuffled = rng.permutation(size)
    return Batch(rows[shuffled], chances[shuffled])


def _random_quota(n_rows: int) -> int:
    early = min(n_rows, EARLY_ROWS)
    return round(EARLY_SHARE * early + LATER_SHARE * (n_rows - early))


def _most_worth_checking(
    clues: Clues, belief: Belief, checks: Checks, free: Ints, count: int
) -> Ints:
    """Likely mistakes, the more so where a verdict would settle doubtful rows around them."""
    wrong, graph = belief.wrong[free], clues.graph
    picked: list[int] = []
    if graph and belief.graph_weight > 0:
        closeness, node = graph.closeness, graph.node[free]
        doubt = np.bincount(node, 1 - belief.chances[free].max(axis=1), len(closeness))
        doubt = (doubt / np.bincount(graph.node)).astype(np.float32)
        for asked in graph.node[checks.rows]:
            doubt *= 1 - closeness[asked]
        # The root lets a central row win over a slightly more suspect one on the fringe.
        suspicion = np.sqrt(wrong)
        for _ in range(min(count, MAX_SPREAD_OUT)):
            doubt[doubt < 1e-6] = 0  # arithmetic on subnormal numbers is slow
            settled = np.maximum(closeness @ doubt - doubt, 0)
            worth = suspicion * (1 + EXPLORATION_WEIGHT * belief.graph_weight * settled[node])
            picked.append(int(worth.argmax()))
            suspicion[picked[-1]] = -1
            doubt *= (1 - closeness[node[picked[-1]]]) ** 3
        wrong[picked] = -1
    rest = np.argsort(-wrong, kind="stable")[: count - len(picked)]
    return free[np.concatenate([picked, rest]).astype(np.int64)]
