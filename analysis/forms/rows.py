"""Look up flat boxes, such as those of segments, by their height on the page."""

from bisect import bisect_left, bisect_right
from typing import Generic, TypeVar

from ocr.page import Box

Item = TypeVar("Item")

FLAT_SHARE = 0.98  # of the items, which are searched by their tops


class RowIndex(Generic[Item]):
    """A list sorted from the top down. For areas a few lines high it is faster than a grid."""

    def __init__(self, items: list[tuple[Box, Item]]) -> None:
        self._items = [item for _, item in items]
        entries = [
            (box.top, box.bottom, box.left, box.right, i) for i, (box, _) in enumerate(items)
        ]
        heights = sorted(box.height for box, _ in items)
        # A few tall items would widen every search, so they are always looked at instead.
        self._height = heights[int(len(heights) * FLAT_SHARE)] if heights else 0
        self._tall = [each for each in entries if each[1] - each[0] > self._height]
        self._flat = sorted(each for each in entries if each[1] - each[0] <= self._height)
        self._tops = [each[0] for each in self._flat]

    def touching(self, area: Box) -> list[Item]:
        """The items whose boxes meet `area`, in the order in which they were given."""
        left, top, right, bottom = area
        first, last = (
            bisect_left(self._tops, top - self._height - 1),
            bisect_right(self._tops, bottom),
        )
        found = [
            index
            for y0, y1, x0, x1, index in self._flat[first:last] + self._tall
            if x0 <= right and left <= x1 and top <= y1 and y0 <= bottom
        ]
        return [self._items[index] for index in sorted(found)]
