"""How the service is doing now. Every figure comes from an index, and every count has a ceiling."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from statistics import fmean
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import CharField, Count, Exists, OuterRef, QuerySet
from django.db.models.functions import Cast, Left
from django.http import HttpRequest, HttpResponse

from docflow import database
from docflow.buckets.models import Watch
from docflow.dashboard.jobs.filters import owed_deliveries
from docflow.dashboard.pages import may, page
from docflow.dashboard.texts import OUTSIDE_WORKER_GONE_SECONDS
from docflow.dashboard.wording import counted, duration
from docflow.jobs import leases
from docflow.jobs.models import DOCUMENT_QUEUE, Attempt, Job, StoredPage, Task, Text, TextQueue
from docflow.workers.models import Worker

CEILING = 10_000
MINUTES = 60
WAITS_SAMPLED = 3000
MOST_WORKERS_SHOWN = 200
NOTHING_TAKEN_SECONDS = 30
LONG_STEP_SECONDS = 120


class Tile(NamedTuple):
    label: str
    query: str
    jobs: int

    @property
    def figure(self) -> str:
        return f"{CEILING:,}+" if self.jobs > CEILING else f"{self.jobs:,}"


class Bar(NamedTuple):
    minute: datetime
    share: float  # of the tallest bar, in per cent
    label: str


class Chart(NamedTuple):
    title: str
    bars: list[Bar]
    peak: str
    summary: str


def overview(request: HttpRequest) -> HttpResponse:
    if not may(request, "jobs.view_job"):
        return page(request, "dashboard/no_role.html", "Overview")
    now = database.now()
    this_minute = now.replace(second=0, microsecond=0)
    minutes = [this_minute - timedelta(minutes=back) for back in reversed(range(MINUTES))]
    workers = list(Worker.objects.alive().order_by("name")[:MOST_WORKERS_SHOWN])
    running = leases.running(Task.objects.select_related("job"))
    tasks = {task.holder: task for task in running}
    work = _batches_in_hand() | tasks
    return page(
        request,
        "dashboard/overview.html",
        "Overview",
        is_empty=not Job.objects.exists(),
        tiles=_tiles(),
        stall=stall(workers, tasks, now),
        unserved=_unserved_modules(workers),
        troubled=Watch.objects.filter(is_active=True).exclude(problem=""),
        charts=[_pages_chart(minutes), _waiting_chart(minutes)],
        workers=[(worker, work.get(worker.name)) for worker in workers],
    )


def stall(workers: list[Worker], tasks: dict[str, Task], now: datetime) -> str:
    """Why nothing is moving, if that is so."""
    waiting = Task.objects.filter(queue=DOCUMENT_QUEUE, state=Task.State.WAITING)
    first = waiting.order_by("rank", "job_id", "id").select_related("job").first()
    if not first and not tasks:
        return ""
    if not workers:
        return (
            "No worker is running. Jobs are kept, and go on as soon as one starts. "
            "Ask whoever looks after the server to run “docflow worker”, or to read its log."
        )
    if not first:
        return ""
    if not tasks:
        last_end = Attempt.objects.order_by("-id").values_list("ended_at", flat=True).first()
        moved = max(first.job.created_at, last_end or first.job.created_at)
        still = (now - max(moved, min(worker.started_at for worker in workers))).total_seconds()
        if still > NOTHING_TAKEN_SECONDS:
            return (
                f"The workers are running, but have taken no document for {duration(still)}. "
                "They may be busy with more urgent texts; if not, the server's log says why."
            )
    elif len(tasks) >= len(workers):
        latest = max(tasks.values(), key=lambda task: task.claimed_at or now)
        still = (now - (latest.claimed_at or now)).total_seconds()
        if still > LONG_STEP_SECONDS:
            return (
                f"Every worker has been on one step for {duration(still)} or more, such as "
                f"{latest.activity} in job {latest.job_id}. Stop that job to let others pass, or "
                f"wait: a step is given up after {duration(settings.TASK_TIMEOUT)}."
            )
    return ""


def _unserved_modules(workers: list[Worker]) -> list[str]:
    """Those with texts waiting that neither our workers nor an outside one will take."""
    texts = Text.objects.filter(queue=OuterRef("pk"))
    idle = TextQueue.objects.filter(
        Exists(texts.filter(state=Text.State.WAITING)),
        ~Exists(texts.filter(state=Text.State.RUNNING)),
    ).exclude(asked_at__gte=database.from_now(-OUTSIDE_WORKER_GONE_SECONDS))
    return sorted(
        {
            queue.module
            for queue in idle
            if queue.problem or not any(worker.takes(queue.module) for worker in workers)
        }
    )


def _batches_in_hand() -> dict[str, Any]:
    """For each worker that holds texts, one of them."""
    held = leases.running(Text.objects.all()).values_list("holder", "id")[:CEILING]
    texts = Text.objects.filter(pk__in=dict(held).values()).select_related("job")
    return {text.holder: text for text in texts.defer("input", "output")}


def _tiles() -> list[Tile]:
    def jobs(label: str, status: str) -> Tile:
        return Tile(label, f"status={status}", _count(Job.objects.filter(status=status)))

    undelivered = owed_deliveries().values("job_id").distinct()
    return [
        jobs("Waiting", Job.Status.QUEUED),
        jobs("Running", Job.Status.RUNNING),
        jobs("Failed", Job.Status.FAILED),
        Tile("Undelivered", "delivery=owed", _count(undelivered)),
    ]


def _count(rows: QuerySet) -> int:
    return rows[: CEILING + 1].count()


def _pages_chart(minutes: list[datetime]) -> Chart:
    # Cut from the stored text, since on SQLite `TruncMinute` calls Python for every row.
    minute = Left(Cast("read_at", CharField()), len("2000-01-01 00:00"))
    read = StoredPage.objects.filter(read_at__gte=minutes[0]).values_list(minute)
    counts = {
        datetime.fromisoformat(text).replace(tzinfo=UTC): count
        for text, count in read.annotate(count=Count("*"))
    }
    total = counted(sum(counts.values()), "page")
    summary = f"{total} in the last hour" if counts else ""
    return _chart("Pages per minute", minutes, counts, lambda n: counted(int(n), "page"), summary)


def _waiting_chart(minutes: list[datetime]) -> Chart:
    # An exclusion, or the database might start from the index of all jobs that have no texts.
    started = Job.objects.filter(started_at__gte=minutes[0]).exclude(document=None)
    started = started.order_by("-started_at")
    waits = defaultdict(list)
    for created_at, started_at in started.values_list("created_at", "started_at")[:WAITS_SAMPLED]:
        wait = max((started_at - created_at).total_seconds(), 0)
        waits[started_at.replace(second=0, microsecond=0)].append(wait)
    means = {minute: fmean(seconds) for minute, seconds in waits.items()}
    summary = f"The latest jobs waited {duration(means[max(means)])}" if means else ""
    return _chart("Waiting time before a job starts", minutes, means, duration, summary)


def _chart(
    title: str,
    minutes: list[datetime],
    values: Mapping[datetime, float],
    spell: Callable[[float], str],
    summary: str,
) -> Chart:
    peak = max([1, *values.values()])
    bars = [
        Bar(minute, round(100 * values[minute] / peak, 1), spell(values[minute]))
        if minute in values
        else Bar(minute, 0, "")
        for minute in minutes
    ]
    return Chart(title, bars, spell(peak), summary)
