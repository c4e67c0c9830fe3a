"""Where a plan's files go. The lists are handed out; all that names gold is kept apart.

OUT_DIR/<batch>/<annotator>.csv
PRIVATE/keys/<batch>.csv          a hand-over is filed like a batch
PRIVATE/ledger.json
PRIVATE/replaced/<batch>-<n>/     what --replace moved out of the way
"""

import codecs
import io
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from labnoise.data.tables.cells import as_text, trimmed
from labnoise.data.tables.file_names import file_stems
from labnoise.data.tables.formats.delimited import write_delimited
from labnoise.data.tables.locking import locked
from labnoise.data.tables.reading import FORMATS, format_of, read_table, read_tables
from labnoise.data.tables.writing import check_table_format, replacing, write_table, write_text
from labnoise.errors import InputError, listed
from labnoise.labelling.plan.ledger import Ledger, read_ledger, write_ledger
from labnoise.labelling.plan.work_lists import CLASSES_FILE, offer_in_a_cell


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


@contextmanager
def kept_ledger(
    given: Ledger | None, private: str | Path | None, out_dir: str | Path | None
) -> Iterator[Ledger]:
    """The ledger to plan from. While files are to be written, other runs wait their turn."""
    if private is None and out_dir is not None:
        raise InputError(
            "Give `private` with `out_dir`: a folder for the key and the ledger, which annotators"
            " must not see."
        )
    if given is not None and (private is not None or not isinstance(given, Ledger)):
        raise InputError(
            "Give either `ledger`, an earlier plan's `.ledger`, or a `private` folder."
        )
    if private is None:
        yield given or Ledger()
    elif out_dir is None:
        yield read_ledger(ledger_path(Path(private)))
    else:
        # The lock lies beside the folder, which a plan that fails should not leave behind.
        Path(private).resolve().parent.mkdir(parents=True, exist_ok=True)
        with locked(Path(private)):
            yield read_ledger(ledger_path(Path(private)))


def listed_annotators(batch: str, private: Path, out_dir: Path) -> pd.DataFrame | None:
    """The real `item`s and the `annotator`s in a batch's lists; None if they are not all there."""
    folder = batch_folder(out_dir, batch)
    try:
        key = read_table(private / "keys" / f"{folder.name}.csv", columns=["item", "original"])
        lists = read_tables(folder, headers=[["item", "annotator"]])
        work = pd.concat(table[["item", "annotator"]].apply(trimmed) for table in lists).dropna()
    except (InputError, KeyError):
        return None
    real = as_text(key["original"]).set_axis(as_text(key["item"]))
    return work.assign(item=work["item"].map(real)) if real.index.isin(work["item"]).all() else None


def batch_folder(out_dir: Path, batch: str) -> Path:
    return out_dir / file_stems([batch])[batch]


def save_plan(
    batch: str,
    lists: Mapping[str, pd.DataFrame],
    key: pd.DataFrame,
    ledger: Ledger,
    to: Destination,
    classes: Sequence[str],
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
    paths = {name: folder / (file + suffix) for name, file in file_stems(lists).items()}
    key_path = private / "keys" / f"{folder.name}.csv"
    tables = {key_path: key} | {paths[name]: table for name, table in lists.items()}

    is_new = not folder.exists()
    present = [key_path] * key_path.exists() + sorted(folder.glob("[!.~]*"))
    # Another file with this plan's ids is a list that was saved again, and belongs here.
    ids = set(key["item"].tolist())
    others = [
        path
        for path in present
        if (not _holds(path, tables[path]) if path in tables else _is_foreign(path, ids))
    ]
    if others and not to.replace:
        raise InputError(
            f"Not part of this plan, and in its way: {listed(others, 3)}. Name another --batch or"
            " --out-dir, or add --replace to move them aside."
        )
    try:
        if lists:
            folder.mkdir(parents=True, exist_ok=not is_new)
    except FileExistsError:
        raise InputError(f"Another plan made {folder} just now. Name another --out-dir.") from None
    key_path.parent.mkdir(parents=True, exist_ok=True)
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
            choices = {"label": classes} if classes else None
            write_table(table, path, for_people=True, choices=choices)
    if offer_in_a_cell(classes).endswith(CLASSES_FILE):
        write_text(folder / CLASSES_FILE, "".join(f"{name}\n" for name in classes))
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
    return _ids_in(path) == set(table["item"].tolist())


def _is_foreign(path: Path, ids: set[str]) -> bool:
    return format_of(path) in FORMATS and not set() < _ids_in(path) <= ids


def _ids_in(path: Path) -> set[str]:
    try:
        return set(read_table(path, columns=["item"])["item"].dropna().tolist())
    except InputError:
        return set()


def _move_aside(paths: list[Path], key_path: Path, parent: Path) -> Path:
    places = (parent / f"{key_path.stem}-{number}" for number in count(1))
    place = next(place for place in places if not place.exists())
    for path in paths:
        target = place / "key.csv" if path == key_path else place / "lists" / path.name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target)
    return place
