"""`labnoise consensus`."""

from dataclasses import replace
from typing import Annotated

import typer

from labnoise.cli.inputs import GoldOption, ReportedSource
from labnoise.cli.output import Output

METHODS = "auto, majority, dawid-skene, median (ordinal or numbers), mean or weighted-mean."


def command(
    source: ReportedSource,
    output: Output,
    method: Annotated[str, typer.Option(help=METHODS)] = "auto",
    gold: GoldOption = None,
) -> None:
    """Give each item one label, with a confidence."""
    from labnoise.labelling.consensus.consensus import consensus, read_for

    output.check([*source.paths, *(gold or [])])
    annotations = read_for(
        method, lambda **repeats: replace(source, **repeats).load(gold=gold), source.keep_repeats
    )
    output.emit(consensus(annotations, method=method))
