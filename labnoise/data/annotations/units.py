"""Units, and repeated answers within them.

A *unit* is one item in one context: a batch, a version of the instructions and a time limit.
An annotator has one answer per unit.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from labnoise.data.tables.coded import Coded
from labnoise.data.tables.dates import Times
from labnoise.stats.arrays import Floats, Ints

REPEATED, REPLACED, CONFLICTING = "repeated", "replaced by a later answer", "conflicting repeats"


def split_into_units(*parts: Coded) -> tuple[Ints, list[Coded]]:
    """Each answer's unit, and each part's value by unit. Units are sorted by the parts in turn."""
    unit, keys = pd.factorize(_unit_keys(parts), sort=True)
    any_answer = np.zeros(len(keys), np.intp)
    any_answer[unit] = np.arange(len(unit))
    return unit, [part.take(any_answer) for part in parts]


def answered_again(unit: Ints, annotator: Coded) -> Ints:
    """The units in which some annotator has several answers. A unit may be listed twice."""
    keys = unit.astype(np.int64) * annotator.n_names + annotator.codes
    keys = keys.astype(np.int32) if keys.max() < 2**31 else keys  # sorts twice as fast
    keys.sort()
    return keys[1:][keys[1:] == keys[:-1]] // annotator.n_names


def find_repeats(
    parts: Sequence[Coded],
    annotator: Coded,
    label: Ints,
    time: Times | None,
    seconds: Floats | None,
) -> dict[str, Ints]:
    """The rows to set aside, by reason. Rows that agree in all `parts` are in one unit.

    An annotator's latest answer in a unit is kept. If the labels differ and the latest is not
    known, none is: row order decides nothing.
    """
    unit = _unit_keys(parts)
    if not len(again := answered_again(unit, annotator)):
        return {}
    rows = np.flatnonzero(pd.Index(unit).isin(again))
    group = unit[rows].astype(np.int64) * annotator.n_names + annotator.codes[rows]
    table = pd.DataFrame({"group": group, "label": label[rows]}, index=rows)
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


def _unit_keys(parts: Sequence[Coded]) -> Ints:
    """A number for each combination of codes, which sorts as the parts do. Gaps come first."""
    keys = parts[0].codes
    for part in parts[1:]:
        keys = keys.astype(np.int64) * (part.n_names + 1) + part.codes + 1
        if keys.max() >= 2**31:  # renumber, so that the next product cannot overflow
            keys = pd.factorize(keys, sort=True)[0]
    return keys
