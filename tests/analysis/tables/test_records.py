"""Tables whose rows run over several lines, with few rules or none between them."""

from tests.analysis.tables.setting import document, table, tables_in, texts, unwrapped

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
    pdf = document(table(FAULTS, "three rules", header_rows=0, colWidths=150))
    assert [texts(found) for found in tables_in(pdf, tmp_path)] == [unwrapped(FAULTS)]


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
