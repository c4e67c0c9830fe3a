"""Changes that fail the gate whatever the scores do."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

from labnoise.errors import listed
from labnoise.gate.profiles import wording
from labnoise.gate.profiles.rows import SIDES, Pair, cohens_h
from labnoise.gate.profiles.skews import DRIFT_MARGIN, drift_of, has_new_skew, new_skew
from labnoise.gate.profiles.wording import column_name, quoted, sentence, share, some, where
from labnoise.lab.profile import (
    CONSTANT,
    MAX_SAMPLED_ROWS,
    ColumnProfile,
    Kind,
    MatrixProfile,
    Profile,
)

MAX_SENTENCES = 4
# A column gives a class away if it settles this much of it, and that much more than was recorded.
GIVEAWAY, GIVEAWAY_RISE, COPY = 0.5, 0.2, 0.97
MIN_DUPLICATES = 0.02
# Less than this share of what was recorded is as good as none.
REMNANT = 0.2


@lru_cache(maxsize=64)
def faults(before: Profile, after: Profile) -> tuple[str, ...]:
    """Sentences, with the earliest cause first. Faults of the input carry on into every step."""
    pair = Pair(before, after)
    in_input = [*_in_columns(pair), *_in_rows(pair)]
    return tuple(map(sentence, in_input or list(_in_matrices(pair))[:1]))[:MAX_SENTENCES]


def _in_columns(pair: Pair) -> Iterator[str]:
    """One fault for a column, and one sentence for the columns that have the same."""
    checks = (_gives_label_away, _gone_constant, _skewed, _lost_values, _gone_meaningless)
    found: dict[tuple[int, str], list[str]] = defaultdict(list)
    for old, new in (*pair.columns, (pair.before.labels, pair.after.labels)):
        for rank, check in enumerate(checks):
            if fault := check(pair, old, new):
                found[rank, fault].append(column_name(pair.after, new))
                break
    for (_, fault), (name, *others) in sorted(found.items(), key=lambda item: item[0][0]):
        yield f"{name} {fault}" + (f"; the same goes for {some(others)}" if others else "")


def _candidates(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> list[ColumnProfile]:
    """What a column may have been. Without names, it may have moved from any position."""
    if pair.after.named or new is pair.after.labels or (old and pair.same_rows):
        return [old] if old else []
    return list(pair.before.columns)


def _gives_label_away(pair: Pair, old: ColumnProfile | None, new: ColumnProfile) -> str | None:
    recorded = _candidates(pair, old, new) if old else pair.before.columns
    if _rose(pair, max((each.giveaway for each in recorded), default=0), new.giveaway):
        return "gives the label away" if old else "is new, and gives the label away"
    return None


def _rose(pair: Pair, before: float, after: float) -> bool:
    # A class of a few rows can be set apart by luck.
    smallest = min(pair.after.labels.train.values.values(), default=1) * pair.after.whole.n_units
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
    aspect = new_skew(pair, _candidates(pair, old, new), new)
    return aspect and wording.skewed(new, aspect)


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
    sizes = [min(each.whole.n_units, 2 * MAX_SAMPLED_ROWS) for each in (pair.before, pair.after)]
    # The root of twice the information has about the error of a correlation.
    fall = math.sqrt(2 * old.information) - math.sqrt(2 * new.information)
    error = math.sqrt(1 / sizes[1] + (0 if pair.same_rows else 1 / sizes[0]))
    lost = _information(pair.before) - _information(pair.after)
    if fall > max(pair.z(1) * error, 0.1) and (pair.after.named or lost > old.information / 2):
        return "no longer says anything about the labels"
    return None


def _exceeds(pair: Pair, side: str, h: float, drifting: ColumnProfile | None = None) -> bool:
    if pair.same_rows:
        return h > pair.z(1) / math.sqrt(getattr(pair.after, side).n_units)
    drift = drift_of(pair, drifting) if drifting else 0
    return h > pair.z(1) * pair.error(side) + DRIFT_MARGIN * drift


def _fewer(pair: Pair, holds: Callable[[ColumnProfile], bool]) -> bool:
    """Columns without names may just have changed places, unless fewer of them are like this."""
    before, after = (sum(map(holds, each.columns)) for each in (pair.before, pair.after))
    return pair.after.named or after < before


def _information(profile: Profile) -> float:
    return sum(column.information for column in profile.columns)


def _in_rows(pair: Pair) -> Iterator[str]:
    for side in SIDES:
        before, after = getattr(pair.before, side), getattr(pair.after, side)
        # Where rows coincide by nature, more rows coincide more often.
        expected = before.single ** max(after.n_rows / before.n_rows, 1)
        # Rows repeat in pairs at least, so there are half as many independent ones.
        error = math.sqrt(2 / before.n_rows + 2 / after.n_rows)
        fell = cohens_h(after.single, expected) > pair.z(1) * error
        if fell and expected - after.single > MIN_DUPLICATES:
            yield (
                f"rows are duplicated: {share(1 - after.single)} of {wording.SIDE_NAMES[side]} "
                f"have a copy, where {share(1 - before.single)} had"
            )
            break
    # Corrections would change the classes' sizes, and make the labels fit the columns better.
    same_sizes = pair.before.class_sizes == pair.after.class_sizes
    if pair.is_relabelled and same_sizes and _information(pair.after) < _information(pair.before):
        yield "labels have moved between rows: the rows and the size of each class are as recorded"


def _in_matrices(pair: Pair) -> Iterator[str]:
    old_input, new_input = pair.before.wide, pair.after.wide
    if old_input and new_input:
        if _rose(pair, old_input.giveaway, new_input.giveaway):
            yield f"column {new_input.giveaway_column} of the input's numbers gives the label away"
        yield from _in_matrix(pair, "the input", old_input, new_input)
    stored = {step.name: step for step in pair.before.steps}
    for step in pair.after.steps:
        name = f"the output of step {quoted(step.name)}"
        yield from _in_matrix(pair, name, stored.get(step.name), step)


def _in_matrix(
    pair: Pair, name: str, old: MatrixProfile | None, new: MatrixProfile
) -> Iterator[str]:
    for side in (SIDES if pair.same_rows else SIDES[:1]) if old else ():
        assert old is not None
        before, after = getattr(old, side), getattr(new, side)
        # Among other rows, a column that hardly varied may be constant by chance.
        excused = before.constant if pair.same_rows else old.width - before.varied
        if after.constant > excused and after.varied < before.varied:
            yield f"{name} has columns that have gone constant or empty"
    if old is None and not new.is_fixed:
        return  # a step that learns from the labels may treat training rows differently by design
    if has_new_skew(pair, [old] if old else pair.before.steps, new):
        column = f", most in column {new.skewed_column}" if new.skewed_column >= 0 else ""
        yield f"{name} differs between the training and the test rows{column}"
