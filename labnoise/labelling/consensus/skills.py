"""One skill per person: they know the label, or else answer from habit.

Under this model the consensus is a weighted vote. Memory is linear in the answers however many
classes there are, and one person's vote can be taken out again by subtraction.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from labnoise.data.tables.coded import GAP
from labnoise.labelling.consensus.ballots import MAX_ROUNDS, PRIOR_ANSWERS, Ballots, has_settled
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import sparse_counts


@dataclass(frozen=True, eq=False)
class SkillFit:
    """
    Attributes:
        posterior: Items × classes, for the classes that someone gave.
        skill: Per person, the chance of knowing the label.
        weights: Per answer, the log odds that it adds to its class.
        shares: Per class, its share of the items.
    """

    posterior: sparse.csr_array
    skill: Floats
    weights: Floats
    shares: Floats
    settled: bool


def fit_skills(ballots: Ballots) -> SkillFit:
    """Fit by EM. A candidate is a class that someone gave to an item."""
    n_classes, person, label = ballots.n_classes, ballots.person, ballots.label
    candidates, candidate = np.unique(ballots.item * n_classes + label, return_inverse=True)
    items, classes = np.divmod(candidates, n_classes)
    anchored = np.flatnonzero(ballots.gold[items] != GAP)
    is_gold = (ballots.gold[items] == classes)[anchored]
    uses, use = np.unique(person * n_classes + label, return_inverse=True)
    users, used = np.divmod(uses, n_classes)
    # An answer that nothing checks would only vouch for itself.
    checked = ballots.checked[ballots.item].astype(float)
    answers = sparse_counts(candidate, use, (len(candidates), len(uses)))
    evidence = sparse_counts(candidate, use, answers.shape, checked).T
    given, marked = np.bincount(use, checked), ballots.per_person(checked)

    start, ceilings = ballots.starting_weights(), ballots.skill_ceilings()
    posterior: Floats = np.bincount(candidate, start).astype(float) / ballots.per_item(start)[items]
    posterior[anchored] = is_gold
    knew_if_right = np.full(len(uses), 0.7)
    history: list[float] = []
    while len(history) < MAX_ROUNDS and not has_settled(history, len(label)):
        knew = (evidence @ posterior) * knew_if_right
        team_skill = (knew.sum() + 1) / (marked.sum() + 2)
        known = np.bincount(users, knew, ballots.n_people)
        skill = (known + PRIOR_ANSWERS * team_skill) / (marked + PRIOR_ANSWERS)
        skill = np.minimum(skill, ceilings)
        guesses = given - knew
        team_habit = (np.bincount(used, guesses, n_classes) + 1) / (guesses.sum() + n_classes)
        prior = max(PRIOR_ANSWERS, n_classes)
        habit = (guesses + prior * team_habit[used]) / (marked - known + prior)[users]
        guessing = (1 - skill[users]) * habit
        knew_if_right = skill[users] / (skill[users] + guessing)
        weights = np.log1p(skill[users] / guessing)

        shares = (np.bincount(classes, posterior, n_classes) + 1) / (posterior.sum() + n_classes)
        posterior, totals = candidate_chances(items, answers @ weights, shares[classes])
        posterior[anchored] = is_gold
        history.append(totals.sum() + np.bincount(use) @ np.log(guessing))

    table = sparse_counts(items, classes, (ballots.n_items, n_classes), posterior)
    return SkillFit(table, skill, weights[use], shares, has_settled(history, len(label)))


def candidate_chances(group: Ints, support: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Each candidate's probability within its group, and the log of each group's total odds.

    The classes that nobody gave keep their shares, so a group's probabilities sum to under 1.
    """
    top = np.zeros(group.max() + 1)
    np.maximum.at(top, group, support)
    odds = shares * np.exp(support - top[group])
    total = np.bincount(group, odds) + np.maximum(1 - np.bincount(group, shares), 0) * np.exp(-top)
    return odds / total[group], top + np.log(total)
