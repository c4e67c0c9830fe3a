"""One skill per annotator: they know the label, or else answer from habit.

Under this model the consensus is a weighted vote. Memory is linear in the answers however many
classes there are, and one annotator's answer can be taken out again by subtraction.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from labnoise.data.tables.coded import GAP
from labnoise.labelling.consensus.sorted_answers import (
    MAX_ITERATIONS,
    PRIOR_ANSWERS,
    SortedAnswers,
    has_converged,
)
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import sparse_counts


@dataclass(frozen=True, eq=False)
class SkillFit:
    """
    Attributes:
        posterior: Items × classes, for the classes that someone gave.
        skill: Per annotator, the probability of knowing the label.
        weights: Per answer, the log odds that it adds to its class.
        shares: Per class, its share of the items.
    """

    posterior: sparse.csr_array
    skill: Floats
    weights: Floats
    shares: Floats
    converged: bool


def fit_skills(answers: SortedAnswers) -> SkillFit:
    """Fit by EM. A candidate is a class that someone gave to an item."""
    n_classes, annotator, label = answers.n_classes, answers.annotator, answers.label
    candidates, candidate = np.unique(answers.item * n_classes + label, return_inverse=True)
    items, classes = np.divmod(candidates, n_classes)
    anchored = np.flatnonzero(answers.gold[items] != GAP)
    is_gold = (answers.gold[items] == classes)[anchored]
    uses, use = np.unique(annotator * n_classes + label, return_inverse=True)
    users, used = np.divmod(uses, n_classes)
    # Learn only from items with gold or a second annotator: a lone answer always looks right.
    checked = answers.checked[answers.item].astype(float)
    incidence = sparse_counts(candidate, use, (len(candidates), len(uses)))
    evidence = sparse_counts(candidate, use, incidence.shape, checked).T
    given, marked = np.bincount(use, checked), answers.per_annotator(checked)

    start, ceilings = answers.starting_weights(), answers.skill_ceilings()
    posterior: Floats = np.bincount(candidate, start).astype(float) / answers.per_item(start)[items]
    posterior[anchored] = is_gold
    knew_if_right = np.full(len(uses), 0.7)
    history: list[float] = []
    while len(history) < MAX_ITERATIONS and not has_converged(history, len(label)):
        knew = (evidence @ posterior) * knew_if_right
        team_skill = (knew.sum() + 1) / (marked.sum() + 2)
        known = np.bincount(users, knew, answers.n_annotators)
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
        posterior, totals = candidate_probabilities(items, incidence @ weights, shares[classes])
        posterior[anchored] = is_gold
        history.append(totals.sum() + np.bincount(use) @ np.log(guessing))

    table = sparse_counts(items, classes, (answers.n_items, n_classes), posterior)
    return SkillFit(table, skill, weights[use], shares, has_converged(history, len(label)))


def candidate_probabilities(group: Ints, support: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Each candidate's probability within its group, and the log of each group's total odds.

    The classes that nobody gave keep their shares, so a group's probabilities sum to under 1.
    """
    top = np.zeros(group.max() + 1)
    np.maximum.at(top, group, support)
    odds = shares * np.exp(support - top[group])
    total = np.bincount(group, odds) + np.maximum(1 - np.bincount(group, shares), 0) * np.exp(-top)
    return odds / total[group], top + np.log(total)
