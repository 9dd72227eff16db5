"""Find the checkboxes and radio buttons on a digital page, whether drawn or typed."""

from collections.abc import Iterator

from ocr.page import Box, Mark, Word
from ocr.pdf import thresholds as th
from ocr.pdf.content import PageContent
from ocr.pdf.geometry import CentreIndex, View, intersection
from ocr.pdf.glyphs import Characters
from ocr.pdf.objects import Shape, is_white, read_shapes

TYPED = dict.fromkeys("☐❏❐❑❒□◻◯○❍", False) | dict.fromkeys("☑☒◉⦿", True)
ALSO_BULLETS = "❏❐❑❒□◻◯○❍"
ROUND = "◯○❍"
TICKS = set("xX×✓✔✕✖✗✘√●•■")


def tick_typed_boxes(words: list[Word], content: PageContent) -> None:
    """Rewrite as ticked each typed box that has a stroke or an annotation drawn over it."""
    if not (empty := [word for word in words if TYPED.get(word.text) is False]):
        return
    paths = [path for path in content.objects.paths if _is_small(path.box)]
    drawn = [
        shape.box
        for shape in read_shapes(paths)
        if not (shape.boxlike or (is_white(shape.fill) and is_white(shape.stroke)))
    ]
    drawn += filter(_is_small, content.annotations.drawn)
    for word in empty:
        if _is_drawn_over(word.box, drawn):
            word.text = "◉" if word.text in ROUND else "☑"
            word.confidence = min(word.confidence, th.SYMBOL_CONFIDENCE)


def _is_small(box: Box) -> bool:
    return max(box.width, box.height) <= th.MAX_TICK * th.MAX_CHECKBOX


def _is_drawn_over(box: Box, drawn: list[Box]) -> bool:
    def covers(other: Box) -> bool:
        shared = intersection(box, other)
        return bool(shared and shared.area > th.MIN_TICKED_SHARE * min(box.area, other.area))

    return any(map(covers, drawn))


def find_marks(
    shapes: list[Shape], words: list[Word], figures: list[Box], annotations: list[Box]
) -> list[Mark]:
    """The page's marks. `annotations` are the boxes of those that paint on it, as a pen does."""
    typed = [word for word in words if word.text in TYPED]
    small = [shape for shape in shapes if _is_small(shape.box)]
    squares = filter(_is_frame, small)
    frames = [s for s in squares if not _is_in_drawing(s.box, figures, words)]
    if not typed and not frames:
        return []
    shape_index, word_index = CentreIndex(small), CentreIndex(words)
    marks = [_typed(word, word_index) for word in typed]
    added = list(filter(_is_small, annotations))
    for frame in _isolated(frames):
        if mark := _drawn(frame, shape_index, word_index):
            mark.checked |= _is_drawn_over(mark.box, added)
            marks.append(mark)
    return marks


def find_spacing_boxes(characters: Characters, view: View, words: list[Word]) -> list[Mark]:
    """The checkboxes of a font that maps them to a no-break space, as tax software's fonts do."""
    boxes = (view.matrix.box(*outline) for outline in characters.inked_spaces())
    sized = [box for box in boxes if th.MIN_CHECKBOX <= box.height <= box.width <= th.MAX_CHECKBOX]
    index = CentreIndex(words if sized else [])
    return [
        Mark(box, any(word.text in TICKS for word in index.within(box)), th.SOLID_CONFIDENCE)
        for box in sized
    ]


def _is_in_drawing(box: Box, figures: list[Box], words: list[Word]) -> bool:
    """A figure that holds most of the page's text is the rounded panels of a form."""
    sample = words[:: 1 + len(words) // th.SAMPLE_WORDS]
    for figure in (figure for figure in figures if figure.contains(box.centre)):
        inside = sum(figure.contains(word.box.centre) for word in sample)
        if len(words) < th.MIN_FORM_WORDS or inside < len(sample) / 2:
            return True
    return False


def _typed(word: Word, words: CentreIndex[Word]) -> Mark:
    ticked = any(other.text in TICKS for other in words.within(word.box))
    confidence = th.BULLET_CONFIDENCE if word.text in ALSO_BULLETS and not ticked else 1.0
    return Mark(word.box, TYPED[word.text] or ticked, confidence)


def _is_frame(shape: Shape) -> bool:
    """Whether the shape is a small square or circle."""
    width, height = shape.box.width, shape.box.height
    if not th.MIN_CHECKBOX <= width <= th.MAX_CHECKBOX:
        return False
    if not th.MIN_CHECKBOX_ASPECT * width <= height <= th.MAX_CHECKBOX_ASPECT * width:
        return False
    # A filled circle is a dot or a letter O.
    circle = shape.curved and not (shape.slanted or shape.sides) and shape.stroke is not None
    return circle or (shape.boxlike and len(shape.sides) >= 4)


def _isolated(frames: list[Shape]) -> Iterator[Shape]:
    """Keep the outermost of nested frames, and drop frames that touch, as a grid's cells do."""
    index = CentreIndex(frames)
    for frame in frames:
        box = frame.box
        near = [other for other in index.within(box.grown(box.width)) if other is not frame]
        nested = [other for other in near if box.contains(other.box.centre)]
        if any(_rank(other) > _rank(frame) for other in nested):
            continue
        apart = (o.box for o in near if not box.contains(o.box.centre))
        if all(min(box.x_overlap(o), box.y_overlap(o)) < -th.MAX_BORDER / 2 for o in apart):
            yield frame


def _rank(shape: Shape) -> tuple[float, bool, int]:
    return round(shape.box.area), shape.stroke is not None, id(shape)


def _drawn(frame: Shape, shapes: CentreIndex[Shape], words: CentreIndex[Word]) -> Mark | None:
    box = frame.box
    texts = [word.text for word in words.within(box)]
    if not TICKS.issuperset(texts):
        return None  # a table's cell, or a circled number
    layers, inside = [frame], []
    for shape in shapes.within(box.grown(-th.MAX_BORDER / 2)):
        if shape is frame:
            continue
        is_alike = _is_frame(shape) and abs(shape.box.width - box.width) <= 2 * th.MAX_BORDER
        if is_alike or (shape.box == box and not shape.slanted):  # its fill may be drawn apart
            layers.append(shape)
        else:
            inside.append(shape)
    if _is_solid(layers):
        # A coloured square is a bullet or a legend's key, unless it bears a tick.
        ticked = texts or any(shape.slanted for shape in inside)
        return Mark(box, True, th.SOLID_CONFIDENCE) if ticked else None
    outlined = any(not is_white(layer.stroke) for layer in layers)
    if not (outlined or (len(layers) > 1 and not is_white(frame.fill))):
        return None
    inked = any(not (is_white(shape.fill) and is_white(shape.stroke)) for shape in inside)
    return Mark(box, bool(texts) or inked, th.OUTLINED_CONFIDENCE)


def _is_solid(layers: list[Shape]) -> bool:
    """Whether a frame is filled with colour. A border that is drawn as a fill does not count."""
    dark = [layer for layer in layers if layer.fill is not None and min(layer.fill) < th.MIN_PALE]
    if not dark:
        return False
    outer = max(dark, key=lambda layer: layer.box.area)
    inner = (layer for layer in layers if layer.box.width < outer.box.width - th.MIN_BORDERS)
    return not any(
        layer.fill is outer.fill or (layer.fill and layer not in dark) for layer in inner
    )
