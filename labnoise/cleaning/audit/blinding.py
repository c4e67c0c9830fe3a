"""What a blind sheet shows: the columns that the user names, or else the one text of each row."""

import re
import sys
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from labnoise.cleaning.audit.predictions import Predictions
from labnoise.cleaning.audit.telling_ids import ids_reveal
from labnoise.cleaning.sheets.checks import Checks
from labnoise.cleaning.sheets.ids import ids_of
from labnoise.cleaning.sheets.sheet import VERDICT, as_texts
from labnoise.data.dataset.column_kinds import UNSPACED_WORD, LeftOut
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.readable import names_of_columns, readable_columns
from labnoise.data.tables.columns import columns_named, find_column
from labnoise.errors import MAX_NAMES_LISTED, InputError, flags, listed
from labnoise.stats.arrays import Ints

ROWS_EXAMINED = 2_000
MIN_WORDS = 3
UNCLEAR = (
    "Say what reviewers should see of each row. Repeat --show for more columns, and leave out any "
    "that was made from a label or a prediction."
)
NOTHING_TO_SHOW = (
    "The ids give the labels away, and the data has nothing else for reviewers to see. Give each "
    "row its content, or an id that says nothing."
)


def blind_columns(
    dataset: Dataset, predictions: Predictions, longest: Checks, order: Ints, show: Sequence[str]
) -> tuple[list[str], bool, list[str]]:
    """What new lines show, whether their ids are hidden, and notes. A sheet goes on as it began."""
    earlier = [name for facts in longest.facts for name in facts["models"]]
    secret, held = {str(dataset.label_column), *predictions.names, *earlier}, longest.verdicts
    id_name, notes = ids_of(dataset).name, []
    if held.record:
        hides_ids = held.record.hides_ids
        if not show:
            before = longest.facts[-1].get("shown", held.sheet.columns)
            there = names_of_columns(dataset)
            there -= {column.name for column in dataset.columns if column.reason == LeftOut.ASKED}
            return [n for n in before if n in there - {*secret, id_name, VERDICT}], hides_ids, []
    else:
        reveal = ids_reveal(dataset, np.vstack([dataset.labels.codes, predictions.codes]), order)
        hides_ids = reveal and not any(_is_id(dataset, name) for name in show)
        if hides_ids:
            notes.append(
                f"The ids give the labels away, so the sheet leaves off {id_name!r}. Its lines go "
                "by sheet_no."
            )
        elif reveal:
            notes.append(f"Shown as you asked, but the ids give the labels away: {id_name!r}.")
    names = _columns_to_show(dataset, show, secret, hides_ids=hides_ids)
    copies = {column.name for column in dataset.columns if column.reason == LeftOut.LABEL_COPY}
    if shown := [name for name in names if name in copies]:
        notes.append(f"Shown as you asked, but a copy of the label: {listed(shown)}.")
    if not names and dataset.images is None:
        notes.append("The sheet shows only ids, so a reviewer has to look each row up.")
    return names, hides_ids, notes


def _columns_to_show(
    dataset: Dataset, show: Sequence[str], secret: Collection[str], *, hides_ids: bool
) -> list[str]:
    """No column can be proved harmless, so where there is a choice, the user makes it."""
    id_name = str(ids_of(dataset).name)
    table = readable_columns(dataset, max_numbers=sys.maxsize)
    table = table.drop(columns=[*secret, id_name], errors="ignore")
    if show:
        return _named(dataset, show, table, secret)
    if dataset.images is not None:  # whose names may tell; the page has the pictures
        return []
    if table.shape[1] == 1 and _is_prose(table.iloc[:, 0], dataset.labels.n_names):
        return list(table.columns)
    if not (table.shape[1] or hides_ids):
        return []
    choices = {flags(show=name): "reviewers see it" for name in table.columns[:MAX_NAMES_LISTED]}
    if table.shape[1] > 1:
        choices[flags(show="*")] = f"all {table.shape[1]:,} such columns"
    lookup = "they give the labels away" if hides_ids else "reviewers look each row up"
    choices[flags(show=id_name)] = f"only the ids; {lookup}"
    raise InputError(UNCLEAR if table.shape[1] else NOTHING_TO_SHOW, choices)


def _is_id(dataset: Dataset, name: str) -> bool:
    return find_column(ids_of(dataset).to_frame(), name) is not None


def _named(
    dataset: Dataset, show: Sequence[str], offered: pd.DataFrame, secret: Collection[str]
) -> list[str]:
    """A pattern matches only columns that have no other role."""
    names: list[str] = []
    for given in (name for name in show if not _is_id(dataset, name)):
        is_pattern = re.search(r"[*?]", given)
        table = offered if is_pattern else readable_columns(dataset, [given])
        names += columns_named(table, [given], "--show")
    if barred := [name for name in names if name in secret]:
        raise InputError(f"The sheet is blind, so it cannot show {barred[0]!r}.")
    return list(dict.fromkeys(names))


def _is_prose(column: pd.Series, n_classes: int) -> bool:
    """Sentences that differ from row to row, unlike a class's description or a file's path."""
    texts = as_texts(column)
    if texts.nunique() <= max(len(texts) / 2, 2 * n_classes):
        return False
    texts = texts.iloc[:: max(1, len(texts) // ROWS_EXAMINED)]
    words = np.maximum(texts.str.count(" ") + 1, texts.str.count(UNSPACED_WORD))
    is_path = texts.str.contains(r"\S[/\\]\S|\.[A-Za-z]\w{1,3}$")
    return bool(np.median(words) >= MIN_WORDS and is_path.mean() < 0.9)
