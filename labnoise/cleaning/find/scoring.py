"""Score and flag each given label: by its posterior, or by one of two simple rules."""

from dataclasses import dataclass

import numpy as np

from labnoise.cleaning.find.evidence import Evidence
from labnoise.data.tables.coded import count_codes
from labnoise.stats.arrays import Bools, Floats, Ints

# People err on the same rows as models do, so part of the noise passes for signal, and a fitted
# noise matrix makes labels look too reliable. It is therefore raised to a power below one: the
# minimum if it explains none of the labels' disagreement with the evidence, the maximum if all.
MIN_NOISE_EXPONENT, MAX_NOISE_EXPONENT = 0.25, 0.7
# Mistakes made at random hide nowhere, so there the fitted matrix can be nearly believed.
RANDOM_NOISE_EXPONENT = 0.85
# Where an easy task shows next to no wrong label, there is little reason to expect hidden ones.
CLEAN_EXPONENT, FEW_WRONG = 0.5, (2, 5)
# People give a class that the evidence rules out at about this share of the rate of random noise.
HUMAN_RATE = 0.6
LOG_ODDS_OF_RANDOM = (1, 4)  # from no belief in random noise to full belief
NEARLY_ALL_EXPLAINED = (0.8, 0.9)  # past this, the power hardly moves a flag
RARE = 1 / 3  # a class is rare beside another if it has less than this share of its rows
MAX_UNEXPLAINED = 0.1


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

    @property
    def is_hard(self) -> bool:
        """Whether the model makes many mistakes of its own."""
        return self.seen - self.explained > MAX_UNEXPLAINED * self.by_chance


def chance_wrong(probabilities: Floats, noise: Floats, given: Ints) -> Floats:
    """The probability that each label is wrong, with the noise matrix taken at its word."""
    joint = probabilities * noise.T[given]
    return 1 - joint[np.arange(len(given)), given] / joint.sum(axis=1)


def measure_disagreement(evidence: Evidence, codes: Ints) -> Disagreement:
    probabilities, given = evidence.probabilities[evidence.sample], codes[evidence.sample]
    seen = float(np.mean(probabilities.argmax(axis=1) != given))
    wrong = float(np.mean(chance_wrong(probabilities, evidence.noise, given)))
    shares = np.bincount(given) / len(given)
    return Disagreement(seen=seen, explained=min(wrong, seen), by_chance=float(1 - shares @ shares))


def score_labels(evidence: Evidence, codes: Ints, found: Disagreement) -> tuple[Floats, Floats]:
    """The posterior of each row's true class, and the probability that its label is wrong.

    A row that cannot be judged keeps its label and scores 0. One without a label has the evidence.
    """
    support = _support(evidence.noise, _noise_exponent(evidence, codes, found), codes)
    # Column -1 serves the rows without a label.
    support = np.c_[support, np.ones(len(support))].astype(np.float32)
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


def with_doubt(probabilities: Floats, codes: Ints, shift: Floats) -> Floats:
    """With the log odds against each row's given class raised by `shift`."""
    rows = np.flatnonzero(shift)
    if not len(rows):
        return probabilities
    moved, result = probabilities[rows].astype(float), probabilities.copy()
    moved[np.arange(len(rows)), codes[rows]] *= np.exp(-shift[rows])
    result[rows] = moved / moved.sum(axis=1, keepdims=True)
    return result


def _noise_exponent(evidence: Evidence, codes: Ints, found: Disagreement) -> float:
    explained = found.explained / found.seen if found.seen else 1
    exponent = MIN_NOISE_EXPONENT + (MAX_NOISE_EXPONENT - MIN_NOISE_EXPONENT) * explained**2
    log_odds = log_odds_of_random_noise(evidence, codes, found)
    random = np.interp(log_odds, LOG_ODDS_OF_RANDOM, (0, 1))
    random *= np.interp(explained, NEARLY_ALL_EXPLAINED, (1, 0))
    exponent += random * max(RANDOM_NOISE_EXPONENT - exponent, 0)
    if not found.is_hard:
        clean = np.interp(found.explained * len(evidence.sample), FEW_WRONG, (1, 0))
        exponent += clean * max(CLEAN_EXPONENT - exponent, 0)
    return float(exponent)


def log_odds_of_random_noise(evidence: Evidence, codes: Ints, found: Disagreement) -> float:
    """A Poisson likelihood ratio, from how often a row is given a class that is ruled out for it.

    Random noise gives those as often as any other class, and people seldom do. With two classes
    the noise rate was fitted to these very rows, so they show nothing.
    """
    probabilities, given = evidence.probabilities[evidence.sample], codes[evidence.sample]
    n_classes = np.count_nonzero(np.bincount(given))
    if n_classes < 3:
        return 0.0
    probabilities = probabilities[:, np.unique(given)]
    given = np.unique(given, return_inverse=True)[1]
    rate = found.explained / (n_classes - 1)
    less_likely_half = np.quantile(probabilities, (n_classes - 1) / (2 * n_classes))
    ruled_out = probabilities < min(rate / 4, less_likely_half)
    observed = ruled_out[np.arange(len(given)), given].sum()
    expected = rate * ruled_out.sum() + (1 - rate * n_classes) * probabilities[ruled_out].sum()
    return float(-observed * np.log(HUMAN_RATE) - (1 - HUMAN_RATE) * expected)


def _support(noise: Floats, exponent: float, codes: Ints) -> Floats:
    """The noise matrix, with room made for hidden mistakes.

    Raising the rate from a large class into a rare one would claim more wrong labels than the rare
    class has rows, and flag them for being rare. That rate therefore stays near the fitted one.
    """
    sizes = count_codes(codes, len(noise)).clip(1)
    room = np.minimum(sizes / (RARE * sizes[:, None]), 1) ** 2
    return np.maximum(noise, noise**exponent * room)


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
