"""Who still owes answers, and who is on the team."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from labnoise.data.annotations.keys import Keys, assigned_in
from labnoise.data.annotations.roles import DRAFTS, NO_ANSWER, PREDICTIONS
from labnoise.data.tables.cells import TEXT, as_text, trimmed
from labnoise.data.tables.coded import GAP
from labnoise.stats.arrays import Bools, Ints

UNKNOWN = "(unknown)"
NOTHING_OWED = pd.DataFrame(
    {name: pd.Series(dtype=TEXT) for name in ("batch", "annotator", "item")}
).assign(row=np.zeros(0, np.intp))


@dataclass(frozen=True, eq=False)
class Progress:
    """
    Attributes:
        owed: A row for each answer that is still out: its `batch`, `annotator` and `item`, and its
            `row` of the keys. The annotator is `UNKNOWN` where nothing says who has the item.
        returned: `row` and `annotator` for each answer to a planned item, usable or not.
        roster: Everyone whom a plan gave work, and whether the latest one still had them.
        is_whole: False if the user chose some of the rows, so that the others are not missing.
    """

    owed: pd.DataFrame = field(default_factory=lambda: NOTHING_OWED)
    returned: pd.DataFrame | None = None
    roster: Mapping[str, bool] = field(default_factory=dict)
    is_whole: bool = True

    @property
    def owed_by_person(self) -> pd.DataFrame:
        """`batch`, `annotator` and `answers`, with the most first within each batch."""
        counts = self.owed.groupby(["batch", "annotator"], sort=False, dropna=False).size()
        table = counts.rename("answers").reset_index()
        order = np.lexsort((table["annotator"], -table["answers"], pd.factorize(table["batch"])[0]))
        return table.iloc[order].reset_index(drop=True)


def progress_of(answers: pd.DataFrame, keys: Keys | None, *, is_whole: bool) -> Progress:
    if keys is None:
        return Progress(_unfilled_lists(answers))
    is_listed = (answers["key_row"] != GAP) & answers["annotator"].notna()
    pairs = pd.DataFrame({"row": answers["key_row"], "annotator": trimmed(answers["annotator"])})
    returned = pairs[is_listed & _is_returned(answers)].drop_duplicates()
    assigned, n_planned = _assignments(keys, pairs[is_listed])
    owed = _still_out(assigned, returned, n_planned)
    if not is_whole:
        owed = owed[owed["row"].isin(pairs["row"])]
    rows = owed["row"].to_numpy()
    owed = owed.assign(
        batch=keys.batch.array[rows], item=as_text(keys.table["original"]).array[rows]
    )
    owed = owed.iloc[np.lexsort((rows, keys.place[rows]))].reset_index(drop=True)
    return Progress(owed[NOTHING_OWED.columns], returned, _roster(keys, assigned, owed), is_whole)


def _is_returned(answers: pd.DataFrame) -> Bools:
    """A skip, or a label that is no class, has been returned too."""
    label = answers["label"]
    filled = (label if label.dtype.kind in "iufb" else trimmed(label)).notna()
    if "status" in answers:
        filled |= answers["status"].notna() & ~answers["status"].isin(
            [NO_ANSWER, DRAFTS, PREDICTIONS]
        )
    return filled.to_numpy()


def _assignments(keys: Keys, listed: pd.DataFrame) -> tuple[pd.DataFrame, Ints]:
    """Who was given each row of the keys, as far as is known; and how many people were."""
    assigned, n_rows = assigned_in(keys.table), len(keys.table)
    n_planned = np.bincount(assigned["row"], minlength=n_rows)
    silent = (keys.table["annotators"].isna() & keys.table["handover"].isna()).to_numpy()
    if not silent.any():
        return assigned, n_planned
    # A key of format 1 names nobody. The lists do, and all of a batch's items went to as many.
    found = listed[silent[listed["row"]]].drop_duplicates()
    sizes = pd.Series(np.bincount(found["row"], minlength=n_rows))
    usual = sizes[silent].groupby(keys.batch).quantile(0.9, interpolation="higher").clip(lower=1)
    n_planned[silent] = keys.batch[silent].map(usual)
    return pd.concat([assigned, found], ignore_index=True), n_planned


def _still_out(assigned: pd.DataFrame, returned: pd.DataFrame, n_planned: Ints) -> pd.DataFrame:
    """An item is done once it has as many answers as were planned, whoever gave them."""
    short = np.maximum(n_planned - np.bincount(returned["row"], minlength=len(n_planned)), 0)
    assigned, returned = (pairs[short[pairs["row"]] > 0] for pairs in (assigned, returned))
    silent = assigned.merge(returned, how="left", indicator=True).query("_merge == 'left_only'")
    # If others stepped in for some of them, there is no telling for whom.
    named = silent[(np.bincount(silent["row"], minlength=len(short)) <= short)[silent["row"]]]
    rest = np.repeat(np.arange(len(short)), short - np.bincount(named["row"], minlength=len(short)))
    unnamed = pd.DataFrame({"row": rest, "annotator": pd.array([UNKNOWN] * len(rest), TEXT)})
    return pd.concat([named[["row", "annotator"]], unnamed], ignore_index=True)


def _roster(keys: Keys, assigned: pd.DataFrame, owed: pd.DataFrame) -> dict[str, bool]:
    teams = [header.team for _, header in keys.headers if header.team]
    everyone = {*assigned["annotator"].unique(), *(name for team in teams for name in team)}
    latest = keys.place == keys.place.max()
    if teams:
        current = set(teams[-1])
    elif (owed["annotator"][latest[owed["row"]]] == UNKNOWN).any():
        current = everyone  # a list is missing, and may be anyone's
    else:
        current = set(assigned["annotator"][latest[assigned["row"]]])
    return {name: name in current for name in sorted(everyone - {UNKNOWN})}


def _unfilled_lists(answers: pd.DataFrame) -> pd.DataFrame:
    """Without a key, a few empty cells are skips; but a list that is mostly empty is still out."""
    if "wide" in answers or not answers["label"].hasnans:
        return NOTHING_OWED
    blank = ~_is_returned(answers) & answers["annotator"].notna().to_numpy()
    for role in answers.columns.intersection(["status", "seconds", "time", "time_limit"]):
        blank &= answers[role].isna().to_numpy()
    if not blank.any():
        return NOTHING_OWED
    rows = answers.reindex(columns=NOTHING_OWED.columns[:3]).apply(trimmed).assign(blank=blank)
    rows = rows.sort_values("blank", kind="stable").drop_duplicates(["batch", "annotator", "item"])
    share = rows.groupby(["batch", "annotator"], dropna=False)["blank"].transform("mean")
    owed = rows[rows["blank"] & (share >= 0.5)].sort_index()
    return owed.drop(columns="blank").assign(row=GAP).reset_index(drop=True)
