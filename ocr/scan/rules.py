"""Find ruling lines, both for the table finder and to erase them before recognition."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.components import Components, ink
from ocr.scan.pixels import morph


class Rules(NamedTuple):
    horizontal: np.ndarray
    vertical: np.ndarray
    streaks: np.ndarray  # vertical lines that are to be erased too, but divide nothing
    horizontal_mask: np.ndarray  # their pixels, except where a letter touches or crosses
    vertical_mask: np.ndarray
    dividers: np.ndarray  # the vertical rules in short pieces, which follow a slanted one closely
    strokes: np.ndarray  # the pixels of every thin, straight stroke, however short


class Strokes(NamedTuple):
    boxes: np.ndarray
    pixels: np.ndarray
    inked: np.ndarray  # the share of each one's length
    whole: np.ndarray  # flags the strokes that are unbroken and mostly clear of other ink


def find_rules(image: np.ndarray, letter: float) -> Rules:
    across, down = _strokes(image, letter, vertical=False), _strokes(image, letter, vertical=True)
    is_horizontal = bx.widths(across.boxes) >= th.LONG_RULE * letter
    needed = np.where(down.whole, th.LONG_RULE, 2 * th.LONG_RULE) * letter
    is_vertical = bx.heights(down.boxes) >= needed
    crossing = bx.transposed(across.boxes[is_horizontal])
    # Letters may touch most of a cell's side, which is still taller than any of them.
    is_side = (down.inked > th.MIN_BOX_EDGE) & (bx.heights(down.boxes) >= th.MIN_CELL_SIDE * letter)
    is_vertical |= (down.whole | is_side) & _bridges(bx.transposed(down.boxes), crossing, letter)
    is_horizontal |= across.whole & _bridges(across.boxes, down.boxes[is_vertical], letter)
    is_horizontal |= _underlines(across.boxes, image, letter)
    for index in np.flatnonzero(
        is_horizontal & (across.boxes[:, bx.BOTTOM] < len(image) - 1)
    ).tolist():
        is_horizontal[index] = not _is_made_of_letters(across.boxes[index], image, letter)
    horizontal, vertical = across.boxes[is_horizontal], down.boxes[is_vertical]
    horizontal = _to_corners(horizontal, vertical, across.pixels, image, letter)
    turned = bx.transposed(vertical), bx.transposed(horizontal), down.pixels.T, image.T
    vertical = bx.transposed(_to_corners(*turned, letter))

    horizontal_mask, vertical_mask = _mask(across.pixels, horizontal), _mask(down.pixels, vertical)
    _spare_letters(horizontal_mask, image | vertical_mask, horizontal)
    is_streak = _are_streaks(vertical, horizontal, len(image), letter)
    _spare_letters(vertical_mask.T, (image | horizontal_mask).T, bx.transposed(vertical[is_streak]))
    vertical, streaks = vertical[~is_streak], vertical[is_streak]
    dividers = np.reshape(
        [p for box in vertical for p in _pieces(box, down.pixels, letter)], (-1, 4)
    )
    strokes = across.pixels | down.pixels
    return Rules(horizontal, vertical, streaks, horizontal_mask, vertical_mask, dividers, strokes)


def _to_corners(
    rules: np.ndarray, crossing: np.ndarray, pixels: np.ndarray, image: np.ndarray, letter: float
) -> np.ndarray:
    """Extend horizontal rules, and their `pixels`, through ink to a crossing rule close by.

    A rule is not thin where a character touches it, so it would leave a stub in the corner.
    """
    rules, reach = rules.copy(), th.MAX_RULE_STUB * letter
    for side, step in (bx.LEFT, -1), (bx.RIGHT, 1):
        tips = rules[:, [side, bx.TOP, side, bx.BOTTOM]]
        tips[:, side] += step * reach
        for index, other in zip(*bx.meeting(tips, bx.grown(crossing, 0, 2)), strict=True):
            _, top, _, bottom = rules[index].astype(int).tolist()
            end, corner = int(rules[index, side]) - (step > 0), int(crossing[other, ::2].mean())
            rows = top + np.flatnonzero(pixels[top:bottom, end])
            stub = slice(min(end, corner), max(end, corner) + 1)
            is_beyond = (corner - end) * step > 0
            if is_beyond and len(rows) and (image[rows, stub] < th.INK).any(axis=0).all():
                pixels[rows, stub] = 255
                rules[index, side] = corner + (step > 0)
    return rules


def _pieces(rule: np.ndarray, pixels: np.ndarray, letter: float) -> Iterator[Sequence[float]]:
    left, top, right, bottom = rule.astype(int).tolist()
    step = round(th.LONG_RULE * letter) if right - left > letter / 2 else bottom - top
    for start in range(top, bottom, step):
        x, y, width, height = cv2.boundingRect(
            pixels[start : min(start + step, bottom), left:right]
        )
        if width:
            yield left + x, start + y, left + x + width, start + y + height


def _is_made_of_letters(stroke: np.ndarray, image: np.ndarray, letter: float) -> bool:
    """Whether a short stroke is only the bars of characters, as in 7777777.

    Their stems hang from it at an even pitch, and end within a letter's height.
    """
    left, _, right, bottom = stroke.astype(int).tolist()
    if right - left > th.MAX_BARRED_WORD * letter:
        return False
    parts = Components.of(ink(image[bottom + 1 : bottom + round(2 * letter) + 2, left:right]))
    stems = parts.boxes[(parts.boxes[:, bx.TOP] == 0) & (bx.heights(parts.boxes) > letter / 2)]
    if len(stems) <= th.MIN_RUN or bx.heights(stems).max() > 2 * letter:
        return False
    pitches = np.diff(np.sort(stems[:, bx.LEFT]))
    is_even = np.ptp(pitches) <= 2 and np.ptp(bx.widths(stems)) <= 2
    return bool(is_even and len(stems) * pitches.mean() > th.MIN_CLEARANCE * (right - left))


def _are_streaks(
    vertical: np.ndarray, horizontal: np.ndarray, height: int, letter: float
) -> np.ndarray:
    """Flag the lines that dirt in a sheet feeder draws down the whole page, joining no rule."""
    ends = np.vstack(
        [horizontal[:, [side, bx.TOP, side, bx.BOTTOM]] for side in (bx.LEFT, bx.RIGHT)]
    )
    is_streak = bx.heights(vertical) > th.MIN_STREAK * height
    is_streak &= height > th.MIN_FED_PAGE * letter
    joined = bx.meeting(vertical, bx.grown(ends, th.JOINT_REACH * letter, 0))[0]
    return is_streak & (np.bincount(joined, minlength=len(vertical)) < 2)


def _strokes(image: np.ndarray, letter: float, vertical: bool) -> Strokes:
    """Find thin, straight strokes in one direction."""

    def apply(source: np.ndarray, operation: int, along: float, across: float) -> np.ndarray:
        return morph(source, operation, *((across, along) if vertical else (along, across)))

    thin = apply(image, cv2.MORPH_BLACKHAT, 1, max(5, 0.6 * letter))
    thin = cv2.threshold(thin, th.MIN_RULE_CONTRAST, 255, cv2.THRESH_BINARY)[1]
    seeds = apply(thin, cv2.MORPH_OPEN, max(9, th.MIN_RULE_SEED * letter), 1)
    # Crossings and touching letters interrupt a rule, so gaps are closed where the image is dark.
    dark = cv2.threshold(image, 255 - th.MIN_RULE_CONTRAST, 255, cv2.THRESH_BINARY_INV)[1]
    strokes = apply(seeds, cv2.MORPH_CLOSE, th.MAX_RULE_GAP * letter, 1)
    strokes &= apply(dark, cv2.MORPH_CLOSE, 3, 1)
    contours, _ = cv2.findContours(strokes, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    boxes, qualities = [], []
    for x, y, width, height in map(cv2.boundingRect, contours):
        length, breadth = (height, width) if vertical else (width, height)
        widest = th.MAX_RULE_WIDTH * letter + th.MAX_RULE_SLOPE * length
        if length >= th.SHORT_RULE * letter and breadth <= widest:
            window = slice(max(0, y - 2), y + height + 2), slice(max(0, x - 2), x + width + 2)
            patch, own = (a[window].T if vertical else a[window] for a in (image, strokes))
            unbroken, clear = _quality(patch[:, 2:-2], own[:, 2:-2])
            # The serifs along a word also form a thin stroke, but a broken one that touches stems.
            if clear > (th.MIN_INKED_CLEARANCE if unbroken > th.INKED_RULE else th.MIN_CLEARANCE):
                boxes.append((x, y, x + width, y + height))
                qualities.append((unbroken, clear))
    inked, cleared = np.reshape(qualities, (-1, 2)).T
    whole = (inked > th.UNBROKEN_RULE) & (cleared > th.MIN_CLEARANCE)
    return Strokes(np.array(boxes, float).reshape(-1, 4), strokes, inked, whole)


def _quality(patch: np.ndarray, stroke: np.ndarray) -> tuple[float, float]:
    """The shares of a horizontal stroke's length that are inked, and also clear on both sides."""
    darkest = (patch | ~stroke).min(axis=0)
    halfway = (float(np.median(darkest)) + 255) / 2
    beside = (morph(stroke, cv2.MORPH_DILATE, 1, 5) & ~morph(stroke, cv2.MORPH_DILATE, 1, 3)) > 0
    touched = (beside & (patch < min(halfway + 20, th.INK + 30))).any(axis=0)
    return float(np.mean(darkest < halfway)), float(np.mean(~touched & (darkest < halfway)))


def _mask(strokes: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    mask = np.zeros(strokes.shape, np.uint8)
    for left, top, right, bottom in bx.grown(boxes, 1, 1).clip(0).astype(int).tolist():
        window = slice(top, bottom), slice(left, right)
        mask[window] |= morph(strokes[window], cv2.MORPH_DILATE, 3, 3)
    return mask


def _bridges(strokes: np.ndarray, dividers: np.ndarray, letter: float) -> np.ndarray:
    """Flag the horizontal strokes that have a vertical rule at both ends."""
    reach = max(2, th.JOINT_REACH * letter)
    held = np.zeros((2, len(strokes)), bool)
    for end, side in enumerate([bx.LEFT, bx.RIGHT]):
        tips = strokes[:, [side, bx.TOP, side, bx.BOTTOM]]
        held[end, bx.meeting(bx.grown(tips, reach, reach), dividers)[0]] = True
    return held[0] & held[1]


def _underlines(strokes: np.ndarray, image: np.ndarray, letter: float) -> np.ndarray:
    """Flag the strokes under a short word. Left in place, one would swallow the word's comma."""
    flags = bx.widths(strokes) >= th.MIN_UNDERLINE * letter
    for index in np.flatnonzero(flags).tolist():
        left, top, right, _ = strokes[index].astype(int).tolist()
        rows = slice(max(0, top - round(th.UNDERLINE_REACH * letter)), max(0, top - 1))
        has_word = (image[rows, left:right] < th.INK).any(axis=0).mean() > th.MIN_CLEARANCE
        # Serifs that have run together make a stroke too, but the stems stand on it.
        touched = np.mean(image[max(0, top - 1), left:right] < th.LINE_INK)
        flags[index] = has_word and touched < th.MAX_UNDERLINE_TOUCHED
    return flags


def _spare_letters(mask: np.ndarray, image: np.ndarray, horizontal: np.ndarray) -> None:
    """Remove from the mask the parts of letters that touch or cross a horizontal stroke."""
    for left, top, right, bottom in horizontal.astype(int).tolist():
        window = slice(max(0, top - 4), bottom + 4), slice(left, right)
        rest = ((image[window] < th.INK) & (mask[window] == 0)).view(np.uint8)
        mask[window][morph(rest, cv2.MORPH_DILATE, 1, 5) > 0] = 0
