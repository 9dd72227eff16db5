import pytest
from reportlab.platypus import PageBreak

from analysis.tables.finder import find_tables
from analysis.tables.joining import join_tables
from tests.analysis.tables.setting import ORDER, document, paragraph, read, table

HEADER = ["Code", "Article", "Paid out", "Paid in"]
ROWS = [[f"{n:05}", f"Article {n}", f"{n * 7 % 90}.50", f"{n * 3 % 40}.25"] for n in range(90)]
WIDTHS = [70, 140, 80, 80]


def joined(pdf, folder):
    return list(join_tables((page, find_tables(page)) for page in read(pdf, folder)))


def texts(whole):
    return [[cell.text for cell in row.cells] for row in whole.rows]


def running_text(canvas, template):
    canvas.setFont("Helvetica-Bold", 9)
    canvas.drawString(72, 805, "Garden Supplies Ltd")
    canvas.drawString(280, 30, f"Page {template.page}")


@pytest.mark.parametrize("repeats", [1, 0])
@pytest.mark.parametrize("style", ["grid", "rule under each row", "stripes", "unruled"])
def test_a_long_table_is_one_table_with_one_header(style, repeats, tmp_path):
    long = table([HEADER, *ROWS], style, repeatRows=repeats, colWidths=WIDTHS)
    pdf = document(paragraph(), long, paragraph(), on_page=running_text)
    (whole,) = joined(pdf, tmp_path)
    assert texts(whole) == [HEADER, *ROWS]
    assert [row.header for row in whole.rows] == [True] + [False] * len(ROWS)
    assert [part.page for part in whole.parts] == [1, 2, 3]
    pages = [row.page for row in whole.rows]
    assert pages == sorted(pages)
    assert set(pages) == {1, 2, 3}


def test_a_table_of_words_goes_on_without_its_header(tmp_path):
    rows = [["Name", "Team", "Town"]] + [["Oak", "Sales", "Leeds"], ["Ash", "Stores", "York"]] * 25
    (whole,) = joined(document(table(rows)), tmp_path)
    assert texts(whole) == rows


def test_a_column_that_is_empty_on_the_next_page_keeps_its_place(tmp_path):
    rows = [HEADER, *ROWS[:20], *[[code, name, "", paid] for code, name, _, paid in ROWS[20:50]]]
    (whole,) = joined(document(table(rows, "unruled", colWidths=WIDTHS)), tmp_path)
    assert texts(whole) == rows


@pytest.mark.parametrize(
    "next_page",
    [
        lambda: [table(ORDER, colWidths=WIDTHS)],
        lambda: [table([row[:3] for row in ROWS[:5]], header_rows=0)],
        lambda: [paragraph("Table 2. Last year"), table([HEADER, *ROWS[:5]], colWidths=WIDTHS)],
        lambda: [paragraph("Savings", "Heading2"), table([HEADER, *ROWS[:5]], colWidths=WIDTHS)],
        lambda: [paragraph(), table(ROWS[:5], header_rows=0, colWidths=WIDTHS)],
        lambda: [PageBreak(), table([HEADER, *ROWS[:5]], colWidths=WIDTHS)],
    ],
    ids=["other header", "other columns", "caption", "heading", "prose", "blank page"],
)
def test_an_unrelated_table_on_the_next_page_stays_separate(next_page, tmp_path):
    first = table([HEADER, *ROWS[:35]], colWidths=WIDTHS)
    one, other = joined(document(first, PageBreak(), *next_page()), tmp_path)
    assert texts(one) == [HEADER, *ROWS[:35]]
    assert other.number == 2


def test_a_table_that_ends_with_its_total_does_not_go_on(tmp_path):
    invoice = [HEADER, *ROWS[:34], ["", "Total", "900.00", "410.25"]]
    pdf = document(table(invoice), PageBreak(), table(invoice))
    assert [texts(whole) for whole in joined(pdf, tmp_path)] == [invoice, invoice]


def test_a_caption_that_says_continued_joins_the_parts(tmp_path):
    pdf = document(
        paragraph("Table 1. Payments"),
        table([HEADER, *ROWS[:5]]),
        PageBreak(),
        paragraph("Table 1 (continued)"),
        table([HEADER, *ROWS[5:9]]),
    )
    (whole,) = joined(pdf, tmp_path)
    assert texts(whole) == [HEADER, *ROWS[:9]]


def test_like_tables_on_one_page_stay_separate(tmp_path):
    assert len(joined(document(table(ORDER), paragraph(), table(ORDER)), tmp_path)) == 2


@pytest.mark.parametrize(
    ("head", "next_head", "count"),
    [
        ("Account 00318842", "Account 77120954", 2),
        ("Account 00318842, page 1 of 1", "Account 00318842, page 1 of 1", 2),
        ("Account 00318842, page 1 of 2", "Account 00318842, page 2 of 2", 1),
        ("Balance 1200.50", "Balance 3400.25", 1),
    ],
)
def test_statements_in_a_batch_are_told_apart_by_their_heads(head, next_head, count, tmp_path):
    rows = table([HEADER, *ROWS[:33]], colWidths=WIDTHS)
    pdf = document(paragraph(head), rows, PageBreak(), paragraph(next_head), rows)
    assert len(joined(pdf, tmp_path)) == count


def test_a_table_runs_past_a_long_footer_and_a_repeated_box_of_details(tmp_path):
    def footer(canvas, template):
        for row in range(6):
            canvas.drawString(72, 190 - 14 * row, f"Clause {'ABCDEF'[row]} applies to every order.")

    def sheet(rows):
        details = table([["Account", "Period"], ["40117", "March"]])
        return [details, table([HEADER, *rows], colWidths=WIDTHS), PageBreak()]

    pdf = document(*sheet(ROWS[:24]), *sheet(ROWS[24:48]), on_page=footer)
    details, whole = joined(pdf, tmp_path)
    assert texts(details) == [["Account", "Period"], ["40117", "March"]]
    assert texts(whole) == [HEADER, *ROWS[:48]]
