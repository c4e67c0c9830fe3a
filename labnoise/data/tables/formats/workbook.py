"""Read Excel workbooks."""

import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import pandas as pd

from labnoise.data.tables.cells import MAX_EXACT_DIGITS, narrowed
from labnoise.data.tables.columns import as_list, folded_name
from labnoise.data.tables.formats import limits
from labnoise.data.tables.formats.header import (
    ROWS_SEARCHED,
    UNNAMED,
    Headers,
    column_names,
    filled,
    find_header,
    named_header,
    title_notes,
)
from labnoise.data.tables.origin import set_origin, with_note
from labnoise.errors import MAX_NAMES_LISTED, InputError, flags, listed, unknown_name

EVERY_SHEET = "*"
EXTENT = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]+)(\d+)"')
CELL = rb'<(?:\w+:)?c\s(?:[^>]*\s)?r="([A-Z]+)(\d+)"'
ANY_CELL, FILLED_CELL = re.compile(CELL), re.compile(CELL + rb"[^>]*(?<!/)>\s*<(?!/)")
BYTES_SEARCHED_AT_ONCE, LONGEST_TAG = 2**20, 1024


def read_workbook(data: bytes, headers: Headers, sheet: str | None) -> list[pd.DataFrame]:
    """The sheets that are named, or the one that holds the table; indexed by row numbers."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if len(book.sheet_names) == 1:
            sheet = None  # --sheet is meant for another of the inputs
        names = book.sheet_names
        if sheet not in (None, EVERY_SHEET):
            names = [sheet] if sheet in names else as_list(sheet)
        if unknown := [name for name in names if name not in book.sheet_names]:
            raise unknown_name("sheet", unknown[0], book.sheet_names)
        pages = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        sheets = {name: page.to_python() for name, page in pages.items()}
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"This is not a readable workbook ({error}). Save it again.") from None
    chosen = _sheets_with_tables(sheets, headers)
    tables = {x: _table(x, sheets[x], pages[x].start or (0, 0), headers) for x in chosen}
    if sheet is None and len(tables) > 1:
        raise _ask_which(tables, headers)
    if len(tables) == 1:
        return list(tables.values())
    kept = _alike(tables) if sheet == EVERY_SHEET else chosen
    for name in kept:
        set_origin(tables[name], sheet=name)
    if skipped := [name for name in names if name not in kept]:
        with_note(tables[kept[0]], f"Skipped the sheet {listed(skipped)}, as unlike the rest.")
    return [tables[name] for name in kept]


def _table(
    name: str, rows: list[list[Any]], start: tuple[int, int], headers: Headers
) -> pd.DataFrame:
    """`start` counts the empty rows above, and the empty columns to the left."""
    at = find_header(rows[:ROWS_SEARCHED], headers)
    body = pd.DataFrame([[_cell(cell) for cell in row] for row in rows[at:]], dtype=object)
    columns = [narrowed(column.iloc[1:].reset_index(drop=True)) for _, column in body.items()]
    table = pd.DataFrame(dict(zip(column_names(body.iloc[0].tolist()), columns, strict=True)))
    table.index += start[0] + at + 2
    set_origin(
        table,
        notes=title_notes(rows[:at]),
        worksheet=name,
        header_row=start[0] + at + 1,
        skipped=list(range(start[1])),
    )
    return table


def _alike(tables: dict[str, pd.DataFrame]) -> list[str]:
    """The sheets that share two columns with another; all, if none do."""
    columns = {
        name: {folded_name(x) for x in table.columns if not x.startswith(UNNAMED)}
        for name, table in tables.items()
    }
    n_alike = {
        name: sum(len(own & other) > 1 for other in columns.values())
        for name, own in columns.items()
    }
    return [name for name in tables if n_alike[name] > 1] or list(tables)


def _ask_which(tables: dict[str, pd.DataFrame], headers: Headers) -> InputError:
    choices = {flags(sheet=name): "that one alone" for name in list(tables)[:MAX_NAMES_LISTED]}
    together = {flags(sheet=EVERY_SHEET): "all that are alike, together"}
    wants_annotators = any("annotator" in header for header in headers)
    if wants_annotators and not any(named_header([list(x)], headers) == 0 for x in tables.values()):
        together = {"--annotator sheet": "each is one person's work", **together}
    return InputError(
        f"The sheets {listed(tables)} each hold a table. Choose with --sheet.", together | choices
    )


def _check_size(data: bytes) -> None:
    """A sheet is held whole, so a stray cell in its far corner would exhaust the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        limits.check_bytes(sum(part.file_size for part in parts), limits.most_unpacked(len(data)))
        for part in parts:
            with archive.open(part) as opened:
                head = opened.read(4096)
            extent = EXTENT.search(head)
            if extent:
                n_rows, n_columns = int(extent[2]), _column_number(extent[1])
                if 1 < n_rows * n_columns <= limits.MAX_SHEET_CELLS:
                    continue
            elif b"worksheet xmlns" not in head:
                continue
            # The stated extent takes in empty cells that have a style, and some writers omit it.
            with archive.open(part) as opened:
                if not _check_filled_cells(opened) and extent:
                    limits.check_shape(n_rows, n_columns, limits.MAX_SHEET_CELLS)


def _check_filled_cells(sheet: IO[bytes]) -> bool:
    """False if no cell says where it is, so that nothing could be checked."""
    n_rows, n_columns, has_places, xml = 0, 0, False, b""
    while more := sheet.read(BYTES_SEARCHED_AT_ONCE):
        xml = xml[-LONGEST_TAG:] + more
        has_places = has_places or bool(ANY_CELL.search(xml))
        # A `<` at the very end may yet turn out to close an empty cell.
        if cells := FILLED_CELL.findall(xml.removesuffix(b"<")):
            columns, rows = map(set, zip(*cells, strict=True))
            n_rows = max(n_rows, *map(int, rows))
            n_columns = max(n_columns, *map(_column_number, columns))
            limits.check_shape(n_rows, n_columns, limits.MAX_SHEET_CELLS)
    return has_places


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1]))


def _sheets_with_tables(sheets: dict[str, list[list[Any]]], headers: Headers) -> list[str]:
    heads = {name: rows[:ROWS_SEARCHED] for name, rows in sheets.items() if any(map(filled, rows))}
    if not heads:
        raise InputError("The workbook is empty. Export it again.")
    named = [name for name, rows in heads.items() if named_header(rows, headers) is not None]
    wide = [name for name, rows in heads.items() if sum(len(filled(row)) > 1 for row in rows) > 1]
    return named or wide or list(heads)


def _cell(cell: Any) -> Any:
    """A workbook stores every number as a float."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 10**MAX_EXACT_DIGITS:
        return int(cell)
    return None if cell == "" else cell


def count_sheets(path: Path) -> int:
    with zipfile.ZipFile(path) as archive:
        return sum(bool(re.fullmatch(r"xl/worksheets/[^/]+\.xml", x)) for x in archive.namelist())
