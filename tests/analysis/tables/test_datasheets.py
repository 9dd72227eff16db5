"""Tables in data sheets, registers and papers, and what only looks like them there."""

from reportlab.lib import colors

from analysis.tables.finder import find_tables
from ocr.page import Box, Line, Page
from tests.analysis.sketching import sketched, square, words_at
from tests.analysis.tables.setting import (
    ALL,
    BLACK,
    document,
    sketched_tables,
    table,
    tables_in,
    texts,
)


def across(row, first, last):
    box = square(first, row, last - first)
    return Box(box.left, box.top - 1.2, box.right, box.top - 0.8)


def down(place, first, last):
    box = square(place, first, 1, last - first)
    return Box(box.left - 0.2, box.top - 1, box.left + 0.2, box.bottom + 1)


def found_in(sketch, rules):
    return [texts(each) for each in find_tables(sketched(sketch, rules=rules))]


def test_a_header_stays_apart_from_a_first_row_that_is_not_striped(tmp_path):
    rows = [["LICENCE", "NAME", "STREET", "ZIP"]]
    rows += [[f"RX020032{n}", f"SHOP {n}", "PARK ROAD", f"2001{n}"] for n in range(7)]
    stripes = ("ROWBACKGROUNDS", (0, 1), (-1, -1), [None, colors.lightgrey])
    pdf = document(table(rows, "unruled", stripes, rowHeights=[16] + [32] * 7))
    assert [texts(each) for each in tables_in(pdf, tmp_path)] == [rows]


def test_the_heading_of_a_group_of_rows_is_no_header(tmp_path):
    rows = [["Class 2: what we spend", "", ""]]
    rows += [[name, "Hard copy", "Free of charge"] for name in ("Budget", "Grants", "Contracts")]
    (found,) = tables_in(document(table(rows, colWidths=140)), tmp_path)
    assert found.header_rows == 0


def test_a_label_centred_beside_two_rows_spans_them(tmp_path):
    rows = [["Tool", "System", "Clones", "Precision"]]
    for n, tool in enumerate(["Alpha", "Beta", "Gamma"]):
        rows += [[tool, "Ant", f"35{n}", f"8{n}.0"], ["", "Maven", f"39{n}", f"6{n}.0"]]
    style = [("SPAN", (0, n), (0, n + 1)) for n in (1, 3, 5)] + [("VALIGN", *ALL, "MIDDLE")]
    style += [("LINEBELOW", (0, n), (-1, n), 0.5, BLACK) for n in (2, 4)]
    pdf = document(table(rows, "three rules", *style, rowHeights=13))
    assert [texts(each) for each in tables_in(pdf, tmp_path)] == [rows]


def test_a_grid_that_touches_a_drawing_is_found():
    rows = [["Part", "Material"], ["Layer", "Tin oxide"], ["Coil", "Alloy"], ["Ring", "Copper"]]
    rows += [["Base", "Bakelite"], ["Pin", "Nickel"]]
    sketch = "\n".join(f"{part:10}{material}" for part, material in rows)
    rules = [across(row, -1, 21) for row in range(7)] + [down(-1, 0, 6), down(8, 0, 6)]
    rules += [down(21, -3, 9), down(70, -3, 9), across(-3, 21, 70), across(9, 21, 70)]
    for n in range(4):
        rules += [
            across(0.6 + 1.3 * n, 22.5 + n * 0.7, 70),
            down(22.5 + n * 0.7, 0.6 + 1.3 * n, 1.6 + 1.3 * n),
        ]
    assert found_in(sketch, rules) == [rows]


def test_a_rule_divides_columns_that_no_row_fills_both_of():
    sketch = """
        Characteristic of the part              Symbol    Min     Max
        Supply voltage                          VS        0.2     35.0
        Output voltage                          VO        1.0     6.0
        Matching                                DV
        At rest                     Type A                3.0     3.5
        Under load                  Type B                4.0     4.5
        Output current                          IO        2.0     10.0
    """
    (found,) = found_in(sketch, [down(38, 0, 7)])
    assert not any("Type" in row[-3] for row in found)


def test_a_running_head_over_a_title_is_no_table():
    head = ["HARBOUR SENSORS", "Model Q", "Data sheet"], ["TECHNICAL DATA", "MODEL Q", "GAS SENSOR"]
    lines = [
        Line(
            [
                word
                for text, at in zip(row, (0, 30, 60), strict=True)
                for word in words_at(text, at, 2 * n)
            ]
        )
        for n, row in enumerate(head)
    ]
    for word in lines[1].words:
        word.size, word.bold, word.text = 18, True, word.text.replace("Q", "7")
    assert not find_tables(Page(1, 595, 842, lines, rules=[across(1, 0, 72)]))


def test_a_long_number_in_bold_is_no_heading():
    sketch = """
        No. 1234567890                      Electricity

        Net amount          1 241,03 €
        Tax                   238,82 €
        Total                               1479,85 €
        To pay                              1479,85 €
    """
    (found,) = sketched_tables(sketch, bold_rows=1)
    assert found[0][0] == "Net amount"


def test_numbered_equations_are_no_table():
    sketch = """
        1.2   Objective
        For each compressor we have the cost
                      k d p                         (7)
        For each node we have the penalty
                      v (d + p)                     (8)
        For each pipe we have the loss
                      c f f                         (9)
    """
    assert not sketched_tables(sketch, bold_rows=1)


def test_highlighted_code_is_no_table(tmp_path):
    rows = [[f"first = parse(line{n});", f"second = format(line{n});"] for n in range(6)]
    cells = [("BACKGROUND", (x, y), (x, y), colors.yellow) for x in (0, 1) for y in range(6)]
    code = table(rows, "unruled", ("FONT", *ALL, "Courier"), *cells, header_rows=0)
    assert not tables_in(document(code), tmp_path)


def test_a_few_unruled_cells_have_less_confidence_than_many():
    rows = ["Item        Count     Share", *(f"Part {n}      1{n}        2{n}.5" for n in range(6))]
    (few,), (many,) = (find_tables(sketched("\n".join(rows[:count]))) for count in (2, 7))
    assert few.confidence < 0.7 < many.confidence
