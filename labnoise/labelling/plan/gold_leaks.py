"""Find a column whose cells would let an annotator tell gold from tasks at a glance."""

import re

import pandas as pd

MIN_ROWS = 10
MAX_ROWS = 2_000
LETTER = r"[^\W\d_]"  # of any alphabet
MOST, HARDLY_ANY = 0.8, 0.05
LONGEST_CODE = 200  # characters; file names and addresses are shorter, and have no spaces


def describe_leak(tasks: pd.Series, gold: pd.Series) -> str | None:
    """What differs between the two, in words; None if nothing plain does."""
    if gold.isna().all() != tasks.isna().all():
        return "only the tasks have it" if gold.isna().all() else "only the gold has it"
    if abs(gold.isna().mean() - tasks.isna().mean()) > 0.5:
        return "it is mostly empty for one of gold and tasks"
    tasks, gold = (cells.dropna() for cells in (tasks, gold))
    tasks, gold = (cells.iloc[:: len(cells) // MAX_ROWS + 1] for cells in (tasks, gold))
    if min(len(tasks), len(gold)) < 2:
        return None
    if tasks.nunique() == gold.nunique() == 1:
        return None if tasks.iloc[0] == gold.iloc[0] else "gold has other values than the tasks"
    if min(len(tasks), len(gold)) < MIN_ROWS:
        return None
    if _apart(tasks, gold):
        return "gold has other values than the tasks"
    if _apart(tasks.map(_shape), gold.map(_shape)):
        return "gold is written in another form than the tasks"
    if _outside_range(tasks, gold):
        return "gold lies outside the tasks' range"
    if not _are_ordered(tasks) and _apart(_opening(tasks), _opening(gold)):
        return "gold starts differently from the tasks"
    return None


def is_free_text(tasks: pd.Series) -> bool:
    """Text or file names that differ from task to task: most likely what is to be labelled."""
    cells = tasks.dropna().iloc[:MAX_ROWS]
    return cells.nunique() > len(cells) / 2 and not _are_ordered(cells)


def _apart(tasks: pd.Series, gold: pd.Series) -> bool:
    """Whether a few common values cover most of one side, and hardly any of the other."""
    for one, other in ((tasks, gold), (gold, tasks)):
        ours, theirs = one.value_counts(), other.value_counts(normalize=True)
        common = ours[ours >= max(5, HARDLY_ANY * len(one))] / len(one)
        elsewhere = theirs.reindex(common.index, fill_value=0)
        telling = elsewhere <= HARDLY_ANY * common
        if common[telling].sum() >= MOST and (telling.sum() <= 3 or not elsewhere.any()):
            return True
    return False


def _shape(cell: str) -> str:
    """`img_07.png` as `a_9.a`; prose has no shape."""
    if re.search(f"{LETTER}{{2}} {LETTER}{{2}}", cell):
        return ""
    return re.sub(r"\d+", "9", re.sub(f"{LETTER}+", "a", cell[:LONGEST_CODE]))


def _opening(cells: pd.Series) -> pd.Series:
    """Up to the last slash of a path, or else the first word."""
    folder = cells.str.replace(r"[^/\\]*$", "", regex=True)
    is_path = (folder != "") & ~cells.str.contains(" ", regex=False, na=False)
    return folder.where(is_path, cells.str.replace(r"(?s)[\d _.-].*", "", regex=True))


def _are_ordered(cells: pd.Series) -> bool:
    """Numbers, dates and times."""
    return bool(cells.str.fullmatch(r"[-+]?\d[\d\s.,:/TZe+-]*", na=False).all())


def _outside_range(tasks: pd.Series, gold: pd.Series) -> bool:
    if not (_are_ordered(tasks) and _are_ordered(gold)):
        return False
    numbers = [pd.to_numeric(cells, errors="coerce") for cells in (tasks, gold)]
    if all(cells.notna().all() for cells in numbers):
        tasks, gold = numbers
    else:
        # Whichever way round day and month are read, old gold stays old.
        tasks, gold = (
            pd.to_datetime(cells, errors="coerce", format="mixed", utc=True)
            for cells in (tasks, gold)
        )
    return bool(((gold < tasks.min()) | (gold > tasks.max())).mean() >= MOST)
