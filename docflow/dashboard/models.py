from django.db import models
from django.db.models.functions import Now


class FormSubmission(models.Model):
    """A form that has been sent, kept so that a repeat of it is not carried out again."""

    key = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField(db_default=Now(), db_index=True)
    encrypted_answer = models.TextField(blank=True)  # empty until the first request has ended
    has_failed = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
