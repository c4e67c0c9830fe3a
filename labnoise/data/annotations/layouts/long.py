"""A row for each answer."""

import pandas as pd

from labnoise.data.annotations.roles import SKIPPED, Roles, as_ids
from labnoise.data.tables.cells import is_text, trimmed
from labnoise.data.tables.columns import find_column
from labnoise.errors import InputError, flags, unknown_name

GOLD_NAMES = ("gold", "truth")


class UnclearLayout(InputError):
    """The readings that would fit are still to be added, as they depend on all the tables."""


def read(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    label = roles.find(table, "label")
    long = with_owners(table, roles, taken=label)
    if label is None:
        raise _lacking("label", table)
    if "gold" not in long and (gold := find_column(table, *GOLD_NAMES)) not in (None, label):
        notes.append(f"Column {gold!r} was not used; {flags(gold_column=gold)} makes it the gold.")
    status = find_column(table, "status")
    # In a work list, such a column is part of the task.
    if status not in (None, label) and is_text(table[status]) and not roles.has_key:
        long["status"] = (
            trimmed(table[status]).str.lower().map({"skipped": SKIPPED, "skip": SKIPPED})
        )
    return long.assign(label=roles.filled(table[[label]])[label])


def with_owners(table: pd.DataFrame, roles: Roles, taken: object = None) -> pd.DataFrame:
    """Each row's item and annotator, and the optional columns."""
    annotators, items = roles.annotators(table), roles.item_columns(table)
    if annotators is None:
        raise _lacking("annotator", table)
    # An `id` that is new in every row may as well number the answers.
    own = find_column(table, "id")
    if not items and own is not None and (roles.is_by_source(table) or not table[own].is_unique):
        items = [own]
    if not items:
        raise _lacking("item", table)
    if annotators.name in items or (taken is not None and taken in (annotators.name, *items)):
        raise InputError("--item, --annotator and --label must name three different columns.")
    columns = {"item": as_ids(table[items]), "annotator": annotators, **roles.optional(table)}
    columns |= roles.about_items(table, [taken, annotators.name, *items])
    return pd.DataFrame(columns, copy=False)


def _lacking(role: str, table: pd.DataFrame) -> UnclearLayout:
    missing = unknown_name("column", role, table.columns)
    return UnclearLayout(f"{missing} Name the {role} column with --{role}.")
