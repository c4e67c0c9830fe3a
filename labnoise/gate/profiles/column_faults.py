"""Faults in single columns of a model's input."""

import math
from collections import defaultdict
from collections.abc import Iterator

from labnoise.gate.profiles import wording
from labnoise.gate.profiles.changes import distance
from labnoise.gate.profiles.rows import Pair
from labnoise.gate.profiles.skews import MIN_SKEW, drift_of, exceeds, new_drift, new_skew
from labnoise.gate.profiles.value_faults import (
    REMNANT,
    far_out,
    gone_constant,
    lost_detail,
    lost_values,
    more_gaps,
)
from labnoise.gate.profiles.wording import column_name, some
from labnoise.lab.profile import MAX_SAMPLED_ROWS, ColumnProfile, Profile

# A column gives a class away if it settles this much of it, and that much more than was recorded.
GIVEAWAY, GIVEAWAY_RISE, COPY = 0.5, 0.2, 0.97
# A correlation with the label below this is no loss.
MIN_CORRELATION = 0.05


def column_faults(pair: Pair) -> Iterator[str]:
    """One fault for a column, and one sentence for the columns that have the same."""
    found: dict[tuple[int, str], list[str]] = defaultdict(list)
    for old, new in (*pair.columns, (pair.before.labels, pair.after.labels)):
        for rank, fault in enumerate(_checked(pair, old, new)):
            if fault:
                found[rank, fault].append(column_name(pair.after, new))
                break
    for (_, fault), (name, *others) in sorted(found.items(), key=lambda item: item[0][0]):
        yield f"{name} {fault}" + (f"; the same goes for {some(others)}" if others else "")
    yield from _dropped(pair)


def _checked(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> Iterator[str | None]:
    """What each check says, the gravest first."""
    yield _gives_label_away(pair, old, new)
    yield gone_constant(pair, old, new) if old else None
    aspect = new_skew(pair, _candidates(pair, old, new), new) if old or new.is_used else None
    yield aspect and wording.skewed(new, aspect)
    if old is None:
        return
    yield lost_values(pair, old, new)
    if new.is_used and new is not pair.after.labels:
        for check in (more_gaps, _drifted, far_out, lost_detail, _gone_meaningless):
            yield check(pair, old, new)


def _candidates(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> list[ColumnProfile]:
    """What a column may have been. Without names, it may have moved from any position."""
    if pair.after.named or new is pair.after.labels or (old and pair.same_rows):
        return [old] if old else []
    return list(pair.before.columns)


def _gives_label_away(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> str | None:
    # A new column may be one that is gone, under another name.
    recorded = _candidates(pair, old, new) or pair.gone
    if gives_more_away(pair, max((each.giveaway for each in recorded), default=0), new.giveaway):
        return "gives the label away" if old else "is new, and gives the label away"
    return None


def gives_more_away(pair: Pair, before: float, after: float) -> bool:
    # A class of a few rows can be set apart by luck.
    smallest = min(pair.after.labels.train.values.values(), default=1) * pair.n_units("whole")
    luck = 0 if pair.same_rows else 1 / math.sqrt(smallest)
    return after >= GIVEAWAY and (
        after > before + GIVEAWAY_RISE + luck or (after >= COPY and after > before + 0.05 + luck)
    )


def _drifted(pair: Pair, old: ColumnProfile, new: ColumnProfile) -> str | None:
    """Sorting the rows makes them drift too, but leaves the column as a whole as it was."""
    if pair.is_reordered or not new_drift(pair, _candidates(pair, old, new), new):
        return None
    if pair.same_rows:
        changed = old.train.fingerprint != new.train.fingerprint
    else:
        changed = exceeds(pair, "train", distance(old.train, new.train), old)
    contrast = wording.contrast(old.train, new.train, "->")
    return f"has changed in one stretch of the rows ({contrast})" if changed else None


def _gone_meaningless(pair: Pair, old: ColumnProfile, new: ColumnProfile) -> str | None:
    """As after a join on the wrong key, which leaves a column's values but not their rows."""
    if new.information >= REMNANT * old.information:
        return None
    if not pair.same_rows and drift_of(pair, old) > MIN_SKEW:
        return None  # what it said may have belonged to its time
    lost = total_information(pair.before) - total_information(pair.after)
    if says_something(pair, old.information, new.information) and (
        pair.after.named or lost > old.information / 2
    ):
        return "no longer says anything about the labels"
    return None


def _dropped(pair: Pair) -> Iterator[str]:
    """Columns that the model read, and that said something about the labels."""
    before, after = pair.before, pair.after
    if pair.same_features:
        return
    if not after.named and not pair.same_rows:  # then only their number shows
        fewer = len(before.columns) - len(after.columns)
        blank = [sum(c.train.top == 1 for c in each.columns) for each in (before, after)]
        if fewer > 2 * max(blank[0] - blank[1], 0) and not after.wide:
            yield wording.resized(before, after)
        return
    if len(after.columns) >= len(before.columns) and any(old is None for old, _ in pair.columns):
        gone = []  # they may have been renamed or worked into others
    else:
        gone = [(column, "is gone") for column in pair.gone]
    gone += [
        (old, "no longer reaches the model") for old, new in pair.columns if old and not new.is_used
    ]
    for column, state in gone:
        if column.is_used and says_something(pair, column.information, 0):
            yield f"{column_name(before, column)} {state}"


def says_something(pair: Pair, information: float, beyond: float) -> bool:
    # The root of twice the information is about a correlation, and has about its error.
    more = math.sqrt(2 * information) - math.sqrt(2 * beyond)
    sizes = [pair.before.whole.n_units, *([pair.n_units("whole")] if beyond else [])]
    error = math.sqrt(sum(1 / min(size, 2 * MAX_SAMPLED_ROWS) for size in sizes))
    return more > max(pair.z(1) * error, MIN_CORRELATION)


def total_information(profile: Profile) -> float:
    return sum(column.information for column in profile.columns)
