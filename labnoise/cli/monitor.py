"""`labnoise monitor`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from labnoise.cli.inputs import AnnotationSource, GoldOption
from labnoise.cli.output import Output

Text = str | None


def command(
    source: AnnotationSource,
    output: Output,
    gold: GoldOption = None,
    batch: Annotated[Text, typer.Option(help="A column, or day or week by timestamp.")] = None,
    instructions: Annotated[Text, typer.Option(help="The column of instruction versions.")] = None,
    min_accuracy: Annotated[
        Text, typer.Option(help="Of the consensus on gold: 0.95 or 95%, the default.")
    ] = None,
    min_precision: Annotated[Text, typer.Option(help="Of each class, and their mean.")] = None,
    min_recall: Annotated[Text, typer.Option(help="Of each class, and their mean.")] = None,
    min_annotator_accuracy: Annotated[Text, typer.Option(help="Of each person on gold.")] = None,
    min_kappa: Annotated[Text, typer.Option(help="Fleiss' kappa on all items.")] = None,
    max_disagreement: Annotated[Text, typer.Option(help="The share of disputed items.")] = None,
    method: Annotated[str, typer.Option(help="Which method of `consensus` to score.")] = "vote",
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on unsure too.")] = False,
    config: Annotated[
        Path | None, typer.Option(help="Read [tool.labnoise] here, not in pyproject.toml.")
    ] = None,
) -> None:
    """Track quality batch by batch. Exit 1 while an alert stands."""
    from labnoise.labelling.monitor.monitor import monitor
    from labnoise.labelling.monitor.periods import with_batches

    output.check([*source.paths, *(gold or []), *filter(None, [config])])
    result = monitor(
        with_batches(partial(source.load, gold=gold, instructions=instructions), batch),
        min_accuracy=min_accuracy,
        min_precision=min_precision,
        min_recall=min_recall,
        min_annotator_accuracy=min_annotator_accuracy,
        min_kappa=min_kappa,
        max_disagreement=max_disagreement,
        method=method,
        strict=strict,
        config=config or True,
    )
    output.emit(result)
    if not result.passed:
        raise typer.Exit(1)
