"""Parse printed amounts: their digits, sign, currency and footnote marks."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from analysis.text import thresholds as th
from analysis.text.patterns import CURRENCY, FOOTNOTE_MARKS, RAISED_DIGITS, is_amount

MAX_DIGITS = 15  # a spreadsheet rounds off any more

_UNITS = "kg|g|t|km|l|ml|h|hrs|Std|kWh|m²|m³|Stk|St|pcs|ea"
_PRINTED = re.compile(
    rf"""(?P<before> [-−–—+(]?\ ? (?:(?:{CURRENCY})\ ?){{0,2}} [-−–—+(]? \ ?)
        (?P<digits> [0-9] (?:[0-9.,'’\ \u00a0\u202f\u2009]*[0-9])? | \.[0-9]+ )
        (?: [.,]? (?P<cents> [{RAISED_DIGITS}]{{2}} ) | (?P<no_cents> [.,][-–—]{{1,2}} ) )?
        (?P<after> \ ?\)? (?P<sign> \ ?[-−–—+] )? (?:\ ?(?:%|{CURRENCY}))? \)?
            (?P<last_sign> \ ?[-−–—+] )?
            (?:\ ?(?P<side> CR|DR|Cr|Dr|(?<=,\d\d\ )[SH] )
                | (?:(?<=[.,]\d\d)|(?<=[.,]\d\d[-€]))\ ?(?P<code> [A-JLNP-Z]|SR|ZRL? )
                | \ (?P<unit> {_UNITS} ) )?
            (?P<stop> \. )? )
        (?P<note> \ ?(?:[{FOOTNOTE_MARKS}]{{1,3}} | ⁽?[{RAISED_DIGITS}]⁾?) )?""",
    re.VERBOSE,
)
_NOTATIONS = {
    mark: re.compile(
        rf"(?P<whole>|0|[1-9]\d*|[1-9]\d{{0,2}}(?P<group>[{group}'’\s])\d{{3}}(?:(?P=group)\d{{3}})*"
        rf"|(?P<lakhs>[1-9]\d?(?:,\d\d)+,\d{{3}}))(?:[{mark}](?P<fraction>\d+))?"
    )
    for mark, group in (".,", ",.")
}
_SCIENTIFIC = re.compile(r"-?\d\.(\d{1,14})[Ee][-+]\d\d?")
_DAY_AND_MONTH = re.compile(r"(?:0[1-9]|[12]\d|3[01])\.(?:0[1-9]|1[0-2])")
_CODE = re.compile(
    r"^[+0]\d|\d ?[-–/:±(] ?\.?\d|\d{16}|\.\d\d?\.|^\d+\.$|^[<>≤≥~≈]"
)  # or a range or bound
_LOWERED = str.maketrans(RAISED_DIGITS, "0123456789")
_DEBITS = ("DR", "Dr", "S")


class Number(NamedTuple):
    value: float
    pattern: str  # the spreadsheet's number format that shows it as it was printed


class Notation(NamedTuple):
    """What a column shows about numbers that could be read in two ways."""

    decimal_mark: str | None = None
    credit_is_negative: bool = False  # as on a bill, where charges have no mark and refunds CR
    has_raised_cents: bool = False
    has_sides: bool = False  # S and H stand for Soll and Haben, not for tax rates
    has_billions: bool = False  # B may be a magnitude, not a tax rate
    has_mixed_units: bool = False
    is_numeric: bool = False
    is_wordy: bool = False  # under a third of its cells are numbers
    has_dates: bool = False  # 28.02 is a day here
    odd_separator: str = ""  # the rarer of a point and a comma that both stand before three digits


def is_ambiguous(text: str, notation: Notation) -> bool:
    """Whether text that `read_number` refused is an amount all the same, and not a code or date."""
    if (
        notation.has_dates
        or not (is_amount(text) or _PRINTED.fullmatch(text))
        or _CODE.search(text)
    ):
        return False
    return notation.is_numeric or bool(re.search(r"\d[.,]\d{3}\b", text))


class ColumnSurvey:
    """Counts the evidence for a notation in a column's cells."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self.counts: Counter[str] = Counter()
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        self.counts["cells"] += bool(text)
        if not (printed := _PRINTED.fullmatch(text)):
            return
        digits, counts = printed["digits"], self.counts
        readings = _readings(digits)
        counts["numbers"] += 1
        if len(readings) == 1:
            counts["decimal" + next(iter(readings))] += 1
        elif readings and digits[-4:-3] in (".", ","):
            counts["ambiguous" + digits[-4]] += 1
        counts["dates"] += bool(_DAY_AND_MONTH.fullmatch(text))
        counts["short"] += len(digits) <= 3 or "$" in printed["before"]
        counts["hundreds"] += len(digits) == 3 and digits.isdecimal()
        counts["cents"] += bool(printed["cents"])
        counts.update(
            f"{kind} {printed[kind]}" for kind in ("side", "code", "unit") if printed[kind]
        )
        counts["debits"] += printed["side"] in _DEBITS
        counts["unmarked"] += not printed["side"] and bool(digits.strip("0.,"))


def notations(columns: list[ColumnSurvey]) -> list[Notation]:
    """Each column's notation. Where its own numbers settle nothing, those of the table may."""
    counts = [column.counts for column in columns]
    has_commas = any(each["decimal,"] for each in counts)
    dated = [has_commas and each["dates"] == each["numbers"] for each in counts]
    table = sum(
        (each for each, is_dated in zip(counts, dated, strict=True) if not is_dated), Counter[str]()
    )
    return [_notation(each, table, is_dated) for each, is_dated in zip(counts, dated, strict=True)]


def _notation(column: Counter[str], table: Counter[str], has_dates: bool) -> Notation:
    mark, odd = _shown_mark(column) or _shown_mark(table), ""
    points, commas = column["ambiguous."], column["ambiguous,"]
    if points and commas and not _shown_mark(column):
        # No column has both 3.545 and 75,536, so the rarer separator was probably misread.
        mark, odd = (".", ".") if commas > points else (",", ",") if points > commas else (None, "")
    elif not (table["decimal."] or table["decimal,"]):
        # Beside 950, or in dollars, 1,250 is over a thousand. Beside 9, 1.250 may still be a mean.
        if table["short"] and table["ambiguous,"] > table["ambiguous."]:
            mark, odd = ".", "."
        elif column["hundreds"] and not table["ambiguous,"]:
            mark = ","
    return Notation(
        decimal_mark=mark,
        odd_separator=odd,
        credit_is_negative=bool(column["unmarked"]) and not column["debits"],
        has_raised_cents=column["cents"] >= 2 and 2 * column["cents"] > column["numbers"],
        has_sides=bool(column["side S"] and column["side H"]),
        has_billions=mark != "," and not column["code A"],
        has_mixed_units=sum(key.startswith("unit ") for key in column) > 1,
        is_numeric=2 * column["numbers"] > column["cells"],
        is_wordy=3 * column["numbers"] < column["cells"],
        has_dates=has_dates,
    )


def _shown_mark(counts: Counter[str]) -> str | None:
    """The decimal mark that nearly all unambiguous numbers have."""
    rare, usual = sorted(".,", key=lambda mark: counts["decimal" + mark])
    return (
        usual if counts["decimal" + usual] > th.MARK_MAJORITY * counts["decimal" + rare] else None
    )


def read_number(text: str, notation: Notation) -> Number | None:
    """Parse a number. Codes, leading zeros and ambiguous numbers give None, and stay text."""
    if scientific := _SCIENTIFIC.fullmatch(text):
        return Number(float(text), f"0.{'0' * len(scientific[1])}E+00")
    printed = _PRINTED.fullmatch(text)
    if not printed or notation.has_dates or not (reading := _reading(printed, notation)):
        return None
    before, after, note = printed["before"], printed["after"], printed["note"] or ""
    whole, fraction = re.sub(r"\D", "", reading["whole"]), reading["fraction"] or ""
    has_currency = bool(re.search(CURRENCY, before + after))
    is_ordinal = printed["stop"] and not (has_currency or printed["unit"] or printed["side"])
    # In a column of ranges, 134 144 has lost its dash.
    is_pair = (
        notation.is_wordy and (reading["group"] or "").isspace() and not (fraction or has_currency)
    )
    is_unclear = is_pair or (printed["code"] == "B" and notation.has_billions)
    if is_ordinal or is_unclear or (printed["unit"] and notation.has_mixed_units):
        return None
    if cents := printed["cents"]:
        if fraction or not (has_currency or notation.has_raised_cents):
            return None
        fraction = cents.translate(_LOWERED)
    elif note[-1:] in tuple(RAISED_DIGITS) and len(whole + fraction) < 3 and not has_currency:
        return None  # it may be a power, such as 10³
    negative = _is_negative(printed, notation, is_money=bool(fraction) or has_currency)
    is_phone = "+" in before and not fraction and len(whole) >= th.MIN_PHONE_DIGITS
    if negative is None or is_phone or len(whole + fraction) > MAX_DIGITS:
        return None
    value = float(f"{whole}.{fraction}e{-2 if '%' in after else 0}")
    decimals = "." + "0" * len(fraction) if fraction else ""
    figures = ("#,##0" if reading["group"] or reading["lakhs"] else "0") + decimals
    pattern = _literal(before) + figures + _literal(after + note)
    if not negative:
        return Number(value, pattern)
    return Number(-value, f"{figures};{pattern}" if before != "-" or after or note else figures)


def _reading(printed: re.Match[str], notation: Notation) -> re.Match[str] | None:
    digits = printed["digits"]
    readings = _readings(digits)
    if printed["cents"] or printed["no_cents"]:
        return next((each for each in readings.values() if not each["fraction"]), None)
    if len(readings) == 1 or {".", ","}.isdisjoint(digits):
        return next(iter(readings.values()), None)
    if notation.odd_separator and notation.odd_separator in digits:
        return None
    return readings.get(notation.decimal_mark or "")


def _is_negative(printed: re.Match[str], notation: Notation, is_money: bool) -> bool | None:
    """None if the signs contradict each other, or may mean something else, as in 65+."""
    before, side = printed["before"], printed["side"]
    trailing = [sign.strip() for sign in printed.group("sign", "last_sign") if sign]
    signs = re.findall(r"[-−–—+(]", before) + trailing
    if len(signs) + bool(side) > 1 or before.count("(") != printed["after"].count(")"):
        return None
    digits = printed["digits"]
    if trailing and not is_money and (trailing == ["+"] or re.fullmatch(r"(19|20)\d\d", digits)):
        return None
    if side in ("S", "H") and not notation.has_sides:
        return None
    if side:
        return side in _DEBITS or notation.credit_is_negative
    return signs not in ([], ["+"])


def _readings(digits: str) -> dict[str, re.Match[str]]:
    """The number's parts for each decimal mark with which it is well formed."""
    matches = {mark: notation.fullmatch(digits) for mark, notation in _NOTATIONS.items()}
    return {m: match for m, match in matches.items() if match and not (match["lakhs"] and m == ",")}


def _literal(text: str) -> str:
    return "".join(character if character == "%" else f"\\{character}" for character in text)
