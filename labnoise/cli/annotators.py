"""`labnoise annotators`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from zipfile import is_zipfile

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
        Path | None, Option(help="Who is on the team. By default, a team file that is at --out.")
    ] = None,
) -> None:
    """Judge each annotator, and name those whose work needs a look."""
    from labnoise.labelling.annotators.annotators import annotators

    output.check([*source.paths, *(gold or [])])
    annotations = source.load(gold=gold)
    members = source.read_as_written(team, headers=TEAM_HEADERS) if team else None
    if team is None and output.out and output.out.is_file():
        members = _team_at(output.out, source, annotations.keys, [*(source.key or gold or ())])
    output.emit(annotators(annotations, team=members))


def _team_at(path: Path, source: ReportedSource, keys: "Keys | None", key_paths: list[Path]) -> Any:
    """The file about to be replaced, if it is the user's word on the team and no old report."""
    from labnoise.data.annotations.roles import USUAL_NAMES
    from labnoise.data.tables.columns import find_column
    from labnoise.data.tables.formats.workbook import count_sheets
    from labnoise.data.tables.reading import read_table, tables_in
    from labnoise.labelling.annotators.roster import ACTIVE

    if is_zipfile(path) and count_sheets(path) > 1:
        raise InputError(
            f"{path} has several sheets, and only one would be left. Name another file with --out;"
            " --team can still read this one."
        )
    was_planned_from = bool(keys and any(one.team_file == path.name for _, one in keys.headers))
    try:
        table = read_table(path, headers=TEAM_HEADERS, encoding=source.encoding)
    except InputError:
        if was_planned_from:
            raise
        return None
    if table.empty or not find_column(table, *USUAL_NAMES["annotator"]):
        return None
    if keys is None:
        is_report = find_column(table, "judged") and not find_column(table, ACTIVE)
        return None if is_report else table
    planned_at = max(file.stat().st_mtime_ns for one in key_paths for file in tables_in(one))
    return table if was_planned_from or path.stat().st_mtime_ns >= planned_at else None
