"""The admin site: its pages, its menu and its login. Django loads this before any model."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, NamedTuple
from zoneinfo import available_timezones

from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import SimpleTemplateResponse
from django.urls import URLPattern, reverse
from django.utils import timezone
from unfold.sites import UnfoldAdminSite

from docflow.core.errors import RequestError, as_request_error
from docflow.dashboard.middleware import ask_to_log_in
from docflow.dashboard.pages import error_page, has_permission
from docflow.dashboard.throttling import remember_browser
from ocr import DocumentError

ZONE_COOKIE = "timezone"  # set by the page's script
NOT_ALLOWED = "Your role does not allow this. An administrator can give you another."
NOT_FOUND = "There is nothing at this address. If it was a job, someone may have deleted it."


class Link(NamedTuple):
    title: str
    icon: str
    page: str
    permission: str


MENU = {
    "": [
        Link("Overview", "monitoring", "index", "jobs.view_job"),
        Link("Upload", "upload", "upload", "jobs.add_job"),
        Link("Jobs", "list_alt", "jobs", "jobs.view_job"),
        Link("Invoices", "receipt_long", "invoices", "jobs.view_job"),
        Link("Documents", "search", "documents", "jobs.view_job"),
        Link("Texts", "notes", "texts", "jobs.view_job"),
    ],
    "Administration": [
        Link("Clients", "key", "accounts_client_changelist", "accounts.view_client"),
        Link("Watched folders", "folder_open", "buckets_watch_changelist", "buckets.view_watch"),
        Link("Users", "group", "auth_user_changelist", "auth.view_user"),
        Link("Activity", "history", "activity", "dashboard.view_activity"),
    ],
}


class Dashboard(UnfoldAdminSite):
    def extra_urls(self) -> list[URLPattern]:
        from docflow.dashboard.urls import urlpatterns

        return [
            URLPattern(one.pattern, self.admin_view(one.callback), name=one.name)
            for one in urlpatterns
        ]

    def admin_view(self, view: Callable, cacheable: bool = False) -> Callable:
        protected_view = super().admin_view(_as_dashboard_view(view), cacheable)

        @wraps(protected_view)
        def dashboard_view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            is_refused = request.method == "POST" and not self.has_permission(request)
            if is_refused and request.path != reverse("admin:logout"):
                return ask_to_log_in(request)
            return protected_view(request, *args, **kwargs)

        return dashboard_view

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> Any:
        return redirect("admin:index")  # staff have the menu, and need not know of Django's apps

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        from docflow.dashboard import audit

        response = super().login(request, extra_context)
        if request.method == "POST" and response.status_code == 302:
            remember_browser(request, response)
            audit.record(request, "Logged in")
        return response

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        from docflow.dashboard.staff import change_own_password

        return change_own_password(request)

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        return [
            {"title": title, "items": self._menu_items(request, links)}
            for title, links in MENU.items()
        ]

    def _menu_items(self, request: HttpRequest, links: list[Link]) -> list[dict[str, Any]]:
        items = [
            {"title": link.title, "icon": link.icon, "link": reverse(f"admin:{link.page}")}
            for link in links
            if has_permission(request, link.permission)
        ]
        return self._get_navigation_items(request, items)


def _as_dashboard_view(view: Callable) -> Callable:
    """Run and render the view in the browser's time zone, and give its errors a proper page."""

    @wraps(view)
    def wrapped_view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        zone = request.COOKIES.get(ZONE_COOKIE)
        with timezone.override(zone if zone and zone in _known_zones() else None):
            try:
                response = view(request, *args, **kwargs)
            except PermissionDenied:
                response = error_page(request, 403, "Not allowed", NOT_ALLOWED)
            except Http404:
                response = error_page(request, 404, "Not found", NOT_FOUND)
            except BadRequest as error:
                response = error_page(request, 400, "Not understood", str(error))
            except (DocumentError, RequestError, OSError) as error:
                answer = as_request_error(error)
                response = error_page(request, answer.status, "That did not work", answer.message)
                for name, value in answer.headers.items():
                    response[name] = value
            return response.render() if isinstance(response, SimpleTemplateResponse) else response

    return wrapped_view


_known_zones = cache(available_timezones)
