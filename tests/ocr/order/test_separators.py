"""Rules between the parts of a page, and what stands beside its text."""

from ocr.order import lay_out
from ocr.page import Box, Line, Page
from tests.analysis.sketching import square, words_at
from tests.ocr.order.test_arrange import column, texts
from tests.ocr.order.test_drawing_order import laid_out, read


def sentence(name, lines):
    return [f"{name}{n} goes on with many more of its words" for n in range(lines)]


def across(row, first, last):
    box = square(first, row, last - first)
    return Box(box.left, box.top + 5, box.right, box.top + 5.5)


def down(place, first, last):
    box = square(place, first, 1, last - first + 1)
    return Box(box.left, box.top, box.left + 0.5, box.bottom)


def test_columns_end_at_a_rule_across_both():
    upper = ["Uses", "Speakers", "Microphones"]
    left, right = sentence("left", 8), sentence("right", 8)
    lines = column(["PRODUCT SHEET", "Second edition"], 46, 0) + column(upper, 0, 2)
    lines += column(left, 0, 6) + column(right, 46, 6)
    order = read(lines, [across(5, 0, 90)])
    assert order[-16:] == left + right


def test_a_rule_between_columns_ends_their_gutter_where_it_ends():
    left, right = sentence("left", 14), sentence("right", 14)
    notes = [
        "and thanks go to all those who helped us",
        "with the work that is shown on this sheet",
    ]
    address = [
        "and write to the office if you want more",
        "of these sheets to hand out to visitors",
    ]
    lines = column(left, 0, 0) + column(right, 48, 0)
    lines += column(notes, 0, 15) + column(address, 48, 15)
    assert read(lines, [down(45, 0, 13)]) == left + right + notes + address


def test_the_tabs_of_a_thumb_index_stay_out_of_the_sentences():
    body = sentence("step", 30)
    tabs = [
        Line(words_at(tab, 45, 0.4 + 3.6 * n))
        for n, tab in enumerate(["A", "B", "CL", "D", "E", "F", "G", "H"])
    ]
    page = laid_out(column(body, 0, 0) + tabs)
    assert texts(page.lines)[:30] == body
    assert {page.region_of(line.words[0]).kind for line in tabs} == {"line_numbers"}


def test_letters_that_label_paragraphs_are_no_thumb_index():
    labels = [Line(words_at(letter, 0, 4 * n)) for n, letter in enumerate("ABCDEFGH")]
    assert not laid_out(column(sentence("step", 32), 5, 0) + labels).regions


def test_contents_with_leaders_are_read_column_by_column():
    names = ["Tools", "Pedal", "Fluid", "Piping", "Release", "Cover", "Data", "Index"]
    left, right = (
        [f"{name} ".ljust(30, ".") + f" {first + n}" for n, name in enumerate(names)]
        for first in (10, 20)
    )
    assert read(column(left, 0, 0) + column(right, 38, 0)) == left + right


def test_the_left_page_of_a_spread_is_read_before_the_right_one():
    def prose(name, x, count):
        return [Line(words_at(text, x, 4 + n)) for n, text in enumerate(sentence(name, count))]

    left = [Line(words_at("REPORT", 0, 0)), *prose("first", 0, 12), *prose("second", 50, 12)]
    right = [Line(words_at("BOARD", 125, 0)), *prose("third", 125, 6)]
    page = Page(1, 1190, 842, left + right)
    lay_out(page, [], [])
    assert [line.text for line in page.lines] == [line.text for line in left + right]
