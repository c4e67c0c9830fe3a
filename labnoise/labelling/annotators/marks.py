"""Every answer that can be checked, marked right or wrong."""

from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.tables.coded import GAP
from labnoise.labelling.annotators.reference import reference, reference_numbers
from labnoise.labelling.consensus.methods import NUMERIC
from labnoise.labelling.consensus.numbers import close_enough, numbers_of
from labnoise.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Marks:
    """One entry per answer that has a reference.

    Attributes:
        rows: Where the answer stands in the annotations.
        given: A label code, or the number on a numeric scale; `expected` is its reference.
        trust: The chance that the reference is right.
        weight: One person's answers on one item share a weight of 1: seeing the same gold item
            again is not fresh evidence.
    """

    rows: Ints
    person: Ints
    item: Ints
    given: Ints | Floats
    expected: Ints | Floats
    right: Bools
    on_gold: Bools
    trust: Floats
    weight: Floats
    n_people: int

    def where(self, kept: Bools) -> "Marks":
        arrays = (field.name for field in fields(self) if field.name != "n_people")
        return replace(self, **{name: getattr(self, name)[kept] for name in arrays})

    def total(self, values: Floats | Ints | Bools | float = 1.0) -> Floats:
        """The weighted sum for each person."""
        return np.bincount(self.person, self.weight * values, self.n_people).astype(float)

    def mean(self, values: Floats | Ints | Bools) -> Floats:
        """The weighted mean for each person; NaN for those without marks."""
        count = self.total()
        return self.total(values) / np.where(count > 0, count, np.nan)


def mark(annotations: Annotations) -> Marks:
    """A number is right if it is close to its reference; a class must be the same."""
    person, item = annotations.annotator.codes, annotations.item.codes.astype(np.int64)
    given: Ints | Floats
    expected: Ints | Floats
    trust: Floats
    if annotations.scale in NUMERIC:
        given = numbers_of(annotations)[annotations.label.codes]
        expected, trust = reference_numbers(annotations), np.ones(len(given))
        # The margin keeps rounding from failing an exact answer when all answers are the same.
        right = abs(given - expected) <= close_enough(annotations) + 1e-9 * abs(given)
        checked = ~np.isnan(expected)
    else:
        found = reference(annotations)
        given, expected, trust = annotations.label.codes, found.codes, found.confidence
        right, checked = given == expected, expected != GAP

    n_people = annotations.annotator.n_names
    turn = pd.factorize(item * n_people + person)[0]
    gold = annotations.gold
    on_gold = np.zeros(len(item), bool) if gold is None else gold[item] != GAP
    rows, weight = np.arange(len(item)), 1 / np.bincount(turn)[turn]
    marks = Marks(rows, person, item, given, expected, right, on_gold, trust, weight, n_people)
    return marks.where(checked)
