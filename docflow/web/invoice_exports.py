"""Many invoices as one download."""

import tempfile

from django.http import HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from docflow.invoices import exports
from docflow.invoices.models import InvoiceQuerySet
from docflow.pipeline.outputs import media_type
from docflow.web.downloads import download


def download_invoices(invoices: InvoiceQuerySet, extension: str) -> HttpResponseBase:
    name = f"invoices.{extension}"
    if extension == "csv":
        response = StreamingHttpResponse(
            exports.csv_chunks(invoices), content_type=media_type(name)
        )
        response["Content-Disposition"] = content_disposition_header(True, name) or ""
        response["Cache-Control"] = "private"
        return response
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    exports.write_workbook(invoices, file)
    file.seek(0)
    return download(file, name, media_type(name))
