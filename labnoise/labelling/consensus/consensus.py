"""One label per item, with a confidence."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.arguments import as_annotations
from labnoise.data.annotations.repeats import latest_votes
from labnoise.data.annotations.scales import NUMERIC
from labnoise.data.tables.coded import GAP
from labnoise.labelling.consensus.methods import labels_by, method_named, method_on
from labnoise.labelling.consensus.numbers import Numbers, average, numbers_of
from labnoise.labelling.consensus.vote import Labels
from labnoise.labelling.label_counts import count_labels, values_at
from labnoise.labelling.to_read import ItemToRead, doubtful_gold
from labnoise.result import Result
from labnoise.stats.arrays import Bools
from labnoise.stats.estimate import Estimate
from labnoise.stats.intervals import proportion

DOUBTFUL = 0.7  # confidence


@dataclass(frozen=True, eq=False, repr=False)
class Consensus(Result):
    """
    Attributes:
        frame: A row per item: `item`, `label`, `confidence`, `tied`, `answers`, `gold`, and
            `votes` for the label or, for numbers, its 95% interval from `low` to `high`.
        method: The method that ran; `auto` becomes `blend` or `weighted-mean`.
        labels: The same consensus as arrays, in the order of `annotations.item.names`.
    """

    page = "consensus"

    frame: pd.DataFrame
    method: str
    labels: Labels | Numbers
    annotations: Annotations

    @cached_property
    def in_doubt(self) -> pd.DataFrame:
        """The rows of `frame` that are tied or have little confidence, the least sure first."""
        frame = self.frame
        doubtful = frame[frame["tied"] | (frame["confidence"] < DOUBTFUL)]
        return doubtful.sort_values("confidence", kind="stable")

    @cached_property
    def doubtful_gold(self) -> tuple[ItemToRead, ...]:
        """Gold that everyone contradicts."""
        return doubtful_gold(self.annotations)

    @cached_property
    def subsets(self) -> pd.DataFrame | None:
        """A row for each value of `by`: its items, those in doubt, and their mean confidence."""
        if (subset := self.annotations.subset) is None:
            return None
        pairs = pd.DataFrame({"subset": subset.codes, "item": self.annotations.item.codes})
        pairs = pairs.drop_duplicates()
        items = self.frame.loc[pairs["item"]]
        figures = pd.DataFrame(
            {
                "doubt": items.index.isin(self.in_doubt.index),
                "sure": items["confidence"].mask(items["gold"]),
            }
        ).groupby(pairs["subset"].to_numpy())
        table = figures.agg(
            n_items=("doubt", "size"), n_in_doubt=("doubt", "sum"), confidence=("sure", "mean")
        )
        return table.set_axis(subset.names[table.index]).reset_index(names="subset")

    @cached_property
    def gold_accuracy(self) -> Estimate:
        """The share of gold items that the method gets right when it is shown no gold."""
        annotations = self.annotations
        scored = (self.frame["gold"] & (self.frame["answers"] > 0)).to_numpy()
        if annotations.gold is None or not scored.any():
            return Estimate.undefined("no gold item has an answer")
        blind = _combine(annotations, self.method, use_gold=False)
        if isinstance(blind, Numbers):
            right = abs(blind.values - numbers_of(annotations)[annotations.gold]) <= blind.close
        else:
            right = blind.codes == annotations.gold
        return proportion(right[scored].sum(), scored.sum())


def consensus(
    answers: Any, *, method: str = "auto", keep_repeats: bool = False, **reading: Any
) -> Consensus:
    """Give each item one label, and say how sure it is.

    Each person has one vote on an item: their latest. If an item was answered under several
    versions of the instructions, only the newest counts.

    Args:
        answers: A table of `item`, `annotator`, `label`, or anything else `as_annotations` takes.
        method: `auto` learns whom to trust, and suits most data. `majority` is the plain vote and
            `dawid-skene` the model of 1979. `median` needs an ordinal or numeric scale; `mean` and
            `weighted-mean` need a numeric one.
        reading: Any keyword of `as_annotations`. Items with `gold` keep that label, and show the
            fitted methods whom to trust.
    """
    read = partial(as_annotations, answers, **reading)
    annotations = latest_votes(read_for(method, read, keep_repeats))
    if annotations.anonymous and method_named(method) == "auto":
        method = "mean" if annotations.scale in NUMERIC else "majority"
    method = method_on(annotations.scale, method_named(method))
    if method in ("dawid-skene", "weighted-mean"):
        annotations.require_annotators(f"the method {method!r}")
    labels = _combine(annotations, method, use_gold=True)
    frame = _table(annotations, labels)
    return Consensus(frame=frame, method=method, labels=labels, annotations=annotations)


def read_for(method: str, read: Callable[..., Annotations], keep_repeats: bool) -> Annotations:
    """Read the answers. Dawid-Skene counts repeats, unless a time or a batch dates them."""
    if keep_repeats or method_named(method) != "dawid-skene":
        return read(keep_repeats=keep_repeats)
    annotations = read(keep_repeats=True)
    is_undated = annotations.time is None and annotations.batch is None
    return annotations if is_undated else read(keep_repeats=False)


def _combine(annotations: Annotations, method: str, *, use_gold: bool) -> Labels | Numbers:
    gold = annotations.gold_codes if use_gold else np.array([GAP])
    known: Bools = gold != GAP
    if annotations.scale in NUMERIC and method != "majority":
        found = average(annotations, method, use_gold=use_gold)
        exact = numbers_of(annotations)[gold]
        values, low, high = np.where(known, exact, [found.values, found.low, found.high])
        confidence = np.where(known, 1.0, found.confidence)
        return Numbers(values, low, high, confidence, found.close, found.converged)
    labels = labels_by(method, annotations, use_gold=use_gold)
    codes, confidence = np.where(known, gold, labels.codes), np.where(known, 1.0, labels.confidence)
    return Labels(codes, confidence, labels.tied & ~known, labels.converged)


def _table(annotations: Annotations, labels: Labels | Numbers) -> pd.DataFrame:
    counts = count_labels(annotations.item, annotations.label)
    label: ArrayLike
    if isinstance(labels, Numbers):
        label, extra = labels.values, {"low": labels.low, "high": labels.high}
    else:
        label = annotations.label.decode(labels.codes)
        extra = {"votes": values_at(counts.table, labels.codes).astype(int)}
    return pd.DataFrame(
        {
            "item": annotations.item.names,
            "label": label,
            "confidence": labels.confidence,
            "tied": isinstance(labels, Labels) and labels.tied,
            **extra,
            "answers": counts.answers.astype(int),
            "gold": annotations.gold_codes != GAP,
        }
    )
