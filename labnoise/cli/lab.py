"""`labnoise lab`."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from labnoise.cli.inputs import EncodedFile
from labnoise.cli.output import Output
from labnoise.errors import InputError

if TYPE_CHECKING:
    from labnoise.data.dataset.dataset import Dataset
    from labnoise.lab.lab import Lab
    from labnoise.lab.results import LabResults

Names = list[str] | None


@dataclass(frozen=True, kw_only=True)
class LabSource(EncodedFile):
    data: Annotated[
        Path | None, typer.Argument(help="A table, or a folder of images. Without it, the digits.")
    ] = None
    label: Annotated[str | None, Option(help="The column of labels.")] = None
    test: Annotated[Path | None, Option(help="Your own test set, with the same columns.")] = None
    id: Annotated[str | None, Option(help="Ids, which keep the split and noise in place.")] = None
    group: Annotated[str | None, Option(help="Rows that stay on one side of the split.")] = None
    ignore: Annotated[Names, Option(help="A column to leave out.")] = None
    matrix: Annotated[
        Path | None, Option(help="A noise matrix: true classes down, given classes across.")
    ] = None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.data, self.test, self.matrix) if path]

    def load(self) -> "Dataset | None":
        from labnoise.data.dataset.dataset import Dataset

        if self.data is None:
            if self.label or self.test or self.id or self.group or self.ignore or self.image:
                raise InputError("Name the table too: labnoise lab DATA --label COL.")
            return None
        options = {"id": self.id, "group": self.group, **self.encoders, **self.labels}
        options["ignore"] = self.ignore or ()
        if self.is_folder_of_images(self.data, self.label):
            return Dataset.from_folder(self.data, self.label, test=self.test, **options)
        label = str(self.label)
        table, test = (x and self.read(x, headers=[[label]]) for x in (self.data, self.test))
        return Dataset.from_table(table, label, test=test, image=self.image, **options)

    def load_matrix(self) -> Any:
        from labnoise.data.tables.numbers import decimal_mark, parse_numbers

        if self.matrix is None:
            return None
        table = self.read(self.matrix)
        mark, cells = decimal_mark(table), table.set_index(table.columns[0])
        return cells.apply(lambda column: parse_numbers(column, mark)[0])


@dataclass(frozen=True)
class GridOptions:
    model: Annotated[
        Names,
        Option(help="logistic, forest, knn1, knn15, network, network_early or module:name."),
    ] = None
    kind: Annotated[Names, Option(help="random, lookalike, matrix or similar.")] = None
    rate: Annotated[Names, Option(help="A share of training labels, as 0.2 or 20%.")] = None
    seeds: Annotated[int | None, Option(help="Runs a setting: 10, or 20 on the digits.")] = None
    pairs: Annotated[str | None, Option(help="Lookalike classes, as a:b,c:d.")] = None
    metric: Annotated[str | None, Option(help="accuracy, macro_f1 or a scikit-learn scorer.")] = (
        None
    )
    positive: Annotated[str | None, Option(help="The positive class, for f1 and the like.")] = None
    encode: Annotated[
        bool | None,
        Option(help="Give your models scaled numbers. By default only a bare estimator gets them."),
    ] = None
    finder: Annotated[Names, Option(help="Try a rule: disagree, top-k or find.")] = None
    repair: Annotated[Names, Option(help="Try remove, fix-flagged, fix-random or review.")] = None
    answer_key: Annotated[Names, Option(help="Try wrong test labels: noisy or shared.")] = None
    checker_error: Annotated[str | None, Option(help="How often a re-checker is wrong.")] = None
    split: Annotated[
        int | None, Option(min=0, max=2**32 - 1, metavar="N", help="Draw other test rows.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        """The keywords of `Lab` that were given."""
        plural = ("model", "kind", "rate", "finder", "repair", "answer_key")
        given = {name + "s" * (name in plural): value for name, value in vars(self).items()}
        given["pairs"] = None if self.pairs is None else _parse_pairs(self.pairs)
        given["encode"] = "bare" if self.encode is None else self.encode
        return {name: value for name, value in given.items() if value is not None}


def command(
    source: LabSource,
    grid: GridOptions,
    output: Output,
    jobs: Annotated[int | None, Option(help="How many processes; all cores by default.")] = None,
    scheduler: Annotated[
        str | None, Option(help="Run on the Dask cluster at this address.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue an interrupted run.")] = False,
) -> None:
    """Corrupt labels on purpose, and measure the damage to each model.

    --model, --kind, --rate, --ignore, --finder, --repair and --answer-key repeat.
    """
    output.check(source.paths)
    with _printing_to_stderr():
        results = _run(_build(source, grid.keywords()), jobs, scheduler, resume)
    output.emit(results)
    raise typer.Exit(1 if results.failures else 0)


@contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """Keep what models print out of the report, whether from Python, C or a worker process."""
    sys.stdout.flush()
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)


def _run(lab: "Lab", jobs: int | None, scheduler: str | None, resume: bool) -> "LabResults":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    try:
        with Progress(
            *columns,
            console=console,
            transient=True,
            disable=not console.is_terminal,
            refresh_per_second=2,
        ) as bar:
            task = bar.add_task("Cases", total=None)
            return lab.run(
                jobs=jobs,
                scheduler=scheduler,
                journal=_journal(lab),
                resume=resume,
                progress=lambda done, total: bar.update(task, completed=done, total=total),
            )
    except KeyboardInterrupt:
        typer.echo("Interrupted. Finished cases are kept: add --resume to continue.", err=True)
        raise typer.Exit(130) from None


def _build(source: LabSource, keywords: dict[str, Any]) -> "Lab":
    dataset, matrix = source.load(), source.load_matrix()
    if dataset is None or source.data is None:
        from labnoise.lab.study import study

        return study(matrix=matrix, **keywords)
    from labnoise.lab.lab import Lab

    words = "".join(c if c.isalnum() else " " for c in source.data.name.partition(".")[0]).split()
    return Lab(dataset, name="-".join(words) or "lab", matrix=matrix, **keywords)


def _journal(lab: "Lab") -> Path:
    """A file for each grid, so that a quick run does not wipe out an interrupted long one."""
    from labnoise.lab.fingerprints import digest

    folder = Path() if os.access(".", os.W_OK) else Path(tempfile.gettempdir())
    return folder / f".labnoise-{lab.name}-{digest(repr(lab.grid), lab.metric)}.journal"


def _parse_pairs(text: str) -> list[tuple[str, ...]]:
    pairs = [tuple(map(str.strip, pair.split(":"))) for pair in text.split(",") if pair.strip()]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise InputError(f"Write --pairs as a:b,c:d, not {text!r}.")
    return pairs
