"""Short blocks side by side, and parts of a line that are printed off its baseline."""

import pytest
from msgspec.structs import replace

from ocr.order import arrange
from ocr.page import Box, Line, Word
from tests.analysis.sketching import fragments, square, words_at
from tests.ocr.order.test_arrange import column, moved, prose, read, texts


def labelled(text, left, row, colon=":"):
    label, value = text.split(": ")
    return [Line(words_at(label + colon, left, row)), Line(words_at(value, left + 28, row))]


def test_an_indent_beside_a_narrow_gutter_does_not_join_the_columns():
    left = [text.ljust(34, "x") for text in prose(9)]
    right = prose(9, seed=1)
    lines = column(left, 0, 0) + column(right, 36.4, 0)
    lines[13] = Line(words_at(right[4], 39, 4))
    assert read(lines) == left + right


def test_lists_side_by_side_are_read_in_turn():
    sketch = "1. Oak     • Ash\n2. Elm     • Fir\n3. Yew     • Box"
    assert read(fragments(sketch)) == ["1. Oak", "2. Elm", "3. Yew", "• Ash", "• Fir", "• Box"]


def test_the_boxes_of_a_form_that_are_numbered_across_are_read_across():
    sketch = "1. Name     2. Born\n3. Town     4. Phone"
    assert read(fragments(sketch)) == ["1. Name 2. Born", "3. Town 4. Phone"]


def test_each_key_figure_is_read_with_its_caption():
    cards = [["12", "ferries in service", "in 2030"], ["85%", "of all crossings", "on time"]]
    lines = []
    for left, (figure, *caption) in zip((0, 40), cards, strict=True):
        lines += [Line([Word(figure, square(left + 5, 0, 8, 2), 24)]), *column(caption, left, 2)]
    assert read(lines) == cards[0] + cards[1]


def test_labels_stay_with_values_that_look_like_prose():
    sketch = """
        term       number of the current term
        leader     so others can redirect
        voter      who was asked last
        index      the place of the entry that comes before
                   all of the new ones
        count      how many entries there are
        entries    the entries to be stored, of which there
                   may be none at all
        commit     the last entry that was applied by the
                   leader of this term
                   or of one before it
    """
    assert read(fragments(sketch)) == [" ".join(row.split()) for row in sketch.strip().split("\n")]


def test_a_house_number_does_not_hide_an_address():
    left = ["Ann Lee", "2558 Mill Brook", "Dorn, MI 49330"]
    right = ["Invoice No: 3051", "Date: 10/18/30", "Due: 12/17/30"]
    details = [line for row, text in enumerate(right) for line in labelled(text, 50, row)]
    assert read(column(left, 0, 0) + details) == left + right


def test_labels_beside_an_address_stay_with_their_values():
    address = ["Harbour Board", "Second gate", "North quay", "Ask for Ann"]
    details = ["Buyer: Ann Lee", "Agency: Dorn Media", "Brand: Oakline", "Region: North coast"]
    lines = [Line(words_at(text, 0, 0.2 + 1.1 * row)) for row, text in enumerate(address)]
    for row, text in enumerate(details):
        lines += labelled(text, 20, row, colon="")
    found = read(lines)
    assert all(any(text.replace(":", "") in line for line in found) for text in details)


@pytest.mark.parametrize(
    ("above", "written"), [("shipped", "shipped / ordered"), ("a + b", "( a + b ) / ordered")]
)
def test_a_stacked_fraction_is_read_in_its_line(above, written):
    lines = [
        Line(words_at(*each)) for each in [("Rate =", 0, 1), (above, 8, 0.4), ("ordered", 8, 1.6)]
    ]
    left, top, right, _ = square(8, 1, 7)
    found = arrange(lines, [Box(left, top + 5, right, top + 5.5)])
    assert [line.text for line in found] == [f"Rate = {written}"]


def test_a_raised_mark_takes_its_place_in_the_line():
    line = Line(words_at("Sales of Oakline  and other brands", 0, 1))
    left, top, _, _ = square(16, 1)
    mark = replace(line.words[0], text="®", box=Box(left, top - 4, left + 4, top + 2), size=6)
    assert read([line, Line([mark])]) == ["Sales of Oakline ® and other brands"]


def test_a_caption_that_runs_over_both_columns_is_read_before_them():
    caption = column(prose(3, seed=3), 0, 0) + column(prose(3, seed=4), 40, 0)
    caption = moved(caption, lambda box: box, size=8)
    body = column(prose(6), 0, 5) + column(prose(6, seed=1), 40, 5)
    assert read(caption + body) == texts(caption + body)


def test_two_lines_that_touch_across_a_narrow_gutter_are_cut_there():
    left, right = [text.ljust(34, "x") for text in prose(9)], prose(9, seed=1)
    lines = column(left, 0, 0) + column(right, 36, 0)
    joined = Line(lines[2].words + lines[11].words)
    assert (
        read([joined, *(line for n, line in enumerate(lines) if n not in (2, 11))]) == left + right
    )


def test_a_tall_brace_does_not_lift_its_line_above_the_one_before():
    lines = column(prose(3), 0, 0)
    lines[2].words.append(Word("}", square(36, 0, 1, 3), 30))
    assert read(lines) == texts(lines)


def test_a_blank_in_a_paragraph_is_no_gutter():
    ends = column(["the old stone mills and", "past seven stone bridges"], 44, 0)
    found = read(ends + column(prose(2), 0, 1))
    assert found[:2] == [ends[0].text, f"{prose(2)[0]} {ends[1].text}"]


def test_the_sides_of_a_court_caption_are_read_in_turn_without_a_rule():
    parties = ["In re:", "DORN FERRIES LIMITED,", "Debtor."]
    details = ["Chapter Eleven", "Case No. 31-204"]
    lines = [Line(words_at(text, 0, 3 * row)) for row, text in enumerate(parties)]
    lines += [Line(words_at(text, 44, 3 * row)) for row, text in enumerate(details)]
    assert read(lines) == parties + details


def test_a_label_in_its_own_box_comes_before_the_prose_beside_it():
    x = square(10, 0).left
    lines = column(["Section", "3"], 0, 0) + column(prose(3, 60), 12, 0)
    assert read(lines, rules=[Box(x, 145, x + 1, 190)]) == texts(lines)


def test_centred_key_figures_far_over_their_captions_are_read_card_by_card():
    cards = [["25", "ferries"], ["1,500", "crossings a", "week"], ["42 min", "from quay to quay"]]
    lines = []
    for centre, (figure, *caption) in zip((10, 40, 70), cards, strict=True):
        lines.append(Line([Word(figure, square(centre - 4, 0, 8, 2), 24)]))
        for row, text in enumerate(caption, 4):
            lines.append(Line(words_at(text, centre - len(text) / 2, row)))
    assert read(lines) == [text for card in cards for text in card]


def test_a_small_label_is_read_with_the_value_that_is_flush_right_under_it():
    labels = column(["Opening balance due"], 0, 0) + column(["Payments received"], 30, 0)
    values = column(["803.31"], 13, 1) + column(["40.00"], 42, 1)
    found = read(moved(labels, lambda box: box, size=8) + values)
    assert found == ["Opening balance due", "803.31", "Payments received", "40.00"]


def test_a_river_in_a_justified_paragraph_is_no_gutter():
    halves = ["these are the classes", "which are understood"], prose(2, 40, seed=3)
    body = prose(4, 64)
    lines = column(body[:2], 0, 0) + column(body[2:], 0, 4)
    lines += column(halves[0], 0, 2) + column(halves[1], 23.2, 2)
    assert read(lines) == [*body[:2], *map(" ".join, zip(*halves, strict=True)), *body[2:]]


def test_a_column_goes_on_past_its_pictures():
    left = column(prose(5), 0, 0) + column(["Ferries", "Page 54"], 0, 8)
    left += column(["Quays", "Page 72"], 0, 14)
    right = column(prose(5, seed=1), 40, 0)
    for row, text in (8, "Nature"), (11, "People"), (14, "Plant"):
        right += column([text], 45, row)
    figures = [square(0, 4.5, 34, 6), square(0, 11, 34, 6)]
    assert read(left + right, figures=figures) == texts(left + right)


def test_numbers_in_brackets_with_a_stop_stay_with_the_references_of_their_column():
    lines, expected = [], []
    for left, first in (0, 10), (48, 20):
        body = prose(9, seed=first)
        lines += column(body, left + 7, 0)
        for row in 0, 3, 6:
            lines += column([f"[{first + row}]."], left, row)
            body[row] = f"[{first + row}]. {body[row]}"
        expected += body
    assert read(lines) == expected


def test_an_equations_number_is_no_marker_of_the_line_in_the_next_column():
    left = [text.ljust(34, "x") for text in prose(9)]
    right = prose(9, seed=1)
    right[4] = "bridges."
    lines = column(left[:4], 0, 0) + column(left[5:], 0, 5) + column(right, 38, 0)
    lines += column(["(1)"], 31, 4)
    assert read(lines) == [*left[:4], "(1)", *left[5:], *right]


def test_text_beside_a_picture_comes_before_the_columns_far_under_it():
    lead = column(prose(3, seed=2), 45, 0)
    columns = column(prose(5), 0, 16) + column(prose(5, seed=1), 40, 16)
    assert read(lead + columns, figures=[square(0, 0, 34, 14)]) == texts(lead + columns)


@pytest.mark.parametrize("bullet", "❖➔►✓")
def test_lists_with_ornamental_bullets_are_read_in_turn(bullet):
    left, right = (
        [f"{bullet} {name}" for name in pair] for pair in (("Oak", "Elm"), ("Ash", "Fir"))
    )
    assert read(column(left, 0, 0) + column(right, 30, 0)) == left + right


def test_a_large_total_and_the_tax_under_it_keep_their_amounts():
    total = [("TOTAL", 0), ("109,75 EUR", 40)]
    lines = [Line([Word(text, square(left, 0, 12, 2), 24)]) for text, left in total]
    lines += column(["Sales tax"], 0, 3) + column(["17,52 EUR"], 43, 3)
    assert read(lines) == ["TOTAL 109,75 EUR", "Sales tax 17,52 EUR"]
