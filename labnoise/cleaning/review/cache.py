"""Keep the finder's work beside a verdict sheet, so that a large review pays for it once."""

import hashlib
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from labnoise.cleaning.review.finder_output import Clues
from labnoise.cleaning.review.graph import Graph
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.tables.writing import replacing

MIN_ROWS = 2000  # below this, finding again is quick enough not to need another file
ARRAYS = ("evidence", "noise", "judged", "flagged", "order")
GRAPH_ARRAYS = ("node", "links", "strengths")


def load_clues(sheet: Path, key: str, dataset: Dataset) -> Clues | None:
    """None if the cache is missing, damaged or made from other input."""
    with (
        suppress(OSError, ValueError, KeyError, EOFError, BadZipFile),
        _path(sheet).open("rb") as file,
        np.load(file) as stored,
    ):
        if stored["key"] == key:
            graph = Graph(*(stored[name] for name in GRAPH_ARRAYS)) if "node" in stored else None
            arrays = {name: stored[name] for name in ARRAYS}
            return Clues(dataset, trust=str(stored["trust"]), graph=graph, **arrays)
    return None


def save_clues(sheet: Path, key: str, clues: Clues) -> None:
    """Does nothing where the folder cannot be written: the next round is only slower."""
    if clues.dataset.n_rows < MIN_ROWS:
        return
    arrays = {name: getattr(clues, name) for name in ARRAYS}
    if clues.graph:
        arrays |= {name: getattr(clues.graph, name) for name in GRAPH_ARRAYS}
    with suppress(OSError), replacing(_path(sheet)) as draft:
        np.savez(draft, key=key, trust=clues.trust, **arrays)


def _path(sheet: Path) -> Path:
    return Path(f"{sheet}.cache.npz")


def cache_key(data: Path, options: object) -> str:
    """Changes with every byte of the data, every option and the version of labnoise."""
    with data.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(repr((version("labnoise"), options)).encode())
    return digest.hexdigest()
