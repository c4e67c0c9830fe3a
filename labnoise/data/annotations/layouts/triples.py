"""Which columns could be the item, the annotator and the label of a table of one answer per row."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.column_names import ITEM_ID, PERSON_ID, is_named
from labnoise.data.annotations.layouts.groups import agreement_within
from labnoise.data.annotations.roles import USUAL_NAMES, Roles
from labnoise.data.tables.cells import distinct, is_text, trimmed
from labnoise.data.tables.columns import find_column
from labnoise.data.tables.dates import share_of_dates
from labnoise.stats.arrays import Ints

ROWS_SEARCHED, COLUMNS_SEARCHED = 100_000, 60
MAX_UNNAMED = 8  # with no more columns than this, any may be the annotators'
MAX_CLASSES, MAX_TRIPLES = 20, 3

Codes = dict[Any, Ints]  # by column


@dataclass(frozen=True)
class Triple:
    """A reading of the table.

    Attributes:
        owners: The keywords `item` and `annotator`, unless their columns have the usual names.
        labels: The likeliest column first.
        is_named: The annotators' column is named like one, or they are the files.
    """

    owners: dict[str, Any]
    labels: list[Any]
    summary: str
    is_named: bool
    score: float


def likely_triples(table: pd.DataFrame, roles: Roles, files: Codes) -> list[Triple]:
    """`files` has `file` or `sheet`, and which one each row is from, if there are several."""
    head, known = table.head(ROWS_SEARCHED), None
    names = [name for name in head.columns[:COLUMNS_SEARCHED] if not _are_times(head[name])]
    if not roles.is_by_source(table) and (known := roles.find(table, "annotator")) is not None:
        names.append(known)
    codes = {name: distinct(head[name])[0] for name in [*names, *roles.item_columns(table)]}
    people = {name: who for name, who in codes.items() if is_named(name, PERSON_ID)}
    if known is not None:
        people = {known: codes[known]}
    elif roles.is_by_source(table) or not people:
        people = {name: which[:ROWS_SEARCHED] for name, which in files.items()}
    are_named = bool(people)
    if not people and len(codes) <= MAX_UNNAMED:
        people = codes
    found = [
        triple
        for person, who in people.items()
        if 0 < who.max() < len(who) - 1 and (who.min() >= 0 or person == known)
        for triple in _triples(table, roles, codes, person, who, are_named)
    ]
    found.sort(key=lambda triple: -triple.score)
    return [triple for triple in found[:MAX_TRIPLES] if triple.score > found[0].score - 0.3]


def likely_labels(table: pd.DataFrame, items: pd.Series, annotators: pd.Series) -> list[Any]:
    """The columns on which annotators agree beyond chance, though not always."""
    item, who = (distinct(column.head(ROWS_SEARCHED))[0] for column in (items, annotators))
    head = table.iloc[:ROWS_SEARCHED, :COLUMNS_SEARCHED]
    scores = {name: _label_score(distinct(column)[0], item, who) for name, column in head.items()}
    return [name for name in sorted(scores, key=lambda name: -scores[name]) if scores[name] > 0.15]


def _triples(
    table: pd.DataFrame, roles: Roles, codes: Codes, person: Any, who: Ints, are_named: bool
) -> Iterator[Triple]:
    label, named_items = roles.find(table, "label"), roles.item_columns(table)
    others = {name: column for name, column in codes.items() if name not in (person, label)}
    for items in [named_items] if named_items else _likely_items(others, who):
        item = _together([codes[name] for name in items])
        fit = _fit(item, who)
        scores = {
            name: _label_score(others[name], item, who) for name in others if name not in items
        }
        if label is not None:
            scores = {
                label: max(0, _label_score(distinct(table[label].head(len(who)))[0], item, who))
            }
        labels = [name for name in sorted(scores, key=lambda x: -scores[x]) if scores[name] > -1]
        if not labels or not (are_named or fit >= 0.5):
            continue
        owners = {"item": items, "annotator": person}
        for role, names in (("item", items), ("annotator", [person])):
            if [find_column(table, *USUAL_NAMES[role])] == names:
                del owners[role]
        n_items, n_people = len(np.unique(item)), who.max() + 1
        score = fit + scores[labels[0]] + 0.1 * (n_items > n_people)
        summary = f"{n_items:,} items and {n_people:,} annotators"
        yield Triple(owners, labels, summary, are_named, score)


def _likely_items(codes: Codes, who: Ints) -> Iterator[list[Any]]:
    """The columns that best tell the items apart, each with any others that help it."""
    fits = {
        name: _fit(_together([codes[name]]), who) + 0.005 * is_named(name, ITEM_ID)
        for name in codes
    }
    helpers = [name for name in codes if codes[name].max() >= MAX_CLASSES]
    seen = []
    for first in sorted(codes, key=lambda name: -fits[name])[:MAX_TRIPLES]:
        chosen, item = [first], _together([codes[first]])
        for name in sorted(helpers, key=lambda name: -fits[name]) if first in helpers else ():
            finer = _together([item, codes[name]])
            if _fit(finer, who) > _fit(item, who) + 0.002:
                chosen, item = [*chosen, name], finer
        if set(chosen) not in seen:
            seen.append(set(chosen))
            yield chosen


def _fit(item: Ints, who: Ints) -> float:
    """Near 1 if each item has several annotators, who answer it once each."""
    pairs = np.unique(item.astype(np.int64) * (who.max() + 2) + who + 1) // (who.max() + 2)
    once, shared = len(pairs) / len(item), (np.bincount(pairs)[pairs] > 1).mean()
    return float(once**2 * (0.2 + 0.8 * shared))


def _label_score(label: Ints, item: Ints, who: Ints) -> float:
    """Agreement on items. What never varies within an item, or a person, describes that instead."""
    known = label >= 0
    if not 0 < label.max() < 0.9 * known.sum():
        return -1
    on_items, on_people = (agreement_within(x[known] + 1, label[known]) for x in (item, who))
    if on_people == 1:
        return -1
    return -0.5 if on_items == 1 else on_items * known.mean()


def _are_times(column: pd.Series) -> bool:
    head = column.dropna().head(20)
    return column.dtype.kind == "M" or (
        is_text(head) and len(head) > 0 and share_of_dates(trimmed(head)) == 1
    )


def _together(columns: list[Ints]) -> Ints:
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        keys = pd.factorize(keys * (column.max() + 2) + column + 1)[0]
    return keys
