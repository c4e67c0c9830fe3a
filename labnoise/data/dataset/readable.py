"""The columns that a person reads to judge a row's label."""

from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from labnoise.data.dataset.dataset import Dataset
from labnoise.data.tables.columns import column_named

MAX_NUMBERS = 100  # more are an embedding or pixels, which nobody reads


def content_table(dataset: Dataset) -> pd.DataFrame:
    """The user's table, or the features if they have columns. Names are text; rows count from 0."""
    table = dataset.features if dataset.table is None else dataset.table
    if isinstance(table, pd.DataFrame | pd.Series):
        return pd.DataFrame(table).rename(columns=str).reset_index(drop=True)
    return pd.DataFrame(index=range(dataset.n_rows))


def asked_for(table: pd.DataFrame, show: Sequence[str]) -> list[str]:
    """The columns that `--show` names, each once."""
    return list(dict.fromkeys(column_named(table, name, "--show") for name in show))


def readable(names: Iterable[str], numbers: Collection[str], most: int = MAX_NUMBERS) -> list[str]:
    """Words first, then the `numbers` unless there are more than `most`."""
    numeric = set(numbers)
    words = [name for name in names if name not in numeric]
    return words + (list(numbers) if len(numbers) <= most else [])
