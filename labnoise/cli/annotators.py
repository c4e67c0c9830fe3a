"""`labnoise annotators`."""

from labnoise.cli.inputs import AnnotationSource, GoldOption
from labnoise.cli.output import Output


def command(source: AnnotationSource, output: Output, gold: GoldOption = None) -> None:
    """Judge each annotator, and name those whose work needs a look."""
    from labnoise.labelling.annotators.annotators import annotators

    output.check([*source.paths, *(gold or [])])
    output.emit(annotators(source.load(gold=gold)))
