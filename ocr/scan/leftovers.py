"""Account for the ink that is left over in a row of text: a lone cell, or the cut end of a line.

Neither line finder is reliable for one or two characters, so these are found by their place. Dirt
seldom has the height and the darkness of the print, and stands in one of its rows as well.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress

import cv2
import numpy as np

from ocr.direction import DIGIT
from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.components import Components
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.pixels import morph
from ocr.scan.prepared import PreparedScan
from ocr.scan.regions import LineRegion, outlines

Read = Callable[[list[LineRegion]], list[LineHypothesis]]


def with_leftovers(
    scan: PreparedScan, hypotheses: list[LineHypothesis], read: Read
) -> tuple[list[LineHypothesis], list[Box]]:
    """The lines with the leftovers that could be read, and the boxes of those beside numbers."""
    hypotheses = _with_bands(scan, _with_commas_attached(hypotheses), read)
    rows = [each for each in hypotheses if not each.line.region.turn]
    if not rows or not len(parts := _outside_lines(scan, hypotheses)):
        return hypotheses, []
    spans = np.array([each.span for each in rows])
    result, unread, undecided = list(hypotheses), [], []
    for box in _speckled_words(scan, parts):
        found = read([LineRegion(box)])
        result += found
        unread += [] if found else [box]
        parts = np.delete(parts, bx.meeting(parts, np.array([box]))[0], axis=0)
    for box in map(Box._make, _clumps(parts, scan.letter)[: th.MAX_LEFTOVERS].tolist()):
        if not (is_level := _is_level(box, spans)).any():
            continue
        index = int(np.where(is_level, bx.x_gaps(spans, np.array([box])), np.inf).argmin())
        row = rows[index]
        if -box.x_overlap(row.span) < th.MAX_LEFTOVER_GAP * box.height:
            if longer := _extended(row, box, read):
                result = [longer if each is row else each for each in result]
                rows[index] = longer
            elif DIGIT.match(row.words[0].text if box.left < row.span.left else ""):
                unread.append(box)
            continue
        column = [rows[at] for at in _column_of(box, spans)]
        is_dark = _tone(scan, box) < _tone(scan, row.span) + th.MAX_LEFTOVER_PALENESS
        is_before = 0 < row.span.left - box.right < th.MAX_WORD_GAP * box.height  # a quantity
        found = read([LineRegion(box, suspect=True)]) if is_dark else []
        if found and _is_convincing(found[0], column):
            result.append(found[0])
        elif is_dark and is_before and (longer := _extended(row, box, read)):
            result = [longer if each is row else each for each in result]
            rows[index] = longer
        else:
            undecided.append((box, found))

    # The cells that were just read belong to their columns too.
    rows = [each for each in result if not each.line.region.turn]
    spans = np.array([each.span for each in rows])
    for box, found in undecided:
        if found and _is_convincing(found[0], [rows[at] for at in _column_of(box, spans)]):
            result.append(found[0])
        elif is_among_numbers(box, rows) and not _is_arrowhead(scan, box):
            unread.append(box)
    return result, unread


def is_among_numbers(box: Box, hypotheses: list[LineHypothesis]) -> bool:
    """Whether a box stands as a table's cell does, with numbers in its column or its row."""
    rows = [each for each in hypotheses if not each.line.region.turn]
    spans = np.array([each.span for each in rows]).reshape(-1, 4)
    column, row = _column_of(box, spans), np.flatnonzero(_is_level(box, spans)).tolist()
    return bool(column) and sum(_is_number(rows[at]) for at in column + row) >= th.MIN_COLUMN


def _with_commas_attached(hypotheses: list[LineHypothesis]) -> list[LineHypothesis]:
    """A heavy comma may be found as a line of its own, and is then read as a 3 or a 9."""
    result = list(hypotheses)
    single = (each for each in hypotheses if each.length == 1 and not each.line.region.turn)
    for lone in (each for each in single if each.line.region.box.height < each.line.scan.letter):
        box = lone.line.region.box
        for index, each in enumerate(result):
            row = each.line.region.box
            is_after = 0 <= box.left - row.right < row.height / 2 and box.height < row.height
            hangs = row.centre[1] < box.top < row.bottom < box.bottom
            if is_after and hangs and (last := each.words[-1]).text[-1].isalpha():
                result[index] = replace(
                    each, words=[*each.words[:-1], replace(last, text=last.text + ",")]
                )
                result = [other for other in result if other is not lone]
                break
    return result


def _with_bands(
    scan: PreparedScan, hypotheses: list[LineHypothesis], read: Read
) -> list[LineHypothesis]:
    """Read the light text on each dark band that preprocessing did not invert."""
    for band in _bands(scan):
        boxes = outlines([each.line.region for each in hypotheses])
        shared = bx.shared_areas(boxes, np.array([band]))
        if shared.sum() > th.MAX_UNREAD_OVERLAP * band.area:
            continue
        found = read([LineRegion(band, turn=270 if band.height > band.width else 0)])
        if found and found[0].length > th.MIN_RUN and found[0].confidence > th.LEGIBLE_CONFIDENCE:
            # The counters of its letters may have been read as scraps.
            is_scrap = shared > th.MIN_COVERED * bx.areas(boxes)
            hypotheses = [*compress(hypotheses, ~is_scrap), *found]
    return hypotheses


def _bands(scan: PreparedScan) -> Iterator[Box]:
    components, letter = scan.components, scan.letter
    short, long = np.sort([bx.widths(components.boxes), bx.heights(components.boxes)], axis=0)
    side, length = th.MIN_BAND * letter, th.MIN_BAND_LENGTH * letter
    for index in np.flatnonzero((short > side) & (long > length)).tolist():
        shape, corner = (
            components.shape(index).view(np.uint8),
            components.boxes[index, [0, 1, 0, 1]],
        )
        closed = morph(np.pad(shape, int(side)), cv2.MORPH_CLOSE, letter, letter)
        solid = morph(closed, cv2.MORPH_OPEN, side, side)[
            int(side) : -int(side), int(side) : -int(side)
        ]
        for box in map(Box._make, Components.of(np.ascontiguousarray(solid)).boxes.tolist()):
            left, top, right, bottom = map(int, box)
            holes = 1 - shape[top:bottom, left:right].mean()
            across, along = sorted((box.width, box.height))
            if across < th.MAX_BAND * letter and along > length and th.MIN_BAND_HOLES < holes < 0.5:
                yield Box(*(corner + box).tolist())


def _outside_lines(scan: PreparedScan, hypotheses: list[LineHypothesis]) -> np.ndarray:
    """The boxes of the components that no line has, apart from barcodes and drawings."""
    boxes = scan.components.boxes
    regions = [replace(each.line.region, box=each.span) for each in hypotheses]
    centres = np.tile((boxes[:, :2] + boxes[:, 2:]) / 2, 2)
    is_left = ~scan.components.runs.is_pattern & (bx.heights(boxes) < th.MAX_LETTER * scan.letter)
    is_left[bx.meeting(centres, outlines(regions))[0]] = False
    return boxes[is_left]


def _speckled_words(scan: PreparedScan, parts: np.ndarray) -> Iterator[Box]:
    """Lines whose letters have broken into many specks, as those of a dry stamp do."""
    if len(parts) < th.MIN_WORD_SPECKS:
        return
    across, down = (share * scan.letter for share in th.SPECK_GAPS)
    group = bx.groups(len(parts), *bx.meeting(bx.grown(parts, across, down), parts))
    boxes = bx.around(parts, group)[np.bincount(group) >= th.MIN_WORD_SPECKS]
    for box in map(Box._make, boxes.tolist()):
        is_sized = scan.letter < box.height < th.MAX_LETTER * scan.letter
        is_long = box.width > th.MIN_VOTING_LENGTH * box.height
        if is_sized and is_long and _tone(scan, box) < th.DARK_INK:
            left, top, right, bottom = map(int, box)
            dark = scan.small[top:bottom, left:right] < th.INK
            # Paper shows between letters, but in no row of a line. A halftone has no such gaps.
            gaps = np.count_nonzero(np.diff(dark.any(axis=0))) / 2 * box.height / box.width
            is_even = np.percentile(dark.mean(axis=1), 20) > dark.mean() / 2
            if is_even and gaps > th.MIN_DENSITY and dark.mean() > th.MIN_SPECKLED_INK:
                yield box


def _clumps(boxes: np.ndarray, letter: float) -> np.ndarray:
    """The boxes of the groups of components that are as tall as characters."""
    is_sizeable = np.maximum(bx.widths(boxes), bx.heights(boxes)) >= th.MAX_SPECK * letter
    # The dots of a leader would join a character that stands on it into one long clump.
    flat = np.flatnonzero(bx.heights(boxes) < th.MAX_DASH_HEIGHT * letter)
    row = bx.groups(len(flat), *bx.meeting(bx.grown(boxes[flat], letter, 0), boxes[flat]))
    is_sizeable[flat[np.bincount(row)[row] > th.MIN_RUN]] = False
    if not len(boxes := boxes[is_sizeable]):
        return boxes
    across, down = (share * letter for share in th.CLUMP_GAPS)
    i, j = bx.meeting(bx.grown(boxes, across, down), boxes)
    is_whole = bx.heights(boxes) > th.MIN_LONE_STROKE * letter
    is_stacked = is_whole[i] & is_whole[j] & (bx.y_gaps(boxes[i], boxes[j]) >= 0)  # in two rows
    group = bx.groups(len(boxes), i[~is_stacked], j[~is_stacked])
    clumps = bx.around(boxes, group)
    height, width = bx.heights(clumps), bx.widths(clumps)
    is_sized = (height > th.MIN_LEFTOVER * letter) & (height < th.MAX_LEFTOVER * letter)
    is_sized &= (width > th.MIN_LETTER_ASPECT * height) & (width < th.MAX_LEFTOVER_LENGTH * height)
    is_sized &= (height > th.MIN_LONE_STROKE * letter) | (width > th.MIN_DIGIT_ASPECT * height)
    tallest = np.zeros(len(clumps))
    np.maximum.at(tallest, group, bx.heights(boxes))
    return clumps[is_sized & (tallest > th.MIN_BODY * height)]  # unlike the dots of a halftone


def _is_level(box: Box, spans: np.ndarray) -> np.ndarray:
    """Flag the lines that are in the box's row, and about as tall."""
    shared = -bx.y_gaps(spans, np.array([box]))
    is_level = shared > th.MIN_LEFTOVER_OVERLAP * np.minimum(box.height, bx.heights(spans))
    return is_level & (bx.heights(spans) < th.MAX_LEFTOVER_ROW * box.height)


def _tone(scan: PreparedScan, box: Box) -> int:
    return int(scan.darkest(np.array([box]))[0])


def _is_arrowhead(scan: PreparedScan, box: Box) -> bool:
    """Whether the ink is a solid triangle, as points at the entries of a tax form."""
    left, top, right, bottom = map(int, box)
    points = cv2.findNonZero((scan.small[top:bottom, left:right] < th.LINE_INK).view(np.uint8))
    if points is None or box.width < box.height / 2:
        return False
    return len(points) > th.MIN_SOLID_FILL * cv2.minEnclosingTriangle(points.astype(np.float32))[0]


def _is_number(line: LineHypothesis) -> bool:
    return len(line.words) <= 2 and bool(DIGIT.search(line.words[-1].text))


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
    if text == "/":  # its shape has been measured
        return found.words[0].is_measured
    if found.line.region.length < th.MIN_DIGIT_ASPECT:
        return text == "1" and any(each.words[0].text[0].isdecimal() for each in column)
    is_figure = text.isdecimal() or text in "$€£₹%"
    return len(column) >= 2 or (is_figure and found.words[0].confidence >= th.CONFIRMED)
