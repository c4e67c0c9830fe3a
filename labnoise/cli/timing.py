"""`labnoise timing`."""

from typing import Annotated

import typer

from labnoise.cli.inputs import AnnotationSource, GoldOption
from labnoise.cli.output import Output


def command(
    source: AnnotationSource,
    output: Output,
    gold: GoldOption = None,
    time_limit: Annotated[
        str | None,
        typer.Option(help="The column of seconds allowed. Several values make an experiment."),
    ] = None,
    allowed: Annotated[
        float | None, typer.Option(help="The seconds allowed, if the same for every answer.")
    ] = None,
    min_accuracy: Annotated[
        str | None, typer.Option(help="The accuracy threshold for a time limit; 95% unless given.")
    ] = None,
    max_disagreement: Annotated[
        str | None, typer.Option(help="A second threshold: the most items with differing answers.")
    ] = None,
    hourly_rate: Annotated[
        float | None, typer.Option(help="Pay per hour, to give costs in money too.")
    ] = None,
    tolerance: Annotated[
        float | None, typer.Option(help="On a numeric scale, the largest miss that is still right.")
    ] = None,
) -> None:
    """Relate time taken to accuracy, and find the shortest time limit that is enough."""
    from labnoise.labelling.timing.timing import timing

    output.check([*source.paths, *(gold or ())])
    result = timing(
        source.load(gold=gold, time_limit=time_limit),
        allowed=allowed,
        min_accuracy=min_accuracy,
        max_disagreement=max_disagreement,
        hourly_rate=hourly_rate,
        tolerance=tolerance,
    )
    output.emit(result)
