"""The two sources of a page's line regions: its connected components, and the text detector."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ocr.page import Box
from ocr.scan import thresholds as th
from ocr.scan.detector import detect_lines, detect_vertical_lines
from ocr.scan.lines import find_lines
from ocr.scan.prepared import PreparedScan
from ocr.scan.regions import LineRegion


class LineFinder:
    """A page's line regions, from its components or, only when needed, from the text detector."""

    def __init__(self, scan: PreparedScan) -> None:
        self.scan, self.printed = scan, find_lines(scan)
        self.letter = scan.letter * scan.factor  # the letter height in pixels of the original image

    @cached_property
    def detected(self) -> list[LineRegion]:
        least, most = (np.sqrt(pixels / self.scan.image.size) for pixels in th.DETECTOR_PAGE)
        wanted = th.DETECTOR_LETTER / self.letter
        scale = min(max(wanted, min(least, 1.5 * wanted)), most)
        return self.detect(Box(0, 0, *self.scan.small.shape[::-1]), scale)

    def in_pictures(self) -> list[LineRegion]:
        """The captions, labels and headlines that lie on pictures."""
        regions = []
        for box in self.scan.pictures.tolist():
            area = Box(*box).grown(self.scan.letter)
            most = np.sqrt(th.MAX_DETECTOR_PICTURE / area.area) / self.scan.factor
            regions += self.detect(area, min(th.DETECTOR_LETTER / self.letter, most))
        return [replace(region, suspect=True) for region in regions]

    def detect(self, area: Box, scale: float) -> list[LineRegion]:
        factor = self.scan.factor
        regions = []
        for region in detect_lines(self.scan.underlined, area.scaled(factor), scale):
            # The detector runs vertical lines together, and tells them apart once they are level.
            if region.box.height > region.box.width > th.MIN_VERTICAL_BLOCK * self.letter:
                lines = detect_vertical_lines(self.scan.underlined, region.box, scale)
                regions += lines or [region]
            else:
                regions.append(region)
        return [replace(region, box=region.box.scaled(1 / factor)) for region in regions]
