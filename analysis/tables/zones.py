"""Split a page into zones at its gutters, so that no table includes the prose beside it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from analysis.tables import thresholds as th
from analysis.tables.phrases import Phrase, box_around
from analysis.tables.rulings import Drawing, Rulings
from analysis.text import patterns
from ocr.order.fragments import Fragment, into_rows
from ocr.order.panels import tallest_divide


class _ZoneBorder(NamedTuple):
    x: float
    top: float
    bottom: float


def split_into_zones(phrases: list[Phrase], drawing: Drawing) -> Iterator[list[Phrase]]:
    horizontal = drawing.horizontal
    gutter = next(_gutters(phrases, horizontal), None) or find_divide(phrases, drawing)
    if gutter is None:
        yield phrases
        return
    sides: dict[str, list[Phrase]] = defaultdict(list)
    for phrase in phrases:
        if gutter.top < phrase.middle < gutter.bottom:
            sides["left" if phrase.centre < gutter.x else "right"].append(phrase)
        else:
            sides["above" if phrase.middle <= gutter.top else "below"].append(phrase)
    for side in sides.values():
        yield from split_into_zones(side, drawing)


def find_divide(phrases: list[Phrase], drawing: Drawing) -> _ZoneBorder | None:
    """The gap between two unrelated blocks, such as an address and a summary."""
    if not phrases:
        return None
    rows = into_rows([Fragment(p.left, p.top, p.right, p.bottom, p.words) for p in phrases])
    unit = median_low([phrase.bottom - phrase.top for phrase in phrases]) or 1.0
    if not (divide := tallest_divide(rows, unit, drawing.boxes())):
        return None
    middles = [fragment.middle for row in rows[divide.start : divide.stop] for fragment in row]
    return _ZoneBorder(divide.x, min(middles) - 0.1, max(middles) + 0.1)


def _gutters(phrases: list[Phrase], horizontal: Rulings) -> Iterator[_ZoneBorder]:
    for paragraph in _paragraphs(phrases):
        box, size = box_around(paragraph), paragraph[0].size
        alongside = [phrase for phrase in phrases if box.top < phrase.middle < box.bottom]
        on_left = [phrase for phrase in alongside if phrase.right < box.left]
        on_right = [phrase for phrase in alongside if phrase.left > box.right]
        for beside, edge in (on_left, box.left), (on_right, box.right):
            if not _is_independent(beside, paragraph):
                continue
            near = box_around(beside).right if beside is on_left else box_around(beside).left
            if gutter := _extended((edge + near) / 2, box.centre[1], size, phrases, horizontal):
                yield gutter


def _is_independent(beside: list[Phrase], paragraph: list[Phrase]) -> bool:
    """Whether text beside a paragraph ignores it. Cells would align with its first or last line."""
    size = paragraph[0].size
    ends = {paragraph[0].middle, paragraph[-1].middle}
    for above, line in pairwise(paragraph):
        if not patterns.starts_lower(line.text):
            ends |= {above.middle, line.middle}
    starts = [p for p in beside if _is_prose_line(p) or not patterns.starts_lower(p.text)]
    heights = {round(phrase.middle / size): phrase.middle for phrase in starts}.values()
    unaligned = sum(
        all(abs(height - end) > size * th.SAME_HEIGHT for end in ends) for height in heights
    )
    return len(heights) >= 3 and unaligned >= 2


def _extended(
    x: float, y: float, size: float, phrases: list[Phrase], horizontal: Rulings
) -> _ZoneBorder | None:
    """Extend a gutter up and down from a point, until text or a rule crosses it."""
    rules = {ruling.at for ruling in horizontal.all if ruling.start < x < ruling.end}
    stops = rules | {phrase.middle for phrase in phrases if phrase.left < x < phrase.right}
    top = max((stop for stop in stops if stop < y), default=float("-inf"))
    bottom = min((stop for stop in stops if stop >= y), default=float("inf"))
    if top in rules and bottom in rules and bottom - top < th.MAX_ROW_HEIGHT * size:
        return None
    sides = {phrase.centre < x for phrase in phrases if top < phrase.middle < bottom}
    return _ZoneBorder(x, top, bottom) if len(sides) == 2 else None


def _paragraphs(phrases: list[Phrase]) -> list[list[Phrase]]:
    """Find stacks of long lines that continue one another's sentences, the longest first."""
    stacks: list[list[Phrase]] = []
    growing: list[list[Phrase]] = []
    for line in sorted(filter(_is_prose_line, phrases), key=lambda phrase: phrase.top):
        growing = [s for s in growing if line.top - s[-1].bottom < th.PARAGRAPH_GAP * line.size]
        stack = next((stack for stack in growing if _is_next_line(stack, line)), None)
        if stack is None:
            stacks.append(stack := [])
            growing.append(stack)
        stack.append(line)
    return sorted(filter(_runs_on, stacks), key=len, reverse=True)


def _is_prose_line(phrase: Phrase) -> bool:
    is_wide = phrase.width > th.MIN_PROSE_WIDTH * phrase.size
    return is_wide and len(phrase.words) >= th.MIN_PROSE_WORDS


def _is_next_line(stack: list[Phrase], line: Phrase) -> bool:
    above = stack[-1]
    if len(stack) > 1 and not patterns.starts_lower(line.text):
        leading = above.top - stack[-2].top
        if line.top - above.top > th.EXTRA_LEADING * leading:
            return False  # a capital after extra space may start the next cell of a table
    starts_alike = abs(above.left - line.left) < th.PARAGRAPH_INDENT * line.size
    return starts_alike and abs(above.right - line.right) < above.width * th.RAGGED_EDGE


def _runs_on(stack: list[Phrase]) -> bool:
    if len(stack) < th.MIN_PARAGRAPH_LINES:
        return False
    lower_case = sum(patterns.starts_lower(line.text) for line in stack[1:])
    return lower_case > th.RUN_ON_SHARE * (len(stack) - 1)
