"""Tell a table from the boxes and the labelled fields of a form."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from itertools import pairwise, starmap
from statistics import median

from analysis.tables import Cell, are_bold
from analysis.tables import thresholds as th
from analysis.tables.candidate import Candidate
from analysis.tables.filters.measures import (
    filled_cells,
    has_ruled_rows,
    is_numeric,
)
from analysis.tables.phrases import Phrase
from analysis.tables.rulings import Drawing
from analysis.text import patterns
from ocr.page import Word

_BOX_LABEL = re.compile(r"(?:\$ )?\d\d?[a-z]? [A-Z][a-z]")


def stands_out_of_form(candidate: Candidate) -> bool:
    """A form's boxes line up in many ways, so a table on one needs headings and regular rows."""
    table = candidate.table
    filled = [cell for cell in filled_cells(table) if not cell.header]
    if is_blank_grid(candidate):
        return True
    if filled and not any(candidate.grid.rows[1::2]):
        return False  # each row of labels has its boxes under it
    prices = Counter(cell.row for cell in filled if patterns.is_price(cell.text))
    items = sum(count > 1 for count in prices.values())
    is_numbered = any(patterns.has_digit(cell.text) for cell in table.cells if cell.header)
    if table.columns > th.MIN_DENSE_ROWS and 3 * items >= table.rows and not is_numbered:
        return True  # an invoice has labelled boxes around its items
    boxes = Counter(cell.header for cell in table.cells if _BOX_LABEL.match(cell.text))
    if min(boxes[True], boxes[False]) > 1:
        return False  # its rows are numbered boxes like its first
    header = [cell for cell in filled_cells(table) if cell.header]
    if any(_has_label(cell.words[:-1]) for cell in header) and are_fields(filled):
        return False  # its header is labelled boxes like the rest
    spanning = sum(1 < c.column_span < table.columns for c in table.cells if not c.header)
    if candidate.misfits + th.SPAN_ON_FORM * spanning > th.MAX_FORM_MISFITS * len(table.cells):
        return False
    values = (c for c in filled if c.column and (c.marks or patterns.is_amount(c.text)))
    amounts = sum(bool(c.marks) or not patterns.is_list_marker(c.text) for c in values)
    has_amounts = amounts > max(2, th.MIN_FILL * len(filled))
    labels = Counter(c.column for c in filled if not c.marks and sum(map(str.isalpha, c.text)) > 2)
    is_labelled = len(labels) == 1 and 2 * labels.total() > table.rows
    if has_amounts and is_labelled and not candidate.misfits:
        return True
    grid = candidate.grid
    if candidate.frame and not has_amounts:  # a box's label and its value have no rule between them
        is_ruled_off = grid.ys[table.header_rows] in grid.drawn_ys
        if not (is_ruled_off and (table.columns > 2 or candidate.has_sure_header)):
            return False
    least = 2 if has_ruled_rows(candidate) else th.MIN_DENSE_ROWS
    is_bold = table.columns > 2 and are_bold(header) and not are_bold(filled)
    is_underlined = not candidate.frame and grid.ys[table.header_rows] in grid.drawn_ys
    is_set_off = is_bold or (is_underlined and any(patterns.has_digit(c.text) for c in filled))
    is_clear = is_set_off and len(header) == table.columns and not candidate.misfits
    if filled and (has_amounts or is_clear or has_boxed_header(candidate)):
        least = 1
    has_options = any(cell.marks or cell.text == "X" for cell in header)
    return candidate.has_header and table.rows - table.header_rows >= least and not has_options


def count_form_rows(phrases: list[Phrase], drawing: Drawing) -> int:
    """Count the heights at which a box of a form is filled in. `phrases` run from the top down."""
    middles = [phrase.middle for phrase in phrases]
    heights = set()
    for label in phrases if drawing.vertical.all else ():
        is_boxed = (
            label.size < th.SMALL_PRINT
            and drawing.vertical.cross(label.left - th.MAX_PADDING, label.left + 1, label.middle)
            and drawing.horizontal.cross(label.top - th.MIN_CELL, label.middle, label.left)
        )
        if is_boxed and sum(map(str.isalpha, label.text)) > 2:
            top, bottom = label.top, label.middle + th.VALUE_REACH * label.size
            near = phrases[bisect(middles, top) : bisect(middles, bottom)]
            if any(_is_entry(each, label, drawing) for each in near):
                heights.add(round(label.middle))
    return len(heights)


def _is_entry(entry: Phrase, label: Phrase, drawing: Drawing) -> bool:
    """Whether it is larger text in the label's box, or a cross in a small box before it."""
    reach = th.VALUE_REACH * label.size
    if entry.size < th.VALUE_SIZE * label.size:
        return False
    if entry.text in ("X", "x"):
        return entry.middle < label.bottom and 0 < label.left - entry.left < reach
    return (
        label.left < entry.right
        and entry.left < label.right + reach
        and not drawing.horizontal.cross(label.middle, entry.middle, entry.centre)
        and not drawing.vertical.cross(label.left + 1, entry.left + 1, entry.middle)
    )


def is_blank_grid(candidate: Candidate) -> bool:
    """Whether it is ruled to be filled in: each column has a heading and empty rows."""
    table, depth = candidate.table, candidate.table.header_rows
    if not candidate.frame or table.columns < 3 or table.rows < depth + th.MIN_BLANK_ROWS:
        return False
    headed = {c.column for c in table.cells if c.header and sum(map(str.isalpha, c.text)) > 2}
    is_blank = not any(candidate.grid.rows[depth : depth + th.MIN_BLANK_ROWS])
    return is_blank and len(headed) == table.columns


def has_blank_boxes(candidate: Candidate, drawing: Drawing) -> bool:
    """Whether empty ruled boxes stand between the words of every row, which then label them."""
    if candidate.frame or is_numeric(candidate.table):
        return False

    def has_box(before: Phrase, after: Phrase) -> bool:
        between = drawing.vertical.between(before.right, after.left)
        xs = [rule.at for rule in between if rule.start < before.middle < rule.end]
        return bool(xs) and xs[-1] - xs[0] > th.MIN_BLANK_BOX * before.size

    rows = [list(pairwise(line.phrases)) for line in candidate.lines if line.phrases[1:]]
    return bool(rows) and all(all(starmap(has_box, row)) for row in rows)


def has_boxed_header(candidate: Candidate) -> bool:
    """Whether it starts with one ruled row of short headings, over three columns or more."""
    table, grid = candidate.table, candidate.grid
    if not (candidate.frame and candidate.has_header and table.columns > 2):
        return False
    header = [cell for cell in table.cells if cell.header]
    are_short = all(not cell.row and len(cell.words) <= th.LONG_HEADING / 2 for cell in header)
    are_numbered = any(cell.text[:1].isdecimal() for cell in header[1:])  # like a form's boxes
    return are_short and not are_numbered and grid.ys[1] in grid.drawn_ys


def are_fields(cells: list[Cell]) -> bool:
    return sum(_has_label(cell.words) for cell in cells) >= th.FIELD_CELLS * len(cells)


def _has_label(words: list[Word]) -> bool:
    return any(word.text.endswith(":") and not word.text[0].isdigit() for word in words)


def has_labels_over_values(filled: list[Cell]) -> bool:
    """Whether rows of small labels alternate with rows of values, as on a form."""
    sizes: dict[int, list[float]] = defaultdict(list)
    for cell in filled:
        sizes[cell.row] += [word.size for word in cell.words]
    rows = [median(row) for row in sizes.values() if row]
    pairs = zip(rows[::2], rows[1::2], strict=False)
    smaller = sum(label < th.LABEL_SIZE * value for label, value in pairs)
    labels = [cell.text for cell in filled if cell.row % 2 == 0]
    return smaller >= max(2, th.LABEL_ROWS * len(rows)) and not any(map(patterns.is_value, labels))
