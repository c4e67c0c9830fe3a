"""What each time limit of an experiment buys, and whether it meets the thresholds."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.tables.coded import GAP
from labnoise.labelling.timing.marks import TimedMarks
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.estimate import Estimate
from labnoise.stats.intervals import cluster_sums, clustered_share, difference

Status = Literal["meets", "unsure", "misses"]
UNMARKED = "no answer under this limit could be marked"
NO_PAIRS = "no item has two answers under this limit"
NO_VOTE = "it takes gold items with several answers"
NO_COST = "no answer under this limit is known to be right"


@dataclass(frozen=True)
class Thresholds:
    min_accuracy: float
    max_disagreement: float | None

    def status(self, accuracy: Estimate, disagreement: Estimate) -> Status:
        """A threshold is met, or missed, only if the whole interval says so."""
        margins = [(accuracy, 1, self.min_accuracy)]
        if self.max_disagreement is not None:
            margins.append((disagreement, -1, self.max_disagreement))
        clear = [
            [sign * (end - threshold) >= 0 for end in (each.low, each.high) if end is not None]
            for each, sign, threshold in margins
        ]
        if [False, False] in clear:
            return "misses"
        return "meets" if all(ends == [True, True] for ends in clear) else "unsure"


@dataclass(frozen=True)
class TimeLimit:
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


def compare_limits(
    annotations: Annotations, marks: TimedMarks, thresholds: Thresholds
) -> list[TimeLimit]:
    """The shortest limit first. Answers without a limit are left out."""
    assert annotations.time_limit is not None
    limits = np.unique(np.append(annotations.time_limit, annotations.unanswered.time_limit))
    limits = limits[~np.isnan(limits)]
    return [_judge_limit(limit, annotations, marks, thresholds) for limit in limits.tolist()]


def _judge_limit(
    limit: float, annotations: Annotations, marks: TimedMarks, thresholds: Thresholds
) -> TimeLimit:
    empty = annotations.unanswered
    rows, timed_out = np.flatnonzero(annotations.time_limit == limit), empty.time_limit == limit
    item, seconds = annotations.item.codes[rows], pd.Series(marks.seconds[rows])
    tried = np.append(item, empty.item[timed_out])
    answered = clustered_share(1.0 * (np.arange(len(tried)) < len(rows)), tried)
    accuracy = _of_all_tries(_accuracy(marks, rows, item), answered)
    spent = np.append(seconds.fillna(seconds.mean()), empty.seconds[timed_out])
    mean_seconds = _mean_seconds(np.nan_to_num(spent, nan=limit), tried)

    _, first, unit = np.unique(marks.unit[rows], return_index=True, return_inverse=True)
    disputed = np.sign(np.bincount(unit, marks.differing[rows]).astype(float))
    disagreement = clustered_share(disputed, item[first], if_empty=NO_PAIRS)
    # An item on which everyone ran out of time has no vote, which counts as a wrong one.
    voted = np.append(item[first], np.setdiff1d(tried, item))
    right_votes = _right_votes(annotations, marks, rows[first], voted)
    vote = clustered_share(right_votes, voted, if_empty=NO_VOTE)
    return TimeLimit(
        seconds=limit,
        n_answers=len(rows),
        n_unanswered=int(timed_out.sum()),
        median_seconds=float(seconds.dropna().median()),
        accuracy=accuracy,
        disagreement=disagreement,
        seconds_per_right_answer=_cost(mean_seconds, accuracy, NO_COST),
        status=thresholds.status(accuracy, disagreement),
        vote_accuracy=vote,
        seconds_per_right_vote=_cost(mean_seconds * len(tried) / len(voted), vote, NO_VOTE),
        vote_status=thresholds.status(vote, disagreement),
    )


def find_confounders(annotations: Annotations) -> tuple[str, ...]:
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


def _accuracy(marks: TimedMarks, rows: Ints, item: Ints) -> Estimate:
    if marks.on_gold.any():
        right = np.where(marks.on_gold[rows], marks.right[rows], np.nan)
        return clustered_share(right, item, if_empty=UNMARKED)
    # A right answer is marked wrong whenever the others err, so the truth may lie higher.
    value, low, high = clustered_share(marks.right[rows], item).figures
    trust = clustered_share(marks.trust[rows], item).figures[0]
    return Estimate.of(value, low, min(high / trust, 1), if_empty=UNMARKED)


def _of_all_tries(accuracy: Estimate, answered: Estimate) -> Estimate:
    """Accuracy times the share of tries that gave an answer. Where all did, nothing changes."""
    (right, low, high), (share, share_low, share_high) = accuracy.figures, answered.figures
    if share in (0, 1):
        return accuracy if share else answered
    below = np.hypot((right - low) * share, (share - share_low) * right)
    above = np.hypot((high - right) * share, (share_high - share) * right)
    value = right * share
    return Estimate.of(value, max(value - below, 0), min(value + above, 1), if_empty=UNMARKED)


@np.errstate(divide="ignore", invalid="ignore")
def _mean_seconds(seconds: Floats, item: Ints) -> Floats:
    """The mean, low and high. A t interval on the log scale, as times are skewed and positive."""
    total, rows, scatter, squared_sizes = cluster_sums(seconds, item, np.zeros_like(item), 1)
    freedom = np.maximum(rows**2 / squared_sizes - 1, 1)
    error = np.sqrt(scatter * (1 + 1 / freedom)) / total
    return total / rows * np.exp(np.array([0, -1, 1]) * stdtrit(freedom, 0.975) * error)


@np.errstate(divide="ignore", invalid="ignore")
def _cost(seconds: Floats, accuracy: Estimate, if_empty: str) -> Estimate:
    """Seconds over accuracy. The interval is that of the difference of their logarithms."""
    logs = difference(Estimate.of(*np.log(seconds)), Estimate.of(*np.log(accuracy.figures)))
    return Estimate.of(*np.exp(logs.figures), if_empty=if_empty)


def _right_votes(annotations: Annotations, marks: TimedMarks, rows: Ints, item: Ints) -> Floats:
    """Whether the majority vote on each `item` is its gold label; NaN if it has no gold.

    `rows` holds one answer on each of the first items. The remaining items have no answer.
    """
    if annotations.gold is None or marks.vote is None:
        return np.full(len(item), np.nan)
    vote, gold = np.full(len(item), GAP), annotations.gold[item]
    vote[: len(rows)] = marks.vote[rows]
    return np.where(gold == GAP, np.nan, vote == gold)
