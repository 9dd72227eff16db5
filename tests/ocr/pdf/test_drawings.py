import pytest

from tests.ocr.specimens import digital, drawn, overlaid, read

LABEL = b" 0 g BT /F1 10 Tf 200 20 Td (label) Tj ET"
BOX = b"20 100 10 10 re S "


def page_of(folder, content):
    return read(folder, drawn(content + LABEL))[0]


def rounded(boxes):
    return sorted(tuple(map(round, box)) for box in boxes)


@pytest.mark.parametrize(
    "content",
    [
        b"0.4 w 20 80 m 120 80 l S",
        b"20 79.8 100 0.4 re f",
        b"20 79.8 50 0.4 re f 70.3 79.8 49.7 0.4 re f",
        b"q 100 0 0 0.4 20 79.8 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x00 EI Q",
    ],
)
def test_a_rule_is_found_however_it_is_drawn(tmp_path, content):
    assert rounded(page_of(tmp_path, content).rules) == [(20, 100, 120, 100)]


def test_a_rectangle_inside_a_form_gives_four_rules(tmp_path):
    data = overlaid(digital(), drawn(b"0.1 w 2 0 0 2 0 0 cm 10 10 50 20 re S"))
    assert rounded(read(tmp_path, data)[0].rules) == [
        (20, 120, 20, 160),
        (20, 120, 120, 120),
        (20, 160, 120, 160),
        (120, 120, 120, 160),
    ]


def test_a_band_is_a_shade_and_white_paint_is_nothing(tmp_path):
    page = page_of(tmp_path, b"0.8 g 20 100 200 20 re f 1 g 20 40 200 20 re f 20 30 99 1 re f")
    assert (rounded(page.shades), page.rules) == ([(20, 60, 220, 80)], [])


def test_a_cell_that_is_painted_in_pieces_is_one_shade(tmp_path):
    padded = b"20 100 5 20 re f 115 100 5 20 re f 20 90 100 10 re f 25 100 90 20 re f"
    repainted = b"120 90 100 30 re f 120 105 100 10 re f"
    page = page_of(tmp_path, b"0.8 g " + padded + b" " + repainted)
    assert rounded(page.shades) == [(20, 60, 120, 90), (120, 60, 220, 90)]


def test_a_drawing_is_a_figure(tmp_path):
    zigzag = b"20 60 m " + b" ".join(b"%d %d l" % (20 + 5 * n, 60 + n % 2 * 50) for n in range(20))
    assert rounded(page_of(tmp_path, zigzag + b" S").figures) == [(20, 70, 115, 120)]


@pytest.mark.parametrize(
    ("content", "states"),
    [
        (BOX, [False]),
        (BOX + b"21 101 m 29 109 l 21 109 m 29 101 l S", [True]),
        (BOX + b"BT /F1 9 Tf 22 102 Td (X) Tj ET", [True]),
        (b"20 100 10 10 re 21 101 8 8 re f*", [False]),
        (BOX + b"BT /F1 9 Tf 22 102 Td (7) Tj ET", []),
        (b"1 0 0 rg 20 100 10 10 re B", []),
        (BOX + b"30 100 10 10 re 40 100 10 10 re S", []),
    ],
)
def test_checkboxes_are_told_from_cells_and_legend_keys(tmp_path, content, states):
    assert [mark.checked for mark in page_of(tmp_path, content).marks] == states


def test_radio_buttons_and_dingbats_have_their_state(tmp_path):
    def draw(canvas):
        canvas.drawString(200, 20, "label")
        canvas.circle(30, 150, 6)
        canvas.circle(30, 120, 6)
        canvas.circle(30, 120, 3, stroke=0, fill=1)
        canvas.setFont("ZapfDingbats", 12)
        canvas.drawString(25, 80, "❏")
        canvas.rect(24, 48, 12, 12)
        canvas.drawString(25, 50, "✔")

    marks = read(tmp_path, digital(draw))[0].marks
    assert [mark.checked for mark in marks] == [False, True, False, True]


def test_a_filled_form_gives_its_values_as_widgets_and_as_text(tmp_path):
    def draw(canvas):
        form = canvas.acroForm
        canvas.drawString(20, 150, "Name:")
        form.textfield(
            name="name", tooltip="Full name", value="Zoë Example", x=60, y=145, height=16
        )
        form.textfield(name="pin", value="1234", fieldFlags="password", x=200, y=100, height=16)
        form.checkbox(name="paid", checked=True, x=20, y=110)
        form.radio(name="size", value="small", selected=False, x=20, y=80)
        form.radio(name="size", value="large", selected=True, x=60, y=80)
        form.choice(name="land", value="FR", options=[("France", "FR")], x=20, y=20, height=16)

    (page,) = read(tmp_path, digital(draw))
    assert [(w.kind, w.name, w.value, w.checked) for w in page.widgets] == [
        ("text", "name", "Zoë Example", False),
        ("text", "pin", "", False),
        ("checkbox", "paid", "Yes", True),
        ("radio", "size", "small", False),
        ("radio", "size", "large", True),
        ("choice", "land", "France", False),
    ]
    assert page.widgets[0].label == "Full name"
    assert page.text.split() == ["Name:", "Zoë", "Example", "France"]


def test_a_dot_drawn_before_a_line_is_its_bullet_and_one_elsewhere_is_nothing(tmp_path):
    assert page_of(tmp_path, b"191 21.5 3 3 re f 60 21.5 3 3 re f").text == "• label"


@pytest.mark.parametrize(
    "rule", [b"10 %d 340 0.4 re f ", b"10 %d 340 26 re S "], ids=["filled", "stroked"]
)
def test_wordy_cells_between_rules_are_read_across_whether_or_not_drawings_are_wanted(
    tmp_path, rule
):
    cells = ["the river runs past the old", "and under seven stone bridges"]
    content = b""
    for row in range(4):
        y = 140 - 26 * row
        content += rule % (y - 5)
        for x, text in zip((20, 190), cells[:: 1 if row % 2 else -1], strict=True):
            content += b"BT /F1 10 Tf %d %d Td (%b) Tj ET " % (x, y, text.encode())
    for wanted in True, False:
        [page] = read(tmp_path, drawn(content), drawings=wanted)
        assert [len(line.words) for line in page.lines] == [11] * 4


def test_a_printers_registration_mark_is_no_radio_button(tmp_path):
    circle = b"25 100 m 25 103 23 105 20 105 c 17 105 15 103 15 100 c 15 97 17 95 20 95 c "
    circle += b"23 95 25 97 25 100 c S "
    assert len(page_of(tmp_path, circle).marks) == 1
    assert page_of(tmp_path, b"1 0 0 1 -13 0 cm " + circle).marks == []
