"""A worker's side for documents: claim a task, have the engine do it, and record how it went."""

import errno
import logging
import shutil
import time
from pathlib import Path
from types import NoneType

from django.conf import settings
from django.db import connection

from docflow.core.database import OUTAGES
from docflow.core.errors import LostFile
from docflow.jobs import outages, queue
from docflow.jobs.models import Step, Task
from docflow.pipeline.calls import DISK_FAILED, WarmUp
from docflow.pipeline.engine import AttemptFailed, Engine
from docflow.pipeline.schedule import Failure
from docflow.workers.attempt import Run, check_surroundings
from docflow.workers.deadline import Deadline, Interrupted
from docflow.workers.heartbeat import Heartbeat

logger = logging.getLogger(__name__)

WARM_UP_SECONDS = 240  # the first start converts the language files
OVERTAKING_SECONDS = 0.5  # at a stretch, before the assembly's stop flag is looked at again


class DocumentWork:
    def __init__(self, name: str, scratch: Path, heartbeat: Heartbeat) -> None:
        self.name, self.scratch, self.heartbeat = name, scratch, heartbeat
        self.engine: Engine | None = None
        self.spare: Engine | None = None  # for tasks that overtake a long assembly
        self.last_client = 0
        self.is_paused = False

    def take(self, worst_rank: int | None) -> bool:
        """Do the first task, if there is one that ranks this well."""
        self.is_paused = self.is_paused and outages.is_ongoing()
        if self.is_paused or not (engine := self._warm_engine()):
            return False
        if not (task := queue.claim(self.name, worst_rank, self.last_client)):
            engine.close_document()
            return False
        try:
            self._attempt(task, engine, self.scratch / "attempt", may_be_overtaken=True)
        finally:
            if self.spare:
                self.spare.kill()
                self.spare = None
        return True

    def close(self) -> None:
        if self.engine:
            self.engine.kill()

    def _warm_engine(self) -> Engine | None:
        """Ready before the claim, so that no task waits for models while another worker is free."""
        if self.engine and self.engine.is_alive:
            return self.engine
        self.close()
        try:
            self.engine = Engine(self.scratch / "engine")
            self.engine.call(WarmUp(), NoneType, Deadline(WARM_UP_SECONDS).check)
        except AttemptFailed as error:
            logger.error("The engine did not start: %s", error.failure.code)
            return None
        except Interrupted:
            return None
        except OSError as error:
            self._pause(error)
            return None
        self.heartbeat.announce()
        return self.engine

    def _attempt(self, task: Task, engine: Engine, folder: Path, may_be_overtaken: bool) -> None:
        self.last_client = task.client_id

        def keep_going() -> bool:
            if may_be_overtaken and task.step == Step.ASSEMBLE:
                self._let_others_overtake(task, engine)
            return queue.is_wanted(task)

        clock = Deadline(settings.TASK_TIMEOUT, keep_going)
        run = Run(task, engine, folder, clock)
        try:
            with self.heartbeat.keeping(task):
                if not self._perform(run):
                    clock.retry_on_outage(run.discard)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _perform(self, run: Run) -> bool:
        """Do the task and record how it ended. Return whether its files were put to use."""
        task, persist = run.task, run.clock.retry_on_outage
        try:
            progress = _checking_surroundings(run)
            return persist(lambda: queue.record(task, progress))
        except (Interrupted, *OUTAGES):
            connection.close()
            persist(lambda: queue.hand_back(task))
        except LostFile as error:
            lost = Failure(error.code, str(error.strerror), permanent=True, ends_job=True)
            persist(lambda: queue.fail(task, lost))
        except OSError as error:
            shutil.rmtree(run.folder, ignore_errors=True)  # it may be what filled the disk
            self._pause(error)
            cause = outages.cause_of(error)
            persist(lambda: queue.postpone(task, cause))
        except Exception as error:
            failure = _failure(task, error)
            persist(lambda: queue.fail(task, failure))
        return False

    def _let_others_overtake(self, assembly: Task, busy: Engine) -> None:
        """An assembly cannot be cut into slices, so a second engine does what should not wait."""
        until = time.monotonic() + OVERTAKING_SECONDS
        while time.monotonic() < until and not (busy.has_answered or self.is_paused):
            if not self._overtake(assembly):
                return

    def _overtake(self, assembly: Task) -> bool:
        if not (task := queue.claim_overtaking(self.name, assembly, self.last_client)):
            return False
        try:
            if not (self.spare and self.spare.is_alive):
                self.spare = Engine(self.scratch / "spare")
        except OSError as error:
            self._pause(error)
            queue.hand_back(task)
            return False
        self._attempt(task, self.spare, self.scratch / "overtaking", may_be_overtaken=False)
        return True

    def _pause(self, error: OSError) -> None:
        self.is_paused = True
        outages.report(error)


def _checking_surroundings(run: Run) -> queue.Progress:
    """Perform the run. A failure that the disk or the storage may have caused is an OSError."""
    try:
        return run.perform()
    except AttemptFailed as error:
        if error.failure.code == DISK_FAILED:
            raise OSError(errno.EIO, error.failure.message) from None
        check_surroundings(run.job)
        raise


def _failure(task: Task, error: Exception) -> Failure:
    if isinstance(error, AttemptFailed):
        return error.failure
    logger.error("Job %s: the worker failed while %s", task.job_id, task.activity, exc_info=error)
    return Failure("worker_error", f"The worker failed with {type(error).__name__}.")
