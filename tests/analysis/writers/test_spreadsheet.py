import io
from datetime import date, datetime
from decimal import Decimal
from itertools import count, islice

import openpyxl
from openpyxl.utils.escape import unescape

from analysis.writers import spreadsheet
from analysis.writers.spreadsheet import Column, Row, workbook_chunks

TABLES = {
    "Sums": [Column("name", 20), Column("sum", 10, "0.00")],
    "Days": [Column("day", 9, "d-m")],
}


def loaded(rows):
    return openpyxl.load_workbook(io.BytesIO(b"".join(workbook_chunks(TABLES, rows))))


def test_cells_keep_their_types_formats_and_highlights():
    book = loaded(
        [
            Row("Sums", ["=1+1", Decimal("-12.50")], {"sum"}),
            Row("Days", [date(2024, 2, 29)]),
            Row("Sums", [None, "007"], {"name"}),
        ]
    )

    sums = book["Sums"]
    assert list(sums.values) == [("name", "sum"), ("=1+1", -12.5), (None, "007")]
    assert list(book["Days"].values) == [("day",), (datetime(2024, 2, 29),)]
    assert [sums[place].number_format for place in ("A2", "B2", "B3")] == ["@", "0.00", "@"]
    assert (sums["A2"].data_type, sums["A1"].font.bold, sums.freeze_panes) == ("s", True, "A2")
    highlighted = [cell.coordinate for row in sums for cell in row if cell.fill.fill_type]
    assert highlighted == ["B2", "A3"]


def test_any_text_comes_back_as_it_was():
    texts = ["</t>&amp;<r>", " a\tb\r\nc ", "\x00\x1b\ufffe", "_x0041_", "é 日本 😀"]

    sheet = loaded(Row("Sums", [text, None]) for text in texts)["Sums"]

    assert [unescape(cell.value) for cell in sheet["A"][1:]] == texts


def test_a_table_that_is_too_long_goes_on_in_another_sheet(monkeypatch):
    monkeypatch.setattr(spreadsheet, "MAX_SHEET_ROWS", 3)

    book = loaded(Row("Sums", [name, None]) for name in "abcde")

    columns = [[cell.value for cell in sheet["A"]] for sheet in book]
    assert columns == [["name", "a", "b"], ["day"], ["name", "c", "d"], ["name", "e"]]


def test_bytes_are_given_before_the_rows_end():
    endless = (Row("Sums", [str(number**9), Decimal(number)]) for number in count())

    (first,) = islice(workbook_chunks(TABLES, endless), 1)

    assert first.startswith(b"PK")
