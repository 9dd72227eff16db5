"""Find the lines that cross out words, and erase them so that the words can be read."""

import cv2
import numpy as np

from ocr.page import Box, Word
from ocr.scan import thresholds as th
from ocr.scan.components import ink
from ocr.scan.pixels import morph


def erase_strikes(image: np.ndarray, small: np.ndarray, factor: int, letter: float) -> list[Box]:
    """Erase each strike-through from `image`, and give its box in the pixels of `small`."""
    reach = round(th.MIN_STRIKE * letter / 2)
    middles = morph(ink(small), cv2.MORPH_ERODE, 2 * reach, 1)
    strikes = []
    for contour in cv2.findContours(middles, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        x, width = max(0, x - reach), width + 2 * reach
        if height <= th.MAX_STRIKE_WIDTH * letter + th.MAX_RULE_SLOPE * width:
            rows = slice(max(0, y - 2) * factor, (y + height + 2) * factor)
            if _erase_if_crossed(image[rows, x * factor : (x + width) * factor], letter * factor):
                strikes.append(Box(x, y, x + width, y + height))
    return strikes


def _erase_if_crossed(patch: np.ndarray, letter: float) -> bool:
    """Erase a thin, even, unbroken stroke if the stems of letters run through it all along."""
    dark = (patch < th.INK).view(np.uint8)
    if not (dark[0].any() and dark[-1].any()):
        return False
    stroke = morph(dark, cv2.MORPH_OPEN, th.MIN_STRIKE * letter, 1) > 0
    if stroke.any(axis=0).mean() < th.INKED_RULE:
        return False
    columns, last = np.arange(patch.shape[1]), len(patch) - 1
    tops, bottoms = stroke.argmax(axis=0), last - stroke[::-1].argmax(axis=0)
    above = patch[(tops - 2).clip(0), columns] < th.LINE_INK
    below = patch[(bottoms + 2).clip(0, last), columns] < th.LINE_INK
    stems = min(np.count_nonzero(side[1:] & ~side[:-1]) for side in (above, below, above & below))
    is_bare = ~above & ~below
    if stems < max(th.MIN_RUN, th.MIN_STEMS * len(columns) / letter) or is_bare.mean() < 0.2:
        return False
    # Blurred letters join into a stroke too, but it is paler where they meet.
    darkest = np.where(stroke, patch, 255).min(axis=0)[is_bare]
    low, high = np.percentile(darkest, [10, 90])
    if high - low > th.MAX_STRIKE_SPREAD or low > th.LINE_INK:
        return False
    band = morph(stroke.view(np.uint8), cv2.MORPH_DILATE, 1, 3) > 0
    patch[band & is_bare] = 255
    return True


def mark_struck(words: list[Word], strikes: list[Box]) -> None:
    """Mark the words that one of these lines runs through, for most of their width."""
    for strike in strikes:
        for word in words:
            place = (strike.centre[1] - word.box.top) / word.box.height
            is_through = th.STRIKE_BAND[0] < place < th.STRIKE_BAND[1]
            if is_through and strike.x_overlap(word.box) > 0.6 * word.box.width:
                word.struck = True
