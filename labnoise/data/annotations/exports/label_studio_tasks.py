"""What Label Studio's formats share: results, whose answers count, and which tasks are one item."""

from typing import Any

import pandas as pd

from labnoise.data.annotations.keys import CHOICES
from labnoise.data.annotations.roles import GROUND_TRUTH, Roles, as_ids
from labnoise.data.tables.cells import as_text, is_nested, narrowed
from labnoise.errors import InputError, flags

KINDS = ("choices", "rating", "number", "taxonomy", "selected")
DATA = "data."
IMPORTED, UNOWNED = "imported", "from deleted accounts"
# Each upload of a file gets a folder and a prefix of its own.
UPLOAD = r"^/data/upload/\d+/[0-9a-f]{8}-"


def chosen_in(value: dict[Any, Any]) -> list[Any]:
    """A nested choice, like a place in a taxonomy, is one label."""
    chosen: Any = next((value[kind] for kind in KINDS if kind in value), [])
    labels = chosen if isinstance(chosen, list) else [chosen]
    return [" > ".join(label) if isinstance(label, list) else label for label in labels]


def items_and_data(data: pd.DataFrame, ids: pd.Series, roles: Roles) -> dict[str, pd.Series]:
    """The items and the optional columns; and, if no item was named, the data to check ids by."""
    data = pd.DataFrame({name: narrowed(column) for name, column in data.items()}, data.index)
    fields = {
        str(name): x for name, x in data.items() if not is_nested(x) and DATA not in str(name)
    }
    if roles.is_one_of_several:
        for name, column in fields.items():
            if as_text(column.head(1)).str.contains(UPLOAD, na=False).any():
                data[name] = fields[name] = as_text(column).str.replace(UPLOAD, "", regex=True)
    data = data.rename(columns={f"{DATA}project": "project"})
    optional = roles.optional(data) | roles.about_items(data, [CHOICES])
    if "item" in roles.named:
        about = pd.DataFrame({"id": ids, **data})
        about = about.assign(**{f"{DATA}{name}": column for name, column in about.items()})
        return {**optional, "item": as_ids(about[roles.item_columns(about)])}
    if roles.has_key:
        return {**optional, "item": data.get("item", ids)}
    return {**optional, "item": ids, **{f"{DATA}{name}": column for name, column in fields.items()}}


def with_statuses(long: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Set aside the answers that nobody on the team is known to have given."""
    status, answered = long["status"].astype(object), long["label"].notna()
    imported = long["imported"].astype(bool) & answered
    ordinary = status.isna() & answered & ~imported
    # An import marks all its answers as ground truth. By hand, only one a task can be.
    special = imported | (status == GROUND_TRUTH)
    marked = status == GROUND_TRUTH
    if special.any() and (
        not ordinary.any()
        or any(long["item"][rows].duplicated().any() for rows in (imported, marked & ~imported))
    ):
        if marked.any():
            notes.append(
                f"Answers marked as ground truth ({marked.sum():,}) count as ordinary ones: they"
                " are the only answers, or a task has several, as happens after an import."
            )
        status = status.mask(marked)
    else:
        status = status.mask(imported, IMPORTED)
    status = status.mask(status.isna() & long["annotator"].isna(), UNOWNED)
    return long.drop(columns="imported").assign(status=status)


def check_tasks(answers: pd.DataFrame, roles: Roles) -> None:
    """Task ids differ from one project to the next, and start afresh in each installation."""
    given = answers[answers["label"].notna() & answers["status"].isna()]
    fields = [name for name in given.columns if name.startswith(DATA) and not given[name].hasnans]
    if not fields or given.empty:
        return
    # In a flat export, the answers to other questions look like data, but vary within a task.
    varies = given.groupby(["source", "item"])[fields].nunique().gt(1).any()
    if not (fields := [name for name in fields if not varies[name]]):
        return
    given = given.drop_duplicates(given.filter(["item", "annotator", "record", "time"]).columns)
    choices: dict[str, str] = {}
    for names in [[name] for name in fields] + [fields]:
        content = as_ids(given[names])
        pairs = pd.DataFrame({"content": content, "item": given["item"]}).drop_duplicates()
        if max(pairs[side].duplicated().mean() for side in pairs) < 0.2:
            continue  # the ids say the same
        for who, more in (("annotator", {}), ("source", {"annotator": "file"})):
            votes = pd.DataFrame({"content": content, "who": given[who]})
            is_shared = votes["content"].duplicated(keep=False).mean() > 0.2
            if votes.duplicated().mean() < 0.1 and is_shared and (len(names) == 1 or not choices):
                item = [name.removeprefix(DATA) for name in names]
                choices[flags(item=item, **more)] = f"{content.nunique():,} items"
                break
    if choices:
        raise InputError(
            "The same content is in several tasks, as when people have projects of their own.",
            choices | {"--item id": f"each of the {given['item'].nunique():,} task ids is an item"},
        )
