"""Find the groups of pen strokes in a page's picture, and measure their shape."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL.Image import Image

from analysis.signatures import thresholds as th
from ocr.page import Box, Page, Word
from ocr.scan import boxes as bx
from ocr.scan.components import Components
from ocr.scan.preprocess import normalise

DIRECTIONS = 12  # bins of 15 degrees, the first and the seventh centred on the axes


class Strokes(NamedTuple):
    """Ink that lies side by side and is not print. Lengths are in ems."""

    box: Box  # in points
    path: float  # the length of all its strokes
    pen: float  # their thickness
    density: float  # the share of the box that is ink
    slanted: float  # the share of the outline that is neither horizontal nor vertical
    straight: float  # the share of the outline that runs in its commonest direction
    joined: float  # the share of the ink that is in long strokes


def may_be_print(word: Word, em: float) -> bool:
    return not word.scanned or word.size <= th.MAX_PRINT_SIZE * em


def find_strokes(page: Page, picture: Image, em: float) -> list[Strokes]:
    """`picture` shows the upright page, and `em` is its usual type size in points."""
    scale = picture.width / page.width
    unit = em * scale
    parts = Components.of(_without_rules(_deskewed_ink(page, picture), unit))
    if not len(boxes := parts.boxes):
        return []
    width, height = bx.widths(boxes) / unit, bx.heights(boxes) / unit
    sure = (word for word in page.all_words if word.confidence >= th.PRINT_CONFIDENCE)
    printed = [word.box.scaled(scale) for word in sure if may_be_print(word, em)]
    printed += [mark.box.scaled(scale) for mark in page.marks]
    is_free = (
        (np.maximum(width, height) >= th.MIN_SPECK)
        & (width <= th.MAX_STROKE_WIDTH)
        & (height <= th.MAX_STROKE_HEIGHT)
        & ~(_is_inside(boxes, printed, th.PRINT_MARGIN * unit) & (width <= th.MAX_LETTER_WIDTH))
    )
    is_wide = (width >= th.MIN_JOINED_WIDTH) & (height >= th.MIN_JOINED_HEIGHT)
    is_thin = parts.areas <= th.MAX_FILL * bx.areas(boxes)
    is_long = ((height >= th.MIN_STROKE_HEIGHT) | is_wide) & is_thin
    free = np.flatnonzero(is_free)
    rows = [free[row] for row in _rows(boxes[free], is_long[free], unit)]
    return [_measured(parts, row, is_long[row], unit, scale) for row in rows]


def _deskewed_ink(page: Page, picture: Image) -> np.ndarray:
    """A mask of the ink, in which everything lies where the page's boxes say."""
    grey = normalise(np.asarray(picture.convert("L"))).image
    mask = cv2.threshold(grey, th.INK, 255, cv2.THRESH_BINARY_INV)[1]
    deskewed = np.zeros_like(mask)
    for sheet in page.sheets or [page.sheet_at(Box(0, 0, page.width, page.height))]:
        box = sheet.box.scaled(picture.width / page.width)
        left, top, right, bottom = (max(0, round(edge)) for edge in box)
        turn = cv2.getRotationMatrix2D(box.centre, sheet.skew, 1)
        turned = cv2.warpAffine(mask, turn, picture.size, flags=cv2.INTER_NEAREST)
        deskewed[top:bottom, left:right] = turned[top:bottom, left:right]
    return deskewed


def _without_rules(mask: np.ndarray, unit: float) -> np.ndarray:
    """Erase rules, but not the pen strokes that cross them."""
    length, crossing = round(th.MIN_RULE * unit) | 1, round(th.MAX_PEN * unit) * 2 + 1
    for along, across in (((1, length), (crossing, 1)), ((length, 1), (1, crossing))):
        rules = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones(along, np.uint8))
        rest = cv2.subtract(mask, cv2.dilate(rules, np.ones((3, 3), np.uint8)))
        closed = cv2.morphologyEx(rest, cv2.MORPH_CLOSE, np.ones(across, np.uint8))
        mask = cv2.bitwise_and(mask, closed)
    return mask


def _is_inside(boxes: np.ndarray, words: list[Box], margin: float) -> np.ndarray:
    around = bx.grown(np.reshape(words, (-1, 4)), margin, margin)
    i, j = bx.meeting(boxes, around)
    fits = (boxes[i, bx.TOP] >= around[j, bx.TOP]) & (boxes[i, bx.BOTTOM] <= around[j, bx.BOTTOM])
    return np.isin(np.arange(len(boxes)), i[fits])


def _rows(boxes: np.ndarray, is_long: np.ndarray, unit: float) -> list[np.ndarray]:
    """Group each long stroke with its neighbours. Small ones link nothing, as they may be print."""
    if not is_long.any():
        return []
    middles = bx.grown(boxes, th.WORD_GAP * unit / 2, (th.ROW_SHARE - 1) / 2 * bx.heights(boxes))
    i, j = bx.meeting(middles, middles)
    linked = is_long[i] | is_long[j]
    rows = bx.members(bx.groups(len(boxes), i[linked], j[linked]))
    rows = [row for row in rows if is_long[row].any()]
    # Capitals and descenders shift the parts of one signature, so whole groups are compared too.
    whole = np.array([[*boxes[row, :2].min(0), *boxes[row, 2:].max(0)] for row in rows])
    i, j = bx.meeting(bx.grown(whole, th.WORD_GAP * unit, 0), whole)
    lower = np.minimum(bx.heights(whole[i]), bx.heights(whole[j]))
    linked = -bx.y_gaps(whole[i], whole[j]) > th.ROW_SHARE * lower
    joined = bx.members(bx.groups(len(rows), i[linked], j[linked]))
    return [np.concatenate([rows[index] for index in some]) for some in joined]


def _measured(
    parts: Components, row: np.ndarray, is_long: np.ndarray, unit: float, scale: float
) -> Strokes:
    box = Box.around(map(Box._make, parts.boxes[row].tolist()))
    window = parts.labels[int(box.top) : int(box.bottom), int(box.left) : int(box.right)]
    soft = cv2.GaussianBlur(np.pad(np.isin(window, row + 1), 3).astype(np.float32), (0, 0), 1.2)
    strength, angle = cv2.cartToPolar(*np.gradient(soft))
    bins = np.round(angle / np.pi * DIRECTIONS).astype(int) % DIRECTIONS
    outline = np.bincount(bins.ravel(), strength.ravel(), DIRECTIONS)
    shares, ink, path = outline / outline.sum(), parts.areas[row], outline.sum() / 2
    return Strokes(
        box.scaled(1 / scale),
        path=path / unit,
        pen=ink.sum() / path / unit,
        density=ink.sum() / box.area,
        slanted=1 - shares[0] - shares[DIRECTIONS // 2],
        straight=(shares + np.roll(shares, 1)).max(),
        joined=ink[is_long].sum() / ink.sum(),
    )
