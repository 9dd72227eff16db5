from django.db import models
from django.db.models.functions import Now


class Activity(models.Model):
    """Something that a user or a client did. It holds names, so it outlives what they name."""

    at = models.DateTimeField(db_default=Now())
    username = models.CharField(max_length=150, db_index=True)
    deed = models.CharField(max_length=255, db_index=True)
    subject = models.CharField(max_length=255, blank=True)
    job_id = models.BigIntegerField(null=True, db_index=True)
    changes = models.JSONField(null=True)  # a form's edits, each as [label, old, new]

    class Meta:
        default_permissions = ["view"]
        verbose_name_plural = "activity"

    def __str__(self) -> str:
        return f"{self.username}: {self.deed}"


class Submission(models.Model):
    """A form that has been sent, kept so that a repeat of it is not carried out again."""

    key = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField(db_default=Now(), db_index=True)
    sealed_answer = models.TextField(blank=True)  # empty until the first request has ended
    has_failed = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key
