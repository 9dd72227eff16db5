import subprocess
import sys

import pikepdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from tests.needs import font
from tests.ocr.specimens import assert_letter_in_place, digital, drawn, edited, read
from tests.printing import LETTER, typeset


def shown(folder, operators):
    return read(folder, drawn(b"BT /F1 10 Tf 20 100 Td " + operators + b" ET"))[0]


def test_a_digital_page_keeps_its_exact_text(tmp_path):
    (page,) = read(tmp_path, digital())
    assert page.text == "\n".join(LETTER)
    assert_letter_in_place(page)
    assert not page.replaces_text and not any(word.scanned for word in page.words)


def test_digital_pages_load_no_recognition_libraries(tmp_path):
    (tmp_path / "a.pdf").write_bytes(digital())
    code = (
        "import sys, pathlib; from ocr.document import open_document;"
        "open_document(pathlib.Path(sys.argv[1])).read_page(1);"
        "print(*{'numpy', 'cv2', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.pdf"]).split() == []


@pytest.mark.parametrize(
    ("operators", "text"),
    [
        (b"[(no)-250(spaces)-200(in)-330(W)80(ave)] TJ", "no spaces in Wave"),
        (b"3 Tc (ANNUAL REPORT) Tj", "ANNUAL REPORT"),
        (b"[(T)-300(O)-300(T)-300(A)-300(L)] TJ", "TOTAL"),
        (b"(a b c d) Tj", "a b c d"),
        (b"40 Tc (123) Tj", "1 2 3"),
        (b"(ware-) Tj 0 -12 Td (house) Tj", "ware-\nhouse"),
        (b"(caf) Tj [(\\264)440(e)] TJ", "café"),
        (b"60 0 Td (last) Tj -60 0 Td (first) Tj", "first last"),
        (b"(seen) Tj 900 0 Td (cropped) Tj", "seen"),
    ],
)
def test_words_are_separated_as_they_are_printed(tmp_path, operators, text):
    assert shown(tmp_path, operators).text == text


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.text("abcdeghnorstW0123", min_size=2, max_size=5), min_size=1, max_size=3))
def test_any_words_set_apart_by_gaps_come_back(tmp_path_factory, words):
    array = b"-280".join(b"(%s)" % word.encode() for word in words)
    page = read(tmp_path_factory.mktemp("gaps"), drawn(b"BT /F1 8 Tf 9 99 Td [%s] TJ ET" % array))
    assert page[0].text.split() == words


def test_text_printed_twice_to_look_bold_is_read_once(tmp_path):
    line = b"".join(b"(%s ) Tj " % word for word in b"one two three four five six seven".split())
    page = shown(tmp_path, line + b"0.3 0 Td " + line)
    assert page.text == "one two three four five six seven"


def test_size_and_weight_are_reported(tmp_path):
    def draw(canvas):
        canvas.drawString(20, 100, "plain")
        canvas.setFont("Helvetica-Bold", 9)
        canvas.scale(2, 2)
        canvas.drawString(10, 20, "heading")

    words = read(tmp_path, digital(draw))[0].words
    assert [(word.size, word.bold) for word in words] == [(12, False), (18, True)]


def test_ligatures_are_spelt_out_even_when_only_their_names_say_how(tmp_path):
    def encode(pdf, page):
        names = [1, pikepdf.Name("/f_f_i"), pikepdf.Name("/fl")]
        page.Resources.Font.F1.Encoding = pikepdf.Dictionary(Differences=names)

    data = edited(
        drawn(b"BT /F1 10 Tf 20 99 Td (the o\\001ce on the second \\002oor) Tj ET"), encode
    )
    assert read(tmp_path, data)[0].text == "the office on the second floor"


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_sideways_label_is_one_run_of_words(tmp_path, turn):
    def draw(canvas):
        canvas.drawString(10, 10, "a level line with several words")
        canvas.translate(200, 100)
        canvas.rotate(-turn)
        canvas.drawString(0, 0, "Net sales")

    (page,) = read(tmp_path, digital(draw))
    (label,) = (line for line in page.lines if line.text == "Net sales")
    assert {word.turn for word in label.words} == {turn}
    assert label.box.grown(1).contains((200, 80))


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_page_shown_sideways_is_turned_upright(tmp_path, rotation):
    (page,) = read(
        tmp_path, edited(digital(), lambda _, page: page.rotate(rotation, relative=True))
    )
    assert page.turn == 360 - rotation
    assert_letter_in_place(page)


def test_right_to_left_text_comes_in_logical_order(tmp_path):
    pdfmetrics.registerFont(TTFont("DejaVu", font("DejaVuSans.ttf")))
    visual = f"{'היום'[::-1]} Acme Corp {'של'[::-1]} 123 {'חשבונית'[::-1]}"
    (page,) = read(tmp_path, digital([visual], font="DejaVu"))
    assert page.text == "חשבונית 123 של Acme Corp היום"


# A glyph that is drawn twice, for a bolder look, is one letter.
@pytest.mark.parametrize(("text", "shifts"), [("to offset it", [0]), ("of often", [0, 0.3])])
def test_a_double_f_in_italics_that_are_drawn_glyph_by_glyph_stays_whole(tmp_path, text, shifts):
    def draw(canvas):
        canvas.setFont("Times-BoldItalic", 12)
        for place, letter in enumerate(text):
            kerning = 0.8 * ("ff" in text[: place + 1])
            for shift in shifts:
                canvas.drawString(
                    60 + canvas.stringWidth(text[:place]) - kerning + shift, 700, letter
                )

    assert read(tmp_path, typeset(draw))[0].text == text
