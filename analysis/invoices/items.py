"""Find the line items: a run of amounts in one column that adds up to one of the sums."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate, takewhile
from typing import NamedTuple

from analysis.invoices import thresholds as th
from analysis.invoices.amounts import Amount, Amounts, lists_items
from analysis.invoices.checks import ZERO
from analysis.invoices.columns import column_of
from analysis.invoices.item_fields import WORD, ItemReader, find_product
from analysis.invoices.record import Fields
from analysis.invoices.roles import Role
from analysis.invoices.rows import Row
from analysis.invoices.totals import Step

_SUMMARY_ROLES: tuple[Role, ...] = "total", "net", "tax", "due", "payment", "change", "rounding"


class Run(NamedTuple):
    steps: list[Step]
    target: Decimal | None  # the sum that they make, or None if they make none


class ItemFinder:
    def __init__(self, amounts: Amounts, used: set[Amount], sign: int = 1) -> None:
        """`used` have another place in the record. `sign` is -1 where the sums are negative."""
        self._amounts, self._sign = amounts, sign
        taken = {amount.row for amount in used if not self._is_in_item(amount)}
        self._summaries = {row for row in amounts.by_row if row in taken or self._is_summary(row)}
        self._rows = [row for row in amounts.by_row if amounts.money(row) and row not in taken]
        self._listed = self._table() or self._till_roll()

    def find(self, targets: list[Decimal], sums: Row | None = None) -> Run:
        """The items are before the row of the sums, or else on the pages after it."""
        before = [row for row in self._rows if not sums or row.position < sums.position]
        after = [row for row in self._rows if sums and row.page.number > sums.page.number]
        run = self._find(before, targets)
        later = self._find(after, targets) if after and run.target is None else run
        return later if later.target is not None and len(later.steps) > 1 else run

    def describe(self, steps: list[Step]) -> list[Fields]:
        return ItemReader(self._amounts, steps, self._summaries).read(self._sign)

    def _find(self, rows: list[Row], targets: list[Decimal]) -> Run:
        chosen = set(rows)
        table = [self._step(amount) for amount in self._listed if amount.row in chosen]
        listed = {step.amount for step in table}
        runs = [
            Run(_without_stray_zeros(steps, listed), target)
            for column in self._columns(rows)
            for target in targets
            for steps in _runs_with_sum(list(map(self._step, column)), target)
            if not all(step.amount.row in self._summaries for step in steps)
        ]

        def rank(run: Run) -> tuple[int, bool]:
            in_table = sum(step.amount in listed for step in run.steps)
            strays = sum(step.amount.row in self._summaries for step in run.steps)
            return in_table + len(run.steps) - 2 * strays, run.target == targets[0]

        best = max(runs, key=rank, default=None)
        return best if best and self._covers(best, table) else Run(table, None)

    def _covers(self, run: Run, table: list[Step]) -> bool:
        """Whether it leaves out none of the table's items, but for a breakdown of the same sum."""
        rows = {step.amount.row for step in run.steps}
        if len(rows) == 1 and len(table) > 1 and rows.isdisjoint(s.amount.row for s in table):
            return False  # a stray amount that repeats a sum
        others = [step for step in table if step.amount.row not in rows]
        priced = sum(step.signed for step in others if self._is_priced(step.amount))
        return priced in (ZERO, run.target)

    def _step(self, amount: Amount) -> Step:
        is_discount = amount.label and amount.weight("discount") >= th.MIN_SUMMARY_LABEL
        return Step(amount, -amount.value if is_discount else amount.signed * self._sign)

    def _is_in_item(self, amount: Amount) -> bool:
        """The net amount and tax of an invoice with one item may be printed only in its row."""
        heading = self._amounts.heading_row(amount.row)
        is_listed = (
            heading
            and lists_items(heading)
            and max(amount.weight("total"), amount.weight("net")) < th.SURE_LABEL
        )
        return bool(is_listed) and any(map(self._is_priced, self._amounts.money(amount.row)))

    def _is_summary(self, row: Row) -> bool:
        if not (money := self._amounts.money(row)):
            return False
        last = money[-1]
        if max(last.weight("aside"), last.weight("previous")) >= th.SURE_LABEL:
            return True
        if last.label and row.text[: last.label.start].strip() and len(money) > 1:
            return False  # the label is a word in one of an item's cells
        if last.label and "total" in last.concepts and not last.label.unknown_words:
            return True
        is_labelled = max(map(last.weight, _SUMMARY_ROLES)) >= th.MIN_SUMMARY_LABEL
        return is_labelled and not find_product(last, self._amounts.by_row[row], self._amounts)

    def _is_priced(self, amount: Amount) -> bool:
        numbers = self._amounts.by_row[amount.row]
        is_free = not amount.value and len(numbers) > 2
        is_priced = is_free or find_product(amount, numbers, self._amounts)
        return bool(is_priced) and not _follows_colon(amount)

    def _columns(self, rows: list[Row]) -> Iterator[list[Amount]]:
        """Each reading of which amounts could be those of the items."""
        plain = [row for row in rows if row not in self._summaries]
        last = [self._amounts.money(row)[-1] for row in plain]
        yield last
        # Notes between the items may have amounts too, but after a colon or with no other cells.
        yield [each for each in last if len(each.row.phrases) > 2 and not _follows_colon(each)]
        yield list(filter(self._is_priced, last))
        yield from _aligned([each for row in plain for each in self._amounts.money(row)])
        # An item may be named like a sum, as "Room tax" is.
        every = (self._amounts.money(row)[-1] for row in rows)
        sums = {"total", "sub", "carry", "due", "balance"}
        named = [each for each in every if "unknown" in each.concepts or not each.concepts & sums]
        yield named
        yield from _aligned(named)

    def _table(self) -> list[Amount]:
        """The amounts under a heading such as "Amount", down to the first sum."""
        found: list[Amount] = []
        ended: set[Row | None] = set()
        for row in self._amounts.by_row:
            heading = self._amounts.heading_row(row)
            if row in self._summaries:
                ended.add(heading)
            elif heading and heading not in ended and lists_items(heading):
                money = [each for each in self._amounts.money(row) if not _follows_colon(each)]
                is_headed = heading.concepts & {"amount", "total"} and not row.is_scanned
                found += (list(filter(self._is_under_amount, money)) or money * (not is_headed))[
                    -1:
                ]
        return found

    def _is_under_amount(self, amount: Amount) -> bool:
        column = column_of(amount.span, self._amounts)
        return bool(column & {"amount", "total", "net"}) and "price" not in column

    def _till_roll(self) -> list[Amount]:
        """Without headings, the prices that end the rows before the first sum."""
        end = min((row.position for row in self._summaries), default=(0, 0))
        before = takewhile(lambda row: row.position < end, self._rows)
        last = [self._amounts.money(row)[-1] for row in before if WORD.search(row.text)]
        return [each for each in last if _ends_row(each) and each.concepts - {"count", "price"}]


def _aligned(amounts: list[Amount]) -> list[list[Amount]]:
    """Each set of amounts that stand one under the other, from the right."""
    columns: list[list[Amount]] = []
    for amount in amounts:
        over = (c for c in columns if c[-1].span.box.x_overlap(amount.span.box) > 0)
        if column := next((each for each in over if each[-1].row is not amount.row), None):
            column.append(amount)
        elif len(columns) < th.MAX_COLUMNS:
            columns.append([amount])
    return sorted(columns, key=lambda column: -column[0].span.box.right)


def _without_stray_zeros(steps: list[Step], listed: set[Amount]) -> list[Step]:
    kept = [index for index, step in enumerate(steps) if step.signed or step.amount in listed]
    return steps[kept[0] : kept[-1] + 1]


def _ends_row(amount: Amount) -> bool:
    """Whether it is in cents, with no more after it than a currency or a tax code."""
    rest = len(amount.row.text) - amount.span.end
    return amount.value.as_tuple().exponent == -2 and rest <= th.MAX_CHARACTERS_AFTER_PRICE


def _follows_colon(amount: Amount) -> bool:
    return amount.row.text[: amount.span.start].rstrip().endswith(":")


def _runs_with_sum(column: list[Step], target: Decimal) -> Iterator[list[Step]]:
    """The runs of consecutive amounts that make the target. A long one may leave out a sum."""
    if not target:
        return
    sums = [ZERO, *accumulate(step.signed for step in column)]
    starts = {total: index for index, total in reversed(list(enumerate(sums)))}
    ends = [end for end in range(len(column), 0, -1) if starts.get(sums[end] - target, end) < end]
    for end in ends[: th.MAX_CANDIDATES]:
        yield column[starts[sums[end] - target] : end]
    if not ends and len(column) > th.MIN_ITEMS_TO_SKIP_ONE:
        extra = [index for index, step in enumerate(column) if sums[-1] - step.signed == target]
        if extra and column[extra[-1]].amount.roles:
            yield column[: extra[-1]] + column[extra[-1] + 1 :]
