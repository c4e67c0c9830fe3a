"""Turn a table in any layout into a long one."""

from dataclasses import replace
from itertools import product

import pandas as pd

from labnoise.data.annotations.column_names import PERSON_ID, is_named
from labnoise.data.annotations.content import likely_content
from labnoise.data.annotations.exports.exports import EXPORTS, export_of
from labnoise.data.annotations.layouts import by_class, lists, long, wide
from labnoise.data.annotations.roles import REQUIRED, USUAL_NAMES, Roles
from labnoise.data.tables.columns import check_distinct_names, find_column
from labnoise.data.tables.formats.header import Headers
from labnoise.data.tables.nested import record_keys, unnested
from labnoise.data.tables.origin import renumbered, set_origin
from labnoise.errors import InputError, unknown_name

LAYOUTS = {
    "long": long.read,
    "wide": wide.read,
    "transposed": wide.read_transposed,
    "counts": by_class.read_counts,
    "one-hot": by_class.read_one_hot,
    "lists": lists.read,
    "crosstab": by_class.read_crosstab,
}


def long_table(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    """The answers under the column names in `roles.py`. Appends to `notes`."""
    check_distinct_names(table.columns)
    if roles.layout not in (None, *LAYOUTS):
        raise unknown_name("--layout", roles.layout, LAYOUTS)
    people = roles.named.get("annotator")
    if roles.columns is None and "," in str(people) and find_column(table, people) is None:
        named = {role: name for role, name in roles.named.items() if role != "annotator"}
        roles = replace(roles, named=named, columns=people)  # a column for each annotator
    if export := export_of(table, roles):
        answers = export.read(renumbered(table), roles, notes)
    else:
        table = flattened(table, roles)
        layout = roles.layout or _likely_layout(table, roles)
        given = renumbered(table) if layout in ("long", "one-hot") else table
        answers = LAYOUTS[layout](given, roles, notes)
    # Where the rows are still the file's, its line numbers serve for messages.
    set_origin(answers, renumbered(table), **({"lines": None} if "wide" in answers else {}))
    return answers


def flattened(table: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    """With ids that are in the index, and answers that are lists of objects, as columns."""
    index = pd.DataFrame(columns=table.index.names)
    names = [(roles.named.get(role), *USUAL_NAMES[role]) for role in ("item", "annotator")]
    if any(
        find_column(index, *filter(None, map(str, x))) and find_column(table, *x) is None
        for x in names
    ):
        table = table.reset_index()
    may_be_long = roles.layout in (None, "long") and roles.columns is None
    if may_be_long and find_column(table, *USUAL_NAMES["annotator"]) is None:
        asked = roles.named.get("annotator")
        for name, column in table.items():
            if any(key == asked or is_named(key, PERSON_ID) for key in record_keys(column)):
                return unnested(table, name)
    return table


def answer_headers(**named: str | None) -> Headers:
    """The sets of column names that mark the header of a table of answers."""
    names = [[name] if (name := named.get(role)) else USUAL_NAMES[role] for role in REQUIRED]
    return [*product(*names), *(export.header for export in EXPORTS)]


def used_columns(names: list[str], roles: Roles) -> list[str]:
    """Of a table that is plainly long, those with a role and the text; of any other, all."""
    table = pd.DataFrame(columns=names)
    if (
        roles.layout
        or roles.columns
        or roles.where
        or roles.show
        or len(set(names)) < len(names)
        or export_of(table, roles)
    ):
        return names
    try:
        used = [roles.find(table, "annotator"), roles.find(table, "label")]
        used += roles.item_columns(table) or [None]
        optional = [column.name for column in roles.optional(table).values()]
    except InputError:
        return names  # whose message lists them all
    # The first column is where a row of totals says that it is one.
    others = (
        [*optional, find_column(table, *long.GOLD_NAMES), find_column(table, "status"), names[0]]
        if None not in used
        else list(names)
    )
    others += likely_content(name for name in names if name not in [*used, *optional])
    return [name for name in names if name in used or name in others]


def _likely_layout(table: pd.DataFrame, roles: Roles) -> str:
    if roles.columns is not None:
        return "wide"
    usual = (*USUAL_NAMES["annotator"], *USUAL_NAMES["label"])
    is_long = roles.named.keys() & {"annotator", "label"} or find_column(table, *usual) is not None
    return "long" if is_long else "wide"
