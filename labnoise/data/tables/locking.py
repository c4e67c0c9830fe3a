"""Let one run at a time change a verdict sheet or a ledger."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def locked(*files: Path, on_wait: Callable[[Path], object] | None = None) -> Iterator[None]:
    """Wait until no other run holds any of `files`. The holder may take them again.

    The operating system keeps the locks, so they end with a process that is killed.
    """
    with ExitStack() as stack:
        # In one order, so that two runs never wait for each other.
        for file in sorted({path.resolve() for path in files}):
            if not os.access(file.parent, os.W_OK):
                continue  # this run cannot change the file, and may still read it
            lock = FileLock(file.with_name(f".{file.name}.lock"), mode=0o666, is_singleton=True)
            try:
                lock.acquire(timeout=0)
            except Timeout:
                if on_wait:
                    on_wait(file)
                lock.acquire()
            stack.callback(lock.release)
        yield
