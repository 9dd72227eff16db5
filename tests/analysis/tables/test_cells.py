"""Where cells, rows and tables end, when neither rules nor wide gaps show it."""

from reportlab.lib import colors

from analysis.tables.finder import find_tables
from ocr.page import Box
from tests.analysis.sketching import sketched
from tests.analysis.tables.setting import (
    ALL,
    ORDER,
    document,
    sketched_tables,
    table,
    tables_in,
    texts,
    unwrapped,
)
from tests.printing import typeset


def only_table(pdf, folder):
    (found,) = tables_in(pdf, folder)
    return texts(found)


def test_a_comparison_sign_stays_with_its_number(tmp_path):
    rows = [
        ["Substance", "Content", "Hazard"],
        ["Citric acid", ">=   1- <   3 %", "Irritant"],
        ["Formic acid", ">=   1- <   5 %", "Corrosive"],
    ]
    pdf = document(table(rows, "grid", ("ALIGN", *ALL, "CENTER"), colWidths=120))
    assert only_table(pdf, tmp_path) == unwrapped(rows)


def test_two_values_between_rules_that_each_have_a_condition_are_two_rows(tmp_path):
    rows = [
        ["Symbol", "Parameter", "Condition", "Typical"],
        ["ICBO", "Cut-off current", "VCB = 30 V", "15"],
        ["VBE", "Saturation voltage", "IC = 10 mA\nIC = 100 mA", "700\n900"],
        ["Cob", "Output capacitance", "VCB = 10 V", "6"],
        ["NF", "Noise figure", "VCE = 5 V", "2"],
    ]
    found = only_table(document(table(rows)), tmp_path)
    assert [row[2:] for row in found[2:4]] == [["IC = 10 mA", "700"], ["IC = 100 mA", "900"]]


def test_the_only_row_of_a_grid_stays_whole_if_a_few_cells_wrap(tmp_path):
    rows = [
        ["Substance", "Register", "Origin", "Form", "Hazard"],
        ["Formic acid\nE236", "Listed", "Synthetic", "Liquid", "Acute toxicity\nH302"],
    ]
    assert only_table(document(table(rows)), tmp_path) == unwrapped(rows)


def test_a_cell_in_lower_case_may_start_a_mere_space_after_the_one_before(tmp_path):
    rows = [
        ["Argument", "Unit", "Description"],
        *([f"length{n}", "mm", "Length of the wire"] for n in range(7)),
        ["tilt", "degrees", "tilt of the wire"],
        ["current", "A", "Current in the wire"],
    ]
    pdf = document(table(rows, "three rules", colWidths=[80, 39, 140]))
    assert only_table(pdf, tmp_path) == rows


def test_a_title_of_two_lines_inside_the_top_rule_heads_no_columns(tmp_path):
    rows = [["Garden centre"], ["Orders of 7 June"], *ORDER]
    rules = [("LINEABOVE", (0, n), (-1, n), 0.5, colors.black) for n in (0, 3)]
    closing = ("LINEBELOW", (0, -1), (-1, -1), 0.5, colors.black)
    widths = [70, 100, 60, 60]
    pdf = document(
        table(rows, "unruled", *rules, closing, header_rows=0, colWidths=widths, rowHeights=13)
    )
    assert only_table(pdf, tmp_path) == ORDER


def test_a_header_is_not_sought_above_the_sentence_that_opens_its_table():
    upper, lower = sketched_tables("""
                                                                    Units
                Outstanding at first                              745,000
                Issued                                            530,000
                Outstanding at last                             1,275,000

        The expense of these units is as follows:

                                                                Year ended June 30
            In thousands                                       2022    2021    2020
            Compensation expense                                649      16     445
            Tax benefit                                         120       3      80
            Net expense                                         529      13     365
    """)
    assert upper[-1] == ["Outstanding at last", "1,275,000"]
    assert "follows" not in str(lower)


def test_numbered_headings_on_shaded_bars_are_no_table(tmp_path):
    def page(canvas):
        titles = ["Extinguishing media", "Special hazards", "Advice for firefighters", "Storage"]
        for number, title in enumerate(titles, 1):
            y = 700 - 28 * number
            canvas.setFillColor(colors.lightblue)
            canvas.rect(34, y - 3, 520, 11, stroke=0, fill=1)
            canvas.setFillColor(colors.black)
            canvas.setFont("Helvetica-Bold", 8)
            canvas.drawString(36, y, f"5.{number}.")
            canvas.drawString(72, y, title)
            canvas.setFont("Helvetica", 8)
            canvas.drawString(36, y - 12, "No further information available.")

    assert not tables_in(typeset(page), tmp_path)


def test_short_amounts_stay_under_a_heading_that_is_centred_between_them_and_their_sign():
    (found,) = sketched_tables("""
                                  Rented            Owned
                                  plant             plant
        2024                  $       892     $            418
        2025                          831                   81
        2026                          706                   57
        2027                          603                   38
        2028                          508                    2
        Thereafter                  1,820                    4
        Total                 $     5,360     $            600
    """)
    assert found[1:3] == [["2024", "$ 892", "$ 418"], ["2025", "831", "81"]]


def test_fields_under_a_lead_in_are_no_rows_of_the_table_above(tmp_path):
    items = [
        ["Description", "From", "Until", "Amount"],
        ["Upgrades and support", "Nov 26, 2016", "Nov 26, 2017", "USD $950.00"],
        ["Total", "", "", "USD $950.00"],
    ]
    fields = [["Account name:", "Harbour Ltd"], *([f"Branch {n}:", f"06301{n}"] for n in range(5))]

    def page(canvas):
        ys = [700, 682, 664, 634, *range(610, 0, -13)]
        for y, row in zip(ys, [*items, ["Please transfer to:"], *fields], strict=False):
            canvas.setFont("Helvetica-Bold" if row is items[0] else "Helvetica", 11)
            for x, text in zip((57, 227, 330, 470), row, strict=False):
                canvas.drawString(x, y, text)
        canvas.line(57, 695, 540, 695)

    assert texts(tables_in(typeset(page), tmp_path)[0]) == items


def test_the_strokes_of_a_small_drawing_in_a_cell_are_no_rules():
    page = sketched("""
        Part         Kind            Symbol

        Diode        Rectifier       Fast
        (Body)       (Bridge)

        Relay        Switch          None

                     Guard           None
    """)
    xs, ys = [48, 110, 190, 270], [146, 168, 202, 228, 252]
    page.rules = [Box(x, ys[0], x, ys[-1]) for x in xs]
    page.rules += [Box(110 if y == 228 else 48, y, xs[-1], y) for y in ys]  # Relay spans rows
    page.rules += [Box(250, 169, 250, 201), Box(229, 185, 250, 185), Box(229, 176, 229, 194)]
    page.rules += [Box(229, 176, 240, 176), Box(240, 172, 240, 180), Box(229, 194, 243, 194)]
    page.figures = [Box(228, 171, 256, 199)]
    (found,) = find_tables(page)
    assert texts(found)[1] == ["Diode (Body)", "Rectifier (Bridge)", "Fast"]
