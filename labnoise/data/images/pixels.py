"""Open an image as a person would see it: upright, in colour, and on a background."""

import io
import warnings

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from labnoise.data.images.images import Source, UnreadableImage, opened, readable_formats

MAX_PIXELS = 100_000_000


def open_image(source: Source, longest: int) -> Image.Image:
    """In RGB, with no side over `longest`. Of several frames, the first."""
    try:
        with opened(source) as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # on odd metadata, and on the size that is checked here
            image: Image.Image = Image.open(file, formats=readable_formats())
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            # A JPEG is then decoded at a fraction of its size.
            image.draft(None, (longest, longest))
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
            image = _with_eight_bits(image)
            image.thumbnail((longest, longest), Image.Resampling.BICUBIC)
            return _on_a_background(image)
    except Image.DecompressionBombError:
        raise UnreadableImage(f"it has over {MAX_PIXELS // 10**6} million pixels") from None
    except UnidentifiedImageError:
        raise UnreadableImage("it is no image, or in a format that cannot be read") from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError):
        raise UnreadableImage("it is damaged or cut short") from None


def thumbnail(source: Source, longest: int) -> bytes | None:
    """A JPEG without the file's metadata; None if the image cannot be read."""
    try:
        image = open_image(source, longest)
    except UnreadableImage:
        return None
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(image)).save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def _with_eight_bits(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # converting would clip 16 bits to white
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
        values -= values.min()
        return Image.fromarray((values * (255 / (values.max() or 1))).astype(np.uint8))
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def _on_a_background(image: Image.Image) -> Image.Image:
    """White, unless what is drawn is itself nearly white."""
    if image.mode != "RGBA":
        return image.convert("RGB")
    pixels = np.asarray(image)
    drawn = pixels[pixels[..., 3] > 127][:, :3]
    is_light = len(drawn) and drawn.mean() > 230
    background = Image.new("RGBA", image.size, "black" if is_light else "white")
    return Image.alpha_composite(background, image).convert("RGB")
