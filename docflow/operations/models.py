from django.db import models
from django.db.models.functions import Now

from docflow.jobs.models import Job


class CounterRow(models.Model):
    """A partial total of a client's ended jobs and their pages, by status: see counters.py."""

    client_id = models.BigIntegerField()
    status = models.CharField(max_length=12)
    jobs = models.PositiveBigIntegerField()
    pages = models.PositiveBigIntegerField()

    class Meta:
        db_table = "operations_tally"


class FailedJob(models.Model):
    """A failure that no digest has reported yet. It outlives its job."""

    job_id = models.BigIntegerField()
    client_id = models.BigIntegerField()
    error_code = models.CharField(max_length=64)
    at = models.DateTimeField(db_default=Now(), db_index=True)


class Digest(models.Model):
    """The one row by which machines agree on who sends the next mail, and when."""

    due_at = models.DateTimeField(db_default=Now())
    # Incremented when a mail is started and when it has been sent.
    revision = models.PositiveIntegerField(default=0, db_column="turn")
    # The names of the current alerts that have been mailed.
    reported = models.JSONField(default=list, db_column="told")


class Receipt(models.Model):
    """When a client that has its jobs erased last fetched a result of this one."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="receipt")
    at = models.DateTimeField()
