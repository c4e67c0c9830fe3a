"""A row's picture as a file that a browser shows."""

import io

import numpy as np

from labnoise.data.images.images import Source
from labnoise.data.images.pixels import thumbnail
from labnoise.stats.arrays import Floats


def picture_file(image: Floats | Source, longest: int) -> tuple[str, bytes] | None:
    """Its media type and its bytes; None if it cannot be read."""
    if isinstance(image, np.ndarray):
        return "image/png", _png(image)
    jpeg = thumbnail(image, longest)
    return None if jpeg is None else ("image/jpeg", jpeg)


def _png(image: Floats) -> bytes:
    """Dark ink on white, from the image's lowest value to its highest."""
    from matplotlib.image import imsave

    buffer = io.BytesIO()
    pixels = np.nan_to_num(np.asarray(image, float))
    imsave(buffer, pixels, cmap="gray_r", format="png", origin="upper", metadata={"Software": None})  # type: ignore[dict-item]
    return buffer.getvalue()
