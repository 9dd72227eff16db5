"""Textract's errors, and which of them stands for each of ours."""

from enum import StrEnum

from docflow.core.errors import RequestError


class Kind(StrEnum):
    """An SDK picks its exception class by this name."""

    ACCESS_DENIED = "AccessDeniedException"
    BAD_BODY = "SerializationException"
    BAD_DOCUMENT = "BadDocumentException"
    INTERNAL = "InternalServerError"
    INVALID_JOB_ID = "InvalidJobIdException"
    INVALID_OBJECT = "InvalidS3ObjectException"
    INVALID_PARAMETER = "InvalidParameterException"
    INVALID_SIGNATURE = "InvalidSignatureException"
    NO_SIGNATURE = "MissingAuthenticationTokenException"
    THROTTLED = "ThrottlingException"
    TOKEN_REUSED = "IdempotentParameterMismatchException"
    TOO_LARGE = "DocumentTooLargeException"
    TOO_MANY_CALLS = "ProvisionedThroughputExceededException"
    TOO_MANY_JOBS = "LimitExceededException"
    UNKNOWN_KEY = "UnrecognizedClientException"
    UNKNOWN_OPERATION = "UnknownOperationException"
    UNSUPPORTED_DOCUMENT = "UnsupportedDocumentException"


KINDS_BY_CODE = {
    "bucket_not_granted": Kind.ACCESS_DENIED,
    "damaged_file": Kind.BAD_DOCUMENT,
    "damaged_page": Kind.BAD_DOCUMENT,
    "empty_file": Kind.BAD_DOCUMENT,
    "file_too_large": Kind.TOO_LARGE,
    "idempotency_key_reused": Kind.TOKEN_REUSED,
    "invalid_key": Kind.INVALID_PARAMETER,
    "malformed_request": Kind.BAD_BODY,
    "method_not_allowed": Kind.UNKNOWN_OPERATION,
    "no_such_object": Kind.INVALID_OBJECT,
    "object_changed": Kind.INVALID_OBJECT,
    "page_too_complex": Kind.TOO_LARGE,
    "password_required": Kind.BAD_DOCUMENT,
    "too_many_jobs": Kind.TOO_MANY_JOBS,
    "too_many_pages": Kind.UNSUPPORTED_DOCUMENT,
    "too_many_pixels": Kind.TOO_LARGE,
    "truncated_file": Kind.BAD_DOCUMENT,
    "unavailable": Kind.THROTTLED,
    "unreadable_object": Kind.INVALID_OBJECT,
    "unsupported_encryption": Kind.BAD_DOCUMENT,
    "unsupported_type": Kind.UNSUPPORTED_DOCUMENT,
    "xfa_form": Kind.UNSUPPORTED_DOCUMENT,
}


class Fault(RequestError):
    """A refusal that is in Textract's terms from the start."""

    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(400, kind, message)


def kind_of(refusal: RequestError) -> Kind:
    if isinstance(refusal.code, Kind):
        return refusal.code
    return KINDS_BY_CODE.get(refusal.code, Kind.INTERNAL)


def status_of(refusal: RequestError) -> int:
    """An outage is 503 at every protocol, so that proxies and monitors can tell it from a fault."""
    if refusal.status in (405, 503):
        return refusal.status
    return 500 if kind_of(refusal) in (Kind.THROTTLED, Kind.INTERNAL) else 400
