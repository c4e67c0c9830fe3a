"""What a row holds, in a form that a person can judge its label by: a line of text or an image."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from labnoise.cleaning.sheets.ids import distinct_ids
from labnoise.cleaning.sheets.sheet import Verdicts
from labnoise.data.dataset.column_kinds import LeftOut
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.readable import readable_columns
from labnoise.data.images.images import Source
from labnoise.report.blocks import Block, Gallery
from labnoise.report.wording import one_line
from labnoise.stats.arrays import Floats, Ints

MAX_COLUMNS = 6
MAX_PICTURES = 500
SEE_PICTURES = " Both --serve and --html show the pictures."
MAX_NUMBERS_READ = 30  # the first few of more than this say nothing about a row
MIN_SIDE = 6
ROWS_SAMPLED = 200
MAX_ROUGHNESS = 0.8


def excerpts(dataset: Dataset, rows: Ints) -> list[str] | None:
    """A line for each row, with its text first. None if there is nothing to read."""
    if not dataset.columns:
        return None
    names = readable_columns(dataset, left_out=(), max_numbers=MAX_NUMBERS_READ).columns
    texts = [column.name for column in dataset.columns if column.use == "text"]
    others = [
        name for name in names if name not in (*texts, dataset.images and dataset.images.column)
    ]
    if not texts and not others:
        return None
    lines = []
    for cells in dataset.features.iloc[rows][texts + others[:MAX_COLUMNS]].to_dict("records"):
        parts = [
            value if name in texts else f"{name} {cell_text(value)}"
            for name, value in cells.items()
            if pd.notna(value) and value != ""
        ]
        lines.append(one_line(", ".join(parts)))
    return lines


def cell_text(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def gallery(title: str, dataset: Dataset, rows: Ints, captions: Sequence[str]) -> list[Block]:
    """Empty unless the rows are images."""
    images = pictures(dataset, rows)
    return [] if images is None else [Gallery(title, images, captions)]


def pictures(dataset: Dataset, rows: Ints) -> Sequence[Floats | Source] | None:
    if dataset.images is not None:
        return [dataset.images.sources[row] for row in rows]
    return _grey_squares(dataset, rows) if len(rows) else None


def waiting_gallery(dataset: Dataset, sheet: Verdicts, rows: Ints, *, blind: bool) -> list[Block]:
    """The images of `rows`, under the numbers that they have on the sheet."""
    if dataset.images is None or sheet.record is None:
        return []
    on_sheet = distinct_ids(dataset).get_indexer(pd.Index(sheet.record.ids))
    lines = np.flatnonzero(np.isin(on_sheet, rows))[:MAX_PICTURES]
    rows, numbers, labels = on_sheet[lines], sheet.record.numbers, dataset.labels
    captions = [numbers[line] for line in lines]
    if not blind:
        given = labels.decode(labels.codes[rows])
        captions = [f"{number}: {label}" for number, label in zip(captions, given, strict=True)]
    return gallery("To check, by sheet_no", dataset, rows, captions)


def _grey_squares(dataset: Dataset, rows: Ints) -> list[Floats] | None:
    """The rows as square grey images, if that is what the features are."""
    sample = np.arange(0, dataset.n_rows, max(1, dataset.n_rows // ROWS_SAMPLED))
    pixels = _numbers(dataset, np.r_[rows, sample])
    side = math.isqrt(pixels.shape[1])
    if side < MIN_SIDE or side**2 != pixels.shape[1] or not np.isfinite(pixels).all():
        return None
    squares = pixels.reshape(-1, side, side)
    # A pixel is more like the one below it than like one far away. In an embedding it is not.
    below = np.abs(np.diff(squares, axis=1)).mean()
    far = np.abs(squares - np.roll(squares, (side // 2, side // 2), axis=(1, 2))).mean()
    return list(squares[: len(rows)]) if below < MAX_ROUGHNESS * far else None


def _numbers(dataset: Dataset, rows: Ints) -> Floats:
    """All numeric columns, with those that were left out for never changing, as borders do."""
    features = dataset.features
    if dataset.table is not None:
        pixels = [c for c in dataset.columns if c.use == "numeric" or c.reason is LeftOut.CONSTANT]
        table = dataset.table.iloc[rows].rename(columns=str)
        table = table.reindex(columns=[column.name for column in pixels])
    elif features is None or sparse.issparse(features):
        table = pd.DataFrame(index=rows)
    else:
        table = pd.DataFrame(np.asarray(features)[rows].reshape(len(rows), -1))
    return table.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
