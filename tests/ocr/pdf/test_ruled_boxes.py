"""Checkboxes that are spaces between rules, and the small cells that are none."""

from itertools import pairwise

from tests.ocr.specimens import CARD, read
from tests.printing import typeset

OPTIONS = ["Corporation", "Partnership", "Trust"]


def ticks(tmp_path, draw):
    (page,) = read(tmp_path, typeset(draw, size=CARD, font="Helvetica", points=8))
    return [mark.checked for mark in page.marks]


def column(canvas, entries, left=40):
    canvas.grid([left, left + 14, left + 120], [130 - 12 * row for row in range(4)])
    for row, (entry, option) in enumerate(zip(entries, OPTIONS, strict=True)):
        canvas.drawString(left + 4, 121 - 12 * row, entry)
        canvas.drawString(left + 18, 121 - 12 * row, option)


def test_a_tall_box_of_four_separate_lines_is_a_checkbox(tmp_path):
    def draw(canvas):
        for row, option in enumerate(OPTIONS):
            y = 120 - 16 * row
            canvas.lines([(40, y, 47, y), (40, y + 11, 47, y + 11), (40, y, 40, y + 11)])
            canvas.line(47, y, 47, y + 11)
            canvas.drawString(52, y + 2, option)
        canvas.drawString(41, 106, "X")

    assert ticks(tmp_path, draw) == [False, True, False]


def test_the_small_cells_of_a_grid_are_checkboxes_if_one_is_crossed(tmp_path):
    def draw(canvas):
        column(canvas, ["", "", ""])
        canvas.lines([(43, 97, 51, 104), (43, 104, 51, 97)])

    assert ticks(tmp_path, draw) == [False, False, True]


def test_the_empty_cells_of_a_table_are_no_checkboxes(tmp_path):
    assert ticks(tmp_path, lambda canvas: column(canvas, ["", "", ""])) == []
    assert ticks(tmp_path, lambda canvas: column(canvas, ["1", "", "X"])) == []


def test_the_boxes_for_the_characters_of_a_code_are_no_checkboxes(tmp_path):
    def draw(canvas):
        canvas.grid([40 + 12 * place for place in range(6)], [100, 114])
        canvas.drawString(91, 104, "X")
        canvas.drawString(104, 104, "Postcode")

    assert ticks(tmp_path, draw) == []


def test_a_frame_whose_sides_are_straight_curves_is_no_figure(tmp_path):
    def draw(canvas):
        corners = [(30, 95), (200, 95), (200, 135), (30, 135), (30, 95)]
        frame = canvas.beginPath()
        frame.moveTo(*corners[0])
        for start, end in pairwise(corners):
            frame.curveTo(*start, *end, *end)
        canvas.drawPath(frame)
        canvas.rect(40, 110, 8, 8)
        canvas.drawString(52, 111, "Insured")

    assert ticks(tmp_path, draw) == [False]


def test_radio_buttons_with_a_pale_fill_are_found_in_a_rounded_panel(tmp_path):
    def draw(canvas):
        canvas.ellipse(20, 10, 340, 170)
        for row in range(10):
            canvas.drawString(70, 150 - 13 * row, "one two three four five six seven eight nine")
        for y in 111, 85:
            canvas.setFillGray(0.94)
            canvas.circle(55, y, 5, stroke=0, fill=1)
            canvas.circle(55, y, 5)
        canvas.setFillGray(0.3)
        canvas.circle(55, 111, 3, stroke=0, fill=1)

    assert ticks(tmp_path, draw) == [True, False]
