"""Doubtful, unread and struck-out words, and watermarks, in every output."""

import json
from pathlib import Path

import jsonschema
import openpyxl
import pytest

from analysis import analyse
from analysis.writers.blocks import page_blocks
from analysis.writers.forms import write_forms
from analysis.writers.markdown import write_markdown
from analysis.writers.tables import write_tables
from analysis.writers.text import write_text
from ocr.page import Line, Notice
from tests.analysis.sketching import sketched, square, words_at

SCHEMAS = Path(__file__).parents[3] / "docs/schemas"
INVOICE = """
    Invoice number: 1042
    Amount due: 480.00 455.00




    Item          Units           Price
    Shelving         12           84.50
    Wrap             40       7.25 6.25
    Bumper            6           71.00
    Tape                           4.80
    Truck             3          129.00
"""


@pytest.fixture(scope="module")
def analysed():
    stamps = [Line(words_at("PAID -->", 40, row)) for row in (2, 20)]
    page = sketched(
        INVOICE, watermarks=stamps, warnings=[Notice.unread_text(1, [square(17, 10, 2)])]
    )
    for word in page.words:
        word.struck = word.text in ("480.00", "7.25", "71.00")
        word.confidence = 0.4 if word.text in ("84.50", "1042") else 1.0
    return analyse(page, tables=True, forms=True)


@pytest.fixture(scope="module")
def folder(analysed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("doubts")
    for write in write_text, write_tables, write_forms, write_markdown:
        write([analysed], folder)
    return folder


@pytest.mark.parametrize("name", ["lines", "tables", "forms"])
def test_the_json_files_follow_their_schemas(folder, name):
    schema = json.loads((SCHEMAS / f"{name}.schema.json").read_bytes())
    jsonschema.validate(json.loads((folder / f"{name}.json").read_bytes()), schema)


def test_the_workbook_adds_up_only_what_stands_and_colours_what_is_doubtful(folder):
    sheet = openpyxl.load_workbook(folder / "tables.xlsx")["Table 1"]
    assert [cell.value for cell in sheet["C"]] == ["Price", 84.5, 6.25, "71.00", 4.8, 129]
    assert sheet["C4"].font.strike
    coloured = [cell for row in sheet for cell in row if cell.fill.fill_type]
    assert [cell.coordinate for cell in coloured] == ["C2", "C3", "C4", "B5"]
    reasons = ["confidence 0.40", "Struck out on the page: 7.25", "71.00", "could not be read"]
    assert all(why in cell.comment.text for why, cell in zip(reasons, coloured, strict=True))


def test_struck_out_words_are_marked_in_text_csv_html_and_markdown(folder):
    for name in "text.txt", "table-1.csv", "document.md":
        assert "~~7.25~~ 6.25" in (folder / name).read_text()
    assert "~~480.00~~ 455.00" in (folder / "document.md").read_text()
    assert "<td><del>7.25</del> 6.25</td>" in (folder / "table-1.html").read_text()


def test_a_field_leaves_out_what_is_struck_and_is_no_surer_than_its_value(folder):
    number, due = json.loads((folder / "forms.json").read_bytes())["fields"]
    assert (due["value"], due["struck"]) == ("455.00", "480.00")
    assert number["confidence"] <= 0.4


def test_a_watermark_comes_once_after_the_page(folder):
    assert (folder / "text.txt").read_text().endswith("129.00\nPAID -->\n")
    assert "|\n\n<!-- watermark on page 1: PAID --&gt; -->" in (folder / "document.md").read_text()
    (page,) = json.loads((folder / "lines.json").read_bytes())["pages"]
    assert [line["text"] for line in page["watermarks"]] == ["PAID -->"] * 2
    assert page["unread"] == [list(square(17, 10, 2))]


def test_blocks_carry_the_confidence_of_each_cell(analysed):
    blocks = page_blocks(analysed)
    cells = {(b["RowIndex"], b["ColumnIndex"]): b for b in blocks if b["BlockType"] == "CELL"}
    assert (cells[2, 3]["Confidence"], cells[5, 2]["Confidence"]) == (40, 0)
    assert "Relationships" not in cells[4, 3]
    assert [b["Text"] for b in blocks if b["BlockType"] == "LINE"][-1] == "PAID -->"
