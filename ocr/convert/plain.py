"""Plain text and delimited text as blocks."""

import csv
import io
from collections import Counter

from ocr import limits
from ocr.convert.content import Block, Cell, Paragraph, Run, Table, without_empty_lines

DELIMITERS = ",;\t|"
SAMPLE_CHARACTERS = 20_000
MAX_LINES_PER_PAGE = 70


def text_blocks(text: str) -> list[Block]:
    _check_length(text)
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    return [Paragraph([Run(lines.strip("\n"))], "plain")]


def delimited_blocks(text: str) -> list[Block]:
    """One table, or plain text if the fields cannot be told apart."""
    _check_length(text)
    delimiter = max(DELIMITERS, key=lambda each: _regularity(text[:SAMPLE_CHARACTERS], each))
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))
    except csv.Error:
        return text_blocks(text)
    cells = [
        Cell([Run(field)], row, column)
        for row, fields in enumerate(rows)
        for column, field in enumerate(fields)
    ]
    return [Table(without_empty_lines(cells), is_sheet=True)]


def _regularity(sample: str, delimiter: str) -> tuple[int, int]:
    """How many rows have the most common number of fields, and that number."""
    rows = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)
    counts = Counter(len(row) for row in rows if len(row) > 1)
    return max(((rows, fields) for fields, rows in counts.items()), default=(0, 0))


def _check_length(text: str) -> None:
    """Refuse at once what would otherwise be typeset up to the limit."""
    limits.check_pages(text.count("\n") // MAX_LINES_PER_PAGE)
