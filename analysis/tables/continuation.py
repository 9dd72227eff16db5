"""Decide whether the first table on a page carries on the last one of the page before."""

import re
from difflib import SequenceMatcher
from statistics import fmean
from typing import NamedTuple

from analysis import wording
from analysis.tables.model import Table, are_bold
from ocr.page import Line, Page

MARGIN = 0.1  # of the page's height, where running heads and feet stand
FULL_PAGE = 0.7  # of its height: a table that ends lower may have run out of room
MOST_NOTES = 4  # lines under a table that goes on
PROSE_WORDS = 8  # in lower case on one line, which a running head seldom has
SAME_HEADING = 0.85  # similarity, which allows for misread letters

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


class Part(NamedTuple):
    page: Page
    table: Table


class Continuation(NamedTuple):
    repeated_rows: int  # at the top, which only repeat the header
    columns: list[int]  # for each of the part's columns, the one of the whole table


def continuation(first: Part, last: Part, part: Part) -> Continuation | None:
    """How `part` fits under a table that so far runs from `first` to `last`, if it does."""
    if part.page.number != last.page.number + 1:
        return None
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


def _repeats_header(table: Table, part: Table) -> bool:
    depth = table.header_rows
    if not depth or table.columns != part.columns:
        return False
    if any(cell.row < depth < cell.row + cell.row_span for cell in part.cells):
        return False
    one, other = (
        _CONTINUED.sub("", " ".join(cell.text for cell in each.cells if cell.row < depth))
        for each in (table, part)
    )
    # Headings that differ in a year are different headings, however alike.
    if re.findall(r"\d{2,}", one) != re.findall(r"\d{2,}", other):
        return False
    if not any(word.scanned for cell in part.cells for word in cell.words):
        return _letters(one) == _letters(other)
    return SequenceMatcher(None, _letters(one), _letters(other)).ratio() >= SAME_HEADING


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def _has_own_header(table: Table, part: Table) -> bool:
    """A first row of words may be just another row, unless it is set as the header was."""
    top = [cell for cell in part.cells if cell.header and cell.words]
    rest = [cell for cell in part.cells if not cell.header and cell.words]
    if not top:
        return False
    if are_bold(top) and not are_bold(rest):
        return True
    numeric = _numeric_columns(table)
    return any(numeric.get(cell.column) and not wording.is_value(cell.text) for cell in top) or any(
        wording.is_value(cell.text) and not wording.is_amount(cell.text) and len(cell.text) > 3
        for cell in top
        if numeric.get(cell.column) and cell.column
    )


def _numeric_columns(table: Table) -> dict[int, bool]:
    kinds: dict[int, list[bool]] = {}
    for cell in table.cells:
        if cell.words and not cell.header and cell.column_span == 1:
            kinds.setdefault(cell.column, []).append(wording.is_value(cell.text))
    return {column: fmean(values) > 0.5 for column, values in kinds.items()}


def _holds_the_same_kinds(table: Table, part: Table, columns: list[int]) -> bool:
    numeric = _numeric_columns(table)
    return all(
        numeric.get(columns[column], kind) == kind
        for column, kind in _numeric_columns(part).items()
    )


def _matching_columns(table: Table, part: Table) -> list[int] | None:
    """An unruled part lacks any column that happens to be empty on its page."""
    lanes, texts = _extents(table, of_text=False), _extents(part, of_text=True)
    if part.columns > table.columns or len(lanes) < table.columns:
        return None
    # Facing pages have different margins.
    for shift in 0, table.box.left - part.box.left:
        found = {
            column: lane
            for column, (left, right) in texts.items()
            for lane, (start, end) in lanes.items()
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


def _nothing_comes_between(last: Part, part: Part, same_header: bool) -> bool:
    """Running heads, notes and "continued" may stand between two parts; new text may not."""
    earlier, before = _lines_above(last), _lines_above(part)
    if _starts_another_document(earlier, before):
        return False
    if any(_CONTINUED.search(line.text) for line in before[-3:]):
        return True
    if _ends_with_total(last.table) or not _captions(before) <= _captions(earlier):
        return False
    ran_out = last.table.box.bottom > FULL_PAGE * last.page.height
    notes = _lines_below(last)
    if len(notes) > (MOST_NOTES if ran_out else 0) and not _CONTINUED.search(notes[0].text):
        return False
    running = {_without_page_number(line.text) for line in earlier}
    new = [line for line in before if _without_page_number(line.text) not in running]
    if any(_is_heading(line, part.table) or _is_prose(line) for line in new):
        return False
    in_body = [line for line in new if line.box.bottom > MARGIN * part.page.height]
    return len(in_body) <= (MOST_NOTES if same_header and ran_out else 0) and (ran_out or not new)


def _starts_another_document(earlier: list[Line], before: list[Line]) -> bool:
    """In a batch of statements, the head of the next names another account or counts from 1."""
    old, new = (
        dict(pair for line in lines for pair in _REFERENCE.findall(line.text))
        for lines in (earlier, before)
    )
    renumbered = any(old[label] != new[label] for label in old.keys() & new.keys())
    return renumbered or any(_FIRST_PAGE.search(line.text) for line in before)


def _lines_above(part: Part) -> list[Line]:
    return [line for line in part.page.lines if line.box.centre[1] < part.table.box.top]


def _lines_below(part: Part) -> list[Line]:
    foot = (1 - MARGIN) * part.page.height
    return [line for line in part.page.lines if part.table.box.bottom < line.box.centre[1] < foot]


def _captions(lines: list[Line]) -> set[str]:
    return {wording.caption_label(line.text) for line in lines} - {""}


def _is_prose(line: Line) -> bool:
    return sum(word.text.islower() for word in line.words) >= PROSE_WORDS


def _ends_with_total(table: Table) -> bool:
    """In a batch of invoices, each page has a table with the same header."""
    return any(_CLOSING.fullmatch(cell.text) for cell in table.cells[-table.columns :])


def _without_page_number(text: str) -> str:
    return re.sub(r"(?i)(?:page|seite|página|sheet)\s*\d+|^\W*\d{1,3}\W*$", "", text)


def _is_heading(line: Line, table: Table) -> bool:
    if not _without_page_number(line.text):
        return False
    size = max((word.size for word in table.cells[-1].words), default=line.words[0].size)
    return all(word.bold or word.size > 1.25 * size for word in line.words)
