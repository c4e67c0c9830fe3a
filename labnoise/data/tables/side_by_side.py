"""Work on several columns at once. Arrow and NumPy let other threads run while they compute."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

T = TypeVar("T")

MIN_ROWS_WORTH_THREADS = 50_000


def side_by_side(jobs: Iterable[Callable[[], T]], n_rows: int) -> list[T]:
    """Each job's result, in order. Like Arrow's reader, this heeds `OMP_NUM_THREADS`."""
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        run = pool.map if n_rows >= MIN_ROWS_WORTH_THREADS else map
        return list(run(lambda job: job(), jobs))
