"""Join again what was cut at a gap that parts nothing, so that columns show their true width.

Such gaps follow the markers of a list, and open up between the words of justified lines.
"""

import re
from bisect import bisect_left
from itertools import pairwise
from operator import attrgetter

from ocr.order.pieces import Piece, Row, left_of

# In line heights.
WIDEST_SPACE = 5.0
AFTER_MARKER = 3.0
NEXT_LINE = 1.7
CHANNEL = 0.8
MARKER = re.compile(r"[^\w\s]|[\ue000-\uf8ff]|\(?\w{1,2}[.)]")


def mend(rows: list[Row], unit: float) -> list[Piece]:
    pieces = []
    for index, row in enumerate(rows):
        pieces.append(row[0])
        if len(row) == 1:
            continue
        near = [
            other
            for other in rows[max(index - 2, 0) : index + 3]
            if other is not row and abs(other[0].middle - row[0].middle) < NEXT_LINE * unit
        ]
        for before, after in pairwise(row):
            if _follows_marker(before, after, unit) or _is_space(before, after, near, unit):
                pieces[-1] = _joined(pieces[-1], after)
            else:
                pieces.append(after)
    return pieces


def _follows_marker(before: Piece, after: Piece, unit: float) -> bool:
    close = after.left - before.right < AFTER_MARKER * unit
    return close and len(before.words) == 1 and bool(MARKER.fullmatch(before.words[0].text))


def _is_space(before: Piece, after: Piece, near: list[Row], unit: float) -> bool:
    """Whether a neighbouring line runs across the gap, and none has white in the same place."""
    start, end = before.right, after.left
    if end - start > WIDEST_SPACE * unit:
        return False
    bridged = channels = 0
    for row in near:
        split = bisect_left(row, (start + end) / 2, key=left_of)
        if split and row[split - 1].right >= end:
            bridged += 1
        elif 0 < split < len(row):
            white = min(row[split].left, end) - max(row[split - 1].right, start)
            channels += white > CHANNEL * unit
    return bridged > 0 and not channels


def _joined(first: Piece, second: Piece) -> Piece:
    longer = max(first, second, key=attrgetter("width"))
    right = max(first.right, second.right)
    return Piece(first.left, longer.top, right, longer.bottom, first.words + second.words)
