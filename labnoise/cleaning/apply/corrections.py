"""Decide what becomes of each row, and make the copy."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labnoise.cleaning.review.inference import Inference
from labnoise.cleaning.sheets import REMOVE, Checks
from labnoise.cleaning.sheets.ids import ids_of
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.tables.cells import TEXT
from labnoise.data.tables.coded import GAP
from labnoise.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Corrections:
    """One entry per row of the data.

    Attributes:
        codes: The corrected label; `GAP` for a row that is not kept.
        source: `verdict`, `inferred` or `flagged`; empty for a row that stays as it was.
        confidence: The chance that an inferred label is right; NaN elsewhere.
    """

    codes: Ints
    kept: Bools
    source: NDArray[np.str_]
    confidence: Floats


def corrections(
    given: Ints, checks: Checks, inference: Inference | None = None, flagged: Bools | None = None
) -> Corrections:
    """Verdicts come last, so that they overrule both flags and inference."""
    codes, confidence = given.astype(np.int64), np.full(len(given), np.nan)
    source = np.full(len(given), "", "U8")
    if flagged is not None:
        codes[flagged], source[flagged] = REMOVE, "flagged"
    if inference is not None:
        codes[inference.rows], source[inference.rows] = inference.codes, "inferred"
        confidence[inference.rows] = inference.confidence
    settled = checks.is_decided | (checks.codes == REMOVE)
    codes[checks.rows[settled]], source[checks.rows[settled]] = checks.codes[settled], "verdict"
    source[codes == given] = ""
    kept = codes != REMOVE
    return Corrections(np.where(kept, codes, GAP), kept, source, confidence)


def corrected_table(dataset: Dataset, changes: Corrections) -> pd.DataFrame:
    """The user's table with only the corrected cells changed, each in its column's own type."""
    labels = dataset.labels
    if dataset.table is None:
        ids, kept = ids_of(dataset)[changes.kept], changes.codes[changes.kept]
        return pd.concat([ids, pd.Series(labels.decode(kept), ids.index, name="label")], axis=1)
    cells = dataset.table[dataset.label_column]
    moved = np.flatnonzero(changes.kept & (changes.codes != labels.codes))
    models = _usual_cells(cells, labels.codes, labels.n_names)[changes.codes[moved]]
    copied_from = np.arange(len(cells))
    copied_from[moved] = models
    column = cells.iloc[copied_from].set_axis(cells.index)
    if len(novel := moved[models == GAP]):  # a class that only the probabilities name
        names = labels.decode(changes.codes[novel])
        column = column.astype(object)
        column.iloc[novel] = names.astype(str) if pd.api.types.is_string_dtype(cells) else names
        column = column.infer_objects()
    table = dataset.table.copy()
    table[dataset.label_column] = column
    return table[changes.kept]


def _usual_cells(cells: pd.Series, codes: Ints, n_classes: int) -> Ints:
    """For each class, a row that spells it in the commonest way; `GAP` if it has no row."""
    spelt = pd.DataFrame({"code": codes, "text": cells.astype(TEXT).to_numpy()})[codes != GAP]
    spelt["uses"] = spelt.groupby(["code", "text"])["code"].transform("size")
    usual = spelt.sort_values(["uses", "text"], ascending=[False, True]).drop_duplicates("code")
    rows = np.full(n_classes, GAP)
    rows[usual["code"]] = usual.index
    return rows
