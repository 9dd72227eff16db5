"""Create the job for a file in a watched folder."""

import logging
from collections.abc import Callable
from contextlib import suppress

import msgspec

from docflow.accounts.models import Client
from docflow.buckets import keys
from docflow.buckets.bucket import Bucket, BucketEntry, Fetched, ObjectChanged
from docflow.core.errors import TooManyJobs
from docflow.jobs import protocols, submission
from docflow.jobs.models import Job
from docflow.jobs.submission import JobRequest, OnAccept
from docflow.pipeline.options import Options
from docflow.watch import known_files, results
from docflow.watch.models import KnownFile, Watch
from docflow.watch.owners import NoOwner, owner_of
from ocr import DocumentError

logger = logging.getLogger(__name__)

# A retry would fail the same way.
PERMANENT_ERRORS = ("empty_file", "file_too_large", "invalid_key")

# The Enhancer protocol is in a higher layer, so the caller that starts the watcher passes it in.
Enhancer = Callable[[Client, Fetched, JobRequest, OnAccept], object]


class NotAccepting(Exception):
    """No file of the watch can get a job for now, through no fault of its own."""


def ingest_file(watch: Watch, bucket: Bucket, entry: BucketEntry, enhancer: Enhancer) -> None:
    """Ensure that this version of the file has had exactly one job."""
    known = known_files.load(bucket, entry.key)
    if known.version == entry.version:
        return
    with suppress(known_files.ConcurrentChange):
        try:
            with bucket.fetch(entry.key) as fetched:
                if fetched.entry != entry:
                    raise ObjectChanged(entry.key)
                _submit(watch, fetched, known, enhancer)
        except DocumentError as error:
            if error.code not in PERMANENT_ERRORS:
                raise
            if bucket.stat(entry.key) != entry:
                raise ObjectChanged(entry.key) from error
            logger.warning("Bucket %s: refused %r: %s", bucket.name, entry.key, error)
            results.write_refusal(bucket, results.Placement.of(watch, entry), error)
            known_files.replace(known, entry.version, "")


def _submit(watch: Watch, fetched: Fetched, known: KnownFile, enhancer: Enhancer) -> None:
    entry = fetched.entry
    sha256 = submission.content_digest(fetched.file)
    content = f"{sha256}@{entry.modified}"

    def remember(job: Job | None = None) -> None:
        known_files.replace(known, entry.version, content)

    # A change of permissions or owner gives a new version, but is no reason for another job.
    is_unchanged = known.content in (content, known_files.stamp(entry))
    if is_unchanged or known_files.is_result(entry.key, sha256):
        remember()
        return
    job_request = JobRequest(
        protocol=protocols.WATCH,
        options=Options(
            () if watch.is_enhancer else watch.outputs, watch.language, split=watch.split.strip()
        ),
        priority=watch.priority,
        reference=keys.readable(f"{fetched.bucket}/{entry.key}"),
        details={results.PLACEMENT: msgspec.to_builtins(results.Placement.of(watch, entry))},
    )
    try:
        if watch.is_enhancer:
            enhancer(owner_of(watch), fetched, job_request, remember)
            remember()  # if it made no job because a client had submitted the file already
        else:
            submission.submit(owner_of(watch), fetched.file, job_request, on_accept=remember)
    except (NoOwner, TooManyJobs, OSError) as error:
        raise NotAccepting(error) from error
