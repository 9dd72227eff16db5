import io

import pikepdf
import pytest
from fontTools.ttLib import TTFont
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ocr import Box, Line, Page, Word
from tests.layers import (
    PROSE,
    READERS,
    blank_pdf,
    line_of,
    lines_in,
    looks_the_same,
    page_of,
    pdfium_text,
    poppler_text,
    searchable,
    shown_centre,
)
from tests.printing import typeset


def assert_in_place(path, page, text, tolerance=1.0):
    word = next(word for word in page.words if word.text == text)
    across, down = shown_centre(path, text)
    expected = page.bounds(word.box).centre
    assert (across * page.width, down * page.height) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize("skew", [0, 0.5, -1.1, 1.8, -1.8, 4, -7])
def test_a_paragraph_copies_out_with_single_spaces_and_its_line_breaks(tmp_path, read, skew):
    path = searchable(blank_pdf(), [page_of(PROSE, skew=skew)], tmp_path)
    assert lines_in(read(path)) == PROSE


@pytest.mark.parametrize("read", READERS)
def test_two_columns_copy_out_one_after_the_other(tmp_path, read):
    texts = [
        f"{side} column has its line number {n} here" for side in ("West", "East") for n in range(8)
    ]
    lines = [line_of(text, 60 + 260 * (n // 8), 70 + 15 * (n % 8)) for n, text in enumerate(texts)]
    path = searchable(blank_pdf(), [Page(1, 595, 842, lines)], tmp_path)
    assert lines_in(read(path)) == texts


@pytest.mark.parametrize("rotate", [0, 90, 180, 270, -90])
@pytest.mark.parametrize("turn", [0, 90, 180])
@pytest.mark.parametrize(
    ("boxes", "size"),
    [
        ({"MediaBox": [-300, -400, 300, 400]}, (600, 800)),
        ({"MediaBox": [0, 0, 3000, 3000], "CropBox": [1700, 900, 1100, 200]}, (600, 700)),
        ({"MediaBox": [0, 50, 600, 800], "CropBox": [-50, 0, 900, 700]}, (600, 650)),
        ({"MediaBox": [0, 0, 300, 400], "UserUnit": 2}, (600, 800)),
    ],
)
def test_words_lie_in_place_on_any_page(tmp_path, boxes, size, rotate, turn):
    page = page_of(PROSE, *(size[::-1] if (rotate + turn) % 180 else size), turn=turn, skew=3)
    path = searchable(blank_pdf(Rotate=rotate, **boxes), [page], tmp_path)
    assert pdfium_text(path) == page.text
    for text in ("harbour", "machine", "May."):
        assert_in_place(path, page, text)
    with pikepdf.open(path) as pdf:
        assert pdf.pages[0].Rotate % 360 == (rotate + turn) % 360
        assert {key: pdf.pages[0][f"/{key}"] for key in boxes} == boxes


@pytest.mark.parametrize("skew", [0.7, -1.2])
def test_deskewing_a_slightly_skewed_line_leaves_its_words_on_the_print(tmp_path, skew):
    page = page_of(PROSE, skew=skew)
    path = searchable(blank_pdf(), [page], tmp_path)
    for text in ("islands.", "machine"):
        assert_in_place(path, page, text, tolerance=2.5)


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_sideways_words_run_the_way_they_are_printed(tmp_path, turn):
    near, far = Box(300, 100, 312, 130), Box(300, 135, 312, 171)
    if turn == 180:
        near, far = Box(100, 300, 130, 312), Box(135, 300, 171, 312)
    boxes = (near, far) if turn == 90 else (far, near)
    words = [
        Word(text, box, 12, scanned=True, turn=turn)
        for text, box in zip(("Yearly", "totals"), boxes, strict=True)
    ]
    page = page_of(PROSE)
    page.lines.append(Line(words))
    path = searchable(blank_pdf(), [page], tmp_path)
    assert pdfium_text(path) == page.text
    assert_in_place(path, page, "Yearly")
    assert_in_place(path, page, "totals")


def test_a_table_row_stays_one_line_with_each_cell_in_place(tmp_path):
    row = Line(line_of("Oak chair").words + line_of("1,284.50", left=480).words)
    page = Page(1, 595, 842, [row, line_of("Thank you", top=90)])
    path = searchable(blank_pdf(), [page], tmp_path)
    assert pdfium_text(path) == page.text
    assert_in_place(path, page, "1,284.50")


@pytest.mark.parametrize("heading_first", [True, False])
@pytest.mark.parametrize(
    "ending", [b"", b"q q 2 0 0 2 9 9 cm", b"0 1 -1 0 500 0 cm", b"Q Q 3 0 0 3 0 0 cm 9 9 5 5 re f"]
)
def test_state_left_behind_by_the_page_does_not_move_the_layer(tmp_path, ending, heading_first):
    pdf, original = pikepdf.open(io.BytesIO(typeset(["Heading"]))), io.BytesIO()
    pdf.pages[0].contents_add(b"\n" + ending)
    pdf.save(original)
    heading, body = line_of("Heading", scanned=False), line_of("scanned body", top=300)
    page = Page(1, 595, 842, [heading, body] if heading_first else [body, heading])
    path = searchable(pdf, [page], tmp_path)
    assert_in_place(path, page, "body")
    assert looks_the_same(original.getvalue(), path)
    assert pdfium_text(path).count("Heading") == 1
    if not ending.startswith(b"Q"):
        assert pdfium_text(path) == page.text


def mirrored(line, width=595):
    for word in line.words:
        word.box = word.box._replace(left=width - word.box.right, right=width - word.box.left)
    return line


@pytest.mark.parametrize("read", [pdfium_text, poppler_text])
@pytest.mark.parametrize("skew", [0, 5])
@pytest.mark.parametrize("text", ["שלום לכל העולם היפה", "مرحبا بكم في المدينة القديمة"])
def test_right_to_left_text_is_found_as_typed(tmp_path, read, text, skew):
    page = Page(1, 595, 842, [mirrored(line_of(text))], skew=skew)
    assert lines_in(read(searchable(blank_pdf(), [page], tmp_path))) == [text]


def test_numbers_and_brackets_keep_their_order_in_right_to_left_text(tmp_path):
    text = "המחיר הוא 1,284.50 שקלים (כולל מס) ב-2024 בלבד"
    page = Page(1, 595, 842, [mirrored(line_of(text))])
    found = pdfium_text(searchable(blank_pdf(), [page], tmp_path))
    assert "הוא 1,284.50 שקלים (כולל מס)" in found
    assert "2024" in found


@pytest.mark.parametrize("read", READERS)
def test_any_script_copies_out_with_no_space_added(tmp_path, read):
    texts = ["今天天气很好，我们去公园。", "𠮷野家で食べる", "Größe œuvre Привет €5"]
    lines = [line_of(text, top=70 + 15 * row) for row, text in enumerate(texts)]
    lines[0].words[0].box = Box(60, 70, 60 + 14 * len(texts[0]), 82)
    assert lines_in(read(searchable(blank_pdf(), [Page(1, 595, 842, lines)], tmp_path))) == texts


WORDS = st.text(st.sampled_from("ailW019.,()\\<>%/éßЖ語"), min_size=1, max_size=9)
SPACED_WORDS = st.tuples(WORDS, st.floats(2, 9), st.floats(-1, 30))


REPEATED_ROW = [("00000000", 5, 0), ("00", 8, 13), ("000", 4, 8), ("00000000", 2, 0)]


@settings(derandomize=True, deadline=None, max_examples=60)
@example(rows=[[("0", 2, 0)], *[REPEATED_ROW] * 4], skew=4.0)
@given(
    st.lists(st.lists(SPACED_WORDS, min_size=1, max_size=5), min_size=1, max_size=5),
    st.floats(-8, 8),
)
def test_pdfium_extracts_exactly_the_text_of_the_page(tmp_path_factory, rows, skew):
    lines = []
    for row, spaced in enumerate(rows):
        words, left, top = [], 40.0, 100 + 13 * row
        for text, pitch, gap in spaced:
            box = Box(left, top, left + pitch * len(text), top + 12)
            words.append(Word(text, box, 12, scanned=True))
            left = box.right + gap
        lines.append(Line(words))
    page = Page(1, 595, 842, lines, skew=skew)
    found = pdfium_text(searchable(blank_pdf(), [page], tmp_path_factory.mktemp("layer")))
    assert [line.rstrip() for line in found.split("\n")] == page.text.split("\n")


def test_the_font_is_tiny_and_well_formed(tmp_path):
    with pikepdf.open(searchable(blank_pdf(), [page_of(PROSE)], tmp_path)) as pdf:
        (program,) = (
            o.FontFile2.read_bytes()
            for o in pdf.objects
            if isinstance(o, pikepdf.Dictionary) and "/FontFile2" in o
        )
    font = TTFont(io.BytesIO(program), checkChecksums=2)
    assert len(program) < 1000
    assert all(font["glyf"][name].xMax == font["hmtx"][name][0] for name in font.getGlyphOrder())


def test_a_column_of_single_digits_does_not_run_together(tmp_path):
    path = searchable(blank_pdf(), [page_of(["1", "2", "3"])], tmp_path)
    assert [line.split() for line in lines_in(pdfium_text(path))] == [["1"], ["2"], ["3"]]


def test_lines_set_so_tight_that_they_overlap_keep_their_breaks(tmp_path):
    lines = [line_of(text, left=90 - 8 * row, top=70 + 8 * row) for row, text in enumerate(PROSE)]
    assert (
        lines_in(pdfium_text(searchable(blank_pdf(), [Page(1, 595, 842, lines)], tmp_path)))
        == PROSE
    )


def test_text_stays_right_when_the_font_runs_short_of_codes(tmp_path, monkeypatch):
    monkeypatch.setattr("ocr.searchable.font.MAX_WIDTH_VARIANTS", 5)
    assert pdfium_text(searchable(blank_pdf(), [page_of(PROSE)], tmp_path)).splitlines() == PROSE
