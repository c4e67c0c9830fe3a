"""The columns of a long table of answers, which every layout is turned into."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from labnoise.data.tables.columns import column_named, find_column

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
OPTIONAL = ("seconds", "time", "batch", "instructions", "time_limit")
PERIODS = ("day", "week")

# Exports add `status`, the reason why a row is set aside; the `question`; and `record` and
# `edited`, the tool's own id for the answer and the time of its last change.
NO_ANSWER = "no answer"  # a row that only says that the item exists
EMPTY, SKIPPED, REJECTED, GROUND_TRUTH = "empty", "skipped", "rejected", "marked as ground truth"


@dataclass(frozen=True)
class Roles:
    """The columns that the user named, by role."""

    named: dict[str, Any] = field(default_factory=dict)

    def find(self, table: pd.DataFrame, role: str) -> Any:
        """The column that was named, which must be there; else a usual one, or None."""
        name = self.named.get(role)
        if name is None:
            return find_column(table, *USUAL_NAMES[role])
        if role == "batch" and name in PERIODS:
            return find_column(table, name)
        if role == "batch" and find_column(table, name) is None and name == "batch":
            return None  # a key may supply it
        return column_named(table, name, f"--{role.replace('_', '-')}")

    def optional(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        found = {role: self.find(table, role) for role in OPTIONAL}
        return {role: table[name] for role, name in found.items() if name is not None}
