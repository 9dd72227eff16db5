import csv
import json
from pathlib import Path

import jsonschema
import openpyxl
import pytest

from analysis import analyse
from analysis.writers.tables import write_tables
from tests.analysis.tables.setting import ORDER, document, paragraph, read, table

SCHEMA = Path(__file__).parents[3] / "docs/schemas/tables.schema.json"
FORMULAS = ["=1+2", "+SUM(A1:A2)", "-2+3", "@SUM(A1)"]
MARKUP = ["<b>Tom & Co</b>", "<r>a & b</r>", "{=A1}", "https://example.org/"]
MERGED = [
    ["Region", "Units sold this year", ""],
    ["North and\nEast coast", "120", "340"],
    ["", "40", "85"],
]


def write(pdf, folder):
    pages = (analyse(page, tables=True, forms=False) for page in read(pdf, folder))
    return write_tables(pages, folder)


def csv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    merged = table(MERGED, "grid", ("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 1), (0, 2)), colWidths=70)
    write(document(table([*ORDER, FORMULAS, MARKUP]), paragraph(), merged), folder)
    return folder


def test_each_table_has_its_files(tmp_path):
    names = write(document(table(ORDER)), tmp_path)
    assert names == ["tables.json", "tables.xlsx", "table-1.html", "table-1.csv"]
    assert all((tmp_path / name).exists() for name in names)


def test_a_document_without_tables_gives_an_empty_list_and_a_workbook_that_opens(tmp_path):
    assert write(document(paragraph()), tmp_path) == ["tables.json", "tables.xlsx"]
    assert json.loads((tmp_path / "tables.json").read_bytes()) == {"tables": []}
    assert openpyxl.load_workbook(tmp_path / "tables.xlsx").sheetnames == ["No tables"]


def test_json_follows_its_schema_and_has_the_text_as_printed(folder):
    result = json.loads((folder / "tables.json").read_bytes())
    jsonschema.validate(result, json.loads(SCHEMA.read_bytes()))
    rows = [[cell["text"] for cell in row["cells"]] for row in result["tables"][0]["rows"]]
    assert rows == [*ORDER, FORMULAS, MARKUP]


def test_csv_disarms_formulas_and_leaves_numbers_alone(folder):
    assert csv_rows(folder / "table-1.csv") == [*ORDER, [f"'{text}" for text in FORMULAS], MARKUP]


def test_csv_stays_rectangular_around_merged_cells(folder):
    assert csv_rows(folder / "table-2.csv") == [
        ["Region", "Units sold this year", ""],
        ["North and East coast", "120", "340"],
        ["", "40", "85"],
    ]


def test_the_workbook_has_numbers_as_numbers_and_all_else_as_text(folder):
    sheet = openpyxl.load_workbook(folder / "tables.xlsx")["Table 1"]
    assert [cell.value for cell in sheet[5]] == ["00009", "Returned lamp", 1, -12.5]
    assert sheet["D5"].number_format == "0.00"
    cells = [*sheet[6], *sheet[7]]
    assert [cell.value for cell in cells] == FORMULAS + MARKUP
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_the_workbook_keeps_merged_cells(folder):
    sheet = openpyxl.load_workbook(folder / "tables.xlsx")["Table 2"]
    assert {str(merged) for merged in sheet.merged_cells.ranges} == {"B1:C1", "A2:A3"}
    assert sheet["A2"].value == "North and East coast"


def test_html_is_escaped(folder):
    html = (folder / "table-1.html").read_text(encoding="utf-8")
    assert "<td>&lt;b&gt;Tom &amp; Co&lt;/b&gt;</td>" in html


def test_html_keeps_the_header_and_the_spans(folder):
    head, body = (folder / "table-2.html").read_text(encoding="utf-8").split("</thead>")
    assert '<th colspan="2">Units sold this year</th>' in head
    assert '<td rowspan="2">North and East coast</td>' in body
