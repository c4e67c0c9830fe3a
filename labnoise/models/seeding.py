"""Make a fit repeat: seed the model's own settings, and the global generators around it."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from labnoise.threads import one_thread

Result = TypeVar("Result")


@dataclass(frozen=True)
class Draws:
    """Which global generators some work drew from."""

    numpy: bool
    other: bool


def unset_seeds(estimator: Any) -> list[str]:
    return [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]


def run_seeded(
    work: Callable[[], Result], seed: int, *, numpy_seed: int | None = None
) -> tuple[Result, Draws]:
    """Run on one thread, with the global generators of Python, NumPy and PyTorch seeded.

    Networks, `mutual_info_classif` and a shuffled `KFold` have no seed of their own to set. The
    generators are put back afterwards.
    """
    torch = sys.modules.get("torch")
    with ExitStack() as restore:
        restore.enter_context(one_thread())
        restore.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        restore.callback(random.setstate, random.getstate())
        np.random.seed(seed if numpy_seed is None else numpy_seed)  # noqa: NPY002
        random.seed(seed)
        if torch:
            restore.enter_context(_seeded_torch(torch, seed))
        before = _numpy_state(), _other_states(torch)
        result = work()
        draws = Draws(numpy=_numpy_state() != before[0], other=_other_states(torch) != before[1])
    if torch is not sys.modules.get("torch"):  # the work imported it, too late to be seeded
        return run_seeded(work, seed, numpy_seed=numpy_seed)
    return result, draws


@contextmanager
def _seeded_torch(torch: Any, seed: int) -> Iterator[None]:
    """PyTorch keeps its own thread count, and sums come out differently on another."""
    threads = torch.get_num_threads()
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def _numpy_state() -> tuple[bytes, int]:
    state: Any = np.random.get_state()  # noqa: NPY002
    return state[1].tobytes(), state[2]


def _other_states(torch: Any) -> tuple[object, bytes]:
    return random.getstate(), torch.get_rng_state().numpy().tobytes() if torch else b""
