"""Whether a column's cells would let an annotator tell gold from tasks at a glance.

Each cell is reduced to the marks that an eye catches: its words, its form, being empty, lying
beyond the tasks' range. A column gives gold away if having some mark, or lacking it, is far
commoner in gold than in tasks, and not by chance.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from labnoise.data.tables.origin import quoted
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.exact import fisher_test

MAX_ROWS = 2_000
MAX_LETTERS = 300  # of each end of a cell
LETTER = r"[^\W\d_]"  # of any alphabet
TIMES_COMMONER, BY_CHANCE = 20, 0.01
# The least share of the gold that a mark must cover. Rare words and values come and go from week
# to week; so do numbers, and the words of the prose that is to be labelled, in larger shares.
SOME_OF_THE_GOLD, MUCH_OF_THE_GOLD, NEARLY_ALL = 0.1, 0.4, 0.9
ROWS_PER_CATEGORY = 5
MARKS_TESTED = 20

Mark = tuple[str, str]  # its kind, and what it is
HAVING = {
    "empty": "are empty",
    "value": "are {}",
    "word": "hold {}",
    "form": "have the form {}",
    "start": "start with {}",
    "end": "end with {}",
    "range": "are {}",
}
LACKING = {kind: words.replace("are", "are not") for kind, words in HAVING.items()} | {
    kind: f"do not {HAVING[kind]}" for kind in ("word", "form", "start", "end")
}


@dataclass(frozen=True)
class _Split:
    """The cells of each side that have a mark, or else those that lack it."""

    mark: Mark
    having: bool
    n_gold: int
    n_tasks: int


def describe_leak(
    tasks: pd.Series, gold: pd.Series, classes: Ints, n_columns: int = 1
) -> str | None:
    """What gives gold away, in words, if anything. `classes` has a code for each gold cell."""
    is_shown_anyway = is_content(tasks)
    is_ordered = _are_ordered(tasks.dropna().iloc[:MAX_ROWS]) and tasks.nunique() > 2
    step = len(gold) // MAX_ROWS + 1
    tasks, gold, classes = (
        tasks.iloc[:: len(tasks) // MAX_ROWS + 1],
        gold.iloc[::step],
        classes[::step],
    )
    marks = _marks(pd.concat([gold, tasks], ignore_index=True), len(gold))
    of_gold, of_tasks = marks[: len(gold)], marks[len(gold) :]
    splits = _splits(of_gold, of_tasks)
    sizes = np.array([one.n_gold + one.n_tasks for one in splits])
    telling = [x for x in splits if x.n_gold / len(gold) > TIMES_COMMONER * x.n_tasks / len(tasks)]
    is_prose = is_shown_anyway and _is_prose(tasks)
    is_file = is_shown_anyway and not is_prose
    for split in sorted(telling, key=lambda one: (-one.n_gold, one.mark))[:MARKS_TESTED]:
        kind = split.mark[0]
        is_exact = (split.n_gold, split.n_tasks) == (len(gold), 0)
        # With a handful of rows nothing is significant, yet a constant that differs is plain.
        n_alike = len(gold) if split.having else len(tasks)
        if is_exact and kind in ("empty", "value") and (n_alike > 1 or kind == "empty"):
            return _in_words(split, len(gold), len(tasks))
        share = split.n_gold / len(gold)
        is_loose = kind == "range" or is_ordered or (is_prose and kind != "empty")
        if share < (MUCH_OF_THE_GOLD if is_loose else 0 if is_file else SOME_OF_THE_GOLD):
            continue
        # Gold is balanced over the classes and tasks are not, so it has more of whatever goes
        # with a rare class. A file's name, or a cell that tasks leave empty, has no such excuse.
        has_excuse = share < NEARLY_ALL and not is_file and (kind, split.having) != ("empty", False)
        marked = np.array([(split.mark in one) == split.having for one in of_gold])
        if has_excuse and _goes_with_the_class(marked, classes):
            continue
        n_rivals = (sizes >= split.n_gold).sum()  # rarer marks could not have looked this telling
        if (
            fisher_test(split.n_gold, len(gold), split.n_tasks, len(tasks)) * n_rivals
            < BY_CHANCE / n_columns
        ):
            return _in_words(split, len(gold), len(tasks))
    return None


def is_free_text(tasks: pd.Series) -> bool:
    """Text or codes that differ from task to task."""
    cells = tasks.dropna().iloc[:MAX_ROWS]
    return cells.nunique() > len(cells) / 2 and not _are_ordered(cells)


def is_content(tasks: pd.Series) -> bool:
    """Prose, a file or an address for most tasks: what there is to label."""
    cells = tasks.iloc[:MAX_ROWS]
    is_file = cells.str.contains(r"://|\.[A-Za-z]\w{1,4}$", na=False).mean() > 0.5
    return is_free_text(cells) and cells.notna().mean() > 0.5 and (is_file or _is_prose(cells))


def _goes_with_the_class(marked: Bools, classes: Ints) -> bool:
    """By Pearson's test of independence."""
    codes = np.unique(classes, return_inverse=True)[1]
    sizes, share = np.bincount(codes), marked.mean()
    excess = (np.bincount(codes, marked) - share * sizes) ** 2 / (share * (1 - share) * sizes)
    return bool(len(sizes) > 1 and chdtrc(len(sizes) - 1, excess.sum()) < BY_CHANCE)


def _marks(cells: pd.Series, n_gold: int) -> list[set[Mark]]:
    """The first `n_gold` cells are gold's."""
    is_ordered, is_prose = _are_ordered(cells.dropna()), _is_prose(cells)
    marks = [
        _marks_of(cell, has_words=not is_ordered, has_form=not is_prose)
        if isinstance(cell, str)
        else {("empty", "")}
        for cell in cells.tolist()
    ]
    of_tasks = cells[n_gold:].value_counts()
    if not is_ordered and len(of_tasks) < of_tasks.sum() / ROWS_PER_CATEGORY:
        in_other_tasks = cells.map(of_tasks).fillna(0) - (cells.index >= n_gold)
        for row in np.flatnonzero((in_other_tasks == 0) & cells.notna()):
            marks[row].add(("range", "unlike any other task's"))
    sizes = _as_numbers(cells) if is_ordered else cells.str.len().to_numpy(float, na_value=np.nan)
    if not np.isnan(sizes[n_gold:]).all():
        low, high = np.nanquantile(sizes[n_gold:], [0.01, 0.99], method="nearest")
        names = ("lower", "higher") if is_ordered else ("shorter", "longer")
        # Nobody notices that a text is a few letters longer.
        margin = 1 if is_ordered else 1.5
        for name, beyond in zip(names, (sizes < low / margin, sizes > high * margin), strict=True):
            for row in np.flatnonzero(beyond):
                marks[row].add(("range", f"{name} than the tasks' usually are"))
    return marks


def _marks_of(cell: str, *, has_words: bool, has_form: bool) -> set[Mark]:
    if len(cell) > 2 * MAX_LETTERS:
        cell = f"{cell[:MAX_LETTERS]} {cell[-MAX_LETTERS:]}"
    marks = {("value", cell)}
    if has_words:
        marks |= {("word", word) for word in re.findall(rf"{LETTER}+|\d+|[^\w\s]", cell)}
    if has_form:
        return marks | {("form", re.sub(r"\d+", "9", re.sub(f"{LETTER}+", "a", cell)))}
    return marks | {("start", _kind_of(cell[0])), ("end", _kind_of(cell[-1]))}


def _kind_of(sign: str) -> str:
    if sign.isalpha():
        return "a capital" if sign.isupper() else "a small letter"
    return "a digit" if sign.isdigit() else quoted(sign)


def _splits(gold: list[set[Mark]], tasks: list[set[Mark]]) -> list[_Split]:
    ours, theirs = (Counter(mark for marks in side for mark in marks) for side in (gold, tasks))
    common = [mark for mark, count in theirs.items() if count > len(tasks) / 2]
    shared = [mark for mark, count in (ours + theirs).items() if count > 1 or mark[0] == "empty"]
    return [
        *(_Split(mark, True, ours[mark], theirs[mark]) for mark in shared),
        *(
            _Split(mark, False, len(gold) - ours[mark], len(tasks) - theirs[mark])
            for mark in common
        ),
    ]


def _in_words(split: _Split, n_gold: int, n_tasks: int) -> str:
    kind, what = split.mark
    words = (HAVING if split.having else LACKING)[kind]
    verb = words.format(quoted(what) if kind in ("value", "word", "form") else what)
    return (
        f"{split.n_gold:,} of {n_gold:,} gold cells {verb},"
        f" against {split.n_tasks:,} of {n_tasks:,} tasks"
    )


def _is_prose(cells: pd.Series) -> bool:
    """Words with spaces between them, or a script that has none."""
    pattern = r"[^ ]{2} [^ ]{2}|[^\x00-\x7f]{4}"
    return bool(cells.dropna().iloc[:MAX_ROWS].str.contains(pattern).mean() > 0.5)


def _are_ordered(cells: pd.Series) -> bool:
    """Numbers, dates and times."""
    return bool(cells.str.fullmatch(r"[-+]?\d[\d\s.,:/TZe+-]*", na=False).all())


def _as_numbers(cells: pd.Series) -> Floats:
    numbers = pd.to_numeric(cells, errors="coerce")
    if numbers.count() == cells.count():
        return numbers.to_numpy(float, na_value=np.nan)
    # Whichever way round day and month are read, old gold stays old.
    times = pd.to_datetime(cells, errors="coerce", format="mixed", utc=True)
    return (times - times.min()).dt.total_seconds().to_numpy(float, na_value=np.nan)
