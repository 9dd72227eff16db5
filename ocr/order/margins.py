"""Take out the marks that stand beside the text without being part of it.

These are the numbers that count the lines of a pleading, a bill or a manuscript, the column of
brackets that divides the caption of a court filing, and the tabs of a manual's thumb index.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from ocr.order import thresholds as th
from ocr.order.fragments import Fragment, into_rows, split_where
from ocr.page import Box, Line, Word

RULE_SIGNS = frozenset(")§|")
_LEADER = re.compile(r"(?:\. ?){5}")
_AMOUNT = re.compile(r"\d[.,]\d+\W?$")


def find_typed_rules(fragments: list[Line]) -> Iterator[list[Word]]:
    """Columns of one sign that stand for a vertical rule."""
    signs = defaultdict(list)
    for word in (word for line in fragments for word in line.words[:1] + line.words[1:][-1:]):
        if word.text in RULE_SIGNS and not word.turn:
            signs[word.text].append(word)
    few = (words for words in signs.values() if len(words) <= th.MAX_RULE_SIGNS)
    for column in (column for words in few for column in _columns(words)):
        runs = split_where(column, lambda a, b: b.box.top - a.box.bottom > th.MAX_SIGN_GAP * b.size)
        for run in (run for run in runs if len(run) >= th.MIN_RULE_SIGNS):
            # In a table or a listing, every one of them has text beside it.
            own, box = set(map(id, run)), Line(run).box
            near = [w for line in fragments for w in line.words if w.box.y_overlap(box) > 0]
            others = [word.box for word in near if id(word) not in own]
            is_clear = all(other.x_overlap(box) < 0 for other in others)
            before = [other for other in others if other.right < box.left]
            bare = sum(all(b.y_overlap(w.box) < w.size / 2 for b in before) for w in run)
            if is_clear and 0 < bare < len(run):
                yield run


def find_line_numbers(fragments: list[Line], rules: Sequence[Box]) -> list[Word]:
    """Columns of evenly rising numbers at either end of the lines, clear of the text."""
    ends = (w for line in fragments for w in (line.words[:1] + line.words[1:][-1:]) if not w.turn)
    numbers = [word for word in ends if word.text.isdecimal() and len(word.text) < 5]
    columns = [
        column
        for column in _columns(numbers)
        if _rise(column) and not _numbers_ruled_rows(column, rules)
    ]
    if not columns:
        return []
    level = [Fragment(*line.box, line.words) for line in fragments if not line.words[0].turn]
    lines = [Line([word for each in row for word in each.words]) for row in into_rows(level)]
    return [word for column in columns if _counts_lines(column, lines) for word in column]


def find_thumb_index(fragments: list[Line]) -> list[Word]:
    """Short labels in capitals down the edge of the page, at an even pitch of their own."""
    ends = (w for line in fragments for w in (line.words[:1] + line.words[1:][-1:]) if not w.turn)
    labels = [word for word in ends if len(word.text) <= th.MAX_TAB_LABEL and word.text.isupper()]
    for column in (column for column in _columns(labels) if len(column) >= th.MIN_TABS):
        steps = [b.box.centre[1] - a.box.centre[1] for a, b in pairwise(column)]
        pitch, size = median(steps), column[0].size
        even = sum(abs(step - pitch) < th.ALIGNED * size for step in steps)
        if pitch < th.MIN_TAB_PITCH * size or even < th.MIN_EVEN_RISES * len(steps):
            continue
        own, box = set(map(id, column)), Line(column).box
        others = [w.box for line in fragments for w in line.words if id(w) not in own]
        beside = [other for other in others if other.y_overlap(box) > 0]
        is_outermost = all(b.right < box.left for b in beside) or all(
            b.left > box.right for b in beside
        )
        # The labels of a list or of a table's rows are each level with a line of text.
        level = sum(
            any(abs(b.bottom - word.box.bottom) < th.SAME_SCANNED_BASELINE * size for b in beside)
            for word in column
        )
        if beside and is_outermost and level < th.MIN_PAIRED_LINES * len(column):
            return column
    return []


def _columns(words: list[Word]) -> Iterator[list[Word]]:
    words.sort(key=lambda word: word.box.left)
    for column in split_where(words, lambda a, b: b.box.left > a.box.right) if words else ():
        yield sorted(column, key=lambda word: word.box.top)


def _rise(column: list[Word]) -> int:
    """The step by which the numbers rise, if it is 1 or 5 and there are enough of them, or 0."""
    rises = [int(b.text) - int(a.text) for a, b in pairwise(column)]
    for rise, least in (1, th.MIN_LINE_NUMBERS), (5, th.MIN_SPARSE_NUMBERS):
        if len(column) >= least and rises.count(rise) >= th.MIN_EVEN_RISES * len(rises):
            return rise
    return 0


def _numbers_ruled_rows(column: list[Word], rules: Sequence[Box]) -> bool:
    box = Line(column).box
    across = [r for r in rules if r.width > r.height and r.y_overlap(box) >= 0 < r.x_overlap(box)]
    return len(across) > len(column) * th.MAX_RULED_NUMBERS


def _counts_lines(column: list[Word], lines: list[Line]) -> bool:
    usual = _rise(column)
    size = median(word.size for word in column)
    pitch = median(b.box.top - a.box.top for a, b in pairwise(column)) / usual
    left, right = min(w.box.left for w in column), max(w.box.right for w in column)
    own = set(map(id, column))
    top, bottom = column[0].box.top, column[-1].box.bottom
    beside = [line for line in lines if top < line.words[0].box.centre[1] < bottom]
    texts = [text for line in beside if (text := [w for w in line.words if id(w) not in own])]
    crossing = sum(any(w.box.left < right and left < w.box.right for w in text) for text in texts)
    if crossing > len(texts) // 10 or len(texts) > th.MAX_LINES_A_NUMBER * usual * len(column):
        return False
    if sum(map(_is_row, texts)) > th.MAX_NUMBERED_ROWS * len(texts):
        return False
    # The items of a list, an index or a receipt each start anew, and none is empty.
    run_on = sum(
        len(a) > th.LONG_LINE and b[0].text[0].islower() and b[0].text != a[0].text
        for a, b in pairwise(texts)
    )
    bare = sum(len(line.words) == 1 and id(line.words[0]) in own for line in beside)
    is_prose = run_on >= max(2, th.MIN_RUN_ON_SHARE * len(texts))
    is_pleading = usual == 1 and bare > 2 and len(column) >= th.MIN_PLEADING_LINES
    return pitch < th.MAX_NUMBERED_PITCH * size and (is_prose or is_pleading)


def _is_row(text: list[Word]) -> bool:
    """Whether a line is a table's or a form's: it has a leader, or ends in an amount set apart."""
    ends_in_amount = _AMOUNT.search(text[-1].text) and len(Line(text[-2:]).split_at_gaps()) > 1
    return bool(ends_in_amount or _LEADER.search(Line(text).text))
