"""All that happened to a job, in order and in plain words."""

from collections.abc import Iterator
from datetime import datetime
from http.client import responses
from itertools import groupby
from typing import NamedTuple
from urllib.parse import urlsplit

from django.db.models import Count, F, Max, Sum

from docflow.accounts.models import Activity
from docflow.dashboard import wording
from docflow.deliveries.models import Delivery, DeliveryAttempt
from docflow.jobs.models import Attempt, Job, Step

MAX_EVENTS_PER_KIND = 30
MAX_DELIVERY_ATTEMPTS = 200


class Event(NamedTuple):
    at: datetime
    title: str
    tone: str = ""  # "good", "bad" or neither
    detail: str = ""
    quoted: str = ""  # the engine's message or the receiver's response


def timeline(job: Job) -> list[Event]:
    events = [*_milestones(job), *_reading(job), *_attempts(job), *_deliveries(job), *_staff(job)]
    return sorted(events, key=lambda event: event.at)


def _milestones(job: Job) -> Iterator[Event]:
    protocol = wording.PROTOCOL_LABELS.get(job.protocol, job.protocol)
    yield Event(job.created_at, "Received", detail=f"From the client {job.client} ({protocol}).")
    if job.started_at:
        waited = wording.duration((job.started_at - job.created_at).total_seconds())
        yield Event(job.started_at, "Started", detail=f"After waiting {waited}.")
    if job.ended_at and job.status == Job.Status.FAILED:
        yield Event(job.ended_at, "Failed", "bad")
    elif job.ended_at:
        took = wording.duration((job.ended_at - (job.started_at or job.ended_at)).total_seconds())
        yield Event(job.ended_at, "Done", "good", f"It took {took}.")


def _reading(job: Job) -> Iterator[Event]:
    """A long document has hundreds of reads that went well, and they make one line."""
    reads = job.history.filter(step=Step.READ, outcome=Attempt.Outcome.DONE).aggregate(
        pages=Sum(F("last_page") - F("first_page") + 1),
        workers=Count("worker", distinct=True),
        at=Max("ended_at"),
    )
    if reads["pages"]:
        workers = wording.counted(reads["workers"], "worker")
        title = f"Read {wording.counted(reads['pages'], 'page')}"
        yield Event(reads["at"], title, detail=f"By {workers}.")


def _attempts(job: Job) -> Iterator[Event]:
    unfinished = job.history.exclude(outcome=Attempt.Outcome.DONE).order_by("-id")
    for attempt in reversed(unfinished[:MAX_EVENTS_PER_KIND]):
        # The job's end is dated a moment after the attempt that caused it, or with it.
        at = min(attempt.ended_at, job.ended_at or attempt.ended_at) - datetime.resolution
        if attempt.outcome == Attempt.Outcome.INTERRUPTED:
            cause = attempt.error_message or "By a stop or a shutdown."  # an outage has a message
            detail = f"{cause} Pages already read are kept."
            yield Event(at, f"Interrupted while {attempt.activity}", detail=detail)
        else:
            plain = wording.ERRORS.get(attempt.error_code)
            title = f"Attempt {attempt.number} failed while {attempt.activity}"
            quoted = attempt.error_message if plain else ""
            yield Event(at, title, "bad", plain or attempt.error_message, quoted)


def _deliveries(job: Job) -> Iterator[Event]:
    """A receiver that is down gives the same answer again and again, which makes one line."""
    attempts = DeliveryAttempt.objects.filter(delivery__job_id=job.pk).select_related("delivery")
    latest = attempts.defer("delivery__message").order_by("-id")[:MAX_DELIVERY_ATTEMPTS]
    for _, alike in groupby(latest, lambda one: (one.delivery.pk, one.taken, one.status)):
        last, *earlier = alike
        title = f"{'Delivered' if last.taken else 'Not delivered'} to {receiver(last.delivery)}"
        if earlier:
            title += f" in {len(earlier) + 1} attempts"
        tone = "good" if last.taken else "bad"
        if last.status:
            answer = f"The receiver answered {last.status} {responses.get(last.status, '')}".strip()
            yield Event(last.ended_at, title, tone, f"{answer}.", last.answer)
        else:
            yield Event(last.ended_at, title, tone, last.answer)


def _staff(job: Job) -> Iterator[Event]:
    for entry in Activity.objects.filter(job_id=job.pk).order_by("-id")[:MAX_EVENTS_PER_KIND]:
        yield Event(entry.at, f"{entry.action} this job", detail=f"By {entry.username}.")


def receiver(delivery: Delivery) -> str:
    """Where it goes, without the credentials or the secret path that an address may hold."""
    return urlsplit(delivery.url).netloc.rpartition("@")[2] or delivery.url
