"""Find the line items: a run of amounts in one column that adds up to one of the sums."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate, pairwise, permutations, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from analysis.invoices import currencies
from analysis.invoices import thresholds as th
from analysis.invoices.amounts import Amount, Amounts, lists_items
from analysis.invoices.checks import ZERO, is_product, item_multiplies
from analysis.invoices.numbers import format_amount, format_number
from analysis.invoices.record import Fields, Value
from analysis.invoices.roles import Role
from analysis.invoices.rows import Row, Span, joined_value
from analysis.invoices.terms import Concepts
from analysis.invoices.totals import Step

_SUMMARY_ROLES: tuple[Role, ...] = "total", "net", "tax", "due", "payment", "change", "rounding"
_OWN_COLUMN = {"description", "count", "price", "amount", "total", "tax", "discount", "unit"}
_WORD = re.compile(r"[^\W\d_]{2}")
_SIGN = re.compile(currencies.SIGN)
_UNITS = re.compile(
    r"(?i)(?:x|ea|pcs?|stk|st|stück|std|hrs?|hours?|kg|units?|unit\(s\)|uds?|pz|nr|stuks?)\b\.?"
)


class Run(NamedTuple):
    steps: list[Step]
    target: Decimal | None  # the sum that they make, or None if they make none


class ItemFinder:
    def __init__(self, amounts: Amounts, used: set[Amount]) -> None:
        """`used` are the amounts that the record has as sums, taxes, adjustments or payments."""
        self.amounts = amounts
        taken = {amount.row for amount in used}
        self.summaries = {row for row in amounts.by_row if row in taken or self._is_summary(row)}
        self.rows = [row for row in amounts.by_row if amounts.money(row) and row not in taken]

    def find(self, targets: list[Decimal], sign: int, sums_at: tuple[int, ...] | None) -> Run:
        """`sign` is -1 where the sums are negative. The items are before them, or else after."""
        before = [row for row in self.rows if not sums_at or row.position < sums_at[:2]]
        after = [row for row in self.rows if sums_at and row.position[0] > sums_at[0]]
        run = self._find(before, targets, sign)
        later = self._find(after, targets, sign) if after and run.target is None else run
        return later if later.target is not None and len(later.steps) > 1 else run

    def _find(self, rows: list[Row], targets: list[Decimal], sign: int) -> Run:
        columns = [[self._step(each, sign) for each in column] for column in self._columns(rows)]
        chosen = set(rows)
        table = [self._step(amount, sign) for amount in self._table() if amount.row in chosen]
        in_table = {step.amount for step in table}
        runs = [
            Run(_without_stray_zeros(steps, in_table), target)
            for column in columns
            for target in dict.fromkeys(targets)
            for steps in _runs_with_sum(column, target)
            if not all(step.amount.row in self.summaries for step in steps)
        ]

        def rank(run: Run) -> tuple[int, bool]:
            listed = sum(step.amount in in_table for step in run.steps)
            strays = sum(step.amount.row in self.summaries for step in run.steps)
            return listed + len(run.steps) - 2 * strays, run.target == targets[0]

        best = max(runs, key=rank, default=None)
        # One stray amount that repeats a sum is not the items, where a table lists others.
        if best and (len(best.steps) > 1 or best.steps[0].amount in in_table or len(table) < 2):
            return best
        return Run(table, None)

    def describe(self, steps: list[Step], sign: int) -> list[Fields]:
        anchors = {step.amount.row for step in steps}
        # Where an item's text is on a row of its own, that row is on the same side for them all.
        above, below = (
            sum(
                bool(row and self._is_free(row, anchors) and _WORD.search(row.text)) for row in side
            )
            for side in ([row.above for row in anchors], [row.below for row in anchors])
        )
        is_text_above = above > below
        items: list[Fields] = []
        for step in steps:
            if items and _reduces(step, items[-1]):
                _apply_discount(items[-1], step, sign)
            else:
                items.append(self._item(step, sign, anchors, is_text_above))
        return items

    def _is_summary(self, row: Row) -> bool:
        money = self.amounts.money(row)
        if not money:
            return False
        last = money[-1]
        if last.weight("aside") >= th.SURE_LABEL or last.weight("previous") >= th.SURE_LABEL:
            return True
        if last.label and row.text[: last.label.start].strip() and len(money) > 1:
            return False  # a word in one of an item's cells
        weight = max(last.weight(role) for role in _SUMMARY_ROLES)
        if "total" in last.concepts and not (last.label and last.label.unknown_words):
            return True
        return weight >= th.MIN_SUMMARY_LABEL and not self._product(last, [row])

    @staticmethod
    def _step(amount: Amount, sign: int) -> Step:
        is_discount = amount.weight("discount") >= th.MIN_SUMMARY_LABEL and amount.label
        return Step(amount, -amount.value if is_discount else amount.signed * sign)

    def _columns(self, rows: list[Row]) -> list[list[Amount]]:
        """The last amount of each row, and each set of amounts that are in line."""
        # An item may be named like a sum, as "City tax" is, so one reading keeps those rows.
        every = [self.amounts.money(row)[-1] for row in rows]
        every = [
            each
            for each in every
            if not each.concepts & {"total", "sub", "carry", "due"} or "unknown" in each.concepts
        ]
        rows = [row for row in rows if row not in self.summaries]
        last = [self.amounts.money(row)[-1] for row in rows]
        # Notes between the items may have amounts too, but after a colon or with no other cells.
        columns = [
            last,
            [each for each in last if len(each.row.phrases) > 2 and not _follows_colon(each)],
        ]
        aligned: list[list[Amount]] = []
        for amount in (each for row in rows for each in self.amounts.money(row)):
            box = amount.span.box
            found = (c for c in aligned if c[-1].span.box.x_overlap(box) > 0)
            column = next((each for each in found if each[-1].row is not amount.row), None)
            if column:
                column.append(amount)
            elif len(aligned) < th.MAX_COLUMNS:
                aligned.append([amount])
        columns.append([each for each in last if self._is_priced(each)])
        return [*columns, *sorted(aligned, key=lambda column: -column[0].span.box.right), every]

    def _is_priced(self, amount: Amount) -> bool:
        is_free = not amount.value and len(self.amounts.by_row[amount.row]) > 2
        return not _follows_colon(amount) and bool(is_free or self._product(amount, [amount.row]))

    def _table(self) -> list[Amount]:
        """The amounts under a heading such as "Amount", or on a till roll those before the sums."""
        found: list[Amount] = []
        ended: set[Row | None] = set()
        for row in self.amounts.by_row:
            heading, money = self.amounts.heading_row(row), self.amounts.money(row)
            if row in self.summaries and (found or heading):
                ended.add(heading)
            elif money and heading and heading not in ended and lists_items(heading):
                money = [each for each in money if not _follows_colon(each)]
                sums = [each for each in money if self._column(each) & {"amount", "total", "net"}]
                found += [each for each in sums if "price" not in self._column(each)][-1:] or (
                    money[-1:]
                    if row.is_scanned or not heading.concepts & {"amount", "total"}
                    else []
                )
        if found or not self.summaries:
            return found
        end = min(row.position for row in self.summaries)
        before = takewhile(lambda row: row.position < end, self.rows)
        last = [self.amounts.money(row)[-1] for row in before if _WORD.search(row.text)]
        return [
            each for each in last if _ends_row(each) and not each.concepts <= {"count", "price"}
        ]

    def _column(self, amount: Amount) -> Concepts:
        heading = self._heading(amount.span)
        return heading.concepts if heading else frozenset()

    def _heading(self, span: Span) -> Span | None:
        row = self.amounts.heading_row(span.row)
        if not row or not lists_items(row):
            return None
        cells = row.phrases
        if len(cells) < len(span.row.phrases) or len(cells) < 3:
            cells = [part for cell in cells for part in _split_heading(cell)]
        if all(each.box.x_overlap(span.box) <= 0 for each in cells):  # a heading of two lines
            beside = [
                each for each in (row.above, row.below) if each and not self.amounts.by_row[each]
            ]
            cells = cells + [
                p for each in beside for p in each.phrases if p.concepts & th.HEADING_CONCEPTS
            ]
        cell = max(cells, key=lambda each: each.box.x_overlap(span.box))
        return (
            cell
            if cell.box.x_overlap(span.box) > -th.MAX_HEADING_OFFSET * span.box.height
            else None
        )

    def _is_free(self, row: Row, anchors: set[Row]) -> bool:
        """Whether the row can be part of an item whose amount is on another row."""
        is_heading = self.amounts.heading_row(row) is row
        return not (is_heading or row in anchors or row in self.summaries)

    def _item(self, step: Step, sign: int, anchors: set[Row], is_text_above: bool) -> Fields:
        amount = step.amount
        row = amount.row
        beside = [each for each in (row.above, row.below) if each and self._is_free(each, anchors)]
        rows = [
            row,
            *(each for each in beside if each.box.y_overlap(row.box) > 0.2 * row.box.height),
        ]
        other = row.above if is_text_above else row.below
        if not self._product(amount, rows):
            near = sorted(beside, key=lambda each: each is not other)
            rows += [r for r in near if r not in rows and self._product(amount, [*rows, r])][:1]
        item = self._numbers(amount, rows)
        if "discount" not in item and not self._product(amount, rows):  # "(Discount 10%)" below it
            notes = takewhile(lambda each: each not in anchors, row.downwards(th.MAX_ROWS_TO_LABEL))
            rates = [
                a
                for r in notes
                if "discount" in r.concepts
                for a in self.amounts.by_row[r]
                if a.is_percent
            ]
            item |= {"discount": rates[0]} if rates and "unit_price" in item else {}
        if not self._description(rows, amount, item) and other and other in beside:
            rows.append(other)
        fields: Fields = {}
        if description := self._description(rows, amount, item):
            fields["description"] = joined_value(self._continued(description, anchors), " ")
        for name, number in item.items():
            fields[name] = self._value(name, number)
        fields["amount"] = amount.span.to_value(
            format_amount(step.signed * sign), self._heading(amount.span)
        )
        return fields

    def _value(self, name: str, number: Amount) -> Value:
        text = (
            format_amount(number.signed) if name == "unit_price" else format_number(number.signed)
        )
        if name == "discount":
            text = format_number(number.value) + "%" * number.is_percent
        return number.span.to_value(text, self._heading(number.span))

    def _numbers(self, amount: Amount, rows: list[Row]) -> dict[str, Amount]:
        """The quantity, unit price, discount and tax rate: by arithmetic, or else by heading."""
        numbers = self._others(amount, rows)
        found: dict[str, Amount] = {}
        for number in numbers:
            column = self._column(number)
            is_rate = number.value <= th.MAX_TAX_RATE and (
                number.is_percent or "amount" not in column
            )
            if "discount" in column:
                found |= {"discount": number} if number.value else {}
            elif "tax" in column and not column & {"incl", "excl", "price"}:
                is_tax = number.is_money and "rate" not in column
                found |= {"tax_rate": number} if is_rate and not is_tax else {}
            elif number.is_percent:
                found |= {"tax_rate": number} if is_rate and not column - {"rate"} else {}
            elif "count" in column:
                found.setdefault("quantity", number)
            elif column & {"price", "unit", "rate"} and number in self.amounts.money(number.row):
                found.setdefault("unit_price", number)
        if {"quantity", "unit_price"} <= found.keys():
            values = {name: self._value(name, each) for name, each in found.items()}
            if item_multiplies(values | {"amount": Value(str(amount.value))}):
                return found
        rest = [
            each for each in numbers if each not in (found.get("tax_rate"), found.get("discount"))
        ]
        if pair := self._product(amount, rows, rest):
            return found | {"quantity": pair[0], "unit_price": pair[1]}
        leading = [
            n
            for n in rest
            if not (n.span.start or n.has_decimals) and n.value < 100 and _stands_alone(n)
        ]
        if leading and not self._heading(leading[0].span):
            found.setdefault("quantity", leading[0])
        return found

    def _others(self, amount: Amount, rows: list[Row]) -> list[Amount]:
        numbers = [each for row in rows for each in self.amounts.by_row[row] if each is not amount]
        return numbers[-th.MAX_NUMBERS_IN_ITEM :]

    def _product(
        self, amount: Amount, rows: list[Row], numbers: list[Amount] | None = None
    ) -> tuple[Amount, Amount] | None:
        """The quantity and the price, among the numbers of an item, whose product is its amount."""
        numbers = self._others(amount, rows) if numbers is None else numbers
        pairs = [
            (quantity, price)
            for quantity, price in permutations([n for n in numbers if not n.is_percent], 2)
            if amount.value
            and price in self.amounts.money(price.row)
            and not quantity.currency
            and is_product(quantity.value, price.value, amount.value)
        ]

        def rank(pair: tuple[Amount, Amount]) -> tuple[bool, bool, bool, bool, int]:
            quantity, price = pair
            is_whole, is_first = not quantity.value % 1, quantity.position < price.position
            is_counted = "count" in self._column(quantity) or bool(
                _UNITS.match(quantity.row.text[quantity.span.end :].lstrip())
            )
            return is_counted, not quantity.has_decimals, is_whole, is_first, quantity.span.start

        return max(pairs, key=rank, default=None)

    def _description(self, rows: list[Row], amount: Amount, item: dict[str, Amount]) -> Span | None:
        """The text under the heading for descriptions, or else the longest text."""
        cuts = [each.span for each in (amount, *item.values())]
        texts = [text for row in rows for phrase in row.phrases for text in _without(phrase, cuts)]

        def rank(text: Span) -> tuple[bool, int]:
            heading = self._heading(text)
            is_under = heading and heading.concepts & {"description", "code", "number"} == {
                "description"
            }
            return bool(is_under), sum(map(str.isalpha, text.text))

        worded = [text for text in texts if re.search(r"[^\W\d_]{3}", _SIGN.sub("", text.text))]
        worded = [
            text for text in worded if not (_UNITS.fullmatch(text.text) or self._is_unit(text))
        ]
        return max(worded, key=rank, default=None)

    def _is_unit(self, text: Span) -> bool:
        heading = self._heading(text)
        return heading is not None and heading.concepts == {"unit"} and len(text.terms) == 1

    def _continued(self, description: Span, anchors: set[Row]) -> list[Span]:
        """A description with the further lines of its cell, in a table that has headings."""
        spans = [description]
        if not self._heading(description):
            return spans
        below = description.row.downwards(th.MAX_DESCRIPTION_ROWS)
        free = takewhile(lambda row: self._is_free(row, anchors), below)
        for phrase in description.in_column(free, th.MAX_CELL_GAP):
            if abs(phrase.box.left - description.box.left) > description.box.height:
                break
            spans.append(phrase)
        return spans


def _split_heading(cell: Span) -> list[Span]:
    """Headings that are set close together are one phrase, with a space between two of them."""
    starts = [term.start for term in cell.terms[1:] if cell.row.text[term.start - 1] == " "]
    kept = [at for at in starts if Span(cell.row, at, cell.end).terms[0].concepts & _OWN_COLUMN]
    edges = [cell.start, *kept, cell.end]
    return [Span(cell.row, start, end).stripped() for start, end in pairwise(edges)]


def _without_stray_zeros(steps: list[Step], in_table: set[Amount]) -> list[Step]:
    kept = [index for index, step in enumerate(steps) if step.signed or step.amount in in_table]
    return steps[kept[0] : kept[-1] + 1]


def _stands_alone(number: Amount) -> bool:
    return number.row.folded[number.span.end : number.span.end + 1] in (" ", "\t", "x")


def _ends_row(amount: Amount) -> bool:
    """Whether it is in cents, with no more after it than a currency or a tax code."""
    return amount.value.as_tuple().exponent == -2 and len(amount.row.text) - amount.span.end < 6


def _reduces(step: Step, item: Fields) -> bool:
    """Whether it is a discount on the item above it, printed on a row of its own."""
    is_discount = step.amount.weight("discount") >= th.MIN_SUMMARY_LABEL and step.signed < 0
    return is_discount and "discount" not in item and step.amount.value < abs(item["amount"].number)


def _apply_discount(item: Fields, step: Step, sign: int) -> None:
    item["discount"] = step.amount.to_value(step.amount.value)
    amount = item.pop("amount")
    item["amount"] = replace(amount, value=format_amount(amount.number + step.signed * sign))


def _follows_colon(amount: Amount) -> bool:
    return amount.row.text[: amount.span.start].rstrip().endswith(":")


def _without(phrase: Span, cuts: list[Span]) -> Iterator[Span]:
    start = phrase.start
    inside = [cut for cut in cuts if cut.row is phrase.row and cut.overlaps(phrase)]
    for cut in [
        *sorted(inside, key=lambda cut: cut.start),
        Span(phrase.row, phrase.end, phrase.end),
    ]:
        text = Span(phrase.row, start, max(start, cut.start)).stripped(" :@*×=$€£%-•|")
        if text.end > text.start:
            yield text
        start = cut.end


def _runs_with_sum(column: list[Step], target: Decimal) -> Iterator[list[Step]]:
    """The runs of consecutive amounts that make the target. A long one may leave one out."""
    if not target:
        return
    sums = [ZERO, *accumulate(step.signed for step in column)]
    starts = {total: index for index, total in reversed(list(enumerate(sums)))}
    found = 0
    for end in range(len(column), 0, -1):
        if (start := starts.get(sums[end] - target, end)) < end and found < th.MAX_CANDIDATES:
            found += 1
            yield column[start:end]
    if not found and len(column) > th.MIN_ITEMS_TO_SKIP_ONE:
        extra = [index for index, step in enumerate(column) if sums[-1] - step.signed == target]
        if extra and column[extra[-1]].amount.roles:
            yield column[: extra[-1]] + column[extra[-1] + 1 :]
