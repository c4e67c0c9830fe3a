"""What `find` says before any verdict. It is costly and never changes, so it is also cached."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from labnoise.cleaning.find.find import Findings
from labnoise.cleaning.find.scoring import with_doubt
from labnoise.cleaning.review.graph import Graph, build_graph
from labnoise.cleaning.sheets.ids import id_order
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.giveaways import giveaways_in, without_giveaways
from labnoise.data.images.images import Images
from labnoise.data.tables.reading import tables_in
from labnoise.data.tables.writing import replacing
from labnoise.stats.arrays import Bools, Floats, Ints

MIN_ROWS_CACHED = 2000  # below this, finding again is quick enough not to need another file
ARRAYS = ("evidence", "noise", "judged", "flagged", "no_class", "order")
GRAPH_ARRAYS = ("node", "links", "strengths")


@dataclass(frozen=True, eq=False)
class FinderOutput:
    """The arrays of `Findings` that a review needs, and the rows' neighbour graph.

    Attributes:
        evidence: With `Findings.doubt` in it.
        order: The rows sorted by id. Draws and ties follow it, so row order changes nothing.
        graph: None where there are only probabilities.
    """

    dataset: Dataset
    evidence: Floats
    noise: Floats
    judged: Bools
    flagged: Bools
    no_class: Bools
    trust: str
    order: Ints
    graph: Graph | None

    @property
    def given(self) -> Ints:
        return self.dataset.labels.codes


def from_findings(found: Findings) -> FinderOutput:
    dataset, order = found.dataset, id_order(found.dataset)
    graph = None if found.embedding is None else build_graph(found.embedding, order)
    return FinderOutput(
        dataset=dataset,
        evidence=with_doubt(found.evidence, dataset.labels.codes, found.doubt),
        noise=found.noise,
        judged=found.judged,
        flagged=found.flagged,
        no_class=found.no_class,
        trust=found.trust,
        order=order,
        graph=graph,
    )


def load_cache(sheet: Path, key: str, dataset: Dataset) -> FinderOutput | None:
    """None if the cache is missing, damaged or made from other input."""
    with (
        suppress(OSError, ValueError, KeyError, EOFError, BadZipFile),
        _cache_path(sheet).open("rb") as file,
        np.load(file) as stored,
    ):
        if stored["key"] == key:
            graph = Graph(**{n: stored[n] for n in GRAPH_ARRAYS}) if "node" in stored else None
            arrays = {name: stored[name] for name in ARRAYS}
            dataset = without_giveaways(dataset, stored["giveaways"].tolist())
            return FinderOutput(dataset=dataset, trust=str(stored["trust"]), graph=graph, **arrays)
    return None


def save_cache(sheet: Path, key: str, finder: FinderOutput) -> None:
    """Does nothing where the folder cannot be written: the next round is only slower."""
    if finder.dataset.n_rows < MIN_ROWS_CACHED:
        return
    arrays = {name: getattr(finder, name) for name in ARRAYS}
    arrays["giveaways"] = np.array(giveaways_in(finder.dataset), str)
    if finder.graph:
        arrays |= {name: getattr(finder.graph, name) for name in GRAPH_ARRAYS}
    with suppress(OSError), replacing(_cache_path(sheet)) as draft:
        np.savez(draft, key=key, trust=finder.trust, **arrays)


def _cache_path(sheet: Path) -> Path:
    return Path(f"{sheet}.cache.npz")


def cache_key(data: Path, images: Images | None, options: object) -> str:
    """Changes with every byte of the data, every option and the version of labnoise."""
    digest = hashlib.sha256()
    for path in tables_in(data) if images is None or images.class_depth is None else ():
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    if images is not None:
        names = [source if isinstance(source, Path) else None for source in images.sources]
        digest.update(repr((names, images.digests.tolist())).encode())
    digest.update(repr((version("labnoise"), options)).encode())
    return digest.hexdigest()
