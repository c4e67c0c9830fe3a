"""Vectors on disk, by model and by the digest of what was encoded."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labnoise.data.tables.locking import locked
from labnoise.stats.arrays import Floats

RECIPE = 1  # raise it when the same model and content would give other vectors
STORED = np.dtype("<f2")
KEYS_AT_ONCE = 500


@dataclass(frozen=True)
class Cache:
    """`is_kept` is False if the folder cannot be written, and the vectors last for this run."""

    database: sqlite3.Connection
    is_kept: bool

    def read(self, keys: Sequence[str]) -> Iterator[tuple[str, Floats]]:
        for start in range(0, len(keys), KEYS_AT_ONCE):
            some = keys[start : start + KEYS_AT_ONCE]
            query = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(some))})"
            for key, vector in self.database.execute(query, some):
                yield key, np.frombuffer(vector, STORED)

    def write(self, vectors: Mapping[str, Floats]) -> None:
        """Each call is saved whole, so an interrupted run goes on from the last."""
        rows = [(key, vector.astype(STORED).tobytes()) for key, vector in vectors.items()]
        with self.database:
            self.database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)


def cache_folder() -> Path:
    from platformdirs import user_cache_path  # part of the extra

    return Path(os.environ.get("LABNOISE_CACHE") or user_cache_path("labnoise", appauthor=False))


@contextmanager
def open_cache(model_digest: str) -> Iterator[Cache]:
    """Runs with one model take turns, so the workers of one test run encode each row once."""
    path = cache_folder() / f"{model_digest}-{RECIPE}.sqlite"
    with ExitStack() as stack:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(locked(path))
            cache = Cache(_connected(path), is_kept=True)
        except (OSError, sqlite3.Error):
            cache = Cache(_connected(":memory:"), is_kept=False)
        with closing(cache.database):
            yield cache


def _connected(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path)
    try:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
        with database:
            database.execute("DELETE FROM vectors WHERE key = ''")  # fails if it is read-only
    except sqlite3.Error:
        database.close()
        raise
    return database
