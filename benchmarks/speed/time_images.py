"""`find` on a folder of images, the first time and again; and its memory as the files grow."""

import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

from benchmarks.speed.timing import Row, command


def write_photos(folder, count, size):
    """Coloured noise, which packs as badly as a photograph. Returns the megabytes."""
    rng = np.random.default_rng(0)
    for number in range(count):
        pixels = rng.integers(128, size=(size[1] // 2, size[0] // 2, 3), dtype=np.uint8)
        pixels[..., number % 3] += 100
        (folder / str(number % 3)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).resize(size, 0).save(folder / f"{number % 3}/{number}.jpg")
    return sum(path.stat().st_size for path in folder.rglob("*.jpg")) / 2**20


def rows():
    for count, size in ((3_000, (64, 64)), (100, (3_000, 2_000)), (400, (3_000, 2_000))):
        with tempfile.TemporaryDirectory() as name, patch.dict(os.environ, LABNOISE_CACHE=name):
            folder = Path(name) / "photos"
            on_disk = write_photos(folder, count, size)
            for run in ("first run", "second run"):
                elapsed, peak = command("find", folder)
                note = f"{on_disk:.0f} MB of files; {peak:.0f} MB of memory"
                yield Row(
                    f"find, {count:,} images of {size[0]} × {size[1]}, {run}", elapsed, note=note
                )
