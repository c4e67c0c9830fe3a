"""A folder with a subfolder of images for each class, as a table."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import pandas as pd

from labnoise.data.images.images import suffix_of
from labnoise.data.tables.cells import TEXT
from labnoise.data.tables.origin import set_origin
from labnoise.errors import InputError, flags, listed

ID, LABEL = "id", "label"
# Some of these cannot be opened. They are rows all the same, so that the summary names them.
SUFFIXES = (
    ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif",
    ".ppm", ".pgm", ".pbm", ".jp2", ".heic", ".heif", ".dcm", ".svg",
)  # fmt: skip
SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev", "eval"}
JUNK = ("thumbs.db", "desktop.ini")
HIDDEN = (".", "__MACOSX", "@eaDir")


def holds_images(path: object) -> bool:
    if not isinstance(path, str | Path) or not Path(path).is_dir():
        return False
    return any(_is_image(file) for file in _files(Path(path)))


def read_folder(folder: Path, level: str | None = None) -> tuple[pd.DataFrame, int]:
    """A table of each image's path as `id` and its class's folder as `label`; and that one's depth.

    Args:
        level: Which folder is the class: 1 for those right below `folder`, 2 for theirs.
    """
    files = sorted(_files(folder))
    images = [x for x in files if _is_image(x) or (not x.suffix and suffix_of(folder / x))]
    depth = _class_depth(folder, images) if level in (None, LABEL) else _level(level)
    labels = [file.parts[depth] if len(file.parts) > depth + 1 else None for file in images]
    if not any(labels):
        raise InputError(
            f"{folder} has no folder for each class. If a table has the labels, pass that, with"
            " --label and with --image for its column of file names."
        )
    notes = [f"Took the folders {depth + 1} levels down for the classes."] * bool(depth)
    if others := [x for x in sorted({*files} - {*images}) if x.name.lower() not in JUNK]:
        notes.append(f"Left out, as they are not images: {listed(others, 3)}.")
    names = [file.as_posix() for file in images]
    if odd := [name for name in names if name != name.encode(errors="replace").decode()]:
        raise InputError(f"The name of {odd[0]!a} in {folder} is not valid text. Rename it.")
    table = pd.DataFrame({ID: names, LABEL: labels}, dtype=TEXT)
    set_origin(table, path=str(folder), notes=notes)
    return table, depth


def _class_depth(folder: Path, images: list[PurePosixPath]) -> int:
    """Folders of splits, or a single folder that holds all, stand above the classes."""
    for depth in range(max(len(file.parts) for file in images) - 1):
        paths = {file.parts[depth : depth + 2] for file in images if len(file.parts) > depth + 2}
        names = {file.parts[depth] for file in images if len(file.parts) > depth + 1}
        if paths and (len(names) == 1 or {name.lower() for name in names} <= SPLITS):
            continue
        below = pd.Series([path[1] for path in paths], dtype=object)
        is_crossed = below.duplicated(keep=False).mean() > 0.5 and below.nunique() > 1
        if is_crossed and not set(below.str.lower()) <= SPLITS:
            raise InputError(
                f"The folders in {folder} have subfolders of the same names.",
                {
                    flags(label=depth + 1): f"the classes are {listed(sorted(names), 3)}",
                    flags(label=depth + 2): f"the classes are {listed(sorted(set(below)), 3)}",
                },
            )
        return depth
    return 0


def _level(given: object) -> int:
    if not str(given).isdecimal() or int(str(given)) < 1:
        raise InputError(
            f"In a folder of images the subfolders are the labels, and {str(given)!r} is no column."
            " Leave --label out, or give it the level of the classes' folders, such as 2."
        )
    return int(str(given)) - 1


def _files(folder: Path) -> Iterator[PurePosixPath]:
    """Links are followed, except to a folder that they lie in."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        above = [one.resolve() for one in (here, *here.parents)]
        folders[:] = [
            name
            for name in folders
            if not name.startswith(HIDDEN) and (here / name).resolve() not in above
        ]
        inside = PurePosixPath(here.relative_to(folder).as_posix())
        yield from (inside / name for name in names if not name.startswith(HIDDEN))


def _is_image(file: PurePosixPath) -> bool:
    return file.suffix.lower() in SUFFIXES
