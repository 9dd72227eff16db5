"""The `tables` output: one JSON file, one workbook, and each table as HTML and CSV."""

import csv
from collections.abc import Iterable, Iterator
from html import escape
from itertools import chain, groupby
from pathlib import Path

from msgspec.structs import asdict

from analysis import AnalysedPage
from analysis.tables.joining import JoinedCell, JoinedRow, JoinedTable, join_tables
from analysis.text.words import STRUCK
from analysis.writers import thresholds as th
from analysis.writers.formulas import escape_formula
from analysis.writers.jsonfile import json_list
from analysis.writers.workbook import DOUBTFUL_COLOUR, Workbook

JSON_FILE, WORKBOOK_FILE = "tables.json", "tables.xlsx"

_HTML_START = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<title>Table {number}</title>
<style>
table {{ border-collapse: collapse; font-family: sans-serif }}
th, td {{ border: 1px solid #999; padding: 0.2em 0.5em; vertical-align: top }}
.doubtful {{ background: {colour} }}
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
    yield _HTML_START.format(number=table.number, colour=DOUBTFUL_COLOUR)
    for header, rows in groupby(table.rows, lambda row: row.header):
        tag = "thead" if header else "tbody"
        yield from chain([f"<{tag}>\n"], map(_html_row, rows), [f"</{tag}>\n"])
    yield _HTML_END


def _html_row(row: JoinedRow) -> str:
    cells = "".join(_html_cell(cell, "th" if row.header else "td") for cell in row.cells)
    return f'<tr data-page="{row.page}">{cells}</tr>\n'


def _html_cell(cell: JoinedCell, tag: str) -> str:
    attributes = f' rowspan="{cell.row_span}"' if cell.row_span > 1 else ""
    attributes += f' colspan="{cell.column_span}"' if cell.column_span > 1 else ""
    if cell.confidence < th.DOUBTFUL:
        attributes += f' class="doubtful" data-confidence="{cell.confidence}"'
    text = STRUCK.sub(r"<del>\1</del>", escape(cell.text)) if cell.struck else escape(cell.text)
    return f"<{tag}{attributes}>{text}</{tag}>"
