"""Transform PDF user space to the page model's coordinates, and group and look up boxes."""

import math
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Generic, NamedTuple, Protocol, TypeVar

from ocr.page import Box
from ocr.pdf import thresholds as th

# Twice as fast as calling `Box`, whose constructor is written in Python.
new_box: Callable[[tuple[float, ...]], Box] = partial(tuple.__new__, Box)


class Matrix(NamedTuple):
    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 1.0
    e: float = 0.0
    f: float = 0.0

    def then(self, outer: "Matrix") -> "Matrix":
        a, b, c, d, e, f = self
        p, q, r, s, t, u = outer
        return Matrix(
            a * p + b * r,
            a * q + b * s,
            c * p + d * r,
            c * q + d * s,
            e * p + f * r + t,
            e * q + f * s + u,
        )

    def inverse(self) -> "Matrix":
        a, b, c, d, e, f = self
        size = a * d - b * c
        linear = Matrix(d / size, -b / size, -c / size, a / size)
        return Matrix(e=-e, f=-f).then(linear)

    def box(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        """The axis-aligned bounding box of a transformed rectangle."""
        a, b, c, d, e, f = self
        if b == 0 and c == 0:
            x0, x1, y0, y1 = a * x0 + e, a * x1 + e, d * y0 + f, d * y1 + f
            if x0 > x1:
                x0, x1 = x1, x0
            return new_box((x0, y0, x1, y1) if y0 < y1 else (x0, y1, x1, y0))
        corners = ((x0, y0), (x1, y0), (x1, y1), (x0, y1))
        xs = [a * x + c * y + e for x, y in corners]
        ys = [b * x + d * y + f for x, y in corners]
        return Box(min(xs), min(ys), max(xs), max(ys))

    @property
    def scale(self) -> float:
        return math.sqrt(abs(self.a * self.d - self.b * self.c))


# Clockwise rotations about the origin, with y running down.
TURNS = {
    0: Matrix(),
    90: Matrix(0, 1, -1, 0),
    180: Matrix(-1, 0, 0, -1),
    270: Matrix(0, -1, 1, 0),
}
FLIP = Matrix(d=-1)


def turning(width: float, height: float, turn: int) -> Matrix:
    """Turn a page clockwise, keeping its top left corner at the origin."""
    turned = TURNS[turn].box(0, 0, width, height)
    return TURNS[turn]._replace(e=-turned.left, f=-turned.top)


class View(NamedTuple):
    """The visible part of a PDF page, the right way up."""

    matrix: Matrix  # from PDF's coordinates
    width: float
    height: float
    rotation: int  # clockwise

    @classmethod
    def of(cls, visible: tuple[float, float, float, float], rotation: int, unit: float) -> "View":
        left, bottom, right, top = visible
        matrix = Matrix(unit, 0, 0, -unit, -left * unit, top * unit)
        return cls(matrix, (right - left) * unit, (top - bottom) * unit, 0).turned(rotation)

    def turned(self, turn: int) -> "View":
        matrix = self.matrix.then(turning(self.width, self.height, turn))
        width, height = (self.height, self.width) if turn % 180 else (self.width, self.height)
        return View(matrix, width, height, (self.rotation + turn) % 360)

    @property
    def box(self) -> Box:
        return Box(0.0, 0.0, self.width, self.height)


def thickness(box: Box) -> float:
    width, height = box[2] - box[0], box[3] - box[1]
    return height if height < width else width  # faster than `min`, and called for every path


def intersection(one: Box, other: Box) -> Box | None:
    """The intersection of two boxes, if they overlap."""
    box = Box(max(one[0], other[0]), max(one[1], other[1]), *map(min, one[2:], other[2:]))
    return box if box.right > box.left and box.bottom > box.top else None


def clusters(boxes: list[Box], reach: float) -> list[tuple[Box, list[int]]]:
    """Cluster boxes that lie within `reach` of each other. Returns each outline and its indexes."""
    finished: list[tuple[Box, list[int]]] = []
    growing: list[tuple[Box, list[int]]] = []
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].top):
        box, members, apart = boxes[index], [index], []
        top = box.top
        for outline, others in growing:
            if outline.bottom + reach < top:
                finished.append((outline, others))
            elif outline.left - reach <= box.right and box.left <= outline.right + reach:
                box = Box.around((box, outline))
                others.extend(members)
                members = others
            else:
                apart.append((outline, others))
        growing = [*apart, (box, members)]
    return finished + growing


class Boxed(Protocol):
    @property
    def box(self) -> Box: ...


T = TypeVar("T", bound=Boxed)


class CentreIndex(Generic[T]):
    """A spatial index that finds words or shapes by the position of their centre."""

    def __init__(self, items: Sequence[T]) -> None:
        self._items = sorted(items, key=lambda item: item.box.top + item.box.bottom)
        centres = (item.box.centre for item in self._items)
        self._keys = sorted((y // th.BAND, x, index) for index, (x, y) in enumerate(centres))
        self._bands = sorted({band for band, _, _ in self._keys})

    def within(self, box: Box) -> Iterator[T]:
        """The items whose centre lies in the box, from the top down."""
        bands, keys, found = self._bands, self._keys, list[int]()
        top, bottom = box.top // th.BAND, box.bottom // th.BAND
        for band in bands[bisect(bands, top - 1) : bisect(bands, bottom)]:
            first, stop = bisect(keys, (band, box.left)), bisect(keys, (band, box.right, len(keys)))
            found += [index for _, _, index in keys[first:stop]]
        items = (self._items[index] for index in sorted(found))
        return (item for item in items if box.contains(item.box.centre))
