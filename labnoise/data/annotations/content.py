"""What the items are: a line of text to read each by, and the subset that it belongs to."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.column_names import is_named
from labnoise.data.tables.cells import TEXT, as_text, is_text
from labnoise.data.tables.coded import GAP, Coded, code_ids, match_ids
from labnoise.data.tables.columns import columns_named

CONTENT = re.compile(
    r"(.* )?(text|sentence|content|body|tweet|review|message|utterance|question|prompt|query"
    r"|premise|hypothesis|title|headline|passage|document|post|response|image|audio|video|url"
    r"|path|file ?name)( \w+)?"
)
LIKE_PROSE_OR_A_PATH = r"\D.*[ /\\.].*|.*[^\x00-\x7f]{4}.*"
MAX_COLUMNS, MAX_UNNAMED, ROWS_SAMPLED = 3, 2, 2_000
# In a long table, the columns that may be the item's text, and those that the user says are.
GUESSED, SHOWN = "text ", "shown "


def likely_content(names: Iterable[Any]) -> list[Any]:
    """From the names of the columns that have no other role."""
    names = list(names)
    return [name for name in names if is_named(name, CONTENT)][:MAX_COLUMNS] or names[:MAX_UNNAMED]


def content_columns(table: pd.DataFrame, show: Any, taken: Iterable[Any]) -> dict[str, pd.Series]:
    if show is not None:
        names = columns_named(table, show, "--show")
        return {f"{SHOWN}{at}": table[name] for at, name in enumerate(names)}
    taken = set(taken)
    free = (name for name in table.columns[:100] if name not in taken and is_text(table[name]))
    texts = [name for name in free if is_named(name, CONTENT) or _reads_like_content(table[name])]
    return {f"{GUESSED}{at}": table[name] for at, name in enumerate(likely_content(texts))}


def item_texts(item: Coded, answers: pd.DataFrame, others: Sequence[pd.DataFrame]) -> Any:
    """A text for each name in `item`, or None if no table has any.

    `item` codes the rows of `answers`. The `others`, such as gold, have an `item` of their own.
    """
    texts: pd.Series = pd.Series(np.nan, range(item.n_names), TEXT)
    for table in (answers, *others):
        columns = [name for name in table.columns if str(name).startswith((GUESSED, SHOWN))]
        if not columns:
            continue
        codes = item.codes if table is answers else match_ids(table["item"], item)
        parts = [
            _by_item(as_text(table[name]), codes, item.n_names)
            for name in columns
            if name.startswith(SHOWN) or _belongs_to_items(table[name], table["item"])
        ]
        line = parts[0] if parts else texts
        for part in parts[1:]:
            line = (line + " | " + part).fillna(line).fillna(part)
        texts = texts.fillna(line)
    return texts if texts.notna().any() else None


def _by_item(cells: pd.Series, codes: np.ndarray, n_items: int) -> pd.Series:
    rows = np.flatnonzero(cells.notna().to_numpy() & (codes != GAP))
    any_row = np.full(n_items, -1)
    any_row[codes[rows]] = rows
    return pd.Series(cells.array.take(any_row, allow_fill=True))


def _reads_like_content(column: pd.Series) -> bool:
    cells = column.head(50).dropna().tolist()
    return (
        sum(bool(re.fullmatch(LIKE_PROSE_OR_A_PATH, x, re.DOTALL)) for x in cells) > len(cells) / 2
    )


def _belongs_to_items(cells: pd.Series, items: pd.Series) -> bool:
    """It differs from item to item, and not from one person's answer to the next, as notes do."""
    sampled = items.isin(items.head(ROWS_SAMPLED // 10)).to_numpy() & cells.notna().to_numpy()
    rows = np.flatnonzero(sampled)[:ROWS_SAMPLED]
    pairs = pd.DataFrame({"item": code_ids(items.iloc[rows]).codes, "text": cells.array[rows]})
    n_items = pairs["item"].nunique()
    return len(pairs.drop_duplicates()) <= 1.1 * n_items and pairs["text"].nunique() >= n_items / 10
