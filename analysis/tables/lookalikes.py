"""Tell tables from what only lines up like one: lists, prose, forms and charts."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise
from statistics import fmean, median

from analysis import wording
from analysis.geometry import misalignment
from analysis.marks import CHECKED, UNCHECKED
from analysis.tables.model import Cell, Table, are_bold
from ocr.page import Box, Word


def is_ruled_table(table: Table, figures: list[Box]) -> bool:
    filled = _filled(table)
    if table.rows < 2 or not _full_rows(filled):
        return False
    # A blank table to fill in has all its headings; a chart has labels here and there.
    headings = {cell.column for cell in filled if cell.header}
    headed = len(headings) >= max(2, table.columns - 1)
    if not headed and (_fill(table) < 0.35 or _full_rows(filled) < 2):
        return False
    if _lies_in(figures, table) and (_fill(table) < 0.6 or len(filled) < 6):
        return False
    if _fill(table) < 0.5 and _are_strokes(filled):
        return False
    return not (
        _is_graph_paper(table, filled) or _is_boxed_form(table, filled) or _is_page_layout(table)
    )


def is_unruled_table(table: Table, figures: list[Box], ruled_off: bool) -> bool:
    """`ruled_off` says that a rule runs across it, which few things but tables have."""
    filled, columns = _filled(table), _body_columns(table)
    if len(columns) < 2 or _full_rows(filled) < 2 or _fill(table) < 0.35:
        return False
    # A picture may be of a table, or be the page's background; then the table is beyond doubt.
    if _lies_in(figures, table) and (_fill(table) < 0.75 or len(filled) < 12):
        return False
    if _is_list(columns) or _is_prose(filled) or _is_chart(table, columns) or _is_noise(filled):
        return False
    if _has_labels_over_values(filled) or fmean(cell.has_own_label for cell in filled) > 0.5:
        return False
    if all(c.marks and c.words for c in filled if not c.row):
        return False
    if not ruled_off and (_is_ragged(filled) or all(map(_is_running_text, columns))):
        return False
    header = [cell for cell in filled if cell.header]
    headed = len(header) > 1 and (ruled_off or (are_bold(header) and not are_bold(filled)))
    if _are_fields(filled) and (not headed or _are_fields(header)):
        return False
    if any(_share(column, wording.is_value) > 0.6 for column in columns[1:]):
        return _has_enough_numbers(table, header) and (headed or not _is_contents(columns, header))
    return _has_enough_words(table, columns, headed, ruled_off)


def _has_enough_numbers(table: Table, header: list[Cell]) -> bool:
    """The fewer the headings and the emptier the grid, the more rows it takes."""
    if table.columns >= 3 and len(header) >= table.columns - 1:
        return True
    return _full_rows(_filled(table)) >= (3 if _fill(table) >= 0.7 else 5)


def _has_enough_words(
    table: Table, columns: list[list[str]], headed: bool, ruled_off: bool
) -> bool:
    """Words line up in many layouts, so they need a header or the look of records."""
    full_rows = _full_rows(_filled(table))
    if headed and ruled_off:
        return full_rows >= 3 or table.columns >= 3
    if _are_addresses(columns):
        return False
    if headed:
        return full_rows >= 3
    return table.columns >= 3 and full_rows >= 4 and _fill(table) > 0.8 and _are_records(columns)


def _body_columns(table: Table) -> list[list[str]]:
    """The texts under the header, for each column that has any."""
    columns: list[list[str]] = [[] for _ in range(table.columns)]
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
    return any(
        max(0, figure.x_overlap(table.box)) * max(0, figure.y_overlap(table.box))
        > table.box.area / 2
        for figure in figures
    )


def _is_graph_paper(table: Table, filled: list[Cell]) -> bool:
    """A chart's grid lines and bars make many rows or columns in which no text starts."""
    rows, columns = {cell.row for cell in filled}, {cell.column for cell in filled}
    return len(rows) <= (max(rows) + 1) / 2 or len(columns) < 0.6 * table.columns


def _are_strokes(filled: list[Cell]) -> bool:
    """On a scan, the pieces of grid line between a chart's bars are read as dashes."""
    dashes = sum(
        bool(cell.words) and cell.words[0].scanned and not cell.text.strip("-–—_ ")
        for cell in filled
    )
    return 2 * dashes > len(filled)


def _is_boxed_form(table: Table, filled: list[Cell]) -> bool:
    """Boxes that each hold their own label, or that are of other widths in every row."""
    labelled = sum(cell.has_own_label or _has_label(cell.words[:-1][:4]) for cell in filled)
    in_row = Counter(cell.row + down for cell in table.cells for down in range(cell.row_span))
    return labelled > len(filled) / 2 or max(in_row.values()) < 0.7 * table.columns


def _has_label(words: list[Word]) -> bool:
    return any(word.text.endswith(":") and not word.text[0].isdigit() for word in words)


def _is_page_layout(table: Table) -> bool:
    """Rules between a page's columns of prose."""
    long = sum(len(cell.words) > 120 for cell in table.cells)
    return long > 0 and len(_filled(table)) <= 4 * long


def _is_list(columns: list[list[str]]) -> bool:
    """Markers beside text, in one column or several, or options to tick."""
    if _share(columns[0], lambda text: text[0] in (CHECKED, UNCHECKED) and len(text) > 1) > 0.5:
        return True
    if all(_share(column, lambda text: wording.is_bullet(text[0])) > 0.5 for column in columns):
        return True
    if _share(columns[0], _is_sign) > 0.7 and _share(columns[1], lambda text: " " in text) > 0.5:
        return True
    markers, items = columns[::2], columns[1::2]
    return (
        len(markers) == len(items)
        and all(_share(column, wording.is_list_marker) > 0.7 for column in markers)
        and all(_share(column, wording.is_value) < 0.5 for column in items)
    )


def _is_noise(filled: list[Cell]) -> bool:
    """The strokes and ticks of a drawing, read as stray letters and dots."""
    words = [word for cell in filled for word in cell.words]
    stray = sum(
        word.scanned and len(word.text) < 3 and (word.confidence < 0.7 or word.text == ".")
        for word in words
    )
    return stray > 0.15 * len(words)


def _is_ragged(filled: list[Cell]) -> bool:
    """Whether text that happens to leave gaps clear is flush neither left, right nor centre."""
    above: dict[int, list[Box]] = defaultdict(list)
    flush = []
    for cell in filled:
        if cell.words and not cell.header and cell.column_span == 1:
            box = Box.around([word.box for word in cell.words])
            if earlier := above[cell.column][-3:]:
                offset = min(misalignment(box, other) for other in earlier)
                flush.append(offset < 0.6 * cell.words[0].size)
            above[cell.column].append(box)
    return sum(flush) < 0.6 * len(flush)


def _is_sign(text: str) -> bool:
    """Bullets come from symbol fonts, whose letters may be read as anything."""
    return len(text) == 1 and not (text.isascii() and text.isalnum()) and not wording.is_value(text)


def _is_prose(filled: list[Cell]) -> bool:
    texts = [cell.text for cell in filled]
    if _share(texts, wording.is_value) > 0.2:
        return False
    wordy = fmean(len(cell.words) >= 5 for cell in filled)
    return wordy > 0.75 or (wordy > 0.25 and _share(texts, wording.starts_midway) > 0.5)


def _is_running_text(column: list[str]) -> bool:
    """Whether it reads down as sentences, as a narrow column does under its heading."""
    words = " ".join(column).split()
    stops = sum(word[-1] == "." and word[-4:-1].isalpha() and len(word) > 4 for word in words)
    lower = sum(word.islower() for word in words)
    return stops > 0 and len(words) >= 3 * len(column) and lower > len(words) / 3 > 3


def _has_labels_over_values(filled: list[Cell]) -> bool:
    """In a form, rows of small labels take turns with rows of what is filled in."""
    sizes: dict[int, list[float]] = defaultdict(list)
    for cell in filled:
        sizes[cell.row] += [word.size for word in cell.words]
    rows = [median(row) for row in sizes.values() if row]
    smaller = sum(label < 0.92 * value for label, value in zip(rows[::2], rows[1::2], strict=False))
    labels = [cell.text for cell in filled if cell.row % 2 == 0]
    return smaller >= max(2, 0.4 * len(rows)) and not any(map(wording.is_value, labels))


def _are_addresses(columns: list[list[str]]) -> bool:
    """A table's column holds one kind of thing; an address has names, streets and codes."""
    mixed = sum(0.2 < _share(column, wording.has_digit) < 0.8 for column in columns)
    return mixed * 2 >= len(columns) and max(map(len, columns)) <= 7


def _are_records(columns: list[list[str]]) -> bool:
    """Unlike a list set in columns, records have fields that differ in kind or repeat a value."""
    # Chance gaps line up in justified text too, but its pieces start in mid-sentence.
    if fmean(_share(column, wording.starts_midway) for column in columns) > 0.5:
        return False
    kinds = {_share(column, wording.has_digit) > 0.5 for column in columns}
    lengths = [fmean(map(len, column)) for column in columns]
    repeats = any(len(set(column)) < 0.8 * len(column) for column in columns)
    return len(kinds) > 1 or repeats or max(lengths) > 2.5 * min(lengths)


def _is_chart(table: Table, columns: list[list[str]]) -> bool:
    """An axis counts down in even steps, beside labels that are scattered or form another axis."""
    others = [column for column in columns if not _counts_down(column)]
    if len(others) == len(columns):
        return False
    return _fill(table) < 0.7 or all(len(column) < 0.7 * table.rows for column in others)


def _counts_down(texts: list[str]) -> bool:
    """Labels may be missing, as where a scan's grid lines run through them."""
    ticks = [_whole_number(text) for text in texts if wording.is_amount(text)]
    steps = [above - below for above, below in pairwise(ticks)]
    return any(
        count >= 0.6 * len(ticks) or (step % 5 == 0 and all(s > 0 and s % step == 0 for s in steps))
        for step, count in Counter(steps).items()
        if step > 0 and count >= 2
    )


def _whole_number(text: str) -> int:
    digits = int("".join(filter(str.isdecimal, text))[:15])
    return -digits if text[0] in "-–−" else digits


def _are_fields(cells: list[Cell]) -> bool:
    return sum(_has_label(cell.words) for cell in cells) >= 0.3 * len(cells)


def _is_contents(columns: list[list[str]], header: list[Cell]) -> bool:
    """Titles beside page numbers that never go down."""
    pages = [int(text) for text in columns[-1] if text.isdecimal() and len(text) < 4]
    titles = all(_share(column, wording.is_amount) < 0.5 for column in columns[-2:-1])
    return (
        len(columns) <= 3
        and titles
        and len(header) < 2
        and len(pages) >= max(3, 0.8 * len(columns[-1]))
        and pages == sorted(pages)
    )
