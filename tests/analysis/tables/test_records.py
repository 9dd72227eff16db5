"""Tables whose rows run over several lines, with few rules or none between them."""

from reportlab.platypus import Spacer

from tests.analysis.tables.setting import (
    document,
    paragraph,
    sketched_tables,
    table,
    tables_in,
    texts,
    unwrapped,
)

FAULTS = [
    ["Problem", "Possible causes", "What to do"],
    ["The cycle takes\nlonger than usual", "If the pressure is low\nit fills slowly.", "Wait."],
    ["Water stays in\nthe drum", "A little may drip from\nthe nozzle after a wash.", "Nothing."],
    ["Clothes are\ncreased", "The load was too large\nfor this cycle.", "Wash less\nat a time."],
    ["The door does\nnot open", "It stays locked while\nthe drum is still hot.", "Let it cool."],
]


def test_rows_are_parted_where_the_drawing_goes_back_to_the_left(tmp_path):
    rows = [
        ["Step", "Approver", "Date"],
        ["Policy", "Ann Lee: Head of\nHarbour Safety", "January 13th"],
        ["Quality", "Bob Oak: Head of\nQuay Works", "January 8th"],
        ["Committee", "Cy Elm: Chief\nPilot", "January 3rd"],
        ["", "Di Ash: Deputy\nPilot", "January 2nd"],
    ]
    tight = ("TOPPADDING", (0, 1), (-1, -1), 0), ("BOTTOMPADDING", (0, 1), (-1, -1), 0)
    (found,) = tables_in(document(table(rows, "three rules", *tight, colWidths=130)), tmp_path)
    assert texts(found) == unwrapped(rows)


def test_three_columns_of_sentences_under_a_plain_ruled_header_are_a_table(tmp_path):
    scope = "{} of the supply chain helps to\nprevent the loss of food after the harvest"
    rows = [["Scope", "Dimensions", "Source"]]
    for name in "Modelling", "Tracing", "Cooling", "Mapping":
        rows.append([scope.format(name), "Costs and\nfairness", f"{name} Board\nand others"])
    rows[2][0] += ",\nas do the sensors that are put in each crate\nand the drones over the fields"
    rows[2][0] += "\nand the maps that are drawn from their data\nfor each of the growers in turn"
    pdf = document(table(rows, "three rules", header_rows=0, colWidths=[220, 90, 110]))
    assert [texts(found) for found in tables_in(pdf, tmp_path)] == [unwrapped(rows)]


def test_rules_that_are_broken_at_the_gutters_enclose_a_table(tmp_path):
    def draw(canvas, template):
        for number, row in enumerate(FAULTS):
            top = 700 - 40 * number
            for left, text in zip((60, 210, 360), row, strict=True):
                canvas.line(left, top, left + 145, top)
                canvas.line(left, top - 40, left + 145, top - 40)
                for line, part in enumerate(text.split("\n"), 1):
                    canvas.setFont("Helvetica", 10)
                    canvas.drawString(left + 3, top - 3 - 12 * line, part)

    pdf = document(table([[""]], "unruled"), on_page=draw)
    assert [texts(found) for found in tables_in(pdf, tmp_path)] == [unwrapped(FAULTS)]


def test_a_larger_title_ends_a_table_even_if_it_is_not_bold(tmp_path):
    rows = [["Income", "Month", "Year"]]
    rows += [[name, "12.50", "150.00"] for name in ("Dividends", "Interest", "Gains", "Total")]
    below = [["Estimate", "", ""], ["Required this year", "", "97.82"]]
    title = ("FONT", (0, 5), (0, 5), "Helvetica", 12.5), ("TOPPADDING", (0, 5), (-1, 5), 14)
    (found,) = tables_in(document(table(rows + below, "unruled", *title, colWidths=120)), tmp_path)
    assert texts(found) == rows


def test_cells_that_most_rows_merge_alike_fit_a_ruled_table(tmp_path):
    rows = [
        ["Parameter", "", "", "Least", "Most", "Unit"],
        ["Cycle", "Low", "Fast", "8", "9", "ns"],
    ]
    rows += [[f"Delay {n}", f"Supply of {n} volts", "", "12", "20", "ns"] for n in range(2, 9)]
    spans = [("SPAN", (1, n), (2, n)) for n in range(2, 9)] + [("SPAN", (0, 0), (2, 0))]
    (found,) = tables_in(document(table(rows, "grid", *spans, colWidths=70)), tmp_path)
    assert texts(found) == rows
    assert found.confidence > 0.95


def test_a_name_that_ends_in_a_stop_and_a_comma_goes_on():
    (found,) = sketched_tables("""
        Holder                     Shares      Votes
        Oakline Ltd                 1,200        4.5
        Harbour Holding Co.,
        Dorn branch                 3,400       12.0
        Elmwood Trust                 800        3.1
    """)
    assert found[2] == ["Harbour Holding Co., Dorn branch", "3,400", "12.0"]


def test_a_table_of_authorities_is_a_list_of_contents():
    sketch = """
                                          Page(s)
        Ash v. Oakline (1950)                  15
        Birch v. Harbour Board (1909)           6
        Elm v. Dorn Media (1990)               11
        Fir v. Quay Works (1988)                5
    """
    assert sketched_tables(sketch) == []


def test_a_heading_that_overhangs_a_column_of_notes_wraps_in_its_cell():
    sketch = """
                               Number of all      Percent
        Name                   Shares               Owned
        Oakline Ltd            7,253     (2)         11.4
        Harbour Board          3,226     (3)          5.1
        Elmwood Trust          3,556     (4)          5.6
    """
    (found,) = sketched_tables(sketch, bold_rows=2)
    assert found[0] == ["Name", "Number of all Shares", "", "Percent Owned"]


def test_two_grids_that_are_only_a_double_rule_apart_are_one_table(tmp_path):
    left = [["Target", "Source"], ["short", "X"], ["long", "Y"], ["stack", "X"]]
    right = [["Code", "Mode"], ["BF", "direct"], ["CF", "direct"], ["FF", "indexed"]]
    halves = [[table(left, colWidths=80), table(right, colWidths=80)]]
    flush = ("LEFTPADDING", (0, 0), (-1, -1), 0)
    pdf = document(table(halves, "unruled", flush, colWidths=165))
    (found,) = tables_in(pdf, tmp_path)
    assert texts(found) == [one + other for one, other in zip(left, right, strict=True)]


def test_labels_with_blank_boxes_between_them_are_no_table_of_pairs(tmp_path):
    labels = [("Nationality", "Passport"), ("County", "Phone"), ("District", "Box")]
    labels += [("Ward", "Town"), ("Email", "Postcode")]
    rows = [[one, "", other, ""] for one, other in labels]
    assert tables_in(document(table(rows, colWidths=110)), tmp_path) == []


def test_contents_may_number_their_pages_by_chapter():
    sketch = """
        B.1      Register set              B-1
        B.2      Instruction set           B-2
        B.2.1    Branch instructions       B-4
        C.1      Register set              C-1
        C.2      Directives                C-3
    """
    assert sketched_tables(sketch) == []


def test_the_tall_rest_of_a_row_from_the_page_before_is_no_header(tmp_path):
    rest = "\n".join(f"share of the capacity in area {letter}" for letter in "abcdefghijklmn")
    rows = [["", "", "capacity\navailable", rest], ["demand.csv", "2", "peak", "Predicted peak"]]
    (found,) = tables_in(document(table(rows, header_rows=0)), tmp_path)
    assert texts(found) == unwrapped(rows)


def test_tiny_labels_far_over_a_figures_caption_are_no_table(tmp_path):
    rows = [[f"ANI{pin}", f"A{pin}", str(9 - pin)] for pin in range(2, 8)]
    tiny = ("FONT", (0, 0), (-1, -1), "Helvetica", 4)
    labels = table(rows, "unruled", tiny, header_rows=0, colWidths=30, rowHeights=7)
    caption = paragraph("<para align=center>Figure 2. The pins of the board</para>")
    assert tables_in(document(labels, Spacer(1, 60), caption), tmp_path) == []


def test_a_table_of_words_that_remains_of_a_form_is_doubted(tmp_path):
    rows = [
        ["Officer", "Name", "Room"],
        ["Clerk", "Ann Lee", "East"],
        ["Sheriff", "Bob Oak", "West"],
    ]
    rows += [["Reporter", "Cy Elm", "North"]]

    def confidence(on_page):
        pdf = document(table(rows, "unruled", colWidths=110), on_page=on_page)
        return tables_in(pdf, tmp_path)[0].confidence

    def boxes(canvas, template):
        canvas.grid([40, 100, 450, 500, 550], [780, 660, 500, 460, 420])
        labels = {"Time": (45, 760), "Order": (45, 640), "Copy": (45, 480), "Seal": (455, 480)}
        for text, place in (labels | {"Fee": (45, 440), "Paid": (505, 440)}).items():
            canvas.drawString(*place, text)
        for line in range(5):
            canvas.drawString(105, 640 - 30 * line, "The court has read the papers and so rules.")

    assert confidence(boxes) < 0.7 < confidence(lambda canvas, template: None)


def test_the_first_line_of_a_subheading_is_no_heading_over_its_neighbour(tmp_path):
    rows = [["", "June 2022", "", "June 2021", ""], ["", *["Carrying\nValue", "\nFair Value"] * 2]]
    rows += [[name, "2,863", "2,729", "2,712", "3,164"] for name in ("Notes", "Loan", "Credit")]
    spans = ("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0))
    centred = ("ALIGN", (1, 0), (-1, -1), "CENTER")
    pdf = document(table(rows, "unruled", *spans, centred, header_rows=2, colWidths=80))
    assert texts(*tables_in(pdf, tmp_path)) == unwrapped(rows)


def test_amounts_under_their_headings_are_a_table_among_rules_that_stop_short(tmp_path):
    rows = [["Credit limit", "Available", "Cash limit"], ["40,000", "38,939", "16,000"]]

    def stubs(canvas, template):
        for step in range(8):  # the grid's foot is at 713.9
            canvas.line(170 + 30 * step, 714, 170 + 30 * step, 707 - step)
        canvas.line(147.6, 714, 147.6, 650)

    pdf = document(table(rows, colWidths=100, rowHeights=25), on_page=stubs)
    assert [texts(found) for found in tables_in(pdf, tmp_path)] == [rows]
