"""A row per item, with all its answers in one cell."""

from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.layouts.long import UnclearLayout
from labnoise.data.annotations.layouts.wide import row_items
from labnoise.data.annotations.roles import NO_ANSWER, Roles
from labnoise.data.tables.cells import as_series
from labnoise.data.tables.origin import first_cell
from labnoise.data.tables.several import unpacked, values_in
from labnoise.errors import InputError
from labnoise.stats.arrays import Ints


def read(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    """A cell is a list of labels, beside a list of annotators or not; or a label by annotator."""
    if (name := roles.find(table, "label")) is None:
        raise UnclearLayout("Name the column that holds the lists of answers with --label.")
    cells = [unpacked(cell) for cell in table[name].tolist()]
    people: list[Any] | None = None
    if any(isinstance(cell, dict) for cell in cells):
        people = [list(cell) if isinstance(cell, dict) else [] for cell in cells]
        cells = [list(cell.values()) if isinstance(cell, dict) else cell for cell in cells]
    elif (column := roles.annotators(table)) is not None:
        people = [values_in(cell) for cell in column.tolist()]
    answers = [values_in(cell) for cell in cells]
    sizes = np.array([len(cell) for cell in answers])
    labels = as_series([label for cell in answers for label in cell])
    per_row = {"item": row_items(table, roles, [name]), **roles.optional(table)}
    per_row |= roles.about_items(table, [name, per_row["item"].name, roles.named.get("annotator")])
    notes.append(f"Read the lists of answers in {name!r}.")
    long = unnamed_votes(labels, sizes, per_row)
    if people is None:
        return long
    if (uneven := sizes != [len(cell) for cell in people]).any():
        raise InputError(
            f"{first_cell(table[name], uneven)}, which is not one label per annotator."
        )
    annotators = as_series([person for cell in people for person in cell or [None]])
    return long.drop(columns="anonymous").assign(annotator=annotators)


def unnamed_votes(labels: pd.Series, sizes: Ints, per_row: dict[str, pd.Series]) -> pd.DataFrame:
    """`sizes[i]` of the labels are row i's. Each is numbered in place of its annotator."""
    spans = np.maximum(sizes, 1)
    rows = np.repeat(np.arange(len(sizes)), spans)
    has_vote = sizes[rows] > 0
    return pd.DataFrame(
        {
            **{role: column.array[rows] for role, column in per_row.items()},
            "annotator": np.arange(len(rows)) - (np.cumsum(spans) - spans)[rows],
            "label": labels.set_axis(np.flatnonzero(has_vote)).reindex(range(len(rows))),
            "status": pd.Categorical.from_codes(-has_vote.astype(int), pd.Index([NO_ANSWER])),
            "anonymous": True,
        }
    )
