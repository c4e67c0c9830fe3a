"""Find a model's files, in a folder or on the hub. No code in them is ever run."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from labnoise import progress
from labnoise.errors import InputError

WEIGHTS = "model*.safetensors"
WANTED = [WEIGHTS, "*.json", "*.txt", "*.model"]
UNWANTED = ["onnx/*", "openvino/*"]
NO_EXTRA = (
    "Pretrained encoders need the extra `embed`. In labnoise's source folder, run:"
    ' pip install ".[embed]"'
)


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path

    def settings(self, file: str) -> dict[str, Any]:
        """Empty if the model has no such file."""
        try:
            return dict(json.loads((self.folder / file).read_bytes()))
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError):
            raise InputError(f"The file {file} of the encoder {self.name} is damaged.") from None

    @property
    def is_for_images(self) -> bool:
        return bool(self.settings("preprocessor_config.json"))

    @cached_property
    def digest(self) -> str:
        """Of the files that decide its vectors, whatever its name."""
        whole = hashlib.sha256()
        for path in sorted({path for pattern in WANTED for path in self.folder.rglob(pattern)}):
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return whole.hexdigest()[:32]


def model_files(name: str) -> ModelFiles:
    """A model that is on this machine is used as it is, with no request to the hub."""
    if not all(map(find_spec, ("platformdirs", "torch", "transformers"))):
        raise InputError(NO_EXTRA)
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _from_hub(name)
    if not (folder / "config.json").is_file() or not any(folder.glob(WEIGHTS)):
        raise InputError(
            f"The encoder {name} needs a config.json and a model.safetensors. Weights in other"
            " formats can hold code, and are not loaded."
        )
    return ModelFiles(name, folder)


def _from_hub(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    try:
        config = try_to_load_from_cache(name, "config.json")
    except HFValidationError:
        raise InputError(f"The encoder {name} is no folder, and no name on the hub.") from None
    if isinstance(config, str) and _is_complete(Path(config).parent):
        return Path(config).parent
    progress.report(f"Downloading {name}")
    try:
        with disable_progress_bars():
            return Path(snapshot_download(name, allow_patterns=WANTED, ignore_patterns=UNWANTED))
    except Exception as error:  # each version of the hub's client has network errors of its own
        raise InputError(
            f"The encoder {name} is not on this machine, and could not be downloaded"
            f" ({type(error).__name__}). Check the name, or run this where the hub can be reached,"
            f" and pass the folder with --encoder: hf download {name} --local-dir encoder"
        ) from None


def _is_complete(folder: Path) -> bool:
    """An interrupted download leaves some files out."""
    readers = ("tokenizer.json", "preprocessor_config.json")
    return (folder / "model.safetensors").is_file() and any((folder / x).is_file() for x in readers)
