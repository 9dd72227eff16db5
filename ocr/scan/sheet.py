"""A scanned page made ready for reading: straight, with its rulings and checkboxes lifted."""

from functools import cached_property

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan.blobs import SHORTEST_RUN, Blobs, ink, letter_height, run_lengths, skew
from ocr.scan.marks import find_marks
from ocr.scan.pictures import find_pictures
from ocr.scan.pixels import morph, shrunk
from ocr.scan.rules import find_rules

# Layout is judged on a smaller copy, in which letters are about this many pixels high.
LEAST_LETTER, MOST_LETTER = 8, 24
SPECK = 0.25  # letter heights across
LEAST_SKEW = 0.1  # degrees


class Glance:
    """A first look at an evenly lit page: how large its type is, and which way it runs."""

    def __init__(self, image: np.ndarray, factor: int | None = None) -> None:
        self.image = image
        self.factor = factor or 1 << max(0, int(np.log2(image.size / 600_000) / 2))
        self.small = shrunk(image, self.factor)
        self.blobs = Blobs.of(ink(self.small))
        self.letters = self.blobs.boxes[self.blobs.run_lengths >= SHORTEST_RUN]

    @property
    def letter(self) -> float:
        return letter_height(self.letters) if len(self.letters) else 10.0

    @cached_property
    def runs_down(self) -> bool:
        turned = bx.transposed(self.blobs.boxes)
        down = turned[run_lengths(turned) >= SHORTEST_RUN]
        return bool(bx.widths(down).sum() > bx.widths(self.letters).sum())

    def closer(self) -> "Glance":
        """The look at which letters have a handy size."""
        if self.factor > 1 and (self.letter < LEAST_LETTER or len(self.letters) < 3):
            return Glance(self.image, self.factor // 2).closer()
        if self.letter > MOST_LETTER and len(self.letters) >= 10:
            return Glance(self.image, self.factor << int(np.log2(2 * self.letter / MOST_LETTER)))
        return self


class Sheet:
    """Boxes are in pixels of `small`. `image` is the same picture, `factor` times as large."""

    def __init__(self, glance: Glance, ground: np.ndarray, straighten: bool) -> None:
        glance = glance.closer()
        self.letter, self.factor = glance.letter, glance.factor
        self.skew = skew(glance.letters) if straighten and len(glance.letters) else 0.0
        if abs(self.skew) < LEAST_SKEW:
            self.skew = 0.0
        self.page_shape = glance.image.shape
        self.image = _rotated(glance.image, self.skew) if self.skew else glance.image.copy()
        self.small = shrunk(self.image, self.factor) if self.skew else glance.small.copy()

        self.rules = find_rules(self.small, self.letter)
        for box in self.rules.vertical:
            self._lift(Box(*box).grown(1), [self.image], self.rules.vertical_mask)
        # The careful reader does better with an underline than with what lifting leaves of it.
        self.underlined = self.image.copy() if len(self.rules.horizontal) else self.image
        for box in self.rules.horizontal:
            self._lift(Box(*box).grown(1), [self.image], self.rules.horizontal_mask)
        untouched = not (self.skew or len(self.rules.horizontal) or len(self.rules.vertical))
        self.blobs = glance.blobs if untouched else Blobs.of(ink(self.small))
        marks = find_marks(self.image, self.factor, self.blobs, self.letter)
        self.marks = [found.mark for found in marks]
        for found in marks:
            self._lift(found.ink.grown(1), [self.image, self.underlined])
        if self._lift_specks() or marks:
            self.blobs = Blobs.of(ink(self.small))
        ground = _rotated(ground, self.skew) if self.skew else ground
        self.pictures, self.pictorial = find_pictures(self.blobs, ground, self.letter)

    def _lift_specks(self) -> bool:
        """On a page that is peppered with them, whiten the blobs smaller than a full stop."""
        areas = bx.widths(self.blobs.boxes) * bx.heights(self.blobs.boxes)
        is_speck = areas < (SPECK * self.letter) ** 2
        if is_speck.sum() < max(200, 0.6 * len(is_speck)):
            return False
        is_speck &= areas <= np.percentile(areas[is_speck], 90)
        mask = np.append(0, is_speck * 255).astype(np.uint8)[self.blobs.labels]
        mask = morph(mask, cv2.MORPH_DILATE, 3, 3) & ~(ink(self.small) & ~mask)
        self._lift(Box(0, 0, *self.small.shape[::-1]), [self.image, self.underlined], mask)
        return True

    def _lift(self, box: Box, images: list[np.ndarray], mask: np.ndarray | None = None) -> None:
        """Whiten a box, or the part of it under a mask, in `small` and in these images."""
        left, top, right, bottom = (max(0, int(side)) for side in box)
        small = self.small[top:bottom, left:right]
        cover = np.full_like(small, 255) if mask is None else mask[top:bottom, left:right]
        small |= cover
        cover = cover.repeat(self.factor, axis=0).repeat(self.factor, axis=1)
        for image in images:
            large = image[top * self.factor :, left * self.factor :]
            large[: cover.shape[0], : cover.shape[1]] |= cover

    def in_points(self, box: Box, page_width: float) -> Box:
        """The box on the straightened page, whose canvas grew when it was turned."""
        x, y = ((self.image.shape[axis] - self.page_shape[axis]) / 2 for axis in (1, 0))
        left, top, right, bottom = box.scaled(self.factor)
        scale = page_width / self.page_shape[1]
        sides = left - x, top - y, right - x, bottom - y
        return Box(*(round(float(side) * scale, 2) for side in sides))


def _rotated(image: np.ndarray, degrees: float) -> np.ndarray:
    """Turned anticlockwise about its centre, on a canvas that loses no corner."""
    height, width = image.shape
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1)
    margins = np.ceil((np.abs(matrix[:, :2]) @ [width, height] - [width, height]).clip(0) / 2)
    matrix[:, 2] += margins
    size = width + 2 * int(margins[0]), height + 2 * int(margins[1])
    return cv2.warpAffine(image, matrix, size, borderValue=[255])
