"""Tell a blank page from one with very little on it.

The share of dark pixels cannot, since a punch hole has more ink than a line of pale print. So every
mark must be explained, as dirt or as show-through. A mark that is in doubt keeps the page.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ocr.scan.pixels import morph, quantile
from ocr.separation import thresholds as th
from ocr.separation.ink import (
    InkMark,
    above,
    contrast_of,
    erase_edges,
    erase_folds,
    find_marks,
    is_line,
    without_dirt,
)
from ocr.separation.raster import Raster


class Faint(NamedTuple):
    """A pale mark, which may be on either side of the paper."""

    mark: InkMark
    contrast: float
    detail: float  # the part of that contrast that blurring would remove
    is_across: bool | None  # the direction of a line of text; None if it is not shaped like one

    @property
    def sharpness(self) -> float:
        return self.detail / self.contrast

    @property
    def look(self) -> tuple[float, float]:
        return self.contrast, self.sharpness


def is_blank(page: Raster) -> bool:
    if min(page.grey.shape) <= 2 * page.pixels(th.MARGIN):
        return int(np.ptp(page.grey)) < 255 * th.MIN_CONTRAST  # too small to be a sheet of paper
    contrast = contrast_of(page)
    if not erase_edges(page, contrast.grey):
        return False
    dark = above(contrast.grey, 255 * th.MAX_SHOW_THROUGH)
    width = page.pixels(th.MAX_STROKE)
    strokes = Raster(morph(contrast.grey, cv2.MORPH_TOPHAT, width, width), page.per_mm)
    pale = above(strokes.grey, _noise_level(strokes.grey)) | dark
    erase_folds(pale, contrast)
    if find_marks(without_dirt(dark & pale, page), page, th.MIN_MARK)[0]:
        return False
    # Whatever is much darker still has proved to be dirt, which has a pale fringe.
    dirt = above(contrast.grey, 255 * th.MIN_FRINGED_CONTRAST)
    pale = without_dirt(cv2.subtract(pale, morph(dirt, cv2.MORPH_DILATE, width, width)), page)
    if _has_broad_stroke(contrast, strokes):
        return False
    return _is_show_through(_faint_marks(pale, strokes), strokes, contrast)


def _noise_level(image: np.ndarray) -> float:
    paper = quantile(image, 0.5)
    noise = paper - quantile(image, th.NOISE_QUANTILE)
    return paper + max(255 * th.MIN_CONTRAST, th.MIN_INK_TO_NOISE * noise)


def _has_broad_stroke(contrast: Raster, strokes: Raster) -> bool:
    """Whether it has a pale line, such as a marker's, that is too wide to be among `strokes`."""
    broad = cv2.subtract(contrast.grey, strokes.grey)
    ink = above(broad, 255 * th.MIN_BROAD_CONTRAST)
    found, _ = find_marks(ink, contrast, th.MIN_BROAD_LENGTH)
    # The shadow of a fold or of the paper's edge reaches into a margin.
    end, size = contrast.pixels(th.FOLD_END), ink.shape
    inner = [
        mark
        for mark in found
        if all(
            end < p.start and p.stop < side - end for p, side in zip(mark.window, size, strict=True)
        )
    ]
    return not _are_in_shade([_measured(mark, contrast, True) for mark in inner], contrast)


def _faint_marks(pale: np.ndarray, strokes: Raster) -> list[Faint]:
    """The page's clear marks, the clearest first, and then the weaker ones that lie apart.

    They are found at several levels, so that a line does not merge with show-through around it.
    """

    def marks(ink: np.ndarray) -> list[Faint]:
        found, is_across = find_marks(ink, strokes, th.MIN_FAINT_MARK)
        return [_measured(mark, strokes, is_across) for mark in found if not _is_sparse(mark)]

    if not cv2.countNonZero(pale):
        return []
    tones = cv2.calcHist([strokes.grey], [0], pale, [256], [0, 256]).ravel()
    areas = np.cumsum(tones[::-1]) / strokes.per_mm**2
    peak, bulk = (np.count_nonzero(areas >= area) for area in (th.PEAK_AREA, th.BULK_AREA))
    clear = pale & above(strokes.grey, th.PEAK_SHARE * peak)
    rules = _rules(clear, strokes.pixels(th.MIN_RULE))
    strong = marks(clear ^ rules) + marks(rules)
    if th.PEAK_SHARE * peak < th.ABOVE_BULK * bulk < peak:
        strong += marks(pale & above(strokes.grey, th.ABOVE_BULK * bulk))
    # A line that is weaker than the show-through, or clear only in spots, is found here.
    taken, apart = rules.copy(), strokes.pixels(2 * th.WEAK_INK_GAP)
    for window, shape in (each.mark for each in strong):
        taken[window] |= shape
    weak = marks(cv2.subtract(pale, morph(taken, cv2.MORPH_DILATE, apart, apart)))
    strong.sort(key=lambda each: each.detail, reverse=True)
    weak.sort(key=lambda each: np.count_nonzero(each.mark.shape), reverse=True)
    return strong + weak


def _is_sparse(mark: InkMark) -> bool:
    """Whether it is a row of specks, with ink along little of its length."""
    shorter_axis = int(np.argmin(mark.shape.shape))
    return bool(mark.shape.any(axis=shorter_axis).mean() < th.MIN_INKED_LENGTH)


def _rules(ink: np.ndarray, length: int) -> np.ndarray:
    """The ruling lines, which would join the text of a table. They may slope a little."""
    across = morph(morph(ink, cv2.MORPH_DILATE, 1, 3), cv2.MORPH_OPEN, length, 1)
    down = morph(morph(ink, cv2.MORPH_DILATE, 3, 1), cv2.MORPH_OPEN, 1, length)
    return ink & (across | down)


def _measured(mark: InkMark, strokes: Raster, is_across: bool) -> Faint:
    span = strokes.pixels(th.DETAIL_SPAN) | 1
    patch = strokes.grey[mark.window]
    # Marks keep clear of the page's edge, so there is room around each.
    blurred = cv2.blur(strokes.grey[mark.grown(span)], (span, span))[span:-span, span:-span]
    height, length = mark.shape.shape if is_across else mark.shape.shape[::-1]
    contrast, detail = (_peak(each[mark.shape]) for each in (patch, cv2.subtract(patch, blurred)))
    return Faint(mark, contrast, detail, is_across if is_line(length, height, strokes) else None)


def _peak(values: np.ndarray) -> float:
    index = int(th.PEAK_QUANTILE * (len(values) - 1))
    return max(int(np.partition(values, index)[index]), 1) / 255


def _is_show_through(marks: list[Faint], strokes: Raster, contrast: Raster) -> bool:
    """Whether all the marks are print on the other side, which is blurred or reads in a mirror."""
    unread = [each for each in marks if each.is_across is not None]
    for left in range(min(th.MAX_READINGS, len(unread)), 0, -1):
        if left == 1:  # the clearest lines may have been too short to read
            unread.sort(key=lambda each: max(each.mark.shape.shape), reverse=True)
        line = unread.pop(0)
        sample = _sample(line, strokes)
        forwards, mirrored, is_upright = _legibility(sample)
        if forwards >= max(th.MIN_LEGIBILITY, mirrored):
            return False
        if mirrored >= max(th.MIN_LEGIBILITY, forwards + th.MIN_MIRRORED_GAIN):
            if _has_front_line(unread, line, is_upright, strokes):
                return False
            marks = [each for each in marks if each.detail > th.SAME_DETAIL * line.detail]
            break
    # Barely visible marks that could not be read count only if they are few and long.
    traces = [each for each in marks if each.contrast <= th.MAX_TRACE]
    marks = [each for each in marks if each.contrast > th.MAX_TRACE]
    if len(traces) < th.MIN_TRACES:
        shortest = strokes.pixels(th.MIN_TRACE_LENGTH)
        marks += [each for each in traces if max(each.mark.shape.shape) >= shortest]
    sharp = [each for each in marks if each.sharpness >= th.MIN_SHARPNESS]
    return _are_in_shade(sharp, contrast)


def _has_front_line(lines: list[Faint], mirrored: Faint, is_upright: bool, strokes: Raster) -> bool:
    """Whether a line among the show-through reads forwards. Only those that look odd are read."""
    known = [mirrored]

    def oddness(line: Faint) -> float:
        looks = np.array([each.look for each in known]) / line.look
        return float(np.abs(np.log(looks)).max(axis=1).min())

    for _ in range(min(th.MAX_FURTHER_READINGS, len(lines))):
        if oddness(line := max(lines, key=oddness)) < th.MIN_ODDNESS:
            break
        known.append(line)
        sample = _sample(line, strokes)
        if _confidence(sample[:, ::-1] if is_upright else sample[::-1]) < th.CONVINCING:
            forwards, backwards, _ = _legibility(sample)
            if forwards >= max(th.MIN_LEGIBILITY, backwards + th.MIN_MIRRORED_GAIN):
                return True
    return False


def _are_in_shade(marks: list[Faint], contrast: Raster) -> bool:
    """Whether they are parts of pale areas, such as stains or the back of a barcode or a logo."""
    if not marks:
        return True
    span, paper = contrast.pixels(th.SHADE_SPAN), quantile(contrast.grey, 0.5)
    shade = morph(cv2.blur(contrast.grey, (span, span)), cv2.MORPH_DILATE, span, span)
    return all(
        np.median(shade[window][shape]) - paper >= 255 * th.MIN_SHADE * tone
        for (window, shape), tone, *_ in marks
    )


def _legibility(sample: np.ndarray) -> tuple[float, float, bool]:
    """How well it reads as it is and in a mirror, and whether the latter is without a half turn."""
    mirrored, forwards = _confidence(sample[:, ::-1]), _confidence(sample)
    if max(mirrored, forwards) >= th.CONVINCING:
        return forwards, mirrored, True
    flipped = _confidence(sample[::-1])
    return (
        max(forwards, _confidence(sample[::-1, ::-1])),
        max(mirrored, flipped),
        mirrored > flipped,
    )


def _confidence(sample: np.ndarray) -> float:
    from ocr.scan.recognisers.ppocr import load_ppocr

    glyphs = load_ppocr().read(np.ascontiguousarray(sample)).glyphs
    sure = [each.probability**th.DOUBT_POWER for each in glyphs if each.text.isalnum()]
    return sum(sure) / max(len(sure), th.MIN_SAMPLE_LETTERS)


def _sample(line: Faint, strokes: Raster) -> np.ndarray:
    """The darkest stretch of a line, lying level and stretched to black on white."""
    image, (window, shape) = strokes.grey, line.mark
    if not line.is_across:
        image, window, shape = image.T, window[::-1], shape.T
    length = min(strokes.pixels(th.SAMPLE_LENGTH), shape.shape[1])
    amounts = np.square(image[window] * shape, dtype=float).sum(axis=0)
    start = int(np.convolve(amounts, np.ones(length), "valid").argmax())
    rows = window[0].start + np.flatnonzero(shape[:, start : start + length].any(axis=1))
    pad, left = round(th.SAMPLE_PADDING * (rows[-1] + 1 - rows[0])), window[1].start + start
    sample = image[
        max(0, rows[0] - pad) : rows[-1] + 1 + pad, max(0, left - pad) : left + length + pad
    ]
    # Transposing has mirrored a line that ran down the page.
    sample = sample if line.is_across else sample[::-1]
    return 255 - cv2.convertScaleAbs(sample, alpha=1 / line.contrast)
