"""`labnoise apply`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from labnoise import progress
from labnoise.cli.output import Output
from labnoise.cli.review_inputs import ReviewSource
from labnoise.errors import InputError


def command(
    source: ReviewSource,
    output: Output,
    infer: Annotated[
        bool, typer.Option("--infer", help="Also correct unreviewed rows, if verdicts back it.")
    ] = False,
    remove_flagged: Annotated[
        bool, typer.Option("--remove-flagged", help="Instead, drop the unreviewed flagged rows.")
    ] = False,
    max_class_loss: Annotated[
        str | None, typer.Option(metavar="SHARE", help="The most of a class to drop, such as 10%.")
    ] = None,
    log: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The log; NAME.changes.csv beside --out by default."),
    ] = None,
) -> None:
    """Write a corrected copy of the data, and a log of each change.

    For images, --out may be a new folder too. The originals stay as they are.
    """
    from labnoise.cleaning.apply.apply import apply
    from labnoise.cleaning.apply.new_folder import check_new_folder, log_beside, save_folder
    from labnoise.cleaning.apply.saving import save_copy
    from labnoise.cleaning.review.finder_output import load_cache
    from labnoise.cli.sheets import load_sheet
    from labnoise.data.tables.reading import FORMATS, format_of
    from labnoise.data.tables.writing import check_destination, check_table_format

    if output.out is None:
        raise InputError("Name the corrected copy with --out. The data itself is never changed.")
    has_images = source.is_folder_of_images(source.data, source.label) or source.image is not None
    is_folder = has_images and format_of(output.out) not in FORMATS
    if is_folder:
        check_new_folder(output.out, source.paths)
    (replace(output, out=None) if is_folder else output).check(source.paths)
    log = log or log_beside(output.out, is_folder=is_folder)
    if log.resolve() in [path.resolve() for path in (output.out, output.html) if path]:
        raise InputError(f"{log} is named twice. Give --log a file of its own.")
    check_table_format(log)
    check_destination(log, inputs=source.paths)
    if (sheet := load_sheet(source.verdicts, source.encoding, [source.data, output.out])) is None:
        raise InputError(f"There is no file {source.verdicts}. `labnoise review` starts one.")
    with progress.showing():
        dataset, cached = source.load(), None
        if infer or remove_flagged:
            cached = load_cache(source.verdicts, source.cache_key(dataset), dataset)
        result = apply(
            cached or dataset,
            verdicts=sheet,
            infer=infer,
            remove_flagged=remove_flagged,
            max_class_loss=max_class_loss,
            **({} if cached else source.finder),
        )
        if is_folder and dataset.images:
            result = replace(result, n_missing=save_folder(result, dataset.images, output.out, log))
        else:
            result = replace(result, n_escaped=save_copy(result, output.out, log))
    typer.echo(f"Wrote {log}\nWrote {output.out}", err=True)
    replace(output, out=None).emit(result)
