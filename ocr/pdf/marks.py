"""Checkboxes and radio buttons on a digital page, drawn or typed."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from ocr.page import Box, Mark, Word
from ocr.pdf.shapes import Shape, is_white

TYPED = dict.fromkeys("☐❏❐❑❒□◻◯○❍", False) | dict.fromkeys("☑☒◉⦿", True)
ALSO_BULLETS = "❏❐❑❒□◻◯○❍"
TICKS = set("xX×✓✔✕✖✗✘√●•■")

# In points.
SMALLEST, LARGEST = 5.5, 22.0
BORDER = 1.6
BAND = 20.0  # the height of the horizontal bands in which shapes and words are looked up
THINNEST_BORDERS = 0.6  # both sides together
PALE = 215  # a fill this light is an empty box's background, not a legend's colour

T = TypeVar("T", Shape, Word)


class _Index(Generic[T]):
    """Finds things by where their centre is."""

    def __init__(self, things: Sequence[T]) -> None:
        self._things: list[T] = sorted(things, key=lambda thing: thing.box.top + thing.box.bottom)
        centres = (thing.box.centre for thing in self._things)
        self._keys = sorted((y // BAND, x, index) for index, (x, y) in enumerate(centres))
        self._bands = sorted({band for band, _, _ in self._keys})

    def within(self, box: Box) -> Iterator[T]:
        """Those whose centre lies in the box, from the top down."""
        bands, keys, found = self._bands, self._keys, list[int]()
        for band in bands[bisect(bands, box.top // BAND - 1) : bisect(bands, box.bottom // BAND)]:
            first, stop = bisect(keys, (band, box.left)), bisect(keys, (band, box.right, len(keys)))
            found += [index for _, _, index in keys[first:stop]]
        things = (self._things[index] for index in sorted(found))
        return (thing for thing in things if box.contains(thing.box.centre))


def find_marks(shapes: list[Shape], words: list[Word], figures: list[Box]) -> list[Mark]:
    typed = [word for word in words if word.text in TYPED]
    small = [shape for shape in shapes if shape.box.width <= 1.5 * LARGEST >= shape.box.height]
    frames = [
        shape
        for shape in small
        if _is_frame(shape) and not any(figure.contains(shape.box.centre) for figure in figures)
    ]
    if not typed and not frames:
        return []
    shape_index, word_index = _Index(small), _Index(words)
    marks = [_typed(word, word_index) for word in typed]
    for frame in _lone(frames):
        if mark := _drawn(frame, shape_index, word_index):
            marks.append(mark)
    return sorted(marks, key=lambda mark: (mark.box.top, mark.box.left))


def _typed(word: Word, words: _Index[Word]) -> Mark:
    ticked = any(other.text in TICKS for other in words.within(word.box))
    confidence = 0.7 if word.text in ALSO_BULLETS and not ticked else 1.0
    return Mark(word.box, TYPED[word.text] or ticked, confidence)


def _is_frame(shape: Shape) -> bool:
    """A small square or circle."""
    width, height = shape.box.width, shape.box.height
    if not (SMALLEST <= width <= LARGEST and 0.8 * width <= height <= 1.25 * width):
        return False
    # A filled circle is a dot or a letter O.
    circle = shape.curved and not (shape.slanted or shape.sides) and shape.stroke is not None
    return circle or (shape.boxlike and len(shape.sides) >= 4)


def _lone(frames: list[Shape]) -> Iterator[Shape]:
    """One shape for each frame, leaving out those that touch, as the cells of a grid do."""
    index = _Index(frames)
    for frame in frames:
        box = frame.box
        near = [other for other in index.within(box.grown(box.width)) if other is not frame]
        nested = [other for other in near if box.contains(other.box.centre)]
        if any(_rank(other) > _rank(frame) for other in nested):
            continue
        apart = (o.box for o in near if not box.contains(o.box.centre))
        if all(min(box.x_overlap(other), box.y_overlap(other)) < -BORDER / 2 for other in apart):
            yield frame


def _rank(shape: Shape) -> tuple[float, bool, int]:
    return round(shape.box.area), shape.stroke is not None, id(shape)


def _drawn(frame: Shape, shapes: _Index[Shape], words: _Index[Word]) -> Mark | None:
    box = frame.box
    texts = [word.text for word in words.within(box)]
    if not TICKS.issuperset(texts):
        return None  # a table's cell, or a circled number
    layers, inside = [frame], []
    for shape in shapes.within(box.grown(-BORDER / 2)):
        if shape is frame:
            continue
        if _is_frame(shape) and abs(shape.box.width - box.width) <= 2 * BORDER:
            layers.append(shape)
        else:
            inside.append(shape)
    if _is_solid(layers):
        # A coloured square is a bullet or a legend's key, unless it bears a tick.
        return Mark(box, True, 0.9) if texts or any(shape.slanted for shape in inside) else None
    outlined = any(not is_white(layer.stroke) for layer in layers)
    if not (outlined or (len(layers) > 1 and not is_white(frame.fill))):
        return None
    inked = any(not (is_white(shape.fill) and is_white(shape.stroke)) for shape in inside)
    return Mark(box, bool(texts) or inked, 0.95)


def _is_solid(layers: list[Shape]) -> bool:
    """Whether a frame is filled with colour, and does not just have a border drawn as a fill."""
    dark = [layer for layer in layers if layer.fill is not None and min(layer.fill) < PALE]
    if not dark:
        return False
    outer = max(dark, key=lambda layer: layer.box.area)
    inner = (layer for layer in layers if layer.box.width < outer.box.width - THINNEST_BORDERS)
    return not any(
        layer.fill is outer.fill or (layer.fill and layer not in dark) for layer in inner
    )
