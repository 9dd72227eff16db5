"""What a file that was dropped into a watched folder is owed: its results, and a move."""

import hashlib
import io
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count

from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from msgspec import Struct

from docflow.buckets import keys
from docflow.buckets.bucket import Bucket, BucketEntry
from docflow.core.database import digest
from docflow.deliveries.files import BucketFiles
from docflow.deliveries.models import Delivery, Reservation
from docflow.pipeline.outputs import FIXED_RESULT_NAMES, SEARCHABLE_PDF
from docflow.watch import destinations, known_files
from ocr.formats import SUFFIXES

SHORT_ENDINGS = {SEARCHABLE_PDF: "_ocr.pdf", "text.txt": "_ocr.txt", "document.md": "_ocr.md"}
ERROR_ENDING, WARNINGS_ENDING = ".error.txt", ".warnings.txt"

_moving = threading.Lock()  # two watches may share a done folder


class DropFile(Struct):
    ending: str  # what follows the document's stem
    size: int
    key: str = ""  # in the storage
    text: str = ""  # the content of one that is not stored


class DropResults(BucketFiles, tag="drop_results"):
    """Scanners reuse names, so this takes a stem that no other document's results have."""

    original: BucketEntry
    folder: str
    results: list[DropFile]
    done_folder: str | None = None

    def write(self, bucket: Bucket, delivery: Delivery) -> None:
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
        """That of an earlier try, unless someone else's files have taken it since."""
        reservation = Reservation.objects.filter(delivery=delivery).exclude(stem="").first()
        if not reservation:
            return ""
        found = ((file, bucket.stat(self._key(reservation.stem, file))) for file in self.results)
        is_ours = all(not entry or entry.size == file.size for file, entry in found)
        return reservation.stem if is_ours else ""

    def _reserve_stem(self, bucket: Bucket, delivery: Delivery) -> str:
        stems = _stems(keys.shortened(keys.split(self.original.key)[1]), delivery.job_id)
        # Held before it is checked: another delivery lets go of a stem once its files are there.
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
        return not endings or is_unused(bucket, keys.join(self.folder, stem), endings)

    def _key(self, stem: str, file: DropFile) -> str:
        return keys.join(self.folder, stem + file.ending)

    def _move_original(self, bucket: Bucket, folder: str, stem: str, delivery: Delivery) -> None:
        suffix = keys.split(self.original.key)[2]
        places = (keys.join(folder, each + suffix) for each in _stems(stem, delivery.job_id))
        with _moving:
            place = next(key for key in places if not bucket.stat(key))
            bucket.move(self.original, place)
        destinations.record_original(bucket, place)
        known_files.forget_if_gone(bucket, self.original.key)


def ending_of(result_name: str) -> str:
    return SHORT_ENDINGS.get(result_name, f"_ocr.{result_name}")


def is_unused(bucket: Bucket, stem: str, endings: Iterable[str] = ()) -> bool:
    """Whether the stem has no file with one of these endings, and no result of another kind."""
    names = (*FIXED_RESULT_NAMES, "table-1.csv", "table-1.html")
    every = dict.fromkeys([*endings, ERROR_ENDING, WARNINGS_ENDING, *map(ending_of, names)])
    return not any(bucket.stat(stem + ending) for ending in every)


def _write(bucket: Bucket, key: str, file: DropFile) -> None:
    """A result that is itself a document must not get a job, here or wherever it is filed."""
    if bucket.stat(key):
        return
    is_document = keys.split(key)[2].lower() in SUFFIXES
    source = default_storage.open(file.key) if file.key else io.BytesIO(file.text.encode())
    with source as content:
        if is_document:
            known_files.note_result(key, hashlib.file_digest(content, "sha256").hexdigest())
            content.seek(0)
        bucket.write(key, content)
    if is_document and (entry := bucket.stat(key)) and entry.size == file.size:
        known_files.mark_processed(bucket, entry)  # which spares the watch from reading it back


def _stems(stem: str, job_id: int) -> Iterator[str]:
    yield stem
    yield f"{stem}-{job_id}"
    for number in count(2):
        yield f"{stem}-{job_id}-{number}"
