"""All the text that a person sees on a scan is read or reported, and nothing else is."""

import cv2
import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageOps
from reportlab.graphics.barcode.code39 import Standard39

from ocr.page import Box
from ocr.scan.ornaments import is_ornament
from tests.ocr.scan.samples import SIZE, lettered, lines_of, prepared, printed, read
from tests.ocr.scan.test_scripts import SCRIPTS
from tests.printing import LETTER, typeset, worn

FUEL = ["Valley Fuel Station", "Diesel 41.20 litres", "Screen wash 3.50", "Total paid 68.95"]
BAKERY = ["Corner Bakery and Cafe", "Sandwich roll 4.80", "Black coffee 2.90", "Total due 7.70"]


def write(canvas, lines, x=40, y=140, leading=17):
    for row, line in enumerate(lines):
        canvas.drawString(x, y - row * leading, line)


def receipt(lines):
    return printed(lambda c: write(c, lines, 15, 75), 200, (150, 100), font="Helvetica")


def test_a_typed_name_under_a_tall_signature_is_read():
    def draw(canvas):
        write(canvas, LETTER[:2], y=160)
        write(canvas, ["P.J. Cross"], y=76)
        canvas.setFont("Times-Italic", 38)
        canvas.drawString(40, 88, "Phil")

    assert "P.J. Cross" in lines_of(read(printed(draw, 200, font="Courier", points=10), 200))


def test_small_print_beside_a_barcode_is_read():
    def draw(canvas):
        Standard39("PATCH-T-2024", barHeight=50, barWidth=1).drawOn(canvas, 20, 20)
        canvas.setFont("Helvetica", 6)
        write(canvas, LETTER[:2], leading=8)

    page = read(printed(draw, 200), 200)
    assert (lines_of(page), page.warnings) == (LETTER[:2], [])


def test_text_that_cannot_be_read_is_reported_with_its_box():
    font, foreign = SCRIPTS["ara"]
    image = lettered([*LETTER * 2, foreign[0]], font)
    page = read(image, languages=["eng"])
    (warning,) = page.warnings
    assert warning.code == "unread_text"
    assert all(560 < box.centre[1] * 300 / 72 < 620 for box in warning.boxes)
    assert lines_of(page) == LETTER * 2


def test_points_survive_beside_a_halftone():
    lines = ["Total 27.500 at 11:53:47", "Paid 1.25 in cash"]
    pixels = np.array(printed(lines, font="Helvetica", points=9))
    for y, x in np.ndindex(4, 4):
        pixels[20 + y : 200 : 10, 900 + x : 1400 : 10] = 0
    assert lines_of(read(Image.fromarray(pixels))) == lines


def test_lone_signs_and_ticks_are_read_and_a_dashed_line_is_not():
    def draw(canvas):
        write(canvas, ["Kitchen tap", "Yard tap", "Workshop tap"], leading=22)
        write(canvas, ["-", "+", "-"], x=160, leading=22)
        write(canvas, ["- " * 12], x=240)
        canvas.setFont("ZapfDingbats", 11)
        write(canvas, ["✓", "", "✓"], x=200, leading=22)

    page = read(worn(printed(draw, 200, font="Helvetica"), blur=0.6), 200)
    assert lines_of(page) == ["Kitchen tap - ✓", "Yard tap +", "Workshop tap - ✓"]


def test_struck_out_words_are_read_and_marked():
    def draw(canvas):
        write(canvas, ["Payment is due within thirty sixty days of delivery,", LETTER[2]])
        start = 40 + canvas.stringWidth("Payment is due within ")
        canvas.setLineWidth(0.7)
        canvas.line(start, 143.3, start + canvas.stringWidth("thirty"), 143.3)
        canvas.line(40, 121, 200, 121)

    page = read(printed(draw, font="Helvetica"))
    assert [word.text for word in page.words if word.struck] == ["thirty"]
    assert lines_of(page)[0] == "Payment is due within thirty sixty days of delivery,"


@pytest.mark.parametrize("colour", [(0.85, 0.15, 0.15), (0.7, 0.7, 0.7)])
def test_a_stamp_or_a_watermark_is_kept_apart_from_the_print(colour):
    def draw(canvas):
        canvas.saveState()
        canvas.setFillColorRGB(*colour)
        canvas.setFont("Helvetica-Bold", 50)
        canvas.rotate(20)
        canvas.drawString(100, 35, "COPY")
        canvas.restoreState()
        write(canvas, LETTER * 2)

    with pdfium.PdfDocument(typeset(draw, size=SIZE, font="Helvetica", points=10)) as document:
        page = read(document[0].render(200 / 72).to_pil().convert("RGB"), 200)
    assert lines_of(page) == LETTER * 2
    (mark,) = page.watermarks
    assert mark.text == "COPY"
    assert mark.box.contains((140, 75))


@pytest.mark.parametrize("front", [LETTER[:1], []])
def test_print_that_shows_through_from_the_back_is_left_out(front):
    back = ImageOps.mirror(printed(lambda canvas: write(canvas, LETTER, y=80), 200))
    image = ImageChops.multiply(printed(front, 200), back.point(lambda level: 170 + level // 3))
    page = read(image, 200)
    assert (lines_of(page), page.warnings) == (front, [])


def test_a_block_that_is_upside_down_is_read():
    image = Image.new("L", (500, 900), 255)
    image.paste(receipt([*FUEL, "Thank you for calling"]), (20, 0))
    image.paste(receipt(BAKERY).rotate(180), (20, 560))
    assert sorted(lines_of(read(image, 200))) == sorted([*FUEL, "Thank you for calling", *BAKERY])


def test_receipts_on_a_textured_table_are_read_one_by_one_at_their_own_turns():
    grain = np.random.default_rng(0).normal(0, 60, (600, 110))
    table = cv2.resize(cv2.blur(grain, (1, 5)), (1100, 600)) + 110
    image = Image.fromarray(table.clip(0, 255).astype(np.uint8))
    for lines, angle, corner in (FUEL, 4, (60, 100)), (BAKERY, 84, (700, 60)):
        sheet = receipt(lines).convert("LA").rotate(angle, Image.Resampling.BICUBIC, expand=True)
        image.paste(sheet, corner, sheet)
    page = read(image, 200)
    assert (lines_of(page), len(page.sheets), page.warnings) == (FUEL + BAKERY, 2, [])
    # With every word painted over where a viewer would show it, no print is left.
    shown = image.rotate(-page.turn, expand=True)
    for word in page.words:
        corners = [(x * 200 / 72, y * 200 / 72) for x, y in page.corners(word.box.grown(1))]
        ImageDraw.Draw(shown).polygon(corners, fill=255)
    paper = cv2.erode((np.asarray(shown) > 250).view(np.uint8), np.ones((3, 3)))
    sheets = cv2.morphologyEx(paper, cv2.MORPH_CLOSE, np.ones((25, 25)))
    assert np.asarray(shown)[sheets > 0].min() > 128


def test_a_drop_cap_of_three_lines_joins_its_word():
    lines = ["allets that arrive damaged must be", "photographed before they are", LETTER[1]]

    def draw(canvas):
        write(canvas, lines, x=72, leading=16)
        canvas.setFont("Times-Roman", 60)
        canvas.drawString(37, 108, "P")

    assert lines_of(read(printed(draw, 200), 200)) == ["P" + lines[0], *lines[1:]]


def test_a_pale_footer_is_read():
    def draw(canvas):
        write(canvas, LETTER[:2])
        canvas.setFillGray(0.85)
        write(canvas, LETTER[2:], y=30)

    assert lines_of(read(printed(draw, 200, font="Helvetica"), 200)) == LETTER


def test_checkboxes_that_stand_on_a_rule_are_found():
    def draw(canvas):
        write(canvas, ["Retirement plan offered", "Statutory employee here"], x=62, leading=30)
        canvas.setLineWidth(0.6)
        for y in 136, 106:
            canvas.line(20, y, 300, y)
            canvas.rect(40, y, 13, 13)
        canvas.lines([(43, 139, 50, 146), (43, 146, 50, 139)])

    page = read(printed(draw, 200, font="Helvetica", points=10), 200)
    marks = sorted(page.marks, key=lambda mark: mark.box.top)
    assert [mark.checked for mark in marks] == [True, False]


def test_an_underlined_amount_keeps_its_comma():
    def draw(canvas):
        write(canvas, [*LETTER[:2], "Balance"])
        canvas.drawString(240, 106, "50,43")
        canvas.setLineWidth(0.6)
        canvas.line(240, 104.5, 270, 104.5)

    assert lines_of(read(printed(draw, font="Helvetica")))[-1].endswith("50,43")


def test_a_dark_page_keeps_its_black_heading():
    def draw(canvas):
        canvas.setFillGray(0.4)
        canvas.rect(0, 0, *SIZE, stroke=0, fill=1)
        canvas.setFillGray(0)
        write(canvas, ["Summary"], y=155)
        canvas.setFillGray(1)
        write(canvas, LETTER, y=120)

    assert lines_of(read(printed(draw, 200, font="Helvetica"), 200)) == ["Summary", *LETTER]


def test_narrow_writing_is_read():
    image = printed(LETTER, font="Times-Italic")
    narrow = image.resize((image.width * 2 // 5, image.height), Image.Resampling.LANCZOS)
    assert lines_of(read(worn(narrow, blur=0.5))) == LETTER


def test_print_in_a_deep_shadow_keeps_the_start_of_a_time_range():
    lines = [*LETTER[:2], "Monday      5:00-7:00 pm", "Tuesday     3:30-5:30 pm"]
    pixels = np.array(printed(lines, 200, font="Helvetica"), float)
    pixels[:, :600] *= np.interp(np.arange(600), [450, 600], [0.5, 1])
    assert "5:00-7:00 pm" in read(Image.fromarray(pixels.astype(np.uint8)), 200).text


def test_a_blank_back_with_faint_show_through_and_a_punched_hole_is_empty():
    pixels = 225 + np.array(ImageOps.mirror(printed(LETTER * 2, 150))) // 255 * 30
    cv2.circle(pixels, (20, 180), 12, [0], -1)
    page = read(Image.fromarray(pixels), 150)
    assert (page.lines, page.warnings) == ([], [])


def test_a_stamp_that_has_broken_into_specks_is_read_or_reported():
    stamp = np.array(
        printed(lambda c: write(c, ["WORKING PAPER"], y=30), font="Helvetica-Bold", points=20)
    )
    kept = np.random.default_rng(0).random((stamp.shape[0] // 3, stamp.shape[1] // 3)) < 0.3
    stamp[~kept.repeat(3, axis=0).repeat(3, axis=1)] = 255
    page = read(ImageChops.darker(printed(LETTER), Image.fromarray(stamp)))
    places = [word.box for word in page.words] + [b for w in page.warnings for b in w.boxes]
    assert any(box.contains((70, 143)) for box in places)


def test_a_sideways_word_is_kept_beside_a_longer_one_that_contains_it():
    def draw(canvas):
        write(canvas, LETTER[:2], y=160)
        canvas.rotate(90)
        write(canvas, ["EDINB", "Edinburg"], x=30, y=-100, leading=13)

    assert {"EDINB", "Edinburg"} <= set(
        read(printed(draw, 200, font="Helvetica"), 200).text.split()
    )


def test_a_ragged_block_of_coloured_print_is_no_stamp():
    address = ["Jean de la Fontaine and Company", "12 Rue de Londres", "75009 Paris", "FRANCE"]
    black = printed(lambda c: write(c, LETTER[:2], y=160), 150, font="Helvetica")
    blue = printed(lambda c: write(c, address, y=90, leading=15), 150, font="Helvetica")
    image = ImageChops.darker(black.convert("RGB"), ImageOps.colorize(blue, "#2050e0", "white"))
    page = read(image, 150)
    assert (lines_of(page), page.watermarks) == ([*LETTER[:2], *address], [])


def test_light_letters_that_run_up_a_dark_band_are_read():
    def draw(canvas):
        write(canvas, LETTER, x=50)
        canvas.rect(20, 40, 15, 110, fill=1)
        canvas.rotate(90)
        canvas.setFillGray(1)
        canvas.setFont("Helvetica-Bold", 12)
        canvas.drawString(48, -32, "DID YOU KNOW")

    assert "DID YOU KNOW" in lines_of(read(printed(draw, 200, font="Helvetica"), 200))


@pytest.mark.parametrize(
    ("text", "expected"), [("#" * 20, True), ("550" + "#" * 13 + "2909", False)]
)
def test_a_masked_number_is_no_ornament(text, expected):
    scan = prepared(printed([LETTER[0], text], 144, font="Courier"))
    assert is_ornament(scan, Box(120, 156, 408, 177)) == expected


def test_a_matrix_code_is_an_ornament_and_a_block_of_text_is_not():
    picture = np.array(printed(LETTER, 144, font="Helvetica-Bold"))
    modules = np.random.default_rng(0).integers(0, 2, (16, 48), np.uint8) * 255
    picture[260:324, 100:292] = modules.repeat(4, axis=0).repeat(4, axis=1)
    scan = prepared(picture)
    boxes = Box(100, 258, 292, 326), Box(100, 254, 292, 278), Box(120, 110, 408, 215)
    assert [is_ornament(scan, box) for box in boxes] == [True, True, False]


def test_pale_entries_on_a_dark_form_are_not_erased_as_specks():
    rows = [f"{1042 + 7 * n} SLICED PEPPERONI {68 - n}.75 {1375 + 31 * n}.00" for n in range(8)]
    form = printed(lambda c: write(c, LETTER[:2], y=165, leading=13), 150, font="Helvetica-Bold")
    entries = printed(lambda c: write(c, rows, y=125, leading=13), 150, font="Courier-Bold")
    # A worn ribbon: only scattered dots of each stroke are dark enough to be ink.
    is_dot = np.random.default_rng(0).random(entries.size[::-1]) < 0.15
    tones = np.where(np.asarray(entries) < 128, np.where(is_dot, 160, 205), 255).astype(np.uint8)
    scan = prepared(np.minimum(form, tones))
    assert np.mean(scan.image[tones < 255] < 255) > 0.95


@pytest.mark.parametrize(("text", "expected"), [("=" * 30, True), ("small print " * 3, False)])
def test_a_bent_row_of_typed_signs_is_an_ornament(text, expected):
    def draw(canvas):
        write(canvas, LETTER, y=160)
        canvas.setFont("Courier", 9)
        for place, sign in enumerate(text):
            canvas.drawString(40 + 6.5 * place, 60 + 5 * np.sin(place / 3), sign)

    scan = prepared(printed(draw, 144, font="Helvetica-Bold"))
    assert is_ornament(scan, Box(78, 215, 470, 255)) == expected
