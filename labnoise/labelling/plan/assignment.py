"""Which people get which item."""

import numpy as np

from labnoise.stats.arrays import Bools, Ints

MIN_ROUNDS, MAX_ROUNDS = 12, 400
TRADES_TRIED = 20_000


def assign(
    loads: Ints, per_task: int, doubted: Bools, rng: np.random.Generator, seen: Ints | None = None
) -> Ints:
    """Items × `per_task` people, all different within a row, person `p` in `loads[p]` rows.

    A regular layout is shuffled by trades between items, so that people work beside many
    colleagues, which is what comparing them takes. No trade brings doubted people together, who
    could outvote a sound one, or adds to the repeats in `seen` (items × people).
    """
    n_items = int(loads.sum()) // per_task
    # Nobody has more than `n_items`, so a person's run never comes round to the same row.
    order = np.argsort(doubted, kind="stable")
    people = np.repeat(order, loads[order]).reshape(per_task, n_items).T[rng.permutation(n_items)]
    half = n_items // 2
    rounds = int(np.clip(TRADES_TRIED // max(half, 1), MIN_ROUNDS, MAX_ROUNDS)) if half else 0
    for _ in range(rounds):
        rows = rng.permutation(n_items)[: 2 * half].reshape(2, half)
        places = rng.integers(per_task, size=(2, half))
        leaving = people[rows, places]
        coming = leaving[::-1]
        crews = [people[rows, place] for place in range(per_task)]
        fine = ~np.logical_or.reduce([crew == coming for crew in crews]).any(axis=0)
        if doubted.any():
            staying = sum(doubted[crew].astype(int) for crew in crews) - doubted[leaving]
            fine &= (staying * doubted[coming] - staying * doubted[leaving]).sum(axis=0) <= 0
        if seen is not None:
            fine &= (seen[rows, coming] - seen[rows, leaving]).sum(axis=0) <= 0
        people[rows[:, fine], places[:, fine]] = coming[:, fine]
    return people
