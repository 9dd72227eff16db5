"""The `markdown` output: headings, paragraphs, lists and tables in reading order."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from analysis import AnalysedPage
from analysis.layout import Kind, Region, SetLine, find_layout, rejoined
from analysis.layout.headings import SECTION_NUMBER
from analysis.layout.lists import is_number, marker
from analysis.markdown.checkboxes import with_checkboxes
from analysis.markdown.escaping import escape, escape_line
from analysis.spelling import Spelling
from analysis.tables import Table

LINE_BREAK = "  \n"
SAME_SIZE = 1.09  # headings within this ratio are of one level
SAME_SCANNED_SIZE = 1.15  # measured from ink, sizes waver by a pixel or two
DEEPEST = 6


class Heading(NamedTuple):
    text: str
    size: float
    is_title: bool
    scanned: bool

    @property
    def depth(self) -> int:
        """That of its number: 0 for "2", 1 for "2.3"."""
        number = SECTION_NUMBER.match(self.text)
        return number[1].count(".") if number else 0


def write_markdown(pages: Iterable[AnalysedPage], folder: Path) -> list[str]:
    spelling = Spelling(analysed.page for analysed in pages)
    regions = (
        region for each in pages for region in find_layout(with_checkboxes(each), each.tables)
    )
    # A heading's level depends on all the others, so the text waits until they are known.
    parts = [part for region in rejoined(regions) if (part := _render(region, spelling))]
    levels = _levels([part for part in parts if isinstance(part, Heading)])
    texts = (f"{'#' * levels[p]} {escape(p.text)}" if isinstance(p, Heading) else p for p in parts)
    with (folder / "document.md").open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\n" * bool(index) + text + "\n" for index, text in enumerate(texts))
    return ["document.md"]


def _render(region: Region, spelling: Spelling) -> str | Heading:
    if region.table:
        return _table(region.table)
    if region.kind is Kind.LIST:
        return "\n".join(_items(region.items, spelling))
    if region.kind in (Kind.TITLE, Kind.SECTION_HEADER):
        text = spelling.unwrap([line.text for line in region.lines])
        return Heading(
            text, region.size, region.kind is Kind.TITLE, region.lines[0].words[0].scanned
        )
    return LINE_BREAK.join(map(escape_line, _unwrapped(region.lines, spelling)))


def _unwrapped(lines: list[SetLine], spelling: Spelling) -> Iterator[str]:
    """The text between the line breaks that the author meant, as in an address."""
    texts = []
    for line in lines:
        texts.append(line.text)
        if not line.wraps or line is lines[-1]:
            yield spelling.unwrap(texts)
            texts = []


def _items(items: list[Region], spelling: Spelling) -> Iterator[str]:
    signs: list[str] = []  # of the last item at each depth
    for item in items:
        printed = marker(item.lines[0])
        previous = signs[item.depth] if item.depth < len(signs) else ""
        sign = _sign(printed, previous, nested=item.depth > 0)
        first, *rest = _unwrapped(item.lines, spelling)
        if sign == printed or not is_number(printed):
            first = first.removeprefix(printed).lstrip()
        signs[item.depth :] = [sign]
        indent = " " * sum(len(outer) + 1 for outer in signs[:-1])
        hanging = LINE_BREAK + indent + " " * (len(sign) + 1)
        yield f"{indent}{sign} {hanging.join(map(escape_line, [first, *rest]))}"


def _sign(printed: str, previous: str, nested: bool) -> str:
    """The printed number if Markdown, which counts for itself, would show it. Else a bullet."""
    if not printed[:-1].isdecimal() or printed[0] == "0":
        return "-"
    if previous[:-1].isdecimal():
        return printed if int(printed[:-1]) == int(previous[:-1]) + 1 else "-"
    return printed if not nested or printed[:-1] == "1" else "-"


def _table(table: Table) -> str:
    """A pipe table. It has no spans, so a merged cell's text stands in its first row and column."""
    grid = [[""] * table.columns for _ in range(table.rows)]
    for cell in table.cells:
        grid[cell.row][cell.column] = escape(cell.text)
    grid.insert(1, ["---"] * table.columns)
    return "\n".join(f"| {' | '.join(row)} |" for row in grid)


def _levels(headings: list[Heading]) -> dict[Heading, int]:
    """Rank the headings by size, then by the depth of their numbers. Level 1 is for titles."""
    classes: dict[float, float] = {}
    largest = float("inf")
    same = SAME_SCANNED_SIZE if any(heading.scanned for heading in headings) else SAME_SIZE
    for size in sorted({heading.size for heading in headings}, reverse=True):
        largest = size if size * same < largest else largest
        classes[size] = -largest
    styles = sorted({(classes[heading.size], heading.depth) for heading in headings})
    first = 1 if any(heading.is_title for heading in headings) else 2
    levels = {style: min(level, DEEPEST) for level, style in enumerate(styles, first)}
    return {heading: levels[classes[heading.size], heading.depth] for heading in headings}
