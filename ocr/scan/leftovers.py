"""Account for the ink that is left over in a row of text: a lone cell, or the cut end of a line.

Neither line finder is reliable for one or two characters, so these are found by their place. Dirt
seldom has the height and the darkness of the print, and stands in one of its rows as well.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ocr.direction import DIGIT
from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.prepared import PreparedScan
from ocr.scan.regions import LineRegion, outlines

Read = Callable[[list[LineRegion]], list[LineHypothesis]]


def with_leftovers(
    scan: PreparedScan, hypotheses: list[LineHypothesis], read: Read
) -> tuple[list[LineHypothesis], list[Box]]:
    """The lines with the leftovers that could be read, and the boxes of those beside numbers."""
    rows = [each for each in hypotheses if not each.line.region.turn]
    if not rows or not len(clumps := _clumps(scan, hypotheses)):
        return hypotheses, []
    spans = np.array([each.span for each in rows])
    result, unread = list(hypotheses), []
    for box in map(Box._make, clumps[: th.MAX_LEFTOVERS].tolist()):
        if (index := _row_of(scan, box, rows, spans)) is None:
            continue
        row = rows[index]
        if -box.x_overlap(row.span) < th.MAX_LEFTOVER_GAP * box.height:
            if longer := _extended(row, box, read):
                result = [longer if each is row else each for each in result]
                rows[index] = longer
            elif DIGIT.match(row.words[0].text if box.left < row.span.left else ""):
                unread.append(box)
            continue
        column = [rows[at] for at in _column_of(box, spans)]
        found = read([LineRegion(box, suspect=True)])
        if found and _is_convincing(found[0], column):
            result.append(found[0])
        elif sum(each.words[-1].text[-1].isdecimal() for each in column) >= th.MIN_COLUMN:
            unread.append(box)
    return result, unread


def _clumps(scan: PreparedScan, hypotheses: list[LineHypothesis]) -> np.ndarray:
    """The boxes of the groups of components outside every line that are as tall as characters."""
    boxes, letter = scan.components.boxes, scan.letter
    regions = [replace(each.line.region, box=each.span) for each in hypotheses]
    centres = np.tile((boxes[:, :2] + boxes[:, 2:]) / 2, 2)
    is_left = ~scan.components.runs.is_pattern & (bx.heights(boxes) < th.MAX_LETTER * letter)
    is_left &= np.maximum(bx.widths(boxes), bx.heights(boxes)) >= th.MAX_SPECK * letter
    is_left[bx.meeting(centres, outlines(regions))[0]] = False
    if not len(boxes := boxes[is_left]):
        return boxes
    across, down = (share * letter for share in th.CLUMP_GAPS)
    clumps = bx.around(
        boxes, bx.groups(len(boxes), *bx.meeting(bx.grown(boxes, across, down), boxes))
    )
    height, width = bx.heights(clumps), bx.widths(clumps)
    is_sized = (height > th.MIN_LEFTOVER * letter) & (height < th.MAX_LEFTOVER * letter)
    is_sized &= (width > th.MIN_LETTER_ASPECT * height) & (width < th.MAX_LEFTOVER_LENGTH * height)
    return clumps[is_sized]


def _row_of(
    scan: PreparedScan, box: Box, rows: list[LineHypothesis], spans: np.ndarray
) -> int | None:
    """The nearest line that is level with the box, if its print is about as tall and as dark."""
    own = np.array([box])
    is_level = -bx.y_gaps(spans, own) > th.MIN_LEFTOVER_OVERLAP * box.height
    is_level &= bx.heights(spans) < th.MAX_SIZE_RATIO * box.height
    if not is_level.any():
        return None
    index = int(np.where(is_level, bx.x_gaps(spans, own), np.inf).argmin())
    tone, printed = scan.darkest(np.array([box, rows[index].span])).tolist()
    return index if tone < printed + th.MAX_LEFTOVER_PALENESS else None


def _column_of(box: Box, spans: np.ndarray) -> list[int]:
    """The lines close above and below that share the box's left edge, right edge or centre."""
    lefts, rights = spans[:, bx.LEFT] - box.left, spans[:, bx.RIGHT] - box.right
    offset = np.abs([lefts, rights, (lefts + rights) / 2]).min(axis=0)
    is_near = np.abs(bx.middles(spans) - box.centre[1]) < th.COLUMN_REACH * box.height
    return np.flatnonzero(is_near & (offset < th.MAX_COLUMN_OFFSET * box.height)).tolist()


def _extended(row: LineHypothesis, box: Box, read: Read) -> LineHypothesis | None:
    """The line read again together with the box, if that only adds characters to it."""
    region = row.line.region
    wider = region.box._replace(
        left=min(box.left, region.box.left), right=max(box.right, region.box.right)
    )
    for again in read([replace(region, box=wider)]) if wider != region.box else ():
        before, after = ("".join(word.text for word in each.words) for each in (row, again))
        is_added = any(map(str.isalnum, after.replace(before, "", 1))) and before in after
        if (
            is_added
            and again.confidence > min(row.confidence, th.CONVINCING) - th.MAX_EXTENSION_LOSS
        ):
            return again
    return None


def _is_convincing(found: LineHypothesis, column: list[LineHypothesis]) -> bool:
    """Whether a lone reading is print. Dirt reads as a letter or as a bare stroke, if at all."""
    text = "".join(word.text for word in found.words)
    if min(word.confidence for word in found.words) < th.MIN_LEFTOVER_CONFIDENCE:
        return False
    if found.line.region.length < th.MIN_DIGIT_ASPECT:
        return text == "1" and any(each.words[0].text[0].isdecimal() for each in column)
    is_figure = text.isdecimal() or text in "$€£%"
    return len(column) >= 2 or (is_figure and found.words[0].confidence >= th.CONFIRMED)
