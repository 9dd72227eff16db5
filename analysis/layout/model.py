"""The parts of a page, and the lines as layout measures them."""

from collections.abc import Iterable
from enum import StrEnum
from statistics import median_low

from msgspec import Struct

from analysis.tables import Table
from ocr.direction import runs_right_to_left
from ocr.order.pieces import upright
from ocr.page import Box, Line, Word

SENTENCE_ENDS = ".!?:;…。！？"
CLOSERS = "\"'”’»)] "
LONG_ENOUGH = 20  # characters, for their mean width to say something
SAME_WIDTH = 0.1


class Kind(StrEnum):
    TITLE = "TITLE"
    SECTION_HEADER = "SECTION_HEADER"
    TEXT = "TEXT"
    LIST = "LIST"
    HEADER = "HEADER"
    FOOTER = "FOOTER"
    PAGE_NUMBER = "PAGE_NUMBER"
    FIGURE = "FIGURE"
    TABLE = "TABLE"
    KEY_VALUE = "KEY_VALUE"


class SetLine(Struct, eq=False):
    """A line with the measures of its type."""

    words: list[Word]
    text: str
    box: Box  # on the page
    frame: Box  # the same, turned and mirrored so that the text runs from left to right
    size: float
    bold: bool
    wraps: bool = False  # it ends only because the next word did not fit

    @classmethod
    def of(cls, words: list[Word]) -> "SetLine":
        line = Line(words)
        text, box = line.text, line.box
        frame = upright(box, words[0].turn, runs_right_to_left(text))
        size = median_low([word.size for word in words]) or 1.0
        in_bold = sum([len(word.text) for word in words if word.bold])
        bold = in_bold > 0.7 * len(text.replace(" ", ""))
        return cls(words, text, box, frame, size, bold)

    @property
    def ends_sentence(self) -> bool:
        return self.text.rstrip(CLOSERS)[-1:] in SENTENCE_ENDS


class Region(Struct, eq=False):
    kind: Kind
    box: Box
    lines: list[SetLine] = []  # none in a list, whose items hold them
    items: list["Region"] = []  # of a list
    depth: int = 0  # of an item, from 0
    table: Table | None = None

    @classmethod
    def of(cls, kind: Kind, lines: list[SetLine]) -> "Region":
        return cls(kind, Box.around(line.box for line in lines), lines)

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def size(self) -> float:
        return body_size(self.lines)


def body_size(lines: Iterable[SetLine]) -> float:
    """The size in which the middle word is set."""
    return median_low([line.size for line in lines for _ in line.words] or [1.0])


def steady_sizes(lines: list[SetLine], body: float) -> None:
    """Give the body's size to scanned lines whose letters are as wide as the body's.

    A speck or a touching line makes a scanned line look taller, but hardly wider.
    """
    scanned = [line for line in lines if line.words[0].scanned and len(line.text) >= LONG_ENOUGH]
    usual = median_low([line.frame.width / len(line.text) for line in scanned] or [0])
    for line in scanned:
        if abs(line.frame.width / len(line.text) - usual) < SAME_WIDTH * usual:
            line.size = body
