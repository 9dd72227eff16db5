"""Plain text, delimited text and HTML."""

import random

import pypdfium2 as pdfium
import pytest

from ocr import DocumentError
from ocr.convert import charsets, fonts

SCRIPTS = [
    "Grüße, “quoted” — ﬁne Ελληνικά Русский",
    "مرحبا بالعالم 123 (اختبار) docflow test نص",
    "שלום עולם, מחיר 1,234.50 ₪",
    "नमस्ते क्षत्रिय สวัสดี 你好，世界。 한국어 👍🏽 e\u0301",
]


def test_text_in_any_script_is_kept_exactly_even_without_fonts(read, monkeypatch):
    assert read("\n".join(SCRIPTS).encode()).text.split("\n") == SCRIPTS
    monkeypatch.setattr(fonts, "_font_with", lambda *_: fonts._bundled())
    done = read("\n".join(SCRIPTS).encode("utf-16"))
    assert (done.text.split("\n"), done.warnings, done.names) == (SCRIPTS, [], [])
    in_pdf = pdfium.PdfDocument(done.folder / "searchable.pdf")[0].get_textpage().get_text_range()
    assert "Ελληνικά" in in_pdf and "你好，世界。" in in_pdf


def test_wrapping_loses_nothing_and_stays_on_the_page(read):
    chosen = random.Random(1).choices
    pieces = ["a", "word", " ", " ", "\t", "\n", "漢字かな。", "שלום", "x" * 130, "y" * 700, "1,5"]
    text = "".join(chosen(pieces, k=1500))
    done = read(text.encode(), outputs=("text",))
    assert "".join(done.text.split()) == "".join(text.split()) and len(done.pages) > 3
    for page in done.pages:
        assert all(0 < w.box.left <= w.box.right < page.width for w in page.words)
        assert page.words[-1].box.bottom < page.height


def test_a_long_address_is_not_cut(read):
    address = "https://example.org/" + "segment/" * 25
    assert address in read(f"See {address} for more.".encode()).text.split()


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("Grüße aus Köln für 5 €", "cp1252", ""),
        ("Grüße aus Köln für 5 €", "cp1252", "iso-8859-1"),
        ("Grüße aus Köln", "utf-8", "iso-8859-1"),
        ("Grüße aus Köln", "cp1252", "utf-8"),
        ("Grüße aus Köln", "utf-16-be", "no-such-set"),
        ("Счёт на оплату за услуги по договору поставки", "cp1251", ""),
        ("請求書をお送りします。ご確認ください。", "cp932", ""),
        ("請求書", "iso2022_jp", ""),
        ("位", "gbk", "gb2312"),  # which is also valid UTF-8
        ("朱镕基", "gbk", "gb2312"),
    ],
)
def test_character_sets(text, encoding, declared):
    assert charsets.decode(text.encode(encoding), declared) == text


def test_delimited_text_is_one_table_over_many_pages(read):
    rows = [["Item", "Note", "Price"], *([f"Pen {n}", "", f"{n},50"] for n in range(150))]
    done = read("\n".join(map(";".join, rows)).encode(), "prices.csv")
    assert done.tables == [rows] and len(done.pages) == 4


def test_html_keeps_its_structure_and_hides_what_a_browser_hides(read):
    done = read(
        b"""<html><title>Tab</title><script>run()</script><h1>Order</h1>
        <table><tr><td><h2>Items</h2><div style="display: none">Preview</div>
        <table><tr><th colspan=2>Goods<tr><td>Pen<td>4.50<tr><td>Ink m<sup>2</sup><td></table>
        </table><ol start=3><li>Pay <b>now</b></ol></html><p>Footer"""
    )
    assert done.text == "Order\nItems\nGoods\nPen 4.50\nInk m²\n3. Pay now\nFooter"
    assert done.tables == [[["Goods"], ["Pen", "4.50"], ["Ink m²", ""]]]
    assert done.markdown.startswith("# Order\n\n## Items\n")


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"<!DOCTYPE html><p>Log in to download", "invoice.pdf"),
        (b"Access denied", "scan.JPG"),
        (b"Access denied", "report.docx"),
        (b"Access denied", "document"),
        (b"JVBERi0xLjQK", "encoded.txt"),
        (bytes(range(256)), "notes.txt"),
        (b"%PDF-1.7\n%%EOF\n%docflow-conversion\n", "forged.pdf"),
    ],
)
def test_what_is_not_the_document_that_was_meant_is_refused(read, content, name):
    with pytest.raises(DocumentError) as refusal:
        read(content, name)
    assert refusal.value.code == "unsupported_type"


def test_a_price_that_is_struck_out_stays_apart_from_the_new_one(read):
    done = read(b"<html><p>Now <s>99</s>89, <s>and</s>.", "offer.html", outputs=("text",))
    assert done.text == "Now 99 89, and."
