"""Track a team's quality from batch to batch."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.arguments import as_annotations
from labnoise.labelling.monitor.alerts import RECENT_CHECKS
from labnoise.labelling.monitor.batches import MonitoredBatch, batch_row, judge_batches
from labnoise.labelling.monitor.findings import batch_span
from labnoise.labelling.monitor.periods import with_batches
from labnoise.labelling.monitor.pilots import Pilot, judge_pilots
from labnoise.labelling.monitor.scores import (
    Scores,
    annotator_table,
    class_table,
    score,
    subset_table,
)
from labnoise.labelling.monitor.thresholds import DEFAULT_THRESHOLD, Threshold, choose_thresholds
from labnoise.labelling.monitor.units import ScoredUnits, score_units
from labnoise.labelling.to_read import ItemToRead, doubtful_gold
from labnoise.result import Result


@dataclass(frozen=True, eq=False)
class Recent:
    """The gold of the batches at positions `first` to `last`, each item counted once.

    `n_short` of its items have fewer answers than most items in those batches.
    """

    first: int
    last: int
    scores: Scores
    classes: pd.DataFrame
    annotators: pd.DataFrame
    n_short: int


@dataclass(frozen=True, eq=False)
class Monitoring(Result):
    """True when it has `passed`.

    Attributes:
        frame: A row per batch: its status, the reason, its figures and what lies behind them.
        classes: Precision and recall on gold, a row per batch and class.
        annotators: Accuracy on gold, a row per batch and annotator.
        recent: The gold that the latest status rests on; None without any.
        bars: The thresholds in force, by keyword.
        doubtful_gold: Gold that everyone contradicts.
        subsets: A row for each value of `by`, if that was given.
    """

    page = "monitor"

    annotations: Annotations
    frame: pd.DataFrame
    batches: tuple[MonitoredBatch, ...]
    classes: pd.DataFrame
    annotators: pd.DataFrame
    recent: Recent | None
    pilots: tuple[Pilot, ...]
    bars: Mapping[str, Threshold]
    strict: bool
    doubtful_gold: tuple[ItemToRead, ...]
    subsets: pd.DataFrame | None

    @property
    def owed(self) -> pd.DataFrame:
        """The work that is still out: `batch`, `annotator`, and the number of `answers`."""
        return self.annotations.progress.owed_by_person

    @property
    def status(self) -> str:
        """The latest batch's: `ok`, `unsure` or `alert`."""
        return self.batches[-1].status

    @property
    def passed(self) -> bool:
        """No alert stands; if `strict`, the status is `ok` and every batch is finished."""
        if self.strict:
            return self.status == "ok" and not any(batch.owed for batch in self.batches)
        return self.status != "alert"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        latest = self.batches[-1]
        return f"<Monitoring: {latest.status} at {batch_span(latest.name)}: {latest.reason}>"

    def assert_passed(self) -> None:
        """Fail a test, with the whole summary, where the command would exit 1."""
        __tracebackhide__ = True
        if not self.passed:
            raise AssertionError(str(self))


def monitor(
    answers: Any,
    *,
    batch: str | None = None,
    min_accuracy: float | str | None = None,
    min_precision: float | str | None = None,
    min_recall: float | str | None = None,
    min_annotator_accuracy: float | str | None = None,
    min_kappa: float | str | None = None,
    max_disagreement: float | str | None = None,
    method: str = "vote",
    strict: bool = False,
    config: str | Path | bool = True,
    **reading: Any,
) -> Monitoring:
    """Call each batch `ok`, `unsure` or `alert`, and judge each version of the instructions.

    Args:
        batch: A column, or `day` or `week` to cut batches from timestamps.
        min_accuracy: For the consensus on gold. 95% if gold is given and no threshold is set on
            accuracy, precision or recall.
        min_precision: For the mean over classes, and for each class. So is `min_recall`.
        method: One of `consensus`'s. Under `vote`, later batches never change an earlier status.
            A model such as `auto` is fitted to all batches, without gold.
        strict: Pass on `ok` only, with no work still out.
        config: The TOML file whose `[tool.labnoise]` has the thresholds that are not given here:
            True for the nearest pyproject.toml, False for none.
        reading: Any keyword of `as_annotations`, such as `gold`, `key`, or `instructions` for the
            column that names the version of the instructions.
    """
    load = partial(as_annotations, answers, **reading)
    annotations = with_batches(load, batch, can_reload=not isinstance(answers, Annotations))
    annotations.require_annotators("`monitor`")
    annotations.require_order("batch")
    annotations.require_order("instructions")
    given = {
        "min_accuracy": min_accuracy,
        "min_precision": min_precision,
        "min_recall": min_recall,
        "min_annotator_accuracy": min_annotator_accuracy,
        "min_kappa": min_kappa,
        "max_disagreement": max_disagreement,
    }
    has_gold = annotations.gold is not None or _awaits_gold(annotations)
    thresholds = choose_thresholds(given, config, has_gold=has_gold)
    units = score_units(annotations, method)
    batches = tuple(judge_batches(units, thresholds))
    pilots = []
    if annotations.instructions is not None and annotations.gold is not None:
        accuracy = thresholds.get("min_accuracy", DEFAULT_THRESHOLD)
        pilots = judge_pilots(units, annotations.instructions.names, accuracy.value)

    on_gold = units.gold_answers
    by_class = class_table([one.scores for one in batches], annotations.label.names)
    by_annotator = annotator_table(units, on_gold, units.batch[units.answers.item.codes[on_gold]])
    return Monitoring(
        annotations=annotations,
        frame=pd.DataFrame(map(batch_row, batches)),
        batches=batches,
        classes=_with_batch_names(by_class, units),
        annotators=_with_batch_names(by_annotator, units),
        recent=_recent(units, batches[-1]),
        pilots=tuple(pilots),
        bars=thresholds,
        strict=strict,
        doubtful_gold=doubtful_gold(annotations),
        subsets=subset_table(units),
    )


def _awaits_gold(annotations: Annotations) -> bool:
    keys, rows = annotations.keys, annotations.progress.owed["row"]
    return keys is not None and bool(keys.table["label"].iloc[rows].notna().any())


def _with_batch_names(table: pd.DataFrame, units: ScoredUnits) -> pd.DataFrame:
    return table.set_axis(units.batch_names[table.index]).reset_index(names="batch")


def _recent(units: ScoredUnits, latest: MonitoredBatch) -> Recent | None:
    checks = np.unique(units.batch[units.scored])[-RECENT_CHECKS:]
    if not len(checks):
        return None
    behind = (one for one in latest.findings if one.on_gold and one.estimate.value is not None)
    first, last = next(((one.first, one.last) for one in behind), (checks[0], checks[-1]))
    gold = units.latest_gold(first, last)
    scores, sizes = score(units, gold), np.bincount(units.answers.item.codes)
    batch = units.batch[units.scored]
    answers = units.answers_on(units.scored[(batch >= first) & (batch <= last)])
    return Recent(
        first=int(first),
        last=int(last),
        scores=scores,
        classes=class_table([scores], units.answers.label.names).reset_index(drop=True),
        annotators=annotator_table(units, answers, np.zeros_like(answers)).reset_index(drop=True),
        n_short=int((sizes[gold] < np.median(sizes[slice(*units.span(first, last))])).sum()),
    )
