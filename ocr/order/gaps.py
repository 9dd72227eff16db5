"""Correct where fragments are cut, by comparing each gap with the rows above and below it.

Newspapers have gutters narrower than an em ("channels"), which one row alone cannot tell from word
spaces. Wide gaps after list markers and in justified lines, however, separate nothing.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from ocr.order import thresholds as th
from ocr.order.fragments import Fragment, Row, left_of, split_where
from ocr.page import Line, Word

MARKER = re.compile(r"[^\w\s]|[\ue000-\uf8ff]|\(?\w{1,2}[.)]|\[\d{1,3}\]\.")
_EQUATION_NUMBER = re.compile(r"\(\d\d?\)")
_ENTRY_NUMBER = re.compile(r"\[?\d{1,3}\]?")


class Gap(NamedTuple):
    right: float
    top: float
    size: float
    fragment: int
    word: int  # the index of the word after the gap


def cut_at_channels(fragments: list[Line]) -> list[Line]:
    """Cut the fragments where wide spaces end at the same position in many consecutive rows."""
    gaps = [
        Gap(word.box[0], word.box[1], word.size, number, index)
        for number, line in enumerate(fragments)
        if len(line.words) > 1
        for index, (last, word) in enumerate(pairwise(line.words), 1)
        if word.box[0] - last.box[2] > th.MIN_CHANNEL_WIDTH * word.size
    ]
    if not gaps:
        return fragments
    starts = ((number, line.words[0]) for number, line in enumerate(fragments) if line.words)
    gaps += [Gap(word.box[0], word.box[1], word.size, number, 0) for number, word in starts]
    cuts = defaultdict(list)
    for channel in _runs(gaps, lambda gap: gap.right, th.MAX_CHANNEL_OFFSET):
        if any(_runs(channel, lambda gap: gap.top, th.MAX_CHANNEL_STEP)):
            for gap in (gap for gap in channel if gap.word):
                cuts[gap.fragment].append(gap.word)
    if not cuts:
        return fragments
    return [
        Line(line.words[start:stop])
        for number, line in enumerate(fragments)
        for start, stop in pairwise([0, *cuts[number], len(line.words)])
    ]


def is_drawn_next(last: Word, word: Word) -> bool:
    return last.drawn >= 0 < word.drawn - last.drawn < th.MAX_DRAWN_STEP + len(last.text)


def cut_at_jumps(fragments: list[Line]) -> list[Line]:
    """Cut the fragments at each wide space after which the PDF draws other text first."""

    def is_jump(last: Word, word: Word) -> bool:
        if word.drawn < 0 or is_drawn_next(last, word):
            return False
        return word.box[0] - last.box[2] > min(th.MIN_JUMP_GAP * word.size, th.WIDE_JUMP_GAP)

    cut: list[Line] = []
    for line in fragments:
        first, last = line.words[0], line.words[-1]
        is_whole = first is last or last.drawn - first.drawn == len(line.text) - len(last.text)
        cut += [line] if is_whole else map(Line, split_where(line.words, is_jump))
    return cut


def _runs(gaps: list[Gap], place: Callable[[Gap], float], step: float) -> Iterator[list[Gap]]:
    """The long runs of gaps in which each is within `step` ems of the next."""
    runs = split_where(sorted(gaps, key=place), lambda a, b: place(b) - place(a) > step * b.size)
    return (run for run in runs if len(run) >= th.MIN_CHANNEL_ROWS)


def join_false_gaps(rows: list[Row], unit: float) -> list[Fragment]:
    """Join the fragments that were cut at a mere space, so that columns show their true width."""
    fragments = []
    for index, row in enumerate(rows):
        fragments.append(row[0])
        if len(row) == 1:
            continue
        around = rows[max(index - 2, 0) : index] + rows[index + 1 : index + 3]
        reach = th.MAX_NEIGHBOUR_STEP * unit
        near = [other for other in around if abs(other[0].middle - row[0].middle) < reach]
        for before, after in pairwise(row):
            is_item = _follows_marker(before, after, unit)
            is_item = is_item and not _ends_line(before, after, around, unit)
            is_entry = is_item or _hangs(before, after, near, unit)
            if is_entry or _is_space(before, after, near, unit):
                fragments[-1] = _joined(fragments[-1], after)
            else:
                fragments.append(after)
    return fragments


def _follows_marker(before: Fragment, after: Fragment, unit: float) -> bool:
    close = after.left - before.right < th.MAX_MARKER_GAP * unit
    return close and len(before.words) == 1 and bool(MARKER.fullmatch(before.words[0].text))


def _ends_line(number: Fragment, after: Fragment, around: list[Row], unit: float) -> bool:
    """Whether it is an equation's number: drawn apart, or flush with the right edge of prose."""
    if not _EQUATION_NUMBER.fullmatch(number.text):
        return False
    if number.words[0].drawn >= 0 and after.words[0].drawn >= 0:
        return not is_drawn_next(number.words[0], after.words[0])
    lines = (f for row in around for f in row if f.width > th.MIN_COLUMN_WIDTH * unit)
    return any(abs(line.right - number.right) < th.EDGE_TOLERANCE * unit for line in lines)


def _hangs(number: Fragment, text: Fragment, near: list[Row], unit: float) -> bool:
    """Whether a bare number hangs before an entry that wraps, as in a list of references."""
    if len(number.words) > 1 or not _ENTRY_NUMBER.fullmatch(number.words[0].text):
        return False
    if text.left - number.right > th.MAX_HANGING_GAP * unit or text.word_count() <= th.LONG_LINE:
        return False
    below = (f for row in near if row[0].middle > text.bottom for f in row if f.right > number.left)
    wrapped = next(below, None)
    return wrapped is not None and abs(wrapped.left - text.left) < th.ALIGNED * unit


def _is_space(before: Fragment, after: Fragment, near: list[Row], unit: float) -> bool:
    """Whether a neighbouring line spans the gap, and none has a gap in the same place."""
    start, end = before.right, after.left
    if end - start > th.MAX_SPACE * unit:
        return False
    bridged = channels = 0
    for row in near:
        middle = bisect_left(row, (start + end) / 2, key=left_of)
        # An indent widens a gutter, so that the next column may start in the first half of it.
        spaces = pairwise(row[max(middle - 2, 0) : middle + 1])
        if any(
            min(b.left, end) - max(a.right, start) > th.MAX_SHARED_GAP * unit for a, b in spaces
        ):
            channels += 1
        elif middle and row[middle - 1].right >= end:
            bridged += 1
    return bridged > 0 and not channels


def _joined(first: Fragment, second: Fragment) -> Fragment:
    longer = max(first, second, key=attrgetter("width"))
    right = max(first.right, second.right)
    return Fragment(first.left, longer.top, right, longer.bottom, first.words + second.words)
