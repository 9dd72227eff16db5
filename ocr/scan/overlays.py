"""Separate stamps and watermarks from the print under them, by their colour or their grey tone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.components import Components, skew
from ocr.scan.pixels import is_bilevel, morph, quantile, shrunk
from ocr.scan.prepared import Overview


@dataclass
class Overlay:
    """Strokes of one tint that slant across a page, or are large and cross its print."""

    window: tuple[slice, slice]  # in the page's pixels
    mask: np.ndarray  # its strokes in that window, `factor` times as small
    factor: int
    colour: np.ndarray  # its level in each channel
    paper: np.ndarray
    angle: float  # degrees clockwise of its longer side
    is_certain: bool  # it is coloured and crosses print, so it is erased even if it is illegible

    @cached_property
    def _levelling(self) -> tuple[np.ndarray, list[int]]:
        """The affine map from the mask to a level picture of it, and that picture's size."""
        matrix = cv2.getRotationMatrix2D((0, 0), self.angle, 1)
        points = np.argwhere(self.mask)[:, ::-1] @ matrix[:, :2].T
        margin = 0.3 * np.ptp(points, axis=0).min()
        matrix[:, 2] += margin - points.min(axis=0)
        return matrix, (np.ptp(points, axis=0) + 2 * margin + 1).astype(int).tolist()

    def picture(self) -> np.ndarray:
        """The overlay alone, level, in black on white."""
        return cv2.warpAffine(~self.mask, *self._levelling, borderValue=[255])

    @property
    def box(self) -> Box:
        """The bounds of its strokes, in the page's pixels."""
        left, top, width, height = cv2.boundingRect(self.mask)
        x, y = self.window[1].start, self.window[0].start
        box = Box(left, top, left + width, top + height).scaled(self.factor)
        return Box(x + box.left, y + box.top, x + box.right, y + box.bottom)

    def on_page(self, box: Box) -> Box:
        """The bounds, in the page's pixels, of a box of the picture."""
        points = list(product(box[::2], box[1::2]))
        inverse = cv2.invertAffineTransform(self._levelling[0])
        corner = self.window[1].start, self.window[0].start
        mapped = cv2.transform(np.array([points], float), inverse)[0] * self.factor + corner
        return Box(*mapped.min(axis=0).tolist(), *mapped.max(axis=0).tolist())

    def erase(self, pixels: np.ndarray, grey: np.ndarray) -> None:
        """Restore the print in `grey` from the channel in which the overlay is palest."""
        channel = int(np.argmax(self.colour / self.paper))
        source = np.atleast_3d(pixels)[*self.window, channel]
        level, paper = self.colour[channel], self.paper.mean()
        ramp = np.interp(np.arange(256), np.multiply(th.UNDER_OVERLAY, level), [0, paper])
        grown = morph(self.mask, cv2.MORPH_DILATE, 5, 5)
        inside = cv2.resize(grown, source.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
        grey[self.window][inside] = ramp.astype(np.uint8)[source[inside]]


def find_overlays(pixels: np.ndarray, overview: Overview) -> Iterator[Overlay]:
    if is_bilevel(pixels) or len(overview.letters) < th.MIN_SKEW_LETTERS:
        return
    factor, letter = overview.factor, overview.letter
    small = shrunk(pixels, factor)
    tones = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY) if small.ndim == 3 else small
    white = quantile(tones, th.PAPER_QUANTILE)
    for tinted, is_coloured in _tints(small, tones, white, overview):
        reach = th.OVERLAY_GAP * letter * (1 if is_coloured else 2)
        groups = Components.of(morph(tinted, cv2.MORPH_DILATE, reach, reach))
        sides = np.maximum(bx.widths(groups.boxes), bx.heights(groups.boxes))
        # What reaches two edges of the picture is a surface, a shadow or a border.
        edges = (groups.boxes == [0, 0, *tones.shape[::-1]]).sum(axis=1)
        is_candidate = (sides > th.MIN_OVERLAY * letter + reach) & (edges < 2)
        for index in np.flatnonzero(is_candidate).tolist():
            window = groups.window(index)
            mask, area = tinted[window] * groups.shape(index), np.atleast_3d(small[window])
            colours, is_paper = area[mask > 0], tones[window] > th.OVERLAY_TONES[1] * white
            colour = np.median(colours, axis=0)
            # A dark ink, such as a heading's navy, cannot be told from the print in any channel.
            is_pale = colour.max() > th.OVERLAY_TONES[0] * white
            if not (is_pale and is_paper.any()) or not _is_lettering(mask, colours, colour):
                continue
            if is_coloured and _is_coloured_print(mask, window, overview):
                continue
            angle = _angle(mask)
            dark = (area.max(axis=2) < th.UNDER_OVERLAY[1] * colour.max()).view(np.uint8)
            # The darkest parts of a grey heading would pass for a few letters under it.
            needed = th.MIN_CROSSED if is_coloured else th.MIN_CROSSED_BY_GREY
            crosses = _letters_crossed(mask, dark, letter) >= needed
            if crosses or _is_slanted(mask, angle, overview):
                rows, columns = (slice(part.start * factor, part.stop * factor) for part in window)
                # The print that shows through its strokes leaves holes in them.
                mask |= morph(mask, cv2.MORPH_CLOSE, 5, 5) * morph(dark, cv2.MORPH_DILATE, 3, 3)
                paper = np.median(area[is_paper], axis=0).clip(1)
                is_certain = crosses and is_coloured
                yield Overlay((rows, columns), mask, factor, colour, paper, angle, is_certain)


def _tints(
    small: np.ndarray, tones: np.ndarray, white: int, overview: Overview
) -> Iterator[tuple[np.ndarray, bool]]:
    """Masks of the coloured pixels, and of the grey strokes that are thicker than any letter's."""
    letter = overview.letter
    thickness = max(3, th.MIN_GREY_STROKE * letter)
    behind = morph(tones, cv2.MORPH_CLOSE, thickness, thickness)  # the tone behind the print
    grey = cv2.inRange(behind, th.OVERLAY_TONES[0] * white, th.OVERLAY_TONES[1] * white)
    if small.ndim == 3:
        sample, channels = small[::8, ::8].reshape(-1, 3), cv2.split(small)
        paper = np.median(sample[tones[::8, ::8].ravel() >= white], axis=0).clip(1)
        red, green, blue = map(cv2.convertScaleAbs, channels, [None] * 3, white / paper)
        chroma = cv2.max(cv2.max(red, green), blue) - cv2.min(cv2.min(red, green), blue)
        # A stamp must stand out from the print, which may be coloured, as by a purple ribbon.
        boxes = overview.letters[:: 1 + len(overview.letters) // th.CHROMA_SAMPLE].astype(int)
        printed = np.median([chroma[top:bottom, a:c].max() for a, top, c, bottom in boxes.tolist()])
        least = max(th.MIN_CHROMA * white, th.MIN_CHROMA_RATIO * float(printed))
        coloured = cv2.threshold(chroma, least, 255, cv2.THRESH_BINARY)[1]
        if cv2.countNonZero(coloured) > th.MIN_OVERLAY * letter**2:
            yield coloured, True
            grey = grey & ~morph(coloured, cv2.MORPH_DILATE, 5, 5)
    if cv2.countNonZero(grey) > th.MIN_OVERLAY * letter**2:
        # Where letters are dense they leave a grey smear too, but no pixel of it has that tone.
        plain = morph(cv2.inRange(behind - tones, 0, th.MIN_CONTRAST) & grey, cv2.MORPH_ERODE, 5, 5)
        if cv2.countNonZero(plain) > th.MIN_OVERLAY * letter:
            yield grey & morph(plain, cv2.MORPH_DILATE, 3 * letter, 3 * letter), False


def _is_lettering(mask: np.ndarray, colours: np.ndarray, colour: np.ndarray) -> bool:
    """Whether a tint is strokes of one ink, unlike a filled panel, a shadow or a photograph."""
    hull = cv2.convexHull(cv2.findNonZero(mask))
    if len(colours) > th.MAX_OVERLAY_FILL * cv2.contourArea(hull):
        return False
    parts = Components.of(mask)
    is_panel = parts.areas > th.MAX_OVERLAY_FILL * bx.areas(parts.boxes)
    if parts.areas[is_panel].max(initial=0) > len(colours) / 2:
        return False  # the coloured fringes of the print around a panel enlarge its hull
    if parts.areas[parts.areas > th.MIN_BAND_FILL * bx.areas(parts.boxes)].sum() > len(colours) / 2:
        return False  # the striped rows of a table
    palest = colours[:, np.argmax(colour)]
    if np.mean(np.abs(palest - colour.max()) < th.MAX_TINT_SPREAD) < th.MIN_TINT_FLATNESS:
        return False
    thickest = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L1, 3).max()
    return bool(thickest < th.MAX_OVERLAY_STROKE * min(cv2.minAreaRect(hull)[1]))


def _is_coloured_print(mask: np.ndarray, window: tuple[slice, slice], overview: Overview) -> bool:
    """Whether the tint is mostly letters of the page's own size, in lines that run as its do."""
    corner = window[1].start, window[0].start
    boxes = (overview.letters - corner * 2).astype(int)
    is_inside = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= mask.shape[::-1]).all(axis=1)
    boxes = boxes[is_inside & (bx.heights(boxes) < th.MAX_SIZE_RATIO * overview.letter)]
    tinted = np.array([np.count_nonzero(mask[t:b, a:c]) for a, t, c, b in boxes.tolist()])
    dark = overview.small[window] < th.LINE_INK
    black = np.array(
        [np.count_nonzero(dark[t:b, a:c] > mask[t:b, a:c]) for a, t, c, b in boxes.tolist()]
    )
    is_own = (tinted > th.MIN_TINTED_LETTER * bx.areas(boxes)) & (black < tinted / 2)
    is_most = tinted[is_own].sum() > th.MIN_COLOURED_PRINT * np.count_nonzero(mask)
    if is_own.sum() < (2 * th.MIN_SKEW_LETTERS if is_most else th.MAX_STAMP_LETTERS):
        return False
    return abs(skew(boxes[is_own].astype(float)) - skew(overview.letters)) < th.MIN_SLANT / 2


def _angle(mask: np.ndarray) -> float:
    _, (width, height), angle = cv2.minAreaRect(cv2.findNonZero(mask))
    return float((angle + 90 * (height > width) + 90) % 180 - 90)


def _letters_crossed(mask: np.ndarray, dark: np.ndarray, letter: float) -> int:
    """The letters that these strokes touch, if they are taller or thicker than a pen's."""
    strokes = Components.of(morph(mask, cv2.MORPH_CLOSE, 5, 5))
    sides = np.minimum(bx.widths(strokes.boxes), bx.heights(strokes.boxes))
    tall = strokes.areas[sides > th.MIN_OVERLAY_LETTER * letter].sum() / strokes.areas.sum()
    width = max(3, th.MIN_STAMP_STROKE * letter)
    thick = cv2.countNonZero(morph(mask, cv2.MORPH_OPEN, width, width)) / cv2.countNonZero(mask)
    if tall < 0.3 and thick < 0.6:
        return 0
    under = Components.of(dark)
    touched = np.unique(under.labels[(morph(mask, cv2.MORPH_DILATE, 3, 3) > 0) & (dark > 0)]) - 1
    heights = bx.heights(under.boxes[touched]) / letter
    is_letter = (heights > th.SIZEABLE) & (heights < 2) & (under.runs.lengths[touched] > 1)
    # What a pen writes into a form has many strokes, few of which touch the labels.
    needed = th.MIN_CROSSING_SHARE * len(Components.of(mask).boxes)
    is_entry = thick < 0.6 and is_letter.sum() < needed
    return 0 if is_entry else int(is_letter.sum())


def _is_slanted(mask: np.ndarray, angle: float, overview: Overview) -> bool:
    _, sides, _ = cv2.minAreaRect(cv2.findNonZero(mask))
    if max(sides) < th.MIN_SLANTED_ASPECT * min(sides):
        return False

    def differs(other: float) -> bool:
        return abs((angle - other + 45) % 90 - 45) >= th.MIN_SLANT

    return differs(0) and differs(skew(overview.letters))
