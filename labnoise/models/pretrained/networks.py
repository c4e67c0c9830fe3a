"""Run a pretrained network on a batch of images or texts. Importing this takes seconds."""

import platform
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from joblib import cpu_count
from PIL import Image

from labnoise.errors import InputError
from labnoise.models.pretrained.hub import ModelFiles
from labnoise.stats.arrays import Floats

# DINOv2 takes any size. This one does nearly as well as its usual 224, in two fifths of the time.
DINOV2_SIDE = 140
USUAL_SIDE = 224
MAX_TOKENS = 128
X86 = ("x86_64", "AMD64")
SAFELY = {"local_files_only": True, "trust_remote_code": False}


def image_network(files: ModelFiles) -> Callable[[Sequence[Image.Image]], Floats]:
    model, settings = _model(files), files.settings("preprocessor_config.json")
    model = getattr(model, "vision_model", model)
    side = getattr(model.config, "image_size", USUAL_SIDE)
    side = DINOV2_SIDE if model.config.model_type.startswith("dinov2") else side
    mean, spread = (np.float32(settings.get(name, 0.5)) for name in ("image_mean", "image_std"))

    def encode(images: Sequence[Image.Image]) -> Floats:
        pixels = np.array(
            [image.resize((side, side), Image.Resampling.BICUBIC) for image in images]
        )
        scaled = (pixels / np.float32(255) - mean) / spread
        states = _states(files, model, pixel_values=torch.from_numpy(scaled).permute(0, 3, 1, 2))
        if states.ndim == 4:  # a convolutional network
            return _unit(states.mean(dim=(2, 3)))
        return np.hstack([_unit(states[:, 0]), _unit(states[:, 1:].mean(dim=1))]) / 2**0.5

    return encode


def text_network(files: ModelFiles) -> Callable[[Sequence[str]], Floats]:
    model = _model(files)
    model = model.get_encoder() if model.config.is_encoder_decoder else model
    tokenizer = _loaded(files, transformers.AutoTokenizer)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    takes_first = files.settings("1_Pooling/config.json").get("pooling_mode_cls_token")

    def encode(texts: Sequence[str]) -> Floats:
        tokens = tokenizer(
            list(texts), padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )
        states = _states(files, model, **tokens)
        mask = tokens["attention_mask"][..., None]
        return _unit(states[:, 0] if takes_first else (states * mask).sum(dim=1))

    return encode


def device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _model(files: ModelFiles) -> Any:
    model = _loaded(files, transformers.AutoModel, use_safetensors=True)
    model = model.float().eval().to(device())
    if device() == "cpu" and platform.machine() in X86 and torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        for parent in list(model.modules()):
            for name, layer in parent.named_children():
                if type(layer) is torch.nn.Linear:
                    setattr(parent, name, _QuickLinear(layer))
    return model


class _QuickLinear(torch.nn.Module):
    """By oneDNN. On AMD processors, torch's usual matrix product takes twice as long."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias  # some models look at their type
        self.packed = [
            None if x is None else x.detach().to_mkldnn() for x in (layer.weight, layer.bias)
        ]

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        weight: Any = self.packed[0]
        return torch.nn.functional.linear(inputs.to_mkldnn(), weight, self.packed[1]).to_dense()


def _loaded(files: ModelFiles, kind: Any, **options: Any) -> Any:
    logging: Any = transformers.utils.logging
    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()  # on the weights of a head that is not used
    logging.disable_progress_bar()
    try:
        return kind.from_pretrained(files.folder, **SAFELY, **options)
    except Exception as error:  # transformers raises many kinds
        own_code = "auto_map" in files.settings("config.json")
        why = "it needs code of its own, which is never run" if own_code else _first_line(error)
        raise InputError(f"The encoder {files.name} cannot be loaded: {why}.") from None
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()


def _states(files: ModelFiles, model: Any, **inputs: torch.Tensor) -> torch.Tensor:
    """Unlike a small fit, this gains from every core, whatever the threads are pinned to."""
    pinned = torch.get_num_threads()
    torch.set_num_threads(cpu_count(only_physical_cores=False))
    try:
        with torch.inference_mode():
            moved = {name: values.to(device()) for name, values in inputs.items()}
            return model(**moved).last_hidden_state.cpu()
    except (RuntimeError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"The encoder {files.name} failed: {_first_line(error)}.") from None
    finally:
        torch.set_num_threads(pinned)


def _unit(vectors: torch.Tensor) -> Floats:
    return torch.nn.functional.normalize(vectors, dim=1).numpy()


def _first_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
