"""Mark each answer right or wrong, against gold or else the other annotators' consensus."""

from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.scales import NUMERIC
from labnoise.data.tables.coded import GAP
from labnoise.labelling.consensus.numbers import close_enough, fit_reliability, numbers_of
from labnoise.labelling.consensus.skills import fit_skills
from labnoise.labelling.consensus.sorted_answers import SortedAnswers, sort_answers
from labnoise.labelling.consensus.vote import TIE
from labnoise.labelling.label_counts import rows_of
from labnoise.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Marks:
    """One entry per answer that has a reference.

    Attributes:
        rows: Where the answer stands in the annotations.
        pair: A code that one annotator's answers on one item share.
        given: A label code, or the number on a numeric scale; `expected` is its reference.
        trust: The probability that the reference is right.
        weight: One annotator's answers on one item share a weight of 1: seeing the same gold item
            again is not fresh evidence.
    """

    rows: Ints
    annotator: Ints
    item: Ints
    pair: Ints
    given: Ints | Floats
    expected: Ints | Floats
    right: Bools
    on_gold: Bools
    trust: Floats
    weight: Floats
    n_annotators: int

    def where(self, kept: Bools) -> "Marks":
        arrays = (field.name for field in fields(self) if field.name != "n_annotators")
        return replace(self, **{name: getattr(self, name)[kept] for name in arrays})

    def total(self, values: Floats | Ints | Bools | float = 1.0) -> Floats:
        """The weighted sum for each annotator."""
        return np.bincount(self.annotator, self.weight * values, self.n_annotators).astype(float)

    def mean(self, values: Floats | Ints | Bools) -> Floats:
        """The weighted mean for each annotator; NaN for those without marks."""
        count = self.total()
        return self.total(values) / np.where(count > 0, count, np.nan)


def mark_answers(annotations: Annotations) -> Marks:
    """A number is right if it is close to its reference; a class must be the same."""
    annotator, item = annotations.annotator.codes, annotations.item.codes.astype(np.int64)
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
        given, (expected, trust) = annotations.label.codes, reference_classes(annotations)
        right, checked = given == expected, expected != GAP

    n_annotators = annotations.annotator.n_names
    pair = pd.factorize(item * n_annotators + annotator)[0]
    marks = Marks(
        rows=np.arange(len(item)),
        annotator=annotator,
        item=item,
        pair=pair,
        given=given,
        expected=expected,
        right=right,
        on_gold=annotations.on_gold,
        trust=trust,
        weight=1 / np.bincount(pair)[pair],
        n_annotators=n_annotators,
    )
    return marks.where(checked)


def reference_classes(annotations: Annotations) -> tuple[Ints, Floats]:
    """Per answer, its item's gold label or else the other annotators' consensus, or `GAP`.

    Also returns the probability that this label is the true one.
    """
    answers = sort_answers(annotations, use_gold=True)
    gold = answers.gold[answers.item]
    codes, confidence = gold, np.ones(len(gold))
    if answers.n_classes > 0 and (answers.checked[answers.item] & (gold == GAP)).any():
        others, probability = _others_vote(answers)
        codes = np.where(gold != GAP, gold, others)
        confidence = np.where(gold != GAP, 1.0, probability)
    return answers.in_given_order(codes), answers.in_given_order(confidence)


def reference_numbers(annotations: Annotations) -> Floats:
    """Per answer, its item's gold value or else the others' weighted mean; NaN if neither."""
    answers, numbers = sort_answers(annotations, use_gold=True), numbers_of(annotations)
    fit, pair = fit_reliability(answers, numbers), answers.pair

    def of_others(values: Floats) -> Floats:
        return answers.per_item(values)[answers.item] - np.bincount(pair, values)[pair]

    shared = of_others(np.ones(len(pair))) > 0
    weight = np.where(shared, of_others(fit.weights), np.nan)
    others = of_others(fit.weights * fit.corrected) / weight - fit.team_bias
    gold = answers.gold[answers.item]
    return answers.in_given_order(np.where(gold != GAP, numbers[gold], others))


def _others_vote(answers: SortedAnswers) -> tuple[Ints, Floats]:
    """The weighted vote with each author's own answers taken out, in sorted order."""
    fit, pair = fit_skills(answers), answers.pair
    weights, log_shares = np.maximum(fit.weights, 100 * TIE), np.log(fit.shares)
    # Annotators who do worse on gold than chance get no weight, even if nobody else answered.
    weights *= (answers.skill_ceilings() >= 1 / answers.n_classes)[answers.annotator]
    weights /= np.bincount(pair)[pair]  # one person, one vote
    table = answers.label_counts(weights)

    # Removing an annotator lowers only the classes that they gave, so only each item's top few
    # classes can win.
    new_label = (np.diff(pair, prepend=-1) > 0) | (np.diff(answers.label, prepend=-1) != 0)
    n_slots = min(int(np.bincount(pair, new_label).max()) + 3, np.diff(table.indptr).max())
    item = rows_of(table)
    order = np.lexsort((-table.data - log_shares[table.indices], item))
    slot = np.arange(len(item)) - table.indptr[item]
    kept = slot < n_slots
    classes = np.full((n_slots, answers.n_items), GAP)
    support = np.zeros(classes.shape)
    classes[slot[kept], item[kept]] = table.indices[order][kept]
    support[slot[kept], item[kept]] = table.data[order][kept]

    classes, support = classes[:, answers.item], support[:, answers.item]
    for rank, given in enumerate(classes):
        support[rank] -= np.bincount(pair, weights * (given == answers.label))[pair]
    backed = support > TIE
    scores = np.where(backed, support + log_shares[classes], -np.inf)
    top = np.where(backed.any(axis=0), scores.max(axis=0), 0)
    leads = scores >= top - TIE
    codes = np.where(leads.sum(axis=0) == 1, (classes * leads).sum(axis=0), GAP)
    unbacked = np.maximum(1 - (fit.shares[classes] * backed).sum(axis=0), 0)
    odds = np.exp(scores - top).sum(axis=0) + unbacked * np.exp(-top)
    return codes, 1 / odds
