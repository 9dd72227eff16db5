"""How the service is doing now. Every figure comes from an index, and every count has a limit."""

from datetime import datetime
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from docflow.core import database
from docflow.dashboard import charts
from docflow.dashboard.jobs.filters import in_state, undelivered
from docflow.dashboard.pages import has_permission, page
from docflow.dashboard.texts import unserved_queues
from docflow.dashboard.wording import duration
from docflow.invoices.models import Invoice
from docflow.jobs import leases, outages
from docflow.jobs.models import Attempt, Job, Task, Text
from docflow.operations import alerts
from docflow.workers.models import Worker

MAX_COUNTED = 10_000
MAX_WORKERS_SHOWN = 200
STALL_SECONDS = 30
LONG_STEP_SECONDS = 120


class Tile(NamedTuple):
    label: str
    address: str
    size: int

    @property
    def figure(self) -> str:
        return figure(self.size)


def overview(request: HttpRequest) -> HttpResponse:
    if not has_permission(request, "jobs.view_job"):
        return page(request, "dashboard/no_role.html", "Overview")
    now = database.now()
    workers = list(Worker.objects.alive().order_by("name")[:MAX_WORKERS_SHOWN])
    running = leases.running(Task.objects.select_related("job"))
    tasks = {task.holder: task for task in running}
    work = _running_texts() | tasks
    current = alerts.current()
    lasting_stall = current.pop("stall", "")  # shown as the heading of the stall notice
    return page(
        request,
        "dashboard/overview.html",
        "Overview",
        is_empty=not Job.objects.exists(),
        tiles=_tiles(),
        stall=_stall(workers, tasks, now),
        unserved=sorted({queue.module for queue in unserved_queues(workers)}),
        lasting_stall=lasting_stall,
        alerts=list(current.values()),
        charts=charts.last_hour(now),
        workers=[(worker, work.get(worker.name)) for worker in workers],
    )


def _stall(workers: list[Worker], tasks: dict[str, Task], now: datetime) -> str:
    """Why the queue has stalled, or an empty string if it has not."""
    waiting = Task.objects.filter(state=Task.State.WAITING)
    first = waiting.order_by("rank", "client_id", "job_id", "id").select_related("job").first()
    if not first and not tasks:
        return ""
    if not workers:
        return (
            "No worker is running. Jobs are kept, and go on as soon as one starts. "
            "Ask whoever looks after the server to run “docflow worker”, or to read its log."
        )
    if not first or outages.current():  # an outage has a notice of its own
        return ""
    if not tasks:
        last_end = Attempt.objects.order_by("-id").values_list("ended_at", flat=True).first()
        moved = max(first.job.created_at, last_end or first.job.created_at)
        still = (now - max(moved, min(worker.started_at for worker in workers))).total_seconds()
        if still > STALL_SECONDS:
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


def _running_texts() -> dict[str, Any]:
    """For each worker that holds texts, one of them."""
    held = leases.running(Text.objects.all()).values_list("holder", "id")[:MAX_COUNTED]
    texts = Text.objects.filter(pk__in=dict(held).values()).select_related("job")
    return {text.holder: text for text in texts.defer("input", "output")}


def _tiles() -> list[Tile]:
    job_list = reverse("admin:jobs")

    def jobs(label: str, status: str) -> Tile:
        count = bounded_count(Job.objects.filter(in_state(status)))
        return Tile(label, f"{job_list}?status={status}", count)

    job_ids = undelivered().values("job_id").distinct()
    return [
        jobs("Waiting", Job.Status.QUEUED),
        jobs("Running", Job.Status.RUNNING),
        jobs("Stopped", Job.Status.STOPPED),
        jobs("Failed", Job.Status.FAILED),
        Tile("Undelivered", f"{job_list}?delivery=owed", bounded_count(job_ids)),
        Tile(
            "Invoices to review",
            reverse("admin:invoices"),
            bounded_count(Invoice.objects.to_review()),
        ),
    ]


def bounded_count(rows: QuerySet) -> int:
    return rows[: MAX_COUNTED + 1].count()


def figure(count: int) -> str:
    return f"{MAX_COUNTED:,}+" if count > MAX_COUNTED else f"{count:,}"
