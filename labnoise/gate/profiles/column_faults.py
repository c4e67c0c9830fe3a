"""Faults in single columns of a model's input."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator

from labnoise.errors import listed
from labnoise.gate.profiles import wording
from labnoise.gate.profiles.changes import distance
from labnoise.gate.profiles.rows import SIDES, Pair, cohens_h
from labnoise.gate.profiles.skews import DRIFT_MARGIN, drift_of, new_drift, new_skew
from labnoise.gate.profiles.wording import column_name, share, some, where
from labnoise.lab.profile import CONSTANT, MAX_SAMPLED_ROWS, ColumnProfile, Kind, Profile

# A column gives a class away if it settles this much of it, and that much more than was recorded.
GIVEAWAY, GIVEAWAY_RISE, COPY = 0.5, 0.2, 0.97
# Less than this share of what was recorded is as good as none.
REMNANT = 0.2
# Rounding to a sensible precision puts fewer rows than this on any one value.
MIN_SPIKE_RISE = 0.08
# A correlation with the label below this is no loss.
MIN_CORRELATION = 0.05


def column_faults(pair: Pair) -> Iterator[str]:
    """One fault for a column, and one sentence for the columns that have the same."""
    checks = (
        *(_gives_label_away, _gone_constant, _skewed, _drifted),
        *(_lost_values, _piled_up, _gone_meaningless),
    )
    found: dict[tuple[int, str], list[str]] = defaultdict(list)
    for old, new in (*pair.columns, (pair.before.labels, pair.after.labels)):
        for rank, check in enumerate(checks):
            if fault := check(pair, old, new):
                found[rank, fault].append(column_name(pair.after, new))
                break
    for (_, fault), (name, *others) in sorted(found.items(), key=lambda item: item[0][0]):
        yield f"{name} {fault}" + (f"; the same goes for {some(others)}" if others else "")
    yield from _dropped(pair)


def _candidates(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> list[ColumnProfile]:
    """What a column may have been. Without names, it may have moved from any position."""
    if pair.after.named or new is pair.after.labels or (old and pair.same_rows):
        return [old] if old else []
    return list(pair.before.columns)


def _gives_label_away(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> str | None:
    recorded = _candidates(pair, old, new) if old else pair.before.columns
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


def _gone_constant(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> str | None:
    if old is None:
        return None
    sides = [
        side
        for side in SIDES
        if getattr(new, side).top >= CONSTANT > getattr(old, side).top
        and _exceeds(pair, side, cohens_h(getattr(old, side).top, getattr(new, side).top), old)
        and _fewer(pair, lambda column, side=side: getattr(column, side).top < CONSTANT)  # type: ignore[misc]
    ]
    if not sides:
        return None
    now = getattr(new, sides[0])
    nearly = "" if now.top == 1 else "nearly "
    return f"has gone {nearly}{'empty' if now.gaps >= CONSTANT else 'constant'}{where(sides)}"


def _skewed(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> str | None:
    if old is None and not new.is_used:
        return None
    aspect = new_skew(pair, _candidates(pair, old, new), new)
    return aspect and wording.skewed(new, aspect)


def _drifted(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> str | None:
    """Sorting the rows makes them drift too, but leaves the column as a whole as it was."""
    if old is None or not new_drift(pair, _candidates(pair, old, new), new):
        return None
    if pair.same_rows:
        changed = old.train.fingerprint != new.train.fingerprint
    else:
        changed = _exceeds(pair, "train", distance(old.train, new.train), old)
    contrast = wording.contrast(old.train, new.train, "->")
    return f"has changed in one stretch of the rows ({contrast})" if changed else None


def _piled_up(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> str | None:
    """As after rounding, clipping, cutting texts short, or filling gaps before the split."""
    if old is None or old.train.kind is not new.train.kind or pair.same_features:
        return None
    if not _fewer(pair, lambda column: column.train.spike < new.train.spike * 0.8):
        return None
    before, after = old.train, new.train
    rise, were_filled = after.spike - before.spike, before.gaps > 0 and after.gaps == 0
    if were_filled and rise > before.gaps / 2 and _exceeds(pair, "train", cohens_h(0, before.gaps)):
        return f"has had its gaps ({share(before.gaps)} of rows) filled before the split"
    beyond_chance = _exceeds(pair, "train", cohens_h(before.spike, after.spike))
    # Where few values were the rule, a larger share of one is drift like any other.
    if (
        rise > MIN_SPIKE_RISE
        and after.spike > 2 * before.spike
        and beyond_chance
        and not before.values
    ):
        one = "one length" if after.kind is Kind.TEXT else "one value"
        now, then = share(after.spike), share(before.spike)
        return f"has lost detail: {now} of rows have {one}, where {then} had"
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
        if column.is_used and _says_something(pair, column.information, 0):
            yield f"{column_name(before, column)} {state}"


def _lost_values(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> str | None:
    if old is None:
        return None
    lost = {side: values for side in SIDES if (values := _lost(pair, old, new, side))}
    if not lost:
        return None
    side, values = next(iter(lost.items()))
    held = share(sum(getattr(old, side).values[value] for value in values))
    return (
        f"has lost {listed(values, wording.MAX_NAMED)}{where(list(lost))} ({held} of rows before)"
    )


def _lost(pair: Pair, old: ColumnProfile, new: ColumnProfile, side: str) -> list[str]:
    before, after = getattr(old, side), getattr(new, side)
    # Numbers that were rescaled or recoded are all still there, under other names.
    recoded = not after.values or not after.values.keys() <= {*old.train.values, *old.test.values}
    recoded = recoded or wording.rescaling(before, after) is not None
    if before.kind is not after.kind or (before.kind is Kind.NUMBERS and recoded):
        return []
    return [
        value
        for value, held in before.values.items()
        if value not in after.values
        and after.rarer < REMNANT * held
        and (pair.same_rows or value not in old.transient)
        and _exceeds(pair, side, cohens_h(after.rarer, held))
        and (
            new is pair.after.labels
            or _fewer(pair, lambda column, value=value: value in getattr(column, side).values)  # type: ignore[misc]
        )
    ]


def _gone_meaningless(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> str | None:
    """As after a join on the wrong key, which leaves a column's values but not their rows."""
    if old is None or new.information >= REMNANT * old.information:
        return None
    if not pair.same_rows and drift_of(pair, old) > 0:
        return None  # what it said may have belonged to its time
    lost = total_information(pair.before) - total_information(pair.after)
    if _says_something(pair, old.information, new.information) and (
        pair.after.named or lost > old.information / 2
    ):
        return "no longer says anything about the labels"
    return None


def _says_something(pair: Pair, information: float, beyond: float) -> bool:
    # The root of twice the information is about a correlation, and has about its error.
    more = math.sqrt(2 * information) - math.sqrt(2 * beyond)
    sizes = [pair.before.whole.n_units, *([pair.n_units("whole")] if beyond else [])]
    error = math.sqrt(sum(1 / min(size, 2 * MAX_SAMPLED_ROWS) for size in sizes))
    return more > max(pair.z(1) * error, MIN_CORRELATION)


def _exceeds(pair: Pair, side: str, h: float, drifting: ColumnProfile | None = None) -> bool:
    if pair.same_rows:
        return h > pair.z(1) / math.sqrt(pair.n_units(side))
    drift = drift_of(pair, drifting) if drifting else 0
    return h > pair.z(1) * pair.error(side) + DRIFT_MARGIN * drift


def _fewer(pair: Pair, holds: Callable[[ColumnProfile], bool]) -> bool:
    """Columns without names may just have changed places, unless fewer of them are like this."""
    before, after = (sum(map(holds, each.columns)) for each in (pair.before, pair.after))
    return pair.after.named or after < before


def total_information(profile: Profile) -> float:
    return sum(column.information for column in profile.columns)
