"""Why a request failed, in terms that every protocol can put into its own format."""

import errno
import logging

from django.core import exceptions
from django.http import Http404, UnreadablePostError
from django.http.multipartparser import MultiPartParserError

from docflow.core.database import OUTAGES
from ocr import DocumentError

logger = logging.getLogger(__name__)

RETRY_AFTER_SECONDS = 10


class RequestError(Exception):
    """`status` is HTTP's. `code` is stable, for programs, and `message` is for people."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code, self.message = status, code, message

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(RETRY_AFTER_SECONDS)} if self.status in (429, 503) else {}


class NotAllowed(RequestError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(403, code, message)


class Conflict(RequestError):
    """The request is well formed, but does not fit the job as it stands."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(409, code, message)


class TooManyJobs(RequestError):
    """The client may send the same request again when some of its jobs have ended."""

    def __init__(self, message: str) -> None:
        super().__init__(429, "too_many_jobs", message)


class DiskFull(OSError):
    """Like any failure of the storage it is temporary, so the sender should try again."""


class LostFile(FileNotFoundError):
    """The storage works, but one file in it is missing or damaged. `strerror` is for users."""

    code = "stored_file_lost"

    def __init__(self, message: str) -> None:
        super().__init__(errno.ENOENT, message)


def as_request_error(error: Exception) -> RequestError:
    """What to tell the caller about any exception. A fault of the server is logged."""
    match error:
        case RequestError():
            return error
        case LostFile():
            return RequestError(410, error.code, str(error.strerror))
        case DocumentError():
            return RequestError(
                413 if error.code == "file_too_large" else 400, error.code, str(error)
            )
        case Http404() | exceptions.ObjectDoesNotExist():
            return RequestError(
                404, "not_found", "There is no such job, result, invoice or address."
            )
        case exceptions.TooManyFilesSent():
            return RequestError(400, "too_many_files", "Send one file in each request.")
        case exceptions.RequestDataTooBig():
            return RequestError(
                413, "request_too_large", "The request's text fields are too large."
            )
        case MultiPartParserError() | UnreadablePostError() | exceptions.SuspiciousOperation():
            return RequestError(400, "malformed_request", "The request's body could not be read.")
        case DiskFull():
            logger.error("A request was refused. %s", error)
            return RequestError(
                503, "unavailable", "The server's disk is nearly full. Try again later."
            )
        case _ if isinstance(error, (*OUTAGES, OSError)):
            logger.error("A request could not be served: %s", error)
            return RequestError(
                503, "unavailable", "The database or the storage failed. Try again."
            )
    logger.error("A request failed", exc_info=error)
    return RequestError(500, "internal_error", "Something went wrong. The server's log says what.")
