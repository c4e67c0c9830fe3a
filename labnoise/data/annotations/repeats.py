"""One person, one vote: which answers count, where an item was answered more than once."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.units import (
    CONFLICTING,
    REPLACED,
    answered_again,
    find_repeats,
    split_into_units,
)
from labnoise.data.tables.cells import trimmed
from labnoise.data.tables.coded import GAP, Coded, code_names
from labnoise.errors import InputError, flags, listed, unknown_name
from labnoise.stats.arrays import Bools, Ints

OUTRANKED = "replaced by a file that --prefer names"
OUTDATED = "under earlier instructions or gold"


def with_preferred(answers: pd.DataFrame, files: Sequence[str], prefer: Any) -> pd.DataFrame:
    """Set aside each answer that the same person gave again in a file to `prefer`."""
    patterns = [prefer] if isinstance(prefer, str | PurePath) else prefer
    ranks = np.zeros(len(files), int)
    for place, given in enumerate(patterns, 1):
        path = PurePath(given).as_posix()
        names = (f"/{PurePath(name).as_posix()}" for name in files)
        is_match = [x.endswith(f"/{path}") or fnmatchcase(x, f"*/{path}") for x in names]
        if not any(is_match):
            raise unknown_name("--prefer file", given, files)
        ranks[is_match] = place
    if not ranks.any() or "source" not in answers:
        return answers
    rank = pd.Series(ranks[answers["source"]]).where(trimmed(answers["label"]).notna())
    unit = [
        code_names(cells).codes
        for _, cells in answers.filter(["item", "annotator", "batch"]).items()
    ]
    status = answers.get("status", pd.Series(index=answers.index)).astype(object)
    is_outranked = (rank < rank.groupby(unit).transform("max")) & status.isna()
    return answers.assign(status=status.mask(is_outranked, OUTRANKED))


def drop_repeats(annotations: Annotations) -> Annotations:
    """Within one batch and version."""
    parts = [annotations.item, *annotations.context.values()]
    annotator, label = annotations.annotator, annotations.label
    found = find_repeats(parts, annotator, label.codes, annotations.time, annotations.seconds)
    if not found:
        return annotations
    kept = np.ones(annotations.n_answers, bool)
    kept[np.concatenate(list(found.values()))] = False
    notes = annotations.notes
    if CONFLICTING in found:
        conflicts = annotations.take(found[CONFLICTING])
        _refuse_two_files(conflicts)
        item, who = conflicts.item, conflicts.annotator
        first = np.lexsort((who.codes, item.codes))[0]
        conflict = (
            "Some people gave one item different labels, with no timestamps to tell the latest"
            f" (such as {listed([who.names[who.codes[first]]])} on item"
            f" {listed([item.names[item.codes[first]]])}). --keep-repeats counts them all."
        )
        if not kept.any():
            raise InputError(f"No answers are left to count. {conflict}")
        notes += (conflict,)
    counts = {reason: len(rows) for reason, rows in found.items()}
    return replace(_keeping(annotations, kept, counts), notes=notes)


def latest_votes(annotations: Annotations) -> Annotations:
    """Each person's last word on each item, under the newest instructions that it was given."""
    item, versions = annotations.item.codes, annotations.instructions
    if annotations.earlier_gold is not None:
        marked = annotations.earlier_gold
        kept = (marked == GAP) | (marked == annotations.gold_codes[item])
        if kept.any():
            annotations = _keeping(annotations, kept, {OUTDATED: int((~kept).sum())})
        annotations = replace(annotations, earlier_gold=None)
        item, versions = annotations.item.codes, annotations.instructions
    if versions is not None and not (kept := _is_highest(versions.codes, item)).all():
        annotations.require_order("instructions")
        annotations = _keeping(annotations, kept, {OUTDATED: int((~kept).sum())})
    context = [annotations.context[x] for x in ("batch", "time_limit") if x in annotations.context]
    item, person = annotations.item.codes, annotations.annotator
    if annotations.keeps_repeats or not context or not len(answered_again(item, person)):
        return annotations
    pair = pd.factorize(item.astype(np.int64) * person.n_names + person.codes)[0]
    if (pd.Series(annotations.label.codes).groupby(pair).nunique() > 1).any():
        annotations.require_order("batch")
    kept = _is_highest(split_into_units(*context)[0], pair)
    return _keeping(annotations, kept, {REPLACED: int((~kept).sum())})


def apart_by_rule(annotations: Annotations) -> Annotations:
    """For marking answers: an item is another item under other instructions, or other gold."""
    item, gold, versions = annotations.item, annotations.answer_gold, annotations.instructions
    if annotations.earlier_gold is None and (versions is None or versions.n_names == 1):
        return annotations
    parts = [item, Coded(gold, annotations.label.names)]
    if versions is not None:
        parts.append(replace(versions, codes=np.where(gold == GAP, versions.codes, GAP)))
    unit, (of_unit, gold_of_unit, *_) = split_into_units(*parts)
    silent = np.setdiff1d(np.arange(item.n_names), of_unit.codes)
    origin = np.append(of_unit.codes, silent)
    place = np.zeros(item.n_names, np.intp)
    place[origin] = np.arange(len(origin))
    trusted = np.append(gold_of_unit.codes, annotations.gold_codes[silent])
    unanswered = annotations.unanswered
    return replace(
        annotations.regrouped(unit, origin),
        gold=None if annotations.gold is None else trusted,
        earlier_gold=None,
        unanswered=replace(unanswered, item=place[unanswered.item]),
    )


def _is_highest(values: Ints, group: Ints) -> Bools:
    highest = np.zeros(group.max() + 1, values.dtype)
    np.maximum.at(highest, group, values)
    return values == highest[group]


def _keeping(annotations: Annotations, kept: Bools, counts: dict[str, int]) -> Annotations:
    before = annotations.set_aside
    counts = {reason: before.get(reason, 0) + count for reason, count in counts.items() if count}
    rest = annotations.take(kept)
    # A scale, and gold, refer to labels by their codes.
    is_plain = annotations.gold is None and annotations.values is None
    return replace(
        rest,
        annotator=rest.annotator.without_unused(),
        label=rest.label.without_unused() if is_plain else rest.label,
        set_aside={**before, **counts},
    )


def _refuse_two_files(conflicts: Annotations) -> None:
    """A list that was corrected and sent again lies beside the first."""
    if (source := conflicts.source) is None:
        return
    unit, _ = split_into_units(conflicts.annotator, conflicts.item, *conflicts.context.values())
    rows = pd.DataFrame({"unit": unit, "file": source.codes, "label": conflicts.label.codes})
    # A file that contradicts itself cannot settle anything.
    rows = rows[rows.groupby(["unit", "file"])["label"].transform("nunique") == 1]
    rows = rows[rows.groupby("unit")["label"].transform("nunique") > 1]
    if rows.empty:
        return
    first = rows[rows["unit"] == rows["unit"].min()]
    files, people = first["file"].unique(), conflicts.annotator
    person = people.codes[first.index[0]]
    theirs = rows["file"].isin(files) & (people.codes[rows.index] == person)
    names = source.names[np.sort(files)]
    raise InputError(
        f"The answers of {listed([people.names[person]])} differ between {listed(names)}, on"
        f" {rows['unit'][theirs].nunique():,} of their items. Remove the file that is out of date,"
        " or choose one.",
        {flags(prefer=name): "its answers count" for name in names},
    )
