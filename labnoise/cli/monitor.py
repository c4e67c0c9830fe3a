"""`labnoise monitor`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from labnoise.cli.inputs import GoldOption, ReportedSource
from labnoise.cli.output import Output

Text = str | None


@dataclass(frozen=True)
class Rules:
    """Keywords of `monitor`."""

    min_accuracy: Annotated[Text, Option(help="Of the consensus on gold; 95% by default.")] = None
    min_precision: Annotated[Text, Option(help="Of each class, and their mean.")] = None
    min_recall: Annotated[Text, Option(help="Of each class, and their mean.")] = None
    min_annotator_accuracy: Annotated[Text, Option(help="Of each person on gold.")] = None
    min_kappa: Annotated[Text, Option(help="Fleiss' kappa on all items.")] = None
    max_disagreement: Annotated[Text, Option(help="The share of disputed items.")] = None
    method: Annotated[str, Option(help="Which method of `consensus` to score.")] = "vote"
    strict: Annotated[bool, Option("--strict", help="Exit 1 on unsure, or unfinished work.")] = (
        False
    )


def command(
    source: ReportedSource,
    rules: Rules,
    output: Output,
    gold: GoldOption = None,
    batch: Annotated[Text, Option(help="A column, or day or week by timestamp.")] = None,
    instructions: Annotated[Text, Option(help="The column of instruction versions.")] = None,
    config: Annotated[
        Path | None, Option(help="Read [tool.labnoise] here, not in pyproject.toml.")
    ] = None,
) -> None:
    """Track quality batch by batch. Exit 1 while an alert stands."""
    from labnoise.labelling.monitor.monitor import monitor
    from labnoise.labelling.monitor.periods import with_batches

    output.check([*source.paths, *(gold or []), *filter(None, [config])])
    annotations = with_batches(partial(source.load, gold=gold, instructions=instructions), batch)
    result = monitor(annotations, config=config or True, **vars(rules))
    output.emit(result)
    if not result.passed:
        raise Exit(1)
