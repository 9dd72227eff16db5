"""Why a request was refused, in terms that every door can put in its own shape."""

import logging
from typing import NamedTuple

from django.core import exceptions
from django.http import Http404, UnreadablePostError
from django.http.multipartparser import MultiPartParserError

from docflow.accounts.models import NotAllowed
from docflow.database import OUTAGES
from docflow.jobs.control import Conflict
from docflow.jobs.originals import LostFile
from docflow.jobs.room import DiskFull
from docflow.jobs.submission import TooManyJobs
from ocr import DocumentError

logger = logging.getLogger(__name__)

RETRY_AFTER_SECONDS = 10


class Refusal(NamedTuple):
    status: int
    code: str
    message: str

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(RETRY_AFTER_SECONDS)} if self.status in (429, 503) else {}


def refusal_for(error: Exception) -> Refusal:
    match error:
        case Conflict():
            return Refusal(409, error.code, error.message)
        case TooManyJobs():
            return Refusal(429, error.code, error.message)
        case LostFile():
            return Refusal(410, error.code, str(error.strerror))
        case NotAllowed():
            return Refusal(403, error.code, error.message)
        case DocumentError():
            return Refusal(413 if error.code == "file_too_large" else 400, error.code, str(error))
        case Http404() | exceptions.ObjectDoesNotExist():
            return Refusal(404, "not_found", "There is no such job, result or address.")
        case exceptions.TooManyFilesSent():
            return Refusal(400, "too_many_files", "Send one file in each request.")
        case exceptions.RequestDataTooBig():
            return Refusal(413, "request_too_large", "The request's text fields are too large.")
        case MultiPartParserError() | UnreadablePostError() | exceptions.SuspiciousOperation():
            return Refusal(400, "malformed_request", "The request's body could not be read.")
        case DiskFull():
            logger.error("A request was refused. %s", error)
            return Refusal(503, "unavailable", "The server's disk is nearly full. Try again later.")
        case _ if isinstance(error, (*OUTAGES, OSError)):
            logger.error("A request could not be served: %s", error)
            return Refusal(503, "unavailable", "The database or the storage failed. Try again.")
    logger.error("A request failed", exc_info=error)
    return Refusal(500, "internal_error", "Something went wrong. The server's log says what.")
