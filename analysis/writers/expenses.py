"""Invoice records in the shape of a response from Amazon Textract's AnalyzeExpense."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

from analysis import AnalysedPage
from analysis.invoices.record import FIELDS, ITEM_FIELDS, Fields, Invoice, Value
from analysis.spool import Spool
from analysis.writers.block_factory import Block, geometry
from analysis.writers.blocks import page_blocks
from analysis.writers.invoices import read_invoices
from analysis.writers.jsonfile import json_list
from ocr.base import Document
from ocr.page import Box

Json = dict[str, Any]
Sizes = dict[int, tuple[float, float]]  # each page's width and height

TYPES = {
    "supplier": "VENDOR_NAME",
    "supplier_address": "VENDOR_ADDRESS",
    "supplier_tax_id": "TAX_PAYER_ID",
    "buyer": "RECEIVER_NAME",
    "number": "INVOICE_RECEIPT_ID",
    "order_number": "PO_NUMBER",
    "date": "INVOICE_RECEIPT_DATE",
    "due_date": "DUE_DATE",
    "net": "SUBTOTAL",
    "tax": "TAX",
    "total": "TOTAL",
    "amount_due": "AMOUNT_DUE",
    "iban": "ACCOUNT_NUMBER",
    "description": "ITEM",
    "quantity": "QUANTITY",
    "unit_price": "UNIT_PRICE",
    "amount": "PRICE",
    "row": "EXPENSE_ROW",
}
AMOUNTS = {name for name, (_, kind) in (FIELDS | ITEM_FIELDS).items() if kind == "amount"}
MAX_FAILED_CONFIDENCE = 0.5  # the protocol has no other way to say that a check failed


def write_expenses(
    pages: Iterable[AnalysedPage], folder: Path, document: Callable[[], Document]
) -> list[str]:
    sizes = {each.page.number: (each.page.width, each.page.height) for each in pages}
    unwritten, indexes = iter(pages), count(1)
    with json_list(folder / "expenses.json", "ExpenseDocuments") as add:
        for invoice, page_count in _covering(read_invoices(pages, document), len(sizes)):
            blocks = Spool(list[Block])
            for analysed in islice(unwritten, page_count):
                blocks.extend(page_blocks(analysed, features=()))
            members = Translation(invoice, sizes).members()
            add({"ExpenseIndex": next(indexes), **members, "Blocks": blocks})
    return ["expenses.json"]


def _covering(invoices: Iterable[Invoice], page_count: int) -> Iterator[tuple[Invoice, int]]:
    """Each record with its number of new pages, and an empty record for every other page."""
    covered = 0
    for invoice in invoices:
        yield from ((Invoice(), 1) for _ in range(covered + 1, invoice.pages[0]))
        yield invoice, max(0, invoice.pages[-1] - max(covered, invoice.pages[0] - 1))
        covered = max(covered, invoice.pages[-1])
    yield from ((Invoice(), 1) for _ in range(covered, page_count))


class Translation:
    def __init__(self, invoice: Invoice, sizes: Sizes) -> None:
        self._invoice, self._sizes = invoice, sizes
        failed = (check for check in invoice.checks if not check.passed)
        self._failed = {path for check in failed for path in check.fields}

    def members(self) -> Json:
        fields = self._invoice.fields
        summary = [self._field(name, fields[name], name) for name in TYPES if name in fields]
        items = [self._item(index, item) for index, item in enumerate(self._invoice.items) if item]
        groups = [{"LineItemGroupIndex": 1, "LineItems": items}] if items else []
        return {"SummaryFields": summary, "LineItemGroups": groups}

    def _item(self, index: int, item: Fields) -> Json:
        fields = [
            self._field(name, value, "items", f"items.{index}", f"items.{index}.{name}")
            for name, value in (item | {"row": _row(item)}).items()
        ]
        return {"LineItemExpenseFields": fields}

    def _field(self, name: str, value: Value, *paths: str) -> Json:
        """`paths` are the names by which a check can refer to the value."""
        page, confidence = value.page or self._invoice.pages[0], _confidence(value)
        if self._failed.intersection(paths):
            confidence = min(confidence, MAX_FAILED_CONFIDENCE)
        percent = round(100 * confidence, 2)
        field = {
            "Type": {"Text": TYPES.get(name, "OTHER"), "Confidence": percent},
            "ValueDetection": self._detection(value.text or value.value, value.box, page, percent),
            "PageNumber": page,
        }
        if value.label and value.label_box:
            field["LabelDetection"] = self._detection(value.label, value.label_box, page, percent)
        if name in AMOUNTS and (currency := self._invoice.fields.get("currency")):
            sure = round(100 * _confidence(currency), 2)
            field["Currency"] = {"Code": currency.value, "Confidence": sure}
        return field

    def _detection(self, text: str, box: list[float] | None, page: int, percent: float) -> Json:
        """A value that is not printed gets an empty box, since textractor needs one."""
        left, top, right, bottom = box or (0, 0, 0, 0)
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        place = geometry(corners, *self._sizes[page])
        return {"Text": text, "Geometry": place, "Confidence": percent}


def _row(item: Fields) -> Value:
    """All of an item's values as one, from left to right."""
    values = sorted(item.values(), key=lambda value: value.box[0] if value.box else 0)
    page = values[0].page
    boxes = [Box(*value.box) for value in values if value.box and value.page == page]
    text = " ".join(value.text or value.value for value in values)
    box = list(Box.around(boxes)) if boxes else None
    return Value(text, page=page, box=box, confidence=min(map(_confidence, values)))


def _confidence(value: Value) -> float:
    return 1.0 if value.confidence is None else value.confidence
