"""DetectDocumentText and AnalyzeDocument: a one-page job that goes first, and is waited for."""

import threading

import msgspec

from docflow.accounts.models import MAX_PRIORITY, Client
from docflow.compat.textract import calls, documents, replies, tickets
from docflow.compat.textract.faults import Fault, Kind
from docflow.compat.textract.replies import BLOCKS_FILE, Reply
from docflow.core.errors import TooManyJobs
from docflow.jobs import control, submission
from docflow.jobs.models import Job
from docflow.operations import retention
from docflow.web.long_polling import MAX_WAITERS, wait_for_end
from docflow.web.views import failure_of
from ocr import DocumentError

TIMEOUT_SECONDS = 50  # an SDK gives up after 60, and would send the document again

# Most of a web process's threads, and of its places for waiting, are left to other requests.
_places = threading.BoundedSemaphore(MAX_WAITERS // 5)


def read(client: Client, call: calls.Detect) -> Reply:
    if not _places.acquire(blocking=False):
        raise Fault(Kind.TOO_MANY_CALLS, "Too many synchronous calls are waiting. Try again.")
    try:
        job = _submit(client, call)
        call.document.content = None  # it is stored now, and the wait may be long
        wait_for_end(job.pk, TIMEOUT_SECONDS)
    finally:
        _places.release()
    return _outcome(job.pk)


def _submit(client: Client, call: calls.Detect) -> Job:
    ticket = tickets.Ticket(call.operation, page_limit=1)
    order = tickets.order_for(ticket, calls.features_of(call), client.capped(MAX_PRIORITY))
    if place := call.document.s3_object:
        source = documents.from_bucket(client, place, documents.SMALL_LIMIT)
    else:
        source = documents.from_bytes(call.document.content or b"")
    try:
        with source as file:
            return submission.submit(client, file, order)
    except TooManyJobs as error:  # only the Start operations have LimitExceededException
        raise Fault(Kind.TOO_MANY_CALLS, error.message) from error


def _outcome(job_number: int) -> Reply:
    job = Job.objects.filter(pk=job_number).first()
    if not job or job.status == Job.Status.STOPPED:
        raise Fault(Kind.ACCESS_DENIED, f"Job {job_number} was stopped on the server.")
    if job.status in Job.ACTIVE:
        control.delete(job.pk)  # nobody could fetch its result, and the SDK's retry makes another
        raise Fault(Kind.THROTTLED, "The page was not read in time. Try again.")
    if failure := failure_of(job, BLOCKS_FILE):
        advice = " Use a Start operation." if failure.code == "too_many_pages" else ""
        raise DocumentError(failure.code, failure.message + advice)
    if lost := replies.losses(job):  # this reply has no way to say that it is partial
        raise DocumentError(lost[0]["code"], lost[0]["message"])
    with replies.open_blocks(job) as file:
        blocks = msgspec.json.decode(file.read(), type=dict[str, msgspec.Raw])["Blocks"]
    retention.note_fetch(job)
    return {"DocumentMetadata": {"Pages": job.pages}, "Blocks": blocks} | replies.model_version(job)
