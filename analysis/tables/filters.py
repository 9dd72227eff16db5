"""Filters that drop candidates which only look like tables: lists, prose, forms and charts."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile
from statistics import fmean, median

from analysis.tables import Cell, Table, are_bold
from analysis.tables import thresholds as th
from analysis.tables.candidate import Candidate
from analysis.tables.rulings import Drawing
from analysis.text import patterns
from analysis.text.geometry import misalignment
from analysis.text.marks import CHECKED, UNCHECKED
from ocr.order.sides import are_address_lines
from ocr.page import Box, Word

_PAGE_HEADING = re.compile(r"(?i)[ivx1. ]+|\d{1,3}|(?:page|seite)s?[ivx ]*")
Texts = list[list[str]]  # the texts in each column
Filters = Iterator[tuple[str, bool]]  # each filter's name and meaning, and whether it applies


def reason_to_drop(candidate: Candidate, figures: list[Box], drawing: Drawing) -> str:
    """The name and meaning of the first filter that applies, or nothing."""
    table = candidate.table
    if _is_blank_grid(candidate) or _is_single_record(candidate, figures):
        return ""
    if candidate.source == "frame":
        filters = ruled_filters(table, figures)
    elif candidate.source == "stack":
        filters = stacked_filters(table, figures)
    else:
        filters = unruled_filters(table, figures, candidate.grid.is_ruled_off(drawing))
    if reason := next((reason for reason, applies in filters if applies), ""):
        return reason
    header = [cell for cell in _filled(table) if cell.header]
    if (columns := _body_columns(table)) and _is_contents(columns, header):
        return "is_contents: it lists page numbers"
    if not candidate.frame and _are_cards(table):
        return "are_cards: it is one row of paragraphs, each under its own title"
    if not _has_ruled_rows(candidate) and _holds_address(table):
        return "holds_address: its first column is a postal address"
    is_rough = candidate.misfits and not (candidate.frame or candidate.has_sure_header)
    if is_rough and _is_boxed_in(table, drawing):
        return "is_boxed_in: it runs across the boxes of a form"
    if _has_boxed_header(candidate):
        return ""  # boxed headings show a table, however little it holds
    if _is_patchwork(candidate):
        return "is_patchwork: it has no numbers, and its cells are merged or empty at random"
    in_row = Counter(cell.row for cell in _filled(table))
    cells = sum(count for count in in_row.values() if count > 1)
    is_poor = candidate.score + th.TABLE_COST < th.MIN_MEAN_SCORE * cells
    return "score_rows: too few of its cells fit their columns" if is_poor else ""


def stands_out_of_form(candidate: Candidate) -> bool:
    """A form's boxes line up in many ways, so a table on one needs headings and regular rows."""
    table = candidate.table
    filled = [cell for cell in _filled(table) if not cell.header]
    if _is_blank_grid(candidate):
        return True
    if filled and not any(candidate.grid.rows[1::2]):
        return False  # each row of labels has its boxes under it
    spanning = sum(1 < c.column_span < table.columns for c in table.cells if not c.header)
    if candidate.misfits + th.SPAN_ON_FORM * spanning > th.MAX_FORM_MISFITS * len(table.cells):
        return False
    values = (c for c in filled if c.column and (c.marks or patterns.is_amount(c.text)))
    amounts = sum(bool(c.marks) or not patterns.is_list_marker(c.text) for c in values)
    is_numeric = amounts > max(2, th.MIN_FILL * len(filled))
    labels = Counter(c.column for c in filled if not c.marks and sum(map(str.isalpha, c.text)) > 2)
    is_labelled = len(labels) == 1 and 2 * labels.total() > table.rows
    if is_numeric and is_labelled and not candidate.misfits:
        return True
    grid = candidate.grid
    if candidate.frame and not is_numeric:  # a box's label and its value have no rule between them
        is_ruled_off = grid.ys[table.header_rows] in grid.drawn_ys
        if not (is_ruled_off and (table.columns > 2 or candidate.has_sure_header)):
            return False
    least = 2 if _has_ruled_rows(candidate) else th.MIN_DENSE_ROWS
    header = [cell for cell in _filled(table) if cell.header]
    is_bold = len(header) == table.columns > 2 and are_bold(header) and not are_bold(filled)
    if filled and (
        is_numeric or _has_boxed_header(candidate) or (is_bold and not candidate.misfits)
    ):
        least = 1
    has_options = any(cell.marks for cell in table.cells if cell.header)
    return candidate.has_header and table.rows - table.header_rows >= least and not has_options


def ruled_filters(table: Table, figures: list[Box]) -> Filters:
    """Yield the reasons to drop a ruled table. The caller stops at the first that applies."""
    filled, fill = _filled(table), _fill(table)
    yield "too_few_rows: it needs two, one with two cells", table.rows < 2 or not _full_rows(filled)
    # A blank table to fill in has all its headings, while a chart has only scattered labels.
    headed = len({cell.column for cell in filled if cell.header}) >= max(2, table.columns - 1)
    headed = headed and table.header_rows <= th.MAX_HEADING_LINES
    sparse = fill < th.MIN_FILL or _full_rows(filled) < 2
    yield "too_empty: it has few filled cells and no complete header", sparse and not headed
    doubtful = fill < th.RULED_FIGURE_FILL or len(filled) < th.RULED_FIGURE_CELLS
    yield "in_figure: it is small or sparse, inside a figure", doubtful and _lies_in(figures, table)
    yield "are_strokes: most cells hold only dashes", fill < 0.5 and _are_strokes(filled)
    yield "is_paper_edge: its outer columns hold only specks", _is_paper_edge(table, filled)
    yield "is_graph_paper: many rows or columns are empty", _is_graph_paper(table, filled)
    yield "is_boxed_form: its boxes have own labels or uneven widths", _is_boxed_form(table, filled)
    yield "is_page_layout: the rules separate columns of prose", _is_page_layout(table)


def stacked_filters(table: Table, figures: list[Box]) -> Filters:
    """The same for text between horizontal rules, which needs less evidence than unruled text."""
    filled, columns = _filled(table), _body_columns(table)
    yield "too_small: it needs two columns and two rows", min(table.columns, table.rows) < 2
    header = [cell for cell in filled if cell.header]
    headed = bool(header) and are_bold(header)
    if len(columns) < 2:  # a table to fill in
        is_blank = headed and len(header) == table.columns and table.rows > th.MIN_DENSE_ROWS
        yield "too_empty: it has no complete header over several rows", not is_blank
        return
    yield "is_irregular: its rows do not share their columns", _is_irregular(table)
    yield from _text_filters(table, figures, ruled_off=True)
    clear = _fill(table) > th.RECORD_FILL and all(map(patterns.is_amount, columns[-1]))
    yield (
        "too_few_rows: it needs three, or complete rows of numbers",
        _full_rows(filled) < 3 and not clear,
    )
    has_values = any(_share(column, patterns.is_value) > th.NUMERIC_COLUMN for column in columns)
    yield (
        "has_enough_words: it has neither a header nor numbers",
        not (headed or has_values or are_bold(table.cells[:: table.columns])),
    )
    yield "are_fields: many cells hold a label with a colon", _are_fields(filled)


def unruled_filters(table: Table, figures: list[Box], ruled_off: bool) -> Filters:
    """The same for aligned text. `ruled_off` means that a horizontal rule runs across it."""
    yield from _text_filters(table, figures, ruled_off)
    filled, columns = _filled(table), _body_columns(table)
    header = [cell for cell in filled if cell.header]
    headed = len(header) > 1 and (ruled_off or (are_bold(header) and not are_bold(filled)))
    fields = _are_fields(filled) and (not headed or _are_fields(header)) and not _is_priced(table)
    yield "are_fields: many cells hold a label with a colon", fields
    is_numeric = any(_share(each, patterns.is_value) > th.NUMERIC_COLUMN for each in columns[1:])
    if is_numeric or _is_priced(table):
        yield "has_enough_numbers: it has too few rows", not _has_enough_numbers(table, header)
    else:
        enough = _has_enough_words(table, columns, headed, ruled_off)
        yield "has_enough_words: it has too few rows, or neither a header nor records", not enough


def _text_filters(table: Table, figures: list[Box], ruled_off: bool) -> Filters:
    filled, columns, fill = _filled(table), _body_columns(table), _fill(table)
    too_small = min(len(columns), _full_rows(filled)) < 2
    yield "too_small: it needs two filled columns, and two rows with two filled cells", too_small
    yield "too_empty: too few of its cells are filled", fill < th.MIN_FILL
    # A figure may be a picture of a table or the page's background, so a clear table is kept.
    doubtful = fill < th.FIGURE_FILL or (len(filled) < th.FIGURE_CELLS and not _is_priced(table))
    in_figure = _lies_in(figures, table) and (doubtful or _has_caption_beside(figures, filled))
    yield "in_figure: it is small, sparse or partly a caption, and lies in a figure", in_figure
    header = [cell for cell in filled if cell.header]
    is_headed = ruled_off and len(header) >= table.columns and are_bold(header)
    is_list = _is_list(columns) and not (is_headed and not are_bold(filled))
    yield "is_list: it is bullets, numbers or checkboxes beside text", is_list
    yield "has_line_numbers: it is prose with numbered lines", _has_line_numbers(columns)
    yield "is_prose: its cells read as parts of sentences", _is_prose(filled)
    yield "is_chart: a column counts down like an axis", _is_chart(table, columns)
    yield "is_noise: it has many doubtful, short words", _is_noise(filled) and not _is_priced(table)
    yield "has_labels_over_values: its rows alternate as on a form", _has_labels_over_values(filled)
    yield "is_ragged: its columns are not aligned", not ruled_off and _is_ragged(filled)
    running = not ruled_off and all(map(_is_running_text, columns))
    yield "is_running_text: every column reads down as sentences", running


def _has_ruled_rows(candidate: Candidate) -> bool:
    inner = candidate.grid.ys[1:-1]
    return bool(candidate.frame) and 2 * len(candidate.grid.drawn_ys & set(inner)) > len(inner)


def _is_blank_grid(candidate: Candidate) -> bool:
    """Whether it is ruled to be filled in: each column has a heading and empty rows."""
    table, depth = candidate.table, candidate.table.header_rows
    if not candidate.frame or table.columns < 3 or table.rows < depth + th.MIN_BLANK_ROWS:
        return False
    headed = {c.column for c in table.cells if c.header and sum(map(str.isalpha, c.text)) > 2}
    is_blank = not any(candidate.grid.rows[depth : depth + th.MIN_BLANK_ROWS])
    return is_blank and len(headed) == table.columns


def _is_single_record(candidate: Candidate, figures: list[Box]) -> bool:
    """Whether it is one complete row under three headings or more that stand out from it."""
    table = candidate.table
    if table.rows != table.header_rows + 1 or table.columns < 3 or candidate.misfits:
        return False
    header = [cell for cell in _filled(table) if cell.header]
    record = [cell for cell in _filled(table) if not cell.header]
    headed = {cell.column for cell in header if cell.column_span == 1}
    if not len(headed) == len(record) == table.columns or _are_fields(header):
        return False
    is_bold = are_bold(header) and not any(word.bold for cell in record[1:] for word in cell.words)
    has_prices = sum(bool(patterns.is_price(cell.text)) for cell in record) > 1
    return candidate.has_sure_header and (is_bold or has_prices) and not _lies_in(figures, table)


def _holds_address(table: Table) -> bool:
    """Whether its first column reads down as one address, and no column holds prices."""
    columns: Texts = [[] for _ in range(table.columns)]
    for cell in _filled(table):
        columns[cell.column].append(cell.text)
    if any(_share(column, patterns.is_price) > th.MAX_PROSE_VALUES for column in columns):
        return False
    return len(columns[0]) >= th.MIN_DENSE_ROWS and are_address_lines(columns[0])


def _is_boxed_in(table: Table, drawing: Drawing) -> bool:
    box = table.box.grown(-th.MAX_PADDING)
    inner = drawing.vertical.between(box.left, box.right)
    return sum(rule.length_within(box.top, box.bottom) > 0 for rule in inner) >= th.MIN_FORM_WALLS


def _has_boxed_header(candidate: Candidate) -> bool:
    """Whether it starts with one ruled row of short headings, over three columns or more."""
    table, grid = candidate.table, candidate.grid
    if not (candidate.frame and candidate.has_header and table.columns > 2):
        return False
    header = [cell for cell in table.cells if cell.header]
    are_short = all(not cell.row and len(cell.words) <= th.LONG_HEADING / 2 for cell in header)
    are_numbered = any(cell.text[:1].isdecimal() for cell in header[1:])  # like a form's boxes
    return are_short and not are_numbered and grid.ys[1] in grid.drawn_ys


def _is_patchwork(candidate: Candidate) -> bool:
    """The boxes of a diagram or of a page's design make a grid too, but not rows that repeat."""
    table = candidate.table
    body = [cell for cell in _filled(table) if not cell.header]
    if not body or sum(patterns.is_value(c.text) or bool(c.marks) for c in body) > len(body) / 4:
        return False
    rows: dict[int, set[int]] = defaultdict(lambda: {0})  # a label may stand for several rows
    for cell in body:
        rows[cell.row].add(cell.column)
    is_prose = fmean(len(cell.words) for cell in body) > th.MAX_SECTION_WORDS
    if is_prose and candidate.frame and table.columns == 2 and not _has_ruled_rows(candidate):
        return True  # the frame holds the page's columns
    if candidate.frame and not candidate.has_sure_header and _are_panels(body):
        return True
    if table.header_rows > max(len(rows), 1):
        return True
    paragraphs = sum(c.column_span > 1 and len(c.words) > th.MAX_SECTION_WORDS for c in body)
    if paragraphs > len(rows) / 4:
        return True
    used = len(set().union(*rows.values())) if candidate.has_header else table.columns
    full = sum(len(cells) > th.REGULAR_ROW * used for cells in rows.values())
    return 2 * full < len(rows) + (not candidate.has_header) and not candidate.has_sure_header


def _are_panels(body: list[Cell]) -> bool:
    """Whether the boxes are of uneven sizes, and those at the left too long to label rows."""
    stub = [len(cell.words) for cell in body if not cell.column] or [0]
    return fmean(stub) > th.MAX_PANEL_STUB and any(c.row_span * c.column_span > 1 for c in body)


def _are_cards(table: Table) -> bool:
    columns = _body_columns(table)
    are_paragraphs = all(
        " ".join(texts).count(" ") >= th.WORDY_CELL and all(map(patterns.starts_lower, texts[1:]))
        for texts in columns
    )
    return are_paragraphs and len(columns) == table.columns and table.header_rows == 1


def _is_priced(table: Table) -> bool:
    """Whether most rows have a price after their label, as the sums of an invoice do."""
    rows = {cell.row for cell in table.cells if cell.column and patterns.is_price(cell.text)}
    return len(rows) >= max(th.MIN_DENSE_ROWS, th.NUMERIC_COLUMN * table.rows)


def _has_enough_numbers(table: Table, header: list[Cell]) -> bool:
    """A numeric table needs more rows if it has no header, and more still if it is sparse."""
    amounts = sum(patterns.is_amount(cell.text) for cell in table.cells if not cell.header)
    if table.columns >= 3 and len(header) >= table.columns - 1:
        return amounts > 1 or table.rows > 2 or (are_bold(header) and header[0].text[0].isalpha())
    if table.columns >= 3 and all(
        patterns.is_price(c.text) for c in table.cells if c.column == table.columns - 1
    ):
        return True
    last = [cell.text for cell in table.cells if cell.column == table.columns - 1]
    are_amounts = len(last) >= th.MIN_DENSE_ROWS and all(map(patterns.is_amount, last))
    if are_amounts and {last[0][0], last[-1][0]} <= set(patterns.CURRENCY_SIGNS):
        return True  # a short sum, whose total has no label
    least = th.MIN_DENSE_ROWS if _fill(table) >= th.DENSE_FILL else th.MIN_SPARSE_ROWS
    return _full_rows(_filled(table)) >= least


def _has_enough_words(table: Table, columns: Texts, headed: bool, ruled_off: bool) -> bool:
    """Words align in many layouts, so a table of words needs a header or record-like rows."""
    full_rows = _full_rows(_filled(table))
    if headed and ruled_off:
        capitals = [cell.text[0].isupper() for cell in _filled(table) if cell.header]
        is_clear = table.columns >= 3 or _share(columns[-1], lambda text: text[0].isdigit()) == 1
        return full_rows >= 3 or (is_clear and fmean(capitals) >= 0.5)
    if _are_addresses(columns):
        return False
    if headed:
        return full_rows >= 3
    is_coded = full_rows >= th.MIN_CODED_ROWS and _share(columns[0], _is_code) > th.RECORD_FILL
    is_large = is_coded or (table.columns >= 3 and full_rows >= th.MIN_RECORD_ROWS)
    return is_large and _fill(table) > th.RECORD_FILL and _are_records(columns)


def _is_code(text: str) -> bool:
    """Whether it is like the number of an article or a form: capitals and several digits."""
    return text == text.upper() and sum(map(str.isdecimal, text)) > 2


def _body_columns(table: Table) -> Texts:
    """The texts under the header, for each column that has any."""
    columns: Texts = [[] for _ in range(table.columns)]
    for cell in _filled(table):
        if not cell.header:
            columns[cell.column].append(cell.text)
    return [column for column in columns if column]


def _full_rows(filled: list[Cell]) -> int:
    return sum(count > 1 for count in Counter(cell.row for cell in filled).values())


def _filled(table: Table) -> list[Cell]:
    return [cell for cell in table.cells if cell.words or cell.marks]


def _fill(table: Table) -> float:
    return len(_filled(table)) / len(table.cells)


def _share(texts: list[str], test: Callable[[str], bool]) -> float:
    return fmean(map(test, texts)) if texts else 0.0


def _lies_in(figures: list[Box], table: Table) -> bool:
    shared = (max(0, f.x_overlap(table.box)) * max(0, f.y_overlap(table.box)) for f in figures)
    return sum(shared) > table.box.area / 2


def _has_caption_beside(figures: list[Box], filled: list[Cell]) -> bool:
    """Whether one column was read from a picture, and another is the page's own text beside it."""
    columns: dict[int, list[Word]] = defaultdict(list)
    for cell in filled:
        columns[cell.column] += cell.words
    texts = [words for words in columns.values() if words]
    return any(all(word.scanned for word in words) for words in texts) and any(
        not any(w.scanned or any(f.contains(w.box.centre) for f in figures) for w in words)
        for words in texts
    )


def _is_graph_paper(table: Table, filled: list[Cell]) -> bool:
    """A chart's grid lines and bars make many rows or columns in which no text starts."""
    rows, columns = {cell.row for cell in filled}, {cell.column for cell in filled}
    return len(rows) <= (max(rows) + 1) / 2 or len(columns) < th.MIN_USED_COLUMNS * table.columns


def _is_paper_edge(table: Table, filled: list[Cell]) -> bool:
    """In a photo, the edges of the paper look like the rules of a table around all its text."""
    outer = [cell for cell in filled if cell.column in (0, table.columns - 1)]
    specks = (
        not c.marks and c.words[0].scanned and not any(map(str.isalnum, c.text)) for c in outer
    )
    return bool(outer) and all(specks)


def _are_strokes(filled: list[Cell]) -> bool:
    """On a scan, the pieces of grid line between a chart's bars are read as dashes."""
    scanned = [cell for cell in filled if cell.words and cell.words[0].scanned]
    return 2 * sum(not cell.text.strip("-–—_ ") for cell in scanned) > len(filled)


def _is_boxed_form(table: Table, filled: list[Cell]) -> bool:
    """Boxes that each hold their own label, or that are of other widths in every row."""
    labelled = sum(cell.has_own_label or _has_label(cell.words[:-1][:4]) for cell in filled)
    in_row = Counter(cell.row + down for cell in table.cells for down in range(cell.row_span))
    return labelled > len(filled) / 2 or max(in_row.values()) < th.MIN_WIDEST_ROW * table.columns


def _has_label(words: list[Word]) -> bool:
    return any(word.text.endswith(":") and not word.text[0].isdigit() for word in words)


def _is_page_layout(table: Table) -> bool:
    """Whether its cells are so long that they are a page's columns of prose."""
    long = sum(len(cell.words) > th.PAGE_COLUMN_WORDS for cell in table.cells)
    return long > 0 and len(_filled(table)) <= 4 * long


def _is_list(columns: Texts) -> bool:
    """Markers beside text, in one column or several, or options to tick."""
    if _share(columns[0], lambda text: text[0] in (CHECKED, UNCHECKED) and len(text) > 1) > 0.5:
        return True
    if all(_share(column, lambda text: patterns.is_bullet(text[0])) > 0.5 for column in columns):
        return True
    has_signs = _share(columns[0], _is_sign) > th.LIST_MARKERS
    if has_signs and _share(columns[1], lambda text: " " in text) > 0.5:
        return True
    markers, items = columns[::2], columns[1::2]
    return (
        len(markers) == len(items)
        and all(_share(column, patterns.is_list_marker) > th.LIST_MARKERS for column in markers)
        and all(_share(column, patterns.is_value) < 0.5 for column in items)
    )


def _has_line_numbers(columns: Texts) -> bool:
    numbers = [int(text) for text in columns[0] if text.isdecimal() and len(text) < 4]
    steps = sum(below == above + 1 for above, below in pairwise(numbers))
    is_counted = steps >= max(3, th.LIST_MARKERS * len(columns[0]))
    runs_on = _share(columns[-1], lambda text: text.count(" ") >= th.WORDY_CELL) > 0.5
    return is_counted and runs_on and _share(columns[-1], patterns.starts_lower) > th.PARTLY_WORDY


def _is_noise(filled: list[Cell]) -> bool:
    """The strokes and ticks of a drawing, read as stray letters and dots."""
    words = [word for cell in filled for word in cell.words]
    short = [word for word in words if word.scanned and len(word.text) < 3]
    stray = sum(word.confidence < th.NOISE_CONFIDENCE or word.text == "." for word in short)
    return stray > th.MAX_NOISE * len(words)


def _is_ragged(filled: list[Cell]) -> bool:
    """Whether most cells are not aligned with those above at the left, right or centre."""
    above: dict[int, list[Box]] = defaultdict(list)
    flush = []
    for cell in filled:
        if cell.words and not cell.header and cell.column_span == 1:
            box = Box.around([word.box for word in cell.words])
            if earlier := above[cell.column][-3:]:
                offset = min(misalignment(box, other) for other in earlier)
                flush.append(offset < th.ALIGNED_CELL * cell.words[0].size)
            above[cell.column].append(box)
    return sum(flush) < th.MIN_ALIGNED * len(flush)


def _is_sign(text: str) -> bool:
    """Whether it may be a bullet from a symbol font, which can map to any character."""
    is_plain = text.isascii() and text.isalnum()
    return len(text) == 1 and not is_plain and not patterns.is_value(text)


def _is_prose(filled: list[Cell]) -> bool:
    texts = [cell.text for cell in filled]
    if _share(texts, patterns.is_value) > th.MAX_PROSE_VALUES:
        return False
    wordy = fmean(len(cell.words) >= th.WORDY_CELL for cell in filled)
    lower_case = _share(texts, patterns.starts_lower) > 0.5
    return wordy > (th.PARTLY_WORDY if lower_case else th.MOSTLY_WORDY)


def _is_running_text(column: list[str]) -> bool:
    """Whether it reads down as sentences, as a narrow column does under its heading."""
    words = " ".join(column).split()
    stops = sum(word[-1] == "." and word[-4:-1].isalpha() and len(word) > 4 for word in words)
    lower = sum(word.islower() for word in words)
    return stops > 0 and len(words) >= 3 * len(column) and lower > len(words) / 3 > 3


def _are_addresses(columns: Texts) -> bool:
    """Whether the columns mix names, streets and codes. A table's column holds one kind."""
    shares = (_share(column, patterns.has_digit) for column in columns)
    mixed = sum(th.MIN_ADDRESS_DIGITS < share < th.MAX_ADDRESS_DIGITS for share in shares)
    return mixed * 2 >= len(columns) and max(map(len, columns)) <= th.MAX_ADDRESS_LINES


def _are_records(columns: Texts) -> bool:
    """Unlike a list set in columns, records have fields that differ in kind or repeat a value."""
    # Chance gaps line up in justified text too, but its pieces start in mid-sentence.
    if fmean(_share(column, patterns.starts_lower) for column in columns) > 0.5:
        return False
    kinds = {_share(column, patterns.has_digit) > 0.5 for column in columns}
    lengths = [fmean(map(len, column)) for column in columns]
    repeats = any(len(set(column)) < th.DISTINCT_VALUES * len(column) for column in columns)
    return len(kinds) > 1 or repeats or max(lengths) > th.LENGTH_CONTRAST * min(lengths)


def _is_chart(table: Table, columns: Texts) -> bool:
    """Whether a column counts down like an axis, beside scattered labels or another axis."""
    others = [column for column in columns if not _counts_down(column)]
    if len(others) == len(columns):
        return False
    if not table.header_rows and any(map(_is_axis_to_zero, columns)):
        return True
    scattered = all(len(column) < th.CHART_LABELS * table.rows for column in others)
    return scattered or _fill(table) < th.DENSE_FILL


def _counts_down(texts: list[str]) -> bool:
    """Whether the numbers fall in even steps. OCR may miss some where grid lines cross them."""
    ticks = [_whole_number(text) for text in texts if patterns.is_amount(text)]
    steps = [above - below for above, below in pairwise(ticks)]
    return any(
        count >= th.EVEN_TICKS * len(ticks)
        or (step % 5 == 0 and all(s > 0 and s % step == 0 for s in steps))
        for step, count in Counter(steps).items()
        if step > 0 and count >= 2 and 2 * sum(tick % step == 0 for tick in ticks) > len(ticks)
    )


def _is_axis_to_zero(texts: list[str]) -> bool:
    """Whether its first four numbers or more fall evenly to zero, and are no mere count."""
    ticks = [_whole_number(text) for text in takewhile(patterns.is_amount, texts)]
    steps = ticks.index(0) if 0 in ticks else 0
    if steps < 3 or texts[steps - 1] in ("1", "1.0"):
        return False
    return ticks[:steps] == [ticks[steps - 1] * n for n in range(steps, 0, -1)]


def _whole_number(text: str) -> int:
    digits = int("".join(filter(str.isdecimal, text))[:15] or 0)
    return -digits if text[0] in "-–−" else digits


def _are_fields(cells: list[Cell]) -> bool:
    return sum(_has_label(cell.words) for cell in cells) >= th.FIELD_CELLS * len(cells)


def _is_contents(columns: Texts, header: list[Cell]) -> bool:
    """Whether it is a list of contents: titles beside page numbers that rise."""
    pages = [int(text) for text in columns[-1] if text.isdecimal() and len(text) < 4]
    titles = all(_share(column, patterns.is_amount) < 0.5 for column in columns[-2:-1])
    misread = sum(below < above for above, below in pairwise(pages))
    in_order = misread <= th.MISREAD_PAGES * len(pages)
    numbered = len(pages) >= max(3, th.PAGE_NUMBERS * len(columns[-1])) and in_order
    last = [cell.text for cell in header if cell.column >= len(columns) - 1]
    headings = [text for text in last if not _PAGE_HEADING.fullmatch(text)]
    return len(columns) <= 3 and titles and not headings and numbered


def _is_irregular(table: Table) -> bool:
    """Whether many cells under the header are empty or cross columns, section headings apart."""
    in_row = Counter(cell.row for cell in _filled(table))
    body = [cell for cell in table.cells if not cell.header and in_row[cell.row] > 1]
    crossing = sum(cell.column_span > 1 for cell in body)
    empty = sum(not (cell.words or cell.marks) for cell in body)
    return crossing > th.MAX_CROSSING * len(body) or empty > th.MAX_EMPTY * len(body)


def _has_labels_over_values(filled: list[Cell]) -> bool:
    """Whether rows of small labels alternate with rows of values, as on a form."""
    sizes: dict[int, list[float]] = defaultdict(list)
    for cell in filled:
        sizes[cell.row] += [word.size for word in cell.words]
    rows = [median(row) for row in sizes.values() if row]
    pairs = zip(rows[::2], rows[1::2], strict=False)
    smaller = sum(label < th.LABEL_SIZE * value for label, value in pairs)
    labels = [cell.text for cell in filled if cell.row % 2 == 0]
    return smaller >= max(2, th.LABEL_ROWS * len(rows)) and not any(map(patterns.is_value, labels))
