import io

import pikepdf
import pytest
from pikepdf import Name

from analysis.writers.markdown import write_markdown
from ocr.page import GridCell
from ocr.pdf.tagged_cells import _only_aligns
from ocr.pdf.tags import append_pages
from tests.analysis.sketching import analysed
from tests.printing import typeset
from tests.tagging import Tag, Text, table, tagged

SENTENCE = "The pallets stay dry in the hall until the driver comes."


@pytest.fixture
def markdown(tmp_path):
    def convert(pdf):
        write_markdown(analysed(pdf, tmp_path), tmp_path)
        return (tmp_path / "document.md").read_text().strip().split("\n\n")

    return convert


def block(role, text, y, x=60, **style):
    return Tag(role, Text(text, x, y, **style))


def grid(found):
    return [[cell.text for cell in found.cells if cell.row == row] for row in range(found.rows)]


def test_headings_take_their_levels_from_the_tags_and_not_from_their_look(markdown):
    pdf = tagged(
        block("H1", "Depot", 100),
        block("P", "Read this first", 130, bold=True),
        block("P", SENTENCE, 150),
        block("Sub-heading", "Pallets", 180),
        block("P", SENTENCE, 200),
        role_map={"/Sub-heading": Name.H3},
    )
    assert markdown(pdf) == ["# Depot", "Read this first", SENTENCE, "### Pallets", SENTENCE]


def test_lists_nest_as_tagged_and_a_numbered_heading_keeps_its_number(markdown):
    def item(text, y, *more):
        return Tag("LI", Tag("LBody", block("P", f"\\267 {text}", y), *more))

    number, name = block("Lbl", "2.", 100), Tag("LBody", block("H2", "Goods", 100, x=72))
    items = item("Chairs", 130, Tag("L", item("Oak", 142), item("Pine", 154))), item("Desks", 166)
    assert markdown(tagged(Tag("L", Tag("LI", number, name)), Tag("L", *items))) == [
        "## 2. Goods",
        "- Chairs\n  - Oak\n  - Pine\n- Desks",
    ]


def test_the_tags_give_the_order_of_blocks_that_share_their_baselines(tmp_path):
    names = ["Apples", "Pears", "Plums", "Oak", "Pine", "Ash"]
    places = [(x, y) for x in (60, 300) for y in (100, 112, 124)]
    pdf = tagged(*(block("P", name, y, x) for name, (x, y) in zip(names, places, strict=True)))
    assert analysed(pdf, tmp_path)[0].page.text.split("\n") == names


def test_tags_in_a_senseless_order_are_not_followed(tmp_path):
    pdf = tagged(*(block("P", f"Line {n}", 100 + 20 * n) for n in (3, 1, 4, 0, 2)))
    assert analysed(pdf, tmp_path)[0].page.text.split("\n") == [f"Line {n}" for n in range(5)]


def test_lines_that_are_each_tagged_as_a_paragraph_are_still_joined(markdown):
    lines = [
        "The pallets stay dry in the hall until",
        "the driver comes to take them to the",
        "port.",
    ]
    pdf = tagged(*(block("P", line, 100 + 12 * n) for n, line in enumerate(lines)))
    assert markdown(pdf) == [" ".join(lines)]


def test_an_unruled_table_has_its_tagged_spans_and_empty_cells(markdown):
    name = Tag("TH", Text("Name", 60, 168), RowSpan=2)
    years = Tag("TH", Text("Year", 140, 168), ColSpan=2)
    second = Tag("TR", block("TH", "2020", 184, 140), block("TH", "2021", 184, 220))
    rows = table([["Oak", "", "3"], ["", "", ""], ["Ash", "", ""]])
    assert markdown(tagged(Tag("Table", Tag("TR", name, years), second, *rows)))[0].split("\n") == [
        "<table>",
        '<tr><th rowspan="2">Name</th><th colspan="2">Year</th></tr>',
        "<tr><th>2020</th><th>2021</th></tr>",
        "<tr><td>Oak</td><td></td><td>3</td></tr>",
        "<tr><td></td><td></td><td></td></tr>",
        "<tr><td>Ash</td><td></td><td></td></tr>",
        "</table>",
    ]


def test_a_table_whose_tags_contradict_the_page_is_found_from_its_text(tmp_path):
    texts = [["Item", "Count", "Price"], *([f"Chair {n}", f"{n}", f"{n}.50"] for n in range(4))]
    rows = table(texts)
    rows[2].children = rows[2].children[::-1]
    (found,) = analysed(tagged(Tag("Table", *rows)), tmp_path)[0].tables
    assert grid(found) == texts


def test_a_table_that_only_places_two_blocks_is_no_table(markdown):
    cells = (
        Tag("TD", block("P", "Signed", 100, x), block("P", "Clerk", 112, x)) for x in (60, 300)
    )
    assert markdown(tagged(Tag("Table", Tag("TR", *cells)))) == ["Signed", "Clerk"] * 2


@pytest.mark.parametrize("is_printed_again", [True, False])
def test_the_later_part_of_a_table_has_its_header(markdown, is_printed_again):
    head = table([["Item", "Price"]], top=738, role="TH")
    rows = table([["Oak", "1.50"], ["Fir", "4.00"]], 754) + table([["Ash", "2.50"]], 76, page=1)
    again = [Text("Item", 60, 60, page=1), Text("Price", 140, 60, page=1)] * is_printed_again
    again += [Text("Prices of administrative furnishings", 60, 48, page=1)] * is_printed_again
    pdf = tagged(Tag("Table", *head, *rows), artifacts=again, pages=2)
    assert markdown(pdf)[-1] == "| Item | Price |\n| --- | --- |\n| Ash | 2.50 |"


def test_text_without_a_tag_keeps_its_place(tmp_path):
    paragraphs = (block("P", SENTENCE, y) for y in (100, 200))
    margins = [Text("Depot manual", 60, 40), Text("7", 300, 810)]
    pdf = tagged(*paragraphs, artifacts=margins, untagged=[Text("Added later", 60, 150)])
    lines = analysed(pdf, tmp_path)[0].page.text.split("\n")
    assert lines == ["Depot manual", SENTENCE, "Added later", SENTENCE, "7"]


def test_tags_survive_the_joining_of_files(markdown):
    first = tagged(block("H2", "Chairs", 300), block("P", SENTENCE, 330))
    last = tagged(block("P", SENTENCE, 300), block("Own", "Desks", 330), role_map={"/Own": Name.H4})
    sources = [pikepdf.open(io.BytesIO(pdf)) for pdf in (first, typeset(["Plain."]), last)]
    joined = pikepdf.new()
    for source in sources:
        append_pages(joined, source)
    joined.save(file := io.BytesIO())
    assert [each for each in markdown(file.getvalue()) if each[0] == "#"] == [
        "## Chairs",
        "#### Desks",
    ]


@pytest.mark.parametrize("key", ["/P", "/K", "/S", "/A", "/Pg"])
@pytest.mark.parametrize("value", [7, "itself"])
def test_a_damaged_tree_loses_no_text(tmp_path, key, value):
    rows = table([["Item", "Price"], ["Oak", "1.50"]])
    with pikepdf.open(io.BytesIO(tagged(Tag("Table", *rows)))) as pdf:
        row = pdf.Root.StructTreeRoot.K.K[0].K[1]
        for element in row, *row.K:
            element[key] = element if value == "itself" else value
        pdf.save(file := io.BytesIO())
    (read,) = analysed(file.getvalue(), tmp_path)
    assert read.page.text.split() == ["Item", "Price", "Oak", "1.50"]
    assert not read.page.warnings


def test_a_slides_title_is_a_heading_though_its_text_is_in_a_paragraph(markdown):
    pdf = tagged(Tag("H", block("P", "Routes", 100)), block("P", SENTENCE, 130))
    assert markdown(pdf) == ["# Routes", SENTENCE]


@pytest.mark.parametrize("filler", ["", "$"])
def test_a_column_that_only_aligns_the_amounts_is_no_column(tmp_path, filler):
    rows = [["Item", "", "Price"], *([f"Oak{n}", filler, f"{n}.50"] for n in range(4))]
    (read,) = analysed(tagged(Tag("Table", *table(rows, step=30))), tmp_path)
    assert [found.columns for found in read.tables] == [2]


def test_a_header_alone_at_the_foot_of_a_page_and_a_row_without_its_span_are_kept(tmp_path):
    head = table([["Item", "Price"]], top=770, role="TH")
    rows = table([["Chairs"], ["Oak", "1.50"]], 76, page=1)
    first, second = analysed(tagged(Tag("Table", *head, *rows), pages=2), tmp_path)
    assert grid(first.tables[0]) == [["Item", "Price"]]
    assert [(c.text, c.column_span) for c in second.tables[0].cells[:2]] == [
        ("Chairs", 2),
        ("Oak", 1),
    ]


def test_a_short_row_is_filled_with_empty_cells(tmp_path):
    head = Tag("TR", Tag("TH", Text("Stock", 60, 184), ColSpan=3))
    rows = table([["Oak", "2", "1.50"], ["Ash", "7"]])
    (found,) = analysed(tagged(Tag("Table", head, *rows)), tmp_path)[0].tables
    assert grid(found) == [["Stock"], ["Oak", "2", "1.50"], ["Ash", "7", ""]]
    assert found.confidence == 1


def test_loose_text_between_paragraphs_keeps_its_place(tmp_path):
    roles = ["H1", "NonStruct", "P", "NonStruct", "P"]
    pdf = tagged(*(block(role, f"Line {n}", 100 + 20 * n) for n, role in enumerate(roles)))
    assert analysed(pdf, tmp_path)[0].page.text.split("\n") == [f"Line {n}" for n in range(5)]


def test_an_element_without_content_under_a_wide_text_is_a_covered_place(tmp_path):
    head = table([["Chairs and desks in stock", "", "Price"]], top=184)
    (found,) = analysed(tagged(Tag("Table", *head, *table([["Oak", "2", "1.50"]]))), tmp_path)[
        0
    ].tables
    assert [cell.column_span for cell in found.cells] == [2, 1, 1, 1, 1]
    assert found.confidence == 1


def test_a_line_beyond_the_next_paragraph_is_not_the_edge_of_a_table(markdown):
    rows = table([["Item", "Price"], ["Oak", "1.50"]])
    with pikepdf.open(io.BytesIO(tagged(Tag("Table", *rows), block("P", "Thanks", 230)))) as pdf:
        pdf.pages[0].contents_add(b"60 606 m 200 606 l S")
        pdf.save(ruled := io.BytesIO())
    assert markdown(ruled.getvalue())[1:] == ["Thanks"]


def test_a_paragraph_of_sentences_in_a_headings_tag_is_no_heading(markdown):
    lines = (Text(SENTENCE, 60, y) for y in (130, 142))
    assert markdown(tagged(block("H1", "Depot", 100), Tag("H1", *lines)))[1][:3] == "The"


STOCK = [["Item", "Bought", "Sold", "Left"]]
STOCK += [[name, "14", "11", "3"] for name in ("Oak", "Ash", "Elm", "Fir")]


def test_the_ranges_that_excel_tags_as_tables_are_not_followed(tmp_path):
    ranges = Tag("Table", *table(STOCK[:2])), Tag("Table", *table(STOCK[2:], top=232))
    (page,) = analysed(tagged(Tag("Worksheet", *ranges)), tmp_path)
    assert list(map(grid, page.tables)) == [STOCK]


def test_tags_that_put_several_columns_in_one_cell_are_not_followed(tmp_path):
    def row(y, cells):
        *first, last = (Text(text, 60 + 80 * x, 200 + 16 * y) for x, text in enumerate(cells))
        return Tag("TR", Tag("TD", *first), Tag("TD", last))

    (page,) = analysed(tagged(Tag("Table", *(row(*each) for each in enumerate(STOCK)))), tmp_path)
    assert list(map(grid, page.tables)) == [STOCK]


@pytest.mark.parametrize("option", ["☐ Large filer", "Large filer ☐"])
def test_a_grid_of_options_only_places_them(option):
    assert _only_aligns({GridCell(0, row, column): option for row in (0, 1) for column in (0, 1)})


def test_a_cell_that_alone_holds_a_page_only_lays_it_out(markdown):
    rows = table([["Note", "Text"]], top=770) + table([["", SENTENCE]], 76, page=1)
    assert markdown(tagged(Tag("Table", *rows), pages=2))[-1] == SENTENCE


def test_an_unmarked_first_row_of_years_and_units_is_the_header(tmp_path):
    rows = table([["Note", "2022 $000"], ["Costs", "3,271"], ["Income", "25"]])
    (page,) = analysed(tagged(Tag("Table", *rows)), tmp_path)
    assert page.tables[0].header_rows == 1


def test_a_number_that_is_a_block_inside_its_paragraph_is_read_first(tmp_path):
    lines = Text("Position. The officer reports", 85, 100), Text("to us.", 60, 112)
    paragraph = Tag("P", block("Div", "1.1", 100), *(Tag("Span", line) for line in lines))
    (found,) = analysed(tagged(paragraph), tmp_path)
    assert found.page.text.split("\n") == ["1.1 Position. The officer reports", "to us."]


def test_a_text_box_that_is_tagged_after_the_text_under_it_keeps_its_place(markdown):
    texts = [f"Part {number} is signed." for number in range(16)]
    blocks = [block("P", text, 100 + 24 * number) for number, text in enumerate(texts)]
    blocks[7:9] = blocks[8], blocks[7]
    assert markdown(tagged(*blocks)) == texts


def test_a_tagged_grid_of_labels_without_values_is_no_table(tmp_path):
    rows = table([["Granted", "Number:"], ["Refused", "Reason:"]])
    assert not analysed(tagged(Tag("Table", *rows)), tmp_path)[0].page.regions[0].cell


def test_tagged_rows_that_are_each_divided_at_will_only_align_a_form():
    rows = [[(0, 4)], [(0, 2), (2, 2)], [(0, 1), (1, 3)], [(0, 3), (3, 1)]]
    places = (GridCell(0, y, x, 1, span) for y, row in enumerate(rows) for x, span in row)
    assert _only_aligns(dict.fromkeys(places, "Signature"))


def test_the_only_tagged_cell_beside_merged_ones_stays_in_its_column(tmp_path):
    rows = table([["Jumper", "Pin", "Volts"], ["E15", "A4", "3.3"], [], ["E16", "A5", "1.8"], []])
    for row, text in (2, "5.0"), (4, "2.5"):
        rows[row] = Tag("TR", block("TD", text, 200 + 16 * row, 220))
    (found,) = analysed(tagged(Tag("Table", *rows)), tmp_path)[0].tables
    assert [(cell.column, cell.column_span) for cell in found.cells if cell.text == "5.0"] == [
        (2, 1)
    ]
