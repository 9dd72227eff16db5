from typing import ClassVar, Self

from django.db import models
from django.db.models import Case, Count, F, OuterRef, Q, Subquery, When
from django.db.models.functions import Coalesce, Now

from docflow.accounts.models import Client
from docflow.accounts.sealing import unseal
from docflow.pipeline.options import Options

DOCUMENT_QUEUE = "documents"


class Document(models.Model):
    """Uploaded bytes, stored once for each client and never altered."""

    client = models.ForeignKey(Client, models.PROTECT)
    sha256 = models.CharField(max_length=64)
    key = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["client", "sha256"], name="document_once")]


class JobQuerySet(models.QuerySet["Job"]):
    def with_progress(self) -> Self:
        """Count pages when asked: workers that all updated the job's row would queue for it."""
        pages = StoredPage.objects.filter(job=OuterRef("pk")).values("job")
        counted = Subquery(pages.annotate(count=Count("*")).values("count"))
        return self.annotate(
            pages_done=Case(
                When(status=Job.Status.DONE, then=F("pages")),
                default=Coalesce(counted, 0),
                output_field=models.IntegerField(),
            )
        )


class Job(models.Model):
    """One request. Operators set the stop flag by SQL, so its table and column keep their names."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        STOPPED = "stopped"

    class StopFlag(models.TextChoices):
        SET = "Y", "Yes"
        CLEAR = "N", "No"

    ACTIVE = (Status.QUEUED, Status.RUNNING)
    ENDED = (Status.DONE, Status.FAILED)

    client = models.ForeignKey(Client, models.PROTECT, db_index=False)
    door = models.CharField(max_length=24)  # the protocol by which it came
    details = models.JSONField(default=dict)  # what that door needs to answer in its own terms
    document = models.ForeignKey(Document, models.PROTECT)
    file_name = models.CharField(max_length=255)
    reference = models.TextField(blank=True, db_column="requestor_reference")
    outputs = models.JSONField()
    language = models.CharField(max_length=255, blank=True)
    sealed_password = models.TextField(blank=True)  # erased when the job ends
    priority = models.SmallIntegerField(default=0)
    callback_url = models.TextField(blank=True)
    idempotency_digest = models.CharField(max_length=64, null=True, unique=True)
    request_digest = models.CharField(max_length=64, blank=True)
    resubmission_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED)
    request_stopped = models.CharField(max_length=1, choices=StopFlag, default=StopFlag.CLEAR)
    pages = models.PositiveIntegerField(null=True)  # None until the document is opened
    attempts = models.PositiveIntegerField(default=0)  # the most that any of its tasks has had
    replacement_key = models.CharField(max_length=255, blank=True)  # an external command's PDF
    error_code = models.CharField(max_length=64, blank=True)
    error_message = models.TextField(blank=True)
    warnings = models.JSONField(default=list)
    created_at = models.DateTimeField(db_default=Now())
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    objects: ClassVar[JobQuerySet] = JobQuerySet.as_manager()  # type: ignore[assignment]
    client_id: int
    document_id: int
    tasks: "models.Manager[Task]"
    history: "models.Manager[Attempt]"
    stored_pages: "models.Manager[StoredPage]"
    results: "models.Manager[Result]"

    class Meta:
        db_table = "ocr_requests"
        indexes = [
            models.Index(fields=["client", "id"], name="job_of_client"),
            models.Index(fields=["client", "status", "id"], name="job_of_client_by_status"),
            models.Index(fields=["status", "id"], name="job_by_status"),
            models.Index(fields=["door", "id"], name="job_by_door"),
            models.Index(fields=["request_stopped", "status"], name="job_by_stop_flag"),
            models.Index(fields=["created_at"], name="job_by_date"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(request_stopped__in=["Y", "N"]), name="request_stopped_is_Y_or_N"
            )
        ]

    def __str__(self) -> str:
        return f"Job {self.pk}"

    @property
    def is_flagged(self) -> bool:
        return self.request_stopped.upper() == Job.StopFlag.SET  # MySQL lets a "y" in

    @property
    def options(self) -> Options:
        return Options(tuple(self.outputs), self.language, unseal(self.sealed_password))

    @property
    def folder(self) -> str:
        """What the keys of all its stored files start with."""
        return f"jobs/{self.pk // 1000}/{self.pk}"


class Leased(models.Model):
    """A row that workers claim: see leases.py."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        HELD = "held"  # stopped, and out of the way of claims

    queue = models.CharField(max_length=64)
    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    rank = models.IntegerField()  # the priority, negated so that one ascending index serves
    attempts = models.PositiveIntegerField(default=0)
    fence = models.PositiveIntegerField(default=0)  # raised by every claim
    holder = models.CharField(max_length=128, blank=True)
    claimed_at = models.DateTimeField(null=True)
    lease_ends_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True


class Step(models.TextChoices):
    OPEN = "open"
    READ = "read"
    ASSEMBLE = "assemble"


class Work(models.Model):
    """A step of a job, with the pages that it covers if it reads."""

    step = models.CharField(max_length=8, choices=Step)
    first_page = models.PositiveIntegerField(default=0)
    last_page = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def page_numbers(self) -> range:
        return range(self.first_page, self.last_page + 1)

    @property
    def activity(self) -> str:
        if self.step != Step.READ:
            return "opening" if self.step == Step.OPEN else "assembling"
        if self.first_page == self.last_page:
            return f"reading page {self.first_page}"
        return f"reading pages {self.first_page} to {self.last_page}"


class Task(Leased, Work):
    """What is claimed, timed and retried. A finished task's row is deleted."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="tasks")
    job_id: int

    class Meta:
        indexes = [
            models.Index(fields=["queue", "state", "rank", "job", "id"], name="task_claim_order"),
            models.Index(fields=["lease_ends_at"], name="task_lease"),
        ]


class Attempt(Work):
    """The history of a job: how one worker's turn at one task ended."""

    class Outcome(models.TextChoices):
        DONE = "done"
        FAILED = "failed"
        INTERRUPTED = "interrupted"  # by a stop or a shutdown, so it does not count

    job = models.ForeignKey(Job, models.CASCADE, related_name="history")
    number = models.PositiveIntegerField()
    worker = models.CharField(max_length=128)
    outcome = models.CharField(max_length=12, choices=Outcome)
    error_code = models.CharField(max_length=64, blank=True)
    error_message = models.TextField(blank=True)
    started_at = models.DateTimeField()
    ended_at = models.DateTimeField(db_default=Now())

    class Meta:
        ordering = ["id"]


class StoredPage(models.Model):
    """A page as `pipeline.steps.read_page` encoded it, or why it could not be read."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="stored_pages", db_index=False)
    number = models.PositiveIntegerField()
    key = models.CharField(max_length=255, blank=True)
    error_code = models.CharField(max_length=64, blank=True)
    error_message = models.TextField(blank=True)
    read_at = models.DateTimeField(db_default=Now(), db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "number"], name="page_once")]


class Result(models.Model):
    """A named file that a job produced."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="results", db_index=False)
    name = models.CharField(max_length=64)
    key = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["job", "name"], name="result_once")]
