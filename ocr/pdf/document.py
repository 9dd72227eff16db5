"""Open a PDF file, repair or refuse it if need be, and read its pages."""

from __future__ import annotations

import logging
import mmap
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pikepdf
import pypdfium2 as pdfium
from pypdfium2 import raw

from ocr import limits
from ocr.base import Document
from ocr.errors import DocumentError
from ocr.page import Bookmark, Notice, Page
from ocr.pdf import thresholds as th
from ocr.pdf.dictionary import PageDictionary, may_hide_layers
from ocr.pdf.navigation import read_bookmarks
from ocr.pdf.reading import FileMemory, PageReader
from ocr.pdf.tags import StructureTree

if TYPE_CHECKING:
    from PIL.Image import Image


# pypdfium2 warns that it has no XFA support, which the static forms accepted here do not need.
logging.getLogger("pypdfium2").setLevel(logging.ERROR)

# qpdf ignores an object whose number is higher than the file has room for at this rate.
BYTES_PER_OBJECT = 3

SIGNED = Notice(
    "signature_not_kept",
    "The document is digitally signed. The signature is valid for the original file only, "
    "not for a searchable copy.",
)


class PdfDocument(Document):
    kind = "pdf"

    def __init__(self, path: Path, password: str) -> None:
        self.path = self._source = path
        self._password = password
        self._handles, self._repairs = ExitStack(), ExitStack()
        _check_complete(path)
        try:
            self._open_or_repair()
            self.page_count = len(self._pdfium)
        except BaseException:
            self.close()
            raise
        self.warnings = [SIGNED] if _is_signed(self._pdfium) else []
        if self._portfolio:
            self.warnings.append(_unread_portfolio(self._portfolio))
        bytes_per_page = path.stat().st_size / self.page_count
        self._pages_per_opening = min(
            th.PAGES_BEFORE_REOPENING, th.BYTES_BEFORE_REOPENING / bytes_per_page
        )

    def _open(self) -> None:
        self._handles.close()
        self._pages_loaded = 0
        self._memory = FileMemory()
        self._pdfium = self._handles.enter_context(self._open_with_pdfium())
        limits.check_pages(len(self._pdfium))
        objects = self._handles.enter_context(self.as_pdf())
        self._pages = list(objects.pages)
        self._tags = StructureTree.of(objects)
        self._portfolio = list(objects.attachments) if "/Collection" in objects.Root else []
        count = objects.trailer.get("/Size")
        size = self._source.stat().st_size
        is_sparse = isinstance(count, int) and count * BYTES_PER_OBJECT > size
        # qpdf mends a faulty page tree as it lists the pages, which PDFium does not.
        self._is_irregular = is_sparse or any("Pages tree" in w for w in objects.get_warnings())
        self._has_layers = may_hide_layers(objects.Root)
        _check_not_xfa(self._pdfium, objects.Root)
        self._pdfium.init_forms()

    def _open_with_pdfium(self) -> pdfium.PdfDocument:
        try:
            # One password is often given for a batch in which some files need none.
            pdf = pdfium.PdfDocument(self._source)
            self._password = ""
            return pdf
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise DocumentError(
                    "unsupported_encryption",
                    "The PDF is locked with a certificate or rights management. "
                    "Save an unprotected copy from a program that can open it.",
                ) from None
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise
        if not self._password:
            raise DocumentError(
                "password_required", "The PDF needs a password to open. Send it with its password."
            )
        try:
            return pdfium.PdfDocument(self._source, self._password)
        except pdfium.PdfiumError:
            raise DocumentError("wrong_password", "The password does not open this PDF.") from None

    def _open_or_repair(self) -> None:
        """Pages are read by PDFium and written by pikepdf, so both must see the same ones."""
        try:
            self._open()
            if len(self._pages) == len(self._pdfium) and not self._is_irregular:
                return
        except (pdfium.PdfiumError, pikepdf.PdfError, pikepdf.PasswordError):
            pass
        try:
            self._repair()
            self._open()
        except (pdfium.PdfiumError, pikepdf.PdfError, pikepdf.PasswordError):
            raise _damaged() from None
        if len(self._pages) != len(self._pdfium):
            raise _damaged()

    def _repair(self) -> None:
        """Continue with a copy that is rewritten by whichever library can parse the file."""
        copy = Path(self._repairs.enter_context(TemporaryDirectory()), "repaired.pdf")
        padded = _padded(self._source, copy.with_name("padded.pdf"))
        try:
            with pikepdf.open(padded, password=self._password) as pdf:
                pdf.Root.Pages.Count = len(pdf.pages)
                pdf.save(copy, encryption=pdf.is_encrypted)
        except (pikepdf.PdfError, AttributeError):
            with self._open_with_pdfium() as original:
                original.save(copy)
            copy = _padded(copy, copy.with_name("resaved.pdf"))
        self._source = copy

    @contextmanager
    def _page(self, index: int) -> Iterator[tuple[pdfium.PdfPage, PageDictionary]]:
        if self._pages_loaded >= self._pages_per_opening:
            self._open()
        self._pages_loaded += 1
        dictionary = PageDictionary(self._pages[index], self._has_layers)
        dictionary.check_limits()
        try:
            page = self._pdfium[index]
        except pdfium.PdfiumError:
            raise _damaged(f"Page {index + 1}") from None
        with closing(page):
            yield page, dictionary

    def _read(self, index: int, languages: Sequence[str], drawings: bool, trust: bool) -> Page:
        with self._page(index) as (page, dictionary):
            reader = PageReader(page, dictionary, index + 1, languages, drawings, self._memory)
            read = reader.read_own_text() if trust else reader.read()
            if reader.is_lost(read) and self.page_count == 1:
                raise _damaged()
            if self._tags:
                reader.add_tags(read, self._tags, self._pages[index].obj)
            if drawings:
                read.bookmarks = self._bookmarks.get(index, [])
            return read

    @cached_property
    def _bookmarks(self) -> dict[int, list[Bookmark]]:
        return read_bookmarks(self._pdfium)

    def render_page(self, number: int, longest_side: int, turn: int = 0) -> Image:
        with self._page(self._index(number)) as (page, _):
            # Slightly smaller, because pypdfium2 rounds the size in pixels up.
            scale = (longest_side - 0.01) / max(page.get_size())
            return page.render(scale, rotation=turn).to_pil().convert("RGB")

    def as_pdf(self) -> pikepdf.Pdf:
        return pikepdf.open(self._source, password=self._password)

    def close(self) -> None:
        self._handles.close()
        self._repairs.close()


def _damaged(what: str = "The PDF") -> DocumentError:
    return DocumentError(
        "damaged_file", f"{what} is damaged and cannot be read. Export or scan the document again."
    )


def _unread_portfolio(names: list[str]) -> Notice:
    return Notice(
        "portfolio_not_read",
        f"The PDF is a portfolio, and only its cover was read. Send the {len(names)} attached "
        "file(s) in it separately.",
    )


def _padded(path: Path, target: Path) -> Path:
    """The file, or a copy with enough blank space for qpdf to believe its object numbers."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        numbers = re.findall(rb"/Size\s+(\d{1,7})\b|\b(\d{1,7})\s+\d+\s+obj\b", data)
        highest = max((int(size or number) for size, number in numbers), default=0)
        missing = BYTES_PER_OBJECT * (highest + 1) - len(data)
        if missing <= 0:
            return path
        ending = data[data.rfind(b"startxref") :]
        target.write_bytes(data[:] + b"\n" * missing + ending)
    return target


def _check_complete(path: Path) -> None:
    """Refuse a truncated file. Repair would open it with pages silently empty or missing."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = max(data.rfind(b"startxref"), data.rfind(b"%%EOF"))
        if end < 0:
            end = data.rfind(b"trailer")
        if end >= 0 and not re.compile(rb"\d\s+obj\b").search(data, end):
            return
    raise DocumentError(
        "truncated_file",
        "The PDF is cut short, probably by an interrupted download or copy. Send it again, whole.",
    )


def _check_not_xfa(pdf: pdfium.PdfDocument, catalogue: pikepdf.Object) -> None:
    if catalogue.get("/NeedsRendering") is True or _is_placeholder(pdf):
        raise DocumentError(
            "xfa_form",
            "The PDF is a dynamic XFA form, whose pages are only a placeholder for its content. "
            "Open it in Adobe Reader, print it to a PDF and send that.",
        )


def _is_placeholder(pdf: pdfium.PdfDocument) -> bool:
    """Whether an XFA form's only page has no fields and just refers the user to Adobe Reader."""
    if pdf.get_formtype() != raw.FORMTYPE_XFA_FOREGROUND or len(pdf) > 1:
        return False
    with closing(pdf[0]) as page:
        text = page.get_textpage().get_text_range()
        fields = raw.FPDFPage_GetAnnotCount(page)
    return not fields and "Adobe" in text and len(text) < th.MAX_PLACEHOLDER_LENGTH


def _is_signed(pdf: pdfium.PdfDocument) -> bool:
    count = raw.FPDF_GetSignatureCount(pdf)
    fields = (raw.FPDF_GetSignatureObject(pdf, index) for index in range(count))
    return any(raw.FPDFSignatureObj_GetContents(field, None, 0) for field in fields)
