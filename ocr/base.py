"""The interface that an open PDF and an open image file share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from ocr.page import Notice, Page, Part

if TYPE_CHECKING:
    import pikepdf
    from PIL.Image import Image


class Document(ABC):
    """An open file. Pages count from 1. It is not thread-safe."""

    kind: Literal["pdf", "image", "converted"]
    path: Path
    page_count: int
    warnings: list[Notice]

    def read_page(
        self,
        number: int,
        languages: Sequence[str] = (),
        *,
        drawings: bool = True,
        trust_text: bool = False,
    ) -> Page:
        """Read one page, from its own text where that is usable and by OCR where it is not.

        Without `drawings` a digital page skips its rules, shades and marks. With `trust_text` a
        PDF's text is taken as it is, an invisible layer included, and no OCR is run.
        """

        return self._read(self._index(number), languages, drawings, trust_text)

    @abstractmethod
    def _read(self, index: int, languages: Sequence[str], drawings: bool, trust: bool) -> Page: ...

    def part_of(self, number: int) -> Part | None:
        """The member of a container that a page belongs to, without reading the page."""
        return None

    def _index(self, number: int) -> int:
        if not 1 <= number <= self.page_count:
            raise IndexError(f"no page {number} among {self.page_count}")
        return number - 1

    @abstractmethod
    def render_page(self, number: int, longest_side: int, turn: int = 0) -> Image:
        """The page in colour as a viewer shows it, then turned clockwise by `turn` degrees."""

    @abstractmethod
    def as_pdf(self) -> pikepdf.Pdf:
        """A new copy for the caller to change and close. Images are converted to a PDF."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
