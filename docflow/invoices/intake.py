"""Store a job's invoices, in the transaction that ends the job."""

from datetime import datetime

import msgspec
from django.core.files.storage import default_storage
from django.db.models import F

from analysis.invoices.checks import check
from analysis.invoices.duplicates import identities
from analysis.invoices.record import Invoice as Record
from analysis.invoices.record import Invoices
from docflow.accounts.models import Activity
from docflow.core import database
from docflow.core.database import transactional
from docflow.core.errors import Conflict
from docflow.invoices import duplicates, notifications
from docflow.invoices.models import ClientLock, Invoice, Reading, Status, encode
from docflow.jobs import control
from docflow.jobs.models import Job
from docflow.jobs.texts.packing import TooLarge
from docflow.pipeline.outputs import INVOICES_JSON
from ocr import Notice


def store_invoices(job: Job) -> None:
    if job.options.wants("invoices") and (records := _records(job)):
        _store(job, records)


@transactional
def add_blank(job_id: int, by: str) -> Invoice:
    """An empty record for a person to fill in, for a file in which no invoice was found."""
    job = control.lock(job_id)
    invoices = Invoice.objects.filter(job=job).order_by("id")
    if not invoices.exists():  # a second click, or a colleague's, leads to the same one
        if job.status != Job.Status.DONE or not job.options.wants("invoices") or _records(job):
            raise Conflict("no_invoices", "Resubmit this job with “Invoices” ticked.")
        _store(job, [check(Record(pages=list(range(1, (job.pages or 0) + 1))))])
        Activity.record(by, "Entered an invoice for", job, job_id=job.pk)
    return invoices[0]


def _store(job: Job, records: list[Record]) -> None:
    try:
        readings = [encode(record) for record in records]
    except TooLarge as error:
        message = f"The invoices are in the job's files, but cannot be reviewed. {error.message}"
        job.warnings = [*job.warnings, msgspec.to_builtins(Notice("invoices_not_stored", message))]
        job.save(update_fields=["warnings"])
        return
    ClientLock.acquire(job.client_id)
    now, first_job_id = database.now(), _first_job_id(job)
    earlier = _untouched_readings(first_job_id, job)
    for record, reading in zip(records, readings, strict=True):
        invoice = Invoice(job=job, client=job.client, first_job_id=first_job_id)
        invoice.created_at = invoice.updated_at = now
        invoice.summarise(record)
        invoice.save()
        Reading.objects.create(invoice=invoice, data=reading)
        own = {*record.pages, *identities(record)}
        replaced = [pk for pk, keys in earlier.items() if not keys.isdisjoint(own)]
        _supersede(replaced, invoice, now)
        duplicates.flag(invoice, record)
        is_doubtful = record.needs_review or invoice.duplicate_message
        invoice.status = Status.REVIEW if is_doubtful else Status.PASSED
        invoice.save(update_fields=["status", "duplicate_of", "duplicate_message"])
        if not is_doubtful:
            notifications.announce_passed(invoice)


def _records(job: Job) -> list[Record]:
    """A worker that ends the job has just stored the file, so it is on that machine's disk."""
    if not (result := job.results.filter(name=INVOICES_JSON).first()):
        return []
    with default_storage.open(result.key) as file:
        return msgspec.json.decode(file.read(), type=Invoices).invoices


def _first_job_id(job: Job) -> int:
    """An earlier job's invoices still know it when the first job has been deleted."""
    pk = job.pk
    while earlier := Job.objects.filter(pk=pk).values_list("resubmission_of", flat=True).first():
        pk = earlier
        if known := Invoice.objects.filter(job=pk).values_list("first_job_id", flat=True).first():
            return known
    return pk


def _untouched_readings(first_job_id: int, job: Job) -> dict[int, set[int | str]]:
    """The invoices that were read from the same upload and that nobody worked on.

    Each is given by its pages. Those have moved if an attachment was read in only one of the two
    jobs, and then it is given by its identities.
    """
    earlier = Invoice.objects.filter(first_job_id=first_job_id, history=None)
    return {
        each.pk: set(each.values.pages if each.job.pages == job.pages else identities(each.values))
        for each in earlier.exclude(status=Status.SUPERSEDED).with_records()
    }


def _supersede(ids: list[int], successor: Invoice, now: datetime) -> None:
    if not ids:
        return
    replaced = Invoice.objects.filter(pk__in=ids)
    announced = list(replaced.filter(status=Status.PASSED).values_list("pk", flat=True))
    replaced.update(
        status=Status.SUPERSEDED, superseded_by=successor, version=F("version") + 1, updated_at=now
    )
    for invoice in Invoice.objects.filter(pk__in=announced).with_records():
        notifications.announce_superseded(invoice)
