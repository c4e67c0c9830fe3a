"""Choose the test rows: a third of each class, with the rows of one unit kept together."""

import numpy as np

from labnoise.models.folds import deal_folds
from labnoise.stats.arrays import Bools, Ints
from labnoise.stats.seeding import rng_for, uniform_for

TEST_ONE_IN = 3
MAX_DEALS = 30
FAIR_WITHIN = 0.05
# Chosen row by row, a small class can stray far from a third.
MIN_TEST_SHARE, MAX_TEST_SHARE = 0.2, 0.5


def hold_out_by_position(codes: Ints, units: Ints, seed: int) -> Bools:
    """Units are dealt whatever their size, so uneven ones may take several deals to be fair."""
    rng, sizes, deals = rng_for("split", seed), np.bincount(codes), []
    for _ in range(MAX_DEALS):
        is_test = deal_folds(codes, units, TEST_ONE_IN, rng) == 1
        tested = np.bincount(codes[is_test], minlength=len(sizes))
        # Rows too many or too few in each class, beyond what rounding explains.
        off = np.maximum(np.abs(tested - sizes / TEST_ONE_IN) - 1, 0).sum()
        deals.append((off, is_test))
        if off <= FAIR_WITHIN * len(codes):
            break
    _, is_test = min(deals, key=lambda deal: deal[0])
    return _with_every_class_learnt(is_test, codes, units)


def hold_out_by_key(codes: Ints, units: Ints, keys: Ints, seed: int) -> Bools:
    """Each unit's side follows from the key of its first row, so other rows can come and go."""
    _, first, unit_of_row, sizes = np.unique(
        units, return_index=True, return_inverse=True, return_counts=True
    )
    draws = uniform_for(keys[first], "split", seed)
    is_test = draws < 1 / TEST_ONE_IN
    for code in np.unique(codes[first]):
        own = np.flatnonzero(codes[first] == code)
        if not MIN_TEST_SHARE <= sizes[own] @ is_test[own] / sizes[own].sum() <= MAX_TEST_SHARE:
            is_test[own] = _first_third(np.argsort(draws[own], kind="stable"), sizes[own])
    return _with_every_class_learnt(is_test[unit_of_row], codes, units)


def _first_third(order: Ints, sizes: Ints) -> Bools:
    """Take each unit in turn if that brings the rows taken nearer to a third."""
    taken, wanted = np.zeros(len(sizes), bool), sizes.sum() / TEST_ONE_IN
    for unit in order:
        if sizes[unit] < 2 * wanted:
            taken[unit], wanted = True, wanted - sizes[unit]
    return taken


def _with_every_class_learnt(is_test: Bools, codes: Ints, units: Ints) -> Bools:
    unlearnt = np.isin(codes, np.setdiff1d(codes, codes[~is_test]))
    return is_test & ~np.isin(units, units[unlearnt])
