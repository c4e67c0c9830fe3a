"""What the rows hold, as numbers. Nothing here looks at a label."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from labnoise.cleaning.find.text_models import term_weights, topics
from labnoise.data.dataset.column_kinds import Column, make_encoder
from labnoise.errors import InputError
from labnoise.stats.arrays import Floats, Ints

# Columns share a scale, as pixels and embeddings do, if the median one is at least this wide
# beside the widest.
SHARED_SCALE = 1 / 8
MAX_DEVIATIONS = 5
# Among other columns, text counts for at least as much as this many of them.
MIN_TEXT_WEIGHT = 2


@dataclass(frozen=True, eq=False)
class Content:
    """The rows, described two ways.

    Attributes:
        points: Rows × dimensions. Rows that are alike are near in Euclidean distance.
        n_numbers: How many of the first dimensions are numeric columns.
        n_topics: How many of the last dimensions sum up the `terms`.
        terms: Rows × terms, for text and sparse matrices.
    """

    points: Floats
    n_numbers: int
    n_topics: int
    terms: sparse.csr_array | None

    def take(self, rows: Ints) -> "Content":
        terms = None if self.terms is None else self.terms[rows]
        return Content(self.points[rows], self.n_numbers, self.n_topics, terms)

    def ranked(self) -> Floats:
        """`points` with each numeric column as its ranks, which no skew or outlier can stretch."""
        points = self.points.copy()
        numbers = points[:, : self.n_numbers]
        ranks = pd.DataFrame(numbers).rank(pct=True).to_numpy(np.float32)
        numbers[:] = (ranks - ranks.mean(axis=0)) * np.sqrt(12)
        return points


def read_content(features: Any, columns: tuple[Column, ...], order: Ints) -> Content:
    """The rows in `order`, from a sparse matrix or a typed frame that `columns` describes."""
    if sparse.issparse(features):
        terms = sparse.csr_array(features, dtype=np.float32)[order]
        terms.data = np.nan_to_num(terms.data, posinf=0, neginf=0)
        terms = normalize(terms)
        points = topics(terms)
        return Content(points, 0, points.shape[1], terms)

    def named(*uses: str) -> pd.DataFrame:
        return features[[column.name for column in columns if column.use in uses]]

    numbers, gaps = scaled(named("numeric"), order), named("numeric").isna().to_numpy()
    parts = [numbers, gaps[:, gaps.any(axis=0)][order]]
    if (coded := named("category", "date")).shape[1]:
        parts.append(make_encoder(columns, text=False).fit_transform(coded.iloc[order]))
    terms = term_weights([texts.iloc[order].tolist() for _, texts in named("text").items()])
    if terms is not None:
        weight = max(numbers.shape[1] + coded.shape[1], MIN_TEXT_WEIGHT)
        parts.append(topics(terms) * np.sqrt(weight))
    points = np.hstack(parts, dtype=np.float32)
    if not points.shape[1]:
        raise InputError(
            "No two rows share a word or part of one, so there is nothing to learn from."
            " Add columns that describe each row, or pass --probabilities."
        )
    n_topics = 0 if terms is None else parts[-1].shape[1]
    return Content(np.ascontiguousarray(points), numbers.shape[1], n_topics, terms)


def scaled(table: pd.DataFrame, order: Ints) -> Floats:
    """Centred, with a variance of about one per column. A gap becomes the column's mean."""
    numbers = np.zeros((len(order), table.shape[1]), np.float32, order="F")
    spreads = np.zeros(table.shape[1])
    for position, (_, column) in enumerate(table.items()):
        values = column.to_numpy(float, na_value=np.nan)[order]
        known = np.isfinite(values)
        if known.any() and np.ptp(values := values[known]):
            # A typing slip or a sentinel such as 999999 must not flatten the rest of the column.
            low, high = np.quantile(values, [0.02, 0.98])
            if high > low:
                values = values.clip(low - (high - low), high + (high - low))
            spreads[position] = np.ptp(values) * (values / np.ptp(values)).std()  # cannot overflow
            numbers[known, position] = (values - values.mean()) / spreads[position]
    varied = np.sort(spreads[spreads > 0])
    if len(varied) and varied[(len(varied) - 1) // 2] >= SHARED_SCALE * varied[-1]:
        numbers *= spreads / varied[-1] / np.sqrt(np.mean((varied / varied[-1]) ** 2))
        return numbers
    return numbers.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS, out=numbers)
