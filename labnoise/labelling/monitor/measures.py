"""Each measure that has a bar, as evidence for the alert rule, where a higher share is better."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labnoise.data.tables.coded import GAP
from labnoise.labelling.agreement.kappa import NO_PAIRS, grouped_agreement
from labnoise.labelling.monitor.alerts import Evidence
from labnoise.labelling.monitor.periods import closing_rows
from labnoise.labelling.monitor.scores import NO_GOLD, NONE_GIVEN
from labnoise.labelling.monitor.servings import Servings
from labnoise.labelling.monitor.thresholds import Bar
from labnoise.stats.arrays import Bools, Ints
from labnoise.stats.estimate import Estimate
from labnoise.stats.intervals import effective_trials, figures_of, wilson_figures

MIN_FOR_KAPPA = 30  # items; on fewer, kappa is biased low, and pooling would not cure that

# A measure's value is offset + slope × its share.
SCALES = {"disagreement": (1.0, -1.0), "kappa": (-1.0, 2.0)}


@dataclass(frozen=True, eq=False)
class Measure:
    """One thing to watch.

    Attributes:
        name: `accuracy`, `precision`, `recall`, `annotator_accuracy`, `kappa` or `disagreement`.
        averaged: The series are classes, and the bar is on their mean.
        members: The name of each series, when each is held to the bar on its own.
        if_empty: Why there is no evidence, should there be none.
        undefined: The batches that had the answers to show the measure, and still no value.
    """

    name: str
    bar: float
    evidence: Evidence
    if_empty: str
    averaged: bool = False
    members: pd.Index | None = None
    undefined: frozenset[int] = frozenset()

    @property
    def share_bar(self) -> float:
        offset, slope = SCALES.get(self.name, (0, 1))
        return round((self.bar - offset) / slope, 12)

    def estimate(self, hits: float, trials: float) -> Estimate:
        """On the measure's own scale."""
        offset, slope = SCALES.get(self.name, (0, 1))
        value, *ends = offset + slope * wilson_figures(hits, trials)
        return Estimate.of(value, min(ends), max(ends), if_empty=NONE_GIVEN)


def measures(servings: Servings, bars: Mapping[str, Bar]) -> Iterator[Measure]:
    votes = servings.votes
    for setting, bar in bars.items():
        name = setting.partition("_")[2]
        if name == "accuracy":
            evidence = _outcomes(servings, servings.scored, servings.right)
            yield Measure(name, bar.value, evidence, NO_GOLD)
        elif name in ("precision", "recall"):
            yield from _by_class(servings, name, bar.value)
        elif name == "annotator_accuracy":
            yield _by_annotator(servings, bar.value)
        elif name == "disagreement":
            evidence = _outcomes(servings, np.flatnonzero(votes.usable), votes.labels_given == 1)
            yield Measure(name, bar.value, evidence, NO_PAIRS)
        else:
            yield _kappa(servings, bar.value)


def _outcomes(servings: Servings, rows: Ints, hit: Bools, series: Ints | None = None) -> Evidence:
    return Evidence(
        servings.batch[rows],
        servings.item[rows],
        np.zeros(len(rows), np.intp) if series is None else series,
        hit[rows].astype(float),
        np.ones(len(rows)),
    )


def _by_class(servings: Servings, name: str, bar: float) -> Iterator[Measure]:
    rows = servings.scored
    codes = (servings.gold if name == "recall" else servings.label)[rows]
    # A class that no gold item has can only ever be given wrongly, so it has no precision to hold.
    held = np.unique(servings.gold[rows])
    evidence = _outcomes(
        servings, rows, servings.right, pd.Index(held).get_indexer(pd.Index(codes))
    )
    yield Measure(name, bar, evidence, NO_GOLD, averaged=True)
    yield Measure(name, bar, evidence, NO_GOLD, members=servings.answers.label.names[held])


def _by_annotator(servings: Servings, bar: float) -> Measure:
    rows, people = servings.gold_answers, servings.answers.annotator
    serving, person = servings.answers.item.codes[rows], people.codes[rows]
    evidence = Evidence(
        servings.batch[serving],
        servings.item[serving] * people.n_names + person,
        person,
        (servings.answers.label.codes[rows] == servings.gold[serving]).astype(float),
        np.ones(len(rows)),
    )
    return Measure("annotator_accuracy", bar, evidence, NO_GOLD, members=people.names)


def _kappa(servings: Servings, bar: float) -> Measure:
    """(1 + kappa) / 2 as a share, of as many trials as would give the width of kappa's interval."""
    votes, n_batches = servings.votes, len(servings.batch_names)
    closing = _closing_batches(np.bincount(servings.batch[votes.usable], minlength=n_batches))
    group = closing[servings.batch]
    found = grouped_agreement(votes, np.where(group == GAP, n_batches, group), n_batches + 1)
    share, low, high = np.clip((1 + figures_of(one.kappa for one in found[:n_batches])) / 2, 0, 1)
    each = effective_trials(low, high) / [max(one.n_usable, 1) for one in found[:n_batches]]
    rows = np.flatnonzero(votes.usable & (group != GAP) & ~np.isnan(share[group]))
    trials = each[group[rows]]
    evidence = Evidence(
        group[rows], servings.item[rows], np.zeros_like(rows), trials * share[group[rows]], trials
    )
    undefined = [at for at in range(n_batches) if found[at].n_usable and np.isnan(share[at])]
    reason = found[undefined[-1]].kappa.reason if undefined else None
    return Measure("kappa", bar, evidence, reason or NO_PAIRS, undefined=frozenset(undefined))


def _closing_batches(sizes: Ints) -> Ints:
    """For each batch, the one at which enough items have gathered; `GAP` if they have yet to."""
    last = len(sizes) - 1
    closing = closing_rows(sizes, MIN_FOR_KAPPA, np.arange(len(sizes)) == last)
    if closing[0] < last and sizes[closing == last].sum() < MIN_FOR_KAPPA:
        closing[closing == last] = GAP
    return closing
