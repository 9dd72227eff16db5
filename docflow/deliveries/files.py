"""Messages that are delivered by writing files to a bucket."""

from collections.abc import Iterator
from typing import IO

from docflow.accounts import grants
from docflow.buckets.bucket import Bucket
from docflow.deliveries import outbox
from docflow.deliveries.exchange import Answer
from docflow.deliveries.messages import Message
from docflow.deliveries.models import Delivery


class BucketFiles(Message):
    """A subclass lists the files. They are written in order, and a retry writes them all again."""

    bucket: str

    def files(self, delivery: Delivery) -> Iterator[tuple[str, IO[bytes]]]:
        """Each file's key and content."""
        raise NotImplementedError

    def write(self, bucket: Bucket, delivery: Delivery) -> None:
        for key, content in self.files(delivery):
            bucket.write(key, content)

    def send(self, delivery: Delivery) -> Answer:
        self.write(grants.bucket(self.bucket), delivery)
        return Answer(200, "Written.")

    def receiver(self, url: str) -> str:
        return f"bucket {self.bucket}"

    def post(self, job_id: int, client_id: int, priority: int = 0) -> Delivery:
        return outbox.post(job_id, client_id, f"bucket://{self.bucket}", self, priority)
