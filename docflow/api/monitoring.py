"""The health check and the Prometheus metrics."""

import socket

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from rest_framework.exceptions import NotAuthenticated

from docflow.accounts.callers import client_by_token
from docflow.api.errors import error_response
from docflow.core.database import OUTAGES
from docflow.core.errors import DiskFull
from docflow.jobs import disk_space, orphans, outages
from docflow.operations.metrics import MetricsCollector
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


@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    """Everything for DOCFLOW_METRICS_TOKEN, and a client's own figures for its token."""
    try:
        client = client_by_token(request)
        if client or _is_operator(request):
            text = generate_latest(MetricsCollector(client))
            return HttpResponse(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)
    except (*OUTAGES, OSError) as error:
        return error_response(error)
    response = error_response(NotAuthenticated())
    response["WWW-Authenticate"] = 'Bearer realm="docflow"'
    return response


def _is_operator(request: HttpRequest) -> bool:
    given, token = request.headers.get("Authorization", ""), settings.METRICS_TOKEN
    return bool(token) and constant_time_compare(given, f"Bearer {token}")
