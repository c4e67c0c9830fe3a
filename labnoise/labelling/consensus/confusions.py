"""Each annotator's confusion matrix, drawn towards the team's, with an allowance for hard items.

This is Dawid and Skene's model with two changes. A matrix is shrunk towards the team's pattern
of mistakes at the annotator's own overall accuracy, as strongly as the data suggest. And an item
may be hard, in which case annotators mostly fall back on their habits, so their agreement on it
shows less.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from labnoise.labelling.consensus.sorted_answers import (
    MAX_ITERATIONS,
    PRIOR_ANSWERS,
    RULED_OUT,
    SortedAnswers,
    has_converged,
    normalise_logs,
)
from labnoise.stats.arrays import Floats

FEW_CLASSES = 30
ANSWERS_A_CLASS = 10
MAX_MATRIX_CELLS = 4_000_000
MAX_ITEM_CELLS = 10_000_000
GUESSED_IF_HARD = 0.6
STRENGTHS = 2.0 ** np.arange(1, 9)
ITERATIONS_THAT_CHOOSE_STRENGTH = (0, 5, 10)
# EM's expected counts vary less than real counts, which overstates the prior's strength.
STRENGTH_DISCOUNT = 0.3


@dataclass(frozen=True, eq=False)
class ConfusionFit:
    """
    Attributes:
        posterior: Items × classes.
        one_at_a_time: Items × classes: the mean of the posteriors that each answer gives alone.
        skill: Each annotator's accuracy beyond chance, 0 to 1.
    """

    posterior: Floats
    one_at_a_time: Floats
    skill: Floats
    converged: bool


def can_learn(answers: SortedAnswers) -> bool:
    """Whether full matrices fit in memory and, if classes are many, have answers to fill them."""
    matrix_rows = answers.n_annotators * answers.n_classes
    filled = len(answers.item) >= ANSWERS_A_CLASS * matrix_rows
    affordable = answers.n_items * answers.n_classes <= MAX_ITEM_CELLS
    return matrix_rows * answers.n_classes <= MAX_MATRIX_CELLS and (
        answers.n_classes <= FEW_CLASSES or (filled and affordable)
    )


def fit_confusions(answers: SortedAnswers, discount: float = STRENGTH_DISCOUNT) -> ConfusionFit:
    """Fit by EM. Tables of counts and probabilities are annotators × given class × true class."""
    n_classes, known = answers.n_classes, answers.known
    shape = (answers.n_annotators, n_classes, n_classes)
    incidence = answers.by_annotator_and_label().astype(np.float32)
    # Learn only from items with gold or a second annotator: a lone answer always looks right.
    evidence = incidence.multiply(answers.checked[:, None]).tocsr().T
    is_gold = np.eye(n_classes)[answers.gold[known]]
    anchors = np.tile(RULED_OUT * (1 - is_gold), 2)
    answered = (answers.per_item() > 0).astype(np.float32)

    start = answers.vote_shares(answers.starting_weights()).toarray()
    start[known] = is_gold
    counts = (evidence @ start).reshape(shape)
    shares, hard_share = _smoothed(answered @ start), 0.5
    habits = counts.sum(axis=2) + PRIOR_ANSWERS * shares
    habits = (habits / habits.sum(axis=1, keepdims=True))[:, :, None]

    history: list[float] = []
    while len(history) < MAX_ITERATIONS and not has_converged(history, len(answers.item)):
        expected = _team_pattern_at_own_accuracy(counts)
        if len(history) in ITERATIONS_THAT_CHOOSE_STRENGTH:
            strength = discount * _likeliest_strength(counts, expected)
        easy = (counts + strength * expected) / (counts.sum(axis=1, keepdims=True) + strength)
        hard = (1 - GUESSED_IF_HARD) * easy + GUESSED_IF_HARD * habits

        # Items × (easy, hard) × classes, in single precision: this is where the time goes.
        logs = np.log(np.concatenate([easy, hard], axis=2)).astype(np.float32)
        joint = incidence @ logs.reshape(-1, 2 * n_classes)
        joint += np.log(np.outer([1 - hard_share, hard_share], shares).ravel()).astype(np.float32)
        joint[known] += anchors
        history.append(normalise_logs(joint))

        if_easy, if_hard = np.split((evidence @ joint).reshape(*shape[:2], -1), 2, axis=2)
        counts = if_easy + if_hard * (1 - GUESSED_IF_HARD) * easy / hard
        totals = np.einsum("i,ik->k", answered, joint).astype(float).reshape(2, n_classes)
        shares, hard_share = _smoothed(totals.sum(axis=0)), _smoothed(totals.sum(axis=1))[1]

    posterior = joint[:, :n_classes].astype(float) + joint[:, n_classes:]
    accuracy = np.einsum("pkk,k->p", easy, shares)
    chance = easy @ shares @ shares
    skill = np.clip((accuracy - chance) / (1 - chance), 0, 1)
    alone = (easy * shares / (easy @ shares)[:, :, None]).reshape(-1, n_classes)
    one_at_a_time = incidence @ alone / np.maximum(answers.per_item(), 1)[:, None]
    return ConfusionFit(posterior, one_at_a_time, skill, has_converged(history, len(answers.item)))


def _smoothed(counts: Floats) -> Floats:
    return (counts + 1) / (counts + 1).sum()


def _team_pattern_at_own_accuracy(counts: Floats) -> Floats:
    """The team's matrix, with the odds of a right answer scaled to fit each annotator."""
    n_classes = counts.shape[1]
    right = np.eye(n_classes)
    pooled = counts.sum(axis=0) + right + 1 / n_classes
    overall = np.trace(pooled) / pooled.sum()
    # Averaged with evenly spread mistakes, so that EM cannot swap the meanings of two classes.
    even = np.where(right, overall, (1 - overall) / (n_classes - 1))
    pattern = (pooled / pooled.sum(axis=0) + even) / 2

    seen = counts.sum(axis=1)
    total = seen.sum(axis=1) + PRIOR_ANSWERS
    own = (np.einsum("pkk->p", counts) + PRIOR_ANSWERS * overall) / total
    typical = (seen @ np.diag(pattern) + PRIOR_ANSWERS * overall) / total
    odds_ratio = own / (1 - own) * (1 - typical) / typical
    scaled = pattern * np.where(right, odds_ratio[:, None, None], 1)
    return scaled / scaled.sum(axis=1, keepdims=True)


def _likeliest_strength(counts: Floats, expected: Floats) -> float:
    """How many answers `expected` is worth, by the Dirichlet-multinomial likelihood."""
    seen, used = counts.sum(axis=1), counts > 0
    cells, centre = counts[used], expected[used]
    likelihoods = [
        (gammaln(cells + strength * centre) - gammaln(strength * centre)).sum()
        + (gammaln(strength) - gammaln(strength + seen)).sum()
        for strength in STRENGTHS
    ]
    return float(STRENGTHS[np.argmax(likelihoods)])
