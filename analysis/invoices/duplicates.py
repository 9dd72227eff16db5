"""What tells that two records are of the same invoice, even if one of them has a misread value."""

from analysis.invoices.folding import bare
from analysis.invoices.record import Check, Invoice


def identities(invoice: Invoice) -> set[str]:
    """Two invoices are taken for the same if they have any of these keys in common."""
    supplier, tax_id, number = (
        bare(_value(invoice, name)) for name in ("supplier", "supplier_tax_id", "number")
    )
    day, total = (_value(invoice, name).lstrip("-") for name in ("date", "total"))
    keys: list[tuple[str, ...]]
    if not number:
        keys = [("purchase", supplier, day, total), ("purchase", tax_id, day, total)]
    else:
        # Tills use their numbers again every day, and some suppliers every year.
        is_receipt = invoice.kind == "receipt"
        period = day if is_receipt else day[:4] or "undated"
        keys = [("supplier", supplier, number, period), ("supplier", tax_id, number, period)]
        keys.append(("total", number, total, day if is_receipt else "any day"))
    # A credit note often repeats the number and the total of the invoice that it cancels.
    side = "credit" if invoice.kind == "credit_note" else "debit"
    return {"/".join((side, *key)) for key in keys if all(key)}


def flagged(message: str) -> Check:
    return Check("duplicate", False, message)


def _value(invoice: Invoice, name: str) -> str:
    return invoice.fields[name].value if name in invoice.fields else ""
