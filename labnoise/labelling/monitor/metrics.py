"""Turn each measure that has a threshold into hits and trials, for the alert rule."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from labnoise.data.tables.coded import GAP
from labnoise.labelling.agreement.kappa import NO_PAIRS, grouped_agreement
from labnoise.labelling.monitor.alerts import Outcomes
from labnoise.labelling.monitor.periods import closing_rows
from labnoise.labelling.monitor.scores import NO_GOLD, NONE_GIVEN
from labnoise.labelling.monitor.thresholds import Threshold
from labnoise.labelling.monitor.units import ScoredUnits
from labnoise.stats.arrays import Bools, Ints
from labnoise.stats.estimate import Estimate
from labnoise.stats.intervals import effective_trials, figures_of, wilson_figures

MIN_FOR_KAPPA = 30  # items; on fewer, kappa is biased low, and pooling would not cure that

# A measure's value is offset + slope × its share.
SCALES = {"disagreement": (1.0, -1.0), "kappa": (-1.0, 2.0)}


@dataclass(frozen=True, eq=False)
class TrackedMetric:
    """One thing to watch.

    Attributes:
        name: `accuracy`, `precision`, `recall`, `annotator_accuracy`, `kappa` or `disagreement`.
        averaged: The series are classes, and the threshold is on their mean.
        members: The name of each series, when each is held to the threshold on its own.
        if_empty: Why there is no evidence, should there be none.
        undefined: The batches that had the answers to show the measure, and still no value.
        teams: By batch, the members who were planned for. An alert on someone leaves with them.
        is_awaited: Answers that would bring evidence are still out.
    """

    name: str
    threshold: float
    outcomes: Outcomes
    if_empty: str
    averaged: bool = False
    members: pd.Index | None = None
    undefined: frozenset[int] = frozenset()
    teams: Mapping[int, Collection[str]] = field(default_factory=dict)
    is_awaited: bool = False

    @property
    def share_threshold(self) -> float:
        offset, slope = SCALES.get(self.name, (0, 1))
        return round((self.threshold - offset) / slope, 12)

    def estimate(self, hits: float, trials: float) -> Estimate:
        """On the measure's own scale."""
        offset, slope = SCALES.get(self.name, (0, 1))
        value, *ends = offset + slope * wilson_figures(hits, trials)
        return Estimate.of(value, min(ends), max(ends), if_empty=NONE_GIVEN)


def build_metrics(
    units: ScoredUnits, thresholds: Mapping[str, Threshold]
) -> Iterator[TrackedMetric]:
    is_awaited = not units.answers.progress.owed.empty
    return (replace(one, is_awaited=is_awaited) for one in _metrics(units, thresholds))


def _metrics(units: ScoredUnits, thresholds: Mapping[str, Threshold]) -> Iterator[TrackedMetric]:
    counts = units.counts
    for setting, threshold in thresholds.items():
        name = setting.partition("_")[2]
        if name == "accuracy":
            outcomes = _outcomes(units, units.scored, units.right)
            yield TrackedMetric(name, threshold.value, outcomes, NO_GOLD)
        elif name in ("precision", "recall"):
            yield from _by_class(units, name, threshold.value)
        elif name == "annotator_accuracy":
            yield _by_annotator(units, threshold.value)
        elif name == "disagreement":
            outcomes = _outcomes(units, np.flatnonzero(counts.usable), counts.labels_given == 1)
            yield TrackedMetric(name, threshold.value, outcomes, NO_PAIRS)
        else:
            yield _kappa(units, threshold.value)


def _outcomes(units: ScoredUnits, rows: Ints, hit: Bools, series: Ints | None = None) -> Outcomes:
    return Outcomes(
        units.batch[rows],
        units.item[rows],
        np.zeros(len(rows), np.intp) if series is None else series,
        hit[rows].astype(float),
        np.ones(len(rows)),
    )


def _by_class(units: ScoredUnits, name: str, threshold: float) -> Iterator[TrackedMetric]:
    rows = units.scored
    codes = (units.gold if name == "recall" else units.label)[rows]
    # Classes with no gold item so far are left out: their precision could only be 0.
    held, first = np.unique(units.gold[rows], return_index=True)
    series = pd.Index(held).get_indexer(pd.Index(codes))
    series[units.batch[rows] < units.batch[rows[first]][series]] = GAP
    outcomes = _outcomes(units, rows, units.right, series)
    yield TrackedMetric(name, threshold, outcomes, NO_GOLD, averaged=True)
    yield TrackedMetric(name, threshold, outcomes, NO_GOLD, members=units.answers.label.names[held])


def _by_annotator(units: ScoredUnits, threshold: float) -> TrackedMetric:
    rows, annotators = units.gold_answers, units.answers.annotator
    unit, annotator = units.answers.item.codes[rows], annotators.codes[rows]
    outcomes = Outcomes(
        units.batch[unit],
        units.item[unit] * annotators.n_names + annotator,
        annotator,
        (units.answers.label.codes[rows] == units.gold[unit]).astype(float),
        np.ones(len(rows)),
    )
    keys, batches = units.answers.keys, list(map(str, units.batch_names))
    teams = {
        batches.index(batch): {
            *header.team,
            *annotators.names[_working(units, batches.index(batch))],
        }
        for batch, header in (keys.headers if keys else ())
        if batch in batches and not header.handover
    }
    return TrackedMetric(
        "annotator_accuracy", threshold, outcomes, NO_GOLD, members=annotators.names, teams=teams
    )


def _working(units: ScoredUnits, batch: int) -> Ints:
    return np.unique(
        units.answers.annotator.codes[units.answers_on(np.arange(*units.span(batch, batch)))]
    )


def _kappa(units: ScoredUnits, threshold: float) -> TrackedMetric:
    """Kappa as the share (1 + kappa) / 2, with enough trials to match its interval's width."""
    counts, n_batches = units.counts, len(units.batch_names)
    closing = _closing_batches(np.bincount(units.batch[counts.usable], minlength=n_batches))
    group = closing[units.batch]
    found = grouped_agreement(counts, np.where(group == GAP, n_batches, group), n_batches + 1)
    share, low, high = np.clip((1 + figures_of(one.kappa for one in found[:n_batches])) / 2, 0, 1)
    each = effective_trials(low, high) / [max(one.n_usable, 1) for one in found[:n_batches]]
    rows = np.flatnonzero(counts.usable & (group != GAP) & ~np.isnan(share[group]))
    trials = each[group[rows]]
    outcomes = Outcomes(
        group[rows], units.item[rows], np.zeros_like(rows), trials * share[group[rows]], trials
    )
    undefined = [at for at in range(n_batches) if found[at].n_usable and np.isnan(share[at])]
    reason = found[undefined[-1]].kappa.reason if undefined else None
    return TrackedMetric(
        "kappa", threshold, outcomes, reason or NO_PAIRS, undefined=frozenset(undefined)
    )


def _closing_batches(sizes: Ints) -> Ints:
    """Pool small batches: for each, the last batch of its pool, or `GAP` if still too small."""
    last = len(sizes) - 1
    closing = closing_rows(sizes, MIN_FOR_KAPPA, np.arange(len(sizes)) == last)
    if closing[0] < last and sizes[closing == last].sum() < MIN_FOR_KAPPA:
        closing[closing == last] = GAP
    return closing
