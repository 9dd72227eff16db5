"""What a page's shapes are to a reader: rules, shades and figures."""

from collections.abc import Iterator
from itertools import pairwise

from ocr.page import Box
from ocr.pdf import calls
from ocr.pdf.geometry import clusters, common
from ocr.pdf.objects import Placed
from ocr.pdf.shapes import RECTANGLE_SEGMENTS, Shape, is_white, read_shapes

# In points.
THICKEST_RULE = 3.5
SHORTEST_RULE = 3.0
JOINT = 1.0  # borders drawn cell by cell leave gaps up to this, as corners of their own
SMALLEST_FIGURE = 24.0
FIGURE_REACH = 12.0

PAGE_SHARE = 0.9  # a fill or image that covers more is the page's background
FIGURE_POINTS = 12  # a drawing has more than an arrow or the diagonal of a table's corner
MOST_SKETCHED_SEGMENTS = 200


def find_shades(shapes: list[Shape], page: Box) -> list[Box]:
    hollow = {shape.box for pair in _frames(shapes) for shape in pair}
    filled = dict.fromkeys(
        shape.box
        for shape in shapes
        if not is_white(shape.fill) and _thickness(shape.box) > THICKEST_RULE and shape.boxlike
    )
    shades = (common(box, page) for box in filled if box not in hollow)
    return [box for box in shades if box and box.area < PAGE_SHARE * page.area]


def find_rules(shapes: list[Shape], images: list[Box], shades: list[Box], page: Box) -> list[Box]:
    """Level and plumb lines, however they were drawn, with the parts of each joined."""
    # Some writers draw a rule by stretching an image of one pixel.
    parts = [box for box in images if _thickness(box) <= THICKEST_RULE]
    white: list[Box] = []
    for shape in shapes:
        if shape.stroke is not None and (shape.boxlike or not shape.curved):
            half = min(max(shape.line_width, 0.2), THICKEST_RULE) / 2
            sides = [_thickened(side, half) for side in shape.sides]
            (white if is_white(shape.stroke) else parts).extend(sides)
        if shape.fill is not None and _thickness(shape.box) <= THICKEST_RULE:
            (white if is_white(shape.fill) else parts).append(shape.box)
    for outer, _ in _frames(shapes):
        parts += [_thickened(side, 0.25) for side in outer.sides]
    if white and shades:
        # A white line shows only where it parts shaded cells.
        shaded = [outline for outline, _ in clusters(shades, THICKEST_RULE)]
        parts += [box for box in white if any(area.contains(box.centre) for area in shaded)]
    level = _joined([box for box in parts if box[2] - box[0] >= box[3] - box[1]])
    plumb = _joined([_transposed(box) for box in parts if box[2] - box[0] < box[3] - box[1]])
    rules = (common(rule, page) for rule in [*level, *map(_transposed, plumb)])
    return [rule for rule in rules if rule]


def find_figures(shapes: list[Shape], images: list[Box], page: Box) -> list[Box]:
    """Pictures, and clusters of curves and slanted lines such as charts."""
    art = [shape for shape in shapes if not shape.squared and not shape.boxlike]
    figures = [
        outline
        for outline, members in clusters([shape.box for shape in art], FIGURE_REACH)
        if sum(art[member].points for member in members) > FIGURE_POINTS
        and max(_thickness(art[member].box) for member in members) > SMALLEST_FIGURE
    ]
    figures += [box for box in images if _thickness(box) > THICKEST_RULE]
    figures = [box for box in figures if box.area < PAGE_SHARE * page.area]
    visible = (common(outline, page) for outline, _ in clusters(figures, JOINT))
    return [box for box in visible if box and _thickness(box) >= SMALLEST_FIGURE]


def sketch(paths: list[Placed], images: list[Box], page: Box) -> tuple[list[Box], list[Box]]:
    """Rules and figures, as exact as the reading order needs them and at a tenth of the cost.

    Thin paths and very long ones are known by their boxes, as images are. Fills are passed over.
    """
    boxes, outlines = images.copy(), []
    for path in paths:
        left, top, right, bottom = path.box
        if right - left <= THICKEST_RULE:
            continue
        thin = bottom - top <= THICKEST_RULE
        if thin or (count := calls.path_segment_count(path.handle)) > MOST_SKETCHED_SEGMENTS:
            boxes.append(path.box)
        elif count > RECTANGLE_SEGMENTS or calls.draw_mode(path.handle)[1]:
            outlines.append(path)
    shapes = read_shapes(outlines)
    return find_rules(shapes, boxes, [], page), find_figures(shapes, boxes, page)


def _frames(shapes: list[Shape]) -> Iterator[tuple[Shape, Shape]]:
    """Borders drawn as a filled rectangle with a slightly smaller one cut out of it."""
    for one, other in pairwise(shapes):
        if one.sides and other.sides and one.fill is other.fill and not is_white(one.fill):
            outer, inner = (one, other) if one.box.area > other.box.area else (other, one)
            margins = [abs(a - b) for a, b in zip(outer.box, inner.box, strict=True)]
            if 0 < max(margins) <= THICKEST_RULE < _thickness(inner.box) and outer.boxlike:
                yield outer, inner


def _thickness(box: Box) -> float:
    return min(box[2] - box[0], box[3] - box[1])


def _thickened(side: Box, half: float) -> Box:
    left, top, right, bottom = side
    if right - left >= bottom - top:
        return Box(left, top - half, right, bottom + half)
    return Box(left - half, top, right + half, bottom)


def _transposed(box: Box) -> Box:
    return Box(box[1], box[0], box[3], box[2])


def _joined(parts: list[Box]) -> list[Box]:
    """Level lines that continue each other, as one."""
    rows: list[list[Box]] = []
    middle = -1e9
    for part in sorted(parts, key=lambda box: box[1] + box[3]):
        if (part[1] + part[3]) / 2 - middle > JOINT / 2:
            middle = (part[1] + part[3]) / 2
            rows.append([])
        rows[-1].append(part)
    rules = []
    for row in rows:
        row.sort()
        left, top, right, bottom = row[0]
        for part in row:
            if part[0] > right + JOINT:
                rules.append(Box(left, top, right, bottom))
                left, top, right, bottom = part
            elif part[2] > right:
                right = part[2]
        rules.append(Box(left, top, right, max(bottom, top + 0.1)))
    return [rule for rule in rules if rule[2] - rule[0] >= SHORTEST_RULE]
