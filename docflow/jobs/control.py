"""Steer a job. The API and the dashboard both call these.

Whatever changes a job or its tasks locks the job's row first, so changes cannot cross.
"""

import logging

from docflow.bells import Topic, ring_on_commit
from docflow.database import transactional
from docflow.deliveries import outbox
from docflow.deliveries.models import Delivery
from docflow.jobs import history, leases, leftovers
from docflow.jobs.models import Attempt, Document, Job, Task, Text
from docflow.jobs.signals import callback_due
from docflow.search import index
from ocr import DocumentError

logger = logging.getLogger(__name__)


class Conflict(DocumentError):
    """The request is well formed, but does not fit the job as it stands."""


def lock(job_id: int) -> Job:
    return Job.objects.select_for_update().get(pk=job_id)


@transactional
def stop(job_id: int) -> None:
    """Set the stop flag: running work ends at no cost in attempts, and deliveries are held."""
    _stop(lock(job_id))


@transactional
def resume(job_id: int) -> None:
    """Clear the stop flag. Pages already read are kept."""
    _resume(lock(job_id))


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
def change_priority(job_id: int, priority: int) -> None:
    job = lock(job_id)
    job.priority = priority
    job.save(update_fields=["priority"])
    (job.texts if job.is_batch else job.tasks).update(rank=-priority)
    outbox.owed(job_id).update(rank=-priority)


@transactional
def redeliver(job_id: int) -> None:
    """Send the stored results again, or at once if they are still owed."""
    job = lock(job_id)
    if not job.callback_url and not Delivery.objects.filter(job_id=job_id).exists():
        raise Conflict("no_callback", "This job has no callback address.")
    if job.is_flagged:
        raise Conflict("job_stopped", "This job is stopped. Resume it first.")
    if job.status not in Job.ENDED:
        raise Conflict("job_not_ended", "This job has not ended, so there is nothing to deliver.")
    if outbox.owed(job_id).exists():
        outbox.send_now(outbox.owed(job_id))
    elif job.callback_url:
        callback_due.send(Job, job=job)
    else:
        outbox.send_again(job_id)


@transactional
def delete(job_id: int) -> None:
    """Remove the job with its files, and its document if no other job has it."""
    job = lock(job_id)
    if job.document_id:
        _delete_with_files(job, Document.objects.select_for_update().get(pk=job.document_id))
    else:
        job.delete()
    ring_on_commit(Topic.ENDINGS)
    logger.info("Job %s: deleted", job_id)


def _delete_with_files(job: Job, document: Document) -> None:
    folder, key = job.folder, document.key
    Delivery.objects.filter(job_id=job.pk).delete()
    index.remove(job.pk)
    job.delete()
    leftovers.delete_on_commit(f"{folder}/*")
    if not Job.objects.filter(document=document).exists():
        document.delete()
        leftovers.delete_on_commit(key)


def _stop(job: Job) -> None:
    job.request_stopped = Job.StopFlag.SET
    if job.status in Job.ACTIVE:
        job.status = Job.Status.STOPPED
        # Waiting tasks first, so that none can be claimed between the two.
        job.tasks.filter(state=Task.State.WAITING).update(state=Task.State.HELD)
        for task in job.tasks.filter(state=Task.State.RUNNING):
            history.note(task, Attempt.Outcome.INTERRUPTED)
            leases.hand_back(leases.held(task), Task.State.HELD)
        ring_on_commit(Topic.ENDINGS)
        logger.info("Job %s: stopped", job.pk)
    # Until none is left: on MySQL, a text that is being claimed can slip past one statement.
    while leases.release(job.texts.filter(state__in=Text.OPEN), Text.State.HELD, attempts=0):
        pass
    job.save(update_fields=["request_stopped", "status"])
    outbox.hold(outbox.owed(job.pk))


def _resume(job: Job) -> None:
    job.request_stopped = Job.StopFlag.CLEAR
    if job.status == Job.Status.STOPPED:
        job.status = Job.Status.QUEUED
        job.tasks.update(state=Task.State.WAITING)
        job.texts.filter(state=Text.State.HELD).update(state=Text.State.WAITING)
        ring_on_commit(Topic.TASKS)
        logger.info("Job %s: resumed", job.pk)
    job.save(update_fields=["request_stopped", "status"])
    outbox.send_now(outbox.owed(job.pk).filter(state=Delivery.State.HELD))
