"""Work out the currency and the order of dates from what a document shows of its country."""

import re
from collections import Counter
from datetime import date
from typing import NamedTuple

from analysis.invoices import currencies
from analysis.invoices.dates import PrintedDate
from analysis.invoices.record import Value
from analysis.invoices.rows import Row, Span

_STATES = (
    "AL|AK|AZ|AR|CA|CO|CT|DC|DE|FL|GA|HI|ID|IL|IN|IA|KS|KY|LA|ME|MD|MA|MI|MN|MS|MO|MT|NE|NV|NH|NJ|"
    "NM|NY|NC|ND|OH|OK|OR|PA|RI|SC|SD|TN|TX|UT|VT|VA|WA|WV|WI|WY"
)

_STATE_NAMES = (
    "alabama|alaska|arizona|arkansas|california|carolina|colorado|connecticut|dakota|delaware|"
    "florida|georgia|hampshire|hawaii|idaho|illinois|indiana|iowa|kansas|kentucky|louisiana|maine|"
    "maryland|massachusetts|michigan|minnesota|mississippi|missouri|montana|nebraska|nevada|"
    "new jersey|new mexico|new york|ohio|oklahoma|oregon|pennsylvania|rhode island|tennessee|texas|"
    "utah|vermont|virginia|washington|wisconsin|wyoming"
)


class Country(NamedTuple):
    """What gives a country away, where its currency's sign or its order of dates needs that."""

    clue: str
    sign: str
    currency: str
    day_first: bool | None


# The first that matches is taken, so the weaker clues come last.
_COUNTRIES = [
    Country(r"\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|\b(?:HST|TVQ|QST)\b", "$", "CAD", None),
    Country(r"\bABN\b|\.com\.au\b|\b(?:NSW|VIC|QLD),? \d{4}\b", "$", "AUD", True),
    Country(r"New Zealand|\.co\.nz\b", "$", "NZD", True),
    Country(r"(?i:Singapore)[ \t]\(?\d{6}|\.com\.sg\b", "$", "SGD", True),
    Country(r"\bC\.?U\.?I\.?T\b", "$", "ARS", True),
    Country(r"\bR\.?F\.?C\b|\bCFDI\b", "$", "MXN", True),
    Country(r"\bR\.?U\.?T\b.*\d-[\dkK]\b", "$", "CLP", True),
    Country(r"\b(?:Colombia|Bogot[aá]|Medell[ií]n|DIAN)\b", "$", "COP", True),
    Country(r"(?i:\bsdn\.? ?bhd|\bjalan\b.*\d|selangor|kuala lumpur)", "RM", "MYR", True),
    Country(r"\b(?:GSTIN|CGST|SGST|India)\b", "Rs", "INR", True),
    Country(
        rf"[A-Za-z][,.]?[ \t]+(?:{_STATES})\.?,?[ \t]*\d{{5}}\b(?! [A-Z][a-zäöü])",
        "$",
        "USD",
        False,
    ),
    Country(rf"(?i:{_STATE_NAMES}),?[ \t]\d{{5}}\b", "$", "USD", False),
    Country(r"(?i:el salvador|ecuador|panam[aá]\b)", "$", "USD", True),
    Country(r"(?i:hong kong)", "$", "HKD", True),
    Country(r"\bSE\d{12}|(?i:bankgiro|sverige|att betala|kvitto)", "kr", "SEK", True),
    Country(r"\bMVA\b|(?i:\bnorge\b)", "kr", "NOK", True),
    Country(r"\bCVR\b|(?i:danmark)", "kr", "DKK", True),
    Country(r"\(\d{3}\) ?\d{3}-\d{4}\b|\b[2-9]\d\d-\d{3}-\d{4}\b|\bUSA\b", "$", "USD", False),
]
# Words of the languages and tax systems in which the day always comes first.
_DAY_FIRST_WORDS = re.compile(
    r"\b(?:vat|gst|mwst|ust|tva|iva|btw|moms|datum|fecha|rechnung|facture|factura|fattura|factuur"
    r"|fatura|faktura|totale|totaal|summe|montant|importe|importo|bedrag|betrag|merci|gracias)\b"
)
_MIXED_ORDER = {"USD", "CAD", "PHP", "JPY", "CNY", "$"}  # currencies that say nothing of dates
_UNMISTAKABLE = currencies.CODES - {
    "ARS",
    "BHD",
    "COP",
    "ILS",
    "KES",
    "MAD",
    "PHP",
    "RON",
    "RUB",
    "SAR",
    "TRY",
} | {"Euro", "EURO", "Euros", "euro", "euros"}
_SIGN = re.compile(currencies.SIGN)
_BESIDE_NUMBER = re.compile(
    rf"(?<=[\d-])\s?(?:{currencies.SIGN})|(?:{currencies.SIGN})\)?:?\s?-?\d"
)


class Conventions:
    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows
        self._text = "\n".join(row.text for row in rows)
        self._countries = [each for each in _COUNTRIES if re.search(each.clue, self._text)]
        self._signs = [span for row in rows for span in row.find(_SIGN) if _is_currency(span)]
        self.day_first = self._day_first()
        self._full_dates = {d.day_first for row in rows for d in row.dates if not d.mark}

    def meanings(self, printed: PrintedDate) -> list[date]:
        """The days that a date can mean here. A short one may start with its year."""
        is_swedish = printed.mark == "-" and any(c.currency == "SEK" for c in self._countries[:1])
        if printed.year_first and (is_swedish or printed.year_first in self._full_dates):
            return [printed.year_first]
        return printed.meanings(self.day_first)

    def currency(self, beside_total: Span | None = None) -> Value | None:
        """The currency printed with the total, or else most often, or else the country's."""
        counts = Counter(currencies.SIGNS[span.text] for span in self._signs)
        spans = sorted(self._signs, key=lambda span: -counts[currencies.SIGNS[span.text]])
        for span in ([beside_total] if beside_total else []) + spans:
            sign = currencies.SIGNS[span.text]
            if sign in currencies.CODES:
                return span.to_value(sign)
            shared = {each.currency for each in _COUNTRIES if each.sign == sign}
            if named := next((each for each in spans if each.text in shared), None):
                return named.to_value(named.text)
            if country := next((each for each in self._countries if each.sign == sign), None):
                return span.to_value(country.currency)
            if sign == "$" and not _DAY_FIRST_WORDS.search(self._text.lower()):
                guess = span.to_value("USD")
                guess.confidence = 0.6
                return guess
            return None
        return Value(self._countries[0].currency, confidence=0.6) if self._countries else None

    def _day_first(self) -> bool | None:
        """From dates that can be read in only one way, or else from the country or language."""
        dates = [each for row in self._rows for each in row.dates if each.mark]
        shown = {bool(d.day_first) for d in dates if not (d.day_first and d.month_first)}
        if shown:
            return shown.pop() if len(shown) == 1 else None
        signs = {currencies.SIGNS[span.text] for span in self._signs}
        says_day_first = bool(
            signs - _MIXED_ORDER
            or _DAY_FIRST_WORDS.search(self._text.lower())
            or (dates and all(each.mark == "." for each in dates))
        )
        if not self._countries:
            return says_day_first or None
        day_first = self._countries[0].day_first
        return None if day_first is False and says_day_first else day_first


def _is_currency(span: Span) -> bool:
    """Letters are a currency beside a number, as a phrase of their own, or if they are its code."""
    text = span.row.text
    if text == span.text and len(text) == 1:
        return False  # a speck, or a piece of a logo
    if span.text in _UNMISTAKABLE or not span.text.rstrip(".").isalpha():
        return True
    beside = _BESIDE_NUMBER.search(text, max(span.start - 2, 0), span.end + 5)
    has_money = re.search(r"\d[.,]\d\d", text)
    return bool(beside and has_money) or span.phrase.text.strip("()") == span.text
