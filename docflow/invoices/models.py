from typing import Any, ClassVar, Self

import msgspec
from django.db import models
from django.db.models import F
from django.db.models.deletion import Collector
from django.db.models.functions import Now
from msgspec.structs import replace

from analysis.invoices import duplicates
from analysis.invoices.record import Check
from analysis.invoices.record import Invoice as Record
from docflow.accounts.models import Client
from docflow.jobs.models import Job
from docflow.jobs.texts.packing import pack, unpack
from docflow.search.names import containing

MAX_SUMMARY_LENGTH = 255
MAX_NOTE_LENGTH = 500

_decoder = msgspec.json.Decoder(Record)


def encode(record: Record) -> bytes:
    return pack(msgspec.json.encode(record).decode())


def decode(stored: bytes | memoryview) -> Record:
    return _decoder.decode(unpack(stored))


class Status(models.TextChoices):
    REVIEW = "review", "To review"
    PASSED = "passed"  # every check passed, so no person has to look at it
    APPROVED = "approved"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"  # its job was resubmitted, and the new reading stands for it


READY = (Status.PASSED, Status.APPROVED)
WITHDRAWN = (Status.REJECTED, Status.SUPERSEDED)


def with_state(values: Record, status: str, note: str, duplicate_message: str) -> Record:
    """The record that users are given. Its `needs_review` is false only if it may be booked."""
    own = []
    if status == Status.REJECTED:
        own.append(Check("rejected", False, f"It was rejected. {note}".strip()))
    if status == Status.SUPERSEDED:
        own.append(Check("superseded", False, "Its file was read again in another job."))
    if duplicate_message:
        own.append(duplicates.flagged(duplicate_message))
    return replace(values, checks=own + values.checks, needs_review=status not in READY)


def return_to_review(collector: Collector, field: Any, replaced: Any, using: str) -> None:
    """When a reading is deleted, those that it had superseded count again.

    If it was superseded itself, they pass to its successor.
    """
    successors = dict(replaced.values_list("pk", "superseded_by__superseded_by"))
    for pk, successor in successors.items():
        collector.add_field_update(field, successor, field.model.objects.filter(pk=pk))
    returning = field.model.objects.filter(pk__in=[pk for pk, s in successors.items() if not s])
    changes = {"status": Status.REVIEW, "version": F("version") + 1, "updated_at": Now()}
    for name, value in changes.items():
        collector.add_field_update(field.model._meta.get_field(name), value, returning)


class InvoiceQuerySet(models.QuerySet["Invoice"]):
    def to_review(self) -> Self:
        return self.filter(status=Status.REVIEW)

    def with_records(self) -> Self:
        return self.select_related("reading", "job")

    def mentioning(self, text: str) -> Self:
        """Each word is part of the supplier's name, the number or the total."""
        columns = "supplier", "number", "total"
        return self.filter(*(containing(word, *columns) for word in text.split()))


class Invoice(models.Model):
    """One invoice of a job, and where its review stands."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="invoices")
    client = models.ForeignKey(Client, models.PROTECT, db_index=False)  # the job's
    first_job_id = models.BigIntegerField(db_index=True)  # shared by a job and its resubmissions
    status = models.CharField(max_length=12, choices=Status)
    version = models.PositiveIntegerField(default=1)  # raised by every change
    # Another job's invoice may be deleted at any moment, so these have no constraint.
    duplicate_of = models.BigIntegerField(null=True)
    superseded_by = models.ForeignKey(
        "self", return_to_review, null=True, related_name="+", db_constraint=False
    )
    duplicate_message = models.CharField(max_length=MAX_SUMMARY_LENGTH, blank=True)
    decided_by = models.CharField(max_length=150, blank=True)
    decided_at = models.DateTimeField(null=True)
    note = models.CharField(max_length=MAX_NOTE_LENGTH, blank=True)  # given with the decision
    opened_by = models.CharField(max_length=150, blank=True)  # who last had it on their screen
    opened_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField()

    # Copied from the record, so that lists and filters need not decode it.
    kind = models.CharField(max_length=12)
    supplier = models.CharField(max_length=MAX_SUMMARY_LENGTH, blank=True)
    number = models.CharField(max_length=MAX_SUMMARY_LENGTH, blank=True)
    date = models.CharField(max_length=10, blank=True)  # ISO dates sort as text
    currency = models.CharField(max_length=3, blank=True)
    total = models.CharField(max_length=32, blank=True)

    corrected = models.BinaryField(null=True)  # the record with its corrections, if it has any

    objects: ClassVar[InvoiceQuerySet] = InvoiceQuerySet.as_manager()  # type: ignore[assignment]
    job_id: int
    client_id: int
    superseded_by_id: int | None
    reading: "Reading"
    history: "models.Manager[HistoryEntry]"

    class Meta:
        default_permissions = ["change"]
        indexes = [
            models.Index(fields=["status", "id"], name="invoice_by_status"),
            models.Index(fields=["client", "id"], name="invoice_of_client"),
            models.Index(fields=["client", "status", "id"], name="invoice_of_client_by_status"),
            models.Index(fields=["client", "updated_at"], name="invoice_of_client_by_update"),
            models.Index(fields=["date"], name="invoice_by_date"),
        ]

    def __str__(self) -> str:
        return f"Invoice #{self.pk}"  # the sign tells it from the supplier's own number

    @property
    def values(self) -> Record:
        """The reading with its corrections, and with the checks of the record alone."""
        return decode(self.corrected or self.reading.data)

    @property
    def record(self) -> Record:
        return with_state(self.values, self.status, self.note, self.duplicate_message)

    def summarise(self, record: Record) -> None:
        self.kind = record.kind
        for name in ("supplier", "number", "date", "currency", "total"):
            text = record.fields[name].value if name in record.fields else ""
            setattr(self, name, text[: getattr(Invoice, name).field.max_length])


class Reading(models.Model):
    """The record as its job wrote it. It never changes."""

    invoice = models.OneToOneField(Invoice, models.CASCADE, primary_key=True)
    data = models.BinaryField()

    class Meta:
        default_permissions = ()


class HistoryEntry(models.Model):
    """A correction or a decision, with who made it and when."""

    class Action(models.TextChoices):
        CORRECTED = "corrected"
        CONFIRMED = "confirmed"  # the value was entered as it stood
        APPROVED = "approved"
        REJECTED = "rejected"
        REOPENED = "reopened"

    invoice = models.ForeignKey(Invoice, models.CASCADE, related_name="history")
    at = models.DateTimeField()
    by = models.CharField(max_length=150, db_column="author")
    action = models.CharField(max_length=12, choices=Action)
    field = models.CharField(max_length=32, blank=True)  # such as total or items.0.amount
    old = models.TextField(blank=True, db_column="old_value")
    new = models.TextField(blank=True, db_column="new_value")
    note = models.CharField(max_length=MAX_NOTE_LENGTH, blank=True)

    class Meta:
        default_permissions = ()
        ordering = ["id"]


class Fingerprint(models.Model):
    """A keyed hash of what identifies an invoice, by which a second copy is recognised."""

    digest = models.CharField(max_length=32, db_index=True)
    invoice = models.ForeignKey(Invoice, models.CASCADE, null=True)  # None once retention erased it
    received_at = models.DateTimeField()

    class Meta:
        default_permissions = ()


class ClientLock(models.Model):
    """Held while a client's invoices change, so that two copies cannot both be the first."""

    client_id = models.BigIntegerField(primary_key=True)

    class Meta:
        default_permissions = ()

    @classmethod
    def acquire(cls, client_id: int) -> None:
        """Call this in a transaction, after locking the job."""
        cls.objects.select_for_update().get_or_create(client_id=client_id)
