"""How many answers each annotator is asked for, and on which items."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labnoise.data.tables.shares import parse_share
from labnoise.errors import InputError
from labnoise.labelling.plan.team import Team
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.counts import sparse_counts

DEFAULT_CAP = 2  # times an even share
MAX_GOLD_IN_A_LIST = 1 / 3
MIN_ROUNDS, MAX_ROUNDS = 12, 400
TRADES_TRIED = 20_000


@dataclass(frozen=True, eq=False)
class Workload:
    """Per annotator. `cap` is the most that anyone may get, gold included."""

    tasks: Ints
    gold: Ints
    cap: int


def share_out(
    team: Team, n_tasks: int, n_gold: int, per_task: int, cap: int | None, seen: Ints, taken: Ints
) -> Workload:
    """Split the work by weight.

    Args:
        seen: The gold that each annotator has had so far.
        taken: What each has of this batch already, which counts towards a `cap` that was given.
    """
    n_items = n_tasks + n_gold
    answers = n_items * per_task
    if not answers:
        return Workload(np.zeros_like(taken), np.zeros_like(taken), cap or int(taken.max()))
    limit = min(cap or math.ceil(DEFAULT_CAP * answers / team.size), n_items)
    _check_possible(team.size, answers, per_task, limit)
    room = np.full(team.size, limit) if cap is None else np.minimum(cap - taken, limit)
    if room.sum() < answers:
        raise InputError(
            f"At no more than {cap:,} each, the tasks that go out again leave too little room for"
            " the others. Add to the team, raise --cap, or plan fewer tasks."
        )
    # Where there is not enough to go round, those who have been checked least come first.
    queue = np.argsort(seen, kind="stable")
    least = np.where(team.is_new, answers // team.size, min(1, answers // team.size))
    loads = apportion(answers, team.weight, least, room, queue)

    # Gold is split evenly, not by weight: judging an annotator takes as much of it on a short list.
    most = np.ceil(loads * max(MAX_GOLD_IN_A_LIST, n_gold / n_items)).astype(int)
    gold = apportion(
        n_gold * per_task,
        np.where(team.is_new, 2.0, 1.0),
        np.maximum(loads - n_tasks, 0),
        np.minimum(most, np.minimum(loads, n_gold)),
        queue,
    )
    return Workload(loads - gold, gold, max(limit, int((loads + taken).max())))


def apportion(total: int, weights: Floats, least: Ints, most: Ints, queue: Ints) -> Ints:
    """Whole numbers within the bounds that add up to `total`, as near to the weights as may be.

    What rounding leaves over goes to the largest remainders, and among equals along `queue`.
    """
    low, high = 0.0, total / weights.min()
    for _ in range(80):
        scale = (low + high) / 2
        enough = np.clip(scale * weights, least, most).sum() >= total
        low, high = (low, scale) if enough else (scale, high)
    exact = np.clip(high * weights, least, most).round(6)
    counts = exact.astype(int)
    by_remainder = queue[np.argsort((counts - exact)[queue].round(6), kind="stable")]
    counts[by_remainder[: total - counts.sum()]] += 1
    return counts


def cap_in_answers(cap: int | float | str | None, answers: int) -> int | None:
    if cap is None:
        return None
    if str(cap).strip().isdecimal() or (isinstance(cap, float) and cap > 1 and cap.is_integer()):
        limit = int(cap)
    else:
        try:
            limit = math.floor(round(parse_share(cap) * answers, 6))
        except InputError:
            raise InputError(
                "--cap must be a count, such as 200, or a share of the batch's answers,"
                f" such as 20%, but is {str(cap)!r}."
            ) from None
    if limit < 1:
        raise InputError(
            f"--cap {cap} allows nobody even one of the batch's {answers:,} answers. Raise it."
        )
    return limit


def _check_possible(annotators: int, answers: int, per_task: int, limit: int) -> None:
    needed = max(per_task, math.ceil(answers / limit))
    if annotators >= needed:
        return
    short = f"{needed - annotators:,} more {'person' if needed - annotators == 1 else 'people'}"
    if needed == per_task:
        raise InputError(
            f"This plan needs {short}: each task goes to {per_task} different people, and the team"
            f" has {annotators:,}. Add to the team, or lower --per-task."
        )
    least_cap = math.ceil(answers / annotators)
    other = f"raise --cap to {least_cap:,}, " if annotators >= per_task else ""
    raise InputError(
        f"This plan needs {short}: {answers:,} answers at no more than {limit:,} each take"
        f" {needed:,}, and the team has {annotators:,}."
        f" Add to the team, {other}or plan fewer tasks."
    )


def assign(
    loads: Ints, per_task: int, doubted: Bools, rng: np.random.Generator, seen: Ints | None = None
) -> Ints:
    """Items × `per_task` annotators, all different within a row, annotator `p` in `loads[p]` rows.

    It starts from a regular layout and swaps annotators between items at random, so that each
    shares items with many colleagues. No swap may bring `doubted` annotators together, who could
    outvote a sound one, or hand out more items that were `seen` before (items × annotators).
    """
    n_items = int(loads.sum()) // per_task
    # Filled column by column. No load exceeds `n_items`, so nobody lands in a row twice.
    order = np.argsort(doubted, kind="stable")
    layout = np.repeat(order, loads[order]).reshape(per_task, n_items).T
    annotators = layout[rng.permutation(n_items)]
    half = n_items // 2
    rounds = int(np.clip(TRADES_TRIED // max(half, 1), MIN_ROUNDS, MAX_ROUNDS)) if half else 0
    for _ in range(rounds):
        rows = rng.permutation(n_items)[: 2 * half].reshape(2, half)
        places = rng.integers(per_task, size=(2, half))
        leaving = annotators[rows, places]
        coming = leaving[::-1]
        columns = [annotators[rows, place] for place in range(per_task)]
        fine = ~np.logical_or.reduce([column == coming for column in columns]).any(axis=0)
        if doubted.any():
            staying = sum(doubted[column].astype(int) for column in columns) - doubted[leaving]
            fine &= (staying * doubted[coming] - staying * doubted[leaving]).sum(axis=0) <= 0
        if seen is not None:
            fine &= (seen[rows, coming] - seen[rows, leaving]).sum(axis=0) <= 0
        annotators[rows[:, fine], places[:, fine]] = coming[:, fine]
    return annotators


def assign_fresh(
    wanted: Ints, had: pd.DataFrame, team: Team, room: Ints, rng: np.random.Generator
) -> Ints:
    """Items × places: annotators who have not `had` the item, or -1 where there is none left.

    Args:
        wanted: How many each item is to get.
        had: `task`, a position in `wanted` or -1, and `annotator`, a name.
        room: The most that each annotator may get.
    """
    pairs = np.stack(
        [had["task"].to_numpy(int), team.names.get_indexer(pd.Index(had["annotator"]))]
    )
    tasks, people = pairs[:, (pairs >= 0).all(axis=0)]
    barred = sparse_counts(tasks, people, (len(wanted), team.size))
    assigned = np.full((len(wanted), wanted.max(initial=0)), -1)
    loads, doubted = np.zeros(team.size, int), team.doubted
    # Those with the fewest candidates first; each to whoever is furthest behind their share.
    for item in np.lexsort((rng.random(len(wanted)), -np.diff(barred.indptr))).tolist():
        is_free = loads < room
        is_free[barred.indices[barred.indptr[item] : barred.indptr[item + 1]]] = False
        free = np.flatnonzero(is_free)
        queue = free[np.argsort((loads[free] + rng.random(len(free))) / team.weight[free])]
        is_second_doubted = doubted[queue] & (doubted[queue].cumsum() > 1)
        chosen = queue[np.argsort(is_second_doubted, kind="stable")][: wanted[item]]
        assigned[item, : len(chosen)] = chosen
        loads[chosen] += 1
    return assigned
