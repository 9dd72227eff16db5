"""Take files through the three steps on every core, with no database."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from docflow.pipeline import steps
from docflow.pipeline.options import Options
from docflow.pipeline.pool import Engine, Failure, Pool
from ocr import Notice, external


@dataclass(eq=False)
class Job:
    """One file. It has ended once it has an `error` or `results`."""

    source: Path
    staging: Path  # where its results are written
    scratch: Path  # where its pages wait
    opened: steps.Opened | None = None
    waiting: deque["Task"] = field(default_factory=deque)
    pages_started: int = 0
    pages_done: int = 0
    unread: dict[int, str] = field(default_factory=dict)  # why, by page number
    warnings: list[Notice] = field(default_factory=list)
    results: list[str] | None = None
    error: str = ""

    @property
    def path(self) -> Path:
        return (self.opened and self.opened.replacement) or self.scratch / "original"

    @property
    def pages(self) -> int:
        return self.opened.pages if self.opened else 0

    @property
    def ended(self) -> bool:
        return bool(self.error) or self.results is not None


@dataclass
class Task:
    job: Job
    call: Callable[[], Any]
    finish: Callable[[Any], None]  # takes the call's result, or its last `Failure`
    attempts: int = 0


class Batch:
    def __init__(self, jobs: Iterable[Job], options: Options, pool: Pool, attempts: int) -> None:
        self._unopened = deque(jobs)
        self._options, self._pool, self._attempts = options, pool, attempts
        self._active: list[Job] = []
        self._last_task: dict[Engine, Task] = {}
        self._can_read_unopened = external.configured() is None
        self._prepared = False

    def run(self) -> Iterator[Job]:
        """Yield a job whenever it has made progress; the last time, it has ended."""
        while self._unopened or self._active:
            for engine in self._pool.idle_engines():
                if task := self._next_task(engine):
                    self._last_task[engine] = task
                    self._pool.start(engine, task.call)
            engine, outcome = self._pool.next_outcome()
            task = self._last_task[engine]
            if task.job.ended:
                continue
            self._settle(task, outcome)
            if task.job.ended:
                self._active.remove(task.job)
                shutil.rmtree(task.job.scratch, ignore_errors=True)
            yield task.job

    def _next_task(self, engine: Engine) -> Task | None:
        """An engine keeps to the file that it has open, and joins another's when none is left."""
        own = self._last_task[engine].job if engine in self._last_task else None
        if own and not own.ended and (task := self._task_of(own)):
            return task
        if retried := next((job for job in self._active if job.waiting), None):
            return retried.waiting.popleft()
        if self._unopened:
            return self._open(self._unopened.popleft())
        shared = (task for job in self._active if (task := self._task_of(job)))
        return next(shared, None) or self._prepare()

    def _task_of(self, job: Job) -> Task | None:
        if job.waiting:
            return job.waiting.popleft()
        # Any file that opens has a first page, so a spare engine need not wait for the count.
        known_pages = job.pages if job.opened else int(self._can_read_unopened)
        return self._read(job) if job.pages_started < known_pages else None

    def _settle(self, task: Task, outcome: Any) -> None:
        task.attempts += 1
        if (
            isinstance(outcome, Failure)
            and not outcome.permanent
            and task.attempts < self._attempts
        ):
            task.job.waiting.append(task)
        else:
            task.finish(outcome)

    def _open(self, job: Job) -> Task:
        def finish(outcome: steps.Opened | Failure) -> None:
            if isinstance(outcome, Failure):
                job.error = outcome.reason
                return
            job.opened = outcome
            job.warnings += outcome.warnings
            self._assemble_when_read(job)

        self._active.append(job)
        job.scratch.mkdir()
        # Not every library can open a file whose name is not valid Unicode.
        job.path.symlink_to(job.source.absolute())
        return Task(job, partial(steps.open_file, job.path, self._options, job.scratch), finish)

    def _read(self, job: Job) -> Task:
        number = job.pages_started = job.pages_started + 1

        def finish(outcome: Failure | None) -> None:
            if outcome:
                job.unread[number] = outcome.reason
                _page_file(job.scratch, number).write_bytes(
                    steps.unread_page(number, outcome.reason)
                )
            job.pages_done += 1
            self._assemble_when_read(job)

        return Task(job, partial(_read_page, job.path, self._options, number, job.scratch), finish)

    def _prepare(self) -> Task | None:
        """While the last pages are read, a spare engine loads what assembling takes."""
        if self._prepared or not self._active or not self._active[0].opened:
            return None
        self._prepared = True
        call = partial(steps.prepare_to_assemble, self._options)
        return Task(self._active[0], call, lambda outcome: None, attempts=self._attempts)

    def _assemble_when_read(self, job: Job) -> None:
        def finish(outcome: steps.Assembled | Failure) -> None:
            if isinstance(outcome, Failure):
                job.error = outcome.reason
                return
            job.warnings += outcome.warnings
            job.results = outcome.results

        if not job.opened or job.pages_done < job.pages:
            return
        if len(job.unread) == job.pages:
            job.error = job.unread[1]
            return
        call = partial(_assemble, job.path, self._options, job.pages, job.scratch, job.staging)
        job.waiting.append(Task(job, call, finish))


def _page_file(scratch: Path, number: int) -> Path:
    return scratch / f"{number}.page"


def _read_page(path: Path, options: Options, number: int, scratch: Path) -> None:
    _page_file(scratch, number).write_bytes(steps.read_page(path, options, number))


def _assemble(
    path: Path, options: Options, count: int, scratch: Path, staging: Path
) -> steps.Assembled:
    pages = (_page_file(scratch, number).read_bytes() for number in range(1, count + 1))
    return steps.assemble(path, options, pages, staging)
