"""Whether the gold pool still does its job."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.tables.coded import GAP, match_labels
from labnoise.errors import listed
from labnoise.labelling.plan.content import Content
from labnoise.labelling.plan.gold_schedule import Exposure
from labnoise.labelling.plan.work_lists import Deal

WORN_OUT = 0.25  # of the gold answers asked of people who have had the item before


def pool_warnings(
    content: Content, history: Exposure, dealt: Deal, wanted: int, classes: Sequence[Any]
) -> Iterator[str]:
    """`classes` are those that the pool should cover, besides its own."""
    chosen, crews = dealt.chosen, dealt.gold_crews
    missing = np.array(classes, object)[match_labels(list(classes), content.classes) == GAP]
    pool, names = len(content.pool), content.classes.names
    if pool < wanted:
        yield f"The gold pool has only {pool:,} of the {wanted:,} items wanted in a batch."
    held = np.bincount(content.classes.codes, minlength=len(names)) > 0
    if absent := [*missing, *names[~held]]:
        yield f"The gold pool misses a class: {listed(absent)}. Nothing checks it; add some."
    elif len(names) == 1:
        yield f"The gold pool has one class only, {listed(names)}. Add the others."
    if not len(chosen):
        return
    repeats = (history.seen[chosen[:, None], crews] > 0).mean(axis=1)
    label = content.classes.codes[chosen]
    by_class = np.bincount(label, repeats, len(names)) / np.maximum(
        np.bincount(label, minlength=len(names)), 1
    )
    if repeats.mean() >= WORN_OUT:
        yield (
            f"The gold pool is worn out: {repeats.mean():.0%} of this batch's gold goes to people"
            " who have seen it before. Add new gold."
        )
    elif (by_class >= 2 * WORN_OUT).any():
        yield (
            f"The gold for {listed(names[by_class >= 2 * WORN_OUT])} is worn out: most of it goes"
            " to people who have seen it before. Add new gold."
        )


def gold_by_class(content: Content, history: Exposure, dealt: Deal) -> pd.DataFrame:
    unseen = np.setdiff1d(np.flatnonzero(history.served == 0), dealt.chosen)
    counts = {
        name: np.bincount(content.classes.codes[rows], minlength=content.classes.n_names)
        for name, rows in (("batch", dealt.chosen), ("pool", ...), ("unseen", unseen))
    }
    return pd.DataFrame({"label": content.classes.names, **counts})
