"""The summary of `labnoise annotators`."""

from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.scales import NUMERIC
from labnoise.labelling.annotators.accuracy import MIN_TO_JUDGE
from labnoise.labelling.annotators.annotators import Annotators, Concern
from labnoise.labelling.annotators.guessing import MIN_ANSWERS
from labnoise.labelling.consensus.numbers import close_enough
from labnoise.report.blocks import Block, HeatMap, Interval, IntervalChart, Report, Table, Text
from labnoise.report.inputs import annotations_blocks, annotations_json
from labnoise.report.wording import counted, joined, percent
from labnoise.stats.estimate import Estimate

ANNOTATORS_IN_FINDING = 5
TERMINAL_ROWS = 10
ANNOTATORS_IN_CHART = 40
CLASSES_IN_CHART = 100
CONFUSIONS_IN_JSON = 5


def build(result: Annotators) -> Report:
    frame = result.frame
    named, judged = frame[frame["concern"] != ""], frame[frame["accuracy"].notna()]
    concerns = [
        [str(row["annotator"]), row["concern"], row["evidence"]] for row in named.to_dict("records")
    ]
    blocks: list[Block] = [
        Table("Concerns", ["Annotator", "Concern", "Evidence"], concerns, TERMINAL_ROWS)
    ]
    if len(judged):
        blocks += [_annotators_chart(judged), _annotators_table(result), Text(_basis(result))]
    elif len(named):
        blocks.append(Text(_why_unjudged(frame)))
    if named["concern"].str.contains(Concern.TOO_FAST, na=False).any():
        blocks.append(Text("Speed alone is no fault: some fast people are accurate.", "note"))
    if len(result.confusions):
        blocks.append(_confusion_chart(result.confusions))
    if result.unchecked:
        parts = [f"{concern} ({reason})" for concern, reason in result.unchecked.items()]
        blocks.append(Text(f"Not checked: {'; '.join(parts)}.", "note"))
    blocks += annotations_blocks(result.annotations)

    if len(named):
        next_step = "read a sample of each named person's answers before you act."
    elif frame["judged"].max() >= MIN_ANSWERS:
        next_step = "go through each person's usual mistakes with them; --out saves the table."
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
        "input": annotations_json(result.annotations),
    }


def _finding(frame: pd.DataFrame, named: pd.DataFrame, judged: pd.DataFrame) -> str:
    team = counted(len(frame), "annotator")
    if len(named):
        return f"{len(named):,} of {team} need{'s' * (len(named) == 1)} a look: {_some(named)}."
    if not len(judged):
        return _why_unjudged(frame)
    least, most = percent(judged["accuracy"].min()), percent(judged["accuracy"].max())
    spread = f"is {least}" if least == most else f"runs from {least} to {most}"
    if judged["judged"].max() < MIN_ANSWERS:
        kind = "gold answers" if (judged["against"] == "gold").all() else "checked answers"
        return f"Too few {kind} to judge anyone yet: it takes {MIN_ANSWERS} from an annotator."
    return f"No concern found among {team}. Accuracy {spread}."


def _why_unjudged(frame: pd.DataFrame) -> str:
    if not frame["judged"].any():
        return "Accuracy is unknown: no answer has gold or a second opinion."
    return f"Too few answers to judge anyone: it takes {MIN_TO_JUDGE} that can be checked."


def _some(annotators: pd.DataFrame) -> str:
    names = annotators["annotator"].head(ANNOTATORS_IN_FINDING).astype(str).tolist()
    rest = len(annotators) - len(names)
    return joined(names + [f"{rest:,} more"] * bool(rest))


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
    numeric = result.annotations.scale in NUMERIC
    rows = []
    for row in result.frame.to_dict("records"):
        scores = ["–", "too few to judge"]
        if not np.isnan(row["accuracy"]):
            scores = [percent(row["accuracy"]), f"{percent(row['low'])} to {percent(row['high'])}"]
        if not numeric:
            habits = [row["confusions"]]
        else:
            habits = (
                [f"{row['bias']:+z.3g}", f"{row['error']:.3g}"] if row["judged"] else ["–", "–"]
            )
        rows.append(
            [str(row["annotator"]), *scores, f"{row['answers']:,}", percent(row["share"]), *habits]
        )
    header = ["Annotator", "Accuracy", "95% interval", "Answers", "Share"]
    header += ["Bias", "Mean error"] if numeric else ["Usual mistakes"]
    return Table("Annotators: concerns first, then by accuracy", header, rows, TERMINAL_ROWS)


def _annotators_chart(judged: pd.DataFrame) -> IntervalChart:
    intervals = [
        Interval(
            str(row["annotator"]),
            row["accuracy"],
            row["low"],
            row["high"],
            marked=bool(row["concern"]),
        )
        for row in judged.head(ANNOTATORS_IN_CHART).to_dict("records")
    ]
    some = f", for the first {ANNOTATORS_IN_CHART}" * (len(judged) > ANNOTATORS_IN_CHART)
    return IntervalChart(f"Accuracy with its 95% interval{some}", "Accuracy", intervals)


def _confusion_chart(confusions: pd.DataFrame) -> HeatMap:
    pairs = confusions.groupby(["expected", "given"])["count"].sum()
    involved = pairs.groupby(level=0).sum().add(pairs.groupby(level=1).sum(), fill_value=0)
    names = involved.index[involved.index.isin(involved.nlargest(CLASSES_IN_CHART).index)]
    cells = pairs.reindex(pd.MultiIndex.from_product([names, names]), fill_value=0)
    counts = cells.to_numpy(float).reshape(len(names), -1)
    return HeatMap("The team's mistakes", "Expected", "Given", [*map(str, names)], counts)
