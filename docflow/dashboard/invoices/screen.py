"""The review screen: an invoice's pages beside its record. static/dashboard/review.js runs it."""

from datetime import timedelta
from typing import Annotated, Any, Literal

import msgspec
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Q
from django.db.models.functions import Now
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from analysis.invoices.checks import check
from analysis.invoices.record import FIELDS, ITEM_FIELDS
from docflow.core.errors import Conflict
from docflow.dashboard.invoices.listing import InvoiceFilters
from docflow.dashboard.overview import bounded_count, figure
from docflow.dashboard.pages import error_page, has_permission, number, page, requires
from docflow.dashboard.viewer import stored_page
from docflow.invoices import editing, intake, review
from docflow.invoices.models import MAX_NOTE_LENGTH, Invoice, Status, decode, encode
from docflow.jobs.models import Job

MAY_REVIEW = "invoices.change_invoice"
PRESENCE = timedelta(seconds=90)  # an open screen reports in several times within this
MAX_HISTORY_SHOWN = 100
# The order of the fields on the screen, each with its width in twelfths.
WIDTHS = {
    "number": 3,
    "date": 3,
    "due_date": 3,
    "supplier": 5,
    "supplier_address": 7,
    "supplier_tax_id": 4,
    "iban": 5,
    "order_number": 3,
    "buyer": 9,
    "currency": 3,
    "net": 3,
    "tax": 3,
    "total": 3,
    "amount_due": 3,
}


class Change(msgspec.Struct):
    """What the screen posts. A preview gives the checks of edits without saving them."""

    action: Literal["preview", "correct", "approve", "reject", "reopen"]
    version: int
    edits: list[editing.Edit] = []
    note: Annotated[str, msgspec.Meta(max_length=MAX_NOTE_LENGTH)] = ""


@requires("jobs.view_job")
def invoice_page(request: HttpRequest, pk: int) -> HttpResponse:
    if not (invoice := Invoice.objects.with_records().filter(pk=pk).first()):
        explanation = f"Invoice #{pk} has been deleted with its job, or never existed."
        return error_page(request, 404, "No such invoice", explanation)
    return page(
        request,
        "dashboard/invoices/review.html",
        str(invoice),
        invoice=invoice,
        pages=invoice.values.pages,
        state=_state(request, invoice),
        kinds=editing.KINDS,
        fields=[(name, *FIELDS[name], width) for name, width in WIDTHS.items()],
        item_fields=[(name, *described) for name, described in ITEM_FIELDS.items()],
        waiting=figure(bounded_count(InvoiceFilters(request.GET).invoices(Status.REVIEW))),
        may_review=has_permission(request, MAY_REVIEW),
        max_note_length=MAX_NOTE_LENGTH,
    )


@requires("jobs.view_job")
def next_invoice(request: HttpRequest) -> HttpResponse:
    """Go to the next invoice in the queue that no colleague has open, starting again at its end."""
    filters, after = request.GET.copy(), number(request, "after") or 0
    for name in ("after", "tab", "cursor"):
        filters.pop(name, None)
    waiting = InvoiceFilters(filters).invoices(Status.REVIEW).exclude(pk=after)
    free = waiting.exclude(_open_elsewhere(request)).order_by("id").values_list("pk", flat=True)
    query = f"?{filters.urlencode()}" if filters else ""
    if pk := free.filter(pk__gt=after).first() or free.first():
        return redirect(reverse("admin:invoice", args=[pk]) + query)
    if waiting.exists():
        messages.info(request, "Colleagues have the other invoices in the queue open.")
    return redirect(reverse("admin:invoices") + query)


@requires(MAY_REVIEW)
@require_POST
def enter_by_hand(request: HttpRequest, pk: int) -> HttpResponse:
    invoice = intake.add_blank(get_object_or_404(Job, pk=pk).pk, request.user.get_username())
    return redirect("admin:invoice", invoice.pk)


@requires(MAY_REVIEW)
@require_POST
def change(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        asked = msgspec.json.decode(request.POST.get("change", ""), type=Change)
        invoice = _perform(request, pk, asked)
    except msgspec.DecodeError as error:
        raise BadRequest(str(error)) from None
    except (Invoice.DoesNotExist, Job.DoesNotExist):
        raise Http404 from None
    except editing.InvalidValue as error:
        return JsonResponse({"error": error.reason}, status=400)
    except Conflict as error:
        state = _state(request, get_object_or_404(Invoice.objects.with_records(), pk=pk))
        return JsonResponse({"error": error.message, "state": state}, status=409)
    return JsonResponse({"state": _state(request, invoice)})


@requires(MAY_REVIEW)
@require_POST
def presence(request: HttpRequest, pk: int) -> JsonResponse:
    """Note that the user has the invoice open, or has left it. Name a colleague who came first."""
    invoice, name = Invoice.objects.filter(pk=pk), request.user.get_username()
    if "left" in request.POST:
        invoice.filter(opened_by=name).update(opened_by="", opened_at=None)
    else:
        invoice.exclude(_open_elsewhere(request)).update(opened_by=name, opened_at=Now())
    colleague = invoice.filter(_open_elsewhere(request)).values_list("opened_by", flat=True)
    return JsonResponse({"colleague": colleague.first()})


@requires("jobs.view_job")
def words(request: HttpRequest, pk: int, number: int) -> JsonResponse:
    """A page's words in reading order, each with its box as the picture shows it."""
    if not (analysed := stored_page(get_object_or_404(Job, pk=pk), number)):
        raise Http404
    shown = analysed.page
    placed = [
        {"text": word.text, "box": [round(side, 1) for side in shown.bounds(word.box)]}
        for word in shown.all_words
    ]
    return JsonResponse({"width": shown.width, "height": shown.height, "words": placed})


def _perform(request: HttpRequest, pk: int, asked: Change) -> Invoice:
    name = request.user.get_username()
    if asked.action == "preview":
        invoice = Invoice.objects.with_records().get(pk=pk)
        record = invoice.values
        editing.apply(record, asked.edits)
        invoice.corrected = encode(check(record))  # never saved
        return invoice
    if asked.action == "correct":
        return review.correct(pk, asked.version, asked.edits, name)
    invoice = review.decide(pk, asked.version, asked.action, name, asked.note.strip())
    if invoice.status != Status.REVIEW:  # the next invoice's screen shows this
        title = f"{invoice.supplier} {invoice.number}".strip() or str(invoice)
        address = reverse("admin:invoice", args=[pk])
        link = format_html('<a href="{}"><bdi>{}</bdi></a>', address, title)
        level = messages.SUCCESS if invoice.status == Status.APPROVED else messages.INFO
        outcome = format_html("{} {}", Status(invoice.status).label, link)
        messages.add_message(request, level, outcome)
    return invoice


def _open_elsewhere(request: HttpRequest) -> Q:
    return Q(opened_at__gt=Now() - PRESENCE) & ~Q(opened_by=request.user.get_username())


def _state(request: HttpRequest, invoice: Invoice) -> dict[str, Any]:
    """All that a change can alter on the screen."""
    record, reading = invoice.record, decode(invoice.reading.data)
    failed = [one for one in record.checks if not one.passed]
    history = invoice.history.order_by("-id")[:MAX_HISTORY_SHOWN]
    other_id = invoice.superseded_by_id or invoice.duplicate_of
    context = {
        "invoice": invoice,
        "failed": failed,
        "passed": [one for one in record.checks if one.passed],
        "other": Invoice.objects.filter(pk=other_id).first() if other_id else None,
        "history": [(entry, editing.label(entry.field)) for entry in history],
    }
    values = editing.values_by_path(record)
    read = {name: value.value for name, value in reading.fields.items()}
    return {
        "version": invoice.version,
        "status": invoice.status,
        "isEditable": invoice.status in review.OPEN and has_permission(request, MAY_REVIEW),
        "values": {
            path: {
                "value": one.value,
                "page": one.page,
                "box": one.box,
                "confidence": one.confidence,
            }
            for path, one in values.items()
        },
        "readAs": {
            name: read.get(name, "")
            for name in FIELDS
            if read.get(name) != (values[name].value if name in values else None)
        },
        "items": len(record.items),
        "adjustments": [one.amount.label or "Charge or discount" for one in record.adjustments],
        "failed": [{"message": one.message, "paths": one.fields} for one in failed],
        "parts": {
            name: render_to_string(f"dashboard/invoices/{name}.html", context)
            for name in ("status", "checks", "history")
        },
    }
