"""Drawn images in class folders, and small encoders with random weights."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

SHAPES = ("bar", "cross", "ring")


def drawn(shape, rng):
    image = Image.new("RGB", (64, 64), "white")
    pen, ink = ImageDraw.Draw(image), tuple(rng.integers(0, 120, 3).tolist())
    (left, top), (right, bottom) = rng.integers(4, 20, 2).tolist(), rng.integers(44, 60, 2).tolist()
    width = int(rng.integers(2, 7))
    if shape == "ring":
        pen.ellipse((left, top, right, bottom), outline=ink, width=width)
    elif shape == "bar":
        pen.line((left, 32 + top // 4, right, 20 + bottom // 4), ink, width)
    else:
        pen.line((left, top, right, bottom), ink, width)
        pen.line((left, bottom, right, top), ink, width)
    return image


def as_bytes(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def write_folder(folder, n_each=25):
    """`bar/0.png` shows a ring, and `ring/0.png` a cross."""
    rng, shown = np.random.default_rng(0), {("bar", 0): "ring", ("ring", 0): "cross"}
    for shape in SHAPES:
        (folder / shape).mkdir(parents=True)
        for number in range(n_each):
            drawn(shown.get((shape, number), shape), rng).save(folder / shape / f"{number}.png")
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def need_the_extra():
    for name in ("platformdirs", "torch", "transformers"):
        pytest.importorskip(name, reason="needs the extra `embed`")


def write_small_encoder(folder, seed=0):
    need_the_extra()
    import torch
    from transformers import ViTConfig, ViTModel

    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "image_size": 32, "patch_size": 8}
    ViTModel(ViTConfig(num_hidden_layers=1, num_attention_heads=2, **sizes)).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text('{"image_mean": 0.5}')
    return folder


def need_model(name):
    from labnoise.errors import InputError
    from labnoise.models.pretrained.hub import model_files

    need_the_extra()
    try:
        model_files(name)
    except InputError as error:
        pytest.skip(str(error))
