from django.db import models
from django.db.models.functions import Now

from docflow.jobs.models import Job


class CounterRow(models.Model):
    """Some of a client's documents that ended alike. It outlives their jobs: see tallies.py."""

    client_id = models.BigIntegerField()
    status = models.CharField(max_length=12)
    jobs = models.PositiveBigIntegerField()
    pages = models.PositiveBigIntegerField()

    class Meta:
        db_table = "operations_tally"


class FailedJob(models.Model):
    """A failure that no digest has reported of yet. It outlives its job."""

    job_id = models.BigIntegerField()
    client_id = models.BigIntegerField()
    error_code = models.CharField(max_length=64)
    at = models.DateTimeField(db_default=Now(), db_index=True)


class Digest(models.Model):
    """The one row by which machines agree on who sends the next mail, and when."""

    due_at = models.DateTimeField(db_default=Now())
    # raised as a mail is begun, and as it is sent
    revision = models.PositiveIntegerField(default=0, db_column="turn")
    # the lasting troubles that have been in a mail
    reported = models.JSONField(default=list, db_column="told")


class Receipt(models.Model):
    """When a client that has its jobs erased last fetched a result of this one."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="receipt")
    at = models.DateTimeField()
