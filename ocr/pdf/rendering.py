"""Render a PDF page or region, and estimate without OCR whether it shows text."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import cast
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageOps
from pypdfium2 import raw

from ocr import limits, memory
from ocr.page import Box
from ocr.pdf import calls
from ocr.pdf import thresholds as th
from ocr.pdf.annotations import Annotations
from ocr.pdf.dictionary import PageDictionary
from ocr.pdf.geometry import Matrix, View, intersection
from ocr.pdf.objects import PageObject, PageObjects

Flip = Image.Transpose
# Keyed by the signs of the matrix that places an image, whose rows are stored from the top.
TRANSPOSITIONS = {
    (1, 0, 0, -1): None,
    (1, 0, 0, 1): Flip.FLIP_TOP_BOTTOM,
    (-1, 0, 0, -1): Flip.FLIP_LEFT_RIGHT,
    (-1, 0, 0, 1): Flip.ROTATE_180,
    (0, 1, 1, 0): Flip.ROTATE_270,
    (0, -1, -1, 0): Flip.ROTATE_90,
    (0, 1, -1, 0): Flip.TRANSPOSE,
    (0, -1, 1, 0): Flip.TRANSVERSE,
}
BILEVEL = {"CCITTFaxDecode", "JBIG2Decode"}
EDGES = [255 * (step >= th.MIN_EDGE_CONTRAST) for step in range(256)]
NOTICEABLE = [255 * (step >= th.MIN_VISIBLE_CHANGE) for step in range(256)]
# Each row of a strip is blank (.), crossed by a stroke or two (-), or by many (#).
ROWS = b"." * th.SPARSE_ROW + b"-" * (th.DENSE_ROW - th.SPARSE_ROW) + b"#" * (256 - th.DENSE_ROW)
INKED = re.compile(rb"[-#]+")


class Change(NamedTuple):
    """The pixels that some text objects change."""

    mask: Image.Image
    matrix: Matrix  # from the view to the mask

    def extent(self, box: Box) -> float:
        """The share of a box that the outline around its changed pixels takes up."""
        left, top, right, bottom = (round(side) for side in self.matrix.box(*box))
        if min(right - left, bottom - top) < th.MIN_JUDGED_PIXELS:
            # A dot or a hairline is too small to measure, so any change counts.
            return float(bool(self.mask.crop((left - 1, top - 1, right + 1, bottom + 1)).getbbox()))
        changed = self.mask.crop((left, top, right, bottom)).getbbox()
        return Box(*changed).area / Box(left, top, right, bottom).area if changed else 0.0

    def is_sliced(self, box: Box) -> bool:
        """Whether only slivers of a box have changed, as between the strokes of a marker."""
        left, top, right, bottom = (round(side) for side in self.matrix.box(*box))
        if bottom - top < th.MIN_SLICED_PIXELS:
            return False
        _, rows = self.mask.crop((left, top, right, bottom)).getprojection()
        stretches = sum(is_changed for is_changed, _ in groupby(rows))
        return stretches > 1 and sum(rows) < th.MAX_SLIVERS * len(rows)


class Renderer:
    """Renders one page as a viewer shows it, but without the text that is already known."""

    def __init__(
        self,
        page: pdfium.PdfPage,
        dictionary: PageDictionary,
        objects: PageObjects,
        annotations: Annotations,
        view: View,
    ) -> None:
        self._page, self._dictionary, self._objects, self._view = page, dictionary, objects, view
        self._annotations = annotations
        self.reduced = False  # whether a rendering had to be coarser than the page's own images

    def for_ocr(self, region: Box, fonts: set[calls.Handle], *, outlines: bool) -> Image.Image:
        """Render a region at the best resolution for OCR, with only the text that is in `fonts`."""
        own = self._own_scale(region)
        scale = max(own or th.VECTOR_SCALE, th.VECTOR_SCALE if fonts or outlines else th.MIN_SCALE)
        reduction = limits.reading_scale(region.width * scale, region.height * scale)
        self.reduced |= reduction < 1
        memory.prepare_for(region.area * scale**2)
        objects, annotations = self._objects, self._annotations
        overlays = objects.paths or objects.shadings or annotations.drawn or annotations.backgrounds
        if not (fonts or overlays) and reduction == 1 and region == self._view.box:
            image = self._decode_only_image(scale)
            if image is not None:
                return image
        return self._without_known(region, scale * reduction, fonts)

    def _without_known(self, region: Box, scale: float, fonts: set[calls.Handle]) -> Image.Image:
        objects, annotations = self._objects, self._annotations
        known = [text for text in objects.texts if calls.text_font(text) not in fonts]
        with hiding(known), annotations.without_known():
            is_page = region == self._view.box  # a part's stamps are read apart
            image = self._render(region, scale, self._has_colour(region), signed=is_page)
        for box in annotations.backgrounds:
            left, top, right, bottom = map(round, _to_pixels(region, scale).box(*box))
            image.paste("white", (left, top, right, bottom))
        return image

    def stamp(self, region: Box) -> Image.Image:
        """Render the annotations in a region for OCR, without the page under them."""
        scale = th.VECTOR_SCALE
        scale *= limits.reading_scale(region.width * scale, region.height * scale)
        with hiding(self._objects.outermost), self._annotations.without_known():
            return self._render(region, scale, signed=True)

    def erased(self, covers: list[Box]) -> list[Box]:
        """Those of the boxes that look blank, although the images have print there."""
        region = self._view.box
        scale = min(th.PREVIEW_SCALE, th.MAX_PREVIEW_SIDE / max(region.width, region.height))
        with hiding(self._objects.texts), self._annotations.without_known():
            shown = _edges(self._render(region, scale))
            with hiding([path.handle for path in self._objects.paths]):
                bare = _edges(self._render(region, scale, annotated=False))

        def edges(picture: Image.Image, box: Box) -> int:
            inside = intersection(box.grown(-th.MAX_BORDER), region)
            return picture.crop(inside.scaled(scale)).histogram()[255] if inside else 0

        return [b for b in covers if not edges(shown, b) and edges(bare, b) >= th.MIN_ERASED_EDGES]

    def count_inked(self, boxes: list[Box], known: set[calls.Handle]) -> int:
        """How many of the boxes show strokes, apart from those of text in the known fonts."""
        region = self._view.box
        scale = min(th.PREVIEW_SCALE, th.MAX_PREVIEW_SIDE / max(region.width, region.height))
        with hiding([text for text in self._objects.texts if calls.text_font(text) in known]):
            edges = _edges(self._render(region, scale))
        shown = filter(None, (intersection(box, region) for box in boxes))
        return sum(edges.crop(box.scaled(scale)).getbbox() is not None for box in shown)

    def lettering(
        self, region: Box, scale: float, texts: list[calls.Handle], is_light: bool
    ) -> Image.Image:
        """Render only these text objects, dark on white whatever their colour, with a margin."""
        objects = self._objects
        others = [each.handle for each in (*objects.paths, *objects.images, *objects.shadings)]
        with hiding(others + list(set(objects.texts) - set(texts))):
            grey = self._render(region, scale, paper=0 if is_light else 255, annotated=False)
        grey = ImageOps.expand(ImageOps.invert(grey) if is_light else grey, 2, 255)
        return ImageOps.autocontrast(grey)

    def drawing(self, region: Box) -> Image.Image:
        """Render a small drawing with a little of its background."""
        return self._render(region.grown(1.0), th.GLYPH_PIXELS / max(region.width, region.height))

    def changes(self, region: Box, groups: list[list[calls.Handle]]) -> list[Change]:
        """What each group of text objects adds to the page, when the other groups are left out."""
        region = region.grown(1.0)
        scale = min(th.VISIBILITY_SCALE, th.MAX_PREVIEW_SIDE / max(region.width, region.height))
        with hiding([text for group in groups for text in group]):
            without = self._render(region, scale, colour=True)
        changes = []
        for shown in groups:
            with hiding(list({text for group in groups for text in group}.difference(shown))):
                difference = ImageChops.difference(
                    without, self._render(region, scale, colour=True)
                )
            mask = difference.point(NOTICEABLE * 3).convert("L")
            changes.append(Change(mask, _to_pixels(region, scale)))
        return changes

    def preview(self, region: Box, *, outlines: bool) -> Image.Image:
        """Render a region without its text objects, just sharply enough to see if it shows text."""
        paths = [] if outlines else [path.handle for path in self._objects.paths]
        own = th.PREVIEW_SCALE if outlines else self._own_scale(region) or th.PREVIEW_SCALE
        # A low-resolution image has large letters, and enlarging it would only blur them.
        scale = min(th.PREVIEW_SCALE, own, th.MAX_PREVIEW_SIDE / max(region.width, region.height))
        with hiding(self._objects.texts + paths), self._annotations.without_known():
            return self._render(region, scale)

    def shows_text(self, *, outlines: bool) -> bool:
        """Whether the page shows any text that is not a text object, upright or sideways."""
        inked = _without_margins(self.preview(self._view.box, outlines=outlines))
        return _text_share(inked) > 0 or _text_share(_sideways(inked)) > 0

    def is_mostly_text(self, region: Box, *, outlines: bool) -> bool:
        """Whether a region is mostly text, rather than a chart or a photograph with labels."""
        grey = self.preview(region, outlines=outlines)
        inked = _without_margins(grey)
        if _text_share(inked) >= th.MIN_TEXT_SHARE:
            return True
        is_large = max(grey.size) >= th.MIN_SIDEWAYS_SIDE
        return is_large and _text_share(_sideways(inked)) >= th.MIN_SIDEWAYS_SHARE

    def inked(self, region: Box) -> Box | None:
        """The part of a region that has sharp edges, as lettering does."""
        grey = self.preview(region, outlines=False)
        edges = _edges(grey).getbbox()
        if edges is None:
            return None
        scale = region.width / grey.width
        box = Matrix(scale, 0, 0, scale, region.left, region.top).box(*edges)
        return intersection(box.grown(th.MAX_JOINT), region)

    def for_lettering(self, region: Box) -> Image.Image:
        """Render a logo, chart or photograph for OCR, at a resolution that bounds the cost."""
        scale = min(th.VECTOR_SCALE, th.MAX_LETTERING_SIDE / max(region.width, region.height))
        return self._without_known(region, scale, set())

    def fingerprint(self, region: Box) -> tuple[tuple[Box, int], ...]:
        """A key that is equal for regions that show the same images in the same places."""
        images = (image for image in self._objects.images if intersection(image.box, region))
        return tuple((image.box, hash(bytes(self._wrapped(image).get_data()))) for image in images)

    def _wrapped(self, image: PageObject) -> pdfium.PdfImage:
        return pdfium.PdfObject(cast(image.handle, raw.FPDF_PAGEOBJECT), self._page)

    def shows(self, texts: list[calls.Handle]) -> bool:
        """Whether the page looks any different without these text objects."""
        region = self._view.box
        scale = th.COMPARISON_SIDE / max(region.width, region.height)
        with hiding(texts):
            without = self._render(region, scale)
        return ImageChops.difference(without, self._render(region, scale)).getbbox() is not None

    def _has_colour(self, region: Box) -> bool:
        """Whether a region may hold colour, by which OCR tells stamps from print."""
        images = (image for image in self._objects.images if intersection(image.box, region))
        filters = (self._wrapped(image).get_filters() for image in images)
        return bool(self._annotations.drawn) or any(map(BILEVEL.isdisjoint, filters))

    def _own_scale(self, region: Box) -> float | None:
        """The resolution of the sharpest image that covers much of the region."""
        areas = [(intersection(image.box, region), image) for image in self._objects.images]
        shown = [(box.area, image) for box, image in areas if box]
        covered = sum(area for area, _ in shown)
        if covered < th.MAIN_IMAGE_SHARE * region.area / 10:
            return None
        least = min(th.MAIN_IMAGE_SHARE * covered, max(area for area, _ in shown))
        return max(_scale_of(image) for area, image in shown if area >= least)

    def _render(
        self,
        region: Box,
        scale: float,
        colour: bool = False,
        paper: int = 255,
        annotated: bool = True,
        signed: bool = False,
    ) -> Image.Image:
        left, top = round(region.left * scale), round(region.top * scale)
        size = max(round(region.width * scale), 1), max(round(region.height * scale), 1)
        kind = raw.FPDFBitmap_BGR if colour else raw.FPDFBitmap_Gray
        bitmap = pdfium.PdfBitmap.new_native(*size, kind)
        bitmap.fill_rect((paper, paper, paper, 255), 0, 0, *size)
        width, height = round(self._view.width * scale), round(self._view.height * scale)
        quarters = (self._view.rotation - self._page.get_rotation()) % 360 // 90
        flags = raw.FPDF_RENDER_LIMITEDIMAGECACHE | (raw.FPDF_ANNOT if annotated else 0)
        placing = -left, -top, width, height, quarters, flags
        raw.FPDF_RenderPageBitmap(bitmap, self._page, *placing)
        if signed and self._page.formenv and self._annotations.stamps:
            raw.FPDF_FFLDraw(self._page.formenv, bitmap, self._page, *placing)  # signature fields
        return bitmap.to_pil()

    def _decode_only_image(self, scale: float) -> Image.Image | None:
        """A scanner's page is one image, which is several times faster to decode than to render."""
        if len(self._objects.images) != 1:
            return None
        placed = self._objects.images[0]
        signs, (width, height) = _signs(placed.matrix), calls.pixels(placed.handle)
        if (
            signs not in TRANSPOSITIONS
            or width * height > limits.MAX_READ_PIXELS
            or calls.clip_path_count(calls.object_clip(placed.handle)) > 0
            or not self._dictionary.is_plain_image(width, height)
        ):
            return None
        try:
            image = _decode(self._wrapped(placed))
        except (OSError, SyntaxError, pdfium.PdfiumError):
            self._dictionary.damaged = True
            return None  # PDFium's renderer makes what it can of it
        if image is None:
            return None
        if (transposition := TRANSPOSITIONS[signs]) is not None:
            image = image.transpose(transposition)
        return _fitted_to_page(image, placed.box.scaled(scale), self._view.box.scaled(scale))


@contextmanager
def hiding(handles: list[calls.Handle]) -> Iterator[None]:
    for handle in handles:
        calls.object_set_active(handle, False)
    try:
        yield
    finally:
        for handle in handles:
            calls.object_set_active(handle, True)


def _to_pixels(region: Box, scale: float) -> Matrix:
    return Matrix(scale, 0, 0, scale, -round(region.left * scale), -round(region.top * scale))


def _scale_of(image: PageObject) -> float:
    """An image's pixels per point, along the axis with the higher resolution."""
    width, height = calls.pixels(image.handle)
    a, b, c, d, _, _ = image.matrix
    across, down = abs(complex(a, b)), abs(complex(c, d))
    if not across or not down:
        return 0.0
    coarse, fine = sorted((width / across, height / down))
    return min(fine, th.MAX_PIXEL_ASPECT * coarse)


def _signs(matrix: Matrix) -> tuple[int, int, int, int]:
    noise = 1e-4 * matrix.scale
    a, b, c, d = ((value > noise) - (value < -noise) for value in matrix[:4])
    return a, b, c, d


def _decode(image: pdfium.PdfImage) -> Image.Image | None:
    # Not through `Image.open`, whose own limit on pixels is not the one that applies here.
    from PIL.JpegImagePlugin import JpegImageFile

    if image.get_filters()[-1:] != ["DCTDecode"]:
        decoded = image.get_bitmap().to_pil()
        return decoded if decoded.mode in ("L", "RGB") else decoded.convert("RGB")
    jpeg = JpegImageFile(io.BytesIO(image.get_data(decode_simple=True)))
    if jpeg.mode == "CMYK" or jpeg.size != tuple(image.get_px_size()):
        return None
    jpeg.load()
    return jpeg


def _fitted_to_page(image: Image.Image, place: Box, page: Box) -> Image.Image:
    """Give the image square pixels, and crop or pad it to the page's edges."""
    if abs(image.width - place.width) > 2 or abs(image.height - place.height) > 2:
        size = max(round(place.width), 1), max(round(place.height), 1)
        image = image.resize(size, Image.Resampling.BILINEAR)
    if all(abs(edge - side) <= 2 for edge, side in zip(place, page, strict=True)):
        return image
    paper = Image.new(image.mode, (max(round(page.width), 1), max(round(page.height), 1)), "white")
    paper.paste(image, (round(place.left), round(place.top)))
    return paper


def _without_margins(grey: Image.Image) -> Image.Image:
    """Crop the white margins, which saves time on a page's mostly empty background."""
    left, top, right, bottom = ImageChops.invert(grey).getbbox() or (0, 0, 1, 1)
    top, bottom = max(top - th.RULE_REACH, 0), min(bottom + th.RULE_REACH, grey.height)
    return grey.crop((left, top, right, bottom))


def _sideways(image: Image.Image) -> Image.Image:
    return image.transpose(Image.Transpose.TRANSPOSE)


def _edges(grey: Image.Image) -> Image.Image:
    shifted = grey.copy()
    shifted.paste(grey, (1, 0))
    return ImageChops.difference(grey, shifted).point(EDGES)


def _text_share(grey: Image.Image) -> float:
    """The share of the ink that lies in low bands of many strokes, as lines of text do."""
    edges = _edges(grey)
    shifts = -th.RULE_REACH, th.RULE_REACH
    above, below = (edges.crop((0, y, edges.width, edges.height + y)) for y in shifts)
    strokes = ImageChops.subtract(edges, ImageChops.darker(above, below))
    strips = _sideways(strokes.reduce((th.STRIP_WIDTH, 1))).tobytes()
    bands = INKED.findall(strips.translate(ROWS))
    lines = (b for b in bands if len(b) in th.LINE_HEIGHTS and 3 * b.count(b"#") >= len(b))
    text_rows = sum(map(len, lines))
    return text_rows / sum(map(len, bands)) if text_rows >= th.MIN_TEXT_ROWS else 0.0
