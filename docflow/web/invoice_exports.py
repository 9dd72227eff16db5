"""Many invoices as one download, written as it is sent."""

from django.http import StreamingHttpResponse

from docflow.invoices import exports
from docflow.invoices.models import InvoiceQuerySet
from docflow.web.downloads import stream

WRITERS = {"xlsx": exports.workbook_chunks, "csv": exports.csv_chunks}


def download_invoices(invoices: InvoiceQuerySet, extension: str) -> StreamingHttpResponse:
    return stream(f"invoices.{extension}", WRITERS[extension](invoices))
