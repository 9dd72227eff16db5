"""Read printed digits as exact decimals, and write them as a record's values."""

import re
from decimal import Decimal

CENT = Decimal("0.01")
MAX_DIGITS = 15  # a spreadsheet rounds off any more
_NOTATIONS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})"
        rf"(?:[{mark}](\d+))?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}


def readings(digits: str) -> dict[str, Decimal]:
    """The number that the digits mean with each decimal mark under which they are well formed."""
    if not 0 < sum(map(str.isdigit, digits)) <= MAX_DIGITS:
        return {}
    matches = {mark: notation.fullmatch(digits) for mark, notation in _NOTATIONS.items()}
    return {
        mark: Decimal((re.sub(r"\D", "", match[1]) or "0") + (f".{match[2]}" if match[2] else ""))
        for mark, match in matches.items()
        if match
    }


def format_amount(number: Decimal) -> str:
    """With two decimals, or more where they are not zeros."""
    cents = f"{number + 0:.2f}"
    return cents if Decimal(cents) == number else format_number(number)


def format_number(number: Decimal) -> str:
    return f"{number.normalize() + 0:f}"
