import itertools
import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.graphics import shapes
from reportlab.platypus import Table

from analysis import analyse
from analysis.tables.finder import find_tables
from analysis.writers.forms import write_forms
from ocr.page import Box, Line, Mark, Page, Widget, Word
from tests.analysis.tables.setting import (
    ALL,
    BLACK,
    ORDER,
    STYLES,
    document,
    paragraph,
    read,
    table,
    tables_in,
    texts,
    unwrapped,
)
from tests.printing import bind, render, typeset, worn

SALES = [
    ["Sales region", "Product line", "Units sold this year", "", ""],
    ["", "", "Spring", "Summer", "Autumn"],
    ["North and\nEast coast", "Chairs", "120", "340", "95"],
    ["", "Tables", "40", "85", "31"],
    ["", "Lamps", "7", "12", "66"],
    ["South", "Chairs", "210", "415", "180"],
]
SALES_SPANS = [((0, 0), (0, 1)), ((1, 0), (1, 1)), ((2, 0), (4, 0)), ((0, 2), (0, 4))]


def spans(found):
    return {
        cell.text: (cell.row_span, cell.column_span)
        for cell in found.cells
        if cell.text and cell.row_span * cell.column_span > 1
    }


@pytest.mark.parametrize("style", STYLES)
def test_a_table_between_paragraphs_is_found_in_every_style(style, tmp_path):
    pdf = document(paragraph(), table(ORDER, style), paragraph())
    (found,) = tables_in(pdf, tmp_path)
    assert texts(found) == ORDER
    assert found.header_rows == 1


@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("style", STYLES)
def test_wrapped_text_stays_in_its_cell(style, alignment, tmp_path):
    rows = [
        ["Service", "Hours", "Fee"],
        ["Survey of the roof and\nof the gutters", "3", "240.00"],
        ["Report", "1", "80.00"],
        ["Repair of the chimney,\nwith scaffolding and\nnew flashing", "12", "960.00"],
        ["Travel", "2", "60.00"],
    ]
    (found,) = tables_in(document(table(rows, style, ("VALIGN", *ALL, alignment))), tmp_path)
    assert texts(found) == unwrapped(rows)


@pytest.mark.parametrize("style", ["grid", "three rules", "rules that hide rows", "unruled"])
def test_a_table_needs_no_numbers(style, tmp_path):
    rows = [
        ["Term", "Meaning", "Clause"],
        ["Lessor", "The party that owns the house\nand lets it", "Parties"],
        ["Lessee", "The party that pays the rent", "Parties"],
        ["Deposit", "The sum that is held against\ndamage to the house", "Payments"],
        ["Notice", "A letter that ends the lease", "Ending"],
    ]
    (found,) = tables_in(document(table(rows, style)), tmp_path)
    assert texts(found) == unwrapped(rows)


@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE"])
def test_merged_cells_have_their_spans_and_all_their_words(alignment, tmp_path):
    merges = [("SPAN", *corners) for corners in SALES_SPANS]
    sales = table(SALES, "grid", *merges, ("VALIGN", *ALL, alignment), header_rows=2)
    (found,) = tables_in(document(sales), tmp_path)
    assert texts(found) == unwrapped(SALES)
    assert spans(found) == {
        "Sales region": (2, 1),
        "Product line": (2, 1),
        "Units sold this year": (1, 3),
        "North and East coast": (3, 1),
    }
    assert found.header_rows == 2


@pytest.mark.parametrize("underlined", [True, False])
def test_an_unruled_heading_spans_the_columns_under_it(underlined, tmp_path):
    rows = [
        ["", "Year", "", ""],
        ["Income", "2023", "2022", "2021"],
        ["Sales", "1,200", "1,100", "950"],
        ["Interest", "35", "(12)", "8"],
        ["Rent", "400", "390", "385"],
    ]
    commands = [("SPAN", (1, 0), (3, 0)), ("ALIGN", (1, 0), (-1, -1), "CENTER")]
    commands += [("LINEBELOW", (1, 0), (3, 0), 0.5, BLACK)] * underlined
    pdf = document(table(rows, "unruled", *commands, header_rows=2, colWidths=70))
    (found,) = tables_in(pdf, tmp_path)
    assert spans(found) == {"Year": (1, 3), "Income": (2, 1)}
    assert texts(found)[2:] == rows[2:]


def test_a_statement_keeps_debits_and_credits_apart(tmp_path):
    rows = [
        ["Date", "Details", "Paid out", "Paid in", "Balance"],
        ["01 Mar 2024", "Brought forward", "", "", "1,200.00"],
        ["02 Mar 2024", "CITY WATER\nREF 004417", "45.00", "", ""],
        ["", "CORNER SHOP", "12.20", "", "1,142.80"],
        ["04 Mar 2024", "SALARY\n778120", "", "2,000.00", "3,142.80"],
    ]
    statement = table(rows, "unruled", ("ALIGN", (2, 0), (-1, -1), "RIGHT"))
    (found,) = tables_in(document(statement), tmp_path)
    assert texts(found) == unwrapped(rows)


def test_an_amount_on_an_entrys_last_line_ends_its_row(tmp_path):
    rows = [
        ["Date", "Details", "Amount"],
        ["02 Mar 24", "CITY WATER\nQUARTERLY BILL", "\n45.00"],
        ["", "CORNER SHOP\nLEEDS", "\n12.20"],
        ["04 Mar 24", "CASH\nHIGH STREET", "\n50.00"],
        ["05 Mar 24", "BAKERY\nYORK", "\n3.10"],
    ]
    tight = ("TOPPADDING", *ALL, 0), ("BOTTOMPADDING", *ALL, 0)
    (found,) = tables_in(document(table(rows, "unruled", *tight)), tmp_path)
    assert texts(found) == unwrapped(rows)


def test_long_descriptions_are_not_taken_for_a_column_of_prose(tmp_path):
    description = (
        "Survey of the roof and of the gutters on the\nnorth side of the house with a report on"
        "\nthe state of the tiles and of the flashing"
    )
    rows = [
        ["Description", "Hours", "Fee"],
        *[[description, f"{n}", f"{n}0.00"] for n in (3, 9, 4)],
    ]
    tight = ("TOPPADDING", *ALL, 0), ("BOTTOMPADDING", *ALL, 0)
    (found,) = tables_in(document(table(rows, "unruled", *tight)), tmp_path)
    assert texts(found) == unwrapped(rows)


def test_a_sum_under_a_short_rule_is_not_part_of_the_row_above(tmp_path):
    rows = [["Item", "2023", "2022"], ["Fuel", "12", "14"], ["Rent", "30", "29"], ["", "42", "43"]]
    sum_rule = ("LINEABOVE", (1, -1), (-1, -1), 0.5, BLACK)
    (found,) = tables_in(document(table(rows, "three rules", sum_rule)), tmp_path)
    assert (texts(found), spans(found)) == (rows, {})


@pytest.mark.parametrize("style", ["grid", "unruled"])
def test_a_scan_gives_the_same_table(style, tmp_path):
    pdf = document(table(ORDER, style), size=(420, 300))
    (found,) = tables_in(bind([worn(image, skew=0.7) for image in render(pdf)]), tmp_path)
    assert texts(found) == ORDER


def test_section_headings_currency_signs_and_leaders_make_no_columns(tmp_path):
    def accounts(canvas):
        canvas.drawRightString(380, 700, "2023")
        canvas.drawRightString(470, 700, "2022")
        canvas.drawString(60, 685, "Current assets:")
        for y, label in (670, "Cash"), (655, "Stock"), (640, "Debtors"):
            canvas.drawString(70, y, label + " ." * 25)
            for x in 380, 470:
                canvas.drawString(x - 65, y, "$")
                canvas.drawRightString(x, y, f"{x * y:,}")

    (found,) = tables_in(typeset(accounts), tmp_path)
    assert texts(found)[:3] == [
        ["", "2023", "2022"],
        ["Current assets:", "", ""],
        ["Cash", "$ 254,600", "$ 314,900"],
    ]


def test_a_table_typed_with_characters_is_found(tmp_path):
    border = "+------+------+------+"
    lines = [border, "| Disk | Size | Used |", border]
    lines += ["| Root | 20   | 12   |", "| Home | 200  | 150  |", border]
    (found,) = tables_in(typeset(lines, font="Courier"), tmp_path)
    assert texts(found) == [["Disk", "Size", "Used"], ["Root", "20", "12"], ["Home", "200", "150"]]


@pytest.mark.parametrize("style", ["grid", "three rules", "unruled"])
def test_tables_one_above_the_other_stay_apart(style, tmp_path):
    rates = [["Country", "Rate"], ["France", "20%"], ["Germany", "19%"], ["Spain", "21%"]]
    pdf = document(table(ORDER, style), paragraph(""), table(rates, style))
    assert [texts(found) for found in tables_in(pdf, tmp_path)] == [ORDER, rates]


@pytest.mark.parametrize("style", ["grid", "three rules"])
def test_tables_side_by_side_stay_apart(style, tmp_path):
    pay = [["Earnings", "Amount"], ["Regular", "320.00"], ["Overtime", "15.00"]]
    tax = [["Deductions", "Amount"], ["Tax", "83.00"], ["Pension", "20.75"]]
    pdf = document(Table([[table(pay, style), table(tax, style)]], colWidths=200))
    assert [texts(found) for found in tables_in(pdf, tmp_path)] == [pay, tax]


def test_prose_beside_a_table_is_not_one_of_its_columns(tmp_path):
    columns = [[paragraph(), table(ORDER, "unruled")]]
    pdf = document(Table(columns, colWidths=[210, 280], style=[("VALIGN", *ALL, "TOP")]))
    assert [texts(found) for found in tables_in(pdf, tmp_path)] == [ORDER]


def test_a_title_and_a_note_inside_the_border_are_not_rows(tmp_path):
    rows = [["Table 4. Orders in March", "", "", ""], *ORDER, ["Source: the ledger", "", "", ""]]
    merges = ("SPAN", (0, 0), (-1, 0)), ("SPAN", (0, -1), (-1, -1))
    (found,) = tables_in(document(table(rows, "grid", *merges)), tmp_path)
    assert texts(found) == ORDER


def test_a_blank_table_to_fill_in_keeps_its_rows(tmp_path):
    rows = [ORDER[0], *[[""] * 4] * 3]
    (found,) = tables_in(document(table(rows)), tmp_path)
    assert texts(found) == rows


@pytest.mark.parametrize("style", ["grid", "unruled"])
def test_a_table_printed_sideways_has_its_own_rows(style, tmp_path):
    def page(canvas):
        for row in range(12):
            canvas.drawString(60, 780 - 15 * row, "The table below was turned to fit this page.")
        canvas.rotate(90)
        turned = table(ORDER, style)
        turned.wrapOn(canvas, 400, 400)
        turned.drawOn(canvas, 100, -300)

    (found,) = tables_in(typeset(page), tmp_path)
    assert texts(found) == ORDER
    assert all(cell.box.contains(word.box.centre) for cell in found.cells for word in cell.words)


@pytest.mark.parametrize("style", ["grid", "unruled"])
def test_checkboxes_belong_to_their_cells_and_to_the_documents_list(style, tmp_path):
    rows = [
        ["Question", "Yes", "No"],
        ["Do you smoke?", checkbox(False), checkbox(True)],
        ["Any allergies?", checkbox(True), checkbox(False)],
    ]
    (page,) = read(document(table(rows, style, colWidths=[120, 50, 50])), tmp_path)
    analysed = analyse(page, tables=True, forms=True)
    (found,) = analysed.tables
    assert texts(found)[1:] == [["Do you smoke?", "☐", "☑"], ["Any allergies?", "☑", "☐"]]
    write_forms([analysed], tmp_path)
    listed = json.loads((tmp_path / "forms.json").read_bytes())["checkboxes"]
    assert [box["checked"] for box in listed] == [False, True, True, False]


def checkbox(ticked):
    cross = [shapes.Line(2, 2, 8, 8), shapes.Line(2, 8, 8, 2)] * ticked
    return shapes.Drawing(10, 10, shapes.Rect(0, 0, 10, 10, fillColor=None), *cross)


def test_a_checkbox_typed_as_a_character_or_held_by_a_form_counts_once():
    page = numbers_page(3, 2, ruled=True)
    typed, replaced = page.lines[1].words[1], page.lines[2].words.pop()
    typed.text = "☒"
    page.marks = [Mark(typed.box, checked=True), Mark(replaced.box, checked=False)]
    page.widgets = [Widget("checkbox", "agreed", replaced.box, checked=True)]
    (found,) = find_tables(page)
    assert [row[1] for row in texts(found)[1:]] == ["☑", "☑"]


def test_right_to_left_words_keep_their_logical_order():
    page = numbers_page(3, 2, ruled=True)
    page.lines[0].words[:1] = [
        Word("כיסא", Box(20, 2, 36, 10), 8),
        Word("גן", Box(6, 2, 18, 10), 8),
    ]
    (found,) = find_tables(page)
    assert found.cells[0].text == "כיסא גן"


def numbers_page(rows, columns, ruled):
    def number(row, column):
        left, top = 50 * column + 6, 12 * row + 2
        return Word(f"{(row * 37 + column) ** 2 % 997}.5", Box(left, top, left + 24, top + 8), 8)

    width, height = 50 * columns, 12 * rows
    lines = [Line([number(row, column) for column in range(columns)]) for row in range(rows)]
    rules = [Box(0, y, width, y + 0.5) for y in range(0, height + 1, 12)]
    rules += [Box(x, 0, x + 0.5, height) for x in range(0, width + 1, 50)]
    return Page(1, width, height, lines, rules if ruled else [])


@pytest.mark.parametrize("ruled", [True, False])
def test_work_grows_in_proportion_to_the_cells(ruled):
    def calls(rows, columns):
        page, counter = numbers_page(rows, columns, ruled), itertools.count()
        sys.setprofile(lambda *_: next(counter))
        try:
            (found,) = find_tables(page)
        finally:
            sys.setprofile(None)
        assert (found.rows, found.columns) == (rows, columns)
        return next(counter)

    assert calls(100, 50) < 11 * calls(25, 20)


places = st.integers(0, 14)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    words=st.dictionaries(
        st.tuples(places, st.integers(0, 5)),
        st.sampled_from(["Total", "and more", "12.50", "2023", "$", "-", "•", "Name:", "(3)"]),
        min_size=12,
    ),
    horizontal=st.lists(st.tuples(places, places, places)),
    vertical=st.lists(st.tuples(places, places, places)),
)
def test_any_page_gives_grids_that_are_covered_once_and_share_no_word(words, horizontal, vertical):
    lines = [
        Line([Word(text, Box(40 * x + 2, 12 * y + 1, 40 * x + 2 + 6 * len(text), 12 * y + 11), 9)])
        for (y, x), text in words.items()
    ]
    rules = [Box(20 * min(ends), 12 * y, 20 * max(ends), 12 * y + 0.4) for y, *ends in horizontal]
    rules += [Box(20 * x, 12 * min(ends), 20 * x + 0.4, 12 * max(ends)) for x, *ends in vertical]
    tables = find_tables(Page(1, 300, 200, lines, rules))
    for found in tables:
        slots = [
            (cell.row + down, cell.column + across)
            for cell in found.cells
            for down in range(cell.row_span)
            for across in range(cell.column_span)
        ]
        assert sorted(slots) == list(itertools.product(range(found.rows), range(found.columns)))
    used = [id(word) for found in tables for cell in found.cells for word in cell.words]
    assert len(used) == len(set(used))
