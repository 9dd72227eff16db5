"""The regions of a page, and the lines that they hold."""

import re
from collections.abc import Iterable
from enum import StrEnum
from statistics import median_low
from typing import NamedTuple

from msgspec import Struct

from analysis.layout import thresholds as th
from analysis.tables import Table
from analysis.text.patterns import RAISED_DIGITS
from ocr.direction import runs_right_to_left
from ocr.order.fragments import upright
from ocr.page import UNTYPED, Box, Line, Word
from ocr.page import Region as TypedRegion

SENTENCE_ENDS = ".!?:;…。！？"
CLOSERS = "\"'”’»)] ⁾" + RAISED_DIGITS

_STARTS_WORD = re.compile(r"[^\W\d_]|\([^\W\d_]{4}")  # unlike the "(a)" of an item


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
    CAPTION = "CAPTION"
    CODE = "CODE"
    CONTENTS = "CONTENTS"  # one entry of a table of contents
    FOOTNOTE = "FOOTNOTE"
    FORMULA = "FORMULA"
    LINE_NUMBERS = "LINE_NUMBERS"


HEADINGS = (Kind.TITLE, Kind.SECTION_HEADER)
MARGINS = (Kind.HEADER, Kind.FOOTER, Kind.PAGE_NUMBER, Kind.LINE_NUMBERS)


class Style(NamedTuple):
    """The type in which a whole line of digital text is set."""

    font: int
    colour: int
    size: int
    bold: bool

    @classmethod
    def of(cls, words: list[Word]) -> "Style | None":
        """None if the words differ in their type, or were scanned. Signs and numbers may differ."""
        lettered = (word for word in words if _STARTS_WORD.match(word.text))
        styles = {(word.font, word.colour, round(word.size), word.bold) for word in lettered}
        return cls(*styles.pop()) if len(styles) == 1 and words[-1].font else None


class Place(NamedTuple):
    page: int
    box: list[float]  # where a viewer shows it


class StyledLine(Struct, eq=False):
    """A line with its type size and weight."""

    words: list[Word]
    text: str
    box: Box  # on the page
    ltr_box: Box  # the same, turned and mirrored so that the text runs from left to right
    size: float
    bold: bool
    style: Style | None
    wraps: bool = False  # it ends only because the next word did not fit

    @classmethod
    def of(cls, words: list[Word]) -> "StyledLine":
        line = Line(words)
        text, box = line.text, line.box
        ltr_box = upright(box, words[0].turn, runs_right_to_left(text))
        size = median_low([word.size for word in words]) or 1.0
        in_bold = sum([len(word.text) for word in words if word.bold])
        bold = in_bold > th.BOLD_SHARE * len(text.replace(" ", ""))
        return cls(words, text, box, ltr_box, size, bold, Style.of(words))

    @property
    def ends_sentence(self) -> bool:
        return self.text.rstrip(CLOSERS)[-1:] in SENTENCE_ENDS


class Region(Struct, eq=False):
    kind: Kind
    box: Box
    lines: list[StyledLine] = []  # none in a list, whose items hold them
    items: list["Region"] = []  # of a list
    depth: int = 0  # of an item, from 0
    table: Table | None = None
    outline_depth: int | None = None  # of a heading that is in the document's outline, from 0
    on_grid: bool = False  # of code in a fixed-width font, where only a whole width is a space
    tagged: TypedRegion = UNTYPED  # what was known about it when the page was read
    repeats: str = ""  # in a margin, what it has in common with the same text on other pages
    places: list[Place] = []  # more than one once it is joined across a column or page break

    @classmethod
    def of(cls, kind: Kind, lines: list[StyledLine]) -> "Region":
        return cls(kind, Box.around(line.box for line in lines), lines)

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def size(self) -> float:
        return body_size(self.lines)


Containers = dict[StyledLine, Region]  # the region of each line that is in no paragraph


def step(line: StyledLine, following: StyledLine) -> float:
    """The distance in ems from one baseline down to the next."""
    return (following.ltr_box.bottom - line.ltr_box.bottom) / max(line.size, following.size)


def squeezed(text: str) -> str:
    """Only the letters and digits, in lower case, for comparing two printings of one text."""
    return "".join(filter(str.isalnum, text.casefold()))


def body_size(lines: Iterable[StyledLine]) -> float:
    """The median type size of the words."""
    return median_low([line.size for line in lines for _ in line.words] or [1.0])


def normalise_sizes(lines: list[StyledLine], body: float) -> None:
    """Give the body's size to scanned lines whose letters are as wide as the body's.

    A speck or a touching line makes a scanned line look taller, but hardly wider.
    """
    long = [line for line in lines if len(line.text) >= th.MIN_MEASURED_LENGTH]
    scanned = [line for line in long if line.words[0].scanned]
    usual = median_low([line.ltr_box.width / len(line.text) for line in scanned] or [0])
    for line in scanned:
        if abs(line.ltr_box.width / len(line.text) - usual) < th.SAME_WIDTH * usual:
            line.size = body
