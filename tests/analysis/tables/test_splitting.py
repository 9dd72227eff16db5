from itertools import zip_longest

import pytest

from tests.analysis.tables.setting import (
    BLACK,
    BODY,
    ORDER,
    document,
    sketched_tables,
    table,
    tables_in,
    texts,
)

EARNINGS = [["Earnings", "Amount"], ["Salary", "300.00"], ["Bonus", "40.00"], ["Travel", "9.50"]]
DEDUCTIONS = [["Deductions", "Amount"], ["Tax", "52.00"], ["Pension", "15.00"], ["Loan", "8.00"]]
SUMS = [["Net", "349.50"], ["Carriage", "5.00"], ["Duty", "2.00"], ["Total", "356.50"]]


def sketch(rows):
    return "\n".join("".join(text.ljust(20) for text in row) for row in rows)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (EARNINGS, [*DEDUCTIONS, ["Union", "2.00"]]),
        ([*EARNINGS, ["Meals", "7.00"]], DEDUCTIONS),
        ([*EARNINGS, ["Total", "349.50"]], [*DEDUCTIONS, ["Total", "75.00"]]),
        (EARNINGS, SUMS),
    ],
    ids=["right is longer", "left is longer", "each has a total", "one has a header"],
)
def test_unruled_tables_side_by_side_stay_apart(left, right):
    rows = [[*one, *other] for one, other in zip_longest(left, right, fillvalue=["", ""])]
    assert sketched_tables(sketch(rows)) == [left, right]


def test_equal_tables_side_by_side_are_parted_by_the_white_between_them():
    found = sketched_tables("""
        Earnings      Amount        Deductions    Amount
        Salary        300.00        Tax            52.00
        Bonus          40.00        Pension        15.00
        Travel          9.50        Loan            8.00
    """)
    assert found == [EARNINGS, DEDUCTIONS]


@pytest.mark.parametrize(
    "drawn",
    [
        """
        Winner        Score   Loser         Score
        Rovers            3   United            1
        Athletic         12   Wanderers         0
        Albion            2   Town              1
        """,
        """
        Employee      Age            Office        Salary
        Ann Dorn      34             Leeds         41,000
        Tom Reed      51             Bristol       52,500
        Kim Lee       28             Glasgow       38,200
        """,
        """
        Buchung    Wert       Vorgang          Betrag
        01.03.     01.03.     Lastschrift       84,00
        03.03.     03.03.     Gutschrift       410,55
        07.03.     08.03.     Kartenzahlung      7,80
                              Neuer Stand      318,75
        """,
    ],
    ids=["a heading twice", "numbers set left", "two dates"],
)
def test_one_table_is_not_parted_at_a_column_of_words(drawn):
    assert [len(found[0]) for found in sketched_tables(drawn)] == [4]


def test_a_table_of_tax_rates_beside_the_sums_is_no_part_of_the_items():
    rates = [["Rate", "Base"], ["20%", "1,269.90"], ["5%", "25.00"]]
    sums = [["Subtotal", "1,294.90"], ["Tax", "255.23"], ["Total", "1,550.13"]]
    foot = [[*rate, *row] for rate, row in zip(rates, sums, strict=True)]
    assert sketched_tables(sketch([*ORDER, *foot])) == [ORDER, rates, sums]


def test_a_larger_title_parts_tables_with_the_same_columns(tmp_path):
    rows = [*EARNINGS[1:], ["Deductions", ""], *DEDUCTIONS[1:]]
    title = ("FONT", (0, 3), (0, 3), "Helvetica-Bold", 13)
    pdf = document(table(rows, "unruled", title, header_rows=0, colWidths=120))
    assert [texts(found) for found in tables_in(pdf, tmp_path)] == [EARNINGS[1:], DEDUCTIONS[1:]]


def test_a_column_of_words_among_amounts_does_not_part_a_table():
    rows = [
        ["Item", "Count", "Supplier", "Price"],
        ["Hinges", "40", "Brassworks", "3.20"],
        ["Locks", "12", "Keymakers", "18.00"],
        ["Handles", "30", "Doorparts", "6.75"],
        ["", "", "Total", "546.50"],
    ]
    assert sketched_tables(sketch(rows)) == [rows]


def test_notes_beside_the_sums_of_an_invoice_are_in_no_table():
    sums = [["Subtotal", "1,311.40"], ["VAT 20%", "262.28"], ["Total", "1,573.68"]]
    notes = ["Bank: Northern", "Code: 20-45", ""]
    foot = [[note, "", *row] for note, row in zip(notes, sums, strict=True)]
    assert sketched_tables(sketch([*ORDER, *foot])) == [ORDER, sums]


def test_labels_that_run_across_two_columns_of_amounts_do_not_join_them():
    (found,) = sketched_tables("""
        Earnings    Rate    Hours    Amount
        Regular     10.00   32.00    320.00
        Overtime    15.00    1.00     15.00
        Holiday     10.00    8.00     80.00
                    Federal income   -40.60
                    Social security  -28.05
                    Medicare levy     -6.56
    """)
    assert found[1] == ["Regular", "10.00", "32.00", "320.00"]


def test_the_date_and_till_of_a_receipt_do_not_head_its_items():
    items = [["Milk", "1.65"], ["Bread", "1.40"], ["Juice", "2.10"]]
    assert sketched_tables(sketch([["Date: 12/03/31", "Till: 3"], *items])) == [items]


def test_dollar_signs_that_a_scan_shows_as_letters_make_no_column():
    (found,) = sketched_tables(
        """
        Item          This year     Last year
        Cash       S     34,155        36,599
        Stock             7,778         2,028
        Total      S     41,933        38,627
    """,
        scanned=True,
    )
    assert found[2] == ["Stock", "7,778", "2,028"]


def test_a_title_and_a_new_header_start_a_new_table(tmp_path):
    rows = [*ORDER, ["Returns", "", "", ""], *ORDER]
    bold = ("FONT", (0, 5), (-1, 6), "Helvetica-Bold")
    found = tables_in(document(table(rows, "unruled", bold)), tmp_path)
    assert [texts(each)[-5:] for each in found] == [ORDER, ORDER]


def test_a_header_with_no_rule_under_it_is_not_joined_to_the_first_row(tmp_path):
    rows = [["Feature", "Basic"], ["Storage", "Small"], ["Support", "Mail"], ["Backups", "Daily"]]
    pdf = document(table(rows, "unruled", ("LINEBELOW", *BODY, 0.5, BLACK), colWidths=120))
    assert [texts(found) for found in tables_in(pdf, tmp_path)] == [rows]
