"""The lines drawn on a page, mended and indexed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import NamedTuple

from analysis.nearby import Nearby
from ocr.page import Box, Page

SNAP = 2.0  # points between strokes that the eye takes for one line
REACH = 3.0  # points by which a stroke may stop short of the one that it meets
SHORTEST = 5.0
PADDING = 9.0  # points between a cell's edge and its text, at most


class Ruling(NamedTuple):
    at: float  # y if it is level, x if it is plumb
    start: float
    end: float

    def length_within(self, low: float, high: float) -> float:
        return max(0, min(self.end, high) - max(self.start, low))


class Rulings:
    """Parallel lines in order of position, each joined up from the strokes that drew it."""

    def __init__(self, strokes: Iterable[Ruling]) -> None:
        self.all = sorted(
            ruling
            for group in _collinear(sorted(strokes))
            for ruling in _joined(group)
            if ruling.end - ruling.start >= SHORTEST
        )
        self._positions = [ruling.at for ruling in self.all]

    def between(self, low: float, high: float) -> list[Ruling]:
        return self.all[bisect_left(self._positions, low) : bisect_right(self._positions, high)]

    def cross(self, low: float, high: float, point: float) -> bool:
        """Whether a line positioned from `low` to `high` runs past `point`."""
        return any(ruling.start <= point <= ruling.end for ruling in self.between(low, high))


class Drawing(NamedTuple):
    level: Rulings
    plumb: Rulings

    @classmethod
    def of(cls, page: Page) -> "Drawing":
        """The page's rules, and the edges of its shades, which part cells just as well."""
        level, plumb = [], []
        for rule in _without_checkboxes(page.rules, page):
            x, y = rule.centre
            if rule.width >= rule.height:
                level.append(Ruling(y, rule.left, rule.right))
            else:
                plumb.append(Ruling(x, rule.top, rule.bottom))
        drawn = Rulings(plumb)
        for shade in _cell_shades(_without_checkboxes(page.shades, page)):
            if not _is_inset(shade, drawn):
                left, top, right, bottom = shade
                level += Ruling(top, left, right), Ruling(bottom, left, right)
                plumb += Ruling(left, top, bottom), Ruling(right, top, bottom)
        return cls(Rulings(level), Rulings(plumb) if page.shades else drawn)


def _without_checkboxes(boxes: list[Box], page: Page) -> list[Box]:
    """The sides of a checkbox in a tight row would otherwise part its cell."""
    if not page.marks:
        return boxes
    marks = Nearby(page, ((box, box) for box in (mark.box.grown(SNAP) for mark in page.marks)))
    return [box for box in boxes if not any(mark.contains(box[2:]) for mark in marks.at(box[:2]))]


def _collinear(strokes: list[Ruling]) -> Iterator[list[Ruling]]:
    group: list[Ruling] = []
    for stroke in strokes:
        if group and (stroke.at - group[-1].at > SNAP or stroke.at - group[0].at > 2 * SNAP):
            yield group
            group = []
        group.append(stroke)
    if group:
        yield group


def _joined(strokes: list[Ruling]) -> Iterator[Ruling]:
    at = fmean(stroke.at for stroke in strokes)
    stretches = sorted((stroke.start, stroke.end) for stroke in strokes)
    start, end = stretches[0]
    for next_start, next_end in stretches:
        if next_start > end + REACH:
            yield Ruling(at, start, end)
            start = next_start
        end = max(end, next_end)
    yield Ruling(at, start, end)


def _cell_shades(shades: list[Box]) -> Iterator[Box]:
    """Leave out the shades that word processors paint again behind each line of a shaded cell."""
    open_shades: list[Box] = []
    for shade in sorted(shades, key=lambda shade: (round(shade.top), -shade.area)):
        open_shades = [outer for outer in open_shades if outer.bottom > shade.top]
        if not any(_lines_the_inside(shade, outer) for outer in open_shades):
            open_shades.append(shade)
            yield shade


def _lines_the_inside(inner: Box, outer: Box) -> bool:
    return (
        -1 <= inner.left - outer.left <= PADDING
        and -1 <= outer.right - inner.right <= PADDING
        and inner.bottom <= outer.bottom + 1
        and (inner.width < outer.width - 1 or inner.height > outer.height - 1)
    )


def _is_inset(shade: Box, plumb: Rulings) -> bool:
    """Whether it lies behind a line of text in a ruled cell, short of the rules on both sides."""
    y = shade.centre[1]
    return plumb.cross(shade.left - PADDING, shade.left - SNAP, y) and plumb.cross(
        shade.right + SNAP, shade.right + PADDING, y
    )
