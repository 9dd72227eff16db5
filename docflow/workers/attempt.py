"""One attempt at one task: call the engine, and store what it gives."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from docflow.core.crypto import cipher
from docflow.core.database import chunks
from docflow.core.storage import local_path, local_paths, store
from docflow.jobs import disk_space, originals, orphans, protocols, subdocuments
from docflow.jobs.indexing import storable_entry
from docflow.jobs.models import Job, Result, Step, StoredPage, Task
from docflow.jobs.queue import Progress
from docflow.pipeline.calls import Assemble, Draw, Open, PageSource, Read
from docflow.pipeline.engine import AttemptFailed, Engine
from docflow.pipeline.schedule import Failure
from docflow.pipeline.steps import Assembled, Conversion, Opened, decode_page
from docflow.search.passages import page_text
from docflow.workers.deadline import Deadline

# After this long, a read records its pages and goes back to the queue, where urgent work may be.
SLICE_SECONDS = 0.4
FILES_AT_ONCE = 128  # between two checks of the stop flag, the timeout and shutdown
# The other protocols stand in for services that take only PDFs and images, and refuse the rest.
CONVERTING_PROTOCOLS = (protocols.API, protocols.DASHBOARD, protocols.WATCH)


def check_storage_and_disk(job: Job) -> None:
    """Raise OSError if the engine may have failed through no fault of the file.

    Libraries report a full disk or an unreadable file in many ways, often as a damaged document.
    """
    disk_space.check_writable()
    originals.source_path(job)


class AttemptRunner:
    def __init__(self, task: Task, engine: Engine, folder: Path, deadline: Deadline) -> None:
        self.task, self.job = task, task.job
        self.engine, self.folder, self.deadline = engine, folder, deadline
        self.options = self.job.options_with_password
        self.source = Path()
        self.progress = Progress()
        self.read_pages: dict[int, bytes] = {}
        self.stored_keys: list[str] = []

    def perform(self) -> Progress:
        self.source = Path(originals.source_path(self.job))
        if self.task.step == Step.READ:
            self._read_slice()
            self._store_pages()
        elif self.task.step == Step.ASSEMBLE:
            rows = self.job.stored_pages.order_by("number")
            pages = rows.values_list("number", "key", "error_message")
            self._assemble(self.deadline.retry_on_outage(lambda: list(pages.all())))
        else:
            self._open()
            # A single page is read and assembled in the same task.
            if self.progress.page_count == 1:
                self._read(1)
                self._store_pages()
                self._assemble([(1, self.progress.pages[0].key, "")])
        return self.progress

    def discard(self) -> None:
        """Schedule the deletion of what this attempt stored, unless it was recorded after all."""
        if not self.stored_keys:
            return
        # A commit can succeed although its acknowledgement is lost.
        recorded = {
            *StoredPage.objects.filter(job=self.job).values_list("key", flat=True),
            *Result.objects.filter(job=self.job).values_list("key", flat=True),
            *Job.objects.filter(pk=self.job.pk).values_list("replacement_key", flat=True),
        }
        if not Job.objects.filter(pk=self.job.pk).exists():
            orphans.delete_later(f"{self.job.folder}/*")
        elif recorded.isdisjoint(self.stored_keys):
            orphans.delete_later(f"{self.task.key_prefix}*")

    def _open(self) -> None:
        call = Open(self.source, self.options, self.folder / "opened", self._conversion())
        opened = self.engine.call(call, Opened, self.deadline.check)
        if (limit := self.job.page_limit) and opened.pages > limit:
            message = f"The document has {opened.pages:,} pages, and this request takes {limit:,}."
            raise AttemptFailed(Failure("too_many_pages", message, permanent=True))
        self.progress.page_count = opened.pages
        self.progress.warnings += opened.warnings
        if opened.replacement:
            (self.progress.replacement_key,) = self._store({"replacement": opened.replacement})
            self.source = Path(local_path(self.progress.replacement_key))

    def _conversion(self) -> Conversion | None:
        if self.job.protocol not in CONVERTING_PROTOCOLS:
            return None
        earlier = None
        if first_id := self.job.resubmission_of_id:
            keys = Job.objects.filter(pk=first_id).values_list("replacement_key", flat=True)
            with suppress(FileNotFoundError):  # the first job has just been deleted
                key = self.deadline.retry_on_outage(keys.first)
                earlier = Path(local_path(key)) if key else None
        return Conversion(self.job.file_name, earlier)

    def _read_slice(self) -> None:
        slice_end = time.monotonic() + SLICE_SECONDS
        for number in self.task.page_numbers:
            try:
                self._read(number)
            except AttemptFailed as error:
                failure = error.failure
                if not failure.permanent:
                    raise
                check_storage_and_disk(self.job)
                self._add_page(number, error_code=failure.code, error_message=failure.message)
            if time.monotonic() > slice_end:
                break

    def _read(self, number: int) -> None:
        data = self.engine.call(Read(self.source, self.options, number), bytes, self.deadline.check)
        analysed = decode_page(data)
        if self.options.password:
            self._keep_picture(number, analysed.page.turn)
        self.read_pages[number] = data
        text = page_text(analysed).text
        entry, warnings = storable_entry(self.job.pk, self.job.client_id, number, text)
        self.progress.warnings += warnings
        self.progress.entries.append(entry)
        self._add_page(number)

    def _add_page(self, number: int, **error: str) -> None:
        self.progress.pages.append(StoredPage(job_id=self.job.pk, number=number, **error))

    def _keep_picture(self, number: int, turn: int) -> None:
        """Store an encrypted page image for the viewer, which will not have the password."""
        call = Draw(self.source, self.options, number, turn=turn)
        picture = cipher().encrypt(self.engine.call(call, bytes, self.deadline.check))
        key = self.job.picture_key(number)
        originals.check_before_writing()
        default_storage.delete(key)  # a killed attempt may have left half of it
        self.stored_keys.append(default_storage.save(key, ContentFile(picture)))

    def _store_pages(self) -> None:
        pages = [page for page in self.progress.pages if page.number in self.read_pages]
        keys = self._store({f"page-{page.number}": self.read_pages[page.number] for page in pages})
        for page, key in zip(pages, keys, strict=True):
            page.key = key

    def _assemble(self, pages: list[tuple[int, str, str]]) -> None:
        """Each page is its number, and its key or else why it could not be read."""
        keys = [key for _, key, _ in pages if key]
        paths = (path for some in self._in_checked_chunks(keys) for path in local_paths(some))
        with originals.reporting_loss(document=self.job.document):
            sources = [
                PageSource(number, Path(next(paths)) if key else None, why)
                for number, key, why in pages
            ]
        folder = self.folder / "results"
        call = Assemble(self.source, self.options, sources, folder)
        assembled = self.engine.call(call, Assembled, self.deadline.check)
        self.progress.warnings += assembled.warnings
        self.progress.subdocuments = subdocuments.rows(self.job.pk, assembled.documents)
        files = {name: folder / name for name in assembled.results}
        sizes = [path.stat().st_size for path in files.values()]
        self.progress.results = [
            Result(job_id=self.job.pk, name=name, key=key, size=size)
            for name, size, key in zip(files, sizes, self._store(files), strict=True)
        ]

    def _store(self, files: Mapping[str, bytes | Path]) -> list[str]:
        """Store the files, which are given by name, and return their keys."""
        originals.check_before_writing()
        by_key = {self.task.key_prefix + name: content for name, content in files.items()}
        self.stored_keys += by_key  # beforehand, in case only some can be stored
        keys = []
        for some in self._in_checked_chunks(list(by_key)):
            keys += store({key: by_key[key] for key in some})
        self.stored_keys += keys  # the storage gives another key for one that is taken
        return keys

    def _in_checked_chunks(self, keys: Sequence[str]) -> Iterator[Sequence[str]]:
        """Yield chunks and check the deadline between them, since many files can take minutes."""
        for number, some in enumerate(chunks(keys, FILES_AT_ONCE)):
            if number:
                self.deadline.check()
            yield some
