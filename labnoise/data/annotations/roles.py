"""The columns of a long table of answers, which every layout is turned into."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import pandas as pd

from labnoise.data.annotations.content import content_columns
from labnoise.data.tables.cells import TEXT, as_text, trimmed
from labnoise.data.tables.columns import column_named, columns_named, find_column
from labnoise.errors import InputError

USUAL_NAMES = {
    "item": ("item", "task", "item_id", "task_id"),
    "annotator": ("annotator", "worker", "annotator_id", "worker_id"),
    "label": ("label",),
    "seconds": ("seconds",),
    "time": ("time", "timestamp"),
    "batch": ("batch",),
    "instructions": ("instructions",),
    "time_limit": ("time_limit",),
}
REQUIRED = ("item", "annotator", "label")
OPTIONAL = ("seconds", "time", "batch", "instructions", "time_limit")
PERIODS = ("day", "week")
SOURCES = ("file", "folder", "sheet")  # what `--annotator` takes when each is one person's work

# A layout may add `gold`; `status`, the reason why a row is set aside; and `anonymous`. Exports
# add the `question`; and `record` and `edited`, the tool's id for the answer and its last change.
LISTED_FOR = "listed for"  # in an export of work lists, the person whose list held the task
NO_ANSWER = "no answer"  # a row that only says that the item exists
EMPTY, SKIPPED, REJECTED, GROUND_TRUTH = "empty", "skipped", "rejected", "marked as ground truth"
DRAFTS, PREDICTIONS, EDITED = "drafts", "model predictions", "edited by someone else"


@dataclass(frozen=True)
class Roles:
    """What the user said about a table's layout, and what is known about it from outside.

    Attributes:
        named: The columns, by role.
        columns: Those that hold the answers, in a layout that has several.
        where: `column=value`, to read only those rows.
        blank: The label that an empty cell of answers stands for.
        source: The table's file or worksheet, as the name of an annotator.
        is_one_of_several: Other tables are read with it.
        has_key: The items are those of a plan's work lists.
        show: The columns that say what an item is.
        has_tasks: Another table has the columns to `show`, and that for `by`.
    """

    named: dict[str, Any] = field(default_factory=dict)
    layout: str | None = None
    columns: Any = None
    where: str | None = None
    blank: Any = None
    source: str | None = None
    is_one_of_several: bool = False
    has_key: bool = False
    show: Any = None
    has_tasks: bool = False

    @classmethod
    def of(cls, named: dict[str, Any], **others: Any) -> "Roles":
        """`named` may have None for a role that was not named."""
        return cls({role: name for role, name in named.items() if name is not None}, **others)

    def find(self, table: pd.DataFrame, role: str) -> Any:
        """The column that was named, which must be there; else a usual one, or None."""
        name = self.named.get(role)
        if name is None:
            return find_column(table, *USUAL_NAMES.get(role, ()))
        if role == "batch" and name in PERIODS:
            return find_column(table, name)
        if role == "batch" and find_column(table, name) is None and name == "batch":
            return None  # a key may supply it
        if role == "label" and self.has_key and find_column(table, name) is None:
            name = find_column(table, "label") or name  # only some people moved their answers
        if role == "by" and (self.has_tasks or name in ("batch", "instructions")):
            return find_column(table, name)
        flag = "gold-column" if role == "gold" else role.replace("_", "-")
        return column_named(table, name, f"--{flag}")

    def optional(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        found = {role: self.find(table, role) for role in (*OPTIONAL, "gold", "by")}
        return {role: table[name] for role, name in found.items() if name is not None}

    def about_items(self, table: pd.DataFrame, taken: Iterable[Any] = ()) -> dict[str, pd.Series]:
        """The columns that may be the items' text, other than those `taken`; and the subsets."""
        by = self.find(table, "by")
        usual = (find_column(table, *names) for names in USUAL_NAMES.values())
        texts = {} if self.has_tasks else content_columns(table, self.show, [*taken, *usual])
        return texts if by is None else {**texts, "by": table[by]}

    def item_columns(self, table: pd.DataFrame, *usual: Any) -> list[Any]:
        """Those that were named, which together say what the item is; else a usual one, if any."""
        if "item" in self.named:
            return columns_named(table, self.named["item"], "--item")
        found = find_column(table, *(usual or USUAL_NAMES["item"]))
        return [] if found is None else [found]

    def filled(self, answers: pd.DataFrame) -> pd.DataFrame:
        if self.blank is None:
            return answers
        return pd.DataFrame(
            {x: trimmed(cells).fillna(str(self.blank)) for x, cells in answers.items()}
        )

    def is_by_source(self, table: pd.DataFrame) -> bool:
        """Whether the whole table is one person's work."""
        name = self.named.get("annotator")
        if not isinstance(name, str) or name not in SOURCES:
            return False
        # Beside other files, a column named `file` that varies holds the items' files.
        own = find_column(table, name)
        return own is None or (self.is_one_of_several and table[own].nunique() > 1)

    def annotators(self, table: pd.DataFrame, usual: pd.Series | None = None) -> Any:
        """Who gave each row: as named, else `usual`, else a usual column. None if unknown."""
        if self.is_by_source(table):
            return self.whole_table(table)
        if "annotator" not in self.named and usual is not None:
            return usual
        found = self.find(table, "annotator")
        return None if found is None else table[found]

    def whole_table(self, table: pd.DataFrame) -> pd.Series:
        """The table's file or worksheet, as the annotator of every row."""
        if self.source is None:
            raise InputError(
                "The table does not say whose work it is. Read it with labnoise.read_tables, or"
                " pass a mapping from each person's name to their table."
            )
        return pd.Series(self.source, table.index, TEXT)


def as_ids(columns: pd.DataFrame) -> pd.Series:
    """One id for each row, from one column or several."""
    if columns.shape[1] == 1:
        return columns.iloc[:, 0]
    texts = [as_text(column).fillna("") for _, column in columns.items()]
    joined = reduce(lambda left, right: left + " | " + right, texts)
    return joined.where(columns.notna().any(axis=1)).rename("item")
