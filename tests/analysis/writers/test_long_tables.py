"""A table through very many pages is written without holding it in memory."""

import json
import tracemalloc

import openpyxl
import pytest
from msgspec.structs import replace

from analysis import analyse
from analysis.writers.forms import write_forms
from analysis.writers.tables import write_tables
from ocr.page import Box, Mark
from tests.analysis.tables.setting import ORDER, document, paragraph, read, table
from tests.analysis.writers.test_tables import FORMULAS, MARKUP, MERGED


@pytest.fixture
def streamed(monkeypatch):
    monkeypatch.setattr("analysis.writers.thresholds.MAX_CELLS_IN_MEMORY", 0)
    monkeypatch.setattr("analysis.spool.MAX_BYTES_IN_MEMORY", 1)


class Repeated:
    """One full page of a table, with a checkbox in each row, as every page of a document."""

    def __init__(self, folder, count):
        (page,) = read(document(table([*ORDER, *ORDER[1:] * 7], colWidths=110)), folder)
        tops = [line.box.top for line in page.lines[1:]]
        page.marks = [Mark(Box(480, top, 488, top + 8), True) for top in tops]
        self.analysed, self.count = analyse(page, tables=True, forms=True), count

    def __iter__(self):
        for number in range(1, self.count + 1):
            yield replace(self.analysed, page=replace(self.analysed.page, number=number))


@pytest.mark.parametrize("write", [write_tables, write_forms])
def test_memory_does_not_grow_with_the_table(tmp_path, streamed, write):
    def peak(count):
        pages = Repeated(tmp_path, count)
        tracemalloc.start()
        write(pages, tmp_path)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(24) < 1.5 * peak(6)


def test_checkboxes_name_their_rows_in_the_joined_table(tmp_path, streamed):
    write_forms(Repeated(tmp_path, 3), tmp_path)
    checkboxes = json.loads((tmp_path / "forms.json").read_bytes())["checkboxes"]
    assert [each["cell"] for each in checkboxes] == [
        {"table": 1, "row": row, "column": 4} for row in range(1, 3 * 32 + 1)
    ]


def test_a_streamed_workbook_has_the_same_cells(tmp_path, request):
    def sheets():
        write_tables(pages, tmp_path)
        return [
            (
                [(c.value, c.data_type, c.number_format) for row in sheet for c in row if c.value],
                {str(merged) for merged in sheet.merged_cells.ranges},
                sheet.freeze_panes,
            )
            for sheet in openpyxl.load_workbook(tmp_path / "tables.xlsx")
        ]

    merged = table(MERGED, "grid", ("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 1), (0, 2)), colWidths=70)
    pdf = document(table([*ORDER, FORMULAS, MARKUP]), paragraph(), merged)
    pages = [analyse(page, tables=True, forms=False) for page in read(pdf, tmp_path)]
    in_memory = sheets()
    request.getfixturevalue("streamed")
    assert sheets() == in_memory
    assert in_memory[1][1] == {"B1:C1", "A2:A3"}


def test_rows_past_a_sheets_limit_continue_on_another_sheet(tmp_path, streamed, monkeypatch):
    monkeypatch.setattr("analysis.writers.workbook.MAX_SHEET_ROWS", 50)
    write_tables(Repeated(tmp_path, 2), tmp_path)
    book = openpyxl.load_workbook(tmp_path / "tables.xlsx")
    assert [(sheet.title, sheet.max_row) for sheet in book] == [
        ("Table 1", 50),
        ("Table 1 (2)", 15),
    ]
