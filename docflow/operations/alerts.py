"""Alerts: problems of the service that persist until an operator acts."""

from django.conf import settings
from django.db.models import QuerySet

from docflow.core.database import from_now
from docflow.core.errors import DiskFull
from docflow.jobs import disk_space, orphans, outages
from docflow.jobs.models import Attempt, Task
from docflow.watch.models import Watch
from docflow.workers.models import Worker

LEASES_WITHOUT_A_WORKER = 3  # enough for a restart
OUTAGES_OF_A_STUCK_TASK = 5


def current() -> dict[str, str]:
    """A message for each alert, under a name that stays the same while the alert lasts."""
    alerts = {f"watch {w}": f"Watching {w}: {w.problem}" for w in failing_watches()}
    for host, cause in outages.current().items():
        alerts[f"outage {host}"] = (
            f"Work is paused on {host}, which cannot use the storage or its disk: {cause}. "
            "Jobs wait, and go on by themselves when it works again."
        )
    if stuck := Task.objects.filter(outages__gte=OUTAGES_OF_A_STUCK_TASK).first():
        alerts["stuck"] = (
            f"Job {stuck.job_id} waits because its files cannot be read or stored. "
            "Its history has the cause."
        )
    try:
        disk_space.check_free_space()
    except DiskFull as error:
        alerts["disk"] = f"New work is refused. {error}"
    if problem := orphans.kept_versions():
        alerts["versions"] = problem
    if cause := stall():
        alerts["stall"] = f"The queue has stalled: documents are waiting, and {cause}."
    return alerts


def failing_watches() -> QuerySet[Watch]:
    return Watch.objects.filter(is_active=True).exclude(problem="")


def stall() -> str:
    """Why documents have waited for longer than any healthy service would leave them, if so."""
    if Worker.objects.alive().exists():
        timeout = settings.TASK_TIMEOUT + settings.LEASE_SECONDS
        cause = f"no worker has ended a step of one for {timeout} seconds"
    else:
        timeout, cause = LEASES_WITHOUT_A_WORKER * settings.LEASE_SECONDS, "no worker is running"
    since = from_now(-timeout)
    latest = list(Attempt.objects.order_by("-id").values_list("pk", flat=True)[:1])
    if Attempt.objects.filter(pk__in=latest, ended_at__gt=since).exists():
        return ""
    waiting = Task.objects.filter(state=Task.State.WAITING)
    return cause if waiting.filter(job__created_at__lte=since).exists() else ""
