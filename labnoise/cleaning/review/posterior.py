"""Each row's likely true class, given the clues and the verdicts on the other rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from labnoise.cleaning.review.finder_output import Clues
from labnoise.cleaning.review.weights import Signal, Weights, fit_weights, support_of
from labnoise.cleaning.sheets import Checks
from labnoise.data.tables.coded import GAP
from labnoise.stats.arrays import Floats, Ints

MIN_CHANCE = 1e-4  # a verdict can overrule a finder that is certain
PAIR_PRIOR = 2.0  # verdicts on a pair of classes count once there are more than about this many
FAINT_VOTE = 0.005  # a verdict that reaches a row more weakly than this says little about it


@dataclass(frozen=True, eq=False)
class Belief:
    """No signal for a row holds its own verdict, so the verdicts can test the belief.

    Attributes:
        chances: Rows × classes. A row that the finder cannot judge keeps its label.
        wrong: The chance that each label is wrong.
        graph_weight: How much the verdicts on a row's neighbours have proved to be worth.
    """

    chances: Floats
    wrong: Floats
    signals: tuple[Signal, ...]
    weights: Weights
    graph_weight: float


def believe(clues: Clues, checks: Checks) -> Belief:
    """Start from the finder's view, and let the verdicts decide what each part of it is worth."""
    usable = checks.is_decided & clues.judged[checks.rows]
    rows, codes = checks.rows[usable], checks.codes[usable]
    one_hot = np.eye(len(clues.noise))
    labelled, votes = one_hot[clues.given], one_hot[codes]

    def held_out(signals: list[Signal]) -> Floats:
        values = fit_weights(signals, rows, codes).values
        return softmax(support_of(signals, rows) @ values, axis=1)

    signals = [
        Signal(np.log(clues.evidence + MIN_CHANCE), 0.6, 0.4),
        # Where two classes are swapped half the time, the finder can only guess which is which.
        # The chance of each given label still says that a row is one of the two.
        Signal(np.log(clues.evidence @ clues.noise + MIN_CHANCE), 0.5, 0.4),
        Signal(np.log(clues.noise.T + MIN_CHANCE)[clues.given], 1, 0.3),
        Signal(labelled, 0, 0.5),
    ]
    found, foreseen = (_by_label(clues.given, rows, part) for part in (votes, held_out(signals)))
    signals.append(Signal(np.log((found + PAIR_PRIOR) / (foreseen + PAIR_PRIOR)), 0.7, 0.3))

    if graph := clues.graph:
        plain = np.log(graph.spread(rows, votes) + FAINT_VOTE)
        # A verdict that the others contradict may be a slip, so it sways its neighbours less.
        backing = held_out([*signals, Signal(plain, 0.5, 1)]) * votes
        nearby = np.log(graph.spread(rows, backing) + FAINT_VOTE)
        nearby[rows] = plain[rows]  # or a verdict would vouch for itself through those it backs
        signals.append(Signal(nearby, 0.5, 1))

    weights = fit_weights(signals, rows, codes)
    total = sum(w * signal.support for w, signal in zip(weights.values, signals, strict=True))
    chances = np.where(clues.judged[:, None], softmax(total, axis=1), labelled)
    wrong = np.where(clues.given == GAP, 0, (chances * (1 - labelled)).sum(axis=1))
    return Belief(chances, wrong, tuple(signals), weights, weights.values[-1] if graph else 0.0)


def _by_label(given: Ints, rows: Ints, votes: Floats) -> Floats:
    """Rows × classes: the `votes` of those `rows` that have the same label, its own left out."""
    totals = np.zeros((votes.shape[1], votes.shape[1]))
    np.add.at(totals, given[rows], votes)
    shared = totals[given]
    shared[rows] -= votes
    return np.maximum(shared, 0)
