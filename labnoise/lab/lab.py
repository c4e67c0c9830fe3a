"""`Lab`: a grid of models, kinds of noise, rates and seeds over one data set."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.vector_columns import with_vector_columns, without_skipped
from labnoise.data.tables.shares import parse_share
from labnoise.errors import InputError
from labnoise.lab.experiments import ANSWER_KEYS, FINDERS, REPAIRS, Bench
from labnoise.lab.grid import DEFAULT_RATES, Grid, chosen, rates_of, seeds_of
from labnoise.lab.metrics import as_metric
from labnoise.lab.models import DEFAULT_MODELS, named_models
from labnoise.lab.prepared import PreparedLab
from labnoise.lab.results import LabResults, gather
from labnoise.lab.running.runner import run_cases
from labnoise.lab.setup import Encode, Setup, set_up
from labnoise.models.pretrained.encoding import with_pretrained
from labnoise.noise import KINDS
from labnoise.stats.arrays import Ints


class Lab(PreparedLab):
    """Corrupt the training labels on purpose, and measure the damage on true test labels.

    Args:
        dataset: Unless it has its own test set, a third of each class is held out.
        name: Names the baseline file.
        models: Names mapped to models, preprocessing included: scikit-learn classifiers, objects
            with `fit` and `predict`, or functions `train(features, labels)` that return something
            with `predict`. Or a list of built-in names and `package.module:name` paths.
        encode: Give your own models the columns as scaled numbers, as the built-in ones get them.
            `"bare"` does so only for estimators that have no preprocessing of their own.
        kinds: From `random`, `lookalike`, `matrix` and `similar`. By default `random`, with
            `matrix` if one is given, or else `lookalike` if there are more than two classes.
        rates: Shares of the training labels to change. By default 0 to 40%, as far as possible.
        seeds: How many, or which.
        pairs: Lookalike classes. By default, those that logistic regression confuses most.
        matrix: True classes × given classes, as counts or shares.
        metric: Any scikit-learn scorer, by name or as a callable, or `macro_f1`.
        positive: The positive class, for a metric such as `f1` on labels that do not show it.
        finders: Flagging rules to try with the first model: `disagree`, `top-k`, `find`.
        repairs: Likewise: `remove`, `fix-flagged`, `fix-random`, `review`.
        answer_keys: `noisy` scores the first model, trained clean, on wrong test labels. `shared`
            gives the training and test labels the same kind of mistake, for every model.
        checker_error: The share of a re-checker's answers that are wrong, in repairs.
        split: Another number draws other test rows.
        allow_leaks: Warn of signs that test rows reached a fit, instead of failing the gate.
    """

    def __init__(
        self,
        dataset: Dataset,
        *,
        name: str = "lab",
        models: Mapping[str, Any] | Iterable[str] = DEFAULT_MODELS,
        encode: Encode = False,
        kinds: Iterable[str] | None = None,
        rates: Iterable[float | str] | None = None,
        seeds: int | Iterable[int] = 10,
        pairs: Iterable[Sequence[Any]] | None = None,
        matrix: Any = None,
        metric: str | Callable[..., float] = "accuracy",
        positive: Any = None,
        finders: Iterable[str] = (),
        repairs: Iterable[str] = (),
        answer_keys: Iterable[str] = (),
        checker_error: float | str = 0,
        split: int = 0,
        allow_leaks: bool = False,
    ) -> None:
        if not isinstance(dataset, Dataset):
            raise InputError("The lab takes a Dataset, such as Dataset.from_arrays(X, y).")
        if not re.fullmatch(r"\w[\w. -]*", name):
            raise InputError(f"A lab's name names a file: use letters, digits and -, not {name!r}.")
        named = named_models(models)
        grid = Grid(
            tuple(named),
            _kinds(kinds, dataset, pairs, matrix),
            DEFAULT_RATES if rates is None else rates_of(rates),
            seeds_of(seeds),
            chosen("finder", finders, FINDERS),
            chosen("repair", repairs, REPAIRS),
            chosen("answer key", answer_keys, ANSWER_KEYS),
        )
        if not (grid.models and grid.kinds and grid.rates):
            raise InputError("The lab needs at least one model, one kind of noise and one rate.")
        scorer = as_metric(metric, dataset.labels, positive)
        checker_rate = parse_share(checker_error, "checker's error")
        dataset = without_skipped(with_vector_columns(with_pretrained(dataset)))
        setup = set_up(
            dataset, named, grid.kinds, pairs=pairs, matrix=matrix, split_seed=split, encode=encode
        )
        grid = _within_reach(grid, setup, trim=rates is None)
        if grid.repairs:
            _check_checker(checker_rate, setup)
        super().__init__(name, grid, Bench(setup, scorer, checker_rate), allow_leaks=allow_leaks)

    def run(
        self,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        journal: str | Path | None = None,
        resume: bool = False,
        progress: Callable[[int, int], object] | None = None,
    ) -> LabResults:
        """Run every case. A model that raises fails its own cases, and the rest finish.

        Args:
            jobs: How many processes. By default all cores, once the work is worth starting them.
            scheduler: The address of a Dask cluster to run on instead.
            journal: A file that keeps the finished cases until the run is complete.
            resume: Continue from `journal`, unless the data or the models have changed.
            progress: Called with the number of cases finished, and the number in all.
        """
        self.forget_fits()
        path = None if journal is None else Path(journal)
        return gather(self, run_cases(self, jobs, scheduler, path, resume, progress))


def _kinds(
    kinds: Iterable[str] | None, dataset: Dataset, pairs: Any, matrix: Any
) -> tuple[str, ...]:
    given = {"lookalike": pairs is not None, "matrix": matrix is not None}
    if kinds is None:
        usual = ["lookalike"] if dataset.labels.n_names > 2 else []
        return ("random", *([kind for kind in given if given[kind]] or usual))
    names = chosen("kind of noise", kinds, KINDS)
    for kind, flag in (("lookalike", "--pairs"), ("matrix", "--matrix")):
        if given[kind] and kind not in names:
            raise InputError(f"{flag} is for {kind} noise. Add --kind {kind}, or leave it out.")
    return names


def _check_rate(rate: float, setup: Setup, sides: Sequence[Ints]) -> None:
    for noise in setup.noises.values():
        for codes in sides:
            noise.count(codes, rate)


def _check_checker(rate: float, setup: Setup) -> None:
    try:
        _check_rate(rate, setup, [setup.split.train_labels])
    except InputError as error:
        raise InputError(f"--checker-error is too high. {error}") from None


def _within_reach(grid: Grid, setup: Setup, *, trim: bool) -> Grid:
    """Refuse a rate that some kind cannot reach, or with `trim`, stop the rates short of it."""
    sides = [setup.split.train_labels, *([setup.split.test_labels] if grid.answer_keys else [])]
    for position, rate in enumerate(grid.rates):
        try:
            _check_rate(rate, setup, sides)
        except InputError:
            if trim and position > 1:
                return replace(grid, rates=grid.rates[:position])
            raise
    return grid
