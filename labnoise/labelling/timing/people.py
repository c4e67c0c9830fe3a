"""Each person's time and accuracy beside their colleagues', and whose work to look at."""

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.labelling.annotators.accuracy import accuracy_table, marks_that_count
from labnoise.labelling.annotators.pace import CLEARLY_FAST, pace
from labnoise.labelling.timing.marks import TimedMarks
from labnoise.labelling.timing.observed import halves, slower_minus_quicker
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.clustered import Bounded, clustered_shares, shares_of
from labnoise.stats.counts import group_medians
from labnoise.stats.exact import chance_of_at_least

RUSHES = "rushes, and is less accurate"
TOO_FAST = "far too fast"
USES_UP = "uses up the allowed time, no more accurate"
SLOW = "slow, no more accurate"
CONCERNS = (RUSHES, TOO_FAST, USES_UP, SLOW)

MIN_ANSWERS = 20
MIN_TRUST = 0.75
NEARLY_ALL_THE_TIME = 0.8
CLEARLY_SLOW = 2
WORTHWHILE_LEAD = 0.05
FALSE_ALARM = 0.01


def people_table(annotations: Annotations, marks: TimedMarks) -> pd.DataFrame:
    """A row per annotator: those with a concern first, then from the quickest to the slowest."""
    person, n_people = annotations.annotator.codes, annotations.annotator.n_names
    item, speed = annotations.item.codes, pace(annotations)
    limits = (
        np.full(len(person), np.nan) if annotations.time_limit is None else annotations.time_limit
    )
    limit = pd.factorize(limits, use_na_sentinel=False)[0]
    allowed_share = marks.seconds / limits

    accuracy = accuracy_table(marks_that_count(marks.checked), annotations.label.n_names)
    lead, compared = _lead(annotations, marks, 2 * limit + marks.on_gold, speed.too_fast)
    slower = slower_minus_quicker(
        marks.right, halves(marks.seconds, person, n_people), item, person, n_people
    )
    timed = np.bincount(person, ~np.isnan(marks.seconds), n_people)
    enough = np.minimum(compared, timed) >= MIN_ANSWERS
    no_better = enough & (lead.low <= 0) & (lead.value < WORTHWHILE_LEAD)
    rank = np.select(
        [
            (speed.too_fast | (enough & (speed.ratio < CLEARLY_FAST))) & (lead.high < 0),
            speed.too_fast,
            no_better & _uses_up(allowed_share, limit, person, n_people),
            no_better & (speed.ratio >= CLEARLY_SLOW),
        ],
        range(len(CONCERNS)),
        len(CONCERNS),
    )
    table = pd.DataFrame(
        {
            "annotator": annotations.annotator.names,
            "answers": np.bincount(person, minlength=n_people),
            "median_seconds": group_medians(marks.seconds, person, n_people),
            "pace": speed.ratio,
            "share_of_limit": group_medians(allowed_share, person, n_people),
            **{name: accuracy[name].to_numpy() for name in ("accuracy", "low", "high")},
            "differing": pd.Series(marks.differing).groupby(person).mean().reindex(range(n_people)),
            **lead.columns("lead"),
            **slower.columns("slower_gain"),
            "concern": np.array([*CONCERNS, ""])[rank],
        }
    )
    return table.iloc[np.lexsort((speed.ratio, rank))].reset_index(drop=True)


def _lead(
    annotations: Annotations, marks: TimedMarks, setting: Ints, too_fast: Bools
) -> tuple[Bounded, Floats]:
    """Each person's accuracy less their colleagues' in like settings, and the answers behind it.

    Those who are far too fast set no standard, or everyone else would look good beside them.
    """
    item, n_people = annotations.item.codes, annotations.annotator.n_names
    # Two people who differ are marked alike, so a pair says nothing of who is better. Nor does a
    # reference that is little more than a toss-up between two other answers.
    telling = (marks.trust >= MIN_TRUST) & (marks.on_gold | (np.bincount(item)[item] > 2))
    person, setting, right = (
        annotations.annotator.codes[telling],
        setting[telling],
        marks.right[telling],
    )
    own = pd.factorize(setting * n_people + person)[0]
    standard = ~too_fast[person]
    their_hits, their_answers = (
        np.bincount(setting, weight)[setting] - np.bincount(own, weight)[own]
        for weight in (standard * right, standard)
    )
    known = their_answers > 0
    person, right, their_answers = person[known], right[known], their_answers[known]
    answers = np.bincount(person, minlength=n_people).astype(float)
    mine = clustered_shares(right, item[telling][known], person, n_people)
    expected = np.bincount(person, their_hits[known] / their_answers, n_people)
    # The variance of a weighted mean of the settings' shares, as a number of trials.
    weights = np.bincount(own)[own][known] / their_answers
    trials = answers**2 / np.maximum(np.bincount(person, weights, n_people), 1e-12)
    return mine.minus(shares_of(expected / np.maximum(answers, 1) * trials, trials)), answers


def _uses_up(allowed_share: Floats, limit: Ints, person: Ints, n_people: int) -> Bools:
    """Who mostly runs to the end of limits that leave the typical person time to spare."""
    n_limits = int(limit.max()) + 1
    cell, keys = pd.factorize(person.astype(np.int64) * n_limits + limit)
    usual = group_medians(allowed_share, cell, len(keys))
    roomy = group_medians(usual, keys % n_limits, n_limits) < NEARLY_ALL_THE_TIME
    counted = roomy[limit] & ~np.isnan(allowed_share)
    answers = np.bincount(person, counted, n_people)
    ran_out = np.bincount(person, counted & (allowed_share >= NEARLY_ALL_THE_TIME), n_people)
    return chance_of_at_least(ran_out, answers, 0.5) < FALSE_ALARM
