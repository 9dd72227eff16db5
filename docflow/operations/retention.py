"""Delete jobs according to each client's retention settings."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from docflow.accounts.models import Client
from docflow.core.database import BATCH_ROWS, from_now, throttled, transactional
from docflow.deliveries.messages import BODILESS_METHODS
from docflow.deliveries.models import Delivery
from docflow.invoices import duplicates
from docflow.invoices.models import READY, WITHDRAWN, Invoice
from docflow.jobs import control, protocols
from docflow.jobs.models import Job
from docflow.operations.models import Receipt

DAY_SECONDS = 24 * 3600
ROUNDS_BETWEEN_THOROUGH = 60
CLOCK_TICK = timedelta(milliseconds=1)  # SQLite compares times as text, where .5 is before .500
# Their deliveries hold the results, where others only say that results can be fetched.
PROTOCOLS_THAT_SEND_RESULTS = (protocols.OCR_SERVICE, protocols.WATCH)


def note_fetch(job: Job) -> None:
    """The client itself is fetching a result of this job."""
    if job.client.erases_delivered:
        _write_receipt(job.pk)


def noting_fetch(job: Job, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Record a streamed download as a fetch, but only once it has been sent completely."""
    if job.client.erases_delivered:  # an earlier fetch's grace must not run out meanwhile
        Receipt.objects.filter(job_id=job.pk).update(at=Now())
        connection.close()  # a slow download must not hold a connection
    yield from pieces
    with suppress(Job.DoesNotExist):
        note_fetch(job)


def erase_due(round_number: int = 0) -> None:
    """Erase what is due. Only thorough rounds check old undelivered jobs, which may be many."""
    is_thorough = round_number % ROUNDS_BETWEEN_THOROUGH == 0
    for client in Client.objects.filter(Q(keep_days__isnull=False) | Q(erases_delivered=True)):
        for due in _due(client, is_thorough):
            while job_ids := list(due.values_list("pk", flat=True)[:BATCH_ROWS]):
                for job_id in job_ids:
                    with throttled():
                        _erase(job_id, due)


def _due(client: Client, is_thorough: bool) -> Iterator[QuerySet[Job]]:
    """A query for each of the client's rules. None includes a job that awaits something."""
    deliveries = Delivery.objects.filter(job_id=OuterRef("pk"))
    invoices = Invoice.objects.filter(job=OuterRef("pk"))
    finished = Job.objects.filter(
        # An exclusion, or the database might start from every invoice that awaits review.
        ~Exists(invoices.exclude(status__in=[*READY, *WITHDRAWN])),
        ~Exists(deliveries.exclude(state__in=[Delivery.State.DELIVERED, Delivery.State.GONE])),
        ~Q(request_stopped=Job.StopFlag.SET),
        client=client,
        ended_at__isnull=False,
    )
    if client.keep_days is not None:
        expiry = from_now(-client.keep_days * DAY_SECONDS)
        # The days count from the review, so that there is time to export its outcome.
        yield finished.filter(~Exists(invoices.filter(decided_at__gt=expiry)), ended_at__lte=expiry)
    if client.erases_delivered:
        grace_began = from_now(-settings.ERASE_GRACE)
        # A receiver may say 200 to a GET without having looked at its body.
        with_body = ~Exists(deliveries.filter(message__method__in=BODILESS_METHODS))
        was_sent = Q(Exists(deliveries), with_body, protocol__in=PROTOCOLS_THAT_SEND_RESULTS)
        # What the client fetched before a review lacks its outcome, unless a webhook has that.
        announced = Delivery.objects.filter(
            job_id=OuterRef("job"),
            state=Delivery.State.DELIVERED,
            created_at__gt=OuterRef("decided_at") - CLOCK_TICK,
        )
        unseen = invoices.filter(~Exists(announced), decided_at__gt=F("job__receipt__at"))
        was_fetched = Q(~Exists(unseen), receipt__at__lte=grace_began)
        was_notified = Q(Exists(deliveries.filter(delivered_at__lte=grace_began)))
        # The Enhancer delivers to a bucket, but its clients may still ask for the results.
        needs_no_fetch = Q(status=Job.Status.FAILED) | Q(protocol=protocols.ENHANCER)
        recent = finished.filter(ended_at__gte=from_now(-DAY_SECONDS))
        candidates = finished if is_thorough else recent
        yield candidates.filter(was_sent | was_fetched | (was_notified & needs_no_fetch))


@transactional
def _write_receipt(job_id: int) -> None:
    control.lock(job_id)
    Receipt.objects.update_or_create(job_id=job_id, defaults={"at": Now()})


@transactional
def _erase(job_id: int, due: QuerySet[Job]) -> None:
    # Asked again under the lock: another machine may be erasing it, or staff redelivering it.
    if Job.objects.select_for_update().filter(pk=job_id).first() and due.filter(pk=job_id).exists():
        duplicates.remember(job_id)
        control.delete(job_id)
