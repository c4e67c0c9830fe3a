"""Several annotators' answers on the same items."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labnoise.data.annotations.batch_order import AssumedOrder
from labnoise.data.annotations.keys import Keys
from labnoise.data.annotations.progress import Progress
from labnoise.data.annotations.scales import Scale
from labnoise.data.annotations.strays import NO_STRAYS
from labnoise.data.annotations.units import CONFLICTING, REPEATED, REPLACED
from labnoise.data.tables.coded import GAP, Coded
from labnoise.errors import InputError
from labnoise.stats.arrays import Bools, Floats, Ints

MIN_TO_BE_ODD = 20
ROWS_TRIED_FIRST = 10_000
PER_ANSWER = (
    "item", "annotator", "label", "earlier_gold", "seconds", "time", "batch", "instructions",
    "time_limit", "subset", "source", "key_row",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Unanswered:
    """Under a time limit, an empty answer is often a time-out. `item` codes into `item.names`."""

    item: Ints
    seconds: Floats
    time_limit: Floats


ALL_ANSWERED = Unanswered(np.zeros(0, np.intp), np.zeros(0), np.zeros(0))


@dataclass(frozen=True, eq=False)
class Annotations:
    """One entry per answer in every array. Skipped and empty rows are set aside.

    Attributes:
        item: `item.names` also lists the items that have no answer.
        label: Never a gap. On any scale but nominal, the codes follow the scale's order.
        values: The number behind each name in `label.names`; its rank on an ordinal scale of
            words; None on a nominal scale.
        gold: The trusted label code of each name in `item.names`, or `GAP`; None without gold.
        earlier_gold: Per answer, the gold that held when it was given; None if gold never changed.
        time: When the answer was given, in UTC, NaT if unknown.
        set_aside: How many rows do not count as answers, by reason.
        batch: Never a gap; the codes run from the earliest batch. Likewise `instructions`.
        anonymous: Nobody knows who gave which answer, and `annotator` only numbers an item's.
        unanswered: The empty and skipped answers, if there are time limits.
        subset: Each answer's value in the column `by`.
        texts: What there is to read of each name in `item.names`, if anything.
        source: Each answer's file, if there are several.
        key_row: Each answer's row in `keys`, or `GAP`.
        strays: Answers that are no class: `annotator`, `label`, `item`, and the `nearest` class.
        n_classes: How many the user named, whether or not anyone gave them.
    """

    item: Coded
    annotator: Coded
    label: Coded
    scale: Scale = Scale.NOMINAL
    values: Floats | None = None
    gold: Ints | None = None
    seconds: Floats | None = None
    time: NDArray[np.datetime64] | None = None
    batch: Coded | None = None
    instructions: Coded | None = None
    time_limit: Floats | None = None
    set_aside: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    unanswered: Unanswered = ALL_ANSWERED
    anonymous: bool = False
    earlier_gold: Ints | None = None
    subset: Coded | None = None
    texts: pd.Series | None = None
    source: Coded | None = None
    keys: Keys | None = None
    key_row: Ints | None = None
    progress: Progress = field(default_factory=Progress)
    strays: pd.DataFrame = field(default_factory=lambda: NO_STRAYS)
    n_classes: int | None = None
    keeps_repeats: bool = False

    def take(self, rows: NDArray[Any]) -> "Annotations":
        """Some of the answers. All names stay, and with them all codes."""
        taken: dict[str, Any] = {
            name: values.take(rows) if isinstance(values, Coded) else values[rows]
            for name in PER_ANSWER
            if (values := getattr(self, name)) is not None
        }
        return replace(self, **taken)

    def regrouped(self, unit: Ints, items: Ints) -> "Annotations":
        """With each answer's `unit` as its item. `items` has the item that each unit stands for."""
        return replace(
            self,
            item=Coded(unit, self.item.names[items]),
            gold=None if self.gold is None else self.gold[items],
            texts=None if self.texts is None else self.texts.iloc[items].reset_index(drop=True),
        )

    @property
    def n_answers(self) -> int:
        return len(self.label.codes)

    @property
    def has_many_repeats(self) -> bool:
        n_repeats = sum(self.set_aside.get(why, 0) for why in (REPEATED, REPLACED, CONFLICTING))
        return n_repeats > self.n_answers / 2

    @property
    def is_unanimous(self) -> bool:
        """Nobody differs from anyone, in enough answers for that to be odd."""
        if self.n_answers - self.item.n_names < MIN_TO_BE_ODD:
            return False
        any_label = np.zeros(self.item.n_names, self.label.codes.dtype)
        for rows in (slice(ROWS_TRIED_FIRST), slice(None)):
            item, label = self.item.codes[rows], self.label.codes[rows]
            any_label[item] = label
            if (any_label[item] != label).any():
                return False
        return True

    def require_annotators(self, purpose: str) -> None:
        if self.anonymous:
            raise InputError(
                f"These votes do not say who gave them, which {purpose} needs."
                " `agreement` and `consensus` work without."
            )

    def doubt_about_order(self, role: str) -> AssumedOrder | None:
        """`role` is `batch` or `instructions`."""
        doubts = (x for x in self.notes if isinstance(x, AssumedOrder) and x.role == role)
        return next(doubts, None)

    def require_order(self, role: str) -> None:
        if doubt := self.doubt_about_order(role):
            raise doubt.question

    @property
    def gold_codes(self) -> Ints:
        """Like `gold`, but all `GAP` if there is none."""
        return np.full(self.item.n_names, GAP) if self.gold is None else self.gold

    @property
    def answer_gold(self) -> Ints:
        """Per answer, the label code that it is marked against, or `GAP`."""
        return self.gold_codes[self.item.codes] if self.earlier_gold is None else self.earlier_gold

    @property
    def on_gold(self) -> Bools:
        return self.answer_gold != GAP

    @property
    def context(self) -> dict[str, Coded]:
        """Each answer's batch, instructions and time limit, as far as they are known."""
        parts = {"batch": self.batch, "instructions": self.instructions}
        if self.time_limit is not None:
            codes, limits = pd.factorize(self.time_limit, sort=True)
            parts["time_limit"] = Coded(codes, pd.Index(limits))
        return {name: part for name, part in parts.items() if part is not None}
