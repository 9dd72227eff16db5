"""Read an invoice's parties: its supplier with their accounts, and its buyer."""

from analysis.invoices import thresholds as th
from analysis.invoices.accounts import find_iban, find_tax_id
from analysis.invoices.folding import bare
from analysis.invoices.names import (
    POSTCODE,
    Name,
    find_names,
    lines_below,
)
from analysis.invoices.record import Fields
from analysis.invoices.rows import Row
from analysis.invoices.suppliers import Suppliers


def read_parties(rows: list[Row], is_receipt: bool) -> Fields:
    first_page = [row for row in rows if row.page is rows[0].page]
    names, blocks = find_names(first_page)
    fields, address = Suppliers(rows, first_page, is_receipt).choose(names)
    own = bare(fields["supplier"].value) if "supplier" in fields else ""
    others = [
        each for each in names if bare(each.span.text) not in own and each.span not in address
    ]
    of_buyer = {phrase for phrase, (party, _) in blocks.items() if party != "supplier"}
    if buyer := _labelled_buyer(others) or (None if is_receipt else _addressee(others)):
        fields["buyer"] = buyer.span.to_value(buyer.span.text, buyer.label)
        of_buyer.update(lines_below(buyer.span))
    accounts = {"supplier_tax_id": find_tax_id(rows, of_buyer), "iban": find_iban(rows)}
    return fields | {name: value for name, value in accounts.items() if value}


def _labelled_buyer(names: list[Name]) -> Name | None:
    """The first name under "Bill to", or else under a vaguer label such as "Customer"."""
    labelled = [name for name in names if name.party == "buyer"]
    # A few letters before a number, as in "GLN 4304171", are its label.
    whole = [n for n in labelled if len(n.span.text) > 4 or not n.span.phrase.has_digit]
    return min(whole, key=lambda n: "buyer" not in (n.label or n.span).concepts, default=None)


def _addressee(names: list[Name]) -> Name | None:
    """The first line of an unlabelled address in the upper half of the page."""
    for name in names:
        span = name.span
        if name.party or span != span.phrase or span.box.top > span.row.page.height / 2:
            continue
        above = next(span.in_column(span.row.upwards(1), th.MAX_CELL_GAP), None)
        is_return_address = (
            above and above.box.height < (1 - th.MAX_SIZE_DIFFERENCE) * span.box.height
        )
        is_first = not above or not above.has_digit or is_return_address
        later = lines_below(span)[1 : th.MAX_ADDRESS_LINES]
        if is_first and any(POSTCODE.search(line.text) for line in later):
            return name
    return None
