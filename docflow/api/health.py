import socket

from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from docflow.core.database import OUTAGES
from docflow.core.errors import DiskFull
from docflow.jobs import disk_space, orphans, outages
from docflow.workers.models import Worker


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Whether a job sent to this machine now would be done. It needs no token."""
    try:
        hosts = list(Worker.objects.alive().values_list("host", flat=True))
        body = {"status": _status(hosts), "workers": len(hosts)}
        if orphans.kept_versions():
            body["warning"] = "deleted_versions_kept"
    except OUTAGES:
        body = {"status": "database_unavailable", "workers": 0}
    return JsonResponse(body, status=200 if body["status"] == "ok" else 503)


def _status(worker_hosts: list[str]) -> str:
    paused = outages.current().keys()
    try:
        disk_space.check_free_space()
    except DiskFull:
        return "disk_full"
    if socket.gethostname() in paused or (worker_hosts and paused >= set(worker_hosts)):
        return "storage_unavailable"
    return "ok" if worker_hosts else "no_workers"
