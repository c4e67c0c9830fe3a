"""Gold, keys and tasks as tables, from whatever form they were given in."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.keys import Keys, is_key, read_keys
from labnoise.data.annotations.roles import GROUND_TRUTH, USUAL_NAMES, Roles, as_ids
from labnoise.data.tables.cells import as_series
from labnoise.data.tables.columns import as_list, check_distinct_names, column_named, find_column
from labnoise.data.tables.decoding import refuse_damaged
from labnoise.data.tables.formats.header import Headers
from labnoise.data.tables.frames import as_pandas
from labnoise.data.tables.labels import among
from labnoise.data.tables.origin import naming, set_origin
from labnoise.errors import InputError

GOLD_NAMES = {"item": (*USUAL_NAMES["item"], "id"), "label": ("label", "gold", "truth")}
GOLD_HEADERS: Headers = list(product(*GOLD_NAMES.values()))
# Where gold tables disagree, the highest rank wins. A key's rank is its batch's place, from 0.
OWN_GOLD, GOLD_COLUMN, MARKED_IN_A_TOOL = np.inf, -1.0, -2.0


def gold_and_keys(gold: Any, key: Any, roles: Roles) -> tuple[list[pd.DataFrame], Keys | None]:
    """Tables of `item`, `label` and `rank`; and all keys as one. A key may be given as gold."""
    given = as_item_tables(gold)
    keys = [*as_item_tables(key), *filter(is_key, given)]
    trusted = [_gold_columns(table, roles) for table in given if not is_key(table)]
    return trusted, read_keys(keys) if keys else None


def gold_in(answers: pd.DataFrame, notes: list[str]) -> list[pd.DataFrame]:
    """The gold that came with the answers."""
    found, about = [], answers.filter(["item", "instructions"])
    if "status" in answers and (marked := answers["status"] == GROUND_TRUTH).any():
        found.append(about.assign(label=answers["label"], rank=MARKED_IN_A_TOOL)[marked])
        notes.append("Answers marked as ground truth are the gold labels of their items.")
    if "gold" in answers and (known := answers["gold"].notna()).any():
        found.append(about.assign(label=answers["gold"], rank=GOLD_COLUMN)[known])
    return found


def without_missing(tables: Sequence[pd.DataFrame], missing: Any) -> list[pd.DataFrame]:
    if missing is None:
        return list(tables)
    return [table[~among(table["label"], as_list(missing))] for table in tables]


def task_columns(table: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    """`item`, and what the table says about each."""
    with naming(table):
        item = _column(table, "item", roles, "tasks")
        return pd.DataFrame({"item": item, **roles.about_items(table, taken=[item.name])})


def as_item_tables(given: Any) -> list[pd.DataFrame]:
    given = list(map(as_pandas, given)) if isinstance(given, list | tuple) else as_pandas(given)
    if given is None or isinstance(given, pd.DataFrame):
        return [] if given is None else [given]
    if isinstance(given, list | tuple) and all(isinstance(part, pd.DataFrame) for part in given):
        return list(given)
    if isinstance(given, Mapping | pd.Series):
        items, labels = list(given.keys()), [label for _, label in given.items()]
        return [pd.DataFrame({"item": as_series(items), "label": as_series(labels)})]
    if isinstance(given, list | tuple | np.ndarray):  # one label for each row of a matrix
        return [as_series(given).rename_axis("item").rename("label").reset_index()]
    raise InputError(
        f"Expected gold, tasks or a key as a table or a mapping, not {type(given).__name__}."
        " To read a file, use labnoise.read_table."
    )


def _gold_columns(table: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    with naming(table):
        check_distinct_names(table.columns)
        columns = {role: _column(table, role, roles, "gold") for role in GOLD_NAMES}
        version = find_column(table, roles.named.get("instructions"), "instructions")
        if version is not None:
            columns["instructions"] = table[version]
        taken = [column.name for column in columns.values()]
        columns |= Roles().about_items(table, taken=taken)
    gold = pd.DataFrame(columns).assign(rank=OWN_GOLD)
    set_origin(gold, table)
    return gold


def _column(table: pd.DataFrame, role: str, roles: Roles, what: str) -> pd.Series:
    named = roles.named.get(role)
    parts = [find_column(table, part) for part in as_list(named or [])]
    if role == "item" and len(parts) > 1 and None not in parts:
        return as_ids(table[parts])
    # In a table of answers, the labels are the annotators'.
    has_answers = find_column(table, *USUAL_NAMES["annotator"]) is not None
    first = ["gold", "truth"] if role == "label" and has_answers else []
    own = [named] if isinstance(named, str) else parts
    found = find_column(table, *first, *own, *GOLD_NAMES[role])
    column = table[column_named(table, role, what) if found is None else found]
    refuse_damaged(column)
    return column
