"""Watched folders, which staff turn on and set up here."""

from typing import Any

from django import forms
from django.http import HttpRequest
from unfold.decorators import display
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminSelectWidget

from docflow.buckets import named
from docflow.buckets.models import ENHANCER, Watch
from docflow.buckets.owners import owner_of
from docflow.dashboard import audit
from docflow.dashboard.forms import language_field
from docflow.dashboard.templatetags.dashboard import moment
from docflow.dashboard.wording import OUTPUTS
from ocr import DocumentError

STATE_COLOURS = {"Watching": "success", "Starting": "info", "Off": "warning", "Trouble": "danger"}


class WatchForm(forms.ModelForm):
    bucket = forms.ChoiceField(
        choices=lambda: [(name, name) for name in named.names()],
        widget=UnfoldAdminSelectWidget,
        help_text="Whoever looks after the server names these in DOCFLOW_BUCKETS.",
    )

    write = forms.MultipleChoiceField(
        label="What to make",
        required=False,
        choices=OUTPUTS | {ENHANCER: "Textract Enhancer's files, in place of all these"},
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="With no tick, a folder gets the searchable PDF, and S3 the Enhancer's files.",
    )
    language = language_field(widget=UnfoldAdminCheckboxSelectMultipleWidget)

    class Meta:
        labels = {"owner": "On behalf of"}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["write"] = self.instance.write.replace(",", " ").split()
        self.initial["language"] = self.instance.language.split("+")

    def clean_language(self) -> str:
        return "+".join(self.cleaned_data["language"])

    def clean_write(self) -> str:
        ticked = self.cleaned_data["write"]
        if ENHANCER in ticked and len(ticked) > 1:
            raise forms.ValidationError("The Enhancer's files cannot be combined with others.")
        return ",".join(ticked)


class WatchAdmin(audit.RecordedAdmin):
    form = WatchForm
    list_display = ["place", "state", "on_behalf_of", "last_listed", "trouble"]
    list_before_template = "dashboard/folders_note.html"
    ordering = ["bucket", "folder"]
    fieldsets = [
        ("Where documents arrive", {"fields": ["bucket", "folder", "is_active"]}),
        ("What is done with them", {"fields": ["write", "language", "priority", "owner"]}),
        ("Where files go", {"fields": ["output_folder", "done_folder"]}),
    ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"has_buckets": bool(named.names())})

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name == "owner":  # without the pop-ups, which would lose a new client's token
            field.widget = field.widget.widget
        return field

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(named.names()) and super().has_add_permission(request)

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
        if watch.problem:
            return "Trouble"
        return "Watching" if watch.listed_at else "Starting"

    @display(description="On behalf of")
    def on_behalf_of(self, watch: Watch) -> str | None:
        try:
            return owner_of(watch).name
        except DocumentError:
            return None

    @display(description="Last listed")
    def last_listed(self, watch: Watch) -> str:
        return moment(watch.listed_at) if watch.listed_at else "Not yet"

    @display(description="Trouble")
    def trouble(self, watch: Watch) -> str | None:
        return watch.problem or None
