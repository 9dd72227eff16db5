"""Ruling lines: found for the table finder, and lifted so that no reader takes them for letters."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocr.scan import boxes as bx
from ocr.scan.blobs import INK
from ocr.scan.lighting import morph

CONTRAST = 28  # grey levels by which a hairline differs from the paper on both sides
# Lengths in letter heights. A short stroke is a rule only if it joins two others.
LONG, SHORT = 4.5, 1.6


@dataclass
class Rules:
    level: np.ndarray
    plumb: np.ndarray
    mask: np.ndarray  # their pixels, except where a letter's stroke crosses


def find_rules(image: np.ndarray, letter: float) -> Rules:
    level, level_mask = _strokes(image, letter, plumb=False)
    plumb, plumb_mask = _strokes(image, letter, plumb=True)
    is_level = bx.widths(level) >= LONG * letter
    is_plumb = bx.heights(plumb) >= LONG * letter
    is_plumb |= _bridges(bx.transposed(plumb), bx.transposed(level[is_level]), letter)
    is_level |= _bridges(level, plumb[is_plumb], letter)

    mask = np.zeros_like(image)
    found = [(level_mask, level[is_level]), (plumb_mask, plumb[is_plumb])]
    for strokes, boxes in found:
        for left, top, right, bottom in bx.grown(boxes, 1, 1).clip(0).astype(int).tolist():
            window = slice(top, bottom), slice(left, right)
            mask[window] |= morph(strokes[window], cv2.MORPH_DILATE, 3, 3)
    _spare_crossings(mask, image, level[is_level], letter)
    return Rules(level[is_level], plumb[is_plumb], mask)


def _strokes(image: np.ndarray, letter: float, plumb: bool) -> tuple[np.ndarray, np.ndarray]:
    """Thin, straight, unbroken strokes in one direction: their boxes and their pixels."""

    def apply(source: np.ndarray, operation: int, along: float, across: float) -> np.ndarray:
        return morph(source, operation, *((across, along) if plumb else (along, across)))

    thin = apply(image, cv2.MORPH_BLACKHAT, 1, max(5, 0.6 * letter))
    thin = cv2.threshold(thin, CONTRAST, 255, cv2.THRESH_BINARY)[1]
    # The serifs of a word make a thin stroke too, but no long piece of it is free of stems.
    seeds = apply(thin, cv2.MORPH_OPEN, max(9, 1.3 * letter), 1)
    dark = cv2.threshold(image, 255 - CONTRAST, 255, cv2.THRESH_BINARY_INV)[1]
    strokes = apply(seeds, cv2.MORPH_CLOSE, 1.5 * letter, 1) & apply(dark, cv2.MORPH_CLOSE, 3, 1)
    contours, _ = cv2.findContours(strokes, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    boxes = np.array([cv2.boundingRect(contour) for contour in contours], float).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    along = bx.transposed(boxes) if plumb else boxes
    length = bx.widths(along)
    straight = (length >= SHORT * letter) & (bx.heights(along) <= 0.8 * letter + 0.03 * length)
    return boxes[straight], strokes


def _bridges(strokes: np.ndarray, walls: np.ndarray, letter: float) -> np.ndarray:
    """Which level strokes have an upright wall at both ends."""
    reach = max(2, 0.25 * letter)
    held = np.zeros((2, len(strokes)), bool)
    for end, side in enumerate([bx.LEFT, bx.RIGHT]):
        tips = strokes[:, [side, bx.TOP, side, bx.BOTTOM]]
        held[end, bx.meeting(bx.grown(tips, reach, reach), walls)[0]] = True
    return held.all(axis=0)


def _spare_crossings(mask: np.ndarray, image: np.ndarray, level: np.ndarray, letter: float) -> None:
    """Keep the descenders that pass through an underline."""
    reach = int(letter)
    for left, top, right, bottom in level.astype(int).tolist():
        window = slice(max(0, top - reach), bottom + reach), slice(left, right)
        rest = ((image[window] < INK) & (mask[window] == 0)).view(np.uint8)
        mask[window][morph(rest, cv2.MORPH_CLOSE, 1, min(bottom - top, letter / 2) + 3) > 0] = 0
