"""doccano's exports of a classification project."""

from pathlib import Path

import pandas as pd

from labnoise.data.annotations.exports.interface import Export
from labnoise.data.annotations.roles import NO_ANSWER, Roles, as_ids
from labnoise.data.tables.cells import as_series, trimmed
from labnoise.data.tables.columns import find_column
from labnoise.data.tables.nested import unnested
from labnoise.data.tables.origin import origin_of
from labnoise.errors import InputError

CONTENT = ("text", "filename", "data")
POOLED = "all"


def recognises(table: pd.DataFrame) -> bool:
    """Since 1.3, a file for each member. Before, one for all, with the users' numbers."""
    if "annotation_approver" in table:
        return "id" in table and ({"user", "label"} <= set(table) or "annotations" in table)
    if not {"id", "label"} <= set(table.columns) or find_column(table, *CONTENT) is None:
        return False
    is_zipped = Path(origin_of(table).path or "").parent.suffix == ".zip"
    is_members = "Comments" in table or (is_zipped and table.columns[1] in CONTENT)
    return is_members and Roles().find(table, "annotator") is None


def read(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    if "annotation_approver" in table:
        table = unnested(table, "annotations") if "annotations" in table else table
        if table.empty or "start_offset" in table:
            raise InputError("The export has no answers to a classification project.")
        annotators = roles.annotators(table, table["user"])
    elif "annotator" in roles.named:
        annotators = roles.annotators(table)
    elif Path(origin_of(table).path or "").stem == POOLED:
        raise InputError(
            "This project shares its annotations among all members, so the export does not say"
            " who gave which."
        )
    else:
        annotators = roles.whole_table(table)
    items = as_ids(table[roles.item_columns(table, "id")])
    labels = as_series([_label(cell) for cell in table[roles.find(table, "label")].tolist()])
    notes.append("Read a doccano export.")
    # Each member's file lists every example, whether or not they labelled it.
    status = trimmed(labels).isna().map({True: NO_ANSWER})
    long = {"item": items, "annotator": annotators, "label": labels, "status": status}
    return pd.DataFrame({**long, **roles.optional(table), **roles.about_items(table)})


def _label(cell: object) -> object:
    """As the CSV export has it."""
    if not isinstance(cell, list):
        return cell
    if any(isinstance(part, list | dict) for part in cell):
        raise InputError("The answers are spans. Only a classification project can be read.")
    return "#".join(map(str, cell)) or None


EXPORT = Export((), recognises, read)
