"""The trusted label of each item, and the one that each answer is marked against.

The two differ where gold has changed: an answer keeps the gold of its own version of the
instructions, and of its own batch's key, unless the user's gold says otherwise.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.batch_order import version_ranks
from labnoise.data.annotations.gold_tables import OWN_GOLD
from labnoise.data.annotations.keys import Keys
from labnoise.data.tables.cells import as_text, distinct, recoded, trimmed
from labnoise.data.tables.coded import GAP, Coded, match_ids
from labnoise.data.tables.labels import code_labels, match_labels, with_labels
from labnoise.data.tables.missing import doubtful_labels
from labnoise.data.tables.numbers import DecimalMark
from labnoise.data.tables.origin import naming
from labnoise.data.tables.spellings import meanings
from labnoise.data.tables.stacking import stacked
from labnoise.errors import InputError, listed
from labnoise.stats.arrays import Bools, Floats, Ints

ALWAYS = -1e9  # the version from which gold holds, if it names none


class ChangedGold(str):
    """A note that answers were marked against other gold than the user may expect."""


def with_gold(
    annotations: Annotations, tables: Sequence[pd.DataFrame], *, must_match: bool
) -> Annotations:
    """With any label that only gold has. `tables` are from `gold_tables.py`."""
    item, notes = annotations.item, list(annotations.notes)
    parts = [_with_versions(table, annotations.instructions) for table in tables]
    gold = stacked([*parts, *([_gold_of(annotations.keys)] if annotations.keys else [])])
    gold = gold[
        _are_labels(gold["label"]) | (match_labels(gold["label"], annotations.label) != GAP)
    ]
    items = match_ids(gold["item"], item)
    with naming(tables[0] if len(tables) == 1 else None):
        if not (items != GAP).any():
            if must_match:
                raise InputError(
                    "No gold item has answers."
                    f" The gold has {listed(gold['item'], 3) or 'no labels'};"
                    f" the answers have {listed(item.names, 3)}. Use the same ids in both, or pass"
                    " the plan's key with --key."
                )
            return annotations
        if n_unanswered := gold["item"][items == GAP].nunique():
            n_gold = n_unanswered + len(np.unique(items[items != GAP]))
            notes.append(f"Gold items that nobody answered: {n_unanswered:,} of {n_gold:,}.")
        gold = gold.assign(item=items)[items != GAP].sort_values(["rank", "since"], kind="stable")
        spelt = code_labels(gold["label"], spellings="merge")
        gold = gold.assign(spelt=spelt.codes).reset_index(drop=True)
        of_item, of_answer = _rows_in_force(gold, annotations)
        used = np.setdiff1d(np.union1d(of_item, pd.unique(of_answer)), [GAP])
        _refuse_clashes(gold, used, spelt, item)
    label = with_labels(annotations.label, gold["label"][used])
    codes = match_labels(gold["label"], label)
    trusted, marks = recoded(of_item, codes), recoded(of_answer, codes)
    notes += _changes(annotations, gold, of_item, of_answer)
    return replace(
        annotations,
        label=replace(label, notes=annotations.label.notes),
        gold=trusted if len(used) else None,
        earlier_gold=None if np.array_equal(marks, trusted[item.codes]) else marks,
        notes=tuple(notes),
    )


def check_gold_labels(label: Coded, gold: Ints, notes: list[str]) -> None:
    """Gold in another vocabulary, such as 0/1 for no/yes, would mark every answer wrong."""
    given, trusted = np.unique(label.codes), np.unique(gold[gold != GAP])
    unused = np.setdiff1d(trusted, given)
    if len(unused) == len(trusted) > 1 and len(given) > 1:
        raise InputError(
            f"The gold labels ({listed(label.names[trusted], 4)}) and the answers"
            f" ({listed(label.names[given], 4)}) have none in common. Use the same labels in both."
        )
    if len(unused):
        notes.append(f"No annotator gave the gold label {listed(label.names[unused], 4)}.")


def _with_versions(table: pd.DataFrame, versions: Coded | None) -> pd.DataFrame:
    """A label holds `since` the version beside it, until a later one has another."""
    since: Floats | float = ALWAYS
    is_versioned = False
    if versions is not None and "instructions" in table:
        codes, names = distinct(trimmed(table["instructions"]))
        ranks = version_ranks(names.tolist(), as_text(pd.Series(versions.names)).tolist())
        # Otherwise the column may be the items' content.
        if is_versioned := bool((ranks % 1 == 0).any() or len(names) <= versions.n_names + 1):
            since = np.append(ranks, ALWAYS)[codes]
    columns = table[["item", "label", "rank"]]
    return columns.assign(since=since, is_versioned=is_versioned, key_row=GAP, is_void=False)


def _gold_of(keys: Keys) -> pd.DataFrame:
    key = keys.table
    gold = pd.DataFrame({"item": key["original"], "label": key["label"], "rank": keys.place * 1.0})
    # Gold that went out as a task under newer instructions is gold no more.
    is_void = ~keys.is_current & key["original"].isin(key["original"][keys.is_current])
    gold = gold.assign(since=ALWAYS, is_versioned=False, key_row=key.index, is_void=is_void)
    return gold[key["label"].notna()]


def _rows_in_force(gold: pd.DataFrame, annotations: Annotations) -> tuple[Ints, Ints]:
    """The row of `gold`, which is sorted by rank, for each item and for each answer."""
    item, keys, versions = annotations.item, annotations.keys, annotations.instructions
    version = np.zeros(annotations.n_answers, int) if versions is None else versions.codes

    def last_by_item(rows: pd.DataFrame) -> Ints:
        rows, found = rows.drop_duplicates("item", keep="last"), np.full(item.n_names, GAP)
        found[rows["item"]] = rows.index
        return found

    def by_answer(rows: pd.DataFrame) -> Ints:
        found = np.full(annotations.n_answers, GAP)
        for since in np.unique(rows["since"]):
            later = version >= since
            found[later] = last_by_item(rows[rows["since"] <= since])[item.codes[later]]
        return found

    current = gold[~gold["is_void"]]
    of_item = last_by_item(current[current["since"] <= version.max()])
    of_answer = by_answer(current)
    if keys is None or annotations.key_row is None:
        return of_item, of_answer
    keyed = gold[gold["key_row"] != GAP]
    own = np.full(len(keys.table), GAP)
    own[keyed["key_row"]] = keyed.index
    own, other = recoded(annotations.key_row, own), by_answer(gold[gold["key_row"] == GAP])
    is_users, is_versioned = (
        np.append(column, False)[other]
        for column in (gold["rank"] == OWN_GOLD, gold["is_versioned"])
    )
    # Gold that names no version is today's, and says nothing of earlier instructions.
    reaches = is_versioned | keys.is_current[annotations.key_row]
    planned = np.where(is_users, np.where(reaches, other, own), np.where(own != GAP, own, other))
    return of_item, np.where(annotations.key_row != GAP, planned, of_answer)


def _refuse_clashes(gold: pd.DataFrame, used: Ints, spelt: Coded, item: Coded) -> None:
    equals = gold.groupby(["item", "rank", "since"])["spelt"]
    if len(clashes := used[equals.transform("nunique").to_numpy()[used] > 1]):
        group = equals.ngroup()
        labels = spelt.names[gold["spelt"][group == group[clashes[0]]].unique()]
        raise InputError(
            f"The gold gives item {listed([item.names[gold['item'][clashes[0]]]])} the labels"
            f" {listed(sorted(labels))}. Keep one. If the rules changed, say which holds when, in a"
            " column 'instructions' of both the gold and the answers."
        )


def _changes(
    annotations: Annotations, gold: pd.DataFrame, of_item: Ints, of_answer: Ints
) -> list[str]:
    item, spelt = annotations.item, gold["spelt"].to_numpy()
    marked, now = recoded(of_answer, spelt), recoded(of_item, spelt)
    notes: list[str] = []
    if annotations.keys is None or annotations.key_row is None:
        outranked = gold[(gold["rank"] < gold["rank"].to_numpy()[of_item[gold["item"]]])]
        changed = outranked["item"][outranked["spelt"] != now[outranked["item"]]].unique()
        if len(changed):
            names = listed(item.names[np.sort(changed)], 3)
            notes.append(f"The gold label of {names} differs from the answers' own; --gold wins.")
        return notes
    keyed = gold[gold["key_row"] != GAP]
    own = np.full(len(annotations.keys.table), GAP)
    own[keyed["key_row"]] = keyed["spelt"]
    own = recoded(annotations.key_row, own)
    if len(again := np.unique(item.codes[(own != GAP) & (own != marked)])):
        names = listed(item.names[again], 3)
        notes.append(ChangedGold(f"Answers to {names} were marked again, against --gold."))
    if len(
        kept := np.unique(item.codes[(own != GAP) & (own == marked) & (own != now[item.codes])])
    ):
        rows = np.isin(item.codes, kept) & (own != now[item.codes])
        if annotations.keys.is_current[annotations.key_row[rows]].any():
            advice = "If the old label was a mistake, add --gold to mark them again."
        else:
            advice = "They were answered under earlier instructions."
        names = listed(item.names[kept], 3)
        notes.append(
            ChangedGold(
                f"The gold of {names} has changed; earlier batches keep their own. {advice}"
            )
        )
    return notes


def _are_labels(gold: pd.Series) -> Bools:
    """Gold such as `N/A` or -1, which no annotator gave, only says that the item has none."""
    coded = code_labels(gold, spellings="keep")
    names = pd.Series(coded.names)
    doubtful = doubtful_labels(names, meanings(names, DecimalMark(seen="point")))
    return ~np.isin(coded.codes, [GAP, *doubtful.index])
