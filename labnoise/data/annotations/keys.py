"""A plan's keys, which map work lists back to real items, and say who was given each."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from labnoise.data.tables.cells import TEXT, as_text, from_arrow, trimmed
from labnoise.data.tables.coded import GAP, code_ids, match_ids
from labnoise.data.tables.columns import column_named, find_column
from labnoise.data.tables.origin import naming
from labnoise.data.tables.stacking import stacked
from labnoise.errors import InputError, listed
from labnoise.stats.arrays import Bools, Ints

KEY_COLUMNS = ("item", "original", "label", "batch")
# A key of format 1 has only the first of these.
MORE_COLUMNS = ("position", "annotators", "instructions", "handover", "plan")
BETWEEN_NAMES = " | "
CHOICES = "allowed_labels"  # the column of a work list that offers the classes


@dataclass(frozen=True)
class KeyHeader:
    """What holds for a whole key. It stands as JSON in the first row, under `plan`.

    Attributes:
        position: How many batches had been planned when the key was written.
        handover: Its number, in the key of a hand-over.
        team_file: The name of the file that the `team` was read from.
        classes: Those that the lists offer.
        are_all: The user named them, so there is no other. Otherwise they are the gold's.
    """

    position: int
    handover: int = 0
    team: Sequence[str] = ()
    team_file: str | None = None
    classes: Sequence[str] = ()
    are_all: bool = False

    def as_column(self, n_rows: int) -> pd.Series:
        return pd.Series([json.dumps(vars(self), ensure_ascii=False)], dtype=TEXT).reindex(
            range(n_rows)
        )


@dataclass(frozen=True, eq=False)
class Keys:
    """Any number of keys, as one.

    Attributes:
        table: A row for each id in the work lists, as the latest hand-over left it.
        superseded: The rows that a hand-over took the place of.
        headers: Each with its batch, from the oldest to the newest.
    """

    table: pd.DataFrame
    superseded: pd.DataFrame
    headers: Sequence[tuple[str, KeyHeader]]

    @cached_property
    def batch(self) -> pd.Series:
        return as_text(self.table["batch"])

    @cached_property
    def place(self) -> Ints:
        """Each row's batch, numbered in the order planned."""
        return code_ids(self.table["position"]).codes

    def in_planned_order(self, column: str) -> list[str]:
        """The batches, or versions of the instructions. Empty if the keys cannot tell."""
        places = self.table[["batch", "position"]].drop_duplicates()
        if not all(cells.is_unique and not cells.hasnans for _, cells in places.items()):
            return []
        firsts = self.table.loc[places.index[np.argsort(self.place[places.index])], column]
        return as_text(firsts).dropna().unique().tolist()

    @cached_property
    def is_current(self) -> Bools:
        """The rows that were planned under the latest instructions."""
        version = pd.factorize(as_text(self.table["instructions"]))[0]
        return version == version[self.place.argmax()]

    @property
    def offers(self) -> Mapping[str, KeyHeader]:
        """The header of each batch whose lists offer classes."""
        return {batch: header for batch, header in self.headers if header.classes}

    @property
    def offered(self) -> list[str]:
        return list(dict.fromkeys(name for one in self.offers.values() for name in one.classes))


def is_key(table: pd.DataFrame) -> bool:
    return all(find_column(table, name) is not None for name in KEY_COLUMNS)


def read_keys(tables: Sequence[pd.DataFrame]) -> Keys:
    parts = []
    for table in tables:
        with naming(table):
            part = {name: table[column_named(table, name, "key")] for name in KEY_COLUMNS}
            if any(trimmed(part[name]).hasnans for name in ("item", "original")):
                raise InputError("The key has a row with no item. Use it as `plan` wrote it.")
        parts.append(pd.DataFrame(part).assign(**{x: table.get(x) for x in MORE_COLUMNS}))
    key = stacked(parts)
    stated = key[key["plan"].notna()]
    headers = list(zip(as_text(stated["batch"]), map(_header, stated["plan"]), strict=True))
    headers.sort(key=lambda one: (one[1].position, one[1].handover))
    if code_ids(key["item"]).n_names == len(key):
        return Keys(key, key[:0], headers)
    key = key.iloc[np.argsort(code_ids(key["handover"]).codes, kind="stable")]
    # A gold label may have been corrected in the batch's own key since the hand-over.
    ids = trimmed(key["item"])
    identity = key[["original", "batch"]].apply(as_text).assign(item=ids)
    own = identity.assign(label=as_text(key["label"]))[key["handover"].isna()]
    for rows in (identity.drop_duplicates(), own.drop_duplicates()):
        if (twice := rows["item"].duplicated()).any():
            raise InputError(
                f"The keys disagree about the item {listed(rows['item'][twice], 3)}."
                " Pass only the keys of the lists that were handed out."
            )
    is_first = ~ids.duplicated()
    key = key.assign(label=ids.map(key["label"][is_first].set_axis(ids[is_first])))
    earlier = ids.duplicated(keep="last")
    return Keys(key[~earlier].reset_index(drop=True), key[earlier].reset_index(drop=True), headers)


def apply_keys(
    answers: pd.DataFrame, keys: Keys, files: Sequence[str], *, own_batches: bool
) -> pd.DataFrame:
    """The answers under their real ids, each with its `key_row`, or `GAP` if no plan has it."""
    key = keys.table
    opaque = code_ids(key["item"])
    codes = match_ids(answers["item"], opaque)
    planned = codes != GAP
    own_batch = answers["batch"].notna().to_numpy() if "batch" in answers else np.False_
    if (unknown := ~planned & ~own_batch & answers["item"].notna().to_numpy()).any():
        unknown[unknown] = match_ids(answers["item"][unknown], code_ids(key["original"])) == GAP
    if unknown.any():
        file = files[answers["source"][unknown].iloc[0] if "source" in answers else 0]
        raise InputError(
            f"{file}: No key has the item {listed(answers['item'][unknown].unique(), 3)}. Restore"
            " the id if it was changed. Otherwise pass the key of every batch, or give answers from"
            " outside a plan a column named 'batch'."
        )
    rows = np.argsort(opaque.codes)[codes[planned]]
    mapped = answers[planned].assign(item=key["original"].array[rows], key_row=rows)
    if not own_batches:
        mapped["batch"] = key["batch"].array[rows]
    if key["instructions"].notna().any():
        versions = pd.Series(as_text(key["instructions"]).array[rows], mapped.index)
        own = mapped.get("instructions")
        mapped["instructions"] = versions if own is None else versions.fillna(as_text(own))
    return stacked([mapped] if planned.all() else [mapped, answers[~planned].assign(key_row=GAP)])


def joined_names(names: Any) -> str:
    """A cell of the column `annotators`."""
    return BETWEEN_NAMES.join(name.replace("%", "%25").replace("|", "%7C") for name in names)


def assigned_in(key: pd.DataFrame) -> pd.DataFrame:
    """A `row` of the key and an `annotator`, for each person whom it names."""
    names = pc.split_pattern(pa.array(as_text(key["annotators"])), BETWEEN_NAMES)
    codes, written = pd.factorize(from_arrow(pc.list_flatten(names)))
    people = pd.array([unquote(name) for name in written], TEXT)[codes]
    rows = np.repeat(np.arange(len(key)), pc.list_value_length(names).fill_null(0))
    pairs = pd.DataFrame({"row": rows, "annotator": people})
    return pairs[pairs["annotator"] != ""]


def _header(cell: Any) -> KeyHeader:
    try:
        stored = json.loads(cell)
        return KeyHeader(**{name: stored[name] for name in vars(KeyHeader(0))})
    except (ValueError, TypeError, KeyError):
        raise InputError(
            "A key's column 'plan' is damaged. Use the key as `plan` wrote it."
        ) from None
