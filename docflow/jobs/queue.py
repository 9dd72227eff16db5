"""The task queue for documents: claim a task, record its outcome, and queue the next step."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec
from django.conf import settings
from django.db.models import Expression, IntegerField, Q, QuerySet
from django.db.models.functions import Coalesce, Greatest, Now

from docflow.core.database import BATCH_ROWS, from_now, transactional
from docflow.core.wakeups import Topic, notify_on_commit
from docflow.jobs import control, leases, protocols
from docflow.jobs.models import Attempt, Job, Result, Step, StoredPage, StoredSubdocument, Task
from docflow.pipeline import schedule
from docflow.pipeline.schedule import Failure, Next
from docflow.search import index
from docflow.search.models import Entry
from ocr import Notice

logger = logging.getLogger(__name__)

# As in the index, or every claim would sort the queue.
CLAIM_ORDER = ("state", "rank", "client_id", "job_id", "id")
CLAIMABLE = Task.objects.filter(
    Q(not_before=None) | Q(not_before__lte=Now()), state=Task.State.WAITING
).order_by(*CLAIM_ORDER)
MAX_PAGES_IN_A_TASK = 16
# A task takes this share of the remaining pages. The last tasks are thus single pages, and all
# workers finish at about the same time.
SHARE_OF_PAGES_LEFT = 1 / 16
RETRY_PAUSE_LEASES = 0.1  # for each failed attempt so far
ENDING_FIELDS = ("status", "error_code", "error_message", "encrypted_password", "ended_at")
WORKER_LOST = Failure("worker_lost", "The worker died or lost touch with the database.")


@dataclass
class Progress:
    """What one attempt achieved. Its files are stored, and count only once this is recorded."""

    page_count: int | None = None
    replacement_key: str = ""
    pages: list[StoredPage] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)  # the pages' words, for search
    results: list[Result] | None = None
    subdocuments: list[StoredSubdocument] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)


def claim(worker: str, worst_rank: int | None = None, last_client: int = 0) -> Task | None:
    """Lease a task of the highest priority.

    Clients are served round-robin by id, starting after the one that this worker served last. Among
    one client's tasks, those of the oldest job go first.
    """
    waiting = CLAIMABLE
    if worst_rank is not None:
        waiting = waiting.filter(rank__lte=worst_rank)
    return _claim(waiting, worker, last_client)


def claim_urgent(worker: str, busy_with: Task, last_client: int) -> Task | None:
    """Lease a task that should not wait for a long one: an urgent one, or another client's."""
    rank, client = busy_with.rank, busy_with.client_id
    # Three index ranges, where one condition would read every task that the same client has.
    for condition in (
        Q(rank__lt=rank),
        Q(rank=rank, client_id__gt=client),
        Q(rank=rank, client_id__lt=client),
    ):
        if task := _claim(CLAIMABLE.filter(condition), worker, last_client):
            return task
    return None


def _lease_next(waiting: QuerySet[Task], worker: str, last_client: int) -> Task | None:
    # Read outside the transaction, so that an idle worker takes no lock.
    if not (first := waiting.values_list("rank", "client_id").first()):
        return None
    rank, client = first
    if client <= last_client:
        later_clients = waiting.filter(rank=rank, client_id__gt=last_client)
        if later_clients.exists() and (task := leases.claim_first(later_clients, worker)):
            return task
    return leases.claim_first(waiting, worker)


def _claim(waiting: QuerySet[Task], worker: str, last_client: int) -> Task | None:
    while task := _lease_next(waiting, worker, last_client):
        job = Job.objects.select_related("document").filter(pk=task.job_id).first()
        if job and not job.is_flagged:
            task.job = job
            _mark_running(job, task)
            return task
        control.obey_flag(task.job_id)
        hand_back(task)  # in case the flag was cleared again meanwhile
    return None


def is_wanted(task: Task) -> bool:
    """Whether the worker should continue: it still holds the lease, and the job is not stopped."""
    return leases.held(task).filter(job__request_stopped=Job.StopFlag.CLEAR).exists()


@transactional
def record(claimed: Task, progress: Progress) -> bool:
    """Count an attempt's work and queue what follows. False if its lease was lost."""
    if not (task := _lock(claimed)):
        return False
    job, last_page = task.job, task.last_page
    if task.step == Step.READ:
        task.last_page = progress.pages[-1].number
    task.record_attempt(Attempt.Outcome.DONE)
    StoredPage.objects.bulk_create(progress.pages, BATCH_ROWS)
    index.add(progress.entries)
    if progress.page_count is not None:
        job.pages, job.replacement_key = progress.page_count, progress.replacement_key
    if progress.page_count is not None or progress.warnings:
        job.warnings = [*job.warnings, *msgspec.to_builtins(progress.warnings)]
        job.save(update_fields=["pages", "replacement_key", "warnings"])
    if progress.results is not None:
        Result.objects.bulk_create(progress.results, BATCH_ROWS)
        StoredSubdocument.objects.bulk_create(progress.subdocuments, BATCH_ROWS)
        _end(job, None)
    elif task.step == Step.OPEN:
        _queue_reading(task)
    # A read leaves at most one new task, which this worker can claim, so nobody is notified.
    elif task.last_page < last_page:
        leases.release(leases.held(task), first_page=task.last_page + 1, attempts=0, outages=0)
    else:
        _close_reading(task)
    return True


@transactional
def fail(claimed: Task, failure: Failure) -> None:
    """Count a failed attempt, and try again if that can help."""
    if task := _lock(claimed):
        _fail(task, failure)


@transactional
def hand_back(claimed: Task) -> None:
    """Release the task without counting the attempt."""
    if task := _lock(claimed):
        task.record_attempt(Attempt.Outcome.INTERRUPTED)
        leases.hand_back(leases.held(task))
        notify_on_commit(Topic.TASKS)


@transactional
def postpone(claimed: Task, cause: str) -> None:
    """Release the task without counting the attempt, because the storage or a disk failed.

    The back-off doubles each time, so a task that keeps failing this way holds up no other.
    """
    if task := _lock(claimed):
        message = f"The storage or a disk failed: {cause}. This costs no attempt."
        task.record_attempt(Attempt.Outcome.INTERRUPTED, Failure("storage_unavailable", message))
        pause = min(2**task.outages - 1, settings.RETRY_INTERVAL)
        leases.hand_back(leases.held(task), outages=task.outages + 1, not_before=_after(pause))


def reclaim_expired() -> None:
    for task in leases.expired(Task.objects.all()):
        _reclaim(task)


def reclaim_from(dead_worker: str) -> None:
    for task in leases.running(Task.objects.filter(holder=dead_worker)):
        fail(task, WORKER_LOST)


def page_ranges(page_count: int) -> Iterator[range]:
    first = 1
    while first <= page_count:
        share = int((page_count - first + 1) * SHARE_OF_PAGES_LEFT)
        size = max(1, min(share, MAX_PAGES_IN_A_TASK))
        yield range(first, first + size)
        first += size


def _mark_running(job: Job, task: Task) -> None:
    if job.status == Job.Status.QUEUED or task.attempts > job.attempts:
        Job.objects.filter(pk=job.pk, status__in=Job.ACTIVE).update(
            status=Job.Status.RUNNING,
            started_at=Coalesce("started_at", Now()),
            attempts=Greatest("attempts", task.attempts, output_field=IntegerField()),
        )


def _lock(claimed: Task) -> Task | None:
    """Lock the job and reload the task. Return None if the lease was lost."""
    job = Job.objects.select_for_update().filter(pk=claimed.job_id).first()
    if job and job.is_flagged:
        control.obey_flag(job.pk)
    task = leases.held(claimed).first()
    if not job or not task:
        return None
    task.job = job
    return task


@transactional
def _reclaim(stale: Task) -> None:
    task = _lock(stale)
    if task and leases.expired(leases.held(task)).exists():  # not renewed meanwhile
        _fail(task, WORKER_LOST)


def _fail(task: Task, failure: Failure) -> None:
    task.record_attempt(Attempt.Outcome.FAILED, failure)
    logger.warning(
        "Job %s: attempt %s at %s failed: %s",
        task.job_id,
        task.attempts,
        task.activity,
        failure.code,
    )
    is_read, has_attempts_left = task.step == Step.READ, task.attempts < settings.ATTEMPTS
    following = schedule.after_failure(failure, is_read, has_attempts_left)
    if following == Next.FAIL_JOB:
        _end(task.job, failure)
    elif len(task.page_numbers) > 1:
        _retry_page_by_page(task)
    elif following == Next.RETRY:
        # After a lost worker the retry is immediate. Other causes may need time to pass.
        pause = 0 if failure == WORKER_LOST else task.attempts * RETRY_PAUSE_LEASES
        leases.release(leases.held(task), not_before=_after(pause * settings.LEASE_SECONDS))
    else:
        task.job.stored_pages.create(
            number=task.first_page, error_code=failure.code, error_message=failure.message
        )
        _close_reading(task)
    notify_on_commit(Topic.TASKS)


def _after(pause: float) -> Expression | None:
    return from_now(pause) if pause else None


def _retry_page_by_page(task: Task) -> None:
    # Only one of these pages was at fault, so each is left at least one attempt of its own.
    attempts = min(task.attempts, settings.ATTEMPTS - 1)
    Task.objects.bulk_create(
        _next_task(task, Step.READ, first_page=number, last_page=number, attempts=attempts)
        for number in task.page_numbers
    )
    task.delete()


def _queue_reading(opening: Task) -> None:
    reads = [
        _next_task(opening, Step.READ, first_page=pages[0], last_page=pages[-1])
        for pages in page_ranges(opening.job.pages or 0)
    ]
    Task.objects.bulk_create(reads, BATCH_ROWS)
    opening.delete()
    notify_on_commit(Topic.TASKS)


def _close_reading(task: Task) -> None:
    """The job's lock ensures that exactly one read sees that it was the last."""
    job = task.job
    task.delete()
    if job.tasks.exists():
        return
    unread = job.stored_pages.filter(key="").order_by("number")
    first = unread.values_list("error_code", "error_message").first()
    if failure := schedule.after_reading(job.pages or 0, unread.count(), first and Failure(*first)):
        _end(job, failure)
    else:
        _next_task(task, Step.ASSEMBLE).save()


def _next_task(task: Task, step: Step, **fields: int) -> Task:
    return Task(job_id=task.job_id, client_id=task.client_id, rank=task.rank, step=step, **fields)


def _end(job: Job, failure: Failure | None) -> None:
    job.tasks.all().delete()
    job.status = Job.Status.FAILED if failure else Job.Status.DONE
    if failure:
        job.error_code, job.error_message = failure.code, failure.message
    job.encrypted_password, job.ended_at = "", Now()
    job.save(update_fields=ENDING_FIELDS)
    protocols.on_end(job)
    notify_on_commit(Topic.ENDINGS)
    logger.info("Job %s: %s", job.pk, f"failed ({failure.code})" if failure else "done")
