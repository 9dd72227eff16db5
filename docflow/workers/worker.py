"""A worker: claim a task, have the engine do it, record how it went, and claim the next."""

import logging
import os
import secrets
import shutil
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from django.conf import settings
from django.db import connection

from docflow.bells import Bell, Topic
from docflow.database import OUTAGES, surviving_errors
from docflow.jobs import queue
from docflow.jobs.history import Failure
from docflow.jobs.models import Task
from docflow.workers import shared
from docflow.workers.attempt import Run
from docflow.workers.engine import AttemptFailed, Engine
from docflow.workers.heartbeat import Heartbeat

logger = logging.getLogger(__name__)

Value = TypeVar("Value")

POLL_SECONDS = 1.0  # for work submitted on other machines, which cannot ring
STOP_CHECK_SECONDS = 0.5
PAUSE_AFTER_TROUBLE = 1.0
WARM_UP_SECONDS = 240  # the first start converts the language files


class Interrupted(Exception):
    """The job was stopped, the lease was lost, or the service is shutting down."""


def scratch_folder(worker_name: str) -> Path:
    return settings.RUN_DIR / "scratch" / worker_name


class DocumentWorker:
    def __init__(self) -> None:
        self.name = f"{socket.gethostname()[:100]}-{os.getpid()}-{secrets.token_hex(3)}"
        self.bell = Bell(Topic.TASKS, self.name)
        self.scratch = scratch_folder(self.name)
        self.heartbeat = Heartbeat(self.name)
        self.engine: Engine | None = None
        self.deadline = self.next_stop_check = 0.0

    def work_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.heartbeat.on_shift = True
        while time.monotonic() < end and not shared.stopping.value:
            worked = False
            with surviving_errors("working"):
                worked = self._take_task()
            if not worked and not shared.stopping.value:
                self.bell.wait(POLL_SECONDS)
        self.heartbeat.on_shift = False
        if shared.stopping.value and self.engine:
            self.engine.kill()

    def _take_task(self) -> bool:
        if not (engine := self._warm_engine()):
            return False
        if not (task := queue.claim(self.name)):
            engine.forget_document()
            return False
        self.heartbeat.lease = task
        try:
            self._attempt(task, engine)
        finally:
            self.heartbeat.lease = None
            shutil.rmtree(self.scratch / "attempt", ignore_errors=True)
        return True

    def _warm_engine(self) -> Engine | None:
        """Ready before the claim, so that no task waits for models while another worker is free."""
        if self.engine and self.engine.is_alive:
            return self.engine
        if self.engine:
            self.engine.kill()
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(parents=True, exist_ok=True)
        self.engine = Engine(self.scratch)
        self._start_clock(WARM_UP_SECONDS)
        try:
            self.engine.wait_until_warm(self._check_clock)
        except AttemptFailed as error:
            logger.error("The engine did not start: %s", error.failure.code)
            return None
        except Interrupted:
            return None
        self.heartbeat.announce()
        return self.engine

    def _attempt(self, task: Task, engine: Engine) -> None:
        self._start_clock(settings.TASK_TIMEOUT)
        run = Run(task, engine, self.scratch / "attempt", lambda: self._watch(task))
        try:
            progress = run.perform()
        except Interrupted:
            self._persist(lambda: queue.hand_back(task))
        except Exception as error:
            failure = _failure(task, error)
            self._persist(lambda: queue.fail(task, failure))
        else:
            if self._persist(lambda: queue.record(task, progress)):
                return
        run.discard()

    def _start_clock(self, seconds: float) -> None:
        now = time.monotonic()
        self.deadline = now + seconds
        self.next_stop_check = now + STOP_CHECK_SECONDS

    def _check_clock(self) -> None:
        if shared.stopping.value:
            raise Interrupted
        if time.monotonic() > self.deadline:
            message = f"It took longer than {settings.TASK_TIMEOUT} seconds (DOCFLOW_TASK_TIMEOUT)."
            raise AttemptFailed(Failure("timeout", message))

    def _watch(self, task: Task) -> None:
        self._check_clock()
        if time.monotonic() < self.next_stop_check:
            return
        self.next_stop_check = time.monotonic() + STOP_CHECK_SECONDS
        is_wanted = True
        with surviving_errors("looking at the stop flag"):
            is_wanted = queue.is_wanted(task)
        if not is_wanted:
            raise Interrupted

    def _persist(self, write: Callable[[], Value]) -> Value:
        """Wait out a database outage rather than throw work away. The fence makes that safe."""
        while not shared.stopping.value and time.monotonic() < self.deadline:
            with suppress(*OUTAGES):
                return write()
            connection.close()
            time.sleep(PAUSE_AFTER_TROUBLE)
        return write()


def _failure(task: Task, error: Exception) -> Failure:
    if isinstance(error, AttemptFailed):
        return error.failure
    logger.error("Job %s: the worker failed while %s", task.job_id, task.activity, exc_info=error)
    cause = error.strerror if isinstance(error, OSError) else type(error).__name__
    return Failure("worker_error", f"The worker could not fetch or store the job's files: {cause}.")
