"""Give verdicts one at a time, on the sheet of a review or an audit."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from labnoise.cleaning.apply.apply import Corrected, apply
from labnoise.cleaning.apply.new_folder import check_new_folder, log_beside, save_folder
from labnoise.cleaning.apply.saving import save_copy
from labnoise.cleaning.audit.audit import Audit
from labnoise.cleaning.live.lines import Line, Lines, read_lines
from labnoise.cleaning.live.shared_file import SharedFile
from labnoise.cleaning.review.review import USUAL_ROUND, Review, review
from labnoise.cleaning.sheets.files import load_verdicts, save_verdicts
from labnoise.cleaning.sheets.sheet import Purpose, Verdicts
from labnoise.cleaning.sheets.words import parse_verdict, words_for
from labnoise.data.tables.locking import locked
from labnoise.data.tables.origin import origin_of
from labnoise.data.tables.reading import FORMATS, format_of
from labnoise.data.tables.writing import check_table_format, check_writable
from labnoise.errors import InputError

FEW_WAITING = 4  # the next round is chosen while the person still has these to look at


class ChangedMeanwhile(InputError):
    """Someone else has given the row another verdict."""


class LiveSheet:
    """A verdict sheet on disk. Threads, other programs and a spreadsheet may share it.

    Args:
        result: From `review` or `audit`. Its rows are saved if the file lacks them.
        path: The sheet, as `--verdicts` names it.
        random, show, seed: As for `review`, for the rounds to come.

    Attributes:
        result: For a review, as of the last call of `learn`.
    """

    def __init__(
        self,
        result: Review | Audit,
        path: str | Path,
        *,
        random: float | str | None = None,
        show: Sequence[str] = (),
        seed: int = 0,
    ) -> None:
        if not isinstance(result, Review | Audit):
            raise InputError("A LiveSheet takes the result of `review` or of `audit`.")
        if isinstance(result, Audit) and len(result.sheets) > 1:
            raise InputError("A page shows one person's sheet. Name just that with --verdicts.")
        self.result, self.path, self.dataset = result, Path(path), result.dataset
        self.is_blind = isinstance(result, Audit)
        self.show = [show] if isinstance(show, str) else show
        self._classes = result.classes if isinstance(result, Audit) else self.dataset.labels
        self.words = words_for(self._classes)
        self._options: dict[str, Any] = {"random": random, "show": show, "seed": seed}
        self._learning = threading.Lock()
        self._learnt: Lines | None = None
        check_table_format(self.path)
        check_writable(self.path)
        purpose: Purpose = "audit" if self.is_blind else "review"
        self._read = partial(
            read_lines, dataset=self.dataset, classes=self._classes, purpose=purpose
        )
        with locked(self.path):
            _save_if_ahead(result.verdicts, self.path)
            self._file = SharedFile(self.path, result.verdicts.encoding, self._read)

    @property
    def lines(self) -> list[Line]:
        """In the order in which they were handed out."""
        return list(self._file.lines().by_number.values())

    @property
    def waiting(self) -> list[Line]:
        return [line for line in self.lines if line.verdict is None]

    @property
    def verdicts(self) -> Verdicts:
        """As on disk now, for `review`, `apply` or `audit`."""
        return self._file.lines().verdicts

    @property
    def note(self) -> str:
        return self._file.note

    def line(self, number: str) -> Line:
        if (line := self._file.lines().by_number.get(number)) is None:
            raise InputError(f"There is no line {number!r} to answer on {self.path}.")
        return line

    def answer(self, line: Line, verdict: Any) -> Line:
        """Save a verdict as a reviewer would type it, or clear one with None.

        It is refused if the line's verdict is no longer the one that `line` has.
        """
        word = self._word(verdict)
        with self._file.turn():
            if (now := self.line(line.number).verdict) not in (line.verdict, word):
                became = "was cleared" if now is None else f"became {now!r}"
                raise ChangedMeanwhile(f"This row's verdict {became} elsewhere, and stays so.")
            self._file.write(line.number, word)
            return self.line(line.number)

    def learn(self) -> None:
        """Bring `result` up to date, and add a round if few rows wait. Verdicts may go on."""
        with self._learning:
            if not isinstance(self.result, Review) or self._file.lines() is self._learnt:
                return
            with self._file.turn() as lines:
                n_reads = self._file.n_reads
            n_waiting = sum(line.verdict is None for line in lines.by_number.values())
            size = USUAL_ROUND * (n_waiting <= FEW_WAITING)
            result = review(self.result, verdicts=lines.verdicts, next=size, **self._options)
            if len(result.verdicts.sheet) > len(lines.verdicts.sheet):
                longer = self._read(result.verdicts)
                with self._file.turn():
                    # Otherwise someone else may have added a round, and the next call starts anew.
                    if self._file.n_reads != n_reads:
                        return
                    self._file.extend(longer)
            self.result, self._learnt = result, lines

    def write_copy(self, *, infer: bool = False) -> tuple[Path, Corrected]:
        """Write `corrected-NAME` and its log beside the data, under a name that is free."""
        if not isinstance(self.result, Review):
            raise InputError("An audit writes no corrected copy. `labnoise apply` does.")
        result = apply(self.result, verdicts=self.verdicts, infer=infer)
        table, images = self.dataset.table, self.dataset.images
        source = Path((table is not None and origin_of(table).path) or self.path.with_name("data"))
        source = source.resolve()
        is_folder = images is not None and images.class_depth is not None
        name = source.name if is_folder or format_of(source) in FORMATS else f"{source.name}.csv"
        prefixes = (f"corrected-{number}-" if number > 1 else "corrected-" for number in count(1))
        for out in (source.with_name(prefix + name) for prefix in prefixes):
            log = log_beside(out, is_folder=is_folder)
            if not (out.exists() or log.exists()):
                break
        if images and is_folder:
            check_new_folder(out, [source])
            return out, replace(result, n_missing=save_folder(result, images, out, log))
        return out, replace(result, n_escaped=save_copy(result, out, log))

    def _word(self, verdict: Any) -> str | None:
        if verdict is None or (isinstance(verdict, str) and verdict in self.words.values()):
            return verdict
        return self.words.get(parse_verdict(verdict, self._classes))


def _save_if_ahead(verdicts: Verdicts, path: Path) -> None:
    saved = load_verdicts(path, encoding=verdicts.encoding)
    old, new = (held.record.ids if held and held.record else [] for held in (saved, verdicts))
    if len(verdicts.sheet) and (saved is None or (len(new) > len(old) and new[: len(old)] == old)):
        save_verdicts(verdicts, path)
