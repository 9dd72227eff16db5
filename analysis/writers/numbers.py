"""Convert printed text for spreadsheets, without guessing at numbers or allowing formulas."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from analysis.writers import thresholds as th

MAX_DIGITS = 15  # a spreadsheet rounds off any more
FORMULA_STARTS = tuple("=+-@＝＋－＠")

_PRINTED = re.compile(
    r"""(?P<before> [-−–+(]? (?:[$€£¥₹]\ ?)? [-−–(]? \ ?)
        (?P<digits> [0-9] (?:[0-9.,'’\ ]*[0-9])? | \.[0-9]+ )
        (?P<after> \)? (?:\ ?[%$€£¥₹])? \)? )""",
    re.VERBOSE,
)
_NOTATIONS = {
    mark: re.compile(
        rf"(?P<whole>|0|[1-9]\d*|[1-9]\d{{0,2}}(?P<group>[{group}'’ ])\d{{3}}"
        r"(?:(?P=group)\d{3})*)"
        rf"(?:[{mark}](?P<fraction>\d+))?"
    )
    for mark, group in (".,", ",.")
}


class Number(NamedTuple):
    value: float
    pattern: str  # the spreadsheet's number format that shows it as it was printed


def escape_formula(text: str) -> str:
    """For a CSV file, add a leading apostrophe if a spreadsheet could run the text as a formula."""
    could_run = text.startswith(FORMULA_STARTS) and text.strip("-") and not _PRINTED.fullmatch(text)
    return f"'{text}" if could_run else text


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that a table's numbers agree on. 1,250 alone could be read either way."""
    marks: set[str] = set()
    has_point = plain = False
    for number in filter(None, map(_PRINTED.fullmatch, texts)):
        if len(readings := _readings(number["digits"])) == 1:
            marks.update(readings)
        has_point = has_point or "." in number["digits"]
        plain = plain or len(number["digits"]) <= 3 or "$" in number["before"]
    if marks:
        return marks.pop() if len(marks) == 1 else None
    # Beside 950, or in dollars, 1,250 is over a thousand. 1.250 may still be a mean or a rate.
    return "." if plain and not has_point else None


def read_number(text: str, mark: str | None) -> Number | None:
    """Parse a number. Codes, leading zeros and ambiguous numbers give None, and stay text."""
    printed = _PRINTED.fullmatch(text)
    if not printed:
        return None
    before, digits, after = printed.group("before", "digits", "after")
    readings = _readings(digits)
    if mark in readings:
        reading = readings[mark]
    elif len(readings) == 1 or (readings and {".", ","}.isdisjoint(digits)):
        reading = next(iter(readings.values()))
    else:
        return None
    whole, fraction = re.sub(r"\D", "", reading["whole"]), reading["fraction"] or ""
    signs = re.findall(r"[-−–+(]", before)
    unbalanced = before.count("(") != after.count(")")
    if len(whole + fraction) > MAX_DIGITS or len(signs) > 1 or unbalanced:
        return None
    if signs == ["+"] and not fraction and len(whole) >= th.MIN_PHONE_DIGITS:
        return None
    value = float(f"{whole}.{fraction}e{-2 if '%' in after else 0}")
    decimals = "." + "0" * len(fraction) if fraction else ""
    figures = ("#,##0" if reading["group"] else "0") + decimals
    pattern = _literal(before) + figures + _literal(after)
    if signs in ([], ["+"]):
        return Number(value, pattern)
    return Number(-value, f"{figures};{pattern}" if before != "-" or after else figures)


def _readings(digits: str) -> dict[str, re.Match[str]]:
    matches = {mark: notation.fullmatch(digits) for mark, notation in _NOTATIONS.items()}
    return {mark: match for mark, match in matches.items() if match}


def _literal(text: str) -> str:
    return "".join(character if character == "%" else f"\\{character}" for character in text)
