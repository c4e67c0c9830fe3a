"""One batch: its own figures, and its status on the evidence so far."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from labnoise.data.tables.coded import GAP
from labnoise.labelling.agreement.kappa import BatchAgreement, grouped_agreement
from labnoise.labelling.monitor.alerts import State
from labnoise.labelling.monitor.causes import Causes, disputed_by_batch, find_causes
from labnoise.labelling.monitor.findings import Finding, track_findings
from labnoise.labelling.monitor.metrics import build_metrics
from labnoise.labelling.monitor.scores import Scores, score
from labnoise.labelling.monitor.thresholds import Threshold
from labnoise.labelling.monitor.units import ScoredUnits, owed_by_batch
from labnoise.stats.estimate import Estimate
from labnoise.stats.intervals import interval_columns

MAX_REASONS = 3
MAX_OWING = 5
CLEAR_FALL = 0.2  # of kappa, between the ends of two intervals


@dataclass(frozen=True, eq=False)
class MonitoredBatch:
    """`findings` has the worst first, and the team's before those of a class or an annotator.

    Attributes:
        owed: How many answers each person has still to give, the most first.
        doubt: Why it is not ok, whatever the gold of earlier batches says.
    """

    name: Any
    n_items: int
    scores: Scores
    agreement: BatchAgreement
    findings: tuple[Finding, ...]
    causes: Causes
    owed: Mapping[str, int]
    doubt: str | None

    @property
    def status(self) -> Literal["ok", "unsure", "alert"]:
        worst = self.findings[0].state if self.findings else State.OPEN
        if worst == State.ALERT:
            return "alert"
        return "ok" if worst == State.CLEAR and not (self.owed or self.doubt) else "unsure"

    @property
    def reason(self) -> str:
        is_poor = self.findings and self.findings[0].state > State.OPEN
        if not self.owed:
            return self.doubt if self.doubt and not is_poor else self._evidence
        names = [f"{name} {count:,}" for name, count in list(self.owed.items())[:MAX_OWING]]
        who = ", ".join(names + ["…"] * (len(self.owed) > MAX_OWING))
        n_owed = sum(self.owed.values())
        unfinished = f"the batch is unfinished, with {n_owed:,} of its answers still out: {who}"
        return f"{self._evidence}; and {unfinished}" if is_poor else unfinished

    @property
    def _evidence(self) -> str:
        if not self.findings:
            return "there is no gold and no threshold to judge by"
        reasons = [one.reason for one in self.findings if one.state == self.findings[0].state]
        rest = [f"and {len(reasons) - MAX_REASONS:,} more"] if len(reasons) > MAX_REASONS else []
        return "; ".join(reasons[:MAX_REASONS] + rest)

    @property
    def summary(self) -> dict[str, Any]:
        """How its entry begins, in the table and in JSON."""
        return {
            "batch": self.name,
            "status": self.status,
            "reason": self.reason,
            "n_items": self.n_items,
            "n_gold": self.scores.n_gold,
            "n_owed": sum(self.owed.values()),
        }

    def alerts_on(self, measure: str) -> bool:
        return any(one.state == State.ALERT and one.measure == measure for one in self.findings)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """This batch alone. Precision and recall are means over the classes."""
        return {
            "accuracy": self.scores.accuracy,
            "precision": self.scores.precision,
            "recall": self.scores.recall,
            "disagreement": self.agreement.disagreement,
            "kappa": self.agreement.kappa,
        }


def judge_batches(
    units: ScoredUnits, thresholds: Mapping[str, Threshold]
) -> Iterator[MonitoredBatch]:
    names = units.batch_names
    agreements = grouped_agreement(units.counts, units.batch, len(names))
    disputed = disputed_by_batch(units)
    tracks = [track_findings(metric, names) for metric in build_metrics(units, thresholds)]
    certain = _certain_alerts(units, thresholds)
    owed = units.answers.progress.owed["annotator"].groupby(owed_by_batch(units))
    owing: dict[Any, dict[str, int]] = {batch: _counts(people) for batch, people in owed}
    keys, checked = units.answers.keys, None
    planned = (
        keys.batch.value_counts().to_dict() if keys and units.answers.progress.is_whole else {}
    )
    for batch, name in enumerate(names):
        found = [finding for track in tracks for finding in next(track)]
        judged = units
        if batch in certain and not any(one.state == State.ALERT for one in found):
            judged, alert = certain[batch]
            found = [alert, *(one for one in found if one.measure != alert.measure)]
        found.sort(key=lambda one: (-one.state, one.member is not None))
        shortfall = found[0] if found and found[0].state > State.OPEN else None
        start, stop = units.span(batch, batch)
        scores = score(units, units.latest_gold(batch, batch))
        checked = batch if scores.n_gold else checked
        doubt = _too_few_answers(stop - start, planned.get(str(name), 0))
        if checked is not None and checked < batch:
            doubt = doubt or _fall_in_agreement(agreements[checked].kappa, agreements[batch].kappa)
        yield MonitoredBatch(
            name=name,
            n_items=stop - start,
            scores=scores,
            agreement=agreements[batch],
            findings=tuple(found),
            causes=find_causes(judged, disputed, batch, shortfall),
            owed=owing.get(batch, {}),
            doubt=doubt,
        )


def _too_few_answers(n_answered: int, n_planned: int) -> str | None:
    if n_answered < n_planned / 2:
        return f"only {n_answered:,} of the batch's {n_planned:,} items have a usable answer"
    return None


def _fall_in_agreement(before: Estimate, now: Estimate) -> str | None:
    """For a batch without gold, whose status rests on an earlier one's."""
    if now.high is not None and before.low is not None and now.high < before.low - CLEAR_FALL:
        return f"the batch has no gold, and kappa fell from {before.value:.2f} to {now.value:z.2f}"
    return None


def _counts(people: pd.Series) -> dict[str, int]:
    counts = people.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return {str(name): count for name, count in counts.items()}


def _certain_alerts(
    units: ScoredUnits, thresholds: Mapping[str, Threshold]
) -> dict[int, tuple[ScoredUnits, Finding]]:
    """By batch, the alerts on accuracy that no answer which is still out could avert."""
    if "min_accuracy" not in thresholds or not units.n_out[units.gold != GAP].any():
        return {}
    best = units.at_best()
    (metric,) = build_metrics(best, {"min_accuracy": thresholds["min_accuracy"]})
    return {
        batch: (
            best,
            replace(one, reason=f"{one.reason}, even if all that is out comes back right"),
        )
        for batch, found in enumerate(track_findings(metric, units.batch_names))
        for one in found
        if one.state == State.ALERT
    }


def batch_row(batch: MonitoredBatch) -> dict[str, Any]:
    row = batch.summary
    for name, estimate in batch.estimates.items():
        row |= interval_columns(name, np.array(estimate.figures))
    causes = batch.causes
    between = " as " if causes.on_gold else " / "
    return row | {
        "annotators": "; ".join(str(one.annotator) for one in causes.annotators),
        "label_pairs": "; ".join(f"{one.first}{between}{one.second}" for one in causes.label_pairs),
        "missed_gold": "; ".join(str(one.item) for one in causes.missed_gold),
        "disputed_items": "; ".join(str(one.item) for one in causes.disputed_items),
        "owed_by": "; ".join(batch.owed),
    }
