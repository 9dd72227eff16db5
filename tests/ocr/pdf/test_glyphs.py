"""Characters and drawings that do not extract as a person reads them."""

import io
from pathlib import Path

import pikepdf
import pytest
import reportlab
from pikepdf import Name
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from ocr.pdf.garbage import TextQuality
from ocr.scan.lettering import read_lettering
from ocr.searchable.font import unicode_map
from tests.layers import vera
from tests.ocr.specimens import CARD, drawn, edited, read
from tests.printing import typeset


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (b"(840) Tj /F1 7 Tf 4 Ts (1) Tj", "840¹"),
        (b"($14) Tj /F1 7 Tf 7.5 Ts (99) Tj", "$14⁹⁹"),
        (b"(H) Tj /F1 8 Tf -2 Ts (2) Tj /F1 12 Tf 0 Ts (O boils) Tj", "H₂O boils"),
        (b"/F1 7 Tf 4 Ts (2) Tj /F1 12 Tf 0 Ts (450 units) Tj", "²450 units"),
        (b"(m) Tj /F1 8 Tf 10 4 Td (2) Tj 0 -7 Td (31) Tj", "m² ₃₁"),
        (b"(21) Tj /F1 7 Tf 4 Ts (st) Tj", "21st"),
        (b"(14.) Tj /F1 7 Tf (99) Tj", "14.99"),
        (b"(of) Tj 1 0 0 rg (fice) Tj", "office"),
        (b"[(signifi) 139 ( ) 139 (cant staff room)] TJ", "significant staff room"),
        (
            b"[(J) -160 (O) -160 (S)] TJ [-160 (E) -160 (P) -160 (H) -700 (L) -160 (I)] TJ",
            "JOSEPH LI",
        ),
    ],
)
def test_a_word_keeps_its_raised_lowered_and_spaced_out_parts(tmp_path, content, text):
    assert read(tmp_path, drawn(b"BT /F1 12 Tf 20 100 Td %b ET" % content))[0].text == text


def test_a_drop_cap_starts_the_top_line(tmp_path):
    content = b"""BT /F1 46 Tf 20 100 Td (P) Tj ET
    BT /F1 11 Tf 13 TL 52 126 Td (allets that come) Tj (late are sent) ' (back to us) ' ET"""
    assert read(tmp_path, drawn(content))[0].text == "Pallets that come\nlate are sent\nback to us"


def test_lines_printed_over_each_other_are_not_interleaved(tmp_path):
    lines = "Case 2214 Document 26 Filed today", "Matter 2214 Exhibit 27 Served Monday"
    content = "".join(f"BT /F1 12 Tf {20 + 5 * n} 100 Td ({t}) Tj ET " for n, t in enumerate(lines))
    text = read(tmp_path, drawn(content.encode()))[0].text
    assert all(line in text for line in lines)


def mismapped(text, glyph, code):
    """A page on which the font maps one glyph to another character."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, CARD, initialFontName=vera())
    canvas.drawString(20, 100, text)
    canvas.save()

    def remap(pdf, page):
        for font in page.Resources.Font.values():
            if "/ToUnicode" in font:
                table = font.ToUnicode.read_bytes()
                font.ToUnicode.write(table.replace(b"<%04X>" % ord(glyph), b"<%04X>" % ord(code)))

    return edited(buffer.getvalue(), remap)


@pytest.mark.parametrize(
    ("text", "glyph", "code"),
    [
        ("Change −12.4 and −2.5", "−", "\x03"),
        ("−12.4 and −2.5", "−", "7"),
        ("Please conﬁrm the ﬁgures", "ﬁ", "("),
        ("Please conﬁrm the ﬁgures", "ﬁ", "\x0c"),
        ("= 14 in all", "=", "5"),
        ("• Bring the keys", "•", "\uf0a7"),
        ("Paid [ in full ]", "[", "\x03"),
        ("Total £120 today", "£", "\ufffd"),
    ],
)
def test_a_wrongly_mapped_glyph_is_read_from_its_pixels(tmp_path, text, glyph, code):
    (page,) = read(tmp_path, mismapped(text, glyph, code))
    assert (page.text, page.warnings) == (text.replace("ﬁ", "fi"), [])


def test_an_unmapped_euro_sign_that_one_recogniser_takes_for_an_e_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("ocr.pdf.spelling.Speller._read_in_word", lambda *_: "E")
    for text in "Total 11,87 €, paid today", "Block 11 E, first floor":
        assert read(tmp_path, mismapped(text, text.split()[2][0], "\ufffd"))[0].text == text


def test_a_backtick_is_a_rupee_sign_only_if_it_is_as_tall_as_one(tmp_path):
    assert read(tmp_path, mismapped("Pay ¥500 by `ls`", "¥", "`"))[0].text == "Pay ₹500 by `ls`"


def test_a_glyph_that_cannot_be_read_is_flagged(tmp_path, monkeypatch):
    monkeypatch.setattr("ocr.pdf.thresholds.MIN_GLYPH_PROBABILITY", 2)
    (page,) = read(tmp_path, mismapped("Total £120 today", "£", "\ufffd"))
    (warning,), word = page.warnings, page.words[1]
    assert (warning.code, word.confidence) == ("unread_text", 0)
    assert warning.boxes[0].contains(word.box.centre)


def test_drawn_ticks_and_crosses_become_text_but_other_shapes_do_not(tmp_path):
    content = b"""BT /F1 12 Tf 20 100 Td (Tracking) Tj ET 1.5 w
    100 104 m 104 99 l 111 109 l S 140 99 m 150 109 l S 140 109 m 150 99 l S
    180 109 m 185 99 l 190 109 l S 220 99 m 230 104 l 220 109 l f"""
    assert read(tmp_path, drawn(content))[0].text.split() == ["Tracking", "✓", "✗"]


def test_the_dot_of_a_radio_button_is_no_bullet(tmp_path):
    content = b"""BT /F1 12 Tf 40 100 Td (Yes) Tj 0 -30 Td (Keys) Tj ET
    26 98 10 10 re S 29 101 4 4 re f 29 71 4 4 re f"""
    assert read(tmp_path, drawn(content))[0].text == "Yes\n• Keys"


def with_logo():
    logo = Image.new("RGB", (240, 80), "navy")
    font = ImageFont.truetype(Path(reportlab.__file__).with_name("fonts") / "VeraBd.ttf", 52)
    ImageDraw.Draw(logo).text((2, 8), "Oakline", "white", font)
    buffer = io.BytesIO()
    canvas = Canvas(buffer, CARD)
    canvas.drawImage(ImageReader(logo), 20, 140, 60, 20)
    canvas.drawString(20, 100, "Statement for March")
    canvas.save()
    return buffer.getvalue()


def test_the_lettering_of_a_small_logo_is_read(tmp_path):
    (page,) = read(tmp_path, with_logo())
    assert (page.text, page.warnings) == ("Oakline\nStatement for March", [])
    assert page.words[0].box.contains((50, 30))


def form(draw):
    buffer = io.BytesIO()
    canvas = Canvas(buffer, CARD)
    for left, label in (20, "Home"), (120, "Cell"):
        text = canvas.beginText(left, 100)
        text.setFont("ZapfDingbats", 12)
        text.textOut("❒")
        text.setFont("Helvetica", 12)
        text.textOut(label)
        canvas.drawText(text)
    canvas.rect(220, 99, 10, 10)
    draw(canvas)
    canvas.save()
    return buffer.getvalue()


def test_a_tick_that_is_drawn_over_a_typed_box_ticks_it(tmp_path):
    data = form(lambda canvas: canvas.lines([(121, 105, 124, 100), (124, 100, 132, 113)]))
    (page,) = read(tmp_path, data)
    assert page.text == "❒ Home ☑ Cell"
    assert [mark.checked for mark in sorted(page.marks, key=lambda m: m.box)] == [0, 1, 0]


def test_a_pen_annotation_ticks_typed_and_drawn_boxes(tmp_path):
    def tick(pdf, page):
        page.Annots = [
            {
                "/Subtype": Name.Ink,
                "/Rect": [x, 99, x + 12, 113],
                "/InkList": [[x, 105, x + 4, 100, x + 12, 113]],
            }
            for x in (20, 220)
        ]

    (page,) = read(tmp_path, edited(form(lambda _: None), tick))
    assert [mark.checked for mark in sorted(page.marks, key=lambda m: m.box)] == [1, 0, 1]


@pytest.mark.parametrize(("font", "text"), [("USPSIMBStandard", ""), ("Code39Text", "AFTD")])
def test_a_font_that_shows_only_bars_gives_no_words(tmp_path, font, text):
    def rename(pdf, page):
        page.Resources.Font.F1.BaseFont = Name(f"/{font}")

    data = edited(drawn(b"BT /F1 12 Tf 20 100 Td (AFTD) Tj ET"), rename)
    assert read(tmp_path, data, trust_text=True)[0].text == text


def test_text_in_a_font_that_was_traced_from_a_scan_is_read_again(tmp_path):
    def rename(pdf, page):
        for font in page.Resources.Font.values():
            font.BaseFont = Name("/*Courier-Bold-9313")

    (page,) = read(tmp_path, edited(mismapped("Total charges 900.00", "9", "1"), rename))
    assert page.text == "Total charges 900.00"


def test_characters_that_are_drawn_as_one_image_each_are_read(tmp_path):
    font = ImageFont.truetype(Path(reportlab.__file__).with_name("fonts") / "Vera.ttf", 44)
    buffer = io.BytesIO()
    canvas = Canvas(buffer, CARD)
    canvas.drawString(20, 140, "Please return this slip")
    for place, digit in enumerate("20026524"):
        glyph = Image.new("L", (26, 36), 255)
        ImageDraw.Draw(glyph).text((-1, -7), digit, font=font)
        canvas.drawImage(ImageReader(glyph), 20 + 7.5 * place, 40, 5.8, 8)
    canvas.save()
    assert read(tmp_path, buffer.getvalue())[0].text == "Please return this slip\n20026524"


def test_a_word_that_is_written_with_a_viewers_pen_is_read(tmp_path):
    letters = [
        [[0, 0, 0, 16], [0, 8, 10, 8], [10, 0, 10, 16]],
        [[0, 0, 5, 16, 10, 0], [2, 6, 8, 6]],
        [[0, 16, 0, 0, 10, 0]],
        [[10, 16, 0, 16, 0, 0], [0, 8, 8, 8]],
    ]

    def write(pdf, page):
        page.Annots = [
            {
                "/Subtype": Name.Ink,
                "/Rect": [x - 1, 39, x + 11, 57],
                "/InkList": [[v + (x, 40)[n % 2] for n, v in enumerate(line)] for line in lines],
            }
            for x, lines in zip(range(40, 100, 15), letters, strict=True)
        ]

    (page,) = read(tmp_path, edited(form(lambda _: None), write))
    assert [line.text for line in page.watermarks] == ["HALF"]


def test_a_type_3_font_that_is_drawn_in_pixels_has_its_size_measured(tmp_path):
    def add_font(pdf, page):
        page.Resources.Font.F1 = {
            "/Type": Name.Font,
            "/Subtype": Name.Type3,
            "/FontBBox": [0, -10, 42, 39],
            "/FontMatrix": [1, 0, 0, 1, 0, 0],
            "/FirstChar": 73,
            "/LastChar": 73,
            "/Widths": [20],
            "/Encoding": {"/Differences": [73, Name.I]},
            "/CharProcs": {"/I": pdf.make_stream(b"20 0 4 0 16 32 d1 4 0 12 32 re f")},
        }

    data = edited(drawn(b"BT /F1 0.24 Tf 20 100 Td (III) Tj ET"), add_font)
    (word,) = read(tmp_path, data)[0].words
    assert 7 < word.size < 16


def test_a_calculated_field_loses_its_rounding_error(tmp_path):
    data = form(lambda canvas: canvas.acroForm.textfield("8180.999999999999", x=20, y=20))
    assert read(tmp_path, data)[0].widgets[0].value == "8181"


def test_a_box_outside_the_visible_page_is_no_checkbox(tmp_path):
    (page,) = read(tmp_path, form(lambda canvas: canvas.rect(-30, 99, 10, 10)))
    assert len(page.marks) == 3


def test_doubled_digits_survive_a_font_whose_glyphs_are_small_for_its_size(tmp_path):
    def add_font(pdf, page):
        # Each glyph is 0.06 of the nominal size wide, and is drawn with Helvetica.
        glyphs = {f"/{name}": text for name, text in (("one", "1"), ("zero", "0"), ("period", "."))}
        page.Resources.Font.F3 = {
            "/Type": Name.Font,
            "/Subtype": Name.Type3,
            "/FontBBox": [0, 0, 0, 0],
            "/FontMatrix": [0.001, 0, 0, 0.001, 0, 0],
            "/FirstChar": 46,
            "/LastChar": 49,
            "/Widths": [30, 0, 60, 60],
            "/Encoding": {"/Differences": [46, Name.period, 48, Name.zero, Name.one]},
            "/Resources": {"/Font": {"/F1": page.Resources.Font.F1}},
            "/CharProcs": {
                name: pdf.make_stream(
                    b"%d 0 0 0 60 80 d1 BT /F1 108 Tf (%b) Tj ET"
                    % (30 if text == "." else 60, text.encode())
                )
                for name, text in glyphs.items()
            },
        }

    content = b"BT /F1 11 Tf 20 100 Td (Balance due) Tj /F3 100 Tf 70 0 Td (1100.00) Tj ET"
    (page,) = read(tmp_path, edited(drawn(content), add_font))
    assert page.text == "Balance due 1100.00"


def test_a_heading_whose_codes_are_all_shifted_is_read_by_ocr(tmp_path):
    def shift(pdf, page):
        for font in page.Resources.Font.values():
            if "/ToUnicode" in font:
                table = font.ToUnicode.read_bytes()
                for code in b"mnoegtsulR":
                    table = table.replace(b"<%04X>" % code, b"<%04X>" % (code - 47))
                font.ToUnicode.write(table)

    data = edited(mismapped("Segment Results", "S", "9"), shift)
    assert read(tmp_path, data)[0].text == "Segment Results"


def test_numbered_fonts_with_false_weights_are_known_by_their_embedded_names(tmp_path):
    def draw(canvas):
        for row, name in enumerate(["VeraBd", "Vera"]):
            registerFont(TTFont(name, f"{name}.ttf"))
            canvas.setFont(name, 12)
            canvas.drawString(60, 700 - 20 * row, "Depot")

    with pikepdf.open(io.BytesIO(typeset(draw))) as pdf:
        fonts = [font for font in pdf.pages[0].Resources.Font.values() if "/FontDescriptor" in font]
        for number, font in enumerate(fonts):
            font.BaseFont = font.FontDescriptor.FontName = Name(f"/CIDFont+F{number}")
            font.FontDescriptor.StemV, font.FontDescriptor.Flags = 850, 6
        pdf.save(file := io.BytesIO())
    assert [word.bold for word in read(tmp_path, file.getvalue())[0].words] == [True, False]


def test_a_font_that_states_an_absurd_ascent_keeps_its_size_and_its_words(tmp_path):
    def inflate(pdf, page):
        for font in page.Resources.Font.values():
            if "/FontDescriptor" in font:
                font.FontDescriptor.Ascent, font.FontDescriptor.Descent = 29836, -14300
                font.FontDescriptor.FontBBox = [-5000, -31900, 67023, 31400]

    lines = ["By checking this box", "Total amount due 67.09"]
    (page,) = read(tmp_path, edited(typeset(lines, size=CARD, font=vera()), inflate))
    assert page.text.splitlines() == lines
    assert {round(word.size) for word in page.words} == {12}


def test_the_random_prefix_of_a_subset_does_not_make_it_bold(tmp_path, monkeypatch):
    monkeypatch.setattr("ocr.pdf.calls.name", lambda _: "NFDRBX+Arial")
    (page,) = read(tmp_path, drawn(b"BT /F1 12 Tf 20 100 Td (Plain words) Tj ET"))
    assert [word.bold for word in page.words] == [False, False]


def test_an_artificial_italic_keeps_its_spaces(tmp_path):
    content = b"BT /F1 12 Tf 1 0 0.3 1 20 100 Tm [(Fee) -280 (0,26) -280 (21) -280 (%)] TJ ET"
    assert read(tmp_path, drawn(content))[0].text == "Fee 0,26 21 %"


def test_a_drawn_tick_may_be_larger_than_a_checkbox(tmp_path):
    content = b"BT /F1 12 Tf 20 100 Td (Certified) Tj ET 3 w 100 104 m 108 95 l 124 113 l S"
    assert read(tmp_path, drawn(content))[0].text.split() == ["Certified", "✓"]


def test_a_word_of_a_traced_font_keeps_its_letters_in_another_font(tmp_path):
    def draw(canvas):
        text = canvas.beginText(20, 100)
        for font, part in ("Courier", "Payment by che"), ("Helvetica", "q"), ("Courier", "ue or"):
            text.setFont(font, 12)
            text.textOut(part)
        text.setFont("Helvetica", 12)
        text.textOut(" card")
        canvas.drawText(text)

    def rename(pdf, page):
        for font in page.Resources.Font.values():
            if font.BaseFont == "/Courier":
                font.BaseFont = Name("/*Courier-Bold-9313")

    (page,) = read(tmp_path, edited(typeset(draw, size=CARD), rename))
    assert page.text == "Payment by cheque or card"


def test_tightly_set_text_keeps_its_narrow_spaces(tmp_path):
    content = b"BT /F1 12 Tf -1.1 Tc 20 100 Td [(Taxa) -200 (de) -200 (registro)] TJ ET"
    assert read(tmp_path, drawn(content))[0].text == "Taxa de registro"


@pytest.mark.parametrize("degrees", [90, -90])
def test_a_sideways_label_of_a_chart_is_read_either_way(degrees):
    label = Image.new("L", (220, 50), 255)
    font = ImageFont.truetype(Path(reportlab.__file__).with_name("fonts") / "Vera.ttf", 36)
    ImageDraw.Draw(label).text((10, 4), "March 2025", font=font)
    chart = Image.new("L", (500, 400), 255)
    chart.paste(90, (200, 40, 460, 360))
    chart.paste(label.rotate(degrees, expand=True), (60, 90))
    assert [line.text for line in read_lettering(chart, 120)] == ["March 2025"]


def test_a_dingbat_that_extracts_as_its_key_is_read_by_its_shape(tmp_path):
    def rename(pdf, page):
        for font in page.Resources.Font.values():
            font.BaseFont = Name("/House-DingbatsTwo")

    assert read(tmp_path, edited(mismapped("• •", "•", "*"), rename))[0].text == "• •"


def test_a_garbled_font_is_read_again_although_its_boxes_miss_its_words(tmp_path, monkeypatch):
    monkeypatch.setattr("ocr.pdf.garbage.assess", lambda _: TextQuality.DOUBTFUL)
    monkeypatch.setattr("ocr.pdf.thresholds.ASCENT", 1.3)
    monkeypatch.setattr("ocr.pdf.thresholds.DESCENT", -0.6)
    (page,) = read(tmp_path, mismapped("the theme here needs the free reference scheme", "e", "@"))
    assert "garbage_text_replaced" in [warning.code for warning in page.warnings]


def test_a_box_that_is_mapped_to_a_no_break_space_is_a_checkbox(tmp_path):
    def add_font(pdf, page):
        outline = b"1500 0 0 0 1500 1000 d1 40 w 20 20 1460 960 re S"
        font = pikepdf.Dictionary(Type=Name.Font, Subtype=Name.Type3, FirstChar=65, LastChar=65)
        font.FontBBox, font.FontMatrix = [0, 0, 1500, 1000], [0.001, 0, 0, 0.001, 0, 0]
        font.CharProcs, font.Widths = pikepdf.Dictionary(box=pdf.make_stream(outline)), [1500]
        font.Encoding = pikepdf.Dictionary(Differences=[65, Name.box])
        font.ToUnicode = unicode_map(pdf, {"41": "\xa0"}, 1)
        page.Resources.Font.F2 = pdf.make_indirect(font)

    boxes = b"BT /F2 10 Tf 20 100 Td (A) Tj 100 0 Td (A) Tj ET "
    labels = b"BT /F1 9 Tf 24 102 Td (X) Tj 16 0 Td (Corporation) Tj 100 0 Td (Trust) Tj ET "
    space = b"BT /F1 9 Tf 20 60 Td (47\\240euros) Tj ET"
    (page,) = read(tmp_path, edited(drawn(boxes + labels + space), add_font))
    assert [mark.checked for mark in page.marks] == [True, False]
