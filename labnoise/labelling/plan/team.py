"""The annotators to plan for, and what their records say."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.roles import USUAL_NAMES
from labnoise.data.tables.cells import TEXT
from labnoise.data.tables.columns import find_column
from labnoise.data.tables.origin import origin_of
from labnoise.data.tables.shares import parse_share
from labnoise.errors import InputError
from labnoise.labelling.annotators.roster import is_active, team_table
from labnoise.labelling.plan.tables import as_text_table, needed_column, unique_ids
from labnoise.stats.arrays import Bools, Floats
from labnoise.stats.intervals import effective_trials

ENOUGH_TO_JUDGE = 10  # answers behind a record; with fewer, an annotator is still new
# Each record starts with so many misses at the team's usual rate. One more then moves someone's
# share of the work by an eighth at most.
PRIOR_MISSES = 8
TRIALS_UNSTATED = 100
MIN_WEIGHT, MAX_WEIGHT = 0.25, 2.0  # beside 1 for the typical member
WEIGHT_WITH_CONCERN = 0.2


@dataclass(frozen=True, eq=False)
class Team:
    """One entry per annotator, sorted by name. Work is shared in proportion to `weight`.

    Attributes:
        inactive: Others whom the table lists, and who get no work.
        file: The name of the file that it was read from.
    """

    names: pd.Index
    accuracy: Floats
    concern: list[str]
    is_new: Bools
    weight: Floats
    inactive: pd.Index
    file: str | None

    @property
    def size(self) -> int:
        return len(self.names)

    @property
    def doubted(self) -> Bools:
        """Those with a concern, or with twice the typical member's errors."""
        return self.weight <= 0.5


def as_team(given: Any) -> Team:
    """From a list of names, a table with `annotator`, or the result of `annotators`."""
    given = team_table(given)
    path = origin_of(given).path if isinstance(given, pd.DataFrame) else None
    table = as_text_table(given, "team")
    table = unique_ids(table, needed_column(table, "team", *USUAL_NAMES["annotator"]), "team")
    active = is_active(table)
    if not active.any():
        raise InputError(
            "Nobody on the team is active. Write yes in that column for those who are."
        )
    table, inactive = table[active], table.index[~active]
    accuracy, low, high = (_shares(table, name) for name in ("accuracy", "low", "high"))
    concern = _optional(table, "concern").fillna("").str.strip().tolist()
    concerned = np.array([bool(words) for words in concern])

    judged = pd.to_numeric(_optional(table, "judged"), errors="coerce")
    counted = judged.fillna(TRIALS_UNSTATED).to_numpy(float)
    trials = np.where(np.isnan(low + high), counted, effective_trials(low, high))
    is_new = (np.isnan(accuracy) | (trials < ENOUGH_TO_JUDGE - 0.5)) & ~concerned
    known = ~is_new & ~np.isnan(accuracy)
    weight = np.ones(len(table))
    if known.any():
        missed, trials = 1 - accuracy[known], np.minimum(trials[known], 1e6)
        # The half miss keeps a flawless team's errors from being zero.
        usual = max(float(np.median(missed)), 0.5 / float(np.median(trials)))
        error = (trials * missed + PRIOR_MISSES) / (trials + PRIOR_MISSES / usual)
        weight[known] = np.clip(np.median(error) / error, MIN_WEIGHT, MAX_WEIGHT)
    weight[concerned] = WEIGHT_WITH_CONCERN
    return Team(
        table.index, accuracy, concern, is_new, weight, inactive, Path(path).name if path else None
    )


def _optional(table: pd.DataFrame, name: str) -> pd.Series:
    found = find_column(table, name)
    return table[found] if found else pd.Series(None, table.index, dtype=TEXT)


def _shares(table: pd.DataFrame, name: str) -> Floats:
    cells = _optional(table, name).str.strip()
    return np.array(
        [
            np.nan
            if pd.isna(cell) or cell.casefold() in ("", "na", "nan", "n/a", "-")
            else parse_share(cell, f"{name} of {annotator} in the team")
            for annotator, cell in cells.items()
        ]
    )
