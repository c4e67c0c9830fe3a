"""The models' predictions, as codes of the same classes as the labels."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labnoise.cleaning.sheets.sheet import Record, as_texts
from labnoise.cleaning.sheets.snapshot import labels_in, labels_now
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.tables.cells import as_series
from labnoise.data.tables.coded import GAP, Coded
from labnoise.data.tables.columns import column_named
from labnoise.data.tables.frames import as_pandas
from labnoise.data.tables.labels import code_labels, match_labels
from labnoise.errors import InputError, listed
from labnoise.stats.arrays import Bools, Ints

MAX_MODELS = 20


@dataclass(frozen=True, eq=False)
class Predictions:
    """`codes` is models × rows. `classes` is the labels, plus classes that only a model names.

    Attributes:
        old_labels: The name under which the labels themselves are among the models, if they are.
    """

    names: tuple[str, ...]
    codes: Ints
    classes: Coded
    notes: tuple[str, ...]
    old_labels: str | None = None

    @property
    def is_model(self) -> Bools:
        return np.array([name != self.old_labels for name in self.names])

    def digests(self, order: Ints) -> dict[str, int]:
        """A checksum of each model's predictions, with the rows taken in `order`."""
        spelt = [zlib.crc32(name.lower().encode()) for name in as_texts(self.classes.names)]
        return {
            name: zlib.crc32(np.array([*spelt, 0], "<u4")[codes[order]].data)
            for name, codes in zip(self.names, self.codes, strict=True)
            if name != self.old_labels
        }


def changed_models(dataset: Dataset, predictions: Predictions, record: Record | None) -> list[str]:
    """Those that differ from the last round that knew them, if all of its rows are still there."""
    if record is None:
        return []
    now = labels_now(dataset).index
    differs: dict[str, bool] = {}
    for handed_out in record.rounds:
        rows = now.get_indexer(labels_in(handed_out.snapshot or {}, dataset.labels).index)
        if (rows != GAP).all():
            digests, stored = predictions.digests(rows), handed_out.facts["models"]
            differs |= {name: stored[name] != digests[name] for name in digests if name in stored}
    return [name for name in differs if differs[name]]


def is_unset(prediction: Any) -> bool:
    return prediction is None or (isinstance(prediction, list | tuple) and not prediction)


def column_names(prediction: Any) -> list[str]:
    """The columns that `prediction` names; none if it holds the predictions themselves."""
    names = [prediction] if isinstance(prediction, str) else prediction
    is_names = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    return list(dict.fromkeys(names)) if is_names else []


def read_predictions(dataset: Dataset, prediction: Any) -> Predictions:
    """From column names, a mapping or frame of predictions by model, or one model's array."""
    labels, notes, codes = dataset.labels, [], []
    classes, by_model = labels, _by_model(dataset, as_pandas(prediction))
    is_named = column_names(prediction) and str(dataset.label_column) in by_model
    old_labels = str(dataset.label_column) if dataset.table is not None and is_named else None
    for name, values in by_model.items():
        if name == old_labels:
            codes.append(labels.codes)
            continue
        given = (as_texts(values) != "").to_numpy()
        matched = np.array(match_labels(values, classes))
        strange = given & (matched == GAP)
        if 2 * strange.sum() >= given.sum():
            raise InputError(
                f"The predictions of {name!r} must be classes ({listed(labels.names, 5)}), but "
                f"are {listed(values[strange].unique(), 5) or 'empty'}. Spell them as the labels "
                "are spelt. For columns of probabilities, use --probabilities."
            )
        if strange.any():
            new = code_labels(values[strange])
            matched[strange] = np.where(new.codes == GAP, GAP, classes.n_names + new.codes)
            classes = Coded(labels.codes, classes.names.append(new.names))
            if new.n_names:
                notes.append(f"{name} predicts {listed(new.names, 5)}, which no label has.")
        if n_empty := int((matched == GAP).sum()):
            notes.append(f"Empty predictions of {name} count as wrong ({n_empty:,}).")
        codes.append(matched)
    return Predictions(
        names=tuple(by_model),
        codes=np.array(codes),
        classes=classes,
        notes=tuple(notes),
        old_labels=old_labels,
    )


def _by_model(dataset: Dataset, prediction: Any) -> dict[str, pd.Series]:
    if is_unset(prediction):
        if dataset.probabilities is None:
            raise InputError(
                "Name the column of each model's predictions with --prediction. To audit only the"
                " labels, name their column there."
            )
        prediction = dataset.labels.decode(dataset.probabilities.argmax(axis=1))
    elif dataset.table is not None and (names := column_names(prediction)):
        names = list(dict.fromkeys(column_named(dataset.table, n, "--prediction") for n in names))
        prediction = dataset.table[names]
    if not isinstance(prediction, Mapping | pd.DataFrame):
        prediction = {"model": prediction}
    if not 0 < len(list(prediction)) <= MAX_MODELS:
        raise InputError(f"Audit 1 to {MAX_MODELS} models at once, not {len(list(prediction))}.")
    prediction = {name: as_pandas(values) for name, values in prediction.items()}
    for name, values in prediction.items():
        if np.shape(values) != (dataset.n_rows,):
            raise InputError(
                f"Model {name!r} needs one prediction for each of {dataset.n_rows:,} rows, but "
                f"has shape {np.shape(values)}."
            )
    return {str(n): as_series(values) for n, values in prediction.items()}
