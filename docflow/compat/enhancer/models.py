import secrets

from django.db import models

from docflow.buckets import keys
from docflow.jobs.models import Job


def new_job_id() -> str:
    return secrets.token_hex(32)


class Submission(models.Model):
    """Stands for the Enhancer's analysis and text records. One job serves both."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="+")
    document = models.CharField(max_length=64)  # digest of the client, the bucket and the key
    number = models.PositiveIntegerField()  # among that document's submissions
    bucket = models.CharField(max_length=255)
    key = models.TextField()
    version = models.CharField(max_length=255)
    analysis_id = models.CharField(max_length=64, default=new_job_id)
    text_id = models.CharField(max_length=64, default=new_job_id)

    # Set as the files are written, and shown once all are.
    summary = models.JSONField(default=dict)
    analysis_key = models.CharField(max_length=255, blank=True)  # the replies, in the storage
    text_key = models.CharField(max_length=255, blank=True)
    completed_at = models.DateTimeField(null=True)

    job_id: int

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "number"], name="submission_once")
        ]

    @property
    def name(self) -> str:
        return keys.split(self.key)[1]

    @property
    def type(self) -> str:
        return keys.split(self.key)[2][1:].upper()

    def prefix(self, job_id: str) -> str:
        return keys.join(keys.split(self.key)[0], job_id)

    def file_key(self, job_id: str, suffix: str) -> str:
        return f"{self.prefix(job_id)}/{keys.shortened(self.name, 220)}{suffix}"
