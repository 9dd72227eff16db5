"""The lines drawn on a page, merged from their strokes and indexed by position."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import NamedTuple

from analysis.tables import thresholds as th
from analysis.text.geometry import SpatialIndex, split_runs
from ocr.page import Box, Page


class Ruling(NamedTuple):
    at: float  # y if it is horizontal, and x if it is vertical
    start: float
    end: float

    def length_within(self, low: float, high: float) -> float:
        return max(0, min(self.end, high) - max(self.start, low))


class Rulings:
    """Parallel lines in order of position, each joined up from the strokes that drew it."""

    def __init__(self, strokes: Iterable[Ruling]) -> None:
        lines = (r for group in split_runs(sorted(strokes), _is_other_line) for r in _joined(group))
        self.all = sorted(line for line in lines if line.end - line.start >= th.MIN_RULING)
        self._positions = [ruling.at for ruling in self.all]

    def between(self, low: float, high: float) -> list[Ruling]:
        return self.all[bisect_left(self._positions, low) : bisect_right(self._positions, high)]

    def cross(self, low: float, high: float, point: float) -> bool:
        """Whether a line positioned from `low` to `high` runs past `point`."""
        return any(ruling.start <= point <= ruling.end for ruling in self.between(low, high))


def bridged(rulings: list[Ruling]) -> list[Ruling]:
    """The lines, in order, with one for the pieces of each that is broken at a table's gutters."""

    def is_apart(run: list[Ruling], piece: Ruling) -> bool:
        return piece.at != run[-1].at or piece.start - run[-1].end > th.MAX_RULE_BREAK

    return [run[0]._replace(end=run[-1].end) for run in split_runs(rulings, is_apart)]


class Drawing(NamedTuple):
    horizontal: Rulings
    vertical: Rulings

    def boxes(self) -> list[Box]:
        across = [Box(start, at, end, at) for at, start, end in self.horizontal.all]
        return across + [Box(at, start, at, end) for at, start, end in self.vertical.all]

    @classmethod
    def of(cls, page: Page) -> "Drawing":
        """Collect the page's rules and the edges of its shades, which also separate cells."""
        horizontal, vertical = [], []
        for rule in _without_icons(_without_checkboxes(page.rules, page), page):
            x, y = rule.centre
            if rule.width >= rule.height:
                horizontal.append(Ruling(y, rule.left, rule.right))
            else:
                vertical.append(Ruling(x, rule.top, rule.bottom))
        drawn = Rulings(vertical)
        shades = [s for s in page.shades if s.area < th.MAX_CELL_SHADE * page.width * page.height]
        for shade in _cell_shades(_without_checkboxes(shades, page)):
            if not _is_inset(shade, drawn):
                left, top, right, bottom = shade
                horizontal += Ruling(top, left, right), Ruling(bottom, left, right)
                vertical += Ruling(left, top, bottom), Ruling(right, top, bottom)
        return cls(Rulings(horizontal), Rulings(vertical) if page.shades else drawn)


def _without_checkboxes(boxes: list[Box], page: Page) -> list[Box]:
    """Leave out the sides of checkboxes, which would divide a cell in a tight row."""
    if not page.marks:
        return boxes
    areas = [mark.box.grown(th.SNAP) for mark in page.marks]
    marks = SpatialIndex(page, ((area, area) for area in areas))
    return [box for box in boxes if not any(mark.contains(box[2:]) for mark in marks.at(box[:2]))]


def _without_icons(rules: list[Box], page: Page) -> list[Box]:
    """Leave out the strokes of drawings so small that they may stand in a cell."""
    small = [each for each in page.figures if max(each.width, each.height) < th.MAX_ICON]
    if not small:
        return rules
    icons = SpatialIndex(page, ((icon, icon) for icon in small))
    return [
        rule
        for rule in rules
        if not any(icon.grown(th.MAX_PADDING).contains(rule[2:]) for icon in icons.at(rule.centre))
    ]


def _is_other_line(collinear: list[Ruling], stroke: Ruling) -> bool:
    return stroke.at - collinear[-1].at > th.SNAP or stroke.at - collinear[0].at > 2 * th.SNAP


def _joined(strokes: list[Ruling]) -> Iterator[Ruling]:
    at = fmean(stroke.at for stroke in strokes)
    stretches = sorted((stroke.start, stroke.end) for stroke in strokes)
    start, end = stretches[0]
    for next_start, next_end in stretches:
        if next_start > end + th.JOIN_TOLERANCE:
            yield Ruling(at, start, end)
            start = next_start
        end = max(end, next_end)
    yield Ruling(at, start, end)


def _cell_shades(shades: list[Box]) -> Iterator[Box]:
    """Leave out the shades that word processors paint again behind each line of a shaded cell."""
    open_shades: list[Box] = []
    for shade in sorted(shades, key=lambda shade: (round(shade.top), -shade.area)):
        open_shades = [outer for outer in open_shades if outer.bottom > shade.top]
        if not any(_is_line_background(shade, outer) for outer in open_shades):
            open_shades.append(shade)
            yield shade


def _is_line_background(inner: Box, outer: Box) -> bool:
    return (
        -1 <= inner.left - outer.left <= th.MAX_PADDING
        and -1 <= outer.right - inner.right <= th.MAX_PADDING
        and inner.bottom <= outer.bottom + 1
        and (inner.width < outer.width - 1 or inner.height > outer.height - 1)
    )


def _is_inset(shade: Box, vertical: Rulings) -> bool:
    """Whether it lies behind a line of text in a ruled cell, short of the rules on both sides."""
    y = shade.centre[1]
    on_left = vertical.cross(shade.left - th.MAX_PADDING, shade.left - th.SNAP, y)
    return on_left and vertical.cross(shade.right + th.SNAP, shade.right + th.MAX_PADDING, y)
