"""Find what divides a scanner's batch: barcodes, patch-T bars and blank pages."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from ocr import limits, page_image
from ocr.base import Document
from ocr.page import Box, Page
from ocr.scan.sheets import turned
from ocr.separation import thresholds as th
from ocr.separation.barcodes import find_candidates, read_barcodes
from ocr.separation.blank import is_blank
from ocr.separation.patch_codes import find_patch_t
from ocr.separation.raster import MM_PER_POINT, Raster

# Not what OCR makes of bars, nor text in a barcode font, which has start and stop characters.
ORDINARY_WORD = re.compile(r"(?![Il1|]+$)[A-Za-z0-9][\w.,:/-]*[A-Za-z0-9.,:]")
UNREAD_CODES = ("illegible", "unread_text")


def read_and_examine(document: Document, read: Callable[[], Page]) -> Page:
    """Read a page, and add its barcodes, its patch codes and whether it is blank."""
    with page_image.recording() as images:
        page = read()
    size = (page.height, page.width) if page.turn % 180 else (page.width, page.height)
    # OCR is not shown the page's own text, which may be set in a barcode font.
    has_own_text = not all(word.scanned for word in page.all_words)
    scan = Raster.of(images[0], size[0]) if images and not has_own_text else None

    def rendered(per_mm: float) -> Raster:
        scale = per_mm * MM_PER_POINT
        scale *= limits.reading_scale(size[0] * scale, size[1] * scale)
        picture = document.render_page(page.number, max(round(max(size) * scale), 1))
        return Raster.of(np.asarray(picture.convert("L")), size[0])

    def in_points(box: Box) -> Box:
        upright = turned(box.scaled(1 / MM_PER_POINT), page.turn, size)
        return Box(*(round(float(side), 1) for side in upright))

    medium = scan.reduced(th.BLANK_RESOLUTION) if scan else None
    finest = (th.MAX_OVERVIEW_PIXELS / (size[0] * size[1])) ** 0.5 / MM_PER_POINT
    overview = min(th.OVERVIEW_RESOLUTION, finest)
    small = medium.reduced(overview) if medium else rendered(overview)
    if candidates := find_candidates(small, _text_boxes(page)):
        patches = find_patch_t(small)
        page.patch_codes = list(map(in_points, patches))
        page.barcodes = read_barcodes(scan or rendered(th.BARCODE_RESOLUTION), candidates)
        for code in page.barcodes:
            code.box = in_points(code.box)
        page.barcodes.sort(key=lambda code: (code.box.top, code.box.left))
    if not (has_own_text or page.barcodes or page.patch_codes or _has_content(page)):
        page.is_blank = is_blank(medium or rendered(th.BLANK_RESOLUTION))
    if page.is_blank:  # whatever OCR made of it was dirt or show-through
        page.lines, page.watermarks, page.marks, page.rules = [], [], [], []
    if page.is_blank or (page.patch_codes and not page.lines):
        page.warnings = [each for each in page.warnings if each.code not in UNREAD_CODES]
    return page


def _text_boxes(page: Page) -> Iterator[Box]:
    """Where the file's page has ordinary words, in millimetres."""
    for word in page.words:
        if word.confidence >= th.MIN_WORD_CONFIDENCE and ORDINARY_WORD.fullmatch(word.text):
            box = turned(page.bounds(word.box), -page.turn % 360, (page.width, page.height))
            yield box.scaled(MM_PER_POINT)


def _has_content(page: Page) -> bool:
    """Whether reading found anything that specks, punch holes and show-through cannot give."""
    words = [(sum(map(str.isalnum, word.text)), word.confidence) for word in page.all_words]
    sure = sum(
        n
        for n, confidence in words
        if n >= th.MIN_WORD_LENGTH and confidence >= th.MIN_WORD_CONFIDENCE
    )
    has_text = (
        sure > th.MIN_SURE_SHARE * sum(length for length, _ in words) or sure >= th.MIN_LETTERS
    )
    is_damaged = any(warning.code == "damaged_page" for warning in page.warnings)
    return has_text or bool(page.widgets) or is_damaged
