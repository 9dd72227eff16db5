"""What a PDF page draws, placed in one view of the page."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from ocr.page import Box
from ocr.pdf import drawings
from ocr.pdf import thresholds as th
from ocr.pdf.annotations import Annotations
from ocr.pdf.dictionary import PageDictionary
from ocr.pdf.geometry import View, intersection
from ocr.pdf.objects import PageObjects

if TYPE_CHECKING:
    from ocr.pdf.rendering import Renderer


class PageContent:
    def __init__(self, page: pdfium.PdfPage, dictionary: PageDictionary, turn: int = 0) -> None:
        """`turn` is the degrees clockwise by which the view is turned from a viewer's."""
        self.page, self.dictionary, self.turn = page, dictionary, turn
        self.view = View.of(_visible_box(page), page.get_rotation(), dictionary.unit).turned(turn)
        self.objects = PageObjects.of(page, self.view)
        self.annotations = Annotations(page, self.view)
        self.images = [image.box for image in self.objects.images]

    @property
    def is_covered(self) -> bool:
        """Whether images cover the page as a scan does."""
        visible = (intersection(image, self.view.box) for image in self.images)
        return sum(box.area for box in visible if box) >= th.MIN_SCAN_COVER * self.view.box.area

    @cached_property
    def outlines(self) -> list[Box]:
        """The regions of letters that are drawn as paths."""
        return drawings.outline_regions(self.objects.paths, self.view.box)

    @cached_property
    def renderer(self) -> Renderer:
        # Its libraries take longer to import than a digital file takes to read.
        from ocr.pdf.rendering import Renderer

        return Renderer(self.page, self.dictionary, self.objects, self.annotations, self.view)

    @property
    def was_reduced(self) -> bool:
        """Whether a rendering had to be coarser than the page's own images."""
        return "renderer" in vars(self) and self.renderer.reduced

    def with_margin(self, region: Box) -> Box | None:
        """The visible part of a region, enlarged because OCR misses letters at the very edge."""
        return intersection(region.grown(th.REGION_MARGIN / 2), self.view.box)


def _visible_box(page: pdfium.PdfPage) -> tuple[float, float, float, float]:
    left, bottom, right, top = page.get_bbox()
    if right <= left or top <= bottom:
        page.set_cropbox(*page.get_mediabox())  # viewers ignore a crop box outside the page
        return page.get_bbox()
    return left, bottom, right, top
