"""Turn text that a person typed, or picked on the page, into a field's value."""

import re
from decimal import Decimal

from analysis.invoices import currencies
from analysis.invoices.dates import parse_date
from analysis.invoices.identifiers import compact
from analysis.invoices.numbers import format_amount, format_number, readings
from analysis.invoices.record import FIELDS, ITEM_FIELDS, Value

_NUMBER = re.compile(
    r"(?P<before>[-−–+(]?) ?(?P<digits>[0-9.,'’ ]*[0-9])(?:[.,][-–—]{1,2})? ?(?P<after>[-−–)%]?)"
)


def parse_value(
    name: str, text: str, decimal_mark: str | None = None, day_first: bool | None = None
) -> Value:
    """The value of the field or item's field `name`, or a ValueError with a message for people.

    A value in the record's own form is returned unchanged. For words that were picked on the page,
    pass the record's `decimal_mark` and `day_first`, which settle 1.250 and 03/04/2024.
    """
    text = " ".join(text.split())
    if not text:
        raise ValueError("Enter a value.")
    match (FIELDS | ITEM_FIELDS)[name][1]:
        case "amount":
            value = format_amount(parse_number(text, decimal_mark))
        case "number":
            value = format_number(parse_number(text, decimal_mark))
        case "date":
            value = _parse_date(text, day_first)
        case "currency":
            value = currencies.SIGNS.get(text, text.upper())
            if value not in currencies.CODES:
                raise ValueError("Enter a currency's three-letter code, such as EUR or USD.")
        case "iban":
            value = compact(text).removeprefix("IBAN").lstrip(":")
        case "tax_id":
            value = compact(text)
        case _:
            value = text
    return Value(value, text, confidence=1.0, confirmed_by="A person entered it.")


def parse_number(text: str, decimal_mark: str | None = None) -> Decimal:
    match = _NUMBER.fullmatch(" ".join(re.sub(currencies.SIGN, " ", text).split()))
    found = readings(match["digits"].strip()) if match else {}
    if not (match and found):
        raise ValueError("Enter a number, such as 1234.50.")
    if len(set(found.values())) > 1 and not decimal_mark and "," in match["digits"]:
        raise ValueError(f"{text} can mean {found['.']} or {found[',']}. Enter one of those.")
    number = found.get(decimal_mark or ".", next(iter(found.values())))
    is_negative = match["before"] not in ("", "+") or match["after"] not in ("", "%")
    return -number if is_negative else number


def _parse_date(text: str, day_first: bool | None) -> str:
    days = parse_date(text, day_first)
    if not days:
        raise ValueError("Enter a date, such as 2024-03-31.")
    if len(days) > 1:
        raise ValueError(f"{text} can mean {days[0]} or {days[1]}. Enter one of those.")
    return days[0].isoformat()
