"""`labnoise annotators`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from labnoise.cli.inputs import TEAM_HEADERS, GoldOption, ReportedSource
from labnoise.cli.output import Output
from labnoise.errors import InputError

if TYPE_CHECKING:
    from labnoise.data.annotations.keys import Keys


def command(
    source: ReportedSource,
    output: Output,
    gold: GoldOption = None,
    team: Annotated[
        Path | None, Option(help="Who is on the team. With --key, by default the file at --out.")
    ] = None,
) -> None:
    """Judge each annotator, and name those whose work needs a look."""
    from labnoise.labelling.annotators.annotators import annotators

    output.check([*source.paths, *(gold or [])])
    annotations = source.load(gold=gold)
    members = source.read_as_written(team, headers=TEAM_HEADERS) if team else None
    if team is None and output.out and annotations.keys:
        members = _team_at(output.out, source, annotations.keys, [*(source.key or gold or ())])
    output.emit(annotators(annotations, team=members))


def _team_at(path: Path, source: ReportedSource, keys: "Keys", key_paths: list[Path]) -> Any:
    """The file about to be replaced, if it is the user's word on the team and no old report."""
    from labnoise.data.annotations.roles import USUAL_NAMES
    from labnoise.data.tables.columns import find_column
    from labnoise.data.tables.reading import tables_in

    if not path.is_file():
        return None
    planned_at = max(file.stat().st_mtime_ns for one in key_paths for file in tables_in(one))
    was_planned_from = any(header.team_file == path.name for _, header in keys.headers)
    if not was_planned_from and path.stat().st_mtime_ns < planned_at:
        return None
    try:
        table = source.read_as_written(path, headers=TEAM_HEADERS)
    except InputError:
        if was_planned_from:
            raise
        return None
    return table if find_column(table, *USUAL_NAMES["annotator"]) and len(table) else None
