"""The JSON that the API answers with."""

from functools import lru_cache
from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from docflow.deliveries.models import Delivery, DeliveryAttempt
from docflow.jobs.models import Attempt, Job, StoredSubdocument
from docflow.pipeline.options import OPTIONS


def job_url(origin: str, job_id: int) -> str:
    return f"{origin}{reverse('api:jobs')}/{job_id}/"


@extend_schema_serializer(component_name="Fault")
class ErrorDetailSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="Stable, for programs.")
    message = serializers.CharField(help_text="What is wrong and what to try, for people.")


class ErrorSerializer(serializers.Serializer):
    error = ErrorDetailSerializer()


@extend_schema_serializer(component_name="Warning")
class WarningSerializer(ErrorDetailSerializer):
    page = serializers.IntegerField(allow_null=True)
    boxes = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        default=list,
        help_text="The places that it concerns: left, top, right and bottom, in points.",
    )


class TextsField(serializers.ListField):
    child = serializers.CharField()


class JobSerializer(serializers.ModelSerializer):
    # It needs jobs `with_progress`, and in its context `origin`, the service's address.
    url = serializers.SerializerMethodField()
    stopped = serializers.BooleanField(source="is_flagged")
    pages_done = serializers.IntegerField()
    warnings = WarningSerializer(many=True)
    error = serializers.SerializerMethodField()
    results = serializers.SerializerMethodField()
    original = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = [
            "id",
            "url",
            "status",
            "stopped",
            "priority",
            "file_name",
            "reference",
            "callback_url",
            "pages",
            "pages_done",
            "attempts",
            "error",
            "warnings",
            "results",
            "original",
            "resubmission_of",
            "created_at",
            "started_at",
            "ended_at",
        ]
        read_only_fields = fields

    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        for name, option in OPTIONS.items():
            if not option.is_secret:
                kind = TextsField if option.is_list else serializers.CharField
                fields[name] = kind(source=f"options.{name}", read_only=True)
        return fields

    def get_url(self, job: Job) -> str:
        return job_url(self.context["origin"], job.pk)

    @extend_schema_field(ErrorDetailSerializer(allow_null=True))
    def get_error(self, job: Job) -> dict[str, str] | None:
        return {"code": job.error_code, "message": job.error_message} if job.error_code else None

    def get_results(self, job: Job) -> dict[str, str]:
        url, results = self.get_url(job), [] if job.status in Job.ACTIVE else job.results.all()
        return {result.name: f"{url}results/{result.name}" for result in results}

    def get_original(self, job: Job) -> str | None:
        return None if job.is_batch else f"{self.get_url(job)}original"


def describe(job: Job, origin: str) -> dict[str, Any]:
    return _job_serializer(origin).to_representation(job)


@lru_cache(maxsize=16)
def _job_serializer(origin: str) -> JobSerializer:
    """Reused, since building its fields takes longer than the rest of a request."""
    return JobSerializer(context={"origin": origin})


class AttemptSerializer(serializers.ModelSerializer):
    class Meta:
        model = Attempt
        fields = [
            "step",
            "activity",
            "number",
            "outcome",
            "error_code",
            "error_message",
            "started_at",
            "ended_at",
        ]


@extend_schema_serializer(component_name="Try")
class DeliveryAttemptSerializer(serializers.ModelSerializer):
    # The receiver's response body is left out, or a client could read a private host's pages.
    class Meta:
        model = DeliveryAttempt
        fields = ["ended_at", "taken", "status"]


class DeliverySerializer(serializers.ModelSerializer):
    tries = DeliveryAttemptSerializer(many=True)

    class Meta:
        model = Delivery
        fields = ["url", "state", "created_at", "due_at", "delivered_at", "tries"]


class HistorySerializer(serializers.Serializer):
    attempts = AttemptSerializer(many=True)
    deliveries = DeliverySerializer(many=True)


class SubdocumentSerializer(serializers.Serializer):
    number = serializers.IntegerField(help_text="As in documents.json.")
    name = serializers.SerializerMethodField(help_text="An attachment's name or a barcode's text.")

    def get_name(self, document: StoredSubdocument) -> str | None:
        return document.name or None


class HitSerializer(serializers.Serializer):
    job = serializers.IntegerField()
    url = serializers.CharField(help_text="The job's.")
    file_name = serializers.CharField()
    reference = serializers.CharField()
    page = serializers.IntegerField(help_text="From 1.")
    document = SubdocumentSerializer(
        allow_null=True, help_text="The attachment, or the document of a batch, that has the page."
    )
    snippet = serializers.CharField(help_text="Plain text.")
    matches = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2),
        help_text="The start and end of each match in the snippet, in code points.",
    )


class PageSerializer(serializers.Serializer):
    next = serializers.CharField(allow_null=True, help_text="Where the list goes on, if it does.")


class JobPageSerializer(PageSerializer):
    results = JobSerializer(many=True)


class HitPageSerializer(PageSerializer):
    results = HitSerializer(many=True)
