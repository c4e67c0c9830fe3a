"""The lines of a sheet that a person can answer, each with its row and its verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from labnoise.cleaning.sheets.checks import as_checks
from labnoise.cleaning.sheets.ids import distinct_ids, ids_of
from labnoise.cleaning.sheets.sheet import VERDICT, Purpose, Verdicts, as_texts
from labnoise.cleaning.sheets.words import BLANK, REMOVE, special_words, words_for
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.tables.coded import GAP, Coded
from labnoise.data.tables.labels import match_labels


@dataclass(frozen=True)
class Line:
    """
    Attributes:
        number: Its `sheet_no`; or, for a row that a reviewer added, `r` and the row's position.
        row: The position in the data.
        verdict: As the sheet spells it; None while it waits.
        label, suggested: None in an audit. A row drawn at random has no suggestion.
        places: Where on the sheet it stands, which may be more than once.
    """

    number: str
    row: int
    verdict: str | None
    label: str | None
    suggested: str | None
    is_random: bool
    places: tuple[int, ...]

    def with_verdict(self, verdict: str | None) -> "Line":
        return replace(self, verdict=verdict)


@dataclass(frozen=True, eq=False)
class Lines:
    """A sheet, and its lines by number in the order in which they were handed out."""

    verdicts: Verdicts
    by_number: Mapping[str, Line]

    def answered(self, answers: Mapping[str, str | None]) -> "Lines":
        cells, lines = self.verdicts.sheet[VERDICT].to_numpy(object, copy=True), {}
        for number, verdict in answers.items():
            lines[number] = self.by_number[number].with_verdict(verdict)
            cells[list(lines[number].places)] = verdict
        column = pd.Series(cells, self.verdicts.sheet.index, dtype=object)
        sheet = self.verdicts.sheet.assign(**{VERDICT: column})
        return Lines(replace(self.verdicts, sheet=sheet), {**self.by_number, **lines})


def read_lines(
    verdicts: Verdicts | None, dataset: Dataset, classes: Coded, purpose: Purpose
) -> Lines:
    """Without the rows that are gone or set aside, on which a verdict would not count."""
    checks = as_checks(verdicts, dataset, purpose, labels=classes)
    entries, held, words = checks.entries, checks.verdicts, words_for(classes)
    ids = as_texts(held.with_ids().sheet[str(ids_of(dataset).name)])
    rows = distinct_ids(dataset).get_indexer(pd.Index(ids))
    places = pd.Series(rows).groupby(rows).indices
    is_blind = purpose == "audit"
    is_idle = entries.rounds == 0 if is_blind else entries.is_relabelled
    is_open = entries.is_listed & ~(entries.is_gone | entries.is_changed | is_idle)
    numbers = held.record.numbers if held.record else []
    suggestions, lines = _suggestions(held, classes), {}
    for entry in np.flatnonzero(is_open).tolist():
        row, code = int(entries.rows[entry]), int(entries.codes[entry])
        number = numbers[entry] if entry < len(numbers) else f"r{row}"
        given, own = int(dataset.labels.codes[row]), tuple(np.asarray(places[row]).tolist())
        suggested = int(suggestions[own[0]])
        lines[number] = Line(
            number=number,
            row=row,
            verdict=None if code == BLANK else words[code],
            label=None if is_blind else words.get(given),
            suggested=None if is_blind or suggested == given else words.get(suggested),
            is_random=bool(entries.is_random[entry]),
            places=own,
        )
    return Lines(held, lines)


def _suggestions(verdicts: Verdicts, classes: Coded) -> np.ndarray:
    if "suggested" not in verdicts.sheet:
        return np.full(len(verdicts.sheet), GAP)
    cells = verdicts.sheet["suggested"]
    is_remove = (as_texts(cells) == special_words(classes)[1]).to_numpy()
    return np.where(is_remove, REMOVE, match_labels(cells, classes))
