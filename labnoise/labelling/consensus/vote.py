"""The plain vote and the median, and how a table of shares becomes labels and ties."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.tables.coded import GAP
from labnoise.labelling.label_counts import count_labels, rows_of
from labnoise.stats.arrays import Bools, Floats, Ints

TIE = 1e-6


@dataclass(frozen=True, eq=False)
class Labels:
    """A label code per item. An item without answers has `GAP`, and a confidence of NaN.

    `converged` is False if a fit ran out of iterations.
    """

    codes: Ints
    confidence: Floats
    tied: Bools
    converged: bool = True


def plain_vote(annotations: Annotations) -> Labels:
    """Each item's most frequent answer, with its share of the votes. Ignores gold."""
    counts = count_labels(annotations.item, annotations.label)
    return pick_largest(counts.table, preferred_classes(annotations))


def plain_median(annotations: Annotations) -> Labels:
    """Each item's middle answer, with its share of the votes. Ignores gold."""
    return pick_median(count_labels(annotations.item, annotations.label).table)


def preferred_classes(annotations: Annotations) -> Ints:
    """Class codes in the order that settles ties: the most used first, then by name."""
    used = np.bincount(annotations.label.codes, minlength=annotations.label.n_names)
    return np.argsort(-used, kind="stable")


def pick_largest(table: sparse.csr_array, by_preference: Ints) -> Labels:
    """The largest column of each row, with its share of the row."""
    n_rows, row = table.shape[0], rows_of(table)
    most = np.zeros(n_rows)
    np.maximum.at(most, row, table.data)
    leads = table.data >= most[row] - TIE
    best = np.full(n_rows, len(by_preference))
    np.minimum.at(best, row[leads], np.argsort(by_preference)[table.indices[leads]])
    return Labels(
        codes=np.append(by_preference, GAP)[best],
        confidence=most / np.where(most > 0, np.bincount(row, table.data, n_rows), np.nan),
        tied=np.bincount(row[leads], minlength=n_rows) > 1,
    )


def pick_median(table: sparse.csr_array) -> Labels:
    """The column at which each row reaches half of its sum; the lower one on a tie."""
    table = table.sorted_indices()
    n_rows, row = table.shape[0], rows_of(table)
    shares = table.data / np.bincount(row, table.data)[row]
    running = np.cumsum(shares)
    reached = running - (running - shares)[table.indptr[row]]
    crosses = (reached >= 0.5 - TIE) & (reached - shares < 0.5 - TIE)
    codes, confidence, tied = np.full(n_rows, GAP), np.full(n_rows, np.nan), np.zeros(n_rows, bool)
    codes[row[crosses]] = table.indices[crosses]
    confidence[row[crosses]] = shares[crosses]
    tied[row[crosses]] = reached[crosses] <= 0.5 + TIE
    return Labels(codes, confidence, tied)
