"""Helpers for the dashboard's views: rendering, permissions and query parameters."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.utils.http import url_has_allowed_host_and_scheme

if TYPE_CHECKING:
    from django.contrib.auth.models import User

# A page that updates itself names here the ids of the parts that it wants again.
LIVE_HEADER = "X-Live"
MAX_DIGITS = 15  # well within what a database takes as an integer

requires: Callable[[str], Callable] = partial(permission_required, raise_exception=True)


def page(request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
    shell = {**admin.site.each_context(request), "title": title, "is_update": is_update(request)}
    return TemplateResponse(request, template, shell | context)


def error_page(request: HttpRequest, status: int, title: str, explanation: str) -> TemplateResponse:
    back = previous_page(request)
    response = page(request, "dashboard/error.html", title, explanation=explanation, back=back)
    response.status_code = status
    return response


def previous_page(request: HttpRequest) -> str:
    """The address from which the request came, if that is another page of this site."""
    address = request.headers.get("Referer", "")
    if request.method == "GET" and address == request.build_absolute_uri():
        return ""
    return address if url_has_allowed_host_and_scheme(address, {request.get_host()}) else ""


def confirmation_page(
    request: HttpRequest, title: str, text: str, label: str, back: str, **fields: str
) -> TemplateResponse:
    """Ask before something that cannot be undone. The button posts `fields` to this address."""
    context = {"warning": text, "label": label, "back": back, "fields": fields}
    return page(request, "dashboard/warning.html", title, **context)


def has_permission(request: HttpRequest, permission: str) -> bool:
    return cast("User", request.user).has_perm(permission)


def is_update(request: HttpRequest) -> bool:
    return LIVE_HEADER in request.headers


def wants(request: HttpRequest, part: str) -> bool:
    """Whether the response needs this part of the page. A live update names the parts."""
    return not is_update(request) or part in request.headers[LIVE_HEADER].split()


def number(request: HttpRequest, name: str) -> int | None:
    """A whole number from the address, or None if something else is there."""
    text = request.GET.get(name, "")
    return int(text) if is_number(text) else None


def is_number(text: str) -> bool:
    return text.isdecimal() and len(text) <= MAX_DIGITS
