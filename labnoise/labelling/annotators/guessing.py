"""Who does not look at the items: they answer at random, or always give the same answer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.scales import Scale
from labnoise.data.tables.coded import GAP
from labnoise.labelling.annotators.accuracy import behind_the_team
from labnoise.labelling.annotators.marks import Marks
from labnoise.labelling.label_counts import count_labels
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.counts import sparse_counts
from labnoise.stats.exact import probability_at_most

CLEAR = 3.0  # standard errors
MIN_ANSWERS = 10
SHARE_OF_TYPICAL = 0.4
NEXT_TO_NOTHING = 0.1
TYPICAL_ON_GOLD = 0.5
NEARLY_ALWAYS = 0.9
SHARE_OF_USUAL_VARIETY = 1 / 3
FALSE_ALARM = 0.001


@dataclass(frozen=True, eq=False)
class Guessing:
    """One entry per annotator.

    Attributes:
        contrary: They match the reference less often than chance would.
        favourite: The code of their most given label.
        team_agrees: False if nobody clearly beats chance, so there is nobody to compare with.
    """

    at_random: Bools
    contrary: Bools
    same_answer: Bools
    favourite: Ints
    team_agrees: bool


@dataclass(frozen=True, eq=False)
class _Signal:
    """How closely each annotator follows the reference: 0 by chance and 1 at best.

    `error` is its standard error under chance; `contrast` counts the answers that can show it.
    """

    value: Floats
    error: Floats
    contrast: Floats

    @property
    def clear(self) -> Bools:
        return self.value > CLEAR * self.error


def detect_guessing(annotations: Annotations, marks: Marks) -> Guessing:
    """By agreement beyond chance, since on skewed classes one fixed answer is often right."""
    measure = _informedness if annotations.scale == Scale.NOMINAL else _rank_correlation
    signal, enough = measure(marks), marks.total() >= MIN_ANSWERS
    sound = signal.clear & enough
    typical = np.nan
    if sound.any():
        typical = float(np.average(signal.value[sound], weights=signal.contrast[sound]))
    elif marks.on_gold.all():
        typical = TYPICAL_ON_GOLD

    # With few items of a rare class, a sound annotator misses them all more often than chance says.
    error = np.fmax(signal.error, np.sqrt(abs(typical * (1 - typical)) / signal.contrast))
    weak = ~(signal.value > SHARE_OF_TYPICAL * typical)
    # That wide error could hide a guesser, so low plain accuracy counts as evidence too.
    far_behind = behind_the_team(marks) & (typical > 0)
    failing = enough & weak & ((typical - signal.value > CLEAR * error) | far_behind)
    # Whoever gold shows to be good is not blamed for differing from a wrong majority.
    failing &= ~(marks.on_gold.any() and _passes_gold(measure(marks.where(marks.on_gold))))
    contrary = failing & (signal.value < -CLEAR * signal.error) & (signal.value < -NEXT_TO_NOTHING)
    at_random = failing & ~contrary & (~signal.clear | (signal.value < NEXT_TO_NOTHING))

    favourite, monotonous = _monotony(annotations)
    same = monotonous & weak
    team_agrees = bool(sound.any() or not enough.any())
    return Guessing(at_random & ~same, contrary & ~same, same, favourite, team_agrees)


def _passes_gold(signal: _Signal) -> Bools:
    return signal.clear & (signal.value > TYPICAL_ON_GOLD)


def _informedness(marks: Marks) -> _Signal:
    """Matches beyond chance, as a share of the most there could be."""
    count = np.where(marks.total() > 0, marks.total(), np.nan)
    n_classes = int(max(marks.given.max(initial=0), marks.expected.max(initial=0))) + 1
    shape = (marks.n_annotators, n_classes)
    share = marks.weight / count[marks.annotator]
    given = sparse_counts(marks.annotator, marks.given.astype(int), shape, share)
    expected = sparse_counts(marks.annotator, marks.expected.astype(int), shape, share)
    chance = (given * expected).sum(axis=1)
    room = 1 - (expected * expected).sum(axis=1)
    room = np.where(room > 1e-9, room, np.nan)
    # The variance of the share of matches when the answers are shuffled.
    variance = chance + chance**2 - (given * expected * (given + expected)).sum(axis=1)
    error = np.sqrt(np.maximum(variance, 1e-12) / count) / room
    return _Signal((marks.mean(marks.right) - chance) / room, error, count * room / 2)


def _rank_correlation(marks: Marks) -> _Signal:
    """Spearman's correlation with the reference, which gives credit for near misses."""
    given, expected = (
        pd.Series(x).rank(pct=True).to_numpy() for x in (marks.given, marks.expected)
    )
    given = given - marks.mean(given)[marks.annotator]
    expected = expected - marks.mean(expected)[marks.annotator]
    room = marks.total(expected**2)
    scale = np.sqrt(np.maximum(marks.total(given**2), 1e-12) * np.where(room > 1e-12, room, np.nan))
    count = np.maximum(marks.total() - 1, 1)
    return _Signal(marks.total(given * expected) / scale, count**-0.5, count)


def _monotony(annotations: Annotations) -> tuple[Ints, Bools]:
    """Each annotator's most given label, and whether they give it far more often than others do."""
    annotator, item, label = annotations.annotator, annotations.item, annotations.label
    used = sparse_counts(annotator.codes, label.codes, (annotator.n_names, label.n_names))
    favourite, answers = np.ravel(used.argmax(axis=1)), used.sum(axis=1)
    strays = answers - used.max(axis=1).toarray().ravel()
    monotonous = np.zeros(annotator.n_names, bool)
    suspects = (answers >= MIN_ANSWERS) & (strays <= (1 - NEARLY_ALWAYS) * answers + 1e-9)
    rows = np.flatnonzero(suspects[annotator.codes])
    if not len(rows):
        return favourite, monotonous

    who, where, habit = annotator.codes[rows], item.codes[rows], favourite[annotator.codes[rows]]
    votes = count_labels(item, label).table
    shape, kept = (item.n_names, annotator.n_names), label.codes[rows] == habit
    own, own_kept = (
        sparse_counts(where, who, shape, 1.0 * x)[where, who] for x in (rows >= 0, kept)
    )
    others, others_kept = votes.sum(axis=1)[where] - own, votes[where, habit] - own_kept
    # On an item that nobody else saw, the rest of the team's overall mix has to do.
    alone = others == 0
    others[alone] = (annotations.n_answers - answers)[who[alone]]
    others_kept[alone] = (used.sum(axis=0)[favourite] - (answers - strays))[who[alone]]
    called_for = (others - others_kept) / np.maximum(others, 1)
    gold = annotations.gold_codes[where]
    called_for = np.where(gold != GAP, gold != habit, called_for)
    usual = np.bincount(who, called_for, annotator.n_names)
    unlikely = probability_at_most(strays, answers, usual / np.maximum(answers, 1)) < FALSE_ALARM
    return favourite, suspects & unlikely & (strays < SHARE_OF_USUAL_VARIETY * usual)
