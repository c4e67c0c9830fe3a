"""What each measure says of each batch, in figures and in words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from labnoise.labelling.monitor.alerts import State, watch
from labnoise.labelling.monitor.metrics import TrackedMetric
from labnoise.stats.estimate import Estimate

MAX_BATCHES_UNCHECKED = 6  # allows daily batches with gold once a week


@dataclass(frozen=True)
class Finding:
    """One measure against its threshold.

    Attributes:
        member: The class or annotator that it is about; None for the whole team.
        estimate: Pooled over the batches at positions `first` to `last`.
    """

    measure: str
    member: Any
    state: State
    bar: float
    estimate: Estimate
    first: int
    last: int
    reason: str = ""

    @property
    def on_gold(self) -> bool:
        return self.measure not in ("kappa", "disagreement")


def track_findings(metric: TrackedMetric, batch_names: pd.Index) -> Iterator[list[Finding]]:
    """For each batch in turn. A class or an annotator is listed only when it falls short."""
    names = batch_names.tolist()
    checks, checked = _checks(metric, names), None
    standing: list[Finding] = []
    for batch in range(len(names)):
        if batch in checks:
            standing, checked = checks[batch], batch
        if (team := metric.teams.get(batch)) is not None:
            standing = [one for one in standing if one.member in team]
        if metric.members is not None or any(one.state > State.OPEN for one in standing):
            yield [_standing(one, batch) for one in standing]
        elif why := _why_unmeasured(metric, batch, checked, names, ever=bool(checks)):
            # A threshold that can never be checked must not pass silently.
            is_last_chance = batch == len(names) - 1 and not metric.is_awaited
            state = State.ALERT if not checks and is_last_chance else State.OPEN
            unknown, reason = Estimate.undefined(why), f"{_subject(metric.name, None)} {why}"
            yield [
                Finding(metric.name, None, state, metric.threshold, unknown, batch, batch, reason)
            ]
        else:
            yield standing


def batch_span(first: Any, last: Any = None) -> str:
    """`batch 3`, `batches 3 to 5`, and no second "batch" before `batch-3`."""
    named = str(first).lower().startswith("batch")
    if last is None or last == first:
        return str(first) if named else f"batch {first}"
    return f"{first} to {last}" if named else f"batches {first} to {last}"


def _checks(metric: TrackedMetric, names: list[Any]) -> dict[int, list[Finding]]:
    """The findings of each batch that brings evidence."""
    members = [None] if metric.members is None else metric.members.tolist()
    least = int(State.CLEAR if metric.members is None else State.DOUBTFUL)
    found: dict[int, list[Finding]] = {}
    for check in watch(
        metric.outcomes, metric.share_threshold, averaged=metric.averaged, shared=len(members) > 1
    ):
        found[check.batch] = []
        for at in np.flatnonzero(check.state >= least):
            finding = Finding(
                measure=metric.name,
                member=members[at],
                state=State(check.state[at]),
                bar=metric.threshold,
                estimate=metric.estimate(check.hits[at], check.trials[at]),
                first=int(check.first[at]),
                last=int(check.last[at]),
            )
            found[check.batch].append(replace(finding, reason=_reason(finding, names)))
    return found


def _standing(finding: Finding, batch: int) -> Finding:
    if finding.state == State.ALERT and finding.last < batch:
        return replace(finding, reason=f"{finding.reason}, and nothing since has cleared that")
    return finding


def _why_unmeasured(
    metric: TrackedMetric, batch: int, checked: int | None, names: list[Any], *, ever: bool
) -> str | None:
    """`checked` is the latest batch with evidence so far, and `ever` whether any batch has some."""
    if not ever and not metric.is_awaited:
        return f"cannot be measured: {metric.if_empty}"
    if batch in metric.undefined:
        return f"is undefined: {metric.if_empty}"
    if checked is None:
        return "has not been measured yet"
    if batch - checked > MAX_BATCHES_UNCHECKED:
        return f"was last measured in {batch_span(names[checked])}"
    return None


def _reason(finding: Finding, names: list[Any]) -> str:
    subject, estimate = _subject(finding.measure, finding.member), finding.estimate
    if estimate.value is None:
        return f"{subject} is undefined: {estimate.reason}"
    is_kappa = finding.measure == "kappa"
    value, low, high = (format(x, "z.2f" if is_kappa else ".1%") for x in estimate.figures)
    figure = f"{finding.bar:g}" if is_kappa else f"{100 * finding.bar:g}%"
    threshold = f"the threshold of {figure}"
    side = "above" if finding.measure == "disagreement" else "below"
    verdict = {
        State.CLEAR: f"which clears {threshold}",
        State.OPEN: f"too little evidence to tell it from {threshold}",
        State.DOUBTFUL: f"which looks {side} {threshold}, though not yet surely enough to alert",
        State.ALERT: f"{side} {threshold}",
    }[finding.state]
    when = f" in {batch_span(names[finding.first], names[finding.last])}" if len(names) > 1 else ""
    return f"{subject} was {value} ({low} to {high}){when}, {verdict}"


def _subject(measure: str, member: Any) -> str:
    if measure == "annotator_accuracy":
        return f"gold accuracy of {member}"
    if measure in ("precision", "recall"):
        return f"mean {measure}" if member is None else f"{measure} of '{member}'"
    return "gold accuracy" if measure == "accuracy" else measure
