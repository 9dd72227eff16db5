"""Mail the administrators about failed jobs and alerts, reporting each only once.

A mail names jobs by id and failures by code: file names and error messages may be confidential.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import F
from django.db.models.functions import Now

from docflow.accounts.models import Client
from docflow.core.database import chunks, from_now, transactional
from docflow.jobs.models import Job
from docflow.operations import alerts
from docflow.operations.models import Digest, FailedJob

logger = logging.getLogger(__name__)

SENDING_SECONDS = 600  # after this the sender is presumed dead, and another machine sends
FORGOTTEN_AFTER_SECONDS = 7 * 24 * 3600
MAX_FAILURES = 50_000  # in one mail
MAX_IDS_SHOWN = 10


def note_failure(job: Job) -> None:
    """Record the failure even without a mail server, since another machine may have one."""
    if job.status == Job.Status.FAILED:
        FailedJob.objects.create(job_id=job.pk, client_id=job.client_id, error_code=job.error_code)


def forget_old_failures() -> None:
    old = FailedJob.objects.filter(at__lt=from_now(-FORGOTTEN_AFTER_SECONDS))
    if old.exists():
        old.delete()


def send_if_due() -> None:
    if not settings.MAIL_TO:
        return
    digest, _ = Digest.objects.get_or_create(pk=1)
    active = alerts.current()
    # Conditional on the revision, so that what another machine has just mailed is not repeated.
    row = Digest.objects.filter(pk=digest.pk, revision=digest.revision)
    if (still_true := [name for name in digest.reported if name in active]) != digest.reported:
        row.update(reported=still_true)
    news = [sentence for name, sentence in active.items() if name not in digest.reported]
    failures = list(FailedJob.objects.order_by("id")[:MAX_FAILURES])
    due = row.filter(due_at__lte=Now())
    if (news or failures) and due.update(
        due_at=from_now(SENDING_SECONDS), revision=F("revision") + 1
    ):
        _send(news, failures, list(active))


def _send(news: list[str], failures: Sequence[FailedJob], reported: list[str]) -> None:
    link = settings.PUBLIC_URL and f"{settings.PUBLIC_URL}/admin/"
    body = "\n\n".join(filter(None, [*news, "\n".join(_failure_lines(failures)), link]))
    try:
        send_mail(_subject(news, failures), body, None, settings.MAIL_TO)
    except OSError as error:
        logger.warning("The digest could not be mailed, and will be tried again: %s", error)
        Digest.objects.update(due_at=from_now(settings.RETRY_INTERVAL))
    else:
        _record(failures, reported)


@transactional
def _record(failures: Sequence[FailedJob], reported: list[str]) -> None:
    for some in chunks(failures):
        FailedJob.objects.filter(pk__in=[failure.pk for failure in some]).delete()
    Digest.objects.update(
        due_at=from_now(settings.MAIL_INTERVAL), revision=F("revision") + 1, reported=reported
    )


def _subject(news: list[str], failures: Sequence[FailedJob]) -> str:
    counts = {"problem": len(news), "failed job": len(failures)}
    parts = [f"{n:,} {noun}{'s' if n > 1 else ''}" for noun, n in counts.items() if n]
    return f"docflow: {' and '.join(parts)}"


def _failure_lines(failures: Sequence[FailedJob]) -> Iterator[str]:
    names = dict(Client.objects.values_list("pk", "name"))
    groups = defaultdict(list)
    for failure in failures:
        groups[names[failure.client_id], failure.error_code].append(str(failure.job_id))
    for (client, code), ids in sorted(groups.items()):
        more = f" and {len(ids) - MAX_IDS_SHOWN:,} more" if len(ids) > MAX_IDS_SHOWN else ""
        yield f"Failed for {client} with {code}: job {', '.join(ids[:MAX_IDS_SHOWN])}{more}"
