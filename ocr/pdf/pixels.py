"""A PDF page, or part of one, as grey pixels."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import cast

import pypdfium2 as pdfium
from PIL import Image, ImageChops
from pypdfium2 import raw

from ocr import limits
from ocr.page import Box
from ocr.pdf import calls
from ocr.pdf.geometry import Matrix, View, common
from ocr.pdf.objects import Objects, Placed
from ocr.pdf.structure import Structure

# In pixels a point.
OUTLINE_SCALE = 300 / 72
GLANCE_SCALE = 100 / 72
COARSEST_SCALE = 1.0
GLANCE_SIDE = 2000  # pixels

MAIN_IMAGE_SHARE = 0.1  # of the area that images cover; a sharp little logo sets no resolution

Flip = Image.Transpose
# By the signs of the matrix that places an image, whose rows are stored from the top.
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


class Camera:
    """Takes pictures of one page, without its annotations and the text that is already known."""

    def __init__(
        self, page: pdfium.PdfPage, structure: Structure, objects: Objects, view: View
    ) -> None:
        self._page, self._structure, self._objects, self._view = page, structure, objects, view
        self.reduced = False  # whether a picture had to be coarser than the page's own images

    def take(self, region: Box, fonts: set[calls.Handle], *, outlines: bool) -> Image.Image:
        """A region at the resolution that it is best read at, with the text in `fonts` only."""
        own = self._own_scale(region)
        scale = max(own or OUTLINE_SCALE, OUTLINE_SCALE if fonts or outlines else COARSEST_SCALE)
        reduction = limits.reading_scale(region.width * scale, region.height * scale)
        self.reduced |= reduction < 1
        if not (fonts or self._objects.paths) and reduction == 1 and region == self._view.box:
            image = self._decode_only_image(scale)
            if image is not None:
                return image
        with hiding([t for t in self._objects.texts if calls.text_font(t) not in fonts]):
            return self._render(region, scale * reduction)

    def glance(self, region: Box, *, outlines: bool) -> Image.Image:
        """A region without any text, just sharp enough to tell whether it holds writing."""
        paths = [] if outlines else [path.handle for path in self._objects.paths]
        own = GLANCE_SCALE if outlines else self._own_scale(region) or GLANCE_SCALE
        # A small picture shown large has large letters, and enlarging it only softens them.
        scale = min(GLANCE_SCALE, own, GLANCE_SIDE / max(region.width, region.height))
        with hiding(self._objects.texts + paths):
            return self._render(region, scale)

    def fingerprint(self, region: Box) -> tuple[tuple[Box, int], ...]:
        """The same for regions that show the same images in the same places."""
        images = (image for image in self._objects.images if common(image.box, region))
        return tuple((image.box, hash(bytes(self._wrapped(image).get_data()))) for image in images)

    def _wrapped(self, image: Placed) -> pdfium.PdfImage:
        return pdfium.PdfObject(cast(image.handle, raw.FPDF_PAGEOBJECT), self._page)

    def shows(self, texts: list[calls.Handle]) -> bool:
        """Whether the page looks any different without these text objects."""
        region, scale = self._view.box, 600 / max(self._view.width, self._view.height)
        with hiding(texts):
            without = self._render(region, scale)
        return ImageChops.difference(without, self._render(region, scale)).getbbox() is not None

    def _own_scale(self, region: Box) -> float | None:
        """The resolution of the sharpest image that covers much of the region."""
        areas = [(common(image.box, region), image) for image in self._objects.images]
        shown = [(box.area, image) for box, image in areas if box]
        covered = sum(area for area, _ in shown)
        if covered < MAIN_IMAGE_SHARE * region.area / 10:
            return None
        least = min(MAIN_IMAGE_SHARE * covered, max(area for area, _ in shown))
        return max(_scale_of(image) for area, image in shown if area >= least)

    def _render(self, region: Box, scale: float) -> Image.Image:
        left, top = round(region.left * scale), round(region.top * scale)
        size = max(round(region.width * scale), 1), max(round(region.height * scale), 1)
        bitmap = pdfium.PdfBitmap.new_native(*size, raw.FPDFBitmap_Gray)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, *size)
        width, height = round(self._view.width * scale), round(self._view.height * scale)
        quarters = (self._view.rotation - self._page.get_rotation()) % 360 // 90
        flags = raw.FPDF_RENDER_LIMITEDIMAGECACHE
        raw.FPDF_RenderPageBitmap(bitmap, self._page, -left, -top, width, height, quarters, flags)
        return bitmap.to_pil()

    def _decode_only_image(self, scale: float) -> Image.Image | None:
        """A scanner's page is one image, which is several times faster to decode than to render."""
        if len(self._objects.images) != 1:
            return None
        placed = self._objects.images[0]
        signs, (width, height) = _signs(placed.matrix), calls.pixels(placed.handle)
        if (
            signs not in TRANSPOSITIONS
            or width * height > limits.READ_PIXELS
            or calls.clip_path_count(calls.object_clip(placed.handle)) > 0
            or not self._structure.is_plain_image(width, height)
        ):
            return None
        try:
            image = _decode(self._wrapped(placed))
        except (OSError, SyntaxError, pdfium.PdfiumError):
            self._structure.damaged = True
            return None  # PDFium's renderer makes what it can of it
        if image is None:
            return None
        if (transposition := TRANSPOSITIONS[signs]) is not None:
            image = image.transpose(transposition)
        return _on_sheet(image, placed.box.scaled(scale), self._view.box.scaled(scale))


@contextmanager
def hiding(handles: list[calls.Handle]) -> Iterator[None]:
    for handle in handles:
        calls.object_set_active(handle, False)
    try:
        yield
    finally:
        for handle in handles:
            calls.object_set_active(handle, True)


def _scale_of(image: Placed) -> float:
    """Pixels a point, along the side that has more of them."""
    width, height = calls.pixels(image.handle)
    a, b, c, d, _, _ = image.matrix
    across, down = abs(complex(a, b)), abs(complex(c, d))
    if not across or not down:
        return 0.0
    coarse, fine = sorted((width / across, height / down))
    return min(fine, 4 * coarse)  # a gradient is one long row of pixels, stretched


def _signs(matrix: Matrix) -> tuple[int, int, int, int]:
    noise = 1e-4 * matrix.scale
    a, b, c, d = ((value > noise) - (value < -noise) for value in matrix[:4])
    return a, b, c, d


def _decode(image: pdfium.PdfImage) -> Image.Image | None:
    # Not through `Image.open`, whose own limit on pixels is not the one that applies here.
    from PIL.JpegImagePlugin import JpegImageFile

    if image.get_filters()[-1:] != ["DCTDecode"]:
        decoded = image.get_bitmap().to_pil()
        return decoded.copy() if decoded.mode == "L" else decoded.convert("L")
    jpeg = JpegImageFile(io.BytesIO(image.get_data(decode_simple=True)))
    if jpeg.mode == "CMYK" or jpeg.size != tuple(image.get_px_size()):
        return None
    jpeg.draft("L", None)  # skips the colour planes
    jpeg.load()
    return jpeg if jpeg.mode == "L" else jpeg.convert("L")


def _on_sheet(image: Image.Image, place: Box, sheet: Box) -> Image.Image:
    """The image with square pixels, cut or padded with paper to the page's edges."""
    if abs(image.width - place.width) > 2 or abs(image.height - place.height) > 2:
        size = max(round(place.width), 1), max(round(place.height), 1)
        image = image.resize(size, Image.Resampling.BILINEAR)
    if all(abs(edge - side) <= 2 for edge, side in zip(place, sheet, strict=True)):
        return image
    paper = Image.new("L", (max(round(sheet.width), 1), max(round(sheet.height), 1)), 255)
    paper.paste(image, (round(place.left), round(place.top)))
    return paper
