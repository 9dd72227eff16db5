"""Submit a document once for each content that its key has had."""

from typing import NamedTuple

from django.db import IntegrityError
from msgspec.structs import replace

from docflow.accounts import grants
from docflow.accounts.models import Client
from docflow.buckets import keys
from docflow.buckets.bucket import Fetched, ObjectChanged
from docflow.compat.enhancer.models import Submission
from docflow.core.database import digest
from docflow.jobs import protocols
from docflow.jobs import submission as jobs
from docflow.jobs.models import Job
from docflow.jobs.submission import JobRequest, OnAccept
from docflow.pipeline.options import Options

OUTPUTS = ("text", "tables", "forms")
LONGEST_SUFFIX = "-page-10000-table-100.html"


class Submitted(NamedTuple):
    submission: Submission
    is_new: bool


def newest(client: Client, bucket: str, key: str) -> Submission | None:
    submissions = Submission.objects.filter(document=_document_digest(client.pk, bucket, key))
    return submissions.select_related("job__document").order_by("-number").first()


def submit(client: Client, bucket_name: str, key: str) -> Submitted:
    bucket = grants.granted(client, bucket_name)
    last = newest(client, bucket_name, key)
    if last and not _has_failed(last) and last.version == bucket.require(key).version:
        return Submitted(last, False)
    with bucket.fetch(key) as fetched:
        job_request = JobRequest(
            protocols.ENHANCER, Options(), reference=keys.readable(f"{bucket_name}/{key}")
        )
        return submit_fetched(client, fetched, job_request)


def submit_fetched(
    client: Client, fetched: Fetched, job_request: JobRequest, on_accept: OnAccept | None = None
) -> Submitted:
    bucket, key, version = fetched.bucket, fetched.entry.key, fetched.entry.version
    last = newest(client, bucket, key)
    if last and not _has_failed(last) and _has_content(last, fetched):
        Submission.objects.filter(pk=last.pk).update(version=version)
        return Submitted(last, False)
    source = {"bucket": bucket, "key": key, "version": version}
    submission = _next_submission(last, client.pk, source)
    keys.check_length(submission.file_key(submission.analysis_id, LONGEST_SUFFIX))

    def track(job: Job) -> None:
        if on_accept:
            on_accept(job)
        submission.job = job
        submission.save(force_insert=True)

    options = replace(job_request.options, outputs=OUTPUTS)
    job_request = replace(
        job_request,
        protocol=protocols.ENHANCER,
        options=options,
        details=job_request.details | {"source": source},
    )
    try:
        job = jobs.submit(client, fetched.file, job_request, on_accept=track)
    except IntegrityError:  # another request for the document overtook this one
        winner = newest(client, bucket, key)
        if not winner or winner == last or not _has_content(winner, fetched):
            raise ObjectChanged(key) from None
        return Submitted(winner, False)
    job.refresh_from_db(fields=["created_at"])
    return Submitted(submission, True)


def track_resubmission(job: Job) -> bool:
    """Let a resubmitted job stand in for the one before, unless the file was replaced since."""
    source = job.details["source"]
    last = newest(job.client, source["bucket"], source["key"])
    if last and last.job.document_id != job.document_id:
        return False
    submission = _next_submission(last, job.client_id, source)
    submission.job = job
    submission.save(force_insert=True)
    return True


def _next_submission(last: Submission | None, client_id: int, source: dict[str, str]) -> Submission:
    document = _document_digest(client_id, source["bucket"], source["key"])
    return Submission(document=document, number=last.number + 1 if last else 1, **source)


def _document_digest(client_id: int, bucket: str, key: str) -> str:
    return digest(f"{client_id}:{len(bucket)}:{bucket}{key}")


def _has_failed(submission: Submission) -> bool:
    return submission.job.status == Job.Status.FAILED


def _has_content(submission: Submission, fetched: Fetched) -> bool:
    document = submission.job.document
    return document is not None and document.sha256 == jobs.content_digest(fetched.file)
