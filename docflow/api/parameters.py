"""What requests may hold. The help texts go into the OpenAPI file."""

import math
import re
from typing import Any

from rest_framework import serializers

from docflow.accounts.models import MAX_PRIORITY, MIN_PRIORITY
from docflow.jobs.models import INDEXED_REFERENCE, Job
from docflow.jobs.submission import MAX_REFERENCE_LENGTH
from docflow.pipeline.options import OPTIONS, Option
from docflow.web.long_polling import MAX_WAIT_SECONDS

MAX_ID = 2**63 - 1
MAX_PAGE_SIZE = 200


def validate_data(serializer_class: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    serializer = serializer_class(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def _priority(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=MIN_PRIORITY, max_value=MAX_PRIORITY, help_text="Larger first.", **options
    )


def text_field(max_length: int, help_text: str, **options: Any) -> serializers.CharField:
    return serializers.CharField(
        max_length=max_length, required=False, allow_blank=True, help_text=help_text, **options
    )


def limit_field(default: int) -> serializers.IntegerField:
    help_text = f"Results in one answer, of which there are at most {MAX_PAGE_SIZE}."
    return serializers.IntegerField(min_value=1, default=default, help_text=help_text)


class StrictSerializer(serializers.Serializer):
    """A field that is not listed is refused, so that a misspelt one cannot go unnoticed."""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(set(self.initial_data) - set(self.fields)):
            hint = f"No such field. Choose from {', '.join(self.fields)}."
            raise serializers.ValidationError(dict.fromkeys(unknown, hint))
        return attrs


class NamesField(serializers.CharField):
    """Comma-separated, or repeated in a form or a query, or a list in JSON."""

    def __init__(self, help_text: str, **options: Any) -> None:
        super().__init__(
            max_length=255, required=False, allow_blank=True, help_text=help_text, **options
        )

    def get_value(self, dictionary: Any) -> Any:
        value = super().get_value(dictionary)
        if isinstance(value, str) and hasattr(dictionary, "getlist"):
            value = dictionary.getlist(self.field_name)
        return ",".join(map(str, value)) if isinstance(value, list) else value


class QueryDateTimeField(serializers.DateTimeField):
    """In a query string, the plus of an offset such as +01:00 arrives as a space if unencoded."""

    def to_internal_value(self, value: Any) -> Any:
        return super().to_internal_value(re.sub(r"(?<=T)(\S+) ", r"\1+", value))


def _option_field(option: Option) -> serializers.Field:
    if option.is_secret:
        return text_field(1000, option.help, trim_whitespace=False)
    return NamesField(option.help) if option.is_list else text_field(255, option.help)


class ResubmissionSerializer(StrictSerializer):
    priority = _priority(required=False)

    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            name: _option_field(option) for name, option in OPTIONS.items()
        } | super().get_fields()


class BucketSubmissionSerializer(ResubmissionSerializer):
    bucket = text_field(255, "With `key`, in place of `file`: a bucket granted to the client.")
    key = text_field(1024, "The file's key in that bucket.", trim_whitespace=False)
    reference = text_field(MAX_REFERENCE_LENGTH, "Your own text.", trim_whitespace=False)
    callback_url = text_field(MAX_REFERENCE_LENGTH, "Where to post the job, signed, when it ends.")


class SubmissionSerializer(BucketSubmissionSerializer):
    # An empty file passes here, because `submit` has the better message.
    file = serializers.FileField(
        allow_empty_file=True,
        required=False,
        help_text="A PDF, an image, an Office file, an e-mail, a ZIP archive, HTML or plain text.",
        error_messages={"invalid": "This is text, not a file. With curl, write -F file=@scan.pdf."},
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        super().validate(attrs)
        source = {name for name in ("file", "bucket", "key") if attrs.get(name, "") != ""}
        if source not in ({"file"}, {"bucket", "key"}):
            raise serializers.ValidationError({"file": "Send either a file, or bucket and key."})
        return attrs


class PriorityChangeSerializer(StrictSerializer):
    priority = _priority()


class WaitSerializer(StrictSerializer):
    wait = serializers.FloatField(
        min_value=0,
        default=0,
        help_text=f"Hold the answer until the job ends: seconds, {MAX_WAIT_SECONDS} at most.",
    )

    def validate_wait(self, seconds: float) -> float:
        if math.isnan(seconds):
            raise serializers.ValidationError("A valid number is required.")
        return seconds


class ListingSerializer(StrictSerializer):
    cursor = serializers.IntegerField(
        min_value=0, max_value=MAX_ID, required=False, help_text="As in an answer's `next`."
    )
    created_after = QueryDateTimeField(required=False, source="created_at__gte")
    created_before = QueryDateTimeField(required=False, source="created_at__lt")

    def validate_limit(self, limit: int) -> int:
        return min(limit, MAX_PAGE_SIZE)


class JobFilterSerializer(ListingSerializer):
    """Each field's `source` is the ORM look-up that it is used as."""

    limit = limit_field(50)
    status = NamesField(f"Any of `{','.join(Job.Status.values)}`.", source="status__in")
    reference = text_field(MAX_REFERENCE_LENGTH, "The whole reference.", trim_whitespace=False)
    file_name = text_field(255, "Part of the file's name.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "reference" in attrs:  # MySQL's equality ignores case and accents, but this does not
            attrs["reference__contains"] = attrs["reference"]
            attrs["reference_start"] = attrs["reference"][:INDEXED_REFERENCE]
        return super().validate(attrs)

    def validate_status(self, text: str) -> list[str]:
        names = text.replace(",", " ").split()
        if not set(names) <= set(Job.Status.values):
            raise serializers.ValidationError(f"Choose from {', '.join(Job.Status.values)}.")
        return names or Job.Status.values


class SearchSerializer(ListingSerializer):
    q = serializers.CharField(help_text='Words, `"a phrase"` and `prefix*`. A page must have all.')
    limit = limit_field(20)
