"""What requests about invoices may hold, and for the OpenAPI file, what they are answered with."""

from typing import Any

from rest_framework import serializers

from analysis.invoices.record import FIELDS, ITEM_FIELDS
from docflow.api.parameters import (
    MAX_ID,
    ListingSerializer,
    NamesField,
    QueryDateTimeField,
    StrictSerializer,
    limit_field,
    text_field,
)
from docflow.api.responses import PageSerializer
from docflow.invoices.editing import KINDS
from docflow.invoices.models import MAX_NOTE_LENGTH, HistoryEntry, Status


class DayField(serializers.DateField):
    def to_internal_value(self, value: Any) -> Any:
        return super().to_internal_value(value).isoformat()


class InvoiceFilterSerializer(StrictSerializer):
    """Each field's `source` is the ORM look-up that it is used as."""

    status = NamesField(f"Any of `{','.join(Status.values)}`.", source="status__in")
    kind = serializers.ChoiceField(KINDS, required=False)
    job = serializers.IntegerField(min_value=1, max_value=MAX_ID, required=False)
    q = text_field(255, "Words that are part of the supplier's name, the number or the total.")
    date_from = DayField(required=False, source="date__gte", help_text="The invoice's own date.")
    date_to = DayField(required=False, source="date__lte", help_text="That day is included.")
    created_after = QueryDateTimeField(required=False, source="created_at__gte")
    created_before = QueryDateTimeField(required=False, source="created_at__lt")
    updated_after = QueryDateTimeField(required=False, source="updated_at__gte")

    def validate_status(self, text: str) -> list[str]:
        names = text.replace(",", " ").split()
        if not set(names) <= set(Status.values):
            raise serializers.ValidationError(f"Choose from {', '.join(Status.values)}.")
        return names

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "date__lte" in attrs:
            attrs["date__gt"] = ""  # an invoice without a date is in no range
        return {name: value for name, value in super().validate(attrs).items() if value != []}


class InvoiceListingSerializer(InvoiceFilterSerializer, ListingSerializer):
    limit = limit_field(50)


class VersionSerializer(StrictSerializer):
    version = serializers.IntegerField(
        min_value=1, help_text="The invoice's `version` as you last saw it. A newer one gives 409."
    )


class CorrectionSerializer(VersionSerializer):
    values = serializers.DictField(
        child=serializers.CharField(allow_blank=True, allow_null=True),
        allow_empty=False,
        help_text="New values by path, such as `total` or `items.0.amount`. Null removes one.",
    )


class DecisionSerializer(VersionSerializer):
    note = text_field(MAX_NOTE_LENGTH, "Why.")


class InvoiceValueSerializer(serializers.Serializer):
    value = serializers.CharField(help_text="A plain decimal, an ISO date or code, or text.")
    text = serializers.CharField(required=False, help_text="As printed.")
    page = serializers.IntegerField(required=False)
    box = serializers.ListField(child=serializers.FloatField(), required=False)
    confidence = serializers.FloatField(required=False)


class InvoiceFieldsSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {name: InvoiceValueSerializer(required=False) for name in FIELDS}


class InvoiceItemSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {name: InvoiceValueSerializer(required=False) for name in ITEM_FIELDS}


class InvoiceCheckSerializer(serializers.Serializer):
    code = serializers.CharField()
    passed = serializers.BooleanField()
    message = serializers.CharField()

    def get_fields(self) -> dict[str, serializers.Field]:
        paths = serializers.ListField(child=serializers.CharField(), help_text="What it concerns.")
        return super().get_fields() | {"fields": paths}


class InvoiceRecordSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(KINDS)
    pages = serializers.ListField(child=serializers.IntegerField())
    needs_review = serializers.BooleanField()
    checks = InvoiceCheckSerializer(many=True)
    items = InvoiceItemSerializer(many=True)

    def get_fields(self) -> dict[str, serializers.Field]:
        """A serializer has attributes of its own with these two names."""
        source = serializers.CharField(help_text="`page` or `xml`.")
        return super().get_fields() | {"source": source, "fields": InvoiceFieldsSerializer()}


class InvoiceSerializer(InvoiceRecordSerializer):
    id = serializers.IntegerField()
    job = serializers.IntegerField()
    file_name = serializers.CharField()
    reference = serializers.CharField()
    status = serializers.ChoiceField(Status.choices)
    version = serializers.IntegerField()
    duplicate_of = serializers.IntegerField(allow_null=True)
    superseded_by = serializers.IntegerField(allow_null=True)
    decided_by = serializers.CharField(allow_null=True)
    decided_at = serializers.DateTimeField(allow_null=True)
    note = serializers.CharField()
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()


class InvoicePageSerializer(PageSerializer):
    results = InvoiceSerializer(many=True)


class HistoryEntrySerializer(serializers.ModelSerializer):
    class Meta:
        model = HistoryEntry
        fields = ["at", "by", "action", "field", "old", "new", "note"]


class InvoiceHistorySerializer(serializers.Serializer):
    reading = InvoiceRecordSerializer()
    changes = HistoryEntrySerializer(many=True)
