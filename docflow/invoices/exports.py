"""Invoices with their corrections, as JSON, as a workbook and as CSV."""

import codecs
from collections.abc import Iterator
from itertools import starmap
from typing import Any

import msgspec

from analysis.writers import invoice_exports
from docflow.core.database import BATCH_ROWS
from docflow.invoices.models import Invoice, InvoiceQuerySet, decode, with_state
from docflow.pipeline.outputs import INVOICES_JSON, INVOICES_WORKBOOK

JOB_FILES = (INVOICES_JSON, INVOICES_WORKBOOK)
# The columns before the record's own, with the ORM's name for each.
COLUMNS = {
    "id": "pk",
    "client": "client__name",
    "file": "job__file_name",
    "reference": "job__reference",
    "status": "status",
    "decided_by": "decided_by",
}


def describe(invoice: Invoice) -> dict[str, Any]:
    """The record, with the state of its review. The API, webhooks and files all give this."""
    state = {
        "id": invoice.pk,
        "job": invoice.job_id,
        "file_name": invoice.job.file_name,
        "reference": invoice.job.reference,
        "status": str(invoice.status),
        "version": invoice.version,
        "duplicate_of": invoice.duplicate_of,
        "superseded_by": invoice.superseded_by_id,
        "decided_by": invoice.decided_by or None,
        "decided_at": invoice.decided_at,
        "note": invoice.note,
        "created_at": invoice.created_at,
        "updated_at": invoice.updated_at,
    }
    return msgspec.to_builtins(state) | msgspec.to_builtins(invoice.record)


def job_file(job_id: int, name: str) -> bytes | None:
    """A job's result as it stands now, or None if the stored file is all that there is."""
    if name not in JOB_FILES or not (invoices := Invoice.objects.filter(job=job_id)).exists():
        return None
    if name == INVOICES_JSON:
        described = map(describe, invoices.with_records().order_by("id"))
        return msgspec.json.encode({"invoices": list(described)})
    return b"".join(workbook_chunks(invoices))


def workbook_chunks(invoices: InvoiceQuerySet) -> Iterator[bytes]:
    return invoice_exports.workbook_chunks(_entries(invoices), list(COLUMNS))


def csv_chunks(invoices: InvoiceQuerySet) -> Iterator[bytes]:
    """The byte-order mark makes Excel read the file as UTF-8."""
    chunks = invoice_exports.csv_chunks(_entries(invoices), list(COLUMNS))
    return codecs.iterencode(chunks, "utf-8-sig")


def _entries(invoices: InvoiceQuerySet) -> Iterator[invoice_exports.Entry]:
    """The oldest first, in short queries, since MySQL's client holds a whole answer in memory."""
    rows = invoices.order_by("id").values_list(
        *COLUMNS.values(), "note", "duplicate_message", "corrected", "reading__data"
    )
    last = 0
    while batch := list(rows.filter(pk__gt=last)[:BATCH_ROWS]):
        last = batch[-1][0]
        yield from starmap(_entry, batch)


def _entry(*row: Any) -> invoice_exports.Entry:
    *own, note, duplicate_message, corrected, reading = row
    status = own[list(COLUMNS).index("status")]
    record = with_state(decode(corrected or reading), status, note, duplicate_message)
    return [str(cell) for cell in own], record
