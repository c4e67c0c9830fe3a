"""When gold goes into a batch, and which."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from labnoise.labelling.plan.ledger import PlannedBatch
from labnoise.stats.arrays import Ints
from labnoise.stats.seeding import rng_for

WORKING_DAYS = 5


@dataclass(frozen=True, eq=False)
class Exposure:
    """What earlier batches showed of the pool.

    Attributes:
        served: For each gold item, the number of batches that held it.
        seen: Gold items × today's team: how often each person has had each.
    """

    served: Ints
    seen: Ints


def exposure(earlier: Sequence[PlannedBatch], gold_ids: pd.Index, people: pd.Index) -> Exposure:
    servings = [serving for batch in earlier for serving in batch.gold.items()]
    item = gold_ids.get_indexer([name for name, _ in servings])
    rows = np.repeat(item, [len(crew) for _, crew in servings])
    columns = people.get_indexer([person for _, crew in servings for person in crew])
    seen = np.zeros((len(gold_ids), len(people)), np.int32)
    current = (rows >= 0) & (columns >= 0)
    np.add.at(seen, (rows[current], columns[current]), 1)
    return Exposure(np.bincount(item[item >= 0], minlength=len(gold_ids)), seen)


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
    # Gold that always came on Monday would tell people which day to take care.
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
