"""What each answer is marked against: gold, or the consensus of everyone but its author."""

from dataclasses import dataclass

import numpy as np

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.tables.coded import GAP
from labnoise.labelling.consensus.ballots import Ballots, ballots_of
from labnoise.labelling.consensus.numbers import fit_reliability, numbers_of
from labnoise.labelling.consensus.skills import fit_skills
from labnoise.labelling.consensus.vote import TIE, rows_of
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import sparse_counts


@dataclass(frozen=True, eq=False)
class Reference:
    """Per answer, a label code or `GAP`, and the chance that this label is the true one."""

    codes: Ints
    confidence: Floats


def reference_labels(annotations: Annotations) -> Ints:
    """Per answer, its item's gold label or else the others' consensus; `GAP` if neither."""
    return reference(annotations).codes


def reference(annotations: Annotations) -> Reference:
    """Gold guides the consensus on the other items, and never on an item that it scores."""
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
    table = sparse_counts(ballots.item, ballots.label, fit.posterior.shape, weights)

    # Taking one person out can unseat only the classes they gave, so a few leaders are enough.
    new_label = (np.diff(turn, prepend=-1) > 0) | (np.diff(ballots.label, prepend=-1) != 0)
    n_slots = min(int(np.bincount(turn, new_label).max()) + 3, np.diff(table.indptr).max())
    item = rows_of(table)
    order = np.lexsort((-table.data - log_shares[table.indices], item))
    slot = np.arange(len(item)) - table.indptr[item]
    kept = slot < n_slots
    classes, support = (
        np.full((n_slots, ballots.n_items), GAP),
        np.zeros((n_slots, ballots.n_items)),
    )
    classes[slot[kept], item[kept]] = table.indices[order][kept]
    support[slot[kept], item[kept]] = table.data[order][kept]

    classes, support = classes[:, ballots.item], support[:, ballots.item]
    for given, total in zip(classes, support, strict=True):
        total -= np.bincount(turn, weights * (given == ballots.label))[turn]
    backed = support > TIE
    scores = np.where(backed, support + log_shares[classes], -np.inf)
    top = np.where(backed.any(axis=0), scores.max(axis=0), 0)
    leads = scores >= top - TIE
    codes = np.where(leads.sum(axis=0) == 1, (classes * leads).sum(axis=0), GAP)
    unbacked = np.maximum(1 - (fit.shares[classes] * backed).sum(axis=0), 0)
    odds = np.exp(scores - top).sum(axis=0) + unbacked * np.exp(-top)
    return Reference(codes, 1 / odds)
