"""Hand the work that has not come back to other people, or stop waiting for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.arguments import as_annotations
from labnoise.data.annotations.keys import KEY_COLUMNS, KeyHeader, Keys, assigned_in, joined_names
from labnoise.data.annotations.progress import Progress
from labnoise.data.tables.cells import TEXT, as_text
from labnoise.data.tables.columns import as_list
from labnoise.errors import MAX_NAMES_LISTED, InputError, flags, listed
from labnoise.labelling.plan.files import Destination, PlanFiles, kept_ledger, save_plan
from labnoise.labelling.plan.ledger import Handover, Ledger
from labnoise.labelling.plan.team import Team, as_team
from labnoise.labelling.plan.work_lists import digest, secret_rng
from labnoise.labelling.plan.workload import assign_fresh
from labnoise.labelling.reassign.new_lists import new_lists
from labnoise.result import Result

OLD_RULES = "they were planned under earlier instructions"
NOBODY_NEW = "everyone else on the team has had them"


@dataclass(frozen=True, eq=False)
class Reassignment(Result):
    """
    Attributes:
        frame: A row for each `batch`, person who `owed`, and `annotator` who takes over, with the
            number of `answers`. The annotator is empty for work that was dropped.
        lists, key, ledger, files: As in a plan. The key goes with those of the batches.
        stuck: How many answers could not be handed over, by reason. They are still owed.
    """

    page = "reassign"

    name: str
    frame: pd.DataFrame
    lists: Mapping[str, pd.DataFrame]
    key: pd.DataFrame
    ledger: Ledger
    stuck: Mapping[str, int]
    files: PlanFiles | None


def reassign(
    answers: Any,
    *,
    owed_by: str | Sequence[str] | None = None,
    batch: str | Sequence[str] | None = None,
    team: Any = None,
    drop: bool = False,
    out_dir: str | Path | None = None,
    private: str | Path | None = None,
    ledger: Ledger | None = None,
    lists: Mapping[str, pd.DataFrame] | Sequence[pd.DataFrame] = (),
    format: str = "csv",
    **reading: Any,
) -> Reassignment:
    """Give unreturned items to people who have not had them. They stay part of their batch.

    Args:
        answers: Everything that has come back. `key` must have every key so far.
        owed_by: Whose work: names, or patterns such as `*`.
        batch: Only that of these batches.
        drop: In place of a `team`: stop waiting, so that the batch is finished as it is.
        out_dir, private, ledger: As in `plan`. The items are copied from the lists in `out_dir`.
        lists: The plan's `.lists`, or a list of such frames, if there is no `out_dir`.
        reading: Any keyword of `as_annotations`.
    """
    annotations = as_annotations(answers, **reading)
    lists = list(lists.values()) if isinstance(lists, Mapping) else lists
    if (keys := annotations.keys) is None:
        raise InputError("Give the plan's keys with --key. They say who was given what.")
    if drop == (team is not None):
        raise InputError("Give either --team, to hand the work over, or --drop, to do without it.")
    owed = _chosen(annotations.progress.owed, owed_by, batch)
    stuck: dict[str, int] = {}
    members = None if drop else as_team(team)
    if members is None:
        moved = owed.assign(to=None)
    else:
        moved, stuck = _hand_over(owed, annotations, keys, members)
    with kept_ledger(ledger, private, out_dir) as past:
        number = max((header.handover for _, header in keys.headers), default=0) + 1
        if number <= len(past.handovers):
            raise InputError(
                f"The key of handover-{len(past.handovers)} is missing, or was written just now."
                " Pass the whole folder of keys with --key."
            )
        name = f"handover-{number}"
        header = KeyHeader(len(past.batches), number)
        if members is not None:
            header = replace(header, team=members.names.tolist(), team_file=members.file)
        key = _new_key(keys, annotations.progress, moved, header)
        work, classes = new_lists(moved.dropna(subset="to"), keys, lists, out_dir)
        past = replace(past, handovers=(*past.handovers, _entry(past, keys, moved)))
        files = None
        if out_dir is not None and private is not None:
            to = Destination(Path(out_dir), Path(private), format, replace=False)
            files = save_plan(name, work, key, past, to, classes)
    counts = moved.groupby(["batch", "annotator", "to"], dropna=False, sort=False).size()
    frame = counts.reset_index().set_axis(["batch", "owed", "annotator", "answers"], axis=1)
    return Reassignment(name, frame, work, key, past, stuck, files)


def _chosen(owed: pd.DataFrame, people: Any, batches: Any) -> pd.DataFrame:
    if owed.empty:
        raise InputError("Nobody owes any answers, so there is nothing to hand over.")
    if batches is not None:
        owed = owed[_matching(owed["batch"], batches, "in")]
    if people is None:
        counts = owed["annotator"].value_counts().head(MAX_NAMES_LISTED)
        choices = {flags(owed_by=name): f"{count:,} answers" for name, count in counts.items()}
        raise InputError("Say whose work.", choices | {flags(owed_by="*"): "everyone's"})
    return owed[_matching(owed["annotator"], people, "by")]


def _matching(names: pd.Series, patterns: Any, what: str) -> pd.Series:
    known, chosen = names.unique().tolist(), []
    for pattern in (
        [patterns] if isinstance(patterns, str) and patterns in known else as_list(patterns)
    ):
        found = [name for name in known if name == pattern or fnmatchcase(name, str(pattern))]
        if not found:
            raise InputError(
                f"Nothing is owed {what} {str(pattern)!r}; only {what} {listed(known)}."
            )
        chosen += found
    return names.isin(chosen)


def _hand_over(
    owed: pd.DataFrame, annotations: Annotations, keys: Keys, team: Team
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The answers that can move, each with whom it goes `to`; and the others, by reason."""
    is_current = keys.is_current[owed["row"]]
    stuck, owed = {OLD_RULES: int((~is_current).sum())}, owed[is_current]
    item, ids = pd.factorize(owed["item"])
    had = _who_has_had(keys, annotations.progress)
    had = had.assign(task=ids.get_indexer(pd.Index(had["item"])))
    room = np.where(team.names.isin(owed["annotator"]), 0, len(owed))
    rng = secret_rng(digest(as_text(keys.table["item"]).iloc[owed["row"]].tolist()))
    assigned = assign_fresh(np.bincount(item, minlength=len(ids)), had, team, room, rng)
    to = assigned[item, pd.Series(item).groupby(item).cumcount()]
    stuck[NOBODY_NEW] = int((to < 0).sum())
    stuck = {reason: count for reason, count in stuck.items() if count}
    if not (to >= 0).any():
        raise InputError(
            f"None of these items can be handed over: {', or '.join(stuck)}. Add someone to the"
            " team, or give --drop in place of --team to do without those answers."
        )
    return owed[to >= 0].assign(to=team.names[to[to >= 0]]), stuck


def _who_has_had(keys: Keys, progress: Progress) -> pd.DataFrame:
    """`item` and `annotator`, under today's instructions."""
    known = pd.concat(
        [assigned_in(keys.table), progress.returned, progress.owed[["row", "annotator"]]]
    )
    known = known[keys.is_current[known["row"]]]
    parts = ((known, keys.table), (assigned_in(keys.superseded), keys.superseded))
    return pd.concat(
        pairs.assign(item=as_text(table["original"]).array[pairs["row"].to_numpy()])
        for pairs, table in parts
    )


def _new_key(
    keys: Keys, progress: Progress, moved: pd.DataFrame, header: KeyHeader
) -> pd.DataFrame:
    """The rows that changed, each with everyone whose answer now counts towards it."""
    staying = progress.owed.drop(index=moved.index)
    coming = moved.assign(annotator=moved["to"]).dropna(subset="to")
    people = pd.concat(
        pairs[["row", "annotator"]].astype({"annotator": TEXT})
        for pairs in (progress.returned, staying, coming)
        if pairs is not None
    )
    rows = np.unique(moved["row"])
    names = people[people["row"].isin(rows)].groupby("row")["annotator"].agg(joined_names)
    key = keys.table.iloc[rows].filter([*KEY_COLUMNS, "position", "instructions"])
    key = key.assign(annotators=names.reindex(rows).astype(TEXT), handover=header.handover)
    return key.reset_index(drop=True).assign(plan=header.as_column(len(rows)))


def _entry(past: Ledger, keys: Keys, moved: pd.DataFrame) -> Handover:
    given = moved.dropna(subset="to").groupby("item")["to"].agg(tuple)
    versions = keys.in_planned_order("instructions")
    return Handover(
        after=len(past.batches),
        batches=tuple(moved["batch"].unique()),
        given={str(item): names for item, names in given.items()},
        instructions=versions[-1] if versions else None,
    )
