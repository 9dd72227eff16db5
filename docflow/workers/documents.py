"""A worker's side for documents: claim a task, have the engine do it, and record how it went."""

import logging
import shutil
from pathlib import Path

from django.conf import settings

from docflow.jobs import queue
from docflow.jobs.history import Failure
from docflow.jobs.models import Task
from docflow.workers.attempt import Run
from docflow.workers.clock import Clock, Interrupted
from docflow.workers.engine import AttemptFailed, Engine, emptied
from docflow.workers.heartbeat import Heartbeat

logger = logging.getLogger(__name__)

WARM_UP_SECONDS = 240  # the first start converts the language files


class DocumentWork:
    def __init__(self, name: str, scratch: Path, heartbeat: Heartbeat) -> None:
        self.name, self.scratch, self.heartbeat = name, scratch, heartbeat
        self.engine: Engine | None = None

    def take(self, worst_rank: int | None) -> bool:
        """Do the first task, if there is one that ranks this well."""
        if not (engine := self._warm_engine()):
            return False
        if not (task := queue.claim(self.name, worst_rank)):
            engine.forget_document()
            return False
        try:
            with self.heartbeat.keeping(task):
                self._attempt(task, engine)
        finally:
            shutil.rmtree(self.scratch / "attempt", ignore_errors=True)
        return True

    def close(self) -> None:
        if self.engine:
            self.engine.kill()

    def _warm_engine(self) -> Engine | None:
        """Ready before the claim, so that no task waits for models while another worker is free."""
        if self.engine and self.engine.is_alive:
            return self.engine
        self.close()
        self.engine = Engine(emptied(self.scratch / "engine"))
        try:
            self.engine.wait_until_warm(Clock(WARM_UP_SECONDS).watch)
        except AttemptFailed as error:
            logger.error("The engine did not start: %s", error.failure.code)
            return None
        except Interrupted:
            return None
        self.heartbeat.announce()
        return self.engine

    def _attempt(self, task: Task, engine: Engine) -> None:
        clock = Clock(settings.TASK_TIMEOUT, lambda: queue.is_wanted(task))
        run = Run(task, engine, self.scratch / "attempt", clock)
        try:
            progress = run.perform()
        except Interrupted:
            clock.persist(lambda: queue.hand_back(task))
        except Exception as error:
            failure = _failure(task, error)
            clock.persist(lambda: queue.fail(task, failure))
        else:
            if clock.persist(lambda: queue.record(task, progress)):
                return
        clock.persist(run.discard)


def _failure(task: Task, error: Exception) -> Failure:
    if isinstance(error, AttemptFailed):
        return error.failure
    logger.error("Job %s: the worker failed while %s", task.job_id, task.activity, exc_info=error)
    cause = error.strerror if isinstance(error, OSError) else type(error).__name__
    return Failure("worker_error", f"The worker could not fetch or store the job's files: {cause}.")
