"""Which answers are compared with each other."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.units import answered_again, split_into_units
from labnoise.data.tables.coded import GAP, Coded
from labnoise.stats.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Units:
    """An item is one unit, unless somebody answered it in several contexts: then one in each.

    Attributes:
        of_answer: Each answer's unit.
        item: Each unit's item code.
        has_repeats: Somebody has several answers in one unit, as `keep_repeats` allows.
        context: Each unit's batch, instructions and time limit, where they split items.
    """

    of_answer: Ints
    item: Ints
    has_repeats: bool
    context: dict[str, Coded]

    @property
    def coded(self) -> Coded:
        return Coded(self.of_answer, pd.RangeIndex(len(self.item)))

    @property
    def units_per_item(self) -> Floats:
        """For each unit, the number of units that its item has."""
        return np.bincount(self.item)[self.item].astype(float)


def comparison_units(annotations: Annotations, *, by_limit: bool = False) -> Units:
    """Split items that were answered again, so that nobody is compared with themselves.

    With `by_limit`, every item is split by its time limits too.
    """
    item, context = annotations.item, {}
    again = np.isin(item.codes, answered_again(item.codes, annotations.annotator), kind="table")
    for name, part in annotations.context.items():
        if by_limit and name == "time_limit":
            context[name] = part
        elif again.any():
            context[name] = replace(part, codes=np.where(again, part.codes, GAP))
    if not context:
        return Units(item.codes, np.arange(item.n_names), bool(again.any()), {})
    unit, (unit_item, *parts) = split_into_units(item, *context.values())
    unanswered = np.flatnonzero(np.bincount(item.codes, minlength=item.n_names) == 0)
    gaps = np.full(len(unanswered), GAP)
    parts = [replace(part, codes=np.append(part.codes, gaps)) for part in parts]
    return Units(
        of_answer=unit,
        item=np.append(unit_item.codes, unanswered),
        has_repeats=len(answered_again(unit, annotations.annotator)) > 0,
        context=dict(zip(context, parts, strict=True)),
    )
