"""Code the rows of a long table that count as votes, and count the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import ALL_ANSWERED, Annotations, Unanswered
from labnoise.data.annotations.batch_order import UNNAMED, by_period, in_sequence
from labnoise.data.annotations.column_names import DECISION
from labnoise.data.annotations.content import item_texts
from labnoise.data.annotations.ids import refuse_doubtful_people
from labnoise.data.annotations.keys import Keys
from labnoise.data.annotations.progress import Progress
from labnoise.data.annotations.roles import EMPTY, NO_ANSWER, OPTIONAL, PERIODS, SKIPPED
from labnoise.data.tables.cells import as_text, is_text, recoded
from labnoise.data.tables.coded import (
    GAP,
    Coded,
    code_ids,
    code_names,
    match_ids,
    refuse_rounded,
)
from labnoise.data.tables.columns import as_list
from labnoise.data.tables.labels import among, code_given_labels
from labnoise.data.tables.side_by_side import side_by_side
from labnoise.data.tables.stacking import stacked
from labnoise.errors import InputError, listed

MAX_SUBSETS = 1_000


@dataclass(frozen=True, eq=False)
class Setting:
    """What is known beside the long table.

    Attributes:
        batch, batch_order, by: As in `as_annotations`.
        tasks: Other tables that say what the items are.
        files: The names of the tables that the column `source` numbers.
    """

    batch: str | None
    batch_order: Sequence[Any]
    by: str | None
    keys: Keys | None
    progress: Progress
    tasks: Sequence[pd.DataFrame]
    files: Sequence[str]


def code_votes(
    long: pd.DataFrame, setting: Setting, notes: list[str], name: Any, **labels: Any
) -> Annotations:
    """`name` is that of the label column, and `labels` has keywords of `code_given_labels`."""
    counted = _counted_labels(long, labels["classes"], notes).rename(name)
    label = code_given_labels(counted, are_answers=True, **labels)
    return _code_answers(long, label, setting, notes, labels["spellings"])


def without_decisions(long: pd.DataFrame, annotators: pd.Index) -> pd.DataFrame | None:
    """Set aside an annotator, file or worksheet named like `gold`. None if there is none."""
    names = annotators[annotators.str.fullmatch(DECISION) if is_text(annotators) else []]
    if len(names) in (0, len(annotators)):
        return None
    status = long.get("status", pd.Series(index=long.index)).astype(object)
    rows = among(long["annotator"], list(names)) & status.isna()
    return long.assign(status=status.mask(rows, f"from {listed(names)}"))


def _counted_labels(long: pd.DataFrame, classes: Any, notes: list[str]) -> pd.Series:
    """The labels, with a gap for each row that is set aside."""
    labels = long["label"]
    if "status" in long and long["status"].notna().any():
        labels = labels.mask(long["status"].notna())
    # R writes NA wherever an annotator's column has no answer.
    if "wide" in long and is_text(labels) and "NA" not in as_list(classes or []):
        unfilled = (labels == "NA") & long["wide"].notna()
        # Among abbreviations such as EU, it may be one too.
        if unfilled.any() and not labels.dropna().head(1000).str.fullmatch("[A-Z]{2,4}").all():
            notes.append("Read 'NA' as no answer.")
            return labels.mask(unfilled)
    return labels


def _code_answers(
    long: pd.DataFrame, label: Coded, setting: Setting, notes: list[str], spellings: str | None
) -> Annotations:
    """The rows that have a label, and a count of the others."""
    is_answer = label.codes != GAP
    annotators = long["annotator"] if is_answer.all() else long["annotator"][is_answer]
    jobs = [
        partial(code_ids, long["item"]),
        partial(code_ids if spellings == "keep" else code_names, annotators),
    ]
    item, annotator = side_by_side(jobs, len(long))
    texts = item_texts(item, long, setting.tasks)
    set_aside: dict[str, int] = {}
    unanswered = ALL_ANSWERED
    if not is_answer.all():
        set_aside, unanswered = _count_others(long[~is_answer], item.take(~is_answer))
        long, item, label = long[is_answer], item.take(is_answer), label.take(is_answer)
    if long.empty:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in set_aside.items())
        owing = setting.progress.owed["annotator"].unique() if setting.keys else []
        advice = (
            f"Work is still out with {listed(sorted(owing))}."
            if len(owing)
            else "Fill in the labels."
        )
        raise InputError(f"There are no answers to count ({reasons or EMPTY}). {advice}")
    given = {role: long[role] for role in OPTIONAL if role in long and long[role].notna().any()}
    arrays = {role: given[role].to_numpy() for role in given.keys() - {"batch", "instructions"}}
    time = arrays.get("time")
    batch = _batches(given.get("batch"), time, setting, notes)
    versions = _versions(given.get("instructions"), time, batch, setting, notes)
    refuse_rounded(item)
    refuse_rounded(annotator)
    if annotator.notes and spellings is None:
        refuse_doubtful_people(item, annotator, code_ids(annotators))
    own = {"batch": batch, "instructions": versions}
    return Annotations(
        item,
        annotator,
        label,
        set_aside=set_aside,
        notes=tuple(dict.fromkeys([*notes, *annotator.notes])),
        unanswered=unanswered,
        anonymous="anonymous" in long,
        seconds=arrays.get("seconds"),
        time=time,
        time_limit=arrays.get("time_limit"),
        batch=batch,
        instructions=versions,
        subset=own.get(str(setting.by)) or _subsets(long, item, setting),
        texts=texts,
        source=Coded(long["source"].to_numpy(), pd.Index(setting.files))
        if "source" in long
        else None,
        keys=setting.keys,
        key_row=long["key_row"].to_numpy() if setting.keys else None,
        progress=setting.progress,
    )


def _count_others(others: pd.DataFrame, item: Coded) -> tuple[dict[str, int], Unanswered]:
    status = others.get("status", pd.Series(index=others.index)).astype(object).fillna(EMPTY)
    counts = status[status != NO_ANSWER].value_counts().sort_index()
    set_aside = {str(reason): int(count) for reason, count in counts.items()}
    if "time_limit" not in others:
        return set_aside, ALL_ANSWERED
    blank = status.isin([EMPTY, SKIPPED]).to_numpy() & (item.codes != GAP)
    times = others[blank].reindex(columns=["seconds", "time_limit"]).to_numpy(float)
    return set_aside, Unanswered(item.codes[blank], *times.T)


def _batches(
    column: pd.Series | None, time: Any, setting: Setting, notes: list[str]
) -> Coded | None:
    """The names include those of batches that have no usable answer."""
    if setting.batch in PERIODS:
        return by_period(time, setting.batch)
    if column is None:
        if setting.batch is not None:
            raise InputError(
                f"There is no column {setting.batch!r} with batches in it. Name one with --batch."
            )
        return None
    n_answers, keys = len(column), setting.keys
    is_planned = keys is not None and setting.batch in (None, "batch")
    out = setting.progress.owed["batch"].dropna().drop_duplicates()
    if keys is not None and setting.progress.is_whole:
        out = keys.batch.drop_duplicates()
    if len(out) and (is_planned or keys is None):
        out = out[match_ids(out, code_ids(column)) == GAP]
        if len(out):
            column = stacked([column.to_frame(), out.to_frame()])["batch"]
            if time is not None:  # they will come after all that there is
                later = pd.Series(time).max() + pd.to_timedelta(np.arange(len(out)) + 1, "D")
                time = np.append(time, later.to_numpy(time.dtype))
    planned = keys.in_planned_order("batch") if keys and is_planned else ()
    clues = [] if time is None else [time]
    coded = in_sequence(column, clues, notes, stated=setting.batch_order, planned=planned)
    return Coded(coded.codes[:n_answers], coded.names)


def _versions(
    column: pd.Series | None, time: Any, batch: Coded | None, setting: Setting, notes: list[str]
) -> Coded | None:
    if column is None:
        return None
    clues = [clue for clue in (batch and batch.codes, time) if clue is not None]
    planned = setting.keys.in_planned_order("instructions") if setting.keys else ()
    return in_sequence(column, clues, notes, stated=setting.batch_order, planned=planned)


def _subsets(long: pd.DataFrame, item: Coded, setting: Setting) -> Coded | None:
    if setting.by is None:
        return None
    if "by" in long:
        coded = code_names(long["by"])
    elif tables := [table[["item", "by"]] for table in setting.tasks if "by" in table]:
        tasks = stacked(tables)
        coded, items = code_names(tasks["by"]), match_ids(tasks["item"], item)
        of_item = np.full(item.n_names, GAP)
        of_item[items[items != GAP]] = coded.codes[items != GAP]
        coded = Coded(recoded(item.codes, of_item), coded.names).without_unused()
    else:
        raise InputError(
            f"The answers have no column {setting.by!r} for --by. If the tasks have, add --tasks."
        )
    if coded.n_names > MAX_SUBSETS:
        raise InputError(
            f"--by {setting.by} makes {coded.n_names:,} subsets, and the limit is {MAX_SUBSETS:,}."
            " Name a column with fewer values."
        )
    if not (coded.codes == GAP).any():
        return coded
    names = pd.Index([*as_text(pd.Series(coded.names)), UNNAMED])
    return Coded(np.where(coded.codes == GAP, coded.n_names, coded.codes), names)
