import random

import pytest

from analysis.documents import Contents, Split, find_documents
from ocr import Box, DocumentError, Line, Page, Word
from ocr.page import Barcode, Part

BOX = Box(10, 10, 90, 20)


def contents(batch: str, split: str = "") -> Contents:
    """Each word is a page: `x` printed, `_` blank, `T` a patch sheet, else a barcode's text.

    `+` joins what is on one page, `long` is much text, and `@name` begins an attachment.
    """
    pages, part = [], None
    for number, description in enumerate(batch.split(), 1):
        page = Page(number, 595, 842, is_blank="_" in description)
        for each in description.split("+"):
            if each.startswith("@"):
                part = Part(number, each[1:] or None)
            elif each == "long":
                page.lines = [Line([Word("word", BOX, 10)] * 300)]
            elif each not in "x_?":
                page.barcodes.append(Barcode("Code39", "PATCHT" if each == "T" else each, BOX))
        page.part = None if description == "?" else part
        pages.append(page)
    return find_documents(pages, split)


@pytest.mark.parametrize(
    ("batch", "split", "expected"),
    [
        ("x x x", "", {(1, 2, 3): None}),
        ("ASN1 _ x T x", "", {(1, 3): "ASN1", (5,): None}),
        ("T _ x _ T T x x T _", "", {(3,): None, (7, 8): None}),
        ("_ _", "", {}),
        ("x T+long x", "", {(1,): None, (2, 3): None}),
        ("x T+CASE7 T x x", "", {(1,): None, (4, 5): "CASE7"}),
        ("https://example.com/pay x", "", {(1, 2): None}),
        ("x x _ _ x _", "blank", {(1, 2): None, (5,): None}),
        ("x _ x x _ _ x _ _ _ x", "blank:2", {(1, 3, 4): None, (7,): None, (11,): None}),
        ("Z9 ASN1 Z8 _ Z7+ASN2", "barcode:ASN", {(1,): None, (2, 3): "ASN1", (5,): "ASN2"}),
        ("A1 x A1 B2", "barcode:", {(1, 2): "A1", (3,): "A1", (4,): "B2"}),
        ("x x x _ x", "pages:2", {(1, 2): None, (3,): None, (5,): None}),
        ("x T _ x x x", "pages:2", {(1,): None, (4, 5): None, (6,): None}),
        ("@ @a.pdf+Z9 ? x @a.pdf", "", {(1,): None, (2, 3, 4): "a.pdf", (5,): "a.pdf"}),
        ("@a.png+_ @b.pdf _ @c.tif+_ _", "", {(1,): "a.png", (2,): "b.pdf", (4, 5): "c.tif"}),
        ("@scan.pdf ASN1 x", "barcode:ASN", {(1,): "scan.pdf", (2, 3): "ASN1"}),
    ],
)
def test_pages_are_divided_and_named(batch, split, expected):
    documents = contents(batch, split).documents
    assert {tuple(each.pages): each.name for each in documents} == expected
    assert [each.number for each in documents] == list(range(1, len(expected) + 1))


def test_every_page_is_accounted_for_once():
    chance = random.Random(1)
    for _ in range(200):
        kinds = chance.choices(["x", "_", "T", "ASN1", "@a", "T+long", "?"], k=12)
        found = contents(" ".join(kinds), chance.choice(["", "blank", "pages:3", "barcode:A"]))
        kept = [number for each in found.documents for number in each.pages]
        assert kept == [n for n, kind in enumerate(kinds, 1) if kind not in "_T"]
        assert found.blank_pages == [n for n, kind in enumerate(kinds, 1) if kind == "_"]
        assert found.separator_pages == [n for n, kind in enumerate(kinds, 1) if kind == "T"]


def test_a_prefix_keeps_its_capitals_and_colons():
    assert Split.parse("Barcode:Tag:a") == Split(prefix="Tag:a")


@pytest.mark.parametrize(
    "text", ["pages", "pages:0", "pages:-1", "pages:2x", "blank:", "barcodes", "barcode:\0", "odd"]
)
def test_an_unknown_rule_is_refused_with_the_choices(text):
    with pytest.raises(DocumentError, match="split must be blank"):
        Split.parse(text)
