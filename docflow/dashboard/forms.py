"""The forms for a job's options, and the fields that several pages share."""

from datetime import date, datetime, time
from typing import Any

from django import forms
from django.utils.timezone import make_aware
from msgspec.structs import replace

from analysis.nlp import known_names
from docflow.accounts.models import MAX_PRIORITY, MIN_PRIORITY, STAFF_CLIENT, Client
from docflow.dashboard.wording import language_name
from docflow.pipeline.options import Options, parse_split
from docflow.pipeline.outputs import DEFAULT_OUTPUTS, OFFERED
from ocr import DocumentError, languages

DETECT, NO_SPLIT = "detect", "none"
SPLIT_LABEL = "Also split at"
SPLIT_HELP = (
    "Besides separator sheets: “blank” pages, a “barcode:ASN” that starts so, or “pages:2”."
)
TEST_MODULE = "test_upper"  # for programs that check their connection
# Converting a day outside these to another time zone would overflow.
EARLIEST_DAY, LATEST_DAY = date(1970, 1, 2), date(9999, 1, 1)


class DayField(forms.DateField):
    """One end of a range of days. It cleans to the time `at` on that day, in the user's zone."""

    def __init__(self, label: str, at: time) -> None:
        super().__init__(label=label, required=False, widget=forms.DateInput({"type": "date"}))
        self.at = at

    def clean(self, value: Any) -> datetime | None:
        if not (day := super().clean(value)):
            return None
        return make_aware(datetime.combine(min(max(day, EARLIEST_DAY), LATEST_DAY), self.at))


def priority_field(**more: Any) -> forms.IntegerField:
    return forms.IntegerField(
        min_value=MIN_PRIORITY,
        max_value=MAX_PRIORITY,
        help_text="Larger numbers go first. 0 is normal.",
        **more,
    )


def language_field(*first: tuple[str, str], **more: Any) -> forms.MultipleChoiceField:
    def choices() -> list[tuple[str, str]]:
        installed = ((code, language_name(code)) for code in languages.installed())
        return [*first, *sorted(installed, key=lambda pair: pair[1])]

    more.setdefault("widget", forms.CheckboxSelectMultiple)
    more.setdefault("help_text", "Tick none to detect them.")
    return forms.MultipleChoiceField(label="Languages", required=False, choices=choices, **more)


def _module_field(empty_label: str) -> forms.ChoiceField:
    def choices() -> list[tuple[str, str]]:
        offered = (name for name in known_names() if name != TEST_MODULE)
        return [("", empty_label), *((name, name) for name in offered)]

    return forms.ChoiceField(
        label="Annotate the text with",
        required=False,
        choices=choices,
        help_text="“spacy” finds names and places.",
    )


class PriorityForm(forms.Form):
    priority = priority_field()


class JobRequestForm(forms.Form):
    """What is left empty keeps the value that it would otherwise have."""

    outputs = forms.MultipleChoiceField(
        label="What to make", choices=OFFERED, required=False, widget=forms.CheckboxSelectMultiple
    )
    language = language_field()
    priority = priority_field(required=False)
    password = forms.CharField(
        label="File password",
        required=False,
        strip=False,
        help_text="For a locked file. It is erased when the job ends.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    split = forms.CharField(label=SPLIT_LABEL, required=False, help_text=SPLIT_HELP)

    def clean_split(self) -> str:
        text = self.cleaned_data["split"]
        try:
            return NO_SPLIT if text.lower() == NO_SPLIT else parse_split(text)
        except DocumentError as error:
            raise forms.ValidationError(error.message) from None

    def options(self, otherwise: Options) -> Options:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        # A protocol may rely on an output that staff are not offered.
        unoffered = [name for name in otherwise.outputs if name not in OFFERED]
        language = "+".join(code for code in given.get("language", ()) if code != DETECT)
        split = given.get("split", otherwise.split)
        return replace(
            otherwise,
            outputs=(*given["outputs"], *unoffered) if "outputs" in given else otherwise.outputs,
            language=language if "language" in given else otherwise.language,
            password=given.get("password", ""),
            modules=(given["module"],) if "module" in given else otherwise.modules,
            split="" if split == NO_SPLIT else split,
        )


class ResubmissionForm(JobRequestForm):
    language = language_field((DETECT, "Detect them"), help_text="Tick none to keep them.")
    module = _module_field("As before")
    split = forms.CharField(
        label=SPLIT_LABEL, required=False, help_text=f"{SPLIT_HELP} “none” removes the rule."
    )


class UploadForm(JobRequestForm):
    outputs = forms.MultipleChoiceField(
        label="What to make",
        choices=OFFERED,
        initial=DEFAULT_OUTPUTS,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one thing to make."},
    )
    priority = priority_field(required=False, initial=0)
    module = _module_field("Nothing")
    client = forms.ModelChoiceField(
        Client.objects.filter(is_active=True).exclude(name=STAFF_CLIENT).order_by("name"),
        label="On behalf of",
        required=False,
        empty_label="Staff only",
        help_text="A client can fetch its own jobs.",
    )
