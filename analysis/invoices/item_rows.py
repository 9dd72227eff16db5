"""Tell from the layout and the labels which rows list items, and which give sums."""

from itertools import takewhile

from analysis.invoices import thresholds as th
from analysis.invoices.amounts import Amount, Amounts, lists_items
from analysis.invoices.columns import column_of
from analysis.invoices.item_fields import WORD, find_product
from analysis.invoices.roles import Role
from analysis.invoices.rows import Row

_SUMMARY_ROLES: tuple[Role, ...] = "total", "net", "tax", "due", "payment", "change", "rounding"


class ItemRows:
    def __init__(self, amounts: Amounts, used: set[Amount]) -> None:
        """`used` have another place in the record."""
        self._amounts = amounts
        taken = {amount.row for amount in used if not self._is_in_item(amount)}
        self.summaries = {row for row in amounts.by_row if row in taken or self._is_summary(row)}
        self.rows = [row for row in amounts.by_row if amounts.money(row) and row not in taken]
        self.listed = self._table() or self._till_roll()

    def is_priced(self, amount: Amount) -> bool:
        numbers = self._amounts.by_row[amount.row]
        is_free = not amount.value and len(numbers) > 2
        is_priced = is_free or find_product(amount, numbers, self._amounts)
        return bool(is_priced) and not follows_colon(amount)

    def _is_in_item(self, amount: Amount) -> bool:
        """The net amount and tax of an invoice with one item may be printed only in its row."""
        heading = self._amounts.heading_row(amount.row)
        is_listed = (
            heading
            and lists_items(heading)
            and max(amount.weight("total"), amount.weight("net")) < th.SURE_LABEL
        )
        return bool(is_listed) and any(map(self.is_priced, self._amounts.money(amount.row)))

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

    def _table(self) -> list[Amount]:
        """The amounts under a heading such as "Amount", down to the first sum."""
        found: list[Amount] = []
        ended: set[Row | None] = set()
        for row in self._amounts.by_row:
            heading = self._amounts.heading_row(row)
            if row in self.summaries:
                ended.add(heading)
            elif heading and heading not in ended and lists_items(heading):
                money = [each for each in self._amounts.money(row) if not follows_colon(each)]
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
        end = min((row.position for row in self.summaries), default=(0, 0))
        before = takewhile(lambda row: row.position < end, self.rows)
        last = [self._amounts.money(row)[-1] for row in before if WORD.search(row.text)]
        return [each for each in last if _ends_row(each) and each.concepts - {"count", "price"}]


def follows_colon(amount: Amount) -> bool:
    return amount.row.text[: amount.span.start].rstrip().endswith(":")


def _ends_row(amount: Amount) -> bool:
    """Whether it is in cents, with no more after it than a currency or a tax code."""
    rest = len(amount.row.text) - amount.span.end
    return amount.value.as_tuple().exponent == -2 and rest <= th.MAX_CHARACTERS_AFTER_PRICE
