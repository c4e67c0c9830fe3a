"""Several annotators's answers on the same items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labnoise.data.annotations.batch_order import by_period, in_sequence
from labnoise.data.annotations.gold import (
    apply_plan_key,
    check_gold_labels,
    gold_and_key,
    gold_codes,
)
from labnoise.data.annotations.layouts import as_tables, join_tables, refuse_unowned
from labnoise.data.annotations.roles import (
    EMPTY,
    GROUND_TRUTH,
    NO_ANSWER,
    OPTIONAL,
    PERIODS,
    SKIPPED,
    USUAL_NAMES,
    Roles,
)
from labnoise.data.annotations.scales import Scale, chosen_scale, on_scale
from labnoise.data.annotations.units import CONFLICTING, find_repeats
from labnoise.data.tables.coded import GAP, Coded, code_ids, code_labels, code_names, refuse_rounded
from labnoise.data.tables.numbers import NO_CLUE, DecimalMark
from labnoise.data.tables.origin import naming, origin_of
from labnoise.data.tables.side_by_side import side_by_side
from labnoise.errors import InputError, listed
from labnoise.stats.arrays import Bools, Floats, Ints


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
        time: When the answer was given, in UTC, NaT if unknown.
        set_aside: How many rows do not count as answers, by reason.
        batch: Never a gap; the codes run from the earliest batch. Likewise `instructions`.
        unanswered: The empty and skipped answers, if there are time limits.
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

    @property
    def n_answers(self) -> int:
        return len(self.label.codes)

    @property
    def gold_codes(self) -> Ints:
        """Like `gold`, but all `GAP` if there is none."""
        return np.full(self.item.n_names, GAP) if self.gold is None else self.gold

    @property
    def on_gold(self) -> Bools:
        """Per answer, whether its item has gold."""
        return (self.gold_codes != GAP)[self.item.codes]

    @property
    def context(self) -> dict[str, Coded]:
        """Each answer's batch, instructions and time limit, as far as they are known."""
        parts = {"batch": self.batch, "instructions": self.instructions}
        if self.time_limit is not None:
            codes, limits = pd.factorize(self.time_limit, sort=True)
            parts["time_limit"] = Coded(codes, pd.Index(limits))
        return {name: part for name, part in parts.items() if part is not None}


def as_annotations(
    answers: Any,
    *,
    gold: Any = None,
    key: Any = None,
    scale: str | None = None,
    order: Sequence[Any] | None = None,
    batch: str | None = None,
    instructions: str | None = None,
    time_limit: str | None = None,
    keep_repeats: bool = False,
    item: str | None = None,
    annotator: str | None = None,
    label: str | None = None,
    spellings: str | None = None,
) -> Annotations:
    """What the public functions take: `Annotations`, a long or wide frame, or items × annotators.

    An export as `read_table` gives it will do too, and so will a list of frames.

    Args:
        gold: A frame of `item`, `label`, a mapping from item to label, or a plan's key.
        key: A plan's key, which maps work-list ids back to items, batches and gold.
        batch: A column, or `day` or `week` to cut batches from timestamps.
        keep_repeats: Count each of an annotator's repeated answers to an item, not just the latest.
        label: The column of labels, or the question in an export.
        spellings: `merge` or `keep`, for labels such as `a` and `A`.
    """
    named = {"item": item, "annotator": annotator, "label": label, "batch": batch}
    named |= {"instructions": instructions, "time_limit": time_limit}
    roles = Roles({role: name for role, name in named.items() if name is not None})
    trusted, one_key = gold_and_key(gold, key, roles)
    if isinstance(answers, Annotations):
        _check_ready(answers, roles, has_key=one_key is not None)
        return _attach_gold(answers, trusted, scale, order, NO_CLUE, must_match=True)
    tables, notes = as_tables(answers), [note for t in trusted for note in origin_of(t).notes]
    must_match = bool(trusted) and one_key is None
    long, mark = join_tables(tables, roles, notes)
    if batch in PERIODS and "batch" in long:
        batch = None  # a column of that very name
    if one_key is not None:
        own_batches = "batch" in long and batch not in (None, "batch")
        long, planted = apply_plan_key(long, one_key, own_batches=own_batches)
        trusted.append(planted)
    if "status" in long and (marked := long["status"] == GROUND_TRUTH).any():
        trusted.append(long.loc[marked, ["item", "label"]].assign(rank=-1))
        notes.append("Answers marked as ground truth are the gold labels of their items.")
    if order is None and scale == Scale.ORDINAL and getattr(long["label"].dtype, "ordered", False):
        order = long["label"].cat.categories.tolist()
    classes = chosen_scale(scale, order) == Scale.NOMINAL
    if not classes and spellings is None and order is None:
        spellings = "merge"  # 2.5 and 2.50 are one number
    source = tables[0] if len(tables) == 1 else None
    with naming(source):
        labels = long["label"].mask(long["status"].notna()) if "status" in long else long["label"]
        coded = code_labels(labels.rename(label), spellings=spellings, mark=mark, classes=classes)
        annotations = _code_answers(long, coded, batch, notes)
    for role in ("item", "annotator"):
        if getattr(annotations, role).codes.min() == GAP:
            refuse_unowned(tables, roles, role)
    annotations = annotations if keep_repeats else _drop_repeats(annotations)
    with naming(source):
        return _attach_gold(annotations, trusted, scale, order, mark, must_match=must_match)


def _code_answers(
    long: pd.DataFrame, label: Coded, batch: str | None, notes: list[str]
) -> Annotations:
    """The rows that have a label, and a count of the others."""
    is_answer = label.codes != GAP
    annotators = long["annotator"] if is_answer.all() else long["annotator"][is_answer]
    jobs = [partial(code_ids, long["item"]), partial(code_names, annotators)]
    item, annotator = side_by_side(jobs, len(long))
    set_aside, unanswered = {}, ALL_ANSWERED
    if not is_answer.all():
        others = long[~is_answer]
        status = others.get("status", pd.Series(index=others.index)).astype(object).fillna(EMPTY)
        counts = status[status != NO_ANSWER].value_counts().sort_index()
        set_aside = {str(reason): int(count) for reason, count in counts.items()}
        if "time_limit" in long:
            blank = status.isin([EMPTY, SKIPPED]).to_numpy() & (item.codes[~is_answer] != GAP)
            times = others[blank].reindex(columns=["seconds", "time_limit"]).to_numpy(float)
            unanswered = Unanswered(item.codes[~is_answer][blank], *times.T)
        long, item, label = long[is_answer], item.take(is_answer), label.take(is_answer)
    if long.empty:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in set_aside.items())
        raise InputError(f"There are no answers to count ({reasons or EMPTY}). Fill in the labels.")
    given = {role: long[role] for role in OPTIONAL if role in long and long[role].notna().any()}
    arrays = {role: given[role].to_numpy() for role in given.keys() - {"batch", "instructions"}}
    time, ordered = arrays.get("time"), {}
    if batch in PERIODS:
        ordered["batch"] = by_period(time, batch)
    for role in ("batch", "instructions"):
        if role in given and role not in ordered:
            ordered[role] = in_sequence(given[role], time, notes)
    if batch is not None and "batch" not in ordered:
        raise InputError(f"There is no column {batch!r} with batches in it. Name one with --batch.")
    refuse_rounded(item)
    refuse_rounded(annotator)
    return Annotations(
        item,
        annotator,
        label,
        set_aside=set_aside,
        notes=tuple(dict.fromkeys([*notes, *annotator.notes])),
        unanswered=unanswered,
        seconds=arrays.get("seconds"),
        time=time,
        time_limit=arrays.get("time_limit"),
        batch=ordered.get("batch"),
        instructions=ordered.get("instructions"),
    )


def _drop_repeats(annotations: Annotations) -> Annotations:
    parts = [annotations.item, *annotations.context.values()]
    annotator, label = annotations.annotator, annotations.label
    found = find_repeats(parts, annotator, label.codes, annotations.time, annotations.seconds)
    if not found:
        return annotations
    kept = np.ones(annotations.n_answers, bool)
    kept[np.concatenate(list(found.values()))] = False
    notes = annotations.notes
    if CONFLICTING in found:
        item, who = (part.take(found[CONFLICTING]) for part in (annotations.item, annotator))
        first = np.lexsort((who.codes, item.codes))[0]
        conflict = (
            "Some people gave one item different labels, with no timestamps to tell the latest"
            f" (such as {listed([who.names[who.codes[first]]])} on item"
            f" {listed([item.names[item.codes[first]]])}). --keep-repeats counts them all."
        )
        if not kept.any():
            raise InputError(f"No answers are left to count. {conflict}")
        notes += (conflict,)
    taken: dict[str, Any] = {
        role: values.take(kept) if isinstance(values, Coded) else values[kept]
        for role in USUAL_NAMES
        if (values := getattr(annotations, role)) is not None
    }
    for role in taken.keys() & {"annotator", "label", "batch", "instructions"}:
        taken[role] = taken[role].without_unused()
    counts = {reason: len(rows) for reason, rows in found.items()}
    return replace(annotations, **taken, set_aside={**annotations.set_aside, **counts}, notes=notes)


def _attach_gold(
    annotations: Annotations,
    trusted: Sequence[pd.DataFrame],
    scale: str | None,
    order: Sequence[Any] | None,
    mark: DecimalMark,
    *,
    must_match: bool,
) -> Annotations:
    """Attach the gold labels, and code all labels in the order of their scale."""
    if not trusted and order is None and scale in (None, annotations.scale):
        return annotations
    if order is None and scale in (None, Scale.ORDINAL) and annotations.scale == Scale.ORDINAL:
        order = annotations.label.names.tolist()
    chosen = chosen_scale(scale or (annotations.scale if order is None else None), order)
    label, gold, notes = annotations.label, annotations.gold, list(annotations.notes)
    if trusted:
        label, gold = gold_codes(trusted, annotations.item, label, notes, must_match=must_match)
        if gold is not None and chosen == Scale.NOMINAL:
            check_gold_labels(label, gold, notes)
    label, gold, values = on_scale(label, gold, chosen, order, mark)
    return replace(
        annotations, label=label, gold=gold, scale=chosen, values=values, notes=tuple(notes)
    )


def _check_ready(annotations: Annotations, roles: Roles, *, has_key: bool) -> None:
    late = [role for role in roles.named if getattr(annotations, role) is None] + ["key"] * has_key
    if late:
        raise InputError(f"{listed(late)} cannot be added to Annotations. Pass the table instead.")
