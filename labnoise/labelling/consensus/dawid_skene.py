"""Dawid and Skene's model as published: a free confusion matrix per annotator, fitted by plain EM.

Dawid and Skene 1979, Applied Statistics 28(1).
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from labnoise.data.tables.coded import GAP
from labnoise.labelling.consensus.sorted_answers import (
    MAX_ITERATIONS,
    RULED_OUT,
    SortedAnswers,
    has_converged,
    normalise_logs,
)
from labnoise.labelling.consensus.vote import TIE
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.counts import sparse_counts

FLOOR = 1e-10
MAX_CELLS = 20_000_000
MAX_CANDIDATES = 8


@dataclass(frozen=True, eq=False)
class DawidSkeneFit:
    """`posterior` is items × classes; `shares` is each class's share of the items."""

    posterior: sparse.csr_array
    shares: Floats
    converged: bool


@dataclass(frozen=True, eq=False)
class _Layout:
    """Which classes each item may have, and which cells of the matrices its answers then touch.

    Attributes:
        classes: Items × slots, `GAP` in a slot that is not used.
        incidence: Which cells each item's answers touch. `incidence @ cells` sums over them.
        matrix_row: Per cell, a number for its annotator and true class.
    """

    classes: Ints
    incidence: sparse.csr_array
    matrix_row: Ints


def fit_dawid_skene(answers: SortedAnswers) -> DawidSkeneFit:
    """Start from the vote shares. Items with gold keep their gold label throughout."""
    n_classes = answers.n_classes
    start = answers.vote_shares(answers.starting_weights())
    fits = max(answers.n_items, answers.n_annotators * n_classes) * n_classes <= MAX_CELLS
    layout = _every_class(answers) if fits else _given_classes(answers, start)
    classes, matrix_row = layout.classes, layout.matrix_row
    incidence = layout.incidence.astype(np.float32)
    gold = answers.gold[:, None]
    ruled_out = np.nonzero((classes == GAP) | ((gold != GAP) & (classes != gold)))
    unanswered = np.flatnonzero(answers.per_item() == 0)

    posterior = start.toarray() if fits else _look_up(start, classes)
    posterior[answers.known] = (classes == gold)[answers.known]
    posterior = posterior.astype(np.float32)
    history: list[float] = []
    while len(history) < MAX_ITERATIONS and not has_converged(history, len(answers.item)):
        if fits:
            totals = np.einsum("ik->k", posterior, dtype=float)
        else:
            totals = np.bincount(classes.ravel() + 1, posterior.ravel(), n_classes + 1)[1:]
        shares = np.maximum(totals / totals.sum(), FLOOR)
        counts = np.maximum(incidence.T @ posterior.reshape(incidence.shape[0], -1), FLOOR)
        probabilities = counts / np.bincount(matrix_row.ravel(), counts.ravel())[matrix_row]
        posterior = (incidence @ np.log(probabilities).astype(np.float32)).reshape(classes.shape)
        log_shares = np.log(shares).astype(np.float32)
        posterior += log_shares if fits else log_shares[classes]
        posterior[ruled_out] = RULED_OUT
        history.append(normalise_logs(posterior))
        posterior[unanswered] = 0

    kept = posterior > TIE
    ends = np.append(0, np.cumsum(kept.sum(axis=1)))
    table = sparse.csr_array((posterior[kept].astype(float), classes[kept], ends), start.shape)
    return DawidSkeneFit(table, shares, has_converged(history, len(answers.item)))


def _every_class(answers: SortedAnswers) -> _Layout:
    n_classes = answers.n_classes
    rows = np.arange(answers.n_annotators * n_classes).reshape(-1, n_classes)
    classes = np.tile(np.arange(n_classes), (answers.n_items, 1))
    return _Layout(classes, answers.by_annotator_and_label(), np.repeat(rows, n_classes, axis=0))


def _given_classes(answers: SortedAnswers, votes: sparse.csr_array) -> _Layout:
    """Where full tables would not fit in memory, an item may have only its most given classes."""
    n_classes, cells = answers.n_classes, votes.tocoo()
    order = np.lexsort((-cells.data, cells.row))
    slot = np.arange(len(order)) - votes.indptr[cells.row]
    kept = slot < MAX_CANDIDATES
    classes = np.full((answers.n_items, slot[kept].max() + 1), GAP)
    classes[cells.row[kept], slot[kept]] = cells.col[order][kept]
    classes[answers.known] = GAP
    classes[answers.known, 0] = answers.gold[answers.known]

    answer, slot = np.nonzero((classes != GAP)[answers.item])
    item = answers.item[answer]
    row = pd.factorize(answers.annotator[answer] * n_classes + classes[item, slot])[0]
    cell, keys = pd.factorize(row * n_classes + answers.label[answer])
    incidence = sparse_counts(item * classes.shape[1] + slot, cell, (classes.size, len(keys)))
    return _Layout(classes, incidence, keys[:, None] // n_classes)


def _look_up(table: sparse.csr_array, classes: Ints) -> Floats:
    values, used = np.zeros(classes.shape), np.nonzero(classes != GAP)
    values[used] = table[used[0], classes[used]]
    return values
