"""Normalise a page to dark ink on white paper, whatever its lighting and colours were."""

from typing import NamedTuple

import cv2
import numpy as np

from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.components import Components, neighbours
from ocr.scan.pixels import morph, quantile, shrunk


class Normalised(NamedTuple):
    image: np.ndarray
    background: np.ndarray  # a thumbnail of the original brightness of the paper
    black: float  # the share of that brightness that was turned into black
    original: np.ndarray


def normalise(grey: np.ndarray, surface: np.ndarray | None = None) -> Normalised:
    """Normalise a page. `surface` masks the part of its thumbnail that is to be left blank."""
    original, factor = grey, 1 << max(0, round(np.log2(max(grey.shape) / th.THUMBNAIL_SIDE)))
    thumbnail = shrunk(grey, factor)
    if _is_negative(thumbnail):
        inverse = _inverse(thumbnail)
        grey, thumbnail = cv2.LUT(grey, inverse), cv2.LUT(thumbnail, inverse)
    elif panels := _dark_panels(thumbnail):
        grey = grey.copy()
        for panel in panels:
            _invert_panel(grey, factor, panel)
        thumbnail = shrunk(grey, factor)

    # Morphological closing removes every stroke, even a heading's, and leaves the background.
    span = max(th.MIN_CLOSING, max(thumbnail.shape) / th.CLOSING_PARTS)
    background = morph(cv2.blur(thumbnail, (3, 3)), cv2.MORPH_CLOSE, span, span)
    background = morph(background, cv2.MORPH_ERODE, 5, 5)  # or a shadow's edge would become a line
    # Solid black, such as a scanner's lid, stays black, since dividing would amplify its noise.
    paper = quantile(background, th.PAPER_QUANTILE)
    light = np.maximum(background, max(1, paper // 4))
    even = cv2.divide(thumbnail, light, scale=255)
    even = even if surface is None else even[~surface]
    black = _ink_level(even)
    if quantile(light, 0.005) >= th.EVEN_LIGHT * paper:
        white = quantile(thumbnail, th.WHITE_QUANTILE)
    else:
        grey = cv2.divide(grey, cv2.resize(light, grey.shape[::-1]), scale=255)
        paper, white = 255, quantile(even, th.WHITE_QUANTILE)
    black = black * paper // 255
    if white < 255 or black > th.MAX_BLACK:
        ramp = np.interp(np.arange(256), [black, max(white, black + th.MIN_CONTRAST)], [0, 255])
        grey = cv2.LUT(grey, ramp.astype(np.uint8))
    if surface is not None:
        grey = grey | cv2.resize(surface.view(np.uint8) * 255, grey.shape[::-1])
    return Normalised(grey, background, black / max(1, paper), original)


def _ink_level(even: np.ndarray) -> int:
    """The grey level of the page's ink, so that faded print can be stretched to black."""
    paper = quantile(even, 0.5)
    grain = paper - quantile(even, th.NOISE_QUANTILE)
    printed = even[even < paper - max(th.MIN_CONTRAST, th.MIN_INK_TO_NOISE * grain)]
    return quantile(printed, th.INK_QUANTILE) if printed.size > 20 else 0


def _is_negative(thumbnail: np.ndarray) -> bool:
    """Whether the page as a whole is light print on a dark background."""
    if quantile(thumbnail, 0.4) > th.MAX_DARK_PAGE:
        return False
    lighter, darker = _detail(shrunk(thumbnail, 1 + thumbnail.size // 600_000))
    return lighter > 2 * darker


def _detail(image: np.ndarray, area: np.ndarray | bool = True, lightest: float = 255) -> list[int]:
    """Count the pixels that are much lighter, and much darker, than a ground up to `lightest`."""
    ground = cv2.medianBlur(image, 21)
    detail = (image.astype(np.int16) - ground)[area & (ground <= lightest)]
    return [int(np.count_nonzero(each > 2 * th.MIN_CONTRAST)) for each in (detail, -detail)]


def _inverse(thumbnail: np.ndarray) -> np.ndarray:
    """The table that inverts a dark page. On an even ground, print that is darker still stays."""
    levels, ground = np.arange(256), quantile(thumbnail, 0.5)
    is_ground = np.abs(thumbnail[::4, ::4].astype(int) - ground) < th.MIN_CONTRAST / 2
    if is_ground.mean() > th.VERY_FLAT_PANEL:
        levels = np.maximum(levels, ground + 3 * (ground - th.MIN_CONTRAST - levels)).clip(max=255)
    return (255 - levels).astype(np.uint8)


class Panel(NamedTuple):
    window: tuple[slice, slice]
    shape: np.ndarray
    tone: int  # its median grey level
    is_tight: bool  # letters touch its edge


def _dark_panels(thumbnail: np.ndarray) -> list[Panel]:
    """Find the uniformly dark bands and boxes that have light text in them."""
    paper = quantile(thumbnail, th.PAPER_QUANTILE)
    dark = cv2.threshold(thumbnail, th.MAX_PANEL_TONE * paper, 255, cv2.THRESH_BINARY_INV)[1]
    if not morph(dark, cv2.MORPH_ERODE, 21, 3).any():
        return []
    contours, _ = cv2.findContours(dark, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    letters = [c for c in contours if cv2.contourArea(c, oriented=True) > 0 and _is_small(c)]
    filled = cv2.drawContours(dark.copy(), letters, -1, [255], cv2.FILLED)
    solids = Components.of(_without_notches(morph(filled, cv2.MORPH_OPEN, 15, 9), filled))
    panels = []
    for index in range(len(solids.boxes)):
        window, shape = solids.window(index), solids.shape(index)
        if (tone := _panel_tone(thumbnail[window], shape, paper)) is not None:
            is_tight = bool(np.count_nonzero(filled[window][shape] == 0) > th.MIN_NOTCH_AREA)
            panels.append(Panel(window, shape, tone, is_tight))
    return panels


def _panel_tone(patch: np.ndarray, shape: np.ndarray, paper: int) -> int | None:
    """The grey level of a shape, if it is evenly dark and has light words in it."""
    inside = patch[shape].astype(int)
    tone = int(np.median(inside))
    flat = np.mean(np.abs(inside - tone) < th.MIN_CONTRAST)
    lighter = np.mean(inside > (tone + paper) / 2)
    darker = np.mean(inside < tone - 2 * th.MIN_CONTRAST)
    is_plain = tone < th.MAX_PANEL_TONE * paper and flat > th.MIN_PANEL_FLATNESS
    if not (is_plain and lighter > max(th.MIN_PANEL_TEXT, darker)):
        return None
    area, threshold = shape, (tone + paper) / 2
    if flat > th.VERY_FLAT_PANEL:
        # The border is half paper, and in a mostly empty band it would outweigh the words.
        # Shrinking dims thin white strokes, so the threshold is lower than halfway.
        area, threshold = _without_border(shape).view(bool), tone + (paper - tone) / 3
    if not _holds_words(area & (patch > threshold)):
        return None
    # Paper in a shadow has bright patches too, but the print on it is dark.
    light_print, dark_print = _detail(patch, shape, th.MAX_PANEL_TONE * paper)
    return tone if dark_print <= 2 * light_print else None


def _without_notches(solid: np.ndarray, dark: np.ndarray) -> np.ndarray:
    """Fill the notches that letters cut into a band where they touch its edge.

    Each dark component is closed separately, so that the paper between two boxes stays paper.
    """
    patches = Components.of(dark)
    for label in np.unique(patches.labels[solid > 0]):
        window, shape = patches.window(label - 1), patches.shape(label - 1)
        padded = np.pad(solid[window] * shape, ((0, 0), (th.MAX_NOTCH_WIDTH, th.MAX_NOTCH_WIDTH)))
        closed = morph(padded, cv2.MORPH_CLOSE, th.MAX_NOTCH_WIDTH, 1)
        solid[window] |= closed[:, th.MAX_NOTCH_WIDTH : -th.MAX_NOTCH_WIDTH]
    return solid


def _holds_words(light: np.ndarray) -> bool:
    """Whether a dark area's holes are letters, not a photo's highlights or a letter's counters."""
    holes = Components.of(light.view(np.uint8))
    sizeable, total = bx.heights(holes.boxes) >= th.MIN_HOLE_HEIGHT, holes.areas.sum()
    # Joined-up letters make one long hole.
    is_joined = sizeable & (bx.widths(holes.boxes) > th.MIN_JOINED_WORD * bx.heights(holes.boxes))
    is_joined &= holes.areas < 0.5 * bx.areas(holes.boxes)
    count = sizeable.sum() + is_joined.sum()
    if count < th.MIN_HOLES or holes.areas[sizeable].sum() < th.MIN_LETTER_HOLES * total:
        return False
    in_words = np.union1d(neighbours(holes.boxes, reach=1), np.flatnonzero(is_joined))
    return bool(holes.areas[in_words].sum() > th.MIN_WORD_HOLES * total)


def _without_border(shape: np.ndarray) -> np.ndarray:
    return cv2.erode(shape.view(np.uint8), np.ones((3, 3)), borderValue=[0])


def _is_small(contour: np.ndarray) -> bool:
    """Whether a hole is a letter or a word, and not a table's cell."""
    _, _, width, height = cv2.boundingRect(contour)
    is_ragged = width * height < 150 or cv2.contourArea(contour) < th.MAX_HOLE_FILL * width * height
    return height < th.MAX_HOLE_HEIGHT and is_ragged


def _invert_panel(grey: np.ndarray, factor: int, panel: Panel) -> None:
    """Invert a panel in place. Its border stays dark, and is later found as a ruling line."""
    window, shape, tone, is_tight = panel
    rows, columns = (slice(part.start * factor, part.stop * factor) for part in window)
    area = grey[rows, columns]
    inner = _without_border(shape)
    inside = cv2.resize(inner, area.shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)
    paper = quantile(area, 0.999)
    ramp = np.interp(np.arange(256), [tone + 8, max(paper, tone + 9)], [paper, 0])
    area[inside] = ramp.astype(np.uint8)[area[inside]]
    if is_tight:
        # The ends of the border are too short for rules, and would be read as bars or brackets.
        between = cv2.erode(shape.view(np.uint8), np.ones((3, 1)), borderValue=[0])
        ends = cv2.resize(between - inner, area.shape[::-1], interpolation=cv2.INTER_NEAREST)
        area[ends.view(bool)] = paper
