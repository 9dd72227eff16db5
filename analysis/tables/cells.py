"""Turn a grid into the finished table."""

from statistics import fmean

from analysis import wording
from analysis.tables.grid import Grid
from analysis.tables.model import Cell, Table
from analysis.tables.phrases import MarkWord
from analysis.tables.rulings import Drawing
from analysis.tables.spans import Span, find_spans
from ocr.direction import RIGHT_TO_LEFT
from ocr.page import Box, Page


def build_table(page: Page, grid: Grid, drawing: Drawing) -> Table:
    spans = find_spans(grid, drawing)
    header_rows = _header_depth(spans, grid)
    cells = [_cell(span, grid, span.top < header_rows) for span in spans]
    _restore_logical_order(cells, page)
    box = Box(grid.xs[0], grid.ys[0], grid.xs[-1], grid.ys[-1])
    rows, columns = len(grid.ys) - 1, len(grid.xs) - 1
    return Table(page.number, box, rows, columns, cells, _confidence(cells, grid))


def _cell(span: Span, grid: Grid, header: bool) -> Cell:
    words = [word for phrase in span.phrases for word in phrase.words]
    return Cell(
        row=span.top,
        column=span.first,
        row_span=span.bottom - span.top + 1,
        column_span=span.last - span.first + 1,
        box=Box(
            grid.xs[span.first], grid.ys[span.top], grid.xs[span.last + 1], grid.ys[span.bottom + 1]
        ),
        words=[w for word in words for w in (word.typed if isinstance(word, MarkWord) else [word])],
        marks=[word.mark for word in words if isinstance(word, MarkWord)],
        header=header,
    )


def _header_depth(spans: list[Span], grid: Grid) -> int:
    """The header goes on below a heading that spans columns, and as far as one spans rows."""
    depth = grid.header_rows
    while 0 < depth < len(grid.rows) - 1:
        lowest = [span for span in spans if span.top < depth <= span.bottom + 1]
        below = [span for span in spans if span.top == depth and span.phrases]
        reaches_down = any(span.bottom >= depth for span in lowest)
        has_subheadings = any(
            sum(over.first <= span.first <= over.last for span in below) > 1 for over in lowest
        )
        is_data = any(wording.is_amount(span.phrases[0].text) for span in below)
        if not (reaches_down or (has_subheadings and not is_data)):
            break
        depth += 1
    takes_all = any(span.top < depth and span.bottom == len(grid.rows) - 1 for span in spans)
    return 0 if takes_all else depth


def _restore_logical_order(cells: list[Cell], page: Page) -> None:
    """Text that does not run from left to right keeps the order in which the page has it."""
    unusual = [
        cell
        for cell in cells
        if len(cell.words) > 1
        and any(word.turn or RIGHT_TO_LEFT.match(word.text) for word in cell.words)
    ]
    if unusual:
        order = {id(word): index for index, word in enumerate(page.words)}
        for cell in unusual:
            cell.words.sort(key=lambda word: order[id(word)])


def _confidence(cells: list[Cell], grid: Grid) -> float:
    """Drawn dividers are certain; inferred ones are as sure as the grid is full."""
    drawn_columns = (len(grid.drawn_xs) - 1) / (len(grid.xs) - 1)
    drawn_rows = (len(grid.drawn_ys) - 1) / len(grid.rows)
    filled = fmean(bool(cell.words or cell.marks) for cell in cells)
    inferred = 0.5 + 0.4 * filled
    return round(inferred + (0.99 - inferred) * (drawn_columns + drawn_rows) / 2, 2)
