"""Reasons to think that the amount taken for the total is not the total.

Arithmetic confirms an amount's digits, but not its role: the items add up to a subtotal just as
well. So the page is also searched for signs of a later or larger sum.
"""

from collections.abc import Iterator
from decimal import Decimal
from itertools import product

from analysis.invoices import thresholds as th
from analysis.invoices.checks import is_tax_on
from analysis.invoices.numbers import CENT
from analysis.invoices.roles import roles_of
from analysis.invoices.rows import Span
from analysis.invoices.totals import Candidate, Totals


def doubt_total(totals: Totals, total: Candidate, explained: set[Decimal]) -> str | None:
    """The first reason. `explained` are the amounts that have a place in the record."""
    finders = _unclear_digits, _weak_label, _rivals, _tax_as_total, _later_additions
    for find in (*finders, _one_of_several_rates, _other_payment, _unread_sums):
        if reason := next(find(totals, total, explained), None):
            return reason
    return None


def _unclear_digits(totals: Totals, total: Candidate, _: set[Decimal]) -> Iterator[str]:
    amount = total.amount
    sums = totals.amounts.with_role("total") + totals.amounts.with_role("tax")
    has_mills = all(each.value.as_tuple().exponent == -3 for each in sums if each.has_decimals)
    if amount.is_ambiguous or (amount.value % CENT and not has_mills):
        yield f"It is not clear whether {amount.span.text} has decimals or thousands."
    if all(each.is_repaired for each in total.prints) and not total.equations:
        yield f"{amount.span.text} seems to have lost its decimal mark."


def _weak_label(totals: Totals, total: Candidate, _: set[Decimal]) -> Iterator[str]:
    amount = total.amount
    is_paid = len(total.payments) > 1 or (total.payments and not amount.weight("payment"))
    if amount.weight("total") < th.MIN_TOTAL_LABEL and not is_paid:
        yield "No label says that this amount is the total."
    is_final = total.payments or any(each.adds_something for each in total.equations)
    is_vague = amount.weight("total") < th.SURE_LABEL and amount.concepts & {"discount", "tip"}
    if is_vague and not is_final:
        yield f"{amount.span.text} is labelled as the sum of something else."
    if amount.concepts >= {"excl", "tax"} and any(tax.value for tax in totals.taxes):
        yield "This amount is labelled as being before tax, and no total was found."
    if amount.weight("net") > amount.weight("total") and not is_final:
        is_taxed = any(tax.value and tax.is_labelled for tax in totals.taxes)
        if is_taxed or any(each.weight("commission") for each in totals.stepping):
            yield "This amount is labelled as a net amount, and no total was found."


def _rivals(totals: Totals, total: Candidate, explained: set[Decimal]) -> Iterator[str]:
    for rival in totals.candidates:
        if rival is total or rival.is_subtotal or rival.value in explained or not rival.value:
            continue
        other, is_larger = rival.amount, rival.value > total.value
        is_labelled = other.weight("total") >= th.SURE_LABEL and other.is_money
        # Cash is tendered in round amounts, and a card is charged the total.
        is_card = "method" in other.concepts and other.value % 1
        is_charged = is_card and not (total.payments or totals.changes)
        is_settled = len(total.payments) > 1 and not (is_larger or rival.payments)
        is_close = total.score - rival.score < th.MIN_TOTAL_MARGIN and not is_settled
        if is_close or (is_larger and (is_labelled or is_charged)):
            yield f"The total could also be {other.span.text}, on page {other.row.page.number}."


def _tax_as_total(totals: Totals, total: Candidate, _: set[Decimal]) -> Iterator[str]:
    """A row of totals may also add up the column of the items' taxes."""
    for each in total.prints if total.value and not total.is_taxed else ():
        rates = [a.value for a in totals.amounts.by_row[each.row] if a.is_percent]
        for base, rate in product(totals.amounts.money(each.row), rates):
            is_tax = "tax" in each.row.concepts or each.weight("tax")
            if is_tax and rate <= th.MAX_TAX_RATE and is_tax_on(base.value, rate, total.value):
                yield f"This amount seems to be the tax on {base.span.text}."


def _one_of_several_rates(
    totals: Totals, total: Candidate, explained: set[Decimal]
) -> Iterator[str]:
    """A breakdown of the tax may give a gross amount for each rate."""
    lines = [row for tax in totals.taxes for row in tax.rows if row.base and row.amount.value]
    own = [line for line in lines if line.amount.row is total.amount.row]
    for line in lines if own and not total.payments else ():
        if line.amount.value not in explained:
            yield f"This amount seems to leave out the tax of {line.amount.span.text}."


def _other_payment(totals: Totals, total: Candidate, explained: set[Decimal]) -> Iterator[str]:
    """What was tendered, less the change, is what was charged."""
    tendered = [each for each in totals.payments if each.is_money and each.value]
    changes = [
        each
        for each in totals.changes
        if each.is_money and each.value and each.weight("change") >= th.SURE_LABEL
    ]
    paid = [cash.value - change.value for cash, change in product(tendered, changes)]
    if paid and not total.payments and paid[0] > 0 and explained.isdisjoint(paid):
        yield f"The payment less the change is {paid[0]}."


def _later_additions(totals: Totals, total: Candidate, explained: set[Decimal]) -> Iterator[str]:
    """Tax or a charge after the total may lead to a sum that was not read."""
    labelled = [each for each in total.prints if each.weight("total") >= th.MIN_TOTAL_LABEL]
    last = max(each.position for each in (total.amount, *labelled))
    for tax in totals.taxes:
        first = tax.rows[0].amount
        is_on_top = tax.value and tax.rate and is_tax_on(total.value, tax.rate, tax.value)
        is_base = tax.value and sum(base.value for base in tax.bases) == total.value
        is_open = first.position > last or not (total.is_taxed or total.payments)
        if (is_on_top or is_base) and is_open and not tax.is_included_in(total.value):
            yield f"Tax of {first.span.text} seems to be added after this amount."
        is_next = first.position > last and first.row in total.amount.row.downwards(
            th.MAX_ROWS_TO_LABEL
        )
        is_settled = total.is_taxed or total.payments or total.amount.concepts & {"incl", "gross"}
        is_plain = first.label and not (first.concepts & {"incl", "misread"} or tax.rate)
        if tax.value and tax.is_labelled and is_next and is_plain and not is_settled:
            yield f"Nothing says whether this amount includes the tax of {first.span.text}."
    for each in totals.stepping:
        is_change = any(
            each.weight(role) >= th.SURE_LABEL for role in ("charge", "rounding", "withheld")
        )
        is_next = each.position > last and each.row.position <= (last[0], last[1] + 2)
        if is_change and is_next and each.has_decimals and each.value not in explained:
            yield f"{each.span.text} seems to be added after this amount."
        is_rounding = each.weight("rounding") >= th.SURE_LABEL and each.value < 1
        if is_rounding and each.value not in explained and not total.payments:
            yield f"The rounding of {each.span.text} is not part of this amount."


def _unread_sums(totals: Totals, total: Candidate, _: set[Decimal]) -> Iterator[str]:
    """A label for a total, near this one and at least as plain, that has no amount with it."""
    if total.is_taxed and total.payments:
        return
    amounts, own = totals.amounts, total.amount
    rows = (*own.row.upwards(th.MAX_SUMMARY_ROWS), *own.row.downwards(th.MAX_SUMMARY_ROWS))
    for row in rows:
        if amounts.heading_row(row) is row or amounts.by_row[row]:
            continue
        for label in row.phrases:
            roles = roles_of(label.concepts)
            is_plain = label.unknown_words <= 1 and roles.get("total", 0) >= max(
                own.weight("total"), th.SURE_LABEL
            )
            is_other = label.has_digit or row.concepts & {"description", "contained", "until"}
            if is_plain and not is_other and not _has_amount(totals, label):
                yield f"No amount could be read for “{label.text}”."


def _has_amount(totals: Totals, label: Span) -> bool:
    """Whether it is a heading, or part of a label whose amount is on the next row or the last."""
    for row in (*label.row.upwards(1), *label.row.downwards(th.MAX_ROWS_TO_LABEL)):
        for amount in (each for each in totals.amounts.by_row[row] if not each.is_percent):
            is_beside = row.box.y_overlap(label.box) > 0 or (
                row is label.row.below and not amount.label
            )
            is_headed = amount.heading and amount.heading.row is label.row
            roles = roles_of(amount.concepts)
            if (is_beside and (not roles or "total" in roles)) or (is_headed and not roles):
                return True
    return False
