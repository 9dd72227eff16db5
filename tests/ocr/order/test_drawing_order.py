"""What a PDF's drawing order and its vertical rules add to the positions of its words."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocr.order import lay_out
from ocr.page import Box, Line, Page
from tests.analysis.sketching import fragments, square, words_at
from tests.ocr.order.test_arrange import column, prose, texts

ATTORNEY = ["Ann Lee, attorney", "Harbour Chambers", "North quay", "Second floor", "For the debtor"]


def drawn(*blocks):
    """The lines of the blocks, numbered as a PDF that draws them in this order numbers them."""
    lines, place = [line for block in blocks for line in block], 0
    for word in (word for line in lines for word in line.words):
        word.drawn, place = place, place + len(word.text) + 1
    return lines


def laid_out(lines, rules=()):
    page = Page(1, 595, 842, list(lines))
    lay_out(page, rules, [])
    return page


def read(lines, rules=()):
    return texts(laid_out(lines, rules).lines)


def test_a_note_that_is_drawn_apart_is_read_apart_and_has_its_own_zone():
    note = column(["Check here if this is", "an amended filing"], 30, 1)
    page = laid_out(drawn(column(ATTORNEY, 0, 0), note))
    assert texts(page.lines) == ATTORNEY + texts(note)
    assert page.lines[0].words[0].zone != page.lines[-1].words[0].zone


@pytest.mark.parametrize(
    "values", [["Ann Lee", "Harbour Board", "North coast"], ["12.50", "7.00", "19.50"]]
)
def test_labels_and_values_that_are_drawn_apart_stay_in_their_rows(values):
    labels = ["Buyer", "Agency", "Region"]
    lines = drawn(column(labels, 0, 0), column(values, 14, 0))
    assert read(lines) == [" ".join(pair) for pair in zip(labels, values, strict=True)]


def test_two_wrapped_cells_are_read_in_turn_but_stay_in_their_tables_zone():
    head = column(["Term"], 0, 0) + column(["Meaning"], 20, 0)
    term, meaning = ["Quiet use of", "the rooms"], ["Nobody enters the", "rooms unasked"]
    page = laid_out(drawn(head, column(term, 0, 1), column(meaning, 20, 1)))
    assert texts(page.lines) == ["Term Meaning", *term, *meaning]
    assert len({word.zone for word in page.words}) == 1


def test_a_listing_at_the_top_of_the_second_column_follows_all_of_the_first():
    first = column(["0 1 2", "Figure 1"], 10, 0) + column(prose(8), 0, 6)
    second = column(["x = 1;", "y = 2;"], 40, 0) + column(prose(8, seed=1), 40, 6)
    assert read(drawn(first, second)) == texts(first + second)


def test_a_logos_lettering_does_not_join_the_lines_beside_it():
    logo = [Line(words_at(text, 0, row, scanned=True)) for row, text in enumerate(["Oak", "Line"])]
    assert read(logo + drawn(column(ATTORNEY[:2], 8, 0))) == ["Oak", "Line", *ATTORNEY[:2]]


def test_the_boxes_of_a_forms_head_are_read_in_turn():
    left, right = ["Request for a taxpayer's", "number and its proof"], ["Give it to the", "clerk"]
    x = square(26, 0).left
    assert (
        read(column(left, 0, 0) + column(right, 27, 0), [Box(x, 145, x + 1, 180)]) == left + right
    )


def test_the_brackets_of_a_court_caption_divide_it():
    page = laid_out(
        fragments("""
        ANN LEE,                     )
                  Plaintiff,         )    Case No. 31-204
                                     )
        against                      )
                                     )    ORDER
        DORN FERRIES, Defendant.     )
        """)
    )
    parties = ["ANN LEE,", "Plaintiff,", "against", "DORN FERRIES, Defendant."]
    assert texts(page.lines) == [*parties, "Case No. 31-204", "ORDER", *")" * 6]
    assert page.region_of(page.words[-1]).kind == "typed_rule"


def test_line_numbers_follow_the_text_unless_they_number_ruled_rows():
    numbers = [str(number) for number in range(1, 13)]

    def lines():
        return column(numbers, 0, 0) + column(prose(12, 50), 6, 0)

    assert read(lines()) == prose(12, 50) + numbers
    rules = [Box(40, y, 400, y + 0.5) for y in range(149, 300, 12)]
    assert read(lines(), rules)[0] == f"1 {prose(12, 50)[0]}"


def test_a_stamp_far_from_the_text_is_read_after_it():
    stamp = column(["Filed on", "3/9/2031"], 60, 2)
    assert read(drawn(column(ATTORNEY, 0, 0), stamp)) == ATTORNEY + texts(stamp)


def test_no_cut_parts_labels_from_their_values():
    note = column(["Pay by the first of", "the month at our", "north quay office"], 0, 0)
    labels = column(["Phone:", "Hours:", "Clerk:"], 30, 0)
    values = column(["ask at the gate", "nine until five", "anyone on duty"], 40, 0)
    found = read(drawn(values, note, labels))
    assert all(
        any(f"{a.text} {b.text}" in line for line in found)
        for a, b in zip(labels, values, strict=True)
    )


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 80), st.integers(0, 20), st.integers(1, 4)), max_size=16),
    st.lists(st.integers(50, 450), max_size=3),
)
def test_no_word_is_lost_or_doubled_however_blocks_are_drawn(places, walls):
    lines = drawn(*(column(prose(depth, 14, left), left, top) for left, top, depth in places))
    page = laid_out(lines, [Box(x, 150, x + 1, 150 + x) for x in walls])
    assert sorted(w.drawn for w in page.words) == [w.drawn for line in lines for w in line.words]


def test_two_columns_of_numbered_entries_are_read_in_turn():
    def entries(names, first, left):
        numbered = (
            (str(number), name, row) for row, (number, name) in enumerate(enumerate(names, first))
        )
        return [
            Line(words_at(text, left + 8 * side, row))
            for *texts, row in numbered
            for side, text in enumerate(texts)
        ]

    lines = drawn(entries(["Routes", "Fares", "Crews"], 11, 0), entries(["Ports", "Boats"], 52, 24))
    assert read(lines) == ["11 Routes", "12 Fares", "13 Crews", "52 Ports", "53 Boats"]


def test_blocks_in_capitals_are_read_in_turn():
    blocks = ["12 FERRIES", "SERVE ALL OF", "THE COAST"], ["5 PORTS", "ARE RUN BY", "THE BOARD"]
    assert read(drawn(column(blocks[0], 0, 0), column(blocks[1], 20, 0))) == [
        *blocks[0],
        *blocks[1],
    ]


@pytest.mark.parametrize("end", ["4.50", ". . . . . ."])
def test_the_numbers_of_a_tables_or_a_forms_rows_are_no_line_numbers(end):
    numbers = column([str(number) for number in range(1, 13)], 0, 0)
    lines = numbers + column(prose(12, 50), 6, 0) + column([end] * 12, 62, 0)
    assert read(lines)[0] == f"1 {prose(12, 50)[0]} {end}"


def test_code_stays_with_the_comments_that_are_drawn_on_its_lines():
    code = [f"first = list.take(item{n}, from the top);" for n in range(4)]
    notes = prose(4, 40)
    rows = [Line(words_at(t, x, n)) for n in range(4) for t, x in ((code[n], 0), (notes[n], 48))]
    assert read(drawn(rows)) == [" ".join(pair) for pair in zip(code, notes, strict=True)]


def test_each_label_is_read_with_the_value_that_is_drawn_under_it():
    boxes = [("BILL DATE", "2/12/31"), ("DATE DUE", "23/12/31")]
    lines = [
        Line(words_at(text, 16 * n, row, font=row + 1))
        for n, box in enumerate(boxes)
        for row, text in enumerate(box)
    ]
    assert read(drawn(lines)) == [*boxes[0], *boxes[1]]


def test_an_index_whose_subentries_look_like_prose_is_read_by_columns_from_its_top():
    first = column(prose(12, 30), 0, 0)
    second = column(["Oak, 12", "Pine, 7", "Quay, 3", "Route, 9"], 40, 0)
    second += column(prose(8, 30, seed=1), 43, 4)
    assert read(drawn(first, second)) == texts(first + second)


def test_a_number_that_hangs_out_of_the_second_column_stays_in_it():
    first, second = column(prose(8), 0, 0), column(prose(8, seed=1), 44, 0)
    found = read(first + second + [Line(words_at("3.", 38, 4.6))])
    assert found[:8] == texts(first)


def test_an_equations_number_that_is_drawn_with_its_column_stays_in_it():
    left, right = prose(9, 28), prose(9, seed=1)
    right[4] = "bridges."
    first = column(left[:4], 0, 0) + column(["(2)"], 31, 4) + column(left[5:], 0, 5)
    assert read(drawn(first, column(right, 38, 0))) == texts(first) + right


def test_a_label_over_its_value_is_read_apart_from_the_fields_beside_it():
    fields = column(["Name: Ann Lee", "Town: Dorn", "Account: 4471"], 0, 0)
    notice = column(["For a lost card, call:", "0114 496 0000"], 26, 0)
    assert read(drawn(fields, notice)) == texts(fields + notice)


def test_a_sidebar_of_two_boxes_is_read_before_all_that_stands_beside_it():
    def block(name, left, top, count):
        return column([f"{name} {'x' * (row % 3 + 3)}" for row in range(count)], left, top)

    upper, lower = block("Contact", 0, 0, 11), block("Client", 0, 12, 11)
    address, invoice = block("Address", 50, 1, 9), block("Invoice", 44, 12, 8)
    blocks = upper, lower, address, invoice
    assert read(drawn(upper, address, lower, invoice)) == [t for b in blocks for t in texts(b)]
