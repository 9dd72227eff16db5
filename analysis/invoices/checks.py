"""Check a record against itself, and decide whether a person has to look at it.

The checks use nothing but the record, so they can be run again after each correction.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal

from msgspec.structs import replace

from analysis.invoices import thresholds as th
from analysis.invoices.identifiers import is_valid_iban, is_valid_vat_number
from analysis.invoices.numbers import CENT, format_amount
from analysis.invoices.parsing import parse_number
from analysis.invoices.record import FIELDS, ITEM_FIELDS, Check, Fields, Invoice, number_of

ZERO = Decimal(0)
REQUIRED = {
    "invoice": ("supplier", "number", "date", "total"),
    "credit_note": ("supplier", "number", "date", "total"),
    "receipt": ("supplier", "date", "total"),
}


def check(invoice: Invoice, today: date | None = None) -> Invoice:
    """A copy of the record with its `checks` and `needs_review` set."""
    checks = [
        *_required(invoice),
        *_doubts(invoice),
        *_item_products(invoice),
        *_items_sum(invoice),
        *_net_plus_tax(invoice),
        *_tax_rates(invoice),
        *_rates_without_bases(invoice),
        *_amount_due(invoice),
        *_total_confirmed(invoice),
        *_dates(invoice.fields, today or date.today()),
        *_checksums(invoice.fields),
    ]
    return replace(invoice, checks=checks, needs_review=not all(each.passed for each in checks))


def is_product(quantity: Decimal, price: Decimal, amount: Decimal) -> bool:
    """Whether quantity times price is the amount, allowing for a price that was rounded."""
    slack = min(abs(quantity) * CENT / 2, abs(amount) * th.MAX_PRICE_ROUNDING)
    return abs(abs(quantity * price) - abs(amount)) <= CENT + slack


def is_tax_on(base: Decimal, rate: Decimal, tax: Decimal) -> bool:
    """Whether the tax is that rate of the base, allowing for tax that was rounded line by line."""
    is_whole = not (base % 1 or tax % 1) and abs(tax) >= th.MIN_WHOLE_TAX
    slack = Decimal("0.5") if is_whole else th.MAX_TAX_ROUNDING
    return abs(abs(base) * rate / 100 - abs(tax)) <= slack


def _required(invoice: Invoice) -> Iterator[Check]:
    for name in REQUIRED[invoice.kind]:
        if name not in invoice.fields:
            yield Check("missing", False, f"No {FIELDS[name][0].lower()} was found.", [name])


def _doubts(invoice: Invoice) -> Iterator[Check]:
    code = "xml_differs" if invoice.source == "xml" else "doubtful"
    for name, value in invoice.fields.items():
        if value.doubt:
            yield Check(code, False, value.doubt, [name])
    for index, item in enumerate(invoice.items):
        for name in ITEM_FIELDS:
            if name in item and (doubt := item[name].doubt):
                yield Check(code, False, doubt, [f"items.{index}.{name}"])


def _item_products(invoice: Invoice) -> Iterator[Check]:
    names = "quantity", "unit_price", "amount"
    complete = [(n, item) for n, item in enumerate(invoice.items) if item.keys() >= set(names)]
    wrong = [(n, item) for n, item in complete if not item_multiplies(item)]
    for index, item in wrong:
        quantity, price, amount = (item[name].number for name in names)
        message = (
            f"In item {index + 1}, {quantity} times {price} is "
            f"{quantity * price:.2f}, not {amount}."
        )
        yield Check("item_product", False, message, [f"items.{index}.{name}" for name in names])
    if complete and not wrong:
        yield Check("item_product", True, "Quantity times price gives each item's amount.")


def item_multiplies(item: Fields) -> bool:
    """Whether the amount follows from the quantity, price and discount, with or without tax."""
    quantity, price = abs(item["quantity"].number), abs(item["unit_price"].number)
    prices = [price, price / 100, price / 1000]  # a price may be in cents, or for a thousand
    if "discount" in item:
        with suppress(ValueError):
            off = abs(parse_number(item["discount"].value))
            prices += [price * (1 - off / 100), price - off, price - off / (quantity or 1)]
    if rate := number_of(item, "tax_rate"):
        factor = 1 + abs(rate) / 100
        prices += [changed for each in prices for changed in (each * factor, each / factor)]
    return any(is_product(quantity, each, item["amount"].number) for each in prices)


def _adjustments(invoice: Invoice, *stages: str) -> Decimal:
    return sum((a.amount.number for a in invoice.adjustments if a.applies_to in stages), ZERO)


def _items_total(invoice: Invoice) -> Decimal | None:
    amounts = [item["amount"].number for item in invoice.items if "amount" in item]
    return sum(amounts, ZERO) + _adjustments(invoice, "net") if amounts else None


def _items_reach_total(invoice: Invoice, slack: Decimal = ZERO) -> bool:
    """Whether the items give the total, with the tax either in their prices or added to them."""
    items, total = _items_total(invoice), number_of(invoice.fields, "total")
    if items is None or total is None:
        return False
    tax = invoice.fields.get("tax")
    rest = abs(total - _adjustments(invoice, "total"))
    added = abs(tax.number) if tax and not tax.derived else ZERO
    # A folio lists a charge such as the city tax among its items too.
    sums = (abs(items), rest), (abs(items) + added, rest), (abs(items), abs(total))
    return any(abs(one - other) <= slack for one, other in sums)


def _items_sum(invoice: Invoice) -> Iterator[Check]:
    items, net = _items_total(invoice), number_of(invoice.fields, "net")
    name = "net" if net is not None and not invoice.fields["net"].derived else "total"
    if items is None or name not in invoice.fields:
        return
    slack = CENT * min(len(invoice.items) // 2, th.MAX_ROUNDED_CENTS)
    reach_net = net is not None and abs(abs(items) - abs(net)) <= slack
    if reach_net or _items_reach_total(invoice, slack):
        yield Check("items_sum", True, f"The items add up to {format_amount(items)}.")
    else:
        message = f"The items add up to {format_amount(items)}, not {invoice.fields[name].value}."
        yield Check("items_sum", False, message, [name, "items"])


def _expected_total(invoice: Invoice) -> Decimal | None:
    if (net := number_of(invoice.fields, "net")) is None:
        return None
    return net + (number_of(invoice.fields, "tax") or ZERO) + _adjustments(invoice, "total")


def _net_plus_tax(invoice: Invoice) -> Iterator[Check]:
    expected, total = _expected_total(invoice), number_of(invoice.fields, "total")
    if expected is None or total is None:
        return
    parts = "Net, tax and adjustments" if _adjustments(invoice, "total") else "Net and tax"
    passed = abs(expected - total) <= CENT
    message = f"{parts} add up to {format_amount(expected)}" + (
        "." if passed else f", not {total}."
    )
    yield Check("net_plus_tax", passed, message, ["net", "tax", "total"])


def _tax_rates(invoice: Invoice) -> Iterator[Check]:
    tax, total = number_of(invoice.fields, "tax"), number_of(invoice.fields, "total")
    if tax and total and abs(tax) > abs(total) * th.MAX_TAX_SHARE:
        message = f"A tax of {tax} is implausibly high in a total of {total}."
        yield Check("tax_rate", False, message, ["tax", "total"])
    # The lines are the reading of the page. They say nothing about a tax that was corrected.
    if tax != sum(line.amount.number for line in invoice.taxes):
        return
    for line in invoice.taxes:
        if line.rate and line.base:
            base, rate, amount = line.base.number, line.rate.number, line.amount.number
            passed = is_tax_on(base, rate, amount)
            expected = amount if passed else f"{base * rate / 100:.2f}, not {amount}"
            yield Check("tax_rate", passed, f"{rate}% of {base} is {expected}.", ["tax"])


def _rates_without_bases(invoice: Invoice) -> Iterator[Check]:
    """Each rate must be of the net amount or of some of the items, since others may be exempt."""
    net, lines = number_of(invoice.fields, "net"), invoice.taxes
    if not net or number_of(invoice.fields, "tax") != sum(line.amount.number for line in lines):
        return
    rated = [
        (t.rate.number, t.amount.number) for t in lines if t.rate and t.rate.number and not t.base
    ]
    changes = [
        each.amount.number for each in invoice.adjustments if each.applies_to != "amount_due"
    ]
    parts = [item["amount"].number for item in invoice.items if "amount" in item] + changes
    if invoice.kind == "receipt" or not rated or len(parts) > th.MAX_TAXABLE_PARTS:
        return
    bases = {net + each for each in _subset_sums(changes)} | _subset_sums(parts)
    # A discount on the whole invoice is shared among the rates, whose bases then make the net.
    implied = sum(abs(amount) * 100 / rate for rate, amount in rated)
    slack = sum(th.MAX_TAX_ROUNDING * 100 / rate for rate, _ in rated)
    for rate, amount in rated if abs(implied - abs(net)) > slack else []:
        with_tax = (is_tax_on(base - amount, rate, amount) for base in bases)
        if amount and not (any(is_tax_on(base, rate, amount) for base in bases) or any(with_tax)):
            message = f"{rate}% of {net} is {net * rate / 100:.2f}, not {amount}."
            yield Check("tax_rate", False, message, ["tax"])


def _subset_sums(numbers: list[Decimal]) -> set[Decimal]:
    sums = {ZERO}
    for number in numbers:
        sums |= {each + number for each in sums}
    return sums


def _amount_due(invoice: Invoice) -> Iterator[Check]:
    total, due = number_of(invoice.fields, "total"), number_of(invoice.fields, "amount_due")
    if total is None or not due:  # nothing is due on an invoice that has been paid
        return
    expected = total + _adjustments(invoice, "amount_due")
    passed = abs(abs(expected) - abs(due)) <= CENT
    message = f"The total leaves {format_amount(expected)} to pay"
    message += "." if passed else f", not {due}."
    yield Check("amount_due", passed, message, ["amount_due", "total"])


def _total_confirmed(invoice: Invoice) -> Iterator[Check]:
    if "total" in invoice.fields:
        evidence = _evidence_for_total(invoice)
        message = evidence or "Nothing else in the document confirms the total."
        yield Check("total_confirmed", bool(evidence), message, ["total"])


def _evidence_for_total(invoice: Invoice) -> str | None:
    """Other printed amounts that give the total to the cent."""
    fields = invoice.fields
    total = fields["total"].number
    if not total:
        return fields["total"].confirmed_by
    are_printed = not any(fields[name].derived for name in ("net", "tax") if name in fields)
    if are_printed and _expected_total(invoice) == total:
        return "The net amount and the tax confirm the total."
    if _items_reach_total(invoice):
        return "The items confirm the total."
    if abs(sum(payment.number for payment in invoice.payments)) == abs(total):
        return "The payment confirms the total."
    deducted = _adjustments(invoice, "amount_due")
    if deducted and total + deducted == number_of(fields, "amount_due"):
        return "The amount due confirms the total."
    return fields["total"].confirmed_by


def _dates(fields: Fields, today: date) -> Iterator[Check]:
    if "date" not in fields:
        return
    issued = date.fromisoformat(fields["date"].value)
    if issued > today + timedelta(th.MAX_DAYS_AHEAD):
        yield Check("dates", False, f"The date {issued} is in the future.", ["date"])
    elif issued.year < th.EARLIEST_YEAR:
        yield Check("dates", False, f"The date {issued} is implausibly long ago.", ["date"])
    elif "due_date" in fields and not (
        0 <= (date.fromisoformat(fields["due_date"].value) - issued).days <= th.MAX_DAYS_TO_PAY
    ):
        message = f"A due date of {fields['due_date'].value} does not fit the date {issued}."
        yield Check("dates", False, message, ["due_date", "date"])
    else:
        yield Check("dates", True, "The dates are plausible.")


def _checksums(fields: Fields) -> Iterator[Check]:
    for code, name, noun, is_valid in (
        ("iban", "iban", "IBAN", is_valid_iban),
        ("tax_id", "supplier_tax_id", "tax number", is_valid_vat_number),
    ):
        if name in fields and (passed := is_valid(fields[name].value)) is not None:
            verdict = "is valid" if passed else "has the wrong length or check digits"
            yield Check(code, passed, f"The {noun} {fields[name].value} {verdict}.", [name])
