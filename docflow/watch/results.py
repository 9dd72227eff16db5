"""Write a watched file's results or its error to the bucket, and move the original."""

import hashlib
import io
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Self

import msgspec
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Subquery
from msgspec import Struct

from docflow.buckets import keys
from docflow.buckets.bucket import Bucket, BucketEntry
from docflow.core.database import digest
from docflow.core.storage import open_for_delivery
from docflow.deliveries.files import BucketFiles
from docflow.deliveries.models import Delivery, DeliveryAttempt, Reservation
from docflow.invoices import exports
from docflow.jobs import protocols
from docflow.jobs.models import Job
from docflow.pipeline.outputs import FIXED_RESULT_NAMES, SEARCHABLE_PDF
from docflow.watch import destinations, known_files
from docflow.watch.models import Watch
from docflow.watch.scope import Scope
from ocr import DocumentError
from ocr.formats import SUFFIXES

SHORT_ENDINGS = {SEARCHABLE_PDF: "_ocr.pdf", "text.txt": "_ocr.txt", "document.md": "_ocr.md"}
ERROR_ENDING, WARNINGS_ENDING = ".error.txt", ".warnings.txt"
PLACEMENT = "drop"  # the key in `Job.details`, which stored jobs have

_moving = threading.Lock()  # two watches may share a done folder


class Placement(Struct):
    """Where a job's file came from and where things go, fixed when the job is made."""

    bucket: str
    original: BucketEntry
    output_folder: str
    done_folder: str | None

    @classmethod
    def of(cls, watch: Watch, entry: BucketEntry) -> Self:
        folder = keys.split(entry.key)[0]
        below = folder.removeprefix(watch.folder).lstrip("/")
        output_folder = keys.join(watch.output_folder, below) if watch.output_folder else folder
        done_folder = keys.join(watch.done_folder, below) if watch.done_folder else None
        return cls(watch.bucket, entry, output_folder, done_folder)


class ResultFile(Struct):
    ending: str  # what follows the document's stem
    size: int
    key: str = ""  # in the storage
    text: str = ""  # the content of one that is not stored
    content: bytes = b""  # what replaces the stored file, known only when it is written


class WatchResults(BucketFiles, tag="drop_results"):
    """A job's files. Scanners reuse names, so it picks a stem that no other results have."""

    original: BucketEntry
    folder: str
    results: list[ResultFile]
    done_folder: str | None = None

    def write(self, bucket: Bucket, delivery: Delivery) -> None:
        self.results = [_as_it_stands(file, delivery.job_id) for file in self.results]
        stem = self._reserved_stem(bucket, delivery) or self._reserve_stem(bucket, delivery)
        for file in self.results:
            _write(bucket, self._key(stem, file), file)
        if self.results:
            destinations.record(bucket, self._key(stem, self.results[-1]))
        if self.done_folder:
            self._move_original(bucket, self.done_folder, stem, delivery)

    def on_accepted(self, delivery: Delivery) -> None:
        Reservation.objects.filter(delivery=delivery).update(digest=None)

    def _reserved_stem(self, bucket: Bucket, delivery: Delivery) -> str:
        """The stem of an earlier attempt, unless other files have taken it since."""
        reservation = Reservation.objects.filter(delivery=delivery).exclude(stem="").first()
        if not reservation:
            return ""
        found = ((file, bucket.stat(self._key(reservation.stem, file))) for file in self.results)
        is_ours = all(not entry or entry.size == file.size for file, entry in found)
        return reservation.stem if is_ours else ""

    def _reserve_stem(self, bucket: Bucket, delivery: Delivery) -> str:
        stems = _stems(keys.shortened(keys.split(self.original.key)[1]), delivery.job_id)
        # Reserve before checking, since another delivery releases its stem once its files exist.
        stem = next(s for s in stems if self._hold(s, delivery) and self._is_free(bucket, s))
        Reservation.objects.filter(delivery=delivery).update(stem=stem)
        return stem

    def _hold(self, stem: str, delivery: Delivery) -> bool:
        # Many shares take names that differ in case or composition for the same.
        place = unicodedata.normalize("NFC", keys.join(self.bucket, self.folder, stem)).casefold()
        try:
            with transaction.atomic():
                Reservation(delivery=delivery, digest=digest(place)).save()
        except IntegrityError:
            if not Delivery.objects.filter(pk=delivery.pk).exists():
                raise OSError("The job was deleted.") from None
            return False
        return True

    def _is_free(self, bucket: Bucket, stem: str) -> bool:
        endings = [file.ending for file in self.results]
        return not endings or _is_unused(bucket, keys.join(self.folder, stem), endings)

    def _key(self, stem: str, file: ResultFile) -> str:
        return keys.join(self.folder, stem + file.ending)

    def _move_original(self, bucket: Bucket, folder: str, stem: str, delivery: Delivery) -> None:
        suffix = keys.split(self.original.key)[2]
        places = (keys.join(folder, each + suffix) for each in _stems(stem, delivery.job_id))
        with _moving:
            place = next(key for key in places if not bucket.stat(key))
            bucket.move(self.original, place)
        destinations.record_original(bucket, place)
        known_files.forget_if_gone(bucket, self.original.key)


def post_results(job: Job) -> None:
    """Queue the delivery of an ended job's files, if a watch made the job."""
    if PLACEMENT not in job.details:
        return
    placement = msgspec.convert(job.details[PLACEMENT], Placement)
    if job.status == Job.Status.FAILED:
        text = _error_text(placement, job.error_code, job.error_message)
        files, done_folder = [_text_file(ERROR_ENDING, text)], None
    else:
        # The Enhancer's protocol writes the results of its own jobs.
        files = _result_files(job) if job.protocol == protocols.WATCH else []
        done_folder = placement.done_folder
    if files or done_folder:
        message = WatchResults(
            placement.bucket, placement.original, placement.output_folder, files, done_folder
        )
        message.post(job.pk, job.client_id, job.priority)


def write_failure(watch: Watch, scope: Scope) -> str:
    """The error of the last failed attempt to write this watch's pending results, if any."""
    jobs = Job.objects.filter(
        pk=OuterRef("job_id"),
        details__has_key=PLACEMENT,
        reference__startswith=keys.readable(f"{watch}/"),
    )
    for folder in scope.excluded:
        jobs = jobs.exclude(reference__startswith=keys.readable(f"{watch.bucket}/{folder}"))
    last_attempt = DeliveryAttempt.objects.filter(delivery=OuterRef("pk")).order_by("-id")[:1]
    pending = Delivery.objects.filter(
        Exists(jobs),
        receiver=digest(BucketFiles(watch.bucket).receiver("")),
        state__in=[Delivery.State.WAITING, Delivery.State.SENDING],
    ).annotate(
        taken=Subquery(last_attempt.values("taken")), answer=Subquery(last_attempt.values("answer"))
    )
    return "".join(pending.filter(taken=False).values_list("answer", flat=True)[:1])


def write_refusal(bucket: Bucket, placement: Placement, error: DocumentError) -> None:
    """Write the error file of a file that got no job, and so has no delivery."""
    stem = keys.join(placement.output_folder, keys.shortened(keys.split(placement.original.key)[1]))
    text = _error_text(placement, error.code, error.message).encode()
    earlier = bucket.stat(stem + ERROR_ENDING)
    if earlier and earlier.size == len(text) and earlier.modified >= placement.original.modified:
        return  # another machine has just written it
    if not _is_unused(bucket, stem):
        stem += f"-{placement.original.modified}"
    bucket.write(stem + ERROR_ENDING, io.BytesIO(text))


def _result_files(job: Job) -> list[ResultFile]:
    """The PDF comes last, so a program that waits for it finds the others too."""
    results = sorted(job.results.all(), key=lambda result: result.name == SEARCHABLE_PDF)
    files = [ResultFile(_ending_of(r.name), r.size, r.key) for r in results]
    warnings = "".join(f"{warning['message']}\n" for warning in job.warnings)
    return [_text_file(WARNINGS_ENDING, warnings), *files] if warnings else files


def _as_it_stands(file: ResultFile, job_id: int) -> ResultFile:
    """A job's invoices are written with their duplicate flags, and with any corrections."""
    content = exports.job_file(job_id, file.ending.removeprefix("_ocr."))
    return ResultFile(file.ending, len(content), content=content) if content else file


def _text_file(ending: str, text: str) -> ResultFile:
    return ResultFile(ending, len(text.encode()), text=text)


def _error_text(placement: Placement, code: str, message: str) -> str:
    name = keys.readable(placement.original.key.rpartition("/")[2])
    return f"{name} was not processed ({code}).\n{message}\n"


def _ending_of(result_name: str) -> str:
    return SHORT_ENDINGS.get(result_name, f"_ocr.{result_name}")


def _is_unused(bucket: Bucket, stem: str, endings: Iterable[str] = ()) -> bool:
    """Whether the stem has no file with one of these endings, and no result of another kind."""
    names = (*FIXED_RESULT_NAMES, "table-1.csv", "table-1.html")
    every = dict.fromkeys([*endings, ERROR_ENDING, WARNINGS_ENDING, *map(_ending_of, names)])
    return not any(bucket.stat(stem + ending) for ending in every)


def _write(bucket: Bucket, key: str, file: ResultFile) -> None:
    """A result that is itself a document must not get a job, here or wherever it is filed."""
    if bucket.stat(key):
        return
    is_document = keys.split(key)[2].lower() in SUFFIXES
    source = (
        open_for_delivery(file.key) if file.key else io.BytesIO(file.content or file.text.encode())
    )
    with source as content:
        if is_document:
            known_files.note_result(key, hashlib.file_digest(content, "sha256").hexdigest())
            content.seek(0)
        bucket.write(key, content)
    if is_document and (entry := bucket.stat(key)) and entry.size == file.size:
        known_files.mark_processed(bucket, entry)  # so that the watch need not read it back


def _stems(stem: str, job_id: int) -> Iterator[str]:
    yield stem
    yield f"{stem}-{job_id}"
    for number in count(2):
        yield f"{stem}-{job_id}-{number}"
