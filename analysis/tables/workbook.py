"""Write tables as the sheets of one Excel workbook."""

from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from analysis.tables.joining import JoinedRow, JoinedTable
from analysis.tables.numbers import decimal_mark, read_number

NARROWEST_COLUMN, WIDEST_COLUMN = 8, 60  # characters
MAX_CELLS_IN_MEMORY = 100_000  # about 80 MB; a larger workbook is streamed through temporary files
MAX_SHEET_ROWS = 1_048_576  # Excel's limit; a longer table continues on another sheet
TEXT = "@"  # the number format under which editing a cell does not turn it into a formula


class Workbook:
    def __init__(self, path: Path, streamed: bool) -> None:
        self._streamed = streamed
        self._scratch = TemporaryDirectory()
        mode = "constant_memory" if streamed else "in_memory"
        self._book = xlsxwriter.Workbook(path, {mode: True, "tmpdir": self._scratch.name})
        # A fixed date, so that the same tables give the same bytes.
        self._book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        self._formats: dict[tuple[str, bool], Format] = {}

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
        mark = decimal_mark(cell.text for row in table.rows if not row.header for cell in row.cells)
        rows = iter(table.rows)
        for index, _ in enumerate(range(0, len(table.rows), MAX_SHEET_ROWS), 1):
            name = f"Table {table.number}" + (f" ({index})" if index > 1 else "")
            sheet = self._book.add_worksheet(name)
            self._fill(sheet, islice(rows, MAX_SHEET_ROWS), table.columns, mark)
            if self._streamed:
                sheet._opt_close()  # or each sheet would keep a file open until the end

    def _fill(
        self, sheet: Worksheet, rows: Iterable[JoinedRow], columns: int, mark: str | None
    ) -> None:
        widths, header_rows = [NARROWEST_COLUMN] * columns, 0
        for index, row in enumerate(rows):
            header_rows += row.header
            for cell in row.cells:
                number = None if row.header else read_number(cell.text, mark)
                style = self._format(number.pattern if number else TEXT, row.header)
                if cell.row_span > 1 or cell.column_span > 1:
                    corner = index + cell.row_span - 1, cell.column + cell.column_span - 1
                    # Styling the rows below would end this row early in a streamed sheet.
                    blanks = None if self._streamed else style
                    sheet.merge_range(index, cell.column, *corner, "", blanks)
                    sheet.merged_cells.clear()  # only there to detect overlaps, and it grows
                if number:
                    sheet.write_number(index, cell.column, number.value, style)
                elif cell.text:
                    _write_text(sheet, index, cell.column, cell.text, style)
                if cell.column_span == 1:
                    widths[cell.column] = max(widths[cell.column], len(cell.text) + 2)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(width, WIDEST_COLUMN))
        if header_rows:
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
