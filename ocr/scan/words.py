"""Make the page model's words from final hypotheses, adding drop caps, bullets and dashes."""

import re
import statistics
import unicodedata

import cv2
import numpy as np

from ocr.direction import in_logical_order
from ocr.page import Box, Word
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.components import Components
from ocr.scan.corrections import corrected
from ocr.scan.hypotheses import Words
from ocr.scan.recognisers.ppocr import is_east_asian
from ocr.scan.regions import LineImage

SHORT_LETTERS = re.compile(r"[acegmnopqrsuvwxyz\W]+")


def words_of(found: Words, line: LineImage) -> tuple[list[Word], list[float]]:
    """The words in logical order, boxed in the scan's pixels, and each one's stroke width."""
    baseline, size = _metrics(line, "".join(each.text for each in found))
    found = corrected(found, line, baseline)
    top, bottom = baseline - th.ASCENT * size, baseline + th.DESCENT * size
    widths = _stroke_widths(line, found)
    words, strokes = [], []
    for index, text in in_logical_order([each.text for each in found]):
        box = line.on_scan(Box(found[index].left, top, found[index].right, bottom))
        text, confidence = unicodedata.normalize("NFC", text), round(found[index].confidence, 3)
        words.append(Word(text, box, size, confidence, scanned=True, turn=line.region.turn))
        strokes.append(widths[index] / size**th.STROKE_EXPONENT)
    return words, strokes


def mark_bold(words: list[Word], strokes: list[float]) -> None:
    """Mark as bold the words whose strokes are clearly heavier than most of the page's."""
    if words:
        usual = statistics.quantiles([*strokes, strokes[0]], n=5)[1]
        for word, stroke in zip(words, strokes, strict=True):
            word.bold = stroke > th.BOLD * usual


def join_drop_caps(runs: list[list[Word]]) -> list[list[Word]]:
    """Join each drop cap to the first word of the top line beside it."""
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
    overlaps = initial.box.y_overlap(word.box) > th.MIN_DROP_CAP_OVERLAP * height
    is_close = -0.3 * height < gap < th.MAX_DROP_CAP_GAP * height
    return initial.box.height > 2 * height and is_close and overlaps


def _metrics(line: LineImage, text: str) -> tuple[int, float]:
    """The baseline's row and the font size in pixels, from the horizontal projection of the ink."""
    rows = cv2.reduce(line.ink.view(np.uint8), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0]
    dense = np.flatnonzero(rows >= th.MIN_DENSE_ROW * np.sort(rows)[len(rows) * 4 // 5])
    top = int(np.argmax(rows > 0.01 * rows.max()))
    baseline = int(dense[-1]) + 1
    if is_east_asian(max(text)) or not any(character.isalnum() for character in text):
        return line.margin + round(th.ASCENT * line.height), line.height
    share = th.X_HEIGHT if SHORT_LETTERS.fullmatch(text) else th.CAP_HEIGHT
    return line.margin + baseline, max(baseline - top, th.MIN_ASCENT * line.height) / share


def _stroke_widths(line: LineImage, words: Words) -> list[float]:
    """Each word's stroke width, estimated as twice the area of its ink over its perimeter."""
    dark = cv2.bitwise_not(line.image[line.margin - 1 : 1 - line.margin or None])
    across = cv2.absdiff(dark[1:, 1:], dark[1:, :-1])
    down = cv2.absdiff(dark[1:, 1:], dark[:-1, 1:])
    area, outline = (cv2.integral(part)[-1] for part in (dark[1:, 1:], cv2.add(across, down)))
    ends = np.array([(word.left - 1, word.right) for word in words]).clip(0, len(area) - 1)
    area, outline = (sums[ends[:, 1]] - sums[ends[:, 0]] for sums in (area, outline))
    return (2 * area / np.maximum(outline, 1)).tolist()


def find_signs(components: Components, letter: float, words: list[Word]) -> list[Word]:
    """Find bullets and dashes, which recognisers miss: solid components outside every word."""
    width, height = bx.widths(components.boxes), bx.heights(components.boxes)
    is_dash = (width >= th.MIN_LONE_DASH * letter) & (width <= th.MAX_LONE_DASH * letter)
    is_dash &= width >= th.MIN_DASH_ASPECT * height
    is_bullet = (height >= max(3, th.MIN_BULLET * letter)) & (height <= th.MAX_BULLET * letter)
    is_bullet &= np.abs(width - height) <= 1 + 0.15 * height
    candidates = np.flatnonzero(is_dash | is_bullet)
    places = np.array([word.box for word in words]).reshape(-1, 4)
    in_words = bx.meeting(components.boxes[candidates], bx.grown(places, 1, 0))[0]
    candidates = np.delete(candidates, in_words)

    signs = []
    for index in (i for i in candidates.tolist() if components.shape(i).mean() > th.MIN_SIGN_FILL):
        box = Box(*components.boxes[index].tolist())
        offsets = np.abs(box.centre[1] - bx.middles(places))
        aligned = offsets < th.MAX_SIGN_OFFSET * bx.heights(places)
        row = [words[at] for at in np.flatnonzero(aligned).tolist()]
        if beside := (_dashed if is_dash[index] else _bulleted)(box, row):
            place = beside.box._replace(left=box.left, right=box.right)
            text = "-" if is_dash[index] else "•"
            signs.append(Word(text, place, beside.size, th.SIGN_CONFIDENCE, scanned=True))
    return signs


def _dashed(box: Box, row: list[Word]) -> Word | None:
    """The nearest word, if this is a minus sign or the dash of an empty cell in its row."""
    nearest = max(row, key=lambda word: box.x_overlap(word.box), default=None)
    height = nearest.box.height if nearest else 0
    return nearest if box.height < 0.25 * height and box.width > 0.2 * height else None


def _bulleted(box: Box, row: list[Word]) -> Word | None:
    """The word that follows this bullet, unless another word comes just before it."""
    near = [word for word in row if -box.x_overlap(word.box) < th.MAX_BULLET_GAP * word.box.height]
    if any(w.box.left < box.left and -box.x_overlap(w.box) < w.box.height for w in near):
        return None
    after = (word for word in near if word.box.left > box.left)
    return min(after, key=lambda word: word.box.left, default=None)
