"""`labnoise audit`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from labnoise.cli.inputs import DataSource
from labnoise.cli.output import Output
from labnoise.cli.serving import PortOption, ServeOption, check_port
from labnoise.errors import InputError


def command(
    source: DataSource,
    output: Output,
    verdicts: Annotated[
        list[Path], typer.Option(metavar="FILE", help="A sheet to fill in; one for each person.")
    ],
    prediction: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="A model's column, or the label's.")
    ] = None,
    next: Annotated[
        int | None, typer.Option(metavar="N", help="Add this many rows; a new sheet gets 200.")
    ] = None,
    sample: Annotated[
        str | None,
        typer.Option(
            metavar="stratified|random", help="random is a plain sample, with wider intervals."
        ),
    ] = None,
    show: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="A column that reviewers see; takes * and ?."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes which rows are drawn.")] = 0,
    serve: ServeOption = False,
    port: PortOption = None,
) -> None:
    """Say how accurate models really are, when the test labels are wrong too."""
    from labnoise.cleaning.audit.audit import audit
    from labnoise.cleaning.sheets.files import record_path
    from labnoise.cli.sheets import load_sheet, save_if_longer, taking_turns
    from labnoise.data.tables.columns import find_column
    from labnoise.data.tables.writing import check_table_format, check_writable

    check_port(serve, port)
    if serve and len(verdicts) > 1:
        raise InputError("A page shows one person's sheet. Name just that with --verdicts.")
    data, id = source.data, None
    if not source.is_folder_of_images(source.data, source.label):
        data = table = source.read(source.data, headers=[[str(source.label)]])
        id = source.id or find_column(table, "id")
        if not (id or source.image):
            raise InputError(
                "Name the column that identifies each row with --id: verdicts refer to it."
            )
    if source.group:
        raise InputError("An audit draws single rows and fits no model. Leave out --group.")
    _check_sheets(verdicts, may_create=next is not None)
    for path in verdicts:
        if next is not None or not path.exists():
            check_table_format(path)
            check_writable(path, inputs=source.paths)
    output.check([*source.paths, *verdicts, *map(record_path, verdicts)])

    run = partial(
        audit,
        data,
        source.label,
        id=id,
        image=source.image,
        annotator=source.annotator,
        probabilities=source.probabilities,
        prediction=prediction,
        sample=sample,
        show=show or (),
        ignore=source.ignore or (),
        seed=seed,
        **source.labels,
    )
    with taking_turns(*verdicts):
        before = [
            load_sheet(path, source.encoding, [source.data, output.out, *verdicts], serve=serve)
            for path in verdicts
        ]
        result = run(verdicts=before, next=next)
        for path, old, new in zip(verdicts, before, result.sheets, strict=True):
            save_if_longer(new, old, path)
    if serve:
        from labnoise.cleaning.live.live_sheet import LiveSheet
        from labnoise.server.serve import serve as serve_page

        live = LiveSheet(result, verdicts[0])
        serve_page(live, port=port)
        result = run(verdicts=[live.verdicts], next=0)
    named = (replace(s, name=str(path)) for s, path in zip(result.sheets, verdicts, strict=True))
    output.emit(replace(result, sheets=tuple(named)))


def _check_sheets(paths: list[Path], *, may_create: bool) -> None:
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("--verdicts names one file twice. Give each person a file of their own.")
    missing = [path for path in paths if not path.exists()]
    if missing and len(missing) < len(paths) and not may_create:
        raise InputError(
            f"There is no file {missing[0]}. To start it for another person, add --next 0."
        )
