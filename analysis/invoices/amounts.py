"""Find the numbers in rows, each with its label and the roles that the label allows."""

import re
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from analysis.invoices import currencies
from analysis.invoices import thresholds as th
from analysis.invoices.numbers import format_amount, readings
from analysis.invoices.record import Value
from analysis.invoices.roles import Role, Roles, roles_of
from analysis.invoices.rows import GROUP_GAP, Row, Span
from analysis.invoices.terms import Concepts, concepts_of

DecimalMark = Literal[".", ","]

_DIGITS = r"\d+(?:[.,'’\u00a0]\d+)*|(?<![\w.,])[.,]\d\d(?!\d)"
# OCR loses the decimal mark or puts spaces around it, and reads the zero before it as a letter.
_DAMAGED = (
    r"\d+(?:[.,]\d{3})*(?: [.,] ?|[.,] |[ ·](?=\d\d(?:\t|$| ?[A-Z€]{1,3}\b| \d+[ .,]\d\d\b)))"
    r"\d\d(?![\d%]|[.,:/]\d)|(?:(?<=RM)|(?<![A-Za-z]))[Oo][.,]\d\d"
)
_NUMBERS = {
    False: re.compile(_DIGITS, re.ASCII),
    True: re.compile(f"{_DAMAGED}|{_DIGITS}", re.ASCII),
}
_BEFORE = re.compile(
    rf"(?P<sign>(?<![\w-])[-−–(]|(?<![-\w] )(?<!-)[-−–] (?=\D))?"
    rf"(?:(?P<currency>{currencies.SIGN})\s?(?P<late_sign>[-−–(] ?)?)?$"
)
_AFTER = re.compile(
    rf"(?P<no_cents>[.,][-–—]{{1,2}})?(?P<percent> ?%)?"
    rf"(?P<sign>[-−–](?![\w-])|(?<=[.,]\d\d)-(?=[A-Z]$))?"  # a till's tax code may follow
    rf"(?:\s?(?P<currency>{currencies.SIGN})(?! ?-?\d))?(?P<close>\))?(?P<credit> ?CR\b)?"
)
_MEASURE = re.compile(r" ?(?:[kM]Wh?|KWh|kVA|kg|km|m[²³]|lbs?|[MG]B)\b")
_IN_CODE = re.compile(r"(?:\d[-/:]|[A-Za-z]{2}|[A-RT-Z#]|[A-Za-z][-/])$")
_CODE_GOES_ON = re.compile(r"[-/:]\d|[A-Za-z]+\d{2}|(?<!\d\d)(?:[cm]?l|[cm]m|g)\b")  # or a measure


@dataclass(eq=False)
class Amount:
    """A printed number, which may also turn out to be a quantity, a rate or nothing."""

    span: Span
    value: Decimal  # without its sign
    is_negative: bool
    is_percent: bool
    has_decimals: bool
    is_measure: bool  # a unit such as kWh follows
    is_ambiguous: bool  # 1.250, where the document does not show its decimal mark
    currency: Span | None
    is_repaired: bool = False  # its decimal mark was not read
    label: Span | None = None
    heading: Span | None = None
    roles: Roles = field(default_factory=dict)

    @property
    def row(self) -> Row:
        return self.span.row

    @property
    def position(self) -> tuple[int, int, int]:
        return *self.row.position, self.span.start

    @property
    def signed(self) -> Decimal:
        return -self.value if self.is_negative else self.value

    @property
    def is_money(self) -> bool:
        is_plain = not (self.is_percent or self.is_measure)
        return is_plain and (self.has_decimals or self.currency is not None)

    @property
    def concepts(self) -> Concepts:
        return self.label.concepts if self.label else frozenset()

    def weight(self, role: Role) -> float:
        return self.roles.get(role, 0.0)

    def to_value(self, number: Decimal) -> Value:
        return self.span.to_value(format_amount(number), self.label or self.heading)


class Amounts:
    """All the numbers of an invoice's rows, in the order of those rows."""

    def __init__(self, rows: list[Row], currency: str | None) -> None:
        printed = [(row, match) for row in rows for match in _printed_numbers(row)]
        self.decimal_mark = _decimal_mark([match[0] for _, match in printed], currency)
        self.by_row: dict[Row, list[Amount]] = {row: [] for row in rows}
        for row, match in printed:
            if amount := _read(row, match, self.decimal_mark, currency):
                self.by_row[row].append(amount)
        self.all = [amount for amounts in self.by_row.values() for amount in amounts]
        self.has_cents = sum(amount.has_decimals and amount.is_money for amount in self.all) > 1
        self._headings: dict[Row, Row | None] = {}
        for row in rows:
            self._restore_decimal_mark(row)
            self._headings[row] = self._find_heading_row(row)
            self._label(row)

    def money(self, row: Row) -> list[Amount]:
        """Where the document prints cents, a bare whole number is not taken for money."""
        amounts = self.by_row.get(row, [])
        return [a for a in amounts if a.is_money or not (self.has_cents or a.is_percent)]

    def with_role(self, role: Role, min_weight: float = 0.0) -> list[Amount]:
        return [amount for amount in self.all if amount.weight(role) > min_weight]

    def heading_row(self, row: Row) -> Row | None:
        """The nearest row of column headings at or above this one, on the same page."""
        return self._headings.get(row)

    def _restore_decimal_mark(self, row: Row) -> None:
        """In a scanned column of prices, 750 is 7.50 with its point lost."""
        last = self.by_row[row][-1] if self.by_row[row] and row.is_scanned else None
        if not last or last.has_decimals or last.is_percent or not 100 <= last.value < 100_000:
            return
        box, label = last.span.box, last.span.label_before()
        if label and label.terms[-1].concepts & {"number", "code", "count"}:
            return
        ends = (each[-1] for other, each in self.by_row.items() if each and other is not row)
        if label and "total" in label.concepts and any(a.span.text == last.span.text for a in ends):
            return  # a total that was rounded to a whole number, and is printed again
        beside = [
            each for other in (row.above, row.below) for each in self.by_row.get(other or row, [])
        ]
        in_line = (each for each in beside if abs(each.span.box.right - box.right) < box.height / 2)
        if self.has_cents and any(each.value.as_tuple().exponent == -2 for each in in_line):
            last.value, last.has_decimals, last.is_repaired = last.value.scaleb(-2), True, True

    def _find_heading_row(self, row: Row) -> Row | None:
        known = [t for t in row.terms if t.concepts & th.HEADING_CONCEPTS]
        is_heading = (
            len(known) >= 2
            and (len(row.phrases) >= 2 or len(known) >= 3)
            and len(known) >= th.MIN_HEADING_SHARE * len(row.terms)
            and not any(amount.is_money for amount in self.by_row[row])
        )
        last = self._headings.get(row.above) if row.above else None
        return row if is_heading and not (last and _continues_headings(row, last)) else last

    def _label(self, row: Row) -> None:
        money = self.money(row)
        whole = [a for a in self.by_row[row][-1:] if not (money or a.is_percent or a.is_measure)]
        limit, label = 0, None
        for amount in money or whole:
            label = _label_before(amount, limit) or label
            limit = amount.span.end
            amount.label, amount.heading = label, self._heading(amount)
            amount.roles = self._roles(amount, shares_label=len(money) > 1)
            if not amount.is_money and self.has_cents:
                amount.roles = _scaled(amount.roles, th.WHOLE_NUMBER_WEIGHT)
            if amount.span.phrase.unknown_words > th.MAX_LABEL_WORDS:
                amount.roles = _scaled(amount.roles, th.SENTENCE_WEIGHT)

    def _heading(self, amount: Amount) -> Span | None:
        """The text above a number, past the other numbers of its column."""
        is_alone = sum(a.span.phrase == amount.span.phrase for a in self.by_row[amount.row]) == 1
        cell = amount.span.phrase if is_alone and not amount.label else amount.span
        column = cell.in_column(amount.row.upwards(th.MAX_SUMMARY_ROWS), th.MAX_TABLE_GAP)
        for phrase in column:
            if any(phrase.overlaps(other.span) for other in self.money(phrase.row)):
                continue
            is_unit = re.fullmatch(rf"(?:in )?\W?(?:{currencies.SIGN})\W?", phrase.text)
            if phrase.terms and phrase.concepts != {"rate"} and not is_unit:
                return _part_above(phrase, cell)
        return None

    def _roles(self, amount: Amount, shares_label: bool) -> Roles:
        label, heading = amount.label, amount.heading
        roles = _label_roles(label) if label else {}
        if shares_label and label and label.concepts >= {"incl", "tax"}:
            # "Total (incl. VAT 20.00) 120.00" gives the tax within the total's label.
            before, after = amount.row.text[: amount.span.start], amount.row.text[amount.span.end :]
            if "(" in before and ")" not in before and re.search(r"\).*\d", after):
                return {"tax": 1.0}
        if not heading or (label and not shares_label and roles):
            return roles
        # The text to the left may be of another box, where a total's own label stands above it.
        if (
            label
            and not shares_label
            and label.unknown_words > 1
            and not _labels_box(heading, amount)
        ):
            return roles
        first = self._headings.get(heading.row)
        top = first if first and _continues_headings(heading.row, first) else heading.row
        of_items = lists_items(top) and len(top.phrases) > 2
        is_next = heading.row is amount.row.above
        if not roles and (of_items or (self.money(heading.row) and not is_next)):
            return {}
        if of_items and label and label.unknown_words:
            return {"discount": roles["discount"]} if "discount" in roles else {}  # a description
        column = _label_roles(heading)
        if not roles:
            return _scaled(column, th.HEADING_WEIGHT if not self.money(heading.row) else 0.3)
        # In a row of several amounts, the heading says which of them the label means.
        if column.keys() & {"tax", "discount", "charge"} or column.get("net", 0) > 0.8:
            return _scaled(column, 1.1 if "total" in amount.concepts else 0.9)
        if "tax" in roles and "tax" in heading.row.concepts:
            unclear: Roles = {"net": 0.5, "tax": 0.3}
            return {**unclear, "total": 0.4} if "total" in column else unclear
        return roles


def lists_items(heading: Row) -> bool:
    """Whether these are the headings of the items, rather than of a summary."""
    concepts = heading.concepts
    is_priced = concepts & {"price", "unit"} and not concepts >= {"tax", "net"}
    return bool(concepts & {"description", "count"} or is_priced)


def _continues_headings(row: Row, first: Row) -> bool:
    """Whether it only has the second lines of the items' headings, such as their units."""
    is_close = -row.box.y_overlap(first.box) < th.MAX_CELL_GAP * row.box.height
    return row.above is first and is_close and lists_items(first) and not lists_items(row)


def _label_before(amount: Amount, limit: int) -> Span | None:
    """The label to the left, past any currency, rate or short word that stands between them."""
    row, end = amount.row, amount.span.start
    for _ in range(th.MAX_PHRASES_TO_LABEL):
        label = Span(row, end, end).label_before(limit)
        if not label:
            break
        letters = len(re.sub(rf"{currencies.SIGN}|[\W\d]", "", label.text))
        if letters > 3 or (letters > 1 and roles_of(label.concepts)):
            return label
        end = label.start
    return None


def _labels_box(heading: Span, amount: Amount) -> bool:
    is_sum = "due" in heading.concepts or heading.concepts >= {"total", "final"}
    is_close = -heading.box.y_overlap(amount.span.box) < th.MAX_LINE_GAP * amount.span.box.height
    return is_sum and is_close and not heading.unknown_words


def _label_roles(label: Span) -> Roles:
    signs = len(re.findall(currencies.SIGN, label.text))
    unknown = max(label.unknown_words - signs, 0)
    roles = _scaled(roles_of(label.concepts), 1 / (1 + th.UNKNOWN_WORD_COST * unknown))
    start = label.phrase.terms[:2]
    if start and start[0].start < label.start and "total" in start[0].concepts:  # a long label
        return roles | _scaled(roles_of(concepts_of(start)), th.LONG_LABEL_WEIGHT)
    return roles


def _scaled(roles: Roles, factor: float) -> Roles:
    return {role: weight * factor for role, weight in roles.items()}


def _part_above(phrase: Span, span: Span) -> Span:
    """Headings that are set close together are one phrase. Take the words over the number."""
    if len(phrase.terms) < 3 or phrase.box.width < 2 * span.box.width:
        return phrase
    reach = span.box.grown(span.box.height / 2)
    terms = [t for t in phrase.terms if Span(phrase.row, t.start, t.end).box.x_overlap(reach) > 0]
    is_crowded = len(span.row.phrases) > len(phrase.row.phrases)
    return Span(phrase.row, terms[0].start, terms[-1].end) if terms and is_crowded else phrase


def _printed_numbers(row: Row) -> list[re.Match[str]]:
    text = row.text
    for date in row.dates:
        text = text[: date.start] + "_" * (date.end - date.start) + text[date.end :]
    if row.is_scanned:  # before a decimal point, the space is more likely to follow a quantity
        text = re.sub(rf"{GROUP_GAP}(?=\d+\.\d)", " ", text)
    return list(_NUMBERS[row.is_scanned].finditer(text))


def _decimal_mark(numbers: list[str], currency: str | None) -> DecimalMark | None:
    votes = Counter(match[1] for each in numbers if (match := re.search(r"([.,])\d\d$", each)))
    if not votes and currency in currencies.THREE_DECIMALS:
        votes = Counter(match[1] for each in numbers if (match := re.search(r"([.,])\d+$", each)))
    return None if votes["."] == votes[","] else "." if votes["."] > votes[","] else ","


def _read(
    row: Row, match: re.Match[str], mark: DecimalMark | None, currency: str | None
) -> Amount | None:
    digits, (start, end) = match[0], match.span()
    before = _BEFORE.search(row.text, max(start - 8, 0), start)
    after = _AFTER.match(row.text, end)
    assert before and after  # both patterns match the empty string
    if cents := re.fullmatch(r"(.*?)(?: ?[.,·] ?| )(\d\d)", digits):
        whole = re.fullmatch(r"[Oo]?|\d+|\d{1,3}(?:\D\d\d)*(?:\D\d{3})+", cents[1])
        found = readings(re.sub(r"\D", "", cents[1]) + "." + cents[2]) if whole else {}
    else:
        found = readings(digits)
    in_code = _CODE_GOES_ON.match(row.text, end) or (
        not (before["currency"] or cents) and _IN_CODE.search(row.text, max(start - 2, 0), start)
    )
    is_long = digits.isdigit() and (len(digits) > th.MAX_WHOLE_DIGITS or re.match(r"0\d", digits))
    is_day = mark == "," and re.fullmatch(r"[0-3]\d\.[01]\d\.", row.text[start : end + 1])
    if not found or in_code or is_long or is_day:
        return None
    has_two_readings = len(set(found.values())) > 1
    value = found[mark] if mark and has_two_readings else max(found.values())
    sign = before["sign"] or before["late_sign"] or ""
    is_negative = bool(after["close"] if "(" in sign else sign or after["sign"] or after["credit"])
    marked = next((each for each in (before, after) if each["currency"]), None)
    return Amount(
        Span(row, start - len(sign) * (is_negative and not before["currency"]), end),
        value,
        is_negative,
        is_percent=bool(after["percent"]),
        has_decimals=not digits.isdigit() or bool(after["no_cents"]),
        is_measure=bool(_MEASURE.match(row.text, end)),
        is_ambiguous=has_two_readings and not mark and currency is None,
        currency=Span(row, *marked.span("currency")) if marked else None,
    )
