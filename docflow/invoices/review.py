"""Correct, approve, reject and reopen invoices, for the API and the dashboard.

Each change names the version that its author saw, and is refused if there is a newer one.
"""

from collections.abc import Sequence

from analysis.invoices.checks import check
from docflow.accounts.models import Activity
from docflow.core import database
from docflow.core.database import transactional
from docflow.core.errors import Conflict
from docflow.invoices import duplicates, editing, notifications
from docflow.invoices.models import ClientLock, HistoryEntry, Invoice, Status, encode
from docflow.jobs import control

Action = HistoryEntry.Action

OPEN = (Status.REVIEW, Status.PASSED)
DECISIONS = {"approve": Action.APPROVED, "reject": Action.REJECTED, "reopen": Action.REOPENED}


@transactional
def correct(pk: int, version: int, edits: Sequence[editing.Edit], by: str) -> Invoice:
    """Change values and run the checks again. The invoice then waits for an approval."""
    invoice = _lock(pk, version)
    _require_open(invoice)
    record = invoice.values
    if not (differences := editing.apply(record, edits)):
        return invoice
    record = check(record)
    had_passed = invoice.status == Status.PASSED
    invoice.status, invoice.corrected = Status.REVIEW, encode(record)
    invoice.summarise(record)
    duplicates.flag(invoice, record)
    _save(invoice)
    for path, old, new in differences:
        action = Action.CONFIRMED if old == new else Action.CORRECTED
        invoice.history.create(
            at=invoice.updated_at, by=by, action=action, field=path, old=old, new=new
        )
    _log(invoice, by, Action.CORRECTED)
    if had_passed:
        notifications.announce_decision(invoice, Action.REOPENED)
    return invoice


@transactional
def decide(pk: int, version: int, decision: str, by: str, note: str = "") -> Invoice:
    """`decision` is a key of DECISIONS. A person may approve an invoice that fails a check."""
    invoice, action = _lock(pk, version), DECISIONS[decision]
    if action == Action.REOPENED:
        if invoice.status == Status.REVIEW:
            raise Conflict("invoice_open", "This invoice already waits for a review.")
        invoice.status, invoice.superseded_by = Status.REVIEW, None
        invoice.decided_by, invoice.decided_at, invoice.note = "", None, ""
        duplicates.flag(invoice, invoice.values)
    else:
        _require_open(invoice)
        invoice.status = Status(action)
        invoice.decided_by, invoice.decided_at, invoice.note = by, database.now(), note
    _save(invoice)
    invoice.history.create(at=invoice.updated_at, by=by, action=action, note=note)
    _log(invoice, by, action)
    notifications.announce_decision(invoice, action)
    return invoice


def _lock(pk: int, version: int) -> Invoice:
    """The job's lock keeps retention from erasing an invoice while it is being reopened."""
    job = control.lock(Invoice.objects.values_list("job", flat=True).get(pk=pk))
    ClientLock.acquire(job.client_id)
    invoice = Invoice.objects.select_related("reading").get(pk=pk)
    invoice.job = job
    if invoice.version != version:
        last = invoice.history.last()
        what = f"was {last.action} by {last.by}" if last else "has changed"
        raise Conflict("invoice_changed", f"This invoice {what} meanwhile, so nothing was saved.")
    return invoice


def _require_open(invoice: Invoice) -> None:
    if invoice.status not in OPEN:
        raise Conflict("invoice_closed", f"This invoice is {invoice.status}. Reopen it first.")


def _save(invoice: Invoice) -> None:
    invoice.version, invoice.updated_at = invoice.version + 1, database.now()
    invoice.save()


def _log(invoice: Invoice, by: str, action: str) -> None:
    """Without any value, since the activity log outlives the job. A run of edits is one entry."""
    job, sentence = invoice.job, f"{action.capitalize()} invoice {invoice.pk} of"
    last = Activity.objects.filter(job_id=job.pk).values_list("username", "action").order_by("-id")
    if last.first() != (by, sentence):
        Activity.record(by, sentence, job, job_id=job.pk)
