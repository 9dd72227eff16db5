"""The filters of the job list."""

import re
from datetime import time
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet

from docflow.accounts.models import Client
from docflow.dashboard import wording
from docflow.dashboard.forms import DayField
from docflow.deliveries.models import Delivery
from docflow.jobs.models import Job
from docflow.search.names import containing

UNDELIVERED = [state for state in Delivery.State if state != Delivery.State.DELIVERED]
RESUBMITTED = "resubmitted"
STATE_CHOICES = wording.STATES | {RESUBMITTED: "Failed, resubmitted"}
JOB_NUMBER = re.compile(r"(?:job)?\s*#?\s*(\d+)", re.IGNORECASE)
DELIVERY_CHOICES = {"owed": "Undelivered", "delivered": "Delivered", "none": "Nothing to deliver"}
ANY = {"": "Any"}


class JobFilters(forms.Form):
    q = forms.CharField(
        label="File name, reference or job number",
        required=False,
        max_length=255,
        widget=forms.SearchInput,
    )
    status = forms.ChoiceField(label="State", required=False, choices=ANY | STATE_CHOICES)
    client = forms.ModelChoiceField(
        Client.objects.order_by("name"), required=False, empty_label="Any"
    )
    protocol = forms.ChoiceField(
        label="Came through", required=False, choices=ANY | wording.PROTOCOL_LABELS
    )
    delivery = forms.ChoiceField(required=False, choices=ANY | DELIVERY_CHOICES)
    since = DayField("From", time.min)
    until = DayField("To", time.max)

    def jobs(self) -> QuerySet[Job]:
        """Newest first. An invalid filter matches nothing, so no action takes the wrong jobs."""
        if not self.is_valid():
            return Job.objects.none()
        conditions = [_condition(name, value) for name, value in self.cleaned_data.items() if value]
        return Job.objects.filter(*conditions).order_by("-id")


def undelivered() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state__in=UNDELIVERED)


def in_state(state: str) -> Q:
    """A failed job that was resubmitted no longer counts as failed: its successor stands for it."""
    was_resubmitted = Q(Exists(Job.objects.filter(resubmission_of=OuterRef("pk"))))
    if state == RESUBMITTED:
        return Q(status=Job.Status.FAILED) & was_resubmitted
    return Q(status=state) & ~was_resubmitted if state == Job.Status.FAILED else Q(status=state)


def _condition(name: str, value: Any) -> Q:
    match name:
        case "q":
            return _named(value)
        case "status":
            return in_state(value)
        case "since":
            return Q(created_at__gte=value)
        case "until":
            return Q(created_at__lte=value)
        case "delivery":
            return _by_delivery(value)
    return Q(**{name: value})


def _named(text: str) -> Q:
    """Each word is part of the name or of the reference, or the text is the job's number."""
    named = Q(*(containing(word, "file_name", "reference") for word in text.split()))
    number = JOB_NUMBER.fullmatch(text)
    return named | Q(pk=int(number[1])) if number else named


def _by_delivery(choice: str) -> Q:
    is_undelivered = Q(pk__in=undelivered().values("job_id"))
    has_any = Q(Exists(Delivery.objects.filter(job_id=OuterRef("pk"))))
    conditions = {"owed": is_undelivered, "delivered": has_any & ~is_undelivered, "none": ~has_any}
    return conditions[choice]
