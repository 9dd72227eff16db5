"""Tell a client what became of its invoices. Call these in the transaction that changes one."""

from pkgutil import resolve_name

import msgspec

from docflow.deliveries import outbox
from docflow.deliveries.messages import SignedJson
from docflow.invoices.exports import describe
from docflow.invoices.models import Invoice
from docflow.jobs import protocols


def announce_passed(invoice: Invoice) -> None:
    """The job's own callback is not called, since it is about to be told that the job is done."""
    _post(invoice, "passed", {invoice.client.invoice_webhook_url})


def announce_superseded(invoice: Invoice) -> None:
    _post(invoice, "superseded", {invoice.client.invoice_webhook_url})


def announce_decision(invoice: Invoice, action: str) -> None:
    job = invoice.job
    # Other protocols' receivers expect a format of their own.
    callback_url = job.callback_url if job.protocol == protocols.API else ""
    _post(invoice, action, {callback_url, invoice.client.invoice_webhook_url})
    for handler in protocols.PROTOCOLS[job.protocol].on_decision:
        resolve_name(handler)(invoice)


def _post(invoice: Invoice, event: str, urls: set[str]) -> None:
    for url in filter(None, urls):
        data = describe(invoice)
        body = {"type": f"invoice.{event}", "timestamp": data["updated_at"], "data": data}
        message = SignedJson(msgspec.json.encode(body).decode())
        outbox.post(invoice.job_id, invoice.client_id, url, message, invoice.job.priority)
