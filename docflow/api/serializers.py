"""What the API takes and what it gives."""

from typing import Any

from django.urls import reverse
from rest_framework import serializers

from docflow.deliveries.models import Delivery, Try
from docflow.jobs.models import Attempt, Job
from docflow.jobs.submission import HIGHEST_PRIORITY, LONGEST_REFERENCE, LOWEST_PRIORITY


def _priority(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=LOWEST_PRIORITY, max_value=HIGHEST_PRIORITY, **options
    )


def _text(longest: int, **options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=longest, required=False, allow_blank=True, **options)


class Strict(serializers.Serializer):
    """Refuses a field that it does not know, since a misspelt option would be ignored."""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(set(self.initial_data) - set(self.fields)):
            hint = f"No such field. Choose from {', '.join(self.fields)}."
            raise serializers.ValidationError(dict.fromkeys(unknown, hint))
        return attrs


class OutputsField(serializers.CharField):
    """Comma-separated, or repeated in a form, or a list in JSON."""

    def get_value(self, dictionary: Any) -> Any:
        value = super().get_value(dictionary)
        if isinstance(value, str) and hasattr(dictionary, "getlist"):
            value = dictionary.getlist(self.field_name)
        return ",".join(map(str, value)) if isinstance(value, list) else value


class Resubmission(Strict):
    outputs = OutputsField(max_length=255, required=False, allow_blank=True)
    language = _text(255)
    password = _text(1000, trim_whitespace=False)
    priority = _priority(required=False)


class Submission(Resubmission):
    file = serializers.FileField(allow_empty_file=True)  # `submit` has the better message
    reference = _text(LONGEST_REFERENCE, trim_whitespace=False)
    callback_url = _text(LONGEST_REFERENCE)


class PriorityChange(Strict):
    priority = _priority()


class Wait(serializers.Serializer):
    wait = serializers.FloatField(min_value=0, default=0)


class Filters(serializers.Serializer):
    """Each field's source is the look-up that it stands for."""

    status = serializers.ChoiceField(Job.Status.choices, required=False)
    reference = _text(LONGEST_REFERENCE, trim_whitespace=False)
    created_after = serializers.DateTimeField(required=False, source="created_at__gte")
    created_before = serializers.DateTimeField(required=False, source="created_at__lt")


class JobSerializer(serializers.ModelSerializer):
    """Needs jobs `with_progress`, and `origin`, the service's address, in its context."""

    url = serializers.SerializerMethodField()
    stopped = serializers.BooleanField(source="is_flagged")
    pages_done = serializers.IntegerField()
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
            "outputs",
            "language",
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

    def get_url(self, job: Job) -> str:
        return f"{self.context['origin']}{reverse('api:jobs')}/{job.pk}/"

    def get_error(self, job: Job) -> dict[str, str] | None:
        return {"code": job.error_code, "message": job.error_message} if job.error_code else None

    def get_results(self, job: Job) -> dict[str, str]:
        url = self.get_url(job)
        return {result.name: f"{url}results/{result.name}" for result in job.results.all()}

    def get_original(self, job: Job) -> str:
        return f"{self.get_url(job)}original"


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


class TrySerializer(serializers.ModelSerializer):
    """Without the receiver's words: through them a client could read a private host's pages."""

    class Meta:
        model = Try
        fields = ["ended_at", "taken", "status"]


class DeliverySerializer(serializers.ModelSerializer):
    tries = TrySerializer(many=True)

    class Meta:
        model = Delivery
        fields = ["url", "state", "created_at", "due_at", "delivered_at", "tries"]
