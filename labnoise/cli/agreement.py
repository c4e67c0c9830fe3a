"""`labnoise agreement`."""

from labnoise.cli.inputs import ReportedSource
from labnoise.cli.output import Output


def command(source: ReportedSource, output: Output) -> None:
    """Measure how far annotators agree, and list what they dispute."""
    from labnoise.labelling.agreement.agreement import agreement

    output.check(source.paths)
    output.emit(agreement(source.load()))
