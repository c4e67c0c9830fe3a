"""When gold goes into a batch, which items do, and whether the pool needs new ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from labnoise.data.tables.coded import GAP, count_codes
from labnoise.data.tables.labels import match_labels
from labnoise.errors import listed
from labnoise.labelling.plan.content import ListContent
from labnoise.labelling.plan.ledger import Ledger, PlannedBatch
from labnoise.stats.arrays import Ints
from labnoise.stats.seeding import rng_for

WORKING_DAYS = 5
WORN_OUT = 0.25  # of the gold answers asked of annotators who have had the item before


@dataclass(frozen=True, eq=False)
class Exposure:
    """What earlier batches showed of the pool.

    Attributes:
        served: For each gold item, the number of batches that held it.
        seen: Gold items × today's team: how often each annotator has had each.
    """

    served: Ints
    seen: Ints


def count_exposure(past: Ledger, gold_ids: pd.Index, annotators: pd.Index) -> Exposure:
    planned = [entry for batch in past.batches for entry in batch.gold.items()]
    served = planned + [entry for one in past.handovers for entry in one.given.items()]
    item = gold_ids.get_indexer(pd.Index([name for name, _ in served]))
    rows = np.repeat(item, [len(names) for _, names in served])
    columns = annotators.get_indexer(pd.Index([name for _, names in served for name in names]))
    seen = np.zeros((len(gold_ids), len(annotators)), np.int32)
    current = (rows >= 0) & (columns >= 0)
    np.add.at(seen, (rows[current], columns[current]), 1)
    return Exposure(count_codes(item[: len(planned)], len(gold_ids)), seen)


def gold_is_due(name: str, earlier: Sequence[PlannedBatch], every: int | None) -> bool:
    """Every `every`th batch if that is set; weekly for batches named by date; otherwise always."""
    with_gold = [position for position, batch in enumerate(earlier) if batch.gold]
    if not with_gold:
        return True
    if every is not None:
        return len(earlier) - with_gold[-1] >= every
    last = earlier[with_gold[-1]]
    today, previous, last_gold = map(_as_date, (name, earlier[-1].name, last.name))
    if today is None or previous is None or last_gold is None:
        return True
    weeks = abs((_monday(today) - _monday(last_gold)).days) // 7
    if weeks != 1 or (today - previous).days >= WORKING_DAYS:
        return weeks > 0
    # Gold that always came on Monday would tell annotators which day to take care.
    return today.weekday() >= int(rng_for(last.fingerprint).integers(WORKING_DAYS))


def choose_gold(classes: Ints, history: Exposure, wanted: int, rng: np.random.Generator) -> Ints:
    """Rows of the pool: half spread evenly over the classes, and the rest the least seen.

    An even spread of all would wear out the few items of a rare class. Among items that were seen
    equally often, the classes take turns.
    """
    views = history.seen.sum(axis=1)
    order = np.lexsort((rng.random(len(classes)), history.served, views))
    label, views = classes[order], views[order]
    turn = pd.Series(label).groupby(label).cumcount().to_numpy()
    reserved = turn < max(1, wanted // (2 * len(np.unique(label))))
    # With more classes than places, those that were served least go first.
    class_served = np.bincount(classes, history.served)[label]
    first = np.where(reserved, class_served, np.inf)
    return np.sort(order[np.lexsort((turn, history.served[order], views, first))[:wanted]])


def _as_date(name: str) -> date | None:
    try:
        return date.fromisoformat(name)
    except ValueError:
        return None


def _monday(day: date) -> date:
    return day - timedelta(days=day.weekday())


def pool_warnings(
    content: ListContent,
    history: Exposure,
    chosen: Ints,
    assigned: Ints,
    wanted: int,
) -> Iterator[str]:
    """`assigned` has the annotators of each `chosen` item."""
    classes = content.rules.classes
    missing = np.array(classes, object)[match_labels(list(classes), content.classes) == GAP]
    pool, names = len(content.pool), content.classes.names
    if pool < wanted:
        yield f"The gold pool has only {pool:,} of the {wanted:,} items wanted in a batch."
    held = np.bincount(content.classes.codes, minlength=len(names)) > 0
    if absent := [*missing, *names[~held]]:
        yield f"The gold pool misses a class: {listed(absent)}. Nothing checks it; add some."
    elif len(names) == 1:
        yield f"The gold pool has one class only, {listed(names)}. Add the others."
    if classes and (others := content.offered[len(classes) :]):
        yield f"The gold has a label that --classes lacks, so it is offered too: {listed(others)}."
    if not len(chosen):
        return
    repeats = (history.seen[chosen[:, None], assigned] > 0).mean(axis=1)
    label = content.classes.codes[chosen]
    sizes = np.bincount(label, minlength=len(names))
    by_class = np.bincount(label, repeats, len(names)) / np.maximum(sizes, 1)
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


def gold_by_class(content: ListContent, history: Exposure, chosen: Ints) -> pd.DataFrame:
    unseen = np.setdiff1d(np.flatnonzero(history.served == 0), chosen)
    counts = {
        name: np.bincount(content.classes.codes[rows], minlength=content.classes.n_names)
        for name, rows in (("batch", chosen), ("pool", ...), ("unseen", unseen))
    }
    return pd.DataFrame({"label": content.classes.names, **counts})
