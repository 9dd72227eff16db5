"""What is delivered for a finished job: its output files, and then its completion message."""

from collections.abc import Iterator
from io import BytesIO
from typing import IO

import msgspec
from django.utils import timezone

from docflow.buckets import keys
from docflow.compat.textract import job_details, replies
from docflow.compat.textract.replies import Reply
from docflow.compat.textract.topics import Publication
from docflow.core.storage import open_for_delivery
from docflow.deliveries import outbox
from docflow.deliveries.files import BucketFiles
from docflow.deliveries.models import Delivery
from docflow.jobs.models import Job
from docflow.web.views import failure_of


class OutputParts(BucketFiles, tag="textract_output"):
    job_id: str
    folder: str
    blocks_key: str  # of the result file
    summary: Reply
    member: str = replies.BLOCKS.member

    def files(self, delivery: Delivery) -> Iterator[tuple[str, IO[bytes]]]:
        # Start has written this, but a resubmitted job had no Start.
        yield keys.join(self.folder, job_details.ACCESS_CHECK), BytesIO()
        with open_for_delivery(self.blocks_key) as file:
            parts = replies.parts(self.job_id, file, replies.LISTINGS[self.member])
            for number, part in enumerate(parts, 1):
                content = msgspec.json.encode(self.summary | part)
                yield keys.join(self.folder, str(number)), BytesIO(content)

    def on_accepted(self, delivery: Delivery) -> None:
        _publish_completion(Job.objects.get(pk=delivery.job_id))


def post_completion(job: Job) -> None:
    if not job_details.is_for_textract(job):
        return
    bucket = job_details.details_of(job).output_bucket
    listing, job_id = replies.listing_of(job), job_details.job_id_of(job)
    result = job.results.filter(name=listing.file).first()
    if result and bucket:
        folder, summary = job_details.output_folder(job), replies.summary(job)
        output = OutputParts(bucket, job_id, folder, result.key, summary, listing.member)
        output.post(job.pk, job.client_id, job.priority)
    else:
        _publish_completion(job)


def is_output_pending(job: Job) -> bool:
    """Only the first delivery counts: by the time of a later one, the parts are there."""
    if not job_details.details_of(job).output_bucket:
        return False
    first = Delivery.objects.filter(job_id=job.pk).order_by("id").first()
    return first is not None and first.delivered_at is None


def _publish_completion(job: Job) -> None:
    details = job_details.details_of(job)
    if not details.topic:
        return
    message = {
        "JobId": job_details.job_id_of(job),
        "Status": "FAILED" if failure_of(job, replies.listing_of(job).file) else "SUCCEEDED",
        "API": details.operation,
        **({"JobTag": details.tag} if details.tag else {}),
        "Timestamp": int(timezone.now().timestamp() * 1000),
        "DocumentLocation": {"S3ObjectName": details.key, "S3Bucket": details.bucket},
    }
    publication = Publication(msgspec.json.encode(message).decode())
    outbox.post(job.pk, job.client_id, details.topic, publication, job.priority)
