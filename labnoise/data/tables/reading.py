"""Read a table from a file, however it was saved."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import chardet
import pandas as pd

from labnoise.data.tables.columns import column_named
from labnoise.data.tables.formats import limits
from labnoise.data.tables.formats.delimited import read_delimited
from labnoise.data.tables.formats.header import Headers
from labnoise.data.tables.formats.records import read_records
from labnoise.data.tables.formats.tidying import tidied, with_whole_numbers
from labnoise.data.tables.formats.workbook import read_workbook
from labnoise.data.tables.origin import naming, origin_of, set_origin, without_line_index
from labnoise.data.tables.settle import settle
from labnoise.errors import InputError

FORMATS = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx")
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
STARTS_LIKE_JSON = re.compile(rb'\s*(\[\s*)?\{\s*"')
SOMETHING = re.compile(rb"\S")


def read_table(
    path: str | Path,
    *,
    columns: Sequence[str] = (),
    headers: Headers = (),
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
) -> pd.DataFrame:
    """Read CSV, TSV, JSON, JSON Lines, Parquet or xlsx, gzipped or not.

    Cells of a text file stay text, except in a column of plain whole numbers, so writing the table
    gives the same cells again. Only `decimal` and `dates` change cells: they rewrite those that
    could be read in two ways.

    Args:
        columns: Columns that the table must have. They come back spelt as here.
        headers: Other sets of names that mark the header row, and that need not be there.
        decimal: `point` or `comma`, for numbers such as 1,234.
        dates: `day-first` or `month-first`, for dates such as 01/02/2024.
    """
    path = Path(path)
    with naming(path):
        try:
            table = _parse(_contents(path), format_of(path), [columns, *headers], sheet, encoding)
        except UnicodeError as error:
            raise InputError(
                f"The text cannot be decoded ({error}). Name its encoding with --encoding."
            ) from None
        table = table.rename(columns={column_named(table, name): name for name in columns})
    notes = [f"{path.name}: {note}" for note in origin_of(table).notes]
    set_origin(table, path=str(path), notes=notes)
    return settle(table, decimal=decimal, dates=dates)


def format_of(path: Path) -> str:
    """The extension, without any `.gz`."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return {".ndjson": ".jsonl", ".pq": ".parquet"}.get(suffix, suffix)


def tables_in(paths: Iterable[Path]) -> list[Path]:
    """Each file once; a folder stands for all the tables under it."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = [path]
        if path.is_dir():
            found = [
                file
                for file in sorted(path.rglob("*"))
                if format_of(file) in FORMATS
                and file.is_file()
                and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
            ]
            if not found:
                raise InputError(f"{path}: The folder holds no tables.")
        files |= {file.resolve(): file for file in found}
    return list(files.values())


def _contents(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        limits.check_bytes(size)
        with path.open("rb") as file:
            data = file.read(size + 1 if path.is_file() else limits.MAX_BYTES + 1)
        limits.check_bytes(len(data))
        if data.startswith(b"\x1f\x8b"):
            most = limits.most_unpacked(len(data))
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(most + 1)
            limits.check_bytes(len(data), most)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise InputError(f"Cannot be read ({error.strerror}). Check the path.") from None
    return data


def _parse(
    data: bytes, extension: str, headers: Headers, sheet: str | None, encoding: str | None
) -> pd.DataFrame:
    """Binary formats go by their first bytes, since downloads are often misnamed."""
    if data and (data.startswith(b"PAR1\x15") or extension == ".parquet"):
        from labnoise.data.tables.formats.parquet import read_parquet

        return read_parquet(data)
    if data.startswith(b"PK\x03\x04"):
        return without_line_index(tidied(read_workbook(data, headers, sheet)), "row")
    utf8 = _as_utf8(data, encoding)
    if not SOMETHING.search(utf8):
        raise InputError("The file is empty. Export it again.")
    if extension in (".json", ".jsonl") or STARTS_LIKE_JSON.match(utf8):
        return read_records(utf8.decode(), lines=extension == ".jsonl")
    table = without_line_index(tidied(read_delimited(utf8, headers)), "line")
    if table.columns.empty:
        raise InputError("The file has no header. Put the column names in its first line.")
    return with_whole_numbers(table)


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    found = encoding or chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=ENCODINGS
    ).get("encoding")
    if found is None:
        raise InputError(f"This is not a table. Save it as one of {', '.join(FORMATS)}.")
    try:
        utf8 = data if found == "utf-8" else data.decode(found).encode()
    except LookupError:
        raise InputError(f"Unknown --encoding {found!r}. Try one such as cp1251.") from None
    return utf8.removeprefix(codecs.BOM_UTF8)
