"""What tables say about the phrases in them: some hold data, others are forms in boxes."""

from itertools import dropwhile, groupby, takewhile

from analysis import wording
from analysis.forms import vocabulary
from analysis.forms.phrases import Phrase
from analysis.tables import Cell, Table
from analysis.words import WordKey, identity
from ocr.page import Line

SAMPLE = 200  # cells that are enough to judge a table by


def note_tables(phrases: list[Phrase], tables: list[Table]) -> None:
    """Set `in_table`, `answers` and `faces` on the phrases."""
    data: set[WordKey] = set()
    answers: set[WordKey] = set()
    facing: dict[WordKey, WordKey] = {}
    for table in tables:
        if _holds_data(table) or _lists_prices(table):
            sums = _closing_sums(table)
            in_sums = {label.row for label, _ in sums}
            items = (cell for cell in table.cells if cell.row not in in_sums)
            data.update(identity(word) for cell in items for word in cell.words)
            facing.update((identity(k.words[-1]), identity(v.words[0])) for k, v in sums)
        else:
            facing.update(_facing_cells(table))
            if table.rows == 2 and table.header_rows == 1 and table.columns > 2:
                answers.update(identity(w) for c in table.cells if c.row for w in c.words)
    for phrase in phrases if tables else ():
        phrase.in_table = identity(phrase.words[0]) in data
        phrase.answers = identity(phrase.words[0]) in answers
        phrase.faces = facing.get(identity(phrase.words[-1]))


def _holds_data(table: Table) -> bool:
    """Whether it is rows of like things, with few labels outside its header and its totals."""
    if table.rows < 3 or (table.columns < 3 and not table.header_rows):
        return False
    cells = [cell for cell in table.cells if cell.words and not cell.header][:SAMPLE]
    texts = [Line(cell.words).text for cell in cells]
    figures = sum(not wording.has_letters(text) for text in texts)
    keys = sum(":" in text or cell.has_own_label for cell, text in zip(cells, texts, strict=True))
    # Among columns of figures, "Service fee" is an item and no label.
    if table.columns < 3 or figures < 0.45 * len(cells):
        keys += sum(
            vocabulary.names_something(text) and not vocabulary.is_total(text) for text in texts
        )
    return keys < 0.25 * len(cells)


def _lists_prices(table: Table) -> bool:
    """Whether it is a receipt's items, whose names are no labels, each beside its price."""
    if table.columns != 2:
        return False
    rows = [row for row in _filled_rows(table)[:SAMPLE] if len(row) == 2]
    items = list(takewhile(lambda row: not vocabulary.is_total(row[0].text), rows))
    priced = sum(
        vocabulary.is_price(price.text)
        and not (vocabulary.has_colon(name.text) or vocabulary.names_something(name.text))
        for name, price in items
    )
    return priced >= max(2, len(items) / 2)


def _closing_sums(table: Table) -> list[tuple[Cell, Cell]]:
    """The labels and amounts from the first total to the end: tax, cash, change and the like."""
    last = reversed(_filled_rows(table)[-wording.MOST_SUMS :])
    pairs = [(row[0], row[1]) for row in takewhile(lambda row: len(row) == 2, last)]
    return list(dropwhile(lambda pair: not vocabulary.is_total(pair[0].text), reversed(pairs)))


def _filled_rows(table: Table) -> list[list[Cell]]:
    filled = (cell for cell in table.cells if cell.words)
    return [list(row) for _, row in groupby(filled, lambda cell: cell.row)]


def _facing_cells(table: Table) -> dict[WordKey, WordKey]:
    """In a table of two rows or two columns, the last word of each label and its value's first."""
    if table.columns == 2:
        down, across = 0, 1
    elif table.rows == 2 and table.header_rows == 1:
        down, across = 1, 0
    else:
        return {}
    cells = {(c.row, c.column): c for c in table.cells if c.words and not c.has_own_label}
    return {
        identity(cell.words[-1]): identity(cells[row + down, column + across].words[0])
        for (row, column), cell in cells.items()
        if (row + down, column + across) in cells
    }
