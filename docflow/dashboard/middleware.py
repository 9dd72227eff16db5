"""The dashboard's middleware, for what has to happen outside its views."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from docflow.core.database import OUTAGES
from docflow.core.errors import as_request_error
from docflow.dashboard.pages import is_update, previous_page

MAX_LOGIN_FORM_BYTES = 2**16
SESSION_ENDED = "Your session had ended, so nothing was done. Log in, and then do it again."


def ask_to_log_in(request: HttpRequest) -> HttpResponse:
    """Answer a POST. The login leads back to the form's page, since it cannot repeat the POST."""
    from django.contrib.auth.views import redirect_to_login  # it loads models

    if request.headers.get("Sec-Fetch-Mode", "navigate") == "navigate" and not is_update(request):
        messages.warning(request, SESSION_ENDED)
    return redirect_to_login(previous_page(request) or reverse("admin:index"), "admin:login")


class AnonymousBodyLimitMiddleware(MiddlewareMixin):
    """Refuse a large request body from someone who has not logged in.

    Django's CSRF check reads a whole form, files included, before any view asks who sent it.
    """

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *_: Any
    ) -> HttpResponse | None:
        if getattr(view, "csrf_exempt", False):  # the APIs authenticate their own callers
            return None
        length = int(request.META.get("CONTENT_LENGTH") or 0)
        if length > MAX_LOGIN_FORM_BYTES and not request.user.is_authenticated:
            return ask_to_log_in(request)
        return None


class DatabaseOutageMiddleware(MiddlewareMixin):
    """Answer with a page that needs no query while the database is unavailable."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OUTAGES):
            return None
        answer = as_request_error(error)
        page = render_to_string("dashboard/outage.html")
        return HttpResponse(page, status=answer.status, headers=answer.headers)
