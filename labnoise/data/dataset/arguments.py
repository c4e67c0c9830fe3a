"""A `Dataset` from whatever a public function was given."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.dataset.dataset import Dataset, check_length, with_arrays, with_use
from labnoise.data.dataset.row_index import index_of
from labnoise.data.tables.cells import as_series
from labnoise.data.tables.coded import code_names
from labnoise.data.tables.frames import as_pandas
from labnoise.errors import InputError


def as_dataset(
    data: Any,
    label: Any = None,
    *,
    id: Any = None,
    group: Any = None,
    ignore: Sequence[str] = (),
    use: Any = (),
    probabilities: Any = None,
    annotator: Any = None,
    image: str | None = None,
    embed: bool = False,
    encoder: Any = (),
    **labels: Any,
) -> Dataset:
    """What the public functions take: a `Dataset`, a frame, arrays, or a folder of images.

    `data` may be None when `probabilities` is an array, or a frame with a column per class.
    `labels` has `spellings`, `classes` and `missing`, as in `Dataset.from_arrays`.
    """
    encoding: dict[str, Any] = {"embed": embed, "encoder": encoder or ()}
    if isinstance(data, str | Path):
        folder = Dataset.from_folder(data, label, ignore=ignore, **encoding, **labels)
        return _with_annotators(with_arrays(folder, None, group, probabilities), annotator)
    index, data = index_of(data, label), as_pandas(data)
    use = [use] if _is_name(use) else list(use)
    if isinstance(data, Dataset):
        dataset = data
        if any(labels.get(name) is not None for name in ("classes", "missing")):
            raise InputError("A Dataset has its classes already. Name them when you build it.")
        names_columns = (
            len(ignore) or image is not None or embed or encoder or (use and dataset.columns)
        )
        if (
            label is not None
            or names_columns
            or any(map(_is_name, (id, group, probabilities, annotator)))
        ):
            raise InputError("A Dataset has its columns already. Name them in Dataset.from_table.")
    elif label is None:
        raise InputError("Say where the labels are: pass the name of their column, or an array.")
    elif isinstance(table := _table_of(data), pd.DataFrame):
        if not _is_name(label):
            table, label = _with_labels(table, as_series(label))
        names = {
            "id": id,
            "group": group,
            "probabilities": probabilities,
            "annotator": annotator,
            "image": image,
        }
        names = {role: name for role, name in names.items() if _is_name(name)}
        dataset = Dataset.from_table(
            table, label, ignore=ignore, use=use, **encoding, **labels, **names
        )
    elif len(ignore) or any(map(_is_name, (label, id, group, probabilities, annotator, image))):
        raise InputError(
            f"Column names need a DataFrame, but the data is {type(data).__name__}."
            " Read a file with labnoise.read_table, or pass arrays in place of the names."
        )
    elif embed or encoder:
        raise InputError("--embed and --encoder are for text or images, and the data is numbers.")
    else:
        features = np.asarray(data) if isinstance(data, list | tuple) else data
        dataset = Dataset.from_arrays(features, label, **labels)
    if use and not dataset.columns:
        dataset = with_use(dataset, use)
    if not isinstance(data, Dataset):
        dataset = replace(dataset, index=index)
    dataset = with_arrays(
        dataset, *(None if _is_name(x) else x for x in (id, group, probabilities))
    )
    return _with_annotators(dataset, None if _is_name(annotator) else annotator)


def _with_annotators(dataset: Dataset, annotators: Any) -> Dataset:
    check_length("annotators", as_pandas(annotators), dataset.n_rows)
    return dataset if annotators is None else replace(dataset, annotators=code_names(annotators))


def _is_name(given: Any) -> bool:
    return isinstance(given, str | int)


def _table_of(data: Any) -> Any:
    """A frame for texts, records or an array of mixed columns; other data as it is."""
    is_sequence = isinstance(data, list | tuple | pd.Series | np.ndarray)
    if is_sequence and np.ndim(_head(data, 1)) in (1, 2):
        table = pd.DataFrame(_head(data, 100))
        if any(dtype.kind not in "biuf" for dtype in table.dtypes):
            table = pd.DataFrame(data)
            return table.rename(columns={0: "text"}) if table.shape[1] == 1 else table
    return data


def _head(data: Any, count: int) -> Any:
    return data.head(count) if isinstance(data, pd.Series) else data[:count]


def _with_labels(table: pd.DataFrame, labels: pd.Series) -> tuple[pd.DataFrame, str]:
    check_length("features", table, len(labels))
    name = "label" if labels.name is None else str(labels.name)
    while name in table.columns:
        name += "_"
    return pd.concat([table, labels.set_axis(table.index).rename(name)], axis=1), name
