"""One vote for each person on each item, within a round."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from labnoise.data.tables.cells import as_text
from labnoise.data.tables.dates import Times
from labnoise.errors import InputError
from labnoise.stats.arrays import Bools, Floats, Ints

REPEATED, REPLACED, CONFLICTING = "repeated", "replaced by a later answer", "conflicting repeats"


def one_name_each(answers: pd.DataFrame) -> pd.Series:
    """The annotators. One export may have a person's number and another their email address."""
    people = as_text(answers["annotator"])
    has_address = people.str.contains("@", regex=False)
    if not has_address.any() or not people.str.isdigit().any():
        return answers["annotator"]
    keys = _record_keys(answers)[answers["record"].notna()]
    numbered, addressed = keys[keys["annotator"].str.isdigit()], keys[has_address[keys.index]]
    both = numbered.merge(addressed, on=["item", "record", "made"], suffixes=("", " address"))
    return people.replace(dict(zip(both["annotator"], both["annotator address"], strict=True)))


def same_record_again(answers: pd.DataFrame) -> Bools:
    """The copies of an answer that two exports both hold. Its last version is the one to keep."""
    known = answers[answers["record"].notna()]
    keys = _record_keys(known)
    identity = keys.groupby(["item", "annotator", "record"], sort=False).ngroup()
    if (keys["made"].groupby(identity).nunique() > 1).any():
        raise InputError(
            "Different answers have the same id and annotator, as in exports from separate Label"
            " Studio installations. If each file is one person's work, say --annotator file; if"
            " their task ids differ, name a field of the task's data with --item."
        )
    edited = known.get("edited", pd.Series(pd.NaT, index=known.index))
    # Work that a later export shows as rejected was rejected, though it has not been edited.
    version = pd.DataFrame({"edited": edited, "withdrawn": known["status"].notna()})
    rank = version.groupby(list(version), dropna=False).ngroup()
    outdated = rank < rank.groupby(identity).transform("max")
    copy = pd.DataFrame(
        {"id": identity, "rank": rank, "label": as_text(known["label"])}
    ).duplicated()
    return (outdated | copy).reindex(answers.index, fill_value=False).to_numpy()


def repeats(
    parts: Sequence[Ints], label: Ints, time: Times | None, seconds: Floats | None
) -> dict[str, Ints]:
    """The rows to set aside, by reason. Row order decides nothing.

    Rows that agree in all `parts`, item first, are one person's answers to one item. The latest is
    the vote. If the latest is not known and their labels differ, none is.
    """
    group, n_per_item = _combined(parts)
    ordered = group.astype(np.int32 if group.max() < 2**31 else np.int64)
    ordered.sort()
    shared = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(shared):
        return {}
    rows = np.flatnonzero(np.isin(parts[0], shared // n_per_item, kind="table"))
    rows = rows[pd.Series(group[rows]).isin(shared)]
    table = pd.DataFrame({"group": group[rows], "label": label[rows]}, index=rows)
    table["time"] = np.nan if time is None else time[rows]
    table["seconds"] = np.nan if seconds is None else seconds[rows]
    latest = table.groupby("group")["time"].transform("max")
    earlier = table["time"] < latest
    last = table[~earlier].sort_values(["time", "seconds"], na_position="first")
    conflicting = last.groupby("group")["label"].transform("nunique") > 1
    agreed = last[~conflicting]
    found = {
        REPEATED: agreed.index[agreed["group"].duplicated(keep="last")],
        REPLACED: table.index[earlier],
        CONFLICTING: last.index[conflicting],
    }
    return {reason: index.to_numpy() for reason, index in found.items() if len(index)}


def _record_keys(answers: pd.DataFrame) -> pd.DataFrame:
    keys = answers[["item", "annotator", "record"]].apply(as_text).fillna("")
    return keys.assign(made=answers["time"].dt.floor("s") if "time" in answers else 0)


def _combined(parts: Sequence[Ints]) -> tuple[Ints, int]:
    """One number for each combination, and how many numbers each value of the first part has."""
    rest = parts[1]
    for part in parts[2:]:
        rest = rest * (int(part.max()) + 1) + part
        if rest.max() >= 2**31:
            rest = pd.factorize(rest)[0]
    size = int(rest.max()) + 1
    group = parts[0] * size
    group += rest
    return group, size
