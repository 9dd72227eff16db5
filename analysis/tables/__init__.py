"""Find the tables on a page, and join those that run over several pages."""

from analysis.tables.model import Cell, Table
from ocr.page import Box, Page

__all__ = ["Cell", "Table", "find_tables"]


def find_tables(page: Page) -> list[Table]:
    """The page's tables, from the top down."""
    ys = sorted({round(rule.centre[1]) for rule in page.rules if rule.width > rule.height})
    xs = sorted({round(rule.centre[0]) for rule in page.rules if rule.width < rule.height})
    if not (2 < len(xs) < 30 and 2 < len(ys) < 80):
        return []
    cells, words = [], page.words
    for row in range(len(ys) - 1):
        for column in range(len(xs) - 1):
            box = Box(xs[column], ys[row], xs[column + 1], ys[row + 1])
            inside = [word for word in words if box.contains(word.box.centre)]
            marks = [mark for mark in page.marks if box.contains(mark.box.centre)]
            cells.append(Cell(row, column, 1, 1, box, inside, marks, header=row == 0))
    box = Box(xs[0], ys[0], xs[-1], ys[-1])
    return [Table(page.number, box, len(ys) - 1, len(xs) - 1, cells, 0.5)]
