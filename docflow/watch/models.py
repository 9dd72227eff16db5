from urllib.parse import parse_qsl

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models

from docflow.accounts import grants
from docflow.accounts.models import MAX_PRIORITY, MIN_PRIORITY, Client
from docflow.buckets import keys
from docflow.buckets.s3 import S3Bucket
from docflow.jobs.protocols import ENHANCER
from docflow.pipeline.folders import ALL, FORMAT_CHOICES
from docflow.pipeline.options import parse_outputs, parse_split
from docflow.watch.scope import check_no_loop
from ocr import DocumentError, languages

PRIORITIES = range(MIN_PRIORITY, MAX_PRIORITY + 1)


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
    split = models.CharField(max_length=255, blank=True, help_text="Like barcode:ASN.")
    formats = models.CharField(
        "what to take", max_length=8, choices=FORMAT_CHOICES, default=ALL, blank=True
    )
    priority = models.SmallIntegerField(default=0)

    # The item of DOCFLOW_WATCH that this row shows. Only machines with that setting run it.
    setting = models.TextField(blank=True, editable=False)
    setting_digest = models.CharField(max_length=64, null=True, unique=True, editable=False)
    listed_at = models.DateTimeField("last listed", null=True, editable=False)
    problem = models.TextField(blank=True, editable=False)
    skipped = models.TextField(blank=True, editable=False)  # which files it leaves, and why

    owner_id: int | None

    class Meta:
        verbose_name = "watched folder"

    def __str__(self) -> str:
        return keys.join(self.bucket, self.folder)

    @property
    def owner_in_setting(self) -> str:
        return dict(parse_qsl(self.setting.partition("?")[2])).get("owner", "")

    @property
    def is_enhancer(self) -> bool:
        if self.write:
            return self.write.lower() == ENHANCER
        return isinstance(grants.configured().get(self.bucket), S3Bucket)

    @property
    def outputs(self) -> tuple[str, ...]:
        return parse_outputs(self.write) or ("pdf",)

    def clean(self) -> None:
        for field in self.FOLDERS:
            setattr(self, field, getattr(self, field).strip("/"))
        faults = {}
        for field in ("bucket", *self.FOLDERS, "write", "language", "split"):
            try:
                self._check(field, getattr(self, field))
            except DocumentError as error:
                faults[field] = error.message
        # SQLite would store any number. What is no number has failed the field's own check.
        if isinstance(self.priority, int) and self.priority not in PRIORITIES:
            faults["priority"] = f"The priority must be {MIN_PRIORITY} to {MAX_PRIORITY}."
        if not faults and self.is_active:
            faults = self._conflicts()
        if faults:
            raise ValidationError(faults)

    def _conflicts(self) -> dict[str, str]:
        others = Watch.objects.exclude(pk=self.pk)
        if self.setting:  # it takes precedence over the dashboard's and other machines' rows
            others = others.filter(setting__in=settings.WATCHES).exclude(setting=self.setting)
        if any(other.is_active and str(other) == str(self) for other in others):
            return {"folder": f"{self} has a watch already."}
        try:
            check_no_loop(self, others)
        except DocumentError as error:
            return {"done_folder": error.message}
        return {}

    def _check(self, field: str, value: str) -> None:
        if not value:
            return
        # A stored watch may keep a bucket that is gone, so that it can still be turned off.
        if field == "bucket" and value not in grants.names() and not self.pk:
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
        if field == "split" and parse_split(value) and self.is_enhancer:
            raise DocumentError(
                "invalid_watch", "The Enhancer's files are not split. Name outputs."
            )


class DefaultOwner(models.Model):
    """The client that was chosen for a watch that names none.

    It is kept apart from the watch, whose row is replaced whenever DOCFLOW_WATCH changes.
    """

    digest = models.CharField(max_length=64, primary_key=True)  # of the watch's bucket and folder
    client = models.ForeignKey(Client, models.PROTECT)
    needs_grant = models.BooleanField()  # true if it was chosen for its grant of the bucket


class ScansFolder(models.Model):
    """A folder that DOCFLOW_WATCH named when watches took only PDFs and images.

    The other files in it were never meant for docflow, so they are left until `formats` says
    otherwise. This is kept apart from the watch, whose row is replaced when the setting changes.
    """

    digest = models.CharField(max_length=64, primary_key=True)  # of the watch's bucket and folder


class Destination(models.Model):
    """A done or output folder that docflow has put files in. This outlives the watch."""

    digest = models.CharField(max_length=64, primary_key=True)  # of the other two fields
    bucket = models.CharField(max_length=255)
    folder = models.CharField(max_length=255)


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
