"""Each version of the instructions, judged on gold."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from labnoise.labelling.monitor.alerts import DOUBT_LEVEL
from labnoise.labelling.monitor.causes import units_to_read
from labnoise.labelling.monitor.scores import Scores, score
from labnoise.labelling.monitor.units import ScoredUnits, is_latest
from labnoise.labelling.to_read import ItemToRead
from labnoise.stats.arrays import Bools, Ints
from labnoise.stats.estimate import Estimate
from labnoise.stats.exact import fisher_test, probability_at_most, sign_test
from labnoise.stats.intervals import wilson_bounds

MAX_MORE_ITEMS = 10_000
MAX_ITEMS_LISTED = 100
CHANGE_LEVEL = 0.05


@dataclass(frozen=True)
class Change:
    """A version against the one before it.

    Attributes:
        n_fixed: Of the `n_shared` items that both had, those that went from wrong to right.
        paired: Whether the test is on those items, which it is when they are most of the gold.
    """

    previous: Any
    verdict: Literal["better", "worse", "unclear"]
    p_value: float
    paired: bool
    n_shared: int
    n_fixed: int
    n_broken: int


@dataclass(frozen=True)
class FailingClass:
    label: Any
    n_missed: int
    n_gold: int


@dataclass(frozen=True)
class Pilot:
    """`more_items` is the new gold that would settle the verdict if accuracy held.

    It is None when the verdict is settled, or accuracy is too near the threshold to settle it.
    """

    version: Any
    bar: float
    n_gold: int
    accuracy: Estimate
    verdict: Literal["above", "below", "needs more"]
    more_items: int | None
    change: Change | None
    failing_classes: tuple[FailingClass, ...]
    n_failing: int
    failing_items: tuple[ItemToRead, ...]


def judge_pilots(units: ScoredUnits, names: pd.Index, threshold: float) -> list[Pilot]:
    """In the order in which the versions first appear in the batches."""
    pilots: list[Pilot] = []
    before: tuple[Any, Ints] | None = None
    for version in pd.unique(units.version).tolist():
        rows = units.scored[units.version[units.scored] == version]
        rows = rows[is_latest(units.item[rows])]
        scores, missed = score(units, rows), rows[~units.right[rows]]
        verdict, more = _verdict(len(rows) - len(missed), len(rows), threshold)
        pilots.append(
            Pilot(
                version=names[version],
                bar=threshold,
                n_gold=len(rows),
                accuracy=scores.accuracy,
                verdict=verdict,
                more_items=more,
                change=_change(units, *before, rows) if before and len(rows) else None,
                failing_classes=_failing_classes(scores, units.answers.label.names, threshold),
                n_failing=len(missed),
                failing_items=units_to_read(units, missed[:MAX_ITEMS_LISTED]),
            )
        )
        if len(rows):
            before = names[version], rows
    return pilots


def _verdict(
    hits: int, trials: int, threshold: float
) -> tuple[Literal["above", "below", "needs more"], int | None]:
    # With no gold yet, assume no misses, which gives the fewest items that could be enough.
    accuracy = hits / trials if trials else 1.0
    sizes = trials + np.arange(MAX_MORE_ITEMS + 1)
    low, high = wilson_bounds(accuracy * sizes, sizes)
    settled: Bools = (low >= threshold) & (sizes > 0)
    if accuracy < threshold:
        # Wilson's upper bound is too low on a few items, so the exact test must agree.
        p_values = probability_at_most(accuracy * sizes, sizes, threshold)
        settled = (high < threshold) & (p_values < DOUBT_LEVEL)
    if settled[0]:
        return ("below" if accuracy < threshold else "above"), None
    return "needs more", int(settled.argmax()) if settled.any() else None


def _change(units: ScoredUnits, previous: Any, old: Ints, new: Ints) -> Change:
    was, now = units.right[old], units.right[new]
    _, in_old, in_new = np.intersect1d(units.item[old], units.item[new], return_indices=True)
    fixed, broken = int((now[in_new] > was[in_old]).sum()), int((now[in_new] < was[in_old]).sum())
    paired = 2 * len(in_old) > min(len(old), len(new))
    if paired:
        p_value, rose = sign_test(fixed, broken), fixed > broken
    else:
        p_value = fisher_test(int(now.sum()), len(now), int(was.sum()), len(was))
        rose = bool(now.mean() > was.mean())
    return Change(
        previous=previous,
        verdict="unclear" if p_value >= CHANGE_LEVEL else "better" if rose else "worse",
        p_value=p_value,
        paired=paired,
        n_shared=len(in_old),
        n_fixed=fixed,
        n_broken=broken,
    )


def _failing_classes(scores: Scores, names: pd.Index, threshold: float) -> tuple[FailingClass, ...]:
    recall, missed = scores.n_right / scores.n_true, scores.n_true - scores.n_right
    return tuple(
        FailingClass(names[scores.classes[at]], int(missed[at]), int(scores.n_true[at]))
        for at in np.argsort(recall, kind="stable")
        if recall[at] < threshold
    )
