"""Join tables that continue from one page to the next."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import partial
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

from analysis.diagnostics import warn_on_error
from analysis.spool import Spool
from analysis.tables import Cell, Table, are_bold
from analysis.tables import thresholds as th
from analysis.text import patterns
from analysis.text.geometry import output_box
from analysis.text.words import marked_text
from ocr.page import Box, Line, Page

_CONTINUED = re.compile(
    r"\b(?:continued|cont'?d?\.|cont'd|suite(?! #?\d)|fortsetzung|continuación"
    r"|(?:brought|carried) forward)",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"(?:(?:grand |invoice )?total(?: due| ttc)?|amount due|gesamtbetrag"
    r"|(?:closing|ending) balance|nouveau solde|neuer (?:kontostand|saldo)|endsaldo):?",
    re.IGNORECASE,
)
_FIRST_PAGE = re.compile(r"\b(?:page|seite|página) 1 ?(?:of|von|sur|de|/) ?\d", re.IGNORECASE)
# A label and the number of an account or a document. An amount has decimals, and a time a colon.
_REFERENCE = re.compile(r"([^\W\d][^\d]*)(\d(?:[-/ ]?\d){3,})(?![.,:]?\d)")


class PageTable(NamedTuple):
    page: Page
    table: Table


class Continuation(NamedTuple):
    repeated_rows: int  # the number of rows at the top that only repeat the header
    columns: list[int]  # for each of the part's columns, the one of the whole table


def continuation(first: PageTable, last: PageTable, part: PageTable) -> Continuation | None:
    """How `part` continues the table that runs from `first` to `last`, or None if it does not."""
    if part.page.number != last.page.number + 1:
        return None
    if _is_tagged_as_continued(part) and part.table.columns == first.table.columns:
        repeated = first.table.header_rows if _repeats_header(first.table, part.table) else 0
        return Continuation(repeated, list(range(part.table.columns)))
    if _repeats_header(first.table, part.table):
        fit = Continuation(first.table.header_rows, list(range(part.table.columns)))
    else:
        columns = _matching_columns(first.table, part.table)
        if columns is None or _has_own_header(first.table, part.table):
            return None
        fit = Continuation(0, columns)
        if not _holds_the_same_kinds(first.table, part.table, columns):
            return None
    return fit if _nothing_comes_between(last, part, bool(fit.repeated_rows)) else None


def _is_tagged_as_continued(part: PageTable) -> bool:
    words = (word for cell in part.table.cells for word in cell.words[-1:])
    tagged = next(filter(None, (part.page.region_of(word).cell for word in words)), None)
    return tagged is not None and tagged.continues


def _repeats_header(table: Table, part: Table) -> bool:
    depth = table.header_rows
    if not depth or table.columns != part.columns:
        return False
    if any(cell.row < depth < cell.row + cell.row_span for cell in part.cells):
        return False
    headers = (" ".join(c.text for c in each.cells if c.row < depth) for each in (table, part))
    one, other = (_CONTINUED.sub("", header) for header in headers)
    # Headings that differ in a year are different headings, however alike.
    if re.findall(r"\d{2,}", one) != re.findall(r"\d{2,}", other):
        return False
    if not any(word.scanned for cell in part.cells for word in cell.words):
        return _letters(one) == _letters(other)
    return SequenceMatcher(None, _letters(one), _letters(other)).ratio() >= th.SAME_HEADING


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def _has_own_header(table: Table, part: Table) -> bool:
    """Whether its first row is a new header: bold, or words and years over numeric columns."""
    top = [cell for cell in part.cells if cell.header and cell.words]
    rest = [cell for cell in part.cells if not cell.header and cell.words]
    if not top:
        return False
    if are_bold(top) and not are_bold(rest):
        return True
    numeric = _numeric_columns(table)
    heads = [cell for cell in top if numeric.get(cell.column)]
    is_year = any(c.column and len(c.text) > 3 and not patterns.is_amount(c.text) for c in heads)
    return is_year or not all(patterns.is_value(cell.text) for cell in heads)


def _numeric_columns(table: Table) -> dict[int, bool]:
    kinds: dict[int, list[bool]] = {}
    for cell in table.cells:
        if cell.words and not cell.header and cell.column_span == 1:
            kinds.setdefault(cell.column, []).append(patterns.is_value(cell.text))
    return {column: fmean(values) > 0.5 for column, values in kinds.items()}


def _holds_the_same_kinds(table: Table, part: Table, columns: list[int]) -> bool:
    numeric = _numeric_columns(table)
    return all(numeric.get(columns[n], kind) == kind for n, kind in _numeric_columns(part).items())


def _matching_columns(table: Table, part: Table) -> list[int] | None:
    """Map the part's columns to the table's. An unruled part lacks any that are empty there."""
    extents, texts = _extents(table, of_text=False), _extents(part, of_text=True)
    if part.columns > table.columns or len(extents) < table.columns:
        return None
    # Facing pages have different margins.
    for shift in 0, table.box.left - part.box.left:
        found = {
            column: match
            for column, (left, right) in texts.items()
            for match, (start, end) in extents.items()
            if start <= (left + right) / 2 + shift < end
        }
        if part.columns == table.columns:
            if all(found.get(column) == column for column in texts):
                return list(range(part.columns))
        elif len(set(found.values())) == part.columns > table.columns / 2:
            return sorted(found.values())
    return None


def _extents(table: Table, of_text: bool) -> dict[int, tuple[float, float]]:
    extents: dict[int, tuple[float, float]] = {}
    for cell in table.cells:
        if cell.column_span == 1:
            for box in [word.box for word in cell.words] if of_text else [cell.box]:
                left, right = extents.get(cell.column, (box.left, box.right))
                extents[cell.column] = min(left, box.left), max(right, box.right)
    return extents


def _nothing_comes_between(last: PageTable, part: PageTable, same_header: bool) -> bool:
    """Running heads, notes and "continued" may stand between two parts; new text may not."""
    earlier, before = _lines_above(last), _lines_above(part)
    if _starts_another_document(earlier, before):
        return False
    if any(_CONTINUED.search(line.text) for line in before[-3:]):
        return True
    if _ends_with_total(last.table) or not _captions(before) <= _captions(earlier):
        return False
    repeated = {_without_page_number(line.text) for line in _lines_below(part)}
    below = _lines_below(last)
    notes = [line for line in below if _without_page_number(line.text) not in repeated]
    foot = min((line.box.top for line in below if line not in notes), default=last.page.height)
    ran_out = last.table.box.bottom > th.FULL_PAGE * foot
    if len(notes) > (th.MAX_NOTES if ran_out else 0) and not _CONTINUED.search(notes[0].text):
        return False
    running = {_without_page_number(line.text) for line in earlier}
    new = [line for line in before if _without_page_number(line.text) not in running]
    if any(_is_heading(line, part.table) or _is_prose(line) for line in new):
        return False
    in_body = [line for line in new if line.box.bottom > th.PAGE_MARGIN * part.page.height]
    return len(in_body) <= (th.MAX_NOTES if same_header and ran_out else 0) and (ran_out or not new)


def _starts_another_document(earlier: list[Line], before: list[Line]) -> bool:
    """Whether the page's head names another account or says "Page 1", as in a batch."""
    old = dict(pair for line in earlier for pair in _REFERENCE.findall(line.text))
    new = dict(pair for line in before for pair in _REFERENCE.findall(line.text))
    renumbered = any(old[label] != new[label] for label in old.keys() & new.keys())
    return renumbered or any(_FIRST_PAGE.search(line.text) for line in before)


def _lines_above(part: PageTable) -> list[Line]:
    return [line for line in part.page.lines if line.box.centre[1] < part.table.box.top]


def _lines_below(part: PageTable) -> list[Line]:
    foot = (1 - th.PAGE_MARGIN) * part.page.height
    return [line for line in part.page.lines if part.table.box.bottom < line.box.centre[1] < foot]


def _captions(lines: list[Line]) -> set[str]:
    return {patterns.caption_label(line.text) for line in lines} - {""}


def _is_prose(line: Line) -> bool:
    return sum(word.text.islower() for word in line.words) >= th.SENTENCE_WORDS


def _ends_with_total(table: Table) -> bool:
    """Whether a total closes it. In a batch of invoices, every table has the same header."""
    return any(_CLOSING.fullmatch(cell.text) for cell in table.cells[-table.columns :])


def _without_page_number(text: str) -> str:
    return re.sub(r"(?i)(?:page|seite|página|sheet)\s*\d+|^\W*\d{1,3}\W*$", "", text)


def _is_heading(line: Line, table: Table) -> bool:
    if not _without_page_number(line.text):
        return False
    size = max((word.size for word in table.cells[-1].words), default=line.words[0].size)
    return all(word.bold or word.size > th.HEADING_SIZE * size for word in line.words)


class Place(Struct):
    page: int
    box: list[float]


class Checkbox(Struct):
    checked: bool
    box: list[float]
    confidence: float


class JoinedCell(Struct):
    column: int
    row_span: int
    column_span: int
    text: str
    box: list[float]
    confidence: float  # of its least certain word or checkbox
    checkboxes: list[Checkbox]
    struck: bool = False  # `text` has struck-out words, which stand between double tildes


class JoinedRow(Struct):
    page: int
    header: bool
    cells: list[JoinedCell]  # those that start in this row


class JoinedTable(Struct):
    """A table as `tables.json` has it, with boxes where a viewer shows them."""

    number: int  # from 1
    columns: int
    confidence: float
    parts: list[Place]
    rows: Spool[JoinedRow]


def join_tables(pages: Iterable[tuple[Page, list[Table]]]) -> Iterator[JoinedTable]:
    """Yield each table of a document once, as soon as it is complete."""
    whole: JoinedTable | None = None
    ends: tuple[PageTable, PageTable] | None = None  # the first and the latest part of `whole`
    earlier: set[str] = set()  # the texts of the tables at the head of the page before
    for page, tables in pages:
        heads = list(map(_text, takewhile(_has_no_prices, tables[:-1])))
        running = len(list(takewhile(earlier.__contains__, heads)))
        earlier = set(heads)
        with warn_on_error(page, "check whether a table continues"):
            if running and ends and continuation(*ends, PageTable(page, tables[running])):
                tables = tables[running:]  # those above it only repeat the head of the page
        for table in tables:
            part = PageTable(page, table)
            fit = None
            with warn_on_error(page, "check whether a table continues"):
                fit = continuation(*ends, part) if ends else None
            if whole and ends and fit:
                ends = ends[0], part
            else:
                if whole:
                    yield whole
                number = whole.number + 1 if whole else 1
                rows = Spool(list[JoinedRow])
                whole = JoinedTable(number, table.columns, table.confidence, [], rows)
                ends, fit = (part, part), Continuation(0, list(range(table.columns)))
            _append(whole, part, fit)
    if whole:
        yield whole


def _has_no_prices(table: Table) -> bool:
    return not any(patterns.is_price(cell.text) for cell in table.cells)


def _text(table: Table) -> str:
    return _without_page_number(" ".join(cell.text for cell in table.cells))


def _append(whole: JoinedTable, part: PageTable, fit: Continuation) -> None:
    page, table = part
    header_rows = 0 if whole.parts else table.header_rows
    rows = [JoinedRow(page.number, row < header_rows, []) for row in range(table.rows)]
    # A column that the part lacks comes back as empty cells, of no width, after its neighbour.
    starts = [*fit.columns, whole.columns]
    for cell in table.cells:
        first, last = starts[cell.column], starts[cell.column + cell.column_span - 1]
        cells = rows[cell.row].cells
        if cell.column == 0:
            cells += _blanks(page, cell, cell.box.left, range(first))
        cells.append(_joined_cell(page, cell, first, last - first + 1))
        missing = range(last + 1, starts[cell.column + cell.column_span])
        cells += _blanks(page, cell, cell.box.right, missing)
    whole.rows.extend(rows[fit.repeated_rows :])
    whole.parts.append(Place(page.number, output_box(page, table.box)))
    whole.confidence = min(whole.confidence, table.confidence)


def _joined_cell(page: Page, cell: Cell, column: int, column_span: int) -> JoinedCell:
    box_of = partial(output_box, page)
    marks = [Checkbox(m.checked, box_of(m.box), round(m.confidence, 3)) for m in cell.marks]
    text, confidence = marked_text(cell.shown_words), round(cell.confidence, 3)
    return JoinedCell(
        column, cell.row_span, column_span, text, box_of(cell.box), confidence, marks, cell.struck
    )


def _blanks(page: Page, beside: Cell, x: float, columns: range) -> Iterator[JoinedCell]:
    for column in columns:
        box = output_box(page, Box(x, beside.box.top, x, beside.box.bottom))
        yield JoinedCell(column, beside.row_span, 1, "", box, 1.0, [])
