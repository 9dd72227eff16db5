"""The time that a worker allows for one piece of work."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from django.conf import settings
from django.db import connection

from docflow.core import process_state
from docflow.core.database import OUTAGES, surviving_errors
from docflow.pipeline.engine import AttemptFailed
from docflow.pipeline.schedule import timed_out

Value = TypeVar("Value")

STOP_CHECK_SECONDS = 0.5
OUTAGE_PAUSE_SECONDS = 1.0


class Interrupted(Exception):
    """The job was stopped, the lease was lost, or the service is shutting down."""


class Deadline:
    def __init__(self, seconds: int, is_wanted: Callable[[], bool] = lambda: True) -> None:
        self._seconds, self._is_wanted = seconds, is_wanted
        self._deadline = time.monotonic() + seconds
        self._next_stop_check = time.monotonic() + STOP_CHECK_SECONDS

    def check(self) -> None:
        """Raise if the work has to end."""
        if process_state.stopping.value:
            raise Interrupted
        if time.monotonic() > self._deadline:
            setting = "DOCFLOW_TASK_TIMEOUT" if self._seconds == settings.TASK_TIMEOUT else ""
            raise AttemptFailed(timed_out(self._seconds, setting))
        if time.monotonic() >= self._next_stop_check:
            self._next_stop_check = time.monotonic() + STOP_CHECK_SECONDS
            is_wanted = True
            with surviving_errors("looking at the stop flag"):
                is_wanted = self._is_wanted()
            if not is_wanted:
                raise Interrupted

    def retry_on_outage(self, write: Callable[[], Value]) -> Value:
        """Retry during a database outage rather than discard work. Fencing makes that safe."""
        while not process_state.stopping.value and time.monotonic() < self._deadline:
            with suppress(*OUTAGES):
                return write()
            connection.close()
            time.sleep(OUTAGE_PAUSE_SECONDS)
        return write()
