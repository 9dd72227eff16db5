"""Tables as invoices, statements and filings print them, and the blocks around them."""

from reportlab.lib import colors

from tests.analysis.tables.setting import (
    ALL,
    PROSE,
    document,
    paragraph,
    sketched_tables,
    table,
    tables_in,
    texts,
    unwrapped,
)


def test_one_record_under_its_headings_is_a_table_even_after_a_list():
    found = sketched_tables("""
        ☐   Written notice of the meeting
        ☐   Soliciting material for holders
        ☐   Early notice of an offer

        Rate       Gross        Net         Tax
        A=7.7%     Fr 74.20     Fr 68.90    Fr 5.30
    """)
    assert found == [
        [["Rate", "Gross", "Net", "Tax"], ["A=7.7%", "Fr 74.20", "Fr 68.90", "Fr 5.30"]]
    ]


def test_one_record_of_words_under_bold_headings_is_a_table():
    sketch = """
        Class of share       Symbol      Exchange
        Common stock         OAK         Northern Exchange
    """
    assert len(sketched_tables(sketch, bold_rows=1)) == 1
    assert sketched_tables(sketch) == []


def test_two_addresses_under_ruled_headings_are_no_table(tmp_path):
    rows = [["From", "To"], ["Oakline Ltd", "Ann Lee"], ["250 Mill Road", "Elmwood Tennis"]]
    rows += [["Suite 410", "ann@example.org"]]
    assert tables_in(document(table(rows, "three rules", colWidths=200)), tmp_path) == []


def test_a_percent_sign_in_a_shaded_cell_of_its_own_stays_with_its_number(tmp_path):
    rows = [["Segment", "Revenue", "Change", ""], ["Chairs", "116,193", "145", "%"]]
    rows += [["Lamps", "14,304", "6", "%"], ["Total", "130,497", "114", "%"]]
    shades = [("BACKGROUND", (x, y), (x, y), colors.lightgrey) for x in range(4) for y in (1, 3)]
    tight = ("ALIGN", (1, 0), (2, -1), "RIGHT"), ("LEFTPADDING", *ALL, 1), ("RIGHTPADDING", *ALL, 1)
    pdf = document(table(rows, "unruled", *shades, *tight, colWidths=[150, 90, 90, 12]))
    assert [row[2:] for row in texts(*tables_in(pdf, tmp_path))[1:]] == [
        ["145 %"],
        ["6 %"],
        ["114 %"],
    ]


def test_headings_at_the_left_of_repeated_subheadings_span_them(tmp_path):
    rows = [["", "Men", "", "Women", ""], ["", "N", "%", "N", "%"]]
    rows += [[name, "22", "45", "15", "33"] for name in ("North", "South", "West")]
    (found,) = tables_in(document(table(rows, "unruled", header_rows=0, colWidths=70)), tmp_path)
    assert [(cell.text, cell.column_span) for cell in found.cells[1:3]] == [
        ("Men", 2),
        ("Women", 2),
    ]


def test_a_line_without_a_key_continues_the_row_above():
    (found,) = sketched_tables("""
        HU 06 01 18     Signature Endorsement
        HU 05 01 18     Common Policy Declarations And The Schedule Of Forms
        SM 21 02 01     Foreign Assets Advisory
                        Notice To Policyholders
        BP 04 89 01     Liquor Liability Coverage
        BP 05 17 01     Silica Exclusion
        BP 06 07 05     Defense Costs
    """)
    assert found[2] == ["SM 21 02 01", "Foreign Assets Advisory Notice To Policyholders"]


def test_columns_that_are_headed_but_unused_do_not_hide_a_table():
    sketch = """
        Coverage            Limit      Car 1          Car 2      Car 3      Car 4
        Bodily injury       25,000     Included
        Spouse liability               No coverage
        Collision                      No coverage
        Towing                         No coverage
        Death benefit       2,000      Included
    """
    assert [len(found) for found in sketched_tables(sketch)] == [6]


def test_a_first_row_of_paragraphs_is_no_header(tmp_path):
    rows = [[paragraph(PROSE[: 90 + 20 * column]) for column in range(4)] for _ in range(3)]
    rows[1][1] = paragraph("Trial of 138 children")
    (found,) = tables_in(document(table(rows, header_rows=0, colWidths=110)), tmp_path)
    assert (found.rows, found.header_rows) == (3, 0)


def test_a_first_record_with_a_tall_cell_is_no_header(tmp_path):
    remark = "Tyre flew off\nand struck\ntwo cars"
    rows = [[f"A2{n}", "9/14/21", remark, "Open", "$1,769.00", "$0.00"] for n in range(2)]
    pdf = document(table(rows, "grid", ("VALIGN", *ALL, "MIDDLE"), header_rows=0))
    (found,) = tables_in(pdf, tmp_path)
    assert (found.rows, found.header_rows) == (2, 0)


def test_small_print_at_the_top_of_tall_rows_is_no_form(tmp_path):
    rows = [["Country", "City", "Contact"]]
    rows += [[land, f"{land} Town", "Ann Lee"] for land in ("Chad", "Peru", "Mali", "Fiji", "Oman")]
    pdf = document(table(rows, "grid", ("FONTSIZE", *ALL, 7), rowHeights=[16] + [40] * 5))
    assert [texts(found) for found in tables_in(pdf, tmp_path)] == [rows]


def test_headings_of_many_lines_that_are_centred_in_height_are_one_row(tmp_path):
    words = ["Least", "number", "of", "items", "that", "each", "group", "of", "learners", "needs"]
    rows = [["Sector", "\n".join(words[:8]), "\n".join(words[:7]), "Unit"]]
    rows += [["Media", "Yes", "No", name] for name in ("Desk", "Lamp", "Chair")]
    pdf = document(table(rows, "grid", ("VALIGN", *ALL, "MIDDLE")))
    assert texts(*tables_in(pdf, tmp_path)) == unwrapped(rows)


def test_two_amounts_over_their_total_are_a_table():
    assert sketched_tables("""
        Principal payment      $330,000
        Accrued interest          1,113
                               $331,113
    """) == [[["Principal payment", "$330,000"], ["Accrued interest", "1,113"], ["", "$331,113"]]]


def test_two_ruled_grids_of_numbers_side_by_side_stay_apart(tmp_path):
    rows = [["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"]]
    rows += [[str(7 * week + day) for day in range(1, 8)] for week in range(4)]
    pair = table([[table(rows, colWidths=30) for _ in "ab"]], "unruled", header_rows=0)
    assert [texts(found) for found in tables_in(document(pair), tmp_path)] == [rows, rows]


def test_labelled_codes_between_two_rules_are_rows_of_their_own(tmp_path):
    rows = [["Fund", "Class A"], ["Currency", "GBP"], ["Security", "GG00BJ946"]]
    rows += [["Tax reference", "T0118-01"], ["Period", "2014-15"], ["Income", "Nil"]]
    rows += [["Manager", "Oakline"], ["Office", "Leeds"]]
    rules = [("LINEBELOW", (0, y), (-1, y), 0.5, colors.black) for y in (1, 4, 5, 6)]
    assert (
        texts(*tables_in(document(table(rows, "rules that hide rows", *rules)), tmp_path)) == rows
    )


def test_a_dollar_sign_close_after_a_percent_sign_starts_the_next_amount():
    (found,) = sketched_tables("""
        Region         2022    Change       2021
        Americas   $ 16,658      11 % $    5,306
        Europe        5,118       7 %      9,307
        Japan         5,977       9 %      8,482
    """)
    assert found[1] == ["Americas", "$ 16,658", "11 %", "$ 5,306"]


def test_numbered_rows_under_bold_headings_and_rules_are_no_list(tmp_path):
    names = ["Supply", "Unused", "Ground", "Send", "Receive"]
    rows = [["Pin", "Signal"], *([str(number), name] for number, name in enumerate(names, 1))]
    pdf = document(table(rows, "rule under each row", colWidths=90))
    assert [texts(found) for found in tables_in(pdf, tmp_path)] == [rows]


def test_a_scanned_word_beside_a_date_belongs_to_the_next_column():
    sketch = """
        Date           Details              Debit
        02/02          Rent                 520.00
        03/02          Card payment         312.00
        09/02          Cash                  60.00
        17/02          Cheque               120.00
        28/02 Fee      for January           13.00
    """
    (found,) = sketched_tables(sketch, bold_rows=1, scanned=True)
    assert found[-1] == ["28/02", "Fee for January", "13.00"]


def test_a_receipts_time_and_account_make_no_table_with_its_only_item():
    sketch = """
        Sylvia                 26 Feb 2016     15:20
                                   Acc No:      1532
        2       Pale ale                 =     10.20
    """
    assert sketched_tables(sketch, scanned=True) == []


def test_the_few_dots_that_are_read_of_a_leader_are_left_out():
    sketch = """
                             2010       2009
        Receipts . .        7,739     19,970
        Wages . .          13,498     18,736
        Other . .          17,811     24,482
    """
    (found,) = sketched_tables(sketch, scanned=True)
    assert [row[0] for row in found] == ["", "Receipts", "Wages", "Other"]


def test_rows_without_a_header_go_on_under_the_title_of_their_section(tmp_path):
    rows = [["Date", "Details", "Points", "Amount"]]
    rows += [[f"0{day}/04/2025", "Harbour shop", "12", f"{day}4.50"] for day in range(1, 8)]
    rows.insert(4, ["Card 9013", "", "", ""])
    title = ("FONT", (0, 4), (0, 4), "Helvetica-Bold", 12)
    (found,) = tables_in(document(table(rows, "unruled", title, colWidths=100)), tmp_path)
    assert texts(found) == rows
