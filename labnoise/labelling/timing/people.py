"""Each person's time and accuracy beside their colleagues', and whose work to look at."""

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.labelling.annotators.accuracy import accuracy_table, marks_that_count
from labnoise.labelling.annotators.colleagues import (
    SIGNIFICANT,
    colleagues_counts,
    shortfall_p_values,
)
from labnoise.labelling.annotators.pace import CLEARLY_FAST, pace
from labnoise.labelling.timing.marks import TimedMarks
from labnoise.labelling.timing.observed import halves, slower_minus_quicker
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.counts import group_medians
from labnoise.stats.exact import chance_of_at_least
from labnoise.stats.intervals import (
    clustered_shares,
    difference,
    figures_of,
    interval_columns,
    proportions,
)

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
    setting = 2 * limit + marks.on_gold
    lead, compared, worse = _compare_with_colleagues(annotations, marks, setting, speed.too_fast)
    lead_value, lead_low, _ = lead
    slower = slower_minus_quicker(
        marks.right, halves(marks.seconds, person, n_people), item, person, n_people
    )
    timed = np.bincount(person, ~np.isnan(marks.seconds), n_people)
    enough = np.minimum(compared, timed) >= MIN_ANSWERS
    no_better = enough & (lead_low <= 0) & (lead_value < WORTHWHILE_LEAD)
    rank = np.select(
        [
            (speed.too_fast | (enough & (speed.ratio < CLEARLY_FAST))) & worse,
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
            **interval_columns("lead", lead),
            **interval_columns("slower_gain", figures_of(slower)),
            "concern": np.array([*CONCERNS, ""])[rank],
        }
    )
    return table.iloc[np.lexsort((speed.ratio, rank))].reset_index(drop=True)


def _compare_with_colleagues(
    annotations: Annotations, marks: TimedMarks, setting: Ints, too_fast: Bools
) -> tuple[Floats, Floats, Bools]:
    """Per person: their lead in accuracy, the answers behind it, and whether they are worse.

    The lead is over colleagues in the same `setting`, as value, low and high. Colleagues who are
    far too fast are left out, or everyone else would look good beside them.
    """
    item, person = annotations.item.codes, annotations.annotator.codes
    n_people = annotations.annotator.n_names
    # Two people who differ are both marked wrong, so a pair cannot show who is better. Nor can a
    # reference label that is itself in doubt.
    telling = (marks.trust >= MIN_TRUST) & (marks.on_gold | (np.bincount(item)[item] > 2))
    right = np.nan_to_num(marks.right)
    hits, others = colleagues_counts(right, person, setting, telling & ~too_fast[person])
    rows = np.flatnonzero(telling & (others > 0))
    person, right, hits, others = person[rows], right[rows], hits[rows], others[rows]
    answers = np.bincount(person, minlength=n_people).astype(float)
    expected = np.bincount(person, hits / others, n_people) / np.maximum(answers, 1)
    # `expected` is a weighted mean over settings. It is as precise as one share of `trials` trials.
    own = pd.factorize(setting[rows] * n_people + person)[0]
    variance = np.bincount(person, np.bincount(own)[own] / others, n_people)
    trials = answers**2 / np.maximum(variance, 1e-12)
    mine = clustered_shares(right, item[rows], person, n_people)
    lead = figures_of(map(difference, mine, proportions(expected * trials, trials)))
    # The colleagues' accuracy is itself uncertain, which makes each answer count for less.
    worth = trials / np.maximum(answers + trials, 1)
    p_values = shortfall_p_values(
        worth * np.bincount(person, right, n_people), worth * answers, expected
    )
    return lead, answers, p_values < SIGNIFICANT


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
