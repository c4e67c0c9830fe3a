"""The thresholds that batches are held to."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labnoise.data.tables.shares import parse_share
from labnoise.errors import InputError
from labnoise.labelling.monitor.settings import nearest_pyproject, read_settings

DEFAULT_ACCURACY = 0.95
ON_CONSENSUS = ("min_accuracy", "min_precision", "min_recall")
ON_GOLD = (*ON_CONSENSUS, "min_annotator_accuracy")
SETTINGS = (*ON_GOLD, "min_kappa", "max_disagreement")


@dataclass(frozen=True)
class Bar:
    """`source` is `given`, `default`, or the file that set it."""

    value: float
    source: str


def choose_bars(
    given: Mapping[str, Any], config: str | Path | bool, *, has_gold: bool
) -> dict[str, Bar]:
    """Each setting's bar: the one given, else the project's, else the default for accuracy."""
    path = nearest_pyproject() if config is True else Path(config) if config else None
    stored = read_settings(path, SETTINGS) if path else {}
    bars = {}
    for name in SETTINGS:
        flag = name.replace("_", "-")
        if given.get(name) is not None:
            value, source, where = given[name], "given", f"--{flag}"
        elif name in stored:
            value, source, where = stored[name], str(path), f"{flag} in {path}"
        else:
            continue
        bars[name] = Bar(parse_share(value, f"value of {where}"), source)
        if name in ON_GOLD and not has_gold:
            raise InputError(f"{where} is measured against gold. Give --gold or --key.")
    if has_gold and not bars.keys() & ON_CONSENSUS:
        return {"min_accuracy": Bar(DEFAULT_ACCURACY, "default"), **bars}
    return bars
