"""Find lists of pairs: a column of labels beside a column of values, with no rules to show it.

The list is judged as a whole, so a label that is unknown, or far from its value, is still found.
"""

import re
from itertools import pairwise
from statistics import median

from analysis.forms import thresholds as th
from analysis.forms import vocabulary
from analysis.forms.neighbours import Neighbours, aligned, flush, same_row
from analysis.forms.segments import Segment
from analysis.text import patterns
from analysis.text.words import word_key

_PAGE_NUMBER = re.compile(r"[1-9]\d{0,2}")

Row = tuple[Segment, Segment]


def mark_lists(segments: list[Segment], near: Neighbours) -> None:
    """Tie each label in a list to the value opposite it, and rule out a table of contents."""
    listed: set[Segment] = set()
    for key in sorted(segments, key=lambda each: each.box.top):
        if key in listed or not (row := _row(key, near)):
            continue
        rows = [row]
        while following := _next_row(rows[-1], near):
            rows.append(following)
        listed.update(label for label, _ in rows)
        if _is_contents(rows):
            for title, _ in rows:
                title.in_record = len(rows) >= th.MIN_CONTENTS_ROWS
        elif _is_list(rows := _without_second_lines(rows), near):
            for label, value in rows:
                if _is_named(label, value) or not vocabulary.is_data(label.text):
                    label.is_label, label.opposite = True, word_key(value.words[0])


def _row(key: Segment, near: Neighbours) -> Row | None:
    if key.taken or key.in_record or key.is_numbered_line or not patterns.has_letters(key.text):
        return None
    if len(key.words) > th.MAX_LISTED_WORDS or key.text[0].islower():
        return None
    value = near.after(key.box)
    if not value or value.has_colon or value.taken or vocabulary.is_sentence(value.text):
        return None
    if key.in_table and not patterns.is_value(value.text):
        return None
    before, lower = near.before(key.box), near.below(key.box, th.KEY_LINE_GAP * key.size)
    if before and before.has_colon and before.line == key.line and not key.has_colon:
        return None  # it is a value itself
    if lower and lower.has_colon and same_row(lower.box, value.box) and not key.has_colon:
        return None  # it is the first line of a key
    is_level = key.box.y_overlap(value.box) > th.OFF_ROW * min(key.box.height, value.box.height)
    return (key, value) if is_level else None


def _next_row(row: Row, near: Neighbours) -> Row | None:
    """The next row in the same two columns, past one line that has no value."""
    key, value = row
    lower: Segment | None = key
    for _ in range(2):
        lower = lower and near.below(lower.box, th.LIST_GAP * key.size)
        if lower and vocabulary.is_item_number(lower.text):
            lower = near.after(lower.box)
        if not lower or lower.box.top <= key.box.top:
            return None
        if not (aligned(key, lower) or (key.leader and lower.leader)):
            return None
        if following := _row(lower, near):
            edges = abs(following[1].box.right - value.box.right)
            if flush(value, following[1]) or edges < th.RAGGED_EDGE * value.size:
                return following
    return None


def _without_second_lines(rows: list[Row]) -> list[Row]:
    """Leave out a row that is much closer than the others, since its label and value wrap."""
    if len(rows) < th.MIN_LIST_ROWS:
        return rows
    steps = [lower.box.top - upper.box.top for (upper, _), (lower, _) in pairwise(rows)]
    least = th.WRAPPED_ROW * median(steps)
    return rows[:1] + [row for row, step in zip(rows[1:], steps, strict=True) if step > least]


def _is_contents(rows: list[Row]) -> bool:
    """Whether the values are page numbers, which rise from row to row."""
    pages = [int(value.text) for _, value in rows if _PAGE_NUMBER.fullmatch(value.text)]
    is_rising = pages == sorted(pages) and len(set(pages)) > len(rows) / 2
    return is_rising and not any(title.has_colon for title, _ in rows)


def _is_list(rows: list[Row], near: Neighbours) -> bool:
    """Whether most rows have a label's wording on the left only, and none of a table's columns."""
    if len(rows) < th.MIN_LIST_ROWS:
        return False
    named = sum(_is_named(*row) for row in rows)
    named_values = sum(vocabulary.is_label_like(value.text) for _, value in rows)
    in_table = sum(_has_third_column(row, near) for row in rows)
    return named >= th.LABELS_IN_LIST * len(rows) and 2 * named_values <= named > 2 * in_table


def _is_named(key: Segment, value: Segment) -> bool:
    """Whether it reads as a label. A noun will do before a figure, and any words before a date."""
    if key.has_colon or vocabulary.is_label_like(key.text):
        return True
    if patterns.is_date(value.text) and not patterns.has_digit(key.text):
        return True
    is_clause = vocabulary.is_clause(key.text) or vocabulary.is_caption(key.text)
    is_words = vocabulary.has_noun(key.text) and not (is_clause or key.text[0].isdigit())
    return is_words and patterns.is_value(value.text)


def _has_third_column(row: Row, near: Neighbours) -> bool:
    """Whether its line holds a further cell that is not part of another pair."""
    key, value = row
    for step, start in (near.after, value), (near.before, key):
        third = step(start.box)
        if third and third.line == start.line and not third.has_colon:
            fourth = step(third.box)
            label = third if start is value else fourth
            if not fourth or not label or vocabulary.is_data(label.text):
                return True
    return False
