"""Count, stop, resume, retry and delete whole queues of texts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

from django.db.models import Count, QuerySet
from django.db.models.functions import Now

from docflow.core.database import chunks, from_now, throttled, transactional
from docflow.core.wakeups import Topic, notify_on_commit
from docflow.jobs import control
from docflow.jobs.models import Job, Text, TextQueue
from docflow.jobs.texts import batches
from docflow.jobs.texts.packing import unpack

State = Text.State

PACE_SECONDS = 300
PACE_TEXTS = 20_000
RESULTS_IN_MEMORY = 50


def counts(queues: QuerySet[TextQueue]) -> dict[TextQueue, Counter[str]]:
    """How many texts each queue has in each state."""
    by_key: defaultdict[str, Counter[str]] = defaultdict(Counter)
    groups = Text.objects.filter(queue__in=list(queues)).values_list("queue", "state")
    for key, state, count in groups.annotate(count=Count("*")):
        by_key[key][state] = count
    return {queue: by_key[queue.pk] for queue in queues}


def pace(queue: TextQueue) -> float:
    """How many texts a second have ended lately."""
    recent = queue.texts.filter(ended_at__gte=from_now(-PACE_SECONDS))
    if not (count := recent[:PACE_TEXTS].count()):
        return 0
    latest = recent.order_by("-ended_at").annotate(now=Now()).values_list("ended_at", "now")
    for first, now in latest[count - 1 : count]:
        return count / max((now - first).total_seconds(), 1)
    return 0


def results(queue: TextQueue) -> Iterator[tuple[str, str]]:
    """Each finished text's name and result, a few in memory at a time."""
    for job_id in _ids(Job.objects.filter(text_queue=queue)):
        done = Text.objects.filter(job=job_id, state=State.DONE)
        for ids in chunks(sorted(done.values_list("pk", flat=True)), RESULTS_IN_MEMORY):
            rows = Text.objects.filter(pk__in=ids).order_by("pk")
            for name, state, output in rows.values_list("name", "state", "output"):
                if state == State.DONE:
                    yield name, unpack(output)


def stop(queues: QuerySet[TextQueue]) -> None:
    _for_each(_jobs(queues).filter(status__in=Job.ACTIVE), control.stop)


def resume(queues: QuerySet[TextQueue]) -> None:
    _for_each(_jobs(queues).filter(status=Job.Status.STOPPED), control.resume)


def retry_errors(queues: QuerySet[TextQueue]) -> None:
    _for_each(_jobs(queues).filter(batches.has_text(State.FAILED)), _retry_errors)


def delete(queues: QuerySet[TextQueue], last_id: int) -> None:
    """Delete the texts up to this id, and every job that has no later text."""
    _for_each(_jobs(queues), lambda job_id: _delete_up_to(job_id, last_id))


@transactional
def _delete_up_to(job_id: int, last_id: int) -> None:
    texts = control.lock(job_id).texts
    if not texts.filter(pk__gt=last_id).exists():
        control.delete(job_id)
    elif count := texts.filter(pk__lte=last_id).delete()[0]:
        batches.reopen(job_id, -count)


@transactional
def _retry_errors(job_id: int) -> None:
    job = control.lock(job_id)
    failed = job.texts.filter(state=State.FAILED, input__isnull=False)  # an adopted one has none
    if failed.update(state=State.WAITING, attempts=0, output=None, ended_at=None):
        batches.reopen(job_id)
        control.obey_flag(job_id)
        notify_on_commit(Topic.TASKS)


def _jobs(queues: QuerySet[TextQueue]) -> QuerySet[Job]:
    return Job.objects.filter(text_queue__in=list(queues))


def _ids(jobs: QuerySet[Job]) -> list[int]:
    return sorted(jobs.values_list("pk", flat=True))


def _for_each(jobs: QuerySet[Job], change: Callable[[int], object]) -> None:
    for job_id in _ids(jobs):
        with throttled(), suppress(Job.DoesNotExist):  # deleted meanwhile
            change(job_id)
