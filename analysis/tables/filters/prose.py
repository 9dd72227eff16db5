"""Recognise text that lines up without being a table: lists, contents, prose and addresses."""

import re
from collections import defaultdict
from itertools import pairwise

from analysis.tables import Cell, Table, are_bold
from analysis.tables import thresholds as th
from analysis.tables.filters.measures import (
    Texts,
    filled_cells,
    is_numeric,
    share_of,
)
from analysis.tables.phrases import TextLine, phrases_of
from analysis.text import patterns
from analysis.text.marks import CHECKED, UNCHECKED
from ocr.order.sides import are_address_lines
from ocr.page import Word

_SYNTAX = re.compile(r"[a-z]\([^s]|[a-z] ?= ?\S|[;{}]$|\"\)|^#[a-z]|/\*|\w::|%[a-z]{2}")
_RELATION = re.compile(r"[=≤≥≈≡≲→⇒]")
# The start or the end of a part of an equation, or its number.
_TERM = re.compile(r"^[=+×∑≤≥≈≡≲→⇒](?! ?[\d.]+\W?$)|[=≤≥≈≡→⇒]$|^\(\d\d?(?:\.\d\d?)?\)$")
_EQUATION_NUMBER = re.compile(r"\((?:\w\w?\.)?(\d{1,3})\)")
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.?")
_PAGES = re.compile(r"(?<!\S)\d{1,4}(?:(?:, |[-–])\d{1,4})*$")
_PAGE_HEADING = re.compile(r"(?i)[ivx1. ]+|\d{1,3}|(?:page|seite)(?:s|\(s\))?[ivx\d ]*")


def is_list(columns: Texts) -> bool:
    """Markers beside text, in one column or several, or options to tick."""
    if share_of(columns[0], lambda text: text[0] in (CHECKED, UNCHECKED) and len(text) > 1) > 0.5:
        return True
    if all(share_of(column, lambda text: patterns.is_bullet(text[0])) > 0.5 for column in columns):
        return True
    if len(columns) == 2 and share_of(columns[0], _is_citation) > th.LIST_MARKERS:
        return True
    has_signs = share_of(columns[0], _is_sign) > th.LIST_MARKERS
    if has_signs and share_of(columns[1], lambda text: " " in text) > 0.5:
        return True
    markers, items = columns[::2], columns[1::2]
    return (
        len(markers) == len(items)
        and all(share_of(column, patterns.is_list_marker) > th.LIST_MARKERS for column in markers)
        and all(share_of(column, patterns.is_value) < 0.5 for column in items)
    )


def are_numbered_headings(table: Table) -> bool:
    """Whether its only rows of several cells are a section's number and its title, in bold."""
    rows: dict[int, list[Cell]] = defaultdict(list)
    for cell in filled_cells(table):
        rows[cell.row].append(cell)
    return all(
        len(row) == 2
        and _SECTION_NUMBER.fullmatch(row[0].text)
        and are_bold(row)
        and not patterns.is_value(row[1].text)
        for row in rows.values()
        if len(row) > 1
    )


def _is_citation(text: str) -> bool:
    return text[0] == "[" and text[-1] == "]" and patterns.has_letters(text)


def _is_sign(text: str) -> bool:
    """Whether it may be a bullet from a symbol font, which can map to any character."""
    is_plain = text.isascii() and text.isalnum()
    return len(text) == 1 and not is_plain and not patterns.is_value(text)


def is_contents(columns: Texts, header: list[Cell]) -> bool:
    """Whether it is a list of contents: titles beside page numbers that rise."""
    ends = (text.lstrip(". ") for text in columns[-1])  # a scan keeps the last dots of a leader
    pages = [page for page in map(patterns.page_number, ends) if page]
    titles = all(share_of(column, patterns.is_amount) < 0.5 for column in columns[-2:-1])
    misread = sum(below < above for above, below in pairwise(pages))
    last = [cell.text for cell in header if cell.column >= len(columns) - 1]
    # A table of authorities is in alphabetical order.
    in_order = misread <= th.MISREAD_PAGES * len(pages) or [*map(str.lower, last)] == ["page(s)"]
    numbered = len(pages) >= max(3, th.PAGE_NUMBERS * len(columns[-1])) and in_order
    headings = [t for t in last if not (_PAGE_HEADING.fullmatch(t) or patterns.page_number(t))]
    is_narrow = len(columns) <= 3 or (numbered and all(chapter for chapter, _ in pages))
    return is_narrow and titles and not headings and numbered


def are_separate_blocks(table: Table) -> bool:
    """Whether it is columns of words that are in different zones, or are drawn one by one."""
    starts: dict[int, list[Word]] = defaultdict(list)
    drawn: list[tuple[int, int]] = []
    for cell in (cell for cell in table.cells if cell.words):
        starts[cell.row].append(cell.words[0])
        drawn += [(cell.words[0].drawn, cell.column)] if cell.words[0].drawn >= 0 else []
    rows = [row for row in starts.values() if len(row) > 1]
    parted = sum(len({word.zone for word in row}) == len(row) for row in rows)
    stays = sum(one[1] == other[1] for one, other in pairwise(sorted(drawn)))
    is_by_column = len(rows) >= th.MIN_LIST_ROWS and stays > th.PARTED_ROWS * 2 * len(rows)
    return (parted > th.PARTED_ROWS * len(rows) or is_by_column) and not is_numeric(table)


def is_index(columns: Texts) -> bool:
    """Whether it is terms in alphabetical order, each with the pages on which it is found."""
    texts = [text for column in columns for text in column]
    pages = [found[0] for text in texts if (found := _PAGES.search(text))]
    terms = [text.casefold() for text in columns[0] if text[0].isalpha()]
    in_order = sum(above <= below for above, below in pairwise(terms))
    is_sorted = in_order >= max(th.MIN_INDEX_TERMS, th.SORTED_TERMS * len(terms))
    has_lists = sum(", " in each for each in pages) > 1
    return is_sorted and has_lists and 2 * len(pages) > sum(map(patterns.has_letters, texts))


def is_listing(lines: list[TextLine]) -> bool:
    """Whether it is program code: most lines have its syntax, in a fixed-width font."""
    if 2 * sum(bool(_SYNTAX.search(line.text)) for line in lines) <= len(lines):
        return False
    words = (word for phrase in phrases_of(lines) for word in phrase.words if word.text.isalpha())
    widths = sorted(word.box.width / len(word.text) for word in words)
    return len(widths) > 3 and widths[-1] < th.FIXED_WIDTH * widths[0]


def is_formula(table: Table) -> bool:
    """Whether it is equations, whose signs and numbers line up and whose brackets are parted."""
    filled = filled_cells(table)
    texts = [cell.text for cell in filled]
    last = [cell.text for cell in filled if cell.column == table.columns - 1]
    numbers = [int(found[1]) for text in last if (found := _EQUATION_NUMBER.fullmatch(text))]
    if len(numbers) == len(last) > 1 and all(b == a + 1 for a, b in pairwise(numbers)):
        return True
    if not any(map(_RELATION.search, texts)):
        return False
    broken = sum(text.count("(") != text.count(")") or bool(_TERM.search(text)) for text in texts)
    return broken > th.BROKEN_CELLS * len(texts)


def is_running_text(column: list[str]) -> bool:
    """Whether it reads down as sentences, as a narrow column does under its heading."""
    words = " ".join(column).split()
    stops = sum(word[-1] == "." and word[-4:-1].isalpha() and len(word) > 4 for word in words)
    lower = sum(word.islower() for word in words)
    return stops > 0 and len(words) >= 3 * len(column) and lower > len(words) / 3 > 3


def holds_address(table: Table) -> bool:
    """Whether its first column reads down as one address, and no column holds prices."""
    columns: Texts = [[] for _ in range(table.columns)]
    for cell in filled_cells(table):
        columns[cell.column].append(cell.text)
    if any(share_of(column, patterns.is_price) > th.MAX_PROSE_VALUES for column in columns):
        return False
    return len(columns[0]) >= th.MIN_DENSE_ROWS and are_address_lines(columns[0])


def are_addresses(columns: Texts) -> bool:
    """Whether the columns mix names, streets and codes. A table's column holds one kind."""
    shares = (share_of(column, patterns.has_digit) for column in columns)
    mixed = sum(th.MIN_ADDRESS_DIGITS < share < th.MAX_ADDRESS_DIGITS for share in shares)
    return mixed * 2 >= len(columns) and max(map(len, columns)) <= th.MAX_ADDRESS_LINES
