"""Fragments as the ordering sees them, and the rows that they make."""

import re
from operator import attrgetter
from statistics import median_low

from msgspec import Struct

from ocr.direction import LETTER, RIGHT_TO_LEFT, runs_right_to_left
from ocr.page import Box, Line, Word

_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")  # Thai, Lao, Japanese, Chinese
LETTERS_A_WORD = 2  # in scripts that are written without spaces
DROP_CAP = 1.8  # times the height of the usual line


class Piece(Struct, eq=False, gc=False):
    """A fragment in a frame where text runs from left to right and from the top down."""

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
        """How many words of language it holds; figures and signs do not count."""
        if _UNSPACED.search(self.words[0].text):
            return len(self.text) // LETTERS_A_WORD
        return len([word for word in self.words if LETTER.search(word.text)])


Row = list[Piece]
left_of = attrgetter("left")


def upright(box: Box, turn: int, mirrored: bool = False) -> Box:
    """The box as it lies once text printed at `turn` is turned to be read."""
    left, top, right, bottom = box
    for _ in range(turn // 90):
        left, top, right, bottom = top, -right, bottom, -left
    return Box(-right, top, -left, bottom) if mirrored else Box(left, top, right, bottom)


def usual_height(pieces: list[Piece]) -> float:
    """The height of a line of the body text: the unit of every distance in this package."""
    return median_low([piece.bottom - piece.top for piece in pieces]) or 1.0


def shrink_drop_caps(pieces: list[Piece], unit: float) -> None:
    """Cut a capital that is several lines tall down to the first of them, where it is read."""
    for piece in pieces:
        if piece.bottom - piece.top > DROP_CAP * unit and len(piece.text) == 1:
            piece.bottom = piece.top + DROP_CAP * unit * 0.75


def into_rows(pieces: list[Piece]) -> list[Row]:
    """Rows from the top down, each from left to right."""
    rows: list[Row] = []
    top = bottom = 0.0  # the mean of the last row's pieces, which evens out a scan's noise
    for piece in sorted(pieces, key=lambda piece: piece.top + piece.bottom):
        if rows and piece.top == top and piece.bottom == bottom:
            rows[-1].append(piece)  # as the cells of a digital table are, exactly
            continue
        shared = min(bottom, piece.bottom) - max(top, piece.top)
        level = rows and 2 * shared >= min(bottom - top, piece.bottom - piece.top)
        if level and not _lies_under(piece, rows[-1]):
            rows[-1].append(piece)
            top += (piece.top - top) / len(rows[-1])
            bottom += (piece.bottom - bottom) / len(rows[-1])
        else:
            rows.append([piece])
            top, bottom = piece.top, piece.bottom
    for row in rows:
        row.sort(key=left_of)
    return rows


def _lies_under(piece: Piece, row: Row) -> bool:
    """Whether it is the next line after one of the row's first pieces, beside something tall."""
    for other in row[:3]:
        shared = min(piece.right, other.right) - max(piece.left, other.left)
        stacked = shared > 0 and 2 * shared > min(piece.width, other.width)
        if stacked and piece.middle - other.middle > 0.3 * min(piece.height, other.height):
            return True
    return False


def join(row: Row, mirrored: bool) -> Line:
    """The row as one line. It runs against the page's direction if its own script does."""
    if len(row) == 1:
        return Line(row[0].words)
    words = [word for piece in row for word in piece.words]
    if mirrored:
        texts = [piece.text for piece in row]
        against = not any(map(RIGHT_TO_LEFT.search, texts)) and all(map(LETTER.search, texts))
    else:
        against = runs_right_to_left("".join([word.text for word in words]))
    return Line([word for piece in row[::-1] for word in piece.words] if against else words)
