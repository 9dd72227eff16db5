"""Give each document in a file its pages, and join them in one PDF."""

import secrets
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pikepdf

from ocr import limits
from ocr.convert import charsets, document, html, office, plain, rejoining
from ocr.convert.content import Block
from ocr.convert.detection import Kind
from ocr.convert.document import Manifest
from ocr.convert.typesetting import typeset
from ocr.convert.unpacking import File, MessageText, Trail, Unpacker
from ocr.document import open_original
from ocr.errors import DocumentError
from ocr.page import Notice, Part
from ocr.pdf.tags import append_pages
from ocr.searchable import needed_password
from ocr.searchable.extracts import PART_KEY

CHARSET_GUESSED = Notice(
    "charset_guessed",
    "The text is not Unicode and names no character set, so that was guessed. Check its "
    "accented and non-Latin letters.",
)


def convert(path: Path, name: str, password: str, target: Path, member_seconds: float) -> None:
    """Write the file as one PDF. LibreOffice gets `member_seconds` for a file in a container."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as sources:
        unpacker = Unpacker(Path(folder), password)
        unpacker.add_file(path, name)
        merger = Merger(sources, password, unpacker.is_container, member_seconds)
        merger.used_password = unpacker.used_password
        for each in unpacker.documents:
            with unpacker.noting_failure(each.trail):
                merger.add(each)
            limits.check_pages(len(merger.pdf.pages))
        if not merger.pdf.pages:
            trail, error = unpacker.failures[0]
            message = f"No file in it could be read. {_place(trail)}: {error}"
            raise DocumentError(error.code, message)
        merger.manifest.warnings += [_unread(*failure) for failure in unpacker.failures]
        merger.manifest.is_reusable = not unpacker.failures
        merger.save(target)


class Merger:
    def __init__(
        self, sources: ExitStack, password: str, has_parts: bool, member_seconds: float
    ) -> None:
        self._sources = sources  # their streams are copied only when the result is saved
        self._password, self._has_parts, self._member_seconds = password, has_parts, member_seconds
        self._typeset: list[bytes | None] = []
        self._permissions: list[pikepdf.Permissions] = []  # of the encrypted PDFs
        self._number = 0  # of the last part
        self._messages: dict[Trail, int] = {}  # the number of each message's own part
        self.pdf = sources.enter_context(pikepdf.new())
        self.manifest = Manifest()
        self.used_password = False

    def add(self, source: File | MessageText) -> None:
        if isinstance(source, MessageText):
            self._messages[source.trail] = self._number + 1
            self._add_blocks(source.blocks, source.trail)
        elif source.kind is Kind.PAGES:
            self._add_pages(source.path, source.trail)
        elif source.kind is Kind.OFFICE:
            self._add_office(source)
        else:
            self._add_text(source)

    def save(self, target: Path) -> None:
        """What came encrypted stays so, with the restrictions of every member."""
        lock: pikepdf.Encryption | bool = False
        if self.used_password or self._permissions:
            everything = pikepdf.Permissions(*[True] * len(pikepdf.Permissions._fields))
            allowed = pikepdf.Permissions(
                *map(all, zip(everything, *self._permissions, strict=True))
            )
            user = self._password if self.used_password else ""
            lock = pikepdf.Encryption(owner=secrets.token_urlsafe(), user=user, allow=allowed)
        document.save(self.pdf, self.manifest, self._typeset, target, lock)

    def _add_office(self, file: File) -> None:
        folder = Path(self._sources.enter_context(tempfile.TemporaryDirectory()))
        seconds = self._member_seconds if file.trail else None
        converted = office.convert(file.path, self._password, folder, seconds)
        if isinstance(converted.content, Path):
            first = len(self.pdf.pages)
            self._add_pages(converted.content, file.trail)
            for page in self.pdf.pages[first:]:
                if "/Tabs" in page:  # LibreOffice writes it as a string, which PDF/A forbids
                    page.obj.Tabs = pikepdf.Name.S
            self.manifest.vocabularies[self._number] = rejoining.vocabulary(converted.text)
            if converted.appendix:
                self._add_blocks(converted.appendix, file.trail, is_new_part=False)
        else:
            self._add_blocks(converted.content, file.trail)
        self.used_password |= converted.used_password
        self._warn(converted.warnings, file.trail)

    def _add_text(self, file: File) -> None:
        limits.check_bytes(file.path.stat().st_size, limits.MAX_TEXT_BYTES)
        data = file.path.read_bytes()
        is_markup = file.kind is Kind.HTML or data.startswith(b"<?xml")
        text = charsets.decode_surely(data, html.own_charset(data) if is_markup else "")
        if text is None:
            text = charsets.decode(data)
            self._warn([CHARSET_GUESSED], file.trail)
        if file.kind is Kind.HTML:
            self._add_blocks(html.html_blocks(text), file.trail)
            return
        parse = plain.delimited_blocks if file.kind is Kind.DELIMITED else plain.text_blocks
        self._add_blocks(parse(text), file.trail)
        if text.lstrip().startswith("<"):  # XML, which may be an electronic invoice
            name = file.trail[-1] if file.trail else "document.xml"
            attached = pikepdf.AttachedFileSpec(self.pdf, data, filename=name, mime_type="text/xml")
            self._attach(name, attached.obj)

    def _add_blocks(self, blocks: list[Block], trail: Trail, is_new_part: bool = True) -> None:
        result = typeset(blocks)
        self._append(self._sources.enter_context(result.pdf), trail, is_new_part)
        self._typeset += result.pages
        damaged = DocumentError("damaged_file", "The picture is damaged or too large.")
        self.manifest.warnings += [_unread((*trail, n), damaged) for n in result.damaged_pictures]

    def _add_pages(self, path: Path, trail: Trail) -> None:
        with open_original(path, self._password) as opened:
            source = self._sources.enter_context(opened.as_pdf())
            warnings = [each for each in opened.warnings if each.code != "portfolio_not_read"]
        self._append(source, trail)
        self._typeset += [None] * len(source.pages)
        self._warn(warnings, trail)
        if source.is_encrypted:
            self._permissions.append(source.allow)
            self.used_password |= bool(needed_password(path, self._password))
        if "/Collection" not in source.Root:  # a portfolio's files become pages
            for key, attached in source.attachments.items():
                self._attach(key, self.pdf.copy_foreign(source.make_indirect(attached.obj)))

    def _append(self, source: pikepdf.Pdf, trail: Trail, is_new_part: bool = True) -> None:
        before = len(self.pdf.pages)
        try:
            append_pages(self.pdf, source)
        except Exception:
            del self.pdf.pages[before:]
            raise
        self._number += is_new_part
        around = (self._messages.get(trail[:depth]) for depth in range(len(trail), -1, -1))
        part = Part(self._number, trail[-1] if trail else None, next(filter(None, around), None))
        self.manifest.parts += [part if self._has_parts else None] * len(source.pages)

    def _attach(self, key: str, specification: pikepdf.Object) -> None:
        if self._has_parts:
            specification[PART_KEY], key = self._number, f"{self._number}-{key}"
        names = self.pdf.Root.get("/Names") or pikepdf.Dictionary()
        if "/EmbeddedFiles" not in names:
            names.EmbeddedFiles = pikepdf.NameTree.new(self.pdf).obj
        self.pdf.Root.Names = names
        pikepdf.NameTree(names.EmbeddedFiles)[key] = specification

    def _warn(self, warnings: list[Notice], trail: Trail) -> None:
        prefix = f"{_place(trail)}: " if trail else ""
        self.manifest.warnings += [Notice(each.code, prefix + each.message) for each in warnings]


def _place(trail: Trail) -> str:
    return " in ".join(f"“{name}”" for name in reversed(trail))


def _unread(trail: Trail, error: DocumentError) -> Notice:
    return Notice("member_unread", f"{_place(trail)} was not read ({error.code}). {error}")
