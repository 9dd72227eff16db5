"""Find the line items: a run of amounts in one column that adds up to one of the sums."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from analysis.invoices import thresholds as th
from analysis.invoices.amounts import Amount, Amounts
from analysis.invoices.checks import ZERO
from analysis.invoices.item_fields import ItemReader
from analysis.invoices.item_rows import ItemRows, follows_colon
from analysis.invoices.record import Fields
from analysis.invoices.rows import Row
from analysis.invoices.totals import Step


class Run(NamedTuple):
    steps: list[Step]
    target: Decimal | None  # the sum that they make, or None if they make none


class ItemFinder:
    def __init__(self, amounts: Amounts, used: set[Amount], sign: int = 1) -> None:
        """`used` have another place in the record. `sign` is -1 where the sums are negative."""
        self._amounts, self._sign = amounts, sign
        self._layout = ItemRows(amounts, used)

    def find(self, targets: list[Decimal], sums: Row | None = None) -> Run:
        """The items are before the row of the sums, or else on the pages after it."""
        before = [row for row in self._layout.rows if not sums or row.position < sums.position]
        after = [row for row in self._layout.rows if sums and row.page.number > sums.page.number]
        run = self._find(before, targets)
        later = self._find(after, targets) if after and run.target is None else run
        return later if later.target is not None and len(later.steps) > 1 else run

    def describe(self, steps: list[Step]) -> list[Fields]:
        return ItemReader(self._amounts, steps, self._layout.summaries).read(self._sign)

    def _find(self, rows: list[Row], targets: list[Decimal]) -> Run:
        chosen = set(rows)
        table = [self._step(amount) for amount in self._layout.listed if amount.row in chosen]
        listed = {step.amount for step in table}
        runs = [
            Run(_without_stray_zeros(steps, listed), target)
            for column in self._columns(rows)
            for target in targets
            for steps in _runs_with_sum(list(map(self._step, column)), target)
            if not all(step.amount.row in self._layout.summaries for step in steps)
        ]

        def rank(run: Run) -> tuple[int, bool]:
            in_table = sum(step.amount in listed for step in run.steps)
            strays = sum(step.amount.row in self._layout.summaries for step in run.steps)
            return in_table + len(run.steps) - 2 * strays, run.target == targets[0]

        best = max(runs, key=rank, default=None)
        return best if best and self._covers(best, table) else Run(table, None)

    def _covers(self, run: Run, table: list[Step]) -> bool:
        """Whether it leaves out none of the table's items, but for a breakdown of the same sum."""
        rows = {step.amount.row for step in run.steps}
        if len(rows) == 1 and len(table) > 1 and rows.isdisjoint(s.amount.row for s in table):
            return False  # a stray amount that repeats a sum
        others = [step for step in table if step.amount.row not in rows]
        priced = sum(step.signed for step in others if self._layout.is_priced(step.amount))
        return priced in (ZERO, run.target)

    def _step(self, amount: Amount) -> Step:
        is_discount = amount.label and amount.weight("discount") >= th.MIN_SUMMARY_LABEL
        return Step(amount, -amount.value if is_discount else amount.signed * self._sign)

    def _columns(self, rows: list[Row]) -> Iterator[list[Amount]]:
        """Each reading of which amounts could be those of the items."""
        plain = [row for row in rows if row not in self._layout.summaries]
        last = [self._amounts.money(row)[-1] for row in plain]
        yield last
        # Notes between the items may have amounts too, but after a colon or with no other cells.
        yield [each for each in last if len(each.row.phrases) > 2 and not follows_colon(each)]
        yield list(filter(self._layout.is_priced, last))
        yield from _aligned([each for row in plain for each in self._amounts.money(row)])
        # An item may be named like a sum, as "Room tax" is.
        every = (self._amounts.money(row)[-1] for row in rows)
        sums = {"total", "sub", "carry", "due", "balance"}
        named = [each for each in every if "unknown" in each.concepts or not each.concepts & sums]
        yield named
        yield from _aligned(named)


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
