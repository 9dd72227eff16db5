"""A log formatter and a filter that keep documents' content and health probes out of the log."""

import logging
import traceback
from http import HTTPStatus
from typing import Any


class RedactingFormatter(logging.Formatter):
    """Shows where an unforeseen error arose, but not its message, which may quote a document."""

    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {message}", style="{")

    def formatException(self, exc_info: Any) -> str:
        causes: list[BaseException] = []
        error = exc_info[1]
        while error is not None and error not in causes:
            causes.append(error)
            error = error.__cause__ or error.__context__
        return "\nwhich led to\n".join(map(_trace, reversed(causes)))


class SkipUnavailable(logging.Filter):
    """Django would log every probe of /healthz during an outage. Other 503s log their cause."""

    def filter(self, record: logging.LogRecord) -> bool:
        return getattr(record, "status_code", None) != HTTPStatus.SERVICE_UNAVAILABLE


def _trace(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    reason = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
    return f"Traceback (most recent call last):\n{frames}{type(error).__name__}{reason}"
