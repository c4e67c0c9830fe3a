"""Read and write a verdict sheet, for `review`, `apply` and `audit`."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

import typer

from labnoise.cleaning.sheets.files import load_verdicts, save_verdicts
from labnoise.cleaning.sheets.journal import compare_with_journal, journal_path
from labnoise.cleaning.sheets.sheet import NUMBER, VERDICT, Verdicts, as_texts
from labnoise.data.tables.columns import find_column
from labnoise.data.tables.locking import locked
from labnoise.data.tables.reading import FORMATS
from labnoise.errors import InputError, listed


def taking_turns(*sheets: Path) -> AbstractContextManager[None]:
    """Hold this from reading the sheets until they are saved."""
    return locked(
        *sheets, on_wait=lambda path: typer.echo(f"Waiting for another run on {path}", err=True)
    )


def load_sheet(
    path: Path, encoding: str | None, named: Iterable[Path | None], *, serve: bool = False
) -> Verdicts | None:
    """Warn of a newer file of the same name in another format, unless it is one of `named`."""
    sheet = load_verdicts(path, encoding=encoding)
    if sheet and not serve:  # the page puts them back
        _check_no_verdict_is_undone(sheet, path)
    known = {other.resolve() for other in named if other}
    for sibling in map(path.with_suffix, FORMATS if sheet else ()):
        is_newer = sibling.is_file() and sibling.stat().st_mtime > path.stat().st_mtime
        if is_newer and sibling.resolve() not in known:
            typer.echo(
                f"{sibling} is newer than {path}. "
                "If the verdicts are there, name it with --verdicts.",
                err=True,
            )
    return sheet


def _check_no_verdict_is_undone(held: Verdicts, path: Path) -> None:
    if NUMBER not in held.sheet or (column := find_column(held.sheet, VERDICT)) is None:
        return
    lines = zip(as_texts(held.sheet[NUMBER]), as_texts(held.sheet[column]), strict=True)
    undone, _ = compare_with_journal(path, {number: verdict or None for number, verdict in lines})
    if undone:
        raise InputError(
            f"{path} lacks the latest verdicts that were given in the browser ({len(undone):,}):"
            f" {listed(undone)}. If an older copy was saved over it, --serve puts them back. If you"
            f" meant it, delete {journal_path(path)}."
        )


def save_if_longer(new: Verdicts, old: Verdicts | None, path: Path) -> None:
    """A run that adds no line leaves the reviewer's file exactly as it is."""
    if len(new.sheet) <= (len(old.sheet) if old else 0):
        return
    if earlier := save_verdicts(new, path):
        typer.echo(
            f"{path} was gone, so this starts afresh. The old sheet's record is now {earlier}.",
            err=True,
        )
    typer.echo(f"Wrote {path}", err=True)
