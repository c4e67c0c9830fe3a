"""Each change of a verdict in the browser, so that saving an older copy of the sheet loses none.

A line of JSON is `[sheet_no, verdict before, verdict after]`, or `[sheet_no]` where the verdict
has since been changed on the sheet itself.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

Answers = Mapping[str, str | None]


def journal_path(sheet: Path) -> Path:
    return Path(f"{sheet}.journal")


def add_to_journal(sheet: Path, changes: Iterable[Sequence[str | None]]) -> None:
    """A failure is passed over, since the sheet has the verdicts."""
    if lines := "".join(f"{json.dumps(change)}\n" for change in changes):
        with suppress(OSError), journal_path(sheet).open("a", encoding="utf-8") as file:
            file.write(lines)


def compare_with_journal(sheet: Path, now: Answers) -> tuple[Answers, list[str]]:
    """The verdicts that an older copy has undone; and the lines that a person has changed.

    An older copy lacks the very latest change. Any other difference was meant.
    """
    history = _history(sheet)
    differing = [number for number, values in history.items() if now.get(number) != values[-1]]
    undone = {n: history[n][-1] for n in differing if now.get(n) in history[n]}
    # A line that came back to an earlier verdict, as by an undo, may look the same in any copy.
    latest = [n for n, (*earlier, last) in history.items() if n in undone or last not in earlier]
    if not (latest and latest[-1] in undone):
        undone = {}
    return undone, [number for number in differing if number not in undone]


def _history(sheet: Path) -> dict[str, list[str | None]]:
    """Each line's verdicts in turn, with the line that was changed last at the end."""
    history: dict[str, list[str | None]] = {}
    path = journal_path(sheet)
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(ValueError, TypeError):  # a crash may have cut a line short
            number, *values = json.loads(line)
            earlier = history.pop(number, [])
            if values:
                history[number] = earlier + values
    return history
