"""What a finished job owes: first its parts in the output bucket, then its completion message."""

from collections.abc import Iterator
from io import BytesIO
from typing import IO

import msgspec
from django.core.files.storage import default_storage
from django.utils import timezone

from docflow.buckets import keys
from docflow.compat.textract import replies, tickets
from docflow.compat.textract.replies import BLOCKS_FILE, Reply
from docflow.compat.textract.topics import Publication
from docflow.deliveries import outbox
from docflow.deliveries.files import BucketFiles
from docflow.deliveries.models import Delivery
from docflow.jobs.models import Job
from docflow.web.views import failure_of


class OutputParts(BucketFiles, tag="textract_output"):
    job_id: str
    folder: str
    blocks_key: str
    summary: Reply

    def files(self, delivery: Delivery) -> Iterator[tuple[str, IO[bytes]]]:
        # Start has written this, but a resubmitted job had no Start.
        yield keys.join(self.folder, tickets.ACCESS_CHECK), BytesIO()
        with default_storage.open(self.blocks_key) as file:
            for number, part in enumerate(replies.parts(self.job_id, file), 1):
                content = msgspec.json.encode(self.summary | part)
                yield keys.join(self.folder, str(number)), BytesIO(content)

    def on_accepted(self, delivery: Delivery) -> None:
        _announce(Job.objects.get(pk=delivery.job_id))


def post_completion(job: Job) -> None:
    if not tickets.is_for_textract(job):
        return
    bucket = tickets.ticket_of(job).output_bucket
    blocks = job.results.filter(name=BLOCKS_FILE).first()
    if blocks and bucket:
        folder, summary = tickets.output_folder(job), replies.summary(job)
        output = OutputParts(bucket, tickets.job_id_of(job), folder, blocks.key, summary)
        output.post(job.pk, job.client_id, job.priority)
    else:
        _announce(job)


def is_output_owed(job: Job) -> bool:
    """Only the first delivery counts: by the time of a later one, the parts are there."""
    if not tickets.ticket_of(job).output_bucket:
        return False
    first = Delivery.objects.filter(job_id=job.pk).order_by("id").first()
    return first is not None and first.delivered_at is None


def _announce(job: Job) -> None:
    ticket = tickets.ticket_of(job)
    if not ticket.topic:
        return
    message = {
        "JobId": tickets.job_id_of(job),
        "Status": "FAILED" if failure_of(job, BLOCKS_FILE) else "SUCCEEDED",
        "API": ticket.operation,
        **({"JobTag": ticket.tag} if ticket.tag else {}),
        "Timestamp": int(timezone.now().timestamp() * 1000),
        "DocumentLocation": {"S3ObjectName": ticket.key, "S3Bucket": ticket.bucket},
    }
    publication = Publication(msgspec.json.encode(message).decode())
    outbox.post(job.pk, job.client_id, ticket.topic, publication, job.priority)
