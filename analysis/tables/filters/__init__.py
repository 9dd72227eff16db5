"""Filters that drop candidates which only look like tables: lists, prose, forms and charts."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from analysis.tables import Cell, Table, are_bold
from analysis.tables import thresholds as th
from analysis.tables.candidate import Candidate
from analysis.tables.filters.forms import (
    are_fields,
    has_blank_boxes,
    has_boxed_header,
    has_labels_over_values,
    is_blank_grid,
)
from analysis.tables.filters.measures import (
    Texts,
    body_columns,
    count_full_rows,
    fill_of,
    filled_cells,
    has_ruled_rows,
    is_numeric,
    is_priced,
    lies_in,
    share_of,
)
from analysis.tables.filters.pictures import (
    are_strokes,
    has_caption_beside,
    is_chart,
    is_graph_paper,
    is_noise,
    is_patchwork,
)
from analysis.tables.filters.prose import (
    are_addresses,
    are_numbered_headings,
    are_separate_blocks,
    holds_address,
    is_contents,
    is_formula,
    is_index,
    is_list,
    is_listing,
    is_running_text,
)
from analysis.tables.rulings import Drawing
from analysis.text import patterns
from ocr.page import Box

Filters = Iterator[tuple[str, bool]]  # each filter's name and meaning, and whether it applies


def reason_to_drop(candidate: Candidate, figures: list[Box], drawing: Drawing) -> str:
    """The name and meaning of the first filter that applies, or nothing."""
    table = candidate.table
    is_headings = table.rows == table.header_rows + 1 and not candidate.frame
    if is_headings and all(patterns.is_year(c.text) for c in table.cells if not c.header):
        return "too_few_rows: it is a header of years, without its rows"
    if is_blank_grid(candidate) or _is_single_record(candidate, figures):
        return ""
    if candidate.source == "frame":
        filters = ruled_filters(table)
    elif candidate.source == "stack":
        filters = stacked_filters(candidate, figures)
    else:
        filters = unruled_filters(table, figures, candidate.grid.is_ruled_off(drawing))
    if reason := next((reason for reason, applies in filters if applies), ""):
        return reason
    header = [cell for cell in filled_cells(table) if cell.header]
    if (columns := body_columns(table)) and is_contents(columns, header):
        return "is_contents: it lists page numbers"
    if not candidate.has_sure_header:
        if is_listing(candidate.lines):
            return "is_listing: it is program code"
        if columns and not has_ruled_rows(candidate) and is_index(columns) and not is_priced(table):
            return "is_index: it is sorted terms with their pages"
    is_headed = has_boxed_header(candidate) or candidate.has_ruled_header
    if not (candidate.grid.has_ruled_rows or is_headed) and are_separate_blocks(table):
        return "are_separate_blocks: its columns are lists or panels side by side"
    if not has_ruled_rows(candidate) and holds_address(table):
        return "holds_address: its first column is a postal address"
    if has_blank_boxes(candidate, drawing):
        return "has_blank_boxes: its words label the empty boxes between them"
    if has_boxed_header(candidate):
        return ""  # boxed headings show a table, however little it holds
    if is_patchwork(candidate):
        return "is_patchwork: it has no numbers, and its cells are merged or empty at random"
    in_row = Counter(cell.row for cell in filled_cells(table))
    cells = sum(count for count in in_row.values() if count > 1)
    is_poor = candidate.score + th.TABLE_COST < th.MIN_MEAN_SCORE * cells
    return "score_rows: too few of its cells fit their columns" if is_poor else ""


def ruled_filters(table: Table) -> Filters:
    """Yield the reasons to drop a ruled table. The caller stops at the first that applies."""
    filled, fill = filled_cells(table), fill_of(table)
    yield (
        "too_few_rows: it needs two, one with two cells",
        table.rows < 2 or not count_full_rows(filled),
    )
    # A blank table to fill in has all its headings, while a chart has only scattered labels.
    headed = len({cell.column for cell in filled if cell.header}) >= max(2, table.columns - 1)
    headed = headed and table.header_rows <= th.MAX_HEADING_LINES
    sparse = fill < th.MIN_FILL or count_full_rows(filled) < 2
    yield "too_empty: it has few filled cells and no complete header", sparse and not headed
    yield "are_strokes: most cells hold only dashes", fill < 0.5 and are_strokes(filled)
    yield "is_graph_paper: many rows or columns are empty", is_graph_paper(table, filled)


def stacked_filters(candidate: Candidate, figures: list[Box]) -> Filters:
    """The same for text between horizontal rules, which needs less evidence than unruled text."""
    table, ruled_rows = candidate.table, candidate.grid.has_ruled_rows
    filled, columns = filled_cells(table), body_columns(table)
    yield "too_small: it needs two columns and two rows", min(table.columns, table.rows) < 2
    header = [cell for cell in filled if cell.header]
    is_booktabs = candidate.is_header_ruled_off and min(table.columns, table.rows - 1) > 2
    headed = (bool(header) and are_bold(header)) or candidate.has_ruled_header or is_booktabs
    if len(columns) < 2:  # a table to fill in
        is_blank = headed and len(header) == table.columns and table.rows > th.MIN_DENSE_ROWS
        yield "too_empty: it has no complete header over several rows", not is_blank
        return
    yield "is_irregular: its rows do not share their columns", _is_irregular(table)
    yield from _text_filters(table, figures, ruled_off=True)
    clear = fill_of(table) > th.RECORD_FILL and all(map(patterns.is_amount, columns[-1]))
    yield (
        "too_few_rows: it needs three, or complete rows of numbers",
        count_full_rows(filled) < 3 and not clear,
    )
    has_values = any(share_of(column, patterns.is_value) > th.NUMERIC_COLUMN for column in columns)
    is_striped = ruled_rows and table.rows >= th.MIN_RECORD_ROWS and fill_of(table) > th.RECORD_FILL
    yield (
        "has_enough_words: it has no header, numbers or rules between its rows",
        not (headed or has_values or is_striped or are_bold(table.cells[:: table.columns])),
    )
    yield "are_fields: many cells hold a label with a colon", are_fields(filled)


def unruled_filters(table: Table, figures: list[Box], ruled_off: bool) -> Filters:
    """The same for aligned text. `ruled_off` means that a horizontal rule runs across it."""
    yield from _text_filters(table, figures, ruled_off)
    filled, columns = filled_cells(table), body_columns(table)
    header = [cell for cell in filled if cell.header]
    headed = len(header) > 1 and (ruled_off or (are_bold(header) and not are_bold(filled)))
    is_titled = table.columns == 2 and all(text.endswith(":") for text in columns[0])
    fields = are_fields(filled) and (is_titled or not headed or are_fields(header))
    fields = fields and not is_priced(table)
    yield "are_fields: many cells hold a label with a colon", fields
    if is_numeric(table) or is_priced(table):
        yield "has_enough_numbers: it has too few rows", not _has_enough_numbers(table, header)
    else:
        enough = _has_enough_words(table, columns, headed, ruled_off)
        yield "has_enough_words: it has too few rows, or neither a header nor records", not enough


def _text_filters(table: Table, figures: list[Box], ruled_off: bool) -> Filters:
    filled, columns, fill = filled_cells(table), body_columns(table), fill_of(table)
    too_small = min(len(columns), count_full_rows(filled)) < 2
    yield "too_small: it needs two filled columns, and two rows with two filled cells", too_small
    yield "too_empty: too few of its cells are filled", fill < th.MIN_FILL
    # A figure may be a picture of a table or the page's background, so a clear table is kept.
    doubtful = fill < th.FIGURE_FILL or (len(filled) < th.FIGURE_CELLS and not is_priced(table))
    in_figure = lies_in(figures, table) and (doubtful or has_caption_beside(figures, filled))
    yield "in_figure: it is small, sparse or partly a caption, and lies in a figure", in_figure
    header = [cell for cell in filled if cell.header]
    is_headed = ruled_off and len(header) >= table.columns and are_bold(header)
    listed = is_list(columns) and not (is_headed and not are_bold(filled))
    yield "is_list: it is bullets, numbers or checkboxes beside text", listed
    yield "are_numbered_headings: it is titles of sections", are_numbered_headings(table)
    are_equations = {"="} in map(set, columns) or (not ruled_off and is_formula(table))
    are_equations = are_equations and not is_priced(table)
    yield "is_formula: it is the parts of equations", are_equations
    yield "is_chart: a column counts down like an axis", is_chart(table, columns)
    yield "is_noise: it has many doubtful, short words", is_noise(filled) and not is_priced(table)
    yield "has_labels_over_values: its rows alternate as on a form", has_labels_over_values(filled)
    running = not ruled_off and all(map(is_running_text, columns))
    yield "is_running_text: every column reads down as sentences", running


def _is_single_record(candidate: Candidate, figures: list[Box]) -> bool:
    """Whether it is one complete row under three headings or more that stand out from it."""
    table = candidate.table
    if table.rows != table.header_rows + 1 or table.columns < 3 or candidate.misfits:
        return False
    header = [cell for cell in filled_cells(table) if cell.header]
    record = [cell for cell in filled_cells(table) if not cell.header]
    headed = {cell.column for cell in header if cell.column_span == 1}
    if not len(headed) == len(record) == table.columns or are_fields(header):
        return False
    is_bold = are_bold(header) and not any(word.bold for cell in record[1:] for word in cell.words)
    has_prices = sum(bool(patterns.is_price(cell.text)) for cell in record) > 1
    is_underlined = not candidate.frame and candidate.grid.ys[-2] in candidate.grid.drawn_ys
    stands_out = is_bold or has_prices or is_underlined
    return candidate.has_sure_header and stands_out and not lies_in(figures, table)


def _has_enough_numbers(table: Table, header: list[Cell]) -> bool:
    """A numeric table needs more rows if it has no header, and more still if it is sparse."""
    amounts = sum(patterns.is_amount(cell.text) for cell in table.cells if not cell.header)
    if not amounts and any(patterns.is_unit(cell.text) for cell in table.cells):
        return table.rows > th.MIN_SPARSE_ROWS  # or else it is a header without its rows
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
    is_dense = fill_of(table) >= th.DENSE_FILL or is_priced(table)
    least = th.MIN_DENSE_ROWS if is_dense else th.MIN_SPARSE_ROWS
    return count_full_rows(filled_cells(table)) >= least


def _has_enough_words(table: Table, columns: Texts, headed: bool, ruled_off: bool) -> bool:
    """Words align in many layouts, so a table of words needs a header or record-like rows."""
    full_rows = count_full_rows(filled_cells(table))
    if headed and ruled_off:
        capitals = [cell.text[0].isupper() for cell in filled_cells(table) if cell.header]
        is_clear = table.columns >= 3 or share_of(columns[-1], lambda text: text[0].isdigit()) == 1
        return full_rows >= 3 or (is_clear and fmean(capitals) >= 0.5)
    if table.columns == 2 and full_rows >= th.MIN_SPARSE_ROWS and _are_pairs(columns):
        return fill_of(table) > th.RECORD_FILL
    if are_addresses(columns):
        return False
    if headed:
        return full_rows >= 3
    is_coded = full_rows >= th.MIN_CODED_ROWS and share_of(columns[0], _is_code) > th.RECORD_FILL
    is_large = is_coded or (table.columns >= 3 and full_rows >= th.MIN_RECORD_ROWS)
    return is_large and fill_of(table) > th.RECORD_FILL and _are_records(columns)


def _are_pairs(columns: Texts) -> bool:
    """Unlike a form's fields, a glossary or a list of roles has one kind of thing in a column."""
    terms, meanings = columns
    if share_of(meanings, _is_code) > th.MAX_PROSE_VALUES or max(map(len, terms)) > th.MAX_TERM:
        return False
    are_short_forms = share_of(terms, lambda text: text.isupper() and " " not in text) > 0.5
    openings = Counter(text.split()[0] for text in terms if " " in text)
    are_alike = 2 * max(openings.values(), default=0) > len(terms)
    return (are_short_forms and share_of(meanings, str.isupper) < 0.5) or are_alike


def _is_code(text: str) -> bool:
    """Whether it is like the number of an article or a form: capitals and several digits."""
    return text == text.upper() and sum(map(str.isdecimal, text)) > 2


def _are_records(columns: Texts) -> bool:
    """Unlike a list set in columns, records have fields that differ in kind or repeat a value."""
    # Chance gaps line up in justified text too, but its pieces start in mid-sentence.
    if fmean(share_of(column, patterns.starts_lower) for column in columns) > 0.5:
        return False
    kinds = {share_of(column, patterns.has_digit) > 0.5 for column in columns}
    lengths = [fmean(map(len, column)) for column in columns]
    repeats = any(len(set(column)) < th.DISTINCT_VALUES * len(column) for column in columns)
    return len(kinds) > 1 or repeats or max(lengths) > th.LENGTH_CONTRAST * min(lengths)


def _is_irregular(table: Table) -> bool:
    """Whether many cells under the header are empty or cross columns, section headings apart."""
    in_row = Counter(cell.row for cell in filled_cells(table))
    body = [cell for cell in table.cells if not cell.header and in_row[cell.row] > 1]
    crossing = sum(cell.column_span > 1 for cell in body)
    empty = sum(not (cell.words or cell.marks) for cell in body)
    return crossing > th.MAX_CROSSING * len(body) or empty > th.MAX_EMPTY * len(body)
