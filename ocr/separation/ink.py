"""Find the marks on a nearly empty page, apart from its edges, folds, specks and punch holes."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ocr.scan.pixels import morph, shrunk
from ocr.separation import thresholds as th
from ocr.separation.raster import Raster


class InkMark(NamedTuple):
    """Ink that lies close together, such as a line of text."""

    window: tuple[slice, slice]
    shape: np.ndarray  # its pixels in that window

    def grown(self, margin: int) -> tuple[slice, ...]:
        return tuple(slice(max(0, each.start - margin), each.stop + margin) for each in self.window)


def contrast_of(page: Raster) -> Raster:
    """By how much each pixel is darker than the paper around it, where 255 is black."""
    coarse = shrunk(page.grey, th.BACKGROUND_FACTOR)
    span = page.pixels(th.BACKGROUND_SPAN / th.BACKGROUND_FACTOR)
    background = morph(cv2.blur(coarse, (3, 3)), cv2.MORPH_CLOSE, span, span)
    background = np.maximum(background, max(1, round(th.MIN_PAPER_TONE * page.paper)))
    background = cv2.resize(background, page.grey.shape[::-1])
    smooth = cv2.GaussianBlur(page.grey, (3, 3), th.SMOOTHING)
    return Raster(cv2.bitwise_not(cv2.divide(smooth, background, scale=255)), page.per_mm)


def above(image: np.ndarray, level: float) -> np.ndarray:
    return cv2.threshold(image, level, 1, cv2.THRESH_BINARY)[1]


def erase_edges(page: Raster, contrast: np.ndarray) -> bool:
    """Erase shadows, torn corners and the scanner's lid. False if one is really a picture."""
    edge, margin = page.pixels(th.EDGE), page.pixels(th.MARGIN)
    contrast[:edge] = contrast[-edge:] = contrast[:, :edge] = contrast[:, -edge:] = 0
    lid = morph(above(contrast, 255 * th.MIN_LID_CONTRAST), cv2.MORPH_OPEN, edge / 3, edge / 3)
    rim = edge + 1
    lid[:edge] = lid[-edge:] = lid[:, :edge] = lid[:, -edge:] = 1
    if not (lid[[rim, -rim], rim:-rim].any() or lid[rim:-rim, [rim, -rim]].any()):
        return True
    cv2.floodFill(lid, None, (0, 0), [2])
    lid = above(lid, 1)
    inner = np.s_[margin:-margin, margin:-margin]
    if lid[inner].any():
        core = morph(lid, cv2.MORPH_ERODE, edge, edge)[inner]
        spread = cv2.meanStdDev(page.grey[inner], mask=core)[1].item()
        if spread > th.MAX_LID_SPREAD or not core.any():
            return False
    contrast[morph(lid, cv2.MORPH_DILATE, edge / 2, edge / 2).view(bool)] = 0
    return True


def erase_folds(ink: np.ndarray, contrast: Raster) -> None:
    """Erase straight lines that run into both margins: folds, streaks and the edges of a sheet."""
    _erase_vertical_folds(ink, contrast)
    _erase_vertical_folds(ink.T, Raster(contrast.grey.T, contrast.per_mm))


def _erase_vertical_folds(ink: np.ndarray, contrast: Raster) -> None:
    edge, end, reach = map(contrast.pixels, (th.EDGE, th.FOLD_END, th.FOLD_WIDTH / 2))
    if not (ink[edge:end].any() and ink[-end:-edge].any()):
        return
    rows = np.arange(len(ink))[:, None]
    votes = np.ascontiguousarray(ink * (rows % th.FOLD_ROW_STEP == 0))
    least = round(th.MIN_FOLD_SHARE * len(ink) / th.FOLD_ROW_STEP)
    tilt, step = math.radians(th.MAX_FOLD_SLOPE), math.radians(th.FOLD_SLOPE_STEP)
    lines = cv2.HoughLines(votes, 1, step, least, None, 0, 0, -tilt, tilt)
    for distance, angle in [] if lines is None else lines.reshape(-1, 2)[: th.MAX_FOLDS]:
        middle = np.rint((distance - rows * math.sin(angle)) / math.cos(angle)).astype(int)
        band = rows, (middle + np.arange(-reach, reach + 1)).clip(0, ink.shape[1] - 1)
        tones = contrast.grey[band].max(axis=1)
        ends = min(np.median(tones[edge:end]), np.median(tones[-end:-edge]))
        if ends >= max(th.MIN_FOLD_END * np.median(tones), 255 * th.MIN_CONTRAST):
            ink[band] = 0


def find_marks(ink: np.ndarray, page: Raster, shortest: float) -> tuple[list[InkMark], bool]:
    """Join the ink into lines, and say whether those run across the page rather than down it.

    Marks under `shortest` millimetres are left out, and so are blots.
    """
    if cv2.countNonZero(ink) < page.pixels(shortest):
        return [], True
    long, short = page.pixels(th.WORD_GAP), page.pixels(th.STROKE_GAP)
    across = _outlines(morph(ink, cv2.MORPH_CLOSE, long, short))
    down = _outlines(morph(ink, cv2.MORPH_CLOSE, short, long))
    is_across = _line_length(across, page, 1) >= _line_length(down, page, -1)
    marks = []
    for outline in across if is_across else down:
        left, top, width, height = cv2.boundingRect(outline)
        if max(width, height) >= page.pixels(shortest):
            window = np.s_[top : top + height, left : left + width]
            shape = np.zeros((height, width), np.uint8)
            cv2.drawContours(shape, [outline], 0, [1], cv2.FILLED, offset=(-left, -top))
            mark = InkMark(window, (shape & ink[window]).view(bool))
            if mark.shape.any() and not _is_dirt(mark, page):
                marks.append(mark)
    return marks, is_across


def _line_length(outlines: list[np.ndarray], page: Raster, order: int) -> int:
    """The total length of the outlines that are shaped like lines. An `order` of -1 swaps axes."""
    sizes = (cv2.boundingRect(each)[2:][::order] for each in outlines)
    return sum(length for length, height in sizes if is_line(length, height, page))


def is_line(length: int, height: int, page: Raster) -> bool:
    """Whether a mark is shaped like a line of text."""
    tallest = page.pixels(th.MAX_LINE_HEIGHT) + th.MAX_LINE_SLOPE * length
    return page.pixels(th.MIN_LINE_HEIGHT) <= height <= min(length / 2, tallest)


def _outlines(ink: np.ndarray, points: int = cv2.CHAIN_APPROX_SIMPLE) -> list[np.ndarray]:
    """The outer contours, also of ink that lies inside a frame."""
    contours, family = cv2.findContours(ink, cv2.RETR_CCOMP, points)
    return [each for index, each in enumerate(contours) if family[0, index, 3] < 0]


def without_dirt(ink: np.ndarray, page: Raster) -> np.ndarray:
    """Erase holes, and specks that have little ink near them, unlike the pieces of a letter."""
    if not cv2.countNonZero(ink):
        return ink
    pieces, near = _outlines(ink), page.pixels(th.SPECK_REACH)
    left, top, width, height = np.reshape([*map(cv2.boundingRect, pieces)], (-1, 4)).T.astype(int)
    sums, size = cv2.integral(ink), np.maximum(width, height)

    def amount(grown: int) -> np.ndarray:
        x0, x1 = (side.clip(0, ink.shape[1]) for side in (left - grown, left + width + grown))
        y0, y1 = (side.clip(0, ink.shape[0]) for side in (top - grown, top + height + grown))
        return sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]

    is_dirt = size <= page.pixels(th.MAX_SPECK)
    is_dirt &= amount(near) < th.MIN_SPECK_COMPANY * amount(0) + 1
    is_round = np.minimum(width, height) >= page.pixels(th.MIN_HOLE)
    for index in np.flatnonzero(is_round & (size <= page.pixels(th.MAX_HOLE))):
        is_dirt[index] = _is_hole(pieces[index].reshape(-1, 2), page)
    dirt = [pieces[index] for index in np.flatnonzero(is_dirt)]
    return cv2.drawContours(ink.copy(), dirt, -1, [0], cv2.FILLED)


def _is_dirt(mark: InkMark, page: Raster) -> bool:
    """Whether it is a few specks or blots, a staple's trace, or pieces of a punch hole's rim."""
    if max(mark.shape.shape) > page.pixels(th.MAX_STAPLE):
        return False
    shape = np.pad(mark.shape.view(np.uint8), 1)
    pieces, corner = _outlines(shape, cv2.CHAIN_APPROX_NONE), [part.start for part in mark.window]
    depths = cv2.distanceTransform(shape, cv2.DIST_L2, 3)
    if len(pieces) <= th.MAX_BLOTS and all(_is_blot(each, depths, page) for each in pieces):
        return True
    points = np.concatenate(pieces).reshape(-1, 2) + corner[::-1]
    is_staple = len(pieces) == 1 and max(mark.shape.shape) >= page.pixels(th.MIN_STAPLE)
    if is_staple and _from_edges(points, page).max() < th.CORNER:
        return True
    return max(mark.shape.shape) <= page.pixels(th.MAX_HOLE) and _is_hole(points, page)


def _is_blot(outline: np.ndarray, depths: np.ndarray, page: Raster) -> bool:
    """Whether a piece is too small for a letter, or small and thicker than a letter's strokes."""
    left, top, width, height = cv2.boundingRect(outline)
    thickness = 2 * depths[top : top + height, left : left + width].max() - 1
    is_solid = thickness >= th.MIN_BLOT_THICKNESS * max(width, height)
    return max(width, height) <= page.pixels(th.MAX_BLOT if is_solid else th.MAX_SPECK)


def _from_edges(points: np.ndarray, page: Raster) -> np.ndarray:
    """The millimetres from the points' centre to the nearer side, and to the top or bottom."""
    centre = points.mean(axis=0)
    return np.minimum(centre, page.grey.shape[::-1] - centre) / page.per_mm


def _is_hole(points: np.ndarray, page: Raster) -> bool:
    """Whether an outline fits a punch's circle. On a white lid only an arc of shadow shows."""
    if len(points) < th.MIN_HOLE_POINTS or _from_edges(points, page).min() > th.MARGIN:
        return False
    points = (points - points.mean(axis=0)) / page.per_mm
    terms = np.column_stack([2 * points, np.ones(len(points))])
    centre = np.linalg.lstsq(terms, np.square(points).sum(axis=1))[0][:2]
    radii = np.linalg.norm(points - centre, axis=1)
    radius = np.median(radii)
    is_round = np.quantile(np.abs(radii - radius), th.HOLE_QUANTILE) <= th.MAX_HOLE_ERROR * radius
    is_long = np.ptp(points, axis=0).max() >= th.MIN_HOLE
    return bool(is_round and is_long and th.MIN_HOLE <= 2 * radius <= th.MAX_HOLE)
