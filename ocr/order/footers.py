"""A firm's address, contacts and bank details, set in columns at the foot or head of its letters.

They are too short to be known as prose and may be centred or flush right. What tells them from a
table is that one column holds details of several kinds.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from ocr.order.pieces import Piece, Row, into_rows, left_of

MOST_ROWS = 8
MOST_PIECES = 8  # in a row: four columns, each of labels and values
LEADING = 0.7  # the most white between their lines, in line heights
DETAIL = re.compile(
    r"(?P<email>\w@\w)"
    r"|(?P<web>www\.|https?://)"
    r"|(?P<fax>(?:Telef|F)ax\b.{0,6}\d)"
    r"|(?P<phone>(?:\b(?:T[eé]l\w*|Phone|Fon|Mobile?|T)\b.{0,5}|\+)[\d(][\d ()./-]{6}"
    r"|\b\d{3}\)? ?[ .-]\d{3}[.-]\d{4}\b)"
    r"|(?P<account>\b[A-Z]{2}\d\d ?\w{4} ?\d{4}|(?:Account|Konto).{0,10}\d{6})"
    r"|(?P<bank>\b(?:BIC|SWIFT|BLZ|Routing|Sort code)\b.+\w)"
    r"|(?P<tax>\b(?:VAT|USt|UID|TVA|BTW|Steuer|Tax ID).{0,24}\d{3}[ /.]?\d{3})"
    r"|(?P<register>\b(?:HR[AB]|RCS|SIRE[NT]|KvK|Company|Registered)\b.{0,30}\d{3})"
    r"|(?P<town>(?:^|, |-)\d{4,5} [A-Z][a-zà-ÿ]|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b|\b[A-Z]{2} \d{5}\b)"
)
VALUE = re.compile(r"\d|@|www\.")


def footers_by_column(rows: list[Row], unit: float) -> Iterator[Row]:
    """The rows, but those of a footer are taken apart and given one column after the other."""
    breaks = [
        index
        for index, (above, below) in enumerate(pairwise(rows), 1)
        if below[0].top - above[0].bottom > LEADING * unit
    ]
    for start, stop in pairwise([0, *breaks, len(rows)]):
        block = rows[start:stop]
        if 2 <= len(block) <= MOST_ROWS and 2 <= max(map(len, block)) <= MOST_PIECES:
            columns = [into_rows(column) for column in _columns(block)]
            if len(columns) > 1 and _are_details(columns):
                block = [row for column in columns for row in column]
        yield from block


def _columns(rows: list[Row]) -> list[list[Piece]]:
    """The pieces between white strips. A column of bare labels stays with their values."""
    columns: list[list[Piece]] = []
    right, has_values = float("-inf"), True
    for piece in sorted((piece for row in rows for piece in row), key=left_of):
        if piece.left > right and has_values:
            columns.append([])
            has_values = False
        columns[-1].append(piece)
        right, has_values = max(right, piece.right), has_values or bool(VALUE.search(piece.text))
    return columns


def _are_details(columns: list[list[Row]]) -> bool:
    counts = sorted(len(_kinds(column)) for column in columns)
    return counts[-1] >= 2 and counts[-2] >= 1


def _kinds(column: list[Row]) -> set[str | None]:
    found = (DETAIL.search(" ".join([piece.text for piece in row])) for row in column)
    return {match.lastgroup for match in found if match}
