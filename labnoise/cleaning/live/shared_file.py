"""A sheet's file, which a spreadsheet or another run may change between any two verdicts."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from labnoise.cleaning.live.lines import Lines
from labnoise.cleaning.sheets.files import load_verdicts, record_path, save_verdicts, write_verdicts
from labnoise.cleaning.sheets.journal import add_to_journal, compare_with_journal
from labnoise.cleaning.sheets.sheet import NUMBER, Verdicts, appended, as_texts
from labnoise.data.tables.locking import locked
from labnoise.errors import InputError, listed

PUT_BACK = (
    "{} was saved without the latest verdicts, as by a spreadsheet that was open all along. They"
    " were put back ({:,}): {}."
)


class SharedFile:
    """The file is the truth, and what is held here spares reading it again. Make it under its lock.

    Attributes:
        n_reads: How often the file was read, and so had been changed by someone else.
        note: What the person should know about the last such change.
    """

    def __init__(
        self, path: Path, encoding: str | None, read: Callable[[Verdicts | None], Lines]
    ) -> None:
        self.path, self.n_reads, self.note = path, 0, ""
        self._encoding, self._read = encoding, read
        self._turn = threading.RLock()
        self._held = self._stamp(), read(self._loaded())
        self._follow_journal()

    def lines(self) -> Lines:
        """Waits for another run only if the file has changed."""
        stamp, lines = self._held
        if stamp == self._stamp():
            return lines
        with self.turn() as lines:
            return lines

    @contextmanager
    def turn(self) -> Iterator[Lines]:
        """Nobody who takes turns changes the file until the block ends."""
        with self._turn, locked(self.path):
            if self._held[0] != self._stamp():
                self._read_again()
            yield self._held[1]

    def write(self, number: str, verdict: str | None) -> None:
        """During a turn. The record stays as it is."""
        before, self.note = self._held[1], ""
        self._save(before.answered({number: verdict}))
        if before.verdicts.record and number in before.verdicts.record.numbers:
            add_to_journal(self.path, [(number, before.by_number[number].verdict, verdict)])

    def extend(self, longer: Lines) -> None:
        """During a turn. `longer` may lack the verdicts that were given while it was made."""
        now, then = self._held[1].by_number, longer.by_number
        lines = longer.answered(
            {n: now[n].verdict for n in now if now[n].verdict != then[n].verdict}
        )
        save_verdicts(lines.verdicts, self.path)
        self._held = self._stamp(), lines
        self._follow_journal()

    def _read_again(self) -> None:
        stamp, before = self._stamp(), self._held[1]
        if (verdicts := self._loaded()) is None:
            raise InputError(f"{self.path} is gone. Put it back, and the work goes on.")
        self._held = stamp, self._read(verdicts)
        self.n_reads += 1
        try:
            self._follow_journal(before.verdicts)
        except OSError:  # it is tried again on the next turn
            self._held = [], before
            raise

    def _follow_journal(self, newer: Verdicts | None = None) -> None:
        """Put back what an older copy has undone, with the lines of `newer` that it lacks."""
        lines = self._held[1]
        now = {number: line.verdict for number, line in lines.by_number.items()}
        undone, changed = compare_with_journal(self.path, now)
        add_to_journal(self.path, [(number,) for number in changed if number in now])
        if undone and newer:
            lines = self._read(_with_lines_of(newer, lines.verdicts))
        if undone := {number: undone[number] for number in undone if number in lines.by_number}:
            self._save(lines.answered(undone))
            self.note = PUT_BACK.format(self.path.name, len(undone), listed(undone))

    def _save(self, lines: Lines) -> None:
        write_verdicts(lines.verdicts, self.path)
        self._held = self._stamp(), lines

    def _loaded(self) -> Verdicts | None:
        return load_verdicts(self.path, encoding=self._encoding)

    def _stamp(self) -> list[tuple[int, ...]]:
        found = (file.stat() for file in (self.path, record_path(self.path)) if file.exists())
        return [(one.st_ino, one.st_size, one.st_mtime_ns, one.st_ctime_ns) for one in found]


def _with_lines_of(newer: Verdicts, older: Verdicts) -> Verdicts:
    if NUMBER not in newer.sheet or NUMBER not in older.sheet:
        return older
    numbers = as_texts(newer.sheet[NUMBER])
    is_lost = (~numbers.isin(as_texts(older.sheet[NUMBER])) & (numbers != "")).to_numpy()
    return replace(older, sheet=appended(older.sheet, newer.sheet[is_lost]))
