"""Write an invoice beside a watched file's results, when it is decided on or superseded."""

import io
from collections.abc import Iterator
from typing import IO

import msgspec

from docflow.buckets import keys
from docflow.deliveries.files import BucketFiles
from docflow.deliveries.models import Delivery
from docflow.invoices.exports import describe
from docflow.invoices.models import Invoice
from docflow.watch.results import PLACEMENT, Placement


class InvoiceFile(BucketFiles, tag="invoice_file"):
    """It has the invoice as it stands when it is written, so a late retry undoes nothing."""

    key: str
    invoice_id: int

    def files(self, delivery: Delivery) -> Iterator[tuple[str, IO[bytes]]]:
        for invoice in Invoice.objects.filter(pk=self.invoice_id).with_records():
            yield self.key, io.BytesIO(msgspec.json.encode(describe(invoice)))


def post_invoice(invoice: Invoice) -> None:
    """The invoice's id is in the name, since the stem may by now be another scan's."""
    job = invoice.job
    placement = msgspec.convert(job.details[PLACEMENT], Placement)
    stem = keys.shortened(keys.split(placement.original.key)[1])
    key = keys.join(placement.output_folder, f"{stem}_ocr.invoice-{invoice.pk}.json")
    InvoiceFile(placement.bucket, key, invoice.pk).post(job.pk, job.client_id, job.priority)
