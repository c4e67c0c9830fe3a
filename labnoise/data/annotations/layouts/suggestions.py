"""The readings that would fit tables whose layout is unclear, each with its exact flags."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.column_names import NUMBERED_ITEM, PERSON_ID, families, is_named
from labnoise.data.annotations.layouts import objections, wide
from labnoise.data.annotations.layouts.choose import flattened
from labnoise.data.annotations.layouts.groups import Sample, agreement, answer_groups, sample_of
from labnoise.data.annotations.layouts.triples import Triple, likely_triples
from labnoise.data.annotations.roles import Roles
from labnoise.data.tables.coded import code_ids
from labnoise.data.tables.origin import origin_of
from labnoise.data.tables.several import unpacked, values_in
from labnoise.data.tables.stacking import stacked
from labnoise.errors import InputError, flags
from labnoise.stats.arrays import Floats

MAX_OF_A_KIND, MAX_NAMED, MAX_SEARCHED = 4, 8, 120
ROWS_SAMPLED, MIN_ROWS_TO_ADD = 200, 10
CLEAR = 1
COUNTS = "each column counts the votes for a class"

Reading = tuple[dict[str, Any], str]  # keywords, and what they mean
Scored = tuple[float, dict[str, Any], str]


def readings(table: pd.DataFrame, tables: Sequence[pd.DataFrame], roles: Roles) -> dict[str, str]:
    """For `table`, which is one of `tables`. Those that its cells show most clearly come first."""
    triples = _triples(flattened(table, roles), tables, roles)
    has_people = any(triple.is_named for triple in triples)
    long = [
        ({**triple.owners, "label": label}, f"a row per answer, with {triple.summary}")
        for triple in triples
        for label in triple.labels[: MAX_NAMED if triple is triples[0] else 1]
    ]
    everything = sample_of(table, list(table.columns[:MAX_SEARCHED]))
    exact = [
        *_as_crosstab(table),
        *_by_class(everything, triples[0] if has_people else None),
        *_in_lists(table),
    ]
    scored: list[Scored] = []
    if not (has_people and "annotator" in roles.named):
        with suppress(InputError):
            scored = _in_columns(table, replace(roles, layout=None), roles.layout)
    is_long = has_people and triples[0].score > 0.5 and len(table) > table.shape[1]
    if roles.layout is None and (exact or is_long):
        scored = [reading for reading in scored if "layout" not in reading[1]][:2]
    clear = [(keywords, meaning) for score, keywords, meaning in scored if score > CLEAR]
    others = [(keywords, meaning) for score, keywords, meaning in scored if score <= CLEAR]
    found = (
        clear
        + exact
        + (long + others if has_people and len(table) > table.shape[1] else others + long)
    )
    given = {**roles.named, "layout": roles.layout}
    choices: dict[str, str] = {}
    for keywords, meaning in found:
        layout = keywords.get("layout", "long" if "label" in keywords else "wide")
        if roles.layout in (None, layout) and (layout in ("long", "lists") or "label" not in given):
            new = {key: value for key, value in keywords.items() if given.get(key) is None}
            if layout == "long" and new.get("label") == "label":
                del new["label"]
            choices.setdefault(flags(**new), meaning)
    return {typed: meaning for typed, meaning in choices.items() if typed}


def _triples(table: pd.DataFrame, tables: Sequence[pd.DataFrame], roles: Roles) -> list[Triple]:
    alike = [part for part in (flattened(one, roles) for one in tables) if len(part)]
    alike = [part for part in alike if len(part.columns.intersection(table.columns)) > 1]
    if len(alike) < 2:
        return likely_triples(table, roles, {})
    source = "sheet" if origin_of(table).sheet else "file"
    sizes = [len(part) for part in alike]
    whole = stacked([part[part.columns.intersection(table.columns)] for part in alike])
    return likely_triples(whole, roles, {source: np.repeat(range(len(alike)), sizes)})


def _in_columns(table: pd.DataFrame, roles: Roles, layout: str | None) -> list[Scored]:
    """A column per annotator, per item or per class, for each set of columns that could be."""
    sample = wide.candidates(table, roles)
    groups = answer_groups(sample)[:MAX_NAMED]
    sets = [one for group in groups for one in _subsets(sample, group, len(table))]
    # Items on which people agree need not share any answer with their neighbours.
    places = sorted(sample.names.index(name) for group in groups for name in group)
    if len(table) < len(places) and len(set(np.diff(places))) == 1 and len(groups) > 1:
        sets.append((sample.names[places[0] : places[-1] + 1], True))
    found = []
    for at, (names, may_be_items) in enumerate(sets):
        if len(names) < 2 or (names, may_be_items) in sets[:at]:
            continue
        # A column that settles disputes raises agreement, so sets that are objected to come later.
        doubt = 0.3 * any(objections.to_columns(sample.of(names), names))
        for score, keywords, meaning in _readings_of(names, sample, table):
            own = keywords.get("layout", "wide")
            if layout in (None, own) and (may_be_items or own == "wide"):
                found.append((score - doubt, keywords, meaning))
    return sorted(found, key=lambda reading: -reading[0])[:MAX_NAMED]


def _subsets(sample: Sample, group: list[Any], n_rows: int) -> Iterator[tuple[list[Any], bool]]:
    """Each with whether its columns could also be items or classes, and not just annotators."""
    kinds = sorted(objections.named_apart(group), key=lambda kind: -agreement(sample.of(kind)))
    yield from ((kind, True) for kind in kinds[:MAX_NAMED])
    yield [name for name in group if is_named(name, NUMBERED_ITEM)], True
    # Where each person saw a few items, the full columns are about the person.
    sparse = list(compress(group, sample.of(group).filled.mean(axis=0) < 0.5))
    is_sparse = len(sparse) > len(group) / 2
    yield sparse if is_sparse else [name for name in group if not is_named(name, PERSON_ID)], True
    against = [*objections.to_layout(sample, group, n_rows), *objections.to_columns(sample, group)]
    suspects = [name for name in group[::-1] if any(name in one.suspects for one in against)]
    yield [name for name in group if name not in suspects], False
    yield from (
        ([name for name in group if name != one], False) for one in suspects[:MAX_OF_A_KIND]
    )
    yield group, False


def _readings_of(names: list[Any], sample: Sample, table: pd.DataFrame) -> Iterator[Scored]:
    """Each scores the agreement that it would give, and 1 more if the names bear it out."""
    answers, columns = sample.of(names), {"columns": _shortest(names, table)}
    if len(np.unique(answers.codes[answers.filled])) < 2:
        return
    by_row, by_column = agreement(answers), agreement(answers.transposed())
    are_items = all(is_named(name, NUMBERED_ITEM) for name in names)
    for kind in families(sample.names):
        are_slots = len(kind) == len(names) and objections.are_people(kind) and kind != names
        if are_slots and agreement(sample.of(kind)) < 0.05:
            keywords = {**columns, "annotator": _shortest(kind, table)}
            yield by_row + 1, keywords, "each answer has its annotator beside it"
    adds_up = any(objections.to_sums(answers))
    if not adds_up:
        yield by_row + objections.are_people(names), columns, "each column is an annotator"
    # A column that names each row's person makes the rows the annotators.
    rows_are_people = any(
        is_named(name, PERSON_ID) and code_ids(table[name]).n_names == len(table) for name in table
    )
    may_be_items = by_column > by_row / 2 or len(names) > len(table) or rows_are_people or are_items
    if may_be_items and not adds_up and not objections.are_people(names):
        yield (
            by_column + (rows_are_people or are_items),
            {"layout": "transposed", **columns},
            "each column is an item",
        )
    numbers = answers.numbers[answers.filled]
    if (numbers % 1 == 0).all() and numbers.min() == 0 and numbers.max() > 1 and by_row < 0.2:
        yield 0.1, {"layout": "counts", **columns}, COUNTS


def _as_crosstab(table: pd.DataFrame) -> Iterator[Reading]:
    if wide.is_crosstab(table):
        yield {"layout": "crosstab"}, "each cell counts the items that two annotators labelled so"


def _by_class(sample: Sample, triple: Triple | None) -> Iterator[Reading]:
    """Neighbouring columns that add up to the same in every row, or to another column."""
    numbers = np.where(sample.filled, sample.numbers, 0)
    is_count = ((numbers >= 0) & (numbers % 1 == 0)).all(axis=0) & numbers.any(axis=0)
    is_count &= np.ptp(numbers, axis=0) > 0
    first = 0
    while first < len(is_count) and len(numbers) >= MIN_ROWS_TO_ADD:
        n_counts = np.append(is_count[first:], False).argmin()
        totals = numbers[:, first : first + n_counts].cumsum(axis=1).T
        # The longest run in which no row has two ticks; or the shortest that has a total.
        ticks = [at for at, total in enumerate(totals) if total.max() == 1 and total.mean() > 0.95]
        counts = [at for at, total in enumerate(totals) if at and _is_total(total, numbers)]
        size = 1 + (ticks[-1] if triple and ticks else counts[0] if counts else 0)
        columns = _shortest(sample.names[first : first + size], sample.names)
        if size > 1 and triple and ticks:
            keywords = {"layout": "one-hot", "columns": columns, **triple.owners}
            yield keywords, "a row per answer, and a column per class"
        elif size > 1:
            yield {"layout": "counts", "columns": columns}, COUNTS
        first += size


def _is_total(sums: Floats, numbers: Floats) -> bool:
    return sums.min() > 1 and (not np.ptp(sums) or (numbers == sums[:, None]).all(axis=0).any())


def _in_lists(table: pd.DataFrame) -> Iterator[Reading]:
    """Votes repeat within a cell, unlike tags, and are few, unlike the parts of a sentence."""
    head = table.iloc[:ROWS_SAMPLED, :MAX_SEARCHED]
    lists = {
        name: [
            list(map(str, cell.values() if isinstance(cell, dict) else values_in(cell)))
            for cell in map(unpacked, column.tolist())
        ]
        for name, column in head.items()
    }
    for name, cells in lists.items():
        values = [value for cell in cells for value in cell]
        repeats = np.mean([len(set(cell)) < len(cell) for cell in cells])
        if repeats > 0.2 and len(set(values)) <= max(10, len(values) / 10):
            keywords = {"layout": "lists", "label": name}
            for other, people in lists.items():
                if [len(set(cell)) for cell in people] == [len(cell) for cell in cells]:
                    keywords["annotator"] = other
            yield keywords, "each cell lists the answers to its item"


def _shortest(names: list[Any], among: Any) -> Any:
    """The names for a flag; as a pattern or as `first..last`, if they are many."""
    columns = list(among)
    first = columns.index(names[0])
    is_run = columns[first : first + len(names)] == names
    is_long = len(names) > MAX_NAMED or len("".join(map(str, names))) > 80
    start = str(names[0]).split(" ")[0].casefold()
    if is_long and [name for name in columns if str(name).casefold().startswith(start)] == names:
        return [f"{start}*"]
    return [f"{names[0]}..{names[-1]}"] if is_run and is_long else names
