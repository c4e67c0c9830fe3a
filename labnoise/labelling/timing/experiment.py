"""What each time limit of an experiment buys, and whether it meets the goals."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.tables.coded import GAP, Coded
from labnoise.labelling.consensus.vote import plain_vote
from labnoise.labelling.timing.marks import TimedMarks
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.clustered import Bounded, cluster_sums, clustered_shares
from labnoise.stats.counts import group_medians
from labnoise.stats.estimate import Estimate

Status = Literal["meets", "unsure", "misses"]
UNMARKED = "no answer under this limit could be marked"
NO_PAIRS = "no item has two answers under this limit"
NO_VOTE = "it takes gold items with several answers"
NO_COST = "no answer under this limit is known to be right"


@dataclass(frozen=True)
class Goals:
    min_accuracy: float
    max_disagreement: float | None

    def status(self, accuracy: Estimate, disagreement: Estimate) -> Status:
        """A goal is met, or missed, only if the whole interval says so."""
        margins = [(accuracy, 1, self.min_accuracy)]
        if self.max_disagreement is not None:
            margins.append((disagreement, -1, self.max_disagreement))
        clear = [
            [sign * (end - goal) >= 0 for end in (each.low, each.high) if end is not None]
            for each, sign, goal in margins
        ]
        if [False, False] in clear:
            return "misses"
        return "meets" if all(ends == [True, True] for ends in clear) else "unsure"


@dataclass(frozen=True)
class Limit:
    """One time limit. An empty answer counts as a wrong one, and costs its time.

    Attributes:
        accuracy: Of single answers: on gold items only, if there are any.
        disagreement: The share of items whose answers under this limit are not all the same.
        seconds_per_right_answer: Time spent over right answers. An untimed answer costs the mean
            of the timed ones, or the whole limit if it is empty or none is timed.
        vote_accuracy: Of each gold item's plain vote. The `vote_` fields are for teams that keep
            only that label.
    """

    seconds: float
    n_answers: int
    n_unanswered: int
    median_seconds: float
    accuracy: Estimate
    disagreement: Estimate
    seconds_per_right_answer: Estimate
    status: Status
    vote_accuracy: Estimate
    seconds_per_right_vote: Estimate
    vote_status: Status


def compare_limits(annotations: Annotations, marks: TimedMarks, goals: Goals) -> list[Limit]:
    """The shortest limit first. Answers without a limit are left out."""
    assert annotations.time_limit is not None
    item, limits = annotations.item.codes.astype(np.int64), annotations.time_limit
    seconds = marks.seconds
    right, n_answers = marks.right, len(item)
    if marks.on_gold.any():
        right = np.where(marks.on_gold, right, np.nan)
    if (empty := annotations.unanswered) is not None:
        item, limits = np.append(item, empty.item), np.append(limits, empty.time_limit)
        seconds = np.append(seconds, empty.seconds)
    limit, names = pd.factorize(limits, sort=True, use_na_sentinel=False)
    n_limits, own = len(names), limit[:n_answers]
    counted = np.arange(len(item)) < n_answers

    answered = clustered_shares(counted.astype(float), item, limit, n_limits)
    accuracy = clustered_shares(right, item[:n_answers], own, n_limits)
    if not marks.on_gold.any():
        # A right answer is marked wrong whenever the others err, so the truth may lie higher.
        trust = clustered_shares(marks.trust, item[:n_answers], own, n_limits).value
        accuracy = replace(accuracy, high=np.minimum(accuracy.high / trust, 1))
    accuracy = _of_all_tries(accuracy, answered)
    usual = pd.Series(seconds).where(counted).groupby(limit).transform("mean").to_numpy()
    spent = np.where(seconds >= 0, seconds, np.where(counted & (usual >= 0), usual, limits))
    mean_seconds = _mean_seconds(spent, item, limit, n_limits)
    tries, answers = np.bincount(limit), np.bincount(own, minlength=n_limits)

    # A unit lies under one limit, so any one of its answers can stand for it.
    one = np.unique(marks.unit, return_index=True)[1]
    disputed = np.bincount(marks.unit, marks.differing)[marks.unit[one]]
    disagreement = clustered_shares(np.sign(disputed), item[one], own[one], n_limits)
    # An item on which everyone ran out of time has no vote, which is a wrong one.
    silent = np.setdiff1d((slots := item * n_limits + limit)[n_answers:], slots[one])
    voted_item, voted_limit = np.divmod(np.append(slots[one], silent), n_limits)
    outcome = _right_votes(annotations, marks, one, voted_item)
    vote = clustered_shares(outcome, voted_item, voted_limit, n_limits)
    per_vote = tries / np.bincount(voted_limit)
    vote_seconds = Bounded(*per_vote * [mean_seconds.value, mean_seconds.low, mean_seconds.high])

    medians = group_medians(marks.seconds, own, n_limits)
    answer_cost, vote_cost = mean_seconds.over(accuracy), vote_seconds.over(vote)
    return [
        Limit(
            float(names[at]),
            int(answers[at]),
            int(tries[at] - answers[at]),
            float(medians[at]),
            single := accuracy.at(at, UNMARKED),
            disputes := disagreement.at(at, NO_PAIRS),
            answer_cost.at(at, NO_COST),
            goals.status(single, disputes),
            voted := vote.at(at, NO_VOTE),
            vote_cost.at(at, NO_VOTE),
            goals.status(voted, disputes),
        )
        for at in np.flatnonzero(~np.isnan(names)).tolist()
    ]


def confounders(annotations: Annotations) -> tuple[str, ...]:
    """What changed together with the limit, so that its effect cannot be told apart."""
    assert annotations.time_limit is not None
    limit = pd.factorize(annotations.time_limit, use_na_sentinel=False)[0]
    candidates = {
        "annotator": annotations.annotator,
        "batch": annotations.batch,
        "version of the instructions": annotations.instructions,
    }
    found = []
    for name, coded in candidates.items():
        if coded is not None:
            any_limit = np.zeros(coded.n_names + 1, np.intp)
            any_limit[coded.codes] = limit
            found += [name] if (any_limit[coded.codes] == limit).all() else []
    return tuple(found)


def _of_all_tries(accuracy: Bounded, answered: Bounded) -> Bounded:
    """Accuracy times the share of tries that gave an answer. Where all did, nothing changes."""
    value, lost = accuracy.value * answered.value, answered.value < 1
    below = np.hypot(
        (accuracy.value - accuracy.low) * answered.value,
        (answered.value - answered.low) * accuracy.value * lost,
    )
    above = np.hypot(
        (accuracy.high - accuracy.value) * answered.value,
        (answered.high - answered.value) * accuracy.value,
    )
    figures = [value, np.maximum(value - below, 0), np.minimum(value + above, 1)]
    return Bounded(
        *np.where(answered.value > 0, figures, [answered.value, answered.low, answered.high])
    )


def _mean_seconds(seconds: Floats, item: Ints, limit: Ints, n_limits: int) -> Bounded:
    """A t interval on the log scale, since times are skewed and positive."""
    total, rows, scatter, squared_sizes = cluster_sums(seconds, item, limit, n_limits)
    with np.errstate(divide="ignore", invalid="ignore"):
        freedom = np.maximum(rows**2 / squared_sizes - 1, 1)
        error = np.sqrt(scatter * (1 + 1 / freedom)) / total
        return Bounded(
            *total / rows * np.exp(np.outer([0, -1, 1], stdtrit(freedom, 0.975) * error))
        )


def _right_votes(annotations: Annotations, marks: TimedMarks, one: Ints, item: Ints) -> Floats:
    """Whether each `item` has a vote that is its gold label. The first are the units of `one`."""
    sizes = np.bincount(marks.unit)
    if annotations.gold is None or marks.tolerance is not None or sizes.max() < 2:
        return np.full(len(item), np.nan)
    by_unit = replace(annotations, item=Coded(marks.unit, pd.RangeIndex(len(sizes))), gold=None)
    vote, gold = np.full(len(item), GAP), annotations.gold[item]
    vote[: len(one)] = plain_vote(by_unit).codes[marks.unit[one]]
    return np.where(gold == GAP, np.nan, vote == gold)
