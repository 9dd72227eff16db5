"""Open a PDF or an image as a document of pages."""

from pathlib import Path

from ocr import limits
from ocr.base import Document
from ocr.formats import identify


def open_document(path: Path, password: str = "") -> Document:
    """Open a PDF or an image, or raise a `DocumentError` that says why it cannot be read."""
    limits.check_bytes(path.stat().st_size)
    file_format = identify(path)
    # Imported late, because each kind of file needs libraries that are slow to load.
    if file_format == "PDF":
        from ocr.pdf.document import PdfDocument

        return PdfDocument(path, password)
    from ocr.images.document import ImageDocument

    return ImageDocument(path, file_format)
