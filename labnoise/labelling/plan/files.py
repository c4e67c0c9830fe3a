"""Where a plan's files go. The lists are handed out; all that names gold is kept apart.

OUT_DIR/<batch>/<annotator>.csv
PRIVATE/keys/<batch>.csv
PRIVATE/ledger.json
PRIVATE/replaced/<batch>-<n>/     what --replace moved out of the way
"""

import codecs
import hashlib
import io
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from labnoise.data.tables.formats.delimited import write_delimited
from labnoise.data.tables.reading import read_table
from labnoise.data.tables.writing import check_table_format, replacing, write_table
from labnoise.errors import InputError, listed
from labnoise.labelling.plan.ledger import Ledger, read_ledger, write_ledger

LONGEST_STEM = 50  # characters, of up to four bytes each
DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # reserved on Windows


@dataclass(frozen=True)
class Destination:
    """`format` is the lists' extension. `replace` moves other lists and keys out of the way."""

    out_dir: Path
    private: Path
    format: str
    replace: bool


@dataclass(frozen=True)
class PlanFiles:
    """`lists` has each annotator's file, all in `folder`."""

    folder: Path
    lists: Mapping[str, Path]
    key: Path
    ledger: Path
    replaced: Path | None = None


def ledger_path(private: Path) -> Path:
    return private / "ledger.json"


def batch_folder(out_dir: Path, batch: str) -> Path:
    return out_dir / file_stems([batch])[batch]


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """A file name for each that is safe, and distinct where case and accents' encoding are not."""
    safe = {}
    for name in names:
        stem = re.sub(r"[^\w.@ +-]", "_", unicodedata.normalize("NFC", name))[:LONGEST_STEM]
        safe[name] = stem.strip(". -") if not DEVICE.match(stem) else f"_{stem}"
    used = Counter(stem.casefold() for stem in safe.values())
    return {
        name: stem
        if stem == name and used[stem.casefold()] == 1
        else f"{stem or '_'}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        for name, stem in safe.items()
    }


def save_plan(
    batch: str,
    lists: Mapping[str, pd.DataFrame],
    key: pd.DataFrame,
    ledger: Ledger,
    to: Destination,
) -> PlanFiles:
    """Write what is missing. A list that is there already may hold answers, and is left alone."""
    folder, private = batch_folder(to.out_dir, batch), to.private
    suffix = "." + to.format.lower().lstrip(".")
    check_table_format(Path(f"list{suffix}"))
    shared, secret = folder.resolve(), private.resolve()
    if secret.is_relative_to(shared) or shared.is_relative_to(secret):
        raise InputError(
            f"The lists in {folder} would be handed out with the key in {private}."
            " Keep --out-dir and --private apart."
        )
    if not all(ledger.find(one.name) for one in read_ledger(ledger_path(private)).batches):
        raise InputError(f"Another plan changed {ledger_path(private)} just now. Plan again.")
    paths = {name: folder / (file + suffix) for name, file in file_stems(lists).items()}
    key_path = private / "keys" / f"{folder.name}.csv"
    tables = {key_path: key} | {paths[name]: table for name, table in lists.items()}

    present = [key_path] * key_path.exists() + sorted(folder.glob(f"[!.~]*{suffix}"))
    others = [path for path in present if path not in tables or not _holds(path, tables[path])]
    if others and not to.replace:
        raise InputError(
            f"Not part of this plan, and in its way: {listed(others, 3)}. Name another --batch or"
            " --out-dir, or add --replace to move them aside."
        )
    for place in (folder, key_path.parent):
        place.mkdir(parents=True, exist_ok=True)
    replaced = _move_aside(others, key_path, private / "replaced") if others else None
    # In this order, no crash can leave a list without its key, or with its gold uncounted.
    if not key_path.exists():
        write_table(key, key_path)
    write_ledger(ledger, ledger_path(private))
    missing = {path: table for path, table in tables.items() if not path.exists()}
    if suffix == ".csv" and missing:
        _write_csv_lists(missing)
    else:
        for path, table in missing.items():
            write_table(table, path, for_people=True)
    return PlanFiles(folder, paths, key_path, ledger_path(private), replaced)


def _write_csv_lists(lists: Mapping[Path, pd.DataFrame]) -> None:
    """As `write_table` would, but formatted in one pass: ten times quicker for 1,000 annotators."""
    buffer = io.BytesIO()
    write_delimited(pd.concat(lists.values(), ignore_index=True), buffer, ",")
    text = buffer.getvalue()
    characters = np.frombuffer(text, np.uint8)
    breaks, quotes = (np.flatnonzero(characters == ord(mark)) for mark in '\n"')
    row_ends = breaks[np.searchsorted(quotes, breaks) % 2 == 0] + 1  # the others are within a cell
    cuts = row_ends[np.cumsum([0, *map(len, lists.values())])]
    for path, (start, stop) in zip(lists, pairwise(cuts), strict=True):
        content = text[: cuts[0]] + text[start:stop]
        with replacing(path) as draft:
            draft.write_bytes(content if content.isascii() else codecs.BOM_UTF8 + content)


def _holds(path: Path, table: pd.DataFrame) -> bool:
    """Whether the file is this table, however it has been filled in or sorted since."""
    try:
        found = read_table(path, columns=["item"])["item"].dropna()
    except InputError:
        return False
    return set(found.tolist()) == set(table["item"].tolist())


def _move_aside(paths: list[Path], key_path: Path, parent: Path) -> Path:
    places = (parent / f"{key_path.stem}-{number}" for number in count(1))
    place = next(place for place in places if not place.exists())
    for path in paths:
        target = place / "key.csv" if path == key_path else place / "lists" / path.name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target)
    return place
