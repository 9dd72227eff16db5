"""The synchronous operations: a one-page job that goes first, and is waited for."""

import threading

import msgspec

from docflow.accounts.models import MAX_PRIORITY, Client
from docflow.compat.textract import calls, documents, job_details, replies
from docflow.compat.textract.errors import ErrorType, TextractError
from docflow.compat.textract.replies import Reply
from docflow.core.errors import TooManyJobs
from docflow.jobs import control, submission
from docflow.jobs.models import Job
from docflow.operations import retention
from docflow.web.long_polling import MAX_WAITERS, wait_for_end
from docflow.web.views import failure_of
from ocr import DocumentError

TIMEOUT_SECONDS = 50  # an SDK gives up after 60, and would send the document again

# These calls may take only a small share of a web process's long-polling threads.
_waiting_calls = threading.BoundedSemaphore(MAX_WAITERS // 5)


def read(client: Client, call: calls.Detect) -> Reply:
    if not _waiting_calls.acquire(blocking=False):
        raise TextractError(
            ErrorType.TOO_MANY_CALLS, "Too many synchronous calls are waiting. Try again."
        )
    try:
        job = _submit(client, call)
        call.document.content = None  # it is stored now, and the wait may be long
        wait_for_end(job.pk, TIMEOUT_SECONDS)
    finally:
        _waiting_calls.release()
    return _outcome(job.pk)


def _submit(client: Client, call: calls.Detect) -> Job:
    details = job_details.TextractDetails(call.operation, page_limit=1)
    job_request = job_details.job_request(
        details, calls.features_of(call), client.capped(MAX_PRIORITY)
    )
    if s3_object := call.document.s3_object:
        source = documents.from_bucket(client, s3_object, documents.MAX_SYNC_BYTES)
    else:
        source = documents.from_bytes(call.document.content or b"")
    try:
        with source as file:
            return submission.submit(client, file, job_request)
    except TooManyJobs as error:  # only the Start operations have LimitExceededException
        raise TextractError(ErrorType.TOO_MANY_CALLS, error.message) from error


def _outcome(job_number: int) -> Reply:
    job = Job.objects.filter(pk=job_number).first()
    if not job or job.status == Job.Status.STOPPED:
        raise TextractError(ErrorType.ACCESS_DENIED, f"Job {job_number} was stopped on the server.")
    if job.status in Job.ACTIVE:
        control.delete(job.pk)  # nobody could fetch its result, and the SDK's retry makes another
        raise TextractError(ErrorType.THROTTLED, "The page was not read in time. Try again.")
    listing = replies.listing_of(job)
    if failure := failure_of(job, listing.file):
        advice = " Use a Start operation." if failure.code == "too_many_pages" else ""
        raise DocumentError(failure.code, failure.message + advice)
    if lost := replies.missing_content(job):  # this reply has no way to say that it is partial
        raise DocumentError(lost[0]["code"], lost[0]["message"])
    with replies.open_result(job) as file:
        items = msgspec.json.decode(file.read(), type=dict[str, msgspec.Raw])[listing.member]
    retention.note_fetch(job)
    reply = {"DocumentMetadata": {"Pages": job.pages}, listing.member: items}
    # Of all the replies, only AnalyzeExpense's has no model version.
    return reply if listing == replies.EXPENSES else reply | replies.model_version(job)
