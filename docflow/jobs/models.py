from typing import ClassVar, Self

from django.db import models
from django.db.models import Q
from django.db.models.expressions import RawSQL
from django.db.models.functions import Left, Now
from msgspec.structs import replace

from docflow.accounts.models import Client
from docflow.core.crypto import decrypt
from docflow.core.database import digest
from docflow.pipeline.options import Options
from docflow.pipeline.schedule import Failure

INDEXED_REFERENCE = 100  # characters; MySQL cannot index a text column whole
# Raw SQL, since the ORM would take a millisecond to compile this for every request. Done and failed
# texts are counted separately, since with IN MariaDB would read all of the job's texts.
PAGES_DONE = """CASE
    WHEN ocr_requests.status = 'done' THEN ocr_requests.pages
    WHEN ocr_requests.text_queue_id IS NULL
    THEN (SELECT COUNT(*) FROM jobs_storedpage WHERE job_id = ocr_requests.id)
    ELSE (SELECT COUNT(*) FROM jobs_text WHERE job_id = ocr_requests.id AND state = 'done')
       + (SELECT COUNT(*) FROM jobs_text WHERE job_id = ocr_requests.id AND state = 'failed')
END"""


class Document(models.Model):
    """Uploaded bytes, stored once for each client and never altered."""

    client = models.ForeignKey(Client, models.PROTECT)
    sha256 = models.CharField(max_length=64)
    key = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["client", "sha256"], name="document_once")]


class TextQueue(models.Model):
    """The texts of one namespace for one module."""

    # A digest, so that a claim needs no look-up.
    id = models.CharField(primary_key=True, max_length=16)
    namespace = models.CharField(max_length=64)
    module = models.CharField(max_length=64)
    asked_at = models.DateTimeField(null=True)  # when an outside worker last came for texts
    problem = models.TextField(blank=True)  # why a built-in worker could not run the module

    texts: "models.Manager[Text]"

    @classmethod
    def of(cls, namespace: str, module: str) -> Self:
        """Build the queue without a query. Its row is created with its first text."""
        return cls(digest(f"{namespace}/{module}")[:16], namespace, module)


class JobQuerySet(models.QuerySet["Job"]):
    def documents(self) -> Self:
        return self.filter(text_queue__isnull=True)

    def with_progress(self) -> Self:
        """Count finished pages in the query, since workers would contend for a counter."""
        return self.annotate(pages_done=RawSQL(PAGES_DONE, [], models.IntegerField()))


class Job(models.Model):
    """One request: a document, or a batch of texts, whose `pages` are its texts.

    Operators set the stop flag by SQL, so its table and column keep their names.
    """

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
    protocol = models.CharField(max_length=24, db_column="door")  # see protocols.py
    details = models.JSONField(default=dict)  # what that protocol needs to answer in its own terms
    document = models.ForeignKey(Document, models.PROTECT, null=True)
    text_queue = models.ForeignKey(TextQueue, models.PROTECT, null=True, db_index=False)
    collects = models.BooleanField(default=False)  # whether small submissions of texts may join it
    file_name = models.CharField(max_length=255)
    reference = models.TextField(blank=True, db_column="requestor_reference")
    reference_start = models.GeneratedField(
        expression=Left("reference", INDEXED_REFERENCE),
        output_field=models.CharField(max_length=INDEXED_REFERENCE),
        db_persist=True,
    )
    stored_options = models.JSONField(null=True)  # read it through `options`
    # erased when the job ends
    encrypted_password = models.TextField(blank=True, db_column="sealed_password")
    priority = models.SmallIntegerField(default=0)
    callback_url = models.TextField(blank=True)
    idempotency_digest = models.CharField(max_length=64, null=True, unique=True)
    request_digest = models.CharField(max_length=64, blank=True)
    resubmission_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED)
    request_stopped = models.CharField(max_length=1, choices=StopFlag, default=StopFlag.CLEAR)
    pages = models.PositiveIntegerField(null=True)  # None until the document is opened
    attempts = models.PositiveIntegerField(default=0)  # the most that any of its tasks has had
    # The PDF that a conversion or an external OCR command made of the document.
    replacement_key = models.CharField(max_length=255, blank=True)
    error_code = models.CharField(max_length=64, blank=True)
    error_message = models.TextField(blank=True)
    warnings = models.JSONField(default=list)
    created_at = models.DateTimeField(db_default=Now())
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    objects: ClassVar[JobQuerySet] = JobQuerySet.as_manager()  # type: ignore[assignment]
    client_id: int
    document_id: int | None
    resubmission_of_id: int | None
    text_queue_id: str | None
    texts: "models.Manager[Text]"
    tasks: "models.Manager[Task]"
    history: "models.Manager[Attempt]"
    stored_pages: "models.Manager[StoredPage]"
    subdocuments: "models.Manager[StoredSubdocument]"
    results: "models.Manager[Result]"

    class Meta:
        db_table = "ocr_requests"
        indexes = [
            # It includes the name, so that a substring search is answered from the index.
            models.Index(fields=["client", "id", "file_name"], name="job_of_client"),
            models.Index(fields=["client", "reference_start", "id"], name="job_by_reference"),
            models.Index(fields=["client", "status", "id"], name="job_of_client_by_status"),
            models.Index(fields=["client", "ended_at"], name="job_of_client_by_end"),
            models.Index(fields=["status", "id"], name="job_by_status"),
            models.Index(fields=["status", "text_queue"], name="job_by_status_and_kind"),
            models.Index(fields=["protocol", "id"], name="job_by_door"),
            models.Index(fields=["request_stopped", "status"], name="job_by_stop_flag"),
            models.Index(fields=["created_at"], name="job_by_date"),
            models.Index(fields=["started_at"], name="job_by_start"),
            models.Index(fields=["text_queue", "id"], name="job_of_text_queue"),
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
    def is_batch(self) -> bool:
        """Whether it has texts, and so no document, task, page or result file."""
        return self.text_queue_id is not None

    @property
    def options(self) -> Options:
        """Without the password, so that no other job can inherit it."""
        return Options.from_stored(self.stored_options or {})

    @property
    def options_with_password(self) -> Options:
        return replace(self.options, password=decrypt(self.encrypted_password))

    @property
    def page_limit(self) -> int | None:
        """The most pages that the job's protocol allows."""
        return self.details.get("page_limit")

    @property
    def requested_bucket(self) -> str:
        """Where its client asked for results to be written. A watch's bucket is the operator's."""
        source = {} if "drop" in self.details else self.details.get("source", {})
        return self.details.get("output_bucket") or source.get("bucket", "")

    @property
    def folder(self) -> str:
        """What the keys of all its stored files start with."""
        return f"jobs/{self.pk // 1000}/{self.pk}"

    def picture_key(self, number: int) -> str:
        """The key of a page image of a password-protected file, which outlives the password."""
        return f"{self.folder}/picture-{number}"


class Leased(models.Model):
    """A row that workers claim: see leases.py."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        HELD = "held"  # its job is stopped, so it cannot be claimed
        DONE = "done"
        FAILED = "failed"

    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    rank = models.IntegerField()  # the priority, negated so that one ascending index serves
    attempts = models.PositiveIntegerField(default=0)
    fence = models.PositiveIntegerField(default=0)  # the fencing token, incremented by every claim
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
    client_id = models.BigIntegerField(default=0)  # the job's, so that a claim needs no join
    not_before = models.DateTimeField(null=True)  # the end of the pause before another attempt
    outages = models.PositiveIntegerField(default=0)  # how often the storage or a disk failed it
    job_id: int

    class Meta:
        indexes = [
            models.Index(fields=["state", "rank", "client_id", "job", "id"], name="task_turns"),
            models.Index(fields=["outages"], name="task_outages"),
            models.Index(fields=["lease_ends_at"], name="task_lease"),
        ]

    @property
    def key_prefix(self) -> str:
        """Unique to this attempt, so that a worker that lost its lease overwrites nothing."""
        return f"{self.job.folder}/{self.pk}.{self.fence}."

    def record_attempt(self, outcome: str, failure: Failure | None = None) -> None:
        """Add to the job's history, and have the files of an unfinished attempt deleted."""
        assert self.claimed_at  # which is why the task is reloaded after its claim
        if outcome != Attempt.Outcome.DONE:
            Orphan.objects.create(pattern=f"{self.key_prefix}*")
        Attempt.objects.create(
            job_id=self.job_id,
            step=self.step,
            first_page=self.first_page,
            last_page=self.last_page,
            number=self.attempts,
            worker=self.holder,
            outcome=outcome,
            error_code=failure.code if failure else "",
            error_message=failure.message if failure else "",
            started_at=self.claimed_at,
        )


class Text(Leased):
    """One text for one module, with its input and its result or error: see texts/packing.py."""

    OPEN = (Leased.State.WAITING, Leased.State.RUNNING)
    ENDED = (Leased.State.DONE, Leased.State.FAILED)

    # MySQL would check a constraint at every change of state, by locking the row it points to.
    queue = models.ForeignKey(
        TextQueue, models.DO_NOTHING, related_name="texts", db_index=False, db_constraint=False
    )
    job = models.ForeignKey(
        Job, models.CASCADE, related_name="texts", db_index=False, db_constraint=False
    )
    name = models.CharField(max_length=255)  # the id by which its sender knows it
    digest = models.CharField(max_length=32, unique=True)  # of the queue and the name
    size = models.PositiveIntegerField()  # of the input, in characters
    is_suspect = models.BooleanField(default=False)  # it may crash a batch, so it is claimed alone
    ended_at = models.DateTimeField(null=True)
    input = models.BinaryField(null=True)  # None if it was processed elsewhere and adopted
    output = models.BinaryField(null=True)

    job_id: int
    queue_id: str

    class Meta:
        indexes = [
            models.Index(fields=["queue", "state", "rank", "id"], name="text_claim_order"),
            models.Index(fields=["job", "state"], name="text_of_job"),
            models.Index(fields=["lease_ends_at"], name="text_lease"),
            models.Index(fields=["queue", "ended_at"], name="text_by_end"),
        ]


class Orphan(models.Model):
    """Stored files that are due to be deleted: see orphans.py."""

    pattern = models.CharField(max_length=255, db_index=True)  # as `delete_matching` takes it
    due_at = models.DateTimeField(db_default=Now(), db_index=True)
    is_deleting = models.BooleanField(default=False, db_column="is_condemned")
    problem = models.TextField(blank=True, default="")  # why the store keeps their old versions

    class Meta:
        db_table = "jobs_leftover"


class Outage(models.Model):
    """A machine that cannot use the storage or its disk at present: see outages.py."""

    host = models.CharField(max_length=255, unique=True)
    cause = models.TextField()
    seen_at = models.DateTimeField()


class Attempt(Work):
    """How one worker's attempt at one task ended. These rows are the job's history."""

    class Outcome(models.TextChoices):
        DONE = "done"
        FAILED = "failed"
        INTERRUPTED = "interrupted"  # by a stop, a shutdown or an outage; it does not count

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


class StoredSubdocument(models.Model):
    """One of the documents in a job's file: see `analysis.documents`."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="subdocuments", db_index=False)
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=255, blank=True)
    first_page = models.PositiveIntegerField()
    last_page = models.PositiveIntegerField()
    pages = models.JSONField()  # those of that range that are not blank
    job_id: int

    class Meta:
        ordering = ["job_id", "number"]
        constraints = [
            models.UniqueConstraint(fields=["job", "first_page"], name="subdocument_once")
        ]

    def __str__(self) -> str:
        return self.name or f"Document {self.number}"


class Result(models.Model):
    """A named file that a job produced."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="results", db_index=False)
    name = models.CharField(max_length=64)
    key = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["job", "name"], name="result_once")]
