"""Read one PDF page: keep its usable text, and run OCR on images and on unusable text."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from ocr import limits
from ocr.order import arrange
from ocr.page import Box, Notice, Page
from ocr.pdf import calls, drawings, garbage, merging, ticks, visibility, words
from ocr.pdf import thresholds as th
from ocr.pdf.annotations import Annotations
from ocr.pdf.dictionary import PageDictionary
from ocr.pdf.garbage import TextQuality
from ocr.pdf.geometry import Matrix, View, clusters, intersection
from ocr.pdf.glyphs import Characters, TextItem
from ocr.pdf.marks import find_marks
from ocr.pdf.navigation import read_links
from ocr.pdf.objects import PageObjects, read_shapes
from ocr.pdf.pictures import Lettering, may_be_logo, read_picture
from ocr.pdf.spelling import Readings, Speller
from ocr.pdf.watermarks import find_watermarks
from ocr.pdf.words import ItemIndex

if TYPE_CHECKING:
    from PIL.Image import Image

    from ocr.pdf.rendering import Renderer


FULL_BLOCK = "█"
MESSAGES = {
    "garbage_text_replaced": "Text on page {} does not extract as it is shown, because its font "
    "has a missing or wrong character map. It was read by OCR instead.",
    "old_ocr_replaced": "Page {} had invisible text, as left by earlier OCR. It was read anew.",
    "old_ocr_kept": "Page {} could not be read well, so the invisible text that it already had "
    "was kept. Check that its language is installed.",
    "damaged_page": "Page {} is damaged, and part of it may be missing.",
}


@dataclass
class FileMemory:
    """What was learnt about the pictures and glyphs that a file repeats on many pages."""

    is_text: dict[Hashable, bool] = field(default_factory=dict)
    inked: dict[Hashable, Box | None] = field(default_factory=dict)
    lettering: dict[Hashable, Lettering] = field(default_factory=dict)
    glyphs: Readings = field(default_factory=dict)


class PageReader:
    def __init__(
        self,
        page: pdfium.PdfPage,
        dictionary: PageDictionary,
        number: int,
        languages: Sequence[str],
        with_drawings: bool,
        memory: FileMemory,
    ) -> None:
        self._page, self._dictionary, self._number = page, dictionary, number
        self._languages, self._with_drawings = languages, with_drawings
        self._memory = memory
        self._load()

    def _load(self) -> None:
        page, dictionary = self._page, self._dictionary
        self._turn = 0
        self._view = View.of(_visible_box(page), page.get_rotation(), dictionary.unit)
        self._list_objects()
        self._characters = Characters(page, dictionary.spell_glyph)
        self._items = words.on_page(self._characters.items(), self._view)
        self._old_layer = self._find_old_layer()
        self._unknown: list[TextItem] = []  # the words with a glyph that could not be read
        self._concealed: list[str] = []  # the words of which a viewer shows only part, or nothing
        self._redacted = self._find_redactions() if self._is_covered else []
        if self._redacted and self._old_layer:
            layer = ItemIndex(
                [t for t in self._items if t.style.handle in self._old_layer], self._view
            )
            gone = {item.first for box in self._redacted for item in layer.crossing(box)}
            self._characters.omit(
                n for t in layer.items if t.first in gone for n in range(t.first, t.stop)
            )
            self._items = [item for item in self._items if item.first not in gone]
        index = self._without_concealed(ItemIndex(self._painted(), self._view))
        index.mark_struck(drawings.strokes(self._objects.paths) + self._annotations.strikes)
        self._watermarks = find_watermarks(index)
        if apart := {item.first for item in self._watermarks}:
            self._items = [item for item in self._items if item.first not in apart]

    def _list_objects(self) -> None:
        self._objects = PageObjects.of(self._page, self._view)
        self._annotations = Annotations(self._page, self._view)
        self._images = [image.box for image in self._objects.images]
        vars(self).pop("_renderer", None)  # a renderer is tied to the old view

    def read_own_text(self) -> Page:
        self._turn_upright(self._items)
        page = self._arranged(self._digital(self._items))
        return self._with_warnings(page)

    def read(self) -> Page:
        hidden = [item for item in self._items if item.style.handle in self._old_layer]
        trusted, unusable = self._split_garbage(self._painted())
        speller = Speller(self._characters, self._view, lambda: self._renderer, self._memory.glyphs)
        self._unknown = speller.correct(trusted)
        if self._is_scan(trusted, unusable):
            page = self._read_as_scan(trusted, unusable)
        else:
            page = self._read_as_digital(trusted, unusable, hidden)
        if hidden and not unusable and _is_worse(page, hidden):
            # The first pass rotated the view and joined items in place, so load them again.
            self._load()
            page = self.read_own_text()
            page.warnings.append(self._notice("old_ocr_kept"))
            return page
        page.replaces_text = bool(hidden or unusable)
        page.warnings += self._notices(bool(hidden), bool(unusable))
        return self._with_warnings(page)

    def _with_warnings(self, page: Page) -> Page:
        """Warn of hidden text, unless it only repeats what is shown, and once of unread text."""
        shown = "".join(word.text for word in page.all_words) if self._concealed else ""
        is_new = (text not in shown and any(map(str.isalnum, text)) for text in self._concealed)
        if self._redacted or any(is_new):
            page.warnings.append(Notice.hidden_text(self._number))
        if unread := [
            box for each in page.warnings if each.code == "unread_text" for box in each.boxes
        ]:
            page.warnings = [each for each in page.warnings if each.code != "unread_text"]
            page.warnings.append(Notice.unread_text(self._number, unread))
        return page

    def is_lost(self, page: Page) -> bool:
        """Whether damage has left nothing of the page."""
        return self._dictionary.damaged and not (page.lines or self._objects.images)

    def _notices(self, had_hidden: bool, had_garbage: bool) -> list[Notice]:
        events = {
            "old_ocr_replaced": had_hidden,
            "garbage_text_replaced": had_garbage,
            "damaged_page": self._dictionary.damaged,
        }
        notices = [self._notice(code) for code, happened in events.items() if happened]
        if "_renderer" in vars(self) and self._renderer.reduced:
            notices.append(limits.reduced(self._number))
        return notices

    def _notice(self, code: str) -> Notice:
        return Notice(code, MESSAGES[code].format(self._number), self._number)

    # Which text to trust

    def _painted(self) -> list[TextItem]:
        if not self._old_layer:
            return self._items
        return [item for item in self._items if item.style.handle not in self._old_layer]

    def _find_old_layer(self) -> set[calls.Handle]:
        """The text objects that earlier OCR has left over or under a picture of their words."""
        unseen = self._unseen_under_scan() if self._items and self._is_covered else set()
        clear = [t for t in self._items if t.style.invisible or not t.style.colour[3]]
        if clear and len(clear) < len(self._items):
            painted = (t for t in self._items if not t.style.invisible and t.style.colour[3])
            known = {item.style.font_handle for item in painted if item.style.handle not in unseen}
            boxes = [words.box_of(item, self._view) for item in clear]
            if not self._is_covered and 2 * self._renderer.count_inked(boxes, known) < len(clear):
                return unseen
        return unseen | {item.style.handle for item in clear}

    def _find_redactions(self) -> list[Box]:
        """The boxes that are drawn over the print of a scan, which the file then still holds."""
        covers = [path.box for path, _ in visibility.opaque(self._objects.paths)]
        covers += self._annotations.drawn
        return self._renderer.erased(covers) if covers else []

    def _without_concealed(self, index: ItemIndex) -> ItemIndex:
        """Drop the characters that a viewer does not show, and index those that remain."""
        covers = self._annotations.drawn + self._annotations.backgrounds
        doubted = index.items
        if not self._dictionary.has_layers:
            doubted = visibility.suspects(index, self._objects, covers)
            if FULL_BLOCK in self._characters.text:
                under = (
                    t for block in _blocks(index.items) for t in index.crossing(index.box_of(block))
                )
                doubted += [item for item in under if FULL_BLOCK not in item.text]
        clipped = self._objects.clipped - self._old_layer
        if not (doubted or clipped):
            return index
        hidden = visibility.hidden_characters(
            doubted, clipped, self._characters, self._objects, self._view, self._renderer
        )
        for item in find_watermarks(index) if hidden else ():
            # A watermark is still legible where parts of it pass behind the page's content.
            if not hidden.issuperset(places := range(item.first, item.stop)):
                hidden.difference_update(places)
        if not hidden:
            return index
        self._concealed = [t.text for t in index.items if hidden & {*range(t.first, t.stop)}]
        self._characters.omit(hidden)
        self._items = words.on_page(self._characters.items(), self._view)
        return ItemIndex(self._painted(), self._view)

    def _unseen_under_scan(self) -> set[calls.Handle]:
        """Some OCR programs draw the scan over it."""
        styles = {item.style.handle for item in self._items if not item.style.invisible}
        largest = max(self._objects.images, key=lambda image: image.box.area)
        under = self._objects.texts[: largest.texts_before]
        return set() if styles.isdisjoint(under) or self._renderer.shows(under) else set(under)

    def _split_garbage(self, items: list[TextItem]) -> tuple[list[TextItem], list[TextItem]]:
        """Separate the text that extracts correctly from the text that does not."""
        bad = {font for font, own in garbage.by_font(items).items() if self._is_garbage(own)}
        if not bad:
            return items, []
        good = [item for item in items if item.style.font_handle not in bad]
        return good, [item for item in items if item.style.font_handle in bad]

    def _is_garbage(self, items: list[TextItem]) -> bool:
        quality = garbage.assess(items)
        if quality is not TextQuality.DOUBTFUL:
            return quality is TextQuality.GARBAGE
        boxes = [words.box_of(item, self._view) for item in items[: th.CHECKED_WORDS]]
        around = Box.around(boxes).grown(th.REGION_MARGIN)
        region = intersection(around, self._view.box) or self._view.box
        seen = self._read_region(region, {items[0].style.font_handle})
        shift = Matrix(e=-region.left, f=-region.top)
        similarities = []
        for item, box in zip(items, boxes, strict=False):
            place = shift.box(*box).grown(1.0)
            read = [word for word in seen.words if place.contains(word.box.centre)]
            if read and fmean(word.confidence for word in read) >= th.MIN_OVERRULING_CONFIDENCE:
                text = "".join(word.text for word in read)
                similarities.append(SequenceMatcher(None, item.text.lower(), text.lower()).ratio())
        return 3 * len(similarities) >= len(boxes) and fmean(similarities) < th.MIN_SIMILARITY

    # Whether to read the page as a scan

    @property
    def _is_covered(self) -> bool:
        visible = (intersection(image, self._view.box) for image in self._images)
        return sum(box.area for box in visible if box) >= th.MIN_SCAN_COVER * self._view.box.area

    def _is_scan(self, trusted: list[TextItem], unusable: list[TextItem]) -> bool:
        if (unusable and not self._is_covered) or (self._items and not self._images):
            return False  # even unusable text gives the position and orientation of the words
        if not trusted:
            if self._objects.texts or self._images or self._annotations.stamps or self._outlines():
                return True
            # Plotters and CAD programs draw their letters in straight strokes.
            return bool(self._objects.paths) and self._renderer.shows_text(outlines=True)
        return (
            self._is_covered
            and len(trusted) <= th.MAX_STAMP_WORDS
            and (len(trusted) < len(self._items) or self._renderer.shows_text(outlines=False))
        )

    def _fonts_to_read(self, unusable: list[TextItem]) -> set[calls.Handle]:
        """Fonts that extract as garbage, or as nothing, as they do in docflow's searchable PDFs."""
        blanked = set(map(calls.text_font, self._objects.texts)) - set(self._characters.font_starts)
        return blanked | {item.style.font_handle for item in unusable}

    def _outlines(self) -> list[Box]:
        return drawings.outline_regions(self._objects.paths, self._view.box)

    def _read_as_scan(self, trusted: list[TextItem], unusable: list[TextItem]) -> Page:
        fonts = self._fonts_to_read(unusable + _blocks(trusted))
        grey = self._renderer.for_ocr(self._view.box, fonts, outlines=bool(self._outlines()))
        scan = self._recognise(grey, self._view.box, whole=True)
        merging.add_digital_text(scan, self._digital(trusted), self._annotations.strikes)
        return scan

    def _read_as_digital(
        self, trusted: list[TextItem], unusable: list[TextItem], hidden: list[TextItem]
    ) -> Page:
        self._turn_upright(trusted + unusable or hidden)
        page = self._digital(trusted)
        pictures = drawings.picture_regions(self._images, self._view.box)
        wanted = [
            region
            for region in pictures
            if region.area >= th.MIN_DOCUMENT_AREA and self._is_picture_of_text(region)
        ]
        wanted += [b for b in self._outlines() if self._renderer.is_mostly_text(b, outlines=True)]
        lost = [words.box_of(t, self._view).grown(th.REGION_MARGIN / 2) for t in unusable + hidden]
        # If most of the page needs OCR, one large region reads better than many small ones.
        wanted += [Box.around(lost)] if len(lost) > len(trusted) else lost
        seen_rules = []
        done = []
        for outline, _ in clusters(wanted, th.REGION_MARGIN):
            if region := self._with_margin(outline):
                picture = self._read_region(region, self._fonts_to_read(unusable))
                if not lost and may_be_logo(picture) and self._lettering(region).lines:
                    merging.add_lettering(page, self._lettering(region))
                else:
                    merging.add_picture(page, picture, region)
                    seen_rules += picture.rules
                done.append(region)
        self._add_lettering(page, pictures, done)
        for box in self._annotations.stamps:
            region = box.grown(th.REGION_MARGIN)
            page.watermarks += read_picture(self._renderer.stamp(region), region).lines
        return self._arranged(page, seen_rules)

    def _add_lettering(self, page: Page, pictures: list[Box], done: list[Box]) -> None:
        """Read the logos, charts and photographs that lie outside the regions already read."""
        inked = [box for box in map(self._inked, pictures) if box] + self._outlines()
        left = [box for box in inked if not any(each.contains(box.centre) for each in done)]
        for outline, _ in clusters(left, th.REGION_MARGIN):
            if region := self._with_margin(outline):
                merging.add_lettering(page, self._lettering(region))

    def _with_margin(self, region: Box) -> Box | None:
        """OCR misses the letters that touch the edge of its picture."""
        return intersection(region.grown(th.REGION_MARGIN / 2), self._view.box)

    def _lettering(self, region: Box) -> Lettering:
        pixels = self._renderer.for_lettering(region)
        key = region, hash(pixels.tobytes())
        if key not in self._memory.lettering:
            self._memory.lettering[key] = read_picture(pixels, region)
        return deepcopy(self._memory.lettering[key])

    def _inked(self, region: Box) -> Box | None:
        key = (region, self._renderer.fingerprint(region))
        if key not in self._memory.inked:
            self._memory.inked[key] = self._renderer.inked(region, outlines=False)
        return self._memory.inked[key]

    # Text and drawings

    def _turn_upright(self, items: list[TextItem]) -> None:
        self._turn = words.upright_turn(items, self._view)
        if self._turn:
            self._view = self._view.turned(self._turn)
            self._list_objects()

    def _digital(self, items: list[TextItem]) -> Page:
        """The page as its own objects describe it, with its lines still in fragments."""
        view = self._view
        page = Page(self._number, view.width, view.height, turn=self._turn)
        page.lines = words.fragments(items, view)
        page.lines += words.drawn_bullets((path.box for path in self._objects.paths), page.lines)
        if drawn := ticks.candidates(self._objects, page.lines):
            page.lines += ticks.read(drawn, self._renderer)
        if self._with_drawings:
            shapes = read_shapes(self._objects.paths)
            page.shades = drawings.find_shades(shapes, view.box)
            page.rules = drawings.find_rules(shapes, self._images, page.shades, view.box)
            page.figures = drawings.find_figures(shapes, self._images, view.box)
            page.marks = find_marks(shapes, page.words, page.figures)
            page.links = read_links(self._page, view)
        page.watermarks = words.watermark_lines(self._watermarks, view)
        if self._unknown:
            boxes = (words.box_of(item, view) for item in self._unknown)
            page.warnings.append(Notice.unread_text(self._number, boxes))
        page.widgets = self._annotations.widgets
        merging.add_typed(page, self._annotations.typed)
        return page

    def _arranged(self, page: Page, seen_rules: Sequence[Box] = ()) -> Page:
        """Put the lines in order. `page.rules` is not used, as it depends on the outputs wanted."""
        rules, figures = drawings.approximate(self._objects.paths, self._images, self._view.box)
        page.lines = arrange(page.lines, [*rules, *seen_rules], figures)
        return page

    # Rendering and OCR. Their libraries take longer to import than a digital file takes to read.

    @cached_property
    def _renderer(self) -> Renderer:
        from ocr.pdf.rendering import Renderer

        return Renderer(self._page, self._dictionary, self._objects, self._annotations, self._view)

    def _is_picture_of_text(self, region: Box) -> bool:
        """A letterhead or a background repeats on every page, so each result is cached."""
        key = (region, self._renderer.fingerprint(region))
        if key not in self._memory.is_text:
            self._memory.is_text[key] = self._renderer.is_mostly_text(region, outlines=False)
        return self._memory.is_text[key]

    def _read_region(self, region: Box, fonts: set[calls.Handle]) -> Page:
        outlines = any(intersection(region, outline) for outline in self._outlines())
        grey = self._renderer.for_ocr(region, fonts, outlines=outlines)
        return self._recognise(grey, region, whole=False)

    def _recognise(self, grey: Image, region: Box, *, whole: bool) -> Page:
        from ocr.scan import read_scan

        size = region.width, region.height
        return read_scan(grey, self._number, *size, self._languages, whole, sparse=not whole)


def _blocks(items: list[TextItem]) -> list[TextItem]:
    """The black bars that are typed over a page to redact it."""
    return [item for item in items if FULL_BLOCK in item.text]


def _visible_box(page: pdfium.PdfPage) -> tuple[float, float, float, float]:
    left, bottom, right, top = page.get_bbox()
    if right <= left or top <= bottom:
        page.set_cropbox(*page.get_mediabox())  # viewers ignore a crop box outside the page
        return page.get_bbox()
    return left, bottom, right, top


def _is_worse(page: Page, old_layer: list[TextItem]) -> bool:
    """Whether the OCR is worse than the old text layer, as when a language is not installed."""
    if len(old_layer) < th.CHECKED_WORDS or garbage.assess(old_layer) is not TextQuality.GOOD:
        return False
    read = [word for word in page.words if word.scanned]
    if not read:
        return not page.lines
    return fmean(word.confidence for word in read) < th.MIN_REPLACING_CONFIDENCE
