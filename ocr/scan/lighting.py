"""Make every part of a page dark ink on white paper, whatever its light and colours were."""

from typing import NamedTuple

import cv2
import numpy as np

from ocr.scan import boxes as bx
from ocr.scan.blobs import Blobs, neighbours
from ocr.scan.pixels import morph, shrunk

OVERVIEW = 1100  # pixels along a page at which panels and lighting are judged
FAINTEST_INK = 24  # grey levels under the paper; less is grain or the other side showing through
# In pixels of the overview.
WIDEST_NOTCH = 45  # a few letters of a heading
SMALLEST_NOTCH = 20  # the area of one small letter


def even_out(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The evenly lit page, and a small map of how light its ground was."""
    factor = 1 << max(0, round(np.log2(max(grey.shape) / OVERVIEW)))
    overview = shrunk(grey, factor)
    if _is_negative(overview):
        grey, overview = ~grey, ~overview
    elif panels := _dark_panels(overview):
        grey = grey.copy()
        for panel in panels:
            _turn_positive(grey, factor, panel)
        overview = shrunk(grey, factor)

    # Closing wipes out whatever is thinner than a heading's strokes, and leaves the paper.
    span = max(15, max(overview.shape) / 70)
    ground = morph(cv2.blur(overview, (3, 3)), cv2.MORPH_CLOSE, span, span)
    ground = morph(ground, cv2.MORPH_ERODE, 5, 5)  # or a shadow's edge would be left as a line
    # Solid black, such as a scanner's lid, stays black: dividing would only blow up its grain.
    paper = _quantile(ground, 0.9)
    light = np.maximum(ground, max(1, paper // 4))
    even = cv2.divide(overview, light, scale=255)
    black = _ink_level(even)
    if _quantile(light, 0.005) >= 0.95 * paper:
        white = _quantile(overview, 0.6)
    else:
        grey = cv2.divide(grey, cv2.resize(light, grey.shape[::-1]), scale=255)
        paper, white = 255, _quantile(even, 0.6)
    black = black * paper // 255
    if white < 255 or black > 20:
        ramp = np.interp(np.arange(256), [black, max(white, black + FAINTEST_INK)], [0, 255])
        grey = cv2.LUT(grey, ramp.astype(np.uint8))
    return grey, ground


def _quantile(image: np.ndarray, share: float) -> int:
    """The grey level that this share of the pixels does not exceed."""
    sample = image[:: 1 + image.size // 50_000]
    counts = np.cumsum(cv2.calcHist([sample], [0], None, [256], [0, 256]))
    return int(np.searchsorted(counts, share * counts[-1]))


def _ink_level(even: np.ndarray) -> int:
    """How dark the page's print is, so that faded print can be brought up to black."""
    paper = _quantile(even, 0.5)
    grain = paper - _quantile(even, 0.3)
    printed = even[even < paper - max(FAINTEST_INK, 12 * grain)]
    return _quantile(printed, 0.05) if printed.size > 20 else 0


def _is_negative(overview: np.ndarray) -> bool:
    """Whether the page as a whole is light print on a dark ground."""
    if _quantile(overview, 0.4) > 200:
        return False
    overview = shrunk(overview, 1 + overview.size // 600_000)
    detail = overview.astype(np.int16) - cv2.medianBlur(overview, 21)
    lighter, darker = (np.count_nonzero(d > 2 * FAINTEST_INK) for d in (detail, -detail))
    return bool(lighter > 2 * darker)


class Panel(NamedTuple):
    window: tuple[slice, slice]
    shape: np.ndarray
    tone: int
    is_tight: bool  # letters touch its edge


def _dark_panels(overview: np.ndarray) -> list[Panel]:
    """Flat bands and boxes with light print in them."""
    paper = _quantile(overview, 0.9)
    dark = cv2.threshold(overview, 0.75 * paper, 255, cv2.THRESH_BINARY_INV)[1]
    if not morph(dark, cv2.MORPH_ERODE, 21, 3).any():
        return []
    contours, _ = cv2.findContours(dark, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    letters = [c for c in contours if cv2.contourArea(c, oriented=True) > 0 and _is_small(c)]
    filled = cv2.drawContours(dark.copy(), letters, -1, [255], cv2.FILLED)
    solids = Blobs.of(_without_notches(morph(filled, cv2.MORPH_OPEN, 15, 9), filled))
    panels = []
    for index in range(len(solids.boxes)):
        window, shape = solids.window(index), solids.shape(index)
        inside = overview[window][shape].astype(int)
        tone = int(np.median(inside))
        flat = np.mean(np.abs(inside - tone) < FAINTEST_INK)
        lighter = np.mean(inside > (tone + paper) / 2)
        darker = np.mean(inside < tone - 2 * FAINTEST_INK)
        is_plain = tone < 0.75 * paper and flat > 0.55 and lighter > max(0.002, darker)
        if flat > 0.7:
            # The rim is half paper, and in a mostly empty band it would outweigh the words.
            # Thin white strokes are dimmed by shrinking, and would fall apart at half tone.
            light = _without_rim(shape).view(bool) & (overview[window] > tone + (paper - tone) / 3)
        else:
            light = shape & (overview[window] > (tone + paper) / 2)
        if is_plain and _holds_words(light):
            is_tight = bool(np.count_nonzero(filled[window][shape] == 0) > SMALLEST_NOTCH)
            panels.append(Panel(window, shape, tone, is_tight))
    return panels


def _without_notches(solid: np.ndarray, dark: np.ndarray) -> np.ndarray:
    """Fill the notches that letters cut into a band where they touch its edge.

    Each patch of dark is taken alone, so that the paper between two boxes stays paper.
    """
    patches = Blobs.of(dark)
    for label in np.unique(patches.labels[solid > 0]):
        window, shape = patches.window(label - 1), patches.shape(label - 1)
        padded = np.pad(solid[window] * shape, ((0, 0), (WIDEST_NOTCH, WIDEST_NOTCH)))
        closed = morph(padded, cv2.MORPH_CLOSE, WIDEST_NOTCH, 1)
        solid[window] |= closed[:, WIDEST_NOTCH:-WIDEST_NOTCH]
    return solid


def _holds_words(light: np.ndarray) -> bool:
    """Whether a dark patch's holes are letters, not a picture's highlights or a letter's bowls."""
    holes = Blobs.of(light.view(np.uint8))
    sizeable = bx.heights(holes.boxes) >= 4
    if sizeable.sum() < 3 or holes.areas[sizeable].sum() < 0.7 * holes.areas.sum():
        return False
    in_words = np.unique(neighbours(holes.boxes, reach=1))
    return bool(holes.areas[in_words].sum() > 0.6 * holes.areas.sum())


def _without_rim(shape: np.ndarray) -> np.ndarray:
    return cv2.erode(shape.view(np.uint8), np.ones((3, 3)), borderValue=[0])


def _is_small(contour: np.ndarray) -> bool:
    """Whether a hole is a letter or a word, and not a table's cell."""
    _, _, width, height = cv2.boundingRect(contour)
    return height < 60 and (width * height < 150 or cv2.contourArea(contour) < 0.8 * width * height)


def _turn_positive(grey: np.ndarray, factor: int, panel: Panel) -> None:
    """Swap a panel's ground and print in place. Its rim stays dark, and is later a ruling."""
    window, shape, tone, is_tight = panel
    rows, columns = (slice(part.start * factor, part.stop * factor) for part in window)
    area = grey[rows, columns]
    inner = _without_rim(shape)
    inside = cv2.resize(inner, area.shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)
    paper = _quantile(area, 0.999)
    ramp = np.interp(np.arange(256), [tone + 8, max(paper, tone + 9)], [paper, 0])
    area[inside] = ramp.astype(np.uint8)[area[inside]]
    if is_tight:
        # The ends of its rim are too short for rulings, and would be read as bars or brackets.
        between_rims = cv2.erode(shape.view(np.uint8), np.ones((3, 1)), borderValue=[0])
        ends = cv2.resize(between_rims - inner, area.shape[::-1], interpolation=cv2.INTER_NEAREST)
        area[ends.view(bool)] = paper
