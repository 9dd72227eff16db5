"""The jobs that texts belong to.

Finishing a text never writes to its job, since all workers would contend for that row. The sweeper
updates the jobs' statuses instead.
"""

from django.db.models import F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce, Now
from django.db.models.lookups import IsNull

from docflow.accounts.models import Client
from docflow.core.database import from_now, transactional
from docflow.core.wakeups import Topic, notify_on_commit
from docflow.jobs import protocols
from docflow.jobs.models import Job, Text, TextQueue
from docflow.pipeline.options import Options

State = Text.State

MAX_TEXTS = 10_000  # in one job, so that stopping or deleting it is a short transaction
MIN_FOR_OWN_JOB = 100  # smaller submissions share a job, to keep the job list short
COLLECTING_SECONDS = 3600
FAILED = "texts_failed"


def job_for_texts(client: Client, queue: TextQueue, priority: int, count: int) -> Job:
    """Return the job, new or locked, that `count` new texts will join."""
    collects = count < MIN_FOR_OWN_JOB
    if collects and (job := _collecting_job(client, queue, priority, count)):
        reopen(job.pk, count)
        return job
    return Job.objects.create(
        client=client,
        protocol=protocols.NLPIPE,
        text_queue_id=queue.pk,
        collects=collects,
        file_name=f"Texts for {queue.module}",
        stored_options=Options(outputs=(), modules=(queue.module,)).stored(),
        priority=priority,
        pages=count,
    )


def reopen(job_id: int, more_texts: int = 0) -> None:
    """Make the job active again after its texts changed, so that `settle` recomputes its status."""
    job = Job.objects.filter(pk=job_id)
    job.filter(status__in=Job.ENDED).update(
        status=Job.Status.RUNNING, ended_at=None, error_code="", error_message="", warnings=[]
    )
    job.update(pages=F("pages") + more_texts)


def settle() -> None:
    """Mark jobs as running once a text has started, and end those that have no open text."""
    active = Job.objects.filter(status__in=Job.ACTIVE, text_queue__isnull=False)
    has_begun, is_over = has_text(State.RUNNING, *Text.ENDED), ~has_text(*Text.OPEN)
    changed = active.filter(is_over | (Q(status=Job.Status.QUEUED) & has_begun))
    for job_id in list(changed.values_list("pk", flat=True)):
        _settle(job_id)


def has_text(*states: str) -> Q:
    """A filter for jobs with a text in these states. With EXISTS, MariaDB would read every text."""
    texts = Text.objects.filter(job=OuterRef("pk")).values("pk")
    probes = (IsNull(Subquery(texts.filter(state=state)[:1]), False) for state in states)
    return Q(*probes, _connector=Q.OR)


def _collecting_job(client: Client, queue: TextQueue, priority: int, count: int) -> Job | None:
    latest = Job.objects.filter(
        text_queue=queue.pk, client=client, priority=priority, collects=True
    )
    # Found first and then locked by its key, or MySQL would lock every job that it passes over.
    with_capacity = Job.objects.select_for_update().filter(
        pk__in=list(latest.order_by("-id").values_list("pk", flat=True)[:1]),
        request_stopped=Job.StopFlag.CLEAR,
        pages__lte=MAX_TEXTS - count,
        created_at__gte=from_now(-COLLECTING_SECONDS),
    )
    return with_capacity.first()


@transactional
def _settle(job_id: int) -> None:
    job = Job.objects.select_for_update().filter(pk=job_id, status__in=Job.ACTIVE).first()
    if not job:
        return
    job.started_at = Coalesce(F("started_at"), Now())
    if job.texts.filter(state__in=Text.OPEN).exists():
        job.status = Job.Status.RUNNING
    else:
        _end(job)
    job.save()
    if job.status == Job.Status.FAILED:
        protocols.on_end(job)


def _end(job: Job) -> None:
    job.status, job.ended_at = Job.Status.DONE, Now()
    if failed := job.texts.filter(state=State.FAILED).count():
        message = f"{failed:,} of {job.pages:,} texts failed."
        if failed == job.pages:
            job.status, job.error_code, job.error_message = Job.Status.FAILED, FAILED, message
        else:
            job.warnings = [{"code": FAILED, "message": message, "page": None}]
    notify_on_commit(Topic.ENDINGS)
