"""What each measure says of each batch, in figures and in words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from labnoise.labelling.monitor.alerts import State, watch
from labnoise.labelling.monitor.measures import Measure
from labnoise.stats.estimate import Estimate

MAX_BATCHES_UNCHECKED = 6  # a week of daily batches between two helpings of gold


@dataclass(frozen=True)
class Finding:
    """One measure against its bar.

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


def findings(measure: Measure, batch_names: pd.Index) -> Iterator[list[Finding]]:
    """For each batch in turn. A class or an annotator is listed only when it falls short."""
    names = batch_names.tolist()
    checks, checked = _checks(measure, names), None
    standing: list[Finding] = []
    for batch in range(len(names)):
        if batch in checks:
            standing, checked = checks[batch], batch
        if measure.members is not None or any(one.state > State.OPEN for one in standing):
            yield [_standing(one, batch) for one in standing]
        elif not checks:
            # A bar that nothing can be held to must not pass for ever.
            state = State.ALERT if batch == len(names) - 1 else State.OPEN
            yield [_unmeasured(measure, batch, state, f"cannot be measured: {measure.if_empty}")]
        elif batch in measure.undefined:
            yield [_unmeasured(measure, batch, State.OPEN, f"is undefined: {measure.if_empty}")]
        elif checked is None:
            yield [_unmeasured(measure, batch, State.OPEN, "has not been measured yet")]
        elif batch - checked > MAX_BATCHES_UNCHECKED:
            why = f"was last measured in {batch_span(names[checked])}"
            yield [_unmeasured(measure, batch, State.OPEN, why)]
        else:
            yield standing


def batch_span(first: Any, last: Any = None) -> str:
    """`batch 3`, `batches 3 to 5`, and no second "batch" before `batch-3`."""
    named = str(first).lower().startswith("batch")
    if last is None or last == first:
        return str(first) if named else f"batch {first}"
    return f"{first} to {last}" if named else f"batches {first} to {last}"


def _checks(measure: Measure, names: list[Any]) -> dict[int, list[Finding]]:
    """The findings of each batch that brings evidence."""
    members = [None] if measure.members is None else measure.members.tolist()
    least = int(State.CLEAR if measure.members is None else State.DOUBTFUL)
    found: dict[int, list[Finding]] = {}
    for check in watch(
        measure.evidence, measure.share_bar, averaged=measure.averaged, shared_by=len(members)
    ):
        found[check.batch] = []
        for at in np.flatnonzero(check.state >= least):
            finding = Finding(
                measure=measure.name,
                member=members[at],
                state=State(check.state[at]),
                bar=measure.bar,
                estimate=measure.estimate(check.hits[at], check.trials[at]),
                first=int(check.first[at]),
                last=int(check.last[at]),
            )
            found[check.batch].append(replace(finding, reason=_reason(finding, names)))
    return found


def _standing(finding: Finding, batch: int) -> Finding:
    if finding.state == State.ALERT and finding.last < batch:
        return replace(finding, reason=f"{finding.reason}, and nothing since has cleared that")
    return finding


def _unmeasured(measure: Measure, batch: int, state: State, why: str) -> Finding:
    reason = f"{_subject(measure.name, None)} {why}"
    return Finding(
        measure.name, None, state, measure.bar, Estimate.undefined(why), batch, batch, reason
    )


def _reason(finding: Finding, names: list[Any]) -> str:
    subject, estimate = _subject(finding.measure, finding.member), finding.estimate
    if estimate.value is None:
        return f"{subject} is undefined: {estimate.reason}"
    is_kappa = finding.measure == "kappa"
    value, low, high = (format(x, "z.2f" if is_kappa else ".1%") for x in estimate.figures)
    bar = f"the bar of {finding.bar:g}" if is_kappa else f"the bar of {100 * finding.bar:g}%"
    wrong_side = "above" if finding.measure == "disagreement" else "below"
    verdict = {
        State.CLEAR: f"which clears {bar}",
        State.OPEN: f"too little evidence to tell it from {bar}",
        State.DOUBTFUL: f"which looks {wrong_side} {bar}, though not yet surely enough to alert",
        State.ALERT: f"{wrong_side} {bar}",
    }[finding.state]
    when = f" in {batch_span(names[finding.first], names[finding.last])}" if len(names) > 1 else ""
    return f"{subject} was {value} ({low} to {high}){when}, {verdict}"


def _subject(measure: str, member: Any) -> str:
    if measure == "annotator_accuracy":
        return f"gold accuracy of {member}"
    if measure in ("precision", "recall"):
        return f"mean {measure}" if member is None else f"{measure} of '{member}'"
    return "gold accuracy" if measure == "accuracy" else measure
