"""Textract's errors, and which of them stands for each of ours."""

from enum import StrEnum

from docflow.jobs.refusals import refusal_for


class Kind(StrEnum):
    """An SDK picks its exception class by this name."""

    ACCESS_DENIED = "AccessDeniedException"
    BAD_DOCUMENT = "BadDocumentException"
    BAD_JSON = "SerializationException"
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
    UNKNOWN_KEY = "UnrecognizedClientException"
    UNKNOWN_OPERATION = "UnknownOperationException"
    UNSUPPORTED_DOCUMENT = "UnsupportedDocumentException"


KINDS_BY_CODE = {
    "damaged_file": Kind.BAD_DOCUMENT,
    "damaged_page": Kind.BAD_DOCUMENT,
    "empty_file": Kind.BAD_DOCUMENT,
    "file_too_large": Kind.TOO_LARGE,
    "idempotency_key_reused": Kind.TOKEN_REUSED,
    "malformed_request": Kind.BAD_JSON,
    "page_too_complex": Kind.TOO_LARGE,
    "password_required": Kind.BAD_DOCUMENT,
    "too_many_pages": Kind.UNSUPPORTED_DOCUMENT,
    "too_many_pixels": Kind.TOO_LARGE,
    "truncated_file": Kind.BAD_DOCUMENT,
    "unavailable": Kind.THROTTLED,
    "unsupported_encryption": Kind.BAD_DOCUMENT,
    "unsupported_type": Kind.UNSUPPORTED_DOCUMENT,
    "xfa_form": Kind.UNSUPPORTED_DOCUMENT,
}


class Fault(Exception):
    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(kind, message)
        self.kind, self.message = kind, message

    @property
    def status(self) -> int:
        return {Kind.THROTTLED: 503, Kind.INTERNAL: 500}.get(self.kind, 400)


def fault_for_code(code: str, message: str) -> Fault:
    return Fault(KINDS_BY_CODE.get(code, Kind.INTERNAL), message)


def fault_for(error: Exception) -> Fault:
    if isinstance(error, Fault):
        return error
    refusal = refusal_for(error)
    return fault_for_code(refusal.code, refusal.message)
