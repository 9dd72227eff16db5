"""Set blocks on pages. Each page is written both as a PDF page and in the page model.

The text and its structure are known here, so they are never extracted from the PDF again.
"""

import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from msgspec import msgpack
from pikepdf import Dictionary, Name, Object, Pdf
from PIL import Image
from PIL.PdfParser import PdfDict

from ocr import limits
from ocr.convert.content import Block, Cell, Paragraph, Picture, Table
from ocr.convert.fonts import ASCENT, DESCENT, ComposedFont
from ocr.convert.wrapping import SetLine, Wrapper
from ocr.errors import DocumentError
from ocr.images import to_pdf
from ocr.page import Box, GridCell, Line, Link, Page, Region, RegionKind, Word
from ocr.searchable.font import deflated

# Lengths are in points, and those of text in ems.
WIDTH, HEIGHT, MARGIN = 595, 842, 50
TEXT_SIZE, TABLE_SIZE, FIXED_PITCH_SIZE = 10, 9, 9
HEADING_SIZES = (18, 15, 13, 12, 11, 10.5)
LEADING = 1.35
PARAGRAPH_GAP, INDENT, MAX_INDENT = 7, 18, 180
CELL_PADDING_X, CELL_PADDING_Y, RULE = 5, 2.5, 0.5
MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH = 24, 340
MIN_SHARE_OF_LINE = 0.25  # of the way from a column's longest word to its longest line
# Text in columns, such as a printed report, widens its page up to this rather than wrapping.
MAX_FIXED_PITCH_WIDTH = 1400
POINTS_PER_PIXEL = 0.75
MIN_PICTURE_SIDE = 4  # pixels; a smaller one is a spacer
PICTURE_FORMATS = ["JPEG", "PNG", "GIF", "BMP", "WEBP"]
REGIONS: dict[str, RegionKind] = {
    "paragraph": "paragraph",
    "heading": "heading",
    "item": "item",
    "preformatted": "code",
}


class Typeset(NamedTuple):
    pdf: Pdf
    pages: list[bytes]  # each a `Page` in MessagePack
    damaged_pictures: list[str]  # the names of those that were left out


def typeset(blocks: list[Block]) -> Typeset:
    typesetter = Typesetter()
    for block in blocks:
        typesetter.add(block)
    return typesetter.finish()


class Typesetter:
    """Fills pages from the top. A page grows to hold a table that is too wide or too tall."""

    def __init__(self) -> None:
        self._result = Typeset(Pdf.new(), [], [])
        self._font = ComposedFont(self._result.pdf)
        self._start_page()

    def add(self, block: Block) -> None:
        if isinstance(block, Paragraph):
            self._paragraph(block)
        elif isinstance(block, Table):
            self._table(block)
        else:
            self._picture(block)
        self._top += PARAGRAPH_GAP

    def finish(self) -> Typeset:
        self._end_page()
        self._font.embed()
        return self._result

    # Pages

    def _start_page(self) -> None:
        limits.check_pages(len(self._result.pages) + 1)
        self._page = Page(len(self._result.pages) + 1, WIDTH, HEIGHT)
        self._top: float = MARGIN
        self._operators: list[str] = []  # with y counted up from the top of the page
        self._images = Dictionary()
        self._tables = 0

    def _end_page(self) -> None:
        pdf, page = self._result.pdf, self._page
        content = "\n".join([f"1 0 0 1 0 {page.height:g} cm", *self._operators])
        added = pdf.add_blank_page()
        added.MediaBox = [0, 0, page.width, page.height]
        added.Contents = deflated(pdf, content.encode())
        added.Resources = Dictionary(Font=Dictionary(F=self._font.dictionary), XObject=self._images)
        self._result.pages.append(msgpack.encode(page))

    def _make_room(self, height: float) -> bool:
        """Start a new page if this much does not fit, and say whether that was done."""
        is_full = self._top + height > HEIGHT - MARGIN and bool(self._operators)
        if is_full:
            self._end_page()
            self._start_page()
        self._page.height = max(self._page.height, round(self._top + height + MARGIN))
        return is_full

    def _widen(self, right: float) -> None:
        self._page.width = max(self._page.width, round(right + MARGIN))

    def _draw(self, line: SetLine, left: float, top: float, size: float) -> list[Word]:
        baseline, words, shown = top + size, [], []
        for each in line:
            x, style = left + each.left, each.style
            box = Box(
                x, baseline - ASCENT * each.size, left + each.right, baseline + DESCENT * each.size
            )
            word = Word(each.text, box, each.size, bold=style.bold, italic=style.italic)
            word.struck = style.struck
            words.append(word)
            if style.uri:
                self._page.links.append(Link(box, style.uri))
            if style.struck:
                self._fill(Box(x, box.centre[1], box.right, box.centre[1] + RULE))
            string = f"/F {each.size:.3f} Tf<{each.shaped.codes}>Tj"
            shown.append((x, f"1 0 0 1 {x:.1f} {-baseline:.1f} Tm{string}"))
        if shown:
            self._operators += ["BT", *(operator for _, operator in sorted(shown)), "ET"]
        return words

    def _fill(self, box: Box, grey: float = 0) -> None:
        rectangle = f"{box.left:.2f} {-box.bottom:.2f} {box.width:.2f} {box.height:.2f}"
        self._operators.append(f"{grey} g {rectangle} re f 0 g")

    # Paragraphs

    def _paragraph(self, paragraph: Paragraph) -> None:
        left, size = MARGIN + min(INDENT * paragraph.level, MAX_INDENT), float(TEXT_SIZE)
        is_fixed_pitch = paragraph.kind in ("plain", "preformatted")
        if is_fixed_pitch:
            size = FIXED_PITCH_SIZE
        elif paragraph.kind == "heading":
            left, size = MARGIN, HEADING_SIZES[min(paragraph.level, len(HEADING_SIZES)) - 1]
            self._top += PARAGRAPH_GAP if self._operators else 0
            self._make_room(4 * LEADING * size)  # so that some of its text follows it
        wrapper, width = Wrapper(self._font, size, is_fixed_pitch), float(WIDTH - MARGIN - left)
        if is_fixed_pitch:
            width = min(max(width, wrapper.columns_width(paragraph.runs)), MAX_FIXED_PITCH_WIDTH)
        words: list[Word] = []
        for line in wrapper.lines(paragraph.runs, width):
            if line and self._top + LEADING * size > HEIGHT - MARGIN:
                self._add_region(paragraph, words)
                words = []
                self._make_room(LEADING * size)
            if line:
                self._widen(left + width)
                self._page.lines.append(Line(self._draw(line, left, self._top, size)))
                words += self._page.lines[-1].words
            self._top += LEADING * size if self._operators else 0
        self._add_region(paragraph, words)

    def _add_region(self, paragraph: Paragraph, words: list[Word]) -> None:
        if kind := REGIONS.get(paragraph.kind):
            level = paragraph.level if kind in ("heading", "item") else 0
            self._page.add_region(Region(kind, level), words)

    # Tables

    def _table(self, table: Table) -> None:
        if len({c.row for c in table.cells}) < 2 or len({c.column for c in table.cells}) < 2:
            for cell in table.cells:  # a single row or column is no table
                self._paragraph(Paragraph(cell.runs))
            return
        wrapper = Wrapper(self._font, TABLE_SIZE)
        widths = _column_widths(table, wrapper)
        edges = list(accumulate(widths, initial=float(MARGIN)))
        first_row, continues = 0, False  # of the part of the table on this page
        for cells in _row_groups(table.cells, len(widths)):
            inner = [
                edges[c.column + c.columns] - edges[c.column] - 2 * CELL_PADDING_X for c in cells
            ]
            lines = [list(wrapper.lines(c.runs, w)) for c, w in zip(cells, inner, strict=True)]
            heights, start = _row_heights(cells, lines), cells[0].row
            if self._make_room(sum(heights)):
                first_row, continues = start, start > 0
            self._widen(edges[-1])
            tops = list(accumulate(heights, initial=self._top))
            rows: dict[int, list[list[list[Word]]]] = defaultdict(list)
            for cell, own in zip(cells, lines, strict=True):
                top, bottom = tops[cell.row - start], tops[cell.row - start + cell.rows]
                box = Box(edges[cell.column], top, edges[cell.column + cell.columns], bottom)
                place = cell.row - first_row, cell.column, cell.rows, cell.columns
                at = GridCell(self._tables, *place, cell.is_header, continues)
                drawn = self._cell(cell, own, box, is_first_row=at.row == 0)
                self._page.add_region(Region("cell", cell=at), [w for ws in drawn for w in ws])
                rows[cell.row].append(drawn)
            for row in rows.values():
                self._page.lines += _row_lines(row)
            self._top = tops[-1]
        self._tables += 1
        self._top += PARAGRAPH_GAP

    def _cell(
        self, cell: Cell, lines: list[SetLine], box: Box, is_first_row: bool
    ) -> list[list[Word]]:
        left, top, right, bottom = box
        sides = [Box(left, bottom, right, bottom), Box(right, top, right, bottom)]
        sides += [Box(left, top, left, bottom)] if cell.column == 0 else []
        sides += [Box(left, top, right, top)] if is_first_row else []
        for side in sides:
            self._page.rules.append(side.grown(RULE / 2))
            self._fill(self._page.rules[-1], grey=0.6)
        drawn = []
        for number, line in enumerate(lines):
            x = left + CELL_PADDING_X
            if cell.is_right_aligned and line:
                x = right - CELL_PADDING_X - max(word.right for word in line)
            y = top + CELL_PADDING_Y + number * LEADING * TABLE_SIZE
            drawn.append(self._draw(line, x, y, TABLE_SIZE))
        return list(filter(None, drawn))

    # Pictures

    def _picture(self, picture: Picture) -> None:
        file = io.BytesIO(picture.data)
        try:
            image = Image.open(file, formats=PICTURE_FORMATS)
            limits.check_pixels(*image.size, limits.MAX_READ_PIXELS)
            if min(image.size) < MIN_PICTURE_SIDE:
                return
            encoded = to_pdf.encode(image, file)
        except (OSError, ValueError, SyntaxError, DocumentError, Image.DecompressionBombError):
            self._result.damaged_pictures.append(picture.name)
            return
        scale = picture.width / image.width or POINTS_PER_PIXEL
        scale = min(scale, (WIDTH - 2 * MARGIN) / image.width, (HEIGHT - 2 * MARGIN) / image.height)
        width, height = scale * image.width, scale * image.height
        self._make_room(height)
        name = f"/Image{len(self._images)}"
        entries = Object.parse(bytes(PdfDict(encoded.entries)))
        entries.Type, entries.Subtype = Name.XObject, Name.Image
        self._images[name] = self._result.pdf.make_stream(encoded.data, entries)
        bottom = self._top + height
        self._operators.append(
            f"q {width:.2f} 0 0 {height:.2f} {MARGIN} {-bottom:.2f} cm {name} Do Q"
        )
        self._page.figures.append(Box(MARGIN, self._top, MARGIN + width, bottom))
        self._top = bottom


def _column_widths(table: Table, wrapper: Wrapper) -> list[float]:
    """Wide enough for each cell's lines. Outside a sheet, narrower if that fits the page."""
    count = max(cell.column + cell.columns for cell in table.cells)
    limits.check_cells(count * max(cell.row + cell.rows for cell in table.cells))
    least, most = [float(MIN_COLUMN_WIDTH)] * count, [float(MIN_COLUMN_WIDTH)] * count
    for cell in sorted(table.cells, key=lambda cell: cell.columns):
        span = range(cell.column, cell.column + cell.columns)
        word, line = wrapper.widths(cell.runs)
        # A word is cut only if it is several times as wide as the widest column.
        word = min(word, 4 * MAX_COLUMN_WIDTH)
        for widths, text in ((least, word), (most, max(word, min(line, MAX_COLUMN_WIDTH)))):
            missing = text + 2 * CELL_PADDING_X - sum(widths[column] for column in span)
            for column in span if missing > 0 else ():
                widths[column] += missing / cell.columns
    most = list(map(max, least, most))
    room = WIDTH - 2 * MARGIN
    if table.is_sheet or sum(most) <= room:
        return most
    share = max((room - sum(least)) / (sum(most) - sum(least) or 1), MIN_SHARE_OF_LINE)
    return [low + (high - low) * share for low, high in zip(least, most, strict=True)]


def _row_groups(cells: list[Cell], columns: int) -> Iterator[list[Cell]]:
    """Each row, or the rows that a span joins, with an empty cell in every free position."""
    by_row: dict[int, dict[int, Cell]] = defaultdict(dict)
    for cell in cells:
        by_row[cell.row][cell.column] = cell
    free_from, group = [0] * columns, []
    for row in range(max(cell.row + cell.rows for cell in cells)):
        own = by_row.pop(row, {})
        for column in range(columns):
            if free_from[column] > row:
                continue
            cell = own.get(column) or Cell([], row, column)
            # Spans can be written so that they overlap. The later one gives way.
            others = range(column + 1, column + cell.columns)
            cell.columns = next((c for c in others if free_from[c] > row), others.stop) - column
            free_from[column : column + cell.columns] = [row + cell.rows] * cell.columns
            group.append(cell)
        if max(free_from) == row + 1:
            yield group
            group = []


def _row_heights(cells: list[Cell], lines: list[list[SetLine]]) -> list[float]:
    start, line_height = cells[0].row, LEADING * TABLE_SIZE
    heights = [line_height + 2 * CELL_PADDING_Y] * (max(c.row + c.rows for c in cells) - start)
    for cell, own in sorted(zip(cells, lines, strict=True), key=lambda pair: pair[0].rows):
        first, stop = cell.row - start, cell.row - start + cell.rows
        missing = len(own) * line_height + 2 * CELL_PADDING_Y - sum(heights[first:stop])
        heights[stop - 1] += max(missing, 0)
    return heights


def _row_lines(cells: list[list[list[Word]]]) -> list[Line]:
    """A row is one line if each cell has one at most. Otherwise it is read cell by cell."""
    lines = [words for cell in cells for words in cell]
    if lines and all(len(cell) <= 1 for cell in cells):
        return [Line([word for words in lines for word in words])]
    return list(map(Line, lines))
