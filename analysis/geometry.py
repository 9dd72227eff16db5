"""How things on a page lie to one another."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from ocr.page import Box

Item = TypeVar("Item")


class Extent(Protocol):
    @property
    def left(self) -> float: ...
    @property
    def right(self) -> float: ...


def misalignment(one: Extent, other: Extent) -> float:
    """How far they are from sharing a left edge, a right edge or a centre."""
    left, right = one.left - other.left, one.right - other.right
    return min(abs(left), abs(right), abs(left + right) / 2)


def slot(edges: Sequence[float], position: float) -> int:
    """The row or column between `edges` that holds the position, or else the nearest."""
    return bisect_right(edges, position, 1, len(edges) - 1) - 1


def in_rows(items: Iterable[Item], box_of: Callable[[Item], Box]) -> list[list[Item]]:
    """Rows from the top down, each from left to right."""
    rows: list[list[Item]] = []
    first = None
    for item in sorted(items, key=lambda item: box_of(item).top):
        box = box_of(item)
        if not first or box.top > first.top + min(first.height, box.height) / 2:
            rows.append([])
            first = box
        rows[-1].append(item)
    return [sorted(row, key=lambda item: box_of(item).left) for row in rows]
