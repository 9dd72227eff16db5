"""Measures of a table that the filters share."""

from collections import Counter
from collections.abc import Callable
from statistics import fmean

from analysis.tables import Cell, Table
from analysis.tables import thresholds as th
from analysis.tables.candidate import Candidate
from analysis.text import patterns
from ocr.page import Box

Texts = list[list[str]]  # the texts in each column


def filled_cells(table: Table) -> list[Cell]:
    return [cell for cell in table.cells if cell.words or cell.marks]


def fill_of(table: Table) -> float:
    return len(filled_cells(table)) / len(table.cells)


def count_full_rows(filled: list[Cell]) -> int:
    return sum(count > 1 for count in Counter(cell.row for cell in filled).values())


def body_columns(table: Table) -> Texts:
    """The texts under the header, for each column that has any."""
    columns: Texts = [[] for _ in range(table.columns)]
    for cell in filled_cells(table):
        if not cell.header:
            columns[cell.column].append(cell.text)
    return [column for column in columns if column]


def share_of(texts: list[str], test: Callable[[str], bool]) -> float:
    return fmean(map(test, texts)) if texts else 0.0


def is_priced(table: Table) -> bool:
    """Whether most rows have a price after their label, as the sums of an invoice do."""
    rows = {cell.row for cell in table.cells if cell.column and patterns.is_price(cell.text)}
    return len(rows) >= max(th.MIN_DENSE_ROWS, th.NUMERIC_COLUMN * table.rows)


def has_ruled_rows(candidate: Candidate) -> bool:
    return bool(candidate.frame) and candidate.grid.has_ruled_rows


def lies_in(figures: list[Box], table: Table) -> bool:
    shared = (max(0, f.x_overlap(table.box)) * max(0, f.y_overlap(table.box)) for f in figures)
    return sum(shared) > table.box.area / 2


def is_numeric(table: Table) -> bool:
    """Whether a column after the first holds mostly numbers."""
    columns = body_columns(table)[1:]
    return any(share_of(column, patterns.is_value) > th.NUMERIC_COLUMN for column in columns)
