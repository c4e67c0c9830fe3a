"""`labnoise reassign`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from labnoise.cli.inputs import TEAM_HEADERS, AnnotationSource
from labnoise.cli.output import Output
from labnoise.cli.plan import check_apart
from labnoise.errors import InputError

Text = str | None


@dataclass(frozen=True)
class ReassignOptions:
    """Keywords of `reassign`."""

    out_dir: Annotated[Path, Option(help="That of `plan`. The new lists get a folder here.")]
    owed_by: Annotated[Text, Option(help="Whose work: a,b, or * for everyone's.")] = None
    batch: Annotated[Text, Option(help="Only that of these batches.")] = None
    drop: Annotated[bool, Option("--drop", help="Stop waiting for it, and write no lists.")] = False
    format: Annotated[str, Option(help="Of the lists: csv, xlsx, jsonl…")] = "csv"


def command(
    source: AnnotationSource,
    options: ReassignOptions,
    output: Output,
    team: Annotated[Path | None, Option(help="Who may take the work over.")] = None,
    private: Annotated[
        Path | None, Option(help="That of `plan`; by default the folder above the keys.")
    ] = None,
) -> None:
    """Hand unreturned items to people who have not had them."""
    from labnoise.labelling.plan.files import ledger_path
    from labnoise.labelling.reassign.reassign import reassign

    if not source.key:
        raise InputError("Give the folder of the plan's keys with --key.")
    keys = source.key[0] if source.key[0].is_dir() else source.key[0].parent
    private = private or (keys.parent if keys.name == "keys" else keys.resolve().parent)
    if not ledger_path(private).is_file():
        raise InputError(f"There is no ledger in {private}. Name `plan`'s folder with --private.")
    output.check([*source.paths, *filter(None, [team])])
    check_apart(output, options.out_dir, private)
    members = source.read(team, headers=TEAM_HEADERS) if team else None
    output.emit(reassign(source.load(), team=members, private=private, **vars(options)))
