"""Whether each answer is right, and how many of its item's other answers differ from it."""

from dataclasses import dataclass, replace

import numpy as np

from labnoise.data.annotations.annotations import Annotations
from labnoise.labelling.agreement.units import comparison_units
from labnoise.labelling.annotators.marks import Marks, mark
from labnoise.labelling.consensus.methods import NUMERIC
from labnoise.labelling.consensus.numbers import close_enough, numbers_of
from labnoise.stats.arrays import Bools, Floats, Ints

ROUNDING = 1e-8


@dataclass(frozen=True, eq=False)
class TimedMarks:
    """One entry per answer. NaN stands where there is nothing to mark or time it by.

    Attributes:
        unit: Answers with the same code are compared with each other.
        right: 1 or 0, against gold where the item has it, else against the other people.
        trust: The chance that what it was marked against is right.
        differing: The share of the unit's other answers that differ from this one.
        tolerance: On a numeric scale, the largest gap that is no difference; else None.
        checked: Only the answers that could be marked, as `annotators` takes them.
    """

    seconds: Floats
    unit: Ints
    on_gold: Bools
    right: Floats
    trust: Floats
    differing: Floats
    tolerance: float | None
    checked: Marks


def mark_answers(annotations: Annotations, tolerance: float | None) -> TimedMarks:
    marks, n_answers = mark(annotations), annotations.n_answers
    if tolerance is not None:
        margin = ROUNDING * np.abs(marks.given)
        marks = replace(marks, right=np.abs(marks.given - marks.expected) <= tolerance + margin)
    elif annotations.scale in NUMERIC:
        tolerance = close_enough(annotations)
    right, trust, on_gold = *np.full((2, n_answers), np.nan), np.zeros(n_answers, bool)
    right[marks.rows], trust[marks.rows], on_gold[marks.rows] = (
        marks.right,
        marks.trust,
        marks.on_gold,
    )
    unit = comparison_units(annotations, by_limit=True).of_answer
    seconds = np.full(n_answers, np.nan) if annotations.seconds is None else annotations.seconds
    return TimedMarks(
        np.where(np.isfinite(seconds) & (seconds >= 0), seconds, np.nan),
        unit,
        on_gold,
        right,
        trust,
        differing_share(annotations, unit, tolerance),
        tolerance,
        marks,
    )


def differing_share(annotations: Annotations, unit: Ints, tolerance: float | None) -> Floats:
    """Per answer, the share of its unit's other answers that are further off than `tolerance`."""
    codes = annotations.label.codes
    place = codes.astype(float) if tolerance is None else numbers_of(annotations)[codes]
    span = np.ptp(place) or 1
    reach = min((tolerance or 0) / span, 1) + ROUNDING
    # Each unit gets a stretch of one number line, out of its neighbours' reach.
    line = 3 * unit + (place - place.min()) / span
    order = np.argsort(line)
    line, near = line[order], np.empty(len(line))
    near[order] = line.searchsorted(line + reach, "right") - line.searchsorted(line - reach)
    size = np.bincount(unit)[unit]
    return (size - near) / np.where(size > 1, size - 1, np.nan)
