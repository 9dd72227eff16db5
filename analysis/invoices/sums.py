"""Put the chosen sums, taxes, adjustments, payments and items into a record."""

from decimal import Decimal
from typing import Literal

from analysis.invoices import thresholds as th
from analysis.invoices.amounts import Amount, Amounts
from analysis.invoices.checks import ZERO
from analysis.invoices.doubts import doubt_total
from analysis.invoices.items import ItemFinder
from analysis.invoices.numbers import CENT, format_amount, format_number
from analysis.invoices.record import Adjustment, Invoice, TaxLine, Value
from analysis.invoices.taxes import Tax
from analysis.invoices.totals import Candidate, Step, Steps, Totals

Stage = Literal["net", "total", "amount_due"]


def read_sums(invoice: Invoice, amounts: Amounts) -> Amount | None:
    """Fill in the record's amounts, and return the one that was taken for the total."""
    totals = Totals(amounts)
    if not totals.best:
        finder = ItemFinder(amounts, set())
        invoice.items = finder.describe(finder.find([]).steps)
        return None
    _Sums(invoice, totals, totals.best).read()
    return totals.best.amount


class _Sums:
    def __init__(self, invoice: Invoice, totals: Totals, total: Candidate) -> None:
        self.invoice, self.totals, self.total = invoice, totals, total
        self.sign = -1 if total.amount.is_negative else 1
        self.used = {total.amount}
        self.net: tuple[Amount, ...] = ()
        self.tax: Tax | None = None
        self.steps: Steps = ()

    def read(self) -> None:
        fields, total = self.invoice.fields, self.total
        self._choose_net_and_tax()
        self._write_net_and_tax()
        fields["total"] = self._value(total.amount)
        self._adjust("total", self.steps)
        self._doubt_a_stray_cent()
        self._tax_from_rate()
        self._doubt_an_unknown_addition()
        if due := self.totals.amount_due(total):
            fields["amount_due"] = self._value(due[0])
            self._adjust("amount_due", due[1])
        self.invoice.payments = [self._value(*step) for step in total.payments]
        self._read_items()
        others = [each for each in total.prints[1:] if each.row is not total.amount.row]
        if any(each.weight("total") >= th.MIN_TOTAL_LABEL for each in others):
            fields["total"].confirmed_by = "The total is printed more than once."
        elif any(each.steps and not each.tax for each in total.equations) and not self.net:
            fields["total"].confirmed_by = "A subtotal and its adjustments confirm the total."
        explained = {each.value for each in self.used}
        rates = (row for tax in self.totals.taxes for row in tax.rows)
        explained |= {
            row.base.value + row.amount.value
            for row in rates
            if row.base and row.base.value + row.amount.value < total.value
        }
        fields["total"].doubt = doubt_total(self.totals, total, explained) or fields["total"].doubt

    def _choose_net_and_tax(self) -> None:
        total = self.total
        equation = total.equations[0] if total.equations else None
        if equation and equation.tax and equation.tax.value:
            self.net, self.tax, self.steps = equation.net, equation.tax, equation.steps
            return
        self.tax = self.totals.tax_by_label(total)
        if equation and not (self.tax and self.tax.value):
            self.net, self.steps = equation.net, equation.steps
        elif equation:  # the subtotal includes the tax
            self.used.update(equation.net)
            self.steps = tuple(s for s in equation.steps if s.amount.concepts & {"round", "tip"})
        elif net := self.totals.net_by_label(total):
            # They do not add up. They are kept as they were read, for the checks to say so.
            due = self.totals.amount_due(total)
            is_included = self.tax and self.tax.is_included_in(total.value)
            is_misread = is_included and net.span.confidence < th.MIN_UNCONFIRMED_CONFIDENCE
            self.net = () if is_misread or (due and due[0] is net) else (net,)

    def _write_net_and_tax(self) -> None:
        fields, tax = self.invoice.fields, self.tax
        if self.net:
            fields["net"] = self._sum(self.net)
        elif tax:
            net = self.total.value - tax.value - sum(step.signed for step in self.steps)
            fields["net"] = Value(format_amount(net * self.sign), derived=True)
        if not tax:
            return
        fields["tax"] = self._sum(tuple(row.amount for row in tax.rows))
        same = [each for each in self.totals.taxes if each.value == tax.value]
        rows = max(same, key=lambda each: (len(each.bases), len(each.rows), bool(each.rate))).rows
        for amount, rate, base in rows:
            line = TaxLine(self._value(amount), base=self._value(base) if base else None)
            if rate and (base or rate.is_percent):
                line.rate = rate.span.to_value(format_number(rate.value))
            self.invoice.taxes.append(line)

    def _tax_from_rate(self) -> None:
        """Some invoices print the tax's rate but not its amount."""
        fields = self.invoice.fields
        if self.tax or len(self.net) != 1 or self.steps:
            return
        net, tax = self.net[0].value, self.total.value - self.net[0].value
        for rate in (each for each in self.totals.amounts.all if each.is_percent):
            if tax > 0 and "tax" in rate.row.concepts and abs(net * rate.value / 100 - tax) < CENT:
                fields["tax"] = Value(format_amount(tax * self.sign), derived=True)
                fields["total"].confirmed_by = "The net amount and the tax rate confirm the total."

    def _doubt_an_unknown_addition(self) -> None:
        """A percentage that is added under an unknown name is usually the tax."""
        fields = self.invoice.fields
        if "net" not in fields or "tax" in fields:
            return
        for amount, signed in self.steps:
            if signed > 0 and not amount.roles and "rate" in amount.row.concepts:
                fields["net"].doubt = f"No tax was found, but {amount.span.text} may be one."

    def _doubt_a_stray_cent(self) -> None:
        """Sums may be a cent apart through rounding, or because a last digit was misread."""
        fields = self.invoice.fields
        parts = [fields[name] for name in ("net", "tax") if name in fields]
        added = sum(part.number * self.sign for part in parts) + sum(s.signed for s in self.steps)
        if self.net and abs(added - self.total.value) == CENT and self.net[0].row.is_scanned:
            weakest = min(*parts, fields["total"], key=lambda each: each.confidence or 0.0)
            if (weakest.confidence or 0.0) < th.MIN_UNCONFIRMED_CONFIDENCE:
                weakest.doubt = f"{weakest.value} is hard to read, and the sums are a cent apart."

    def _read_items(self) -> None:
        total = self.total
        # Each sum that the items may make, with the adjustments that lead from it to the record's.
        targets: dict[Decimal, tuple[Amount | None, Steps]] = {}
        if self.net:
            targets[sum((each.value for each in self.net), ZERO)] = None, ()
        gross = total.value - sum(step.signed for step in self.steps)
        targets.setdefault(gross, (None, ()))
        targets.setdefault(gross - (self.tax.value if self.tax else ZERO), (None, ()))
        taken = {row.amount for tax in self.totals.taxes for row in tax.rows if row.base}
        for later in (*self.net[:1], total.amount):
            for subtotal, steps in self.totals.subtotals(later):
                taken.update(
                    step.amount for step in steps if subtotal.concepts & {"sub", "total", "gross"}
                )
                targets.setdefault(
                    subtotal.value, (subtotal, tuple(s for s in steps if s not in self.steps))
                )
        finder = ItemFinder(self.totals.amounts, self.used | taken, self.sign)
        nets = [each for each in self.net[-1:] if each.weight("net") >= th.SURE_LABEL]
        first_sum = min((*nets, total.amount), key=lambda each: each.position)
        run = finder.find(list(targets), first_sum.row)
        items = list(run.steps)
        subtotal_amount, steps = targets[run.target] if run.target is not None else (None, ())
        # A discount on the whole invoice stands between the items and their sum.
        while len(items) > 1 and items[-1].amount.weight("discount") >= th.SURE_LABEL:
            steps = (items.pop(), *steps)
        self._adjust("net", steps)
        self.used.update([subtotal_amount] if subtotal_amount else [])
        self.used.update(step.amount for step in items if run.target is not None)
        self.invoice.items = finder.describe(items)

    def _adjust(self, stage: Stage, steps: tuple[Step, ...]) -> None:
        self.invoice.adjustments += [Adjustment(stage, self._value(*step)) for step in steps]

    def _value(self, amount: Amount, signed: Decimal | None = None) -> Value:
        self.used.add(amount)
        return amount.to_value((amount.value if signed is None else signed) * self.sign)

    def _sum(self, parts: tuple[Amount, ...]) -> Value:
        """A sum of several printed amounts has no place of its own on the page."""
        values = [self._value(part) for part in parts]
        if len(values) == 1:
            return values[0]
        confidence = min(value.confidence or 0.0 for value in values)
        return Value(format_amount(sum((v.number for v in values), ZERO)), confidence=confidence)
