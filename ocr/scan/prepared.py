"""Prepare a scan for line finding: deskew it, erase its rules and marks, and find pictures."""

from functools import cached_property

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.components import Components, HorizontalRuns, ink, letter_height, skew
from ocr.scan.marks import find_frames, find_marks
from ocr.scan.pixels import is_bilevel, morph, quantile, shrunk
from ocr.scan.rules import find_rules
from ocr.scan.strikes import erase_strikes


class Overview:
    """A downscaled copy of a normalised page, which shows the size and direction of its text."""

    def __init__(self, image: np.ndarray, factor: int | None = None) -> None:
        self.image = image
        self.factor = factor or 1 << max(0, int(np.log2(image.size / th.OVERVIEW_PIXELS) / 2))
        self.small = shrunk(image, self.factor)
        self.components = Components.of(ink(self.small))
        self.letters = self.components.boxes[self.components.runs.is_word]

    @property
    def letter(self) -> float:
        return letter_height(self.letters) if len(self.letters) else 10.0

    @cached_property
    def vertical_runs(self) -> HorizontalRuns:
        return HorizontalRuns(bx.transposed(self.components.boxes))

    @property
    def runs_down(self) -> bool:
        down = bx.heights(self.components.boxes[self.vertical_runs.is_word]).sum()
        across = bx.widths(self.letters).sum()
        if min(down, across) <= th.MIN_GRID_RATIO * max(down, across):
            return bool(down > across)
        # The letters of a till's tight print line up both ways, but are taller than they are wide.
        return bool(np.sign(bx.widths(self.letters) - bx.heights(self.letters)).sum() > 0)

    def rescaled(self) -> "Overview":
        """The overview at the scale where letters have a suitable size for layout analysis."""
        if self.factor > 1 and (self.letter < th.MIN_LAYOUT_LETTER or len(self.letters) < 3):
            return Overview(self.image, self.factor // 2).rescaled()
        if self.letter > th.MAX_LAYOUT_LETTER and len(self.letters) >= 10:
            halvings = int(np.log2(2 * self.letter / th.MAX_LAYOUT_LETTER))
            return Overview(self.image, self.factor << halvings)
        return self


class Original:
    """The page before preprocessing, in the coordinates of its prepared scan."""

    def __init__(self, pixels: np.ndarray, factor: int, skew: float) -> None:
        self._pixels, self._factor, self._skew = np.ascontiguousarray(pixels), factor, skew
        self.has_tones = not is_bilevel(pixels)

    def crop(self, box: Box) -> np.ndarray:
        """A part at full resolution, which spares rotating the whole."""
        matrix, _ = _rotation(self._pixels.shape, self._skew)
        matrix[:, 2] -= box.left, box.top
        size = int(box.width), int(box.height)
        return cv2.warpAffine(self._pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE)

    @cached_property
    def small(self) -> np.ndarray:
        small = shrunk(self._pixels, self._factor)
        if not self._skew:
            return small
        matrix, size = _rotation(self._pixels.shape, self._skew)
        matrix[:, 2] /= self._factor
        size = size[0] // self._factor, size[1] // self._factor
        return cv2.warpAffine(small, matrix, size, borderMode=cv2.BORDER_REPLICATE)


class PreparedScan:
    """A deskewed page without its rules, marks and specks.

    Boxes and `letter`, the median letter height, are in pixels of `small`. `image` is the same
    picture, `factor` times as large.
    """

    def __init__(
        self, overview: Overview, background: np.ndarray, original: np.ndarray, deskew: bool
    ) -> None:
        self.letter, self.factor = overview.letter, overview.factor
        self.skew = skew(overview.letters) if deskew and len(overview.letters) else 0.0
        self.original = Original(original, self.factor, self.skew)
        self.page_shape = overview.image.shape
        self.image = _rotated(overview.image, self.skew) if self.skew else overview.image.copy()
        self.small = shrunk(self.image, self.factor) if self.skew else overview.small.copy()

        self.strikes = erase_strikes(self.image, self.small, self.factor, self.letter)
        if self.strikes:
            self.small = shrunk(self.image, self.factor).copy()
        self.rules = find_rules(self.small, self.letter)
        frames = find_frames(self.small, self.letter) if len(self.rules.horizontal) else []
        vertical = np.vstack([self.rules.vertical, self.rules.streaks])
        for box in vertical:
            self._erase(Box(*box).grown(1), [self.image], self.rules.vertical_mask)
        # PP-OCR reads an underlined word better than one whose underline has been erased.
        self.underlined = self.image.copy() if len(self.rules.horizontal) else self.image
        for box in self.rules.horizontal:
            self._erase(Box(*box).grown(1), [self.image], self.rules.horizontal_mask)
        erased = len(self.rules.horizontal) + len(vertical) + len(self.strikes)
        untouched = not (self.skew or erased)
        self.components = overview.components if untouched else Components.of(ink(self.small))
        marks = find_marks(self.image, self.factor, self.components, self.letter)
        known = np.array([inked for _, inked in marks]).reshape(-1, 4)
        for frame in frames:
            if not bx.shared_areas(known, np.array([frame.box])).any():
                marks.append((frame, frame.box))
        self.marks = [mark for mark, _ in marks]
        for _, inked in marks:
            self._erase(inked.grown(1), [self.image, self.underlined])
        self._background = _rotated(background, self.skew) if self.skew else background
        is_changed = self._erase_specks() or marks
        self._find_pictures(Components.of(ink(self.small)) if is_changed else self.components)

    def darkest(self, boxes: np.ndarray) -> np.ndarray:
        """The grey level of the darkest pixel in each box."""
        sides = (boxes * self.factor).clip(0).astype(int).tolist()
        return np.array([self.image[t:b, a:c].min(initial=255) for a, t, c, b in sides], int)

    def whiten(self, level: int, spared: np.ndarray) -> None:
        """Turn all that is lighter than a grey level into paper, except in some boxes."""
        ramp = np.interp(np.arange(256), [min(0, level - 1), level], [0, 255]).astype(np.uint8)
        images = cv2.LUT(self.image, ramp), cv2.LUT(self.underlined, ramp)
        for left, top, right, bottom in (bx.grown(spared, 1, 1) * self.factor).clip(0).astype(int):
            for image, original in zip(images, (self.image, self.underlined), strict=True):
                image[top:bottom, left:right] = original[top:bottom, left:right]
        self.image, self.underlined = images
        self.small = shrunk(self.image, self.factor)
        self._find_pictures(Components.of(ink(self.small)))

    def _find_pictures(self, components: Components) -> None:
        self.components = components
        self.pictures, self.pictorial = _pictures(components, self._background, self.letter)

    def _erase_specks(self) -> bool:
        """Where a page is very noisy, erase the specks, except those that may be points or dots."""
        boxes, letter = self.components.boxes, self.letter
        is_speck = bx.areas(boxes) < (th.MAX_SPECK * letter) ** 2
        if is_speck.sum() < max(th.MIN_SPECKS, th.MIN_SPECK_SHARE * len(is_speck)):
            return False
        is_speck &= bx.areas(boxes) <= np.percentile(bx.areas(boxes[is_speck]), 90)
        is_speck &= _crowding(boxes, is_speck, th.NOISE_REACH * letter) >= th.MIN_NOISE_SPECKS
        specks = np.flatnonzero(is_speck)
        is_speck[specks[_may_be_points(boxes[specks], boxes[~is_speck], letter)]] = False
        is_speck &= ~_in_pale_letters(self.small, boxes, letter)
        mask = np.append(0, is_speck * 255).astype(np.uint8)[self.components.labels]
        mask = morph(mask, cv2.MORPH_DILATE, 3, 3) & ~(ink(self.small) & ~mask)
        self._erase(Box(0, 0, *self.small.shape[::-1]), [self.image, self.underlined], mask)
        return True

    def _erase(self, box: Box, images: list[np.ndarray], mask: np.ndarray | None = None) -> None:
        """Erase a box, or the part of it under a mask, in `small` and in these images."""
        left, top, right, bottom = (max(0, int(side)) for side in box)
        small = self.small[top:bottom, left:right]
        cover = np.full_like(small, 255) if mask is None else mask[top:bottom, left:right]
        small |= cover
        cover = cover.repeat(self.factor, axis=0).repeat(self.factor, axis=1)
        for image in images:
            large = image[top * self.factor :, left * self.factor :]
            large[: cover.shape[0], : cover.shape[1]] |= cover

    def in_points(self, box: Box, page_width: float) -> Box:
        """Convert a box to points on the deskewed page, removing the margin that rotation added."""
        (rows, columns), (height, width) = self.image.shape, self.page_shape
        x, y, scale = (columns - width) / 2, (rows - height) / 2, page_width / width
        left, top, right, bottom = box.scaled(self.factor)
        sides = left - x, top - y, right - x, bottom - y
        return Box._make([round(side * scale * 100) / 100 for side in sides])


def _crowding(boxes: np.ndarray, counted: np.ndarray, cell: float) -> np.ndarray:
    """For each box, the number of counted ones in its grid cell and the eight around that."""
    columns, rows = (boxes[:, :2] // cell).astype(int).T
    grid = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(grid, (rows, columns), counted)
    return cv2.boxFilter(grid, -1, (3, 3), normalize=False)[rows, columns]


def _may_be_points(specks: np.ndarray, others: np.ndarray, letter: float) -> np.ndarray:
    """The specks that lie just after a letter, or just above a narrow one."""
    letters = others[bx.heights(others) > th.SIZEABLE * letter]
    left, top, right, bottom = letters.T
    reach = th.POINT_REACH * letter
    after = np.column_stack([right, (2 * top + bottom) / 3, right + reach, bottom - 1])
    above = np.column_stack([left, top - reach, right, top])[right - left < letter / 2]
    near = np.unique(bx.meeting(specks, np.vstack([after, above]))[0])
    # In a halftone, specks lie everywhere.
    crowd = bx.meeting(bx.grown(specks[near], letter / 2, letter / 2), specks)[0]
    return near[np.bincount(crowd, minlength=len(near)) < th.MIN_GRAINS]


def _in_pale_letters(image: np.ndarray, boxes: np.ndarray, letter: float) -> np.ndarray:
    """Flag the components that are only the darkest parts of a pale letter."""
    pale = Components.of(cv2.inRange(image, 0, th.PALE_STROKE))
    height = bx.heights(pale.boxes)
    is_letter = (height > th.SIZEABLE * letter) & (height < 2 * letter)
    is_letter[pale.labels[image < th.MIN_PALE_TONE] - 1] = False  # dark print, with specks on it
    x, y = ((boxes[:, :2] + boxes[:, 2:]) // 2).astype(int).T
    return np.append(False, is_letter)[pale.labels[y, x]]


def _rotated(image: np.ndarray, degrees: float) -> np.ndarray:
    return cv2.warpAffine(image, *_rotation(image.shape, degrees), borderValue=[255])


def _rotation(shape: tuple[int, ...], degrees: float) -> tuple[np.ndarray, tuple[int, int]]:
    """The anticlockwise rotation about the centre, and a canvas that keeps the corners."""
    height, width = shape
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1)
    margins = np.ceil((np.abs(matrix[:, :2]) @ [width, height] - [width, height]).clip(0) / 2)
    matrix[:, 2] += margins
    return matrix, (width + 2 * int(margins[0]), height + 2 * int(margins[1]))


def _pictures(components: Components, background: np.ndarray, letter: float) -> bx.Pair:
    """The boxes of photographs, drawings and stains, and a flag for each component in them."""
    boxes = components.boxes
    height, width = bx.heights(boxes), bx.widths(boxes)
    oversized = (height > th.MAX_LETTER * letter) & (components.runs.lengths < th.MIN_RUN)
    lettered = (components.runs.lengths > th.MIN_RUN) & (height > th.SIZEABLE * letter)
    is_initial = (height < 2 * th.MAX_LETTER * letter) & (width < 1.5 * height)
    # A drop cap has the starts of its lines beside it.
    initials = np.flatnonzero(oversized & is_initial)
    beside = boxes[initials][:, [bx.RIGHT, bx.TOP, bx.RIGHT, bx.BOTTOM]] + [0, 0, 1.5 * letter, 0]
    starts = np.bincount(bx.meeting(beside, boxes[lettered])[0], minlength=len(initials))
    oversized[initials[starts >= th.MIN_RUN]] = False
    grain = np.maximum(height, width) < th.MAX_GRAIN * letter

    cell = max(4, round(th.PICTURE_CELL * letter))
    rows, columns = (side // cell + 1 for side in components.labels.shape)
    row, column = ((boxes[:, [1, 0]] + boxes[:, [3, 2]]) // (2 * cell)).astype(int).T
    place = row * columns + column
    covered = (np.bincount(place, grain, rows * columns) >= th.MIN_GRAINS).reshape(rows, columns)
    for index in np.flatnonzero(oversized).tolist():
        window = components.window(index)
        y, x = np.nonzero(components.shape(index)[::2, ::2])
        cells = (2 * y + window[0].start) // cell * columns + (2 * x + window[1].start) // cell
        covered |= np.bincount(cells, minlength=covered.size).reshape(rows, columns) > cell**2 / 40
    paper = quantile(background, th.PAPER_QUANTILE)
    covered |= cv2.resize(background, (columns, rows)) < th.MAX_PICTURE_TONE * paper

    mask = morph(morph(covered.view(np.uint8), cv2.MORPH_CLOSE, 3, 3), cv2.MORPH_OPEN, 3, 3)
    inside = mask.ravel()[place] > 0
    pictorial = (inside & ~lettered) | (oversized & ~is_initial) | components.runs.is_pattern
    return Components.of(mask).boxes * cell, pictorial
