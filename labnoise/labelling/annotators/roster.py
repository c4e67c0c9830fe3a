"""The table of annotators as the next plan's team: nobody is lost, and no leaver comes back."""

from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.roles import USUAL_NAMES
from labnoise.data.tables.cells import as_text, trimmed
from labnoise.data.tables.coded import GAP, Coded
from labnoise.data.tables.columns import column_named, find_column, folded_name
from labnoise.data.tables.frames import as_pandas
from labnoise.data.tables.labels import match_labels
from labnoise.data.tables.origin import naming
from labnoise.errors import InputError

ACTIVE = "active"
YES, NO = ("true", "yes", "y", "1", "x"), ("false", "no", "n", "0", "left")
NO_RECORD = {"concern": "", "evidence": "", "against": "", "confusions": ""} | {
    "answers": 0,
    "share": 0.0,
    "judged": 0,
}


def team_table(given: Any) -> Any:
    """From a list of names, a table with `annotator`, or the result of `annotators`."""
    given = as_pandas(given)
    given = getattr(given, "frame", given) if not isinstance(given, pd.DataFrame) else given
    if isinstance(given, list | tuple | pd.Series | pd.Index | np.ndarray):
        return pd.DataFrame({"annotator": list(given)})
    return given


def is_active(team: pd.DataFrame) -> pd.Series:
    """An empty cell means yes, as in the row of a newcomer."""
    if (name := find_column(team, ACTIVE)) is None:
        return pd.Series(True, team.index)
    words = trimmed(team[name]).str.lower().str.removesuffix(".0").fillna("yes")
    if len(odd := team[name][~words.isin([*YES, *NO])]):
        raise InputError(f"The team's column {name!r} holds {odd.iloc[0]!r}. Write yes or no.")
    return words.isin(YES)


def with_roster(frame: pd.DataFrame, annotations: Annotations, team: Any) -> pd.DataFrame:
    """The records of the user's `team`; without one, of everyone whom the keys or answers name."""
    owed, roster = annotations.progress.owed["annotator"], annotations.progress.roster
    if team is None and not roster:
        return frame
    if team is None:
        members = pd.DataFrame({"annotator": list(roster), ACTIVE: list(roster.values())})
    else:
        members = _members(pd.DataFrame(team_table(team)), frame)
    people = Coded(np.zeros(0, np.intp), pd.Index(frame["annotator"]))
    rows = match_labels(members["annotator"], people)
    # Whoever answered without being planned for, as a lead may, has not joined the team.
    others = np.setdiff1d(frame.index, rows) if team is None else rows[:0]
    members = members.assign(row=np.where(rows == GAP, len(frame), rows))
    guests = pd.DataFrame({"annotator": as_text(frame["annotator"])[others], "row": others})
    members = pd.concat([members, guests.assign(**{ACTIVE: False})] if len(others) else [members])
    members = members.sort_values("row", kind="stable", ignore_index=True)
    records = frame.reindex(members.pop("row")).reset_index(drop=True)
    records = records.fillna(NO_RECORD).astype({"answers": int, "judged": int})
    records["annotator"] = members.pop("annotator")
    records["owed"] = records["annotator"].map(owed.value_counts()).fillna(0).astype(int)
    return pd.concat([records, members], axis=1)


def _members(team: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """The names, and the user's own columns."""
    with naming(team):
        name = find_column(team, *USUAL_NAMES["annotator"]) or column_named(
            team, "annotator", "team"
        )
        ours = {folded_name(column) for column in (*frame.columns, name, "owed", ACTIVE)}
        own = team[[column for column in team.columns if folded_name(column) not in ours]]
        members = pd.DataFrame({"annotator": trimmed(team[name]), ACTIVE: is_active(team)})
    return members.join(own).dropna(subset="annotator").drop_duplicates("annotator")
