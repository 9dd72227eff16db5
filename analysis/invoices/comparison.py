"""Compare an embedded electronic invoice with the pages that show it."""

from collections import Counter
from datetime import date

from msgspec.structs import replace

from analysis.invoices import thresholds as th
from analysis.invoices.amounts import Amounts
from analysis.invoices.folding import bare, fold
from analysis.invoices.record import FIELDS, Invoice, Value
from analysis.invoices.rows import Row, Span

_MUST_BE_PRINTED = {"total", "number", "date"}
_COMPARED = _MUST_BE_PRINTED | {"net", "tax", "amount_due", "currency", "due_date"}
_COMPARED |= {"iban", "supplier", "supplier_tax_id"}
# Being printed somewhere is not enough for these, since the page has many amounts.
_COMPARED_BY_LABEL = {"total", "amount_due", "currency"}


def compare(xml: Invoice, page: Invoice, rows: list[Row]) -> Invoice:
    """The XML's record with the places of its values, and a doubt wherever the page differs."""
    printed = _Printed(rows, xml)
    fields = {}
    for name in FIELDS:
        own, read = xml.fields.get(name), page.fields.get(name)
        if own:
            fields[name] = _compared(name, own, read, printed.find(name, own))
        elif read and name in ("due_date", "iban", "order_number", "supplier_address"):
            fields[name] = read
    merged = replace(xml, pages=page.pages, fields=fields)
    merged.decimal_mark, merged.day_first = page.decimal_mark, page.day_first
    _compare_items(merged, page)
    return merged


def is_printed(xml: Invoice, name: str, rows: list[Row]) -> bool:
    return name in xml.fields and _find_text(xml.fields[name].value, rows) is not None


def _compared(name: str, own: Value, read: Value | None, place: Span | None) -> Value:
    noun = FIELDS[name][0].replace("Supplier's ", "")
    noun = noun if noun.isupper() else noun.lower()
    if read and not read.derived and _is_same(name, own, read):
        agreement = f"The page and the embedded data have the same {noun}."
        return replace(read, value=own.value, confidence=1.0, doubt=None, confirmed_by=agreement)
    value = replace(place.to_value(own.value), confidence=1.0) if place else own
    is_read = read and read.text and (read.confidence or 0) >= th.MIN_UNCONFIRMED_CONFIDENCE
    if name not in _COMPARED:
        return value
    if read and is_read and (not place or (name in _COMPARED_BY_LABEL and not read.doubt)):
        if name == "supplier_tax_id" and read.value[:2] != own.value[:2]:
            return value  # a supplier has several kinds of tax number
        doubt = f"The embedded data gives the {noun} as {own.value}, but the page as {read.text}."
        return replace(value, page=read.page, box=read.box, text=read.text, doubt=doubt)
    if not place and name in _MUST_BE_PRINTED:
        doubt = f"The embedded data gives the {noun} as {own.value}, which is not on the page."
        return replace(value, doubt=doubt)
    return replace(value, confirmed_by="The page shows it too.") if place else value


def _is_same(name: str, own: Value, read: Value) -> bool:
    if FIELDS[name][1] == "amount":
        return abs(own.number) == abs(read.number)
    one, other = bare(own.value), bare(read.value)
    return one == other or (name == "supplier" and (one in other or other in one))


def _compare_items(xml: Invoice, page: Invoice) -> None:
    """Items are compared where the page has as many, with the same sum."""
    if len(xml.items) != len(page.items):
        return
    own, read = ([abs(item["amount"].number) for item in each.items] for each in (xml, page))
    is_changed = sum(own) == sum(read) and Counter(own) != Counter(read)
    for item, printed in zip(xml.items, page.items, strict=True):
        amount, other = item["amount"], printed["amount"]
        if abs(amount.number) == abs(other.number):
            for name in item.keys() & printed.keys():
                if name in ("amount", "description") or item[name].value == printed[name].value:
                    item[name] = replace(printed[name], value=item[name].value, confidence=1.0)
        elif is_changed:
            doubt = (
                f"The embedded data gives {amount.value} for this item, but the page {other.text}."
            )
            item["amount"] = replace(other, value=amount.value, doubt=doubt)


class _Printed:
    def __init__(self, rows: list[Row], xml: Invoice) -> None:
        currency = xml.fields.get("currency")
        self._rows, self._amounts = rows, Amounts(rows, currency.value if currency else None)

    def find(self, name: str, value: Value) -> Span | None:
        """A place where the pages show the value."""
        match FIELDS[name][1]:
            case "amount":
                same = (each for each in self._amounts.all if each.value == abs(value.number))
                return next((each.span for each in same), None)
            case "date":
                day = date.fromisoformat(value.value)
                dates = ((row, each) for row in self._rows for each in row.dates)
                found = (Span(r, d.start, d.end) for r, d in dates if day in d.meanings(None))
                return next(found, None)
            case _:
                return _find_text(value.value, self._rows)


def _find_text(text: str, rows: list[Row]) -> Span | None:
    """Only letters and digits count, and the match may not be part of a longer number."""
    wanted = bare(text)
    for row in rows if wanted else ():
        places = [index for index, letter in enumerate(fold(row.text)) if letter.isalnum()]
        letters, at = "".join(row.folded[index] for index in places), -1
        while (at := letters.find(wanted, at + 1)) >= 0:
            start, end = places[at], places[at + len(wanted) - 1] + 1
            if not (row.text[start - 1 : start].isdigit() or row.text[end : end + 1].isdigit()):
                return Span(row, start, end)
    return None
