"""A column of images: files or bytes, which are read one at a time and never kept."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO, Any

import pandas as pd
from PIL import Image

from labnoise import progress
from labnoise.data.tables.cells import TEXT
from labnoise.data.tables.origin import origin_of, quoted
from labnoise.errors import InputError, listed

MAX_BYTES = 256 * 2**20
PATHS_TRIED, FOLDERS_TRIED = 50, 200
# Pillow has others, some of which start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM", "JPEG2000")

Source = Path | bytes | None


class UnreadableImage(Exception):
    """The message says why, in a few words."""


@dataclass(frozen=True, eq=False)
class Images:
    """
    Attributes:
        column: The name of the table's column.
        digests: Of each image's bytes; a gap where there are none to read.
        class_depth: Where the data is a folder, how many folders lie between it and the classes'.
    """

    column: str
    sources: list[Source]
    digests: pd.Series
    class_depth: int | None = None

    def are_there(self) -> list[bool]:
        return [x.is_file() if isinstance(x, Path) else x is not None for x in self.sources]


def read_images(parts: list[pd.DataFrame], column: str) -> Images:
    """The column of each table in turn. Paths start at the table's folder, or else from here."""
    sources = [source for part in parts for source in _sources(part, column)]
    digests = []
    for done, source in enumerate(sources):
        progress.report("Reading images", done, len(sources))
        try:
            with opened(source) as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest()[:32])  # type: ignore[call-overload]
        except (UnreadableImage, OSError):
            digests.append(None)
    return Images(str(column), sources, pd.Series(digests, dtype=TEXT))


def opened(source: Source) -> IO[bytes]:
    if source is None:
        raise UnreadableImage("there is no image")
    if isinstance(source, bytes):
        return io.BytesIO(source)
    try:
        if not source.is_file():
            raise UnreadableImage("there is no such file")
        if source.stat().st_size > MAX_BYTES:
            raise UnreadableImage(f"the file is over {MAX_BYTES >> 20} MB")
        return source.open("rb")
    except OSError as error:
        raise UnreadableImage(str(error.strerror).lower()) from None


def suffix_of(source: Source) -> str:
    """For an image that has no name, or none with a suffix. Empty if it is no image."""
    try:
        with opened(source) as file:
            kind = Image.open(file, formats=readable_formats()).format or ""
    except (UnreadableImage, OSError, ValueError, Image.DecompressionBombError):
        return ""
    return ".jpg" if kind in ("JPEG", "MPO") else f".{kind.lower()}"


def readable_formats() -> list[str]:
    Image.init()
    return [name for name in FORMATS if name in Image.OPEN]


def _sources(table: pd.DataFrame, column: str) -> list[Source]:
    cells = [_cell(cell) for cell in table[column].tolist()]
    paths = [cell for cell in cells if isinstance(cell, str)]
    if not paths:
        if not any(cells):
            raise InputError(f"Column {column!r} holds neither paths nor the bytes of images.")
        return [cell if isinstance(cell, bytes) else None for cell in cells]
    has_bytes = any(isinstance(cell, bytes) for cell in cells)
    root = Path() if has_bytes else _root(table, column, paths[:: len(paths) // PATHS_TRIED + 1])
    return [_located(root, cell) if isinstance(cell, str) else cell for cell in cells]


def _root(table: pd.DataFrame, column: str, sample: list[str]) -> Path:
    """The table's folder or the working one; or else the one below the table's that has them."""

    def n_found(root: Path) -> int:
        return sum(_located(root, path).is_file() for path in sample)

    source = Path(origin_of(table).path or "")
    roots = list(dict.fromkeys([source if source.is_dir() else source.parent, Path()]))
    if n_found(best := max(roots, key=n_found)):
        return best
    below = islice(chain(roots[0].glob("[!.]*/"), roots[0].glob("[!.]*/[!.]*/")), FOLDERS_TRIED)
    holders = sorted(folder for folder in below if n_found(folder))
    if len(holders) == 1:
        return holders[0]
    advice = (
        f"Paths must be absolute, or start from {' or '.join(str(x.resolve()) for x in roots)}."
    )
    if holders:
        advice = f"Such names are in {listed(holders, 3)}. Put the right folder before each."
    elif "://" in sample[0]:
        advice = "Nothing is fetched: download the images, and give their paths."
    raise InputError(f"Column {column!r} names no file, as in {quoted(sample[0])}. {advice}")


def _located(root: Path, written: str) -> Path:
    """A table that was made on Windows has backslashes."""
    path = root / written.replace("\0", "")[:4000]
    try:
        if path.exists():
            return path
    except OSError:  # a name that no file can have
        return root
    return root / Path(written.strip().replace("\\", "/")).expanduser()


def _cell(cell: Any) -> str | bytes | None:
    if isinstance(cell, Mapping):  # as Hugging Face stores an image
        cell = cell.get("bytes") or cell.get("path")
    if isinstance(cell, bytes | bytearray | memoryview):
        return bytes(cell) or None
    if hasattr(cell, "save") and hasattr(cell, "mode"):  # from Pillow
        buffer = io.BytesIO()
        cell.save(buffer, "TIFF", compression="tiff_deflate")
        return buffer.getvalue()
    return str(cell) if isinstance(cell, str | PurePath) and str(cell).strip() else None
