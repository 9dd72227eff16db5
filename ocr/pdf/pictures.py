"""Read the lettering of the logos, charts, photographs and stamps on a digital page."""

from __future__ import annotations

from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ocr.page import Box, Line, Page, Word
from ocr.pdf import drawings, visibility
from ocr.pdf import thresholds as th
from ocr.pdf.content import PageContent
from ocr.pdf.geometry import Matrix, clusters, intersection

if TYPE_CHECKING:
    from PIL.Image import Image


class Lettering(NamedTuple):
    lines: list[Line]
    unread: list[Box]  # lines that were found, but not read with any certainty


@dataclass
class PictureMemory:
    """What was learnt about a file's pictures. A letterhead repeats on every page."""

    is_text: dict[Hashable, bool] = field(default_factory=dict)
    inked: dict[Hashable, Box | None] = field(default_factory=dict)
    lettering: dict[Hashable, Lettering] = field(default_factory=dict)


class Pictures:
    """The images and outlined letters of one page."""

    def __init__(self, content: PageContent, memory: PictureMemory) -> None:
        self._content, self._memory = content, memory
        regions = drawings.picture_regions(content.images, content.view.box)
        self._keys = {region: (region, content.renderer.fingerprint(region)) for region in regions}

    def of_text(self) -> list[Box]:
        """The regions that are mostly text, and are to be read like a scan."""
        content, is_text = self._content, self._memory.is_text
        for region, key in self._keys.items():
            if key not in is_text:
                is_large = region.area >= th.MIN_DOCUMENT_AREA
                is_text[key] = is_large and content.renderer.is_mostly_text(region, outlines=False)
        outlines = (
            b for b in content.outlines if content.renderer.is_mostly_text(b, outlines=True)
        )
        return [*(region for region, key in self._keys.items() if is_text[key]), *outlines]

    def others(self, done: list[Box]) -> list[Box]:
        """The regions outside those that are done, where there may be some lettering."""
        content, inked = self._content, self._memory.inked
        for region, key in self._keys.items():
            if key not in inked:
                inked[key] = content.renderer.inked(region)
        boxes = [*filter(None, (inked[key] for key in self._keys.values())), *content.outlines]
        left = [box for box in boxes if not any(each.contains(box.centre) for each in done)]
        regions = (content.with_margin(outline) for outline, _ in clusters(left, th.REGION_MARGIN))
        return [region for region in regions if region]

    def lettering(self, region: Box) -> Lettering:
        key = self._appearance(region)
        if key not in self._memory.lettering:
            pixels = self._content.renderer.for_lettering(region)
            self._memory.lettering[key] = _read(pixels, region)
        return deepcopy(self._memory.lettering[key])

    def stamps(self) -> list[Line]:
        """The text of the stamp annotations, and what is written with a viewer's pen."""
        annotations = self._content.annotations
        written = [outline for outline, _ in clusters(annotations.pen_strokes, th.REGION_MARGIN)]
        boxes = (box for box in annotations.stamps + written if not _is_tick_sized(box))
        regions = (box.grown(th.REGION_MARGIN) for box in boxes)
        read = (_read(self._content.renderer.stamp(region), region) for region in regions)
        return [line for lettering in read for line in lettering.lines]

    def _appearance(self, region: Box) -> Hashable:
        """A key that is equal for regions that show the same lettering."""
        content = self._content
        drawn = content.outlines + content.annotations.drawn + content.annotations.backgrounds
        drawn += [shading.box for shading in content.objects.shadings]
        if content.dictionary.has_layers or any(intersection(box, region) for box in drawn):
            return region, hash(content.renderer.for_lettering(region).tobytes())
        paths = [path for path in content.objects.paths if intersection(path.box, region)]
        covers = tuple((path.box, colour) for path, colour in visibility.opaque(paths))
        return region, content.renderer.fingerprint(region), covers


def _is_tick_sized(box: Box) -> bool:
    return max(box.width, box.height) < th.MIN_PICTURE_LENGTH


def _read(pixels: Image, region: Box) -> Lettering:
    """The lettering in the rendering of a region, placed on the page."""
    from ocr.scan.lettering import read_lettering

    lines, shift = read_lettering(pixels, region.width), Matrix(e=region.left, f=region.top)
    for word in (word for line in lines for word in line.words):
        word.box = shift.box(*word.box)
    # A single character is more often a shape, unless it is a number in a chart.
    has_words = any(_is_sure(word) and _letters(word) > 1 for line in lines for word in line.words)
    found = Lettering([], [])
    for line in lines:
        sure = filter(_is_sure, line.words)
        if has_words and any(_letters(word) > 1 or word.text.isdecimal() for word in sure):
            found.lines.append(line)
        elif len(set(filter(str.isalnum, line.text))) >= _letters_needed(line):
            found.unread.append(line.box)
    return found


def _letters_needed(line: Line) -> int:
    """The different letters that show a doubtful line to be text. Hatching reads worse still."""
    is_likely = all(w.confidence > th.LIKELY_LETTERING ** len(w.text) for w in line.words)
    return th.MIN_LIKELY_LETTERS if is_likely else th.MIN_UNREAD_LETTERS


def may_be_logo(picture: Page) -> bool:
    """Whether what looked like a picture of text gave only a few words, and not with certainty."""
    least = min((word.confidence for word in picture.words), default=0)
    return len(picture.words) <= th.MAX_LOGO_WORDS and least < th.MIN_LETTERING_CONFIDENCE


def _letters(word: Word) -> int:
    return sum(map(str.isalnum, word.text))


def _is_sure(word: Word) -> bool:
    return word.confidence >= th.MIN_LETTERING_CONFIDENCE ** len(word.text)
