"""List jobs, toggle their stop flag, and download their results."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html_join
from django.utils.safestring import mark_safe
from unfold.admin import ModelAdmin
from unfold.decorators import display
from unfold.widgets import UnfoldBooleanSwitchWidget

from docflow.deliveries.models import Try
from docflow.jobs import control, files
from docflow.jobs.models import Attempt, Job, Result

LINE_BREAK = mark_safe("<br>")
STATUS_COLOURS = {"running": "info", "done": "success", "failed": "danger", "stopped": "warning"}


class StopFlagField(forms.BooleanField):
    """A switch for a column that holds Y or N."""

    def prepare_value(self, value: Any) -> bool:
        return value in (True, Job.StopFlag.SET)

    def clean(self, value: Any) -> Any:
        return Job.StopFlag.SET if super().clean(value) else Job.StopFlag.CLEAR

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


class JobAdmin(ModelAdmin):
    list_display = [
        "id",
        "file_name",
        "reference",
        "client",
        "state",
        "progress",
        "priority",
        "created_at",
        "request_stopped",
    ]
    list_display_links = ["id", "file_name"]
    list_editable = ["request_stopped"]
    list_filter = ["status", "client"]
    list_select_related = ["client"]
    list_per_page = 50
    search_fields = ["file_name", "reference"]
    show_full_result_count = False
    ordering = ["-id"]
    actions = ["stop", "resume"]
    readonly_fields = [
        "state",
        "progress",
        "downloads",
        "problems",
        "file_name",
        "reference",
        "client",
        "door",
        "priority",
        "created_at",
        "ended_at",
        "callback_url",
        "callback_tries",
    ]
    fields = ["request_stopped", *readonly_fields]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return super().get_queryset(request).with_progress()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # the admin's own delete would leave the files behind

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        # With the value that the page showed, saving a stale page undoes nobody else's stop.
        return StopFlagField(
            label="Stop", required=False, widget=UnfoldBooleanSwitchWidget, show_hidden_initial=True
        )

    def save_model(self, request: HttpRequest, job: Job, form: Any, change: bool) -> None:
        """Never the whole row, which workers may have changed since it was loaded."""
        if form.has_changed():
            (control.stop if job.is_flagged else control.resume)(job.pk)

    @admin.action(description="Stop the selected jobs", permissions=["change"])
    def stop(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        self._apply(request, jobs, control.stop, "Stopped")

    @admin.action(description="Resume the selected jobs", permissions=["change"])
    def resume(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        self._apply(request, jobs, control.resume, "Resumed")

    @display(description="Status", ordering="status", label=STATUS_COLOURS)
    def state(self, job: Job) -> str:
        return job.status

    @display(description="Pages")
    def progress(self, job: Any) -> str:
        return "-" if job.pages is None else f"{job.pages_done} of {job.pages}"

    def downloads(self, job: Job) -> str:
        links = [
            (reverse("admin:job_result", args=[job.pk, result.name]), result.name)
            for result in job.results.all()
        ]
        links.append((reverse("admin:job_original", args=[job.pk]), "The original"))
        return format_html_join(LINE_BREAK, '<a class="text-link" href="{}">{}</a>', links)

    def problems(self, job: Job) -> str:
        failed = job.history.filter(outcome=Attempt.Outcome.FAILED)
        lines = [f"Attempt {one.number} at {one.activity}: {one.error_message}" for one in failed]
        lines += [warning["message"] for warning in job.warnings]
        return _lines([*lines, job.error_message] if job.error_message else lines)

    def callback_tries(self, job: Job) -> str:
        tries = Try.objects.filter(delivery__job_id=job.pk)
        return _lines(
            [f"{one.ended_at:%F %T}: {one.status or 'no answer'} {one.answer}" for one in tries]
        )

    def get_urls(self) -> list[URLPattern]:
        download = self.admin_site.admin_view(self.download)
        return [
            path("<int:pk>/results/<name>", download, name="job_result"),
            path("<int:pk>/original", download, name="job_original"),
            *super().get_urls(),
        ]

    def download(self, request: HttpRequest, pk: int, name: str = "") -> FileResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if name:
            return files.download_result(get_object_or_404(Result, job=pk, name=name))
        return files.download_original(get_object_or_404(Job, pk=pk))

    def _apply(
        self, request: HttpRequest, jobs: QuerySet[Job], change: Callable[[int], None], done: str
    ) -> None:
        chosen = list(jobs)
        for job in chosen:
            change(job.pk)
            self.log_change(request, job, f"{done}.")
        self.message_user(request, f"{done} {len(chosen)} job(s).")


def _lines(texts: list[str]) -> str:
    return format_html_join(LINE_BREAK, "{}", ([text] for text in texts)) or "-"
