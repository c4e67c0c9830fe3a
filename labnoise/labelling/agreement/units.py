"""Which answers are compared with each other."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.tables.coded import GAP, Coded
from labnoise.stats.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Units:
    """A unit is an item, or one serving of an item that somebody answered in several batches.

    Attributes:
        of_answer: Each answer's unit.
        item: Each unit's item code.
        has_repeats: Somebody has several answers in one unit, as `keep_repeats` allows.
        rounds: For each unit, the number of units that its item has.
        occasions: Each unit's batch, instructions and time limit, where they split items.
    """

    of_answer: Ints
    item: Ints
    rounds: Floats
    has_repeats: bool = False
    occasions: dict[str, Coded] = field(default_factory=dict)


def comparison_units(annotations: Annotations, *, by_limit: bool = False) -> Units:
    """Split items that were served again, so that nobody is compared with themselves.

    With `by_limit`, every item is split by its time limits too.
    """
    item, annotator = annotations.item.codes, annotations.annotator
    n_items = annotations.item.n_names
    again = np.zeros(n_items, bool)
    again[_answered_again(item, annotator)] = True
    given = {"batch": annotations.batch, "instructions": annotations.instructions}
    occasions = {
        name: replace(occasion, codes=np.where(again[item], occasion.codes, GAP))
        for name, occasion in given.items()
        if occasion is not None and again.any()
    }
    if annotations.time_limit is not None and (by_limit or again.any()):
        codes, limits = pd.factorize(annotations.time_limit, sort=True)
        codes = codes if by_limit else np.where(again[item], codes, GAP)
        occasions["time_limit"] = Coded(codes, pd.Index(limits))
    if not occasions and not again.any():
        return Units(item, np.arange(n_items), np.ones(n_items))
    unit = item.astype(np.int64)
    for occasion in occasions.values():
        unit = pd.factorize(unit * (occasion.n_names + 1) + occasion.codes + 1, sort=True)[0]
    any_answer = np.zeros(int(unit.max()) + 1, np.intp)
    any_answer[unit] = np.arange(len(unit))
    unanswered = np.flatnonzero(np.bincount(item, minlength=n_items) == 0)
    unit_item = np.append(item[any_answer], unanswered)
    gaps = np.full(len(unanswered), GAP)
    return Units(
        unit,
        unit_item,
        np.bincount(unit_item)[unit_item].astype(float),
        bool(again.any() and len(_answered_again(unit, annotator))),
        {
            name: replace(occasion, codes=np.append(occasion.codes[any_answer], gaps))
            for name, occasion in occasions.items()
        },
    )


def _answered_again(unit: Ints, annotator: Coded) -> Ints:
    keys = np.sort(unit.astype(np.int64) * annotator.n_names + annotator.codes)
    return keys[1:][keys[1:] == keys[:-1]] // max(annotator.n_names, 1)
