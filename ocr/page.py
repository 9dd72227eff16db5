"""The page model, which is the same for a digital page and a scan.

Boxes are in points from the top left of the upright, visible page. On a skewed scan they are those
of the deskewed page; `Page.corners` and `Page.bounds` say where a viewer shows them.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec import Struct

Point = tuple[float, float]

SUPERSCRIPTS = str.maketrans("0123456789+-\u2212=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
SUBSCRIPTS = str.maketrans("0123456789+-\u2212=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def contains(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def encloses(self, other: "Box") -> bool:
        return self.contains(other[:2]) and self.contains(other[2:])

    def x_overlap(self, other: "Box") -> float:
        """The width that both boxes cover. A negative result is the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def y_overlap(self, other: "Box") -> float:
        """The height that both boxes cover. A negative result is the gap between them."""
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def scaled(self, factor: float) -> "Box":
        return Box(self.left * factor, self.top * factor, self.right * factor, self.bottom * factor)


class Word(Struct, array_like=True, gc=False):
    """Text between spaces. Its box runs from the line's ascenders to its descenders.

    Raised and lowered digits and signs are written with `SUPERSCRIPTS` and `SUBSCRIPTS`, so that
    no output can turn 840¹ into 8401. NFKC normalisation would undo that. Letters stay plain.
    """

    text: str
    box: Box
    size: float  # the font size, in points
    confidence: float = 1.0  # 0 to 1
    bold: bool = False
    scanned: bool = False  # read from pixels, so the searchable PDF has to add it
    turn: int = 0  # degrees clockwise by which it is printed on the upright page: 0, 90, 180, 270
    struck: bool = False  # a line is drawn through it
    italic: bool = False
    font: int = 0  # a checksum of the font's name, or 0 where that is unknown
    colour: int = 0  # 0xRRGGBB
    drawn: int = -1  # its place in the order in which a PDF draws its text, or -1 if it has none
    zone: int = 0  # the number of the column or panel that it stands in; see `ocr.order`
    region: int = -1  # its index in `Page.regions`, or -1 if its type is not known


class Line(Struct, array_like=True):
    """Words on one baseline, in logical order.

    A line never joins two columns of prose, but it may be a whole row of a table or a receipt.
    """

    words: list[Word]

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])

    @property
    def box(self) -> Box:
        # Three times as fast as `Box.around`, and called several times for every line.
        left, top, right, bottom = self.words[0].box
        for word in self.words:
            x0, y0, x1, y1 = word.box
            left, right = x0 if x0 < left else left, x1 if x1 > right else right
            top, bottom = y0 if y0 < top else top, y1 if y1 > bottom else bottom
        return Box(left, top, right, bottom)

    def split_at_gaps(self) -> list["Line"]:
        """Cut the line at every gap wider than an em, which is how `ocr.order` takes text."""
        lines = [Line(self.words[:1])]
        for last, word in pairwise(self.words):
            if -min(last.box.x_overlap(word.box), last.box.y_overlap(word.box)) > word.size:
                lines.append(Line([]))
            lines[-1].words.append(word)
        return lines


class Mark(Struct):
    """A printed checkbox or radio button."""

    box: Box
    checked: bool
    confidence: float = 1.0


class Widget(Struct):
    """A field of an interactive PDF form. Each button of a radio group is one widget."""

    kind: Literal["text", "choice", "checkbox", "radio"]
    name: str
    box: Box
    label: str = ""  # the author's name for it, as a viewer's tooltip shows
    value: str = ""  # the text or choice; for a button, the value that it stands for
    checked: bool = False


class Link(Struct, array_like=True):
    """An area of the page that leads to an address outside the document."""

    box: Box
    uri: str


class Bookmark(Struct, array_like=True):
    """An entry of the document's outline."""

    title: str
    depth: int  # from 0


class Barcode(Struct, array_like=True):
    """A barcode or a QR code. Its box is where a viewer shows it on the upright page."""

    format: str  # such as "Code39" or "QRCode"
    text: str
    box: Box


class Part(Struct, frozen=True):
    """A member of a container: the text of a message, an attachment or a file in an archive."""

    number: int  # from 1, in the order of the pages
    name: str | None = None  # None for the text of the message that was sent, or a cover sheet
    message: int | None = None  # the part that is the text of its e-mail, which may be itself


class Subdocument(Struct):
    """One of the documents in a file."""

    number: int  # from 1
    pages: list[int]  # as numbered in the whole file, without blank pages and separator sheets
    name: str | None = None  # an attachment's name or a barcode's text


class GridCell(Struct, array_like=True, frozen=True):
    """The place of a cell in one of the page's tagged tables. All three numbers count from 0."""

    table: int
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    header: bool = False
    continues: bool = False  # the table began on an earlier page


RegionKind = Literal[
    "text",  # of no known type
    "paragraph",
    "title",
    "heading",
    "item",  # of a list
    "contents",  # an entry of a table of contents
    "cell",
    "caption",
    "code",
    "formula",
    "footnote",
    "artifact",  # marked as no part of the content, as a running head is
    "line_numbers",
    "typed_rule",  # a column of signs such as ")" that stands for a vertical line
]
MARGIN_MARKS = ("line_numbers", "typed_rule")


class Region(Struct, array_like=True, frozen=True):
    """A block of text whose type was known when the page was read. Its words refer to it."""

    kind: RegionKind
    level: int = 0  # of a heading or of an item, from 1
    cell: GridCell | None = None


UNTYPED = Region("text")


class Sheet(Struct, frozen=True):
    """One of several pieces of paper in a picture, such as receipts, each deskewed separately."""

    box: Box
    skew: float  # degrees by which it slopes clockwise about the centre of its box

    def sloped(self, point: Point) -> Point:
        """Where a viewer shows a point of the deskewed sheet."""
        cos, sin = math.cos(math.radians(self.skew)), math.sin(math.radians(self.skew))
        (x, y), (x0, y0) = point, self.box.centre
        return x0 + (x - x0) * cos - (y - y0) * sin, y0 + (x - x0) * sin + (y - y0) * cos


class Notice(Struct, frozen=True):
    """Something the sender should know about a result; `page` is None for the whole document."""

    code: str
    message: str
    page: int | None = None
    boxes: tuple[Box, ...] = ()  # the places on the page that it concerns

    @classmethod
    def hidden_text(cls, page: int) -> "Notice":
        message = (
            f"Page {page} holds text that a viewer does not show. It was left out of the results, "
            "but the PDF still holds it, and it can be copied from there."
        )
        return cls("hidden_text", message, page)

    @classmethod
    def unread_text(cls, page: int, boxes: Iterable[Box]) -> "Notice":
        places = tuple(Box(*(round(float(side), 1) for side in box)) for box in boxes)
        count = "1 place" if len(places) == 1 else f"{len(places)} places"
        message = f"Page {page} has what looks like text in {count} that could not be read."
        return cls("unread_text", message, page, places)


class Page(Struct):
    number: int  # from 1
    width: float
    height: float
    lines: list[Line] = []  # in reading order
    rules: list[Box] = []  # horizontal and vertical ruling lines, each a thin box
    shades: list[Box] = []  # filled rectangles behind text, such as a table's header band
    marks: list[Mark] = []
    figures: list[Box] = []
    widgets: list[Widget] = []
    warnings: list[Notice] = []
    languages: list[str] = []  # the languages detected in scanned text
    turn: int = 0  # degrees clockwise that made the file's page upright: 0, 90, 180 or 270
    skew: float = 0.0  # degrees by which the upright page's lines still slope clockwise
    replaces_text: bool = False  # the file's own text was unusable or old OCR, so it was read again
    watermarks: list[Line] = []  # the text of watermarks and stamps, which is not among `lines`
    sheets: list[Sheet] = []  # in reading order; none on an ordinary page, else `skew` is 0
    links: list[Link] = []
    bookmarks: list[Bookmark] = []  # those that lead to this page
    regions: list[Region] = []
    part: Part | None = None  # None unless the file is a container, such as an e-mail or a ZIP
    # These three are looked for only if an output needs them: see `ocr.separation`.
    barcodes: list[Barcode] = []
    patch_codes: list[Box] = []  # the bars of patch T, which mark a separator sheet
    is_blank: bool = False

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line.words]

    @property
    def all_words(self) -> list[Word]:
        """The words of the body, then those of watermarks and stamps."""
        return [word for line in self.lines + self.watermarks for word in line.words]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def add_region(self, region: Region, words: list[Word]) -> None:
        for word in words:
            word.region = len(self.regions)
        if words or region.cell:
            self.regions.append(region)

    def region_of(self, word: Word) -> Region:
        return self.regions[word.region] if 0 <= word.region < len(self.regions) else UNTYPED

    def sheet_at(self, box: Box) -> Sheet:
        """The sheet that a box lies on, which is usually the whole page."""
        holding = (sheet for sheet in self.sheets if sheet.box.contains(box.centre))
        return next(holding, None) or Sheet(Box(0, 0, self.width, self.height), self.skew)

    def corners(self, box: Box) -> list[Point]:
        """Where a viewer shows the box's corners, clockwise from the top left."""
        left, top, right, bottom = box
        points = [(left, top), (right, top), (right, bottom), (left, bottom)]
        if not (self.skew or self.sheets):
            return points
        return list(map(self.sheet_at(box).sloped, points))

    def bounds(self, box: Box) -> Box:
        """The smallest axis-aligned box that holds `box` as a viewer shows it."""
        if not (self.skew or self.sheets):
            return box
        xs, ys = zip(*self.corners(box), strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))
