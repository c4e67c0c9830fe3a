"""Items for a person to read: their text, and who answered what."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.repeats import latest_votes
from labnoise.data.annotations.scales import NUMERIC
from labnoise.data.tables.coded import GAP
from labnoise.labelling.label_counts import count_labels, values_at
from labnoise.stats.arrays import Ints

MOST_AGREE = 2 / 3
BY_CHANCE = 0.05  # that all of an item's people miss sound gold


@dataclass(frozen=True)
class ItemToRead:
    """`gold` is None for an ordinary task, and `text` if the input has none.

    Attributes:
        votes: Each label and its count, the most given first.
        people: Who gave each of those labels. Empty if the answers name nobody.
    """

    item: Any
    gold: Any
    votes: tuple[tuple[Any, int], ...]
    people: tuple[tuple[Any, ...], ...]
    text: str | None


def items_to_read(
    answers: Annotations, items: Ints, rows: Ints | None = None
) -> tuple[ItemToRead, ...]:
    """`items` are codes. `rows` are their answers, if the caller has a quick way to find them."""
    if not len(items):
        return ()
    rows = np.flatnonzero(np.isin(answers.item.codes, items)) if rows is None else rows
    rows = rows[np.lexsort((answers.annotator.codes[rows], answers.label.codes[rows]))]
    given: dict[int, dict[Any, list[Any]]] = {item: {} for item in items.tolist()}
    labels, people = (
        x.names.array[x.codes[rows]].tolist() for x in (answers.label, answers.annotator)
    )
    for item, label, person in zip(answers.item.codes[rows].tolist(), labels, people, strict=True):
        given[item].setdefault(label, []).append(person)
    gold = [GAP] * len(items) if answers.gold is None else answers.gold[items].tolist()
    texts = [None] * len(items) if answers.texts is None else answers.texts.array[items].tolist()
    found = []
    for at, name in enumerate(answers.item.names.array[items].tolist()):
        tally = sorted(given[items[at]].items(), key=lambda one: -len(one[1]))
        found.append(
            ItemToRead(
                item=name,
                gold=None if gold[at] == GAP else answers.label.names[gold[at]],
                votes=tuple((label, len(names)) for label, names in tally),
                people=() if answers.anonymous else tuple(tuple(names) for _, names in tally),
                text=texts[at] if isinstance(texts[at], str) else None,
            )
        )
    return tuple(found)


def doubtful_gold(annotations: Annotations) -> tuple[ItemToRead, ...]:
    """Gold that everyone contradicts, most of them alike, where chance would hardly have it so."""
    doubt = annotations.doubt_about_order("batch") or annotations.doubt_about_order("instructions")
    if annotations.gold is None or annotations.scale in NUMERIC or doubt:
        return ()
    gold = annotations.gold
    # Gold that has been corrected since is in doubt no more.
    is_current = annotations.on_gold & (annotations.answer_gold == gold[annotations.item.codes])
    if not is_current.any():
        return ()
    answers = latest_votes(annotations.take(is_current))
    counts = count_labels(answers.item, answers.label)
    right, most = values_at(counts.table, gold), counts.table.max(axis=1).toarray().ravel()
    against = (right == 0) & (most >= np.maximum(2, MOST_AGREE * counts.answers))
    others = counts.answers[~against].sum()
    missing = (others - right.sum() + 1) / (others + 2)
    items = np.flatnonzero(against & (missing**counts.answers < BY_CHANCE))
    return items_to_read(answers, items[np.argsort(-most[items], kind="stable")])
