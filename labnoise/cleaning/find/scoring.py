"""Score and flag each given label: by its posterior, or by one of two simple rules."""

from dataclasses import dataclass

import numpy as np

from labnoise.cleaning.find.evidence import Evidence
from labnoise.stats.arrays import Bools, Floats, Ints

# People err on the same rows as models do, so part of the noise passes for signal, and a fitted
# noise matrix makes labels look too reliable. It is therefore raised to a power below one: the
# minimum if it explains none of the labels' disagreement with the evidence, the maximum if all.
MIN_NOISE_EXPONENT, MAX_NOISE_EXPONENT = 0.25, 0.7


@dataclass(frozen=True)
class Disagreement:
    """Shares of the judged rows.

    Attributes:
        seen: Those whose label is not the likeliest class.
        explained: The part of `seen` that the noise matrix puts down to wrong labels.
        by_chance: What `seen` would be if the evidence were drawn at random from the labels.
    """

    seen: float
    explained: float
    by_chance: float


def measure_disagreement(evidence: Evidence, codes: Ints) -> Disagreement:
    probabilities, given = evidence.probabilities[evidence.sample], codes[evidence.sample]
    seen = float(np.mean(probabilities.argmax(axis=1) != given))
    joint = probabilities * evidence.noise.T[given]
    wrong = 1 - float(np.mean(joint[np.arange(len(given)), given] / joint.sum(axis=1)))
    shares = np.bincount(given) / len(given)
    return Disagreement(seen=seen, explained=min(wrong, seen), by_chance=float(1 - shares @ shares))


def score_labels(evidence: Evidence, codes: Ints, found: Disagreement) -> tuple[Floats, Floats]:
    """The posterior of each row's true class, and the probability that its label is wrong.

    A row that cannot be judged keeps its label and scores 0. One without a label has the evidence.
    """
    explained = found.explained / found.seen if found.seen else 1
    noise_exponent = MIN_NOISE_EXPONENT + (MAX_NOISE_EXPONENT - MIN_NOISE_EXPONENT) * explained**2
    n_classes = len(evidence.noise)
    # Column -1 serves the rows without a label.
    support = np.c_[evidence.noise**noise_exponent, np.ones(n_classes)].astype(np.float32)
    by_class = support.take(codes, axis=1)
    by_class *= evidence.probabilities.T
    by_class[:, (codes >= 0) & ~evidence.judged] = 0

    # Summing the other classes apart keeps scores near 1 distinct.
    cells = (codes, np.arange(len(codes)))
    own = np.where((codes >= 0) & ~evidence.judged, 1, by_class[cells])
    by_class[cells] = 0
    others = by_class.sum(axis=0).astype(float)
    by_class[cells] = own
    by_class /= (others + own).astype(np.float32)
    return by_class.T, np.where(evidence.judged, others / (others + own), 0)


def best_other(probabilities: Floats, codes: Ints) -> Ints:
    """The likeliest class of each row, other than its given one."""
    return np.where(codes[:, None] == np.arange(probabilities.shape[1]), -1, probabilities).argmax(
        axis=1
    )


def flag_disagreements(probabilities: Floats, codes: Ints) -> Bools:
    """Rows for which another class is likelier than the given one."""
    return probabilities[np.arange(len(codes)), codes] < probabilities.max(axis=1)


def flag_least_likely(probabilities: Floats, codes: Ints, count: int) -> Bools:
    """The `count` rows whose given label is least likely."""
    flagged = np.zeros(len(codes), bool)
    flagged[np.argsort(probabilities[np.arange(len(codes)), codes], kind="stable")[:count]] = True
    return flagged
