"""A page's grey pixels with their resolution, so that sizes can be stated in millimetres."""

import math
from typing import NamedTuple

import numpy as np

from ocr.scan.pixels import quantile, resized, shrunk
from ocr.separation import thresholds as th

MM_PER_POINT = 25.4 / 72


class Raster(NamedTuple):
    grey: np.ndarray
    per_mm: float  # pixels

    @classmethod
    def of(cls, grey: np.ndarray, width: float) -> "Raster":
        """The image of a page that is `width` points wide."""
        return cls(grey, grey.shape[1] / (width * MM_PER_POINT))

    @property
    def paper(self) -> int:
        """The paper's grey level."""
        return quantile(self.grey, th.PAPER_QUANTILE)

    def pixels(self, millimetres: float) -> int:
        return max(1, round(millimetres * self.per_mm))

    def reduced(self, per_mm: float) -> "Raster":
        """At about this resolution, unless it is lower already."""
        halvings = max(0, math.floor(math.log2(th.RESOLUTION_TOLERANCE * self.per_mm / per_mm)))
        grey, left = shrunk(self.grey, 1 << halvings), self.per_mm / (1 << halvings)
        if left <= th.RESOLUTION_TOLERANCE * per_mm:
            return Raster(grey, left)
        height, width = (max(1, round(side * per_mm / left)) for side in grey.shape)
        return Raster(resized(grey, width, height), per_mm)
