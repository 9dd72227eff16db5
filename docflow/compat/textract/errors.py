"""Textract's errors, and which of them stands for each of ours."""

from enum import StrEnum

from docflow.core.errors import RequestError


class ErrorType(StrEnum):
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


TYPES_BY_CODE = {
    "bucket_not_granted": ErrorType.ACCESS_DENIED,
    "damaged_file": ErrorType.BAD_DOCUMENT,
    "damaged_page": ErrorType.BAD_DOCUMENT,
    "empty_file": ErrorType.BAD_DOCUMENT,
    "file_too_large": ErrorType.TOO_LARGE,
    "idempotency_key_reused": ErrorType.TOKEN_REUSED,
    "invalid_key": ErrorType.INVALID_PARAMETER,
    "malformed_request": ErrorType.BAD_BODY,
    "method_not_allowed": ErrorType.UNKNOWN_OPERATION,
    "no_such_object": ErrorType.INVALID_OBJECT,
    "object_changed": ErrorType.INVALID_OBJECT,
    "page_too_complex": ErrorType.TOO_LARGE,
    "password_required": ErrorType.BAD_DOCUMENT,
    "too_many_jobs": ErrorType.TOO_MANY_JOBS,
    "too_many_pages": ErrorType.UNSUPPORTED_DOCUMENT,
    "too_many_pixels": ErrorType.TOO_LARGE,
    "truncated_file": ErrorType.BAD_DOCUMENT,
    "unavailable": ErrorType.THROTTLED,
    "unreadable_object": ErrorType.INVALID_OBJECT,
    "unsupported_encryption": ErrorType.BAD_DOCUMENT,
    "unsupported_type": ErrorType.UNSUPPORTED_DOCUMENT,
    "xfa_form": ErrorType.UNSUPPORTED_DOCUMENT,
}


class TextractError(RequestError):
    """An error that is raised with Textract's type, and so needs no translation."""

    def __init__(self, kind: ErrorType, message: str) -> None:
        super().__init__(400, kind, message)


def error_type(error: RequestError) -> ErrorType:
    if isinstance(error.code, ErrorType):
        return error.code
    return TYPES_BY_CODE.get(error.code, ErrorType.INTERNAL)


def status_of(error: RequestError) -> int:
    """An outage is 503 in every protocol, so that proxies and monitors can tell it from a bug."""
    if error.status in (405, 503):
        return error.status
    return 500 if error_type(error) in (ErrorType.THROTTLED, ErrorType.INTERNAL) else 400
