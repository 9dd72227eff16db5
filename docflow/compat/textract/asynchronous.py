"""The Start operations, which queue a document in a bucket, and the Get operations."""

import logging
from datetime import timedelta
from io import BytesIO

import msgspec
from django.conf import settings

from docflow.accounts import grants
from docflow.accounts.models import Client
from docflow.buckets import keys
from docflow.compat.textract import calls, completion, documents, job_details, replies
from docflow.compat.textract.errors import ErrorType, TextractError
from docflow.compat.textract.job_details import ACCESS_CHECK, TextractDetails
from docflow.compat.textract.replies import Reply
from docflow.core.database import digest, now
from docflow.jobs import control, protocols, submission
from docflow.jobs.models import Job
from docflow.operations import retention
from docflow.web.views import failure_of

logger = logging.getLogger(__name__)

MAX_PAGES = 3000
LIFETIME = timedelta(days=7)  # of a JobId, and of a ClientRequestToken


def start(client: Client, call: calls.StartDetection) -> Reply:
    token = call.client_request_token
    key = f"{call.operation}\n{token}" if token else ""  # no Idempotency-Key has a line break
    job = _job_of_token(client, key) or _submit(client, call, key)
    if job_details.details_of(job).parameters_digest != _parameters_digest(call):
        raise TextractError(
            ErrorType.TOKEN_REUSED, "This ClientRequestToken was used with other parameters."
        )
    return {"JobId": job_details.job_id_of(job)}


def get(client: Client, call: calls.Get) -> Reply:
    job = _find(client, call)
    offset = job_details.offset_in(call.job_id, call.next_token) if call.next_token else 0
    if status := _status_without_result(job):
        return status | replies.model_version(job)
    retention.note_fetch(job)
    with replies.open_result(job) as file:
        parts = replies.parts(call.job_id, file, replies.listing_of(job), offset, call.max_results)
        return replies.summary(job) | next(parts)


def _job_of_token(client: Client, key: str) -> Job | None:
    """The job that a ClientRequestToken started, even if its object has changed since."""
    job = submission.job_with_key(client, key) if key else None
    if job and _is_expired(job):
        Job.objects.filter(pk=job.pk).update(idempotency_digest=None)
        return None
    return job


def _submit(client: Client, call: calls.StartDetection, key: str) -> Job:
    job_request = job_details.job_request(
        _details(client, call), calls.features_of(call), client.capped(0)
    )
    s3_object = call.document_location.s3_object
    with documents.from_bucket(client, s3_object, documents.MAX_ASYNC_BYTES) as file:
        job = submission.submit(client, file, job_request, key)
    is_new = job.details == job_request.details  # not if a call with the same token came first
    if call.output_config and is_new:
        _check_output(job)
    return job


def _details(client: Client, call: calls.StartDetection) -> TextractDetails:
    s3_object = call.document_location.s3_object
    details = TextractDetails(
        call.operation,
        MAX_PAGES,
        parameters_digest=_parameters_digest(call),
        bucket=s3_object.bucket,
        key=s3_object.name,
        tag=call.job_tag or "",
    )
    if channel := call.notification_channel:
        details.topic = _mapped(channel.topic)
    if output := call.output_config:
        details.output_bucket, details.output_prefix = output.s3_bucket, output.s3_prefix.strip("/")
        with documents.bucket_errors():
            grants.granted(client, details.output_bucket)
            keys.check_key(keys.join(details.output_prefix, ACCESS_CHECK))
    return details


def _mapped(topic: str) -> str:
    if topic not in settings.TOPICS:
        raise TextractError(
            ErrorType.INVALID_PARAMETER,
            f"The topic {topic} leads nowhere. The operator has to map it in DOCFLOW_TOPICS.",
        )
    return topic


def _check_output(job: Job) -> None:
    """Only a write shows that the bucket is usable, and its key has the job's id in it."""
    try:
        with documents.bucket_errors():
            bucket = grants.bucket(job_details.details_of(job).output_bucket)
            bucket.write(keys.join(job_details.output_folder(job), ACCESS_CHECK), BytesIO())
    except (TextractError, OSError) as error:
        control.delete(job.pk)
        if isinstance(error, TextractError):
            raise
        logger.error("An output bucket could not be written: %s", error)
        message = "The output bucket cannot be written. The server's log says why."
        raise TextractError(ErrorType.INVALID_OBJECT, message) from error


def _parameters_digest(call: calls.StartDetection) -> str:
    return digest(msgspec.json.encode(call).decode())


def _find(client: Client, call: calls.Get) -> Job:
    """Every miss gets the same error, so that it reveals nothing about other clients' jobs."""
    jobs = Job.objects.filter(client=client, protocol=protocols.TEXTRACT)
    job = jobs.filter(pk=job_details.number_in(call.job_id)).first()
    if (
        job
        and job_details.job_id_of(job) == call.job_id
        and job_details.details_of(job).operation == call.started_by
        and job_details.is_for_textract(job)
        and not _is_expired(job)
    ):
        return job
    raise TextractError(
        ErrorType.INVALID_JOB_ID,
        f"{call.started_by} gave this client no such JobId in the last {LIFETIME.days} days.",
    )


def _is_expired(job: Job) -> bool:
    """Counted from its end, so that a job which waited long in the queue is not lost."""
    return job.ended_at is not None and now() - job.ended_at > LIFETIME


def _status_without_result(job: Job) -> Reply | None:
    if failure := failure_of(job, replies.listing_of(job).file):
        return {"JobStatus": "FAILED", "StatusMessage": failure.message}
    if job.status == Job.Status.STOPPED:
        return {"JobStatus": "IN_PROGRESS", "StatusMessage": "Stopped until it is resumed."}
    if job.status in Job.ACTIVE:
        return {"JobStatus": "IN_PROGRESS"}
    if completion.is_output_pending(job):  # a caller who is told of success goes to the bucket next
        return {"JobStatus": "IN_PROGRESS", "StatusMessage": "Writing to the output bucket."}
    return None
