"""`labnoise review`."""

from dataclasses import replace
from typing import Annotated

import typer

from labnoise import progress
from labnoise.cli.output import Output
from labnoise.cli.review_inputs import ReviewSource
from labnoise.cli.serving import PortOption, ServeOption, check_port


def command(
    source: ReviewSource,
    output: Output,
    next: Annotated[int, typer.Option(metavar="N", help="Add this many rows to the sheet.")] = 0,
    random: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="How many to draw at random; more narrow the estimate."),
    ] = None,
    show: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COL", help="A column to show the reviewer, in place of the features."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes the rows drawn at random.")] = 0,
    serve: ServeOption = False,
    port: PortOption = None,
) -> None:
    """Hand out the rows to check next, and say how many wrong labels remain."""
    from labnoise.cleaning.review.finder_output import load_cache, save_cache
    from labnoise.cleaning.review.review import review
    from labnoise.cli.sheets import load_sheet, save_if_longer, taking_turns
    from labnoise.data.tables.writing import check_table_format, check_writable

    sheet = source.verdicts
    check_port(serve, port)
    if next or serve:
        check_table_format(sheet)
        check_writable(sheet, inputs=[source.data])
    output.check(source.paths)
    with progress.showing():
        dataset = source.load()
    with taking_turns(*([sheet] if next or sheet.exists() else [])), progress.showing():
        before = load_sheet(sheet, source.encoding, [source.data, output.out], serve=serve)
        key = source.cache_key(dataset)
        cached = load_cache(sheet, key, dataset)
        result = review(
            cached or dataset,
            verdicts=before,
            next=next,
            random=random,
            show=show or (),
            seed=seed,
            **({} if cached else source.finder),
        )
        save_if_longer(result.verdicts, before, sheet)
        if cached is None and (sheet.exists() or serve):
            save_cache(sheet, key, result.finder_output)
    if serve:
        from labnoise.cleaning.live.live_sheet import LiveSheet
        from labnoise.server.serve import serve as serve_page

        live = LiveSheet(result, sheet, random=random, show=show or (), seed=seed)
        serve_page(live, port=port)
        result = review(result, verdicts=live.verdicts, random=random, seed=seed)
    output.emit(replace(result, verdicts=replace(result.verdicts, name=str(sheet))))
