"""Fragments of text, and their grouping into rows."""

import re
from collections.abc import Callable
from itertools import pairwise
from operator import attrgetter
from typing import TypeVar

from msgspec import Struct

from ocr.direction import LETTER, RIGHT_TO_LEFT, runs_right_to_left
from ocr.order import thresholds as th
from ocr.page import Box, Line, Word

_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")  # Thai, Lao, Japanese, Chinese


class Fragment(Struct, eq=False, gc=False):
    """A run of words, in coordinates where text reads from left to right and from the top down."""

    left: float
    top: float
    right: float
    bottom: float
    words: list[Word]

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])

    def word_count(self) -> int:
        """The number of words that have letters. Numbers and symbols do not count."""
        if _UNSPACED.search(self.words[0].text):
            return len(self.text) // th.LETTERS_PER_WORD
        return len([word for word in self.words if LETTER.search(word.text)])


Row = list[Fragment]
T = TypeVar("T")
left_of = attrgetter("left")


def split_where(items: list[T], is_break: Callable[[T, T], bool]) -> list[list[T]]:
    """Cut a list between each two neighbours for which `is_break` holds."""
    breaks = [at for at, (a, b) in enumerate(pairwise(items), 1) if is_break(a, b)]
    return [items[start:stop] for start, stop in pairwise([0, *breaks, len(items)])]


def upright(box: Box, turn: int, mirrored: bool = False) -> Box:
    """Rotate a box so that text printed at `turn` degrees is upright, and mirror it if asked."""
    left, top, right, bottom = box
    for _ in range(turn // 90):
        left, top, right, bottom = top, -right, bottom, -left
    return Box(-right, top, -left, bottom) if mirrored else Box(left, top, right, bottom)


def text_box(line: Line) -> Box:
    """The line's box, without the height of a large sign in it such as a brace."""
    box, middle = line.box, line.words[len(line.words) // 2]
    is_plain = box.height < th.MAX_LINE_HEIGHT * middle.box.height or len(line.words) < 3
    if is_plain or middle.turn or middle.scanned:
        return box
    return box._replace(top=middle.box.top, bottom=middle.box.bottom)


def shrink_drop_caps(fragments: list[Fragment], unit: float) -> None:
    """Shrink the box of each drop cap to the first of its lines, with which it is read."""
    for fragment in fragments:
        if fragment.bottom - fragment.top > th.MIN_DROP_CAP * unit and len(fragment.text) == 1:
            fragment.bottom = fragment.top + th.MIN_DROP_CAP * unit * th.DROP_CAP_KEPT


def into_rows(fragments: list[Fragment]) -> list[Row]:
    """Group fragments into rows from the top down, each sorted from left to right."""
    rows: list[Row] = []
    top = bottom = 0.0  # the mean over the last row's fragments, which evens out noise in a scan
    for fragment in sorted(fragments, key=lambda fragment: fragment.top + fragment.bottom):
        if rows and fragment.top == top and fragment.bottom == bottom:
            rows[-1].append(fragment)  # a shortcut for the exactly aligned cells of a digital table
            continue
        shared = min(bottom, fragment.bottom) - max(top, fragment.top)
        aligned = rows and 2 * shared >= min(bottom - top, fragment.bottom - fragment.top)
        if aligned and not _lies_under(fragment, rows[-1]):
            rows[-1].append(fragment)
            top += (fragment.top - top) / len(rows[-1])
            bottom += (fragment.bottom - bottom) / len(rows[-1])
        else:
            rows.append([fragment])
            top, bottom = fragment.top, fragment.bottom
    for row in rows:
        row.sort(key=left_of)
    return rows


def _lies_under(fragment: Fragment, row: Row) -> bool:
    """Whether the fragment is stacked under one in the row, as happens beside tall text."""
    for other in row[:3]:
        shared = min(fragment.right, other.right) - max(fragment.left, other.left)
        stacked = shared > 0 and 2 * shared > min(fragment.width, other.width)
        offset = fragment.middle - other.middle
        if stacked and offset > th.MIN_STACK_OFFSET * min(fragment.height, other.height):
            return True
    return False


def join(row: Row, mirrored: bool) -> Line:
    """Join a row into one line, reversed if its script runs against the page's direction."""
    if len(row) == 1:
        return Line(row[0].words)
    words = [word for fragment in row for word in fragment.words]
    if mirrored:
        texts = [fragment.text for fragment in row]
        against = not any(map(RIGHT_TO_LEFT.search, texts)) and all(map(LETTER.search, texts))
    else:
        against = runs_right_to_left("".join([word.text for word in words]))
    return Line([word for fragment in row[::-1] for word in fragment.words] if against else words)
