"""The `tables` output: one JSON file, one workbook, and each table as HTML and CSV."""

import csv
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from html import escape
from itertools import chain, groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import xlsxwriter
from msgspec.structs import asdict
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from analysis import AnalysedPage
from analysis.tables.joining import JoinedCell, JoinedRow, JoinedTable, join_tables
from analysis.writers import thresholds as th
from analysis.writers.jsonfile import json_list
from analysis.writers.numbers import decimal_mark, escape_formula, read_number

MAX_SHEET_ROWS = 1_048_576  # Excel's limit; a longer table continues on another sheet
TEXT = "@"  # the number format under which editing a cell does not turn it into a formula
JSON_FILE, WORKBOOK_FILE = "tables.json", "tables.xlsx"

_HTML_START = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<title>Table {number}</title>
<style>
table {{ border-collapse: collapse; font-family: sans-serif }}
th, td {{ border: 1px solid #999; padding: 0.2em 0.5em; vertical-align: top }}
</style>
</head>
<body>
<table>
"""
_HTML_END = "</table>\n</body>\n</html>\n"


def write_tables(pages: Iterable[AnalysedPage], folder: Path) -> list[str]:
    names = [JSON_FILE, WORKBOOK_FILE]
    tables = join_tables((each.page, each.tables) for each in pages)
    # The workbook has to know from the start whether it will fit into memory.
    first, cells = [], 0
    while cells <= th.MAX_CELLS_IN_MEMORY and (table := next(tables, None)):
        first.append(table)
        cells += len(table.rows) * table.columns
    with (
        json_list(folder / JSON_FILE, "tables") as add,
        Workbook(folder / WORKBOOK_FILE, streamed=cells > th.MAX_CELLS_IN_MEMORY) as book,
    ):
        for table in chain(first, tables):
            add(asdict(table))
            book.add(table)
            html_name, csv_name = f"table-{table.number}.html", f"table-{table.number}.csv"
            with (folder / html_name).open("w", encoding="utf-8") as file:
                file.writelines(_html(table))
            with (folder / csv_name).open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(_csv_row(row, table.columns) for row in table.rows)
            names += html_name, csv_name
    return names


def _csv_row(row: JoinedRow, columns: int) -> list[str]:
    """A merged cell's text stands in its first place, and the others stay empty."""
    fields = [""] * columns
    for cell in row.cells:
        fields[cell.column] = escape_formula(cell.text)
    return fields


def _html(table: JoinedTable) -> Iterator[str]:
    yield _HTML_START.format(number=table.number)
    for header, rows in groupby(table.rows, lambda row: row.header):
        tag = "thead" if header else "tbody"
        yield from chain([f"<{tag}>\n"], map(_html_row, rows), [f"</{tag}>\n"])
    yield _HTML_END


def _html_row(row: JoinedRow) -> str:
    cells = "".join(_html_cell(cell, "th" if row.header else "td") for cell in row.cells)
    return f'<tr data-page="{row.page}">{cells}</tr>\n'


def _html_cell(cell: JoinedCell, tag: str) -> str:
    spans = f' rowspan="{cell.row_span}"' if cell.row_span > 1 else ""
    spans += f' colspan="{cell.column_span}"' if cell.column_span > 1 else ""
    return f"<{tag}{spans}>{escape(cell.text)}</{tag}>"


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
        widths, header_rows = [th.MIN_COLUMN_WIDTH] * columns, 0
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
            sheet.set_column(column, column, min(width, th.MAX_COLUMN_WIDTH))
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
