"""Verdicts as arrays, lined up with a dataset."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from labnoise.cleaning.sheets.changes import changes_since, check_same_rows, completed
from labnoise.cleaning.sheets.entries import Entries
from labnoise.cleaning.sheets.ids import distinct_ids, ids_of, rows_of_lines
from labnoise.cleaning.sheets.sheet import NUMBER, VERDICT, Purpose, Verdicts, as_answers, as_texts
from labnoise.cleaning.sheets.snapshot import hashes, unpacked
from labnoise.cleaning.sheets.words import BLANK, REMOVE, parse_verdicts, special_words, words_for
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.row_index import counts_rows
from labnoise.data.tables.coded import GAP, Coded
from labnoise.data.tables.columns import find_column
from labnoise.data.tables.labels import match_labels
from labnoise.data.tables.origin import origin_of
from labnoise.errors import InputError, listed
from labnoise.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Checks:
    """One entry per row asked that is still in the data, in the order asked.

    Rows that a reviewer added come last.

    Attributes:
        rows: Positions in the dataset, each at most once.
        codes: A label's code, or `BLANK`, `UNSURE` or `REMOVE`, which are negative.
        rounds: From 1; 0 for a row that the reviewer added.
        draw_probabilities: Of being drawn in its round; NaN for a row that was chosen.
        facts: What the command remembered about each round.
        verdicts: The sheet that all this was read from, with its ids repaired.
        absent: Those of `rows` whose lines are no longer on the sheet. They are `BLANK`.
        set_aside: Those of `rows` that have changed since they were asked. They are `BLANK` too.
        entries: The same with the rows that are gone, and with every verdict as it was given.
    """

    purpose: Purpose | None
    rows: Ints
    codes: Ints
    rounds: Ints
    draw_probabilities: Floats
    facts: tuple[Mapping[str, Any], ...]
    verdicts: Verdicts
    absent: Ints
    set_aside: Ints
    entries: Entries
    notes: tuple[str, ...] = ()

    @property
    def n_rounds(self) -> int:
        return len(self.facts)

    @property
    def is_random(self) -> Bools:
        return ~np.isnan(self.draw_probabilities)

    @property
    def is_decided(self) -> Bools:
        return self.codes >= 0


def as_checks(
    verdicts: Any, dataset: Dataset, purpose: Purpose | None, *, labels: Coded | None = None
) -> Checks:
    """Read `Verdicts`, a frame of ids and `verdict`, a mapping from id to verdict, or None.

    Args:
        purpose: Refuse a sheet that was drawn for another; None takes any.
        labels: The classes that a verdict may name, if there are more than the dataset's.
    """
    ids, known = ids_of(dataset), distinct_ids(dataset)
    labels = dataset.labels if labels is None else labels
    held = _as_verdicts(as_answers(verdicts), str(ids.name))
    file_notes = origin_of(held.sheet).notes
    spelt = {find_column(held.sheet, name): name for name in (str(ids.name), VERDICT)}
    held = replace(held, sheet=held.sheet.rename(columns=spelt).reset_index(drop=True))
    held = replace(held.with_ids(), choices=tuple(words_for(labels).values()))
    _check_fit(held, purpose, str(ids.name))
    if held.record:
        held = replace(held, record=completed(held.record, dataset))
    if ids.dtype == object:  # so that both sides spell a date alike
        held = replace(held, sheet=held.sheet.astype({ids.name: object}))
    # Rows that are gone are numbered after those of the data.
    known = known.append(_gone_ids(held, str(ids.name), known))
    lines = rows_of_lines(held, str(ids.name), known)
    answers = _answers_by_row(held, lines, parse_verdicts(held, labels, lines >= dataset.n_rows))
    entries = _entries(held, dataset, labels, known, lines, answers)

    rounds = held.record.rounds if held.record else ()
    drawn = np.full(len(entries.rows), np.nan)
    drawn[entries.rounds > 0] = [value for handed_out in rounds for value in handed_out.chances]
    present, is_aside = ~entries.is_gone, entries.is_changed | entries.is_relabelled
    return Checks(
        purpose=held.record.purpose if held.record else purpose,
        rows=entries.rows[present],
        codes=np.where(is_aside, BLANK, entries.codes)[present],
        rounds=entries.rounds[present],
        draw_probabilities=drawn[present],
        facts=tuple(handed_out.facts for handed_out in rounds),
        verdicts=_with_repaired_ids(held, ids, known, lines).without_hidden_ids(),
        absent=entries.rows[present & ~entries.is_listed],
        set_aside=entries.rows[is_aside],
        entries=entries,
        notes=(
            *file_notes,
            *_by_position(held, dataset),
            *_clashing_words(labels),
            *_edited_labels(held, lines, entries, dataset.labels),
        ),
    )


def notes_on(checks: Checks, dataset: Dataset) -> tuple[str, ...]:
    """All that the user should be told about the sheet."""
    entries, name, notes = checks.entries, checks.verdicts.name, list(checks.notes)

    def named(which: Bools) -> str:
        return f"({which.sum():,}): {listed(entries.ids[which])}"

    if len(checks.absent):
        ids = sorted(as_texts(ids_of(dataset).iloc[checks.absent]))
        notes.append(
            f"Rows that were handed out are missing from {name}, and count as "
            f"unanswered: {listed(ids, 5)}. To answer one, add a line with its id and verdict."
        )
    if entries.is_changed.any():
        notes.append(
            f"Set aside, because the row has changed in {listed(entries.changed_columns, 5)} "
            f"since it was handed out {named(entries.is_changed)}. If a column has no bearing on "
            "the label, leave it out with --ignore, and these lines count again."
        )
    if entries.is_relabelled.any():
        notes.append(
            "Set aside, because the label has changed since the row was handed out, and not to "
            f"its verdict {named(entries.is_relabelled)}."
        )
    if (gone := entries.is_gone & entries.is_listed & (entries.codes != REMOVE)).any():
        notes.append(f"On {name}, but no longer in the data {named(gone)}.")
    return tuple(notes)


def set_aside_ids(checks: Checks) -> list[str]:
    """As text, all of those that a note may have cut short."""
    entries = checks.entries
    return entries.ids[entries.is_changed | entries.is_relabelled].tolist()


def _gone_ids(held: Verdicts, id_column: str, known: pd.Index) -> pd.Index:
    """The ids on the sheet that the data once had. Any other unknown id is a slip."""
    if held.record is None:
        return known[:0]
    asked = pd.Index(held.record.ids, dtype=known.dtype)
    typed = pd.Index(as_texts(held.sheet[id_column])).unique()
    typed = typed[(known.get_indexer(typed) == GAP) & (typed != "")].difference(asked)
    stored = {r.snapshot["ids"] for r in held.record.rounds if r.snapshot and len(typed)}
    was_there = np.zeros(len(typed), bool)
    for ids in stored:
        was_there |= np.isin(hashes(typed), unpacked(ids, "<u8"))
    return asked[known.get_indexer(asked) == GAP].append(typed[was_there])


def _entries(
    held: Verdicts,
    dataset: Dataset,
    classes: Coded,
    known: pd.Index,
    lines: Ints,
    answers: Mapping[int, int],
) -> Entries:
    rounds = held.record.rounds if held.record else ()
    asked = known.get_indexer(pd.Index(held.record.ids if held.record else []))
    added = np.setdiff1d(lines[lines != GAP], asked)
    places = np.concatenate([asked, added[known[added].argsort()]])
    rows = np.where(places < dataset.n_rows, places, GAP)
    codes = np.array([answers.get(place, BLANK) for place in places.tolist()], dtype=np.int64)
    first_lines = {place: line for line, place in reversed(list(enumerate(lines.tolist())))}
    own_lines = np.array([first_lines.get(place, GAP) for place in places.tolist()], np.int64)

    changes, now = (
        changes_since(held, dataset, classes, rows, own_lines),
        dataset.labels.codes[rows],
    )
    is_settled = (rows != GAP) & (codes >= 0) & (codes == now)
    check_same_rows(held, dataset, changes.is_blind, rows[is_settled])
    is_kept = (rows != GAP) & ~changes.is_changed
    sizes = [len(handed_out.ids) for handed_out in rounds]
    is_random = [value is not None for handed_out in rounds for value in handed_out.chances]
    return Entries(
        ids=known[places].to_numpy(object),
        rows=rows,
        codes=codes,
        labels=changes.labels,
        rounds=np.repeat([*range(1, len(rounds) + 1), 0], [*sizes, len(added)]),
        is_random=np.array(is_random + [False] * len(added), bool),
        is_listed=own_lines != GAP,
        is_changed=changes.is_changed,
        is_relabelled=is_kept & (now != changes.labels) & ~is_settled,
        changed_columns=changes.columns,
    )


def _as_verdicts(given: Any, id_column: str) -> Verdicts:
    if given is None or isinstance(given, Mapping | pd.Series):
        pairs = [] if given is None else list(given.items())
        given = pd.DataFrame(pairs, columns=[id_column, VERDICT], dtype=object)
    if isinstance(given, pd.DataFrame):
        given = Verdicts(given)
    if not isinstance(given, Verdicts):
        raise InputError(
            "Verdicts must be a result's `.verdicts`, a frame of ids and verdicts or a mapping "
            f"from id to verdict, but are a {type(given).__name__}. `load_verdicts` reads a file."
        )
    return given


def _check_fit(held: Verdicts, purpose: Purpose | None, id_column: str) -> None:
    record = held.record
    if record and purpose and record.purpose != purpose:
        raise InputError(
            f"`labnoise {record.purpose}` drew {held.name}, and `labnoise {purpose}` cannot use "
            "it: they draw and show rows differently. Name a new file with --verdicts."
        )
    if record and record.id_column != id_column and id_column not in held.sheet:
        raise InputError(f"The rows of {held.name} were drawn with --id {record.id_column}.")
    if record is None and NUMBER in held.sheet and VERDICT in held.sheet:
        raise InputError(
            f"The record of how the rows of {held.name} were drawn is missing. Keep its "
            "'.labnoise.json' file beside it, and if you rename the sheet, rename that file too. "
            "In Python, pass `result.verdicts.filled(sheet)`. "
            f"To use it as a plain list of corrections, delete its {NUMBER} column."
        )
    key = NUMBER if record and record.hides_ids and id_column not in held.sheet else id_column
    if missing := [name for name in (key, VERDICT) if name not in held.sheet]:
        raise InputError(
            f"There is no column {listed(missing)} in {held.name}, only {listed(held.sheet)}."
        )


def _answers_by_row(held: Verdicts, lines: Ints, codes: Ints) -> dict[int, int]:
    first_line: dict[int, int] = {}
    for position in np.flatnonzero(codes != BLANK).tolist():
        earlier = first_line.setdefault(int(lines[position]), position)
        if codes[earlier] != codes[position]:
            raise InputError(
                f"Line {earlier + 2} and {held.line(position)} give one row two different "
                "verdicts. Keep one of them."
            )
    return {row: int(codes[position]) for row, position in first_line.items()}


def _with_repaired_ids(held: Verdicts, ids: pd.Series, known: pd.Index, lines: Ints) -> Verdicts:
    if ((lines != GAP) & (lines < len(ids))).all():
        repaired = ids.iloc[lines]
    else:
        whole = [*ids.astype(object), *known[len(ids) :], None]
        repaired = pd.Series(whole, dtype=object).iloc[lines]
    return replace(
        held, sheet=held.sheet.assign(**{str(ids.name): repaired.reset_index(drop=True)})
    )


def _by_position(held: Verdicts, dataset: Dataset) -> list[str]:
    if not dataset.by_position or counts_rows(dataset.index):
        return []
    return [
        f"An earlier labnoise began {held.name}, so its ids are positions from 0, not labels of "
        "the frame's index."
    ]


def _clashing_words(labels: Coded) -> list[str]:
    return [
        f"A class is called {word.strip('()')!r}, so that verdict means the class. "
        f"For the other meaning, type {word}."
        for word in special_words(labels)
        if word.startswith("(")
    ]


def _edited_labels(held: Verdicts, lines: Ints, entries: Entries, labels: Coded) -> list[str]:
    """Warn where a reviewer edited the `label` column in place of giving a verdict."""
    record = held.record
    shows_label = record and record.purpose == "review" and record.id_column != "label"
    if not shows_label or "label" not in held.sheet:
        return []
    shown = match_labels(held.sheet["label"].reset_index(drop=True), labels)
    is_open = np.isin(lines, entries.rows[~(entries.is_answered | entries.is_relabelled)])
    is_open &= (lines != GAP) & (shown != GAP)
    edited = np.flatnonzero(is_open)[shown[is_open] != labels.codes[lines[is_open]]]
    if not len(edited):
        return []
    more = f" and {len(edited) - 1:,} more" if len(edited) > 1 else ""
    return [
        f"On {held.line(int(edited[0]))}{more}, 'label' was edited and {VERDICT!r} is empty. "
        "Only verdicts count: type the right label there."
    ]
