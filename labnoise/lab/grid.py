"""Which cases a lab declares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from typing import Any

from labnoise.data.tables.shares import parse_share
from labnoise.errors import InputError, unknown_name
from labnoise.lab.cases import Case

DEFAULT_RATES = (0.0, 0.05, 0.1, 0.2, 0.3, 0.4)
MAX_SEEDS = 1_000


@dataclass(frozen=True)
class Grid:
    """Finders, repairs and the noisy key use the first model; the noisy key, the first kind."""

    models: tuple[str, ...]
    kinds: tuple[str, ...]
    rates: tuple[float, ...]
    seeds: tuple[int, ...]
    finders: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()
    answer_keys: tuple[str, ...] = ()

    def cases(self) -> list[Case]:
        """Cases that share a fit are neighbours, so that one worker gets them all."""
        cases = []
        for seed, rate, kind, model in product(self.seeds, self.rates, self.kinds, self.models):
            methods = [("damage", "")]
            if rate > 0 and model == self.models[0]:
                methods += [("finder", rule) for rule in self.finders]
                methods += [("repair", strategy) for strategy in self.repairs]
                if "noisy" in self.answer_keys and kind == self.kinds[0]:
                    methods.append(("key", "noisy"))
            if rate > 0 and "shared" in self.answer_keys:
                methods.append(("key", "shared"))
            cases += [Case(*method, model, kind, rate, seed) for method in methods]
        return cases

    def clean_cases(self) -> list[Case]:
        """What losses are measured from. They run even if rate 0 is not in the grid."""
        return [
            Case("damage", "", model, self.kinds[0], 0.0, seed)
            for seed, model in product(self.seeds, self.models)
        ]


def chosen(what: str, given: Iterable[str] | str, allowed: Sequence[str]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys([given] if isinstance(given, str) else given))
    for name in names:
        if name not in allowed:
            raise unknown_name(what, name, allowed)
    return names


def rates_of(given: Any) -> tuple[float, ...]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(sorted({parse_share(rate) for rate in (given if several else [given])}))


def seeds_of(given: Any) -> tuple[int, ...]:
    """A count, or the seeds themselves."""
    if isinstance(given, Integral) and 1 <= int(given) <= MAX_SEEDS:
        return tuple(range(int(given)))
    seeds = list(given) if isinstance(given, Iterable) else []
    if not seeds or not all(isinstance(seed, Integral) and int(seed) >= 0 for seed in seeds):
        raise InputError(f"--seeds must be a count from 1 to {MAX_SEEDS:,}, but is {given!r}.")
    return tuple(sorted(set(map(int, seeds))))
