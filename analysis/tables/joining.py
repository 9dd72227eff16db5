"""Whole tables, put together from their parts on each page."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from analysis.failures import warn_on_error
from analysis.jsonfile import shown
from analysis.spool import Spool
from analysis.tables.continuation import Continuation, Part, continuation
from analysis.tables.model import Cell, Table
from ocr.page import Box, Page


class Place(Struct):
    page: int
    box: list[float]


class Checkbox(Struct):
    checked: bool
    box: list[float]
    confidence: float


class JoinedCell(Struct):
    column: int
    row_span: int
    column_span: int
    text: str
    box: list[float]
    confidence: float  # of its least certain word or checkbox
    checkboxes: list[Checkbox]


class JoinedRow(Struct):
    page: int
    header: bool
    cells: list[JoinedCell]  # those that start in this row


class JoinedTable(Struct):
    """A table as `tables.json` has it, with boxes where a viewer shows them."""

    number: int  # from 1
    columns: int
    confidence: float
    parts: list[Place]
    rows: Spool[JoinedRow]


def join_tables(pages: Iterable[tuple[Page, list[Table]]]) -> Iterator[JoinedTable]:
    """Each table of a document once, as soon as it is complete."""
    whole: JoinedTable | None = None
    ends: tuple[Part, Part] | None = None  # the first and the latest part of `whole`
    for page, tables in pages:
        for table in tables:
            part = Part(page, table)
            fit = None
            with warn_on_error(page, "check whether a table continues"):
                fit = continuation(*ends, part) if ends else None
            if whole and ends and fit:
                ends = ends[0], part
            else:
                if whole:
                    yield whole
                number = whole.number + 1 if whole else 1
                rows = Spool(list[JoinedRow])
                whole = JoinedTable(number, table.columns, table.confidence, [], rows)
                ends, fit = (part, part), Continuation(0, list(range(table.columns)))
            _append(whole, part, fit)
    if whole:
        yield whole


def _append(whole: JoinedTable, part: Part, fit: Continuation) -> None:
    page, table = part
    header_rows = 0 if whole.parts else table.header_rows
    rows = [JoinedRow(page.number, row < header_rows, []) for row in range(table.rows)]
    # A column that the part lacks comes back as empty cells, of no width, after its neighbour.
    starts = [*fit.columns, whole.columns]
    for cell in table.cells:
        first, last = starts[cell.column], starts[cell.column + cell.column_span - 1]
        cells = rows[cell.row].cells
        if cell.column == 0:
            cells += _blanks(page, cell, cell.box.left, range(first))
        cells.append(_joined_cell(page, cell, first, last - first + 1))
        missing = range(last + 1, starts[cell.column + cell.column_span])
        cells += _blanks(page, cell, cell.box.right, missing)
    whole.rows.extend(rows[fit.repeated_rows :])
    whole.parts.append(Place(page.number, shown(page, table.box)))
    whole.confidence = min(whole.confidence, table.confidence)


def _joined_cell(page: Page, cell: Cell, column: int, column_span: int) -> JoinedCell:
    checkboxes = [
        Checkbox(mark.checked, shown(page, mark.box), round(mark.confidence, 3))
        for mark in cell.marks
    ]
    confidences = [word.confidence for word in cell.words] + [box.confidence for box in checkboxes]
    confidence = round(min(confidences, default=1.0), 3)
    box = shown(page, cell.box)
    return JoinedCell(column, cell.row_span, column_span, cell.text, box, confidence, checkboxes)


def _blanks(page: Page, beside: Cell, x: float, columns: range) -> Iterator[JoinedCell]:
    for column in columns:
        box = shown(page, Box(x, beside.box.top, x, beside.box.bottom))
        yield JoinedCell(column, beside.row_span, 1, "", box, 1.0, [])
