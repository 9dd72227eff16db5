"""Regions of the page that hold one line of text, and the images that are cut from them."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.pixels import dark_on_white, morph, stretched
from ocr.scan.prepared import PreparedScan

INKED = re.compile(b"\1+")


@dataclass
class LineRegion:
    box: Box  # tight around the ink, once the slope and bend are taken out
    slope: float = 0.0
    bend: float = 0.0
    turn: int = 0  # degrees clockwise by which the words are printed
    foreign: np.ndarray | None = field(default=None, repr=False)  # flags other lines' components
    suspect: bool = False  # it may well be part of a picture, or dirt
    is_original: bool = False  # it is cut from the page as it was before preprocessing

    @property
    def length(self) -> float:
        """Its length in line heights, to which the time to read it is proportional."""
        ratio = self.box.width / self.box.height
        return 1 / ratio if self.turn % 180 else ratio

    def drop(self, x: float | np.ndarray) -> float | np.ndarray:
        """The vertical offset of the sloped or curved line at `x`."""
        x = x - (self.box.left + self.box.right) / 2
        return (self.slope + self.bend * x) * x

    def flipped(self) -> "LineRegion":
        return replace(self, turn=(self.turn + 180) % 360)

    def part(self, left: float, right: float) -> "LineRegion":
        """The stretch between two cuts, less the margin that its image will add at each."""
        drop, inset = float(self.drop((left + right) / 2)), th.LINE_MARGIN * self.box.height
        left, right = (
            left + inset * (left > self.box.left),
            right - inset * (right < self.box.right),
        )
        return replace(self, box=Box(left, self.box.top + drop, right, self.box.bottom + drop))

    def shortened(self, length: float) -> "LineRegion":
        """Its middle part, at most `length` heights long."""
        spare = max(0, self.box.width - length * self.box.height) / 2
        left, top, right, bottom = self.box
        return replace(self, box=Box(left + spare, top, right - spare, bottom))


def outlines(regions: list[LineRegion]) -> np.ndarray:
    """The regions' boxes, extended to where their slope and bend take them."""
    boxes = np.array([region.box for region in regions]).reshape(-1, 4)
    slope, bend = np.array([(region.slope, region.bend) for region in regions]).reshape(-1, 2).T
    reach = bx.widths(boxes) / 2
    return bx.grown(boxes, 0, (np.abs(slope) + np.abs(bend) * reach) * reach)


def cores(regions: list[LineRegion]) -> np.ndarray:
    """The regions' boxes, narrowed so that those of adjacent lines do not meet."""
    boxes = np.array([region.box for region in regions]).reshape(-1, 4)
    inset = -0.3 * np.minimum(bx.widths(boxes), bx.heights(boxes))
    return bx.grown(boxes, inset, inset)


class LineImage:
    """A line's pixels: dewarped, upright, in full contrast, and with `margin` pixels all round."""

    def __init__(self, scan: PreparedScan, region: LineRegion) -> None:
        self.scan, self.region = scan, region
        thickness = region.box.width if region.turn % 180 else region.box.height
        margin = max(1, round(th.LINE_MARGIN * thickness))
        self.margin = margin * scan.factor
        self._window = Box(*(round(side) for side in region.box)).grown(margin)
        image = self._pixels(region)
        if region.is_original:
            inside = image[self.margin : -self.margin, self.margin : -self.margin]
            dark, light = np.percentile(inside, [2, 98])
            paper = np.median(inside[[0, -1]])
            image = dark_on_white(image, paper, dark if paper - dark > light - paper else light)
        self.image = stretched(image, th.PALE_INK)

    def _pixels(self, region: LineRegion) -> np.ndarray:
        image = _dewarped(self.scan, region, self._window)
        return np.ascontiguousarray(np.rot90(image, region.turn // 90)) if region.turn else image

    @cached_property
    def original(self) -> np.ndarray:
        """The same place before preprocessing, with any rules, neighbours and shading."""
        return self._pixels(replace(self.region, is_original=True))

    @property
    def width(self) -> int:
        return self.image.shape[1]

    @property
    def height(self) -> int:
        """The height in pixels without the margins."""
        return self.image.shape[0] - 2 * self.margin

    def rows(self, margin: float) -> slice:
        """The image's rows, with the top and bottom margins cut to this share of the height."""
        spare = max(0, self.margin - round(margin * self.height))
        return slice(spare, len(self.image) - spare)

    @cached_property
    def ink(self) -> np.ndarray:
        return self.image[self.margin : -self.margin] < th.LINE_INK

    @cached_property
    def columns(self) -> np.ndarray:
        """Whether each column has ink."""
        return self.ink.max(axis=0)

    @cached_property
    def top_and_baseline(self) -> tuple[int, int]:
        """The first row of `ink` that is inked, and the row after its last dense one."""
        rows = cv2.reduce(self.ink.view(np.uint8), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0]
        bands = [run.span() for run in INKED.finditer((rows > 0).tobytes())]
        tallest = max((stop - start for start, stop in bands), default=0)
        for start, stop in bands:  # a dotted rule, or the edge of the next line
            is_wide = rows[start:stop].max() > th.MIN_RULE_ROW * self.width
            if is_wide and stop - start < th.MAX_RULE_ROWS * tallest:
                rows[start:stop] = 0
        dense = np.flatnonzero(rows >= th.MIN_DENSE_ROW * np.sort(rows)[len(rows) * 4 // 5])
        return int(np.argmax(rows > 0.01 * rows.max())), int(dense[-1]) + 1

    def stretches(self, left: int, right: int) -> list[list[int]]:
        """The start and stop of each run of inked columns: one per character in clean print."""
        runs = INKED.finditer(self.columns[left:right].tobytes())
        return [[left + run.start(), left + run.end()] for run in runs]

    def on_scan(self, box: Box) -> Box:
        """Convert a box of this image to the prepared scan's pixels."""
        left, top, right, bottom = box.scaled(1 / self.scan.factor)
        if turn := self.region.turn:
            width, height = self._window.width, self._window.height
            left, top, right, bottom = {
                90: (width - bottom, left, width - top, right),
                180: (width - right, height - bottom, width - left, height - top),
                270: (top, height - right, bottom, height - left),
            }[turn]
        x, y, _, _ = self._window
        y += float(self.region.drop(x + (left + right) / 2))
        return Box(x + left, y + top, x + right, y + bottom)


def _dewarped(scan: PreparedScan, region: LineRegion, window: Box) -> np.ndarray:
    """Cut out a line without its neighbours' components, and straighten its baseline."""
    factor = scan.factor
    left, top, right, bottom = map(int, window)
    drops = np.asarray(region.drop(np.arange(left * factor, right * factor) / factor))
    slack = int(np.ceil(np.abs(drops).max()))
    area = Box(left, top - slack, right, bottom + slack)
    if region.is_original:
        image = scan.original.crop(area.scaled(factor))
    else:
        source = scan.underlined if region.foreign is None else scan.image
        image = _cropped(source, area.scaled(factor), 255)
    if region.foreign is not None and not region.is_original:
        others = region.foreign.take(_cropped(scan.components.labels, area, 0))
        if others.any():
            cover = morph(others.view(np.uint8) * 255, cv2.MORPH_DILATE, 3, 3)
            image = image | cv2.resize(cover, image.shape[::-1], interpolation=cv2.INTER_NEAREST)
    if not slack:
        return image
    rows = np.arange((bottom - top) * factor, dtype=np.float32)[:, None]
    y = rows + ((drops + slack) * factor).astype(np.float32)
    x = np.arange(len(drops), dtype=np.float32)[None].repeat(len(rows), axis=0)
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _cropped(image: np.ndarray, box: Box, outside: int) -> np.ndarray:
    left, top, right, bottom = map(int, box)
    inside = image[max(0, top) : max(0, bottom), max(0, left) : max(0, right)]
    if inside.shape == (bottom - top, right - left):
        return inside
    result = np.full((bottom - top, right - left), outside, image.dtype)
    result[max(0, -top) :, max(0, -left) :][: inside.shape[0], : inside.shape[1]] = inside
    return result
