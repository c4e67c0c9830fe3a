"""What is known before any verdict. It is the costly part of a round, and never changes."""

from dataclasses import dataclass

from labnoise.cleaning.find.find import Findings
from labnoise.cleaning.review.graph import Graph, build_graph
from labnoise.cleaning.sheets import id_order
from labnoise.data.dataset.dataset import Dataset
from labnoise.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Clues:
    """The finder's view of the rows, as in `Findings`, and their neighbour graph.

    Attributes:
        order: The rows sorted by id. Draws and ties follow it, so row order changes nothing.
        graph: None where there are only probabilities.
    """

    dataset: Dataset
    evidence: Floats
    noise: Floats
    judged: Bools
    flagged: Bools
    trust: str
    order: Ints
    graph: Graph | None

    @property
    def given(self) -> Ints:
        return self.dataset.labels.codes


def clues_from(found: Findings) -> Clues:
    dataset, order = found.dataset, id_order(found.dataset)
    graph = None if found.embedding is None else build_graph(found.embedding, order)
    return Clues(
        dataset, found.evidence, found.noise, found.judged, found.flagged, found.trust, order, graph
    )
