"""The checksums of IBANs and tax numbers."""

import re

from stdnum import iban
from stdnum.util import get_cc_module

# The countries whose VAT numbers are printed after the country's code.
VAT_COUNTRIES = (
    "AT|BE|BG|CH|CY|CZ|DE|DK|EE|EL|ES|FI|FR|GB|HR|HU|IE|IT|LT|LU|LV|MT|NL|NO|PL|PT|RO|SE|SI|SK|XI"
)
_STDNUM_COUNTRIES = {"EL": "gr", "XI": "gb"}


def compact(text: str) -> str:
    return re.sub(r"[\s.-]", "", text).upper()


def is_valid_iban(text: str) -> bool:
    return bool(iban.is_valid(text, check_country=False))


def is_valid_vat_number(text: str) -> bool | None:
    """None for a number without a country's code, whose scheme is therefore unknown."""
    number = compact(text)
    if not re.fullmatch(rf"(?:{VAT_COUNTRIES})[A-Z]?\d[\dA-Z]+|FR[A-Z]{{2}}\d{{9}}", number):
        return None
    country = number[:2]
    scheme = get_cc_module(_STDNUM_COUNTRIES.get(country, country.lower()), "vat")
    assert scheme  # the library has one for each of these countries
    if country in ("CH", "NO"):  # their numbers end in the tax's name, which is often left out
        number = re.sub(r"\D+$", "", number) + ("MWST" if country == "CH" else "MVA")
    return bool(scheme.is_valid(number if country == "CH" else number[2:]))
