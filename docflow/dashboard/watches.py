"""Watched folders, which staff turn on and set up here."""

import re
from typing import Any

from django import forms
from django.http import HttpRequest
from django.template.defaultfilters import linebreaksbr
from unfold.decorators import display
from unfold.widgets import (
    UnfoldAdminCheckboxSelectMultipleWidget,
    UnfoldAdminIntegerFieldWidget,
    UnfoldAdminSelectWidget,
)

from docflow.accounts import grants
from docflow.dashboard import audit
from docflow.dashboard.forms import SPLIT_HELP, SPLIT_LABEL, language_field, priority_field
from docflow.dashboard.pages import is_update
from docflow.dashboard.templatetags.dashboard import local_time
from docflow.pipeline.outputs import OFFERED
from docflow.watch import owners
from docflow.watch.configuration import BUCKET_GONE
from docflow.watch.models import ENHANCER, Watch

FULL_PATH = re.compile(r"/[^/]|//|\\|~/|[A-Za-z]:[\\/]|\w+://")
STATE_COLOURS = {"Watching": "success", "Starting": "info", "Off": "warning", "Problem": "danger"}


class WatchForm(forms.ModelForm):
    bucket = forms.ChoiceField(
        choices=lambda: [(name, f"{name} ({grants.location(name)})") for name in grants.names()],
        widget=UnfoldAdminSelectWidget,
        help_text="Whoever looks after the server names these in DOCFLOW_BUCKETS.",
    )

    write = forms.MultipleChoiceField(
        label="What to make",
        required=False,
        choices=OFFERED | {ENHANCER: "Textract Enhancer's files, in place of all these"},
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="With no tick, a folder gets the searchable PDF, and S3 the Enhancer's files.",
    )
    language = language_field(widget=UnfoldAdminCheckboxSelectMultipleWidget)
    priority = priority_field(initial=0, widget=UnfoldAdminIntegerFieldWidget)

    class Meta:
        labels = {"owner": "On behalf of", "split": SPLIT_LABEL}
        help_texts = {
            "split": SPLIT_HELP,
            "folder": "Inside the bucket, such as post/invoices. Empty for the whole bucket.",
            "owner": "This client can fetch the jobs. If none is named, the client that was "
            "granted the bucket is chosen, or else the first client. The choice is then kept.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["write"] = self.instance.write.replace(",", " ").split()
        self.initial["language"] = self.instance.language.split("+")
        self._owner = owners.current_owner(self.instance) if self.instance.pk else None
        if self.instance.pk and "bucket" in self.fields:  # it has no fields if it is only shown
            self._offer_stored_values(self.fields)

    def _offer_stored_values(self, fields: dict[str, Any]) -> None:
        """A browser would otherwise send another value in place of one that is not offered."""
        watch = self.instance
        if watch.bucket not in grants.names():
            gone = watch.bucket, f"{watch.bucket} (no longer in DOCFLOW_BUCKETS)"
            fields["bucket"].choices = [gone, *fields["bucket"].choices]
        installed = dict(fields["language"].choices)
        missing = [code for code in self.initial["language"] if code and code not in installed]
        fields["language"].choices = [
            *installed.items(),
            *((code, f"{code} (not installed)") for code in missing),
        ]
        if watch.owner_id:
            fields["owner"].required, fields["owner"].empty_label = True, None
        elif self._owner:
            fields["owner"].empty_label = f"{self._owner} (chosen automatically)"

    def clean(self) -> None:
        super().clean()
        if "bucket" in self.cleaned_data:
            for field in Watch.FOLDERS:
                self._refuse_full_path(field)
            self._check_owner()

    def _refuse_full_path(self, field: str) -> None:
        bucket, path = self.cleaned_data["bucket"], self.cleaned_data.get(field, "")
        if not FULL_PATH.match(path):
            return
        advice = "Give a folder inside the bucket, not a full path."
        if bucket in grants.names():
            top = grants.location(bucket)
            advice += f" The bucket is {top}"
            if f"{path}/".startswith(f"{top}/"):
                inside = path.removeprefix(top).strip("/")
                advice += f", so enter “{inside}”" if inside else ", so leave this empty"
            advice += "."
        self.add_error(field, advice)

    def _check_owner(self) -> None:
        data, changed = self.cleaned_data, set(self.changed_data)
        if "owner" not in data:
            return
        if self._owner and not data["owner"] and changed & {"bucket", "folder"}:
            self.add_error("owner", f"Name the owner of the new folder. It was {self._owner}.")
            return
        owner = data["owner"] or self._owner or owners.candidate(Watch(bucket=data["bucket"]))
        is_asked = "priority" in data and (not self.instance.pk or changed & {"priority", "owner"})
        if owner and is_asked and data["priority"] > owner.highest_priority:
            limit = f"The highest priority that {owner} may use is {owner.highest_priority}."
            self.add_error("priority", limit)

    def clean_language(self) -> str:
        return "+".join(self.cleaned_data["language"])

    def clean_write(self) -> str:
        ticked = self.cleaned_data["write"]
        if ENHANCER in ticked and len(ticked) > 1:
            raise forms.ValidationError("The Enhancer's files cannot be combined with others.")
        return ",".join(ticked)


class WatchAdmin(audit.RecordedAdmin):
    form = WatchForm
    list_display = [
        "place",
        "state",
        "on_behalf_of",
        "job_priority",
        "last_listed",
        "present_problem",
        "skipped_files",
    ]
    change_list_template = "dashboard/watches.html"
    ordering = ["bucket", "folder"]
    fieldsets = [
        ("Where documents arrive", {"fields": ["bucket", "folder", "formats", "is_active"]}),
        ("What is done with them", {"fields": ["write", "split", "language", "priority", "owner"]}),
        ("Where files go", {"fields": ["output_folder", "done_folder"]}),
    ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        context = {"has_buckets": bool(grants.names()), "is_update": is_update(request)}
        return super().changelist_view(request, context)

    def save_model(self, request: HttpRequest, obj: Watch, form: Any, change: bool) -> None:
        if {"bucket", "folder", "formats", "is_active"} & set(form.changed_data):
            # These describe the watch as it was.
            obj.listed_at, obj.problem, obj.skipped = None, "", ""
        super().save_model(request, obj, form, change)
        if not change:
            owners.forget_default(obj)
        owners.assign_granted([obj])

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name == "owner":  # without the pop-ups, which would lose a new client's token
            field.widget = field.widget.widget
        return field

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(grants.names()) and super().has_add_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """What DOCFLOW_WATCH sets up is changed there."""
        return not (obj and obj.setting) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_change_permission(request, obj) and super().has_delete_permission(request)

    @display(description="Folder")
    def place(self, watch: Watch) -> str:
        return f"{watch} (from DOCFLOW_WATCH)" if watch.setting else str(watch)

    @display(description="State", label=STATE_COLOURS)
    def state(self, watch: Watch) -> str:
        if not watch.is_active:
            return "Off"
        if self.present_problem(watch):
            return "Problem"
        return "Watching" if watch.listed_at else "Starting"

    @display(description="On behalf of")
    def on_behalf_of(self, watch: Watch) -> str:
        return str(owners.current_owner(watch) or watch.owner_in_setting or "Not chosen yet")

    @display(description="Priority")
    def job_priority(self, watch: Watch) -> str:
        owner = owners.current_owner(watch)
        if owner and watch.priority > owner.highest_priority:
            return f"{owner.highest_priority} (lowered from {watch.priority} by the owner's limit)"
        return str(watch.priority)

    @display(description="Last listed")
    def last_listed(self, watch: Watch) -> str:
        return local_time(watch.listed_at) if watch.listed_at else "Not yet"

    @display(description="Problem")
    def present_problem(self, watch: Watch) -> str | None:
        if watch.bucket not in grants.names():
            return BUCKET_GONE
        if not watch.is_active:
            return None
        if reason := owners.why_waiting(watch, owners.current_owner(watch)):
            return f"Files are waiting. {reason}"
        return watch.problem or None

    @display(description="Skipped")
    def skipped_files(self, watch: Watch) -> str | None:
        return linebreaksbr(watch.skipped) if watch.is_active and watch.skipped else None
