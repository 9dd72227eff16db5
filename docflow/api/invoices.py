"""The routes for invoices. Each parses its request and calls a function in `docflow.invoices`."""

from typing import Any

import msgspec
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from docflow.api import invoice_serializers as serializers
from docflow.api.base import ClientView
from docflow.api.parameters import MAX_ID, validate_data
from docflow.invoices import review
from docflow.invoices.editing import Edit
from docflow.invoices.exports import describe
from docflow.invoices.models import WITHDRAWN, Invoice, InvoiceQuerySet, decode
from docflow.pipeline.outputs import MEDIA_TYPES
from docflow.web.invoice_exports import download_invoices

DECISION = extend_schema(request=serializers.DecisionSerializer)


class Invoices(ClientView):
    serializer_class = serializers.InvoiceSerializer

    @extend_schema(
        parameters=[serializers.InvoiceListingSerializer],
        responses=serializers.InvoicePageSerializer,
    )
    def list_invoices(self, request: Request) -> Response:
        """List invoices, the newest first."""
        filters = validate_data(serializers.InvoiceListingSerializer, request.query_params)
        limit, cursor = filters.pop("limit"), filters.pop("cursor", MAX_ID)
        matching = self._matching(filters).filter(pk__lt=cursor).order_by("-id")
        ids = list(matching.values_list("pk", flat=True)[: limit + 1])
        found = Invoice.objects.with_records().in_bulk(ids[:limit])
        results = [describe(found[pk]) for pk in ids if pk in found]
        return Response({"next": self.next_url(ids, limit), "results": results})

    @extend_schema(
        parameters=[serializers.InvoiceFilterSerializer],
        responses={(200, MEDIA_TYPES[".xlsx"]): bytes},
    )
    def export_workbook(self, request: Request) -> HttpResponseBase:
        """Download one workbook, with a row for each invoice and a sheet of their items."""
        return self._export("xlsx")

    @extend_schema(
        parameters=[serializers.InvoiceFilterSerializer], responses={(200, "text/csv"): str}
    )
    def export_csv(self, request: Request) -> HttpResponseBase:
        """Download one CSV file, with a row for each invoice."""
        return self._export("csv")

    def get_invoice(self, request: Request, id: str) -> Response:
        """Get an invoice, with its corrections."""
        return Response(describe(self._invoice(id)))

    @extend_schema(request={"application/json": serializers.CorrectionSerializer})
    def correct_invoice(self, request: Request, id: str) -> Response:
        """Correct values, and run the checks again."""
        pk, given = self._invoice(id).pk, self._fields(serializers.CorrectionSerializer)
        edits = [Edit(path, text or "") for path, text in given["values"].items()]
        return Response(describe(review.correct(pk, given["version"], edits, self.author)))

    @DECISION
    def approve_invoice(self, request: Request, id: str) -> Response:
        """Approve an invoice, even if a check fails."""
        return self._decide(id, "approve")

    @DECISION
    def reject_invoice(self, request: Request, id: str) -> Response:
        """Reject an invoice, which exports then leave out."""
        return self._decide(id, "reject")

    @DECISION
    def reopen_invoice(self, request: Request, id: str) -> Response:
        """Put an invoice back in the review queue."""
        return self._decide(id, "reopen")

    @extend_schema(responses=serializers.InvoiceHistorySerializer)
    def get_invoice_history(self, request: Request, id: str) -> Response:
        """Get the record as it was read, and every correction and decision since."""
        invoice = self._invoice(id)
        entries = serializers.HistoryEntrySerializer(invoice.history.all(), many=True)
        reading = msgspec.to_builtins(decode(invoice.reading.data))
        return Response({"reading": reading, "changes": entries.data})

    def _invoice(self, pk: str) -> Invoice:
        """Every action finds its invoice here, so another client's invoice is a 404."""
        return Invoice.objects.with_records().get(pk=int(pk), client=self.client)

    def _matching(self, filters: dict[str, Any]) -> InvoiceQuerySet:
        invoices = Invoice.objects.filter(client=self.client).mentioning(filters.pop("q", ""))
        return invoices.filter(**filters)

    def _export(self, extension: str) -> HttpResponseBase:
        filters = validate_data(serializers.InvoiceFilterSerializer, self.request.query_params)
        left_out = () if "status__in" in filters else WITHDRAWN
        return download_invoices(self._matching(filters).exclude(status__in=left_out), extension)

    def _fields(self, serializer_class: Any) -> dict[str, Any]:
        return validate_data(serializer_class, self.request.data)

    def _decide(self, id: str, decision: str) -> Response:
        pk, given = self._invoice(id).pk, self._fields(serializers.DecisionSerializer)
        invoice = review.decide(pk, given["version"], decision, self.author, given.get("note", ""))
        return Response(describe(invoice))
