"""The default method for classes: a fitted model's posterior, mixed with a weighted vote.

The model multiplies the evidence of an item's answers, as if annotators erred independently. Real
annotators share mistakes, so it is overconfident, and on some data loses to the majority vote. The
"cautious" vote averages the evidence instead. It gets most of the weight, unless the model expects
that to cost much accuracy, as it does when annotators have strong confusions of their own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.scales import Scale
from labnoise.data.tables.coded import GAP
from labnoise.labelling.consensus.confusions import STRENGTH_DISCOUNT, can_learn, fit_confusions
from labnoise.labelling.consensus.skills import fit_skills
from labnoise.labelling.consensus.sorted_answers import TOKEN_WEIGHT, SortedAnswers, sort_answers
from labnoise.labelling.consensus.vote import (
    TIE,
    Labels,
    pick_largest,
    pick_median,
    plain_median,
    plain_vote,
    preferred_classes,
)
from labnoise.labelling.label_counts import rows_of, values_at
from labnoise.stats.arrays import Bools, Floats, Ints

SHARES_TRIED = 14
# The mix may always cost this many items, so that a model fitted to few items gets little weight.
MIN_ALLOWANCE = 2
MIN_ODDS_RATIO = 2
# How far confidence moves from the model towards the vote. It always moves a little, since shared
# mistakes cannot be detected with three answers an item or fewer.
MIN_DOUBT = 0.15
MAX_DOUBT = 0.5


@dataclass(frozen=True)
class Caution:
    """`benchmarks/choose_consensus_constants.py` chooses these.

    Attributes:
        least_share: The model's smallest share of a class's score.
        most_cost: The accuracy that may be given up, were the model exactly right. It grows
            as annotators are seen to share mistakes.
    """

    least_share: float = 0.3
    most_cost: float = 0.005


@dataclass(frozen=True, eq=False)
class FittedModel:
    """Each table is items × classes. `votes` are weighted by skill, and are part of `cautious`."""

    answers: SortedAnswers
    posterior: sparse.csr_array
    votes: sparse.csr_array
    cautious: sparse.csr_array
    converged: bool


def blend(annotations: Annotations, *, use_gold: bool) -> Labels:
    """`tied` marks the items on which the plain vote (or median) ties, however it was settled."""
    answers = sort_answers(annotations, use_gold=use_gold)
    if answers.n_classes > 1 and answers.checked[answers.item].any():
        return mix_with_vote(annotations, fit_model(answers), Caution())
    plain = _plain(annotations)
    return Labels(plain.codes, np.where(answers.checked, plain.confidence, np.nan), plain.tied)


def fit_model(answers: SortedAnswers, discount: float = STRENGTH_DISCOUNT) -> FittedModel:
    if not can_learn(answers):
        skills = fit_skills(answers)
        votes = answers.vote_shares(np.maximum(skills.skill, TOKEN_WEIGHT)[answers.annotator])
        return FittedModel(answers, skills.posterior, votes, votes, skills.converged)
    fit = fit_confusions(answers, discount)
    votes = answers.vote_shares(np.maximum(fit.skill, TOKEN_WEIGHT)[answers.annotator])
    possible = _candidate_classes(fit.posterior, votes)
    posterior = sparse.csr_array(fit.posterior * (possible & (fit.posterior > TIE)))
    cautious = (votes + sparse.csr_array(fit.one_at_a_time * possible)) / 2
    return FittedModel(answers, posterior, votes, cautious, fit.converged)


def _candidate_classes(posterior: Floats, votes: sparse.csr_array) -> Bools:
    """Items × classes: those that were given, or whose odds the answers clearly raise."""
    given = votes.toarray() > 0
    answered = given.any(axis=1)
    usual = posterior[answered].mean(axis=0)
    raised = posterior * (1 - usual) > MIN_ODDS_RATIO * usual * (1 - posterior)
    return given | (raised & answered[:, None])


def mix_with_vote(annotations: Annotations, model: FittedModel, caution: Caution) -> Labels:
    choose: Callable[[sparse.csr_array], Labels] = pick_median
    if annotations.scale != Scale.ORDINAL:
        choose = partial(pick_largest, by_preference=preferred_classes(annotations))
    excess = design_effect(model.answers, model.posterior)
    share = _models_share(model, choose, caution.least_share, caution.most_cost * excess)
    chosen = choose(share * model.posterior + (1 - share) * model.cautious)
    confidence = confidence_in(chosen.codes, model.posterior, model.votes, excess)
    return Labels(chosen.codes, confidence, chosen.tied | _plain(annotations).tied, model.converged)


def _models_share(
    model: FittedModel, choose: Callable[[sparse.csr_array], Labels], least: float, most_cost: float
) -> float:
    """The least share at which the model expects the mix to be nearly as accurate as itself."""
    own = choose(model.posterior).codes
    open_items = (own != GAP) & (model.answers.gold == GAP)
    disputed = np.flatnonzero(open_items & (own != choose(model.cautious).codes))
    posterior, cautious = model.posterior[disputed], model.cautious[disputed]
    allowance = max(most_cost * open_items.sum(), MIN_ALLOWANCE)
    enough = values_at(posterior, own[disputed]).sum() - allowance
    for share in np.linspace(least, 1, SHARES_TRIED):
        codes = choose(share * posterior + (1 - share) * cautious).codes
        if values_at(posterior, codes).sum() >= enough:
            break
    return float(share)


def _plain(annotations: Annotations) -> Labels:
    return (
        plain_median(annotations) if annotations.scale == Scale.ORDINAL else plain_vote(annotations)
    )


def confidence_in(
    codes: Ints, posterior: sparse.csr_array, votes: sparse.csr_array, excess: float
) -> Floats:
    """The model's probability, moved towards the vote's share as far as mistakes go together."""
    probability, support = values_at(posterior, codes), values_at(votes, codes)
    doubt = min(MIN_DOUBT + 1 - 1 / excess, MAX_DOUBT)
    # A few answers that agree prove little, so the vote may raise confidence to 0.5 at most.
    ceiling = np.maximum(probability, 0.5)
    confidence = np.minimum(probability + doubt * (support - probability), ceiling)
    return np.where(codes == GAP, np.nan, np.minimum(confidence, 1))


def design_effect(answers: SortedAnswers, posterior: sparse.csr_array) -> float:
    """How many answers it takes to be worth an independent one: 1 if nobody shares mistakes.

    Shared mistakes make the number of right answers on an item vary more than independent ones
    would. The ratio of the two variances is the design effect of survey sampling.
    """
    checked = 1.0 * answers.checked[answers.item]
    right = answers.per_annotator(posterior[answers.item, answers.label] * checked)
    accuracy = (right / np.maximum(answers.per_annotator(checked), 1))[answers.annotator] * checked
    expected, independent = answers.per_item(accuracy), accuracy @ (1 - accuracy)
    counts = answers.label_counts(checked)
    backed = posterior * counts
    squares = (backed * counts).sum() - 2 * backed.data @ expected[rows_of(backed)]
    observed = squares + expected @ expected
    return max(float(observed / independent), 1.0) if independent > TIE else 1.0
