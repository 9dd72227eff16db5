"""Compare, group and look up boxes on a page."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from math import floor
from typing import Generic, Protocol, TypeVar

from msgspec.structs import replace

from ocr.page import Box, Page, Point, Sheet

Item = TypeVar("Item")


class Extent(Protocol):
    @property
    def left(self) -> float: ...
    @property
    def right(self) -> float: ...


def misalignment(one: Extent, other: Extent) -> float:
    """The distance by which they miss sharing a left edge, a right edge or a centre."""
    left, right = one.left - other.left, one.right - other.right
    return min(abs(left), abs(right), abs(left + right) / 2)


def output_box(page: Page, box: Box) -> list[float]:
    """Left, top, right and bottom in points, where a viewer shows the box."""
    return [floor(edge * 100 + 0.5) / 100 for edge in page.bounds(box)]


def split_sheets(page: Page) -> list[Page]:
    """A page for each piece of paper in a picture. They all share its list of warnings."""

    def part(sheet: Sheet) -> Page:
        def holds(box: Box) -> bool:
            return page.sheet_at(box) == sheet

        return replace(
            page,
            lines=[line for line in page.lines if holds(line.box)],
            rules=list(filter(holds, page.rules)),
            shades=list(filter(holds, page.shades)),
            figures=list(filter(holds, page.figures)),
            marks=[mark for mark in page.marks if holds(mark.box)],
            widgets=[widget for widget in page.widgets if holds(widget.box)],
        )

    sheets = dict.fromkeys(page.sheet_at(line.box) for line in page.lines) if page.sheets else ()
    return list(map(part, sheets)) or [page]


def overlaps_mostly(one: Box, other: Box) -> bool:
    """Whether they share more than half of the smaller width and of the smaller height."""
    across = 2 * one.x_overlap(other) > min(one.width, other.width)
    return across and 2 * one.y_overlap(other) > min(one.height, other.height)


def slot(edges: Sequence[float], position: float) -> int:
    """The row or column between `edges` that holds the position, or else the nearest."""
    return bisect_right(edges, position, 1, len(edges) - 1) - 1


def split_runs(
    items: Iterable[Item], is_break: Callable[[list[Item], Item], bool]
) -> list[list[Item]]:
    """Group consecutive items. `is_break(run, item)` says whether the item starts a new run."""
    runs: list[list[Item]] = []
    for item in items:
        if not runs or is_break(runs[-1], item):
            runs.append([])
        runs[-1].append(item)
    return runs


def in_rows(items: Iterable[Item], box_of: Callable[[Item], Box]) -> list[list[Item]]:
    """Group items into rows from the top down, each from left to right."""

    def is_lower(row: list[Item], item: Item) -> bool:
        first, box = box_of(row[0]), box_of(item)
        return box.top > first.top + min(first.height, box.height) / 2

    rows = split_runs(sorted(items, key=lambda item: box_of(item).top), is_lower)
    return [sorted(row, key=lambda item: box_of(item).left) for row in rows]


class SpatialIndex(Generic[Item]):
    """A uniform grid over the page, so that no step compares every item with every other."""

    SQUARES_ACROSS = 32

    def __init__(self, page: Page, items: Iterable[tuple[Box, Item]]) -> None:
        self._extent = max(page.width, page.height, 1)
        self._side = self._extent / self.SQUARES_ACROSS
        self._items = list(items)
        self._squares: dict[tuple[int, int], list[int]] = defaultdict(list)
        for index, (box, _) in enumerate(self._items):
            for square in self._covered(box):
                self._squares[square].append(index)

    def __iter__(self) -> Iterator[Item]:
        return (item for _, item in self._items)

    def touching(self, area: Box) -> list[Item]:
        """The items whose boxes meet `area`, in the order in which they were given."""
        left, top, right, bottom = area
        if not self._items:
            return []
        near = {index for square in self._covered(area) for index in self._squares.get(square, ())}
        return [
            item
            for box, item in map(self._items.__getitem__, sorted(near))
            if box.left <= right and left <= box.right and box.top <= bottom and top <= box.bottom
        ]

    def at(self, point: Point) -> list[Item]:
        return self.touching(Box(*point, *point))

    def _covered(self, box: Box) -> Iterator[tuple[int, int]]:
        last, extent, side = self.SQUARES_ACROSS, self._extent, self._side
        left, top, right, bottom = [
            0 if e < 0 else last if e > extent else int(e / side) for e in box
        ]
        return product(range(left, right + 1), range(top, bottom + 1))
