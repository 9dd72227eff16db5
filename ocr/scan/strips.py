"""A strip is a piece of the page that holds one run of words, ready to be cut out and read."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan.pixels import morph
from ocr.scan.sheet import Sheet


@dataclass
class Strip:
    box: Box  # tight around the ink, once the slope and bend are taken out
    slope: float = 0.0
    bend: float = 0.0
    turn: int = 0  # degrees clockwise by which the words are printed
    foreign: np.ndarray | None = field(default=None, repr=False)  # blobs of other strips, by label
    suspect: bool = False  # it may well be part of a picture, or dirt

    @property
    def length(self) -> float:
        """In heights, which is what reading it costs."""
        ratio = self.box.width / self.box.height
        return 1 / ratio if self.turn % 180 else ratio

    def drop(self, x: float | np.ndarray) -> float | np.ndarray:
        """How far below its level position the line runs at `x`."""
        x = x - self.box.centre[0]
        return (self.slope + self.bend * x) * x

    def flipped(self) -> "Strip":
        return replace(self, turn=(self.turn + 180) % 360)

    def shortened(self, length: float) -> "Strip":
        """Its middle, no longer than this."""
        spare = max(0, self.box.width - length * self.box.height) / 2
        return replace(
            self, box=self.box._replace(left=self.box.left + spare, right=self.box.right - spare)
        )


class Cutting:
    """A strip's pixels: level, upright, in full contrast, and with `margin` pixels all round."""

    MARGIN = 0.3  # of the strip's height

    def __init__(self, sheet: Sheet, strip: Strip) -> None:
        self.strip, self._factor = strip, sheet.factor
        thickness = strip.box.width if strip.turn % 180 else strip.box.height
        margin = max(1, round(self.MARGIN * thickness))
        self.margin = margin * sheet.factor
        self._window = Box(*(round(side) for side in strip.box)).grown(margin)
        image = _levelled(sheet, strip, self._window)
        image = np.ascontiguousarray(np.rot90(image, strip.turn // 90))
        darkest = min(int(image.min()), 200)
        self.image = cv2.convertScaleAbs(
            image, alpha=255 / (255 - darkest), beta=-darkest * 255 / (255 - darkest)
        )

    @property
    def width(self) -> int:
        return self.image.shape[1]

    @property
    def height(self) -> int:
        """Without the margins."""
        return self.image.shape[0] - 2 * self.margin

    def trimmed(self, margin: float) -> np.ndarray:
        """The image with less above and below: this share of the height."""
        spare = max(0, self.margin - round(margin * self.height))
        return self.image[spare : self.image.shape[0] - spare]

    def isolated(self, left: int, right: int, margin: float) -> np.ndarray:
        """Some columns of the trimmed image, with a little paper on either side."""
        sides = 0, 0, self.margin // 4, self.margin // 4
        part = self.trimmed(margin)[:, left:right]
        return cv2.copyMakeBorder(part, *sides, cv2.BORDER_CONSTANT, value=[255])

    @cached_property
    def ink(self) -> np.ndarray:
        return self.image[self.margin : -self.margin] < 140

    @cached_property
    def columns(self) -> np.ndarray:
        """Whether each column has ink."""
        return self.ink.max(axis=0)

    def stretches(self, left: int, right: int) -> list[list[int]]:
        """Where each run of inked columns starts and stops: one a character, on clean print."""
        edges = np.flatnonzero(np.diff(self.columns[left:right], prepend=False, append=False))
        return (left + edges).reshape(-1, 2).tolist()

    def on_sheet(self, box: Box) -> Box:
        """Where a box of this image lies."""
        left, top, right, bottom = box.scaled(1 / self._factor)
        width, height = self._window.width, self._window.height
        left, top, right, bottom = {
            0: (left, top, right, bottom),
            90: (width - bottom, left, width - top, right),
            180: (width - right, height - bottom, width - left, height - top),
            270: (top, height - right, bottom, height - left),
        }[self.strip.turn]
        x = self._window.left
        y = self._window.top + float(self.strip.drop(x + (left + right) / 2))
        return Box(x + left, y + top, x + right, y + bottom)


def _levelled(sheet: Sheet, strip: Strip, window: Box) -> np.ndarray:
    factor = sheet.factor
    left, top, right, bottom = map(int, window)
    drops = np.asarray(strip.drop(np.arange(left * factor, right * factor) / factor))
    slack = int(np.ceil(np.abs(drops).max()))
    area = Box(left, top - slack, right, bottom + slack)
    image = _cropped(
        sheet.underlined if strip.foreign is None else sheet.image, area.scaled(factor), 255
    )
    if strip.foreign is not None:
        others = strip.foreign[_cropped(sheet.blobs.labels, area, 0)]
        if others.any():
            cover = morph(others.view(np.uint8) * 255, cv2.MORPH_DILATE, 3, 3)
            image = image | cv2.resize(cover, image.shape[::-1], interpolation=cv2.INTER_NEAREST)
    if not slack:
        return image
    rows = np.arange((bottom - top) * factor, dtype=np.float32)[:, None]
    y = rows + ((drops + slack) * factor).astype(np.float32)
    x = np.tile(np.arange(len(drops), dtype=np.float32), (len(rows), 1))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderValue=[255])


def _cropped(image: np.ndarray, box: Box, outside: int) -> np.ndarray:
    left, top, right, bottom = map(int, box)
    inside = image[max(0, top) : max(0, bottom), max(0, left) : max(0, right)]
    if inside.shape == (bottom - top, right - left):
        return inside
    result = np.full((bottom - top, right - left), outside, image.dtype)
    result[max(0, -top) :, max(0, -left) :][: inside.shape[0], : inside.shape[1]] = inside
    return result
