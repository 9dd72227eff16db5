"""What is wrong with the service and will stay so until someone acts."""

from django.conf import settings
from django.db.models import QuerySet

from docflow.buckets.models import Watch
from docflow.database import from_now
from docflow.jobs.models import DOCUMENT_QUEUE, Attempt, Task
from docflow.workers.models import Worker

LEASES_WITHOUT_A_WORKER = 3  # enough for a restart


def current() -> dict[str, str]:
    """A sentence for each trouble, under a name that stays the same while it lasts."""
    troubles = {f"watch {w}": f"Watching {w}: {w.problem}" for w in failing_watches()}
    if cause := stall():
        troubles["stall"] = f"The queue has stalled: documents are waiting, and {cause}."
    return troubles


def failing_watches() -> QuerySet[Watch]:
    return Watch.objects.filter(is_active=True).exclude(problem="")


def stall() -> str:
    """Why documents have waited for longer than any healthy service would leave them, if so."""
    if Worker.objects.alive().exists():
        patience = settings.TASK_TIMEOUT + settings.LEASE_SECONDS
        cause = f"no worker has ended a step of one for {patience} seconds"
    else:
        patience, cause = LEASES_WITHOUT_A_WORKER * settings.LEASE_SECONDS, "no worker is running"
    since = from_now(-patience)
    latest = list(Attempt.objects.order_by("-id").values_list("pk", flat=True)[:1])
    if Attempt.objects.filter(pk__in=latest, ended_at__gt=since).exists():
        return ""
    waiting = Task.objects.filter(queue=DOCUMENT_QUEUE, state=Task.State.WAITING)
    return cause if waiting.filter(job__created_at__lte=since).exists() else ""
