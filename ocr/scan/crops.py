"""Fit the text detector's loose boxes to their lines, which PP-OCR then reads more exactly."""

from copy import copy

import cv2
import numpy as np

from ocr.scan import thresholds as th
from ocr.scan.pixels import dark_on_white, morph
from ocr.scan.regions import LineImage


def without_neighbours(line: LineImage) -> LineImage:
    """Erase what shows of the lines above and below, which would be read as accents."""
    if line.region.foreign is not None:  # the line finder has done so already
        return line
    labels, top, bottom = _components(line)
    reach = th.NEIGHBOUR_REACH * line.height
    is_above = (bottom < line.margin) | ((top == 0) & (bottom < line.margin + reach))
    floor = line.margin + line.height
    is_below = (top > floor) | ((bottom == len(labels)) & (top > floor - reach))
    others = np.append(False, is_above | is_below)[labels]
    cover = morph(others.view(np.uint8) * 255, cv2.MORPH_DILATE, 3, 3)
    cover[(labels > 0) & ~others] = 0
    cleaned = copy(line)
    cleaned.image = line.image | cover
    return cleaned


def ppocr_rows(line: LineImage) -> slice:
    """The rows of the line image that hold its letters, and the margin that PP-OCR expects."""
    if line.region.foreign is None:
        _, top, bottom = _components(line)
        middle, reach = line.margin + line.height / 2, th.NEIGHBOUR_REACH * line.height
        is_letter = (np.abs((top + bottom) / 2 - middle) < reach) & (bottom - top > reach)
        if is_letter.any():
            first = max(line.margin, int(top[is_letter].min()))
            last = min(line.margin + line.height, int(bottom[is_letter].max()))
            margin = round(th.FITTED_MARGIN * (last - first))
            return slice(max(0, first - margin), last + margin)
    return line.rows(th.PPOCR_MARGIN)


def original_part(line: LineImage, window: tuple[slice, slice]) -> np.ndarray:
    """Part of a line as it was before preprocessing, with only its contrast corrected."""
    original, is_ink = line.original[window], line.image[window] < th.LINE_INK
    if is_ink.all() or not is_ink.any():
        return line.image[window]
    paper, inked = float(np.median(original[~is_ink])), original[is_ink]
    return dark_on_white(
        original, paper, float(inked.min() if inked.mean() < paper else inked.max())
    )


def _components(line: LineImage) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The labels of the line image's connected components, and their tops and bottoms."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((line.image < th.FAINT_INK).view("u1"))
    top = stats[1:, cv2.CC_STAT_TOP]
    return labels, top, top + stats[1:, cv2.CC_STAT_HEIGHT]
