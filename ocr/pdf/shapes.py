"""A page's paths as simple shapes: one for each stroke of the pen."""

import math
from collections.abc import Iterator
from itertools import pairwise, repeat

from msgspec import Struct

from ocr.page import Box, Point
from ocr.pdf import calls
from ocr.pdf.objects import Placed

STRAIGHT = 0.7  # points by which a level or plumb line may stray
WHITE = 250
RECTANGLE_SEGMENTS = 5
MOST_SEGMENTS = 50_000  # a longer path is a map or a plot, and is taken as a whole

Colour = tuple[int, int, int]


class Shape(Struct, gc=False):
    box: Box
    fill: Colour | None
    stroke: Colour | None
    line_width: float
    sides: list[Box]  # its level and plumb straight lines
    points: int
    curved: bool
    slanted: bool  # has a straight line that is neither level nor plumb

    @property
    def squared(self) -> bool:
        return not (self.curved or self.slanted)

    @property
    def boxlike(self) -> bool:
        """Made of level and plumb lines, but for rounded or mitred corners."""
        outline = 2 * (self.box.width + self.box.height)
        return self.squared or sum(s.width + s.height for s in self.sides) > 0.6 * outline


def is_white(colour: Colour | None) -> bool:
    """Whether it leaves paper as it is."""
    return colour is None or min(colour) >= WHITE


def read_shapes(paths: list[Placed]) -> list[Shape]:
    shapes = []
    for path in paths:
        filled, stroked = calls.draw_mode(path.handle)
        fill = _colour(calls.fill(path.handle)) if filled else None
        stroke = _colour(calls.stroke(path.handle)) if stroked else None
        if fill is None and stroke is None:
            continue
        count = calls.path_segment_count(path.handle)
        if count > MOST_SEGMENTS:
            shapes.append(Shape(path.box, fill, stroke, 0.0, [], count, True, True))
        elif stroke is None and count <= RECTANGLE_SEGMENTS and _is_hairline(path.box):
            # The commonest path by far is a table's border, drawn as a thin filled rectangle.
            shapes.append(Shape(path.box, fill, None, 0.0, [], count, False, False))
        else:
            width = calls.line_width(path.handle) * path.matrix.scale if stroke else 0.0
            shapes += [_shape(*outline, fill, stroke, width) for outline in _outlines(path, count)]
    return shapes


def _colour(rgba: list[int]) -> Colour | None:
    red, green, blue, alpha = rgba
    return (red, green, blue) if alpha else None


def _is_hairline(box: Box) -> bool:
    return box.right - box.left < 2 or box.bottom - box.top < 2


def _outlines(path: Placed, count: int) -> Iterator[tuple[list[Point], list[int]]]:
    """The points of each subpath, and the kind of segment that leads to each."""
    a, b, c, d, e, f = path.matrix
    points: list[Point] = []
    kinds: list[int] = []
    for segment in map(calls.path_segment, repeat(path.handle), range(count)):
        kind = calls.segment_type(segment)
        if kind == calls.MOVE:
            if len(points) > 1:
                yield points, kinds
            points, kinds = [], []
        x, y = calls.point(segment)
        points.append((a * x + c * y + e, b * x + d * y + f))
        kinds.append(kind)
    if len(points) > 1:
        yield points, kinds


def _shape(
    points: list[Point], kinds: list[int], fill: Colour | None, stroke: Colour | None, width: float
) -> Shape:
    sides, slanted = [], False
    for ((x0, y0), (x1, y1)), kind in zip(pairwise(points), kinds[1:], strict=True):
        if kind != calls.LINE:
            continue
        if abs(x1 - x0) > STRAIGHT < abs(y1 - y0):
            slanted = True
        elif math.hypot(x1 - x0, y1 - y0) > 0:
            sides.append(Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))
    xs, ys = zip(*points, strict=True)
    box = Box(min(xs), min(ys), max(xs), max(ys))
    curved = calls.CURVE in kinds
    return Shape(box, fill, stroke, width, sides, len(points), curved, slanted)
