from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Now
from django.utils.text import Truncator

from docflow.core.errors import NotAllowed

MIN_PRIORITY, MAX_PRIORITY = -(2**15), 2**15 - 1
MAX_KEEP_DAYS = 30_000
MAX_ACTIVITY_LENGTH = 255
STAFF_CLIENT = "dashboard"  # owns the uploads that only staff may see


class Client(models.Model):
    """A program that sends jobs and sees only its own."""

    name = models.SlugField(max_length=64, unique=True)
    is_active = models.BooleanField(default=True)
    token_digest = models.CharField(max_length=64, unique=True, null=True)  # None once revoked
    access_key = models.CharField(max_length=128, unique=True, null=True)  # likewise
    encrypted_secret_key = models.TextField(db_column="sealed_secret_key")
    encrypted_webhook_secret = models.TextField(db_column="sealed_webhook_secret")
    callback_username = models.CharField(max_length=255, blank=True)
    encrypted_callback_password = models.TextField(blank=True, db_column="sealed_callback_password")
    # Told what becomes of each of its invoices, whichever protocol the job came by.
    invoice_webhook_url = models.CharField(max_length=2000, blank=True)
    highest_priority = models.SmallIntegerField(
        default=MAX_PRIORITY,
        validators=[MinValueValidator(MIN_PRIORITY), MaxValueValidator(MAX_PRIORITY)],
    )
    buckets = models.JSONField(default=list, blank=True)  # the names of those granted to it
    shared_namespace = models.SlugField(max_length=48, blank=True)
    keep_days = models.PositiveSmallIntegerField(  # after a job ends; None keeps it for ever
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(MAX_KEEP_DAYS)]
    )
    erases_delivered = models.BooleanField(default=False)
    created_at = models.DateTimeField(db_default=Now())

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        """MySQL ignores a name's case, so names must differ by more than that everywhere."""
        if Client.objects.filter(pk=self.pk).values_list("name").first() == (self.name,):
            return  # an older SQLite database may hold names that differ only in case
        if self.name.lower() == STAFF_CLIENT:
            raise ValidationError({"name": "This name is kept for the uploads of staff."})
        if namesake := self.namesake():
            raise ValidationError({"name": f"Another client has it: {namesake}."})

    def namesake(self) -> "Client | None":
        """Another client with the same name in any case."""
        return Client.objects.filter(name__iexact=self.name).exclude(pk=self.pk).first()

    @property
    def is_staff(self) -> bool:
        """Whether it owns the uploads of staff. No caller may ever act as this client."""
        return self.name == STAFF_CLIENT

    @property
    def namespace(self) -> str:
        """The namespace of its texts, which is private unless the operator names a shared one."""
        return self.shared_namespace.lower() or f"#{self.pk}"

    def check_priority(self, priority: int) -> None:
        """Raise NotAllowed if the client asks for a priority above its limit."""
        if priority > self.highest_priority:
            raise NotAllowed(
                "priority_not_allowed",
                f"The highest priority that this client may use is {self.highest_priority}.",
            )

    def capped(self, priority: int) -> int:
        """Lower a priority that docflow itself chose to the client's limit."""
        return min(priority, self.highest_priority)


class RevokedCredential(models.Model):
    """A token or access key that was revoked or replaced. Its holder is not taken for a guest."""

    digest = models.CharField(max_length=64, primary_key=True)

    class Meta:
        default_permissions = ()


class Activity(models.Model):
    """An entry of the activity log. It holds names and no foreign keys, so it outlives them."""

    at = models.DateTimeField(db_default=Now())
    username = models.CharField(max_length=150, db_index=True)
    action = models.CharField(max_length=MAX_ACTIVITY_LENGTH, db_index=True, db_column="deed")
    subject = models.CharField(max_length=MAX_ACTIVITY_LENGTH, blank=True)
    job_id = models.BigIntegerField(null=True, db_index=True)
    changes = models.JSONField(null=True)  # a form's edits, each as [label, old, new]

    class Meta:
        app_label = "dashboard"  # its stored table, migrations and permission have this name
        default_permissions = ["view"]
        verbose_name_plural = "activity"

    @classmethod
    def record(cls, username: str, action: str, subject: object = "", **fields: Any) -> None:
        """For a client or a command, `username` has brackets, which no user's name can hold."""
        action, subject = (
            Truncator(str(text)).chars(MAX_ACTIVITY_LENGTH) for text in (action, subject)
        )
        cls.objects.create(username=username, action=action, subject=subject, **fields)
