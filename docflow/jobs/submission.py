"""Accept work. Every door makes its jobs here, and nothing here looks inside a file."""

import hashlib
import logging
import secrets
import unicodedata
from typing import Any

import msgspec
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import IntegrityError
from msgspec import Struct

from docflow.accounts.models import Client
from docflow.accounts.sealing import seal
from docflow.bells import Topic, ring_on_commit
from docflow.database import digest, transactional
from docflow.deliveries.addresses import check_callback
from docflow.jobs.control import Conflict, lock
from docflow.jobs.models import DOCUMENT_QUEUE, Document, Job, Step, Task
from docflow.pipeline.options import Options
from ocr import languages
from ocr.limits import check_bytes

logger = logging.getLogger(__name__)

LOWEST_PRIORITY, HIGHEST_PRIORITY = -(2**15), 2**15 - 1
LONGEST_REFERENCE = 10_000


class Order(Struct, frozen=True):
    """What a door asks to be done with a document."""

    door: str
    options: Options
    priority: int = 0
    reference: str = ""
    callback_url: str = ""
    details: dict[str, Any] = {}


def submit(client: Client, file: File, order: Order, idempotency_key: str = "") -> Job:
    """Store the file and queue a job. A repeat with the same key gives the first one's job."""
    check_bytes(file.size)
    _check(order)
    sha256 = _sha256(file)
    job = _job(client, order, _display_name(file.name or ""))
    if idempotency_key:
        job.idempotency_digest = digest(f"{client.pk}:{idempotency_key}")
        job.request_digest = _request_digest(sha256, order)
        if earlier := _earlier(job):
            return earlier

    # The key is this upload's alone, so deleting a twin's last job cannot take the file with it.
    key = f"documents/{sha256[:2]}/{sha256}.{secrets.token_hex(4)}"
    size = file.size
    key = default_storage.save(key, file)
    try:
        job = _accept(job, sha256, key, size)
    except IntegrityError:  # a request with the same idempotency key overtook this one
        if not (earlier := _earlier(job)):
            raise
        job = earlier
    if job.document.key != key:
        default_storage.delete(key)
    return job


def resubmit(job: Job, options: Options | None = None, priority: int | None = None) -> Job:
    """A new job for the same document. It inherits whatever is not given."""
    order = Order(
        door=job.door,
        options=options or job.options,
        priority=job.priority if priority is None else priority,
        reference=job.reference,
        callback_url=job.callback_url,
        details=job.details,
    )
    _check(order)
    return _accept_again(job.pk, _job(job.client, order, job.file_name))


def _check(order: Order) -> None:
    languages.parse(order.options.language)
    if order.callback_url:
        check_callback(order.callback_url)


def _job(client: Client, order: Order, file_name: str) -> Job:
    return Job(
        client=client,
        door=order.door,
        details=order.details,
        file_name=file_name,
        reference=order.reference,
        outputs=list(order.options.outputs),
        language=order.options.language,
        sealed_password=seal(order.options.password),
        priority=order.priority,
        callback_url=order.callback_url,
    )


@transactional
def _accept(job: Job, sha256: str, key: str, size: int) -> Job:
    job.document, _ = Document.objects.select_for_update().get_or_create(
        client=job.client, sha256=sha256, defaults={"key": key, "size": size}
    )
    return _enqueue(job)


@transactional
def _accept_again(first_id: int, job: Job) -> Job:
    job.resubmission_of = lock(first_id)
    job.document_id = job.resubmission_of.document_id
    return _enqueue(job)


def _enqueue(job: Job) -> Job:
    job.pk = None  # a transaction that a deadlock undid may have left one
    job.save()
    Task.objects.create(job=job, queue=DOCUMENT_QUEUE, step=Step.OPEN, rank=-job.priority)
    ring_on_commit(Topic.TASKS)
    logger.info("Job %s: accepted from %s", job.pk, job.client)
    return job


def _earlier(job: Job) -> Job | None:
    if not job.idempotency_digest:
        return None
    earlier = Job.objects.filter(idempotency_digest=job.idempotency_digest).first()
    if earlier and earlier.request_digest != job.request_digest:
        raise Conflict(
            "idempotency_key_reused",
            f"This Idempotency-Key was used for job {earlier.pk}, with another file or options.",
        )
    return earlier


def _request_digest(sha256: str, order: Order) -> str:
    """All but the password, whose digest would outlive the job and could be guessed."""
    options = order.options
    asked = [options.outputs, options.language, order.priority, order.reference, order.callback_url]
    return digest(sha256 + msgspec.json.encode(asked).decode())


def _sha256(file: File) -> str:
    hasher = hashlib.sha256()
    for chunk in file.chunks(2**20):
        hasher.update(chunk)
    return hasher.hexdigest()


def _display_name(name: str) -> str:
    composed = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    return composed[-255:] or "document"
