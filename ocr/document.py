"""Open a PDF or an image as a document of pages. `ocr.convert` makes a PDF of any other file."""

import os
from pathlib import Path

from ocr import limits
from ocr.base import Document
from ocr.formats import CONVERTED_ENDING, identify

# The imports are late, because each kind of file needs libraries that are slow to load.


def open_document(path: Path, password: str = "") -> Document:
    """Open a file or its conversion, or raise a `DocumentError` that says why it cannot be read."""
    if is_converted(path):
        from ocr.convert.document import ConvertedDocument

        return ConvertedDocument(path, password)
    return open_original(path, password)


def open_original(path: Path, password: str = "") -> Document:
    """Open a PDF or an image, and believe no manifest that it has."""
    limits.check_bytes(path.stat().st_size)
    file_format = identify(path)
    if file_format == "PDF":
        from ocr.pdf.document import PdfDocument

        return PdfDocument(path, password)
    from ocr.images.document import ImageDocument

    return ImageDocument(path, file_format)


def is_converted(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - len(CONVERTED_ENDING), 0))
        return file.read() == CONVERTED_ENDING


def is_portfolio(document: Document) -> bool:
    return any(warning.code == "portfolio_not_read" for warning in document.warnings)
