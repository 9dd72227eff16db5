"""Invoices that come by e-mail."""

import json

from tests.docflow.invoices.documents import printed
from tests.post import archive, mail
from tests.printing import typeset


def test_a_message_that_announces_its_own_attachment_gives_no_second_record(read):
    def announcing(number, *attachments, total="1,200.00"):
        text = f"Your invoice is attached.\n\nInvoice number: {number}\nTotal: GBP {total}"
        return bytes(mail(text, attachments, subject=f"Invoice {number}"))

    def bill(number):
        return "bills.zip", archive({"bill.pdf": typeset(printed(number))})

    post = {
        "same.eml": announcing("W-1001", bill("W-1001")),
        "alone.eml": announcing("W-1002"),
        "dearer.eml": announcing("W-1003", bill("W-1003"), total="1,900.00"),
    }
    done = read(archive(post), outputs=("invoices",))

    found = json.loads((done.folder / "invoices.json").read_text())["invoices"]
    assert [(each["pages"], each["fields"]["number"]["value"]) for each in found] == [
        ([2], "W-1001"),
        ([3], "W-1002"),
        ([4], "W-1003"),
        ([5], "W-1003"),
    ]
