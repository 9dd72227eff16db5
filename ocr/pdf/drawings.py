"""Classify a page's shapes and images as rules, shades, figures, or regions that may be text."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter

from ocr.page import Box
from ocr.pdf import calls
from ocr.pdf import thresholds as th
from ocr.pdf.geometry import clusters, intersection, thickness
from ocr.pdf.objects import RECTANGLE_SEGMENTS, PageObject, Shape, is_white, read_shapes


def find_shades(shapes: list[Shape], page: Box) -> list[Box]:
    hollow = {shape.box for pair in _frames(shapes) for shape in pair}
    painted = (shape for shape in shapes if not is_white(shape.fill) and shape.boxlike)
    runs = ([shape.box for shape in run] for _, run in groupby(painted, attrgetter("fill")))
    whole = (box for run in runs for box in _whole_cells(run))
    filled = dict.fromkeys(box for box in whole if thickness(box) > th.MAX_RULE_WIDTH)
    shades = (intersection(box, page) for box in filled if box not in hollow)
    return [box for box in shades if box and box.area < th.BACKGROUND_SHARE * page.area]


def _whole_cells(pieces: list[Box]) -> list[Box]:
    """Join the pieces of one colour in which a word processor paints a cell.

    It paints the cell and then each of its lines again, or else the padding at both sides, the
    lines, and the space over and under them.
    """
    cells: list[Box] = []
    is_padded = False
    for piece in pieces:
        last = cells[-1] if cells else None
        if last and _are_paddings(last, piece):
            cells[-1], is_padded = Box.around([last, piece]), True
            if len(cells) > 1 and _are_stacked(cells[-2], cells[-1]):
                cells[-2:] = [Box.around(cells[-2:])]
        elif last and is_padded and _are_stacked(last, piece):
            cells[-1] = Box.around([last, piece])
        elif not (last and last.grown(th.MAX_JOINT / 2).encloses(piece)):
            cells.append(piece)
            is_padded = False
    return cells


def _are_paddings(left: Box, right: Box) -> bool:
    is_level = abs(left.top - right.top) + abs(left.bottom - right.bottom) < th.MAX_JOINT
    is_narrow = min(left.width, right.width) > th.MAX_RULE_WIDTH
    is_narrow = is_narrow and max(left.width, right.width) < th.MAX_CELL_PADDING
    return is_level and is_narrow and right.left - left.right > th.MAX_CELL_PADDING


def _are_stacked(one: Box, other: Box) -> bool:
    is_flush = abs(one.left - other.left) + abs(one.right - other.right) < th.MAX_JOINT
    return is_flush and abs(one.y_overlap(other)) < th.MAX_JOINT / 2


def find_rules(shapes: list[Shape], images: list[Box], shades: list[Box], page: Box) -> list[Box]:
    """Horizontal and vertical lines, however they were drawn, with collinear segments joined."""
    # Some writers draw a rule by stretching an image of one pixel.
    parts = [box for box in images if thickness(box) <= th.MAX_RULE_WIDTH]
    white: list[Box] = []
    for shape in shapes:
        if shape.stroke is not None and (shape.boxlike or not shape.curved):
            half = min(max(shape.line_width, 0.2), th.MAX_RULE_WIDTH) / 2
            sides = [_thickened(side, half) for side in shape.sides]
            (white if is_white(shape.stroke) else parts).extend(sides)
        if shape.fill is not None and thickness(shape.box) <= th.MAX_RULE_WIDTH:
            (white if is_white(shape.fill) else parts).append(shape.box)
    for outer, _ in _frames(shapes):
        parts += [_thickened(side, 0.25) for side in outer.sides]
    if white and shades:
        # A white line is visible only between shaded cells.
        shaded = [outline for outline, _ in clusters(shades, th.MAX_RULE_WIDTH)]
        parts += [box for box in white if any(area.contains(box.centre) for area in shaded)]
    horizontal = _joined([box for box in parts if box[2] - box[0] >= box[3] - box[1]])
    vertical = _joined([_transposed(box) for box in parts if box[2] - box[0] < box[3] - box[1]])
    rules = (intersection(rule, page) for rule in [*horizontal, *map(_transposed, vertical)])
    return [rule for rule in rules if rule]


def find_figures(shapes: list[Shape], images: list[Box], page: Box) -> list[Box]:
    """Pictures, and clusters of curves and slanted lines such as charts."""
    art = [shape for shape in shapes if not shape.squared and not shape.boxlike]
    figures = [
        outline
        for outline, members in clusters([shape.box for shape in art], th.MAX_FIGURE_GAP)
        if sum(art[member].points for member in members) > th.MIN_FIGURE_POINTS
        and max(thickness(art[member].box) for member in members) > th.MIN_FIGURE_SIDE
    ]
    figures += [box for box in images if thickness(box) > th.MAX_RULE_WIDTH]
    figures = [box for box in figures if box.area < th.BACKGROUND_SHARE * page.area]
    visible = (intersection(outline, page) for outline, _ in clusters(figures, th.MAX_JOINT))
    return [box for box in visible if box and thickness(box) >= th.MIN_FIGURE_SIDE]


def approximate(
    paths: list[PageObject], images: list[Box], page: Box
) -> tuple[list[Box], list[Box]]:
    """Approximate rules and figures, which are enough for reading order at a tenth of the cost.

    Thin paths and very long ones are represented by their boxes. Filled rectangles are skipped.
    """
    boxes, outlines = images.copy(), []
    for path in paths:
        left, top, right, bottom = path.box
        if max(right - left, bottom - top) <= th.MAX_RULE_WIDTH:
            continue
        thin = min(right - left, bottom - top) <= th.MAX_RULE_WIDTH
        if thin or (count := calls.path_segment_count(path.handle)) > th.MAX_ROUGH_SEGMENTS:
            boxes.append(path.box)
        elif count > RECTANGLE_SEGMENTS or calls.draw_mode(path.handle)[1]:
            outlines.append(path)
    shapes = read_shapes(outlines)
    return find_rules(shapes, boxes, [], page), find_figures(shapes, boxes, page)


def strokes(paths: list[PageObject]) -> list[Box]:
    """The boxes of the paths that are thin enough to strike out a word."""
    return [path.box for path in paths if thickness(path.box) <= th.MAX_STRIKE_WIDTH]


def _frames(shapes: list[Shape]) -> Iterator[tuple[Shape, Shape]]:
    """Borders drawn as a filled rectangle with a slightly smaller one cut out of it."""
    for one, other in pairwise(shapes):
        if one.sides and other.sides and one.fill is other.fill and not is_white(one.fill):
            outer, inner = (one, other) if one.box.area > other.box.area else (other, one)
            margins = [abs(a - b) for a, b in zip(outer.box, inner.box, strict=True)]
            if 0 < max(margins) <= th.MAX_RULE_WIDTH < thickness(inner.box) and outer.boxlike:
                yield outer, inner


def _thickened(side: Box, half: float) -> Box:
    left, top, right, bottom = side
    if right - left >= bottom - top:
        return Box(left, top - half, right, bottom + half)
    return Box(left - half, top, right + half, bottom)


def _transposed(box: Box) -> Box:
    return Box(box[1], box[0], box[3], box[2])


def _joined(parts: list[Box]) -> list[Box]:
    """Join the horizontal segments that continue each other."""
    rows: list[list[Box]] = []
    middle = -1e9
    for part in sorted(parts, key=lambda box: box[1] + box[3]):
        if (part[1] + part[3]) / 2 - middle > th.MAX_JOINT / 2:
            middle = (part[1] + part[3]) / 2
            rows.append([])
        rows[-1].append(part)
    rules = []
    for row in rows:
        row.sort()
        left, top, right, bottom = row[0]
        for part in row:
            if part[0] > right + th.MAX_JOINT:
                rules.append(Box(left, top, right, bottom))
                left, top, right, bottom = part
            elif part[2] > right:
                right = part[2]
        rules.append(Box(left, top, right, max(bottom, top + 0.1)))
    return [rule for rule in rules if rule[2] - rule[0] >= th.MIN_RULE_LENGTH]


def picture_regions(images: list[Box], page: Box) -> list[Box]:
    """The regions of images that are large enough for text. Strips and tiles count as one image."""
    outlines = [outline for outline, _ in clusters(images, th.MAX_JOINT)]
    # Some printer drivers draw each character of a special font as an image of its own.
    small = [box for box in outlines if max(box.width, box.height) < th.MIN_PICTURE_LENGTH]
    rows = clusters(
        [box for box in small if box.height >= th.MIN_PICTURE_BREADTH], th.MAX_GLYPH_GAP
    )
    outlines += [outline for outline, members in rows if len(members) >= th.MIN_LETTER_SHAPES]
    regions = (intersection(outline, page) for outline in outlines)
    return [region for region in regions if region and _could_hold_words(region)]


def outline_regions(paths: list[PageObject], page: Box) -> list[Box]:
    """The regions of filled paths that are as small, intricate and varied as letters."""
    counts, boxes, curved = [], [], []
    for path in paths:
        height = path.box[3] - path.box[1]
        count = calls.path_segment_count(path.handle) if height > th.MIN_LETTER_HEIGHT else 0
        if count >= th.MIN_LETTER_SEGMENTS and calls.draw_mode(path.handle)[0]:
            many = count > 10 * th.MIN_WORD_SEGMENTS
            if height < th.MAX_LETTER_HEIGHT or many:
                is_curved = _is_like_letters(path, count)
                # Letters such as E and V have no curves, and only connect those that have.
                if is_curved or (count <= th.MAX_STRAIGHT_SEGMENTS and path.box.width < 2 * height):
                    counts.append(count)
                    boxes.append(path.box)
                    curved.append(is_curved)
    regions = []
    for outline, members in clusters(boxes, th.MAX_OUTLINE_GAP):
        sizes = [counts[member] for member in members if curved[member]]
        if sum(sizes) < th.MIN_WORD_SEGMENTS or outline.width <= th.MIN_OUTLINES_WIDTH:
            continue
        if len(set(sizes)) >= th.MIN_LETTER_SHAPES or max(sizes) >= th.MIN_WORD_SEGMENTS:
            regions.append(intersection(outline.grown(th.MAX_OUTLINE_GAP / 2), page))
    return [region for region in regions if region]


def _is_like_letters(path: PageObject, count: int) -> bool:
    """Whether a path is made of short, curved subpaths. The line of a graph is one long subpath."""
    segments = (calls.path_segment(path.handle, index) for index in range(min(count, 600)))
    kinds = list(map(calls.segment_type, segments))
    is_short = len(kinds) <= th.MAX_LETTER_SEGMENTS * kinds.count(calls.MOVE)
    # A stylus draws one letter as an outline of hundreds of segments.
    is_written = (
        count > th.MIN_PEN_SEGMENTS and max(path.box.width, path.box.height) < th.MAX_PEN_LETTER
    )
    return calls.CURVE in kinds and (is_short or is_written)


def _could_hold_words(box: Box) -> bool:
    thin, long = sorted((box.width, box.height))
    return long >= th.MIN_PICTURE_LENGTH and thin >= th.MIN_PICTURE_BREADTH
