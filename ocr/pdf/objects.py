"""List the objects that a page draws, inside Form XObjects too, and parse its paths."""

from collections.abc import Iterator
from functools import cached_property
from itertools import repeat

import pypdfium2 as pdfium
from msgspec import Struct
from pypdfium2 import raw

from ocr.page import Box, Point
from ocr.pdf import calls
from ocr.pdf import thresholds as th
from ocr.pdf.geometry import Matrix, View, new_box, thickness
from ocr.pdf.glyphs import TextItem

RECTANGLE_SEGMENTS = 5

Colour = tuple[int, int, int]


class PageObject(Struct, gc=False):
    handle: calls.Handle
    outer: Matrix  # from the page or form that holds it to the view
    box: Box
    texts_before: int  # how many text objects are drawn before it
    shapes: "list[Shape] | None" = None  # of a path, once it has been parsed

    @property
    def matrix(self) -> Matrix:
        """From the object's own coordinates to the view."""
        return Matrix(*calls.matrix(self.handle)).then(self.outer)


class PageObjects:
    """The objects of a page or an annotation by kind, each list in the order of drawing."""

    def __init__(self, handles: list[calls.Handle], matrix: Matrix) -> None:
        self.outermost = handles
        self.texts: list[calls.Handle] = []
        self.paths: list[PageObject] = []
        self.images: list[PageObject] = []
        self.shadings: list[PageObject] = []
        self.clipped: set[calls.Handle] = set()  # the texts that reach out of their clipping path
        self._outlines: dict[calls.Handle, Box] = {}  # of clipping paths, by their first segment
        self._add(handles, matrix, [])

    @classmethod
    def of(cls, page: pdfium.PdfPage, view: View) -> "PageObjects":
        handle = calls.handle_of(page.raw)
        count = calls.page_object_count(handle)
        return cls(list(map(calls.page_object, repeat(handle), range(count))), view.matrix)

    def is_over(self, drawn: PageObject, item: TextItem) -> bool:
        return drawn.texts_before > self._text_order[item.style.handle]

    def text_after(self, text: calls.Handle) -> calls.Handle | None:
        place = self._text_order[text] + 1
        return self.texts[place] if place < len(self.texts) else None

    @cached_property
    def _text_order(self) -> dict[calls.Handle, int]:
        return dict(zip(self.texts, range(len(self.texts)), strict=True))

    def _add(self, handles: list[calls.Handle], outer: Matrix, clips: list[Box]) -> None:
        texts, own_texts = self.texts, []
        lists = {
            raw.FPDF_PAGEOBJ_PATH: self.paths,
            raw.FPDF_PAGEOBJ_IMAGE: self.images,
            raw.FPDF_PAGEOBJ_SHADING: self.shadings,
        }
        for handle, kind in zip(handles, map(calls.object_type, handles), strict=True):
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                texts.append(handle)
                own_texts.append(handle)
            elif kind in lists:
                box = outer.box(*calls.bounds(handle))
                lists[kind].append(PageObject(handle, outer, box, len(texts)))
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                count = calls.form_object_count(handle)
                inner = list(map(calls.form_object, repeat(handle), range(count)))
                matrix = Matrix(*calls.matrix(handle)).then(outer)
                self._add(inner, matrix, self._cutting(handle, outer, clips))
        # PDFium has already dropped a single clipping rectangle that holds its whole object.
        counts = map(calls.clip_path_count, map(calls.object_clip, own_texts))
        clipped = [text for text, n in zip(own_texts, counts, strict=True) if n > 0 or clips]
        self.clipped.update(text for text in clipped if self._cutting(text, outer, clips, True))

    def _cutting(
        self, handle: calls.Handle, outer: Matrix, inherited: list[Box], is_text: bool = False
    ) -> list[Box]:
        """The boxes of the clipping paths that cut off part of an object."""
        clip = calls.object_clip(handle)
        own = [self._outline(clip, path, outer) for path in range(calls.clip_path_count(clip))]
        box = outer.box(*calls.bounds(handle))
        slack = th.MAX_CLIPPED_SHARE * thickness(box) if is_text else 0.0
        left, top, right, bottom = box.grown(-slack)
        return [
            box
            for box in inherited + own
            if left < box[0] or top < box[1] or right > box[2] or bottom > box[3]
        ]

    def _outline(self, clip: calls.Handle, path: int, outer: Matrix) -> Box:
        key = calls.clip_segment(clip, path, 0)
        if key not in self._outlines:
            count = calls.clip_segment_count(clip, path)
            points = [calls.point(calls.clip_segment(clip, path, n)) for n in range(count)]
            xs, ys = zip(*points or [[0.0, 0.0]], strict=True)
            self._outlines[key] = outer.box(min(xs), min(ys), max(xs), max(ys))
        return self._outlines[key]


class Shape(Struct, gc=False):
    box: Box
    fill: Colour | None
    stroke: Colour | None
    line_width: float
    sides: list[Box]  # its horizontal and vertical straight segments
    points: int
    curved: bool
    slanted: bool  # has a straight segment that is neither horizontal nor vertical

    @property
    def squared(self) -> bool:
        return not (self.curved or self.slanted)

    @property
    def boxlike(self) -> bool:
        """Whether it is made of horizontal and vertical lines, apart from its corners."""
        if self.squared:
            return True
        outline = 2 * (self.box.width + self.box.height)
        return sum(s.width + s.height for s in self.sides) > th.MIN_STRAIGHT_SHARE * outline


def is_white(colour: Colour | None) -> bool:
    """Whether painting in this colour leaves white paper unchanged."""
    return colour is None or min(colour) >= th.MIN_WHITE


def read_shapes(paths: list[PageObject]) -> list[Shape]:
    """One shape for each subpath that is painted."""
    shapes = []
    for path in paths:
        if path.shapes is None:
            path.shapes = _shapes(path)
        shapes += path.shapes
    return shapes


def _shapes(path: PageObject) -> list[Shape]:
    filled, stroked = calls.draw_mode(path.handle)
    fill = _colour(calls.fill(path.handle)) if filled else None
    stroke = _colour(calls.stroke(path.handle)) if stroked else None
    if fill is None and stroke is None:
        return []
    count = calls.path_segment_count(path.handle)
    if count > th.MAX_SEGMENTS:
        return [Shape(path.box, fill, stroke, 0.0, [], count, True, True)]
    if not stroke and count <= RECTANGLE_SEGMENTS and thickness(path.box) < th.MAX_HAIRLINE:
        # The commonest path by far is a table's border, drawn as a thin filled rectangle.
        return [Shape(path.box, fill, None, 0.0, [], count, False, False)]
    matrix = path.matrix
    width = calls.line_width(path.handle) * matrix.scale if stroke else 0.0
    return [_shape(*outline, fill, stroke, width) for outline in subpaths(path, matrix, count)]


def _colour(rgba: list[int]) -> Colour | None:
    red, green, blue, alpha = rgba
    return (red, green, blue) if alpha else None


def subpaths(
    path: PageObject, matrix: Matrix, count: int
) -> Iterator[tuple[list[Point], list[int]]]:
    """The points of each subpath, and the kind of segment that leads to each."""
    a, b, c, d, e, f = matrix
    points: list[Point] = []
    kinds: list[int] = []
    for kind, x, y in calls.segments(path.handle, count):
        if kind == calls.MOVE:
            if len(points) > 1:
                yield points, kinds
            points, kinds = [], []
        points.append((a * x + c * y + e, b * x + d * y + f))
        kinds.append(kind)
    if len(points) > 1:
        yield points, kinds


def _shape(
    points: list[Point], kinds: list[int], fill: Colour | None, stroke: Colour | None, width: float
) -> Shape:
    sides, slanted = [], False
    for (x0, y0), (x1, y1) in _straight(points, kinds):
        if x1 < x0:
            x0, x1 = x1, x0
        if y1 < y0:
            y0, y1 = y1, y0
        if x1 - x0 > th.MAX_LINE_DRIFT < y1 - y0:
            slanted = True
        elif x1 > x0 or y1 > y0:
            sides.append(new_box((x0, y0, x1, y1)))
    xs, ys = zip(*points, strict=True)
    box = new_box((min(xs), min(ys), max(xs), max(ys)))
    curved = calls.CURVE in kinds
    return Shape(box, fill, stroke, width, sides, len(points), curved, slanted)


def _straight(points: list[Point], kinds: list[int]) -> Iterator[tuple[Point, Point]]:
    """The ends of each line, and of each curve that is in fact horizontal or vertical."""
    at = 1
    while at < len(points):
        if kinds[at] == calls.LINE:
            yield points[at - 1], points[at]
        elif kinds[at] == calls.CURVE:
            curve, at = points[at - 1 : at + 3], at + 2
            thin, long = sorted(max(each) - min(each) for each in zip(*curve, strict=True))
            if thin < th.MAX_LINE_DRIFT and long > th.MAX_CHECKBOX:
                yield curve[0], curve[-1]
        at += 1
