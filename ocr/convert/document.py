"""The PDF that a conversion writes, with its manifest, and how it is read."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pikepdf
from msgspec import Struct, msgpack
from msgspec.structs import replace

from ocr.convert.rejoining import rejoin_words
from ocr.document import is_converted
from ocr.errors import DocumentError
from ocr.formats import CONVERTED_ENDING
from ocr.page import Line, Notice, Page, Part
from ocr.pdf.document import PdfDocument
from ocr.searchable import needed_password
from ocr.searchable.font import deflated

KEY = "/DocflowConversion"  # in the catalogue: the manifest, and then an entry for each page


class Manifest(Struct):
    parts: list[Part | None] = []  # by page
    warnings: list[Notice] = []
    vocabularies: dict[int, list[str]] = {}  # the words of each Office file, by its part's number
    is_reusable: bool = False  # nothing is missing that a password or LibreOffice might still open


def save(
    pdf: pikepdf.Pdf,
    manifest: Manifest,
    typeset: Sequence[bytes | None],
    target: Path,
    encryption: pikepdf.Encryption | bool,
) -> None:
    """`typeset` has each page in the page model, or None for one that is to be read as usual."""
    entries = [msgpack.encode(manifest), *typeset]
    pdf.Root[KEY] = [deflated(pdf, entry) if entry else False for entry in entries]
    pdf.save(
        target,
        compress_streams=False,
        fix_metadata_version=False,
        encryption=encryption or None,
        deterministic_id=not encryption,
    )
    with target.open("ab") as file:
        file.write(CONVERTED_ENDING)


def is_reusable(path: Path, password: str) -> bool:
    """Whether another job for the same file may take this in place of converting it again."""
    with suppress(DocumentError, FileNotFoundError):
        if is_converted(path):
            with ConvertedDocument(path, password) as converted:
                return converted.manifest.is_reusable
    return False


def copy_manifest(converted: Path, target: Path, password: str) -> None:
    """Give the manifest to the PDF that an external OCR command made, if it has the same pages."""
    with ConvertedDocument(converted, password) as source:
        manifest = replace(source.manifest, is_reusable=False)
        typeset = list(map(source.typeset, range(source.page_count)))
    with pikepdf.open(target, password=needed_password(target, password)) as pdf:
        if len(pdf.pages) == len(typeset):
            save(pdf, manifest, typeset, converted, pdf.is_encrypted)
            converted.replace(target)


class ConvertedDocument(PdfDocument):
    kind = "converted"  # type: ignore[assignment]

    def __init__(self, path: Path, password: str) -> None:
        super().__init__(path, password)
        self._private = self._repairs.enter_context(super().as_pdf())
        self.manifest = msgpack.decode(self._private.Root[KEY][0].read_bytes(), type=Manifest)
        self.warnings = list(self.manifest.warnings)
        self._vocabularies = {n: set(words) for n, words in self.manifest.vocabularies.items()}

    def typeset(self, index: int) -> bytes | None:
        entry = self._private.Root[KEY][index + 1]
        return entry.read_bytes() if isinstance(entry, pikepdf.Stream) else None

    def part_of(self, number: int) -> Part | None:
        return self.manifest.parts[self._index(number)]

    def as_pdf(self) -> pikepdf.Pdf:
        pdf = super().as_pdf()
        del pdf.Root[KEY]
        return pdf

    def _read(self, index: int, languages: Sequence[str], drawings: bool, trust: bool) -> Page:
        part = self.manifest.parts[index]
        if data := self.typeset(index):
            page = msgpack.decode(data, type=Page)
            page.number = index + 1
            if page.figures:
                _add_lettering(page, super()._read(index, languages, False, trust))
        else:
            page = super()._read(index, languages, drawings, trust)
            if words := self._vocabularies.get(part.number if part else 1):
                rejoin_words(page, words)
        page.part = part
        return page


def _add_lettering(page: Page, read: Page) -> None:
    """Add what OCR found in each picture, after the lines that are above it."""
    if read.turn:
        return
    for figure in page.figures:
        inside = ([w for w in line.words if figure.contains(w.box.centre)] for line in read.lines)
        after = (n for n, line in enumerate(page.lines) if line.box.top >= figure.bottom)
        position = next(after, len(page.lines))
        page.lines[position:position] = [Line(words) for words in inside if words]
    page.languages = read.languages
    for notice in read.warnings:
        if boxes := [b for b in notice.boxes if any(f.contains(b.centre) for f in page.figures)]:
            page.warnings.append(Notice.unread_text(page.number, boxes))
