"""Find the amounts that may be the tax: single ones, and the lines of a breakdown by rate."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

from analysis.invoices import thresholds as th
from analysis.invoices.amounts import Amount, Amounts, lists_items
from analysis.invoices.checks import is_tax_on
from analysis.invoices.rows import Row


class TaxRow(NamedTuple):
    amount: Amount
    rate: Amount | None
    base: Amount | None  # only where arithmetic ties it to the amount

    @property
    def weight(self) -> float:
        return max(self.amount.weight("tax"), th.BREAKDOWN_WEIGHT if self.base else 0.0)


@dataclass(frozen=True)
class Tax:
    """One reading of the invoice's tax, as the sum of these rows."""

    rows: tuple[TaxRow, ...]

    @cached_property
    def value(self) -> Decimal:
        return sum((row.amount.value for row in self.rows), Decimal(0))

    @property
    def weight(self) -> float:
        return min(row.weight for row in self.rows)

    @property
    def is_labelled(self) -> bool:
        """Whether its labels are enough without arithmetic. A word that resembles one is not."""
        unrated = (row for row in self.rows if not (row.rate and row.rate.is_percent))
        is_guess = any("misread" in row.amount.concepts for row in unrated)
        return self.weight >= th.MIN_TAX_LABEL and not is_guess

    @cached_property
    def bases(self) -> list[Amount]:
        """Each row's base, or none if any is missing."""
        bases = [row.base for row in self.rows if row.base]
        return bases if len(bases) == len(self.rows) else []

    @property
    def rate(self) -> Decimal | None:
        """The rate on one base, which is the sum where central and state tax are listed apart."""
        rates = [row.rate.value for row in self.rows if row.rate and row.amount.value]
        return sum(rates, Decimal(0)) if rates else None

    def is_included_in(self, total: Decimal) -> bool:
        return bool(
            self.value and self.rate and is_tax_on(total - self.value, self.rate, self.value)
        )


def find_taxes(amounts: Amounts) -> list[Tax]:
    """Each row that gives a tax, and each run of such rows that stand together."""
    rows = [found for row in amounts.by_row for found in _tax_rows(row, amounts)]
    rows = rows[-th.MAX_TAX_CANDIDATES :]
    taxes = [Tax((row,)) for row in rows]
    ranked = sorted(rows, key=lambda row: row.weight)
    best = {(row.amount.row, row.amount.label or row.amount.heading): row for row in ranked}
    lines = sorted(best.values(), key=lambda row: row.amount.position)
    for first in range(len(lines)):
        for last in range(first + 1, min(first + th.MAX_TAX_RATES, len(lines))):
            if not _are_near(lines[last - 1].amount.row, lines[last].amount.row):
                break
            taxes.append(Tax(tuple(lines[first : last + 1])))
    return taxes


def _between_net_and_gross(money: list[Amount]) -> TaxRow | None:
    """Where the tax's heading or rate is illegible, it is still what parts net from gross."""
    for net, tax, gross in permutations(money if len(money) < th.MAX_TAX_RATES else [], 3):
        is_headed = net.weight("net") > 0.5 and gross.weight("total") > 0.5 and not tax.roles
        if is_headed and tax.value and net.value + tax.value == gross.value:
            return TaxRow(tax, None, net)
    return None


def _are_near(upper: Row, lower: Row) -> bool:
    is_near = upper is lower or upper in lower.upwards(th.MAX_ROWS_BETWEEN_TAXES)
    return is_near or upper.page.number + 1 == lower.page.number


def _tax_rows(row: Row, amounts: Amounts) -> Iterator[TaxRow]:
    numbers, money = amounts.by_row[row], amounts.money(row)
    if not money or len(numbers) > th.MAX_NUMBERS_IN_TAX_ROW:
        yield from (TaxRow(each, None, None) for each in numbers if each.weight("tax"))
        return
    rates = [each for each in numbers if each.value <= th.MAX_TAX_RATE and not each.currency]
    rates.sort(key=lambda each: not each.is_percent)
    heading = amounts.heading_row(row)
    about = row.concepts | (heading.concepts if heading else frozenset())
    is_item = heading and lists_items(heading) and not any("tax" in each.concepts for each in money)
    if "tax" in about and not is_item:
        for rate in rates:
            for base, tax in permutations([each for each in money if each is not rate], 2):
                is_exact = rate.value and tax.value and is_tax_on(base.value, rate.value, tax.value)
                is_zero = not (rate.value or tax.value) and base.value and tax.weight("tax")
                if is_exact or is_zero:
                    yield TaxRow(tax, rate, base)
                    return
    if tax_between := _between_net_and_gross(money):
        yield tax_between
        return
    for each in numbers:
        if each.weight("tax"):
            printed = (rate for rate in rates if rate is not each)
            yield TaxRow(
                each, next((r for r in printed if r.is_percent or not r.is_money), None), None
            )
