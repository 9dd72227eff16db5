"""Make the job for a file that was dropped into a watched folder, and owe its results."""

import io
import logging
from collections.abc import Callable
from contextlib import suppress

import msgspec
from django.db.models import Exists, OuterRef, Subquery
from msgspec import Struct

from docflow.accounts.models import Client
from docflow.buckets import keys
from docflow.buckets.bucket import Bucket, BucketEntry, Fetched, ObjectChanged
from docflow.core.database import digest
from docflow.core.errors import TooManyJobs
from docflow.deliveries.files import BucketFiles
from docflow.deliveries.models import Delivery, DeliveryAttempt
from docflow.jobs import protocols, submission
from docflow.jobs.models import Job
from docflow.jobs.submission import JobRequest, OnAccept
from docflow.pipeline.options import Options
from docflow.pipeline.outputs import SEARCHABLE_PDF
from docflow.watch import known_files
from docflow.watch.models import KnownFile, Watch
from docflow.watch.owners import NoOwner, owner_of
from docflow.watch.results import (
    ERROR_ENDING,
    WARNINGS_ENDING,
    DropFile,
    DropResults,
    ending_of,
    is_unused,
)
from docflow.watch.scope import Scope
from ocr import DocumentError

logger = logging.getLogger(__name__)

REFUSALS = ("empty_file", "file_too_large", "invalid_key")  # which waiting cannot cure

# The Enhancer's protocol is a layer above, so whoever starts the watcher hands it in.
Enhancer = Callable[[Client, Fetched, JobRequest, OnAccept], object]


class NotAccepting(Exception):
    """No file of the watch can get a job for now, through no fault of its own."""


class Drop(Struct):
    """Where a job's file came from and where things go, fixed when the job is made."""

    bucket: str
    original: BucketEntry
    output_folder: str
    done_folder: str | None


def take(watch: Watch, bucket: Bucket, entry: BucketEntry, enhancer: Enhancer) -> None:
    """See to it that this version of the file has had exactly one job."""
    recalled = known_files.recall(bucket, entry.key)
    if recalled.version == entry.version:
        return
    with suppress(known_files.Overtaken):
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
            _leave_refusal(bucket, _drop(watch, entry), error)
            known_files.replace(recalled, entry.version, "")


def post_results(job: Job) -> None:
    if "drop" not in job.details:
        return
    drop = msgspec.convert(job.details["drop"], Drop)
    if job.status == Job.Status.FAILED:
        text = _error_text(drop, job.error_code, job.error_message)
        files, done_folder = [_note(ERROR_ENDING, text)], None
    else:
        files, done_folder = (
            _result_files(job) if job.protocol == protocols.WATCH else [],
            drop.done_folder,
        )
    if files or done_folder:
        message = DropResults(drop.bucket, drop.original, drop.output_folder, files, done_folder)
        message.post(job.pk, job.client_id, job.priority)


def write_failure(watch: Watch, scope: Scope) -> str:
    """Why results of this watch's jobs are still not in its bucket, if a try has failed."""
    jobs = Job.objects.filter(
        pk=OuterRef("job_id"),
        details__has_key="drop",
        reference__startswith=keys.readable(f"{watch}/"),
    )
    for folder in scope.excluded:
        jobs = jobs.exclude(reference__startswith=keys.readable(f"{watch.bucket}/{folder}"))
    last_try = DeliveryAttempt.objects.filter(delivery=OuterRef("pk")).order_by("-id")[:1]
    owed = Delivery.objects.filter(
        Exists(jobs),
        receiver=digest(BucketFiles(watch.bucket).receiver("")),
        state__in=[Delivery.State.WAITING, Delivery.State.SENDING],
    ).annotate(taken=Subquery(last_try.values("taken")), answer=Subquery(last_try.values("answer")))
    return "".join(owed.filter(taken=False).values_list("answer", flat=True)[:1])


def _submit(watch: Watch, fetched: Fetched, recalled: KnownFile, enhancer: Enhancer) -> None:
    entry = fetched.entry
    sha256 = submission.content_digest(fetched.file)
    content = f"{sha256}@{entry.modified}"

    def remember(job: Job | None = None) -> None:
        known_files.replace(recalled, entry.version, content)

    is_unchanged = recalled.content in (
        content,
        known_files.stamp(entry),
    )  # but for its permissions
    if is_unchanged or known_files.is_result(entry.key, sha256):
        remember()
        return
    order = JobRequest(
        protocol=protocols.WATCH,
        options=Options(() if watch.is_enhancer else watch.outputs, watch.language),
        priority=watch.priority,
        reference=keys.readable(f"{fetched.bucket}/{entry.key}"),
        details={"drop": msgspec.to_builtins(_drop(watch, entry))},
    )
    try:
        if watch.is_enhancer:
            enhancer(owner_of(watch), fetched, order, remember)
            remember()  # if it made no job because a client had submitted the file already
        else:
            submission.submit(owner_of(watch), fetched.file, order, on_accept=remember)
    except (NoOwner, TooManyJobs, OSError) as error:
        raise NotAccepting(error) from error


def _drop(watch: Watch, entry: BucketEntry) -> Drop:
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
    files = [DropFile(ending_of(r.name), r.size, r.key) for r in results]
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
    text = _error_text(drop, error.code, error.message).encode()
    earlier = bucket.stat(stem + ERROR_ENDING)
    if earlier and earlier.size == len(text) and earlier.modified >= drop.original.modified:
        return  # another machine has just written it
    if not is_unused(bucket, stem):
        stem += f"-{drop.original.modified}"
    bucket.write(stem + ERROR_ENDING, io.BytesIO(text))
