from django.db import models
from django.db.models.functions import Now


class Activity(models.Model):
    """Something that one of the staff did. It holds names, so it outlives what they name."""

    at = models.DateTimeField(db_default=Now())
    username = models.CharField(max_length=150, db_index=True)
    deed = models.CharField(max_length=255)
    subject = models.CharField(max_length=255, blank=True)
    job_id = models.BigIntegerField(null=True, db_index=True)

    class Meta:
        default_permissions = ["view"]
        verbose_name_plural = "activity"

    def __str__(self) -> str:
        return f"{self.username}: {self.deed}"
