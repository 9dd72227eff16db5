"""The tuned numbers of invoice reading."""

from decimal import Decimal

# Checks.
MAX_PRICE_ROUNDING = Decimal("0.01")  # share of an amount that a rounded unit price may explain
MAX_TAX_ROUNDING = Decimal("0.03")  # by how much a tax may differ from its rate times its base
MAX_ROUNDED_CENTS = 3  # by how much a sum of rounded items may miss the net amount
MAX_TAX_SHARE = Decimal("0.35")  # of the total
MAX_DAYS_AHEAD = 31  # by which an invoice's date may lie in the future
MAX_DAYS_TO_PAY = 400  # from the date to the due date
EARLIEST_YEAR = 1990
