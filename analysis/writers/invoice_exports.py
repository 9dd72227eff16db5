"""A workbook or a CSV file of invoice records, with a row for each invoice."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import IO

from analysis.invoices.record import FIELDS, ITEM_FIELDS, Fields, Invoice, ValueType
from analysis.writers import spreadsheet
from analysis.writers.formulas import escape_formula
from analysis.writers.spreadsheet import Cell, Column, Row
from analysis.writers.workbook import TEXT

# A record, after the values of the caller's own leading columns, such as the name of its file.
Entry = tuple[Sequence[str], Invoice]

INVOICE_COLUMNS = ("kind", "pages", *FIELDS, "needs_review", "reasons")
ITEM_COLUMNS = ("supplier", "number", "date", "currency", *ITEM_FIELDS)
_TYPES = {name: value_type for name, (_, value_type) in (FIELDS | ITEM_FIELDS).items()}
_PATTERNS = {"amount": "#,##0.00##", "number": "General", "date": "yyyy-mm-dd"}
_WIDE_COLUMNS = {"supplier", "supplier_address", "buyer", "iban", "description", "reasons", "file"}
_WIDTH, _WIDE_WIDTH = 15, 32  # characters
_EARLIEST_DATE = date(1900, 3, 1)  # that a spreadsheet can hold


def write_csv(entries: Iterable[Entry], file: IO[str], leading: Sequence[str] = ()) -> None:
    """`leading` has the headings of the caller's own columns. Open `file` with `newline=""`."""
    file.writelines(csv_chunks(entries, leading))


def write_workbook(
    entries: Iterable[Entry], target: Path | IO[bytes], leading: Sequence[str] = ()
) -> None:
    with target.open("wb") if isinstance(target, Path) else nullcontext(target) as file:
        file.writelines(workbook_chunks(entries, leading))


def csv_chunks(entries: Iterable[Entry], leading: Sequence[str] = ()) -> Iterator[str]:
    chunk = io.StringIO()
    writer = csv.writer(chunk)
    writer.writerow([*leading, *INVOICE_COLUMNS])
    for own, invoice in entries:
        cells = [*own, *_invoice_row(invoice)]
        writer.writerow([escape_formula(c) if isinstance(c, str) else c for c in cells])
        if chunk.tell() >= spreadsheet.CHUNK_BYTES:
            yield chunk.getvalue()
            chunk.seek(0)
            chunk.truncate()
    yield chunk.getvalue()


def workbook_chunks(entries: Iterable[Entry], leading: Sequence[str] = ()) -> Iterator[bytes]:
    """The sheet Invoices has a row for each invoice, and the sheet Items one for each item."""
    tables = {
        "Invoices": [_column(name) for name in (*leading, *INVOICE_COLUMNS)],
        "Items": [_column(name) for name in (*leading, *ITEM_COLUMNS)],
    }
    return spreadsheet.workbook_chunks(tables, _rows(entries))


def _column(name: str) -> Column:
    width = _WIDE_WIDTH if name in _WIDE_COLUMNS else _WIDTH
    return Column(name, width, _PATTERNS.get(_TYPES.get(name, "text"), TEXT))


def _rows(entries: Iterable[Entry]) -> Iterator[Row]:
    for own, invoice in entries:
        failed = [check for check in invoice.checks if not check.passed]
        doubtful = {name for check in failed for name in check.fields if invoice.needs_review}
        yield Row("Invoices", [*own, *_invoice_row(invoice)], doubtful)
        for index, item in enumerate(invoice.items):
            cells = _cells(invoice, invoice.fields | item, ITEM_COLUMNS)
            yield Row(
                "Items", [*own, *cells], {n.removeprefix(f"items.{index}.") for n in doubtful}
            )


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
