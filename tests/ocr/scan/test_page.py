import itertools

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from ocr.scan.orientation import Orientation
from tests.ocr.scan.samples import SIZE, lines_of, printed, read
from tests.printing import LETTER, worn

A4 = 595, 842
FIGURES = [
    "Invoice INV-2024-0071 dated 03/11/2024 is due.",
    "Please quote AB7Q-1085 and account 0004417.",
    "Total -12.50 or 1.000,00 with tax of 19% included.",
]


@pytest.mark.parametrize(
    ("font", "dpi"), [("Times-Roman", 100), ("Helvetica", 100), ("Times-Roman", 600)]
)
def test_print_is_read_at_any_resolution(font, dpi):
    image = worn(printed(LETTER, dpi, font=font), skew=0.7, blur=dpi / 400)
    assert lines_of(read(image, dpi)) == LETTER


@pytest.mark.parametrize("font", ["Times-Roman", "Helvetica", "Courier"])
def test_amounts_dates_and_references_come_through_exactly(font):
    assert lines_of(read(worn(printed(FIGURES, font=font, points=9)))) == FIGURES


def test_the_lexicon_leaves_codes_that_look_like_words_alone():
    line = "Reference AB7Q-10O5 and 5ALE1 for H3LP or K0D24"
    assert lines_of(read(worn(printed([line])))) == [line]


def test_a_thin_space_between_thousands_is_kept_and_none_is_added():
    def draw(canvas):
        canvas.drawString(60, 110, "Total 1 807,50 and 12 273 150", wordSpace=-1.2)
        canvas.drawString(60, 90, "Not 1807,50 or 11111 or 2024")

    expected = ["Total 1 807,50 and 12 273 150", "Not 1807,50 or 11111 or 2024"]
    assert lines_of(read(printed(draw, font="Helvetica"))) == expected


@pytest.mark.parametrize(("font", "dpi"), [("Helvetica", 300), ("Helvetica-Bold", 150)])
def test_bare_strokes_are_counted_as_is_and_similar_characters_are_left(font, dpi):
    lines = [
        "If I am late, see Vol. II, Part III",
        "Terms | privacy | contact",
        "Send 1 box of 11 pens and 4 x A4",
    ]
    assert lines_of(read(printed(lines, dpi, font=font, points=10), dpi)) == lines


def listed(signs):
    """Rows of an invoice, with one character standing alone in each."""

    def draw(canvas):
        for row, sign in enumerate(signs):
            for x, text in (40, "Garden chairs"), (180, sign), (240, "1,284.50"):
                canvas.drawString(x, 120 - 14 * row, text)

    return draw, [f"Garden chairs {sign} 1,284.50" for sign in signs]


@pytest.mark.parametrize(
    ("signs", "font", "points", "dpi", "size"),
    [
        ("$$S", "Times-Roman", 6, 200, SIZE),
        ("30508090", "Helvetica", 8, 150, A4),
        ("1171411", "Helvetica", 7, 100, SIZE),
    ],
)
def test_a_character_alone_in_its_column_is_read(signs, font, points, dpi, size):
    draw, lines = listed(signs)
    image = worn(printed(draw, dpi, size, font=font, points=points), blur=dpi / 400)
    assert read(image, dpi).text.split() == " ".join(lines).split()


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_page_fed_any_way_round_is_turned_upright(turn):
    page = read(printed(LETTER).rotate(turn, expand=True))
    assert lines_of(page) == LETTER
    assert page.turn == turn
    assert (page.width, page.height) == pytest.approx(SIZE, abs=0.5)
    assert page.words[0].box.contains((70, 67))


@pytest.mark.parametrize("word", ["Phone", "7", "No. 69"])
def test_a_page_with_one_word_stays_upright(word):
    page = read(printed([word], font="Helvetica-Bold", points=9, size=A4))
    assert (page.text, page.turn) == (word, 0)


@pytest.mark.parametrize("skew", [2, -8, 30])
def test_words_of_a_skewed_page_lie_on_the_print(skew):
    image = printed(LETTER).rotate(-skew, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    page = read(image)
    assert lines_of(page) == LETTER
    assert page.skew == pytest.approx(skew, abs=0.2)
    covered = np.zeros(image.size[::-1], np.uint8)
    for word in page.words:
        corners = np.array(page.corners(word.box.grown(0.5))) * 300 / 72
        cv2.fillPoly(covered, [corners.round().astype(np.int32)], 1)
    ink = np.asarray(image) < 128
    assert covered[ink].mean() > 0.99
    assert ink[covered > 0].mean() > 0.1


def lit(image, light):
    return Image.fromarray((np.asarray(image) * light(image.width)).astype(np.uint8))


def photographed(image):
    width, height = image.size
    corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    moved = corners + np.float32([[120, 50], [-90, 120], [-10, -40], [10, -10]])
    view = cv2.getPerspectiveTransform(corners, moved)
    return Image.fromarray(cv2.warpPerspective(np.asarray(image), view, image.size, borderValue=90))


def peppered(image):
    specks = np.random.default_rng(0).random(image.size[::-1]) < 0.001
    specks = cv2.dilate(specks.view(np.uint8), np.ones((2, 2)))
    return Image.fromarray(np.asarray(image) * (1 - specks))


CONDITIONS = {
    "white on black": ImageOps.invert,
    "white on grey": lambda image: image.point(lambda value: 255 - value * 0.4),
    "faded": lambda image: image.point(lambda value: 190 + value * 0.25),
    "lit from one side": lambda image: worn(lit(image, lambda n: np.linspace(0.3, 1, n))),
    "in a hard shadow": lambda image: worn(lit(image, lambda n: 0.4 + 0.6 * (np.arange(n) > 700))),
    "photographed at an angle": photographed,
    "peppered with specks": peppered,
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_poor_conditions_give_the_same_words(condition):
    assert lines_of(read(CONDITIONS[condition](printed(LETTER)))) == LETTER


@pytest.mark.parametrize(("padding", "skew"), [(1, 0), (5, -1.2)])
def test_white_words_on_a_long_dark_band_are_read_with_the_rest(padding, skew):
    def draw(canvas):
        canvas.drawString(60, 740, LETTER[0])
        canvas.rect(55, 767.5 - padding, 500, 10 + 2 * padding, stroke=0, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(60, 770, "Goods and quantity")

    image = printed(draw, 200, size=A4, font="Helvetica-Bold", points=10)
    assert lines_of(read(worn(image, skew), 200)) == ["Goods and quantity", LETTER[0]]


@pytest.mark.parametrize(
    ("text", "font", "points", "below", "dpi"),
    [
        ("Shipping and packing", "Helvetica", 16, 2.4, 300),
        ("Total 16 45.70 134.00", "Times-Roman", 8, 6, 150),
    ],
    ids=["touching the edge", "thin"],
)
def test_white_letters_that_touch_the_edge_or_are_thin_are_read(text, font, points, below, dpi):
    def draw(canvas):
        canvas.drawString(60, 730, LETTER[0])
        canvas.setFillGray(0.2)
        canvas.rect(55, 770 - below, 500, 20, stroke=0, fill=1)
        canvas.setFillGray(1)
        for column, word in enumerate(text.split()):
            canvas.drawString(60 + 120 * column, 770, word)

    image = printed(draw, dpi, size=A4, font=font, points=points)
    assert " ".join(lines_of(read(worn(image), dpi))) == f"{text} {LETTER[0]}"


def clouds(size, blur):
    noise = cv2.GaussianBlur(np.random.default_rng(1).random(size), (0, 0), blur)
    return Image.fromarray(cv2.normalize(noise, None, 0, 255, cv2.NORM_MINMAX).astype(np.uint8))


@pytest.mark.parametrize(
    "image",
    [
        worn(Image.new("L", (900, 700), 255), noise=8),
        peppered(Image.new("L", (900, 700), 255)),
        clouds((700, 900), 6),
        clouds((700, 900), 3).convert("1").convert("L"),
        Image.new("L", (900, 700), 0),
        Image.new("L", (3, 2), 0),
    ],
    ids=["grain", "specks", "photo", "halftone", "black", "tiny"],
)
def test_pages_without_print_give_no_words(image):
    assert read(image).words == []


def test_a_picture_among_text_is_a_figure_and_adds_no_words():
    image = printed(LETTER, size=(360, 360))
    image.paste(clouds((600, 900), 5).point(lambda value: value * 0.6), (300, 700))
    page = read(image)
    assert lines_of(page) == LETTER
    assert [figure.contains((180, 240)) for figure in page.figures] == [True]


def test_two_columns_are_read_one_after_the_other():
    def draw(canvas):
        for row, line in enumerate(LETTER * 3):
            canvas.drawString(20, 160 - 14 * row, line)
            canvas.drawString(280, 160 - 14 * row, LETTER[2 - row % 3])

    assert lines_of(read(printed(draw, size=(540, 180)))) == LETTER * 3 + LETTER[::-1] * 3


def test_justified_columns_under_an_em_apart_are_not_joined():
    words, lines = " ".join(LETTER * 8).split(), []

    def draw(canvas):
        for left, row in itertools.product([20, 158], range(12)):
            line = []
            while canvas.stringWidth(" ".join(line + words[:1])) < 130:
                line.append(words.pop(0))
            lines.append(" ".join(line))
            spare = (130 - canvas.stringWidth(lines[-1])) / (len(line) - 1)
            canvas.drawString(left, 160 - 11 * row, lines[-1], wordSpace=spare)

    assert lines_of(read(printed(draw, points=9))) == lines


def test_words_up_the_margin_are_read_without_turning_the_page():
    def draw(canvas):
        for row, line in enumerate(LETTER):
            canvas.drawString(60, 110 - 17 * row, line)
        canvas.rotate(90)
        canvas.drawString(40, -30, "Customer copy")

    page = read(printed(draw))
    assert page.turn == 0
    assert [(word.text, word.turn) for word in page.words if word.turn] == [
        ("Customer", 270),
        ("copy", 270),
    ]


def test_a_dropped_initial_joins_its_word():
    def draw(canvas):
        for row, line in enumerate([LETTER[0][1:], *LETTER[1:]]):
            canvas.drawString(90, 110 - 14 * row, line)
        canvas.setFont("Times-Roman", 54)
        canvas.drawString(55, 82, "T")

    assert lines_of(read(printed(draw))) == LETTER


def test_words_know_their_size_and_weight():
    def draw(canvas):
        for row, line in enumerate(LETTER):
            canvas.drawString(60, 100 - 17 * row, line)
        canvas.setFont("Times-Bold", 18)
        canvas.drawString(60, 130, "Order confirmed")

    heading, *body = read(printed(draw)).lines
    assert all(word.bold and word.size == pytest.approx(18, rel=0.1) for word in heading.words)
    for word in (word for line in body for word in line.words):
        assert not word.bold and word.size == pytest.approx(12, rel=0.1)


@pytest.mark.parametrize(
    ("target", "value"), [("prepared.skew", 20.0), ("detect_orientation", None)]
)
def test_a_mistaken_turn_or_skew_is_undone_once_the_lines_are_read(monkeypatch, target, value):
    image = printed(LETTER * 2, 70, font="Helvetica")
    if value is None:
        image, value = image.rotate(90, expand=True), Orientation(0, None, 0.0, 0)
    monkeypatch.setattr(f"ocr.scan.{target}", lambda *_: value)
    assert lines_of(read(image, 70)) == LETTER * 2
