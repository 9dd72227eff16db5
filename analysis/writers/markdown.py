"""The `markdown` output: the document's text and structure, without what repeats on its pages."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from analysis import AnalysedPage
from analysis.layout import Kind, Profile, Region, find_layout, join_broken
from analysis.layout.furniture import FurnitureFilter
from analysis.layout.levels import find_levels
from analysis.spool import Spool
from analysis.tables import Table
from analysis.tables.joining import PageTable, continuation
from analysis.text.geometry import SpatialIndex
from analysis.text.hyphenation import Dehyphenator
from analysis.text.marks import draws_mark, mark_sign, page_marks
from analysis.text.words import unread_boxes, watermarks
from analysis.writers import thresholds as th
from analysis.writers.markup import Passage, Renderer, comment, linked_words
from ocr.page import Box, Line, Page, Word

BATCH = 200  # passages that are spooled together


def write_markdown(pages: Iterable[AnalysedPage], folder: Path) -> list[str]:
    with (folder / "document.md").open("w", encoding="utf-8", newline="\n") as file:
        for index, (passage, _) in enumerate(passages(pages)):
            file.write("\n" * bool(index) + passage.framed(passage.parts) + "\n")
    return ["document.md"]


def passages(pages: Iterable[AnalysedPage]) -> Iterator[tuple[Passage, int]]:
    """The document's blocks, each with its level if it is a heading, or else 0."""
    # A heading's level depends on all the others, so the text waits on disk until they are known.
    spool, batch, ranks = Spool(list[Passage]), [], []
    for passage in _Document(pages).passages():
        batch.append(passage)
        ranks += [passage.rank] if passage.rank else []
        if len(batch) == BATCH:
            spool.extend(batch)
            batch = []
    spool.extend(batch)
    levels = find_levels(ranks)
    for passage in spool:
        if level := levels[passage.rank] if passage.rank else 0:
            passage.opening = "#" * level + " "
        yield passage, level


class _Document:
    def __init__(self, pages: Iterable[AnalysedPage]) -> None:
        self._pages = pages
        self._profile = Profile(pages)
        self._renderer = Renderer(Dehyphenator(analysed.page for analysed in pages))
        self._comments: deque[tuple[int, str]] = deque()  # each waits for that page's first block
        self._furniture = FurnitureFilter()
        self._last_table: tuple[PageTable, PageTable] | None = None  # its first and latest part

    def passages(self) -> Iterator[Passage]:
        for region in join_broken(self._regions()):
            page = region.places[0].page
            yield from self._comments_up_to(page)
            if region.kind is Kind.FIGURE:
                yield Passage(None, [comment("figure")])
            if region.lines or region.items:
                yield self._renderer.passage(region)
            for old in [number for number in self._renderer.links if number < page]:
                del self._renderer.links[old]
        yield from self._comments_up_to(float("inf"))

    def _comments_up_to(self, page: float) -> Iterator[Passage]:
        while self._comments and self._comments[0][0] <= page:
            yield Passage(None, [comment(self._comments.popleft()[1])])

    def _regions(self) -> Iterator[Region]:
        for index, analysed in enumerate(self._pages):
            page = with_checkboxes(analysed)
            self._comments += [(page.number, f"page {page.number}")] if index else []
            self._comments += [(page.number + 1, text) for text in _remarks(page)]
            self._renderer.links[page.number] = linked_words(page)
            regions = find_layout(page, analysed.tables, profile=self._profile)
            for region in regions:
                if region.table:
                    region.table = self._with_header(PageTable(analysed.page, region.table))
            yield from self._furniture.content(page, regions)

    def _with_header(self, part: PageTable) -> Table:
        """The table, with the header of its first part if it continues one and prints none."""
        first, last = self._last_table or (part, part)
        fit = continuation(first, last, part)
        self._last_table = (first if fit else part), part
        table, depth = part.table, first.table.header_rows
        if not fit or fit.repeated_rows or not depth or table.columns != first.table.columns:
            return table
        head = [cell for cell in first.table.cells if cell.row < depth]
        body = [replace(cell, row=cell.row + depth, header=False) for cell in table.cells]
        return replace(table, rows=table.rows + depth, cells=head + body)


def _remarks(page: Page) -> Iterator[str]:
    """What the page has besides its text: watermarks, stamps and places that could not be read."""
    for line in watermarks(page):
        yield f"watermark on page {page.number}: {line.text}"
    if unread_boxes(page):
        yield f"page {page.number} has text that could not be read"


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
