"""Turn columns into numbers, without looking at a label.

`TableEncoder` is fitted on some rows and applied to others, as a model needs. `embed` places all
rows at once for measuring distances, and leaves categories and dates to `TableEncoder`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, normalize

from labnoise.data.dataset import vectors
from labnoise.data.dataset.canonical import CanonicalForm
from labnoise.data.dataset.column_kinds import Column, choose_features
from labnoise.data.dataset.pretrained import Pretrained
from labnoise.data.dataset.text import TOKEN, TOPIC_STEP, term_weights, topics
from labnoise.data.tables.cells import as_text, is_nested
from labnoise.data.tables.dates import parse_dates
from labnoise.data.tables.numbers import DecimalMark, parse_numbers
from labnoise.errors import InputError
from labnoise.stats.arrays import Floats, Ints

MAX_ONE_HOT_COLUMNS = 100
MAX_WORDS = 50_000
N_TOPICS = 128
MAX_SPARSE_COLUMNS_KEPT = 1_000
CYCLES_IN_DAYS = (1, 7, 365.25)
# Columns keep their relative scales, as pixels should, if the median spread is at least this
# share of the largest.
SHARED_SCALE = 1 / 8
MAX_DEVIATIONS = 5
# Among other columns, text counts for at least as much as this many of them.
MIN_TEXT_WEIGHT = 2
WORDS_BESIDE_MEANINGS = 0.5
MAX_DIRECTIONS, ROWS_FOR_DIRECTIONS = 256, 20_000  # of a pretrained encoder's vectors


class TableEncoder(TransformerMixin, BaseEstimator):
    """From `Dataset.features` to a dense, scaled matrix. With no `columns`, it works them out."""

    def __init__(self, columns: tuple[Column, ...] = ()) -> None:
        self.columns = columns

    def fit(self, features: Any, labels: Any = None) -> "TableEncoder":
        self.fit_transform(features)
        return self

    def fit_transform(self, features: Any, labels: Any = None) -> Floats:
        features = _table_or_matrix(features)
        self.parts_: list[tuple[Any, Any]] = []
        self.vectors_: dict[str, list[str]] = {}
        if not isinstance(features, pd.DataFrame):
            wide = sparse.issparse(features) and features.shape[1] > MAX_SPARSE_COLUMNS_KEPT
            self.parts_.append((None, _Topics() if wide else _for_numbers(_matrix)))
        else:
            columns = self.columns or choose_features(features)[1]
            self.vectors_ = _vector_parts(features, columns)
            features = _with_parts(features, self.vectors_)
            self.parts_ = _parts([c for c in columns if c.name in features], features)
        return self._joined(features, "fit_transform")

    def transform(self, features: Any) -> Floats:
        return self._joined(_with_parts(_table_or_matrix(features), self.vectors_), "transform")

    def _joined(self, features: Any, method: str) -> Floats:
        blocks = [
            getattr(encoder, method)(features if names is None else features[names])
            for names, encoder in self.parts_
        ]
        return np.hstack([np.empty((features.shape[0], 0)), *blocks])


class _Topics(TransformerMixin, BaseEstimator):
    """The main directions of a sparse matrix, on one common scale so that weak ones stay weak."""

    def fit(self, counts: Any, labels: Any = None) -> "_Topics":
        self.svd_, self.scale_ = None, 1.0
        if min(counts.shape) > 1 and counts.shape[1] > N_TOPICS:
            self.svd_ = TruncatedSVD(min(N_TOPICS, counts.shape[0]), random_state=0).fit(counts)
        self.scale_ = float(self.transform(counts).std(axis=0).max()) or 1.0
        return self

    def transform(self, counts: Any) -> Floats:
        return (self.svd_.transform(counts) if self.svd_ else counts.toarray()) / self.scale_


def _vector_parts(table: pd.DataFrame, columns: Sequence[Column]) -> dict[str, list[str]]:
    """For each column of vectors that is still whole, the names of its numbers."""
    parts: dict[str, list[str]] = {}
    for column in columns:
        if column.name not in table and (whole := column.name.rpartition("[")[0]) in table:
            parts.setdefault(whole, []).append(column.name)
    return parts


def _with_parts(table: Any, parts: dict[str, list[str]]) -> Any:
    for name, names in parts.items():
        cells = table[name] if is_nested(table[name]) else vectors.from_text(table[name])
        numbers = vectors.as_matrix(cells) if cells.notna().any() else np.full(len(names), np.nan)
        if numbers is None or numbers.shape[-1] != len(names):
            raise InputError(f"Each cell of column {name!r} needs {len(names):,} numbers.")
        numbers = np.broadcast_to(numbers, (len(table), len(names)))
        table = pd.concat([table, pd.DataFrame(numbers, columns=names)], axis=1)
    return table


def _parts(columns: list[Column], table: pd.DataFrame) -> list[tuple[Any, Any]]:
    def named(use: str) -> list[str]:
        return [column.name for column in columns if column.use == use]

    one_hot = OneHotEncoder(
        handle_unknown="ignore", max_categories=MAX_ONE_HOT_COLUMNS, sparse_output=False
    )
    parts: list[tuple[Any, Any]] = [
        (named("numeric"), _for_numbers(_numbers)),
        (named("date"), _for_numbers(_calendar)),
        (named("category"), make_pipeline(FunctionTransformer(_categories), one_hot)),
    ]
    for name in named("text"):
        if not any(pd.Series(_texts(table[[name]]), dtype=object).str.contains(TOKEN, na=False)):
            continue
        words = TfidfVectorizer(
            token_pattern=TOKEN, ngram_range=(1, 2), sublinear_tf=True, max_features=MAX_WORDS
        )
        parts.append(([name], make_pipeline(FunctionTransformer(_texts), words, _Topics())))
    return [(names, encoder) for names, encoder in parts if names]


def _for_numbers(extract: Any) -> Any:
    imputer = SimpleImputer(add_indicator=True, keep_empty_features=True)
    return make_pipeline(FunctionTransformer(extract), imputer, StandardScaler())


def _table_or_matrix(features: Any) -> Any:
    if sparse.issparse(features):
        return features
    if not isinstance(features, pd.DataFrame):
        array = features if isinstance(features, np.ndarray) else pd.DataFrame(features).to_numpy()
        array = array.reshape(len(array), -1)
        if array.dtype.kind in "biuf":
            return array
        features = pd.DataFrame(array)
    return features.rename(columns=str).reset_index(drop=True)


def _matrix(matrix: Any) -> Floats:
    numbers = np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=float)
    return np.where(np.isinf(numbers), np.nan, numbers)


def _numbers(table: pd.DataFrame) -> Floats:
    if all(dtype.kind in "iuf" for dtype in table.dtypes):
        return _matrix(table.to_numpy(float, na_value=np.nan))
    mark = DecimalMark(seen="point")
    return _matrix(np.column_stack([parse_numbers(table[name], mark)[0] for name in table]))


def _calendar(table: pd.DataFrame) -> Floats:
    """Days since 1970, and the place in the day, the week and the year as points on circles."""
    times = np.column_stack([parse_dates(table[name])[0] for name in table])
    days = (times - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    angles = np.hstack([2 * np.pi * (days % cycle) / cycle for cycle in CYCLES_IN_DAYS])
    # Rounded, or scaling would blow the rounding error of a constant up into a feature.
    return np.hstack([days, np.sin(angles).round(9), np.cos(angles).round(9)])


def _categories(table: pd.DataFrame) -> Any:
    return np.column_stack([as_text(table[name]).fillna("").to_numpy() for name in table])


def _texts(table: pd.DataFrame) -> Any:
    return _categories(table)[:, 0]


@dataclass(frozen=True, eq=False)
class Embedding:
    """The rows as points, and their texts as weighted terms.

    Attributes:
        points: Rows × dimensions. Rows that are alike are near in Euclidean distance.
        n_numbers: How many of the first dimensions are numeric columns.
        n_topics: How many of the last dimensions sum up the `terms`, or are pretrained vectors.
        n_looks, n_edges: How many of those, at their end, are each view of the images.
        terms: Rows × terms, for text and sparse matrices.
    """

    points: Floats
    n_numbers: int
    n_topics: int
    terms: sparse.csr_array | None
    n_looks: int = 0
    n_edges: int = 0

    def take(self, rows: Ints) -> "Embedding":
        terms = None if self.terms is None else self.terms[rows]
        return replace(self, points=self.points[rows], terms=terms)

    def weighing_edges(self, share: float) -> "Embedding":
        """With that `share` of the images' weight on their edges, and the rest on their looks."""
        rest = self.points.shape[1] - self.n_looks - self.n_edges
        sizes, weights = (rest, self.n_looks, self.n_edges), (1, 2 * (1 - share), 2 * share)
        scales = np.sqrt(np.repeat(weights, sizes), dtype=np.float32)
        n_looks, n_edges = self.n_looks * (share < 1), self.n_edges * (share > 0)
        return replace(
            self,
            points=np.ascontiguousarray((self.points * scales)[:, scales > 0]),
            n_topics=self.n_topics - int((scales == 0).sum()),
            n_looks=n_looks,
            n_edges=n_edges,
        )

    def ranked(self) -> Floats:
        """`points` with each numeric column as its ranks, which no skew or outlier can stretch."""
        points = self.points.copy()
        numbers = points[:, : self.n_numbers]
        ranks = pd.DataFrame(numbers).rank(pct=True).to_numpy(np.float32)
        numbers[:] = (ranks - ranks.mean(axis=0)) * np.sqrt(12)
        return points


def embed(form: CanonicalForm, pretrained: Pretrained | None = None) -> Embedding:
    """The rows in `form.order`. Outliers are clipped, so that they cannot dominate distances."""
    features, columns, order = form.features, form.columns, form.order
    if sparse.issparse(features):
        terms = sparse.csr_array(features, dtype=np.float32)[order]
        terms.data = np.nan_to_num(terms.data, posinf=0, neginf=0)
        terms = normalize(terms)
        points = topics(terms)
        return Embedding(points=points, n_numbers=0, n_topics=points.shape[1], terms=terms)

    def named(*uses: str) -> pd.DataFrame:
        return features[[column.name for column in columns if column.use in uses]]

    numbers, gaps = scaled(named("numeric"), order), named("numeric").isna().to_numpy()
    parts = [numbers, gaps[:, gaps.any(axis=0)][order]]
    if (coded := named("category", "date")).shape[1]:
        parts.append(TableEncoder(columns).fit_transform(coded.iloc[order]))
    terms = term_weights([texts.iloc[order].tolist() for _, texts in named("text").items()])
    n_plain = sum(part.shape[1] for part in parts)
    weight = np.sqrt(max(numbers.shape[1] + coded.shape[1], MIN_TEXT_WEIGHT))
    found = pretrained or Pretrained()
    if terms is not None:
        parts.append(
            topics(terms) * weight * (1 if found.meanings is None else WORDS_BESIDE_MEANINGS)
        )
    if found.meanings is not None:
        parts.append(directions(found.meanings[order]) * weight)
    views = [directions(view[order]) for view in (found.looks, found.edges) if view is not None]
    parts += [view * weight / np.sqrt(len(views)) for view in views]
    points = np.ascontiguousarray(np.hstack(parts, dtype=np.float32))
    if not points.shape[1]:
        raise InputError(
            "No two rows share a word or part of one, so there is nothing to learn from."
            " Add columns that describe each row, or pass --probabilities."
        )
    sizes = (view.shape[1] for view in views)
    return Embedding(points, numbers.shape[1], points.shape[1] - n_plain, terms, *sizes)


def directions(vectors: Floats) -> Floats:
    """Pretrained vectors, centred, cut to their main directions, and of unit length."""
    is_there = np.asarray(vectors.any(axis=1))
    centred = np.where(
        is_there[:, None], vectors - vectors[is_there].mean(axis=0, dtype=np.float32), 0
    )
    sample = centred[:: len(centred) // ROWS_FOR_DIRECTIONS + 1].astype(float)
    axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, : min(MAX_DIRECTIONS, len(sample))]
    axes *= np.sign(axes.sum(axis=0))
    return np.rint(normalize(centred @ axes.astype(np.float32)) / TOPIC_STEP) * np.float32(
        TOPIC_STEP
    )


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
