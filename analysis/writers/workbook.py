"""The workbook of the `tables` output: a sheet for each table, with numbers as numbers."""

from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from analysis.tables.joining import JoinedCell, JoinedRow, JoinedTable
from analysis.text.numbers import ColumnSurvey, Notation, is_ambiguous, notations, read_number
from analysis.text.words import STRUCK
from analysis.writers import thresholds as th

MAX_SHEET_ROWS = 1_048_576  # Excel's limit; a longer table continues on another sheet
TEXT = "@"  # the number format under which editing a cell does not turn it into a formula
DOUBTFUL_COLOUR = "#FFEB9C"


class CellStyle(NamedTuple):
    pattern: str
    bold: bool
    struck: bool
    doubtful: bool


class Workbook:
    def __init__(self, path: Path, streamed: bool) -> None:
        self._streamed = streamed
        self._scratch = TemporaryDirectory()
        mode = "constant_memory" if streamed else "in_memory"
        self._book = xlsxwriter.Workbook(path, {mode: True, "tmpdir": self._scratch.name})
        # A fixed date, so that the same tables give the same bytes.
        self._book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        self._formats: dict[CellStyle, Format] = {}
        self._notes = 0

    def __enter__(self) -> "Workbook":
        return self

    def __exit__(self, *_: object) -> None:
        if not self._book.worksheets():
            self._book.add_worksheet("No tables")
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that XlsxWriter wrapped
        finally:
            self._scratch.cleanup()

    def add(self, table: JoinedTable) -> None:
        surveys = [ColumnSurvey() for _ in range(table.columns)]
        for cell in (cell for row in table.rows if not row.header for cell in row.cells):
            surveys[cell.column].add(_standing_text(cell))
        columns, rows = notations(surveys), iter(table.rows)
        for index, _ in enumerate(range(0, len(table.rows), MAX_SHEET_ROWS), 1):
            name = f"Table {table.number}" + (f" ({index})" if index > 1 else "")
            sheet = self._book.add_worksheet(name)
            self._fill(sheet, islice(rows, MAX_SHEET_ROWS), columns)
            if self._streamed:
                sheet._opt_close()  # or each sheet would keep a file open until the end

    def _fill(self, sheet: Worksheet, rows: Iterable[JoinedRow], columns: list[Notation]) -> None:
        widths, header_rows = [th.MIN_COLUMN_WIDTH] * len(columns), 0
        for index, row in enumerate(rows):
            header_rows += row.header
            for cell in row.cells:
                self._write(sheet, index, cell, None if row.header else columns[cell.column])
                if cell.column_span == 1:
                    widths[cell.column] = max(widths[cell.column], len(cell.text) + 2)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(width, th.MAX_COLUMN_WIDTH))
        if header_rows:
            sheet.freeze_panes(header_rows, 0)

    def _write(
        self, sheet: Worksheet, row: int, cell: JoinedCell, notation: Notation | None
    ) -> None:
        """Write one cell. A header's cells have no notation, and are always text."""
        standing = _standing_text(cell)
        number = read_number(standing, notation) if notation else None
        ambiguous = notation is not None and not number and is_ambiguous(standing, notation)
        note, all_struck = _note(cell, ambiguous), cell.struck and not standing
        pattern = number.pattern if number else TEXT
        style = self._format(CellStyle(pattern, notation is None, all_struck, bool(note)))
        if cell.row_span > 1 or cell.column_span > 1:
            corner = row + cell.row_span - 1, cell.column + cell.column_span - 1
            # Styling the rows below would end this row early in a streamed sheet.
            sheet.merge_range(row, cell.column, *corner, "", None if self._streamed else style)
            sheet.merged_cells.clear()  # only there to detect overlaps, and it grows
        if number:
            sheet.write_number(row, cell.column, number.value, style)
        elif cell.text:
            text = STRUCK.sub(r"\1", cell.text) if all_struck else cell.text
            write_text(sheet, row, cell.column, text, style)
        elif note:
            sheet.write_blank(row, cell.column, None, style)
        if note and self._notes < th.MAX_NOTES:
            self._notes += 1
            sheet.write_comment(row, cell.column, note, {"x_scale": 2})

    def _format(self, style: CellStyle) -> Format:
        if style not in self._formats:
            self._formats[style] = self._book.add_format(
                {
                    "num_format": style.pattern,
                    "bold": style.bold,
                    "font_strikeout": style.struck,
                    "valign": "top",
                    "text_wrap": style.pattern == TEXT,
                    **({"bg_color": DOUBTFUL_COLOUR} if style.doubtful else {}),
                }
            )
        return self._formats[style]


def _standing_text(cell: JoinedCell) -> str:
    """The cell's text without what is struck out."""
    return " ".join(STRUCK.sub("", cell.text).split()) if cell.struck else cell.text


def _note(cell: JoinedCell, ambiguous: bool) -> str:
    """Why a person should compare the cell with the page, if there is a reason."""
    if not cell.confidence:
        return "Something here could not be read. Compare it with the page."
    if cell.confidence < th.DOUBTFUL:
        return f"This may be wrong (confidence {cell.confidence:.2f}). Compare it with the page."
    if cell.struck:
        return "Struck out on the page: " + ", ".join(STRUCK.findall(cell.text))
    if ambiguous:
        return "It is not clear which number this is, so it is text and no sum includes it."
    return ""


def write_text(sheet: Worksheet, row: int, column: int, text: str, style: Format) -> None:
    if text.startswith("<r>"):
        # XlsxWriter takes such a string for its own markup and would not escape it.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
