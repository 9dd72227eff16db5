"""Read the characters that a form has in a box each, whether the boxes are joined or apart.

The other steps take such a box for a ticked checkbox, or its sides for letters, and they read
widely spaced characters poorly. Here the boxes' contents are set side by side and read as a word.
"""

from collections.abc import Iterator
from itertools import chain, groupby
from typing import NamedTuple

import cv2
import numpy as np

from ocr.page import Box, Word
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.pixels import dark_on_white, widened
from ocr.scan.prepared import PreparedScan
from ocr.scan.recognisers import convnet
from ocr.scan.recognisers.ppocr import load_ppocr
from ocr.scan.signs import is_tick

LIKE_TICKS = set("XxVv")


class Comb(NamedTuple):
    """A row of boxes and what is written in them, in the scan's pixels."""

    box: Box
    words: list[Word]


class _Character(NamedTuple):
    box: Box  # as wide as its ink, and as tall as its cell
    image: np.ndarray


def read_combs(scan: PreparedScan) -> list[Comb]:
    """The combs, and the ticked checkboxes whose tick is a digit."""
    rows = list(_rows(_cells(scan)))
    taken = np.reshape(list(chain(*rows)), (-1, 4))
    ticked = (mark.box for mark in scan.marks if mark.checked and not bx.share_in(mark.box, taken))
    rows += [[Box(*map(round, box.grown(-th.BOX_RIM * box.height)))] for box in ticked]
    return list(filter(None, (_comb(scan, row) for row in rows)))


def _comb(scan: PreparedScan, cells: list[Box]) -> Comb | None:
    characters = [_character(scan, cell) for cell in cells]
    runs = [list(filter(None, run)) for is_inked, run in groupby(characters, bool) if is_inked]
    words = [word for run in runs if (word := _word(run, scan.factor))]
    if not words or len(words) < len(runs) or not _is_text(words, len(cells)):
        return None
    return Comb(Box.around(cells).grown(th.COMB_FRAME * cells[0].height), words)


def outside(combs: list[Comb], boxes: list[Box]) -> list[bool]:
    """Flag the boxes that are not mostly in a comb."""
    places = np.reshape([comb.box for comb in combs], (-1, 4))
    return [not combs or bx.share_in(box, places) < th.MIN_COVERED for box in boxes]


def _cells(scan: PreparedScan) -> np.ndarray:
    """The holes between straight strokes that have room for just one character."""
    contours, _ = cv2.findContours(scan.rules.strokes, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    holes = []
    for contour in (each for each in contours if len(each) >= 4):
        x, y, width, height = cv2.boundingRect(contour)
        is_sized = th.MIN_COMB_CELL * scan.letter <= height <= th.MAX_FRAME * scan.letter
        if is_sized and th.MIN_CELL_ASPECT < width / height < th.MAX_CELL_ASPECT:
            area = cv2.contourArea(contour, oriented=True)
            if area > th.MIN_SOLID_FILL * (width - 1) * (height - 1):
                holes.append((x + 1, y + 1, x + width - 1, y + height - 1))
    return np.array(holes, float).reshape(-1, 4)


def _rows(cells: np.ndarray) -> Iterator[list[Box]]:
    """The runs of equal cells at even gaps. Cells with others above or below are a table's."""
    if not len(cells):
        return
    size = bx.heights(cells)
    i, j = bx.meeting(bx.grown(cells, -size / 4, th.COMB_FRAME * size), cells)
    cells, size = (np.delete(each, i[i != j], axis=0) for each in (cells, size))
    i, j = bx.meeting(bx.grown(cells, th.MAX_COMB_GAP * size, -size / 3), cells)
    gap, slack = bx.x_gaps(cells[i], cells[j]), 1 + th.MAX_CELL_MISMATCH * size[i]
    is_next = (i != j) & (np.abs(size[i] - size[j]) <= slack)
    is_next &= np.abs(bx.widths(cells[i]) - bx.widths(cells[j])) <= slack
    i, j, gap, slack = (each[is_next] for each in (i, j, gap, slack))
    # A wider gap may hold a decimal mark, or part a date.
    row = bx.groups(len(cells), i, j)[i]
    narrowest = np.full(len(cells), np.inf)
    np.minimum.at(narrowest, row, gap)
    is_even = gap <= narrowest[row] + slack
    for own in bx.members(bx.groups(len(cells), i[is_even], j[is_even])):
        yield sorted(map(Box._make, cells[own].tolist()))


def _character(scan: PreparedScan, cell: Box) -> _Character | None:
    """What a cell holds, in full contrast and without the remains of its sides."""
    inner = cell.grown(-1)
    patch = scan.original.crop(inner.scaled(scan.factor))
    paper, darkest = float(np.percentile(patch, 75)), float(patch.min())
    if paper - darkest < 2 * th.MIN_CONTRAST:
        return None
    image = dark_on_white(patch, paper, darkest)
    _, labels, stats, _ = cv2.connectedComponentsWithStats((image < th.FAINT_INK).view(np.uint8))
    left, top, width, height, area = stats[1:].T
    rows, columns = image.shape
    rim = th.BOX_RIM * rows
    is_side = (left + width <= rim) | (left >= columns - rim)
    is_side |= (top + height <= rim) | (top >= rows - rim)
    is_own = ~is_side & (area >= (th.MIN_DOT * rows) ** 2)
    if not is_own.any():
        return None
    image[~np.isin(labels, np.flatnonzero(is_own) + 1) & (labels > 0)] = 255
    start, stop = int(left[is_own].min()), int((left + width)[is_own].max())
    box = cell._replace(
        left=inner.left + start / scan.factor, right=inner.left + stop / scan.factor
    )
    return _Character(box, image[:, start:stop])


def _word(characters: list[_Character], factor: int) -> Word | None:
    """None unless about one character is read in each cell."""
    height = min(len(each.image) for each in characters)
    spacing = max(1, round(th.COMB_SPACING * height))
    line = widened(np.hstack([widened(each.image[:height], spacing) for each in characters]), 4)
    inked = np.flatnonzero((line < th.LINE_INK).any(axis=1))
    if not len(inked) or np.ptp(inked) < th.MIN_COMB_INK * height:
        return None
    margin = round(th.FITTED_MARGIN * np.ptp(inked))
    line = np.pad(line[inked[0] : inked[-1] + 1], ((margin, margin), (0, 0)), constant_values=255)
    readings = load_ppocr().read(line, stretch=th.WIDE), convnet.read(line)
    texts = ("".join(text.split()) for each in readings for text in each.alternatives())
    chances = {
        text: [np.exp(each.log_likelihood(text)) for each in readings]
        for text in texts
        if abs(len(text) - len(characters)) <= len(characters) // th.MIN_PITCHED
    }
    if not chances or (len(characters) == 1 and is_tick(line[margin:-margin] < th.LINE_INK)):
        return None
    text = max(chances, key=lambda text: sum(chances[text]))
    confidence = float(max(chances[text]))
    if min(chances[text]) < th.MIN_AGREEING or len(text) != len(characters):
        confidence = min(confidence, th.SPLIT_CONFIDENCE)
    box = Box.around(each.box for each in characters)
    size = float(np.ptp(inked)) / th.CAP_HEIGHT
    top = box.top + 1 + (int(inked[-1]) - th.ASCENT * size) / factor
    box = box._replace(top=top, bottom=top + size / factor)
    return Word(text, box, size, round(confidence, 3), scanned=True)


def _is_text(words: list[Word], cells: int) -> bool:
    """Ticks read as a few letters and signs, and one or two boxes are most often checkboxes."""
    text = "".join(word.text for word in words)
    if cells < th.MIN_RUN or len(text) == 1:
        return text.isdecimal() and min(word.confidence for word in words) > th.SPLIT_CONFIDENCE
    characters = sum(each.isalnum() and each not in LIKE_TICKS for each in text)
    return characters > len(text) / 2 and convnet.UNKNOWN not in text
