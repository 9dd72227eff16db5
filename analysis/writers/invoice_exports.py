"""A workbook or a CSV file of invoice records, with a row for each invoice."""

import csv
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from analysis.invoices.record import FIELDS, ITEM_FIELDS, Fields, Invoice, ValueType
from analysis.writers.formulas import escape_formula
from analysis.writers.workbook import DOUBTFUL_COLOUR, TEXT, write_text

# A record, after the values of the caller's own leading columns, such as the name of its file.
Entry = tuple[Sequence[str], Invoice]
Cell = str | Decimal | date | None

INVOICE_COLUMNS = ("kind", "pages", *FIELDS, "needs_review", "reasons")
ITEM_COLUMNS = ("supplier", "number", "date", "currency", *ITEM_FIELDS)
_TYPES = {name: value_type for name, (_, value_type) in (FIELDS | ITEM_FIELDS).items()}
_PATTERNS = {"amount": "#,##0.00##", "number": "General", "date": "yyyy-mm-dd"}
_WIDE_COLUMNS = {"supplier", "supplier_address", "buyer", "iban", "description", "reasons", "file"}
_WIDTH, _WIDE_WIDTH = 15, 32  # characters
_EARLIEST_DATE = date(1900, 3, 1)  # that a spreadsheet can hold


def write_csv(entries: Iterable[Entry], file: IO[str], leading: Sequence[str] = ()) -> None:
    """`leading` has the headings of the caller's own columns. Open `file` with `newline=""`."""
    writer = csv.writer(file)
    writer.writerow([*leading, *INVOICE_COLUMNS])
    for own, invoice in entries:
        cells = [*own, *_invoice_row(invoice)]
        writer.writerow([escape_formula(c) if isinstance(c, str) else c for c in cells])


def write_workbook(
    entries: Iterable[Entry], target: Path | IO[bytes], leading: Sequence[str] = ()
) -> None:
    """The sheet Invoices has a row for each invoice, and the sheet Items one for each item."""
    with TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(target, {"constant_memory": True, "tmpdir": scratch})
        # A fixed date, so that the same records give the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        invoices = _Sheet(book, "Invoices", [*leading, *INVOICE_COLUMNS])
        items = _Sheet(book, "Items", [*leading, *ITEM_COLUMNS])
        for own, invoice in entries:
            failed = [check for check in invoice.checks if not check.passed]
            doubtful = {name for check in failed for name in check.fields if invoice.needs_review}
            invoices.add([*own, *_invoice_row(invoice)], doubtful)
            for index, item in enumerate(invoice.items):
                cells = _cells(invoice, invoice.fields | item, ITEM_COLUMNS)
                items.add([*own, *cells], {n.removeprefix(f"items.{index}.") for n in doubtful})
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that XlsxWriter wrapped


class _Sheet:
    def __init__(self, book: xlsxwriter.Workbook, name: str, columns: list[str]) -> None:
        self._sheet, self._columns, self._rows = book.add_worksheet(name), columns, 1
        self._styles = {
            (pattern, doubtful): book.add_format(
                {"num_format": pattern} | ({"bg_color": DOUBTFUL_COLOUR} if doubtful else {})
            )
            for pattern in (TEXT, *_PATTERNS.values())
            for doubtful in (False, True)
        }
        for index, column in enumerate(columns):
            self._sheet.set_column(index, index, _WIDE_WIDTH if column in _WIDE_COLUMNS else _WIDTH)
        self._sheet.write_row(0, 0, columns, book.add_format({"bold": True}))
        self._sheet.freeze_panes(1, 0)

    def add(self, cells: list[Cell], doubtful: set[str]) -> None:
        for index, (column, cell) in enumerate(zip(self._columns, cells, strict=True)):
            pattern = TEXT if isinstance(cell, str) else _PATTERNS.get(_TYPES[column], TEXT)
            style = self._styles[pattern, column in doubtful]
            if isinstance(cell, str):
                write_text(self._sheet, self._rows, index, cell, style)
            else:
                self._sheet.write(self._rows, index, cell, style)
        self._rows += 1


def _invoice_row(invoice: Invoice) -> list[Cell]:
    first, last = min(invoice.pages, default=""), max(invoice.pages, default="")
    reasons = [check.message for check in invoice.checks if not check.passed]
    return [
        invoice.kind,
        f"{first}" if first == last else f"{first} to {last}",
        *_cells(invoice, invoice.fields, FIELDS),
        "yes" if invoice.needs_review else "no",
        " ".join(reasons) if invoice.needs_review else "",
    ]


def _cells(invoice: Invoice, fields: Fields, names: Iterable[str]) -> list[Cell]:
    """A credit note's amounts are negative however it prints them, so that a column adds up."""
    total = invoice.fields.get("total")
    negate = invoice.kind == "credit_note" and total is not None and total.number > 0
    return [
        _cell(fields[name].value, _TYPES[name], negate) if name in fields else None
        for name in names
    ]


def _cell(value: str, value_type: ValueType, negate: bool) -> Cell:
    if value_type in ("amount", "number"):
        return -Decimal(value) if negate and value_type == "amount" else Decimal(value)
    if value_type == "date" and (day := date.fromisoformat(value)) >= _EARLIEST_DATE:
        return day
    return value
