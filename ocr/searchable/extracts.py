"""Copy some pages of a searchable PDF into a file of their own, with nothing of the other pages."""

import secrets
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Self

import pikepdf
from pikepdf import Array, Dictionary, Name, Pdf

from ocr.page import Bookmark, Notice
from ocr.searchable import needed_password, remove_signatures

PART_KEY = "/DocflowPart"  # on an embedded file: the member of a container that it came with
PAGES_BEFORE_REOPENING = 500  # qpdf keeps every object that it has parsed


class Extractor:
    def __init__(self, path: Path, password: str) -> None:
        self._path, self._password = path, needed_password(path, password)
        self._open()

    def _open(self) -> None:
        self._pdf = pikepdf.open(self._path, password=self._password)
        self._pages_copied = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._pdf.close()

    def write(
        self, pages: Mapping[int, list[Bookmark]], parts: Collection[int | None], target: Path
    ) -> list[Notice]:
        """Write the pages with their bookmarks, and with the embedded files of these parts.

        The part None stands for a plain PDF.
        """
        if len(pages) == len(self._pdf.pages):
            shutil.copyfile(self._path, target)  # which keeps its tags and its signature
            return []
        if self._pages_copied >= PAGES_BEFORE_REOPENING:
            self._pdf.close()
            self._open()
        self._pages_copied += len(pages)
        with Pdf.new() as pdf:
            # pikepdf would go through the source's whole outline for each document.
            copied = pdf.add_pages_from(self._pdf, [n - 1 for n in pages], outlines="ignore")
            _add_outline(pdf, pages.values())
            if copied.partial_fields:
                _drop_other_fields(pdf)
            pdf.remove_unreferenced_resources()  # pages may share one list of all their images
            self._copy_embedded_files(pdf, parts)
            if isinstance(language := self._pdf.Root.get(Name.Lang), pikepdf.String):
                pdf.Root.Lang = str(language)
            warnings = remove_signatures(pdf)
            pdf.save(
                target,
                min_version=self._pdf.pdf_version,
                compress_streams=False,
                encryption=self._encryption(),
                deterministic_id=not self._pdf.is_encrypted,
            )
        return warnings

    def _copy_embedded_files(self, pdf: Pdf, parts: Collection[int | None]) -> None:
        for name, file in self._pdf.attachments.items():
            if file.obj.get(PART_KEY) in parts:
                copy = pdf.copy_foreign(self._pdf.make_indirect(file.obj))
                if PART_KEY in copy:
                    del copy[PART_KEY]
                pdf.Root.Names = pdf.Root.get(Name.Names, Dictionary())
                if Name.EmbeddedFiles not in pdf.Root.Names:
                    pdf.Root.Names.EmbeddedFiles = pikepdf.NameTree.new(pdf).obj
                pikepdf.NameTree(pdf.Root.Names.EmbeddedFiles)[name] = copy
                if Name.AFRelationship in copy:
                    pdf.Root.AF = Array([*pdf.Root.get(Name.AF, ()), copy])

    def _encryption(self) -> pikepdf.Encryption | None:
        """The source's password and restrictions, under a random owner password."""
        if not self._pdf.is_encrypted:
            return None
        owner = secrets.token_urlsafe()
        return pikepdf.Encryption(owner=owner, user=self._password, allow=self._pdf.allow)


def _add_outline(pdf: Pdf, by_page: Collection[list[Bookmark]]) -> None:
    if not any(by_page):
        return
    with pdf.open_outline() as outline:
        ancestors = [(-1, outline.root)]
        for index, bookmarks in enumerate(by_page):
            for bookmark in bookmarks:
                ancestors = [each for each in ancestors if each[0] < bookmark.depth]
                ancestors[-1][1].append(item := pikepdf.OutlineItem(bookmark.title, index))
                ancestors.append((bookmark.depth, item.children))


def _drop_other_fields(pdf: Pdf) -> None:
    """A form field is copied with its whole family, which may hold the values of other pages."""
    shown = {each.objgen for page in pdf.pages for each in page.get(Name.Annots, ())}

    def is_shown(field: pikepdf.Object) -> bool:
        if Name.Kids not in field:
            return field.objgen in shown
        field.Kids = Array(filter(is_shown, field.Kids))
        return len(field.Kids) > 0

    pdf.Root.AcroForm.Fields = Array(filter(is_shown, pdf.Root.AcroForm.Fields))
