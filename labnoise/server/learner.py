"""Learn from the verdicts in the background, so that no request waits for the ranking."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from labnoise.cleaning.live.live_sheet import LiveSheet
from labnoise.errors import InputError

LOOK_SECONDS = 1.0  # for changes from outside


@dataclass
class Learner:
    """`fault` says why the last attempt failed, if it did."""

    woken: threading.Event = field(default_factory=threading.Event)
    fault: str = ""


@contextmanager
def learning(sheet: LiveSheet) -> Iterator[Learner]:
    learner, finished = Learner(), threading.Event()

    def work() -> None:
        while not finished.is_set():
            learner.woken.clear()
            try:
                sheet.learn()
                learner.fault = ""
            except (InputError, OSError) as error:
                learner.fault = str(error)
            except Exception:
                learner.fault = (
                    "No more rows can be chosen; the terminal says why. Verdicts are saved."
                )
                raise
            learner.woken.wait(LOOK_SECONDS)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        yield learner
    finally:
        finished.set()
        learner.woken.set()
        thread.join()
