"""Recognise short blocks that are neither prose nor a table, and are read one at a time.

These are a company's details set in columns at the foot of a letter, and the boxes of a form that
each have a small label over a value.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from ocr.order import thresholds as th
from ocr.order.fragments import Fragment, Row, into_rows, left_of, split_where

FIELD = re.compile(r"[^\W\d][^:]*: \S")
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


def differ_in_pitch(left: list[Fragment], right: list[Fragment]) -> bool:
    """Whether each side has its own line pitch, which the columns of a table never do."""
    pitches = []
    for side in left, right:
        steps = [below.middle - above.middle for above, below in pairwise(side)]
        if len(steps) < 2 or max(steps) > th.MAX_PITCH_SPREAD * min(steps):
            return False
        pitches.append(median(steps))
    return th.MIN_PITCH_RATIO < max(pitches) / min(pitches) < th.MAX_PITCH_RATIO


def are_labels_of(labels: list[Fragment], values: list[Fragment], unit: float) -> bool:
    """Whether these are short labels, most of which have a value on their baseline."""
    short = [f for f in labels if f.width < th.MAX_LABEL_WIDTH * unit and f.word_count()]
    if len(short) < th.MIN_SHORT_LABELS * len(labels):
        return False
    paired = sum(any(abs(v.middle - f.middle) < th.ALIGNED * unit for v in values) for f in short)
    return paired >= max(th.MIN_LABELS, len(labels) / 2)


def footers_by_column(rows: list[Row], unit: float) -> Iterator[Row]:
    """Return the rows, with those of a footer of company details reordered column by column."""
    leading = th.MAX_FOOTER_LEADING * unit
    for block in split_where(rows, lambda above, below: below[0].top - above[0].bottom > leading):
        cells = max(map(len, block), default=0)
        if 2 <= len(block) <= th.MAX_FOOTER_ROWS and 2 <= cells <= th.MAX_FOOTER_CELLS:
            columns = [into_rows(column) for column in _columns(block)]
            if len(columns) > 1 and _are_details(columns):
                block = [row for column in columns for row in column]
        yield from block


def _columns(rows: list[Row]) -> list[list[Fragment]]:
    """Group the fragments into columns. A column of labels stays with the values after it."""
    columns: list[list[Fragment]] = []
    right, has_values = float("-inf"), True
    for fragment in sorted((fragment for row in rows for fragment in row), key=left_of):
        if fragment.left > right and has_values:
            columns.append([])
            has_values = False
        columns[-1].append(fragment)
        right = max(right, fragment.right)
        has_values = has_values or bool(VALUE.search(fragment.text))
    return columns


def _are_details(columns: list[list[Row]]) -> bool:
    """A footer differs from a table in that one column holds details of several kinds."""
    counts = sorted(len(_kinds(column)) for column in columns)
    return counts[-1] >= 2 and counts[-2] >= 1


def _kinds(column: list[Row]) -> set[str | None]:
    found = (DETAIL.search(" ".join([fragment.text for fragment in row])) for row in column)
    return {match.lastgroup for match in found if match}


def labels_with_values(rows: list[Row], unit: float) -> Iterator[Row]:
    """Return the rows, with each label of a row of labels followed by the value under it."""
    index = 0
    while index < len(rows):
        labels, *following = rows[index : index + 3]
        values = _values(labels, following, unit) if len(labels) > 1 and following else {}
        if values:
            for label in labels:
                yield from ([label], [values[label]]) if label in values else ([label],)
        else:
            yield labels
        index += 2 if values else 1


def _values(labels: Row, following: list[Row], unit: float) -> dict[Fragment, Fragment]:
    row, *rest = following
    size = min(fragment.words[0].size for fragment in row)
    if not all(_is_label(label, size) for label in labels):
        return {}
    if rest and len(rest[0]) > 1 and not all(_is_label(fragment, size) for fragment in rest[0]):
        return {}  # these are a table's column headers, since several rows follow
    near = [(label, v) for label in labels for v in row if v.top - label.bottom < unit]
    flush = {label: value for label, value in near if abs(value.left - label.left) < unit}
    under = {label: value for label, value in near if _is_under(value, label)}
    fitting = (each for each in (flush, under) if len(each) == len(set(each.values())) == len(row))
    return next(fitting, {}) if len(row) > 1 else {}


def _is_under(value: Fragment, label: Fragment) -> bool:
    shared = min(value.right, label.right) - max(value.left, label.left)
    return 2 * shared > min(value.width, label.width)


def _is_label(fragment: Fragment, value_size: float) -> bool:
    is_small = fragment.words[0].size < th.MAX_LABEL_SIZE * value_size
    return is_small and 0 < fragment.word_count() <= th.MAX_LABEL_WORDS
