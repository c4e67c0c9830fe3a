"""The default for classes: a fitted model, held in check by a cautious vote.

A model multiplies the evidence of an item's answers, as if people erred independently. Real people
share mistakes, so it is too sure of itself and on some data loses to the plain vote. The cautious
vote adds the evidence instead. It gets most of the say, unless that costs much by the model's own
reckoning, as it does when people have strong confusions of their own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.scales import Scale
from labnoise.data.tables.coded import GAP
from labnoise.labelling.consensus.ballots import TOKEN_WEIGHT, Ballots, ballots_of
from labnoise.labelling.consensus.confusions import STRENGTH_DISCOUNT, can_learn, fit_confusions
from labnoise.labelling.consensus.skills import fit_skills
from labnoise.labelling.consensus.vote import (
    TIE,
    Labels,
    likeliest,
    middle,
    plain_median,
    plain_vote,
    preferred_classes,
)
from labnoise.labelling.label_counts import rows_of, values_at
from labnoise.stats.arrays import Bools, Floats, Ints

SHARES_TRIED = 14
# In items. A model fitted to a handful of them has not earned more than its least share.
MIN_ALLOWANCE = 2
MIN_ODDS_RATIO = 2
# With three answers an item or fewer, a fit absorbs shared mistakes and they cannot be seen.
MIN_DOUBT = 0.15
MAX_DOUBT = 0.5


@dataclass(frozen=True)
class Caution:
    """`benchmarks/choose_consensus_constants.py` chooses these.

    Attributes:
        least_share: The model's smallest share of a class's score.
        most_cost: The accuracy that may be given up, were the model exactly right. It grows
            as people are seen to share mistakes.
    """

    least_share: float = 0.3
    most_cost: float = 0.005


@dataclass(frozen=True, eq=False)
class Model:
    """Each table is items × classes. `votes` are weighted by skill, and are part of `cautious`."""

    ballots: Ballots
    posterior: sparse.csr_array
    votes: sparse.csr_array
    cautious: sparse.csr_array
    settled: bool


def blend(annotations: Annotations, *, use_gold: bool) -> Labels:
    """`tied` marks the items on which the plain vote (or median) ties, however it was settled."""
    ballots = ballots_of(annotations, use_gold=use_gold)
    if ballots.n_classes > 1 and ballots.checked[ballots.item].any():
        return mix_with_vote(annotations, fit_model(ballots), Caution())
    plain = _plain(annotations)
    return Labels(plain.codes, np.where(ballots.checked, plain.confidence, np.nan), plain.tied)


def fit_model(ballots: Ballots, discount: float = STRENGTH_DISCOUNT) -> Model:
    if not can_learn(ballots):
        skills = fit_skills(ballots)
        votes = ballots.vote_shares(np.maximum(skills.skill, TOKEN_WEIGHT)[ballots.person])
        return Model(ballots, skills.posterior, votes, votes, skills.settled)
    fit = fit_confusions(ballots, discount)
    votes = ballots.vote_shares(np.maximum(fit.skill, TOKEN_WEIGHT)[ballots.person])
    possible = _in_the_running(fit.posterior, votes)
    posterior = sparse.csr_array(fit.posterior * (possible & (fit.posterior > TIE)))
    cautious = (votes + sparse.csr_array(fit.one_at_a_time * possible)) / 2
    return Model(ballots, posterior, votes, cautious, fit.settled)


def _in_the_running(posterior: Floats, votes: sparse.csr_array) -> Bools:
    """A class that nobody gave must owe its chance to the answers, not to being common."""
    given = votes.toarray() > 0
    answered = given.any(axis=1)
    usual = posterior[answered].mean(axis=0)
    raised = posterior * (1 - usual) > MIN_ODDS_RATIO * usual * (1 - posterior)
    return given | (raised & answered[:, None])


def mix_with_vote(annotations: Annotations, model: Model, caution: Caution) -> Labels:
    choose: Callable[[sparse.csr_array], Labels] = middle
    if annotations.scale != Scale.ORDINAL:
        choose = partial(likeliest, by_preference=preferred_classes(annotations))
    excess = overcounting(model.ballots, model.posterior)
    share = _models_share(model, choose, caution.least_share, caution.most_cost * excess)
    chosen = choose(share * model.posterior + (1 - share) * model.cautious)
    confidence = confidence_in(chosen.codes, model.posterior, model.votes, excess)
    return Labels(chosen.codes, confidence, chosen.tied | _plain(annotations).tied, model.settled)


def _models_share(
    model: Model, choose: Callable[[sparse.csr_array], Labels], least: float, most_cost: float
) -> float:
    """The least share at which the model expects the mix to be nearly as accurate as itself."""
    own = choose(model.posterior).codes
    open_items = (own != GAP) & (model.ballots.gold == GAP)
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
    codes: Ints, posterior: sparse.csr_array, votes: sparse.csr_array, overcounting: float
) -> Floats:
    """The model's probability, moved towards the vote's share as far as mistakes go together."""
    chance, support = values_at(posterior, codes), values_at(votes, codes)
    doubt = min(MIN_DOUBT + 1 - 1 / overcounting, MAX_DOUBT)
    # A few votes that agree are no proof, so they never lift the model's figure past even odds.
    confidence = np.minimum(chance + doubt * (support - chance), np.maximum(chance, 0.5))
    return np.where(codes == GAP, np.nan, np.minimum(confidence, 1))


def overcounting(ballots: Ballots, posterior: sparse.csr_array) -> float:
    """How many answers it takes to be worth an independent one: 1 if nobody shares mistakes.

    Shared mistakes make the number of right answers on an item vary more than independent ones
    would. The ratio of the two variances is the design effect of survey sampling.
    """
    checked = 1.0 * ballots.checked[ballots.item]
    right = ballots.per_person(posterior[ballots.item, ballots.label] * checked)
    accuracy = (right / np.maximum(ballots.per_person(checked), 1))[ballots.person] * checked
    expected, independent = ballots.per_item(accuracy), accuracy @ (1 - accuracy)
    counts = ballots.label_counts(checked)
    backed = posterior * counts
    squares = (backed * counts).sum() - 2 * backed.data @ expected[rows_of(backed)]
    observed = squares + expected @ expected
    return max(float(observed / independent), 1.0) if independent > TIE else 1.0
