"""Pretrained vectors as columns of numbers, for the models that take a table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from labnoise.data.dataset.column_kinds import Column
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.vectors import part_names
from labnoise.data.tables.coded import GAP

VECTOR_NAMES = ("(image)", "(meaning)")


def with_vector_columns(dataset: Dataset) -> Dataset:
    """What the user's own pipeline gets, `given`, stays as it is."""
    if (found := dataset.pretrained) is None or any(
        x.is_among(VECTOR_NAMES) for x in dataset.columns
    ):
        return dataset
    parts = [
        pd.DataFrame(vectors.astype(np.float32), columns=part_names(name, vectors.shape[1]))
        for name, vectors in zip(VECTOR_NAMES, (found.looks, found.meanings), strict=True)
        if vectors is not None
    ]
    added = (Column(name, "numeric") for part in parts for name in part.columns)
    features = pd.concat([dataset.features, *parts], axis=1)
    return replace(dataset, features=features, columns=(*dataset.columns, *added))


def without_skipped(dataset: Dataset) -> Dataset:
    """A row whose image cannot be read loses its label, so that no model learns from it."""
    if dataset.pretrained is None or not dataset.pretrained.skipped:
        return dataset
    codes = dataset.labels.codes.copy()
    codes[dataset.pretrained.skipped_rows] = GAP
    return replace(dataset, labels=replace(dataset.labels, codes=codes))
