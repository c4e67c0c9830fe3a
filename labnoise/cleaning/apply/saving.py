"""Write the corrected copy and its log: both, or neither."""

import os
from dataclasses import replace
from itertools import compress
from pathlib import Path

import pandas as pd

from labnoise.cleaning.apply.apply import Corrected
from labnoise.cleaning.apply.corrections import correct_table, edits_of
from labnoise.data.images.images import Images
from labnoise.data.tables.copying.copy import edited_copy, has_same_format, in_another_format
from labnoise.data.tables.origin import origin_of
from labnoise.data.tables.reading import contents, read_again
from labnoise.data.tables.writing import packed_as, replacing, table_bytes


def save_copy(result: Corrected, path: Path, log: Path) -> int:
    """For data that was read from a file. Returns how many cells had to be kept from running."""
    table, n_escaped = result.dataset.table, 0
    if (images := result.dataset.images) and images.class_depth is not None:
        data, n_escaped = in_another_format(_with_paths(result, images, path.parent), path)
    elif table is not None and has_same_format(table, path):
        data = edited_copy(table, edits_of(result.dataset, result.changes), result.frame)
    else:
        data, n_escaped = in_another_format(_as_typed(result), path)
    with replacing(log) as log_draft:
        log_draft.write_bytes(packed_as(log, table_bytes(result.log, log)))
        with replacing(path) as draft:
            draft.write_bytes(packed_as(path, data))
    return n_escaped


def _with_paths(result: Corrected, images: Images, start: Path) -> pd.DataFrame:
    """A folder's ids start from that folder, and a table's paths must start from its own."""
    files = compress(images.sources, result.changes.kept)
    paths = [Path(os.path.relpath(str(file), start.resolve())).as_posix() for file in files]
    return result.frame.assign(path=paths)


def _as_typed(result: Corrected) -> pd.DataFrame:
    """Reading a CSV file takes off the apostrophe before a formula, which a copy must keep."""
    table, name = result.dataset.table, result.dataset.label_column
    if table is None or name is None or not origin_of(table).separator:
        return result.frame
    source = Path(origin_of(table).path or "")
    if not source.is_file() or b"'" not in (data := contents(source)):
        return result.frame
    typed = read_again(data, table, name, unescape=False)
    return correct_table(replace(result.dataset, table=typed), result.changes)
