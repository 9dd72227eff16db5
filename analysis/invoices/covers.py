"""Tell an e-mail that announces its attached invoice from one that is an invoice itself."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from analysis.invoices.folding import bare
from analysis.invoices.record import Invoice
from ocr.page import Page


def without_covering_notes(invoices: Iterable[Invoice], pages: Iterable[Page]) -> Iterator[Invoice]:
    """Leave out a record from a message's text if one of its attachments is that invoice."""
    parts = {page.number: page.part for page in pages if page.part and page.part.message}
    if not parts:
        yield from invoices
        return
    found = [(each, parts.get(each.pages[0]) if each.pages else None) for each in invoices]
    attached: dict[int | None, list[Invoice]] = defaultdict(list)
    for invoice, part in found:
        if part and part.message != part.number:
            attached[part.message].append(invoice)
    for invoice, part in found:
        if not (part and any(_announces(invoice, each) for each in attached[part.number])):
            yield invoice


def _announces(note: Invoice, attached: Invoice) -> bool:
    """A note that asks for another amount is kept, so that a person sees both."""
    amounts = {_value(attached, name) for name in ("total", "amount_due")}
    if (total := _value(note, "total")) and total not in amounts:
        return False
    if number := bare(_value(note, "number")):
        if number == bare(_value(attached, "number")):
            return True
        # Its number may be the order's or the customer's, unless it is a complete invoice.
        return bool(total) and not note.items
    return bool(total)


def _value(invoice: Invoice, name: str) -> str:
    return invoice.fields[name].value.lstrip("-") if name in invoice.fields else ""
