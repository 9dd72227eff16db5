"""What tables say about the phrases in them: some hold data, others are forms in boxes."""

from collections.abc import Iterable
from itertools import dropwhile, groupby, takewhile

from analysis import wording
from analysis.forms import vocabulary
from analysis.forms.phrases import Phrase
from analysis.tables import Cell, Table
from analysis.tables.model import are_bold
from analysis.words import identity
from ocr.page import Line

SAMPLE = 200  # cells that are enough to judge a table by


def note_tables(phrases: list[Phrase], tables: list[Table]) -> None:
    """Tell each phrase what its place in a table says about it."""
    starting = {identity(phrase.words[0]): phrase for phrase in phrases if tables}
    ending = {identity(phrase.words[-1]): phrase for phrase in phrases if tables}

    def phrases_in(cells: Iterable[Cell]) -> list[Phrase]:
        keys = (identity(word) for cell in cells for word in cell.words)
        return [starting[key] for key in keys if key in starting]

    for table in tables:
        if _has_label_columns(table):
            facing = list(zip(table.cells[::2], table.cells[1::2], strict=True))
            for label, value in facing:
                for phrase in phrases_in([label])[-1:]:
                    phrase.is_label = True
                    phrase.room = None if value.words or value.marks else value.box
        elif _holds_data(table) or _lists_prices(table):
            facing = _closing_sums(table)
            in_sums = {label.row for label, _ in facing}
            for row in (row for row in _filled_rows(table) if row[0].row not in in_sums):
                is_record = _is_record(row)
                for phrase in phrases_in(row):
                    phrase.in_table, phrase.in_record = True, is_record
        else:
            facing = _facing_cells(table)
            if table.rows == 2 and table.header_rows == 1 and table.columns > 2:
                for phrase in phrases_in(cell for cell in table.cells if cell.row):
                    phrase.answers = True
        for label, value in facing:
            if label.words and value.words and (key := ending.get(identity(label.words[-1]))):
                key.faces = identity(value.words[0])


def _has_label_columns(table: Table) -> bool:
    """Whether its columns are labels and their values by turns, with no header over them."""
    if table.columns not in (2, 4, 6) or len(table.cells) != table.rows * table.columns:
        return False
    labels, values = table.cells[:SAMPLE:2], table.cells[1:SAMPLE:2]
    texts = [label.text for label in labels if label.words]
    if any(map(vocabulary.is_datum, texts)) or any(cell.has_own_label for cell in table.cells):
        return False
    first_row = [value for value in values[: table.columns // 2] if value.words]
    if any(each.words[0].bold or vocabulary.is_stock_label(each.text) for each in first_row):
        return False
    named = [label.column for label in labels if vocabulary.names_something(label.text)]
    if sum(vocabulary.names_something(value.text) for value in values) > len(named) / 3:
        return False
    return are_bold(labels) or (
        len(named) > 0.6 * len(texts) and len(set(named)) == table.columns // 2
    )


def _is_record(row: list[Cell]) -> bool:
    """Whether it is an item or a transaction with its price, in which no colon makes a field."""
    texts = [cell.text for cell in row if any(map(str.isalnum, cell.text))]
    if len(texts) < 3 or not any(map(vocabulary.is_price, texts)):
        return False
    return not any(vocabulary.is_total(text) or vocabulary.has_colon(text) for text in texts)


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


def _facing_cells(table: Table) -> list[tuple[Cell, Cell]]:
    """In a table of two rows or two columns, each label with its value."""
    if table.columns == 2:
        down, across = 0, 1
    elif table.rows == 2 and table.header_rows == 1:
        down, across = 1, 0
    else:
        return []
    cells = {(cell.row, cell.column): cell for cell in table.cells if not cell.has_own_label}
    return [
        (cell, cells[row + down, column + across])
        for (row, column), cell in cells.items()
        if (row + down, column + across) in cells
    ]
