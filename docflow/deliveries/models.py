import uuid

from django.db import models
from django.db.models.functions import Now

from docflow.accounts.models import Client


class Delivery(models.Model):
    """A message in the outbox, with its destination and its retry state."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SENDING = "sending"  # `due_at` is the end of the sender's lease
        HELD = "held"  # its job's stop flag is set
        GONE = "gone"  # the receiver answered 410, so it is sent again only on request
        DELIVERED = "delivered"

    job_id = models.BigIntegerField(db_index=True)
    client = models.ForeignKey(Client, models.CASCADE)
    # Constant across attempts, so that receivers can detect repeats.
    uuid = models.UUIDField(default=uuid.uuid4)
    url = models.TextField()
    receiver = models.CharField(max_length=64)  # digest of the address's host and port
    message = models.JSONField()
    rank = models.IntegerField(default=0)  # the job's priority, negated
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    due_at = models.DateTimeField(db_default=Now())
    # Whether it was made due early, because another delivery to its receiver succeeded.
    expedited = models.BooleanField(default=False, db_column="woken")
    # False after an expedited attempt failed, or after a Retry-After header.
    may_expedite = models.BooleanField(default=True, db_column="may_wake")
    # This is also the fencing token of the sender's lease.
    attempt_count = models.PositiveIntegerField(default=0, db_column="try_count")
    created_at = models.DateTimeField(db_default=Now())
    delivered_at = models.DateTimeField(null=True)

    tries: "models.Manager[DeliveryAttempt]"

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(fields=["state", "due_at"], name="delivery_due"),
            models.Index(fields=["receiver", "state"], name="delivery_backlog"),
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk} of job {self.job_id}"


class DeliveryAttempt(models.Model):
    """One attempt at a delivery, and what the receiver answered."""

    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="tries")
    ended_at = models.DateTimeField(db_default=Now())
    taken = models.BooleanField()
    status = models.PositiveSmallIntegerField(null=True)  # None when nothing answered
    answer = models.TextField(blank=True)  # the start of the body, or why there was none

    class Meta:
        db_table = "deliveries_try"
        ordering = ["id"]


class Reservation(models.Model):
    """The name that a delivery chose for its files, so that a retry makes no second set."""

    delivery = models.OneToOneField(Delivery, models.CASCADE, primary_key=True)
    stem = models.TextField()
    # Being unique, this reserves the name until the files themselves exist in the bucket.
    digest = models.CharField(max_length=64, null=True, unique=True)
