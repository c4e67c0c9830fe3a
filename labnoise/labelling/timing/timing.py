"""How the time that answers take goes with their accuracy, and which time limit is enough."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.arguments import as_annotations
from labnoise.data.annotations.repeats import apart_by_rule
from labnoise.data.annotations.scales import NUMERIC
from labnoise.data.tables.shares import parse_share
from labnoise.errors import InputError
from labnoise.labelling.monitor.thresholds import DEFAULT_ACCURACY
from labnoise.labelling.timing.concerns import pace_table
from labnoise.labelling.timing.experiment import (
    Thresholds,
    TimeLimit,
    compare_limits,
    find_confounders,
)
from labnoise.labelling.timing.marks import TimedMarks, mark_timed_answers
from labnoise.labelling.timing.observed import Band, Contrast, slower_against_quicker, time_bands
from labnoise.result import Result

MAX_LIMITS = 50


@dataclass(frozen=True, eq=False, repr=False)
class Timing(Result):
    """Every interval is at 95%, with items as the sampling unit.

    Attributes:
        frame: A row per annotator. `pace` is their time over the typical colleague's, `lead` their
            accuracy less their colleagues', `slower_gain` the accuracy of their own slower half of
            answers less that of their quicker half. `concern` is empty if there is none.
        reference: What answers were marked against.
        overall: The slower half of all answers against the quicker half.
        same_item: The same, with each item's answers split in half, which evens out difficulty.
        limits: One per time limit, the shortest first; empty without limits.
        confounders: What changed together with the limit.
    """

    page: ClassVar[str] = "timing"

    annotations: Annotations
    frame: pd.DataFrame
    reference: Literal["gold", "others", "both"]
    tolerance: float | None
    n_timed: int
    median_seconds: float | None
    bands: Sequence[Band]
    overall: Contrast
    same_item: Contrast
    goals: Thresholds
    limits: Sequence[TimeLimit]
    confounders: Sequence[str]
    hourly_rate: float | None

    @property
    def shortest_limit(self) -> float | None:
        """The shortest limit under which single answers clearly meet the thresholds."""
        return next((limit.seconds for limit in self.limits if limit.status == "meets"), None)

    @property
    def shortest_limit_for_vote(self) -> float | None:
        """The shortest limit under which each item's vote clearly meets the thresholds."""
        return next((limit.seconds for limit in self.limits if limit.vote_status == "meets"), None)

    @property
    def concerns(self) -> dict[Any, str]:
        named = self.frame[self.frame["concern"] != ""]
        return dict(zip(named["annotator"], named["concern"], strict=True))


def timing(
    answers: Any,
    *,
    allowed: float | None = None,
    min_accuracy: float | str | None = None,
    max_disagreement: float | str | None = None,
    hourly_rate: float | None = None,
    tolerance: float | None = None,
    **reading: Any,
) -> Timing:
    """Relate time to accuracy and disagreement, and name who rushes or takes long for nothing.

    Args:
        answers: A frame of `item`, `annotator`, `label` and `seconds`, or `Annotations`.
        allowed: The seconds allowed, if they were the same for every answer.
        min_accuracy: The threshold for a time limit; 95% unless given.
        max_disagreement: A second threshold: the most items that may have differing answers.
        hourly_rate: Pay per hour, to give costs in money too.
        tolerance: On a numeric scale, the largest miss that is still right. Half the ratings'
            standard deviation unless given.
        reading: Any keyword of `as_annotations`. `time_limit` names the column of seconds allowed,
            where several values make an experiment. Items without `gold` are marked against the
            other annotators' answers.
    """
    min_accuracy = DEFAULT_ACCURACY if min_accuracy is None else min_accuracy
    if max_disagreement is not None:
        max_disagreement = parse_share(max_disagreement, "disagreement threshold")
    thresholds = Thresholds(parse_share(min_accuracy, "accuracy threshold"), max_disagreement)
    annotations = apart_by_rule(as_annotations(answers, **reading))
    annotations.require_annotators("`timing`")
    _check_numbers(annotations, allowed, hourly_rate, tolerance)
    if allowed is not None:
        same_for_all = np.full(annotations.n_answers, allowed, float)
        annotations = replace(annotations, time_limit=same_for_all)
    marks = mark_timed_answers(annotations, tolerance)
    timed = ~np.isnan(marks.seconds)
    limits = _limits(annotations, marks, thresholds) if allowed is None else []
    if not timed.any() and len(limits) < 2:
        raise InputError(
            "No answer has a time. Add a `seconds` column with the time that each answer took,"
            " or name an experiment's column of limits with --time-limit."
        )
    item, marked_on_gold = annotations.item.codes, marks.on_gold[~np.isnan(marks.right)]
    on_some_gold: Literal["gold", "both"] = "gold" if marked_on_gold.all() else "both"
    return Timing(
        annotations=annotations,
        frame=pace_table(annotations, marks),
        reference=on_some_gold if marked_on_gold.any() else "others",
        tolerance=marks.tolerance,
        n_timed=int(timed.sum()),
        median_seconds=float(np.median(marks.seconds[timed])) if timed.any() else None,
        bands=time_bands(marks, item),
        overall=slower_against_quicker(marks, item, within=np.zeros_like(item)),
        same_item=slower_against_quicker(marks, item, within=marks.unit),
        goals=thresholds,
        limits=limits,
        confounders=find_confounders(annotations) if len(limits) > 1 else (),
        hourly_rate=hourly_rate,
    )


def _check_numbers(
    annotations: Annotations, allowed: float | None, rate: float | None, tolerance: float | None
) -> None:
    for flag, value in (("--allowed", allowed), ("--hourly-rate", rate)):
        if value is not None and not 0 < value < np.inf:
            raise InputError(f"{flag} must be a number above 0, but is {value}.")
    if allowed is not None and annotations.time_limit is not None:
        raise InputError("The answers have a column of time limits. Drop it, or drop --allowed.")
    if tolerance is not None and annotations.scale not in NUMERIC:
        raise InputError("--tolerance is for numeric ratings. Add --scale interval, or drop it.")
    if tolerance is not None and not 0 <= tolerance < np.inf:
        raise InputError(f"--tolerance must be 0 or more, but is {tolerance}.")


def _limits(annotations: Annotations, marks: TimedMarks, thresholds: Thresholds) -> list[TimeLimit]:
    if annotations.time_limit is None:
        return []
    distinct = pd.Series(annotations.time_limit).dropna().unique()
    if len(distinct) > MAX_LIMITS:
        raise InputError(
            f"The --time-limit column has {len(distinct):,} different values, and an experiment"
            f" may have {MAX_LIMITS}. Name the column of time allowed, not of time taken."
        )
    if not len(distinct) or distinct.min() <= 0:
        raise InputError(
            "The --time-limit column must hold seconds above 0. Leave a cell empty for no limit."
        )
    return compare_limits(annotations, marks, thresholds)
