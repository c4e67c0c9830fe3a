"""The vectors that pretrained encoders gave a dataset's rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from labnoise.stats.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Pretrained:
    """Rows × dimensions, with zeros for a row that has no image, or no text.

    Attributes:
        meanings: Of the texts.
        looks, edges: Of the images: what a network sees in them, and where their edges are.
        is_blank: The images of one colour.
        skipped: The rows whose image cannot be read, each with the reason.
    """

    meanings: Floats | None = None
    looks: Floats | None = None
    edges: Floats | None = None
    is_blank: Bools | None = None
    skipped: Mapping[int, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def skipped_rows(self) -> np.ndarray:
        return np.fromiter(self.skipped, np.intp)
