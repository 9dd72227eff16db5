"""Grids that compete for one place, and tables that must keep all their rows and numbers."""

from msgspec.structs import replace

from analysis import analyse
from analysis.tables.finder import find_tables
from ocr.page import Box, Line, Page, Sheet, Word
from tests.analysis.sketching import sketched, square
from tests.analysis.tables.setting import (
    ALL,
    BLACK,
    ORDER,
    document,
    read,
    sketched_tables,
    table,
    tables_in,
    texts,
)


def test_no_column_splits_the_digit_groups_of_a_number():
    page = sketched("""
        Date    Entry        Debit      Credit
        01/02   Salary                1 240,00
        02/02   Rent        520,00
        04/02   Refund                   12,47
        05/02   Card         65,00
    """)
    one = next(word for word in page.words if word.text == "1")
    one.box = one.box._replace(left=one.box.left + 3, right=one.box.right - 0.5)
    assert texts(find_tables(page)[0])[1] == ["01/02", "Salary", "", "1 240,00"]


def test_records_far_apart_stay_in_their_table():
    rows = [["Date", "Entry", "Credit", "Balance"]]
    rows += [[f"0{day}/08/2031", "Deposit", "25.00", f"{day * 25}.00"] for day in range(1, 6)]
    lines = ["{:14}{:12}{:>8}{:>12}".format(*row) for row in rows]
    assert sketched_tables("\n".join(lines[:3]) + "\n" * 5 + ("\n" * 5).join(lines[3:])) == [rows]


def test_a_receipt_has_whole_names_and_no_till_lines():
    (rows,) = sketched_tables("""
        Till 4              17/10/31 09:03
        1 Tablet Pro
          256GB / silver /
          with keyboard             999.00
        1 Pen                        99.99
        1 Sleeve                     20.00
        Total                      1118.99
        Served                 09:04 by Jo
    """)
    assert rows[0] == ["1 Tablet Pro 256GB / silver / with keyboard", "999.00"]
    assert rows[-1] == ["Total", "1118.99"]


def test_prices_that_fall_evenly_are_no_axis():
    (rows,) = sketched_tables("""
        Handlebar            59,90
        Stem                 49,90
        Grips     Offer      39,90
        Pedals               29,90
        Bell                 19,90
    """)
    assert len(rows) == 5


def test_a_label_centred_between_two_rules_spans_their_rows(tmp_path):
    rows = [["Set", "Method", "Mean", "Best", "Worst"]]
    for name in "North", "South":
        rows += [[name, "Old", "0.965", "0.98", "0.91"], ["", "New", "0.969", "0.99", "0.92"]]
    rules = [("LINEBELOW", (0, 2), (-1, 2), 0.5, BLACK), ("VALIGN", *ALL, "MIDDLE")]
    spans = [("SPAN", (0, row), (0, row + 1)) for row in (1, 3)]
    (found,) = tables_in(document(table(rows, "three rules", *rules, *spans)), tmp_path)
    assert texts(found) == rows
    assert [cell.text for cell in found.cells if cell.row_span == 2] == ["North", "South"]


def test_rules_show_a_table_that_is_still_to_be_filled_in(tmp_path):
    rows = [["Sample", "Settling rate"], *([name, ""] for name in ("Clay", "Silt", "Sand", "Peat"))]
    (found,) = tables_in(document(table(rows, "three rules")), tmp_path)
    assert texts(found) == rows


def test_shades_painted_in_pieces_divide_no_ruled_cell(tmp_path):
    (page,) = read(document(table(ORDER, "grid")), tmp_path)
    (plain,) = find_tables(page)
    for left, top, right, bottom in (cell.box for cell in plain.cells if cell.column == 3):
        page.shades += Box(left, top, right - 6, bottom), Box(right - 6, top, right, bottom)
    assert [texts(found) for found in find_tables(page)] == [ORDER]


def test_the_labels_of_a_chart_are_no_table():
    page = sketched("""
        80

        60

        40

        20
             Jul 2030    Oct 2030    Jan 2031
             Tourism     Textiles    Farming
    """)
    for word in page.lines[4].words:
        word.bold = True
    grid = [square(4, row, 36) for row in (0, 2, 4, 6)]
    page.rules = [box._replace(top=box.top + 5, bottom=box.top + 5.5) for box in grid]
    assert find_tables(page) == []


def test_tables_of_words_above_one_another_stay_apart():
    tables = sketched_tables("""
        Route      Depot        Vehicle
        Coast      Harbour      Van
        Hills      Valley       Van
        Town       Eastgate     Van


        Weekend cover

        Area       Base         Crew
        North      Mill         Two
        South      Quay         Two
        West       Heath        Two
    """)
    assert [rows[0][0] for rows in tables] == ["Route", "Area"]


def test_no_table_or_field_runs_across_two_receipts():
    left = sketched("Tea      2.00\nBun      1.50\nJam      0.50\nTotal:")
    lines = [
        Line(
            [
                Word(w.text, Box(w.box[0] + 90, w.box[1], w.box[2] + 90, w.box[3]), w.size)
                for w in line.words
            ]
        )
        for line in sketched("Oil      9.00\nSalt     1.00\nRice     3.00\n144309").lines
    ]
    sheets = [Sheet(Box(0, 0, 130, 842), 0), Sheet(Box(130, 0, 595, 842), 0)]
    page: Page = replace(left, lines=left.lines + lines, sheets=sheets)
    result = analyse(page, tables=True, forms=True)
    assert [found.columns for found in result.tables] == [2, 2]
    assert "144309" not in [field.value for field in result.fields]


def test_sums_whose_labels_have_colons_are_a_table_and_fields():
    page = sketched("""
        Subtotal:        35.60
        Service:          3.56
        Tax:              2.36
        Total:           41.52
    """)
    result = analyse(page, tables=True, forms=True)
    assert [row[1] for row in texts(result.tables[0])] == ["35.60", "3.56", "2.36", "41.52"]
    assert [field.value for field in result.fields] == ["35.60", "3.56", "2.36", "41.52"]


def test_signs_that_stand_apart_stay_with_their_amounts():
    (rows,) = sketched_tables("""
        Item            Price       Change
        Atlas         15,95  $      (2.5  )%
        Novel          8,75  $      11.0  %
        Guide         11,45  $       4.0  %
    """)
    assert rows[1:3] == [["Atlas", "15,95 $", "(2.5 )%"], ["Novel", "8,75 $", "11.0 %"]]


def test_a_price_is_cut_from_the_sum_that_gives_it():
    (rows,) = sketched_tables("""
        Oat flakes       1szt*5,69= 5,69 D
        Apple sauce      3szt*1,99= 5,97 D
        Rye bread        1szt*5,99= 5,99 D
    """)
    assert [row[-1] for row in rows] == ["5,69 D", "5,97 D", "5,99 D"]


def test_numbers_between_the_rows_of_a_scan_are_doubtful():
    page = sketched(
        "\n\n".join(
            f"Item {name}      1{n}      {n}.50      {n}9.00" for n, name in enumerate("ABCDEF", 1)
        )
    )
    for word in page.words:
        word.scanned = True
    assert {cell.confidence for cell in find_tables(page)[0].cells} == {1}
    for line in page.lines:
        box = line.words[2].box
        line.words[2].box = box._replace(top=box.top + 6, bottom=box.bottom + 6)
    assert {c.confidence for c in find_tables(page)[0].cells if c.text[:1].isdigit()} == {0.5}


def test_a_price_on_the_line_after_its_item_is_in_the_table():
    (rows,) = sketched_tables("""
        Sausage
                              2,92
        Bread                 1,39
        Juice                 3,99
        Vinegar               0,45
    """)
    assert rows[0] == ["Sausage", "2,92"]
