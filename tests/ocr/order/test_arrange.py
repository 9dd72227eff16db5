import random
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from ocr.order import arrange
from ocr.page import Box, Line, Word
from tests.analysis.sketching import analysed, fragments, square, words_at
from tests.printing import scan, typeset

WORDS = [
    "the",
    "river",
    "runs",
    "past",
    "old",
    "mills",
    "and",
    "under",
    "seven",
    "stone",
    "bridges",
]


def prose(lines, width=34, seed=0):
    chosen = random.Random(seed).choices(WORDS, k=lines * width // 3)
    return textwrap.wrap(" ".join(chosen), width)[:lines]


def column(texts, left, top):
    return [Line(words_at(text, left, row)) for row, text in enumerate(texts, top)]


def read(lines, **surroundings):
    shuffled = random.Random(1).sample(lines, len(lines))
    return [line.text for line in arrange(shuffled, **surroundings)]


def texts(lines):
    return [line.text for line in lines]


def moved(lines, move, **changes):
    return [Line([replace(w, box=move(w.box), **changes) for w in line.words]) for line in lines]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 3), st.integers(4, 14)), min_size=1, max_size=3),
    st.integers(0, 99),
)
def test_bands_of_columns_under_spanning_headings_are_read_in_order_despite_noise(bands, seed):
    lines, row = [], 0
    for count, depth in bands:
        lines += column(prose(1, 96, seed), 0, row)
        width = 99 // count
        for index in range(count):
            lines += column(prose(depth, width - 4, seed + row + index), index * width, row + 2)
        row += depth + 3
    noise = random.Random(seed)
    lines = moved(lines, lambda box: Box(*(edge + noise.uniform(-0.8, 0.8) for edge in box)))
    assert read(lines) == texts(lines)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 80), st.integers(0, 25), st.integers(8, 40)), max_size=60))
def test_no_word_is_lost_or_doubled_however_fragments_lie(places):
    lines = [Line(words_at(prose(1, width)[0], left, row)) for left, row, width in places]
    ordered = arrange(lines, figures=[square(20, 2, 30, 6)])
    assert sorted(id(w) for line in ordered for w in line.words) == sorted(
        id(w) for line in lines for w in line.words
    )


@pytest.mark.parametrize(
    "sketch",
    [
        """
        Garden chair with folding arms        2     49.00
        Round table in oiled dark oak         1    210.00
        Cushion for the garden chair          2      9.50
        """,
        """
        Soup of the day with fresh bread          4.50
        Grilled trout with new potatoes          14.00
        Apple tart with whipped cream             5.20
        """,
        """
        1    Steel bolt with a hex head      Sent by our own van today     1.20
        2    Brass screw with a flat head    Sent by parcel post later     0.80
        3    Copper nail with a wide head    Kept at the shop for you      0.10
        """,
        """
        Tenant       the person who rents the rooms and who
                     pays for them at the start of the month
                     or on such other day as may be agreed
        Landlord     the person who owns the rooms and who
                     keeps them in good repair at all times
        """,
    ],
    ids=["invoice", "menu", "wordy table", "definitions"],
)
def test_rows_stay_whole(sketch):
    rows = [" ".join(row.split()) for row in sketch.strip().split("\n")]
    assert read(fragments(sketch)) == rows


def test_running_head_and_footer_stay_outside_the_columns():
    head = column(["Mills of the north"], 0, 0) + column(["17"], 72, 0)
    body = column(prose(8), 0, 2) + column(prose(8, seed=1), 40, 2)
    foot = column(["Spring issue"], 0, 11)
    assert read(head + body + foot) == ["Mills of the north 17", *texts(body + foot)]


def test_a_table_under_columns_is_read_across_though_its_gap_meets_the_gutter():
    body = column(prose(6), 0, 0) + column(prose(6, seed=1), 40, 0)
    table = column(["Oak", "Ash", "Elm"], 0, 8) + column(["12", "7", "30"], 40, 8)
    assert read(body + table) == [*texts(body), "Oak 12", "Ash 7", "Elm 30"]


def test_a_table_inside_one_column_does_not_join_the_other():
    table = column(["Oak", "Ash", "Elm"], 0, 4) + column(["12", "7", "30"], 20, 4)
    above, below, right = column(prose(4), 0, 0), column(prose(4), 0, 7), column(prose(11), 40, 0)
    expected = [*texts(above), "Oak 12", "Ash 7", "Elm 30", *texts(below + right)]
    assert read(above + table + below + right) == expected


def test_a_short_last_column_comes_after_all_of_the_first():
    lines = column(prose(8), 0, 0) + column(prose(5), 0, 9) + column(prose(3, seed=2), 40, 0)
    assert read(lines) == texts(lines)


def test_the_first_column_may_go_on_under_a_heading_where_the_second_has_ended():
    first = [*column(prose(5), 0, 0), Line(words_at("Bridges", 0, 6, bold=True))]
    lines = first + column(prose(4, seed=2), 0, 8) + column(prose(5, seed=1), 40, 0)
    assert read(lines) == texts(lines)


def test_a_short_bold_heading_starts_new_columns():
    first = column(prose(5), 0, 0) + column(prose(5, seed=1), 40, 0)
    second = column(prose(5, seed=2), 0, 8) + column(prose(5, seed=3), 40, 8)
    lines = [*first, Line(words_at("Bridges", 0, 6, bold=True)), *second]
    assert read(lines) == texts(lines)


def test_columns_flow_round_a_picture_and_its_caption_stays_whole():
    left = column(prose(3, 40), 0, 0) + column(prose(10, 26), 0, 3) + column(prose(3, 40), 0, 13)
    right = column(prose(3, 40, 1), 44, 0) + column(prose(10, 26, 1), 58, 3)
    right += column(prose(3, 40, 2), 44, 13)
    caption = ["The mill at Dorn,", "seen from the weir."]
    ordered = read(left + right + column(caption, 32, 10), figures=[square(29, 3, 26, 6)])
    assert [text for text in ordered if text not in caption] == texts(left + right)
    assert ordered[ordered.index(caption[0]) + 1] == caption[1]


def test_a_justified_line_cut_at_a_wide_space_is_one_line_again():
    lines = (
        column(prose(3), 0, 0) + column(["under"], 0, 3) + column(["seven stone bridges"], 14, 3)
    )
    lines += column(prose(2), 0, 4)
    assert read(lines) == [*prose(3), "under seven stone bridges", *prose(2)]


def test_a_drop_cap_is_read_with_the_first_line():
    cap = Line([Word("T", square(0, 0, 4, 3), 34)])
    assert read([cap, *column(prose(3), 7, 0)])[0] == f"T {prose(3)[0]}"


def test_right_to_left_columns_start_at_the_right():
    hebrew = str.maketrans("abcdefghijklmnopqrstuv", "אבגדהוזחטיכלמנסעפצקרשת")
    first, second = ([text.translate(hebrew) for text in prose(6, seed=seed)] for seed in (0, 1))
    lines = column(first, 0, 0) + column(second, 40, 0)
    mirrored = moved(lines, lambda box: Box(595 - box.right, box.top, 595 - box.left, box.bottom))
    assert read(mirrored) == first + second


def test_sideways_lines_follow_the_body_in_their_own_order():
    note = column(["received in May", "by the clerk"], 0, 0)
    upwards = moved(
        note, lambda b: Box(b.top - 140, 400 - b.right, b.bottom - 140, 400 - b.left), turn=270
    )
    body = column(prose(12), 0, 0)
    assert read(body + upwards) == texts(body + note)


@pytest.mark.parametrize("make", [typeset, scan])
def test_a_page_in_two_columns_gives_the_left_one_whole_then_the_right(make, tmp_path):
    left, right = prose(7, 38), prose(7, 38, seed=1)

    def draw(canvas):
        for x, lines in (30, left), (230, right):
            for row, text in enumerate(lines):
                canvas.drawString(x, 130 - 15 * row, text)

    [page] = analysed(make(draw, size=(440, 170)), tmp_path)
    assert texts(page.page.lines) == left + right


def test_two_addresses_side_by_side_are_each_read_whole_and_the_table_under_them_across():
    billing = ["Bill to", "Harbour Hotels Limited", "22 Quay Street", "Bristol BS1 4DB"]
    shipping = ["Ship to", "The Old Harbour Inn", "7 Marine Parade", "69002 Lyon"]
    items, prices = ["Oak door frames", "Brass hinges"], ["870.00", "151.20"]
    lines = column(billing, 0, 0) + column(shipping, 50, 0)
    lines += column(items, 0, 6) + column(prices, 50, 6)
    assert read(lines) == [*billing, *shipping, "Oak door frames 870.00", "Brass hinges 151.20"]


def test_blocks_with_line_spacings_of_their_own_are_not_rows():
    sender = ["Northgate Joinery Limited", "Canal Works, Lock Lane", "Sheffield and district"]
    details = ["Invoice number 20418", "Invoice date 14 March", "Order number 7731"]
    spaced = [Line(words_at(text, 50, 1.4 * row)) for row, text in enumerate(details)]
    assert read(column(sender, 0, 0) + spaced) == sender + details


def test_a_small_label_is_read_with_the_value_under_it():
    labels = [Line(words_at(text, left, 0)) for text, left in (("Surname", 0), ("Town", 30))]
    values = [Line(words_at(text, left, 1)) for text, left in (("Oak", 0), ("Dorn", 30))]
    small = moved(labels, lambda box: box, size=7)
    assert read(small + values) == ["Surname", "Oak", "Town", "Dorn"]
    more = column(["Ash"], 0, 2) + column(["York"], 30, 2)
    assert read(small + values + more) == ["Surname Town", "Oak Dorn", "Ash York"]


def test_an_address_is_read_apart_from_the_details_beside_it():
    address = column(["Praxis am Markt", "Marktplatz 3", "72070 Dorn"], 0, 0)
    details = column(["Rechnung: 1187", "Kunde: K-452", "Datum: 21.05.31"], 40, 0)
    assert read(address + details) == texts(address + details)


def test_an_address_under_its_sender_is_read_apart_from_a_table_of_details():
    address = column(
        ["Keller, Ring 9, 70173 Ulm", "Praxis am Markt", "Marktplatz 13", "72070 Dorn"], 0, 0
    )
    details = column(["Nummer:", "Kunde:", "Datum:"], 40, 0) + column(["17", "K-4", "3.5."], 55, 0)
    assert read(address + details) == [*texts(address), "Nummer: 17", "Kunde: K-4", "Datum: 3.5."]


FOOTER = [
    ["Keller Holzbau GmbH", "Ring 9", "70173 Ulm"],
    ["Tel. 0731 55 01 20", "post@keller.example", "www.keller.example"],
    ["Stadtbank Ulm", "IBAN DE02 1203 0000 0000", "BIC BYLADEM1", "USt-IdNr. DE123456789"],
]


@pytest.mark.parametrize("anchors", [(0, 0, 0), (0, 0.5, 1)], ids=["flush left", "spread"])
def test_a_footer_is_read_column_by_column(anchors):
    lines = column(prose(4, 90), 0, 0)
    for index, (anchor, details) in enumerate(zip(anchors, FOOTER, strict=True)):
        for row, text in enumerate(details, 20):
            lines += column([text], 32 * index + anchor * (26 - len(text)), row)
    assert read(lines) == texts(lines)


def test_a_footers_labels_stay_with_their_values():
    sketch = """
        Oak Joinery     Phone     0114 496 0000       Sort code     20-00-00
        4 Lock Lane     Email     hi@oak.example      Account       55779911
        Leeds LS1 4DB
        """
    assert read(fragments(sketch))[2:5] == [
        "Leeds LS1 4DB",
        "Phone 0114 496 0000",
        "Email hi@oak.example",
    ]


def test_a_table_of_contacts_is_no_footer():
    sketch = """
        Sales       +44 114 496 0000     sales@oak.example     Leeds LS1 4DB
        Repairs     +44 114 496 0001     fix@oak.example       York YO1 7HH
        """
    assert read(fragments(sketch)) == [" ".join(row.split()) for row in sketch.strip().split("\n")]


def test_the_border_of_a_table_beside_prose_does_not_join_them():
    body, cells = column(prose(8), 0, 0), column(["Oak", "Ash", "Elm", "Fir", "Yew"], 40, 1)
    rules = [Box(cell.box.left - 6, cell.box.top, 500, cell.box.top + 0.5) for cell in cells]
    assert read(body + cells, rules=rules) == texts(body + cells)


def test_a_paragraph_that_widens_under_an_inset_is_finished_first():
    narrow, wide = prose(8), prose(2, width=70, seed=1)
    notes = ["Share of adults", "Source: survey", "Taken in June", "Research Center"]
    inset = column(notes, 42, 1)
    assert read(column(narrow + wide, 0, 0) + inset) == narrow + wide + notes


def test_references_with_bare_numbers_are_read_column_by_column():
    lines, expected = [], []
    for left, first in (0, 41), (44, 53):
        for entry in range(5):
            title = f"Ayub M, Thale {'ABCDE'[entry]}. The cavernous body"
            source = f"J Anat {1990 + first + entry}; 44: 49-57."
            lines += column([str(first + entry)], left, 2 * entry)
            lines += column([title, source], left + 5, 2 * entry)
            expected += [f"{first + entry} {title}", source]
    assert read(lines) == expected


def test_lists_of_names_whose_entries_start_at_different_heights_are_read_in_turn():
    lines, expected = [], []
    for left, lengths in (0, [5, 5, 5, 5, 5, 6]), (24, [6, 5, 5, 5, 5, 5]):
        top = 0
        for length in lengths:
            entry = [f"Name{left}x{top} Hall", *["Senior Analyst", "Board Office"] * 3][:length]
            lines += column(entry, left, top)
            expected += entry
            top += length + 1
    drawn = 0
    for word in (word for line in lines for word in line.words):
        word.drawn, drawn = drawn, drawn + len(word.text) + 1
    assert read(lines) == expected


def test_the_captions_of_figures_side_by_side_are_read_in_turn():
    lines = fragments("""
        Fig. 1 Forward Current        Fig. 2 Peak Surge
            Derating Curve             Current Per Leg
    """)
    assert [line.text for line in arrange(lines)] == [
        "Fig. 1 Forward Current",
        "Derating Curve",
        "Fig. 2 Peak Surge",
        "Current Per Leg",
    ]
