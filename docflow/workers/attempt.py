"""One attempt at one task: call the engine, and store what it gives."""

import time
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from docflow.accounts.sealing import cipher
from docflow.jobs import leftovers
from docflow.jobs.history import Failure
from docflow.jobs.models import Job, Result, Step, StoredPage, Task
from docflow.jobs.queue import Progress
from docflow.pipeline.steps import Assembled, Opened, decode_page
from docflow.search import index
from docflow.storage import local_path
from docflow.workers.child import Assemble, Draw, Open, PageSource, Read
from docflow.workers.clock import Clock
from docflow.workers.engine import AttemptFailed, Engine

# After this long, a read records its pages and goes back to the queue, where urgent work may be.
SLICE_SECONDS = 0.4


class Run:
    def __init__(self, task: Task, engine: Engine, folder: Path, clock: Clock) -> None:
        self.task, self.job = task, task.job
        self.engine, self.folder, self.clock, self.watch = engine, folder, clock, clock.watch
        self.options = self.job.options
        self.source = ""
        self.progress = Progress()
        self.stored_keys: list[str] = []

    def perform(self) -> Progress:
        assert self.job.document
        self.source = local_path(self.job.replacement_key or self.job.document.key)
        if self.task.step == Step.READ:
            self._read_slice()
        elif self.task.step == Step.ASSEMBLE:
            pages = self.job.stored_pages.order_by("number")
            self._assemble(self.clock.persist(lambda: list(pages.all())))
        else:
            self._open()
            if self.progress.page_count == 1:  # nothing to share out, so it is done in one task
                self.progress.pages.append(self._read(1))
                self._assemble(self.progress.pages)
        return self.progress

    def discard(self) -> None:
        """Give up what this attempt stored, unless it was recorded after all."""
        if not self.stored_keys:
            return
        # A commit can succeed although its acknowledgement is lost.
        recorded = {
            *StoredPage.objects.filter(job=self.job).values_list("key", flat=True),
            *Result.objects.filter(job=self.job).values_list("key", flat=True),
            *Job.objects.filter(pk=self.job.pk).values_list("replacement_key", flat=True),
        }
        if not Job.objects.filter(pk=self.job.pk).exists():
            leftovers.note(f"{self.job.folder}/*")
        elif recorded.isdisjoint(self.stored_keys):
            leftovers.note(f"{self.task.key_prefix}*")

    def _open(self) -> None:
        call = Open(self.source, self.options, str(self.folder / "opened"))
        opened = self.engine.call(call, Opened, self.watch)
        if (limit := self.job.page_limit) and opened.pages > limit:
            message = f"The document has {opened.pages:,} pages, and this request takes {limit:,}."
            raise AttemptFailed(Failure("too_many_pages", message, permanent=True))
        self.progress.page_count = opened.pages
        self.progress.warnings += opened.warnings
        if opened.replacement:
            self.progress.replacement_key = self._store_file(opened.replacement, "replacement")
            self.source = local_path(self.progress.replacement_key)

    def _read_slice(self) -> None:
        deadline = time.monotonic() + SLICE_SECONDS
        for number in self.task.page_numbers:
            self.progress.pages.append(self._read_or_explain(number))
            if time.monotonic() > deadline:
                break

    def _read_or_explain(self, number: int) -> StoredPage:
        try:
            return self._read(number)
        except AttemptFailed as error:
            code, message, permanent = error.failure
            if not permanent:
                raise
            return StoredPage(job=self.job, number=number, error_code=code, error_message=message)

    def _read(self, number: int) -> StoredPage:
        data = self.engine.call(Read(self.source, self.options, number), bytes, self.watch)
        key = self._store(ContentFile(data), f"page-{number}")
        page = decode_page(data).page
        entry = index.entry(self.job.pk, self.job.client_id, number, page.text)
        self.progress.entries.append(entry)
        if self.options.password:
            self._keep_picture(number, page.turn)
        return StoredPage(job=self.job, number=number, key=key)

    def _keep_picture(self, number: int, turn: int) -> None:
        """Every attempt draws the same, so they can share a key."""
        call = Draw(self.source, self.options, number, turn=turn)
        picture = cipher().encrypt(self.engine.call(call, bytes, self.watch))
        key = self.job.picture_key(number)
        default_storage.delete(key)  # a killed attempt may have left half of it
        default_storage.save(key, ContentFile(picture))

    def _assemble(self, pages: list[StoredPage]) -> None:
        sources = [
            PageSource(page.number, page.key and local_path(page.key), page.error_message)
            for page in pages
        ]
        folder = str(self.folder / "results")
        call = Assemble(self.source, self.options, sources, folder)
        assembled = self.engine.call(call, Assembled, self.watch)
        self.progress.warnings += assembled.warnings
        self.progress.results = [self._result(Path(folder, name)) for name in assembled.results]

    def _result(self, path: Path) -> Result:
        key = self._store_file(path, path.name)
        return Result(job=self.job, name=path.name, key=key, size=path.stat().st_size)

    def _store_file(self, path: Path, name: str) -> str:
        with path.open("rb") as file:
            return self._store(File(file), name)

    def _store(self, content: File, name: str) -> str:
        self.stored_keys.append(default_storage.save(self.task.key_prefix + name, content))
        return self.stored_keys[-1]
