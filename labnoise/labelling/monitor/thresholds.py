"""The thresholds that batches are held to: given, or from `[tool.labnoise]` in pyproject.toml."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labnoise.data.tables.shares import parse_share
from labnoise.errors import InputError, unknown_name

DEFAULT_ACCURACY = 0.95
ON_CONSENSUS = ("min_accuracy", "min_precision", "min_recall")
ON_GOLD = (*ON_CONSENSUS, "min_annotator_accuracy")
SETTINGS = (*ON_GOLD, "min_kappa", "max_disagreement")


@dataclass(frozen=True)
class Threshold:
    """`source` is `given`, `default`, or the file that set it."""

    value: float
    source: str


DEFAULT_THRESHOLD = Threshold(DEFAULT_ACCURACY, "default")


def choose_thresholds(
    given: Mapping[str, Any], config: str | Path | bool, *, has_gold: bool
) -> dict[str, Threshold]:
    """Each threshold: the one given, else the project's, else the default for accuracy."""
    path = nearest_pyproject() if config is True else Path(config) if config else None
    stored = read_settings(path, SETTINGS) if path else {}
    thresholds = {}
    for name in SETTINGS:
        flag = name.replace("_", "-")
        if given.get(name) is not None:
            value, source, where = given[name], "given", f"--{flag}"
        elif name in stored:
            value, source, where = stored[name], str(path), f"{flag} in {path}"
        else:
            continue
        thresholds[name] = Threshold(parse_share(value, f"value of {where}"), source)
        if name in ON_GOLD and not has_gold:
            raise InputError(f"{where} is measured against gold. Give --gold or --key.")
    if has_gold and not thresholds.keys() & ON_CONSENSUS:
        return {"min_accuracy": DEFAULT_THRESHOLD, **thresholds}
    return thresholds


def nearest_pyproject() -> Path | None:
    """The one in the working folder, or in the closest folder above it."""
    here = Path.cwd()
    candidates = (folder / "pyproject.toml" for folder in (here, *here.parents))
    return next((path for path in candidates if path.is_file()), None)


def read_settings(path: Path, known: Collection[str]) -> dict[str, Any]:
    """The settings by keyword. `min-accuracy` and `min_accuracy` are the same key."""
    try:
        tools = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("tool", {})
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the settings in {path}: {error}.") from error
    table = tools.get("labnoise", {}) if isinstance(tools, dict) else {}
    if not isinstance(table, dict):
        raise InputError(f"tool.labnoise in {path} must be a table, headed [tool.labnoise].")
    settings: dict[str, Any] = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in known:
            spelt = [name.replace("_", "-") for name in known]
            raise InputError(f"{path}: {unknown_name('[tool.labnoise] key', key, spelt)}")
        if name in settings:
            raise InputError(f"{path} sets {key} twice, in two spellings. Keep one.")
        settings[name] = value
    return settings
