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
from labnoise.stats.exact import chance_of_at_most

# A fit has settled once a round moves the log-likelihood per answer by less than this.
TOLERANCE = 1e-5
MAX_ROUNDS = 300
# A newcomer is taken to be like the team, as firmly as if they had given this many answers.
PRIOR_ANSWERS = 5
RULED_OUT = -1e9
SHOWN_WRONG = 0.01
TOKEN_WEIGHT = 0.01


@dataclass(frozen=True, eq=False)
class Ballots:
    """Answers sorted by item and person, with people numbered by what they answered.

    Sums then run in one order whatever the rows' order and the people's names, so a fit cannot
    amplify a rounding difference into another label.

    Attributes:
        rows: Where each answer stands in the annotations.
        gold: A label code per item, or `GAP`.
        checked: Per item, whether gold or a second person can show an answer to be wrong.
    """

    item: Ints
    person: Ints
    label: Ints
    rows: Ints
    gold: Ints
    checked: Bools
    n_people: int
    n_classes: int

    @property
    def n_items(self) -> int:
        return len(self.gold)

    @property
    def known(self) -> Ints:
        """The items that have gold."""
        return np.flatnonzero(self.gold != GAP)

    def per_item(self, values: Floats | None = None) -> Floats:
        return np.bincount(self.item, values, self.n_items).astype(float)

    def per_person(self, values: Floats | None = None) -> Floats:
        return np.bincount(self.person, values, self.n_people).astype(float)

    def in_given_order(self, values: NDArray[Any]) -> NDArray[Any]:
        restored = np.empty_like(values)
        restored[self.rows] = values
        return restored

    def by_person_and_label(self) -> sparse.csr_array:
        """Items × (people × classes): who gave which answer."""
        shape = (self.n_items, self.n_people * self.n_classes)
        return sparse_counts(self.item, self.person * self.n_classes + self.label, shape)

    def label_counts(self, weights: Floats) -> sparse.csr_array:
        """Items × classes: the summed weights of the answers."""
        return sparse_counts(self.item, self.label, (self.n_items, self.n_classes), weights)

    def vote_shares(self, weights: Floats) -> sparse.csr_array:
        """`label_counts`, scaled so that each item sums to 1."""
        return self.label_counts(weights / self.per_item(weights)[self.item])

    def skill_ceilings(self) -> Floats:
        """Per person 1, or their accuracy on gold if it shows them to be mostly wrong."""
        gold = self.gold[self.item]
        right, marked = self.per_person(gold == self.label), self.per_person(1.0 * (gold != GAP))
        shown_wrong = chance_of_at_most(right, marked, 0.5) < SHOWN_WRONG
        return np.where(shown_wrong, np.maximum(right / np.maximum(marked, 1), TOKEN_WEIGHT), 1.0)

    def starting_weights(self) -> Floats:
        """Per answer. A fit stays near its start, so a wrong majority must not set that start."""
        return self.skill_ceilings()[self.person]


def ballots_of(annotations: Annotations, *, use_gold: bool) -> Ballots:
    item, label = (coded.codes.astype(np.int64) for coded in (annotations.item, annotations.label))
    n_items, n_people = annotations.item.n_names, annotations.annotator.n_names
    n_classes = annotations.label.n_names
    signature = np.zeros(n_people, np.uint64)
    np.add.at(signature, annotations.annotator.codes, pd.util.hash_array(item * n_classes + label))
    person = np.argsort(np.argsort(signature, kind="stable"))[annotations.annotator.codes]
    rows = np.argsort((item * n_people + person) * n_classes + label)
    item, person, label = item[rows], person[rows], label[rows]

    gold = annotations.gold_codes if use_gold else np.full(n_items, GAP)
    checked = gold != GAP
    checked[item[1:][(item[1:] == item[:-1]) & (person[1:] != person[:-1])]] = True
    return Ballots(item, person, label, rows, gold, checked, n_people, n_classes)


def normalise_logs(logs: Floats) -> float:
    """Turn each row of log weights into probabilities, in place; return the log-likelihood."""
    # Several times faster than scipy's softmax on rows as short as these.
    top = np.maximum.reduceat(logs.ravel(), np.arange(0, logs.size, logs.shape[1]))
    logs -= top[:, None]
    np.exp(logs, out=logs)
    total = np.einsum("ik->i", logs)
    logs /= total[:, None]
    return float(top.sum(dtype=float) + np.log(total).sum(dtype=float))


def has_settled(history: list[float], n_answers: int) -> bool:
    """`history` holds the log-likelihood after each round."""
    return len(history) > 1 and abs(history[-1] - history[-2]) < TOLERANCE * n_answers
