"""How well each annotator does, and whose work to look at."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.arguments import as_annotations
from labnoise.data.annotations.repeats import apart_by_rule
from labnoise.data.annotations.scales import NUMERIC
from labnoise.data.tables.coded import GAP
from labnoise.data.tables.labels import match_labels
from labnoise.labelling.annotators.accuracy import (
    accuracy_table,
    behind_the_team,
    confusion_table,
    marks_that_count,
    typical_accuracy,
)
from labnoise.labelling.annotators.decline import detect_decline, rank_by_time
from labnoise.labelling.annotators.guessing import detect_guessing
from labnoise.labelling.annotators.marks import Marks, mark_answers
from labnoise.labelling.annotators.pace import measure_pace
from labnoise.labelling.annotators.roster import with_roster
from labnoise.labelling.consensus.sorted_answers import PRIOR_ANSWERS
from labnoise.labelling.to_read import ItemToRead, doubtful_gold, items_to_read
from labnoise.result import Result
from labnoise.stats.arrays import Floats
from labnoise.stats.intervals import interval_columns, wilson_figures

CONFUSIONS_NAMED = 2
SAMPLES_EACH, PEOPLE_SAMPLED = 5, 20


class Concern(StrEnum):
    """The values of the column `concern`. Several are joined with semicolons."""

    AT_RANDOM = "answers at random"
    CONTRARY = "worse than chance"
    SAME_ANSWER = "always the same answer"
    TOO_FAST = "far too fast"
    GETTING_WORSE = "getting worse"
    OFTEN_WRONG = "often wrong"


@dataclass(frozen=True, eq=False, repr=False)
class Annotators(Result):
    """
    Attributes:
        frame: A row per annotator, those with a concern first and those too few to judge last:
            `annotator`, `accuracy`, `low`, `high`, `concern`, `evidence`, `answers`, `share`,
            `judged`, `against`, then `confusions` or, for numbers, `bias` and `error`. With
            a key or a team, also the answers `owed`, and whether the person is `active`.
        confusions: Each annotator's mistakes, most frequent first. Empty for numbers.
        unchecked: The concerns that this input cannot show, each with the reason.
        samples: For each person with a concern, some items on which they were marked wrong.
        doubtful_gold: Gold that everyone contradicts.
        subsets: Accuracy for each annotator and value of `by`, if that was given.
        not_on_team: Those who answered, and are left out of `frame` because `team` lacks them.
    """

    page = "annotators"

    frame: pd.DataFrame
    confusions: pd.DataFrame
    unchecked: dict[str, str]
    annotations: Annotations
    samples: dict[Any, tuple[ItemToRead, ...]]
    doubtful_gold: tuple[ItemToRead, ...]
    subsets: pd.DataFrame | None
    not_on_team: list[Any]


def annotators(answers: Any, *, team: Any = None, **reading: Any) -> Annotators:
    """Judge each annotator against gold, or else against the others' consensus.

    Args:
        answers: A table of `item`, `annotator`, `label`, or anything else `as_annotations` takes.
            `seconds` shows who is far too fast; `time` or `batch` shows who is getting worse.
        team: Names, or a frame with `annotator`. The result then has a row for each of those, with
            the frame's own columns, and for nobody else.
        reading: Any keyword of `as_annotations`, such as `gold` for trusted labels.
    """
    given = as_annotations(answers, **reading)
    given.require_annotators("`annotators`")
    annotations = apart_by_rule(given)
    annotators, marks = annotations.annotator, mark_answers(annotations)
    counted = marks_that_count(marks)
    accuracy = accuracy_table(counted, annotations.label.n_names)
    concerns, unchecked = _find_concerns(annotations, marks, accuracy["accuracy"].to_numpy())
    work = np.bincount(annotators.codes, minlength=annotators.n_names)
    frame = pd.concat([accuracy[["accuracy", "low", "high"]], concerns], axis=1)
    frame.insert(0, "annotator", annotators.names)
    frame = frame.assign(answers=work, share=work / work.sum(), **accuracy[["judged", "against"]])

    if annotations.scale in NUMERIC:
        confusions = confusion_table(marks.where(np.zeros(len(marks.rows), bool)), annotations)
        misses = counted.given.astype(float) - counted.expected.astype(float)
        frame = frame.assign(bias=counted.mean(misses), error=counted.mean(abs(misses)))
    else:
        confusions = confusion_table(counted, annotations)
        frame["confusions"] = _usual(confusions).reindex(annotators.names, fill_value="").to_numpy()

    # Drawn towards the team's, so that nobody heads the list on a few unlucky answers.
    usual = counted.right.sum() / max(len(counted.right), 1)
    standing = (counted.total(counted.right) + PRIOR_ANSWERS * usual) / (
        counted.total() + PRIOR_ANSWERS
    )
    ranks = np.lexsort((standing.round(9), frame["accuracy"].isna(), frame["concern"] == ""))
    frame = frame.iloc[ranks].reset_index(drop=True)
    frame = with_roster(frame, given, team)
    codes = match_labels(frame["annotator"], annotators)
    named = codes[(frame["concern"] != "").to_numpy()][:PEOPLE_SAMPLED]
    return Annotators(
        frame=frame,
        confusions=confusions,
        unchecked=unchecked,
        annotations=given,
        samples={annotators.names[code]: _sample(annotations, counted, code) for code in named},
        doubtful_gold=doubtful_gold(given),
        subsets=_by_subset(annotations, marks),
        not_on_team=annotators.names.delete(codes[codes != GAP]).tolist(),
    )


def _sample(annotations: Annotations, marks: Marks, annotator: int) -> tuple[ItemToRead, ...]:
    """Their clearest mistakes."""
    wrong = marks.where((marks.annotator == annotator) & ~marks.right)
    items = pd.unique(wrong.item[np.lexsort((wrong.item, -wrong.trust.round(6)))])
    return items_to_read(annotations, items[:SAMPLES_EACH])


def _by_subset(annotations: Annotations, marks: Marks) -> pd.DataFrame | None:
    if (subset := annotations.subset) is None:
        return None
    sums = pd.DataFrame({"trials": marks.weight, "hits": marks.weight * marks.right})
    sums = sums.groupby([subset.codes[marks.rows], marks.annotator]).sum().round(6)
    return pd.DataFrame(
        {
            "subset": subset.names[sums.index.get_level_values(0)],
            "annotator": annotations.annotator.names[sums.index.get_level_values(1)],
            "judged": sums["trials"].round().to_numpy(int),
            **interval_columns(
                "accuracy", wilson_figures(sums["hits"].to_numpy(), sums["trials"].to_numpy())
            ),
        }
    )


def _find_concerns(
    annotations: Annotations, marks: Marks, accuracy: Floats
) -> tuple[pd.DataFrame, dict[str, str]]:
    """`concern` and `evidence` for each annotator, and what could not be checked."""
    found: list[dict[str, str]] = [{} for _ in range(annotations.annotator.n_names)]
    unchecked: dict[str, str] = {}
    counted = marks_that_count(marks)
    typical = typical_accuracy(counted)

    guesses = detect_guessing(annotations, marks)
    for annotator in np.flatnonzero(guesses.at_random):
        found[annotator][Concern.AT_RANDOM] = "right about as often as by chance"
    for annotator in np.flatnonzero(guesses.contrary):
        found[annotator][Concern.CONTRARY] = "may have the labels swapped"
    for annotator in np.flatnonzero(guesses.same_answer):
        label = annotations.label.names[guesses.favourite[annotator]]
        found[annotator][Concern.SAME_ANSWER] = f"{str(label)!r}, far more than others give it"
    if not len(marks.rows):
        unchecked[Concern.AT_RANDOM] = "no answer has gold or a second opinion"
    elif not guesses.team_agrees and not marks.on_gold.all():
        unchecked[Concern.AT_RANDOM] = "nobody agrees with the others clearly beyond chance"

    speed = measure_pace(annotations)
    for annotator in np.flatnonzero(speed.too_fast):
        harm = _beside_the_team(accuracy[annotator], typical)
        found[annotator][Concern.TOO_FAST] = (
            f"takes {speed.ratio[annotator]:.0%} of the usual time, {harm}"
        )
    if np.isnan(speed.ratio).all():
        unchecked[Concern.TOO_FAST] = "the answers have no seconds"

    when = rank_by_time(annotations)
    if when is None:
        unchecked[Concern.GETTING_WORSE] = "no time or batch puts the answers in order"
    elif not len(marks.rows):
        unchecked[Concern.GETTING_WORSE] = unchecked[Concern.AT_RANDOM]
    else:
        fall = detect_decline(marks, when, annotations.label.n_names)
        for annotator in np.flatnonzero(fall.worse & ~guesses.same_answer):
            found[annotator][Concern.GETTING_WORSE] = (
                f"from {fall.before[annotator]:.0%} to {fall.after[annotator]:.0%}"
            )
    for annotator in np.flatnonzero(behind_the_team(counted)):
        found[annotator] = found[annotator] or {
            Concern.OFTEN_WRONG: _beside_the_team(accuracy[annotator], typical)
        }
    rows = [("; ".join(concerns), "; ".join(concerns.values())) for concerns in found]
    return pd.DataFrame(rows, columns=["concern", "evidence"]), unchecked


def _beside_the_team(accuracy: float, typical: float) -> str:
    if np.isnan(accuracy):
        return "accuracy unknown"
    if accuracy >= typical:
        return f"yet no less accurate than most ({accuracy:.0%})"
    return f"{accuracy:.0%} right where the team's median is {typical:.0%}"


def _usual(confusions: pd.DataFrame) -> pd.Series:
    """Per annotator, `cat as dog (12), dog as fox (3)`. A single slip is no habit."""
    top = confusions[confusions["count"] > 1].groupby("annotator").head(CONFUSIONS_NAMED)
    words = [
        f"{expected} as {given} ({count:,})"
        for expected, given, count in zip(top["expected"], top["given"], top["count"], strict=True)
    ]
    return pd.Series(words, top["annotator"], dtype=object).groupby(level=0).agg(", ".join)
