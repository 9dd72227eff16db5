"""Tell a client what became of its invoices. Call these in the transaction that changes one."""

from pkgutil import resolve_name

import msgspec

from docflow.deliveries import outbox
from docflow.deliveries.messages import InvoiceEvent
from docflow.invoices.exports import describe
from docflow.invoices.models import Invoice, Status
from docflow.jobs import protocols
from docflow.jobs.models import Job


def announce_passed(invoice: Invoice) -> None:
    """The job's own callback is not called, since it is about to be told that the job is done."""
    _post(invoice, "passed", {invoice.client.invoice_webhook_url})


def announce_superseded(invoice: Invoice) -> None:
    _post(invoice, "superseded", {invoice.client.invoice_webhook_url})
    _tell_protocol(invoice)


def announce_decision(invoice: Invoice, action: str) -> None:
    _post(invoice, action, _receivers_of_decisions(invoice))
    _tell_protocol(invoice)


def announce_again(job: Job) -> None:
    """Send each invoice's status, except to a receiver that is still owed one of the events."""
    pending = outbox.undelivered(job.pk).filter(outbox.IS_INVOICE_EVENT)
    owed = set(pending.values_list("url", flat=True))
    for invoice in Invoice.objects.filter(job=job).with_records().order_by("id"):
        if invoice.status in (Status.PASSED, Status.SUPERSEDED):
            _post(invoice, invoice.status, {invoice.client.invoice_webhook_url} - owed)
        elif invoice.status != Status.REVIEW:
            _post(invoice, invoice.status, _receivers_of_decisions(invoice) - owed)
        elif invoice.version > 1:  # it may have been announced as ready before
            _post(invoice, "reopened", _receivers_of_decisions(invoice) - owed)


def _tell_protocol(invoice: Invoice) -> None:
    for handler in protocols.PROTOCOLS[invoice.job.protocol].on_decision:
        resolve_name(handler)(invoice)


def _receivers_of_decisions(invoice: Invoice) -> set[str]:
    """Other protocols' callbacks expect a format of their own."""
    job = invoice.job
    callback_url = job.callback_url if job.protocol == protocols.API else ""
    return {callback_url, invoice.client.invoice_webhook_url}


def _post(invoice: Invoice, event: str, urls: set[str]) -> None:
    for url in filter(None, urls):
        data = describe(invoice)
        body = {"type": f"invoice.{event}", "timestamp": data["updated_at"], "data": data}
        message = InvoiceEvent(msgspec.json.encode(body).decode())
        outbox.post(invoice.job_id, invoice.client_id, url, message, invoice.job.priority)
