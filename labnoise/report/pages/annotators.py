"""The summary of `labnoise annotators`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.scales import NUMERIC
from labnoise.labelling.annotators.accuracy import MIN_TO_JUDGE
from labnoise.labelling.annotators.annotators import Annotators, Concern
from labnoise.labelling.annotators.guessing import MIN_ANSWERS
from labnoise.labelling.annotators.roster import ACTIVE
from labnoise.labelling.consensus.numbers import close_enough
from labnoise.report.blocks import Block, HeatMap, Interval, IntervalChart, Report, Table, Text
from labnoise.report.inputs import annotations_blocks, annotations_json
from labnoise.report.items import doubtful_gold_blocks, items_table
from labnoise.report.subsets import subsets_table
from labnoise.report.wording import cell, counted, joined, percent, whole
from labnoise.stats.estimate import Estimate

ANNOTATORS_IN_FINDING = 5
TERMINAL_ROWS = 10
SAMPLES_IN_TERMINAL = 3
ANNOTATORS_IN_CHART = 40
CLASSES_IN_CHART = 100
CONFUSIONS_IN_JSON = 5


def build(result: Annotators) -> Report:
    frame = result.frame
    named, judged = frame[frame["concern"] != ""], frame[frame["accuracy"].notna()]
    concerns = {
        "Annotator": map(str, named["annotator"]),
        "Concern": named["concern"],
        "Evidence": named["evidence"],
    }
    blocks: list[Block] = [
        Table.of("Concerns", concerns, TERMINAL_ROWS),
        *doubtful_gold_blocks(result.doubtful_gold),
    ]
    if len(judged):
        blocks += [_annotators_chart(judged), _annotators_table(result), Text(_basis(result))]
    elif len(named):
        blocks.append(Text(_why_unjudged(frame)))
    if named["concern"].str.contains(Concern.TOO_FAST, na=False).any():
        blocks.append(Text("Speed alone is no fault: some fast people are accurate.", "note"))
    for at, (name, items) in enumerate(result.samples.items()):
        shown = SAMPLES_IN_TERMINAL * (at < SAMPLES_IN_TERMINAL)
        blocks.append(items_table(f"Where {name} was marked wrong", items, shown))
    blocks += subsets_table("Accuracy by subset", result.subsets)
    if len(result.confusions):
        blocks.append(_confusion_chart(result.confusions))
    if result.unchecked:
        parts = [f"{concern} ({reason})" for concern, reason in result.unchecked.items()]
        blocks.append(Text(f"Not checked: {'; '.join(parts)}.", "note"))
    blocks += [*_roster_blocks(result), *annotations_blocks(result.annotations)]

    if result.doubtful_gold:
        next_step = "check the gold above, before you judge anyone by it."
    elif len(named):
        next_step = "read each named person's answers above before you act; --html has more."
    elif frame["judged"].max() >= MIN_ANSWERS:
        next_step = "go through each person's usual mistakes with them; --out saves the table."
    elif result.annotations.gold is not None:
        next_step = "collect more answers on gold from each person, and run this again."
    else:
        next_step = "pass --gold, or give more of the same items to several people."
    return Report("Annotators", _finding(frame, named, judged), blocks, next_step)


def as_json(result: Annotators) -> dict[str, Any]:
    usual: dict[Any, list[dict[Any, Any]]] = {}
    for row in result.confusions.groupby("annotator").head(CONFUSIONS_IN_JSON).to_dict("records"):
        usual.setdefault(row.pop("annotator"), []).append(row)
    annotators = result.frame.to_dict("records")
    for row in annotators:
        bounds = row.pop("low"), row.pop("high")
        reason = "too few to judge" if row["judged"] else "no gold and no second opinion"
        row["accuracy"] = Estimate.of(row["accuracy"], *bounds, if_empty=reason)
        if "confusions" in row:
            row["confusions"] = usual.get(row["annotator"], [])
    return {
        "n_concerns": (result.frame["concern"] != "").sum(),
        "annotators": annotators,
        "unchecked": result.unchecked,
        "samples": result.samples,
        "doubtful_gold": result.doubtful_gold,
        "subsets": result.subsets,
        "not_on_team": result.not_on_team,
        "input": annotations_json(result.annotations),
    }


def _finding(frame: pd.DataFrame, named: pd.DataFrame, judged: pd.DataFrame) -> str:
    team = counted(len(frame), "annotator")
    if len(named):
        names = joined([*map(str, named["annotator"])], ANNOTATORS_IN_FINDING)
        return f"{len(named):,} of {team} need{'s' * (len(named) == 1)} a look: {names}."
    if not len(judged):
        return _why_unjudged(frame)
    least, most = percent(judged["accuracy"].min()), percent(judged["accuracy"].max())
    spread = f"is {least}" if least == most else f"runs from {least} to {most}"
    if judged["judged"].max() < MIN_ANSWERS:
        kind = "gold answers" if (judged["against"] == "gold").all() else "checked answers"
        return f"Too few {kind} to judge anyone yet: it takes {MIN_ANSWERS} from an annotator."
    frame = frame[frame[ACTIVE] | (frame["judged"] >= MIN_ANSWERS)] if ACTIVE in frame else frame
    team = counted(len(frame), "annotator")
    if len(unknown := frame["annotator"][frame["judged"] < MIN_ANSWERS]):
        names = joined([*map(str, unknown)], ANNOTATORS_IN_FINDING)
        return (
            f"No concern found among {len(frame) - len(unknown):,} of {team}, and too little"
            f" evidence to judge {names}. Accuracy {spread}."
        )
    return f"No concern found among {team}. Accuracy {spread}."


def _roster_blocks(result: Annotators) -> list[Block]:
    frame, sentences = result.frame, []
    if ACTIVE in frame and len(away := frame["annotator"][~frame[ACTIVE]]):
        names = joined([*map(str, away)], TERMINAL_ROWS)
        sentences.append(f"Not active, so `plan` gives them no work: {names}.")
    if result.not_on_team:
        names = joined([*map(str, result.not_on_team)], TERMINAL_ROWS)
        sentences.append(f"Not in the team's file, so not in the table: {names}.")
    return [Text(" ".join(sentences), "warning")] if sentences else []


def _why_unjudged(frame: pd.DataFrame) -> str:
    if not frame["judged"].any():
        return "Accuracy is unknown: no answer has gold or a second opinion."
    return f"Too few answers to judge anyone: it takes {MIN_TO_JUDGE} that can be checked."


def _basis(result: Annotators) -> str:
    frame = result.frame
    against = frame.loc[frame["accuracy"].notna(), "against"]
    on_gold = int((against == "gold").sum())
    others = "the others' consensus, without the annotator's own answer"
    if on_gold == len(against):
        sentences = ["Accuracy is against gold, which may be harder than the real mix."]
    else:
        gold = f"gold for {counted(on_gold, 'annotator')}, and for the rest mainly " * bool(on_gold)
        sentences = [f"Accuracy is against {gold}{others}. It reads low where the others err."]
    if result.annotations.scale in NUMERIC:
        sentences.append(
            f"An answer within {close_enough(result.annotations):.3g} counts as right."
        )
    if too_few := len(frame) - len(against):
        sentences.append(f"Too few answers to judge: {counted(too_few, 'annotator')}.")
    return " ".join(sentences)


def _annotators_table(result: Annotators) -> Table:
    frame = result.frame
    columns: dict[str, Iterable[str]] = {
        "Annotator": map(str, frame["annotator"]),
        "Accuracy": map(cell, frame["accuracy"]),
        "95% interval": map(_span, frame["accuracy"], frame["low"], frame["high"]),
        "Answers": map(whole, frame["answers"]),
        "Share": map(percent, frame["share"]),
    }
    if result.annotations.scale in NUMERIC:
        columns["Bias"] = [cell(bias, "{:+z.3g}".format) for bias in frame["bias"]]
        columns["Mean error"] = [cell(error, "{:.3g}".format) for error in frame["error"]]
    else:
        columns["Usual mistakes"] = frame["confusions"]
    return Table.of("Annotators: concerns first, then by accuracy", columns, TERMINAL_ROWS)


def _span(accuracy: float, low: float, high: float) -> str:
    if np.isnan(accuracy):
        return "too few to judge"
    return f"{percent(low)} to {percent(high)}"


def accuracy_intervals(frame: pd.DataFrame, names: Iterable[object]) -> list[Interval]:
    """One for each annotator who could be judged, marked if there is a concern."""
    return [
        Interval(str(name), row["accuracy"], row["low"], row["high"], marked=bool(row["concern"]))
        for name, row in zip(names, frame.to_dict("records"), strict=True)
        if not np.isnan(row["accuracy"])
    ]


def _annotators_chart(judged: pd.DataFrame) -> IntervalChart:
    shown = judged.head(ANNOTATORS_IN_CHART)
    intervals = accuracy_intervals(shown, shown["annotator"])
    some = f", for the first {ANNOTATORS_IN_CHART}" * (len(judged) > ANNOTATORS_IN_CHART)
    return IntervalChart(f"Accuracy with its 95% interval{some}", "Accuracy", intervals)


def _confusion_chart(confusions: pd.DataFrame) -> HeatMap:
    pairs = confusions.groupby(["expected", "given"])["count"].sum()
    involved = pairs.groupby(level=0).sum().add(pairs.groupby(level=1).sum(), fill_value=0)
    names = involved.index[involved.index.isin(involved.nlargest(CLASSES_IN_CHART).index)]
    cells = pairs.reindex(pd.MultiIndex.from_product([names, names]), fill_value=0)
    counts = cells.to_numpy(float).reshape(len(names), -1)
    return HeatMap("The team's mistakes", "Expected", "Given", [*map(str, names)], counts)
