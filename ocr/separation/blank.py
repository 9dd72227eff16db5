"""Tell a blank page from one with very little on it.

The share of dark pixels cannot, since a punch hole has more ink than a line of pale print. So every
mark must be explained as the paper's edge, a fold, a speck, a punch hole or show-through. A mark
that is in doubt keeps the page.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ocr.scan.pixels import morph, quantile, shrunk
from ocr.separation import thresholds as th
from ocr.separation.patch_codes import find_in_mask
from ocr.separation.raster import Raster

Window = tuple[slice, slice]


class InkMark(NamedTuple):
    """Ink that lies close together, such as a line of text."""

    window: Window
    shape: np.ndarray  # its pixels in that window
    contrast: float  # the share of the paper's brightness that it takes away
    detail: float  # the part of that contrast that blurring would remove

    @property
    def sharpness(self) -> float:
        return self.detail / self.contrast


def is_blank(page: Raster) -> bool:
    if min(page.grey.shape) <= 2 * page.pixels(th.MARGIN):
        return int(np.ptp(page.grey)) < 255 * th.MIN_CONTRAST  # too small to be a sheet of paper
    contrast = Raster(_contrast(page), page.per_mm)
    level = _ink_level(contrast.grey)
    ink = (contrast.grey > level).view(np.uint8)
    if not _erase_edges(ink, page):
        return False
    _erase_folds(ink, contrast)
    _erase_specks(ink, page)
    if not ink.any():
        return True
    marks, across = _marks(ink, contrast)
    return _is_show_through([m for m in marks if not _is_dirt(m, page)], contrast, across)


def _contrast(page: Raster) -> np.ndarray:
    """By how much each pixel is darker than the paper around it, where 255 is black."""
    coarse = shrunk(page.grey, th.BACKGROUND_FACTOR)
    span = page.pixels(th.BACKGROUND_SPAN / th.BACKGROUND_FACTOR)
    background = morph(cv2.blur(coarse, (3, 3)), cv2.MORPH_CLOSE, span, span)
    background = np.maximum(background, max(1, round(th.MIN_PAPER_TONE * page.paper)))
    background = cv2.resize(background, page.grey.shape[::-1])
    smooth = cv2.GaussianBlur(page.grey, (3, 3), th.SMOOTHING)
    return cv2.bitwise_not(cv2.divide(smooth, background, scale=255))


def _ink_level(contrast: np.ndarray) -> float:
    paper = quantile(contrast, 0.5)
    noise = paper - quantile(contrast, th.NOISE_QUANTILE)
    return paper + max(255 * th.MIN_CONTRAST, th.MIN_INK_TO_NOISE * noise)


def _erase_edges(ink: np.ndarray, page: Raster) -> bool:
    """Erase shadows, torn corners and the scanner's lid. False if one is really a picture."""
    edge, margin = page.pixels(th.EDGE), page.pixels(th.MARGIN)
    inner = np.s_[margin:-margin, margin:-margin]
    solid = morph(ink, cv2.MORPH_OPEN, edge, edge)
    if solid[edge:-edge, edge:-edge].any():
        solid[:edge] = solid[-edge:] = solid[:, :edge] = solid[:, -edge:] = 1
        cv2.floodFill(solid, None, (0, 0), [2])
        lid = (solid == 2).view(np.uint8)
        core = morph(lid, cv2.MORPH_ERODE, edge, edge)[inner]
        if cv2.meanStdDev(page.grey[inner], mask=core)[1].item() > th.MAX_LID_SPREAD:
            return False
        ink[morph(lid, cv2.MORPH_DILATE, edge, edge) > 0] = 0
    ink[:edge] = ink[-edge:] = ink[:, :edge] = ink[:, -edge:] = 0
    return True


def _erase_folds(ink: np.ndarray, contrast: Raster) -> None:
    """Erase straight lines that run into both margins: folds, streaks and the edges of a sheet."""
    height, width = ink.shape
    tilt, reach = math.radians(th.MAX_FOLD_SLOPE), contrast.pixels(th.FOLD_WIDTH)
    points = cv2.findNonZero(ink)
    if points is None:
        return
    for angle, length in (0, height), (math.pi / 2, width):
        votes = round(th.MIN_FOLD_SHARE * length)
        step = math.radians(th.FOLD_SLOPE_STEP)
        lines = cv2.HoughLines(ink, 1, step, votes, None, 0, 0, angle - tilt, angle + tilt)
        for distance, theta in [] if lines is None else lines.reshape(-1, 2)[: th.MAX_FOLDS]:
            normal, along = (math.cos(theta), math.sin(theta)), np.arange(length)
            if angle:
                x, y = along, (distance - along * normal[0]) / normal[1]
            else:
                x, y = (distance - along * normal[1]) / normal[0], along
            x, y = x.clip(0, width - 1).astype(int), y.clip(0, height - 1).astype(int)
            if _runs_into_margins(contrast, x, y, is_level=bool(angle)):
                cv2.line(ink, (x[0], y[0]), (x[-1], y[-1]), [0], reach)


def _runs_into_margins(contrast: Raster, x: np.ndarray, y: np.ndarray, is_level: bool) -> bool:
    grey, along, across = (contrast.grey.T, x, y) if is_level else (contrast.grey, y, x)
    reach = contrast.pixels(th.FOLD_WIDTH)
    band = (across[:, None] + np.arange(-reach, reach + 1)).clip(0, grey.shape[1] - 1)
    profiles = grey[along[:, None], band]
    edge, end = contrast.pixels(th.EDGE), contrast.pixels(th.FOLD_END)
    whole, *ends = (
        np.ptp(np.median(part, axis=0))
        for part in (profiles, profiles[edge:end], profiles[-end:-edge])
    )
    return bool(min(ends) >= th.MIN_FOLD_END * max(whole, 255 * th.MIN_CONTRAST))


def _erase_specks(ink: np.ndarray, page: Raster) -> None:
    """Erase what is small and has little ink near it, unlike the pieces of a broken letter."""
    near = page.pixels(th.SPECK_REACH)
    contours, _ = cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    sums = cv2.integral(ink)
    left, top, width, height = np.reshape([*map(cv2.boundingRect, contours)], (-1, 4)).T.astype(int)

    def amount(grown: int) -> np.ndarray:
        x0, x1 = (side.clip(0, ink.shape[1]) for side in (left - grown, left + width + grown))
        y0, y1 = (side.clip(0, ink.shape[0]) for side in (top - grown, top + height + grown))
        return sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]

    is_speck = np.maximum(width, height) <= page.pixels(th.MAX_SPECK)
    is_speck &= amount(near) < th.MIN_SPECK_COMPANY * amount(0) + 1
    cv2.drawContours(ink, [contours[n] for n in np.flatnonzero(is_speck)], -1, [0], cv2.FILLED)


def _marks(ink: np.ndarray, contrast: Raster) -> tuple[list[InkMark], bool]:
    """Join the ink into lines, and say whether those run across the page rather than down it."""
    long, short = contrast.pixels(th.WORD_GAP), contrast.pixels(th.STROKE_GAP)
    joined = (morph(ink, cv2.MORPH_CLOSE, *size) for size in ((long, short), (short, long)))
    across, down = (
        cv2.findContours(each, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0] for each in joined
    )
    radius = contrast.pixels(th.DETAIL_SPAN) | 1
    details = cv2.subtract(contrast.grey, cv2.blur(contrast.grey, (radius, radius)))
    marks = []
    for contour in min(across, down, key=len):
        left, top, width, height = cv2.boundingRect(contour)
        if max(width, height) < contrast.pixels(th.MIN_MARK):
            continue
        window = np.s_[top : top + height, left : left + width]
        shape = np.zeros((height, width), np.uint8)
        cv2.drawContours(shape, [contour], 0, [1], cv2.FILLED, offset=(-left, -top))
        shape = (shape & ink[window]).view(bool)
        if shape.any():
            tone, detail = (_peak(each[window][shape]) for each in (contrast.grey, details))
            marks.append(InkMark(window, shape, tone, detail))
    return marks, len(across) <= len(down)


def _peak(values: np.ndarray) -> float:
    index = int(th.PEAK_QUANTILE * (len(values) - 1))
    return int(np.partition(values, index)[index]) / 255


def _is_dirt(mark: InkMark, page: Raster) -> bool:
    """Whether it is a few specks, a blot, a punch hole or the trace of a staple."""
    length = max(mark.shape.shape) / page.per_mm
    is_faint = mark.contrast < th.MAX_SHOW_THROUGH
    if is_faint and length < th.MIN_FAINT_MARK:
        return True
    if length > th.MAX_STAPLE:
        return False
    pieces, _ = cv2.findContours(
        mark.shape.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    if len(pieces) <= th.MAX_BLOTS and all(_is_blot(each, mark.shape, page) for each in pieces):
        return True
    from_edges = [
        min(part.start + part.stop, 2 * side - part.start - part.stop) / 2 / page.per_mm
        for part, side in zip(mark.window, page.grey.shape, strict=True)
    ]
    if max(from_edges) < th.CORNER and (is_faint or len(pieces) == 1):
        return True
    return min(from_edges) < th.MARGIN and _is_hole(mark.shape, page.per_mm)


def _is_blot(outline: np.ndarray, shape: np.ndarray, page: Raster) -> bool:
    """Whether a piece is small, compact and solid, which no letter is."""
    left, top, width, height = cv2.boundingRect(outline)
    fill = shape[top : top + height, left : left + width].mean()
    is_solid = fill >= th.MIN_BLOT_FILL and max(width, height) <= 2 * min(width, height)
    return max(width, height) <= page.pixels(th.MAX_BLOT if is_solid else th.MAX_SPECK)


def _is_hole(shape: np.ndarray, per_mm: float) -> bool:
    """Whether the outline fits a punch's circle. On a white lid only an arc of shadow shows."""
    points = cv2.convexHull(cv2.findNonZero(shape.view(np.uint8))).reshape(-1, 2) / per_mm
    if len(points) < th.MIN_HOLE_CORNERS:
        return False
    terms = np.column_stack([2 * points, np.ones(len(points))])
    centre = np.linalg.lstsq(terms, np.square(points).sum(axis=1))[0][:2]
    radii = np.linalg.norm(points - centre, axis=1)
    is_round = radii.std() <= th.MAX_HOLE_ERROR * radii.mean()
    return bool(is_round and th.MIN_HOLE <= 2 * radii.mean() <= th.MAX_HOLE)


def _is_show_through(marks: list[InkMark], contrast: Raster, across: bool) -> bool:
    """Whether all the marks are print on the other side: faint, and blurred or mirrored."""
    if not marks:
        return True
    darkest = max(mark.contrast for mark in marks)
    if darkest >= th.MAX_SHOW_THROUGH:
        return False
    if find_in_mask(contrast.grey > 255 * darkest / 2, contrast.per_mm):
        return True  # the back of a separator sheet
    marks = sorted(marks, key=lambda mark: mark.detail, reverse=True)
    lines = [mark for mark in marks if _is_line(mark, contrast, across)]
    for _ in range(th.MAX_READINGS):
        if not lines:
            break
        line = lines.pop(0)
        forwards, mirrored = _legibility(line, contrast, across)
        if forwards >= max(th.MIN_LEGIBILITY, mirrored):
            return False
        if mirrored >= max(th.MIN_LEGIBILITY, forwards + th.MIN_MIRRORED_GAIN):
            lines = [mark for mark in lines if mark.sharpness > th.SAME_SHARPNESS * line.sharpness]
            marks = [
                mark for mark in marks if not _is_like(mark, line) or any(mark is m for m in lines)
            ]
    return all(mark.sharpness < th.MIN_SHARPNESS for mark in marks)


def _is_like(mark: InkMark, mirrored: InkMark) -> bool:
    """Whether a mark is no clearer than a line that is known to be show-through."""
    return mark.detail <= th.SAME_DETAIL * mirrored.detail


def _is_line(mark: InkMark, contrast: Raster, across: bool) -> bool:
    height, length = mark.shape.shape if across else mark.shape.shape[::-1]
    return length >= contrast.pixels(th.MIN_LINE) and contrast.pixels(1) <= height <= length


def _legibility(line: InkMark, contrast: Raster, across: bool) -> tuple[float, float]:
    """How well a sample of the line reads as it is, and in a mirror, whichever way up is best."""
    from ocr.scan.recognisers.ppocr import load_ppocr

    image, shape = contrast.grey, np.zeros(contrast.grey.shape, bool)
    shape[line.window] = line.shape
    window = line.window
    if not across:
        image, shape, window = image.T, shape.T, window[::-1]
    # The sample is the darkest stretch of the line.
    length = min(contrast.pixels(th.SAMPLE_LENGTH), window[1].stop - window[1].start)
    amounts = np.square(image[window] * shape[window], dtype=float).sum(axis=0)
    start = window[1].start + int(np.convolve(amounts, np.ones(length), "valid").argmax())
    rows = np.flatnonzero(shape[:, start : start + length].any(axis=1))
    pad = round(th.SAMPLE_PADDING * (rows[-1] + 1 - rows[0]))
    sample = image[max(0, rows[0] - pad) : rows[-1] + 1 + pad, start : start + length]
    sample = 255 - cv2.convertScaleAbs(sample if across else sample[::-1], alpha=1 / line.contrast)

    def confidence(view: np.ndarray) -> float:
        glyphs = load_ppocr().read(np.ascontiguousarray(view)).glyphs
        letters = [glyph.probability for glyph in glyphs if glyph.text.isalnum()]
        return sum(letters) / max(len(letters), th.MIN_SAMPLE_LETTERS)

    mirrored, forwards = confidence(sample[:, ::-1]), confidence(sample)
    if max(mirrored, forwards) >= th.CONVINCING:
        return forwards, mirrored
    return max(forwards, confidence(sample[::-1, ::-1])), max(mirrored, confidence(sample[::-1]))
