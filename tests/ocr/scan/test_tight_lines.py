"""Lines that stand close to each other or to a rule keep their own text and place."""

import numpy as np
import pytest

from ocr.page import Box, Word
from ocr.scan.finder import LineFinder
from ocr.scan.postprocess import postprocess
from ocr.scan.prepared import Overview
from ocr.scan.regions import LineImage, LineRegion
from ocr.scan.rivals import without_crossing
from ocr.scan.selection import Recognisers
from ocr.scan.stacked import with_stacks_split
from ocr.scan.words import join_cents, without_repeats, words_of
from tests import needs
from tests.ocr.scan.samples import prepared, printed

LINES = ["Qualifying person", "surviving spouse,", "about $27,700"]


def reader(draw):
    """A function that reads regions of the drawing, where a point is two pixels."""
    needs.language("eng")
    scan = prepared(printed(draw, 144, font="Helvetica", points=8).convert("L"))
    recognisers = Recognisers(["eng"])

    def read(regions):
        lines = [LineImage(scan, region) for region in regions]
        return recognisers.recognise_all(lines, None)

    return read, lambda regions: postprocess(read(regions), recognisers)


def test_a_region_of_three_lines_is_read_as_three_and_a_headline_as_one():
    def draw(canvas):
        for row, line in enumerate(LINES):
            canvas.drawString(40, 140 - 8.5 * row, line)
        for row in range(3):
            canvas.drawString(200, 140 - 20 * row, "Single line")
        canvas.setFontSize(24)
        canvas.drawString(40, 40, "SEE 2025")

    first, read = reader(draw)
    single = [Box(400, 66 + 40 * row, 480, 84 + 40 * row) for row in range(3)]
    boxes = [Box(78, 66, 210, 118), *single, Box(78, 242, 300, 284)]
    found = with_stacks_split(first([LineRegion(box) for box in boxes]), read)
    texts = [" ".join(word.text for word in each.words) for each in found]
    assert texts == [*LINES, *["Single line"] * 3, "SEE 2025"]


def test_a_dotted_rule_inside_a_region_is_not_taken_for_the_baseline():
    def draw(canvas):
        canvas.drawString(40, 140, "1180 22 FEB")
        canvas.drawString(40, 100, "Some more text to measure the letters by")
        canvas.setDash(1.5, 2)
        canvas.line(30, 135.5, 100, 135.5)

    (found,) = reader(draw)[0]([LineRegion(Box(78, 66, 178, 92))])
    words, _ = words_of(found.words, found.line)
    assert 80 < words[0].box.bottom < 86


def test_pale_words_beside_a_dark_sign_keep_their_whole_boxes():
    def draw(canvas):
        canvas.drawString(40, 100, "Some more text to measure the letters by")
        canvas.rect(40, 140, 3, 6, fill=1)
        canvas.setFillGray(0.62)
        canvas.drawString(48, 140, "Frais de dossier")

    (found,) = reader(draw)[0]([LineRegion(Box(78, 66, 214, 84))])
    words, _ = words_of(found.words, found.line)
    assert words[-1].text == "dossier"
    assert 44 < words[-1].box.width < 60


def test_a_column_of_short_numbers_is_not_one_word():
    rows = [("Garden chairs", "4"), ("Tables", "2"), ("Parasols", "55"), ("Benches", "0")]

    def draw(canvas):
        for row, (name, count) in enumerate(rows):
            canvas.drawString(40, 140 - 10 * row, name)
            canvas.drawRightString(200, 140 - 10 * row, count)

    finder = LineFinder(prepared(printed(draw, 144, font="Helvetica", points=9)))
    cells = finder.cells_of(LineRegion(Box(376, 62, 404, 144), turn=270))
    assert [(cell.turn, round(cell.box.bottom, -1)) for cell in cells] == [
        (0, y) for y in (80, 100, 120, 140)
    ]


def test_a_vertical_line_is_dropped_if_it_runs_through_lines_that_were_read():
    prices = ["2,19", "1,19", "0,89", "1,99", "0,98"]

    def draw(canvas):
        for row, price in enumerate(prices):
            canvas.drawString(200, 140 - 8 * row, price)

    first, _ = reader(draw)
    rows = first([LineRegion(Box(398, 67 + 16 * n, 434, 83 + 16 * n)) for n in range(4)])
    column = first([LineRegion(Box(398, 67, 410, 147), turn=90)])
    assert [line.words[0].text for line in rows] == prices[:4]
    assert without_crossing(rows + column) == rows
    assert without_crossing(rows[:1] + column) == rows[:1] + column


def test_the_end_of_a_word_that_the_next_line_reads_again_is_dropped():
    whole, end = Word("150.00", Box(0, 0, 60, 10), 10), Word("0.00", Box(50, 0, 90, 10), 10)
    apart = Word("0.00", Box(70, 0, 110, 10), 10)
    assert without_repeats([[whole], [end]]) == [[whole]]
    assert without_repeats([[whole], [apart]]) == [[whole], [apart]]


def test_an_amount_that_was_found_as_two_lines_is_joined():
    def joined(left, top):
        runs = [[Word("2,", Box(0, 0, 10, 10), 10, 0.5)]]
        runs += [[Word("69", Box(left, top, left + 10, top + 10), 10)]]
        return [(word.text, word.confidence) for run in join_cents(runs) for word in run]

    assert joined(12, 0) == [("2,69", 0.5)]
    assert joined(30, 0) == joined(12, 11) == [("2,", 0.5), ("69", 1.0)]


@pytest.mark.parametrize("turn", [0, 90])
def test_the_direction_of_narrow_print_in_a_tight_grid_is_found(turn):
    def draw(canvas):
        canvas.scale(0.55, 1)
        for row in range(14):
            canvas.drawString(40, 165 - 8 * row, "KAROTTENKRUESTCHEN"[row % 5 :][:13] + " 8,86 B")

    image = printed(draw, 200, font="Courier").rotate(turn, expand=True)
    assert Overview(np.asarray(image)).runs_down == bool(turn)
