import json
import sys
import uuid
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from analysis import AnalysedPage, analyse
from analysis.writers.blocks import page_blocks, write_blocks
from analysis.writers.markdown import write_markdown
from ocr.order import arrange
from ocr.page import Line, Mark, Page, Widget
from tests.analysis.reports import outline, report
from tests.analysis.sketching import analysed, sketched, square, words_at
from tests.printing import typeset

GRID = [["Timber sold", "", "Price"], ["Oak", "4", "80.00"], ["Ash", "2", "30.00"]]


def order_form(canvas):
    canvas.drawString(60, 810, "Dorn Sawmill")
    canvas.drawString(290, 30, "Page 1 of 2")
    canvas.drawString(60, 720, "Customer: Ada King")
    canvas.drawString(60, 704, "Date:3/4/31")
    canvas.drawString(60, 688, "Phone:")
    canvas.rect(60, 650, 10, 10)
    canvas.drawString(76, 651, "Urgent")
    canvas.grid([60, 260, 360], [600, 580, 560, 540])
    canvas.line(160, 580, 160, 540)
    for row, texts in enumerate(GRID):
        for column, text in enumerate(texts):
            canvas.drawString(
                65 + 100 * column + 65 * (text == "Timber sold"), 586 - 20 * row, text
            )
    canvas.setFont("Helvetica-Bold", 22)
    canvas.drawString(60, 750, "Order")


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return analysed(typeset(order_form, ["Thank you."]), tmp_path_factory.mktemp("order"))


@pytest.fixture
def response(pages, tmp_path):
    write_blocks(pages, tmp_path)
    return json.loads((tmp_path / "blocks.json").read_text())


def of_type(blocks, kind):
    return [block for block in blocks if block["BlockType"].startswith(kind)]


def children(block):
    return [i for r in block.get("Relationships", []) if r["Type"] == "CHILD" for i in r["Ids"]]


def test_textractor_reads_the_table_the_fields_and_the_layout(response):
    from textractor.parsers.response_parser import parse

    first, second = parse(response).pages
    [table] = first.tables
    assert [cell.text.strip() for cell in table.table_cells][3:] == GRID[1] + GRID[2]
    assert {pair.key.text: pair.value.text.strip() for pair in first.key_values} == {
        "Customer:": "Ada King",
        "Date:": "3/4/31",
        "Phone:": "",
    }
    assert [box.is_selected() for box in first.checkboxes] == [False]
    assert [title.text.strip() for title in first.page_layout.titles] == ["Order"]
    assert second.text.strip() == "Thank you."


def test_both_response_parsers_read_it(response):
    from trp import Document
    from trp.trp2 import TDocumentSchema

    assert len(TDocumentSchema().load(response).pages) == 2
    page = Document(response).pages[0]
    assert [[cell.text.strip() for cell in row.cells] for row in page.tables[0].rows] == GRID
    assert page.form.getFieldByKey("Customer:").value.text == "Ada King"


def test_a_merged_cell_covers_plain_cells(response):
    [merged] = of_type(response["Blocks"], "MERGED_CELL")
    cells = of_type(response["Blocks"], "CELL")
    assert (merged["RowSpan"], merged["ColumnSpan"]) == (1, 2)
    assert children(merged) == [cell["Id"] for cell in cells[:2]]
    assert {(cell["RowSpan"], cell["ColumnSpan"]) for cell in cells} == {(1, 1)}


def test_layout_names_each_part_and_holds_every_line_once(pages):
    blocks = page_blocks(pages[0])
    layout = of_type(blocks, "LAYOUT")
    kinds = [kind for kind, _ in groupby(b["BlockType"].removeprefix("LAYOUT_") for b in layout)]
    assert kinds == ["HEADER", "TITLE", "KEY_VALUE", "TABLE", "PAGE_NUMBER"]
    held = [line for block in layout for line in children(block)]
    assert sorted(held) == sorted(line["Id"] for line in of_type(blocks, "LINE"))


def test_a_figure_takes_its_place_and_its_lettering():
    page = sketched(
        "The weir in flood.\n\n\n    Gate\n\n\nIt was mended.", figures=[square(0, 2, 30, 3)]
    )
    layout = of_type(page_blocks(AnalysedPage(page)), "LAYOUT")
    assert [(block["BlockType"], len(children(block))) for block in layout] == [
        ("LAYOUT_TEXT", 1),
        ("LAYOUT_FIGURE", 1),
        ("LAYOUT_TEXT", 1),
    ]


def test_text_detection_gives_only_lines_and_words_with_lines_cut_at_wide_gaps(pages):
    blocks = page_blocks(pages[0], ())
    assert [kind for kind, _ in groupby(b["BlockType"] for b in blocks)] == ["PAGE", "LINE", "WORD"]
    assert {"Oak", "80.00", "Customer: Ada King"} < {b["Text"] for b in of_type(blocks, "LINE")}


def test_ids_are_unique_uuids_that_survive_storing_the_page(pages, response):
    ids = [block["Id"] for block in response["Blocks"]]
    assert len({uuid.UUID(each) for each in ids}) == len(ids)
    stored = msgpack.decode(msgpack.encode(pages[0]), type=AnalysedPage)
    assert page_blocks(stored) == page_blocks(pages[0])


def test_a_blank_page_has_its_page_block_alone():
    [block] = page_blocks(AnalysedPage(Page(3, 595, 842)))
    assert (block["BlockType"], block["Page"], children(block)) == ("PAGE", 3, [])


def test_an_interactive_field_with_nothing_printed_still_has_its_words():
    page = Page(1, 595, 842, widgets=[Widget("text", "town", square(0, 0, 20), value="Dorn")])
    blocks = page_blocks(analyse(page, tables=False, forms=True))
    texts = {block["Id"]: block["Text"] for block in of_type(blocks, "WORD")}
    assert [texts[children(b)[0]] for b in of_type(blocks, "KEY_VALUE_SET")] == ["town", "Dorn"]


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(0, 9999), st.integers(1, 2))
def test_the_layout_of_a_report_gives_each_word_once_under_its_kind(
    tmp_path_factory, seed, columns
):
    parts = outline(seed, 2 * columns)
    pages = analysed(report(parts, columns), tmp_path_factory.mktemp("report"))
    blocks = {block["Id"]: block for page in pages for block in page_blocks(page)}
    items = {i for block in of_type(blocks.values(), "LAYOUT_LIST") for i in children(block)}

    def words(block):
        own = [block["Text"]] if block["BlockType"] == "WORD" else []
        return own + [word for child in children(block) for word in words(blocks[child])]

    found = [
        (block["BlockType"].removeprefix("LAYOUT_"), word)
        for block in of_type(blocks.values(), "LAYOUT")
        for word in words(block)
        if block["Id"] not in items and word.rstrip(".").isalpha()
    ]
    kinds = {"h1": "TITLE", "p": "TEXT", "ul": "LIST", "ol": "LIST"}
    assert found == [(kinds.get(k, "SECTION_HEADER"), w) for k, text in parts for w in text.split()]


def test_work_grows_in_proportion_to_the_page(tmp_path):
    def calls(rows, columns):
        text = "".join(f"Item{column % 10}:   {column:03}    " for column in range(columns))
        lines = [Line(words_at(text, 0, row)) for row in range(rows)]
        page = Page(1, 100 + 80 * columns, 300 + 12 * rows, lines)
        count = 0

        def tally(frame, event, argument):
            nonlocal count
            count += 1

        sys.setprofile(tally)
        try:
            result = analyse(page, tables=True, forms=True)
            page_blocks(result)
            write_markdown([result], tmp_path)
        finally:
            sys.setprofile(None)
        return count

    assert calls(60, 12) < 1.5 * 9 * calls(20, 4)


BITS = [
    "Name:",
    "Total",
    "12",
    "3.",
    "•",
    "-",
    "[X]",
    "X",
    "____",
    ":",
    "mill-",
    "and",
    "שלום",
    "Date:3",
]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.lists(st.sampled_from(BITS), min_size=1, max_size=5),
            st.integers(-20, 90),
            st.integers(-14, 12),
        ),
        max_size=25,
    ),
    st.lists(st.tuples(st.integers(0, 90), st.integers(0, 12), st.booleans()), max_size=4),
)
def test_any_scatter_of_words_gives_whole_blocks_with_each_line_in_one_part(
    tmp_path_factory, scatter, boxes
):
    lines = arrange([Line(words_at(" ".join(bits), column, row)) for bits, column, row in scatter])
    marks = [Mark(square(column, row), checked) for column, row, checked in boxes]
    result = analyse(Page(1, 595, 842, lines, marks=marks), tables=True, forms=True)
    write_markdown([result], tmp_path_factory.getbasetemp())
    blocks = page_blocks(result)
    assert {child for block in blocks for child in children(block)} <= {b["Id"] for b in blocks}
    printed = [line["Id"] for line in of_type(blocks, "LINE")]
    held = [i for block in of_type(blocks, "LAYOUT") for i in children(block) if i in printed]
    assert sorted(held) == sorted(printed)
    letters = "".join(word["Text"] for word in of_type(blocks, "WORD"))
    assert letters == "".join(word.text for word in result.page.words)
