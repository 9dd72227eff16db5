from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models

from docflow.accounts.models import Client
from docflow.buckets import keys, named
from docflow.buckets.folder import FolderBucket
from docflow.pipeline.options import parse_outputs
from ocr import DocumentError, languages

ENHANCER = "enhancer"


class Watch(models.Model):
    """A bucket, or a folder in one, where every new document becomes a job."""

    FOLDERS = ("folder", "output_folder", "done_folder")

    bucket = models.CharField(max_length=255, help_text="A name from DOCFLOW_BUCKETS.")
    folder = models.CharField(max_length=255, blank=True, help_text="Empty for the whole bucket.")
    is_active = models.BooleanField("active", default=True)
    owner = models.ForeignKey(
        Client,
        models.PROTECT,
        null=True,
        blank=True,
        help_text="If empty, the first client that was granted the bucket.",
    )
    write = models.CharField(
        max_length=255,
        blank=True,
        help_text="Like pdf,text. If empty, pdf in a folder and enhancer in S3.",
    )
    output_folder = models.CharField(
        max_length=255, blank=True, help_text="In the same bucket. Empty for beside the document."
    )
    done_folder = models.CharField(
        max_length=255, blank=True, help_text="Where originals go. Empty to leave them in place."
    )
    language = models.CharField(max_length=255, blank=True, help_text="Empty to detect it.")
    priority = models.SmallIntegerField(default=0)

    # The item of DOCFLOW_WATCH that this row shows. Only machines with that setting run it.
    setting = models.TextField(blank=True, editable=False)
    setting_digest = models.CharField(max_length=64, null=True, unique=True, editable=False)
    listed_at = models.DateTimeField("last listed", null=True, editable=False)
    problem = models.TextField(blank=True, editable=False)

    owner_id: int | None

    class Meta:
        verbose_name = "watched folder"

    def __str__(self) -> str:
        return keys.join(self.bucket, self.folder)

    @property
    def is_enhancer(self) -> bool:
        if self.write:
            return self.write.lower() == ENHANCER
        return not isinstance(named.configured().get(self.bucket), FolderBucket)

    @property
    def outputs(self) -> tuple[str, ...]:
        return parse_outputs(self.write or "pdf")

    def clean(self) -> None:
        for field in self.FOLDERS:
            setattr(self, field, getattr(self, field).strip("/"))
        faults = {}
        for field in ("bucket", *self.FOLDERS, "write", "language"):
            try:
                self._check(field, getattr(self, field))
            except DocumentError as error:
                faults[field] = error.message
        if self._has_twin():
            faults["folder"] = f"{self} has a watch already."
        if faults:
            raise ValidationError(faults)

    def _has_twin(self) -> bool:
        others = Watch.objects.filter(bucket=self.bucket, is_active=True).exclude(pk=self.pk)
        if self.setting:  # it yields to no row that the dashboard, or another machine, made
            others = others.filter(setting__in=settings.WATCHES).exclude(setting=self.setting)
        return self.is_active and any(other.folder == self.folder for other in others)

    def _check(self, field: str, value: str) -> None:
        if not value:
            return
        if field == "bucket" and value not in named.names():
            raise DocumentError("invalid_watch", f"DOCFLOW_BUCKETS names no bucket {value}.")
        if field in self.FOLDERS:
            keys.check_key(value)
        if field in self.FOLDERS[1:] and keys.is_inside(f"{self.folder}/", value):
            raise DocumentError("invalid_watch", "It must not be, or hold, the watched folder.")
        if field == "output_folder" and self.is_enhancer:
            raise DocumentError("invalid_watch", "The Enhancer's files go beside their document.")
        if field == "write" and not self.is_enhancer:
            parse_outputs(value)
        if field == "language":
            languages.parse(value)


class KnownFile(models.Model):
    """A file that needs no job: it has had one, or docflow wrote it. This outlives the job."""

    digest = models.CharField(max_length=64, primary_key=True)
    version = models.CharField(max_length=255, blank=True)
    content = models.CharField(max_length=100, blank=True)  # its SHA-256 and modification time
    revision = models.PositiveIntegerField(default=0)  # raised by every change


class Hint(models.Model):
    """A store's notification of a new object, on its way from the web server to a watcher."""

    bucket = models.CharField(max_length=255)
    key = models.TextField()
