"""A character that stands alone in a table's column is read, and the right way up."""

from tests.ocr.scan.samples import printed, read
from tests.printing import worn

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
