import io

import pikepdf
import pytest
from pikepdf import Dictionary, Name

from ocr import Page
from ocr.searchable.font import unicode_map
from tests.layers import (
    PROSE,
    READERS,
    blank_pdf,
    line_of,
    looks_the_same,
    page_of,
    pdfium_text,
    searchable,
    vera,
)
from tests.printing import typeset

HELVETICA = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
FONTS = Dictionary(F=HELVETICA)
NEW = ["fresh reading"]


def drawn(content, form=None):
    """A PDF of one page, on which /X draws `form`."""
    pdf, buffer = blank_pdf(Resources=Dictionary(Font=FONTS)), io.BytesIO()
    pdf.pages[0].Contents = pdf.make_stream(content)
    if form:
        box, resources = [0, 0, 595, 842], Dictionary(Font=FONTS)
        stream = pdf.make_stream(form, Subtype=Name.Form, BBox=box, Resources=resources)
        pdf.pages[0].Resources.XObject = Dictionary(X=stream)
    pdf.save(buffer)
    return buffer.getvalue()


def garbled(*lines):
    """A PDF whose embedded font maps every glyph to the wrong letter, under a sound stamp."""

    def draw(canvas):
        canvas.setFont(vera(), 12)
        for row, line in enumerate(lines):
            canvas.drawString(60, 763 - 15 * row, line)
        canvas.setFont("Helvetica", 12)
        canvas.drawString(60, 133, "RECEIVED")

    pdf, buffer = pikepdf.open(io.BytesIO(typeset(draw))), io.BytesIO()
    for font in pdf.pages[0].Resources.Font.values():
        if Name.ToUnicode in font:
            font.ToUnicode = unicode_map(pdf, {f"{code:02x}": "Ж" for code in range(256)}, 1)
    pdf.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("content", "form"),
    [
        (b"BT /F 12 Tf 3 Tr 60 760 Td (stale) Tj 14 TL (stale) ' [(sta) 5 (le)] TJ ET", None),
        (b"/X Do", b"BT /F 12 Tf 3 Tr 60 760 Td (stale) Tj ET"),
        (b"3 Tr /X Do /X Do", b"9 9 50 50 re f BT /F 12 Tf 60 760 Td (stale) Tj ET"),
        (b"BT /F 12 Tf 60 760 Td (stale) Tj ET 1 g 0 0 595 842 re f", None),
        (b"BT /F 12 Tf 3 Tr /Span <</ActualText (stale)>> BDC 60 760 Td (x) Tj EMC ET", None),
    ],
    ids=["in the page", "in a form", "mode set outside the form", "under the scan", "actual text"],
)
def test_an_old_layer_is_replaced_and_nothing_turns_visible(tmp_path, read, content, form):
    original = drawn(content, form)
    path = searchable(original, [page_of(NEW, replaces_text=True)], tmp_path)
    assert read(path).split() == ["fresh", "reading"]
    assert looks_the_same(original, path)


@pytest.mark.parametrize(
    "stamp",
    [
        b"60 133 Td (stale) Tj 0 Tr (PAID) Tj",
        b"14 TL 60 161 Td (stale) ' 1 2 (stale) \" 0 Tr 0 0 Td (PAID) Tj",
    ],
)
def test_real_text_among_the_old_layer_stays_where_it_was(tmp_path, stamp):
    original = drawn(b"BT /F 12 Tf 3 Tr %b ET" % stamp)
    page = page_of(NEW, replaces_text=True)
    page.lines.append(line_of("PAID", top=700, scanned=False))
    path = searchable(original, [page], tmp_path)
    assert pdfium_text(path).split() == ["fresh", "reading", "PAID"]
    assert looks_the_same(original, path)


@pytest.mark.parametrize("read", READERS)
def test_garbage_no_longer_extracts_while_a_sound_stamp_does(tmp_path, read):
    original = garbled(*PROSE)
    assert "Ж" in pdfium_text(original)
    page = page_of(PROSE, replaces_text=True)
    page.lines.append(line_of("RECEIVED", top=700, scanned=False))
    path = searchable(original, [page], tmp_path)
    assert sorted(read(path).split()) == sorted(page.text.split())
    assert looks_the_same(original, path)


def test_a_page_that_shares_the_font_and_form_keeps_its_text(tmp_path):
    pdf = pikepdf.open(io.BytesIO(drawn(b"/X Do", b"BT /F 12 Tf 60 760 Td (shared) Tj ET")))
    first = pdf.pages[0]
    first.Resources = pdf.make_indirect(first.Resources)
    second = pdf.add_blank_page()
    second.Resources, second.Contents = first.Resources, first.Contents
    texts = pdfium_text(searchable(pdf, [page_of(NEW, replaces_text=True)], tmp_path)).split("\f")
    assert [text.split() for text in texts] == [["fresh", "reading"], ["shared"]]


def test_further_passes_neither_double_the_text_nor_grow_the_file(tmp_path):
    page = page_of(PROSE, replaces_text=True, skew=3)
    first = data = searchable(drawn(b"9 9 50 50 re f"), [page], tmp_path).read_bytes()
    for _ in range(3):
        data = searchable(data, [page], tmp_path).read_bytes()
    assert pdfium_text(data) == page.text
    assert len(data) < len(first) + 200


def test_a_form_that_draws_itself_and_bad_operands_do_no_harm(tmp_path):
    pdf = pikepdf.open(
        io.BytesIO(drawn(b"Q EMC /a cm Tf Do /X Do", b"BT 3 Tr /F 9 Tf (stale) Tj ET /X Do"))
    )
    form = pdf.pages[0].Resources.XObject.X
    form.Resources.XObject = Dictionary(X=form)
    page = Page(1, 595, 842, [line_of("fresh")], replaces_text=True)
    assert "fresh" in pdfium_text(searchable(pdf, [page], tmp_path))


def test_inline_images_survive_the_rewriting(tmp_path):
    image = b"q 90 0 0 90 9 9 cm BI /W 2 /H 1 /BPC 8 /CS /G ID \x20\x80 EI Q "
    hidden = b"BT 3 Tr /F 9 Tf 60 60 Td (stale) Tj ET "
    original = drawn(hidden + image + b"1 0 0 1 200 0 cm /X Do", image + hidden)
    path = searchable(original, [page_of(NEW, replaces_text=True)], tmp_path)
    assert pdfium_text(path).split() == ["fresh", "reading"]
    assert looks_the_same(original, path)


def test_garbled_text_in_a_composite_font_that_is_not_embedded_no_longer_extracts(tmp_path):
    with pikepdf.open(io.BytesIO(drawn(b"BT /F 12 Tf 60 760 Td <00240025> Tj ET", None))) as pdf:
        glyphs = Dictionary(Subtype=Name.CIDFontType2, BaseFont=Name.Arial, FontDescriptor={})
        font = Dictionary(Type=Name.Font, Subtype=Name.Type0, DescendantFonts=[glyphs])
        font.Encoding = Name("/Identity-H")
        font.ToUnicode = unicode_map(pdf, {"0024": "q", "0025": "z"}, 2)
        pdf.pages[0].Resources.Font = Dictionary(F=font)
        pdf.save(original := io.BytesIO())
    path = searchable(original.getvalue(), [page_of(NEW, replaces_text=True)], tmp_path)
    assert pdfium_text(path).split() == ["fresh", "reading"]
    assert looks_the_same(original.getvalue(), path)
