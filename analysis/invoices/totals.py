"""Choose the total, net amount and tax together, by their labels and by arithmetic.

Every amount that could be the total is a candidate. It scores for its label, and for each way in
which other printed amounts lead to it or follow from it. It loses where it leads on to a later sum.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import combinations, product, takewhile
from typing import NamedTuple

from analysis.invoices import thresholds as th
from analysis.invoices.amounts import Amount, Amounts
from analysis.invoices.checks import ZERO, is_tax_on
from analysis.invoices.numbers import CENT
from analysis.invoices.roles import Role
from analysis.invoices.rows import Span
from analysis.invoices.taxes import Tax, find_taxes

Signs = dict[Role, tuple[int, ...]]
_BEFORE_TOTAL: Signs = {"discount": (-1,), "withheld": (-1,), "charge": (1,), "rounding": (1, -1)}
_AFTER_TOTAL: Signs = _BEFORE_TOTAL | {"payment": (-1,), "commission": (-1,), "previous": (1, -1)}
_BALANCE: Signs = {"previous": (1, -1), "payment": (-1,)}


class Step(NamedTuple):
    """An amount that is added on the way from one sum to the next."""

    amount: Amount
    signed: Decimal


Steps = tuple[Step, ...]


class Equation(NamedTuple):
    """The net amount, plus the tax and the steps, is the total."""

    net: tuple[Amount, ...]  # one amount, or the bases of the rates
    tax: Tax | None
    steps: Steps
    score: float

    @property
    def net_value(self) -> Decimal:
        return sum((each.value for each in self.net), ZERO)

    @property
    def adds_something(self) -> bool:
        return bool(self.steps or (self.tax and self.tax.value))


@dataclass
class Candidate:
    """One value for the total, with the evidence for it."""

    prints: list[Amount]  # wherever that value is printed, the best labelled first
    equations: list[Equation] = field(default_factory=list)  # the best first
    payments: Steps = ()
    score: float = 0.0
    is_subtotal: bool = False

    @property
    def amount(self) -> Amount:
        return self.prints[0]

    @property
    def value(self) -> Decimal:
        return self.amount.value

    @property
    def is_taxed(self) -> bool:
        return any(each.tax and each.tax.value for each in self.equations)


class Totals:
    def __init__(self, amounts: Amounts) -> None:
        self.amounts, self.taxes = amounts, find_taxes(amounts)
        self._nets = _last(amounts.with_role("net"), "net")
        self.payments = _last(amounts.with_role("payment", 0.4), "payment")
        self.changes = _last(amounts.with_role("change"), "change")
        self.stepping = [a for a in amounts.all if a.value and a.roles.keys() & _AFTER_TOTAL]
        self._has_money = any(each.is_money for each in amounts.all)
        self._near_taxes = self._amounts_near_taxes()
        self.candidates = self._candidates()
        for candidate in self.candidates:
            candidate.equations = sorted(self._equations(candidate), key=lambda each: -each.score)
            candidate.payments = self._paying(candidate)
        self._mark_subtotals()
        self._mark_parts()
        for candidate in self.candidates:
            candidate.score = self._score(candidate)
        self.candidates.sort(key=lambda each: (each.score, each.value), reverse=True)

    @property
    def best(self) -> Candidate | None:
        is_found = self.candidates and self.candidates[0].score >= th.MIN_TOTAL_SCORE
        return self.candidates[0] if is_found else None

    def subtotals(self, of: Amount) -> Iterator[tuple[Amount, Steps]]:
        """The earlier sums, with the discounts and charges that lead from each to this one."""
        earlier = [each for each in self.amounts.with_role("net") if each.position < of.position]
        for start in reversed(earlier[-th.MAX_CANDIDATES :]):
            steps = self._path(start, of, _BEFORE_TOTAL)
            if start.value != of.value and (
                steps or "sub" in (start.label or start.heading or start.span).concepts
            ):
                yield start, steps

    def amount_due(self, total: Candidate) -> tuple[Amount, Steps] | None:
        """What is left to pay, with the steps from the total where they are printed."""
        labelled = _last(self.amounts.with_role("due"), "due")
        for due in sorted(labelled, key=lambda each: each.value == total.value):
            for start in total.prints if due.value != total.value else ():
                if steps := self._path(start, due, _AFTER_TOTAL):
                    return due, steps
            # An earlier balance and its payment are usually listed above the new charges.
            earlier = self.amounts.with_role("previous", th.MIN_SUMMARY_LABEL)[: th.MAX_PARTS]
            for first in earlier if due.value != total.value else ():
                start = replace(total.amount, span=Span(first.row, 0, 0))
                if steps := self._path(start, due, _BALANCE):
                    return due, steps
        sure = [due for due in labelled if due.weight("due") >= th.SURE_LABEL]
        if not sure:
            return None
        due = next((each for each in sure if each.value == total.value), sure[0])
        # A prepayment may be listed elsewhere, such as in a table of payments.
        for each in self.amounts.all if due.value else ():
            if each.value == total.value - due.value and each.value and each is not due:
                near = (each.row, *each.row.upwards(th.MAX_ROWS_TO_LABEL))
                if (
                    each.is_money
                    and not each.weight("tax")
                    and any("paid" in r.concepts for r in near)
                ):
                    return due, (Step(each, -each.value),)
        return due, ()

    def tax_by_label(self, total: Candidate) -> Tax | None:
        """The best tax where no equation gives one."""
        taxes = [
            tax
            for tax in self.taxes
            if tax.value <= total.value * th.MAX_TAX_SHARE
            and (tax.is_labelled or tax.is_included_in(total.value))
            and len({row.amount.value for row in tax.rows}) == len(tax.rows)
            and not any(row.amount.weight("tax") > 1 for row in tax.rows[1:])
        ]

        def rank(tax: Tax) -> tuple[bool, float, int]:
            return tax.is_included_in(total.value), max(tax.weight, 1.0), len(tax.rows)

        return max(taxes, key=rank, default=None)

    def net_by_label(self, total: Candidate) -> Amount | None:
        sure = (net for net in self._nets if net.weight("net") >= th.SURE_LABEL)
        return next((net for net in sure if net.value and net is not total.amount), None)

    def _candidates(self) -> list[Candidate]:
        prints: dict[Decimal, list[Amount]] = defaultdict(list)
        for amount in self.amounts.all:
            is_labelled = amount.label and amount.concepts & {"total", "due"}
            if amount.is_money or (amount.roles and (is_labelled or not self._has_money)):
                prints[amount.value].append(amount)
        for each in prints.values():
            each.sort(
                key=lambda a: (a.weight("total"), not a.weight("payment"), a.position), reverse=True
            )
        labelled = _last([each[0] for each in prints.values() if each[0].weight("total")], "total")
        unlabelled = (value for value, each in prints.items() if any(not a.roles for a in each))
        largest = sorted(unlabelled, reverse=True)[: th.MAX_UNLABELLED_CANDIDATES]
        values = dict.fromkeys([each.value for each in labelled] + largest)
        return [Candidate(prints[value]) for value in values]

    def _equations(self, total: Candidate) -> Iterator[Equation]:
        end = max(total.prints, key=lambda each: (each.weight("total") > 0.5, each.position))
        starts: list[tuple[tuple[Amount, ...], float]] = [
            ((net,), net.weight("net")) for net in self._nets if net is not total.amount
        ]
        starts += [(tuple(tax.bases), th.BREAKDOWN_WEIGHT) for tax in self.taxes if tax.bases]
        starts += [((net,), 0.0) for net in self._near_taxes.get(total.value, [])]
        by_value: dict[Decimal, list[Tax | None]] = defaultdict(list, {ZERO: [None]})
        for reading in self.taxes:
            by_value[reading.value].append(reading)
        for net, weight in starts:
            value = sum(each.value for each in net)
            for steps in self._step_sets(net[0], end, _BEFORE_TOTAL):
                rest = total.value - value - sum(step.signed for step in steps)
                for error in (ZERO, CENT, -CENT):
                    for tax in by_value.get(rest + error, ()):
                        if (tax and tax.value) or (weight and not error):
                            yield from self._scored(Equation(net, tax, steps, weight), total, error)

    def _scored(self, equation: Equation, total: Candidate, error: Decimal) -> Iterator[Equation]:
        net, tax, steps, net_weight = equation
        used = [*net, *(s.amount for s in steps), *(r.amount for r in (tax.rows if tax else ()))]
        if len(set(used)) < len(used) or total.amount in used or not equation.net_value:
            return
        if tax and tax.value > total.value * th.MAX_TAX_SHARE:
            return
        score = th.LABEL_IN_EQUATION * (net_weight + (tax.weight if tax else 0.0))
        if tax and tax.value:
            score += th.TAX_EQUATION_SCORE - th.STEP_COST * (len(tax.rows) - 1) / 2
            bases = equation.net_value, total.value - tax.value
            if (
                len(tax.rows) == 1
                and tax.rate
                and not any(is_tax_on(b, tax.rate, tax.value) for b in bases)
            ):
                score -= th.WRONG_RATE_COST
        else:
            score += th.STEP_EQUATION_SCORE if steps else th.REPEAT_SCORE
        yield equation._replace(
            score=score - th.STEP_COST * (len(steps) + len(net) - 1 + 2 * bool(error))
        )

    def _amounts_near_taxes(self) -> dict[Decimal, list[Amount]]:
        """What may be a net amount without a label, by the total that it makes with the tax."""
        found: dict[Decimal, list[Amount]] = defaultdict(list)
        for tax in (tax for tax in self.taxes if tax.value):
            row = tax.rows[0].amount.row
            for each in (each for r in (row, *row.upwards(2)) for each in self.amounts.money(r)):
                if not each.weight("net") and each not in found[each.value + tax.value]:
                    found[each.value + tax.value].append(each)
        return found

    def _step_sets(self, start: Amount, end: Amount, signs: Signs) -> Iterator[Steps]:
        """Each choice among the adjustments that are printed between two sums, the fewest first."""
        between = [
            [Step(each, sign * each.value) for sign in found]
            for each in self.stepping
            if start.position < each.position < end.position
            and (found := {sign for role in each.roles for sign in signs.get(role, ())})
        ][-th.MAX_STEPS :]
        if (
            "charge" in signs
            and start.weight("net") >= th.SURE_LABEL
            and end.weight("total") > th.MIN_TOTAL_LABEL
        ):
            # Between a subtotal and the total, an amount is an adjustment whatever it is called.
            rows = list(
                takewhile(lambda row: row is not end.row, start.row.downwards(th.MAX_SUMMARY_ROWS))
            )
            is_near = (
                start.row is not end.row
                and len(rows) < th.MAX_SUMMARY_ROWS
                and start.row.page is end.row.page
            )
            last = [each for row in rows if is_near for each in self.amounts.money(row)[-1:]]
            unknown = [
                each
                for each in last
                if each.value and not each.roles and each.position < end.position
            ]
            between += [
                [Step(a, a.value), Step(a, -a.value)] for a in unknown[: th.MAX_UNKNOWN_STEPS]
            ]
        for count in range(len(between) + 1):
            for chosen in combinations(between, count):
                yield from product(*chosen)

    def _path(self, start: Amount, end: Amount, signs: Signs) -> Steps:
        sets = self._step_sets(start, end, signs)
        return next((s for s in sets if start.value + sum(x.signed for x in s) == end.value), ())

    def _paying(self, total: Candidate) -> Steps:
        """Up to two payments, less the change, that make the total."""
        payments = [
            each for each in self.payments if each.row is not total.amount.row and each.value
        ]
        changes = [(), *((Step(each, -each.value),) for each in self.changes if each.value)]
        for count in (1, 2):
            for chosen, change in product(combinations(payments, count), changes):
                steps = (*(Step(each, each.value) for each in chosen), *change)
                is_distinct = len({step.amount.value for step in steps[:count]}) == count
                if is_distinct and sum(step.signed for step in steps) == total.value:
                    return steps
        return ()

    def _mark_subtotals(self) -> None:
        by_value = {candidate.value: candidate for candidate in self.candidates}
        for later in self.candidates:
            for equation in later.equations:
                earlier = by_value.get(equation.net_value)
                if not earlier or earlier is later or not equation.adds_something:
                    continue
                is_taxed = bool(equation.tax and equation.tax.value)
                only_rounds = all(step.amount.weight("rounding") for step in equation.steps)
                is_total = later.amount.weight("total") >= th.MIN_TOTAL_LABEL
                if only_rounds and not is_taxed:  # rounding for cash may leave the total as it is
                    is_total = bool(later.amount.concepts & {"total", "net"})
                    is_total = is_total or earlier.amount.weight("total") < th.SURE_LABEL
                if is_total or (is_taxed and earlier.amount.weight("total") <= 1):
                    earlier.is_subtotal = True

    def _mark_parts(self) -> None:
        """The gross amount at one of several rates, or the sum of one section, is not the total."""
        parts = [
            each for each in self.candidates if each.value and each.amount.weight("total") > 0.5
        ]
        sums = {each.value for each in parts if each.equations or each.payments}
        for count in range(2, th.MAX_PARTS + 1):
            for chosen in combinations([each for each in parts if each.is_taxed], count):
                if sum(each.value for each in chosen) in sums:
                    for each in chosen:
                        each.is_subtotal = True

    def _score(self, total: Candidate) -> float:
        amount = total.amount
        score = th.TOTAL_LABEL_SCORE * amount.weight("total")
        score += total.equations[0].score if total.equations else 0.0
        score += th.PAYMENT_SCORE * bool(total.payments)
        score += th.REPEAT_SCORE * (sum(bool(each.roles) for each in total.prints) > 1)
        if not total.is_taxed:
            score += th.INCLUDED_TAX_SCORE * any(t.is_included_in(total.value) for t in self.taxes)
        sums = [each.value for each in self.candidates if each.amount.weight("total") > 0.5]
        score += th.LARGEST_SCORE * (total.value >= max(sums, default=ZERO))
        due = self.amount_due(total) if amount.weight("total") >= th.MIN_TOTAL_LABEL else None
        if due and any(not step.amount.roles.keys() & _BEFORE_TOTAL for step in due[1]):
            score += th.STEP_EQUATION_SCORE
        is_nothing = not total.value and any(sums)  # such as the balance of a paid invoice
        return score - th.SUBTOTAL_COST * (total.is_subtotal or is_nothing)


def _last(amounts: list[Amount], role: Role) -> list[Amount]:
    """The best labelled amounts, and among equals the latest, up to the limit on candidates."""
    ranked = sorted(amounts, key=lambda each: (each.weight(role), each.position), reverse=True)
    return ranked[: th.MAX_CANDIDATES]
