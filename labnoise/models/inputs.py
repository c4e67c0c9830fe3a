"""The form in which a model gets the features: as they are, as texts, or encoded."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from labnoise.data.dataset.column_kinds import Column
from labnoise.data.tables.cells import rows_as_array
from labnoise.errors import InputError, listed
from labnoise.models.interface import Model
from labnoise.models.structure import reads_texts


def text_column(model: Model, features: Any, columns: tuple[Column, ...]) -> Any:
    """The name of the column to hand over as texts, or None to hand over the features whole."""
    if not isinstance(features, pd.DataFrame) or not reads_texts(model.source, features):
        return None
    used = [column.name for column in columns if column.use != "left out"]
    names = [name for name in features if features.shape[1] == 1 or str(name) in used or not used]
    if len(names) > 1:
        raise InputError(
            f"The model starts with a text vectorizer, which reads one column, but there are "
            f"{listed(names)}. Leave the others out with --ignore, or use a ColumnTransformer."
        )
    return names[0]


def is_plain_numbers(features: Any) -> bool:
    """Whether any bare estimator could take these features as they are."""
    if sparse.issparse(features):
        return True
    values = rows_as_array(features)
    return values.ndim == 2 and values.dtype.kind in "biuf" and bool(np.isfinite(values).all())


def encoded_dtype(model: Model) -> type:
    """A network's weights are in single precision, and it refuses anything else."""
    return np.float32 if "skorch" in model.libraries else np.float64
