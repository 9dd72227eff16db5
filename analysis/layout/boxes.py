"""Read the ruled boxes of a form one at a time, by a recursive XY-cut along their rules.

Reading order cannot tell such boxes from a table's cells, so this waits until the tables are known.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec.structs import replace

from analysis.layout import thresholds as th
from analysis.tables import Table
from analysis.tables.frames import connected_rules, extent
from analysis.tables.rulings import Drawing, Ruling
from analysis.text.geometry import slot
from ocr.direction import RIGHT_TO_LEFT
from ocr.page import MARGIN_MARKS, Box, Line, Page, Word


class _Placed(NamedTuple):
    word: Word
    line: int  # its index in the page's lines
    x: float
    y: float


def box_by_box(page: Page, tables: Sequence[Table]) -> Page:
    """The page with the text of each group of boxes together, where the group starts."""
    areas = [table.box.grown(th.BOX_BORDER) for table in tables]
    rules = [r for r in page.rules if not any(area.contains(r.centre) for area in areas)]
    if sum(rule.height > max(rule.width, th.MIN_BOX_SIDE) for rule in rules) < 2:
        return page
    drawing = Drawing.of(replace(page, rules=rules, shades=[]))
    groups = [(extent(*each), *each) for each in connected_rules(drawing) if len(each[1]) > 1]
    groups = [each for each in groups if _may_hold_text(each[0], page)]
    if not groups or len(groups) > th.MAX_BOX_GROUPS or RIGHT_TO_LEFT.search(page.text):
        return page
    words = [_Placed(w, n, *w.box.centre) for n, line in enumerate(page.lines) for w in line.words]
    # An inner group comes last, since the one around it may move its words apart.
    for box, horizontal, vertical in sorted(groups, key=lambda each: -each[0].area):
        inside = [n for n, each in enumerate(words) if _is_in(box, each, page)]
        beside = [each for each in words if box.top < each.y < box.bottom]
        alphabetic = sum(words[n].word.text.isalpha() for n in inside)
        is_worded = alphabetic > th.MIN_BOX_WORDS * len(inside)
        if is_worded and not (_cuts_text(beside, box.left) or _cuts_text(beside, box.right)):
            own, taken = [words[n] for n in inside], set(inside)
            rest = [each for n, each in enumerate(words) if n not in taken]
            words = [*rest[: inside[0]], *_read(own, horizontal, vertical), *rest[inside[0] :]]
    lines = groupby(words, lambda each: each.line)
    return replace(page, lines=[Line([each.word for each in line]) for _, line in lines])


def _may_hold_text(box: Box, page: Page) -> bool:
    """Whether it has room for several lines, and is no part of a drawing."""
    largest = th.BACKGROUND_AREA * page.width * page.height
    is_drawn = any(each.area < largest and each.contains(box.centre) for each in page.figures)
    return min(box.width, box.height) > th.MIN_BOX_SIDE and not is_drawn


def _is_in(box: Box, placed: _Placed, page: Page) -> bool:
    if not box.contains((placed.x, placed.y)) or placed.word.turn:
        return False
    return page.region_of(placed.word).kind not in MARGIN_MARKS


def _read(
    words: list[_Placed], horizontal: list[Ruling], vertical: list[Ruling]
) -> Iterator[_Placed]:
    """Bands from the top down, and boxes from left to right. Within a box the order stays."""
    left, right = min(each.x for each in words), max(each.x for each in words)
    top, bottom = min(each.y for each in words), max(each.y for each in words)
    horizontal = [rule for rule in horizontal if top < rule.at < bottom]
    vertical = [rule for rule in vertical if left < rule.at < right]
    if ys := sorted(at for at, start, end in horizontal if start < left and right < end):
        places = [slot([top, *ys, bottom], each.y) for each in words]
    else:
        xs = sorted(at for at, start, end in vertical if start < top and bottom < end)
        xs = [x for x in xs if _divides_boxes(words, x)]
        # A rule that others cross lies inside a smaller grid, which is read row by row.
        xs = [x for x in xs if not any(_crosses(rule, x) for rule in horizontal)] or xs
        places = [slot([left, *xs, right], each.x) for each in words]
    parts: dict[int, list[_Placed]] = {place: [] for place in sorted(set(places))}
    for place, each in zip(places, words, strict=True):
        parts[place].append(each)
    for part in parts.values():
        yield from _read(part, horizontal, vertical) if len(parts) > 1 else part


def _divides_boxes(words: list[_Placed], x: float) -> bool:
    """Whether the two sides of a rule are read apart, unlike labels and their amounts."""
    if _cuts_text(words, x):
        return False
    sides = [each for each in words if each.x < x], [each for each in words if each.x >= x]
    lines = [{each.line for each in side} for side in sides]
    if not lines[0] & lines[1]:
        return True
    counts = [sum(each.word.text.isalpha() for each in side) for side in sides]
    if all(n >= th.MIN_BOX_PROSE * len(own) for n, own in zip(counts, lines, strict=True)):
        return True
    has_numbers = any(2 * n < len(side) for n, side in zip(counts, sides, strict=True))
    return len(lines[0] & lines[1]) <= (1 if has_numbers else th.MAX_BOX_LINES)


def _crosses(rule: Ruling, x: float) -> bool:
    return rule.start + th.BOX_BORDER < x < rule.end - th.BOX_BORDER


def _cuts_text(words: list[_Placed], x: float) -> bool:
    """Whether `x` lies in a word, or in an ordinary space between two."""
    boxes = (each.word.box for each in words)
    return any(box.left + th.BOX_BORDER < x < box.right - th.BOX_BORDER for box in boxes) or any(
        one.x < x < other.x
        and one.line == other.line
        and other.word.box.left - one.word.box.right < th.MIN_BOX_GAP * one.word.size
        for one, other in pairwise(words)
    )
