"""A character that stands alone in a table's column is read, and the right way up."""

from ocr.page import Box
from ocr.scan.finder import LineFinder
from ocr.scan.leftovers import with_leftovers
from ocr.scan.regions import LineRegion
from ocr.scan.residual import _is_text
from tests.ocr.scan.samples import lines_of, printed, read
from tests.ocr.scan.test_ink import write
from tests.ocr.scan.test_tight_lines import reader
from tests.printing import LETTER, worn

NAMES = ["Northern district", "Harbour ward", "Market square", "Old town", "Riverside", "Hilltop"]


def last_column(values, leading):
    def draw(canvas):
        for row, (name, value) in enumerate(zip(NAMES, values, strict=True)):
            canvas.drawString(40, 150 - row * leading, name)
            canvas.drawRightString(220, 150 - row * leading, value)

    page = read(worn(printed(draw, 110, font="Helvetica", points=9), blur=0.6), 110)
    words = sorted((word for word in page.words if word.box.left > 180), key=lambda w: w.box.top)
    return [word.text for word in words]


def test_a_round_character_among_numbers_is_a_zero_but_a_clear_letter_stays():
    # The O stands for a zero that a fax has widened.
    assert last_column(["12", "O", "8", "0", "a", "35"], 14) == ["12", "0", "8", "0", "a", "35"]


def test_a_tight_column_of_letters_is_not_read_sideways():
    assert last_column(["N"] * 6, 8) == ["N"] * 6


def test_lone_percent_signs_and_colons_are_read():
    def draw(canvas):
        for row, name in enumerate(NAMES[:3]):
            for x, text in (20, name), (160, ":"), (200, "38.4"), (290, "%"):
                canvas.drawString(x, 140 - 20 * row, text)

    page = read(printed(draw, 200, font="Courier"), 200)
    assert sorted(word.text for word in page.words if word.box.left > 150) == sorted(
        [":", "38.4", "%"] * 3
    )


def test_a_lone_slash_is_no_digit():
    def draw(canvas):
        for x, text in (20, "Delivery note, page"), (150, "1"), (175, "/"), (200, "1"):
            canvas.drawString(x, 100, text)

    page = read(printed(draw, 150, font="Helvetica-Bold", points=10), 150)
    assert page.text.split()[-3:] == ["1", "/", "1"]


def test_an_illegible_cell_in_a_column_of_numbers_is_flagged():
    def draw(canvas):
        for row, name in enumerate(NAMES):
            canvas.drawString(40, 150 - row * 20, name)
            canvas.drawRightString(220, 150 - row * 20, "" if row == 2 else f"{row}7")
        canvas.setLineWidth(2.5)
        canvas.lines([(211, 111, 219, 117), (211, 117, 216, 110), (210, 113, 220, 112)])

    page = read(printed(draw, 150, font="Helvetica"), 150)
    doubted = [word.box for word in page.words if word.confidence < 0.8]
    flagged = doubted + [box for warning in page.warnings for box in warning.boxes]
    assert [box.contains((215, 66)) for box in flagged] == [True]


def test_a_digit_on_a_dotted_line_is_read():
    def draw(canvas):
        canvas.setDash(2, 2)
        for row, name in enumerate(NAMES[:4]):
            canvas.drawString(40, 150 - row * 16, name)
            canvas.drawString(202, 150 - row * 16, str(row + 2))
            canvas.line(200, 148 - row * 16, 260, 148 - row * 16)

    page = read(printed(draw, 150, font="Helvetica", points=9), 150)
    assert [word.text.strip(".") for word in page.words if word.text[0].isdigit()] == list("2345")


def test_a_page_number_that_the_detector_overlooks_is_read(monkeypatch):
    def draw(canvas):
        write(canvas, LETTER * 3, y=780, leading=13)
        canvas.drawString(290, 60, "7")

    def without_short(*arguments, detect=LineFinder.detect):
        return [region for region in detect(*arguments) if region.length > 2]

    monkeypatch.setattr(LineFinder, "detect", without_short)
    monkeypatch.setattr("ocr.scan.unexplained.detect_lines", lambda *_: [])
    assert lines_of(read(printed(draw, 96, (595, 842), points=9), 96))[-1] == "7"


def test_an_arrowhead_among_numbers_is_no_unread_text():
    def draw(canvas):
        for row in range(5):
            y = 150 - 16 * row
            canvas.drawString(30, y, "Other income of the year")
            canvas.drawString(200, y, str(row + 5) if row != 2 else "")
            canvas.drawString(260, y, f"{row + 2},450")
        arrow = canvas.beginPath()
        arrow.moveTo(199, 117.5)
        arrow.lineTo(206, 121.5)
        arrow.lineTo(199, 125.5)
        canvas.drawPath(arrow, stroke=0, fill=1)

    assert read(printed(draw, 150, font="Helvetica", points=9), 150).warnings == []


def test_lone_quantities_that_no_line_finder_saw_vouch_for_each_other():
    def draw(canvas):
        write(canvas, NAMES[:3], x=80, y=150, leading=16)
        write(canvas, ["2", "3"], y=134, leading=16)
        canvas.scale(0.5, 1)  # so narrow that only its column shows it to be a digit
        canvas.drawString(83, 150, "1")

    _, read_regions = reader(draw)
    names = read_regions([LineRegion(Box(158, 46 + 32 * n, 280, 63 + 32 * n)) for n in range(3)])
    lines, _ = with_leftovers(names[0].line.scan, names, read_regions)
    assert sorted(line.words[0].text for line in lines[3:]) == ["1", "2", "3"]


def test_two_faint_characters_among_numbers_are_text_however_badly_they_read(monkeypatch):
    def draw(canvas):
        write(canvas, ["12.50", "38.20", "14.75", "60.10"], x=200, y=150, leading=16)

    _, read_regions = reader(draw)
    *cells, last = [LineRegion(Box(398, 46 + 32 * n, 444, 63 + 32 * n)) for n in range(4)]
    column = read_regions(cells)
    monkeypatch.setattr("ocr.scan.residual._trial", lambda _: ("OO", 0.3))
    assert _is_text(column[0].line.scan, last, column)
    assert not _is_text(column[0].line.scan, last, [])
