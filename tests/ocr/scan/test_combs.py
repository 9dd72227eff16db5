"""Characters that stand in a box each."""

import pytest

from tests.ocr.scan.samples import lines_of, printed, read
from tests.ocr.scan.test_ink import write
from tests.printing import LETTER

SIDE = 14  # points


def form(*rows, gap=3, dpi=300, leading=30):
    """A label and a row of boxes for each text. A space is an empty box, and a | a wider gap."""

    def draw(canvas):
        write(canvas, LETTER[:2], y=160)
        for row, text in enumerate(rows):
            x, y = 100, 100 - leading * row
            canvas.drawString(30, y + 3, "Account")
            for character in text:
                if character != "|":
                    canvas.rect(x, y, SIDE, SIDE)
                    canvas.drawCentredString(x + SIDE / 2, y + 3, character)
                x += SIDE + gap if character != "|" else 6

    return read(printed(draw, dpi, font="Helvetica", points=10), dpi)


@pytest.mark.parametrize("gap", [0, 3])
@pytest.mark.parametrize("dpi", [150, 300])
def test_boxed_characters_are_one_word_and_no_checkboxes(gap, dpi):
    page = form("40218735  ", "VAN DAM", gap=gap, dpi=dpi)
    assert lines_of(page)[2:] == ["Account 40218735", "Account VAN DAM"]
    assert (page.marks, page.warnings) == ([], [])


def test_a_wider_gap_parts_the_groups_of_a_date():
    assert lines_of(form("17|05|1982"))[2] == "Account 17 05 1982"


def test_a_digit_in_a_lone_box_is_no_tick():
    page = form("3")
    assert (lines_of(page)[2], page.marks) == ("Account 3", [])


def test_crosses_in_a_row_of_boxes_stay_ticks():
    page = form("X X ", gap=6)
    assert [mark.checked for mark in sorted(page.marks, key=lambda m: m.box)] == [True, False] * 2


def test_the_digits_in_a_table_of_square_cells_stay_apart():
    page = form("4273", "9586", gap=0, leading=SIDE)
    assert [word.text for word in page.words if word.text.isdecimal()] == list("42739586")


def test_a_square_frame_around_words_is_no_checkbox():
    def draw(canvas):
        write(canvas, LETTER, y=160)
        canvas.rect(200, 40, 34, 32)
        canvas.setFontSize(8)
        write(canvas, ["1996", "1993"], x=208, y=60, leading=14)

    page = read(printed(draw, 200, font="Helvetica", points=12), 200)
    assert (lines_of(page)[3:], page.marks) == (["1996", "1993"], [])
