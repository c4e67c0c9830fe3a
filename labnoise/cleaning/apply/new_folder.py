"""Copy the images into a new folder, with a subfolder for each corrected class."""

import secrets
import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from labnoise import progress
from labnoise.cleaning.apply.apply import Corrected
from labnoise.cleaning.sheets.ids import ids_of
from labnoise.data.images.folder import SPLITS
from labnoise.data.images.images import Images, suffix_of
from labnoise.data.tables.coded import GAP
from labnoise.data.tables.file_names import file_stems
from labnoise.data.tables.writing import write_table
from labnoise.errors import InputError


def log_beside(out: Path, *, is_folder: bool) -> Path:
    """A table and a folder of one name each have their own log."""
    if is_folder:
        return (out if out.name else out.resolve()).with_name(
            f"{out.resolve().name}.folder-changes.csv"
        )
    return out.with_name(f"{out.stem}.changes.csv")


def check_new_folder(path: Path, inputs: Iterable[Path]) -> None:
    target = path.resolve()
    if any(source.is_dir() and target.is_relative_to(source.resolve()) for source in inputs):
        raise InputError(
            f"{path} is the input folder, or lies inside it. Name a new one beside it."
        )
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise InputError(f"{path} exists, and nothing in it is ever replaced. Name a new folder.")
    if not target.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it, or name another.")


def save_folder(result: Corrected, images: Images, path: Path, log: Path) -> int:
    """The folder appears whole or not at all. Returns how many images were not there to copy."""
    places = _places(result, images)
    rows = np.flatnonzero(result.changes.kept & images.are_there())
    target = path.resolve()
    draft = target.with_name(f".draft-{secrets.token_hex(6)}")
    try:
        draft.mkdir()
        for done, row in enumerate(rows.tolist()):
            progress.report("Copying images", done, len(rows))
            source, copy = images.sources[row], draft / places[row]
            copy.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(source, Path):
                shutil.copy2(source, copy)
            elif source is not None:
                copy.write_bytes(source)
        changed = pd.Series(places, dtype=object).where(result.changes.kept)[
            result.changes.source != ""
        ]
        write_table(result.log.assign(new_path=changed.to_numpy()), log)
        if target.exists():
            target.rmdir()
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return int(result.changes.kept.sum()) - len(rows)


def _splits(images: Images) -> list[tuple[str, ...]]:
    """Each path's last folder with a name like `train`, unless all have the same."""
    folders = (x.parent.parts if isinstance(x, Path) else () for x in images.sources)
    splits = [tuple(name for name in names if name.lower() in SPLITS)[-1:] for names in folders]
    return splits if len(set(filter(None, splits))) > 1 else [()] * len(splits)


def _places(result: Corrected, images: Images) -> list[str]:
    """Each row's path in the new folder. An image that keeps its label keeps its path."""
    dataset, codes = result.dataset, result.changes.codes
    names = [str(name) for name in dataset.labels.names]
    safe = file_stems(names)
    ids, places = ids_of(dataset).astype(str).tolist(), [""] * len(codes)
    splits = _splits(images)
    has_moved, taken = codes != dataset.labels.codes, set()
    for row in np.argsort(has_moved, kind="stable").tolist():
        source, code = images.sources[row], codes[row]
        if images.class_depth is not None:
            parts = list(PurePosixPath(ids[row]).parts)
            if has_moved[row] and code != GAP:
                depth = min(images.class_depth, len(parts) - 1)
                parts[depth : min(depth + 1, len(parts) - 1)] = [names[code]]
        else:
            name = (
                source.name
                if isinstance(source, Path)
                else file_stems([ids[row]])[ids[row]] + suffix_of(source)
            )
            parts = [*splits[row], *([] if code == GAP else [safe[names[code]]]), name]
        place = PurePosixPath(*parts)
        others = (place.with_stem(f"{place.stem}-{number}") for number in count(2))
        # Some file systems take no account of case, but the originals' names are theirs to keep.
        while str(place).casefold() in taken and (has_moved[row] or images.class_depth is None):
            place = next(others)
        taken.add(str(place).casefold())
        places[row] = str(place)
    return places
