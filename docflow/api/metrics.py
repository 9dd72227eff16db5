from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from rest_framework.exceptions import NotAuthenticated

from docflow.accounts.callers import client_by_token
from docflow.api.errors import error_response
from docflow.core.database import OUTAGES
from docflow.operations.metrics import MetricsCollector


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
