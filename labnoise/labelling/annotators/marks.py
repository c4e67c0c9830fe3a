"""Mark each answer right or wrong, against gold or else the other annotators' consensus."""

from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.scales import NUMERIC
from labnoise.data.tables.coded import GAP
from labnoise.labelling.consensus.ballots import Ballots, ballots_of
from labnoise.labelling.consensus.numbers import close_enough, fit_reliability, numbers_of
from labnoise.labelling.consensus.skills import fit_skills
from labnoise.labelling.consensus.vote import TIE
from labnoise.labelling.label_counts import rows_of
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
    on_gold = annotations.on_gold
    rows, weight = np.arange(len(item)), 1 / np.bincount(turn)[turn]
    marks = Marks(rows, person, item, given, expected, right, on_gold, trust, weight, n_people)
    return marks.where(checked)


@dataclass(frozen=True, eq=False)
class Reference:
    """Per answer, a label code or `GAP`, and the chance that this label is the true one."""

    codes: Ints
    confidence: Floats


def reference(annotations: Annotations) -> Reference:
    """Per answer, its item's gold label or else the consensus of the other annotators."""
    ballots = ballots_of(annotations, use_gold=True)
    gold = ballots.gold[ballots.item]
    codes, confidence = gold, np.ones(len(gold))
    if ballots.n_classes > 0 and (ballots.checked[ballots.item] & (gold == GAP)).any():
        others = _others_vote(ballots)
        codes = np.where(gold != GAP, gold, others.codes)
        confidence = np.where(gold != GAP, 1.0, others.confidence)
    return Reference(ballots.in_given_order(codes), ballots.in_given_order(confidence))


def reference_numbers(annotations: Annotations) -> Floats:
    """Per answer, its item's gold value or else the others' weighted mean; NaN if neither."""
    ballots, numbers = ballots_of(annotations, use_gold=True), numbers_of(annotations)
    fit, turn = fit_reliability(ballots, numbers), _turns(ballots)

    def of_others(values: Floats) -> Floats:
        return ballots.per_item(values)[ballots.item] - np.bincount(turn, values)[turn]

    shared = of_others(np.ones(len(turn))) > 0
    weight = np.where(shared, of_others(fit.weights), np.nan)
    others = of_others(fit.weights * fit.corrected) / weight - fit.team_bias
    gold = ballots.gold[ballots.item]
    return ballots.in_given_order(np.where(gold != GAP, numbers[gold], others))


def _turns(ballots: Ballots) -> Ints:
    """Per answer, a number that one person's answers on one item share."""
    return np.cumsum(np.diff(ballots.item * ballots.n_people + ballots.person, prepend=-1) > 0) - 1


def _others_vote(ballots: Ballots) -> Reference:
    """The weighted vote with each author's own answers taken out, in the ballots' order."""
    fit, turn = fit_skills(ballots), _turns(ballots)
    weights, log_shares = np.maximum(fit.weights, 100 * TIE), np.log(fit.shares)
    # Whoever does worse on gold than a guess is no yardstick, even for want of another.
    weights *= (ballots.skill_ceilings() >= 1 / ballots.n_classes)[ballots.person]
    table = ballots.label_counts(weights)

    # Taking one person out can unseat only the classes they gave, so a few leaders are enough.
    new_label = (np.diff(turn, prepend=-1) > 0) | (np.diff(ballots.label, prepend=-1) != 0)
    n_slots = min(int(np.bincount(turn, new_label).max()) + 3, np.diff(table.indptr).max())
    item = rows_of(table)
    order = np.lexsort((-table.data - log_shares[table.indices], item))
    slot = np.arange(len(item)) - table.indptr[item]
    kept = slot < n_slots
    classes = np.full((n_slots, ballots.n_items), GAP)
    support = np.zeros(classes.shape)
    classes[slot[kept], item[kept]] = table.indices[order][kept]
    support[slot[kept], item[kept]] = table.data[order][kept]

    classes, support = classes[:, ballots.item], support[:, ballots.item]
    for rank, given in enumerate(classes):
        support[rank] -= np.bincount(turn, weights * (given == ballots.label))[turn]
    backed = support > TIE
    scores = np.where(backed, support + log_shares[classes], -np.inf)
    top = np.where(backed.any(axis=0), scores.max(axis=0), 0)
    leads = scores >= top - TIE
    codes = np.where(leads.sum(axis=0) == 1, (classes * leads).sum(axis=0), GAP)
    unbacked = np.maximum(1 - (fit.shares[classes] * backed).sum(axis=0), 0)
    odds = np.exp(scores - top).sum(axis=0) + unbacked * np.exp(-top)
    return Reference(codes, 1 / odds)
