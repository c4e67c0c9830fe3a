"""What pretrained encoders miss in drawings and scans: where the strokes are, and how they run."""

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from labnoise.stats.arrays import Floats

SIDE, CELL, DIRECTIONS = 48, 6, 8
N_EDGES = DIRECTIONS * (SIDE // CELL) ** 2
# In grey levels: what still counts as the background, and what surely is not.
PLAIN, INK = 16, 24
PLAIN_BORDER = 0.8
MARGIN, MAX_STRETCH = 0.15, 1.5


def is_blank(image: Image.Image) -> bool:
    """One colour, but for noise."""
    pixels = np.asarray(image).reshape(-1, 3)
    return bool(np.ptp(pixels, axis=0).max() <= PLAIN / 2)


def without_margins(image: Image.Image) -> Image.Image:
    """Cut a plain background away, so that a figure's place and size no longer matter."""
    grey = np.asarray(image.convert("L"), np.float32)
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    background = float(np.median(border))
    ink = np.maximum(abs(grey - background) - INK, 0)
    if (abs(border - background) < PLAIN).mean() < PLAIN_BORDER or not ink.any():
        return image
    (top, bottom), (left, right) = _span(ink.sum(axis=1)), _span(ink.sum(axis=0))
    height, width = bottom - top, right - left
    size = max(width, int(height / MAX_STRETCH)), max(height, int(width / MAX_STRETCH))
    canvas = Image.new("RGB", size, (int(background),) * 3)
    canvas.paste(image, ((size[0] - width) // 2 - left, (size[1] - height) // 2 - top))
    return canvas


def edges(image: Image.Image) -> Floats:
    """A histogram of oriented gradients (Dalal and Triggs 2005), of unit length."""
    grey = np.asarray(image.convert("L").resize((SIDE, SIDE), Image.Resampling.BICUBIC), np.float32)
    down, across = np.gradient(grey)
    angles = (
        np.arctan2(down, across) - np.arange(DIRECTIONS)[:, None, None] * 2 * np.pi / DIRECTIONS
    )
    strengths = np.hypot(down, across) * np.maximum(np.cos(angles), 0) ** 6
    cells = gaussian_filter(strengths, (0, CELL / 2, CELL / 2))[
        :, CELL // 2 :: CELL, CELL // 2 :: CELL
    ]
    roots = np.sqrt(cells).ravel()
    return roots / (np.linalg.norm(roots) + 1e-6)


def _span(ink: Floats) -> tuple[int, int]:
    """Where all but a few specks lie, and a margin."""
    first, last = np.searchsorted(np.cumsum(ink) / ink.sum(), [0.01, 0.99])
    margin = MARGIN * (last + 1 - first) + 1
    return int(first - margin), int(last + 1 + margin)
