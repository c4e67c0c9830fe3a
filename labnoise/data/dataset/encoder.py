"""The transformer behind `make_encoder`. It has a module to itself to load scikit-learn late."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from labnoise.data.dataset.column_kinds import Column, choose_features
from labnoise.data.tables.cells import as_text
from labnoise.data.tables.dates import parse_dates
from labnoise.data.tables.numbers import DecimalMark, parse_numbers
from labnoise.errors import InputError
from labnoise.stats.arrays import Floats

MAX_CATEGORIES = 100
MAX_TERMS = 50_000
N_TOPICS = 128
MAX_SPARSE_COLUMNS_KEPT = 1_000
CYCLES_IN_DAYS = (1, 7, 365.25)
# A word, or one character of a script that puts no spaces between words.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
TOKEN = rf"[{UNSPACED}]|[^\W{UNSPACED}]+|[\U0001f300-\U0001faff]"


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encodes each kind of column in its own way. With no `columns`, it works them out."""

    def __init__(self, columns: tuple[Column, ...] = (), *, text: bool = True) -> None:
        self.columns = columns
        self.text = text

    def fit(self, features: Any, labels: Any = None) -> "TableEncoder":
        self.fit_transform(features)
        return self

    def fit_transform(self, features: Any, labels: Any = None) -> Floats:
        features = _table_or_matrix(features)
        self.parts_: list[tuple[Any, Any]] = []
        if not isinstance(features, pd.DataFrame):
            wide = sparse.issparse(features) and features.shape[1] > MAX_SPARSE_COLUMNS_KEPT
            self.parts_.append((None, _Topics() if wide else _for_numbers(_matrix)))
        else:
            columns = self.columns or choose_features(features)[1]
            self.parts_ = _parts([c for c in columns if c.name in features], features, self.text)
        return self._joined(features, "fit_transform")

    def transform(self, features: Any) -> Floats:
        return self._joined(_table_or_matrix(features), "transform")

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


def _parts(columns: list[Column], table: pd.DataFrame, text: bool) -> list[tuple[Any, Any]]:
    def named(use: str) -> list[str]:
        return [column.name for column in columns if column.use == use]

    one_hot = OneHotEncoder(
        handle_unknown="ignore", max_categories=MAX_CATEGORIES, sparse_output=False
    )
    parts: list[tuple[Any, Any]] = [
        (named("numeric"), _for_numbers(_numbers)),
        (named("date"), _for_numbers(_calendar)),
        (named("category"), make_pipeline(FunctionTransformer(_categories), one_hot)),
    ]
    for name in named("text") if text else ():
        if not any(pd.Series(_texts(table[[name]]), dtype=object).str.contains(TOKEN)):
            continue
        words = TfidfVectorizer(
            token_pattern=TOKEN, ngram_range=(1, 2), sublinear_tf=True, max_features=MAX_TERMS
        )
        parts.append(([name], make_pipeline(FunctionTransformer(_texts), words, _Topics())))
    return [(names, encoder) for names, encoder in parts if names]


def _for_numbers(extract: Any) -> Any:
    imputer = SimpleImputer(add_indicator=True, keep_empty_features=True)
    return make_pipeline(FunctionTransformer(extract), imputer, StandardScaler())


def _table_or_matrix(features: Any) -> Any:
    if features is None:
        raise InputError("There are no features to learn from. Pass some, or probabilities.")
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
