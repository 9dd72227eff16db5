"""Accept work. Every protocol makes its jobs here, and nothing here looks inside a file."""

import hashlib
import logging
import secrets
import unicodedata
from collections.abc import Callable
from typing import Any

import msgspec
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from msgspec import Struct

from docflow.accounts import grants
from docflow.accounts.models import Client
from docflow.core import storage
from docflow.core.crypto import encrypt
from docflow.core.database import digest, transactional
from docflow.core.errors import Conflict, TooManyJobs
from docflow.core.wakeups import Topic, notify_on_commit
from docflow.deliveries.addresses import check_callback
from docflow.jobs import originals, orphans, outages
from docflow.jobs.control import lock
from docflow.jobs.disk_space import check_free_space
from docflow.jobs.models import Document, Job, Step
from docflow.pipeline.options import Options
from ocr import languages
from ocr.limits import check_bytes

logger = logging.getLogger(__name__)

MAX_REFERENCE_LENGTH = 10_000

OnAccept = Callable[[Job], object]


class JobRequest(Struct, frozen=True):
    """What a protocol asks to be done with a document."""

    protocol: str
    options: Options
    priority: int = 0
    reference: str = ""
    callback_url: str = ""
    details: dict[str, Any] = {}


def submit(
    client: Client,
    file: File,
    job_request: JobRequest,
    idempotency_key: str = "",
    *,
    on_accept: OnAccept | None = None,
) -> Job:
    """Store the file and queue a job. A repeat with the same key gives the first one's job.

    `on_accept` runs in the transaction that makes the job. If it raises, there is no job.
    """
    check_bytes(file.size)
    _check(job_request)
    sha256 = content_digest(file)
    job = _job(client, job_request, _display_name(file.name or ""))
    if idempotency_key:
        job.idempotency_digest = _idempotency_digest(client, idempotency_key)
        job.request_digest = _request_digest(sha256, job_request)
        if earlier := _earlier(job):
            return earlier

    check_backlog(client)
    check_free_space(file.size)
    # The key is unique to this upload, so deleting the last job of an identical document cannot
    # delete this file.
    key = f"{storage.DOCUMENTS}/{sha256[:2]}/{sha256}.{secrets.token_hex(4)}"
    size = file.size
    orphans.expect(key)
    try:
        damaged_key = _store(key, file, Document.objects.filter(client=client, sha256=sha256))
        return _accept(job, Document(sha256=sha256, key=key, size=size), damaged_key, on_accept)
    except IntegrityError:  # a concurrent request with the same idempotency key won
        if not (earlier := _earlier(job)):
            raise
        return earlier
    finally:
        orphans.clear(key)


def submit_object(
    client: Client,
    bucket: str,
    key: str,
    job_request: JobRequest,
    idempotency_key: str = "",
    *,
    version_id: str = "",
    on_accept: OnAccept | None = None,
) -> Job:
    """Like `submit`, for a file in a bucket that was granted to the client."""
    with grants.granted(client, bucket).fetch(key, version_id) as fetched:
        return submit(client, fetched.file, job_request, idempotency_key, on_accept=on_accept)


def job_with_key(client: Client, idempotency_key: str) -> Job | None:
    return Job.objects.filter(
        idempotency_digest=_idempotency_digest(client, idempotency_key)
    ).first()


def resubmit(job: Job, options: Options | None = None, priority: int | None = None) -> Job:
    """A new job for the same document. It inherits whatever is not given."""
    if job.is_batch:
        raise Conflict(
            "not_a_document",
            "Texts are processed once. Retry those that failed, or delete the job and send "
            "them again.",
        )
    job_request = JobRequest(
        protocol=job.protocol,
        options=options or job.options,
        priority=job.priority if priority is None else priority,
        reference=job.reference,
        callback_url=job.callback_url,
        details=job.details,
    )
    _check(job_request)
    check_backlog(job.client)
    check_free_space()
    return _accept_again(job.pk, _job(job.client, job_request, job.file_name))


def check_backlog(client: Client) -> None:
    limit = settings.MAX_WAITING_JOBS
    if Job.objects.filter(client=client, status__in=Job.ACTIVE)[limit - 1 :].exists():
        raise TooManyJobs(
            f"This client already has {limit:,} unfinished jobs (DOCFLOW_MAX_WAITING_JOBS). "
            "Send more when some have ended.",
        )


def _store(key: str, file: File, copies: QuerySet[Document]) -> str:
    """Store the upload. If the client's earlier copy of it is lost, return that copy's key."""
    earlier = copies.first()
    try:
        originals.check_before_writing(apart_from=earlier)
        default_storage.save(key, file)
        return earlier.key if earlier and not originals.is_intact(earlier) else ""
    except OSError as error:
        outages.report(error)
        raise


def _check(job_request: JobRequest) -> None:
    languages.parse(job_request.options.language)
    if job_request.callback_url:
        check_callback(job_request.callback_url)


def _job(client: Client, job_request: JobRequest, file_name: str) -> Job:
    return Job(
        client=client,
        protocol=job_request.protocol,
        details=job_request.details,
        file_name=file_name,
        reference=job_request.reference,
        stored_options=job_request.options.stored(),
        encrypted_password=encrypt(job_request.options.password),
        priority=client.capped(job_request.priority),
        callback_url=job_request.callback_url,
    )


@transactional
def _accept(job: Job, upload: Document, damaged_key: str, on_accept: OnAccept | None) -> Job:
    document, _ = Document.objects.select_for_update().get_or_create(
        client=job.client, sha256=upload.sha256, defaults={"key": upload.key, "size": upload.size}
    )
    if document.key == damaged_key:
        document.key = upload.key
        document.save(update_fields=["key"])
        orphans.delete_on_commit(damaged_key)
    if document.key == upload.key:
        orphans.keep(upload.key)
    job.document = document
    _enqueue(job)
    if on_accept:
        on_accept(job)
    return job


@transactional
def _accept_again(first_id: int, job: Job) -> Job:
    job.resubmission_of = lock(first_id)
    job.document_id = job.resubmission_of.document_id
    return _enqueue(job)


def _enqueue(job: Job) -> Job:
    job.pk = None  # a transaction that a deadlock undid may have left one
    job.save()
    job.tasks.create(client_id=job.client_id, step=Step.OPEN, rank=-job.priority)
    notify_on_commit(Topic.TASKS)
    transaction.on_commit(lambda: logger.info("Job %s: accepted from %s", job.pk, job.client))
    return job


def _idempotency_digest(client: Client, idempotency_key: str) -> str:
    return digest(f"{client.pk}:{idempotency_key}")


def _earlier(job: Job) -> Job | None:
    if not job.idempotency_digest:
        return None
    earlier = Job.objects.filter(idempotency_digest=job.idempotency_digest).first()
    if earlier and (earlier.request_digest, earlier.options) != (job.request_digest, job.options):
        raise Conflict(
            "idempotency_key_reused",
            f"This Idempotency-Key was used for job {earlier.pk}, with another file or options.",
        )
    return earlier


def _request_digest(sha256: str, job_request: JobRequest) -> str:
    """Identify a request. Stored jobs have this format, so `_earlier` compares any newer options.

    The password is left out, since its digest would outlive the job and could be guessed.
    """
    options = job_request.options
    asked: list[object] = [options.outputs, options.language, options.modules]
    asked += [job_request.priority, job_request.reference, job_request.callback_url]
    return digest(sha256 + msgspec.json.encode(asked).decode())


def content_digest(file: File) -> str:
    hasher = hashlib.sha256()
    for chunk in file.chunks(2**20):
        hasher.update(chunk)
    return hasher.hexdigest()


def _display_name(name: str) -> str:
    composed = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    return composed[-255:] or "document"
