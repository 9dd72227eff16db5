"""Read every field of one invoice from its rows."""

from analysis.invoices.amounts import Amounts
from analysis.invoices.conventions import Conventions
from analysis.invoices.kinds import find_titles, kind_of
from analysis.invoices.parties import read_parties
from analysis.invoices.payment_codes import compare_payment_code
from analysis.invoices.record import FIELDS, Invoice
from analysis.invoices.references import read_references
from analysis.invoices.rows import Row
from analysis.invoices.sums import read_sums


def read_invoice(rows: list[Row]) -> Invoice:
    """Every field that the rows give. The record is not checked yet, and may be of no invoice."""
    invoice = Invoice(pages=sorted({row.page.number for row in rows}))
    conventions = Conventions(rows)
    currency = conventions.currency()
    amounts = Amounts(rows, currency.value if currency else None)
    invoice.decimal_mark, invoice.day_first = amounts.decimal_mark, conventions.day_first
    total = read_sums(invoice, amounts)
    fields = invoice.fields
    if currency := conventions.currency(total.currency if total else None):
        fields["currency"] = currency
    fields |= read_references(rows, conventions)
    invoice.kind = kind_of(invoice, rows)
    fields |= read_parties(rows, invoice.kind == "receipt")
    compare_payment_code(fields, list({row.page.number: row.page for row in rows}.values()))
    invoice.fields = {name: fields[name] for name in FIELDS if name in fields}
    if total and any("proforma" in title.concepts for title in find_titles(rows)[:2]):
        fields["total"].doubt = "This is a pro forma invoice, which is not a demand for payment."
    return invoice
