"""Open a user's file, whatever its name says it is, as a document of pages."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from ocr import limits
from ocr.formats import identify
from ocr.page import Notice, Page

if TYPE_CHECKING:
    import pikepdf
    from PIL.Image import Image


class Document(ABC):
    """An open file. Pages count from 1. Not for use by two threads at once."""

    kind: Literal["pdf", "image"]
    path: Path
    page_count: int
    warnings: list[Notice]

    @abstractmethod
    def read_page(
        self,
        number: int,
        languages: Sequence[str] = (),
        *,
        drawings: bool = True,
        trust_text: bool = False,
    ) -> Page:
        """Read one page: its own text where that is good, and its pixels where not.

        Without `drawings` a digital page skips its rules, shades and marks. With `trust_text`
        a PDF's text is taken as it is, an invisible layer included, and no pixels are read.
        """

    @abstractmethod
    def render_page(self, number: int, longest_side: int, turn: int = 0) -> Image:
        """The page in colour as a viewer shows it, then turned clockwise by `turn` degrees."""

    @abstractmethod
    def as_pdf(self) -> pikepdf.Pdf:
        """A fresh copy for the caller to change and close: the PDF, or the images bound as one."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def open_document(path: Path, password: str = "") -> Document:
    """Open a PDF or an image, or raise a `DocumentError` that says why it cannot be read."""
    limits.check_bytes(path.stat().st_size)
    file_format = identify(path)
    # Each kind has heavy libraries of its own, which the other should not wait for.
    if file_format == "PDF":
        from ocr.pdf.document import PdfDocument

        return PdfDocument(path, password)
    from ocr.images.document import ImageDocument

    return ImageDocument(path, file_format)
