"""Make the job for a file that was dropped into a watched folder, and owe its results."""

import io
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from docflow.accounts.models import Client
from docflow.buckets import keys, known
from docflow.buckets.bucket import Bucket, Entry, Fetched, ObjectChanged
from docflow.buckets.models import KnownFile, Watch
from docflow.buckets.watches import owner_of
from docflow.deliveries.drops import DropFile, DropResults
from docflow.jobs import submission
from docflow.jobs.models import Job
from docflow.jobs.submission import Alongside, Order
from docflow.pipeline.options import SEARCHABLE_PDF, Options
from ocr import DocumentError

logger = logging.getLogger(__name__)

DOOR = "watch"
ENDINGS = {SEARCHABLE_PDF: "_ocr.pdf", "text.txt": "_ocr.txt", "document.md": "_ocr.md"}
ERROR_ENDING, WARNINGS_ENDING = ".error.txt", ".warnings.txt"
REFUSALS = ("empty_file", "file_too_large", "invalid_key")  # which waiting cannot cure

# The Enhancer's door is a layer above, so whoever starts the watcher hands it in.
Enhancer = Callable[[Client, Fetched, Order, Alongside], object]


class Drop(Struct):
    """Where a job's file came from and where things go, fixed when the job is made."""

    bucket: str
    original: Entry
    output_folder: str
    done_folder: str | None


def take(watch: Watch, bucket: Bucket, entry: Entry, enhancer: Enhancer) -> None:
    """See to it that this version of the file has had exactly one job."""
    recalled = known.recall(bucket, entry.key)
    if recalled.version == entry.version:
        return
    with suppress(known.Overtaken):
        try:
            with bucket.fetch(entry.key) as fetched:
                if fetched.entry != entry:
                    raise ObjectChanged(entry.key)
                _submit(watch, fetched, recalled, enhancer)
        except DocumentError as error:
            if error.code not in REFUSALS:
                raise
            if bucket.stat(entry.key) != entry:
                raise ObjectChanged(entry.key) from error
            known.replace(recalled, entry.version, "")
            _leave_refusal(bucket, _drop(watch, entry), error)


def post_results(job: Job, **_: Any) -> None:
    if "drop" not in job.details:
        return
    drop = msgspec.convert(job.details["drop"], Drop)
    if job.status == Job.Status.FAILED:
        text = _error_text(drop, job.error_code, job.error_message)
        files, done_folder = [_note(ERROR_ENDING, text)], None
    else:
        files, done_folder = _result_files(job) if job.door == DOOR else [], drop.done_folder
    if files or done_folder:
        message = DropResults(drop.bucket, drop.original, drop.output_folder, files, done_folder)
        message.post(job.pk, job.client_id, job.priority)


def _submit(watch: Watch, fetched: Fetched, recalled: KnownFile, enhancer: Enhancer) -> None:
    entry = fetched.entry
    content = f"{submission.content_digest(fetched.file)}@{entry.modified}"

    def remember(job: Job | None = None) -> None:
        known.replace(recalled, entry.version, content)

    if content == recalled.content:  # only its permissions or its owner have changed
        remember()
        return
    order = Order(
        door=DOOR,
        options=Options(() if watch.is_enhancer else watch.outputs, watch.language),
        priority=watch.priority,
        reference=keys.readable(f"{fetched.bucket}/{entry.key}"),
        details={"drop": msgspec.to_builtins(_drop(watch, entry))},
    )
    if watch.is_enhancer:
        enhancer(owner_of(watch), fetched, order, remember)
        remember()  # if it made no job because a client had submitted the file already
    else:
        submission.submit(owner_of(watch), fetched.file, order, alongside=remember)


def _drop(watch: Watch, entry: Entry) -> Drop:
    folder = keys.split(entry.key)[0]
    below = folder.removeprefix(watch.folder).lstrip("/")
    return Drop(
        watch.bucket,
        entry,
        keys.join(watch.output_folder, below) if watch.output_folder else folder,
        keys.join(watch.done_folder, below) if watch.done_folder else None,
    )


def _result_files(job: Job) -> list[DropFile]:
    """The PDF comes last, so a program that waits for it finds the others too."""
    results = sorted(job.results.all(), key=lambda result: result.name == SEARCHABLE_PDF)
    files = [DropFile(ENDINGS.get(r.name, f"_ocr.{r.name}"), r.size, r.key) for r in results]
    warnings = "".join(f"{warning['message']}\n" for warning in job.warnings)
    return [_note(WARNINGS_ENDING, warnings), *files] if warnings else files


def _note(ending: str, text: str) -> DropFile:
    return DropFile(ending, len(text.encode()), text=text)


def _error_text(drop: Drop, code: str, message: str) -> str:
    name = keys.readable(drop.original.key.rpartition("/")[2])
    return f"{name} was not processed ({code}).\n{message}\n"


def _leave_refusal(bucket: Bucket, drop: Drop, error: DocumentError) -> None:
    """With no job there is no delivery, so this is written here."""
    logger.warning("Bucket %s: refused %r: %s", bucket.name, drop.original.key, error)
    stem = keys.join(drop.output_folder, keys.shortened(keys.split(drop.original.key)[1]))
    if bucket.stat(stem + ERROR_ENDING):
        stem += f"-{drop.original.modified}"
    text = _error_text(drop, error.code, error.message)
    bucket.write(stem + ERROR_ENDING, io.BytesIO(text.encode()))
