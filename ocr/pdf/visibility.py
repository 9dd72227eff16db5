"""Find the characters that a viewer does not show: covered, clipped, switched off or colourless.

The page's objects name the suspects, which costs little. Only if there are any is the page rendered
with and without them, and a character that changes no pixels is hidden.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from operator import sub
from typing import NamedTuple

from ocr.page import Box
from ocr.pdf import calls
from ocr.pdf import thresholds as th
from ocr.pdf.content import PageContent
from ocr.pdf.geometry import CentreIndex, intersection, thickness
from ocr.pdf.glyphs import Characters, TextItem
from ocr.pdf.objects import RECTANGLE_SEGMENTS, Colour, PageObject, PageObjects, read_shapes
from ocr.pdf.words import ItemIndex

PAPER = (255, 255, 255)
FULL_BLOCK = "█"
UNBROKEN = re.compile("[^\\W\u2e80-\U0010ffff]|[/@()]")  # unlike = and 二, inked from top to bottom


class Glyph(NamedTuple):
    place: int  # among the page's characters
    owner: calls.Handle  # its text object
    box: Box


def blocks(items: list[TextItem]) -> list[TextItem]:
    """The black bars that are typed over a page to redact it."""
    return [item for item in items if FULL_BLOCK in item.text]


def _suspects(content: PageContent, characters: Characters, index: ItemIndex) -> list[TextItem]:
    """The items that lie under something or match their background."""
    if content.dictionary.has_layers:
        return index.items
    objects, covers = content.objects, content.annotations.drawn + content.annotations.backgrounds
    if FULL_BLOCK in characters.text:
        covers += map(index.box_of, blocks(index.items))
    found = [item for box in covers for item in index.crossing(box) if FULL_BLOCK not in item.text]
    for picture in (*objects.images, *objects.shadings):
        if picture.texts_before:
            found += [t for t in index.crossing(picture.box) if objects.is_over(picture, t)]
    # A path may be a frame, or be clipped, so the paper may show wherever one lies under an item.
    backdrops: dict[int, set[Colour]] = defaultdict(set)
    for path, colour in opaque(objects.paths):
        if colour == PAPER and not path.texts_before:
            continue  # many pages start by painting themselves white
        for item in _touching(path, index):
            if objects.is_over(path, item):
                found.append(item)
            else:
                backdrops[item.first].add(colour)
    colours = {style.colour for style in index.styles}
    grounds = {PAPER}.union(*backdrops.values())
    alike = {(c, g) for c in colours for g in grounds if _blends(c, g)}
    if alike or any(style.invisible for style in index.styles):
        found += [
            item
            for item in index.items
            if item.style.invisible
            or any((item.style.colour, g) in alike for g in (PAPER, *backdrops[item.first]))
        ]
    return found


def _markers(content: PageContent, index: ItemIndex) -> list[TextItem]:
    """Tiny white text, which is meant for programs. It may nick a rule, but it is not seen."""
    smallest = th.MIN_WHITE_TEXT / content.view.matrix.scale
    tiny = {id(s) for s in index.styles if s.size < smallest and _blends(s.colour, PAPER)}
    return [item for item in index.items if id(item.style) in tiny] if tiny else []


def _touching(path: PageObject, index: ItemIndex) -> list[TextItem]:
    """The items that a path paints on or under, once for each of its subpaths that does."""
    items = index.crossing(path.box)
    if not items or calls.path_segment_count(path.handle) <= RECTANGLE_SEGMENTS:
        return items
    boxes = (shape.box.grown(shape.line_width / 2) for shape in read_shapes([path]))
    return [item for box in boxes if thickness(box) >= th.MIN_COVER for item in index.crossing(box)]


def opaque(paths: list[PageObject]) -> Iterator[tuple[PageObject, Colour]]:
    """The paths that could hide a letter: fills, and strokes as broad as a marker's."""
    for path in paths:
        if thickness(path.box) < th.MIN_COVER:
            continue
        filled, stroked = calls.draw_mode(path.handle)
        if filled:
            red, green, blue, alpha = calls.fill(path.handle)
        elif stroked and calls.line_width(path.handle) * path.outer.scale >= th.MIN_COVER:
            red, green, blue, alpha = calls.stroke(path.handle)
        else:
            continue
        if alpha >= th.MIN_COVER_ALPHA:
            yield path, (red, green, blue)


def _blends(text: calls.Rgba, backdrop: Colour) -> bool:
    red, green, blue, alpha = text
    contrast = max(abs(red - backdrop[0]), abs(green - backdrop[1]), abs(blue - backdrop[2]))
    return contrast * alpha < 255 * th.MIN_CONTRAST


class Unseen(NamedTuple):
    places: set[int]  # of the characters that leave no mark, or repeat another in its spot
    banded: set[calls.Handle]  # the text objects that share their characters with other drawings


def hidden_characters(
    content: PageContent, characters: Characters, index: ItemIndex, exempt: set[calls.Handle]
) -> Unseen:
    """The characters that leave no mark, except in the `exempt` text objects."""
    markers = _markers(content, index)
    items = _suspects(content, characters, index) + markers
    clipped = content.objects.clipped - exempt
    if not (items or clipped):
        return Unseen(set(), set())
    view = content.view
    owners = characters.owners()
    doubted = clipped | {owners[place] for item in items for place in range(item.first, item.stop)}
    # Text that serves as a clipping path is painted by other objects.
    doubted = {owner for owner in doubted if owner and not calls.clips_with_text(owner)}
    glyphs = [
        Glyph(place, owner, box)
        for place, owner in enumerate(owners)
        if owner in doubted
        and (ink := characters.ink_box(place))
        and (box := intersection(view.matrix.box(*ink), view.box))
    ]
    if not glyphs:
        return Unseen(set(), set())
    groups = _without_overlaps(glyphs)
    region = Box.around(glyph.box for glyph in glyphs)
    copies = _copies(content.objects, set(owners))
    texts = [{glyph.owner for glyph in group} for group in groups]
    changes = content.renderer.changes(
        region, [[*own, *(c for t in own for c in copies[t])] for own in texts]
    )
    hidden = {
        glyph.place
        for group, change in zip(groups, changes, strict=True)
        for glyph in group
        if change.extent(glyph.box) < th.MIN_VISIBLE_EXTENT
        or (UNBROKEN.match(characters.text[glyph.place]) and change.is_sliced(glyph.box))
    }
    for item in markers:
        hidden.update(range(item.first, item.stop))
    # A copy that is whole comes first, and is kept.
    rows = {round(glyph.box.bottom) for glyph in glyphs if glyph.owner in clipped}
    shown = [
        Glyph(place, owner, box)
        for place, owner in enumerate(owners if rows or copies else ())
        if place not in hidden and (ink := characters.ink_box(place))
        if round((box := view.matrix.box(*ink)).bottom) in rows or copies.get(owner)
    ]
    shown.sort(key=lambda glyph: glyph.owner in clipped)
    repeats = list(_repeats(characters, shown))
    banded = {owner for owner in clipped if copies.get(owner)}
    banded.update(glyph.owner for pair in repeats for glyph in pair if pair[1].owner in clipped)
    banded.update(*(copies.get(owner, ()) for owner in list(banded)))
    return Unseen(hidden | {repeat.place for _, repeat in repeats}, banded)


def _repeats(characters: Characters, glyphs: list[Glyph]) -> Iterator[tuple[Glyph, Glyph]]:
    """Each pair of a glyph and a later one that another text object prints in the same spot."""
    seen: dict[tuple[str, int], list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        box, row = glyph.box, seen[characters.text[glyph.place], round(glyph.box.bottom)]
        twins = (o for o in row if o.owner != glyph.owner and 2 * box.x_overlap(o.box) > box.width)
        if twin := next(twins, None):
            yield twin, glyph
        else:
            row.append(glyph)


def _copies(
    objects: PageObjects, listed: set[calls.Handle]
) -> defaultdict[calls.Handle, list[calls.Handle]]:
    """The other drawings of each text object. PDFium lists a repeated character only once.

    The listed one may be covered or clipped. A printer driver that paints a page in bands draws
    the start of a line, or all of it, once for each band.
    """
    boxes = {text: Box(*calls.bounds(text)) for text in objects.texts}
    by_left = sorted(boxes, key=lambda text: boxes[text].left)
    lefts = [boxes[text].left for text in by_left]
    copies = defaultdict(list)
    for text, box in boxes.items():
        if text in listed and text not in objects.clipped:
            continue
        reach = th.MAX_BAND_SHIFT if text in listed else thickness(box)
        start, stop = (bisect(lefts, box.left + offset) for offset in (-reach, reach))
        for other in listed.intersection(by_left[start:stop]) - {text}:
            if text not in listed:
                if max(map(abs, map(sub, box, boxes[other]))) < reach:
                    copies[other].append(text)
            elif _is_same_line(text, other):
                copies[text].append(other)
                copies[other].append(text)
    return copies


def _is_same_line(one: calls.Handle, other: calls.Handle) -> bool:
    baselines = [calls.matrix(text)[5] for text in (one, other)]
    is_level = abs(baselines[0] - baselines[1]) < th.MAX_BAND_SHIFT
    return is_level and calls.text_font(one) == calls.text_font(other)


def _without_overlaps(glyphs: list[Glyph]) -> list[list[Glyph]]:
    """Group the text objects so that a hidden one is not rendered with one printed in its place."""
    index = CentreIndex(glyphs)
    rivals: dict[calls.Handle, set[calls.Handle]] = defaultdict(set)
    for glyph in glyphs:
        box = glyph.box
        for other in index.within(box.grown(box.height / 2)):
            shared = intersection(box, other.box)
            if shared and shared.area > th.MIN_VISIBLE_EXTENT / 2 * min(box.area, other.box.area):
                rivals[glyph.owner].add(other.owner)
                rivals[other.owner].add(glyph.owner)
    turns: dict[calls.Handle, int] = {}
    for owner, others in rivals.items():
        free = set(range(th.MAX_COMPARISONS)) - {turns.get(other) for other in others}
        turns[owner] = min(free, default=0)
    groups = defaultdict(list)
    for glyph in glyphs:
        groups[turns.get(glyph.owner, 0)].append(glyph)
    return list(groups.values())
