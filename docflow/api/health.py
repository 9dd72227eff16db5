from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from docflow.database import OUTAGES
from docflow.workers.models import Worker


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Whether a job sent now would be done. It needs no token."""
    try:
        workers = Worker.objects.alive().count()
    except OUTAGES:
        return JsonResponse({"status": "database_unavailable", "workers": 0}, status=503)
    if not workers:
        return JsonResponse({"status": "no_workers", "workers": 0}, status=503)
    return JsonResponse({"status": "ok", "workers": workers})
