"""Read one PDF page: keep its usable text, and run OCR on images and on unusable text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from operator import attrgetter
from statistics import fmean
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from ocr import limits
from ocr.order import lay_out
from ocr.page import Box, Notice, Page
from ocr.pdf import calls, drawings, garbage, merging, ticks, visibility, words
from ocr.pdf import thresholds as th
from ocr.pdf.content import PageContent
from ocr.pdf.dictionary import PageDictionary
from ocr.pdf.garbage import TextQuality
from ocr.pdf.geometry import Matrix, clusters, intersection
from ocr.pdf.glyphs import TextItem
from ocr.pdf.marks import find_marks, find_spacing_boxes, tick_typed_boxes
from ocr.pdf.missed import add_missed_words
from ocr.pdf.navigation import read_links
from ocr.pdf.objects import read_shapes
from ocr.pdf.pictures import PictureMemory, Pictures, may_be_logo
from ocr.pdf.ruled_boxes import find_ruled_boxes
from ocr.pdf.spelling import Readings, Speller
from ocr.pdf.tagged_regions import apply_tags
from ocr.pdf.tags import StructureTree, content_ids
from ocr.pdf.text import PageText

if TYPE_CHECKING:
    from pikepdf import Object
    from PIL.Image import Image


MESSAGES = {
    "garbage_text_replaced": "Text on page {} does not extract as it is shown, because its font "
    "is faulty, as with a missing or wrong character map. It was read by OCR instead.",
    "old_ocr_replaced": "Page {} had invisible text, as left by earlier OCR. It was read anew.",
    "old_ocr_kept": "Page {} could not be read well, so the invisible text that it already had "
    "was kept. Check that its language is installed.",
    "damaged_page": "Page {} is damaged, and part of it may be missing.",
}


@dataclass
class FileMemory:
    """What was learnt about the pictures and glyphs that a file repeats on many pages."""

    pictures: PictureMemory = field(default_factory=PictureMemory)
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
        self._content = PageContent(self._page, self._dictionary)
        self._text = PageText(self._content)
        self._unknown: list[TextItem] = []  # the words with a glyph that could not be read

    def read_own_text(self) -> Page:
        items = sorted(self._text.body + self._text.old_layer, key=attrgetter("first"))
        self._turn_upright(items)
        return self._with_warnings(self._arranged(self._digital(items)))

    def read(self) -> Page:
        hidden = self._text.old_layer
        trusted, unusable = self._split_garbage(self._text.body)
        speller = Speller(self._content, self._text.characters, self._memory.glyphs)
        self._unknown = speller.correct(trusted)
        if self._is_scan(trusted, unusable, hidden):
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
        """Add the warning of hidden text, and make one of all those of unread text."""
        shown = (word.text for line in page.lines + page.watermarks for word in line.words)
        if self._text.hides_more_than(shown):
            page.warnings.append(Notice.hidden_text(self._number))
        if unread := [each for each in page.warnings if each.code == "unread_text"]:
            page.warnings = [each for each in page.warnings if each not in unread]
            boxes = (box for each in unread for box in each.boxes)
            page.warnings.append(Notice.unread_text(self._number, boxes))
        return page

    def add_tags(self, page: Page, tree: StructureTree, dictionary: Object) -> None:
        """Give the page that was read the regions and the order of its tags."""
        if owners := tree.owners(dictionary):
            ids, owner = content_ids(self._content.objects.outermost), self._text.characters.owner
            paths = ((calls.object_mcid(p.handle), p.box) for p in self._content.objects.paths)
            apply_tags(page, tree, owners, lambda word: ids.get(owner(word.drawn), -1), paths)

    def is_lost(self, page: Page) -> bool:
        """Whether damage has left nothing of the page."""
        return self._dictionary.damaged and not (page.lines or self._content.objects.images)

    def _notices(self, had_hidden: bool, had_garbage: bool) -> list[Notice]:
        events = {
            "old_ocr_replaced": had_hidden,
            "garbage_text_replaced": had_garbage,
            "damaged_page": self._dictionary.damaged,
        }
        notices = [self._notice(code) for code, happened in events.items() if happened]
        if self._content.was_reduced:
            notices.append(limits.reduced(self._number))
        return notices

    def _notice(self, code: str) -> Notice:
        return Notice(code, MESSAGES[code].format(self._number), self._number)

    # Which text to trust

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
        boxes = [words.box_of(item, self._content.view) for item in items[: th.CHECKED_WORDS]]
        around = Box.around(boxes).grown(th.REGION_MARGIN)
        region = intersection(around, self._content.view.box) or self._content.view.box
        seen = self._read_region(region, {items[0].style.font_handle})
        shift = Matrix(e=-region.left, f=-region.top)
        similarities = []
        for item, box in zip(items, boxes, strict=False):
            place = shift.box(*box).grown(1.0)
            read = [word for word in seen.words if place.contains(word.box.centre)]
            if read and fmean(word.confidence for word in read) >= th.MIN_OVERRULING_CONFIDENCE:
                text = "".join(word.text for word in read)
                similarities.append(SequenceMatcher(None, item.text.lower(), text.lower()).ratio())
        if 3 * len(similarities) >= len(boxes):
            return fmean(similarities) < th.MIN_SIMILARITY
        # A faulty font may misplace its boxes too, so look for the words anywhere in its text.
        own = "".join(item.text for item in items).lower()
        sure = [w.text.lower() for w in seen.words if w.confidence >= th.MIN_OVERRULING_CONFIDENCE]
        found = [text in own for text in sure if len(text) > 2]
        return len(found) >= len(boxes) / 2 and fmean(found) < th.MIN_SIMILARITY / 2

    # Whether to read the page as a scan

    def _is_scan(
        self, trusted: list[TextItem], unusable: list[TextItem], hidden: list[TextItem]
    ) -> bool:
        content, objects = self._content, self._content.objects
        has_text = trusted or unusable or hidden
        if (unusable and not content.is_covered) or (has_text and not content.images):
            return False  # even unusable text gives the position and orientation of the words
        if not trusted:
            if objects.texts or content.images or content.annotations.stamps or content.outlines:
                return True
            # Plotters and CAD programs draw their letters in straight strokes.
            return bool(objects.paths) and content.renderer.shows_text(outlines=True)
        return (
            content.is_covered
            and len(trusted) <= th.MAX_STAMP_WORDS
            and (bool(unusable or hidden) or content.renderer.shows_text(outlines=False))
        )

    def _fonts_to_read(self, unusable: list[TextItem]) -> set[calls.Handle]:
        """Fonts that extract as garbage, or as nothing, as they do in docflow's searchable PDFs."""
        blanked = set(map(calls.text_font, self._content.objects.texts)) - set(
            self._text.characters.font_starts
        )
        # Some letters of a word may be in a sound font, and must be drawn with the rest.
        owner = self._text.characters.owner
        objects = {owner(index) for item in unusable for index in range(item.first, item.stop)}
        return blanked | set(map(calls.text_font, filter(None, objects)))

    def _read_as_scan(self, trusted: list[TextItem], unusable: list[TextItem]) -> Page:
        fonts = self._fonts_to_read(unusable + visibility.blocks(trusted))
        grey = self._content.renderer.for_ocr(
            self._content.view.box, fonts, outlines=bool(self._content.outlines)
        )
        scan = self._recognise(grey, self._content.view.box, whole=True)
        legible = (word for word in scan.words if word.confidence >= th.MIN_OVERRULING_CONFIDENCE)
        if (scan.turn or scan.skew) and not unusable and sum(1 for _ in legible) < len(trusted) / 2:
            # It is a photograph behind text, and its slant says nothing about that text.
            return self._read_as_digital(trusted, unusable, [])
        merging.add_digital_text(scan, self._digital(trusted), self._content.annotations.strikes)
        return scan

    def _read_as_digital(
        self, trusted: list[TextItem], unusable: list[TextItem], hidden: list[TextItem]
    ) -> Page:
        self._turn_upright(trusted + unusable or hidden)
        page = self._digital(trusted)
        pictures = Pictures(self._content, self._memory.pictures)
        wanted = pictures.of_text()
        lost = [
            words.box_of(t, self._content.view).grown(th.REGION_MARGIN / 2)
            for t in unusable + hidden
        ]
        # If most of the page needs OCR, one large region reads better than many small ones.
        wanted += [Box.around(lost)] if len(lost) > len(trusted) else lost
        seen_rules = []
        done = []
        for outline, _ in clusters(wanted, th.REGION_MARGIN):
            if region := self._content.with_margin(outline):
                picture = self._read_region(region, self._fonts_to_read(unusable))
                if not lost and may_be_logo(picture) and pictures.lettering(region).lines:
                    merging.add_lettering(page, pictures.lettering(region))
                else:
                    merging.add_picture(page, picture, region)
                    seen_rules += picture.rules
                done.append(region)
        if unusable:
            speller = Speller(self._content, self._text.characters, self._memory.glyphs)
            add_missed_words(page, unusable, self._content.view, speller)
        for region in pictures.others(done):
            merging.add_lettering(page, pictures.lettering(region))
        page.watermarks += pictures.stamps()
        return self._arranged(page, seen_rules)

    # Text and drawings

    def _turn_upright(self, items: list[TextItem]) -> None:
        if turn := words.upright_turn(items, self._content.view):
            self._content = PageContent(self._page, self._dictionary, turn)

    def _digital(self, items: list[TextItem]) -> Page:
        """The page as its own objects describe it, with its lines still in fragments."""
        content, view = self._content, self._content.view
        page = Page(self._number, view.width, view.height, turn=content.turn)
        page.lines = words.fragments(items, view)
        page.lines += words.drawn_bullets([path.box for path in content.objects.paths], page.lines)
        if drawn := ticks.candidates(content.objects, page.lines):
            page.lines += ticks.read(drawn, content.renderer)
        merging.add_typed(page, content.annotations.typed)
        tick_typed_boxes(page.words, content)
        if self._with_drawings:
            shapes = read_shapes(content.objects.paths)
            page.shades = drawings.find_shades(shapes, view.box)
            page.rules = drawings.find_rules(shapes, content.images, page.shades, view.box)
            page.figures = drawings.find_figures(shapes, content.images, view.box)
            page.marks = find_marks(shapes, page.words, page.figures, content.annotations.drawn)
            page.marks += find_spacing_boxes(self._text.characters, view, page.words)
            marks = sorted(
                page.marks + find_ruled_boxes(page, shapes), key=lambda m: (m.box.top, m.box.left)
            )
            inside = view.box.grown(-th.REGISTRATION_MARGIN)
            page.marks = [mark for mark in marks if inside.contains(mark.box.centre)]
            page.links = read_links(self._page, view)
        page.watermarks = words.watermark_lines(self._text.watermarks, view)
        if self._unknown:
            boxes = (words.box_of(item, view) for item in self._unknown)
            page.warnings.append(Notice.unread_text(self._number, boxes))
        page.widgets = content.annotations.widgets
        return page

    def _arranged(self, page: Page, seen_rules: Sequence[Box] = ()) -> Page:
        """Put the lines in order. `page.rules` is not used, as it depends on the outputs wanted."""
        content = self._content
        rules, figures = drawings.approximate(
            content.objects.paths, content.images, content.view.box
        )
        lay_out(page, [*rules, *seen_rules], figures)
        return page

    # OCR. Its libraries take longer to import than a digital file takes to read.

    def _read_region(self, region: Box, fonts: set[calls.Handle]) -> Page:
        outlines = any(intersection(region, outline) for outline in self._content.outlines)
        grey = self._content.renderer.for_ocr(region, fonts, outlines=outlines)
        return self._recognise(grey, region, whole=False)

    def _recognise(self, grey: Image, region: Box, *, whole: bool) -> Page:
        from ocr.scan import read_scan

        size = region.width, region.height
        return read_scan(grey, self._number, *size, self._languages, whole, sparse=not whole)


def _is_worse(page: Page, old_layer: list[TextItem]) -> bool:
    """Whether the OCR is worse than the old text layer, as when a language is not installed."""
    if len(old_layer) < th.CHECKED_WORDS or garbage.assess(old_layer) is not TextQuality.GOOD:
        return False
    read = [word for word in page.words if word.scanned]
    if not read:
        return not page.lines
    return fmean(word.confidence for word in read) < th.MIN_REPLACING_CONFIDENCE
