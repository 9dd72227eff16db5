"""The record of who did what."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator

from docflow.dashboard.models import Activity
from docflow.dashboard.once import once
from docflow.dashboard.pages import needs, number, page
from docflow.dashboard.stale_forms import MergingAdmin
from docflow.jobs.models import Job

PAGE_SIZE = 50
LONGEST = 255


def record(request: HttpRequest, deed: str, subject: object = "") -> None:
    job_id = None
    if isinstance(subject, Job):
        job_id, subject = subject.pk, f"{subject}: {subject.file_name}"
    Activity.objects.create(
        username=request.user.get_username(),
        deed=Truncator(deed).chars(LONGEST),
        subject=Truncator(str(subject)).chars(LONGEST),
        job_id=job_id,
    )


@needs("dashboard.view_activity")
def activity(request: HttpRequest) -> HttpResponse:
    entries = Activity.objects.order_by("-id")
    if who := request.GET.get("who"):
        entries = entries.filter(username=who)
    if before := number(request, "before"):
        entries = entries.filter(id__lt=before)
    found = list(entries[: PAGE_SIZE + 1])
    return page(
        request,
        "dashboard/activity.html",
        "Activity",
        entries=found[:PAGE_SIZE],
        older=found[PAGE_SIZE - 1].pk if len(found) > PAGE_SIZE else None,
        staff=User.objects.order_by("username").values_list("username", flat=True),
        who=who,
    )


class RecordedAdmin(MergingAdmin):
    """Forms whose changes go into the same record. It names fields, never their values."""

    actions: Any = None
    empty_value_display = "None"
    show_again: Any = None  # see `once`

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return once(super().add_view, self.show_again)(request, *args, **kwargs)

    def change_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return once(super().change_view)(request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return once(super().delete_view)(request, *args, **kwargs)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        one_button = {"show_save_and_continue": False, "show_save_and_add_another": False}
        return super().render_change_form(request, context | one_button, *args, **kwargs)

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        record(request, f"Added a {self.opts.verbose_name}", obj)

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        if fields := [name for change in message for name in change["changed"]["fields"]]:
            record(request, f"Changed {', '.join(fields).lower()}", obj)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[Any]) -> Any:
        for deleted in queryset:
            record(request, f"Deleted a {self.opts.verbose_name}", deleted)
