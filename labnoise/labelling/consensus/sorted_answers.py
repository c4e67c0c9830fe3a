"""The answers in a standard order, and the arithmetic that the fitted models share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.tables.coded import GAP
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.counts import sparse_counts
from labnoise.stats.exact import probability_at_most

# A fit has converged once an iteration moves the log-likelihood per answer by less than this.
TOLERANCE = 1e-5
MAX_ITERATIONS = 300
# Each annotator's estimates are shrunk towards the team's, by a prior worth this many answers.
PRIOR_ANSWERS = 5
RULED_OUT = -1e9  # the log weight of an impossible class
SHOWN_WRONG = 0.01  # the p-value below which gold shows an annotator to be mostly wrong
TOKEN_WEIGHT = 0.01  # the least that an answer weighs


@dataclass(frozen=True, eq=False)
class SortedAnswers:
    """Answers sorted by item and annotator, with annotators numbered by a hash of their answers.

    Floating-point sums then run in the same order however the input is sorted and whatever the
    annotators are called, so that neither can change a label through rounding.

    Attributes:
        rows: Where each answer stands in the annotations.
        gold: A label code per item, or `GAP`.
        checked: Per item, whether gold or a second annotator can show an answer to be wrong.
    """

    item: Ints
    annotator: Ints
    label: Ints
    rows: Ints
    gold: Ints
    checked: Bools
    n_annotators: int
    n_classes: int

    @property
    def n_items(self) -> int:
        return len(self.gold)

    @property
    def known(self) -> Ints:
        """The items that have gold."""
        return np.flatnonzero(self.gold != GAP)

    @property
    def pair(self) -> Ints:
        """Per answer, a number that one annotator's answers on one item share."""
        keys = self.item * self.n_annotators + self.annotator
        return np.cumsum(np.diff(keys, prepend=-1) > 0) - 1

    def per_item(self, values: Floats | None = None) -> Floats:
        return np.bincount(self.item, values, self.n_items).astype(float)

    def per_annotator(self, values: Floats | None = None) -> Floats:
        return np.bincount(self.annotator, values, self.n_annotators).astype(float)

    def in_given_order(self, values: NDArray[Any]) -> NDArray[Any]:
        restored = np.empty_like(values)
        restored[self.rows] = values
        return restored

    def by_annotator_and_label(self) -> sparse.csr_array:
        """Items × (annotators × classes): who gave which answer."""
        shape = (self.n_items, self.n_annotators * self.n_classes)
        return sparse_counts(self.item, self.annotator * self.n_classes + self.label, shape)

    def label_counts(self, weights: Floats) -> sparse.csr_array:
        """Items × classes: the summed weights of the answers."""
        return sparse_counts(self.item, self.label, (self.n_items, self.n_classes), weights)

    def vote_shares(self, weights: Floats) -> sparse.csr_array:
        """`label_counts`, scaled so that each item sums to 1."""
        return self.label_counts(weights / self.per_item(weights)[self.item])

    def skill_ceilings(self) -> Floats:
        """Per annotator 1, or their accuracy on gold if it shows them to be mostly wrong."""
        gold = self.gold[self.item]
        right = self.per_annotator(gold == self.label)
        marked = self.per_annotator(1.0 * (gold != GAP))
        shown_wrong = probability_at_most(right, marked, 0.5) < SHOWN_WRONG
        return np.where(shown_wrong, np.maximum(right / np.maximum(marked, 1), TOKEN_WEIGHT), 1.0)

    def starting_weights(self) -> Floats:
        """Per answer. EM finds a local optimum, so those who fail gold start with little weight."""
        return self.skill_ceilings()[self.annotator]


def sort_answers(annotations: Annotations, *, use_gold: bool) -> SortedAnswers:
    item, label = (coded.codes.astype(np.int64) for coded in (annotations.item, annotations.label))
    n_items, n_annotators = annotations.item.n_names, annotations.annotator.n_names
    n_classes = annotations.label.n_names
    signature = np.zeros(n_annotators, np.uint64)
    np.add.at(signature, annotations.annotator.codes, pd.util.hash_array(item * n_classes + label))
    annotator = np.argsort(np.argsort(signature, kind="stable"))[annotations.annotator.codes]
    rows = np.argsort((item * n_annotators + annotator) * n_classes + label)
    item, annotator, label = item[rows], annotator[rows], label[rows]

    gold = annotations.gold_codes if use_gold else np.full(n_items, GAP)
    checked = gold != GAP
    checked[item[1:][(item[1:] == item[:-1]) & (annotator[1:] != annotator[:-1])]] = True
    return SortedAnswers(item, annotator, label, rows, gold, checked, n_annotators, n_classes)


def normalise_logs(logs: Floats) -> float:
    """Turn each row of log weights into probabilities, in place; return the log-likelihood."""
    # Several times faster than scipy's softmax on rows as short as these.
    top = np.maximum.reduceat(logs.ravel(), np.arange(0, logs.size, logs.shape[1]))
    logs -= top[:, None]
    np.exp(logs, out=logs)
    total = np.einsum("ik->i", logs)
    logs /= total[:, None]
    return float(top.sum(dtype=float) + np.log(total).sum(dtype=float))


def has_converged(history: list[float], n_answers: int) -> bool:
    """`history` holds the log-likelihood after each iteration."""
    return len(history) > 1 and abs(history[-1] - history[-2]) < TOLERANCE * n_answers
