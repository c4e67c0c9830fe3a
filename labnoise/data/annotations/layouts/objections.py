"""What speaks against reading some columns as one annotator each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.column_names import (
    FREQUENCY,
    NUMBERED_ITEM,
    NUMBERED_PERSON,
    PERSON_ID,
    RESULT,
    families,
    is_named,
    words_of,
)
from labnoise.data.annotations.layouts.groups import MAX_POINTS, Sample, agreement
from labnoise.errors import listed
from labnoise.stats.arrays import Bools, Floats, Ints

MIN_ROWS = 20  # to tell anything from the answers themselves
MAX_JUDGED = 40  # with more annotators, one odd column changes little


@dataclass(frozen=True)
class Objection:
    """`suspects` are the columns without which the rest might be annotators."""

    reason: str
    suspects: tuple[Any, ...] = ()


def to_layout(sample: Sample, names: list[Any], n_rows: int) -> Iterator[Objection]:
    """Signs that the table has another layout. `sample` has all the columns in question."""
    answers, are_named = sample.of(names), are_people(names)
    for name in sample.names:
        # Beside numbered annotators, a user is whoever wrote the text.
        is_author = are_named and "user" in words_of(name)
        holds_answers = name in names and not answers.is_numeric.all()
        if is_named(name, PERSON_ID) and not (is_author or holds_answers):
            yield Objection(f"column {listed([name])} seems to say who answered", (name,))
    for name in sample.names:
        if is_named(name, FREQUENCY) and len(np.unique(answers.codes, axis=0)) == n_rows:
            yield Objection(f"{listed([name])} may count each row's items, which need a row each")
    if are_named:
        return
    if len(names) > n_rows:
        yield Objection(f"there are more such columns ({len(names):,}) than rows ({n_rows:,})")
    if all(is_named(name, NUMBERED_ITEM) for name in names):
        yield Objection("the columns are named like items")
    if n_rows >= MIN_ROWS / 2 and not np.isnan(answers.numbers).all():
        zero_and_many = (answers.numbers == 0).any(axis=1) & (answers.numbers > 1).any(axis=1)
        if zero_and_many.mean() > 0.5 and agreement(answers) < 0.2:
            yield Objection("the cells look like counts of votes")
    found = agreement(answers)
    is_dense = answers.filled.mean() > 0.5
    if (
        is_dense
        and n_rows >= MIN_ROWS / 4
        and found < 0.2
        and agreement(answers.transposed()) > found + 0.2
    ):
        yield Objection("the rows agree with each other more than the columns do")
    if found < 0.05 and (answers.filled.sum(axis=1) > 1).sum() >= MIN_ROWS:
        yield Objection("the columns agree no more than chance")


def to_sums(answers: Sample) -> Iterator[Objection]:
    """Counts of votes add up exactly, which answers do not."""
    numbers = answers.numbers
    if len(numbers) < MIN_ROWS / 2 or np.isnan(numbers).any() or not np.ptp(numbers, axis=0).any():
        return
    totals = numbers.sum(axis=1)
    if np.allclose(totals, totals[0], atol=0.02):
        yield Objection(f"every row adds up to {totals[0]:.3g}")
    for name, column in zip(answers.names, numbers.T, strict=True):
        if (np.ptp(numbers, axis=0) > 0).sum() > 2 and np.allclose(column, totals - column):
            yield Objection(f"column {listed([name])} is the sum of the others", (name,))


def to_columns(sample: Sample, names: list[Any]) -> Iterator[Objection]:
    """Signs that some of these columns are no annotators, or that others are."""
    answers, kinds = sample.of(names), families(names)
    yield from to_sums(answers)
    is_one_family = (kinds and kinds[0] == names) or all(len(str(name)) == 1 for name in names)
    if not is_one_family and (apart := named_apart(names)):
        yield Objection(f"{listed(apart[0], 4)} are named apart from the rest")
    if len(names) > MAX_JUDGED:
        return
    for name in sample.names:
        if name not in names and _belongs(sample.of([name]), answers):
            yield Objection(f"column {listed([name])} goes with them, but has other values")
    if late := _only_on_disputes(answers):
        yield Objection(f"column {listed(late)} is filled only where the others differ", late)
    if is_one_family:
        return
    if unlike := _named_unlike(names):
        yield Objection(f"column {listed(unlike)} is not named like the others", unlike)
    if results := tuple(name for name in names if is_named(name, RESULT)):
        yield Objection(f"column {listed(results)} is named like a result", results)
    if len(answers.codes) >= MIN_ROWS and len(names) > 2:
        if odd := _strangers(answers):
            yield Objection(f"column {listed(odd)} has little in common with the others", odd)
        if final := _never_outvoted(answers):
            yield Objection(f"column {listed(final)} seems to settle the others' disputes", final)


def named_apart(names: list[Any]) -> list[list[Any]]:
    """Numbered columns among others, or the rows and columns of a grid such as `ann_spam`."""
    kinds = [kind for kind in families(names) if kind != names]
    if len(kinds) > 1 and {name for kind in kinds for name in kind} == set(names):
        return kinds
    return [kind for kind in kinds if all(any(map(str.isdigit, words_of(name))) for name in kind)]


def are_people(names: list[Any]) -> bool:
    return all(is_named(name, NUMBERED_PERSON) for name in names)


def _belongs(column: Sample, answers: Sample) -> bool:
    """Such as an annotator who wrote Y and N beside yes and no."""
    if any(
        column.names[0] in kind and len(kind) > len(answers.names)
        for kind in families([*answers.names, *column.names])
    ):
        return bool(column.filled.any())
    pairs = pd.DataFrame({"own": column.codes[:, 0], "other": answers.codes.max(axis=1)})
    pairs = pairs[pairs.min(axis=1) >= 0]
    if len(pairs) < MIN_ROWS or pairs["own"].nunique() > min(
        len(pairs) / 4, 2 * pairs["other"].nunique()
    ):
        return False
    # Cramér's V, squared, which must also be far beyond chance.
    counts = pd.crosstab(pairs["own"], pairs["other"]).to_numpy()
    strength = (counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() - 1
    freedom = np.prod(np.array(counts.shape) - 1)
    return bool(
        strength > 0.1 * (min(counts.shape) - 1) and strength * len(pairs) > 2 * freedom + 8
    )


def _named_unlike(names: list[Any]) -> tuple[Any, ...]:
    """One team's names are written in one way, which `has_link` or `Time` beside `ann` is not."""
    styles = [(str(name)[:1].islower(), "_" in str(name)) for name in names]
    (usual, n_usual), *_ = Counter(styles).most_common()
    return tuple(compress(names, [style != usual for style in styles])) if n_usual > 1 else ()


def _strangers(answers: Sample) -> tuple[Any, ...]:
    """Words show that they are answers. Numbers and ticks may be about anything."""
    n_values = len(np.unique(answers.codes[answers.filled]))
    if not answers.is_numeric.all() and n_values > 2:
        return ()
    values = (
        answers.numbers
        if answers.is_numeric.all()
        else np.where(answers.filled, answers.codes, np.nan)
    )
    alike = pd.DataFrame(values).corr(min_periods=MIN_ROWS).to_numpy(copy=True)
    np.fill_diagonal(alike, np.nan)
    closest = pd.DataFrame(alike).max().to_numpy()
    odd = (closest < 0.2) & (np.sum(closest > 0.5) > 1)
    if n_values <= MAX_POINTS:
        uses = np.array(
            [np.bincount(x + 1, minlength=answers.codes.max() + 2) for x in answers.codes.T]
        )[:, 1:]
        is_rare = (uses > 0).mean(axis=0) <= 0.5
        odd |= uses[:, is_rare].sum(axis=1) > 0.2 * uses.sum(axis=1)
    return _full_columns(answers, odd)


def _only_on_disputes(answers: Sample) -> tuple[Any, ...]:
    found = []
    for at, name in enumerate(answers.names):
        others = np.delete(answers.codes, at, axis=1)
        compared = (others >= 0).sum(axis=1) > 1
        disputed = ((others >= 0) & (others != others.max(axis=1, keepdims=True))).any(axis=1)
        rows = answers.filled[:, at] & compared
        if rows.any() and disputed[rows].all() and disputed[compared].mean() ** rows.sum() < 0.001:
            found.append(name)
    return tuple(found)


def _never_outvoted(answers: Sample) -> tuple[Any, ...]:
    """A majority or a mean never stands against the others, as every annotator sometimes does."""
    n_columns, found = len(answers.names), np.zeros(len(answers.names), bool)
    # From here a zero is beyond chance, whichever column has it. Decisions mostly come last.
    needed = np.append(np.full(n_columns - 1, 3 + np.log(n_columns)), 2)
    for dissents in (_against_majority(answers.codes), _outside_range(answers.numbers)):
        usual = dissents.sum() / (n_columns - 1)
        found |= (dissents <= usual / 20) & (usual >= needed)
    return _full_columns(answers, found)


def _full_columns(answers: Sample, chosen: Bools) -> tuple[Any, ...]:
    """What describes the items, or sums up their answers, is there for nearly all of them."""
    return tuple(compress(answers.names, chosen & (answers.filled.mean(axis=0) > 0.8)))


def _against_majority(codes: Ints) -> Ints:
    filled = codes >= 0
    support = ((codes[:, :, None] == codes[:, None, :]) & filled[:, :, None]).sum(axis=2)
    largest, n_others = support.max(axis=1, keepdims=True), filled.sum(axis=1, keepdims=True) - 1
    return (filled & (support < largest) & (largest > n_others / 2)).sum(axis=0)


def _outside_range(numbers: Floats) -> Ints:
    below = (numbers[:, :, None] > numbers[:, None, :]).sum(axis=2)
    above = (numbers[:, :, None] < numbers[:, None, :]).sum(axis=2)
    n_others = (~np.isnan(numbers)).sum(axis=1, keepdims=True) - 1
    return ((np.maximum(below, above) == n_others) & (n_others > 1)).sum(axis=0)
