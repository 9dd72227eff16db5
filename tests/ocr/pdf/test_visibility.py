"""The text of a PDF page is what a person sees on it."""

import pikepdf
import pytest
from pikepdf import Dictionary, Name

from ocr.searchable.font import unicode_map
from tests.ocr.specimens import drawn, edited, overlaid, read, scanned
from tests.printing import LETTER

SUM = b"BT /F1 12 Tf 20 100 Td (Settled for 47,500 euros) Tj ET "
OVER_SUM = b"77 97 39 13 re f "
SECRET = b"BT /F1 12 Tf 20 60 Td (Margin 38) Tj ET "
OVER_GARDEN = [0, 109, 360, 123]  # the first line of the scanned letter


def codes(page):
    return [notice.code for notice in page.warnings]


def annotated(data, **entries):
    def add(pdf, page):
        page.Annots = [pdf.make_indirect(Dictionary(Type=Name.Annot, F=4, **entries))]

    return edited(data, add)


def black_box(data, rect):
    return annotated(data, Subtype=Name.Square, Rect=rect, IC=[0, 0, 0], C=[0, 0, 0])


@pytest.mark.parametrize(
    "make",
    [
        lambda: drawn(SUM + OVER_SUM),
        lambda: drawn(OVER_SUM + SUM),
        lambda: drawn(SUM + b"1 g " + OVER_SUM),
        lambda: drawn(SUM + b"13 w 77 103.5 m 116 103.5 l S"),
        lambda: drawn(SUM + b"39 0 0 13 77 97 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI"),
        lambda: overlaid(drawn(SUM), drawn(OVER_SUM)),
        lambda: black_box(drawn(SUM), [77, 97, 116, 110]),
    ],
    ids=["black box", "black on black", "white-out", "marker", "image", "form", "annotation"],
)
def test_covered_words_are_left_out_with_a_warning(tmp_path, make):
    for trust in (False, True):
        (page,) = read(tmp_path, make(), trust_text=trust)
        assert (page.text.split(), codes(page)) == (["Settled", "for", "euros"], ["hidden_text"])


@pytest.mark.parametrize("state", [b"1 g ", b"3 Tr ", b"0 0 9 9 re W n "])
def test_white_invisible_and_clipped_text_is_left_out(tmp_path, state):
    (page,) = read(tmp_path, drawn(SUM + state + SECRET))
    assert (page.text, codes(page)) == ("Settled for 47,500 euros", ["hidden_text"])


@pytest.mark.parametrize(
    "frame",
    [
        b"4 w 10 50 200 30 re S ",
        b"10 50 m 210 50 l 210 80 l 10 80 l 10 77 l 207 77 l 207 53 l 10 53 l f ",
        b"q 10 50 200 3 re W n 10 50 200 30 re f Q ",
    ],
    ids=["stroked", "one outline", "clipped"],
)
def test_white_text_inside_a_dark_frame_is_left_out(tmp_path, frame):
    (page,) = read(tmp_path, drawn(SUM + frame + b"1 g " + SECRET))
    assert (page.text, codes(page)) == ("Settled for 47,500 euros", ["hidden_text"])


def test_a_layer_that_is_off_is_left_out_even_under_one_that_is_on(tmp_path):
    def switch_off(pdf, page):
        layer = pdf.make_indirect(Dictionary(Type=Name.OCG, Name="Trade"))
        pdf.Root.OCProperties = Dictionary(OCGs=[layer], D=Dictionary(OFF=[layer]))
        page.Resources.Properties = Dictionary(L=layer)

    content = b"/OC /L BDC " + SECRET.replace(b" 60 ", b" 100 ") + b"EMC " + SUM
    (page,) = read(tmp_path, edited(drawn(content), switch_off))
    assert (page.text, codes(page)) == ("Settled for 47,500 euros", ["hidden_text"])


def test_only_the_covered_digits_of_a_number_are_left_out(tmp_path):
    (page,) = read(tmp_path, drawn(b"BT /F1 10 Tf 20 60 Td (11112222) Tj ET 19 57 23.2 12 re f"))
    assert page.text == "2222"


def test_the_clipped_end_of_a_word_is_left_out(tmp_path):
    content = b"0 0 42 99 re W n BT /F1 10 Tf 20 60 Td (11) Tj (112222) Tj ET"
    assert read(tmp_path, drawn(content))[0].text == "1111"


def test_a_retyped_amount_replaces_the_old_one(tmp_path):
    retyped = b"1 g " + OVER_SUM + b"0 g BT /F1 12 Tf 78 100 Td (12,000) Tj ET"
    assert read(tmp_path, drawn(SUM + retyped))[0].text == "Settled for 12,000 euros"


@pytest.mark.parametrize(
    "content",
    [
        b"10 90 200 30 re f 1 g " + SUM,
        b"10 90 200 30 re 10 20 200 30 re f 1 g " + SUM,
        SUM + b"10 90 200 30 re 12 92 196 26 re f*",
        SUM + b"1 g 10 90 200 30 re f 0 g " + SUM,
    ],
    ids=["white on black", "on one of two bands", "framed", "painted again"],
)
def test_visible_text_is_kept_without_a_warning(tmp_path, content):
    (page,) = read(tmp_path, drawn(content))
    assert (page.text, codes(page)) == ("Settled for 47,500 euros", [])


def test_a_redacted_line_of_a_scan_is_not_read_nor_taken_from_old_ocr(tmp_path):
    old = drawn(b"BT /F1 12 Tf 3 Tr 60 112 Td (garden) Tj 0 -17 Td (warehouse) Tj ET")
    data = black_box(overlaid(scanned(), old), OVER_GARDEN)
    for trust in (False, True):
        (page,) = read(tmp_path, data, trust_text=trust)
        assert "warehouse" in page.text and "garden" not in page.text
        assert "hidden_text" in codes(page)


def test_a_note_typed_on_a_scan_appears_once_and_hides_what_its_background_covers(tmp_path):
    def add(pdf, page):
        content = b"1 g 0 0 360 14 re f 0 g BT /F1 12 Tf 2 3 Td (Cancelled) Tj ET"
        font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
        form = pdf.make_stream(content, Subtype=Name.Form, BBox=[0, 0, 360, 14])
        form.Resources = Dictionary(Font=Dictionary(F1=font))
        note = Dictionary(Subtype=Name.FreeText, Rect=OVER_GARDEN, Contents="Cancelled")
        note.AP = Dictionary(N=form)
        page.Annots = [pdf.make_indirect(note)]

    (page,) = read(tmp_path, edited(scanned(), add))
    assert page.text.count("Cancelled") == 1 and "garden" not in page.text


BODY = (
    b"BT /F1 10 Tf 14 TL 20 130 Td "
    + b"(Steel shelving twelve units at 84.50 each) ' " * 6
    + b"ET "
)


@pytest.mark.parametrize(
    "mark",
    [
        b"0.85 g BT /F1 14 Tf 0.8 0.6 -0.6 0.8 60 40 Tm (DRAFT COPY) Tj ET",
        b"0.85 g BT /F1 30 Tf 20 70 Td (DRAFT COPY) Tj ET",
        b"1 0 0 rg BT /F1 14 Tf 0.96 0.28 -0.28 0.96 60 60 Tm (DRAFT COPY) Tj ET",
    ],
    ids=["slanted", "level", "red stamp"],
)
def test_a_watermark_is_kept_apart_from_the_body(tmp_path, mark):
    (page,) = read(tmp_path, drawn(BODY + mark))
    assert page.text.splitlines() == ["Steel shelving twelve units at 84.50 each"] * 6
    assert [line.text for line in page.watermarks] == ["DRAFT COPY"]


def test_a_pale_title_and_a_slanted_label_are_no_watermarks(tmp_path):
    label = b"0.6 g BT /F1 8 Tf 0.7 0.7 -0.7 0.7 280 20 Tm (March) Tj ET "
    (page,) = read(tmp_path, drawn(BODY + label + b"0.7 g BT /F1 30 Tf 20 145 Td (INVOICE) Tj ET"))
    assert not page.watermarks and {"INVOICE", "March"} <= set(page.text.split())


def test_a_stamp_annotation_is_read_apart_from_the_body(tmp_path):
    def add(pdf, page):
        content = b"1 0 0 rg BT /F1 24 Tf 5 8 Td (APPROVED) Tj ET"
        form = pdf.make_stream(content, Subtype=Name.Form, BBox=[0, 0, 150, 35])
        form.Resources = page.Resources
        stamp = Dictionary(Subtype=Name.Stamp, Rect=[50, 70, 200, 105], AP=Dictionary(N=form))
        page.Annots = [pdf.make_indirect(stamp)]

    (page,) = read(tmp_path, edited(drawn(BODY), add))
    assert [line.text for line in page.watermarks] == ["APPROVED"] and len(page.words) == 42


@pytest.mark.parametrize(
    ("make", "struck"),
    [
        (lambda: drawn(SUM + b"78 103.5 m 115 103.5 l S"), ["47,500"]),
        (lambda: drawn(SUM + b"78 98.5 m 115 98.5 l S"), []),
        (lambda: drawn(SUM + b"0 103.5 m 360 103.5 l S"), []),
        (
            lambda: annotated(
                drawn(SUM),
                Subtype=Name.StrikeOut,
                Rect=[78, 97, 115, 110],
                QuadPoints=pikepdf.Array([78, 110, 115, 110, 78, 97, 115, 97]),
            ),
            ["47,500"],
        ),
    ],
    ids=["line", "underline", "grid line", "annotation"],
)
def test_struck_words_are_marked(tmp_path, make, struck):
    assert [word.text for word in read(tmp_path, make())[0].words if word.struck] == struck


def test_a_strike_out_annotation_marks_the_words_of_a_scan(tmp_path):
    quad = pikepdf.Array([0, 120, 360, 120, 0, 107, 360, 107])
    data = annotated(scanned(), Subtype=Name.StrikeOut, Rect=OVER_GARDEN, QuadPoints=quad)
    (page,) = read(tmp_path, data)
    assert [word.text for word in page.words if word.struck] == LETTER[0].split()


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_hidden_struck_and_raised_text_is_found_on_a_rotated_page(tmp_path, rotation):
    def rotate(pdf, page):
        page.Rotate, page.UserUnit = rotation, 2

    mark = b"BT /F1 12 Tf 20 60 Td (Paid 840) Tj /F1 7 Tf 4 Ts (1) Tj ET 20 63.5 m 45 63.5 l S"
    (page,) = read(tmp_path, edited(drawn(SUM + OVER_SUM + mark), rotate))
    assert page.text.split() == ["Settled", "for", "euros", "Paid", "840¹"]
    assert [word.text for word in page.words if word.struck] == ["Paid"]


def test_an_invisible_layer_over_text_that_does_not_extract_is_old_ocr(tmp_path):
    def blank(pdf, page):
        font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name("/Times-Roman"))
        font.ToUnicode = unicode_map(pdf, {f"{code:02x}": " " for code in range(256)}, 1)
        page.Resources.Font.F2 = pdf.make_indirect(font)

    content = SUM + SECRET.replace(b"F1", b"F2") + b"3 Tr " + SECRET.replace(b"38", b"3B")
    (page,) = read(tmp_path, edited(drawn(content), blank))
    assert (page.lines[1].text, codes(page)) == ("Margin 38", ["old_ocr_replaced"])


def test_a_row_that_a_printer_driver_draws_once_for_each_band_is_read_once(tmp_path):
    amounts = [f"{number}18" for number in range(1, 13)]
    row = "".join(
        f"BT /F1 9 Tf {10 + 28 * column} 100 Td ({amount}) Tj ET "
        for column, amount in enumerate(amounts)
    )
    upper, lower = (f"q 0 {band} re W n {row}Q " for band in ("105.5 360 50", "50 360 55.5"))

    (page,) = read(tmp_path, drawn((upper + lower).encode()))

    assert (page.text.split(), codes(page)) == (amounts, [])


def test_bands_that_each_draw_only_their_own_characters_are_merged_by_position(tmp_path):
    # The upper band leaves out the point, which lies wholly in the lower one.
    upper = b"q 0 103 360 50 re W n BT /F1 9 Tf 20 100 Td [(55) -278 (3)] TJ ET Q "
    lower = b"q 0 50 360 53 re W n BT /F1 9 Tf 20 100 Td (55.3) Tj ET Q"

    (page,) = read(tmp_path, drawn(upper + lower))

    assert (page.text, codes(page)) == ("55.3", [])


def test_a_clipped_word_is_no_band_of_the_word_that_is_typed_over_it(tmp_path):
    old = b"q 20 95 22 20 re W n BT /F1 12 Tf 20 100 Td (First paid) Tj ET Q "
    new = b"1 g 15 95 80 20 re f 0 g BT /F1 12 Tf 20 100.5 Td (PTO) Tj ET"

    assert read(tmp_path, drawn(old + new))[0].text == "PTO"


def test_a_tiny_white_marker_on_a_rule_is_hidden(tmp_path):
    marker = b"20 58 200 5 re f 1 g BT /F1 1 Tf 20 60 Td (*start*summary) Tj ET"
    (page,) = read(tmp_path, drawn(b"BT /F1 12 Tf 20 100 Td (Balance) Tj ET " + marker))
    assert page.text == "Balance"


def test_what_a_signature_field_shows_is_read_as_a_stamp(tmp_path):
    def add(pdf, page):
        content = b"BT /F1 14 Tf 5 8 Td (Signed 2017-11-18) Tj ET"
        form = pdf.make_stream(content, Subtype=Name.Form, BBox=[0, 0, 150, 35])
        form.Resources = page.Resources
        field = Dictionary(Subtype=Name.Widget, FT=Name.Sig, T="Signature", AP=Dictionary(N=form))
        field.Rect = [50, 70, 200, 105]
        page.Annots = [pdf.make_indirect(field)]
        pdf.Root.AcroForm = Dictionary(Fields=page.Annots)

    (page,) = read(tmp_path, edited(drawn(BODY), add))
    assert [line.text for line in page.watermarks] == ["Signed 2017-11-18"]


def test_what_the_edge_of_the_page_cuts_off_is_left_out_with_a_warning(tmp_path):
    (page,) = read(tmp_path, drawn(b"BT /F1 12 Tf 290 100 Td (Date: 13/02/2026 in Lisbon) Tj ET"))
    assert (page.text, [each.code for each in page.warnings]) == ("Date: 13/02/2", ["hidden_text"])


def test_slivers_between_the_strokes_of_a_marker_do_not_reveal_a_number(tmp_path):
    text = b"BT /F1 12 Tf 20 100 Td (Account 47508 == open) Tj ET "
    strokes = b"3.5 w 66 102.2 m 101 102.2 l 66 106.2 m 101 106.2 l S"
    (page,) = read(tmp_path, drawn(text + strokes))
    assert (page.text.split(), codes(page)) == (["Account", "==", "open"], ["hidden_text"])
