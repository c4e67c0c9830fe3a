"""Batches that are cut from timestamps."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.batch_order import by_period
from labnoise.data.tables.coded import Coded
from labnoise.stats.arrays import Bools, Ints

USUAL_ANSWERS_PER_ITEM = 3  # assumed if every item is gold


def with_batches(
    load: Callable[..., Annotations], batch: str | None, *, can_reload: bool = True
) -> Annotations:
    """Load the answers. If no batches are named, use days where timestamps allow.

    As one batch, a long good past would hide a recent fall. `load` takes `batch=`.
    """
    annotations = load(batch=batch)
    time, versions = annotations.time, annotations.instructions
    if annotations.batch is not None or time is None:
        return annotations
    if versions is not None and versions.n_names > 1 and annotations.on_gold.all():
        return annotations  # a pilot on gold alone, where each version is a batch
    if (untimed := np.isnat(time)).any():
        if untimed.mean() > 0.5:
            return annotations
        of_item = pd.Series(time).groupby(annotations.item.codes).transform("max")
        time = np.where(untimed, of_item.fillna(of_item.min()).to_numpy(), time)
        note = f"Answers with no time ({untimed.sum():,}) go with their item's others, or first."
        annotations = replace(annotations, time=time, notes=(*annotations.notes, note))
    elif can_reload and annotations.set_aside:
        # Gold that an annotator met again on another day was taken for a correction.
        return load(batch="day")
    return replace(annotations, batch=by_period(time, "day"))


def merge_late_answers(
    annotations: Annotations, batches: Coded, version: Ints
) -> tuple[Coded, Bools]:
    """Where batches are days or weeks, move an item's answers to the one that completes them.

    An item is answered over several days, and its consensus needs the usual number of answers.
    Also returns which answers still wait for the others, and so cannot be scored yet.
    """
    unchanged = batches, np.zeros(annotations.n_answers, bool)
    if not _are_periods(annotations, batches):
        return unchanged
    item, is_task = annotations.item.codes, ~annotations.on_gold
    usual = _usual_answers(item[is_task]) if is_task.any() else USUAL_ANSWERS_PER_ITEM
    if not is_task.all():
        usual = min(usual, _usual_answers(item[~is_task]))
    subject = version.astype(np.int64) * annotations.item.n_names + item
    cell, keys = pd.factorize(subject * batches.n_names + batches.codes, sort=True)
    of_cell, period = np.divmod(keys, batches.n_names)
    closing = closing_rows(np.bincount(cell), usual, np.diff(of_cell, append=-1) != 0)[cell]
    # Of one annotator's answers only the latest joins the vote.
    annotator = closing * annotations.annotator.n_names + annotations.annotator.codes
    latest = pd.Series(batches.codes).groupby(annotator).transform("max").to_numpy()
    codes = np.where(latest == batches.codes, period[closing], batches.codes)
    # Measure the usual wait on tasks: a later answer on gold may be the item served again.
    usual_wait = np.quantile((codes - batches.codes)[is_task | ~is_task.any()], 0.95)
    if not usual_wait:
        return unchanged
    waiting = (np.bincount(closing)[closing] < usual) & (codes >= batches.n_names - usual_wait)
    return replace(batches, codes=codes), waiting


def closing_rows(sizes: Ints, enough: float, is_last: Bools) -> Ints:
    """Cut rows into runs that sum to `enough` or end at `is_last`; each row's run's last row."""
    ends, gathered = [], 0
    for row, (size, last) in enumerate(zip(sizes.tolist(), is_last.tolist(), strict=True)):
        gathered += size
        if gathered >= enough or last:
            ends.append(row)
            gathered = 0
    return np.repeat(ends, np.diff(ends, prepend=-1))


def _usual_answers(item: Ints) -> float:
    counts = np.bincount(item)
    return float(np.median(counts[counts > 0]))


def _are_periods(annotations: Annotations, batches: Coded) -> bool:
    time = annotations.time
    if time is None or batches.n_names == 1 or np.isnat(time).any():
        return False
    cuts = (by_period(time, period) for period in ("day", "week"))
    return any(
        cut.names.equals(batches.names) and np.array_equal(cut.codes, batches.codes) for cut in cuts
    )
