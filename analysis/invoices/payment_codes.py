"""Compare a record with the QR code for paying it: the EPC's, or that of a Swiss QR-bill."""

import re
from decimal import Decimal

from analysis.invoices.identifiers import compact, is_valid_iban
from analysis.invoices.record import Fields, Value
from ocr.page import Page

# By a code's first line, the lines that hold its IBAN and its amount, counted from 0.
_LINES = {"BCD": (6, 7), "SPC": (3, 18)}
_AMOUNT = re.compile(r"(?:EUR)?(\d{1,9}(?:\.\d\d?)?)", re.ASCII)


def compare_payment_code(fields: Fields, pages: list[Page]) -> None:
    """Confirm, supply or doubt values. With several codes, they may be for instalments."""
    codes = {
        code.text: (page, code)
        for page in pages
        for code in page.barcodes
        if code.text.partition("\n")[0].strip() in _LINES
    }
    if len(codes) != 1:
        return
    [(page, code)] = codes.values()
    lines = dict(enumerate(line.strip() for line in code.text.split("\n")))
    iban, amount = (lines.get(index, "") for index in _LINES[lines[0]])
    if is_valid_iban(iban := compact(iban)):
        printed = fields.get("iban")
        if not printed or not is_valid_iban(printed.value):
            box = [round(edge, 2) for edge in code.box]
            fields["iban"] = Value(iban, page=page.number, box=box, confidence=1.0)
        elif printed.value != iban and iban not in compact(" ".join(p.text for p in pages)):
            printed.doubt = f"The QR code pays another account, {iban}."
    if (match := _AMOUNT.fullmatch(amount)) and "total" in fields and Decimal(match[1]):
        total = fields["total"]
        if total.number == Decimal(match[1]):
            total.confirmed_by = "The QR code for paying it confirms the total."
        elif fields.get("amount_due", total).number != Decimal(match[1]):
            total.doubt = total.doubt or f"The QR code asks for {match[1]}."
