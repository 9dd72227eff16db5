"""Write tables as the sheets of one Excel workbook."""

from datetime import UTC, datetime
from pathlib import Path

import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from analysis.tables.joining import JoinedTable
from analysis.tables.numbers import decimal_mark, read_number

NARROWEST_COLUMN, WIDEST_COLUMN = 8, 60  # characters
TEXT = "@"  # the number format under which editing a cell does not turn it into a formula


class Workbook:
    def __init__(self, path: Path) -> None:
        self._book = xlsxwriter.Workbook(path, {"in_memory": True})
        # A fixed date, so that the same tables give the same bytes.
        self._book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        self._formats: dict[tuple[str, bool], Format] = {}

    def __enter__(self) -> "Workbook":
        return self

    def __exit__(self, *_: object) -> None:
        if not self._book.worksheets():
            self._book.add_worksheet("No tables")
        self._book.close()

    def add(self, table: JoinedTable) -> None:
        sheet = self._book.add_worksheet(f"Table {table.number}")
        mark = decimal_mark(cell.text for row in table.rows if not row.header for cell in row.cells)
        widths = [NARROWEST_COLUMN] * table.columns
        for index, row in enumerate(table.rows):
            for cell in row.cells:
                number = None if row.header else read_number(cell.text, mark)
                style = self._format(number.pattern if number else TEXT, row.header)
                if cell.row_span > 1 or cell.column_span > 1:
                    corner = index + cell.row_span - 1, cell.column + cell.column_span - 1
                    sheet.merge_range(index, cell.column, *corner, "", style)
                if number:
                    sheet.write_number(index, cell.column, number.value, style)
                elif cell.text:
                    _write_text(sheet, index, cell.column, cell.text, style)
                if cell.column_span == 1:
                    widths[cell.column] = max(widths[cell.column], len(cell.text) + 2)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(width, WIDEST_COLUMN))
        if header_rows := sum(row.header for row in table.rows):
            sheet.freeze_panes(header_rows, 0)

    def _format(self, pattern: str, bold: bool) -> Format:
        if (pattern, bold) not in self._formats:
            self._formats[pattern, bold] = self._book.add_format(
                {"num_format": pattern, "bold": bold, "valign": "top", "text_wrap": pattern == TEXT}
            )
        return self._formats[pattern, bold]


def _write_text(sheet: Worksheet, row: int, column: int, text: str, style: Format) -> None:
    if text.startswith("<r>"):
        # XlsxWriter takes such a string for its own markup and would not escape it.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
