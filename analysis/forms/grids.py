"""What tables say about the phrases in them: some hold data, others are forms in boxes."""

from analysis.forms import wording
from analysis.forms.phrases import SMALLER, Phrase
from analysis.tables import Cell, Table
from analysis.words import WordKey, identity
from ocr.page import Line

SAMPLE = 200  # cells that are enough to judge a table by


def note_tables(phrases: list[Phrase], tables: list[Table]) -> None:
    """Set `in_table` and `faces` on the phrases."""
    data: set[WordKey] = set()
    facing: dict[WordKey, WordKey] = {}
    for table in tables:
        if _holds_data(table):
            data.update(identity(word) for cell in table.cells for word in cell.words)
        else:
            facing.update(_facing_cells(table))
    for phrase in phrases if tables else ():
        phrase.in_table = identity(phrase.words[0]) in data
        phrase.faces = facing.get(identity(phrase.words[-1]))


def _holds_data(table: Table) -> bool:
    """Whether it is rows of like things, with few labels outside its header and its totals."""
    if table.rows < 3 or (table.columns < 3 and not table.header_rows):
        return False
    cells = [cell for cell in table.cells if cell.words and not cell.header][:SAMPLE]
    texts = [Line(cell.words).text for cell in cells]
    figures = sum(not wording.has_letters(text) for text in texts)
    keys = sum(":" in text or _has_own_label(cell) for cell, text in zip(cells, texts, strict=True))
    # Among columns of figures, "Service fee" is an item and no label.
    if table.columns < 3 or figures < 0.45 * len(cells):
        keys += sum(wording.names_something(text) and not wording.is_total(text) for text in texts)
    return keys < 0.25 * len(cells)


def _has_own_label(cell: Cell) -> bool:
    """Whether small print stands over its content."""
    first, last = cell.words[0], cell.words[-1]
    return first.size < SMALLER * last.size and first.box.centre[1] < last.box.top


def _facing_cells(table: Table) -> dict[WordKey, WordKey]:
    """In a table of two rows or two columns, the last word of each label and its value's first."""
    if table.columns == 2:
        down, across = 0, 1
    elif table.rows == 2 and table.header_rows == 1:
        down, across = 1, 0
    else:
        return {}
    cells = {(c.row, c.column): c for c in table.cells if c.words and not _has_own_label(c)}
    return {
        identity(cell.words[-1]): identity(cells[row + down, column + across].words[0])
        for (row, column), cell in cells.items()
        if (row + down, column + across) in cells
    }
