"""How far a verdict on one row carries over to the rows around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from labnoise.data.dataset.neighbours import nearest_in_sample
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.seeding import rng_for

MAX_NODES = 1500  # the cost of a round grows with its cube
NEIGHBOURS = 8
FALL_OFF = 3.0  # a node's farthest link weighs exp(-FALL_OFF)
CARRY = 0.9  # how much of a verdict survives each step along a link


@dataclass(frozen=True, eq=False)
class Graph:
    """Links between near rows. Past `MAX_NODES` rows, each row joins the nearest of a sample.

    Attributes:
        node: The node of each row.
        links, strengths: Nodes × neighbours.
    """

    node: Ints
    links: Ints
    strengths: Floats

    @cached_property
    def closeness(self) -> Floats:
        """Nodes × nodes, from 0 to 1: the kernel of label spreading."""
        n_nodes = len(self.links)
        weights = np.zeros((n_nodes, n_nodes), np.float32)
        np.put_along_axis(weights, self.links, self.strengths, axis=1)
        weights += weights.T
        scale = weights.sum(axis=1) ** -0.5
        identity = np.eye(n_nodes, dtype=np.float32)
        kernel = linalg.inv(identity - CARRY * weights * scale * scale[:, None])
        scale = np.diag(kernel) ** -0.5
        return np.clip(kernel * scale * scale[:, None], 0, 1)

    def spread(self, rows: Ints, votes: Floats) -> Floats:
        """Rows × classes: the `votes` of `rows` that reach each row, its own left out."""
        nodes, position = np.unique(self.node[rows], return_inverse=True)
        by_node = np.zeros((len(nodes), votes.shape[1]))
        np.add.at(by_node, position, votes)
        reached = (self.closeness[nodes].T @ by_node)[self.node]
        reached[rows] -= votes
        return np.maximum(reached, 0)


def build_graph(embedding: Floats, order: Ints) -> Graph | None:
    """Link the rows of `embedding`. `order` settles the sample and ties; None for too few rows."""
    if len(order) <= NEIGHBOURS or not embedding.shape[1]:
        return None
    sample = order[np.sort(rng_for("review graph").permutation(len(order))[:MAX_NODES])]
    node, near = nearest_in_sample(embedding, sample, NEIGHBOURS)
    gaps = near.distances**2
    farthest = np.maximum(gaps.max(axis=1, keepdims=True), 1e-12)
    return Graph(node=node, links=near.rows, strengths=np.exp(-FALL_OFF * gaps / farthest))
