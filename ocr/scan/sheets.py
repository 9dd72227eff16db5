"""Tell apart several pieces of paper in one picture, and join their readings into one page."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

import cv2
import numpy as np
from msgspec.structs import replace

from ocr.page import Box, Page, Point, Sheet
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.components import skew
from ocr.scan.prepared import Overview


def find_sheets(overview: Overview, background: np.ndarray) -> list[Box]:
    """Cut the picture between its sheets. The boxes are in its pixels, and cover all of it.

    Blank space alone proves nothing, since columns and tables have it too. Two sheets differ in the
    direction or the skew of their text, or the darker surface shows between them.
    """
    boxes = overview.components.boxes
    across, down = overview.components.runs.lengths, overview.vertical_runs.lengths
    is_letter = overview.components.runs.is_word | overview.vertical_runs.is_word
    is_letter &= np.maximum(bx.widths(boxes), bx.heights(boxes)) > th.SIZEABLE * overview.letter
    is_letter &= np.maximum(bx.widths(boxes), bx.heights(boxes)) < th.MAX_LETTER * overview.letter
    scale = background.shape[1] / overview.small.shape[1]

    def are_apart(first: np.ndarray, second: np.ndarray, gap: Box, is_beside: bool) -> bool:
        downwards = [np.mean(down[ids] > across[ids]) for ids in (first, second)]
        if np.ptp(downwards) > th.MIN_DIRECTION_CHANGE:
            return True
        gap, blocks = gap.scaled(scale), (boxes[first] * scale, boxes[second] * scale)
        if _shows_surface(background, gap, *blocks):
            return True
        is_sideways = bool(min(downwards) > 0.5)
        if is_beside == is_sideways:
            return False
        level = bx.transposed(boxes) if is_sideways else boxes
        return _are_unrelated(level[first], level[second], _shows_edge(background, gap, *blocks))

    def cut(area: Box, ids: np.ndarray) -> list[Box]:
        for axis, start, stop in _gaps(boxes[ids], overview.letter):
            is_first = boxes[ids, axis] < start
            if are_apart(ids[is_first], ids[~is_first], _slab(area, axis, start, stop), axis == 0):
                middle = int(start + stop) // 2
                before = cut(_slab(area, axis, area[axis], middle), ids[is_first])
                return before + cut(_slab(area, axis, middle, area[axis + 2]), ids[~is_first])
        return [area]

    whole = Box(0, 0, *overview.small.shape[::-1])
    return [area.scaled(overview.factor) for area in cut(whole, np.flatnonzero(is_letter))]


def _slab(area: Box, axis: int, start: float, stop: float) -> Box:
    return area._replace(top=start, bottom=stop) if axis else area._replace(left=start, right=stop)


def _gaps(letters: np.ndarray, letter: float) -> Iterator[tuple[int, float, float]]:
    """The axis and extent of each blank band that has a block of text on either side."""

    def is_block(part: np.ndarray) -> bool:
        extent = np.ptp(part[:, :2], axis=0).min() if len(part) >= th.MIN_SHEET_LETTERS else 0
        return bool(extent > th.MIN_SHEET_SIDE * letter)

    for axis in 1, 0:
        ordered = letters[np.argsort(letters[:, axis])]
        starts, stops = np.maximum.accumulate(ordered[:-1, axis + 2]), ordered[1:, axis]
        for at in np.flatnonzero(stops - starts > th.MIN_SHEET_GAP * letter).tolist():
            if is_block(ordered[: at + 1]) and is_block(ordered[at + 1 :]):
                yield axis, starts[at], stops[at]


def _shows_surface(background: np.ndarray, gap: Box, *blocks: np.ndarray) -> bool:
    """Whether a band darker than the paper of both blocks runs through the gap from end to end."""
    left, top, right, bottom = map(int, gap)
    band = background[top : bottom + 1, left : right + 1]
    darkest = band.min(axis=int(gap.height > gap.width))
    papers = [np.median(background[*block[:, [bx.TOP, bx.LEFT]].astype(int).T]) for block in blocks]
    return bool(np.percentile(darkest, 95) < th.MAX_SURFACE_TONE * min(papers))


def _shows_edge(background: np.ndarray, gap: Box, *blocks: np.ndarray) -> bool:
    """Whether the brightness changes across the gap, all the way along the blocks."""
    left, top, right, bottom = map(int, gap)
    band, axis = background[top : bottom + 1, left : right + 1], int(gap.height > gap.width)
    start = int(max(block[:, axis].min() for block in blocks) - gap[axis])
    stop = int(min(block[:, axis].max() for block in blocks) - gap[axis])
    steps = (np.ptp(band, axis=axis) / band.max(axis=axis).clip(1))[start:stop]
    return bool(len(steps) and np.median(steps) > th.MIN_EDGE_STEP)


def _are_unrelated(first: np.ndarray, second: np.ndarray, shows_edge: bool) -> bool:
    """Whether an edge or their skews part two blocks side by side, and no rows run across."""
    slopes = skew(first), skew(second)
    if not shows_edge and abs(slopes[0] - slopes[1]) < th.MIN_SHEET_SKEW:
        return False
    # The columns of a curled page slope differently too, but their rows meet in the gap.
    x = (first[:, bx.RIGHT].max() + second[:, bx.LEFT].min()) / 2
    bins = np.arange(max(first[:, bx.BOTTOM].max(), second[:, bx.BOTTOM].max()) + 1)
    size, rows = int(np.median(bx.heights(first))), []
    for letters, slope in zip((first, second), slopes, strict=True):
        y = letters[:, bx.BOTTOM] + (x - letters[:, bx.LEFT]) * np.tan(np.radians(slope))
        counts = cv2.blur(np.histogram(y, bins)[0].astype(float), (1, size // 2 | 1))
        counts = np.sqrt(counts.clip(0))
        rows.append((counts - cv2.blur(counts, (1, 2 * size + 1))).ravel())
    norm = np.linalg.norm(rows[0]) * np.linalg.norm(rows[1])
    return bool(rows[0] @ rows[1] < th.MAX_ROW_CORRELATION * norm)


def join_sheets(page: Page, parts: list[tuple[Box, Page]]) -> None:
    """Fill a page from those that were read in these boxes of it. The commonest turn is its own."""
    turns: Counter[int] = Counter()
    for _, part in parts:
        turns[part.turn] += len(part.words)
    size, page.turn = (page.width, page.height), turns.most_common(1)[0][0]
    if page.turn % 180:
        page.height, page.width = size
    placed = [(turned(area, page.turn, size), part) for area, part in parts]
    for area, part in sorted(placed, key=lambda pair: (pair[0].top, pair[0].left)):
        turn = (page.turn - part.turn) % 360

        def place(box: Box, area: Box = area, part: Page = part, turn: int = turn) -> Box:
            box = turned(box, turn, (part.width, part.height))
            return Box(*(round(float(side), 2) for side in np.add(box, area[:2] * 2)))

        for word in part.words:
            word.box, word.turn = place(word.box), (word.turn + turn) % 360
        for mark in part.marks:
            mark.box = place(mark.box)
        page.sheets.append(Sheet(area, part.skew))
        page.lines += part.lines
        page.marks += part.marks
        page.rules += map(place, part.rules)
        page.figures += map(place, part.figures)
        page.warnings += (replace(w, boxes=tuple(map(place, w.boxes))) for w in part.warnings)
    page.languages = list(dict.fromkeys(chain(*(part.languages for _, part in parts))))


def turned(box: Box, turn: int, size: Point) -> Box:
    """Where a box lies when its page, of this width and height, is turned clockwise."""
    width, height = size
    for _ in range(turn // 90):
        box = Box(height - box.bottom, box.left, height - box.top, box.right)
        width, height = height, width
    return box
