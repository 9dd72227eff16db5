"""Classify text by pattern: a number, a date, a caption, or the middle of a sentence."""

import re

from ocr.order.blocks import FIELD

CURRENCY_SIGNS = frozenset("$€£¥₹₩₽₺₪₫₱₦₴฿")
_CURRENCY_CODES = """
    AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP GHS HKD HUF IDR ILS INR ISK
    JOD JPY KES KRW KWD KZT LKR MAD MXN MYR NGN NOK NZD OMR PEN PHP PKR PLN QAR RMB RON RSD RUB SAR
    SEK SGD THB TND TRY TWD TZS UAH UGX USD VND XAF XOF ZAR
    Eur EURO Euros? euros? kr\\.? zł Kč Ft lei S?Fr\\. Rs\\.? Rp\\.? RM TL руб\\.? 円 元
"""
# A pattern for a currency's sign, code or abbreviation.
CURRENCY = "|".join(
    [rf"(?:[A-Z]{{1,2}}(?=\$))?[{''.join(sorted(CURRENCY_SIGNS))}]", *_CURRENCY_CODES.split()]
)
RAISED_DIGITS, FOOTNOTE_MARKS = "⁰¹²³⁴⁵⁶⁷⁸⁹", "*∗†‡§"

_FIGURES = re.compile(
    rf"""[-–−+±↑↓▲▼<>≤≥~≈(\[\s$€£¥₹]*
        (?:[A-Z]{{3}}\s(?!.*%) | (?:[A-Z]{{2}}|S)\s?(?=[\d,]+[.,]\d\d) | (?:{CURRENCY})\s?[-–−(]?)?
        [.,]?\d (?:[.,]\d+[Ee](?=[-−+]?\d))?
        [-–−+±↑↓▲▼\d\s.,'’/:%()\[\]$€£¥₹{FOOTNOTE_MARKS}{RAISED_DIGITS}⁽⁾⁻⁺₀-₉₊₋\#]*
        (?:[A-Z]{{3}}|CR|DR|Cr|Dr|SR|ZR|bn|pp|[a-zA-Z]|{CURRENCY})?""",
    re.VERBOSE,
)
_NIL = re.compile(r"[$€£]?\s?(?:[-–—−]{1,3}|\.{2,3}|…|[†‡#*☑☐]|n[./]?a\.?)", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d(?:\s?[-–/]\s?\d{2,4})?[*†\d¹²³⁴⁵⁶⁷⁸⁹]?")
_THOUSANDS = re.compile(r"\(?[A-Z]{0,3}[$€£¥₹] ?['’]?000['’]?s?\)?")
_UNIT = re.compile(r"\(?(?:[A-Z]{0,3}[$€£¥₹] ?(?:m|bn|k)?|%)\)?")
_DATE = re.compile(
    r"""\d{1,4}[-./]\d{1,2}[-./]\d{2,4} | \d{1,2}\.?[-\s][^\W\d]{3,9}\.?(?:[-\s]\d{2,4})?
        | [^\W\d]{3,9}\.?\s\d{1,2},\s\d{4} | [0-3]\d\.[01]\d\. | [0-3]\d/[0-3]\d
    """,
    re.VERBOSE,
)
_DATUM = re.compile(r"\d{5}|\w@\w")
_PRICE = re.compile(r"[^\d]{0,4}\d[\d,' ]*(?:\.\d{3})*[.,]\d\d[^\d]{0,4}")
_TIME = re.compile(r"\b[012]?\d:[0-5]\d\b")
_BULLET = re.compile(r"[•◦▪▫■□●○‣⁃·➢►▶»✓❖\ue000-\uf8ff]")
_LIST_MARKER = re.compile(
    rf"{_BULLET.pattern}|\W{{1,3}}|[(\[]?(?:\d{{1,3}}(?:\.\d+)*|[a-zA-Z]|[ivxIVX]{{1,5}})[.)\]]?"
)
_CAPTION = re.compile(
    r"(?:tab(?:le|leau|elle|la|ella|\.)|fig(?:ure|\.)?|abb(?:ildung|\.)?|example|listing|exhibit|chart|schedule)"
    r"(?:\s*[-.]?\d[-.\d]*|\s+(?:[A-Z]{1,3}[-.]?\d[-.\d]*|[IVX]+\b|[A-Z]\b))",
    re.IGNORECASE,
)
_NOTE = re.compile(r"(?:sources?|notes?|quelle|hinweis)\s?[:.]", re.IGNORECASE)
_SUM = re.compile(
    r"(?:sub|grand |sous-)?total|(?:zwischen|gesamt|end)?summe|(?:gesamt|netto|rechnungs)betrag"
    r"|(?:amount|balance) due|(?:gross|net) (?:pay|amount)|net à payer",
    re.IGNORECASE,
)
_OPEN_END = re.compile(
    r"(?:\w[-,/]|\.,|\s/|&|\b(?:and|or|of|for|to|in|on|by|the|with|from|de|du|des|et|der|und))$"
)
_PAGE = re.compile(r"(?:([A-Z]{1,2})-)?([0-9]{1,3})")
_LETTER = re.compile(r"[^\W\d_]")


def is_value(text: str) -> bool:
    """Whether it is a number as tables print it, or a placeholder such as a dash or "n/a"."""
    return bool(_FIGURES.fullmatch(text) or _NIL.fullmatch(text))


def is_nil(text: str) -> bool:
    return bool(_NIL.fullmatch(text))


def is_amount(text: str) -> bool:
    """Whether it is a number other than a year, a date or "£000", which could be a heading."""
    if not _FIGURES.fullmatch(text):
        return False
    return not (_YEAR.fullmatch(text) or _DATE.fullmatch(text) or _THOUSANDS.fullmatch(text))


def is_unit(text: str) -> bool:
    """Whether it only names the unit of a column of amounts, as "£000" and "(%)" do."""
    return bool(_THOUSANDS.fullmatch(text) or _UNIT.fullmatch(text))


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(text))


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def is_datum(text: str) -> bool:
    """Whether it is a date, a long number or a mail address, as the value of a field may be."""
    return is_date(text) or bool(_DATUM.search(text))


def is_currency(text: str) -> bool:
    return bool(re.fullmatch(CURRENCY, text))


def is_price(text: str) -> bool:
    return bool(_PRICE.fullmatch(text))


def page_number(text: str) -> tuple[str, int] | None:
    """The chapter, if there is one, and the page in "12" or "B-12"."""
    match = _PAGE.fullmatch(text)
    return (match[1] or "", int(match[2])) if match else None


def has_time(text: str) -> bool:
    return bool(_TIME.search(text))


def is_sum(text: str) -> bool:
    """Whether it labels a sum of the rows above."""
    return bool(_SUM.match(text))


def is_field(text: str) -> bool:
    """Whether it is a label together with its value: "Till: 3"."""
    return bool(FIELD.match(text))


def is_bullet(text: str) -> bool:
    return bool(_BULLET.fullmatch(text))


def is_list_marker(text: str) -> bool:
    return bool(_LIST_MARKER.fullmatch(text))


def caption_label(text: str) -> str:
    """The "table 3" that a caption starts with, or nothing."""
    match = _CAPTION.match(text)
    return match.group().casefold().rstrip(".-") if match else ""


def is_note(text: str) -> bool:
    """Whether it starts a note under a table or a figure, such as "Source:"."""
    return bool(_NOTE.match(text))


def is_caption_or_note(text: str) -> bool:
    return bool(caption_label(text)) or is_note(text)


def starts_lower(text: str) -> bool:
    return text.lstrip("(")[:1].islower()


def ends_open(text: str) -> bool:
    """Whether it ends in a hyphen, a comma or a word such as "and", and so must continue."""
    return bool(_OPEN_END.search(text))


def has_letters(text: str) -> bool:
    return bool(_LETTER.search(text))


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
