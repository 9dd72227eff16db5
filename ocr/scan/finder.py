"""The two sources of a page's line regions: its connected components, and the text detector."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.detector import detect_lines, detect_vertical_lines
from ocr.scan.lines import find_lines
from ocr.scan.pixels import morph
from ocr.scan.prepared import PreparedScan
from ocr.scan.regions import LineRegion, outlines


class LineFinder:
    """A page's line regions, from its components or, only when needed, from the text detector."""

    def __init__(self, scan: PreparedScan) -> None:
        self.scan, self.printed = scan, find_lines(scan)
        self.letter = scan.letter * scan.factor  # the letter height in pixels of the original image

    @cached_property
    def detected(self) -> list[LineRegion]:
        least, most = (np.sqrt(pixels / self.scan.image.size) for pixels in th.DETECTOR_PAGE)
        wanted = th.DETECTOR_LETTER / self.letter
        # A small picture is not shrunk, since its letters run together and seem larger.
        scale = min(max(wanted, min(least, 1.5 * wanted), float(least > 1)), most)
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
        scaled = (replace(region, box=region.box.scaled(1 / factor)) for region in regions)
        cells = (cell for region in scaled for cell in self.cells_of(region))
        return [part for region in cells for part in self._cut_at_rules(region)]

    @cached_property
    def _printed_boxes(self) -> np.ndarray:
        """The boxes of the components' level lines that have the page's usual height."""
        boxes = outlines([region for region in self.printed if not region.turn])
        size = bx.heights(boxes) / self.scan.letter
        return boxes[(size > th.MIN_LEFTOVER) & (size < th.MAX_LEFTOVER)]

    def cells_of(self, region: LineRegion) -> list[LineRegion]:
        """Split a column of short numbers, which the detector takes for one word.

        Its ink lies in the rows of the lines beside it, as that of a vertical word does not.
        """
        box, letter = region.box, self.scan.letter
        if box.height < 2 * letter or box.width > th.MAX_LEFTOVER_LENGTH * letter:
            return [region]
        left, top, right, bottom = (max(0, round(side)) for side in box)
        patch = 255 - self.scan.small[top:bottom, left:right]
        rule = morph(morph(patch, cv2.MORPH_DILATE, 3, 1), cv2.MORPH_OPEN, 1, 2 * letter)
        darkness = cv2.subtract(patch, rule).sum(axis=1)
        rows = (self._rows_beside(box) - top).clip(0, len(darkness)).astype(int)
        is_row = np.zeros(len(darkness), bool)
        for start, stop in rows:
            is_row[start:stop] = True
        inked = [row for row in rows if darkness[slice(*row)].sum() > th.MIN_CELL_INK * letter**2]
        if len(inked) < 2 or is_row[inked[0][0] : inked[-1][1]].all():
            return [region]
        if darkness[~is_row].sum() > th.MAX_INK_BETWEEN_ROWS * darkness.sum() * np.mean(~is_row):
            return [region]
        cells = (box._replace(top=top + start - 1, bottom=top + stop + 1) for start, stop in inked)
        level = replace(region, turn=0, slope=0.0)
        return [replace(level, box=cell, suspect=cell.width < 2 * cell.height) for cell in cells]

    def _rows_beside(self, box: Box) -> np.ndarray:
        """The top and bottom of the nearest line in each row that passes through a box."""
        lines = self._printed_boxes
        lines = lines[(box.top < bx.middles(lines)) & (bx.middles(lines) < box.bottom)]
        gaps = bx.x_gaps(lines, np.array([box]))
        rows: list[np.ndarray] = []
        for line in lines[gaps > 0][gaps[gaps > 0].argsort()][:, [bx.TOP, bx.BOTTOM]]:
            if all(line[0] >= row[1] or line[1] <= row[0] for row in rows):
                rows.append(line)
        return np.sort(np.reshape(rows, (-1, 2)), axis=0)

    def _is_gap(self, x: float, region: LineRegion) -> bool:
        """Whether the line has a space here, and not a word that a streak runs through."""
        _, y = region.box.centre
        y, half = y + float(region.drop(x)), round(th.MIN_CELL_GAP * self.scan.letter)
        left, top = max(0, round(x) - half), max(0, round(y) - half // 2)
        inked = (self.scan.small[top : top + half, left : left + 2 * half] < th.INK).any(axis=0)
        return bool(np.diff(np.flatnonzero(np.r_[True, inked, True])).max() > half)

    def _cut_at_rules(self, region: LineRegion) -> list[LineRegion]:
        """Cut a line between a table's cells, or two numbers would be read as one."""
        rules, box = self.scan.rules.vertical, region.box
        spans = (rules[:, bx.TOP] <= box.top + 1) & (rules[:, bx.BOTTOM] >= box.bottom - 1)
        places = np.sort((rules[spans, bx.LEFT] + rules[spans, bx.RIGHT]) / 2)
        least, cuts = th.MIN_CELL_TEXT * box.height, [box.left]
        for x, following in pairwise([*places[places < box.right].tolist(), box.right]):
            if min(x - cuts[-1], following - x) > least and self._is_gap(x, region):
                cuts.append(x)
        if region.turn or len(cuts) == 1:
            return [region]
        return [region.part(left, right) for left, right in pairwise([*cuts, box.right])]
