"""The record of one invoice, as `invoices.json` holds it."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

Kind = Literal["invoice", "credit_note", "receipt"]
ValueType = Literal["text", "amount", "number", "date", "currency", "iban", "tax_id"]

# Each field's name, with what staff call it and the type of its value, in the order of display.
FIELDS: dict[str, tuple[str, ValueType]] = {
    "supplier": ("Supplier", "text"),
    "supplier_address": ("Supplier's address", "text"),
    "supplier_tax_id": ("Supplier's tax number", "tax_id"),
    "buyer": ("Buyer", "text"),
    "number": ("Number", "text"),
    "order_number": ("Order number", "text"),
    "date": ("Date", "date"),
    "due_date": ("Due date", "date"),
    "currency": ("Currency", "currency"),
    "net": ("Net", "amount"),
    "tax": ("Tax", "amount"),
    "total": ("Total", "amount"),
    "amount_due": ("Amount due", "amount"),
    "iban": ("IBAN", "iban"),
}
ITEM_FIELDS: dict[str, tuple[str, ValueType]] = {
    "description": ("Description", "text"),
    "quantity": ("Quantity", "number"),
    "unit_price": ("Unit price", "amount"),
    "discount": ("Discount", "text"),  # as printed: "10%", or an amount
    "tax_rate": ("Tax rate", "number"),  # in per cent
    "amount": ("Amount", "amount"),
}


class Value(Struct, omit_defaults=True):
    """One value, with where it was printed. Boxes are in points, where a viewer shows them."""

    value: str  # a plain decimal, an ISO date, an ISO 4217 code, or text
    text: str | None = None  # as printed
    page: int | None = None
    box: list[float] | None = None  # left, top, right, bottom
    confidence: float | None = None
    label: str | None = None  # the printed label or column heading, on the same page
    label_box: list[float] | None = None
    derived: bool = False  # worked out from the total, so it cannot confirm the total
    doubt: str | None = None  # why a person should look at it, where the reading left a doubt
    confirmed_by: str | None = None  # evidence that the record's arithmetic does not show

    @property
    def number(self) -> Decimal:
        return Decimal(self.value)


Fields = dict[str, Value]


class Adjustment(Struct):
    """A discount, charge, rounding or prepayment. Its amount is negative if it is taken off."""

    # The first field that includes it. The items lead to the net, that leads to the total, and
    # the total leads to the amount due.
    applies_to: Literal["net", "total", "amount_due"]
    amount: Value


class TaxLine(Struct, omit_defaults=True):
    """The tax at one rate."""

    amount: Value
    rate: Value | None = None
    base: Value | None = None


class Check(Struct):
    code: str
    passed: bool
    message: str
    fields: list[str] = []  # what it concerns: "total", or "items.0.amount" for the first item's


class Invoice(Struct):
    kind: Kind = "invoice"
    pages: list[int] = []  # every page of it
    source: Literal["page", "xml"] = "page"
    needs_review: bool = True
    checks: list[Check] = []
    fields: Fields = {}  # by the names in FIELDS, each absent unless it was found
    items: list[Fields] = []  # by the names in ITEM_FIELDS
    adjustments: list[Adjustment] = []
    taxes: list[TaxLine] = []
    payments: list[Value] = []  # what a receipt says was tendered, with the change negative
    decimal_mark: Literal[".", ","] | None = None  # how the document prints numbers, if it shows
    day_first: bool | None = None  # whether 03/04 is 3 April there, if it shows


class Invoices(Struct):
    """The whole of `invoices.json`."""

    invoices: list[Invoice] = []


def number_of(fields: Fields, name: str) -> Decimal | None:
    return fields[name].number if name in fields else None
