"""From settled drafts to the page model's words: their place, size, weight and order."""

import re
import statistics
import unicodedata

import cv2
import numpy as np

from ocr.direction import in_logical_order
from ocr.page import Box, Word
from ocr.scan.drafts import Draft
from ocr.scan.mending import mended
from ocr.scan.readers.careful import is_east_asian
from ocr.scan.strips import Cutting

# Shares of the type size, about the same in all common faces.
CAPITAL, X_HEIGHT, ASCENT, DESCENT = 0.70, 0.49, 0.76, 0.22
SHORT_LETTERS = re.compile(r"[acegmnopqrsuvwxyz\W]+")
BOLD = 1.27  # times the page's usual stroke width


def words_of(drafts: list[Draft], cutting: Cutting) -> tuple[list[Word], list[float]]:
    """The words in logical order, boxed in the sheet's pixels, and each one's stroke width."""
    baseline, size = _metrics(cutting, "".join(draft.text for draft in drafts))
    drafts = mended(drafts, cutting, baseline)
    top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
    widths = _stroke_widths(cutting, drafts)
    words, strokes = [], []
    for index, text in in_logical_order([draft.text for draft in drafts]):
        draft = drafts[index]
        box = cutting.on_sheet(Box(draft.left, top, draft.right, bottom))
        word = Word(unicodedata.normalize("NFC", text), box, size, round(draft.confidence, 3))
        word.scanned, word.turn = True, cutting.strip.turn
        words.append(word)
        strokes.append(widths[index] / size**0.6)
    return words, strokes


def mark_bold(words: list[Word], strokes: list[float]) -> None:
    """Bold is whatever is clearly heavier than most of the page."""
    if words:
        usual = statistics.quantiles([*strokes, strokes[0]], n=5)[1]
        for word, stroke in zip(words, strokes, strict=True):
            word.bold = stroke > BOLD * usual


def join_initials(runs: list[list[Word]]) -> list[list[Word]]:
    """A large initial, dropped beside several lines, is the first letter of the top one."""
    joined = []
    for initial, *rest in runs:
        is_initial = not rest and len(initial.text) == 1 and initial.text.isupper()
        beside = [run[0] for run in runs if is_initial and _is_dropped_beside(initial, run[0])]
        if len(beside) < 2:
            joined.append([initial, *rest])
            continue
        first = min(beside, key=lambda word: word.box.top)
        box = first.box._replace(left=initial.box.left, right=initial.box.right)
        if initial.text in "AI" and -box.x_overlap(first.box) > 0.5 * first.box.height:
            joined.append([Word(initial.text, box, first.size, initial.confidence, scanned=True)])
        else:
            first.text, first.box = initial.text + first.text, Box.around([box, first.box])
    return joined


def _is_dropped_beside(initial: Word, word: Word) -> bool:
    gap, height = word.box.left - initial.box.right, word.box.height
    is_level = initial.box.y_overlap(word.box) > 0.6 * height
    return initial.box.height > 2 * height and -0.3 * height < gap < 1.5 * height and is_level


def _metrics(cutting: Cutting, text: str) -> tuple[int, float]:
    """The baseline's row and the type size, from how the ink is spread over the rows."""
    rows = cv2.reduce(cutting.ink.view(np.uint8), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0]
    dense = np.flatnonzero(rows >= 0.4 * np.sort(rows)[len(rows) * 4 // 5])
    top = int(np.argmax(rows > 0.01 * rows.max()))
    baseline = int(dense[-1]) + 1
    if is_east_asian(max(text)) or not any(character.isalnum() for character in text):
        return cutting.margin + round(ASCENT * cutting.height), cutting.height
    share = X_HEIGHT if SHORT_LETTERS.fullmatch(text) else CAPITAL
    return cutting.margin + baseline, max(baseline - top, 0.4 * cutting.height) / share


def _stroke_widths(cutting: Cutting, drafts: list[Draft]) -> list[float]:
    """For each word, twice its ink's area over its outline."""
    dark = cv2.bitwise_not(cutting.image[cutting.margin - 1 : 1 - cutting.margin or None])
    across, down = (
        cv2.absdiff(dark[1:, 1:], dark[1:, :-1]),
        cv2.absdiff(dark[1:, 1:], dark[:-1, 1:]),
    )
    area, outline = (cv2.integral(part)[-1] for part in (dark[1:, 1:], cv2.add(across, down)))
    ends = np.array([(draft.left - 1, draft.right) for draft in drafts]).clip(0, len(area) - 1)
    area, outline = (sums[ends[:, 1]] - sums[ends[:, 0]] for sums in (area, outline))
    return (2 * area / np.maximum(outline, 1)).tolist()
