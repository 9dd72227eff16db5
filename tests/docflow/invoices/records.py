"""Invoice records, as a job's invoices.json holds them."""

from analysis.invoices.checks import check
from analysis.invoices.record import Invoice, Value

ITEMS = [("Garden chair", "7", "129.00", "903.00"), ("Parasol", "2", "48.50", "97.00")]
FIELDS = {
    "supplier": "Müller Gartenmöbel GmbH",
    "number": "RE-2041",
    "date": "2025-03-12",
    "currency": "EUR",
    "net": "1000.00",
    "tax": "190.00",
    "total": "1190.00",
}


def sound(kind="invoice", page=1, **changed):
    """A record that passes every check, but for what is changed. None removes a field."""
    fields = {name: value for name, value in (FIELDS | changed).items() if value}
    names = "description", "quantity", "unit_price", "amount"
    return check(
        Invoice(
            kind=kind,
            pages=[page],
            fields={n: Value(v, v, page, [10, 20, 30, 40], 0.9) for n, v in fields.items()},
            items=[dict(zip(names, map(Value, item), strict=True)) for item in ITEMS],
            decimal_mark=",",
            day_first=True,
        )
    )


def doubtful(**changed):
    """Its total is misread."""
    return sound(**{"total": "1180.00"} | changed)
