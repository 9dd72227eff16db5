"""Take files through the three steps on every core, with no database: `docflow process`."""

import shutil
import tempfile
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, get_type_hints

from docflow.pipeline import calls, children, limits, schedule, steps
from docflow.pipeline.engine import AttemptFailed, Engine
from docflow.pipeline.options import Options
from docflow.pipeline.schedule import Failure, Next
from ocr import Notice, external


@dataclass(eq=False)
class LocalJob:
    """One file. It has ended once it has a `failure` or `results`."""

    source: Path
    staging: Path  # where its results are written
    scratch: Path  # where its pages wait
    opened: steps.Opened | None = None
    waiting: deque["LocalTask"] = field(default_factory=deque)
    pages_started: int = 0
    pages_done: int = 0
    unread: dict[int, Failure] = field(default_factory=dict)  # by page number
    warnings: list[Notice] = field(default_factory=list)
    results: list[str] | None = None
    failure: Failure | None = None

    @property
    def path(self) -> Path:
        return (self.opened and self.opened.replacement) or self.scratch / "original"

    @property
    def pages(self) -> int:
        return self.opened.pages if self.opened else 0

    @property
    def ended(self) -> bool:
        return bool(self.failure) or self.results is not None

    def page(self, number: int) -> calls.PageSource:
        if failure := self.unread.get(number):
            return calls.PageSource(number, None, failure.message)
        return calls.PageSource(number, self.page_file(number))

    def page_file(self, number: int) -> Path:
        return self.scratch / f"{number}.page"


@dataclass
class LocalTask:
    job: LocalJob
    call: calls.Call
    attempts: int = 0
    deadline: float = 0


class LocalRun:
    def __init__(
        self, jobs: Iterable[LocalJob], options: Options, size: int, scratch: Path
    ) -> None:
        self._options, self._size, self._scratch = options, size, scratch
        self._timeout, self._attempts = limits.task_timeout(), limits.attempts()
        self._unopened = deque(jobs)
        self._active: list[LocalJob] = []
        self._busy: dict[Engine, LocalTask] = {}
        self._idle: dict[Engine, LocalJob] = {}  # each with the job whose file it has open
        self._can_read_unopened = external.configured() is None
        self._is_prepared = False

    def run(self) -> Iterator[LocalJob]:
        """Yield a job whenever it has made progress. The last time, it has ended."""
        while self._unopened or self._active:
            self._start_tasks()
            task, outcome = self._next_outcome()
            if not task.job.ended:
                self._record(task, outcome)
                if task.job.ended:
                    self._active.remove(task.job)
                    shutil.rmtree(task.job.scratch, ignore_errors=True)
                yield task.job

    def close(self) -> None:
        children.end(engine.child for engine in (*self._idle, *self._busy))

    def _start_tasks(self) -> None:
        for engine, job in list(self._idle.items()):
            if task := self._next_task(job):
                self._start(engine, task)
        while not self._idle and len(self._busy) < self._size and (task := self._next_task(None)):
            self._start(Engine(Path(tempfile.mkdtemp(dir=self._scratch)), fork=True), task)

    def _start(self, engine: Engine, task: LocalTask) -> None:
        task.attempts += 1
        task.deadline = time.monotonic() + self._timeout
        self._busy[engine] = task
        self._idle.pop(engine, None)
        engine.send(task.call)

    def _next_outcome(self) -> tuple[LocalTask, Any]:
        """Wait for a task to end, and return it with its result or its failure."""
        oldest = next(iter(self._busy))
        seconds = max(self._busy[oldest].deadline - time.monotonic(), 0)
        ready = wait([engine.pipe for engine in self._busy], seconds)
        engine = next((engine for engine in self._busy if engine.pipe in ready), oldest)
        task = self._busy[engine]
        try:
            if not ready:
                engine.kill()
                raise AttemptFailed(schedule.timed_out(self._timeout))
            outcome = engine.receive(get_type_hints(task.call.run)["return"])
        except AttemptFailed as error:
            outcome = error.failure
        if not engine.pipe.closed:
            self._idle[engine] = task.job
        return self._busy.pop(engine), outcome

    def _next_task(self, own: LocalJob | None) -> LocalTask | None:
        """Prefer the engine's open file, then retries, new files and other engines' files."""
        if own and not own.ended and (task := self._task_of(own)):
            return task
        if retried := next((job for job in self._active if job.waiting), None):
            return retried.waiting.popleft()
        if self._unopened:
            return self._open(self._unopened.popleft())
        return next(filter(None, map(self._task_of, self._active)), None) or self._prepare()

    def _task_of(self, job: LocalJob) -> LocalTask | None:
        if job.waiting:
            return job.waiting.popleft()
        # Any file that opens has a first page, so a spare engine need not wait for the count.
        if job.pages_started >= (job.pages if job.opened else int(self._can_read_unopened)):
            return None
        job.pages_started += 1
        return LocalTask(job, calls.Read(job.path, self._options, job.pages_started))

    def _open(self, job: LocalJob) -> LocalTask:
        self._active.append(job)
        job.scratch.mkdir()
        # Not every library can open a file whose name is not valid Unicode.
        job.path.symlink_to(job.source.absolute())
        conversion = steps.Conversion(job.source.name.encode(errors="replace").decode())
        return LocalTask(job, calls.Open(job.path, self._options, job.scratch, conversion))

    def _prepare(self) -> LocalTask | None:
        """While the last pages are read, a spare engine imports what assembling takes."""
        if self._is_prepared or not self._active or not self._active[0].opened:
            return None
        self._is_prepared = True
        return LocalTask(self._active[0], calls.Prepare(self._options))

    def _record(self, task: LocalTask, outcome: Any) -> None:
        job, call = task.job, task.call
        if isinstance(call, calls.Prepare):
            return
        if isinstance(call, calls.Read) and call.path != job.path:
            return  # it was started before the file turned out to need converting
        if isinstance(outcome, Failure):
            is_read = isinstance(call, calls.Read)
            following = schedule.after_failure(outcome, is_read, task.attempts < self._attempts)
            if following == Next.RETRY:
                job.waiting.append(task)
                return
            if following == Next.FAIL_JOB:
                job.failure = outcome
                return
        if isinstance(call, calls.Read):
            job.pages_done += 1
            if isinstance(outcome, Failure):
                job.unread[call.number] = outcome
            else:
                job.page_file(call.number).write_bytes(outcome)
        elif isinstance(call, calls.Open):
            job.opened = outcome
            if outcome.replacement:  # so the first page that was read ahead is not its own
                job.pages_started = job.pages_done = 0
                job.unread.clear()
                job.waiting.clear()
            job.warnings += outcome.warnings
        else:
            job.results = outcome.results
            job.warnings += outcome.warnings
        if job.opened and job.pages_done == job.pages and not job.ended:
            self._after_reading(job)

    def _after_reading(self, job: LocalJob) -> None:
        job.failure = schedule.after_reading(job.pages, len(job.unread), job.unread.get(1))
        pages = [job.page(number) for number in range(1, job.pages + 1)]
        call = calls.Assemble(job.path, self._options, pages, job.staging)
        job.waiting.append(LocalTask(job, call))
