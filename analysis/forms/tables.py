"""Mark the segments in tables. Some tables hold data, and others are forms drawn as boxes."""

from collections.abc import Iterable
from itertools import dropwhile, groupby, takewhile

from analysis.forms import thresholds as th
from analysis.forms import vocabulary
from analysis.forms.segments import Segment
from analysis.tables import Cell, Table, are_bold
from analysis.text import patterns
from analysis.text import thresholds as text_th
from analysis.text.words import word_key
from ocr.page import Line


def mark_table_segments(segments: list[Segment], tables: list[Table]) -> None:
    """Set the attributes of each segment that follow from its place in a table."""
    starting = {word_key(segment.words[0]): segment for segment in segments if tables}
    ending = {word_key(segment.words[-1]): segment for segment in segments if tables}

    def segments_in(cells: Iterable[Cell]) -> list[Segment]:
        keys = (word_key(word) for cell in cells for word in cell.words)
        return [starting[key] for key in keys if key in starting]

    for table in tables:
        if _has_label_columns(table):
            facing = list(zip(table.cells[::2], table.cells[1::2], strict=True))
            for label, value in facing:
                for segment in segments_in([label])[-1:]:
                    segment.is_label = True
                    segment.value_area = None if value.words or value.marks else value.box
        elif _holds_data(table) or _lists_prices(table):
            facing = _closing_sums(table)
            in_sums = {label.row for label, _ in facing}
            for row in (row for row in _filled_rows(table) if row[0].row not in in_sums):
                is_record = _is_record(row)
                for segment in segments_in(row):
                    segment.in_table, segment.in_record = True, is_record
                if len(texts := segments_in(row)) > 1 and _is_sum(texts):
                    texts[0].amount, texts[0].in_record = texts[1], False
        else:
            facing = _facing_cells(table)
            if _has_one_row(table) and table.columns > 2:
                entries = (cell for cell in table.cells if cell.row and not cell.has_own_label)
                for segment in segments_in(entries):
                    segment.under_label = True
                for label, value in facing:
                    keys, values = segments_in([label]), segments_in([value])
                    if len(values) == 1 and 0 < len(keys) == len({key.line for key in keys}):
                        keys[-1].heads = values[0]
        for label, value in facing:
            if label.words and value.words and (key := ending.get(word_key(label.words[-1]))):
                key.opposite = word_key(value.words[0])


def _has_label_columns(table: Table) -> bool:
    """Whether its columns are labels and their values by turns, with no header over them."""
    if table.columns not in (2, 4, 6) or len(table.cells) != table.rows * table.columns:
        return False
    labels, values = table.cells[: th.SAMPLE : 2], table.cells[1 : th.SAMPLE : 2]
    texts = [label.text for label in labels if label.words]
    if any(map(vocabulary.is_data, texts)) or any(cell.has_own_label for cell in table.cells):
        return False
    first_row = [value for value in values[: table.columns // 2] if value.words]
    if any(each.words[0].bold or vocabulary.is_known_label(each.text) for each in first_row):
        return False
    named = [label.column for label in labels if vocabulary.is_label_like(label.text)]
    if sum(vocabulary.is_label_like(value.text) for value in values) > len(named) / 3:
        return False
    in_every_column = len(set(named)) == table.columns // 2
    mostly_named = in_every_column and len(named) > th.LABEL_COLUMN * len(texts)
    return mostly_named or are_bold(labels)


def _is_sum(row: list[Segment]) -> bool:
    """Whether it is a total's label and its amounts."""
    label, *amounts = row
    is_total = len(amounts) == 1 and vocabulary.is_total(label.text)
    is_named = (is_total or patterns.is_sum(label.text)) and not vocabulary.is_data(label.text)
    return is_named and all(patterns.is_price(amount.text) for amount in amounts)


def _is_record(row: list[Cell]) -> bool:
    """Whether it is an item or a transaction with its price, in which no colon makes a field."""
    texts = [cell.text for cell in row if any(map(str.isalnum, cell.text))]
    if len(texts) < 3 or not any(map(patterns.is_price, texts)):
        return False
    return not any(vocabulary.is_total(text) or vocabulary.has_colon(text) for text in texts)


def _has_one_row(table: Table) -> bool:
    """Whether it is a header over one row, or a form's grid with only its first row filled in."""
    if table.header_rows != 1 or any(cell.words for cell in table.cells if cell.row > 1):
        return False
    return table.rows == 2 or not _is_record([cell for cell in table.cells if cell.row == 1])


def _holds_data(table: Table) -> bool:
    """Whether it is rows of like things, with few labels outside its header and its totals."""
    if table.rows < 3 or _has_one_row(table) or (table.columns < 3 and not table.header_rows):
        return False
    cells = [cell for cell in table.cells if cell.words and not cell.header][: th.SAMPLE]
    texts = [Line(cell.words).text for cell in cells]
    figures = sum(not patterns.has_letters(text) for text in texts)
    keys = sum(":" in text or cell.has_own_label for cell, text in zip(cells, texts, strict=True))
    # Among columns of figures, "Service fee" is an item and no label.
    if table.columns < 3 or figures < th.NUMERIC_CELLS * len(cells):
        keys += sum(vocabulary.is_label_like(t) and not vocabulary.is_total(t) for t in texts)
    return keys < th.MAX_KEY_CELLS * len(cells)


def _lists_prices(table: Table) -> bool:
    """Whether it is a receipt's items, whose names are no labels, each beside its price."""
    if table.columns != 2:
        return False
    rows = [row for row in _filled_rows(table)[: th.SAMPLE] if len(row) == 2]
    items = list(takewhile(lambda row: not vocabulary.is_total(row[0].text), rows))
    names = [name.text for name, price in items if patterns.is_price(price.text)]
    priced = sum(not (vocabulary.has_colon(n) or vocabulary.is_label_like(n)) for n in names)
    return priced >= max(2, len(items) / 2)


def _closing_sums(table: Table) -> list[tuple[Cell, Cell]]:
    """The labels and amounts from the first total to the end: tax, cash, change and the like."""
    last = reversed(_filled_rows(table)[-text_th.MAX_SUM_LINES :])
    pairs = [(row[0], row[1]) for row in takewhile(lambda row: len(row) == 2, last)]
    return list(dropwhile(lambda pair: not vocabulary.is_total(pair[0].text), reversed(pairs)))


def _filled_rows(table: Table) -> list[list[Cell]]:
    filled = (cell for cell in table.cells if cell.words)
    return [list(row) for _, row in groupby(filled, lambda cell: cell.row)]


def _facing_cells(table: Table) -> list[tuple[Cell, Cell]]:
    """In a table of two rows or two columns, each label with its value."""
    if table.columns == 2:
        down, across = 0, 1
    elif _has_one_row(table):
        down, across = 1, 0
    else:
        return []
    cells = {(cell.row, cell.column): cell for cell in table.cells if not cell.has_own_label}
    pairs = ((cell, cells.get((cell.row + down, cell.column + across))) for cell in cells.values())
    return [(label, value) for label, value in pairs if value]
