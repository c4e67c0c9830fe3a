"""A sheet's file, which a spreadsheet or another run may change between any two verdicts."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from labnoise.cleaning.live.lines import Lines
from labnoise.cleaning.sheets.files import load_verdicts, record_path, save_verdicts, write_verdicts
from labnoise.cleaning.sheets.sheet import NUMBER, Verdicts, appended, as_texts
from labnoise.data.tables.locking import locked
from labnoise.errors import InputError

PUT_BACK = "An older copy was saved over {}, so the verdicts that it lacked were put back ({:,})."


class SharedFile:
    """The file is the truth. What is held here only spares reading it again.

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
        self._given: dict[str, str] = {}  # here, as against in a spreadsheet
        self._held = self._stamp(), read(self._loaded())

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

    def write(self, answers: Mapping[str, str | None]) -> None:
        """During a turn. The record stays as it is."""
        lines = self._held[1].answered(answers)
        write_verdicts(lines.verdicts, self.path)
        self._held, self.note = (self._stamp(), lines), ""
        for number, verdict in answers.items():
            self._given.pop(number, None)  # the latest comes last
            if verdict is not None:
                self._given[number] = verdict

    def extend(self, longer: Lines) -> None:
        """During a turn. `longer` may lack the verdicts that were given while it was made."""
        now, then = self._held[1].by_number, longer.by_number
        lines = longer.answered(
            {n: now[n].verdict for n in now if now[n].verdict != then[n].verdict}
        )
        save_verdicts(lines.verdicts, self.path)
        self._held = self._stamp(), lines

    def _read_again(self) -> None:
        stamp, before = self._stamp(), self._held[1]
        if (verdicts := self._loaded()) is None:
            raise InputError(f"{self.path} is gone. Put it back, and the work goes on.")
        lines = self._read(verdicts)
        lost = {
            number: verdict
            for number, verdict in self._given.items()
            if number not in lines.by_number or lines.by_number[number].verdict is None
        }
        # A spreadsheet that was open all along saves none of the latest verdicts.
        is_stale = bool(lost) and next(reversed(self._given)) in lost
        if is_stale:
            lines = self._read(_with_lines_of(before.verdicts, lines.verdicts))
            lines = lines.answered({n: lost[n] for n in lost if n in lines.by_number})
            write_verdicts(lines.verdicts, self.path)
            stamp, self.note = self._stamp(), PUT_BACK.format(self.path.name, len(lost))
        else:
            self._given = {n: verdict for n, verdict in self._given.items() if n not in lost}
        self._held = stamp, lines
        self.n_reads += 1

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
