"""Stop, resume, reprioritise, redeliver and delete jobs, for the API and the dashboard.

Every change to a job or its tasks locks the job's row first, which serialises the changes.
"""

import logging
from enum import Enum, auto

from docflow.core.database import transactional
from docflow.core.errors import Conflict
from docflow.core.wakeups import Topic, notify_on_commit
from docflow.deliveries import outbox
from docflow.deliveries.models import Delivery
from docflow.jobs import leases, orphans, protocols
from docflow.jobs.models import Attempt, Document, Job, Task, Text
from docflow.search import index

logger = logging.getLogger(__name__)


class Outcome(Enum):
    """What an action changed, so that the caller can report it truthfully."""

    STOPPED = auto()
    DELIVERY_HELD = auto()
    FLAG_SET = auto()  # on a job that has neither work nor a delivery left
    ALREADY_STOPPED = auto()
    RESUMED = auto()
    DELIVERY_RELEASED = auto()
    FLAG_CLEARED = auto()
    NOT_STOPPED = auto()
    PRIORITY_CHANGED = auto()
    SAME_PRIORITY = auto()
    ALREADY_ENDED = auto()
    DELIVERY_QUEUED = auto()
    ALREADY_SENDING = auto()


def lock(job_id: int) -> Job:
    return Job.objects.select_for_update().get(pk=job_id)


@transactional
def stop(job_id: int, *, unless_finished: bool = False) -> Outcome:
    """Set the stop flag: running work ends at no cost in attempts, and deliveries are held.

    `unless_finished` leaves alone a job that has ended and has no delivery pending.
    """
    job = lock(job_id)
    if job.status in Job.ACTIVE:
        outcome = Outcome.STOPPED
    elif job.is_flagged or job.status == Job.Status.STOPPED:
        outcome = Outcome.ALREADY_STOPPED
    elif _has_pending_delivery(job):
        outcome = Outcome.DELIVERY_HELD
    elif unless_finished:
        return Outcome.ALREADY_ENDED
    else:
        outcome = Outcome.FLAG_SET
    _stop(job)
    return outcome


@transactional
def resume(job_id: int) -> Outcome:
    """Clear the stop flag. Pages already read are kept."""
    job = lock(job_id)
    if job.status == Job.Status.STOPPED:
        outcome = Outcome.RESUMED
    elif outbox.undelivered(job_id).filter(state=Delivery.State.HELD).exists():
        outcome = Outcome.DELIVERY_RELEASED
    else:
        outcome = Outcome.FLAG_CLEARED if job.is_flagged else Outcome.NOT_STOPPED
    _resume(job)
    return outcome


@transactional
def obey_flag(job_id: int) -> None:
    """Bring the job into line with its flag, which someone may have changed by SQL."""
    if job := Job.objects.select_for_update().filter(pk=job_id).first():
        (_stop if job.is_flagged else _resume)(job)


def obey_changed_flags() -> None:
    flagged = Job.objects.filter(request_stopped=Job.StopFlag.SET)
    cleared = Job.objects.filter(request_stopped=Job.StopFlag.CLEAR)
    holding = Delivery.objects.filter(state=Delivery.State.HELD).values("job_id")
    for jobs in (
        flagged.filter(status__in=Job.ACTIVE),
        cleared.filter(status=Job.Status.STOPPED),
        # An exclusion, or the database would start from every job whose flag is clear.
        Job.objects.filter(pk__in=holding).exclude(request_stopped=Job.StopFlag.SET),
    ):
        for job_id in list(jobs.values_list("pk", flat=True)):
            obey_flag(job_id)


@transactional
def change_priority(job_id: int, priority: int, *, unless_finished: bool = False) -> Outcome:
    job = lock(job_id)
    if unless_finished and job.status in Job.ENDED and not _has_pending_delivery(job):
        return Outcome.ALREADY_ENDED
    if job.priority == priority:
        return Outcome.SAME_PRIORITY
    job.priority = priority
    job.save(update_fields=["priority"])
    (job.texts if job.is_batch else job.tasks).update(rank=-priority)
    outbox.undelivered(job_id).update(rank=-priority)
    return Outcome.PRIORITY_CHANGED


@transactional
def redeliver(job_id: int) -> Outcome:
    """Queue the stored results to be sent again. Those that are still pending are sent at once."""
    job = lock(job_id)
    has_receiver = job.callback_url or job.client.invoice_webhook_url
    if not has_receiver and not Delivery.objects.filter(job_id=job_id).exists():
        raise Conflict("no_callback", "This job has no callback address.")
    if job.is_flagged:
        raise Conflict("job_stopped", "This job is stopped. Resume it first.")
    if job.status not in Job.ENDED:
        raise Conflict("job_not_ended", "This job has not ended, so there is nothing to deliver.")
    pending = outbox.undelivered(job_id)
    if set(pending.values_list("state", flat=True)) == {Delivery.State.SENDING}:
        return Outcome.ALREADY_SENDING
    outbox.send_now(pending)
    # The invoices' events may have another receiver, so neither kind waits for the other.
    if not pending.exclude(outbox.IS_INVOICE_EVENT).exists():
        if job.callback_url:
            protocols.post_messages(job)
        else:
            outbox.send_again(job_id)
    protocols.repeat_events(job)
    # Some protocols post nothing for a job that lacks the output which they deliver.
    if not outbox.undelivered(job_id).exists():
        raise Conflict("no_callback", "This job has nothing that its receiver takes.")
    return Outcome.DELIVERY_QUEUED


@transactional
def delete(job_id: int) -> None:
    """Remove the job with its files, and its document if no other job has it."""
    job = lock(job_id)
    if job.document_id:
        _delete_with_files(job, Document.objects.select_for_update().get(pk=job.document_id))
    else:
        job.delete()
    notify_on_commit(Topic.ENDINGS)
    logger.info("Job %s: deleted", job_id)


def _delete_with_files(job: Job, document: Document) -> None:
    folder, key = job.folder, document.key
    Delivery.objects.filter(job_id=job.pk).delete()
    index.remove(job.pk)
    job.delete()
    orphans.delete_on_commit(f"{folder}/*")
    if not Job.objects.filter(document=document).exists():
        document.delete()
        orphans.delete_on_commit(key)


def _has_pending_delivery(job: Job) -> bool:
    return outbox.undelivered(job.pk).exclude(state=Delivery.State.GONE).exists()


def _stop(job: Job) -> None:
    job.request_stopped = Job.StopFlag.SET
    if job.status in Job.ACTIVE:
        job.status = Job.Status.STOPPED
        # Waiting tasks first, so that none can be claimed between the two.
        job.tasks.filter(state=Task.State.WAITING).update(state=Task.State.HELD)
        for task in job.tasks.filter(state=Task.State.RUNNING):
            task.record_attempt(Attempt.Outcome.INTERRUPTED)
            leases.hand_back(leases.held(task), Task.State.HELD)
        notify_on_commit(Topic.ENDINGS)
        logger.info("Job %s: stopped", job.pk)
    # Repeated, because on MySQL one statement can miss a text that is being claimed.
    while leases.release(job.texts.filter(state__in=Text.OPEN), Text.State.HELD, attempts=0):
        pass
    job.save(update_fields=["request_stopped", "status"])
    outbox.hold(outbox.undelivered(job.pk))


def _resume(job: Job) -> None:
    job.request_stopped = Job.StopFlag.CLEAR
    if job.status == Job.Status.STOPPED:
        job.status = Job.Status.QUEUED
        job.tasks.update(state=Task.State.WAITING)
        job.texts.filter(state=Text.State.HELD).update(state=Text.State.WAITING)
        notify_on_commit(Topic.TASKS)
        logger.info("Job %s: resumed", job.pk)
    job.save(update_fields=["request_stopped", "status"])
    outbox.send_now(outbox.undelivered(job.pk).filter(state=Delivery.State.HELD))
