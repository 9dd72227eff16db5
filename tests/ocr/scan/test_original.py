"""What preprocessing spoils is read from the page's original pixels."""

import cv2
import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

from ocr.scan.overlays import _letters_crossed, _tints
from ocr.scan.prepared import Overview
from ocr.scan.preprocess import _dark_panels
from tests.ocr.scan.samples import SIZE, lines_of, printed, read
from tests.ocr.scan.test_ink import write
from tests.printing import LETTER, typeset, worn

ROWS = [("V-301", "Critical"), ("V-102", "Major"), ("V-205", "Minor")]


def in_colour(draw, dpi):
    with pdfium.PdfDocument(typeset(draw, size=SIZE, font="Helvetica", points=10)) as document:
        return read(document[0].render(dpi / 72).to_pil().convert("RGB"), dpi)


@pytest.mark.parametrize("colour", [(0.27, 0.45, 0.77), (0.5, 0.8, 0.9), (0.8, 0.8, 0.8)])
def test_white_headings_on_a_band_of_any_tone_are_read(colour):
    def draw(canvas):
        write(canvas, LETTER[:2], y=160)
        for row, cells in enumerate(ROWS):
            for column, text in enumerate(cells):
                canvas.drawString(40 + 100 * column, 70 - 20 * row, text)
        canvas.setFillColorRGB(*colour)
        canvas.rect(30, 86, 300, 24, stroke=0, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(40, 94, "Code")
        canvas.drawString(140, 94, "Severity")

    page = in_colour(draw, 100)
    assert ("Code Severity" in lines_of(page), page.watermarks) == (True, [])


def test_very_pale_numbers_are_read():
    def draw(canvas):
        write(canvas, LETTER, x=70, leading=30)
        canvas.setFillGray(0.86)
        write(canvas, ["001", "002", "003"], x=20, leading=30)

    assert [line[:3] for line in lines_of(in_colour(draw, 200))] == ["001", "002", "003"]


def test_the_ones_of_a_tall_number_are_not_taken_for_rules():
    def draw(canvas):
        write(canvas, LETTER, y=60, leading=12)
        canvas.scale(0.4, 1)
        canvas.setFont("Helvetica", 70)
        canvas.drawString(250, 90, "114")

    assert lines_of(read(printed(draw, 150, font="Helvetica", points=9), 150))[0] == "114"


def test_the_bars_of_repeated_sevens_are_no_rule():
    page = read(printed([*LETTER, "PO 777777777"], font="Helvetica-Bold", points=13))
    assert lines_of(page)[3] == "PO 777777777"


def test_a_streak_down_the_page_divides_nothing():
    pixels = np.array(printed(LETTER * 8, 200, size=(360, 560)))
    pixels[:, 421:424] = 0
    page = read(Image.fromarray(pixels), 200)
    assert (lines_of(page), page.rules) == (LETTER * 8, [])


def test_the_coloured_stripes_of_a_table_are_no_stamp():
    def draw(canvas):
        for row in range(0, 10, 2):
            canvas.setFillColorRGB(*((0.75, 0.88, 1) if row else (0.25, 0.25, 1)))
            canvas.rect(30, 157 - 12 * row, 300, 12, stroke=0, fill=1)
        for row in range(10):
            canvas.setFillGray(0 if row else 1)
            canvas.drawString(40, 160 - 12 * row, LETTER[row % 3] if row else "Date Description")

    page = in_colour(draw, 120)
    assert (lines_of(page)[0], page.warnings) == ("Date Description", [])


def test_what_shows_through_from_the_back_is_not_read_from_the_original():
    back = printed(["We will write again within two weeks"] * 2, 200, font="Helvetica", points=14)
    back = np.roll(np.asarray(back)[:, ::-1], 190, axis=0) * 0.16 + 214
    pixels = np.minimum(printed(LETTER, 200), back).astype(np.uint8)
    assert lines_of(read(Image.fromarray(pixels), 200)) == LETTER


def test_print_that_a_signature_crosses_is_read():
    def draw(canvas):
        write(canvas, LETTER, y=160)
        write(canvas, ["Name of the Contracting Officer", "Director of Contracts and Grants"], y=90)
        canvas.setLineWidth(0.9)
        canvas.bezier(32, 30, 30, 130, 80, 120, 58, 20)
        canvas.bezier(58, 20, 70, 110, 100, 110, 90, 30)

    text = read(printed(draw, font="Helvetica", points=9)).text
    assert "Name of the Contracting Officer\nDirector" in text and "of Contracts and" in text


def test_small_white_print_in_a_dark_sign_is_read():
    def draw(canvas):
        write(canvas, LETTER, x=64, y=150, leading=12)
        canvas.rect(30, 122, 30, 34, fill=1)
        canvas.setFillGray(1)
        triangle = canvas.beginPath()
        triangle.moveTo(32, 132), triangle.lineTo(58, 132), triangle.lineTo(45, 155)
        canvas.drawPath(triangle, stroke=0, fill=1)
        canvas.setFont("Helvetica-Bold", 5.5)
        canvas.drawCentredString(45, 125, "CAUTION")

    assert "CAUTION" in read(printed(draw, 200, (612, 792), font="Helvetica", points=10), 200).text


def test_digits_that_touch_the_sides_of_their_cell_stay_in_their_number():
    def draw(canvas):
        write(canvas, LETTER, y=160)
        for y, text in (80, "-16.071,90"), (50, "25.300,00"):
            canvas.rect(100, y - 4, 140, 16)
            canvas.drawRightString(240.3, y, text)
            canvas.drawString(99.8, y, "08.07.2024")

    page = read(printed(draw, font="Helvetica", points=10))
    assert lines_of(page)[3:] == ["08.07.2024 -16.071,90", "08.07.2024 25.300,00"]


def test_the_print_of_a_page_in_purple_is_no_tint():
    darkness = 1 - np.asarray(printed(LETTER * 2, 200, font="Courier-Bold", points=10)) / 255
    pixels = (255 - darkness[..., None] * [160, 175, 105]).astype(np.uint8)
    grey = np.asarray(Image.fromarray(pixels).convert("L"))
    assert not any(is_coloured for _, is_coloured in _tints(pixels, grey, 255, Overview(grey, 1)))


def test_a_table_in_the_shadow_on_a_photo_is_not_inverted():
    def draw(canvas):
        for row in range(8):
            for column in range(5):
                x, y = 30 + 60 * column, 150 - 16 * row
                canvas.rect(x, y, 60, 16)
                canvas.drawRightString(x + 59, y + 3, str(100 + 37 * row + 113 * column))

    paper = np.asarray(worn(printed(draw, 150, font="Helvetica", points=11), noise=2)) * 0.8 + 30
    desk = np.pad(paper, 70, constant_values=70)
    photo = (desk * np.linspace(1, 0.5, desk.shape[1])).astype(np.uint8)
    assert _dark_panels(photo) == []


def test_a_square_cut_zero_is_no_checkbox():
    def draw(canvas):
        write(canvas, LETTER, y=160)
        canvas.line(30, 100, 330, 100)
        canvas.setLineWidth(1.5)
        canvas.roundRect(100, 60, 9, 15, 1)
        canvas.line(94, 60, 94, 75)

    assert read(printed(draw, 200, font="Helvetica", points=8), 200).marks == []


def test_small_sideways_print_in_the_margin_is_read_or_reported():
    def draw(canvas):
        write(canvas, LETTER * 2, x=60, y=160)
        canvas.rotate(90)
        canvas.setFont("Courier-Bold", 4.5)
        canvas.drawString(30, -15, "4741 - 000000003993942 - 16-01-2023")

    page = read(printed(draw, 200, font="Helvetica", points=11), 200)
    places = [word.box for word in page.words] + [b for each in page.warnings for b in each.boxes]
    assert sum(box.height for box in places if box.right < 30) > 40


def test_many_thin_strokes_that_touch_a_few_labels_are_no_stamp():
    entries, labels = np.zeros((2, 200, 600), np.uint8)
    for x in range(20, 580, 14):
        entries[150:164, x] = 255
    for x in 30, 90, 150:
        cv2.circle(entries, (x, 60), 25, 255)
    for x in range(4, 200, 10):
        labels[55:65, x : x + 7] = 1
    assert _letters_crossed(entries, labels, 10) == 0
    entries[150:] = 0  # a signature is left
    assert _letters_crossed(entries, labels, 10) >= 5
