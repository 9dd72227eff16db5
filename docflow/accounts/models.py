from django.db import models
from django.db.models.functions import Now


class Client(models.Model):
    """A program that sends jobs and sees only its own. `sealed_` fields are encrypted."""

    name = models.SlugField(max_length=64, unique=True)
    is_active = models.BooleanField(default=True)
    token_digest = models.CharField(max_length=64, unique=True)
    access_key = models.CharField(max_length=128, unique=True)
    sealed_secret_key = models.TextField()
    sealed_webhook_secret = models.TextField()
    callback_username = models.CharField(max_length=255, blank=True)
    sealed_callback_password = models.TextField(blank=True)
    buckets = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(db_default=Now())

    def __str__(self) -> str:
        return self.name
