"""Size limits for documents. Web processes check uploads with these, so this imports little."""

import math

from ocr.errors import DocumentError
from ocr.page import Notice

MAX_BYTES = 1024**3
MAX_PAGES = 10_000
# One image, as stored: above a 200-megapixel phone photo, and an A0 drawing at 600 dpi.
MAX_PIXELS = 640_000_000
# A colour image that can only be decoded at full size, at four bytes a pixel.
MAX_COLOUR_PIXELS = 160_000_000
# One page, as given to OCR. A larger one is read at a lower resolution.
MAX_READ_PIXELS = 40_000_000
MAX_READ_SIDE = 32_000
# The content streams of one PDF page, decompressed.
MAX_CONTENT_BYTES = 64 * 1024**2
# A container, with the containers inside it. Its members together may unpack to MAX_BYTES.
MAX_DEPTH = 10
MAX_MEMBERS = 500
# An e-mail message, which is parsed in memory.
MAX_MESSAGE_BYTES = 200 * 1024**2
# Plain text or HTML, which is typeset in memory.
MAX_TEXT_BYTES = 32 * 1024**2
# One sheet or table: its rows times its columns. The limit holds for a whole workbook too.
MAX_CELLS = 2_000_000


def check_bytes(size: int, limit: int = 0) -> None:
    limit = limit or MAX_BYTES
    if size == 0:
        raise DocumentError(
            "empty_file", "The file is empty. Check that it was saved and resend it."
        )
    if size > limit:
        raise DocumentError(
            "file_too_large",
            f"The file is over the limit of {limit // 1024**2:,} MB. Send it in parts.",
        )


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise DocumentError(
            "too_many_pages",
            f"The document has more than the limit of {MAX_PAGES:,} pages. Send it in parts.",
        )


def check_pixels(width: int, height: int, limit: int = MAX_PIXELS) -> None:
    if width * height > limit:
        raise DocumentError(
            "too_many_pixels",
            f"An image of {width:,} by {height:,} pixels is over the limit of "
            f"{limit // 10**6} megapixels. Save it at a lower resolution.",
        )


def check_content(size: int) -> None:
    if size > MAX_CONTENT_BYTES:
        raise DocumentError(
            "page_too_complex",
            "A page's drawing instructions unpack to more than the limit of "
            f"{MAX_CONTENT_BYTES // 1024**2} MB. Export that page as an image.",
        )


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise DocumentError(
            "file_too_large",
            f"A sheet or table has more than the limit of {MAX_CELLS:,} cells. Send it in parts.",
        )


class ContainerTooLarge(DocumentError):
    """A limit on a container as a whole. It fails the job, whichever member reaches it."""

    def __init__(self, excess: str) -> None:
        super().__init__("container_too_large", f"The file {excess}. Send what it holds in parts.")


def check_container(depth: int = 0, members: int = 0, size: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise ContainerTooLarge(f"has archives or messages nested more than {MAX_DEPTH} deep")
    if members > MAX_MEMBERS:
        raise ContainerTooLarge(f"holds more than the limit of {MAX_MEMBERS:,} files")
    if size > MAX_BYTES:
        raise ContainerTooLarge(f"unpacks to more than the limit of {MAX_BYTES // 1024**2:,} MB")


def reading_scale(width: float, height: float) -> float:
    """The factor, at most 1, that scales a page of this size in pixels to within the limits."""
    return min(
        1.0, math.sqrt(MAX_READ_PIXELS / (width * height)), MAX_READ_SIDE / max(width, height)
    )


def reduced(number: int) -> Notice:
    return Notice(
        "reduced_resolution",
        f"Page {number} is very large and was read at a lower resolution, so its smallest print "
        "may be missed.",
        number,
    )
