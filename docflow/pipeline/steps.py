"""The three steps that a document takes: open, read each page, assemble.

`docflow process` and the service's workers only schedule them, in engine processes. A
`DocumentError` is permanent; any other failure is worth another attempt. Imports are made where
they are needed, so that the schedulers stay light and a job loads only what its outputs take.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, msgpack

from docflow.pipeline.options import Options
from ocr import Notice, Page, languages

if TYPE_CHECKING:
    from analysis import AnalysedPage


class Opened(Struct):
    pages: int
    kind: str  # "pdf" or "image"
    warnings: list[Notice] = []
    # What an external OCR command wrote. The later steps take it in place of the original.
    replacement: Path | None = None


class Assembled(Struct):
    results: list[str]  # names of the files written
    warnings: list[Notice] = []  # those of every page, and of the outputs


def warm_up() -> None:
    from ocr import scan

    scan.warm_up()


def open_file(path: Path, options: Options, folder: Path) -> Opened:
    from ocr.document import open_document

    languages.parse(options.language)
    with open_document(path, options.password) as document:
        return Opened(document.page_count, document.kind, document.warnings)


def read_page(path: Path, options: Options, number: int) -> bytes:
    from ocr.document import open_document

    from analysis import analyse

    with open_document(path, options.password) as document:
        page = document.read_page(number, languages.parse(options.language))
    return msgpack.encode(
        analyse(page, tables=options.wants("tables", "markdown"), forms=options.wants("forms"))
    )


def unread_page(number: int, reason: str) -> bytes:
    from analysis import AnalysedPage

    warning = Notice("page_unread", f"Page {number} could not be read: {reason}", number)
    return msgpack.encode(AnalysedPage(Page(number, 595, 842, warnings=[warning]), [], []))


def decode_page(data: bytes) -> "AnalysedPage":
    from analysis import AnalysedPage

    return msgpack.decode(data, type=AnalysedPage)


def assemble(path: Path, options: Options, pages: Iterable[bytes], folder: Path) -> Assembled:
    from analysis.text import write_text

    decoded = [decode_page(data) for data in pages]
    return Assembled(write_text(decoded, folder), [w for p in decoded for w in p.page.warnings])
