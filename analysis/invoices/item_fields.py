"""Read each item's description, quantity, price, discount and rate from around its amount."""

import re
from collections.abc import Iterator
from itertools import permutations, takewhile

from msgspec.structs import replace

from analysis.invoices import currencies
from analysis.invoices import thresholds as th
from analysis.invoices.amounts import Amount, Amounts
from analysis.invoices.checks import is_product, item_multiplies
from analysis.invoices.columns import column_of, heading_of
from analysis.invoices.numbers import format_amount, format_number
from analysis.invoices.record import Fields, Value
from analysis.invoices.rows import Row, Span, joined_value
from analysis.invoices.totals import Step

Numbers = dict[str, Amount]  # by the name of the item's field

WORD = re.compile(r"[^\W\d_]{2}")
_LONG_WORD = re.compile(r"[^\W\d_]{3}")
_SIGN = re.compile(currencies.SIGN)
_UNIT = re.compile(
    r"(?i)\s*(?:x|ea|pcs?|stk|st|stück|std|hrs?|hours?|kg|units?|unit\(s\)|uds?|pz|nr|stuks?)\b\.?"
)


def find_product(
    amount: Amount, numbers: list[Amount], amounts: Amounts
) -> tuple[Amount, Amount] | None:
    """The quantity and the price among the numbers whose product is the amount."""
    factors = [
        n for n in numbers[-th.MAX_NUMBERS_IN_ITEM :] if n is not amount and not n.is_percent
    ]
    pairs = [
        (quantity, price)
        for quantity, price in permutations(factors if amount.value else [], 2)
        if is_product(quantity.value, price.value, amount.value)
        and not quantity.currency
        and price in amounts.money(price.row)
    ]

    def rank(pair: tuple[Amount, Amount]) -> tuple[bool, bool, bool, bool, int]:
        quantity, price = pair
        has_unit = bool(_UNIT.match(quantity.row.text, quantity.span.end))
        is_counted = has_unit or "count" in column_of(quantity.span, amounts)
        is_whole, is_first = not quantity.value % 1, quantity.position < price.position
        return is_counted, not quantity.has_decimals, is_whole, is_first, quantity.span.start

    return max(pairs, key=rank, default=None)


class ItemReader:
    def __init__(self, amounts: Amounts, steps: list[Step], summaries: set[Row]) -> None:
        self._amounts, self._steps, self._summaries = amounts, steps, summaries
        self._anchors = {step.amount.row for step in steps}
        # Where an item's text is on a row of its own, that row is on the same side for them all.
        above = sum(self._has_text(row.above) for row in self._anchors)
        self._is_text_above = above > sum(self._has_text(row.below) for row in self._anchors)

    def read(self, sign: int) -> list[Fields]:
        """`sign` is -1 where the invoice's sums are negative."""
        items: list[Fields] = []
        for step in self._steps:
            if items and _reduces(step, items[-1]):
                amount = items[-1].pop("amount")
                reduced = replace(amount, value=format_amount(amount.number + step.signed * sign))
                items[-1] |= {
                    "discount": step.amount.to_value(step.amount.value),
                    "amount": reduced,
                }
            else:
                items.append(self._item(step, sign))
        return items

    def _is_free(self, row: Row) -> bool:
        """Whether the row can be part of an item whose amount is on another row."""
        is_heading = self._amounts.heading_row(row) is row
        return not (is_heading or row in self._anchors or row in self._summaries)

    def _has_text(self, row: Row | None) -> bool:
        return bool(row and self._is_free(row) and WORD.search(row.text))

    def _numbers_in(self, rows: list[Row]) -> list[Amount]:
        return [number for row in rows for number in self._amounts.by_row[row]]

    def _multiplies(self, amount: Amount, rows: list[Row]) -> bool:
        return find_product(amount, self._numbers_in(rows), self._amounts) is not None

    def _item(self, step: Step, sign: int) -> Fields:
        amount, row = step.amount, step.amount.row
        sides = (row.above, row.below) if self._is_text_above else (row.below, row.above)
        free = [each for each in sides if each and self._is_free(each)]
        overlap = th.MIN_CELL_OVERLAP * row.box.height
        rows = [row, *(each for each in free if each.box.y_overlap(row.box) > overlap)]
        if not self._multiplies(amount, rows):
            rows += [r for r in free if r not in rows and self._multiplies(amount, [*rows, r])][:1]
        numbers = self._numbers(amount, rows)
        cuts = [each.span for each in (amount, *numbers.values())]
        text = self._description(rows, cuts)
        text = text or self._description([each for each in free if each is sides[0]], cuts)
        item = {"description": joined_value(self._continued(text), " ")} if text else {}
        item |= {name: self._value(name, number) for name, number in numbers.items()}
        heading = heading_of(amount.span, self._amounts)
        return item | {"amount": amount.span.to_value(format_amount(step.signed * sign), heading)}

    def _value(self, name: str, number: Amount) -> Value:
        text = (format_amount if name == "unit_price" else format_number)(number.signed)
        if name == "discount":
            text = format_number(number.value) + "%" * number.is_percent
        return number.span.to_value(text, heading_of(number.span, self._amounts))

    def _numbers(self, amount: Amount, rows: list[Row]) -> Numbers:
        """By their headings where those give the amount, or else by arithmetic."""
        numbers = [each for each in self._numbers_in(rows) if each is not amount]
        found: Numbers = {}
        for number in numbers:
            if name := self._named_by_heading(number):
                found.setdefault(name, number)
        is_complete = found.keys() >= {"quantity", "unit_price"}
        if is_complete:
            values = {name: self._value(name, each) for name, each in found.items()}
            if item_multiplies(values | {"amount": Value(str(amount.value))}):
                return found
        rates = found.get("tax_rate"), found.get("discount")
        rest = [each for each in numbers if each not in rates and not self._is_position(each)]
        if pair := find_product(amount, rest, self._amounts):
            return found | {"quantity": pair[0], "unit_price": pair[1]}
        if is_complete and (discount := self._discount_below(amount.row)):
            found.setdefault("discount", discount)
        if rest and _is_leading_count(rest[0]) and not heading_of(rest[0].span, self._amounts):
            found.setdefault("quantity", rest[0])
        return found

    def _is_position(self, number: Amount) -> bool:
        column = column_of(number.span, self._amounts)
        return bool(column) and column <= {"code", "number", "unknown"} and not number.is_money

    def _named_by_heading(self, number: Amount) -> str | None:
        column = column_of(number.span, self._amounts)
        is_rate = number.value <= th.MAX_TAX_RATE
        if "discount" in column:
            return "discount" if number.value else None
        if "tax" in column and not column & {"incl", "excl", "price"}:
            is_tax = "amount" in column or (number.is_money and "rate" not in column)
            return "tax_rate" if is_rate and (number.is_percent or not is_tax) else None
        if number.is_percent:
            is_cell = column == {"rate"} or not (
                column
                or number.span.phrase.unknown_words
                or "charge" in number.span.phrase.concepts
            )
            return "tax_rate" if is_rate and is_cell else None
        if "count" in column:
            return "quantity"
        is_price = column & {"price", "unit", "rate"} and number in self._amounts.money(number.row)
        return "unit_price" if is_price else None

    def _discount_below(self, row: Row) -> Amount | None:
        notes = takewhile(
            lambda each: each not in self._anchors, row.downwards(th.MAX_ROWS_TO_LABEL)
        )
        numbers = self._numbers_in([each for each in notes if "discount" in each.concepts])
        return next((number for number in numbers if number.is_percent), None)

    def _description(self, rows: list[Row], cuts: list[Span]) -> Span | None:
        """The text under the heading for descriptions, or else the longest text."""
        ranked = []
        for text in (t for row in rows for phrase in row.phrases for t in _without(phrase, cuts)):
            column = column_of(text, self._amounts)
            is_unit = _UNIT.fullmatch(text.text) or (column == {"unit"} and len(text.terms) == 1)
            if not is_unit and _LONG_WORD.search(_SIGN.sub("", text.text)):
                is_under = "description" in column and not column & {"code", "number"}
                ranked.append(((is_under, sum(map(str.isalpha, text.text))), text))
        return max(ranked, key=lambda each: each[0])[1] if ranked else None

    def _continued(self, description: Span) -> list[Span]:
        """A description with the further lines of its cell, in a table that has headings."""
        if not heading_of(description, self._amounts):
            return [description]
        free = takewhile(self._is_free, description.row.downwards(th.MAX_DESCRIPTION_ROWS))
        box, below = description.box, description.in_column(free, th.MAX_CELL_GAP)
        return [description, *takewhile(lambda e: abs(e.box.left - box.left) <= box.height, below)]


def _is_leading_count(number: Amount) -> bool:
    """A till prints the quantity first, with no heading."""
    follows = number.row.folded[number.span.end : number.span.end + 1]
    is_small = not number.has_decimals and number.value < th.MAX_TILL_QUANTITY
    return number.span.start == 0 and is_small and follows in (" ", "\t", "x")


def _reduces(step: Step, item: Fields) -> bool:
    """Whether it is a discount on the item above it, printed on a row of its own."""
    is_discount = step.amount.weight("discount") >= th.MIN_SUMMARY_LABEL and step.signed < 0
    return is_discount and "discount" not in item and step.amount.value < abs(item["amount"].number)


def _without(phrase: Span, cuts: list[Span]) -> Iterator[Span]:
    inside = sorted((c.start, c.end) for c in cuts if c.row is phrase.row and c.overlaps(phrase))
    start = phrase.start
    for end, following in [*inside, (phrase.end, phrase.end)]:
        text = Span(phrase.row, start, max(start, end)).stripped(" :@*×=$€£%-•|")
        if text.end > text.start:
            yield text
        start = following
