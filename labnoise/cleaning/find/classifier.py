"""Out-of-fold probabilities from the user's model, or from the simple rules' own."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import _safe_indexing

from labnoise.cleaning.find.evidence import Evidence
from labnoise.cleaning.find.learning import from_model
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.encoder import TableEncoder
from labnoise.data.dataset.given import given_features
from labnoise.data.dataset.own_test_set import joined_features
from labnoise.errors import InputError
from labnoise.models.folds import out_of_fold
from labnoise.models.inputs import encoded_dtype, text_column
from labnoise.models.interface import Model, as_model, class_values
from labnoise.models.structure import is_bare
from labnoise.stats.arrays import Floats, Ints


def from_classifier(dataset: Dataset, given: Any, as_given: Any) -> Evidence:
    """`as_given` is the features as the caller passed them, if that was apart from the labels."""
    chosen = as_model(LogisticRegression(max_iter=2000) if given is None else given)
    classes = class_values(dataset.labels.names)

    def predict(order: Ints, codes: Ints, blocks: Ints) -> Floats:
        model, features = _suited(chosen, dataset, as_given)
        try:
            return out_of_fold(model, _safe_indexing(features, order), codes, classes, 0, blocks)
        except (ValueError, TypeError) as error:
            raise InputError(f"The model could not be fitted to these rows: {error}") from error

    return from_model(dataset, predict)


def _suited(model: Model, dataset: Dataset, as_given: Any) -> tuple[Model, Any]:
    """A bare estimator gets a table's columns encoded. Any other model prepares its own input."""
    features = dataset.features
    if is_bare(model.source):
        has_gaps = isinstance(features, np.ndarray) and not np.isfinite(features).all()
        if not (dataset.columns or isinstance(features, pd.DataFrame) or has_gaps):
            return model, features
        cast = FunctionTransformer(np.asarray, kw_args={"dtype": encoded_dtype(model)})
        return as_model(make_pipeline(TableEncoder(dataset.columns), cast, model.source)), features
    if as_given is not None and not isinstance(as_given, pd.DataFrame):
        return model, as_given
    parts = given_features(dataset)
    features = parts[0] if len(parts) == 1 else joined_features(*parts)
    name = text_column(model, features, dataset.columns)
    return model, features if name is None else features[name]
