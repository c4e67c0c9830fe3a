"""Choose a round (the rows most worth a check, and some at random), and make its lines."""

import numpy as np
import pandas as pd

from labnoise.cleaning.find.scoring import best_other
from labnoise.cleaning.review.finder_output import FinderOutput
from labnoise.cleaning.review.posterior import Posterior
from labnoise.cleaning.sheets.checks import Checks
from labnoise.cleaning.sheets.words import special_words
from labnoise.data.tables.coded import GAP
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.seeding import rng_for

# The share of rows drawn at random falls, since each narrows the estimate less than the last.
EARLY_ROWS, EARLY_SHARE, LATER_SHARE = 100, 0.2, 0.05
EXPLORATION_WEIGHT = 2.0  # what settling the neighbours is worth, per unit of the graph's weight
MAX_SPREAD_OUT = 100  # rows of one round that are picked one at a time
OWN_COLUMNS = ("label", "suggested", "verdict")


def unasked(finder: FinderOutput, checks: Checks) -> Ints:
    """The labelled rows that are not on the sheet, in the order of their ids."""
    is_free = finder.given != GAP
    is_free[checks.rows] = False
    return finder.order[is_free[finder.order]]


def select_rows(
    finder: FinderOutput,
    posterior: Posterior,
    checks: Checks,
    size: int,
    *,
    random: float | None = None,
    seed: int = 0,
) -> tuple[Ints, Floats]:
    """Up to `size` new rows, shuffled, and each one's probability of being drawn.

    That is NaN for a chosen row. The random ones are drawn evenly from all that were not chosen.
    """
    free, before = unasked(finder, checks), int((checks.entries.rounds > 0).sum())
    size = min(size, len(free))
    if random is None:
        n_random = _random_quota(before + size) - _random_quota(before)
    else:
        n_random = int(np.ceil(round(random * size, 6)))
    chosen = _most_worth_checking(finder, posterior, checks, free, size - n_random)
    pool = free[~np.isin(free, chosen)]
    rng = rng_for("review", seed, before)
    rows = np.concatenate([chosen, rng.choice(pool, n_random, replace=False)])
    probabilities = np.repeat([np.nan, n_random / max(len(pool), 1)], [len(chosen), n_random])
    shuffled = rng.permutation(size)
    return rows[shuffled], probabilities[shuffled]


def _random_quota(n_rows: int) -> int:
    early = min(n_rows, EARLY_ROWS)
    return round(EARLY_SHARE * early + LATER_SHARE * (n_rows - early))


def _most_worth_checking(
    finder: FinderOutput, posterior: Posterior, checks: Checks, free: Ints, count: int
) -> Ints:
    """Likely mistakes, the more so where a verdict would settle doubtful rows around them."""
    wrong, graph = posterior.wrong[free], finder.graph
    picked: list[int] = []
    if graph and posterior.graph_weight > 0:
        closeness, node = graph.closeness, graph.node[free]
        doubt = np.bincount(node, 1 - posterior.probabilities[free].max(axis=1), len(closeness))
        doubt = (doubt / np.bincount(graph.node)).astype(np.float32)
        for asked in graph.node[checks.rows]:
            doubt *= 1 - closeness[asked]
        # The square root lets a row with many doubtful neighbours beat a slightly more suspect one.
        priority = np.sqrt(wrong)
        for _ in range(min(count, MAX_SPREAD_OUT)):
            doubt[doubt < 1e-6] = 0  # arithmetic on subnormal numbers is slow
            settled = np.maximum(closeness @ doubt - doubt, 0)
            worth = priority * (1 + EXPLORATION_WEIGHT * posterior.graph_weight * settled[node])
            picked.append(int(worth.argmax()))
            priority[picked[-1]] = -1
            doubt *= (1 - closeness[node[picked[-1]]]) ** 3
        wrong[picked] = -1
    rest = np.argsort(-wrong, kind="stable")[: count - len(picked)]
    return free[np.concatenate([picked, rest]).astype(np.int64)]


def sheet_lines(
    finder: FinderOutput, content: pd.DataFrame, posterior: Posterior, rows: Ints, is_random: Bools
) -> pd.DataFrame:
    """The sheet's columns for `rows`. A random row gets no suggestion to sway its verdict."""
    labels = finder.dataset.labels
    chances = posterior.probabilities[rows]
    # To suggest the very label that `find` has flagged would vouch for it.
    others = best_other(chances, labels.codes[rows])
    suggested = np.where(finder.flagged[rows], others, chances.argmax(axis=1))
    names = labels.decode(np.where(is_random, GAP, suggested))
    if (is_junk := finder.no_class[rows] & ~is_random).any():
        names = np.where(is_junk, special_words(labels)[1], names.astype(object))
    cells = (labels.decode(labels.codes[rows]), names, None)
    own = pd.DataFrame(dict(zip(OWN_COLUMNS, cells, strict=True)))
    theirs = content.iloc[rows].reset_index(drop=True)
    theirs = theirs.rename(columns=lambda n: f"{n} (data)" if n in OWN_COLUMNS else n)
    return pd.concat([own, theirs], axis=1)
