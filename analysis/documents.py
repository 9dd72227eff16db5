"""Find the documents in a file, each as a range of its pages.

Attachments and patch-T sheets always part documents, and the option `split` adds one more rule.
Web processes import this module, so it loads nothing heavy.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple, Self

from msgspec import Struct

from ocr import DocumentError, Page
from ocr.page import Barcode, Part, Subdocument

PATCH_T = re.compile(r"PATCH[ _-]?T", re.IGNORECASE)
RULE = re.compile(
    r"(?i:(blank)(?::([1-9]\d{0,5}))?|(pages):([1-9]\d{0,5})|(barcode))(?(5)(?::(.*))?)"
)
MAX_RULE_LENGTH = 200
MAX_NAME_LENGTH = 255
MAX_SEPARATOR_WORDS = 100  # unless its bars show that the sheet was printed as a separator
# A label, such as an archive number. Addresses, payment data and products' codes make poor names.
LABEL = re.compile(r"(?!.*://)[ -~]{1,40}")
PRODUCT_FORMATS = ("EAN", "UPC", "ISBN", "DataBar")


class Split(NamedTuple):
    """The option `split`. At most one member is set."""

    blank: int = 0  # this many blank pages in a row end a document
    pages: int = 0  # every document has this many pages, blank ones included
    prefix: str | None = None  # a barcode that starts so begins a document

    @classmethod
    def parse(cls, text: str) -> Self:
        if not text:
            return cls()
        match = RULE.fullmatch(text) if text.isprintable() else None
        if not match or len(text) > MAX_RULE_LENGTH:
            raise DocumentError(
                "invalid_request",
                "split must be blank, blank:<pages in a row>, barcode:<prefix> or pages:<number>, "
                "such as barcode:ASN or pages:2.",
            )
        blank, run, pages, count, _, prefix = match.groups()
        if blank:
            return cls(blank=int(run or 1))
        return cls(pages=int(count)) if pages else cls(prefix=prefix or "")


class Contents(Struct):
    """Each page of a file is in exactly one document, or else in one of the other two lists."""

    documents: list[Subdocument] = []
    blank_pages: list[int] = []
    separator_pages: list[int] = []


def find_documents(pages: Iterable[Page], split: str = "") -> Contents:
    """Take the pages once, in order, and keep none of them."""
    splitter = _Splitter(Split.parse(split))
    for page in pages:
        splitter.add(page)
    splitter.end_part()
    return splitter.contents


class _Splitter:
    def __init__(self, rule: Split) -> None:
        self.rule, self.contents = rule, Contents()
        self._part: Part | None = None
        self._current: Subdocument | None = None
        self._separator_label: str | None = None  # it names the document that follows
        self._counted = self._blank_run = self._part_start = 0

    def add(self, page: Page) -> None:
        if page.part and page.part != self._part:
            self.end_part()
            self._part, self._part_start = page.part, page.number
        self._blank_run = self._blank_run + 1 if page.is_blank else 0
        codes = [code for code in page.barcodes if not _is_patch_t(code)]
        if page.patch_codes or len(codes) < len(page.barcodes):
            label = self._label(codes) or self._separator_label
            self._end_document()
            if is_separator(page):
                self._separator_label = label
                self.contents.separator_pages.append(page.number)
                return
        if page.is_blank:
            self._add_blank(page)
        else:
            self._add_printed(page, self._label(codes))
        if self.rule.pages and self._counted == self.rule.pages:
            self._end_document()

    def end_part(self) -> None:
        """An attachment that looks blank, such as a plain picture, is a document all the same."""
        self._end_document()
        documents, blank = self.contents.documents, self.contents.blank_pages
        if self._part and not (documents and documents[-1].pages[0] >= self._part_start):
            first = bisect_left(blank, self._part_start)
            if blank[first:]:
                self._begin_document(self._part.name).pages.extend(blank[first:])
                del blank[first:]

    def _begin_document(self, name: str | None) -> Subdocument:
        documents = self.contents.documents
        documents.append(Subdocument(len(documents) + 1, [], name and name[:MAX_NAME_LENGTH]))
        return documents[-1]

    def _add_blank(self, page: Page) -> None:
        self.contents.blank_pages.append(page.number)
        is_back_of_separator = self.contents.separator_pages[-1:] == [page.number - 1]
        self._counted += not is_back_of_separator
        if self._current and self._blank_run == self.rule.blank:
            self._end_document()

    def _add_printed(self, page: Page, label: str | None) -> None:
        is_by_barcode = self.rule.prefix is not None
        if label and is_by_barcode:
            self._end_document()
        if not self._current:
            attachment = self._part.name if self._part else None
            name = (
                self._separator_label or (label if is_by_barcode else None) or attachment or label
            )
            self._current, self._separator_label = self._begin_document(name), None
        self._current.pages.append(page.number)
        self._counted += 1

    def _end_document(self) -> None:
        self._current, self._separator_label, self._counted = None, None, 0

    def _label(self, codes: list[Barcode]) -> str | None:
        """The first text with the rule's prefix, or without that rule the first short one."""
        if (prefix := self.rule.prefix) is not None:
            return next((code.text for code in codes if code.text.startswith(prefix)), None)
        labels = (c for c in codes if not c.format.startswith(PRODUCT_FORMATS))
        return next((code.text for code in labels if LABEL.fullmatch(code.text)), None)


def is_separator(page: Page) -> bool:
    """Whether it is only a patch-T sheet. A page of text with the code begins a document instead.

    Ready-made sheets have long instructions, but also bars at several edges or all along one.
    """
    if not (page.patch_codes or any(map(_is_patch_t, page.barcodes))):
        return False
    length = sum(max(box.width, box.height) for box in page.patch_codes)
    return len(page.words) <= MAX_SEPARATOR_WORDS or length > min(page.width, page.height) / 2


def _is_patch_t(code: Barcode) -> bool:
    return bool(PATCH_T.fullmatch(code.text.strip()))
