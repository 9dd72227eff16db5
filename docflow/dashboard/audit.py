"""Write what staff do to the activity log, and show that log."""

import re
from collections.abc import Iterable
from datetime import time
from typing import Any, NamedTuple

from django import forms
from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import capfirst

from docflow.accounts.models import MAX_ACTIVITY_LENGTH, Activity
from docflow.dashboard.forms import DayField
from docflow.dashboard.idempotency import idempotent
from docflow.dashboard.pages import number, page, requires
from docflow.dashboard.stale_forms import MergingAdmin
from docflow.jobs.models import Job
from docflow.search.names import containing

PAGE_SIZE = 50
JOB_NUMBER = re.compile(r"(job *#?|#)?(\d{1,15})", re.IGNORECASE)
ACTION = re.compile(r"Changed|\D*")  # an action without the fields or the number that it quotes


class Edit(NamedTuple):
    """One field of a form. A password has no values, and a new row has no old ones."""

    label: str
    old: str | None = None
    new: str | None = None


def record(
    request: HttpRequest, action: str, subject: object = "", edits: list[Edit] | None = None
) -> None:
    job_id = None
    if isinstance(subject, Job):
        job_id, subject = subject.pk, f"{subject}: {subject.file_name}"
    username = request.user.get_username()
    Activity.record(username, action, subject, job_id=job_id, changes=edits or None)


def _people() -> list[tuple[str, str]]:
    names = {*_distinct("username"), *User.objects.values_list("username", flat=True)}
    return [("", "Everyone"), *((name, name) for name in sorted(names, key=str.casefold))]


def _actions() -> list[tuple[str, str]]:
    starts = {ACTION.findall(action)[0].strip() for action in _distinct("action")}
    return [("", "Any"), *((start, start) for start in sorted(starts))]


def _distinct(column: str) -> Iterable[str]:
    return Activity.objects.values_list(column, flat=True).distinct()


class ActivityFilters(forms.Form):
    q = forms.CharField(
        label="Job number, file name or other words",
        required=False,
        max_length=MAX_ACTIVITY_LENGTH,
        widget=forms.SearchInput,
    )
    who = forms.ChoiceField(required=False, choices=_people)
    action = forms.ChoiceField(required=False, choices=_actions)
    since = DayField("From", time.min)
    until = DayField("To", time.max)

    def entries(self) -> QuerySet[Activity]:
        if not self.is_valid():
            return Activity.objects.none()
        conditions = [_condition(name, value) for name, value in self.cleaned_data.items() if value]
        return Activity.objects.filter(*conditions).order_by("-id")


def _condition(name: str, value: Any) -> Q:
    match name:
        case "who":
            return Q(username=value)
        case "action":
            return Q(action__startswith=value)
        case "since":
            return Q(at__gte=value)
        case "until":
            return Q(at__lte=value)
    words = Q(*(containing(word, "action", "subject") for word in value.split()))
    if job := JOB_NUMBER.fullmatch(value):  # a bare number may also be part of a file's name
        return Q(job_id=int(job[2])) | (Q() if job[1] else words)
    return words


@requires("dashboard.view_activity")
def activity(request: HttpRequest) -> HttpResponse:
    filters = ActivityFilters(request.GET)
    entries = filters.entries().annotate(has_job=Exists(Job.objects.filter(pk=OuterRef("job_id"))))
    if before := number(request, "before"):
        entries = entries.filter(id__lt=before)
    found = list(entries[: PAGE_SIZE + 1])
    return page(
        request,
        "dashboard/activity.html",
        "Activity",
        entries=found[:PAGE_SIZE],
        older=found[PAGE_SIZE - 1].pk if len(found) > PAGE_SIZE else None,
        filters=filters,
    )


class RecordedAdmin(MergingAdmin):
    """An admin whose changes go into the activity log, and whose forms are idempotent."""

    actions: Any = None
    empty_value_display = "None"
    show_again: Any = None  # see `idempotent`

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return idempotent(super().add_view, self.show_again)(request, *args, **kwargs)

    def change_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return idempotent(super().change_view)(request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return idempotent(super().delete_view)(request, *args, **kwargs)

    def history_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """Django's own log is not written, so its page would claim that nothing had changed."""
        return redirect("admin:activity")

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        one_button = {"show_save_and_continue": False, "show_save_and_add_another": False}
        return super().render_change_form(request, context | one_button, *args, **kwargs)

    def construct_change_message(
        self, request: HttpRequest, form: Any, formsets: Any, add: bool = False
    ) -> Any:
        return _edits(form, add)

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        record(request, f"Added a {self.opts.verbose_name}", obj, message)

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        if labels := ", ".join(edit.label.lower() for edit in message):
            record(request, f"Changed {labels}", obj, message)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[Any]) -> Any:
        for deleted in queryset:
            record(request, f"Deleted a {self.opts.verbose_name}", deleted)


def _edits(form: Any, is_new: bool) -> list[Edit]:
    if not isinstance(form, forms.ModelForm):  # the form that sets a user's password
        return [Edit("Password")]
    edits = []
    for bound in form:
        field, label = bound.field, capfirst(str(bound.label))
        if isinstance(field.widget, forms.PasswordInput):
            edits += [Edit(label)] if bound.data else []
            continue
        new = bound.value()
        if isinstance(field, forms.CharField):  # the model may have tidied it
            new = getattr(form.instance, bound.name, new)
        old, new = _as_text(field, bound.initial), _as_text(field, new)
        if is_new and new:
            edits.append(Edit(label, new=new))
        elif not is_new and new != old:
            edits.append(Edit(label, old, new))
    return edits


def _as_text(field: Any, value: Any) -> str:
    if isinstance(field, forms.BooleanField):
        return "Yes" if value else "No"
    if value in field.empty_values:
        return ""
    if isinstance(field, forms.ModelChoiceField):
        rows: Any = field.queryset  # which may no longer offer the old value
        return str(rows.model.objects.get(pk=field.prepare_value(value)))
    if isinstance(field, forms.MultipleChoiceField):
        return ", ".join(sorted(filter(None, value)))
    return str(field.to_python(value))
