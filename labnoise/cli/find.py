"""`labnoise find`."""

from typing import Annotated

import typer

from labnoise import progress
from labnoise.cli.inputs import DataSource
from labnoise.cli.output import Output

RuleOption = Annotated[
    str,
    typer.Option(
        metavar="posterior|disagree|top-k",
        help="Flag labels that are probably wrong, that logistic regression (or your"
        " probabilities) disagrees with, or that it finds least likely.",
    ),
]
CountOption = Annotated[int | None, typer.Option(metavar="N", help="Rows for top-k to flag.")]


def command(
    source: DataSource, output: Output, rule: RuleOption = "posterior", count: CountOption = None
) -> None:
    """Find the rows whose labels are probably wrong, and suggest better ones."""
    from labnoise.cleaning.find.find import find

    output.check(source.paths)
    with progress.showing():
        result = find(source.load(), rule=rule, count=count)
    output.emit(result)
