"""Sketch a page in plain text, one character to a square, and get it as the page model."""

import re
from textwrap import dedent

from analysis import analyse
from ocr.document import open_document
from ocr.page import Box, Line, Mark, Page, Word

WIDTH, HEIGHT, SIZE = 5.0, 12.0, 10.0
LEFT, TOP = 50.0, 150.0


def square(column, row, columns=1, rows=1):
    left, top = LEFT + column * WIDTH, TOP + row * HEIGHT
    return Box(left, top, left + columns * WIDTH, top + (rows - 1) * HEIGHT + SIZE)


def words_at(text, column, row, **style):
    return [
        Word(found[0], square(column + found.start(), row, len(found[0])), SIZE, **style)
        for found in re.finditer(r"\S+", text)
    ]


def fragments(sketch):
    """Each run of text; three spaces or more part two."""
    return [
        Line(words_at(found[0], found.start(), row))
        for row, text in enumerate(dedent(sketch).strip("\n").split("\n"))
        for found in re.finditer(r"\S+( {1,2}\S+)*", text)
    ]


def sketched(sketch, **members):
    """A page with one line for each row. ☐ and ☑ become printed marks, not words."""
    rows = dedent(sketch).strip("\n").split("\n")
    lines = [Line(words_at(re.sub("[☐☑]", " ", text), 0, row)) for row, text in enumerate(rows)]
    marks = [
        Mark(square(found.start(), row), found[0] == "☑")
        for row, text in enumerate(rows)
        for found in re.finditer("[☐☑]", text)
    ]
    return Page(1, 595, 842, [line for line in lines if line.words], marks=marks, **members)


def analysed(pdf, folder):
    """Every page of a PDF, given as bytes, through the real reader and the whole analysis."""
    path = folder / "document.pdf"
    path.write_bytes(pdf)
    with open_document(path) as document:
        pages = [document.read_page(number + 1) for number in range(document.page_count)]
    return [analyse(page, tables=True, forms=True) for page in pages]
