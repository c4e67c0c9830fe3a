"""The summary of `labnoise consensus`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from labnoise.data.annotations.scales import Scale
from labnoise.labelling.consensus.consensus import DOUBTFUL, Consensus
from labnoise.labelling.consensus.numbers import Numbers
from labnoise.labelling.consensus.sorted_answers import MAX_ITERATIONS
from labnoise.labelling.to_read import ItemToRead, items_to_read
from labnoise.report.blocks import Block, Report, Table, Text
from labnoise.report.inputs import annotations_blocks, annotations_json
from labnoise.report.items import doubtful_gold_blocks, items_table, who_said_what
from labnoise.report.subsets import subsets_table
from labnoise.report.wording import cell, counted, percent, with_interval

ITEMS_LISTED = 50
ITEMS_IN_TERMINAL = 5
METHODS = {
    "blend": "weighing each annotator's record",
    "majority": "majority vote",
    "dawid-skene": "Dawid-Skene",
    "median": "the median",
    "mean": "the mean",
    "weighted-mean": "a mean weighted by each annotator's reliability",
}


def build(result: Consensus) -> Report:
    frame = result.frame
    n_doubtful, n_tied = len(result.in_doubt), int(frame["tied"].sum())
    how = "from one person each" if _unknown(frame).any() else f"by {METHODS[result.method]}"
    finding = f"Labelled {counted(frame['label'].notna().sum(), 'item')} {how}."
    if n_doubtful:
        share = f"{n_tied:,} of them " if n_tied < n_doubtful else "all " * (n_tied > 1)
        tied = f", {share}because the vote is tied" if n_tied else ""
        finding += f" {counted(n_doubtful, 'item is', 'items are')} in doubt{tied}."
    blocks: list[Block] = [
        *_remarks(result),
        *doubtful_gold_blocks(result.doubtful_gold),
        _doubtful_table(result),
        *subsets_table("By subset", result.subsets),
    ]

    if _unknown(frame).any():
        next_step = "have a second person answer some of the items, or pass --gold."
    elif n_doubtful:
        next_step = "save the labels with --out, and get another answer on the items in doubt."
    else:
        next_step = "save the labels with --out."
    return Report("Consensus", finding, blocks + annotations_blocks(result.annotations), next_step)


def as_json(result: Consensus) -> dict[str, Any]:
    frame, (listed, items) = result.frame, _least_sure(result)
    return {
        "method": result.method,
        "scale": result.annotations.scale,
        "n_labelled": frame["label"].notna().sum(),
        "n_unlabelled": frame["label"].isna().sum(),
        "n_tied": frame["tied"].sum(),
        "n_doubtful": len(result.in_doubt),
        "n_gold": frame["gold"].sum(),
        "mean_confidence": frame.loc[~frame["gold"], "confidence"].mean(),
        "gold_accuracy": result.gold_accuracy,
        "converged": result.labels.converged,
        "least_sure": listed.assign(
            text=np.array([one.text for one in items], object),
            answered=[*map(who_said_what, items)],
        ),
        "doubtful_gold": result.doubtful_gold,
        "subsets": result.subsets,
        "input": annotations_json(result.annotations),
    }


def _unknown(frame: pd.DataFrame) -> pd.Series:
    return frame["label"].notna() & frame["confidence"].isna()


def _remarks(result: Consensus) -> Iterator[Block]:
    frame, labels = result.frame, result.labels
    if isinstance(labels, Numbers):
        meaning = f"the chance of being within {labels.close:.3g} of the true value"
    elif result.method in ("majority", "median"):
        meaning = "the label's share of the votes"
    else:
        meaning = "the estimated chance that the label is right"
    confidence = frame.loc[~frame["gold"], "confidence"]
    if _unknown(frame).any():
        yield Text("Confidence is unknown: no answer has a second opinion.", "warning")
    elif confidence.notna().any():
        yield Text(
            f"Confidence is {meaning}. It averages {percent(confidence.mean())}; an item is in"
            f" doubt below {DOUBTFUL:.0%}. It cannot see a mistake that everyone shares."
        )
    if result.gold_accuracy.value is not None:
        yield Text(_gold_remark(result))
    if not isinstance(labels, Numbers):
        yield from _surprises(result)
    if (versions := result.annotations.instructions) is not None:
        is_old = versions.codes < versions.n_names - 1
        if n_old := len(np.unique(result.annotations.item.codes[is_old])):
            yield Text(
                f"{counted(n_old, 'item was', 'items were')} last labelled under earlier"
                f" instructions than '{versions.names[-1]}'.",
                "warning",
            )
    if unlabelled := int(frame["label"].isna().sum()):
        yield Text(f"Left unlabelled, for want of answers: {counted(unlabelled, 'item')}.")
    if not labels.converged:
        warning = f"The fit was still moving after {MAX_ITERATIONS} rounds; close calls may be off."
        yield Text(warning, "warning")


def _gold_remark(result: Consensus) -> str:
    gold = result.frame[result.frame["gold"]]
    accuracy, n_answered = result.gold_accuracy, (gold["answers"] > 0).sum()
    overruled = round((1 - accuracy.figures[0]) * n_answered)
    return (
        f"{counted(len(gold), 'item has a gold label', 'items have gold labels')}, and gold"
        f" overrules the consensus on {overruled:,}. Without seeing gold, the method gets"
        f" {with_interval(accuracy)} of them right."
    )


def _surprises(result: Consensus) -> Iterator[Block]:
    frame, names = result.frame, result.annotations.label.names
    if ungiven := int(((frame["votes"] == 0) & (frame["answers"] > 0) & ~frame["gold"]).sum()):
        yield Text(
            f"{counted(ungiven, 'item')} got a label that nobody gave (votes is 0): these"
            " annotators often give the answers that they did when that label is the truth."
        )
    if result.annotations.scale == Scale.NOMINAL and len(names) > 2 and is_numeric_dtype(names):
        hint = "If they are ratings or amounts, pass --scale ordinal or --scale interval."
        yield Text(f"The labels are numbers, read as unordered classes. {hint}", "note")


def _least_sure(result: Consensus) -> tuple[pd.DataFrame, tuple[ItemToRead, ...]]:
    listed = result.in_doubt.head(ITEMS_LISTED)
    return listed, items_to_read(result.annotations, listed.index.to_numpy())


def _doubtful_table(result: Consensus) -> Table:
    listed, items = _least_sure(result)
    show = "{:.4g}".format if isinstance(result.labels, Numbers) else str
    more = {"label": map(show, listed["label"]), "confidence": map(cell, listed["confidence"])}
    return items_table("Items in doubt, least sure first", items, ITEMS_IN_TERMINAL, more)
