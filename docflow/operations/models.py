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
    """A failure that no digest has told of yet. It outlives its job."""

    job_id = models.BigIntegerField()
    client_id = models.BigIntegerField()
    error_code = models.CharField(max_length=64)
    at = models.DateTimeField(db_default=Now(), db_index=True)


class Digest(models.Model):
    """The one row by which machines agree on who sends the next mail, and when."""

    due_at = models.DateTimeField(db_default=Now())
    turn = models.PositiveIntegerField(default=0)  # raised as a mail is begun, and as it is sent
    told = models.JSONField(default=list)  # the lasting troubles that have been in a mail


class Receipt(models.Model):
    """When a client that has its jobs erased last fetched a result of this one."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="receipt")
    at = models.DateTimeField()
