"""The `markdown` output: headings, paragraphs, lists and tables in reading order."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from analysis import AnalysedPage
from analysis.layout import Kind, Region, StyledLine, find_layout, join_broken
from analysis.layout.headings import SECTION_NUMBER
from analysis.layout.lists import is_number, marker
from analysis.tables import Table
from analysis.text.geometry import SpatialIndex, split_runs
from analysis.text.hyphenation import Dehyphenator
from analysis.text.marks import draws_mark, mark_sign, page_marks
from analysis.text.words import unread_boxes, watermarks
from analysis.writers import thresholds as th
from ocr.page import Box, Line, Page, Word

LINE_BREAK = "  \n"
MAX_HEADING_LEVEL = 6
_STRIKE = "\ufdd0"  # a noncharacter, which Unicode reserves for such internal use
_INLINE_MARKUP = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#(?=#*$)")
_BLOCK_MARKUP = re.compile(r"^(?=[#>=]|[-+](?![\w.,])|:-)|^\d+(?=[.)](?: |$))")


class Heading(NamedTuple):
    text: str
    size: float
    is_title: bool
    scanned: bool

    @property
    def depth(self) -> int:
        """The depth of its section number: 0 for "2", and 1 for "2.3"."""
        number = SECTION_NUMBER.match(self.text)
        return number[1].count(".") if number else 0


def write_markdown(pages: Iterable[AnalysedPage], folder: Path) -> list[str]:
    hyphens = Dehyphenator(analysed.page for analysed in pages)
    comments: list[str] = []

    def regions() -> Iterator[Region]:
        for analysed in pages:
            yield from find_layout(with_checkboxes(analysed), analysed.tables)
            comments.extend(_comments(analysed.page))

    # A heading's level depends on all the others, so the text waits until they are known.
    parts: list[str | Heading] = []
    for region in join_broken(regions()):
        parts += filter(None, [_render(region, hyphens), *comments])
        comments.clear()
    parts += comments
    levels = _levels([part for part in parts if isinstance(part, Heading)])
    texts = (f"{'#' * levels[p]} {escape(p.text)}" if isinstance(p, Heading) else p for p in parts)
    with (folder / "document.md").open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\n" * bool(index) + text + "\n" for index, text in enumerate(texts))
    return ["document.md"]


def _comments(page: Page) -> Iterator[str]:
    """What the page has besides its text: watermarks, stamps and places that could not be read."""
    for line in watermarks(page):
        yield f"<!-- watermark on page {page.number}: {html.escape(line.text, quote=False)} -->"
    if unread_boxes(page):
        yield f"<!-- page {page.number} has text that could not be read -->"


def _text(words: list[Word]) -> str:
    """Struck-out runs are enclosed in a placeholder, which `escape` turns into tildes."""
    runs = ((struck, Line(list(run)).text) for struck, run in groupby(words, lambda w: w.struck))
    return " ".join([f"{_STRIKE}{text}{_STRIKE}" if struck else text for struck, text in runs])


def _render(region: Region, hyphens: Dehyphenator) -> str | Heading:
    if region.table:
        return _table(region.table)
    if region.kind is Kind.LIST:
        return "\n".join(_items(region.items, hyphens))
    if region.kind in (Kind.TITLE, Kind.SECTION_HEADER):
        text = hyphens.unwrap([_text(line.words) for line in region.lines])
        scanned = region.lines[0].words[0].scanned
        return Heading(text, region.size, region.kind is Kind.TITLE, scanned)
    return LINE_BREAK.join(map(escape_line, _unwrapped(region.lines, hyphens)))


def _unwrapped(lines: list[StyledLine], hyphens: Dehyphenator) -> Iterator[str]:
    """Join wrapped lines, but keep the breaks that the author meant, as in an address."""
    for run in split_runs(lines, lambda run, line: not run[-1].wraps):
        yield hyphens.unwrap([_text(line.words) for line in run])


def _items(items: list[Region], hyphens: Dehyphenator) -> Iterator[str]:
    signs: list[str] = []  # of the last item at each depth
    for item in items:
        printed = marker(item.lines[0])
        previous = signs[item.depth] if item.depth < len(signs) else ""
        sign = _sign(printed, previous, nested=item.depth > 0)
        first, *rest = _unwrapped(item.lines, hyphens)
        if sign == printed or not is_number(printed):
            first = first.removeprefix(printed).lstrip()
        signs[item.depth :] = [sign]
        indent = " " * sum(len(outer) + 1 for outer in signs[:-1])
        hanging = LINE_BREAK + indent + " " * (len(sign) + 1)
        yield f"{indent}{sign} {hanging.join(map(escape_line, [first, *rest]))}"


def _sign(printed: str, previous: str, nested: bool) -> str:
    """The printed number if Markdown's automatic numbering would show it, or else a bullet."""
    if not printed[:-1].isdecimal() or printed[0] == "0":
        return "-"
    if previous[:-1].isdecimal():
        return printed if int(printed[:-1]) == int(previous[:-1]) + 1 else "-"
    return printed if not nested or printed[:-1] == "1" else "-"


def _table(table: Table) -> str:
    """A pipe table. It has no spans, so a merged cell's text stands in its first row and column."""
    grid = [[""] * table.columns for _ in range(table.rows)]
    for cell in table.cells:
        grid[cell.row][cell.column] = escape(_text(cell.shown_words))
    grid.insert(1, ["---"] * table.columns)
    return "\n".join(f"| {' | '.join(row)} |" for row in grid)


def _levels(headings: list[Heading]) -> dict[Heading, int]:
    """Rank the headings by size, then by the depth of their numbers. Level 1 is for titles."""
    classes: dict[float, float] = {}
    largest = float("inf")
    same = th.SAME_SCANNED_SIZE if any(heading.scanned for heading in headings) else th.SAME_SIZE
    for size in sorted({heading.size for heading in headings}, reverse=True):
        largest = size if size * same < largest else largest
        classes[size] = -largest
    styles = sorted({(classes[heading.size], heading.depth) for heading in headings})
    first = 1 if any(heading.is_title for heading in headings) else 2
    levels = {style: min(level, MAX_HEADING_LEVEL) for level, style in enumerate(styles, first)}
    return {heading: levels[classes[heading.size], heading.depth] for heading in headings}


def with_checkboxes(analysed: AnalysedPage) -> Page:
    """The page with ☑ or ☐ as a word for each mark outside its tables."""
    page = analysed.page
    in_cells = {m.box for table in analysed.tables for cell in table.cells for m in cell.marks}
    marks = [mark for mark in page_marks(page) if mark.box not in in_cells]
    if not marks:
        return page
    lines = [Line(list(line.words)) for line in page.lines]
    near = SpatialIndex(page, ((word.box, (word, line)) for line in lines for word in line.words))
    for mark in marks:
        x, y = mark.box.centre
        reach = th.CHECKBOX_REACH * mark.box.width
        beside = near.touching(Box(x - reach, y, x + reach, y))
        if not beside:
            continue
        word, line = min(beside, key=lambda each: -each[0].box.x_overlap(mark.box))
        if word.text in ("X", "x") and draws_mark(word, mark):
            line.words.remove(word)
        elif word.box.contains((x, y)):
            continue  # typed as a character that is there already
        box = Box(mark.box.left, word.box.top, mark.box.right, word.box.bottom)
        place = sum(other.box.left < box.left for other in line.words)
        line.words.insert(place, Word(mark_sign(mark), box, word.size))
    return replace(page, lines=lines)


def escape(text: str) -> str:
    """Keep text in a heading or a table's cell from being taken for Markdown or HTML."""
    return _INLINE_MARKUP.sub(r"\\\g<0>", text).replace(_STRIKE, "~~")


def escape_line(text: str) -> str:
    """The same at the start of a line, where text could also begin a heading, list or quote."""
    return _BLOCK_MARKUP.sub(r"\g<0>\\", escape(text), count=1)
