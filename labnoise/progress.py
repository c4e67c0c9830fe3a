"""Say on standard error what a long run is doing. A short one prints nothing."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

QUIET_SECONDS = 3.0
REDRAW_SECONDS, LOG_SECONDS = 0.25, 10.0


@dataclass
class _Status:
    text: str = "Working"


_status: ContextVar[_Status | None] = ContextVar("status", default=None)


def report(doing: str, done: int | None = None, total: int | None = None) -> None:
    """Does nothing outside `showing`."""
    if status := _status.get():
        status.text = doing if done is None else f"{doing}: {done:,} of {total:,}"


@contextmanager
def showing() -> Iterator[None]:
    """A terminal gets one line that is redrawn; a log or a notebook a new line now and then."""
    if _status.get():
        yield
        return
    status, finished, stream = _Status(), threading.Event(), sys.stderr
    start, is_terminal = time.monotonic(), stream.isatty()

    def draw() -> None:
        pause, width = QUIET_SECONDS, 0
        while not finished.wait(pause):
            line = f"{status.text} ({time.monotonic() - start:.0f} s)"
            stream.write(f"\r{line:{width}}" if is_terminal else f"{line}\n")
            stream.flush()
            pause, width = REDRAW_SECONDS if is_terminal else LOG_SECONDS, len(line)
        if is_terminal and width:
            stream.write(f"\r{'':{width}}\r")

    token, thread = _status.set(status), threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        _status.reset(token)
