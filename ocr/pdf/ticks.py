"""Find the ticks and crosses that a page draws as paths or small images rather than as text."""

from __future__ import annotations

from operator import itemgetter
from typing import TYPE_CHECKING

from ocr.page import Box, Line, Word
from ocr.pdf import calls
from ocr.pdf import thresholds as th
from ocr.pdf.geometry import clusters
from ocr.pdf.objects import PageObject, PageObjects, read_shapes, subpaths

if TYPE_CHECKING:
    from ocr.pdf.rendering import Renderer


def candidates(objects: PageObjects, lines: list[Line]) -> list[tuple[Box, Word]]:
    """The small, lone drawings that are level with text, each with the nearest word of that."""
    small = [path for path in objects.paths if _is_small(path.box)]
    icons = [image.box for image in objects.images if _is_small(image.box)]
    if not icons and not any(map(_may_be_tick, small)):
        return []
    found = []
    for box, members in clusters([path.box for path in small] + icons, th.MIN_TICK / 2):
        if not _is_small(box) or len(members) > th.MAX_TICK_PARTS:
            continue
        if any(member >= len(small) or _is_slanted(small[member]) for member in members):
            level = [w for line in lines if _is_level(line.words[0], box) for w in line.words]
            if level and not any(word.box.contains(box.centre) for word in level):
                found.append((box, max(level, key=lambda word: word.box.x_overlap(box))))
    return found if len(found) <= th.MAX_TICKS else []


def _is_small(box: Box) -> bool:
    left, top, right, bottom = box
    return th.MIN_TICK < right - left < th.MAX_TICK * th.MAX_CHECKBOX > bottom - top > th.MIN_TICK


def _is_slanted(path: PageObject) -> bool:
    if calls.path_segment_count(path.handle) > th.MAX_TICK_SEGMENTS:
        return False
    return any(shape.slanted or (shape.curved and shape.fill) for shape in read_shapes([path]))


def _may_be_tick(path: PageObject) -> bool:
    """Whether a subpath is lowest left of its centre and highest on its right."""
    if not _is_slanted(path):
        return False
    for points, _ in subpaths(path, path.matrix, calls.path_segment_count(path.handle)):
        left, right = min(points)[0], max(points)[0]
        highest, lowest = min(points, key=itemgetter(1))[0], max(points, key=itemgetter(1))[0]
        if left < lowest < (left + right) / 2 < (left + 2 * right) / 3 < highest:
            return True
    return False


def _is_level(word: Word, box: Box) -> bool:
    return (
        not word.turn and abs(word.box.centre[1] - box.centre[1]) < th.MAX_TICK_OFFSET * word.size
    )


def read(found: list[tuple[Box, Word]], renderer: Renderer) -> list[Line]:
    """A word for each tick. Crosses count only beside ticks, as charts use them for points."""
    from ocr.pdf import symbols

    words = []
    for box, beside in found:
        ink = symbols.ink_of(renderer.drawing(box))
        if ink and (text := symbols.classify(ink)) in (symbols.TICK, symbols.CROSS):
            place = beside.box._replace(left=box.left, right=box.right)
            words.append(Word(text, place, beside.size, th.SYMBOL_CONFIDENCE))
    return [Line([word]) for word in words] if any(w.text == symbols.TICK for w in words) else []
