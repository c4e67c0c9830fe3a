"""Keep a sheet and its record on disk."""

import json
import zlib
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd

from labnoise.cleaning.sheets.journal import journal_path
from labnoise.cleaning.sheets.sheet import (
    FORMAT,
    NUMBER,
    VERDICT,
    Record,
    Round,
    Verdicts,
    as_texts,
)
from labnoise.cleaning.sheets.snapshot import unpacked
from labnoise.data.tables.cells import as_text, plain_value
from labnoise.data.tables.columns import find_column
from labnoise.data.tables.copying.in_place import updated_workbook
from labnoise.data.tables.locking import locked
from labnoise.data.tables.origin import origin_of
from labnoise.data.tables.protected import RECORD_SUFFIX
from labnoise.data.tables.reading import contents, format_of, read_table
from labnoise.data.tables.writing import (
    check_table_format,
    check_writable,
    packed_as,
    replacing,
    write_table,
    write_text,
)
from labnoise.errors import InputError, newer_format

UNCHANGED = "as in the round before"


def record_path(path: str | Path) -> Path:
    """The side file of the sheet at `path`."""
    return Path(f"{path}{RECORD_SUFFIX}")


def load_verdicts(path: str | Path, *, encoding: str | None = None) -> Verdicts | None:
    """The sheet at `path` with its record, or None if there is no sheet yet."""
    path = Path(path)
    if not path.exists() or not (path.stat().st_size or record_path(path).exists()):
        return None
    sheet = read_table(path, columns=[VERDICT], encoding=encoding)
    sides = [record_path(path)]
    if NUMBER in sheet:  # perhaps the reviewer saved it in another format
        others = sorted(side for side in path.parent.iterdir() if side.name.endswith(RECORD_SUFFIX))
        sides += [
            side for side in others if Path(side.name[: -len(RECORD_SUFFIX)]).stem == path.stem
        ]
    side = next(filter(Path.exists, sides), None)
    return Verdicts(sheet, _read_record(side, sheet) if side else None, str(path), encoding)


def save_verdicts(verdicts: Verdicts, path: str | Path) -> Path | None:
    """Write the sheet and its record. A verdict that is on disk is never lost.

    The record goes first, saying which rounds are not yet on the sheet, so that a crash at any
    point leaves the two files as they were before or as they should be after.

    Returns:
        Where the record of an earlier sheet of this name was moved to, if that sheet is gone.
    """
    path = Path(path)
    check_table_format(path)
    check_writable(path)
    with locked(path):
        return _save(verdicts, path)


def write_verdicts(verdicts: Verdicts, path: Path) -> None:
    """Write the sheet alone, over any verdict. For a caller that has read it under its lock."""
    is_workbook = format_of(path) == ".xlsx"
    before = Verdicts(read_table(path, columns=[VERDICT])) if is_workbook else None
    _write_sheet(verdicts, before, path)


def _save(verdicts: Verdicts, path: Path) -> Path | None:
    side = record_path(path)
    before, moved = load_verdicts(path, encoding=verdicts.encoding), None
    if before:
        _check_nothing_lost(before, verdicts)
    else:  # an earlier sheet of this name may only be away with a reviewer
        moved, _ = _set_aside(side), _set_aside(journal_path(path))
    record = verdicts.record
    if record:
        _write_record(record, side, len(before.record.rounds) if before and before.record else 0)
    _write_sheet(verdicts, before, path)
    if record:
        _write_record(record, side, len(record.rounds))
    return moved


def _set_aside(path: Path) -> Path | None:
    spares = (Path(f"{path}.old{number}") for number in range(1, 10**6))
    return path.rename(next(x for x in spares if not x.exists())) if path.exists() else None


def _write_sheet(verdicts: Verdicts, before: Verdicts | None, path: Path) -> None:
    """A workbook may hold a reviewer's comments, colours and formulas, so it is only added to."""
    sheet, choices = (
        _storable(verdicts.sheet),
        {VERDICT: verdicts.choices} if verdicts.choices else {},
    )
    if before is None or origin_of(before.sheet).worksheet is None:
        write_table(sheet, path, for_people=True, choices=choices)
        return
    spelt = {find_column(before.sheet, name): name for name in sheet.columns}
    data = updated_workbook(contents(path), before.sheet.rename(columns=spelt), sheet, choices)
    with replacing(path) as draft:
        draft.write_bytes(packed_as(path, data))


def _check_nothing_lost(before: Verdicts, after: Verdicts) -> None:
    key = [NUMBER] if NUMBER in before.sheet and NUMBER in after.sheet else []

    def answers(sheet: pd.DataFrame) -> Counter[tuple[str, ...]]:
        lines = zip(*(as_texts(sheet[name]) for name in (VERDICT, *key)), strict=True)
        return Counter(line for line in lines if line[0])

    old, new = (held.record.ids if held.record else [] for held in (before, after))
    if answers(before.sheet) - answers(after.sheet) or new[: len(old)] != old:
        raise InputError(
            f"{before.name} holds work that saving would overwrite. If it was edited just now, "
            "run this again; otherwise name another file."
        )


def _storable(sheet: pd.DataFrame) -> pd.DataFrame:
    """A column read as text and continued with numbers becomes text throughout."""
    loose = [name for name in sheet.columns if sheet[name].dtype == object]
    kinds = {name: pd.api.types.infer_dtype(sheet[name]) for name in loose}
    mixed = [name for name in loose if kinds[name].startswith(("mixed", "empty"))]
    return sheet.assign(**{name: as_text(sheet[name]) for name in mixed})


def _write_record(record: Record, side: Path, rounds_on_sheet: int) -> None:
    content: dict[str, Any] = {
        "format": record.format,
        "rounds_on_sheet": rounds_on_sheet,
        **asdict(record),
    }
    for earlier, stored in zip(record.rounds, content["rounds"][1:], strict=False):
        if earlier.snapshot and stored["snapshot"] == earlier.snapshot:
            stored["snapshot"] = UNCHANGED
    write_text(side, json.dumps(content, indent=1, default=plain_value) + "\n")


def _stored_rounds(stored: list[dict[str, Any]]) -> tuple[Round, ...]:
    rounds: list[Round] = []
    for one in stored:
        content, snapshot = one.get("content"), one.get("snapshot")
        if snapshot == UNCHANGED:
            snapshot = rounds[-1].snapshot
        elif snapshot:  # damage shows here, where the file can be named
            unpacked(snapshot["ids"], "<u8"), unpacked(snapshot["labels"], "<i4")
        if content:
            unpacked(content["cells"], "<f8")
        rounds.append(Round(one["ids"], one["chances"], one["facts"], content, snapshot))
    return tuple(rounds)


def _read_record(side: Path, sheet: pd.DataFrame) -> Record | None:
    try:
        content: dict[str, Any] = json.loads(side.read_bytes())
        is_newer = content["format"] > FORMAT
        if not is_newer:
            rounds = _stored_rounds(content["rounds"])
            record = Record(
                content["purpose"],
                content["id_column"],
                content["fingerprint"],
                rounds,
                content["format"],
                content.get("hides_ids", False),
            )
            certain = replace(record, rounds=rounds[: content["rounds_on_sheet"]])
    except (ValueError, LookupError, TypeError, zlib.error) as error:
        raise InputError(
            f"{side} is damaged ({error}). It records how the sheet's rows were drawn: restore "
            "it, or name a new file with --verdicts."
        ) from error
    if is_newer:
        raise newer_format(side, content["format"], FORMAT)
    # After a crash, the sheet itself shows whether the last rounds reached it.
    doubtful = record.numbers[len(certain.ids) :]
    if NUMBER in sheet and as_texts(sheet[NUMBER]).isin(doubtful).any():
        return record
    return certain if certain.rounds else None
