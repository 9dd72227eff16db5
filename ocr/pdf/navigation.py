"""Read a PDF's outline, and the links of its pages."""

import ctypes
from itertools import islice

import pypdfium2 as pdfium
from pypdfium2 import raw

from ocr.page import Bookmark, Link
from ocr.pdf.geometry import View

MAX_BOOKMARKS = 50_000


def read_bookmarks(pdf: pdfium.PdfDocument) -> dict[int, list[Bookmark]]:
    """The entries of the outline, by the index of the page that each leads to."""
    by_page: dict[int, list[Bookmark]] = {}
    for entry in islice(pdf.get_toc(), MAX_BOOKMARKS):
        destination = entry.get_dest()
        if destination and (index := destination.get_index()) is not None:
            size = raw.FPDFBookmark_GetTitle(entry, None, 0)
            buffer = ctypes.create_string_buffer(size)
            raw.FPDFBookmark_GetTitle(entry, buffer, size)
            title = buffer.raw.decode("utf-16-le", "replace").replace("\0", "")
            by_page.setdefault(index, []).append(Bookmark(title, entry.level))
    return by_page


def read_links(page: pdfium.PdfPage, view: View) -> list[Link]:
    """The links that lead out of the document."""
    links = []
    position, link, rect = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        size = raw.FPDFAction_GetURIPath(page.pdf, action, None, 0) if action else 0
        if size > 1 and raw.FPDFLink_GetAnnotRect(link, rect):
            buffer = ctypes.create_string_buffer(size)
            raw.FPDFAction_GetURIPath(page.pdf, action, buffer, size)
            box = view.matrix.box(rect.left, rect.bottom, rect.right, rect.top)
            links.append(Link(box, buffer.value.decode(errors="replace").strip()))
    return links
