"""Flag an invoice that the same client has sent in another job, or elsewhere in the same file."""

from django.utils.crypto import salted_hmac

from analysis.invoices.duplicates import identities
from analysis.invoices.record import Invoice as Record
from docflow.invoices.models import Fingerprint, Invoice, Status
from docflow.jobs.models import Job

MAX_COPIES_COMPARED = 20


def flag(invoice: Invoice, record: Record) -> None:
    """Store the invoice's fingerprints, and set its duplicate fields. Hold the client's lock."""
    digests = _digests(invoice.job, record)
    Fingerprint.objects.filter(invoice=invoice).delete()
    invoice.duplicate_of, invoice.duplicate_message = _other_copy(invoice, digests)
    Fingerprint.objects.bulk_create(
        Fingerprint(digest=digest, invoice=invoice, received_at=invoice.created_at)
        for digest in digests
    )


def remember(job_id: int) -> None:
    """Call this before retention erases the job, so that its invoices still count as sent."""
    ids = list(Invoice.objects.filter(job=job_id).values_list("pk", flat=True))
    counting = Invoice.objects.filter(job=job_id).exclude(status=Status.SUPERSEDED)
    if ids:
        Fingerprint.objects.filter(invoice__in=counting).update(invoice=None)
        Invoice.objects.filter(superseded_by__in=ids).update(superseded_by=None)


def _digests(job: Job, record: Record) -> list[str]:
    assert job.document
    # One file has other pages when a password or LibreOffice opens more of its attachments.
    keys = {*identities(record), f"file/{job.document.sha256}/{job.pages}/{record.pages}"}
    return [
        salted_hmac("invoice", f"{job.client_id}/{key}", algorithm="sha256").hexdigest()[:32]
        for key in keys
    ]


def _other_copy(invoice: Invoice, digests: list[str]) -> tuple[int | None, str]:
    # A copy that was flagged because of this invoice does not make this one a copy in turn.
    readings = Invoice.objects.filter(first_job_id=invoice.first_job_id)
    superseded = readings.filter(status=Status.SUPERSEDED).values_list("pk", flat=True)
    copies = (
        Fingerprint.objects.filter(digest__in=digests)
        .exclude(invoice__status=Status.SUPERSEDED)
        .exclude(invoice__duplicate_of__in=[invoice.pk, *superseded])
        .values_list("invoice", "received_at", "invoice__first_job_id", "invoice__job")
    )
    # Not ordered by the database, which would have to read every copy of a test file.
    if not (found := copies[:MAX_COPIES_COMPARED]):
        return None, ""
    pk, received_at, first_job_id, job_id = min(found, key=lambda row: (not row[0], *row[1::-1]))
    day = f"{received_at.day} {received_at:%B %Y}"
    if not pk:
        return None, f"This invoice was also received on {day}, in a job that has been erased."
    if job_id == invoice.job_id:
        return pk, f"This invoice is in the same file twice: see #{pk}."
    if first_job_id == invoice.first_job_id:
        return pk, f"Someone has already worked on an earlier reading of this file: see #{pk}."
    return pk, f"This invoice was also received on {day}: see #{pk}."
