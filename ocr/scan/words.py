"""Make the page model's words from final hypotheses, and join the parts of split ones."""

import re
import statistics
import unicodedata

import cv2
import numpy as np

from ocr.direction import in_logical_order
from ocr.page import Box, Word
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.hypotheses import Words, line_metrics
from ocr.scan.regions import LineImage

UNITS = re.compile(r"-?\d+,")  # an amount as far as its decimal comma


def words_of(found: Words, line: LineImage) -> tuple[list[Word], list[float]]:
    """The words in logical order, boxed in the scan's pixels, and each one's stroke width."""
    baseline, size = line_metrics(line, found)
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


def without_repeats(runs: list[list[Word]]) -> list[list[Word]]:
    """Where two lines overlap and both read the same print, keep the longer word or line."""
    words = [word for run in runs for word in run]
    line = np.repeat(np.arange(len(runs)), [len(run) for run in runs])
    boxes = np.array([word.box for word in words]).reshape(-1, 4)
    cores = bx.grown(boxes, -0.3 * bx.widths(boxes), -0.3 * bx.heights(boxes))
    inset = np.array([(0.2, 0) if word.turn % 180 else (0, 0.2) for word in words]).reshape(-1, 2)
    inner = bx.grown(boxes, -inset[:, 0] * bx.widths(boxes), -inset[:, 1] * bx.heights(boxes))
    # A line that starts within a word reads its end again, and may misplace that.
    is_long = np.array([len(word.text) >= th.MIN_RUN for word in words], bool)
    cores[is_long] = bx.grown(cores, 0.2 * bx.widths(boxes), 0)[is_long]
    i, j = bx.meeting(cores, inner)

    def rank(index: int) -> tuple[int, int, int]:
        return len(words[index].text), len(runs[line[index]]), index

    repeats = {
        id(words[a])
        for a, b in zip(i[line[i] != line[j]], j[line[i] != line[j]], strict=True)
        if rank(a) < rank(b) and words[a].text.casefold() in words[b].text.casefold()
    }
    kept = ([word for word in run if id(word) not in repeats] for run in runs)
    return [run for run in kept if run]


def join_cents(runs: list[list[Word]]) -> list[list[Word]]:
    """Join an amount that was found as two lines, since a till leaves a gap after its comma."""
    joined = []
    for whole, *rest in runs:
        others = runs if not rest and UNITS.fullmatch(whole.text) else []
        if not (cents := next((run[0] for run in others if _has_cents(whole, run[0])), None)):
            joined.append([whole, *rest])
            continue
        cents.text, cents.box = whole.text + cents.text, Box.around([whole.box, cents.box])
        cents.confidence = min(whole.confidence, cents.confidence)
    return joined


def _has_cents(whole: Word, word: Word) -> bool:
    half = whole.box.height / 2
    is_next = abs(word.box.left - whole.box.right) < half < whole.box.y_overlap(word.box)
    return is_next and len(word.text) == 2 and word.text.isdecimal()


def join_drop_caps(runs: list[list[Word]]) -> list[list[Word]]:
    """Join each drop cap to the first word of the top line beside it."""
    joined = []
    for initial, *rest in runs:
        is_initial = not rest and len(initial.text) == 1 and initial.text.isupper()
        beside = [run[0] for run in runs if is_initial and _is_dropped_beside(initial, run[0])]
        # A raised initial has only one line beside it, but that follows at once.
        lower = (word.box for word in beside if word.box.bottom > initial.box.bottom - word.size)
        gap = min((-initial.box.x_overlap(box) / box.height for box in lower), default=1)
        is_raised = 0 <= gap < th.MAX_INITIAL_GAP
        if len(beside) < 2 and not is_raised:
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
    return initial.box.height > th.MIN_DROP_CAP * height and is_close and overlaps


def _stroke_widths(line: LineImage, words: Words) -> list[float]:
    """Each word's stroke width, estimated as twice the area of its ink over its perimeter."""
    dark = cv2.bitwise_not(line.image[line.margin - 1 : 1 - line.margin or None])
    across = cv2.absdiff(dark[1:, 1:], dark[1:, :-1])
    down = cv2.absdiff(dark[1:, 1:], dark[:-1, 1:])
    area, outline = (cv2.integral(part)[-1] for part in (dark[1:, 1:], cv2.add(across, down)))
    ends = np.array([(word.left - 1, word.right) for word in words]).clip(0, len(area) - 1)
    area, outline = (sums[ends[:, 1]] - sums[ends[:, 0]] for sums in (area, outline))
    return (2 * area / np.maximum(outline, 1)).tolist()
