"""Short blocks that stand side by side, as on an invoice, and are neither prose nor a table."""

import re
from itertools import pairwise
from statistics import median

from ocr.order.pieces import Piece

DIGIT = re.compile(r"\d")
FIELD = re.compile(r"[^\W\d][^:]*: \S")
POSTAL = re.compile(
    r"(?<![\d.,])\d{4,5}(?![\d.,])|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b|\b[A-Z]\d[A-Z] \d"
)


def are_separate_blocks(left: list[Piece], right: list[Piece], unit: float) -> bool:
    if not left or not right:
        return False
    if _out_of_step(left, right):
        return True
    if _is_address(right, unit):
        return _is_address(left, unit) or all(FIELD.match(piece.text) for piece in left)
    return _is_letterhead(left, right, unit)


def _is_letterhead(left: list[Piece], right: list[Piece], unit: float) -> bool:
    """An address, perhaps under its sender's, beside details such as "Date: 3 May"."""
    details = len(right) > 1 and all(p.text.endswith(":") or FIELD.match(p.text) for p in right)
    return details and any(_is_address(left[start:], unit) for start in range(3))


def _out_of_step(left: list[Piece], right: list[Piece]) -> bool:
    """Whether each side keeps a line spacing of its own, as the cells of a table never do."""
    pitches = []
    for side in left, right:
        steps = [below.middle - above.middle for above, below in pairwise(side)]
        if len(steps) < 2 or max(steps) > 1.1 * min(steps):
            return False
        pitches.append(median(steps))
    return 1.15 < max(pitches) / min(pitches) < 1.8


def _is_address(side: list[Piece], unit: float) -> bool:
    """A few close lines, flush left: a name, and under it words with house or postal numbers."""
    if not 3 <= len(side) <= 8 or any(abs(p.left - side[0].left) > unit / 4 for p in side):
        return False
    if any(below.top - above.bottom > unit / 2 for above, below in pairwise(side)):
        return False
    texts = [piece.text for piece in side]
    is_worded = all(piece.word_count() and not piece.text.endswith(":") for piece in side)
    return is_worded and not DIGIT.search(texts[0]) and any(map(POSTAL.search, texts[2:]))
