import cv2
import numpy as np
import pytest
from reportlab.graphics.barcode.qr import QrCodeWidget
from reportlab.graphics.shapes import Drawing

from ocr.scan.marks import _checkbox, find_frames
from ocr.scan.rules import find_rules
from tests.ocr.scan.samples import lines_of, printed, read
from tests.printing import LETTER, worn

ROWS = [
    ["Item", "Count", "Change"],
    ["Bolts", "4", "-0.8"],
    ["Hinges", "14", "-"],
    ["Pegs", "0", "1"],
]


def test_a_tight_grid_is_found_and_erased_and_short_cells_are_read():
    def draw(canvas):
        canvas.setLineWidth(0.5)
        canvas.grid([60, 140, 200, 280], [140 - 14 * row for row in range(5)])
        for row, cells in enumerate(ROWS):
            for x, text in zip([63, 143, 203], cells, strict=True):
                canvas.drawString(x, 129.5 - 14 * row, text)

    page = read(worn(printed(draw, 200, font="Helvetica", points=10), skew=0.6, blur=0.6), 200)
    assert lines_of(page) == [" ".join(row) for row in ROWS]
    assert sorted(rule.width > rule.height for rule in page.rules) == [False] * 4 + [True] * 5


def test_descenders_survive_an_underline():
    def draw(canvas):
        canvas.drawString(60, 100, "Mary Bagby paying gladly")
        canvas.line(50, 98.5, 250, 98.5)

    page = read(printed(draw))
    assert (page.text, len(page.rules)) == ("Mary Bagby paying gladly", 1)


@pytest.mark.parametrize("font", ["Times-Bold", "Helvetica-Bold", "Courier"])
def test_letters_are_never_rules_or_marks(font):
    lines = ["Under DO Bold dodo", "O 0 D B 8 minimum", "ILL FILE THE BILL"]
    page = read(worn(printed(lines, 200, font=font, points=22)), 200)
    assert (page.rules, page.marks) == ([], [])


def test_checkboxes_and_radio_buttons_have_their_state():
    def draw(canvas):
        canvas.setLineWidth(0.6)
        canvas.drawString(60, 150, LETTER[0])
        for row, label in enumerate(["Empty", "Crossed", "Ticked over the edge", "Filled"]):
            canvas.rect(60, 120 - 24 * row, 10, 10, fill=label == "Filled")
            canvas.drawString(75, 121 - 24 * row, label)
        canvas.lines([(60, 96, 70, 106), (60, 106, 70, 96), (62, 77, 65, 74), (65, 74, 72, 86)])
        for row, label in enumerate(["Weekly", "Monthly"]):
            canvas.circle(225, 125 - 24 * row, 5)
            canvas.drawString(236, 121 - 24 * row, label)
        canvas.circle(225, 101, 2.5, fill=1)

    page = read(worn(printed(draw)))
    marks = sorted(page.marks, key=lambda mark: (mark.box.left > 200, mark.box.top))
    assert [mark.checked for mark in marks] == [False, True, True, True, False, True]
    labels = "Empty Crossed Ticked over the edge Filled Weekly Monthly"
    assert sorted(page.text.split()) == sorted(f"{LETTER[0]} {labels}".split())


def test_bullets_are_kept():
    def draw(canvas):
        for row, line in enumerate(LETTER):
            canvas.circle(48, 113 - 17 * row, 2, stroke=0, fill=1)
            canvas.drawString(62, 110 - 17 * row, line)

    assert lines_of(read(printed(draw))) == [f"• {line}" for line in LETTER]


def test_small_labels_over_large_entries_are_read():
    def draw(canvas):
        for x, label, entry in (60, "Last name", "SAMPLE BAKER"), (200, "Insurer", "NORTH HEALTH"):
            canvas.setFont("Helvetica", 6.5)
            canvas.drawString(x, 116, label)
            canvas.setFont("Helvetica", 14)
            canvas.drawString(x, 100, entry)

    page = read(worn(printed(draw, size=(595, 842)), blur=1.2))
    assert sorted(page.text.split()) == sorted(
        ["Last", "name", "SAMPLE", "BAKER", "Insurer", "NORTH", "HEALTH"]
    )


def test_a_lone_dollar_sign_is_not_an_s_nor_the_reverse():
    def draw(canvas):
        for row, sign in enumerate("$S"):
            canvas.drawString(60, 110 - 20 * row, "Net income")
            canvas.drawString(180, 110 - 20 * row, sign)
            canvas.drawString(215, 110 - 20 * row, "34,155")

    page = read(printed(draw, 130, font="Helvetica", points=10), 130)
    assert lines_of(page) == ["Net income $ 34,155", "Net income S 34,155"]


def test_a_capital_that_starts_a_word_is_no_checkbox():
    lines = ["Departure Date", "Only Original Documents", "Due On Delivery"]
    page = read(printed(lines, 100, font="Helvetica", points=10), 100)
    assert (page.text.splitlines(), page.marks) == (lines, [])


def test_typed_boxes_that_are_smaller_than_the_capitals_beside_them_are_found():
    def draw(canvas):
        canvas.setLineWidth(0.4)
        for row, label in enumerate(["THIRD PARTY COVER", "COLLISION COVER", "FULL COVER"]):
            canvas.drawString(60, y := 140 - 24 * row, label)
            canvas.rect(40, y, 7.2, 7.2)
            canvas.lines([(40, y, 47.2, y + 7.2), (40, y + 7.2, 47.2, y)] * (row == 1))

    page = read(printed(draw, font="Helvetica-Bold"))
    assert [mark.checked for mark in sorted(page.marks, key=lambda m: m.box.top)] == [0, 1, 0]


def test_a_box_is_found_although_a_hairline_side_falls_between_two_columns():
    image = np.full((40, 40), 255, np.uint8)
    image[[15, 24], 15:25] = 130
    image[16:24, [14, 15]] = 216  # half of the ink in each
    image[16:24, 24] = 150
    (mark,) = find_frames(image, letter=7)
    assert not mark.checked
    assert mark.box.contains((20, 20))


def test_the_corners_of_a_qr_code_are_no_checkboxes():
    def draw(canvas):
        canvas.drawString(40, 160, LETTER[0])
        code = Drawing(100, 100)
        code.add(QrCodeWidget("Invoice 2024-0117", barWidth=90, barHeight=90))
        code.drawOn(canvas, 100, 30)

    assert read(printed(draw)).marks == []


def test_a_crossed_box_that_its_label_touches_is_found():
    def draw(canvas):
        canvas.drawString(40, 160, LETTER[0])
        canvas.line(20, 115.5, 340, 115.5)
        canvas.setLineWidth(0.8)
        canvas.roundRect(60, 102, 12.5, 12.5, 0.8)
        canvas.lines([(60, 102, 72.5, 114.5), (60, 114.5, 72.5, 102)])
        canvas.drawString(72.6, 102, "CONTRACTOR'S AGREEMENT")

    page = read(printed(draw, 150, font="Helvetica", points=8), 150)
    assert [mark.checked for mark in page.marks] == [True]


def test_a_slanted_rule_divides_only_where_it_runs():
    image = cv2.line(np.full((900, 200), 255, np.uint8), (50, 10), (70, 890), 0, 3, cv2.LINE_AA)
    rules = find_rules(image, letter=16)
    assert len(rules.vertical) == 1 and (rules.dividers[:, 2] - rules.dividers[:, 0]).max() < 9
    assert (rules.dividers[:, 3] - rules.dividers[:, 1]).sum() > 870


def test_large_boxes_whose_sides_pass_for_rules_are_found():
    def draw(canvas):
        for row, line in enumerate(LETTER):
            canvas.drawString(20, 140 - 40 * row, line)
            canvas.rect(250, 130 - 40 * row, 24, 24)
        canvas.lines([(254, 94, 272, 112), (254, 112, 272, 94)])

    page = read(printed(draw, 200, font="Helvetica", points=7.5), 200)
    assert [m.checked for m in sorted(page.marks, key=lambda m: m.box.top)] == [False, True, False]


def test_boxes_with_thick_borders_are_found():
    def draw(canvas):
        canvas.setLineWidth(1.44)
        for row, line in enumerate(LETTER):
            canvas.rect(40.08, 139.92 - 19.92 * row, 7.2, 7.2)
            canvas.drawString(56, 140 - 20 * row, line)

    page = read(printed(draw, font="Helvetica", points=8))
    assert (len(page.marks), lines_of(page)) == (3, LETTER)


def test_a_square_cell_that_is_split_in_two_is_no_checkbox():
    def draw(canvas):
        canvas.drawString(20, 160, LETTER[0])
        canvas.grid([60, 140, 162, 240], [70, 92, 136])
        canvas.line(140, 114, 162, 114)
        canvas.drawString(144, 122, "Qty")
        canvas.drawString(142.5, 100, "UOM")

    page = read(printed(draw, 200, font="Helvetica", points=7.5), 200)
    assert page.marks == [] and {"Qty", "UOM"} <= {word.text for word in page.words}


@pytest.mark.parametrize("checked", [False, True])
def test_a_heavy_box_with_worn_corners_is_a_checkbox(checked):
    dark = np.ones((18, 18), np.uint8)
    dark[4:-3, 3:-4] = dark[0, 0] = dark[-2:, -1] = 0
    if checked:
        cv2.polylines(dark, [np.array([[4, 12], [7, 14], [12, 4]])], False, 1, 2)
    assert _checkbox(dark.view(bool), 12).checked == checked


def test_a_bold_d_is_no_checkbox():
    dark = np.ones((17, 14), bool)
    for row, (inner, outer) in enumerate([(0, 9), (0, 11), (0, 12), (8, 12), (9, 13), (9, 13)]):
        dark[[row, -1 - row], outer:] = dark[[row, -1 - row], 4:inner] = False
    dark[6:11, 4:10] = False
    assert _checkbox(dark, 13) is None


@pytest.mark.parametrize("turns", range(4))
def test_a_rule_is_erased_up_to_its_corner_although_a_character_touches_it_there(turns):
    image = np.full((200, 400), 255, np.uint8)
    cv2.rectangle(image, (40, 40), (360, 160), 0, 2)
    image[44:60, 42:54] = 0
    stub = np.zeros(image.shape, bool)
    stub[42:60, 40] = True
    rules = find_rules(np.ascontiguousarray(np.rot90(image, turns)), letter=15)
    erased = np.rot90(rules.horizontal_mask | rules.vertical_mask, -turns)
    assert erased[stub].all() and not erased[46:58, 46:54].any()
