"""Process document tasks: claim one, run it in the engine, and record the outcome."""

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
from docflow.jobs import leases, outages, queue
from docflow.jobs.models import Step, Task
from docflow.pipeline.calls import DISK_FAILED, WarmUp
from docflow.pipeline.engine import AttemptFailed, Engine
from docflow.pipeline.schedule import Failure
from docflow.workers.attempt import AttemptRunner, check_storage_and_disk
from docflow.workers.deadline import Deadline, Interrupted
from docflow.workers.heartbeat import Heartbeat

logger = logging.getLogger(__name__)

WARM_UP_SECONDS = 240  # the first start converts the language files
URGENT_WORK_SECONDS = 0.5  # after this, the assembly's stop flag is checked again


class DocumentWork:
    def __init__(self, name: str, scratch: Path, heartbeat: Heartbeat) -> None:
        self.name, self.scratch, self.heartbeat = name, scratch, heartbeat
        self.engine: Engine | None = None
        self.spare: Engine | None = None  # runs urgent tasks during a long assembly
        self.last_client = 0
        self.is_paused = False

    def take(self, worst_rank: int | None) -> bool:
        """Run the next task whose rank is at most `worst_rank`. Return whether there was one."""
        self.is_paused = self.is_paused and outages.is_ongoing()
        if self.is_paused or not (engine := self._warm_engine()):
            return False
        if not (task := queue.claim(self.name, worst_rank, self.last_client)):
            engine.close_document()
            return False
        try:
            self._attempt(task, engine, self.scratch / "attempt", is_preemptible=True)
        finally:
            if self.spare:
                self.spare.kill()
                self.spare = None
        return True

    def close(self) -> None:
        if self.engine:
            self.engine.kill()

    def _warm_engine(self) -> Engine | None:
        """Start the engine before claiming, so that no claimed task waits for models to load."""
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
        self.heartbeat.register()
        return self.engine

    def _attempt(self, task: Task, engine: Engine, folder: Path, is_preemptible: bool) -> None:
        self.last_client = task.client_id

        def keep_going() -> bool:
            if is_preemptible and task.step == Step.ASSEMBLE:
                self._run_urgent_tasks(task, engine)
            return queue.is_wanted(task)

        deadline = Deadline(settings.TASK_TIMEOUT, keep_going)
        runner = AttemptRunner(task, engine, folder, deadline)
        try:
            with self.heartbeat.renewing(leases.held(task)):
                if not self._perform(runner):
                    deadline.retry_on_outage(runner.discard)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _perform(self, runner: AttemptRunner) -> bool:
        """Do the task and record how it ended. Return whether its files were put to use."""
        task, retrying = runner.task, runner.deadline.retry_on_outage
        try:
            progress = _perform_checking_storage(runner)
            return retrying(lambda: queue.record(task, progress))
        except (Interrupted, *OUTAGES):
            connection.close()
            retrying(lambda: queue.hand_back(task))
        except LostFile as error:
            lost = Failure(error.code, str(error.strerror), permanent=True, ends_job=True)
            retrying(lambda: queue.fail(task, lost))
        except OSError as error:
            shutil.rmtree(runner.folder, ignore_errors=True)  # it may be what filled the disk
            self._pause(error)
            cause = outages.cause_of(error)
            retrying(lambda: queue.postpone(task, cause))
        except Exception as error:
            failure = _failure(task, error)
            retrying(lambda: queue.fail(task, failure))
        return False

    def _run_urgent_tasks(self, assembly: Task, busy: Engine) -> None:
        """An assembly cannot be split, so a second engine runs urgent tasks meanwhile."""
        until = time.monotonic() + URGENT_WORK_SECONDS
        while time.monotonic() < until and not (busy.has_answered or self.is_paused):
            if not self._run_urgent_task(assembly):
                return

    def _run_urgent_task(self, assembly: Task) -> bool:
        if not (task := queue.claim_urgent(self.name, assembly, self.last_client)):
            return False
        try:
            if not (self.spare and self.spare.is_alive):
                self.spare = Engine(self.scratch / "spare")
        except OSError as error:
            self._pause(error)
            queue.hand_back(task)
            return False
        self._attempt(task, self.spare, self.scratch / "urgent", is_preemptible=False)
        return True

    def _pause(self, error: OSError) -> None:
        self.is_paused = True
        outages.report(error)


def _perform_checking_storage(runner: AttemptRunner) -> queue.Progress:
    """Run the attempt. Raise OSError for a failure that the disk or the storage may have caused."""
    try:
        return runner.perform()
    except AttemptFailed as error:
        if error.failure.code == DISK_FAILED:
            raise OSError(errno.EIO, error.failure.message) from None
        check_storage_and_disk(runner.job)
        raise


def _failure(task: Task, error: Exception) -> Failure:
    if isinstance(error, AttemptFailed):
        return error.failure
    logger.error("Job %s: the worker failed while %s", task.job_id, task.activity, exc_info=error)
    return Failure("worker_error", f"The worker failed with {type(error).__name__}.")
