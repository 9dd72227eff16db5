"""Decide how one PDF page is read: trust good text, read pixels, and replace what is neither."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from statistics import fmean
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from ocr import limits
from ocr.errors import DocumentError
from ocr.order import arrange
from ocr.page import Box, Notice, Page
from ocr.pdf import calls, drawings, garbage, merging, regions, words
from ocr.pdf.annotations import read_annotations
from ocr.pdf.bullets import drawn_bullets
from ocr.pdf.garbage import Verdict
from ocr.pdf.geometry import Matrix, View, clusters, common
from ocr.pdf.glyphs import Piece, read_pieces
from ocr.pdf.marks import find_marks
from ocr.pdf.objects import Objects
from ocr.pdf.shapes import read_shapes
from ocr.pdf.structure import Structure

if TYPE_CHECKING:
    from PIL.Image import Image

    from ocr.pdf.pixels import Camera

SCAN_SHARE = 0.7  # of the page, covered by images
MOST_STAMP_WORDS = 60  # with more text than this, a page over an image is a digital page
SAMPLE_WORDS = 16  # of a doubtful font, compared with their pixels
SAME_TEXT = 0.5
SURE = 0.75  # the mean confidence of a reading that may overrule the file's text
UNREADABLE = 0.5  # the mean confidence of a reading that is no better than none
REGION_REACH = 12.0  # points

MESSAGES = {
    "garbage_text_replaced": "Text on page {} does not extract as it is shown, because its font "
    "has a missing or wrong character map. It was read by OCR instead.",
    "old_ocr_replaced": "Page {} had invisible text, as left by earlier OCR. It was read anew.",
    "old_ocr_kept": "Page {} could not be read well, so the invisible text that it already had "
    "was kept. Check that its language is installed.",
    "damaged_page": "Page {} is damaged, and part of it may be missing.",
}


class PageReader:
    def __init__(
        self,
        page: pdfium.PdfPage,
        structure: Structure,
        number: int,
        languages: Sequence[str],
        with_drawings: bool,
        judged: dict[Hashable, bool],
    ) -> None:
        self._page, self._structure, self._number = page, structure, number
        self._languages, self._with_drawings = languages, with_drawings
        self._judged = judged  # whether the pictures met so far in the document are writing
        self._look()

    def _look(self) -> None:
        page, structure = self._page, self._structure
        self._turn = 0
        self._view = View.of(_visible_box(page), page.get_rotation(), structure.unit)
        self._list_objects()
        self._pieces = words.on_page(read_pieces(page, structure.spell_glyph), self._view)

    def _list_objects(self) -> None:
        self._objects = Objects(self._page, self._view)
        self._images = [image.box for image in self._objects.images]
        self._loaded_camera: Camera | None = None

    def read_own_text(self) -> Page:
        self._turn_upright(self._pieces)
        return self._arranged(self._digital(self._pieces))

    def read(self) -> Page:
        shown, hidden = self._split_hidden()
        trusted, unusable = self._split_garbage(shown)
        if self._is_scan(trusted, unusable):
            page = self._read_as_scan(trusted, unusable)
        else:
            page = self._read_as_digital(trusted, unusable, hidden)
        if hidden and not unusable and _is_worse(page, hidden):
            # The first reading turned the view and joined pieces in place.
            self._look()
            page = self.read_own_text()
            page.warnings.append(self._notice("old_ocr_kept"))
            return page
        page.replaces_text = bool(hidden or unusable)
        page.warnings += self._notices(page, bool(hidden), bool(unusable))
        return page

    def _notices(self, page: Page, had_hidden: bool, had_garbage: bool) -> list[Notice]:
        if self._structure.damaged and not (page.lines or self._objects.images):
            raise DocumentError(
                "damaged_file",
                f"The content of page {self._number} is damaged. Export or scan it again.",
            )
        events = {
            "old_ocr_replaced": had_hidden,
            "garbage_text_replaced": had_garbage,
            "damaged_page": self._structure.damaged,
        }
        notices = [self._notice(code) for code, happened in events.items() if happened]
        if self._loaded_camera and self._loaded_camera.reduced:
            notices.append(limits.reduced(self._number))
        return notices

    def _notice(self, code: str) -> Notice:
        return Notice(code, MESSAGES[code].format(self._number), self._number)

    # Which text to believe

    def _split_hidden(self) -> tuple[list[Piece], list[Piece]]:
        """The text that can be seen, and the text that cannot."""
        unseen = self._unseen_under_scan() if self._pieces and self._is_covered else set()
        hidden = [p for p in self._pieces if p.style.invisible or p.style.handle in unseen]
        if not hidden:
            return self._pieces, []
        shown = [p for p in self._pieces if not (p.style.invisible or p.style.handle in unseen)]
        return shown, hidden

    def _unseen_under_scan(self) -> set[calls.Handle]:
        """Some OCR programs hide their text by making it transparent, or drawing the scan on it."""
        styles = {piece.style.handle for piece in self._pieces if not piece.style.invisible}
        unseen = {handle for handle in styles if calls.fill(handle)[3] == 0}
        largest = max(self._objects.images, key=lambda image: image.box.area)
        under = self._objects.texts[: self._objects.texts_before[largest.handle]]
        if not styles.isdisjoint(under) and not self._camera.shows(under):
            unseen.update(under)
        return unseen

    def _split_garbage(self, pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
        """The text that says what it shows, and the text that does not."""
        bad = {font for font, own in garbage.by_font(pieces).items() if self._is_garbage(own)}
        if not bad:
            return pieces, []
        good = [piece for piece in pieces if piece.style.font_handle not in bad]
        return good, [piece for piece in pieces if piece.style.font_handle in bad]

    def _is_garbage(self, pieces: list[Piece]) -> bool:
        verdict = garbage.judge(pieces)
        if verdict is not Verdict.DOUBTFUL:
            return verdict is Verdict.GARBAGE
        boxes = [words.box_of(piece, self._view) for piece in pieces[:SAMPLE_WORDS]]
        region = common(Box.around(boxes).grown(REGION_REACH), self._view.box) or self._view.box
        seen = self._read_region(region, {pieces[0].style.font_handle})
        shift = Matrix(e=-region.left, f=-region.top)
        likenesses = []
        for piece, box in zip(pieces, boxes, strict=False):
            place = shift.box(*box).grown(1.0)
            read = [word for word in seen.words if place.contains(word.box.centre)]
            if read and fmean(word.confidence for word in read) >= SURE:
                likenesses.append(_likeness(piece.text, "".join(word.text for word in read)))
        return 3 * len(likenesses) >= len(boxes) and fmean(likenesses) < SAME_TEXT

    # Which way to read

    @property
    def _is_covered(self) -> bool:
        visible = (common(image, self._view.box) for image in self._images)
        return sum(box.area for box in visible if box) >= SCAN_SHARE * self._view.box.area

    def _is_scan(self, trusted: list[Piece], unusable: list[Piece]) -> bool:
        if (unusable and not self._is_covered) or (self._pieces and not self._images):
            return False  # even useless text says where the words are, and which way up
        if not trusted:
            if self._objects.texts or self._images or self._outlines():
                return True
            # Plotters and CAD programs draw their letters in straight strokes.
            return bool(self._objects.paths) and self._has_writing(outlines=True)
        return (
            self._is_covered
            and len(trusted) <= MOST_STAMP_WORDS
            and (len(trusted) < len(self._pieces) or self._has_writing(outlines=False))
        )

    def _fonts_to_read(self, unusable: list[Piece]) -> set[calls.Handle]:
        """Garbage fonts, and those that extract as nothing, as a searchable copy leaves them."""
        extracted = {piece.style.font_handle for piece in self._pieces}
        muted = set(map(calls.text_font, self._objects.texts)) - extracted
        return muted | {piece.style.font_handle for piece in unusable}

    def _outlines(self) -> list[Box]:
        return regions.outline_regions(self._objects.paths, self._view.box)

    def _read_as_scan(self, trusted: list[Piece], unusable: list[Piece]) -> Page:
        grey = self._camera.take(
            self._view.box, self._fonts_to_read(unusable), outlines=bool(self._outlines())
        )
        scan = self._recognise(grey, self._view.box, whole=True)
        merging.add_stamps(scan, self._digital(trusted))
        return scan

    def _read_as_digital(
        self, trusted: list[Piece], unusable: list[Piece], hidden: list[Piece]
    ) -> Page:
        self._turn_upright(trusted + unusable or hidden)
        page = self._digital(trusted)
        pictures = regions.picture_regions(self._images, self._view.box)
        wanted = [region for region in pictures if self._is_picture_of_writing(region)]
        wanted += [region for region in self._outlines() if self._is_writing(region, outlines=True)]
        lost = [words.box_of(p, self._view).grown(REGION_REACH / 2) for p in unusable + hidden]
        # Most of a page is better read in one go than a paragraph at a time.
        wanted += [Box.around(lost)] if len(lost) > len(trusted) else lost
        seen_rules = []
        for outline, _ in clusters(wanted, REGION_REACH):
            if region := common(outline, self._view.box):
                picture = self._read_region(region, self._fonts_to_read(unusable))
                merging.add_picture(page, picture, region)
                seen_rules += picture.rules
        return self._arranged(page, seen_rules)

    # Text and drawings

    def _turn_upright(self, pieces: list[Piece]) -> None:
        self._turn = words.upright_turn(pieces, self._view)
        if self._turn:
            self._view = self._view.turned(self._turn)
            self._list_objects()

    def _digital(self, pieces: list[Piece]) -> Page:
        """The page as its own objects describe it, with its lines still in fragments."""
        view = self._view
        page = Page(self._number, view.width, view.height, turn=self._turn)
        page.lines = words.fragments(pieces, view)
        page.lines += drawn_bullets((path.box for path in self._objects.paths), page.lines)
        if self._with_drawings:
            shapes = read_shapes(self._objects.paths)
            page.shades = drawings.find_shades(shapes, view.box)
            page.rules = drawings.find_rules(shapes, self._images, page.shades, view.box)
            page.figures = drawings.find_figures(shapes, self._images, view.box)
            page.marks = find_marks(shapes, page.words, page.figures)
        page.widgets, typed = read_annotations(self._page, view)
        merging.add_typed(page, typed)
        return page

    def _arranged(self, page: Page, seen_rules: Sequence[Box] = ()) -> Page:
        """The order never rests on `page.rules`, or the text would vary with the outputs wanted."""
        rules, figures = drawings.sketch(self._objects.paths, self._images, self._view.box)
        page.lines = arrange(page.lines, [*rules, *seen_rules], figures)
        return page

    # Pixels. Their libraries take longer to load than a digital document takes to read.

    @property
    def _camera(self) -> Camera:
        from ocr.pdf.pixels import Camera

        if self._loaded_camera is None:
            self._loaded_camera = Camera(self._page, self._structure, self._objects, self._view)
        return self._loaded_camera

    def _has_writing(self, *, outlines: bool) -> bool:
        from ocr.pdf.lettering import has_writing

        return has_writing(self._camera.glance(self._view.box, outlines=outlines))

    def _is_writing(self, region: Box, *, outlines: bool) -> bool:
        from ocr.pdf.lettering import is_writing

        return is_writing(self._camera.glance(region, outlines=outlines))

    def _is_picture_of_writing(self, region: Box) -> bool:
        """A letterhead or background is on every page, and is judged once."""
        key = (region, self._camera.fingerprint(region))
        if key not in self._judged:
            self._judged[key] = self._is_writing(region, outlines=False)
        return self._judged[key]

    def _read_region(self, region: Box, fonts: set[calls.Handle]) -> Page:
        outlines = any(common(region, outline) for outline in self._outlines())
        grey = self._camera.take(region, fonts, outlines=outlines)
        return self._recognise(grey, region, whole=False)

    def _recognise(self, grey: Image, region: Box, *, whole: bool) -> Page:
        import numpy as np

        from ocr.scan import read_scan

        return read_scan(
            np.asarray(grey),
            number=self._number,
            width=region.width,
            height=region.height,
            languages=self._languages,
            may_turn=whole,
            sparse=not whole,
        )


def _visible_box(page: pdfium.PdfPage) -> tuple[float, float, float, float]:
    left, bottom, right, top = page.get_bbox()
    if right <= left or top <= bottom:
        raise DocumentError("damaged_file", "A page's crop box lies outside the page.")
    return left, bottom, right, top


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower(), other.lower()).ratio()


def _is_worse(page: Page, old_layer: list[Piece]) -> bool:
    """Whether a new reading would lose what an old layer has, as in a script not installed."""
    if len(old_layer) < SAMPLE_WORDS or garbage.judge(old_layer) is not Verdict.GOOD:
        return False
    read = [word for word in page.words if word.scanned]
    if not read:
        return not page.lines
    return fmean(word.confidence for word in read) < UNREADABLE
