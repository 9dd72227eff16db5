"""Part a page at its gutters, so that no table takes in the prose beside it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from analysis import wording
from analysis.tables.phrases import Phrase, box_around
from analysis.tables.rulings import Rulings

PROSE_WORDS = 4  # on a line, at least
PROSE_WIDTH = 11  # ems
PARAGRAPH_LINES = 4
TALLEST_ROW = 16  # ems; a gutter any taller between two rules is the page's, not a table's


class _Gutter(NamedTuple):
    x: float
    top: float
    bottom: float


def split_into_zones(phrases: list[Phrase], level: Rulings) -> Iterator[list[Phrase]]:
    gutter = next(_gutters(phrases, level), None)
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
        yield from split_into_zones(side, level)


def _gutters(phrases: list[Phrase], level: Rulings) -> Iterator[_Gutter]:
    for paragraph in _paragraphs(phrases):
        box, size = box_around(paragraph), paragraph[0].size
        abreast = [phrase for phrase in phrases if box.top < phrase.middle < box.bottom]
        on_left = [phrase for phrase in abreast if phrase.right < box.left]
        on_right = [phrase for phrase in abreast if phrase.left > box.right]
        for beside, edge in (on_left, box.left), (on_right, box.right):
            if not _is_independent(beside, paragraph):
                continue
            near = (
                max(p.right for p in beside) if beside is on_left else min(p.left for p in beside)
            )
            if gutter := _extended((edge + near) / 2, box.centre[1], size, phrases, level):
                yield gutter


def _is_independent(beside: list[Phrase], paragraph: list[Phrase]) -> bool:
    """Cells are level with the first or last line of a wrapped one; prose heeds no neighbour."""
    size = paragraph[0].size
    ends = {paragraph[0].middle, paragraph[-1].middle}
    for above, line in pairwise(paragraph):
        if not wording.starts_midway(line.text):
            ends |= {above.middle, line.middle}
    starts = [p for p in beside if _is_prose_line(p) or not wording.starts_midway(p.text)]
    heights = {round(phrase.middle / size): phrase.middle for phrase in starts}.values()
    astray = sum(all(abs(height - end) > size / 8 for end in ends) for height in heights)
    return len(heights) >= 3 and astray >= 2


def _extended(
    x: float, y: float, size: float, phrases: list[Phrase], level: Rulings
) -> _Gutter | None:
    """The gutter through a point, as far up and down as nothing crosses it."""
    rules = {ruling.at for ruling in level.all if ruling.start < x < ruling.end}
    stops = rules | {phrase.middle for phrase in phrases if phrase.left < x < phrase.right}
    top = max((stop for stop in stops if stop < y), default=float("-inf"))
    bottom = min((stop for stop in stops if stop >= y), default=float("inf"))
    if top in rules and bottom in rules and bottom - top < TALLEST_ROW * size:
        return None
    sides = {phrase.centre < x for phrase in phrases if top < phrase.middle < bottom}
    return _Gutter(x, top, bottom) if len(sides) == 2 else None


def _paragraphs(phrases: list[Phrase]) -> list[list[Phrase]]:
    """Stacks of full lines that run on from one another, longest first."""
    stacks: list[list[Phrase]] = []
    growing: list[list[Phrase]] = []
    for line in sorted(filter(_is_prose_line, phrases), key=lambda phrase: phrase.top):
        growing = [stack for stack in growing if line.top - stack[-1].bottom < 1.2 * line.size]
        stack = next((stack for stack in growing if _is_next_line(stack, line)), None)
        if stack is None:
            stacks.append(stack := [])
            growing.append(stack)
        stack.append(line)
    return sorted(filter(_runs_on, stacks), key=len, reverse=True)


def _is_prose_line(phrase: Phrase) -> bool:
    return phrase.width > PROSE_WIDTH * phrase.size and len(phrase.words) >= PROSE_WORDS


def _is_next_line(stack: list[Phrase], line: Phrase) -> bool:
    above = stack[-1]
    if len(stack) > 1 and not wording.starts_midway(line.text):
        leading = above.top - stack[-2].top
        if line.top - above.top > 1.08 * leading:
            return False  # a capital after extra space may start the next cell of a table
    return (
        abs(above.left - line.left) < 2.5 * line.size
        and abs(above.right - line.right) < above.width / 4
    )


def _runs_on(stack: list[Phrase]) -> bool:
    if len(stack) < PARAGRAPH_LINES:
        return False
    return sum(wording.starts_midway(line.text) for line in stack[1:]) > 0.4 * (len(stack) - 1)
