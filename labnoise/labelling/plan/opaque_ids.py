"""Ids and orders that say nothing about an item, and that no annotator can work out."""

import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.tables.cells import TEXT

# No vowels and no digits: an id never spells a word, and no spreadsheet takes it for a number or
# a date. Two of a million ids are alike less than once in a million programmes.
LETTERS = np.array(list("bcdfghjkmnpqrstvwxyz"))
ID_LENGTH = 14


def digest(*parts: Any) -> str:
    """SHA-256 of text, numbers and lists of them."""
    return hashlib.sha256(json.dumps(parts, ensure_ascii=False).encode()).hexdigest()


def cells_of(table: pd.DataFrame) -> list[Any]:
    columns = [[name, table[name].fillna("").tolist()] for name in table]
    return [table.index.tolist(), *columns]


def opaque_ids(secret: str, count: int) -> pd.Index:
    """A cryptographic stream, so that no number of ids tells anything of the others."""
    stream = hashlib.shake_256(f"ids {secret}".encode()).digest(count * ID_LENGTH)
    letters = LETTERS[np.frombuffer(stream, np.uint8) % len(LETTERS)]
    return pd.Index(letters.view(f"U{ID_LENGTH}"), dtype=TEXT)


def secret_rng(secret: str) -> np.random.Generator:
    # All 256 bits: a 32-bit seed could be found by trying each against the order of a list.
    return np.random.default_rng(int(digest("draws", secret), 16))
