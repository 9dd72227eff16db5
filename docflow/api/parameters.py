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
MAX_PAGE = 200


def valid(kind: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    serializer = kind(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def _priority(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=MIN_PRIORITY, max_value=MAX_PRIORITY, help_text="Larger first.", **options
    )


def _text(longest: int, meaning: str, **options: Any) -> serializers.CharField:
    return serializers.CharField(
        max_length=longest, required=False, allow_blank=True, help_text=meaning, **options
    )


def _limit(default: int) -> serializers.IntegerField:
    meaning = f"Results in one answer, of which there are at most {MAX_PAGE}."
    return serializers.IntegerField(min_value=1, default=default, help_text=meaning)


class Strict(serializers.Serializer):
    """A field that is not listed is refused, so that a misspelt one cannot go unnoticed."""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(set(self.initial_data) - set(self.fields)):
            hint = f"No such field. Choose from {', '.join(self.fields)}."
            raise serializers.ValidationError(dict.fromkeys(unknown, hint))
        return attrs


class NamesField(serializers.CharField):
    """Comma-separated, or repeated in a form or a query, or a list in JSON."""

    def __init__(self, meaning: str, **options: Any) -> None:
        super().__init__(
            max_length=255, required=False, allow_blank=True, help_text=meaning, **options
        )

    def get_value(self, dictionary: Any) -> Any:
        value = super().get_value(dictionary)
        if isinstance(value, str) and hasattr(dictionary, "getlist"):
            value = dictionary.getlist(self.field_name)
        return ",".join(map(str, value)) if isinstance(value, list) else value


class MomentField(serializers.DateTimeField):
    """In an address, the plus of a zone such as +01:00 arrives as a space unless it is encoded."""

    def to_internal_value(self, value: Any) -> Any:
        return super().to_internal_value(re.sub(r"(?<=T)(\S+) ", r"\1+", value))


def _option_field(option: Option) -> serializers.Field:
    if option.is_secret:
        return _text(1000, option.help, trim_whitespace=False)
    return NamesField(option.help) if option.is_list else _text(255, option.help)


class Resubmission(Strict):
    priority = _priority(required=False)

    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            name: _option_field(option) for name, option in OPTIONS.items()
        } | super().get_fields()


class BucketSubmission(Resubmission):
    bucket = _text(255, "With `key`, in place of `file`: a bucket granted to the client.")
    key = _text(1024, "The file's key in that bucket.", trim_whitespace=False)
    reference = _text(MAX_REFERENCE_LENGTH, "Your own text.", trim_whitespace=False)
    callback_url = _text(MAX_REFERENCE_LENGTH, "Where to post the job, signed, when it ends.")


class Submission(BucketSubmission):
    # An empty file passes here, because `submit` has the better message.
    file = serializers.FileField(
        allow_empty_file=True,
        required=False,
        help_text="A PDF or an image.",
        error_messages={"invalid": "This is text, not a file. With curl, write -F file=@scan.pdf."},
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        super().validate(attrs)
        source = {name for name in ("file", "bucket", "key") if attrs.get(name, "") != ""}
        if source not in ({"file"}, {"bucket", "key"}):
            raise serializers.ValidationError({"file": "Send either a file, or bucket and key."})
        return attrs


class PriorityChange(Strict):
    priority = _priority()


class Wait(Strict):
    wait = serializers.FloatField(
        min_value=0,
        default=0,
        help_text=f"Hold the answer until the job ends: seconds, {MAX_WAIT_SECONDS} at most.",
    )

    def validate_wait(self, seconds: float) -> float:
        if math.isnan(seconds):
            raise serializers.ValidationError("A valid number is required.")
        return seconds


class Paged(Strict):
    cursor = serializers.IntegerField(
        min_value=0, max_value=MAX_ID, required=False, help_text="As in an answer's `next`."
    )

    def validate_limit(self, limit: int) -> int:
        return min(limit, MAX_PAGE)


class Filters(Paged):
    """A filter's source is the look-up that it stands for."""

    limit = _limit(50)
    status = NamesField(f"Any of `{','.join(Job.Status.values)}`.", source="status__in")
    reference = _text(MAX_REFERENCE_LENGTH, "The whole reference.", trim_whitespace=False)
    file_name = _text(255, "Part of the file's name.")
    created_after = MomentField(required=False, source="created_at__gte")
    created_before = MomentField(required=False, source="created_at__lt")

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


class Query(Paged):
    q = serializers.CharField(help_text='Words, `"a phrase"` and `prefix*`. A page must have all.')
    limit = _limit(20)
    created_after = MomentField(required=False, source="created_at__gte")
    created_before = MomentField(required=False, source="created_at__lt")
