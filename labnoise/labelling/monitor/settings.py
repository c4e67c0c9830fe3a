"""The `[tool.labnoise]` table of a project's pyproject.toml."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from labnoise.errors import InputError, unknown_name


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
