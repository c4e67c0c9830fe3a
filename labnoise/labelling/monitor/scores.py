"""The consensus and each annotator, scored on gold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labnoise.data.tables.coded import GAP
from labnoise.labelling.agreement.kappa import grouped_agreement
from labnoise.labelling.monitor.units import ScoredUnits, is_latest
from labnoise.stats.arrays import Ints
from labnoise.stats.estimate import Estimate
from labnoise.stats.intervals import (
    figures_of,
    interval_columns,
    mean_of_shares,
    proportion,
    wilson_figures,
)

NO_GOLD = "no gold item was answered"
NONE_GIVEN = "no class of the gold was given"


@dataclass(frozen=True, eq=False)
class Scores:
    """The consensus on some gold items. Arrays have an entry per class that those items hold.

    Attributes:
        n_true: Items whose gold label is the class.
        n_given: Items that the consensus gave the class.
    """

    classes: Ints
    n_true: Ints
    n_given: Ints
    n_right: Ints
    n_tied: int

    @property
    def n_gold(self) -> int:
        return int(self.n_true.sum())

    @property
    def accuracy(self) -> Estimate:
        return proportion(int(self.n_right.sum()), self.n_gold, if_empty=NO_GOLD)

    @property
    def precision(self) -> Estimate:
        """The plain mean over the classes that were given."""
        return self._mean(self.n_given, NONE_GIVEN)

    @property
    def recall(self) -> Estimate:
        return self._mean(self.n_true, NO_GOLD)

    def _mean(self, trials: Ints, if_empty: str) -> Estimate:
        hits, total = mean_of_shares(self.n_right.astype(float), trials.astype(float))
        return proportion(float(hits), float(total), if_empty=if_empty if self.n_gold else NO_GOLD)


def score(units: ScoredUnits, rows: Ints) -> Scores:
    """`rows` are units of gold, one for each item."""
    gold, label = units.gold[rows], units.label[rows]
    n_true, n_given, n_right = (
        np.bincount(codes, minlength=units.answers.label.n_names)
        for codes in (gold, label[label != GAP], gold[gold == label])
    )
    held = np.flatnonzero(n_true)
    return Scores(held, n_true[held], n_given[held], n_right[held], int((label == GAP).sum()))


def class_table(scores: list[Scores], names: pd.Index) -> pd.DataFrame:
    """A row per class of each of `scores`, whose position is the index."""
    classes, n_true, n_given, n_right = (
        np.concatenate([getattr(one, name) for one in scores])
        for name in ("classes", "n_true", "n_given", "n_right")
    )
    return pd.DataFrame(
        {
            "label": names[classes],
            "n_gold": n_true,
            **interval_columns("precision", wilson_figures(n_right, n_given)),
            **interval_columns("recall", wilson_figures(n_right, n_true)),
        },
        index=np.repeat(np.arange(len(scores)), [len(one.classes) for one in scores]),
    )


def subset_table(units: ScoredUnits) -> pd.DataFrame | None:
    """A row per subset, over all batches. A gold item counts once, with its latest outcome."""
    if (subsets := units.answers.subset) is None:
        return None
    of_unit, size = np.zeros(len(units.item), np.intp), subsets.n_names
    of_unit[units.answers.item.codes] = subsets.codes
    gold = units.latest_gold(0, len(units.batch_names) - 1)
    trials = np.bincount(of_unit[gold], minlength=size)
    hits = np.bincount(of_unit[gold], units.right[gold], size)
    agreements = grouped_agreement(units.counts, of_unit, size)
    return pd.DataFrame(
        {
            "subset": subsets.names,
            "n_items": np.bincount(of_unit, minlength=size),
            "n_gold": trials,
            **interval_columns("accuracy", wilson_figures(hits, trials)),
            **interval_columns("disagreement", figures_of(x.disagreement for x in agreements)),
            **interval_columns("kappa", figures_of(x.kappa for x in agreements)),
        }
    )


def annotator_table(units: ScoredUnits, answers: Ints, group: Ints) -> pd.DataFrame:
    """A row per annotator in each `group` (the index) of these answers on gold.

    Of an annotator's answers on one item within a group, the latest counts.
    """
    annotators = units.answers.annotator
    unit = units.answers.item.codes[answers]
    slot, keys = pd.factorize(group * annotators.n_names + annotators.codes[answers], sort=True)
    counted = is_latest(slot * units.n_items + units.item[unit])
    right = units.answers.label.codes[answers] == units.gold[unit]
    hits, trials = (
        np.bincount(slot[rows], minlength=len(keys)) for rows in (counted & right, counted)
    )
    columns = {"annotator": annotators.names[keys % annotators.n_names], "n_gold": trials}
    accuracy = interval_columns("accuracy", wilson_figures(hits, trials))
    return pd.DataFrame({**columns, **accuracy}, index=keys // annotators.n_names)
