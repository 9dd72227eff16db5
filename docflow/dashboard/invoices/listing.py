"""The list of invoices, whose first tab is the review queue, and its export."""

from datetime import datetime, time
from typing import Any, NamedTuple

from django import forms
from django.core.exceptions import BadRequest
from django.db.models import Exists, OuterRef, Q
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase

from docflow.accounts.models import Client
from docflow.dashboard import audit
from docflow.dashboard.forms import DayField
from docflow.dashboard.jobs.listing import newest
from docflow.dashboard.overview import bounded_count, figure
from docflow.dashboard.pages import MAX_DIGITS, number, page, requires
from docflow.invoices.models import READY, WITHDRAWN, Invoice, InvoiceQuerySet, Status
from docflow.jobs.models import Job, Result
from docflow.pipeline.outputs import INVOICES_JSON
from docflow.web.invoice_exports import WRITERS, download_invoices

PAGE_SIZE = 50
QUEUE, ALL = "review", "all"
UNREAD_CODES = ("member_unread", "page_unread")  # warnings of a part that may be an invoice
DATES = {"": "On the invoice", "created_at": "Received", "updated_at": "Last changed"}


class Tab(NamedTuple):
    label: str
    statuses: tuple[str, ...]


TABS = {
    QUEUE: Tab("To review", (Status.REVIEW,)),
    "ready": Tab("Ready", READY),
    "rejected": Tab("Rejected", (Status.REJECTED,)),
    ALL: Tab("All", ()),
}


class InvoiceFilters(forms.Form):
    q = forms.CharField(
        label="Supplier, number or total", required=False, max_length=255, widget=forms.SearchInput
    )
    client = forms.ModelChoiceField(
        Client.objects.order_by("name"), required=False, empty_label="Any"
    )
    by = forms.ChoiceField(label="Date", required=False, choices=DATES)
    since = DayField("From", time.min)
    until = DayField("To", time.max)
    job = forms.IntegerField(
        required=False, min_value=1, max_value=10**MAX_DIGITS, widget=forms.HiddenInput
    )

    def invoices(self, *statuses: str) -> InvoiceQuerySet:
        """An invalid filter matches nothing."""
        if not self.is_valid():
            return Invoice.objects.none()
        given = self.cleaned_data
        lookups: dict[str, Any] = {
            "status__in": statuses,
            "client": given["client"],
            "job": given["job"],
        }
        since, until = given["since"], given["until"]
        if column := given["by"]:
            lookups |= {f"{column}__gte": since, f"{column}__lte": until}
        elif since or until:  # an invoice without a date is in no range
            days = since or datetime.min, until or datetime.max
            lookups["date__range"] = [day.date().isoformat() for day in days]
        chosen = {lookup: value for lookup, value in lookups.items() if value}
        return Invoice.objects.filter(**chosen).mentioning(given["q"])


@requires("jobs.view_job")
def invoice_list(request: HttpRequest) -> HttpResponse:
    filters, tab = InvoiceFilters(request.GET), _tab(request)
    matching = filters.invoices(*TABS[tab].statuses)
    # The queue starts with what has waited longest.
    order, beyond = ("id", "id__gt") if tab == QUEUE else ("-id", "id__lt")
    if cursor := number(request, "cursor"):
        matching = matching.filter(**{beyond: cursor})
    ids = list(matching.order_by(order).values_list("id", flat=True)[: PAGE_SIZE + 1])
    found = Invoice.objects.with_records().select_related("client").in_bulk(ids[:PAGE_SIZE])
    invoices = [found[pk] for pk in ids if pk in found]
    return page(
        request,
        "dashboard/invoices/list.html",
        "Invoices",
        filters=filters,
        tabs={name: one.label for name, one in TABS.items()},
        tab=tab,
        waiting=figure(bounded_count(filters.invoices(Status.REVIEW))),
        rows=[(invoice, _reasons(invoice)) for invoice in invoices],
        next_cursor=ids[PAGE_SIZE - 1] if len(ids) > PAGE_SIZE else None,
        is_unused=not invoices and not Invoice.objects.exists(),
    )


@requires("jobs.view_job")
def export(request: HttpRequest, extension: str) -> HttpResponseBase:
    if extension not in WRITERS:
        raise Http404
    filters, tab = InvoiceFilters(request.GET), _tab(request)
    if not filters.is_valid():
        raise BadRequest("Correct the filters of the list, and then export it.")
    invoices = filters.invoices(*TABS[tab].statuses)
    audit.record(request, "Exported invoices", TABS[tab].label)
    left_out = WITHDRAWN if tab == ALL else ()
    return download_invoices(invoices.exclude(status__in=left_out), extension)


@requires("jobs.view_job")
def files_without_invoice(request: HttpRequest) -> HttpResponse:
    """An invoice that was not recognised or not read is in no other list, and would go unpaid."""
    has_none = ~Q(Exists(Invoice.objects.filter(job=OuterRef("pk"))))
    has_unread = (Q(warnings__icontains=f'"{code}"') for code in UNREAD_CODES)
    jobs = Job.objects.filter(
        Exists(Result.objects.filter(job=OuterRef("pk"), name=INVOICES_JSON)),
        Q(has_none, *has_unread, _connector=Q.OR),
        ~Exists(Result.objects.filter(job__resubmission_of=OuterRef("pk"), name=INVOICES_JSON)),
    )
    found = newest(jobs, number(request, "before"), PAGE_SIZE)
    unread = [[w["message"] for w in j.warnings if w["code"] in UNREAD_CODES] for j in found.jobs]
    return page(
        request,
        "dashboard/invoices/none.html",
        "No invoice found",
        rows=list(zip(found.jobs, unread, strict=True)),
        **found._asdict(),
    )


def _tab(request: HttpRequest) -> str:
    name = request.GET.get("tab", "")
    return name if name in TABS else QUEUE


def _reasons(invoice: Invoice) -> list[str]:
    if invoice.status != Status.REVIEW:
        return []
    return [check.message for check in invoice.record.checks if not check.passed]
