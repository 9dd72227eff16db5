"""Look things up by where they lie, so that no step compares everything with everything."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from math import inf
from typing import Generic, TypeVar

from ocr.page import Box, Page, Point

Item = TypeVar("Item")
SQUARES_ACROSS = 32
NOWHERE = Box(inf, inf, -inf, -inf)


class Nearby(Generic[Item]):
    """Items filed under the squares of a grid over the page that their boxes touch."""

    def __init__(self, page: Page, items: Iterable[tuple[Box, Item]]) -> None:
        self._extent = max(page.width, page.height, 1)
        self._side = self._extent / SQUARES_ACROSS
        self._items = list(items)
        self._bounds = Box.around(box for box, _ in self._items) if self._items else NOWHERE
        self._squares: dict[tuple[int, int], list[int]] = defaultdict(list)
        for index, (box, _) in enumerate(self._items):
            for square in self._covered(box):
                self._squares[square].append(index)

    def __iter__(self) -> Iterator[Item]:
        return (item for _, item in self._items)

    def touching(self, area: Box) -> list[Item]:
        """The items whose boxes meet `area`, in the order in which they were given."""
        left, top, right, bottom = area
        x0, y0, x1, y1 = self._bounds
        if x1 < left or right < x0 or y1 < top or bottom < y0:  # as for most words of prose
            return []
        near = {index for square in self._covered(area) for index in self._squares.get(square, ())}
        return [
            item
            for box, item in map(self._items.__getitem__, sorted(near))
            if box.left <= right and left <= box.right and box.top <= bottom and top <= box.bottom
        ]

    def at(self, point: Point) -> list[Item]:
        return self.touching(Box(*point, *point)) if self._items else []

    def _covered(self, box: Box) -> Iterator[tuple[int, int]]:
        left, top, right, bottom = [
            0 if edge < 0 else SQUARES_ACROSS if edge > self._extent else int(edge / self._side)
            for edge in box
        ]
        return product(range(left, right + 1), range(top, bottom + 1))
