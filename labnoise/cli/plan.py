"""`labnoise plan`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from labnoise.cli.inputs import TEAM_HEADERS, FileFormat
from labnoise.cli.output import Output
from labnoise.errors import InputError


@dataclass(frozen=True, kw_only=True)
class PlanSource(FileFormat):
    tasks: Annotated[Path, Argument(help="A table of item, and the content to label.")]
    gold: Annotated[Path, Option(help="Trusted items: item, label and the same content.")]
    team: Annotated[Path, Option(help="A column annotator, or `annotators --out`.")]
    id: Annotated[str | None, Option(help="The column of ids, if not item.")] = None


@dataclass(frozen=True)
class PlanOptions:
    """Keywords of `plan`."""

    out_dir: Annotated[Path, Option(help="The lists go into a folder per batch here.")]
    batch: Annotated[str | None, Option(help="Its name. Those named by date get gold weekly.")] = (
        None
    )
    per_task: Annotated[int, Option(help="Different people on each task.")] = 3
    cap: Annotated[str | None, Option(help="The most for one person: 200, or 20% of all.")] = None
    gold_items: Annotated[int, Option(help="Gold items in a batch.")] = 50
    gold_every: Annotated[int | None, Option(help="Gold in one batch in so many.")] = None
    classes: Annotated[str | None, Option(help="The allowed labels, a,b,c; they carry on.")] = None
    instructions: Annotated[str | None, Option(help="Their version, as v2; it carries on.")] = None
    format: Annotated[str, Option(help="Of the lists: csv, xlsx, jsonl…")] = "csv"
    replace: Annotated[
        bool, Option("--replace", help="Plan a batch anew; its old files are kept aside.")
    ] = False


def command(
    source: PlanSource,
    options: PlanOptions,
    output: Output,
    private: Annotated[
        Path | None, Option(help="For the keys and the ledger; by default beside the gold.")
    ] = None,
    show: Annotated[list[str] | None, Option(help="Show only these columns.")] = None,
    reveal: Annotated[
        list[str] | None, Option(help="Show this column, though it may give gold away.")
    ] = None,
) -> None:
    """Write one work list per annotator, with gold mixed in, and a private key."""
    from labnoise.data.annotations.gold_tables import GOLD_HEADERS
    from labnoise.labelling.plan.content import ID_NAMES
    from labnoise.labelling.plan.plan import plan

    private = private or source.gold.with_name(f"{source.gold.stem}-private")
    output.check([source.tasks, source.gold, source.team])
    check_apart(output, options.out_dir, private)
    ids = [source.id] if source.id else ID_NAMES
    result = plan(
        source.read_as_written(source.tasks, headers=[[name] for name in ids]),
        gold=source.read_as_written(
            source.gold, headers=[*([name, "label"] for name in ids), *GOLD_HEADERS]
        ),
        team=source.read(source.team, headers=TEAM_HEADERS),
        private=private,
        reveal=reveal or (),
        id=source.id,
        show=show or (),
        spellings=source.spellings,
        **vars(options),
    )
    output.emit(result)


def check_apart(output: Output, out_dir: Path, private: Path) -> None:
    for path in filter(None, (output.out, output.html)):
        place = path.resolve()
        if place.is_relative_to(private.resolve()) or place.parent.parent == out_dir.resolve():
            raise InputError(f"{path} lies among the lists or the keys. Name another place.")
